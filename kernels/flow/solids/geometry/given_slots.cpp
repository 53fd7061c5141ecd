#include "kernels/flow/solids/geometry/given_slots.hpp"

namespace a2::flow {

int GivenSlots::slot_of(const SpatialFunction& function, const Xyz& place) {
  if (function.is_zero()) return 0;
  const auto slot = static_cast<int>(lists_.given.size());
  if (function.varies_along == std::array<bool, 3>{}) {
    if (const auto [known, is_new] = uniform_slots_.try_emplace(&function, slot); !is_new) return known->second;
  }
  if (function.in_time) lists_.changing.push_back(changing_value(*function.in_time, place));
  lists_.given.push_back(function.at(place));
  return slot;
}

const SpatialFunction& GivenSlots::function_on(int solid, int field) const {
  return field < first_scalar ? model_.solids[solid].velocity[field]
                              : model_.scalars[field - first_scalar].on_solids[solid].given;
}

StoredValue GivenSlots::on_solid(int field, const PlaceOnSolid& at) {
  return {given_values, slot_of(function_on(at.solid, field), at.place)};
}

StoredValue GivenSlots::rate_on_solid(int field, const PlaceOnSolid& at) {
  const SpatialFunction& function = function_on(at.solid, field);
  if (!function.in_time) return {};
  lists_.changing.push_back(changing_value(*function.in_time, at.place));
  lists_.changing.back().is_rate = true;
  lists_.given.push_back(0);
  return {given_values, lists_.changing.back().slot};
}

ChangingValue GivenSlots::changing_value(const TimeDependence& in_time, const Xyz& place) const {
  return {std::ssize(lists_.given),
          place,
          {in_time.program.data(), static_cast<int>(in_time.program.size())},
          in_time.number};
}

StoredValue GivenSlots::sum_of(const Row& row) {
  const StoredValue sum(given_values, std::ssize(lists_.given));
  if (!lists_.of_given.add(sum, row)) return {};
  lists_.given.push_back(0);
  return sum;
}

Row GivenSlots::gain_of_sliver(int field, const GridPoint& point, Direction towards, const SurfaceLink& link,
                               double area) {
  const int lattice = std::min(field, centre_lattice);
  const int axis = towards.axis;
  const double width = lattice == axis ? grid_.step(lattice, point, towards) : grid_.extent(lattice, point, axis);
  const double volume = area * (link.distance - width / 2) * link.normal[axis] * link.normal[axis];
  Row gain{{rate_on_solid(field, link.end), -volume}};
  if (field < first_scalar && !model_.varying_force) return gain;
  const SpatialFunction& source =
      field < first_scalar ? (*model_.varying_force)[field] : model_.scalars[field - first_scalar].source;
  if (!source.in_time) gain.push_back({{given_values, slot_of(source, grid_.position(lattice, point))}, volume});
  return gain;
}

Row GivenSlots::transposed_gradient(int component, const GridPoint& point, int axis, const PlaceOnSolid& at) {
  Row gradient;
  const auto add_derivative = [&](int of, int along, double factor) {
    if (!function_on(at.solid, of).varies_along[along] || model_.grid.axis(along).is_flat()) return;
    const double width = grid_.extent(component, point, along);
    for (const int sign : {-1, 1})
      gradient.push_back({on_solid(of, {at.solid, moved(at.place, {along, sign}, width / 2)}), sign * factor / width});
  };
  if (axis != component) add_derivative(axis, component, 1);
  for (int other = 0; other < 3 && axis == component; ++other) {
    if (other != axis) add_derivative(other, other, -1);
  }
  return gradient;
}

}  // namespace a2::flow
