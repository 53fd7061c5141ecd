#include "solver/flow/statistics/transfer/heat_transfer.hpp"

#include <fmt/core.h>

#include "solver/flow/statistics/transfer/moving_means.hpp"

namespace a2::flow {
namespace {

double scalar_product(const Vector& a, const Vector& b) { return a.u * b.u + a.v * b.v + a.w * b.w; }

/// The velocity of the walls if they all move as one, and otherwise zero.
Vector common_wall_velocity(const FlowModel& flow) {
  std::optional<Vector> common;
  for (const auto [axis, side] : walls_of(flow)) {
    const Face& wall = flow.faces[axis][side];
    if (!wall.has_uniform_velocity()) return {};
    const Vector velocity{wall.velocity[0].at({}), wall.velocity[1].at({}), wall.velocity[2].at({})};
    if (common && !is_zero(add_scaled(velocity, -1.0, *common))) return {};
    common = velocity;
  }
  return common.value_or(Vector{});
}

double ratio_or_zero(double flux, double conducted) { return conducted == 0 ? 0 : flux / conducted; }

}  // namespace

std::vector<Side> heated_faces(const FlowModel& flow, const ScalarModel& scalar) {
  std::vector<Side> faces;
  for (int axis = 0; axis < 3 && scalar.diffusivity > 0 && !flow.models_walls() && flow.solids.empty(); ++axis) {
    for (const int side : {0, 1}) {
      const bool is_closed = !flow.grid.axis(axis).periodic() && !flow.faces[axis][side].is_open();
      if (is_closed && !scalar.conditions[axis][side].is_insulated()) faces.push_back({axis, side});
    }
  }
  return faces;
}

Heating heating_of(const FlowModel& flow, const ScalarModel& scalar) {
  const std::vector<Side> faces = heated_faces(flow, scalar);
  const bool is_open = has_open_face(flow, 0) || has_open_face(flow, 1) || has_open_face(flow, 2);
  if (faces.empty() || is_open || axis_of_nusselt(flow, scalar)) return Heating::none;

  std::vector<double> fluxes, values;
  for (const auto [axis, side] : faces) {
    const ScalarCondition& condition = scalar.conditions[axis][side];
    if (!condition.given.is_uniform()) return Heating::none;
    (condition.is_flux ? fluxes : values).push_back(condition.given.at({}));
  }
  if (fluxes.empty()) {
    return scalar.has_source() && std::ranges::min(values) == std::ranges::max(values) ? Heating::of_bulk
                                                                                       : Heating::none;
  }
  if (values.empty() && (std::ranges::min(fluxes) > 0 || std::ranges::max(fluxes) < 0)) return Heating::of_bulk;
  const bool is_layer = faces.size() == 2 && faces[0].axis == faces[1].axis && !scalar.has_source();
  return is_layer && (fluxes.size() == 1 || fluxes[0] == -fluxes[1]) ? Heating::across : Heating::none;
}

bool has_friction_temperature(const FlowModel& flow, const ScalarModel& scalar) {
  const std::vector<Side> faces = heated_faces(flow, scalar);
  const auto is_z_wall = [&](Side face) { return face.axis == 2 && flow.faces[2][face.side].type == FaceType::wall; };
  // A flux that varies may have a mean of zero.
  const auto is_uniform = [&](Side face) { return scalar.conditions[face.axis][face.side].given.is_uniform(); };
  return has_wall_units(flow) && std::ranges::any_of(faces, is_z_wall) && std::ranges::all_of(faces, is_uniform);
}

HeatTransfer::HeatTransfer(const FlowModel& flow, std::size_t which, const Profiles& profiles, const Sample& sample)
    : flow_(flow), scalar_(flow.scalars[which]), profiles_(profiles), mean_(profiles.mean_of_scalar(which)) {
  const auto mean_of = [&]<class Row>(const SampleTable<Row>& table, double Row::*member) -> double {
    if (!table.is_in(sample)) return NAN;
    const std::vector<Row> rows = table.rows(sample);
    return rows.size() == 1 ? rows[0].*member : mean_along(flow.grid.z, [&](int k) { return rows[k].*member; });
  };
  for (const auto component : {&Vector::u, &Vector::v, &Vector::w})
    carried_.*component = mean_of(scalar_carried_table(scalar_), component);
  for (const Side face : heated_faces(flow, scalar_)) {
    const SampleTable<ScalarOnFace> table = scalar_on_face_table(scalar_, face);
    faces_.push_back({face, mean_of(table, &ScalarOnFace::value),
                      scalar_.diffusivity * mean_of(table, &ScalarOnFace::outward_gradient)});
  }
}

double HeatTransfer::mean_over_faces(const std::function<double(const HeatedFace&)>& quantity) const {
  double total = 0;
  double area = 0;
  for (const HeatedFace& heated : faces_) {
    total += quantity(heated) * flow_.grid.area_across(heated.face.axis);
    area += flow_.grid.area_across(heated.face.axis);
  }
  return total / area;
}

double HeatTransfer::wall_value() const { return mean_over_faces(&HeatedFace::value); }
double HeatTransfer::wall_flux() const { return mean_over_faces(&HeatedFace::flux); }

double HeatTransfer::bulk() const {
  const Vector frame = common_wall_velocity(flow_);
  const Vector velocity = add_scaled(profiles_.bulk_velocity(), -1.0, frame);
  const double squared = squared_norm(velocity);
  const double round_off = (flow_.single_precision ? 1e-10 : 1e-16) * profiles_.kinetic_energy();
  if (squared <= 1e-2 * profiles_.variance_about_bulk() + round_off) return mean_;
  return scalar_product(add_scaled(carried_, -mean_, frame), velocity) / squared;
}

double HeatTransfer::nusselt() const {
  const Grid& grid = flow_.grid;
  if (heating_of(flow_, scalar_) == Heating::across) {
    const HeatedFace& low = faces_.front();
    const HeatedFace& high = faces_.back();
    return ratio_or_zero((low.flux - high.flux) / 2 * grid.axis(low.face.axis).length(),
                         scalar_.diffusivity * (low.value - high.value));
  }
  double wetted = flow_.area_of(FaceType::wall);  // A free-slip face that is insulated is a plane of symmetry.
  for (const HeatedFace& heated : faces_) {
    const auto [axis, side] = heated.face;
    if (flow_.faces[axis][side].type != FaceType::wall) wetted += grid.area_across(axis);
  }
  const double hydraulic_diameter = 4 * grid.area_across(0) * grid.x.length() / wetted;
  return ratio_or_zero(wall_flux() * hydraulic_diameter, scalar_.diffusivity * (wall_value() - bulk()));
}

double HeatTransfer::friction_temperature(WallUnits units) const {
  const double flux = mean_over_faces([](const HeatedFace& heated) { return std::abs(heated.flux); });
  const double round_off = (flow_.single_precision ? 1e-4 : 1e-11) * scalar_.diffusivity * std::abs(wall_value());
  return flux * flow_.grid.z.length() > round_off ? flux / units.velocity : NAN;
}

std::optional<std::string> HeatTransfer::imbalance() const {
  if (is_zero(scalar_.mean_gradient) || !may_drift(flow_, scalar_) || !scalar_.source.is_uniform()) return std::nullopt;
  if (!flow_.solids.empty()) return std::nullopt;
  double supplied = scalar_.source.at({});  // For each unit of volume.
  for (int axis = 0; axis < 3; ++axis) {
    for (const ScalarCondition& condition : scalar_.conditions[axis]) {
      if (!condition.given.is_uniform()) return std::nullopt;
      supplied += condition.given.at({}) / flow_.grid.axis(axis).length();
    }
  }
  const double carried_off = scalar_product(profiles_.bulk_velocity(), scalar_.mean_gradient);
  if (supplied == 0 || carried_off == 0 || std::abs(carried_off / supplied - 1) < 0.02) return std::nullopt;
  return fmt::format(
      "scalar.{}.mean_gradient does not balance the heat input, so the mean drifts and the Nusselt number is not "
      "that of a developed flow. At this flow rate, multiply the gradient by {:.4g}.",
      scalar_.name, supplied / carried_off);
}

double HeatTransfer::production() const {
  return -scalar_product(add_scaled(carried_, -mean_, profiles_.bulk_velocity()), scalar_.mean_gradient);
}

void HeatTransfer::extend(io::Row& row, int k, WallUnits units) const {
  if (!has_friction_temperature(flow_, scalar_)) return;
  const double unit = friction_temperature(units);
  if (!(unit > 0)) return;
  const Axis& z = flow_.grid.z;
  const HeatedFace nearer = std::ranges::min(faces_, {}, [&](const HeatedFace& heated) {
    const auto [axis, side] = heated.face;
    return axis == 2 && flow_.faces[2][side].type == FaceType::wall ? std::abs(side * z.length() - z.centre(k))
                                                                    : HUGE_VAL;
  });
  const std::string& name = scalar_.name;
  row.push_back({name + "_plus", (nearer.value - io::value_of(row, name)) / std::copysign(unit, nearer.flux)});
  row.push_back({name + "_rms_plus", std::sqrt(std::max(io::value_of(row, name + "_variance"), 0.0)) / unit});
  row.push_back({name + "_flux_plus", io::value_of(row, name + "_flux") / (unit * units.velocity)});
}

}  // namespace a2::flow
