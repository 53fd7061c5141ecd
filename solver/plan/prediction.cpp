#include "solver/plan/prediction.hpp"

#include <numeric>

#include "base/errors.hpp"

namespace a2::plan {
namespace {

constexpr double giga = 1e9;
constexpr double mib = 1 << 20;
constexpr double gib = 1 << 30;
constexpr double hour = 3600;

double total(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

run::CheckpointCost cost_of_checkpoint(double bytes, const method::Layout& layout, const method::Machine& machine,
                                       const method::Assumptions& assumed) {
  const double stall = bytes / layout.ranks() / (assumed.host_copy_gb_per_s * giga);
  return {stall,
          stall + bytes / layout.nodes() / (machine.local_mib_per_s * mib) + bytes / (assumed.durable_mib_per_s * mib)};
}

}  // namespace

double seconds_with_preemptions(double work, double interval, const run::CheckpointCost& checkpoint, double restart,
                                double mean_life) {
  if (work == 0) return checkpoint.duration;
  const double segment = std::min(interval, work);
  // Work that was done while a checkpoint drained is lost too, which costs as a longer restart would.
  const double setback = restart + checkpoint.duration - checkpoint.stall;
  const double per_segment =
      mean_life * std::exp(setback / mean_life) * std::expm1((segment + checkpoint.stall) / mean_life);
  return work / segment * per_segment + checkpoint.duration - checkpoint.stall;
}

double count_steps(const run::Schedule& schedule, double dt) {
  const double steps =
      std::min(static_cast<double>(schedule.last_step), std::max(0.0, std::ceil(schedule.end_time / dt - 1e-6)));
  if (steps > 1e15)
    throw InputError("time.end, time.steps: the run would take over 1e15 steps, which is too many to plan");
  return steps;
}

Prediction predict(const run::Case& run_case, double steps, const method::Machine& machine, int nodes,
                   const method::Assumptions& assumed, const Calibration& calibration) {
  const method::Problem& problem = *run_case.problem;
  const method::Layout layout = problem.usable_part_of({machine.gpus * nodes, machine.gpus});
  const method::Workload workload = problem.workload(layout);
  Prediction prediction;
  prediction.machine = machine.name;
  prediction.nodes = nodes;
  prediction.gpus = machine.gpus * nodes;
  prediction.ranks = layout.ranks();
  prediction.decomposition = workload.decomposition;
  prediction.cut = workload.cut;
  prediction.bytes_per_gpu = workload.memory_needed();
  prediction.usable_bytes_per_gpu = (machine.gpu_gib - assumed.reserved_gib) * gib;
  for (const method::Transfer& transfer : workload.transfers) {
    prediction.nvlink_bytes_per_step += transfer.times * total(transfer.over_nvlink);
    prediction.network_bytes_per_step += transfer.times * total(transfer.over_network);
  }
  prediction.step = time_of_step(workload, machine, assumed, calibration.time);

  const run::CheckpointCost& checkpoint = prediction.checkpoint =
      cost_of_checkpoint(problem.outline().checkpoint_bytes, layout, machine, assumed);
  const double mean_life = run_case.checkpoints.mean_seconds_between_preemptions / nodes;
  const double interval = prediction.checkpoint_interval = run::best_checkpoint_interval(checkpoint, mean_life);
  const double stepping = steps * prediction.step.total();
  prediction.output = cost_of_output(run_case, layout, steps, stepping, assumed);
  const double work = stepping + (prediction.output ? prediction.output->seconds : 0);
  const double undisturbed = work + std::max(0.0, work / interval - 1) * checkpoint.stall + checkpoint.duration;
  prediction.on_demand = {nodes * machine.dollars_per_hour, undisturbed / hour};
  prediction.spot = {
      nodes * machine.spot_dollars_per_hour,
      seconds_with_preemptions(work, interval, checkpoint, 60 * assumed.restart_minutes, mean_life) / hour};
  return prediction;
}

}  // namespace a2::plan
