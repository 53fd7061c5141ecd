// What a step asks of the hardware, counted without running it: the input to the model behind `plan`.
#pragma once

#include <string>
#include <vector>

#include "kernels/device/device.hpp"
#include "solver/method/layout.hpp"

namespace a2::method {

/// An exchange that each step makes some number of times.
struct Transfer {
  Transfer(const Layout& on, double times_a_step, double hiding = 0)
      : layout(on), times(times_a_step), hiding_share(hiding), over_nvlink(on.ranks()), over_network(on.ranks()) {}

  void send(int from, int to, double bytes) {
    if (from != to) (layout.node_of(from) == layout.node_of(to) ? over_nvlink : over_network)[from] += bytes;
  }

  /// Whether it moves no bytes worth counting, as when the ranks only agree on a few numbers.
  bool is_empty() const { return std::ranges::max(over_nvlink) == 0 && std::ranges::max(over_network) == 0; }

  Layout layout;
  double times;
  double hiding_share;  ///< The share of the GPU's work that overlaps the exchange.

  // The bytes that each rank sends, each time.
  std::vector<double> over_nvlink;
  std::vector<double> over_network;
};

/// A kernel that is timed on its own, since it may be too small to fill the GPU.
struct KernelWork {
  double calls;     ///< In a step.
  double overhead;  ///< Its launch and any wait for it, in units of `Assumptions::kernel_us`.
  double latency;   ///< The least that it runs for, in the same units.
  double dram_bytes;
  double instructions;
};

/// A step's counts on the busiest GPU, and the transfers of all.
struct Workload {
  std::string decomposition;
  double memory_bytes = 0;
  double dram_bytes = 0;
  double instructions = 0;  ///< Thread instructions, of the kernels that are not bound by memory.
  double kernels = 0;
  std::vector<Transfer> transfers;
  std::string cut;                      ///< The axis that is cut between islands, for a method that has a choice.
  std::vector<KernelWork> kernel_work;  ///< Kernels that the three counts above leave out.

  /// The memory that `plan` reports and a run insists on. The margin is for small tables, and for what cuFFT's plans,
  /// NCCL and graphs allocate themselves.
  double memory_needed() const {
    constexpr double margin = 0.03;
    return (1 + margin) * memory_bytes + gpu_scratch_bytes;
  }
};

}  // namespace a2::method
