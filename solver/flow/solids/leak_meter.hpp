// Measures, across the slabs, the share of a stream that passes through solids. kernels/flow/solids/leak.hpp says why.
#pragma once

#include "kernels/flow/solids/geometry/immersed_grid.hpp"
#include "kernels/flow/solids/leak.hpp"
#include "solver/comm/reduction.hpp"

namespace a2::flow {

/// The axis of the stream that an inflow, a held flow rate or a force drives past a flow's solids, if there is one.
std::optional<int> axis_of_stream(const FlowModel& model);

template <class Real>
class LeakMeter {
 public:
  /// The flow must have an `axis_of_stream`. Collective.
  LeakMeter(comm::ParallelContext& context, const ImmersedGrid& grid, const Slab<Real>& slab);

  static void count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part) {
    const Buffers buffers(tally, model, part);
  }

  /// After a step's last stage: queues the update of `Clock::leak`. Collective.
  void measure();

 private:
  struct Buffers {
    Buffers(Allocator& allocator, const FlowModel& model, const Subdomain& part);

    int axis;
    Index rows_of_lines;
    Buffer<std::uint8_t> is_held;
    Buffer<SectionFlux> lines, sections, largest;
  };

  Device& device_;
  const Slab<Real>& slab_;
  Buffers buffers_;
  Range own_sections_;
  comm::Reduction sum_sections_;
};

}  // namespace a2::flow
