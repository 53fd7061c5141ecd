#include "solver/md/dynamics/minimiser.hpp"

#include <fmt/core.h>

#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/dynamics/velocities.hpp"
#include "solver/md/output/saved_records.hpp"

namespace a2::md {
namespace {

struct SavedMinimiser {
  double iterations, rms_force, dt, mixing, downhill;
};

double product_of(const UpperTriangular& a, const UpperTriangular& b) {
  return dot(a.diagonal, b.diagonal) + dot(a.shear, b.shear);
}

}  // namespace

void report_minima(const MdCase& md, const std::map<Index, Minimum>& by_stage, io::Row& results) {
  const auto report = [&](const std::string& prefix, const Minimum& minimum) {
    results.push_back({prefix + "minimiser_iterations", static_cast<double>(minimum.iterations)});
    results.push_back({prefix + "minimiser_rms_force", minimum.rms_force});
  };
  if (!by_stage.empty()) report("", by_stage.rbegin()->second);
  if (std::ranges::count(md.stages, true, &Stage::minimises) < 2) return;
  for (const auto& [stage, minimum] : by_stage) report(fmt::format("stage{}_", stage + 1), minimum);
}

std::vector<io::Row> table_of_minima(const std::map<Index, Minimum>& by_stage) {
  std::vector<io::Row> rows;
  for (const auto& [stage, minimum] : by_stage) {
    if (!minimum.state) continue;
    io::Row row{{"stage", static_cast<double>(stage + 1)},
                {"iterations", static_cast<double>(minimum.iterations)},
                {"rms_force", minimum.rms_force},
                {"potential_energy", minimum.state->potential_energy}};
    add_cell(row, minimum.state->edges, minimum.state->strain);
    add_components(row, "stress_", minimum.state->stress);
    rows.push_back(row);
  }
  return rows;
}

Minimiser::Minimiser(MdSolver& solver, const MdCase& md) : solver_(solver), md_(md), dt_(solver.stage().dt) {
  stop_atoms();
  solver_.begin_minimisation();
}

Minimiser::Minimiser(MdSolver& solver, const MdCase& md, const io::Tables& saved) : solver_(solver), md_(md) {
  const auto record = record_in<SavedMinimiser>(saved.at("minimiser"));
  if (saved.contains("minimiser.cell")) cell_velocity_ = record_in<UpperTriangular>(saved.at("minimiser.cell"));
  minimum_ = {static_cast<Index>(record.iterations), record.rms_force};
  dt_ = record.dt;
  mixing_ = record.mixing;
  downhill_ = static_cast<Index>(record.downhill);
}

void Minimiser::save(io::Tables& state) const {
  if (solver_.stage().relaxation) state["minimiser.cell"] = list_of(cell_velocity_);
  state["minimiser"] = list_of(SavedMinimiser{static_cast<double>(minimum_.iterations), minimum_.rms_force, dt_,
                                              mixing_, static_cast<double>(downhill_)});
}

bool Minimiser::iterate(Index most) {
  for (const Index pause = minimum_.iterations + most;; ++minimum_.iterations) {
    FireSums sums = solver_.total(SumForFire{solver_.atoms()});
    const UpperTriangular on_cell = force_on_cell();
    minimum_.rms_force = std::sqrt(std::max(sums.squared_force, product_of(on_cell, on_cell)) / md_.system.size());
    sums = {sums.power + product_of(on_cell, cell_velocity_),
            sums.squared_speed + product_of(cell_velocity_, cell_velocity_),
            sums.squared_force + product_of(on_cell, on_cell)};
    if (!std::isfinite(sums.squared_force)) return true;
    if (minimum_.rms_force <= md_.minimisation.tolerance || minimum_.iterations >= md_.minimisation.most_iterations)
      break;
    if (minimum_.iterations == pause) return false;
    FireStep step = next_step(sums);
    step.stretch = move_cell(step, on_cell);
    solver_.take_fire_step(step);
  }
  stop_atoms();
  return true;
}

/// Strain times this length is about as stiff a coordinate as an atom's position, in a system of any size.
double Minimiser::cell_scale() const {
  return std::sqrt(md_.system.size()) * std::cbrt(solver_.controls().extended.box.volume() / md_.system.size());
}

UpperTriangular Minimiser::force_on_cell() {
  const std::optional<CellCoupling>& relaxation = solver_.stage().relaxation;
  if (!relaxation) return {};
  const Tensor<double> virial = solver_.static_virial();
  const UpperTriangular force = relaxation->forces(virial, solver_.controls().extended.box.volume());
  return {1 / cell_scale() * force.diagonal, 1 / cell_scale() * force.shear};
}

/// Does for the cell what `FireMover` does for an atom, and returns its deformation.
UpperTriangular Minimiser::move_cell(const FireStep& step, const UpperTriangular& force) {
  constexpr double most_strain = 0.005;
  for (int c = 0; c < 6; ++c)
    cell_velocity_[c] = step.velocity_weight * cell_velocity_[c] + step.force_weight * force[c];
  const double speed = std::sqrt(product_of(cell_velocity_, cell_velocity_));
  const double slowing = std::fmin(1, most_strain * cell_scale() / (speed * step.dt));
  for (int c = 0; c < 6; ++c) cell_velocity_[c] *= slowing;
  const UpperTriangular stretch = exponential_of(cell_velocity_, step.dt / cell_scale());
  // A stretch would change any shear that the stage has given.
  ExtendedState moved = solver_.controls().extended;
  const UpperTriangular before = moved.gradient();
  moved.deform(stretch);
  return moved.stretch_for({solver_.stage().strain.is_given, {}}, before, 1) * stretch;
}

FireStep Minimiser::next_step(const FireSums& sums) {
  constexpr int delay = 5;  // The downhill iterations before dt grows.
  const double longest_move = 0.02 * md_.potential.cutoff;
  // A case that only minimises may give any dt, and a tiny one must not hold the minimiser back.
  const double longest_dt = std::max(10 * solver_.stage().dt, md_.units.damping_time / 10);
  const double mass = std::ranges::min(md_.inertias());  // For all atoms: the minimum does not depend on masses.
  if (sums.power < 0) {
    dt_ /= 2;
    mixing_ = first_mixing;
    downhill_ = 0;
    return {.velocity_weight = 0, .force_weight = dt_ / mass, .speed_limit = longest_move / dt_, .dt = dt_};
  }
  if (++downhill_ > delay) {
    dt_ = std::min(1.1 * dt_, longest_dt);
    mixing_ *= 0.99;
  }
  const double speed_over_force = std::sqrt(sums.squared_speed / sums.squared_force);
  return {.velocity_weight = 1 - mixing_,
          .force_weight = mixing_ * speed_over_force + dt_ / mass,
          .speed_limit = longest_move / dt_,
          .dt = dt_};
}

void Minimiser::stop_atoms() { draw_velocities(solver_, md_, /*kinetic_energy=*/0, /*step=*/0); }

}  // namespace a2::md
