#include "solver/flow/solids/placed_solids.hpp"

#include <fmt/ranges.h>

#include "base/errors.hpp"

namespace a2::flow {
namespace {

CellRanges cell_ranges_of(const Grid& grid, const Subdomain& part) { return {part.x, {0, grid.y.cells()}, part.z}; }

}  // namespace

PlacedSolids::PlacedSolids(const comm::Communicator& ranks, const FlowCase& flow, const Subdomain& part) {
  std::vector<SolidSurvey> surveys;
  ranks.check_together([&] { surveys = survey_solids(grid_.emplace(flow, cell_ranges_of(flow.grid, part))); });
  const FluidGraph own = fluid_graph(*grid_);
  surveys = ranks.all_gather_rows<SolidSurvey>(surveys);
  FluidGraph whole{ranks.all_gather_v<FluidRun>(own.runs), ranks.all_gather_v<FluidPassage>(own.passages)};
  summary_.emplace(flow, surveys, std::move(whole));
  if (const std::vector<std::string>& errors = summary_->description().errors; !errors.empty())
    throw InputError(fmt::format("{}", fmt::join(errors, "\n")));
  for (int axis = 0; axis < 3; ++axis) {
    summary_->add_picture(axis,
                          ranks.all_gather_v<SolidStrip>(strips_in_layer(*grid_, axis, summary_->layer_to_draw(axis))));
  }
}

io::GeometryFile describe_geometry(const FlowCase& flow) {
  if (flow.solids.empty()) return SolidsSummary(flow, {}, {}).description();
  constexpr Index cells_at_a_time = 50'000'000;
  constexpr Index fewest_planes = 16;
  const Range all = flow.grid.whole().z;
  const Index planes = std::max(fewest_planes, cells_at_a_time / flow.grid.plane_cells());
  std::vector<SolidSurvey> surveys;
  FluidGraph whole;
  for (Index k = 0; k < all.end; k += planes) {
    const ImmersedGrid grid(flow, cell_ranges_of(flow.grid, {flow.grid.whole().x, overlap({k, k + planes}, all)}));
    std::ranges::copy(survey_solids(grid), std::back_inserter(surveys));
    const FluidGraph own = fluid_graph(grid);
    std::ranges::copy(own.runs, std::back_inserter(whole.runs));
    std::ranges::copy(own.passages, std::back_inserter(whole.passages));
  }
  SolidsSummary summary(flow, surveys, std::move(whole));
  for (int axis = 0; axis < 3; ++axis) {
    const int layer = summary.layer_to_draw(axis);
    CellRanges cells = cell_ranges_of(flow.grid, flow.grid.whole());
    cells[axis] = {layer, layer + 1};
    summary.add_picture(axis, strips_in_layer(ImmersedGrid(flow, cells), axis, layer));
  }
  return summary.description();
}

}  // namespace a2::flow
