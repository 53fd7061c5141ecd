#include "solver/method/step_time.hpp"

#include <cmath>
#include <numeric>

namespace a2::method {
namespace {

constexpr double micro = 1e-6;
constexpr double giga = 1e9;

double total(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

/// Limits of different kinds never overlap perfectly, so those close to the largest add a little.
double smooth_maximum(double a, double b, double c) { return std::cbrt(a * a * a + b * b * b + c * c * c); }

double seconds_on_network(const Transfer& transfer, const Machine& machine, const Assumptions& assumed) {
  double busiest_node = 0;
  for (int node = 0; node < transfer.layout.nodes(); ++node) {
    const Range ranks = transfer.layout.ranks_on(node);
    busiest_node = std::max(busiest_node, total(std::span(transfer.over_network).subspan(ranks.begin, ranks.size())));
  }
  return std::max(busiest_node / (machine.network_gbit_per_s * giga / 8 * assumed.network_efficiency),
                  std::ranges::max(transfer.over_network) / (assumed.network_gb_per_s_per_gpu * giga));
}

}  // namespace

StepTime time_of_step(const Workload& workload, const Machine& machine, const Assumptions& assumed,
                      const TimeFactors& factors) {
  StepTime time;
  const double bytes_per_s = machine.gpu_gb_per_s * giga * assumed.memory_efficiency;
  const double kernel = assumed.kernel_us * micro;
  time.gpu = workload.dram_bytes / bytes_per_s + workload.instructions / assumed.instructions_per_s +
             workload.kernels * kernel;
  for (const KernelWork& work : workload.kernel_work) {
    time.gpu +=
        work.calls * (work.overhead * kernel + smooth_maximum(work.latency * kernel, work.dram_bytes / bytes_per_s,
                                                              work.instructions / assumed.instructions_per_s));
  }
  time.gpu *= factors.gpu_time;
  for (const Transfer& transfer : workload.transfers) {
    const bool only_agrees = transfer.is_empty();
    const auto exposed = [&](double seconds) {
      return std::max(0.0, transfer.times * seconds - transfer.hiding_share * time.gpu);
    };
    if (total(transfer.over_nvlink) > 0 || (only_agrees && transfer.layout.most_ranks_on_a_node() > 1)) {
      time.nvlink +=
          factors.gpu_time * exposed(assumed.nvlink_latency_us * micro +
                                     std::ranges::max(transfer.over_nvlink) / (assumed.nvlink_gb_per_s * giga));
    }
    if (total(transfer.over_network) > 0 || (only_agrees && transfer.layout.nodes() > 1)) {
      time.network += exposed(factors.network_time *
                              (assumed.network_latency_us * micro + seconds_on_network(transfer, machine, assumed)));
    }
  }
  return time;
}

double nominal_seconds_of_step(const Workload& workload, const Layout& layout) {
  static const Catalogue built_in = Catalogue::read({});
  const Machine& largest = *std::ranges::max_element(built_in.machines, {}, &Machine::gpus);
  const Machine* machine = built_in.with(layout.most_ranks_on_a_node(), largest.gpu);
  return time_of_step(workload, machine != nullptr ? *machine : largest, built_in.assumptions).total();
}

}  // namespace a2::method
