#include "solver/flow/earlier_run.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "io/checkpoint.hpp"
#include "solver/flow/regridding.hpp"

namespace a2 {
namespace {

using Plane = std::vector<double>;

/// One component of a checkpoint's velocity, on the new grid.
class RegriddedComponent {
 public:
  RegriddedComponent(const Checkpoint& checkpoint, const Manifest& manifest, const Grid& grid, int component)
      : checkpoint_(checkpoint),
        manifest_(manifest),
        grid_(grid),
        component_(component),
        name_(1, "uvw"[component]),
        old_shape_(manifest.arrays.at(name_).shape),
        x_(manifest.coordinates.at("x_faces"), grid.x),
        y_(manifest.coordinates.at("y_faces"), grid.y),
        z_(manifest.coordinates.at("z_faces"), grid.z) {}

  Plane plane(Index k) {
    if (component_ == 2 && grid_.z.is_wall(k)) return Plane(grid_.plane_cells());
    Plane at_height(row_size(old_shape_));
    std::map<Index, Plane> earlier = std::exchange(old_planes_, {});  // The next plane needs most of these again.
    for (const auto& [old_k, weight] : z_.of(k, component_ == 2)) {
      Plane& old = old_planes_[old_k];
      if (old.empty()) old = earlier.contains(old_k) ? std::move(earlier[old_k]) : load(old_k);
      for (std::size_t n = 0; n < old.size(); ++n) at_height[n] += weight * old[n];
    }
    return across(at_height);
  }

 private:
  Plane load(Index k) const {
    Plane values;
    const auto keep = [&](Range /*rows*/, std::span<const double> plane) { values.assign(plane.begin(), plane.end()); };
    checkpoint_.load(manifest_, {{name_, old_shape_, {k, k + 1}, nullptr, keep}});
    return values;
  }

  Plane across(const Plane& old) const {
    const Index old_nx = old_shape_[2];
    Plane values(grid_.plane_cells());
    for (Index j = 0; j < grid_.y.cells(); ++j) {
      std::vector<double> row(old_nx);
      for (const auto& [old_j, weight] : y_.of(j, component_ == 1)) {
        for (Index i = 0; i < old_nx; ++i) row[i] += weight * old[old_j * old_nx + i];
      }
      for (Index i = 0; i < grid_.x.cells(); ++i) {
        for (const auto& [old_i, weight] : x_.of(i, component_ == 0))
          values[j * grid_.x.cells() + i] += weight * row[old_i];
      }
    }
    return values;
  }

  const Checkpoint& checkpoint_;
  const Manifest& manifest_;
  const Grid& grid_;
  int component_;
  std::string name_;
  Shape old_shape_;
  AxisRegridding x_, y_, z_;
  std::map<Index, Plane> old_planes_;
};

/// Its failure is the case's, on every rank.
void as_input(const Communicator& ranks, const std::function<void()>& read) {
  ranks.check_together([&] {
    try {
      read();
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("initial.from: {}", error.what()));
    }
  });
}

}  // namespace

std::string put_velocity_of_run(const Communicator& ranks, const Path& run_folder, const Grid& grid,
                                std::span<const SharedArray> velocity) {
  Index step = 0;
  std::string damaged;
  as_input(ranks, [&] {
    const auto note = [&](const std::string& damage) { damaged += "; " + damage; };
    if (ranks.is_root()) step = Checkpoint::newest_sound(run_folder, note).step();
  });
  const Checkpoint checkpoint(run_folder, ranks.gather(step).front());
  Manifest manifest;
  as_input(ranks, [&] {
    manifest = checkpoint.read_manifest();
    if (!manifest.arrays.contains("u")) throw InputError(run_folder.string() + " is not a run of a flow");
    for (int component = 0; component < 3; ++component) {
      RegriddedComponent regridded(checkpoint, manifest, grid, component);
      const SharedArray& array = velocity[component];
      for (Index k = array.rows.begin; k < array.rows.end; ++k) array.put({k, k + 1}, regridded.plane(k));
    }
  });
  const Shape& cells = manifest.arrays.at("u").shape;
  return fmt::format("from {} at time {:g}, on {} x {} x {} cells{}", run_folder.string(), manifest.time, cells[2],
                     cells[1], cells[0], damaged);
}

}  // namespace a2
