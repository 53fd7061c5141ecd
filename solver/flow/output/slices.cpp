#include "solver/flow/output/slices.hpp"

#include "kernels/flow/statistics/centred.hpp"
#include "solver/flow/output/binned_fields.hpp"
#include "solver/flow/unsteady/precursor_frames.hpp"

namespace a2::flow {
namespace {

/// Where the values of scalar n begin in a cell. They follow the flow's.
Index scalar_in_slice(Index n) { return width_of<SliceValues> + n * width_of<ScalarAndSquare>; }

/// Where a slice across x has a transported field as an inflow needs it. Those follow the scalars.
Index inflow_in_slice(const FlowModel& flow, int field) { return scalar_in_slice(std::ssize(flow.scalars)) + field; }

Index width_of_slice(const FlowModel& flow, const Slice& slice) {
  return inflow_in_slice(flow, slice.axis == 0 ? flow.transported_fields() : 0);
}

/// The weights of a cell's west and east neighbours, for a field's value at a position in that cell.
std::pair<double, double> weights_at(const Axis& x, double position, int field) {
  const Index i = cell_at(x, position);
  if (field == 0) return {0, (position - x.face(i)) / x.width(i)};
  const double offset = position - x.centre(i);
  return {std::max(0.0, -offset / x.gap(i)), std::max(0.0, offset / x.gap(i + 1))};
}

/// A layer of a slab across an axis. A slice across x needs room for one in every block, since it may drift there.
Bins first_layer(const Grid& grid, const Subdomain& part, int axis) {
  return Bins::of_layer(grid, part, single_cells, axis, grid.cells_along(part, axis).begin);
}

}  // namespace

SliceSeries::SliceSeries(comm::ParallelContext& context, const FlowCase& flow, const FlowSolver& solver, Slice slice)
    : context_(context),
      flow_(flow),
      solver_(solver),
      slice_(std::move(slice)),
      values_(context.device(), slice_.axis == 0 ? first_layer(flow.grid, solver.subdomain(), 0) : own_cells(),
              width_of_slice(flow, slice_)) {}

void SliceSeries::count_memory(MemoryTally& tally, const FlowCase& flow, const Slice& slice, const Subdomain& part) {
  CellSums::count_memory(tally, first_layer(flow.grid, part, slice.axis), width_of_slice(flow, slice));
}

double SliceSeries::position_on_grid() const {
  const Axis& normal = flow_.grid.axis(slice_.axis);
  double position = slice_.position;
  if (slice_.axis == 0 && drift() != 0)
    position -= drift() + normal.length() * std::floor((position - drift()) / normal.length());
  return position;
}

Bins SliceSeries::own_cells() const {
  const Index layer = cell_at(flow_.grid.axis(slice_.axis), position_on_grid());
  return Bins::of_layer(flow_.grid, solver_.subdomain(), single_cells, slice_.axis, layer);
}

std::vector<io::DistributedArray> SliceSeries::fields() {
  const Bins bins = own_cells();
  values_.move_to(bins);
  values_.clear();
  solver_.visit([&]<class Real>(const FlowBackend<Real>& backend) {
    values_.add(SliceValuesAt<Real>{backend.slab(), {flow_, solver_.subdomain()}});
    for (Index n = 0; const Scalar<Real>& scalar : backend.scalars())
      values_.add(ScalarAndSquareAt<Real>{backend.slab(), scalar.now}, 1, scalar_in_slice(n++));
    for (int field = 0; field < flow_.transported_fields() && slice_.axis == 0; ++field) {
      const auto [west, east] = weights_at(flow_.grid.x, position_on_grid(), field);
      values_.add(OnPlaneAt<Real>{backend.slab(), backend.transported()[field].now, west, east}, 1,
                  inflow_in_slice(flow_, field));
    }
  });

  const io::DistributedArray& cells = solver_.fields().pressure;
  const int normal = 2 - slice_.axis;  // Arrays run from z to x.
  io::Shape shape = cells.shape;
  shape[normal] = 1;
  const BinnedFields binned(
      download(context_.device(), values_.values().data(), CellSums::size_for(bins, width_of_slice(flow_, slice_))),
      shape, cells.box.with(normal, {0, bins.z.empty() ? 0 : 1}));
  std::vector fields{binned.field("velocity", place_of(&SliceValues::velocity)),
                     binned.field("pressure", place_of(&SliceValues::pressure)),
                     binned.field("vorticity", place_of(&SliceValues::vorticity)),
                     binned.field("q", place_of(&SliceValues::q))};
  for (Index n = 0; const ScalarModel& scalar : flow_.scalars) {
    const Index value = scalar_in_slice(n++) + place_of(&ScalarAndSquare::value).begin;
    fields.push_back(binned.field(scalar.name, {value, value + 1}));
  }
  if (!flow_.solids.empty()) fields.push_back(solver_.fluid().solid_array(bins, fields[1]));
  for (int field = 0; field < flow_.transported_fields() && slice_.axis == 0; ++field) {
    const Index value = inflow_in_slice(flow_, field);
    fields.push_back(binned.field(inflow_array_name(flow_.name_of(field)), {value, value + 1}));
    fields.back().is_exported = false;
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
