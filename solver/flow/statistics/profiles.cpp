#include "solver/flow/statistics/profiles.hpp"

#include "kernels/flow/terms/term.hpp"
#include "solver/flow/solids/results/solid_tables.hpp"
#include "solver/flow/statistics/transfer/moving_means.hpp"

namespace a2::flow {
namespace {

/// The square root of a variance. Round-off can leave that just below zero.
double rms(double variance) { return std::sqrt(std::max(variance, 0.0)); }

void append(io::Row& row, const io::Row& more) { row.insert(row.end(), more.begin(), more.end()); }

/// Whether a channel's halves have the same statistics. Poiseuille flow's are mirror images, and Couette flow's are
/// turned about the centre. A mix of the two has neither symmetry, and a term such as buoyancy may break it.
bool has_symmetric_halves(const FlowModel& flow) {
  if (count_walls(flow, 2) < 2 || !flow.grid.z.is_mirrored() || find_term(flow, &TermNeeds::breaks_mirror_symmetry))
    return false;
  const auto& [low, high] = flow.faces[2];
  bool walls_move_alike = true;
  for (const int component : {0, 1}) {
    if (!low.velocity[component].is_uniform() || !high.velocity[component].is_uniform()) return false;
    walls_move_alike = walls_move_alike && low.velocity[component].at({}) == high.velocity[component].at({});
  }
  return walls_move_alike || !is_forced(flow);
}

}  // namespace

bool is_forced(const FlowModel& flow) {
  return flow.physics.holds_bulk_velocity || find_term(flow, &TermNeeds::drives_flow);
}

bool has_wall_units(const FlowModel& flow) {
  return flow.solids.empty() && flow.grid.x.periodic() && count_walls(flow, 2) > 0 && !has_open_face(flow, 2) &&
         flow.physics.viscosity > 0;
}

Profiles::Profiles(const FlowModel& flow, const Sample& sample)
    : flow_(flow),
      z_(flow.grid.z),
      is_symmetric_(has_symmetric_halves(flow)),
      fluxes_(flow, sample),
      means_(moments_table.rows(sample)),
      shares_(fluid_shares(flow, sample)) {
  if (!flow.solids.empty()) bulk_beside_solids_ = fluid_totals_table.rows(sample).front().bulk_velocity;
  // The sums took each cell's low face, but the two ends of a bounded axis count for half a cell each.
  for (const int axis : {0, 1}) {
    if (!has_open_face(flow, axis)) continue;
    for (int k = 0; k < z_.cells(); ++k) {
      if (shares_[k] == 0) continue;
      const FaceFlow& low = fluxes_.rows({axis, 0})[k];
      const FaceFlow& high = fluxes_.rows({axis, 1})[k];
      const double share = flow.grid.axis(axis).width_beside(1) / 2 / flow.grid.axis(axis).length() / shares_[k];
      (axis == 0 ? means_[k].u : means_[k].v) += (high.normal - low.normal) * share;
      (axis == 0 ? means_[k].uu : means_[k].vv) += (high.normal_squared - low.normal_squared) * share;
    }
  }
  if (z_.periodic()) {
    on_top_ = means_.front();
  } else if (const FaceFlow& top = fluxes_.rows({2, 1}).front(); flow.faces[2][1].is_open()) {
    on_top_.w = top.normal;
    on_top_.ww = top.normal_squared;
    on_top_.uw = top.uw;
    on_top_.vw = top.vw;
  }
  for (const ScalarModel& scalar : flow.scalars) {
    scalars_.push_back(scalar_table(scalar).rows(sample));
    std::vector<double>& variances = scalar_variances_.emplace_back();
    const auto add_variances = [&](const auto& planes) {
      for (const auto& plane : planes) variances.push_back(plane.square - plane.value * plane.value);
    };
    const SampleTable<AboutMean> about_mean = about_mean_table(scalar);
    about_mean.is_in(sample) ? add_variances(about_mean.rows(sample)) : add_variances(scalars_.back());
  }
  bulk_squared_ =
      bulk_squared_table.is_in(sample) ? bulk_squared_table.rows(sample).front() : squared_norm(bulk_velocity());
  if (flow.les) subgrid_ = subgrid_table.rows(sample);
}

double Profiles::mean(Moment which, int k) const {
  const int planes = z_.cells();
  if (z_.periodic() || (k >= 0 && k < planes)) return means_[(k + planes) % planes].*which;
  const Vector& jump = fluxes_.rows({2, k < 0 ? 0 : 1}).front().jump;
  return means_[k < 0 ? 0 : planes - 1].*which + (which == &PlaneMoments::u ? jump.u : jump.v);
}

double Profiles::on_face(Moment which, int face) const { return (face < z_.cells() ? means_[face] : on_top_).*which; }

double Profiles::covariance(Moment product, Moment first, Moment second, int k) const {
  return mean(product, k) - mean(first, k) * mean(second, k);
}

double Profiles::covariance_with_w(Moment product, Moment other, int k) const {
  constexpr Moment w = &PlaneMoments::w;
  const auto at = [&](int face) {
    const double partner = other == w ? on_face(w, face) : (mean(other, face - 1) + mean(other, face)) / 2;
    return on_face(product, face) - on_face(w, face) * partner;
  };
  return (at(k) + at(k + 1)) / 2;
}

double Profiles::viscous_stress(int face) const {
  return flow_.physics.viscosity * (mean(&PlaneMoments::u, face) - mean(&PlaneMoments::u, face - 1)) / z_.gap(face);
}

Vector Profiles::mean_velocity(int k) const {
  return {means_[k].u, means_[k].v, (on_face(&PlaneMoments::w, k) + on_face(&PlaneMoments::w, k + 1)) / 2};
}

double Profiles::kinetic_energy() const {
  const auto square_speed = [&](int k) {
    const double ww = (on_face(&PlaneMoments::ww, k) + on_face(&PlaneMoments::ww, k + 1)) / 2;
    return means_[k].uu + means_[k].vv + ww;
  };
  return mean_over_fluid(square_speed) / 2;
}

Vector Profiles::bulk_velocity() const {
  const auto bulk = [&](int axis) { return mean_over_fluid([&](int k) { return mean_velocity(k)[axis]; }); };
  return {bulk_beside_solids_.value_or(bulk(0)), bulk(1), bulk(2)};
}

double Profiles::variance_about_bulk() const { return std::max(2 * kinetic_energy() - bulk_squared_, 0.0); }

double Profiles::mean_of_scalar(std::size_t which) const {
  return mean_over_fluid([&](int k) { return scalars_[which][k].value; });
}

double Profiles::mean_square_of_scalar(std::size_t which) const {
  return mean_over_fluid([&](int k) { return scalars_[which][k].square; });
}

double Profiles::max_divergence() const {
  double largest = 0;
  for (const PlaneMoments& plane : means_) largest = std::max(largest, plane.max_divergence);
  return largest;
}

double Profiles::mean_flow_squared(int axis) const {
  const std::vector<Side> walls = walls_of(flow_);
  double total = 0;
  for (const Side wall : walls) {
    const double speed = fluxes_.wall_velocity(wall)[axis];
    total += mean_over_fluid([&](int k) { return std::pow(mean_velocity(k)[axis] - speed, 2); });
  }
  return total / static_cast<double>(walls.size());
}

std::optional<WallUnits> Profiles::wall_units() const {
  // A fluid that moves with its walls puts only round-off on them.
  const double round_off = flow_.single_precision ? 1e-3 : 1e-10;
  const double least_stress = round_off * flow_.physics.viscosity * std::sqrt(kinetic_energy()) / z_.length();
  if (!has_wall_units(flow_) || fluxes_.wall_stress() <= least_stress) return std::nullopt;
  const double variance = 2 * kinetic_energy() - mean_over_fluid([&](int k) { return squared_norm(mean_velocity(k)); });
  if (mean_flow_squared(0) + mean_flow_squared(1) < 1e-2 * variance) return std::nullopt;
  const double u_tau = std::sqrt(fluxes_.wall_stress());
  return WallUnits{u_tau, flow_.physics.viscosity / u_tau};
}

double Profiles::re_tau() const {
  return std::sqrt(fluxes_.wall_stress()) * z_.length() / count_walls(flow_, 2) / flow_.physics.viscosity;
}

double Profiles::wall_distance(int k) const {
  const auto distance = [&](int side, double to_face) {
    return flow_.faces[2][side].type == FaceType::wall ? to_face : z_.length();
  };
  return std::min(distance(0, z_.centre(k)), distance(1, z_.length() - z_.centre(k)));
}

double Profiles::wall_speed() const {
  return fluxes_.wall_velocity({2, flow_.faces[2][0].type == FaceType::wall ? 0 : 1}).u;
}

double Profiles::centreline_u() const {
  const int last = z_.cells() - 1;
  if (count_walls(flow_, 2) == 2) {
    const double middle = z_.length() / 2;
    int above = 0;
    while (above < last && z_.centre(above) < middle) ++above;
    const double share = (z_.centre(above) - middle) / z_.gap(above);
    return std::lerp(means_[above].u, means_[std::max(above - 1, 0)].u, share) - wall_speed();
  }
  // Half a channel ends at its centreline.
  return means_[flow_.faces[2][0].type == FaceType::wall ? last : 0].u - wall_speed();
}

double Profiles::peak_u_rms() const {
  const auto variance = [&](int k) { return covariance(&PlaneMoments::uu, &PlaneMoments::u, &PlaneMoments::u, k); };
  double peak = 0;
  for (int k = 0; k < z_.cells(); ++k) peak = std::max(peak, (variance(k) + variance(mirror_of(k))) / 2);
  return rms(peak);
}

io::Row Profiles::row_of_flow(int k) const {
  using M = PlaneMoments;
  const double reynolds = covariance_with_w(&M::uw, &M::u, k);
  const double viscous = (viscous_stress(k) + viscous_stress(k + 1)) / 2;
  const double subgrid = flow_.les ? subgrid_[k].shear_stress : 0;
  io::Row row{{"z", z_.centre(k)},
              {"u", means_[k].u},
              {"v", means_[k].v},
              {"w", mean_velocity(k).w},
              {"p", means_[k].p},
              {"uu", covariance(&M::uu, &M::u, &M::u, k)},
              {"vv", covariance(&M::vv, &M::v, &M::v, k)},
              {"ww", covariance_with_w(&M::ww, &M::w, k)},
              {"uv", covariance(&M::uv, &M::u, &M::v, k)},
              {"uw", reynolds},
              {"vw", covariance_with_w(&M::vw, &M::v, k)}};
  if (!flow_.solids.empty()) row.push_back({"solid", 1 - shares_[k]});
  if (flow_.solids.empty()) append(row, {{"viscous_stress", viscous}, {"total_stress", viscous + subgrid - reynolds}});
  if (flow_.les) append(row, {{"eddy_viscosity", subgrid_[k].eddy_viscosity}, {"subgrid_stress", subgrid}});
  return row;
}

io::Row Profiles::in_wall_units(const io::Row& row, int k, WallUnits units) const {
  const double u_tau = units.velocity;
  return {{"z_plus", wall_distance(k) / units.length},
          {"u_plus", (io::value_of(row, "u") - wall_speed()) / u_tau},
          {"u_rms_plus", rms(io::value_of(row, "uu")) / u_tau},
          {"v_rms_plus", rms(io::value_of(row, "vv")) / u_tau},
          {"w_rms_plus", rms(io::value_of(row, "ww")) / u_tau},
          {"uw_plus", io::value_of(row, "uw") / (u_tau * u_tau)},
          {"total_stress_plus", io::value_of(row, "total_stress") / (u_tau * u_tau)}};
}

std::vector<io::Row> Profiles::table(const std::optional<WallUnits>& units) const {
  std::vector<io::Row> rows;
  for (int k = 0; k < z_.cells(); ++k) {
    io::Row& row = rows.emplace_back(row_of_flow(k));
    if (units) append(row, in_wall_units(row, k, *units));
    for (std::size_t n = 0; n < scalars_.size(); ++n) {
      const std::string& name = flow_.scalars[n].name;
      const auto [value, square, on_faces, advective_flux] = scalars_[n][k];
      append(row, {{name, value},
                   {name + "_variance", scalar_variances_[n][k]},
                   {name + "_flux", advective_flux - mean_velocity(k).w * on_faces}});
    }
  }
  return rows;
}

}  // namespace a2::flow
