#include "kernels/flow/solids/immersed_solids.hpp"

#include <map>

#include "kernels/device/for_each.hpp"
#include "kernels/device/reduce.hpp"

namespace a2::flow {
namespace {

constexpr std::string_view of_solids = "the solids";

template <class T>
Buffer<T> uploaded(Device& device, const std::vector<T>& values) {
  return {device, of_solids, std::span(values)};
}

Index cells_of_all_fields(const FlowModel& model, const Subdomain& part) {
  return part.x.size() * model.grid.y.cells() * part.z.size() * model.transported_fields();
}

}  // namespace

template <class Real>
ImmersedSolids<Real>::Matrix::Matrix(Device& device, const SparseRows& sparse)
    : rows(uploaded(device, sparse.rows)), terms(uploaded(device, sparse.terms)) {}

template <class Real>
ImmersedSolids<Real>::ImmersedSolids(Device& device, const ImmersedGrid& grid, const Slab<Real>& slab,
                                     std::span<const Transported<Real>> fields)
    : ImmersedSolids(device, grid.model(), build_lists(grid, slab, slab.velocity.strides), slab, fields) {}

template <class Real>
ImmersedSolids<Real>::ImmersedSolids(Device& device, const FlowModel& model, HostLists host, const Slab<Real>& slab,
                                     std::span<const Transported<Real>> fields)
    : device_(device),
      slab_(slab),
      solids_(std::ssize(model.solids)),
      fields_(std::ssize(fields)),
      surfaces_change_(model.has_changing_solids()),
      surfaces_move_(model.has_moving_solids()),
      of_given_(device, host.of_given),
      of_velocity_(device, host.of_velocity),
      solids_in_mean_(uploaded(device, host.solids_in_mean)),
      motion_in_mean_(device, of_solids, 1),
      leak_(device, of_solids, 1),
      imbalance_(device, of_solids, 1),
      points_(uploaded(device, host.points.items)),
      rates_(uploaded(device, std::vector<Real>(host.rates.begin(), host.rates.end()))),
      runs_(uploaded(device, host.runs.items)),
      run_scalars_(uploaded(device, host.run_scalars)),
      cells_(uploaded(device, host.cells.items)),
      scalar_cells_(uploaded(device, host.scalar_cells.items)),
      scalar_tendencies_(device, of_solids, scalar_cells_.size()),
      point_starts_(host.points.starts),
      run_starts_(host.runs.starts),
      cell_starts_(host.cells.starts),
      scalar_starts_(host.scalar_cells.starts),
      links_(uploaded(device, host.links)),
      groups_on_host_(host.groups),
      groups_(uploaded(device, host.groups)),
      sums_(device, of_solids, groups_.size()) {
  arrays_[given_values] = uploaded(device, std::vector<Real>(host.given.begin(), host.given.end()));
  for (const int array : {point_targets, lagged_forces}) arrays_[array] = {device, of_solids, points_.size()};
  arrays_[cell_sources] = {device, of_solids, cells_.size()};
  for (const int array : {scalar_targets, scalar_gains}) arrays_[array] = {device, of_solids, scalar_cells_.size()};
  arrays_[face_fluxes] = {device, of_solids, 6 * scalar_cells_.size()};
  std::vector<Real*> table;
  std::ranges::transform(arrays_, std::back_inserter(table), &Buffer<Real>::data);
  table.push_back(slab.pressure.values);
  for (const Transported<Real>& field : fields) table.push_back(field.now.values);
  table_ = uploaded(device, table);

  keep_programs(host.changing);
  if (model.implicit_z) inertia_ = uploaded(device, std::vector<Real>(Index{slab.nx} * slab.ny * slab.nz * fields_, 1));
  if (!device.is_gpu()) note_rows_with_pressure(host);
  lists_ = {.points = points_.data(),
            .rates = rates_.data(),
            .targets = arrays_[point_targets].data(),
            .lagged = arrays_[lagged_forces].data(),
            .runs = runs_.data(),
            .run_scalars = run_scalars_.data(),
            .given = arrays_[given_values].data(),
            .cells = cells_.data(),
            .sources = arrays_[cell_sources].data(),
            .point_count = points_.size(),
            .run_count = runs_.size(),
            .cell_count = cells_.size(),
            .inertia = {inertia_.data()}};
}

template <class Real>
void ImmersedSolids<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part) {
  if (model.solids.empty()) return;
  // For each crossing of a line of centres, as measured on spheres. Most of it is in each field's `LinkFlux`.
  const double bytes_of_a_crossing = 680 + 850.0 * static_cast<double>(model.scalars.size());
  const double bytes_of_a_cell = model.solid_shares.surface * bytes_of_a_crossing +
                                 model.solid_shares.inside * 2 * sizeof(SolidRun) / lanes_of_a_run;
  const double cells = static_cast<double>(part.x.size() * model.grid.y.cells()) * static_cast<double>(part.z.size());
  tally.allocate(of_solids, static_cast<Index>(cells * bytes_of_a_cell), 1, Placement::device);
  if (model.implicit_z) tally.allocate(of_solids, cells_of_all_fields(model, part), sizeof(Real), Placement::device);
}

template <class Real>
void ImmersedSolids<Real>::keep_programs(std::vector<ChangingValue>& changing) {
  std::map<const Instruction*, const Instruction*> copies;
  for (ChangingValue& value : changing) {
    auto& [instructions, length] = value.program;
    const auto [copy, is_new] = copies.try_emplace(instructions);
    if (is_new) copy->second = programs_.emplace_back(device_, of_solids, std::span(instructions, length)).data();
    instructions = copy->second;
  }
  changing_ = uploaded(device_, changing);
}

template <class Real>
void ImmersedSolids<Real>::note_rows_with_pressure(const HostLists& host) {
  reads_pressure_.resize(Index{slab_.nz + 1} * slab_.ny);
  const auto note = [&](int j, int k) {
    const int south = std::max(slab_.cell(0, j, k).south, 0);
    for (const auto& [row, plane] : {std::pair(j, k), std::pair(south, k), std::pair(j, k - 1)})
      reads_pressure_[Index{plane + 1} * slab_.ny + row] = 1;
  };
  for (const ForcedPoint& point : host.points.items) note(point.j, point.k);
  for (const SolidRun& run : host.runs.items) note(run.j, run.k);
}

template <class Real>
void ImmersedSolids<Real>::multiply(const Matrix& matrix) const {
  device_.phases().enter("solids");
  for_each(device_, matrix.rows.size(), MultiplySparse<Real>{{table_.data(), matrix.terms.data()}, matrix.rows.data()});
}

template <class Real>
void ImmersedSolids<Real>::begin_step() const {
  multiply(of_velocity_);
}

template <class Real>
void ImmersedSolids<Real>::move_surfaces(RkStage stage) const {
  device_.phases().enter("solids");
  for_each(device_, changing_.size(),
           RefreshGiven<Real>{changing_.data(), arrays_[given_values].data(), slab_.controls, stage});
  multiply(of_given_);
  if (!surfaces_move_) return;
  reduce(device_, cells_.size(), SumImbalance<Real>{slab_, lists_}, imbalance_.data());
  reduce(device_, solids_in_mean_.size(), SumTerms<Real>{table_.data(), solids_in_mean_.data()},
         motion_in_mean_.data());
}

template <class Real>
PressureGuess<Real> ImmersedSolids<Real>::kept_guess(RkStage stage) const {
  return {.pressure = slab_.pressure, .share_of_stage = slab_.solves_for_increment(stage) ? 0.0 : 1.0};
}

template <class Real>
void ImmersedSolids<Real>::predict_cut_scalars(RkStage stage, Range planes) const {
  const Index first = scalar_starts_[planes.begin];
  if (scalar_starts_[planes.end] == first) return;
  for_each(device_, scalar_starts_[planes.end] - first,
           PredictCutScalars<Real>{slab_, stage, scalar_cells_.data() + first, arrays_[scalar_targets].data() + first,
                                   arrays_[scalar_gains].data() + first, arrays_[face_fluxes].data() + 6 * first,
                                   scalar_tendencies_.data() + first, lists_.inertia});
}

template <class Real>
void ImmersedSolids<Real>::clear_eddy_viscosity() const {
  for_each(device_, cells_.size() + runs_.size() * lanes_of_a_run, ClearEddyViscosity<Real>{slab_, lists_});
}

template <class Real>
void ImmersedSolids<Real>::force_plane(RkStage stage, int k) const {
  device_.phases().enter("solids");
  const ForceVelocity<Real> force{slab_, lists_, kept_guess(stage), stage};
  const Correction<Real> correction = force.guess.in_plane(slab_, stage, k);
  for (Index n = point_starts_[k]; n < point_starts_[k + 1]; ++n) force.force_point(correction, n);
  for (Index n = run_starts_[k]; n < run_starts_[k + 1]; ++n) {
    const SolidRun run = lists_.runs[n];
    const Cell first = slab_.cell(run.i, run.j, k);
    const auto cell_at = [&](int i) { return Cell{i, run.j, k, i - 1, i + 1, first.south, first.north}; };
    A2_INDEPENDENT
    for (int i = run.i; i < run.i + run.count; ++i) force.hold_at_rest(correction, cell_at(i));
    if (run.i == 0) force.hold_at_rest(correction, first);  // The row may wrap around.
    for (int scalar = 0; scalar < slab_.scalar_count; ++scalar) {
      A2_INDEPENDENT
      for (int i = run.i + 1; i < run.i + run.count - 1; ++i) force.hold_scalar(n, scalar, cell_at(i));
      for (const int end : {run.i, run.i + run.count - 1}) force.hold_scalar(n, scalar, slab_.cell(end, run.j, k));
    }
  }
  predict_cut_scalars(stage, {k, k + 1});
}

template <class Real>
void ImmersedSolids<Real>::add_sources(Real scale, Field<Real> rhs, int k) const {
  const Real weight = scale * slab_.metrics[k].height;
  for (Index n = cell_starts_[k]; n < cell_starts_[k + 1]; ++n)
    rhs.at(lists_.cells[n].i, lists_.cells[n].j, k) += weight * source_in_cell(lists_, *imbalance(), n);
}

template <class Real>
double ImmersedSolids<Real>::largest_leak() const {
  reduce(device_, points_.size() + runs_.size() * lanes_of_a_run, LargestLeak<Real>{slab_, lists_}, leak_.data());
  return download(device_, leak_.data(), 1).front();
}

template <class Real>
std::vector<LinkSums> ImmersedSolids<Real>::sum_links() const {
  for_each(device_, groups_.size(), SumLinks<Real>{table_.data(), links_.data(), groups_.data(), sums_.data()});
  const std::vector<LinkSums> of_groups = download(device_, sums_.data(), sums_.size());
  std::vector<LinkSums> totals(solids_ * fields_);
  for (std::size_t n = 0; n < of_groups.size(); ++n)
    totals[groups_on_host_[n].solid * fields_ + groups_on_host_[n].field].add(of_groups[n]);
  return totals;
}

template class ImmersedSolids<float>;
template class ImmersedSolids<double>;

}  // namespace a2::flow
