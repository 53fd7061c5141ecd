#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/flow/grid.hpp"
#include "kernels/flow/moments.hpp"

namespace a2 {

/// A slab's arrays, and the two halves of a stage that need no other rank. Each processor orders and fuses the work
/// inside a half in its own way, and calls a hook as soon as something is ready to be sent.
class FlowBackend {
 public:
  using Hook = std::function<void()>;

  virtual ~FlowBackend() = default;

  /// Predicts the velocity, and reduces the pressure equation to loads on the slab's `ends`.
  /// Calls the hook once `Controls::bulk_velocity` holds this slab's part.
  virtual void predict(RkStage stage, const Hook& on_bulk_velocity) = 0;

  /// With pressures on the ends, solves for the rest and corrects the velocity. Calls the hook once the first and last
  /// planes are final. The last stage also leaves the pressure, and this slab's `Clock::crossing_rate`.
  virtual void correct(RkStage stage, const Hook& on_edges) = 0;

  /// Sums over each plane. Waits for the device.
  virtual std::vector<Moments> measure() = 0;

  virtual Ends ends() const = 0;
  virtual std::string pressure_solver() const = 0;

  const Slab& slab() const { return slab_; }
  const Modes& modes() const { return modes_; }

 protected:
  /// Leaves the arrays to the back end.
  FlowBackend(Device& device, const Grid& grid, Range planes, const Physics& physics, Modes modes);

  /// Three arrays that hold these planes each.
  VectorField allocate(std::string_view name, Strides strides, Range planes, Placement placement = Placement::device);

  Device& device_;
  Slab slab_{};

 private:
  Modes modes_;
  Buffer<PlaneMetrics> metrics_;
  Buffer<Controls> controls_;
  std::vector<Buffer<double>> arrays_;
};

std::unique_ptr<FlowBackend> make_flow_backend(Device& device, const Grid& grid, Range planes, const Physics& physics);
std::unique_ptr<FlowBackend> make_cpu_flow(Device& cpu, const Grid& grid, Range planes, const Physics& physics);
std::unique_ptr<FlowBackend> make_cuda_flow(Device& gpu, const Grid& grid, Range planes, const Physics& physics);

/// What a slab of this many planes takes, to within a few percent. In floating point, so that no grid overflows it.
double flow_bytes(const Grid& grid, Index planes, bool on_gpu);

}  // namespace a2
