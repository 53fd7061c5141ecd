#include "solver/flow/solids/fluid_fractions.hpp"

#include "kernels/flow/solids/geometry/cut_cells.hpp"

namespace a2::flow {
namespace {

/// Beyond a boundary lies the mirror image of the cell inside.
FluidCell fluid_cell_at(const ImmersedGrid& grid, GridPoint cell) {
  for (int axis = 0; axis < 3; ++axis) {
    if (const Axis& along = grid.model().grid.axis(axis); !along.periodic()) cell[axis] = std::max(cell[axis], 0);
  }
  const double fluid = cell_fraction(grid, cell).fluid;
  const auto is_near = [&](Direction side) { return grid.is_near_surface(face_of(cell, side)); };
  return {fluid, fluid == 1 && std::ranges::none_of(directions, is_near)};
}

}  // namespace

FluidFractions::FluidFractions(comm::ParallelContext& context, const ImmersedGrid& grid) {
  const Grid& whole = grid.model().grid;
  CellRanges with_margin = grid.cells();
  for (Range& cells : with_margin) --cells.begin;
  strides_ = {static_cast<int>(with_margin[0].size()), with_margin[0].size() * with_margin[1].size()};

  std::vector<FluidCell> values;
  values.reserve(strides_.plane * with_margin[2].size());
  std::vector<double> own(whole.z.cells());
  ImmersedGrid::for_each_in(with_margin, [&](const GridPoint& cell) {
    values.push_back(fluid_cell_at(grid, cell));
    const auto [i, j, k] = cell;
    if (i > with_margin[0].begin && j > with_margin[1].begin && k > with_margin[2].begin)
      own[k] += values.back().fluid() * whole.x.width(i) * whole.y.width(j) / whole.area_across(2);
  });
  on_device_ = Buffer<FluidCell>(context.device(), "the fluid fractions", values);
  on_host_ = std::make_shared<const std::vector<FluidCell>>(std::move(values));

  const std::vector<double> of_ranks = context.ranks().all_gather_rows<double>(own);
  of_planes_.resize(own.size());
  for (std::size_t n = 0; n < of_ranks.size(); ++n) of_planes_[n % own.size()] += of_ranks[n];
}

void FluidFractions::count_memory(MemoryTally& tally, const Grid& grid, const Subdomain& part) {
  const Index cells = (part.x.size() + 1) * (grid.y.cells() + 1) * (part.z.size() + 1);
  for (const Placement placement : {Placement::device, Placement::host})
    tally.allocate("the fluid fractions", cells, sizeof(FluidCell), placement);
}

io::DistributedArray FluidFractions::solid_array(const Bins& cells, const io::DistributedArray& like) const {
  const auto get = [values = on_host_, origin = offset_of_origin(), strides = strides_, cells,
                    first = like.box.rows().begin](Range rows, std::span<double> read) {
    const Index below = cells.z.begin - first;
    auto next = read.begin();
    ImmersedGrid::for_each_in({cells.x, cells.y, {rows.begin + below, rows.end + below}}, [&](const GridPoint& cell) {
      *next++ = 1 - (*values)[origin + strides.offset(cell[0], cell[1], cell[2])].fluid();
    });
  };
  return {"solid", like.shape, like.box, get, nullptr, io::Precision::single};
}

}  // namespace a2::flow
