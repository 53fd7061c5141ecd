// probes.csv: time series of the fields at points.
#pragma once

#include "io/files/table.hpp"
#include "kernels/flow/statistics/probes.hpp"
#include "solver/flow/output/output_series.hpp"

namespace a2::flow {

/// All of a case's probes. Their readings collect during a batch of steps, so the host waits no more often for them.
class ProbeSeries final : public OutputSeries {
 public:
  ProbeSeries(comm::ParallelContext& context, const FlowCase& flow, const StatisticsCase& wanted,
              const FlowSolver& solver);

  static void count_memory(MemoryTally& tally, const FlowCase& flow, const StatisticsCase& wanted) {
    const Buffers buffers(tally, flow, wanted);
  }

  void check_folder(const Path& folder) const override;
  void open(const Path& folder, std::optional<Index> resumed_at) override;

  /// A batch may take as many readings as there is room for.
  Index last_step_of_batch(Index step) const override {
    return next_reading(step) + std::min(most_rows - 1, longest_batch / every_) * every_;
  }

  Index next_reading(Index step) const override { return round_up(step + 1, every_); }
  void read_if_due(Index step) override;
  void write_due(io::AsyncWriter& writer) override;
  void sync(io::AsyncWriter& writer) override;

 private:
  static constexpr Index most_rows = 256;
  static constexpr Index longest_batch = Index{1} << 53;

  struct Buffers {
    Buffers(Allocator& allocator, const FlowCase& flow, const StatisticsCase& wanted);

    Buffer<ProbeStencil> stencils;
    Buffer<double> row;  ///< Each stencil's reading, and then the time.
    Buffer<double> rows_on_host;
  };

  comm::ParallelContext& context_;
  const Grid& grid_;
  const FlowSolver& solver_;
  Index every_;
  io::Row columns_;
  Buffers buffers_;
  std::vector<Index> steps_;         ///< The step of each row that is on the host.
  std::optional<io::History> file_;  ///< Only the root has the file.
};

}  // namespace a2::flow
