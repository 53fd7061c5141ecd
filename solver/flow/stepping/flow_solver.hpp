// A flow in motion, in whichever precision its case asks for. stepper.cpp has the time step itself.
#pragma once

#include <variant>

#include "solver/flow/case/flow_case.hpp"
#include "solver/flow/output/distributed_fields.hpp"
#include "solver/flow/solids/fluid_fractions.hpp"
#include "solver/flow/stepping/stepper.hpp"

namespace a2::flow {

/// Advances a flow, of which each rank holds one slab. Every method that is not const is collective.
class FlowSolver {
  template <class Visit>
  auto with_stepper(const Visit& visit) const {
    return std::visit([&](const auto& stepper) { return visit(*stepper); }, stepper_);
  }

 public:
  /// Allocates a flow at rest. Throws `InputError` if a value that the case gives is not finite.
  FlowSolver(comm::ParallelContext& context, const FlowCase& flow);

  /// Adds to a tally the memory of the first rank.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition);

  /// The flow's state. Once its arrays have been put, call `start` or `resume`.
  const DistributedFields& fields() const { return fields_; }

  /// Projects the initial velocity, and chooses the first dt. Outflows take the values beside them, unless they have
  /// been given their own.
  void start(bool outflows_are_given);

  /// Goes on from a checkpoint's fields and clock.
  void resume(const Clock& clock);

  /// Queues steps. After a blow-up, they do nothing. With a precursor it waits whenever it needs more frames, and
  /// throws `SimulationError` if there are none.
  void advance(Index steps);

  /// Queues one step as a sample for the phase timer.
  void take_timed_step();

  /// Waits for the queued steps, and brings `clock` up to date.
  void wait();

  /// The mean moments in each plane of the whole grid. Like `wait`, it brings `clock` up to date.
  std::vector<PlaneMoments> plane_means();

  const Clock& clock() const { return controls_on_host_.data()->clock; }
  const StepLimits& limits() const { return limits_; }
  const Decomposition& decomposition() const { return decomposition_; }
  Subdomain subdomain() const { return decomposition_.subdomain_of(context_.rank()); }
  std::string pressure_solver() const;
  // These are for a flow with solids.
  const SolidsSummary& solids() const { return *solids_; }
  const FluidFractions& fluid() const { return *fluid_; }

  /// Calls `visit` with this rank's `FlowBackend`, whose type depends on the precision.
  template <class Visit>
  auto visit(const Visit& visit) const {
    return with_stepper([&](const auto& stepper) { return visit(std::as_const(stepper.backend())); });
  }

 private:
  using AnyStepper = std::variant<std::unique_ptr<Stepper<float>>, std::unique_ptr<Stepper<double>>>;

  AnyStepper make_stepper(const FlowCase& flow);
  void take_step();
  void record_step();
  void fetch_clock();
  void load_frames_for_step();

  comm::ParallelContext& context_;
  Device& device_;
  Decomposition decomposition_;
  Index plane_cells_, planes_;
  StepLimits limits_;
  std::optional<SolidsSummary> solids_;
  std::optional<FluidFractions> fluid_;
  AnyStepper stepper_;
  PrecursorInflow* precursor_;  ///< Null if the case has none.
  Controls* controls_;
  DistributedFields fields_;
  Buffer<Controls> controls_on_host_;
  std::function<void()> queue_step_;  ///< `take_step`, as a CUDA graph where it can be one.
};

}  // namespace a2::flow
