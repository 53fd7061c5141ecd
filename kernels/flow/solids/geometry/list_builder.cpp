#include "kernels/flow/solids/geometry/list_builder.hpp"

#include <map>

#include "kernels/flow/solids/geometry/given_slots.hpp"
#include "kernels/flow/solids/geometry/scalar_cells.hpp"
#include "kernels/flow/solids/geometry/survey.hpp"

namespace a2::flow {
namespace {

void append(Row& row, const Row& more, double factor) {
  for (const auto& [value, weight] : more) row.push_back({value, weight * factor});
}

class ListBuilder {
 public:
  ListBuilder(const ImmersedGrid& grid, const SlabCells& slab, const Strides& strides)
      : grid_(grid), model_(grid.model()), slab_(slab), strides_(strides) {}

  HostLists build() && {
    const auto [x, y, z] = grid_.cells();
    for (Index k = z.begin; k < z.end; ++k) {
      std::vector<GridPoint> forced;
      ImmersedGrid::for_each_in({x, y, {k, k + 1}}, [&](const GridPoint& cell) {
        if (add_cell(cell)) forced.push_back(cell);
      });
      for (int component = 0; component < 3; ++component) {  // A GPU's neighbouring threads then read one array.
        for (const GridPoint& cell : forced) add_point(component, cell);
      }
      lists_.points.end_plane();
      lists_.runs.end_plane();
      lists_.cells.end_plane();
      lists_.scalar_cells.end_plane();
    }
    group_links();
    return std::move(lists_);
  }

 private:
  GridPoint in_slab(const GridPoint& point) const {
    GridPoint own{};
    for (int axis = 0; axis < 3; ++axis) own[axis] = point[axis] - static_cast<int>(grid_.cells()[axis].begin);
    if (!slab_.x_is_bounded) own[0] = (own[0] + slab_.nx) % slab_.nx;
    if (!slab_.y_is_bounded) own[1] = (own[1] + slab_.ny) % slab_.ny;
    return own;
  }

  StoredValue value_in(int array, const GridPoint& point) const {
    const auto [i, j, k] = in_slab(point);
    return {array, strides_.offset(i, j, k)};
  }
  StoredValue field_at(int field, const GridPoint& point) const { return value_in(first_field + field, point); }

  /// The velocity of a solid point. Only the points near the surface move, since the fluid reads no others.
  StoredValue target_of(int component, const GridPoint& point) {
    if (!grid_.is_near_surface(point) || grid_.is_on_boundary(component, point)) return {};
    return given_.on_solid(component, grid_.in_solid(component, point));
  }

  bool has_links(int lattice, const GridPoint& point) const {
    return std::ranges::any_of(directions, [&](Direction side) { return grid_.link(lattice, point, side) != nullptr; });
  }

  Row cut_flux_through(const GridPoint& cell, Direction side) {
    Row row;
    for (const FluxTerm& term : cut_flux(grid_, side.axis, face_of(cell, side))) {
      row.push_back({field_at(term.component, term.point), term.weight});
      row.push_back({given_.on_solid(term.component, term.on_solid), -term.weight});
    }
    return row;
  }

  double per_volume(const GridPoint& cell, Direction side) const {
    return model_.grid.axis(side.axis).is_flat() ? 0 : side.sign / grid_.extent(centre_lattice, cell, side.axis);
  }

  /// Lists a cell. Returns whether its low faces have yet to be listed as points.
  bool add_cell(const GridPoint& cell) {
    const auto is_near = [&](int axis) { return grid_.is_near_surface(cell + Direction{axis, 1}); };
    if (!grid_.is_near_surface(cell) && !is_near(0) && !is_near(1) && !is_near(2)) {
      if (grid_.is_solid(centre_lattice, cell)) add_to_run(cell);
      return false;
    }
    bool is_forced = false;
    bool is_solid = grid_.is_solid(centre_lattice, cell);
    bool moves = false;
    for (const Direction side : directions) {
      const GridPoint face = face_of(cell, side);
      const bool face_is_solid = grid_.is_solid(side.axis, face);
      is_forced = is_forced || face_is_solid || has_links(side.axis, face);
      is_solid = is_solid && face_is_solid;
      moves = moves || (face_is_solid && model_.solids[grid_.in_solid(side.axis, face).solid].moves());
    }
    add_motion_to_mean(cell);
    if (is_solid && !moves && (model_.scalars.empty() || !grid_.is_near_surface(cell))) {
      add_to_run(cell);
      return false;
    }
    add_surface_cell(cell, is_forced, moves);
    for (int scalar = 0; scalar < std::ssize(model_.scalars); ++scalar) add_scalar_cell(scalar, cell);
    return is_forced;
  }

  void add_to_run(const GridPoint& cell) {
    const auto [i, j, k] = in_slab(cell);
    const PlaceOnSolid centre = grid_.in_solid(centre_lattice, cell);
    std::vector<SolidRun>& runs = lists_.runs.items;
    if (!runs.empty() && centre.solid == solid_of_run_ && i % lanes_of_a_run != 0) {
      if (SolidRun& last = runs.back(); last.i + last.count == i && last.j == j && last.k == k) {
        ++last.count;
        return;
      }
    }
    runs.push_back({i, j, k, 1});
    solid_of_run_ = centre.solid;
    for (const ScalarModel& scalar : model_.scalars) {
      const ScalarCondition& condition = scalar.on_solids[centre.solid];
      const bool has_one_value = !condition.is_flux && !condition.given.varies_along[0];  // No fluid reads it.
      lists_.run_scalars.push_back(has_one_value ? given_.slot_of(condition.given, centre.place) : -1);
    }
  }

  /// An open cell's source is the divergence of the cut faces' fluxes. A closed one's cancels that of the solid's
  /// velocity, which therefore need not be solenoidal.
  void add_surface_cell(const GridPoint& cell, bool is_forced, bool moves) {
    const bool is_open = is_open_cell(grid_, cell);
    Row source;
    for (const Direction side : directions) {
      const GridPoint face = face_of(cell, side);
      if (is_open) append(source, cut_flux_through(cell, side), per_volume(cell, side));
      if (!is_open && moves && grid_.is_solid(side.axis, face))
        source.push_back({target_of(side.axis, face), -per_volume(cell, side)});
    }
    const bool has_source =
        (is_open ? lists_.of_velocity : lists_.of_given).add({cell_sources, lists_.cells.size()}, source);
    if (!is_forced && !has_source) return;
    const auto [i, j, k] = in_slab(cell);
    const SurfaceCell::Kind if_open = moves ? SurfaceCell::beside_moving_solid : SurfaceCell::open;
    lists_.cells.items.push_back({i, j, k, is_open ? if_open : SurfaceCell::closed});
  }

  double share_of_mean(int lattice, const GridPoint& point) const {
    return grid_.volume(lattice, point) / (model_.grid.area_across(0) * model_.grid.x.length());
  }

  void add_motion_to_mean(const GridPoint& cell) {
    const std::optional<PlaceOnSolid> centre = solid_in_cell(grid_, cell);
    if (!centre || model_.solids[centre->solid].velocity[0].is_zero()) return;
    const double excess = excess_fluid(grid_, cell, cell_fraction(grid_, cell).fluid, 0);
    if (excess != 0)
      lists_.solids_in_mean.push_back({given_.on_solid(0, *centre), excess * share_of_mean(centre_lattice, cell)});
  }

  void add_point(int component, const GridPoint& point) {
    const bool is_solid = grid_.is_solid(component, point);
    if (grid_.is_on_boundary(component, point) || (!is_solid && !has_links(component, point))) return;
    const Index n = lists_.points.size();
    const auto [i, j, k] = in_slab(point);
    lists_.points.items.push_back({i, j, k, component});
    if (!is_solid) return add_links(component, point, n);

    const StoredValue target = target_of(component, point);
    lists_.rates.push_back(HUGE_VAL);
    lists_.of_given.add({point_targets, n}, Row{{target, 1}});
    if (component == 0 && !target.is_zero()) lists_.solids_in_mean.push_back({target, -share_of_mean(0, point)});
  }

  /// The weights of a point's and of the previous point's excess over a surface's value, in the slope there.
  struct SurfaceSlope {
    double own, behind;
  };

  /// A point that is very near a surface shares the slope with the one behind it. Continuity may dictate its velocity,
  /// and that value's error over so short a distance would be a great stress.
  SurfaceSlope slope_along(int field, const GridPoint& point, Direction towards, const SurfaceLink& link) const {
    const Direction back = towards.opposite();
    if (field >= first_scalar) return {1 / link.distance, 0};
    const double step = grid_.step(field, point, back);
    const double shortest = std::min(step, grid_.step(field, point, towards)) / 8;
    if (link.distance >= shortest || !grid_.exists(field, point + back) || grid_.link(field, point, back) != nullptr)
      return {1 / link.distance, 0};
    return {1 / shortest, (1 - link.distance / shortest) / (link.distance + step)};
  }

  /// The prediction has diffused towards the next point. A link shortens that distance, and replaces the value there by
  /// the surface's. Implicit diffusion along z leaves out the next point by itself.
  void add_links(int component, const GridPoint& point, Index n) {
    double rate = 0;
    Row pulls;
    Row lagged;
    for (const Direction towards : directions) {
      const SurfaceLink* const link = grid_.link(component, point, towards);
      if (link == nullptr) continue;
      const GridPoint next = point + towards;
      const StoredValue on_surface = given_.on_solid(component, link->end);
      const SurfaceSlope slope = slope_along(component, point, towards, *link);
      const double per_length = model_.physics.viscosity / grid_.extent(component, point, towards.axis);
      const double unlinked =
          model_.implicit_z && towards.axis == 2 ? 0 : per_length / grid_.step(component, point, towards);
      pulls.push_back({on_surface, per_length * slope.own - unlinked});
      rate += pulls.back().weight;
      const bool is_at_rest =
          grid_.exists(component, next) && grid_.is_solid(component, next) && target_of(component, next).is_zero();
      append(lagged, {{on_surface, 1}, {is_at_rest ? StoredValue() : field_at(component, next), -1}}, unlinked);
      append(lagged, {{on_surface, 1}, {field_at(component, point + towards.opposite()), -1}},
             per_length * slope.behind);
      add_momentum_flux(component, point, towards, *link, on_surface);
    }
    for (WeightedValue& pull : pulls) pull.weight = rate > 0 ? pull.weight / rate : 0;
    lists_.rates.push_back(rate);
    lists_.of_given.add({point_targets, n}, pulls);
    lists_.of_velocity.add({lagged_forces, n}, lagged);
  }

  LinkFlux flux_along(int field, const GridPoint& point, Direction towards, const SurfaceLink& link) {
    const int lattice = std::min(field, centre_lattice);
    const GridPoint next = point + towards;
    const double area = grid_.volume(lattice, point) / grid_.extent(lattice, point, towards.axis);
    const bool is_own_alone = grid_.exists(lattice, next) && grid_.is_solid(lattice, next);
    const double per_length = model_.diffusivity(field) * area;
    Row of_given = given_.gain_of_sliver(field, point, towards, link, area);
    if (field < first_scalar)
      append(of_given, given_.transposed_gradient(field, point, towards.axis, link.end), -towards.sign * per_length);
    LinkFlux flux{};
    flux.own = field_at(field, point);
    flux.beyond = field_at(field, next);
    flux.area = towards.sign * area;
    const SurfaceSlope slope = slope_along(field, point, towards, link);
    flux.conductance = per_length * slope.own;
    flux.conductance_behind = per_length * slope.behind;
    if (slope.behind > 0) flux.behind = field_at(field, point + towards.opposite());
    flux.unlinked_conductance = per_length / grid_.step(lattice, point, towards) / (is_own_alone ? 1 : 2);
    flux.place = link.end.place;
    flux.of_given = given_.sum_of(of_given);
    return flux;
  }

  void add_momentum_flux(int component, const GridPoint& point, Direction towards, const SurfaceLink& link,
                         StoredValue on_surface) {
    LinkFlux flux = flux_along(component, point, towards, link);
    flux.on_surface = on_surface;
    if (towards.axis == component) {
      flux.carrier = {{{flux.own, 0.5}, {flux.beyond, 0.5}}};
      flux.pressure = value_in(kept_pressure, towards.sign > 0 ? point : point + towards);
    } else {
      const GridPoint face = face_of(point, towards);
      const double share =
          grid_.extent(centre_lattice, point, component) / grid_.extent(component, point, component) / 2;
      flux.carrier = {{{field_at(towards.axis, face), share},
                       {field_at(towards.axis, face + Direction{component, -1}), 1 - share}}};
    }
    links_[{link.end.solid, component}].push_back(flux);
  }

  void add_scalar_cell(int which, const GridPoint& cell) {
    const ScalarGeometry geometry(grid_, model_.scalars[which]);
    const int field = first_scalar + which;
    const Index n = lists_.scalar_cells.size();
    const auto [i, j, k] = in_slab(cell);
    ScalarCell own{.i = i, .j = j, .k = k, .scalar = which, .is_held = geometry.is_held(cell)};
    if (own.is_held) {
      lists_.of_given.add({scalar_targets, n}, Row{{given_.on_solid(field, grid_.in_solid(centre_lattice, cell)), 1}});
      return lists_.scalar_cells.items.push_back(own);
    }

    bool is_cut = false;
    bool slides = false;
    Row pulls;
    for (const Direction side : directions) {
      const FluidFraction face = geometry.face(cell, side);
      const StoredValue face_flux(face_fluxes, 6 * n + side.number());
      own.apertures[side.number()] = face.fluid;
      Row flux = cut_flux_through(cell, side);
      if (face.middle && face.fluid > 0) {
        const bool is_solid = grid_.is_solid(side.axis, face_of(cell, side));
        flux.push_back({given_.on_solid(side.axis, *face.middle), face.fluid - (is_solid ? 0 : 1)});
        if (grid_.is_on_boundary(side.axis, face_of(cell, side))) flux.clear();
        own.solid_sides |= is_solid ? 1U << side.number() : 0;
        slides = slides || model_.solids[face.middle->solid].moves();
      }
      is_cut = lists_.of_velocity.add(face_flux, flux) || face.fluid < 1 || is_cut;

      const SurfaceLink* const link = geometry.link(cell, side);
      if (link == nullptr) continue;
      LinkFlux heat = flux_along(field, cell, side, *link);
      heat.on_surface = given_.on_solid(field, link->end);
      if (face.fluid > 0) heat.carrier = {{{field_at(side.axis, face_of(cell, side)), 1}, {face_flux, 1}}};
      links_[{link->end.solid, field}].push_back(heat);
      pulls.push_back({heat.on_surface, heat.conductance / grid_.volume(centre_lattice, cell)});
      own.rate += pulls.back().weight;
      own.linked_sides |= 1U << side.number();
    }
    if (!is_cut && pulls.empty()) return;
    for (WeightedValue& pull : pulls) pull.weight /= own.rate;
    lists_.of_given.add({scalar_targets, n}, pulls);
    set_capacity(own, cell, geometry.outside_insulation(cell_fraction(grid_, cell)).fluid, slides);
    add_given_flux(geometry, field, cell, n);
    for (const Direction side : directions) {
      if (own.inv_capacity == 0 && geometry.has_fluid(cell + side)) own.copied_sides |= 1U << side.number();
    }
    lists_.scalar_cells.items.push_back(own);
  }

  /// With at least its apertures' mean as its volume, weighted as their conductances are, no cell diffuses faster than
  /// a whole one. Fluid that crosses it passes two faces, so the second widest bounds its advection, which is
  /// slow unless the surface `slides`.
  void set_capacity(ScalarCell& own, const GridPoint& cell, double fluid, bool slides) const {
    double open = 0;
    double whole = 0;
    for (const Direction side : directions) {
      const double conductance = std::abs(per_volume(cell, side)) / grid_.step(centre_lattice, cell, side);
      const bool is_implicit = model_.implicit_z && side.axis == 2;
      open += is_implicit ? 0 : own.apertures[side.number()] * conductance;
      whole += is_implicit ? 0 : conductance;
    }
    std::array<double, 6> widest = own.apertures;
    std::ranges::sort(widest, std::greater());
    own.fluid = fluid;
    own.inv_capacity =
        widest[0] > 0
            ? 1 / std::max({fluid, whole > 0 ? open / whole : 0, widest[0] / 6, widest[1] * (slides ? 1 : 0.5)})
            : 0;
  }

  /// The surface in a cell closes its open faces, which gives its area.
  void add_given_flux(const ScalarGeometry& geometry, int field, const GridPoint& cell, Index n) {
    Xyz normal{};
    std::optional<PlaceOnSolid> place;
    for (const Direction side : directions) {
      const FluidFraction face = geometry.outside_insulation(face_fraction(grid_, side.axis, face_of(cell, side)));
      normal[side.axis] += face.fluid * per_volume(cell, side);
      if (!place) place = face.middle;
    }
    const double area_over_volume = std::hypot(normal[0], normal[1], normal[2]);
    if (!place || area_over_volume == 0) return;
    LinkFlux heat{};
    heat.on_surface = given_.on_solid(field, *place);
    heat.conductance = area_over_volume * grid_.volume(centre_lattice, cell);
    if (lists_.of_given.add({scalar_gains, n}, Row{{heat.on_surface, area_over_volume}}))
      links_[{place->solid, field}].push_back(heat);
  }

  void group_links() {
    constexpr Index links_in_a_group = 16;
    for (auto& [of, links] : links_) {
      const Index first = std::ssize(lists_.links);
      lists_.links.insert(lists_.links.end(), links.begin(), links.end());
      for (Index begin = first; begin < std::ssize(lists_.links); begin += links_in_a_group) {
        lists_.groups.push_back(
            {of.first, of.second, {begin, std::min(begin + links_in_a_group, std::ssize(lists_.links))}});
      }
      links = {};
    }
  }

  const ImmersedGrid& grid_;
  const FlowModel& model_;
  SlabCells slab_;
  Strides strides_;
  HostLists lists_;
  GivenSlots given_{grid_, lists_};
  int solid_of_run_ = 0;
  std::map<std::pair<int, int>, std::vector<LinkFlux>> links_;  ///< By solid and field.
};

}  // namespace

bool SparseRows::add(StoredValue result, std::span<const WeightedValue> row) {
  const Index first = std::ssize(terms);
  std::ranges::copy_if(row, std::back_inserter(terms),
                       [](const WeightedValue& term) { return !term.value.is_zero() && term.weight != 0; });
  if (std::ssize(terms) > first) rows.push_back({result, {first, std::ssize(terms)}});
  return std::ssize(terms) > first;
}

HostLists build_lists(const ImmersedGrid& grid, const SlabCells& slab, const Strides& strides) {
  return ListBuilder(grid, slab, strides).build();
}

double coupling_along_z(const ImmersedGrid& grid, int field, const GridPoint& point) {
  const Direction down{2, -1};
  const GridPoint below = point + down;
  if (field >= first_scalar) {
    const ScalarGeometry geometry(grid, grid.model().scalars[field - first_scalar]);
    const bool is_parted = geometry.is_held(point) || geometry.is_held(below) ||
                           geometry.link(point, down) != nullptr || geometry.link(below, down.opposite()) != nullptr;
    return is_parted ? 0 : geometry.outside_insulation(face_fraction(grid, 2, point)).fluid;
  }
  const auto is_parted = [&](const GridPoint& end, Direction towards) {
    return grid.exists(field, end) && (grid.is_solid(field, end) || grid.link(field, end, towards) != nullptr);
  };
  return is_parted(point, down) || is_parted(below, down.opposite()) ? 0 : 1;
}

}  // namespace a2::flow
