#include "solver/flow/initial_field.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.hpp"
#include "solver/flow/turbulent_channel.hpp"

namespace a2 {
namespace {

/// Component n lies on the faces along axis n, and at the centres along the others.
double position(const Axis& axis, Index n, bool on_faces) { return on_faces ? axis.face(n) : axis.centre(n); }

void evaluate_plane(const Grid& grid, const FieldExpression& expression, int component, double z,
                    std::span<double> plane) {
  for (int j = 0; j < grid.y.cells(); ++j) {
    const double y = position(grid.y, j, component == 1);
    for (int i = 0; i < grid.x.cells(); ++i) {
      const double x = position(grid.x, i, component == 0);
      const double value = expression(x, y, z);
      if (!std::isfinite(value)) {
        throw InputError(
            fmt::format("initial.{}: is not finite at x = {:g}, y = {:g}, z = {:g}", "uvw"[component], x, y, z));
      }
      plane[Index{j} * grid.x.cells() + i] = value;
    }
  }
}

}  // namespace

void put_initial_field(const FlowCase& flow, std::span<const SharedArray> velocity) {
  const Grid& grid = flow.grid;
  const auto& expressions = flow.initial.expressions;
  std::optional<TurbulentChannel> preset;
  if (!expressions) preset.emplace(grid, flow.physics, flow.initial.seed);

  std::vector<double> plane(grid.plane_cells());
  for (int component = 0; component < 3; ++component) {
    const SharedArray& array = velocity[component];
    for (Index k = array.rows.begin; k < array.rows.end; ++k) {
      const double z = position(grid.z, k, component == 2);
      if (component == 2 && grid.z.is_wall(k)) {
        std::ranges::fill(plane, 0.0);
      } else if (preset) {
        preset->fill(component, z, plane);
      } else {
        evaluate_plane(grid, std::array{expressions->u, expressions->v, expressions->w}[component], component, z,
                       plane);
      }
      array.put({k, k + 1}, plane);
    }
  }
}

}  // namespace a2
