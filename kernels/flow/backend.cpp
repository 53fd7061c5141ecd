#include "kernels/flow/backend.hpp"

#include "base/build.hpp"
#include "kernels/poisson/line_solver.hpp"

namespace a2 {
namespace {

std::vector<PlaneMetrics> metrics_with_halo(const Axis& z, Range planes) {
  std::vector<PlaneMetrics> metrics;
  for (Index k = planes.begin - 1; k <= planes.end; ++k) {
    metrics.push_back({z.width(k), 1 / z.width(k), 1 / z.gap(k), z.width(k) / z.gap(k), z.is_wall(k) ? 0.0 : 1.0});
  }
  return metrics;
}

}  // namespace

FlowBackend::FlowBackend(Device& device, const Grid& grid, Range planes, const Physics& physics, Modes modes)
    : device_(device),
      modes_(std::move(modes)),
      metrics_(device, "the grid", metrics_with_halo(grid.z, planes)),
      controls_(device, "the clock", 1) {
  slab_.nx = grid.x.cells();
  slab_.ny = grid.y.cells();
  slab_.nz = static_cast<int>(planes.size());
  slab_.inv_dx = grid.x.resolution();
  slab_.inv_dy = grid.y.resolution();
  slab_.inv_volume = 1 / (static_cast<double>(grid.plane_cells()) * grid.z.length());
  slab_.metrics = metrics_.data() + 1;
  slab_.physics = physics;
  slab_.controls = controls_.data();
}

VectorField FlowBackend::allocate(std::string_view name, Strides strides, Range planes, Placement placement) {
  const auto component = [&] {
    return arrays_.emplace_back(device_, name, planes.size() * strides.plane, placement).data() -
           planes.begin * strides.plane;
  };
  return {{component(), component(), component()}, strides};
}

std::unique_ptr<FlowBackend> make_flow_backend(Device& device, const Grid& grid, Range planes, const Physics& physics) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return make_cuda_flow(device, grid, planes, physics);
  }
  return make_cpu_flow(device, grid, planes, physics);
}

double flow_bytes(const Grid& grid, Index planes, bool on_gpu) {
  const Index full = on_gpu ? grid.y.cells() : grid.x.cells();
  const Index half = (on_gpu ? grid.x.cells() : grid.y.cells()) / 2 + 1;
  const Index lines = 2 * full * half;
  const Index pivots = on_gpu && suits_cusparse(lines, planes) ? 7 * lines : 2 * (full / 2 + 1) * half;
  const auto bytes = [&](Index per_plane, Index extra_planes) {
    return sizeof(double) * static_cast<double>(per_plane) * static_cast<double>(planes + extra_planes);
  };
  const Index cells = grid.plane_cells();
  // Velocity, tendency, the spectrum, and scratch planes.
  if (!on_gpu) return bytes(6 * cells + lines + pivots, 0) + 22 * sizeof(double) * static_cast<double>(lines);
  const double exchanged = 3 * gpu_bytes_when_exchanged(bytes(cells, 2)) + gpu_bytes_when_exchanged(bytes(lines, 1));
  // The predicted velocity, the tendency, and cuFFT's work area with the ring's leaks.
  return exchanged + bytes(3 * cells, 2) + bytes(3 * cells + pivots, 0) + bytes(lines, 2);
}

}  // namespace a2
