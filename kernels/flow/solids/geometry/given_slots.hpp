// The values that a case gives on its solids, as slots in `SolidArray::given_values`, and what follows from them alone.
#pragma once

#include <map>

#include "kernels/flow/solids/geometry/list_builder.hpp"

namespace a2::flow {

using Row = std::vector<WeightedValue>;

/// Each method adds the slots that it needs to the lists.
class GivenSlots {
 public:
  GivenSlots(const ImmersedGrid& grid, HostLists& lists) : grid_(grid), model_(grid.model()), lists_(lists) {}

  int slot_of(const SpatialFunction& function, const Xyz& place);
  /// A solid's velocity component, or its scalar's value or flux.
  StoredValue on_solid(int field, const PlaceOnSolid& at);
  StoredValue sum_of(const Row& row);

  /// What the fluid between a point's control volume and the surface passes on to that: its steady force or source,
  /// less its rate of change. The links along all three axes cover that sliver, and share it by the normal's direction.
  Row gain_of_sliver(int field, const GridPoint& point, Direction towards, const SurfaceLink& link, double area);

  /// The part of the rate of strain that a link's slope leaves out: d(u_axis)/d(x_component). Less the divergence,
  /// which is zero in the fluid, its sum over the links has derivatives along the surface alone. So the solid's own
  /// velocity gives it.
  Row transposed_gradient(int component, const GridPoint& point, int axis, const PlaceOnSolid& at);

 private:
  const SpatialFunction& function_on(int solid, int field) const;
  StoredValue rate_on_solid(int field, const PlaceOnSolid& at);
  /// It is for the next slot.
  ChangingValue changing_value(const TimeDependence& in_time, const Xyz& place) const;

  const ImmersedGrid& grid_;
  const FlowModel& model_;
  HostLists& lists_;
  std::map<const SpatialFunction*, int> uniform_slots_;
};

}  // namespace a2::flow
