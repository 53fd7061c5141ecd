#include "solver/flow/output/output_series.hpp"

#include "solver/flow/output/probes.hpp"
#include "solver/flow/output/slices.hpp"

namespace a2::flow {

std::vector<std::unique_ptr<OutputSeries>> make_output_series(comm::ParallelContext& context, const FlowCase& flow,
                                                              const StatisticsCase& wanted, const FlowSolver& solver) {
  std::vector<std::unique_ptr<OutputSeries>> all;
  if (!wanted.probes.empty()) all.push_back(std::make_unique<ProbeSeries>(context, flow, wanted, solver));
  for (const Slice& slice : wanted.slices) all.push_back(std::make_unique<SliceSeries>(context, flow, solver, slice));
  return all;
}

void count_output_series_memory(MemoryTally& tally, const FlowCase& flow, const StatisticsCase& wanted,
                                const Subdomain& part) {
  if (!wanted.probes.empty()) ProbeSeries::count_memory(tally, flow, wanted);
  for (const Slice& slice : wanted.slices) SliceSeries::count_memory(tally, flow, slice, part);
}

io::Tables places_of_series(const StatisticsCase& wanted) {
  io::Tables places;
  for (const Probe& probe : wanted.probes)
    places["output.probe " + probe.name] = {probe.position.begin(), probe.position.end()};
  for (const Slice& slice : wanted.slices)
    places["output.slice " + slice.name] = {static_cast<double>(slice.axis), slice.position};
  return places;
}

}  // namespace a2::flow
