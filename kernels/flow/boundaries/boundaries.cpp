#include "kernels/flow/boundaries/boundaries.hpp"

#include "kernels/device/reduce.hpp"
#include "kernels/flow/boundaries/cuts.hpp"
#include "kernels/flow/unsteady/given_values.hpp"

namespace a2::flow {
namespace {

constexpr std::array<std::array<int, 2>, 3> other_axes{{{1, 2}, {0, 2}, {0, 1}}};

/// The eddy viscosity is zero on every boundary, so that a given stress or flux is the whole of it.
GhostRule eddy_viscosity_rule() { return {.inner = -1}; }

Range with_ghosts(int cells, bool is_bounded) { return is_bounded ? Range{-1, cells + 1} : Range{0, cells}; }

/// The axes along which a rule's values are stored. An open face keeps a value for each of its cells, and another face
/// only along the axes where its values vary.
std::array<bool, 3> stored_axes(const Face& face, const GhostRule& rule) {
  return face.is_open() ? std::array{true, true, true} : rule.values.varies_along;
}

template <class Real>
Buffer<Real> allocate_values(Allocator& allocator, const FlowModel& model, const GhostRule& rule, int axis, int side,
                             const Subdomain& part) {
  const std::array<Index, 3> cells{part.x.size(), model.grid.y.cells(), part.z.size()};
  const std::array<bool, 3> is_stored = stored_axes(model.faces[axis][side], rule);
  const auto [a, b] = other_axes[axis];
  return {allocator, "a boundary's values", (is_stored[a] ? cells[a] : 1) * (is_stored[b] ? cells[b] : 1)};
}

/// Adds a slab's normal velocities on an open face, where solids change them.
template <class Real>
void add_openings(const FlowModel& model, const Subdomain& part, int axis, int side, const Patch<Real>& normal,
                  std::vector<Opening<Real>>& openings) {
  const std::vector<double>& factors = model.openings[axis][side];
  const Range along_a = model.grid.cells_along(part, other_axes[axis][0]);
  const Range along_b = model.grid.cells_along(part, other_axes[axis][1]);
  const Index row = model.grid.axis(other_axes[axis][0]).cells();
  for (int b = 0; b < normal.count_b && !factors.empty(); ++b) {
    for (int a = 0; a < normal.count_a; ++a) {
      const double factor = factors[(along_b.begin + b) * row + along_a.begin + a];
      if (factor != 1) openings.push_back({&normal.value(a, b), static_cast<Real>(factor)});
    }
  }
}

template <class Real>
Buffer<Real> allocate_change_at_cut(Allocator& allocator, const Grid& grid, const Subdomain& part) {
  return {allocator, "the velocity at a cut", part.x.size() < grid.x.cells() ? part.z.size() * grid.y.cells() : 0};
}

}  // namespace

template <class Real>
Boundaries<Real>::Boundaries(Device& device, const FlowModel& model, const Subdomain& part, const Slab<Real>& slab,
                             std::span<const Transported<Real>> fields)
    : device_(device),
      slab_(slab),
      part_(part),
      steady_inflow_(has_unsteady_inflow(model) ? 0 : model.net_inflow),
      outflow_area_(model.area_of(FaceType::outflow)),
      change_at_cut_(allocate_change_at_cut<Real>(device, model.grid, part)) {
  PatchesByGroup groups;
  std::vector<OutflowFace<Real>> outflow_faces;
  std::vector<Opening<Real>> steady;
  std::vector<Opening<Real>> changing;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && !model.grid.axis(axis).periodic(); ++side) {
      const Face& face = model.faces[axis][side];
      const bool is_reached = model.grid.reaches(part, axis, side);
      if (axis == 2) has_end_[side] = is_reached;
      if (is_reached) patches_on_[axis][side] = add_face(model, fields, axis, side, groups);
      const std::vector<Patch<Real>>& patches = patches_on_[axis][side];
      if (!face.is_open()) continue;
      const bool changes = face.velocity[axis].in_time || (model.precursor && axis == 0 && side == 0);
      if (is_reached) add_openings(model, part, axis, side, patches[axis], changes ? changing : steady);
      const bool is_outflow = face.type == FaceType::outflow;
      if (is_reached && face.type != FaceType::inflow) outflow_faces.push_back(add_outflow(model, patches, axis, side));
      for (int field = 0; field < (is_outflow ? model.transported_fields() : first_scalar); ++field) {
        if (face.type == FaceType::far_field && field != axis) continue;
        open_values_.push_back({axis, side, field, is_reached ? patches[field].values : nullptr});
      }
    }
  }
  outflow_faces_ = Buffer<OutflowFace<Real>>(device, "the outflows", outflow_faces);
  for (int n = 0; n < Group::count; ++n) patches_[n] = Buffer<Patch<Real>>(device, "the boundaries", groups[n]);
  of_changing_inflows_ = Buffer<Opening<Real>>(device, "the boundaries", changing);
  const Buffer<Opening<Real>> once(device, "the boundaries", steady);
  apply(once);
  device.wait();
  std::erase_if(steady, [](const Opening<Real>& opening) { return opening.factor != 0; });
  blocked_ = Buffer<Opening<Real>>(device, "the boundaries", steady);
}

template <class Real>
void Boundaries<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part) {
  allocate_change_at_cut<Real>(tally, model.grid, part);
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && !model.grid.axis(axis).periodic(); ++side) {
      for (int field = 0; field < model.transported_fields(); ++field)
        allocate_values<Real>(tally, model, ghost_rule(model, field, axis, side), axis, side, part);
      if (model.les) allocate_values<Real>(tally, model, eddy_viscosity_rule(), axis, side, part);
    }
  }
}

template <class Real>
auto Boundaries<Real>::faces_with(int axis, int side) -> Faces {
  if (axis == 2) return side == 0 ? Faces::z_low : Faces::z_high;
  return axis == 0 ? Faces::both_x : Faces::both_y;
}

template <class Real>
Patch<Real> Boundaries<Real>::make_patch(const FlowModel& model, const GhostRule& rule, int field, Field<Real> array,
                                         int axis, int side) {
  const Buffer<Real>& values = values_.emplace_back(allocate_values<Real>(device_, model, rule, axis, side, part_));
  const Table table = tabulate(rule.values, lattice_on_face(model.grid, field, part_, axis, side),
                               stored_axes(model.faces[axis][side], rule));
  upload(device_, values, table.values_as<Real>());

  const std::array<Index, 3> strides{1, array.strides.row, array.strides.plane};
  const std::array counts{slab_.nx, slab_.ny, slab_.nz};
  const int low_ghost = field == axis ? 0 : -1;
  const auto [a, b] = other_axes[axis];
  return {.ghosts = array.values + (side == 0 ? low_ghost : counts[axis]) * strides[axis],
          .inward = side == 0 ? strides[axis] : -strides[axis],
          .along_a = strides[a],
          .along_b = strides[b],
          .values = values.data(),
          .values_along_a = table.strides[a],
          .values_along_b = table.strides[b],
          .count_a = counts[a],
          .count_b = counts[b],
          .inner_weight = Real(rule.inner),
          .next_weight = Real(rule.next),
          .value_weight = Real(rule.given)};
}

/// Adds a face's patches to their groups, and returns the patch of each field's state.
template <class Real>
std::vector<Patch<Real>> Boundaries<Real>::add_face(const FlowModel& model, std::span<const Transported<Real>> fields,
                                                    int axis, int side, PatchesByGroup& groups) {
  const auto add = [&](GhostsOf what, Layer layer, const Patch<Real>& patch) {
    groups[Group{what, layer, faces_with(axis, side)}.index()].push_back(patch);
  };
  std::vector<Patch<Real>> patches;
  for (int field = 0; field < std::ssize(fields); ++field) {
    Patch<Real> patch = make_patch(model, ghost_rule(model, field, axis, side), field, fields[field].now, axis, side);
    patches.push_back(patch);
    if (field != axis) {
      add(GhostsOf::state, Layer::ghost_cells, patch);
      continue;
    }
    // The formulas leave w at zero on a closed z face, which spares a plain channel the work.
    if (axis == 2 && !model.faces[axis][side].is_open()) continue;
    add(GhostsOf::state, Layer::on_face, patch);
    patch.ghosts = fields[field].predicted.values + (patch.ghosts - fields[field].now.values);
    add(GhostsOf::prediction, Layer::on_face, patch);
    if (axis < 2 || side == 1) continue;
    patch.ghosts -= patch.inward;  // With the same flux below it, the low interface gets no right-hand side.
    add(GhostsOf::prediction, Layer::on_face, patch);
  }
  if (model.les) {
    add(GhostsOf::eddy_viscosity, Layer::ghost_cells,
        make_patch(model, eddy_viscosity_rule(), at_centres, slab_.eddy_viscosity, axis, side));
  }
  return patches;
}

template <class Real>
OutflowFace<Real> Boundaries<Real>::add_outflow(const FlowModel& model, std::span<const Patch<Real>> patches, int axis,
                                                int side) {
  const Grid& grid = model.grid;
  const Patch<Real>& normal = patches[axis];
  const double width = grid.axis(axis).width(side == 0 ? 0 : grid.axis(axis).cells() - 1);
  const double outwards = side == 0 ? -1 : 1;
  const bool is_far_field = model.faces[axis][side].type == FaceType::far_field;
  if (is_far_field) patches = patches.subspan(axis, 1);
  const bool is_steady = !has_unsteady_inflow(model);
  outflows_.push_back({.patches = Buffer<Patch<Real>>(device_, "an outflow", patches),
                       .box = {normal.count_a, normal.count_b, static_cast<int>(patches.size())},
                       .axis = axis,
                       .speed_over_width = is_steady ? model.outflow_speed(model.net_inflow) / width : 0,
                       .per_inflow = is_steady ? 0 : model.outflow_speed(1) / width,
                       .outwards_over_width = outwards / width,
                       .opens_onto_ambient = model.outflows() > 1,
                       .is_far_field = is_far_field});
  const Index points = Index{normal.count_a} * normal.count_b;
  outflow_points_ += points;
  return {.velocity = normal.values,
          .first_point = outflow_points_ - points,
          .points = points,
          .count_a = normal.count_a,
          .outwards = outwards,
          .widths_a = slab_.widths[other_axes[axis][0]],
          .widths_b = slab_.widths[other_axes[axis][1]],
          .is_far_field = is_far_field};
}

template <class Real>
void Boundaries<Real>::fill(Group group, Range along_a, Range along_b) const {
  const Buffer<Patch<Real>>& patches = patches_[group.index()];
  if (along_b.empty() || patches.size() == 0) return;
  const auto narrow = [](Index n) { return static_cast<int>(n); };
  const Index displacement = group.what == GhostsOf::eddy_viscosity ? 0 : slab_.displacement;
  const int sign = group.what == GhostsOf::prediction ? -1 : 1;  // The prediction has moved the other way.
  for_each_in(device_, {narrow(along_a.size()), narrow(along_b.size()), narrow(patches.size())},
              FillGhosts<Real>{patches.data(), narrow(along_a.begin), narrow(along_b.begin), sign * displacement});
}

template <class Real>
void Boundaries<Real>::fill_sides(GhostsOf what, Range planes) const {
  // A component's ghost cells run along its own axis up to its last face, so the faces come first.
  fill({what, Layer::on_face, Faces::both_x}, {0, slab_.ny}, planes);
  fill({what, Layer::on_face, Faces::both_y}, {0, slab_.nx}, planes);
  fill_side_ghosts(what, planes);
  if (what != GhostsOf::prediction || change_at_cut_.size() == 0) return;
  for_each_in(device_, {slab_.ny, static_cast<int>(planes.size()), 1},
              HoldCuts<Real>{slab_, slab_.velocity[0], slab_.predicted[0], change_at_cut_.data(),
                             static_cast<int>(planes.begin)});
}

template <class Real>
void Boundaries<Real>::release_cut() const {
  if (!slab_.begins_at_cut) return;
  for_each_in(device_, {slab_.ny, slab_.nz, 1}, ReleaseCut<Real>{slab_.predicted[0], change_at_cut_.data(), slab_.ny});
}

template <class Real>
void Boundaries<Real>::fill_side_ghosts(GhostsOf what, Range planes) const {
  fill({what, Layer::ghost_cells, Faces::both_x}, {0, with_ghosts(slab_.ny, slab_.y_is_bounded).end}, planes);
  fill({what, Layer::ghost_cells, Faces::both_y}, with_ghosts(slab_.nx, slab_.x_is_bounded), planes);
}

template <class Real>
void Boundaries<Real>::fill_end(GhostsOf what, int side) const {
  if (!has_end_[side]) return;
  const Index face = side == 0 ? 0 : slab_.nz;
  fill({what, Layer::on_face, faces_with(2, side)}, {0, slab_.nx}, {0, slab_.ny});
  if (what == GhostsOf::state) fill_side_ghosts(what, {face, face + 1});
  fill({what, Layer::ghost_cells, faces_with(2, side)}, with_ghosts(slab_.nx, slab_.x_is_bounded),
       with_ghosts(slab_.ny, slab_.y_is_bounded));
}

template <class Real>
void Boundaries<Real>::convect_out(RkStage stage) const {
  device_.phases().enter("outflow");
  for (const Outflow& face : outflows_) {
    for_each_in(device_, face.box,
                ConvectiveOutflow<Real>{face.patches.data(), face.axis, face.speed_over_width, face.per_inflow,
                                        face.outwards_over_width, face.opens_onto_ambient, slab_.controls,
                                        face.is_far_field ? bare_projection : stage, slab_.displacement});
  }
  apply(blocked_);
}

template <class Real>
void Boundaries<Real>::sum_outflow() const {
  reduce(device_, outflow_points_, SumOutflow<Real>{outflow_faces_.data()}, &slab_.controls->outflow);
}

template <class Real>
void Boundaries<Real>::balance() const {
  device_.phases().enter("outflow");
  for_each(device_, outflow_points_,
           BalanceOutflow<Real>{outflow_faces_.data(), slab_.controls, steady_inflow_, outflow_area_});
  apply(blocked_);
}

template <class Real>
void Boundaries<Real>::apply(const Buffer<Opening<Real>>& openings) const {
  for_each(device_, openings.size(), ApplyOpenings<Real>{openings.data()});
}

template class Boundaries<float>;
template class Boundaries<double>;

}  // namespace a2::flow
