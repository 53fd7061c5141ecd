#include "kernels/flow/model.hpp"

namespace a2::flow {

bool FlowModel::has_changing_solids() const {
  const auto changes = [](const SpatialFunction& given) { return given.in_time.has_value(); };
  return std::ranges::any_of(solids,
                             [&](const SolidModel& solid) { return std::ranges::any_of(solid.velocity, changes); }) ||
         std::ranges::any_of(scalars, [&](const ScalarModel& scalar) {
           return std::ranges::any_of(scalar.on_solids, changes, &ScalarCondition::given);
         });
}

double FlowModel::open_area(int axis, int side) const {
  const std::vector<double>& shares = openings[axis][side];
  if (shares.empty()) return grid.area_across(axis);
  const Axis& a = grid.axis(axis == 0 ? 1 : 0);
  const Axis& b = grid.axis(axis == 2 ? 1 : 2);
  long double area = 0;
  for (Index n = 0; n < std::ssize(shares); ++n) area += shares[n] * a.width(n % a.cells()) * b.width(n / a.cells());
  return static_cast<double>(area);
}

double FlowModel::area_of(FaceType type) const {
  double area = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (faces[axis][side].type == type) area += open_area(axis, side);
    }
  }
  return area;
}

int FlowModel::outflows() const {
  Index count = 0;
  for (const auto& pair : faces) count += std::ranges::count(pair, FaceType::outflow, &Face::type);
  return static_cast<int>(count);
}

double FlowModel::outflow_speed(double inflow) const {
  double speed = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (faces[axis][side].type == FaceType::outflow) speed = std::max(speed, inflow / open_area(axis, side));
    }
  }
  return speed;
}

}  // namespace a2::flow
