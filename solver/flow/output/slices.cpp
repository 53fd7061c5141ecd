#include "solver/flow/output/slices.hpp"

#include "kernels/flow/statistics/centred.hpp"
#include "solver/flow/output/binned_fields.hpp"

namespace a2::flow {
namespace {

/// Where the values of scalar n begin in a cell. They follow the flow's.
Index scalar_in_slice(Index n) { return width_of<SliceValues> + n * width_of<ScalarAndSquare>; }

Index width_of_slice(const FlowModel& flow) { return scalar_in_slice(std::ssize(flow.scalars)); }

}  // namespace

SliceSeries::SliceSeries(comm::ParallelContext& context, const FlowCase& flow, const FlowSolver& solver, Slice slice)
    : context_(context),
      flow_(flow),
      solver_(solver),
      slice_(std::move(slice)),
      values_(context.device(), own_cells(), width_of_slice(flow)) {}

void SliceSeries::count_memory(MemoryTally& tally, const FlowCase& flow, const Slice& slice, Index planes) {
  CellSums::count_memory(tally, Bins::of_slab(flow.grid, planes, single_cells).layer(slice.axis, 0),
                         width_of_slice(flow));
}

Bins SliceSeries::own_cells() const {
  const Axis& normal = flow_.grid.axis(slice_.axis);
  double position = slice_.position;
  if (slice_.axis == 0 && drift() != 0)
    position -= drift() + normal.length() * std::floor((position - drift()) / normal.length());
  const Index layer = cell_at(normal, position) - (slice_.axis == 2 ? solver_.planes().begin : 0);
  return Bins::of_slab(flow_.grid, solver_.planes().size(), single_cells).layer(slice_.axis, layer);
}

Range SliceSeries::own_rows() const { return slice_.axis == 2 ? Range{0, own_cells().z.size()} : solver_.planes(); }

std::vector<io::DistributedArray> SliceSeries::fields() {
  values_.move_to(own_cells());
  values_.clear();
  values_.add(SliceValuesAt{solver_.slab(), {flow_, solver_.planes()}});
  for (Index n = 0; const Scalar<double>& scalar : solver_.scalars())
    values_.add(ScalarAndSquareAt{solver_.slab(), scalar.now}, 1, scalar_in_slice(n++));

  const BinnedFields binned(download(context_.device(), values_.values().data(), values_.values().size()),
                            values_.bins(), own_rows(), slice_.axis == 2 ? 1 : flow_.grid.z.cells());
  std::vector fields{binned.field("velocity", place_of(&SliceValues::velocity)),
                     binned.field("pressure", place_of(&SliceValues::pressure)),
                     binned.field("vorticity", place_of(&SliceValues::vorticity)),
                     binned.field("q", place_of(&SliceValues::q))};
  for (Index n = 0; const ScalarModel& scalar : flow_.scalars) {
    const Index value = scalar_in_slice(n++) + place_of(&ScalarAndSquare::value).begin;
    fields.push_back(binned.field(scalar.name, {value, value + 1}));
  }
  return fields;
}

void SliceSeries::open(const Path& folder, std::optional<Index> resumed_at) {
  resumed_at_ = resumed_at;
  const Axis& normal = flow_.grid.axis(slice_.axis);
  const Index layer = cell_at(normal, slice_.position);
  io::Tables faces = faces_of(flow_.grid);
  faces.at("xyz"[slice_.axis] + std::string("_faces")) = {normal.face(layer), normal.face(layer + 1)};
  series_.emplace(folder / "slices" / slice_.name, faces);
  if (context_.ranks().is_root()) series_->resume(fields());
}

void SliceSeries::write_due(io::AsyncWriter& writer) {
  const Clock& clock = solver_.clock();
  if (clock.step % slice_.every != 0 || clock.step == resumed_at_) return;
  const std::vector<io::DistributedArray> arrays = fields();
  const io::Snapshot frame{clock.step, clock.time, slice_.axis == 0 ? 0 : drift(), arrays,
                           context_.ranks().all_gather(arrays.back().box)};
  writer.write([this, frame, &writer] { series_->add(frame, context_.rank(), writer); });
}

}  // namespace a2::flow
