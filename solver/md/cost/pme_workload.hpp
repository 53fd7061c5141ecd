// PME's share of what `plan` predicts: its memory, its work on a GPU and its messages.
#pragma once

#include "kernels/device/allocator.hpp"
#include "solver/md/pme/pme_layout.hpp"
#include "solver/method/workload.hpp"

namespace a2::md {

/// What `make_pme` and `Pme::lay_out` would be given.
struct PmePlan {
  Ewald ewald;
  Bricks bricks;
  double margin;
  bool is_mixed;
};

/// PME's memory on the device that needs most, where the first `island` ranks own the slabs.
double pme_bytes(const PmePlan& pme, int island, MemoryTally::On processor);

/// Some of PME's kernels in a step.
struct PmeKernel {
  double calls;
  double latency;  ///< In microseconds.
  double bytes;
  double instructions;
};

/// PME's kernels on the busiest GPU, which has so many atoms.
std::vector<PmeKernel> pme_kernels(const PmePlan& pme, double atoms, const method::Layout& layout);

struct PmeExchanges {
  double times;         ///< The solves in a step.
  double hiding_share;  ///< The share of the GPU's work that overlaps the four exchanges together.
};

/// Adds PME's exchanges to a workload.
void add_pme_transfers(const PmePlan& pme, const method::Layout& layout, const PmeExchanges& exchanges,
                       method::Workload& workload);

}  // namespace a2::md
