// Parallel contexts for tests: the numbers of ranks, the islands and the transports to run on.
#pragma once

#include "base/build.hpp"
#include "solver/comm/parallel_context.hpp"
#include "tests/support/gpus.hpp"

namespace a2::test {

struct ContextShape {
  int ranks = 1;
  int island = 99;  ///< Ranks are grouped as if only this many shared a fast link.
  std::optional<comm::TransportKind> transport = std::nullopt;
  bool on_gpu = tests_gpu();
  bool has_nccl = true;
};

std::ostream& operator<<(std::ostream& stream, const ContextShape& shape);

/// 2, 3 and 5 ranks, in one island and in several; on GPUs, 1 and 4 too, and every transport.
std::vector<ContextShape> context_shapes();

/// Runs `work` on the first ranks of the world, while the rest sleep.
void with_context(const ContextShape& shape, const std::function<void(comm::ParallelContext&)>& work);

}  // namespace a2::test
