#include "solver/flow/unsteady/unsteady_values.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::flow {
namespace {

/// The two axes along a face, in the order of a `Patch`'s a and b.
std::pair<int, int> axes_along_face(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

}  // namespace

template <class Real>
void UnsteadyValues<Real>::advance_boundaries(RkStage stage) {
  device_.phases().enter("given values");
  if (sum_inflow_) {  // The outflows need it before the prediction.
    refresh_boundaries(stage);
    sum_inflow();
  }
  // A GPU's prediction reads no boundary values, so this little work hides behind it.
  device_.fork([&] {
    if (!sum_inflow_) refresh_boundaries(stage);
    if (stage.reads_previous() || watched_.size() == 0) return;
    const double first_dt = std::min(limits_.first_dt, limits_.max_dt);
    reduce(device_, watched_.size(),
           RateOfChange{watched_.data(), slab_.controls, stage.is_bare_projection(),
                        std::isinf(first_dt) ? 1 : first_dt, limits_.cfl},
           &slab_.controls->clock.rates.change);
  });
}

template <class Real>
void UnsteadyValues<Real>::advance_forces(RkStage stage) {
  device_.phases().enter("given values");
  device_.join();
  refresh(in_volume_, stage);
}

template <class Real>
void UnsteadyValues<Real>::centre_ghosts_in_time() const {
  for_each_in(device_, {slab_.nx, slab_.ny, static_cast<int>(on_z_faces_.size())},
              CentreGhostsInTime<Real>{on_z_faces_.data()});
}

template <class Real>
void UnsteadyValues<Real>::move_to_present() {
  refresh_boundaries(bare_projection);
  refresh(in_volume_, bare_projection);
}

template <class Real>
void UnsteadyValues<Real>::refresh(const Tables& tables, RkStage stage) const {
  for_each(device_, tables.items, RefreshTables<Real>{tables.on_device.data(), slab_.controls, stage});
}

template <class Real>
void UnsteadyValues<Real>::refresh_boundaries(RkStage stage) const {
  refresh(on_faces_, stage);
  feed_inflow(stage);
  boundaries_.narrow_changing_inflows();
}

template <class Real>
void UnsteadyValues<Real>::feed_inflow(RkStage stage) const {
  if (fed_values_.size() == 0) return;
  const auto fields = static_cast<int>(fed_values_.size());
  const int points = slab_.ny * slab_.nz;
  for_each_in(device_, {points, fields, 1},
              InterpolateFrames<Real>{precursor_->window(), precursor_->slots(), fed_values_.data(), fields, points,
                                      slab_.controls, stage});
}

template <class Real>
void UnsteadyValues<Real>::sum_inflow() {
  reduce(device_, inflow_points_, SumInflow<Real>{inflows_.data()}, &slab_.controls->inflow);
  sum_inflow_->run();
  if (check_inflows_) for_each(device_, 1, *check_inflows_);
}

template <class Real>
UnsteadyValues<Real>::UnsteadyValues(comm::ParallelContext& context, const FlowModel& model, const Subdomain& part,
                                     const FlowBackend<Real>& backend, const StepLimits& limits)
    : device_(context.device()), slab_(backend.slab()), boundaries_(backend.boundaries()), limits_(limits) {
  in_volume_ = make_tables(backend.unsteady_tables());
  add_boundaries(model, part);
  if (limits.fixed_dt == 0) {
    std::vector<WatchedValue> watched = watched_values(model);
    for (WatchedValue& value : watched) value.program = keep(value.program);
    watched_ = Buffer<WatchedValue>(device_, "the values that change", watched);
  }
  if (has_unsteady_inflow(model)) {
    add_inflows(model, part);
    sum_inflow_.emplace(context, &slab_.controls->inflow, Combine::sum);
    const double tolerance = model.single_precision ? 1e-6 : 1e-9;
    if (model.outflows() == 0) check_inflows_ = {slab_.controls, model.gross_inflow, tolerance};
  }
  if (!model.precursor) return;
  precursor_.emplace(context, model, part, limits);
  if (!model.grid.reaches(part, 0, 0)) return;
  std::vector<Real*> values;
  for (const int field : model.precursor->fields) values.push_back(boundaries_.patches_on(0, 0)[field].values);
  fed_values_ = Buffer<Real*>(device_, "the precursor's fields", values);
}

template <class Real>
template <class T>
const T* UnsteadyValues<Real>::keep(std::span<const T> values) {
  void* const copy =
      kept_.emplace_back(device_.allocate("the values that change", std::ssize(values), sizeof(T), Placement::device))
          .get();
  device_.copy(copy, values.data(), values.size_bytes());
  device_.wait();
  return static_cast<const T*>(copy);
}

template <class Real>
auto UnsteadyValues<Real>::make_tables(const std::vector<GivenTable<Real>>& given) -> Tables {
  std::vector<UnsteadyTable<Real>> tables;
  Index items = 0;
  for (const auto& [function, lattice, is_stored, values] : given) {
    const std::vector<Instruction>& program = function.in_time->program;
    UnsteadyTable<Real> table{};
    table.values = values;
    table.program = keep(StackProgram{program.data(), static_cast<int>(program.size())});
    table.fault = function.in_time->number;
    table.copies = table.items = 1;
    for (int axis = 0; axis < 3; ++axis) {
      table.coordinates[axis] = keep<double>(lattice[axis]);
      table.counts[axis] = is_stored[axis] ? static_cast<int>(lattice[axis].size()) : 1;
      const bool copies = !device_.is_gpu() && table.items == 1 && !function.varies_along[axis];  // A GPU has threads.
      if (copies) table.copies *= table.counts[axis];
      if (!copies) table.items *= table.counts[axis];
    }
    table.first_item = std::exchange(items, items + table.items);
    tables.push_back(table);
  }
  return {{device_, "the values that change", tables}, items};
}

template <class Real>
void UnsteadyValues<Real>::add_boundaries(const FlowModel& model, const Subdomain& part) {
  std::vector<GivenTable<Real>> tables;
  std::vector<Patch<Real>> on_z_faces;
  for_each_unsteady(model, [&](const SpatialFunction& function, GivenPlace place) {
    if (place.axis < 0 || !model.grid.reaches(part, place.axis, place.side)) return;
    const Patch<Real>& patch = boundaries_.patches_on(place.axis, place.side)[place.field];
    const auto [a, b] = axes_along_face(place.axis);
    std::array<bool, 3> is_stored{};
    is_stored[a] = patch.values_along_a != 0;
    is_stored[b] = patch.values_along_b != 0;
    tables.push_back({function, place.lattice(model.grid, part), is_stored, patch.values});
    if (place.axis == 2) on_z_faces.push_back(patch);
  });
  on_faces_ = make_tables(tables);
  on_z_faces_ = Buffer<Patch<Real>>(device_, "the values that change", on_z_faces);
}

template <class Real>
void UnsteadyValues<Real>::add_inflows(const FlowModel& model, const Subdomain& part) {
  std::vector<InflowFace<Real>> faces;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (model.faces[axis][side].type != FaceType::inflow || !model.grid.reaches(part, axis, side)) continue;
      const Patch<Real>& normal = boundaries_.patches_on(axis, side)[axis];
      const auto [a, b] = axes_along_face(axis);
      const Index points = Index{normal.count_a} * normal.count_b;
      faces.push_back({normal.values, slab_.widths[a], slab_.widths[b], inflow_points_, points, normal.count_a,
                       side == 0 ? 1.0 : -1.0});
      inflow_points_ += points;
    }
  }
  inflows_ = Buffer<InflowFace<Real>>(device_, "the inflows", faces);
}

template class UnsteadyValues<float>;
template class UnsteadyValues<double>;

}  // namespace a2::flow
