// What the whole grid makes of the solids: their sizes, and what is wrong with them.
#pragma once

#include "io/state/geometry_file.hpp"
#include "kernels/flow/solids/geometry/fluid_regions.hpp"
#include "kernels/flow/solids/geometry/survey.hpp"
#include "solver/flow/case/flow_case.hpp"

namespace a2::flow {

/// Consecutive cells of a layer that have one solid fraction above 0. They count along the layer's first axis.
struct SolidStrip {
  double row, first, count, solid;
};

/// The strips of a grid's own cells in a layer across an axis.
std::vector<SolidStrip> strips_in_layer(const ImmersedGrid& grid, int axis, int layer);

class SolidsSummary {
 public:
  /// `surveys` are those of all solids in one part of the grid after another.
  SolidsSummary(const FlowCase& flow, const std::vector<SolidSurvey>& surveys, FluidGraph graph);

  const SolidSurvey& operator[](std::size_t solid) const { return solids_[solid]; }
  double fluid_volume() const { return porosity_ * volume_of_domain_; }
  double porosity() const { return porosity_; }
  /// That of the fastest surface.
  double cfl_rate() const { return std::ranges::max(solids_, {}, &SolidSurvey::cfl_rate).cfl_rate; }

  /// The layer across an axis that a picture should show: that through the first solid.
  int layer_to_draw(int axis) const { return layers_[axis]; }
  void add_picture(int axis, const std::vector<SolidStrip>& strips);
  const io::GeometryFile& description() const { return description_; }

 private:
  void describe(const FlowCase& flow, std::size_t solid);
  void judge(const FlowCase& flow, std::size_t solid);
  void judge_regions(const FlowCase& flow, const std::vector<FluidRegion>& regions);

  std::vector<SolidSurvey> solids_;
  double volume_of_domain_;
  double porosity_ = 1;
  std::array<int, 3> layers_{};
  io::GeometryFile description_;
};

}  // namespace a2::flow
