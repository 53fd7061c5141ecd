#include "solver/md/protocol/protocol.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "kernels/md/external/external_forces.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/case/degrees_of_freedom.hpp"
#include "solver/md/dynamics/velocities.hpp"
#include "solver/md/output/saved_state.hpp"
#include "solver/md/protocol/blow_up.hpp"

namespace a2::md {

Protocol::Protocol(const MdCase& md, MdSolver& solver, Measurements& measurements)
    : md_(md), solver_(solver), measurements_(measurements), clock_(md), net_momentum_(md) {}

void Protocol::start() {
  solver_.set_stage(clock_.stage(), 0);
  if (solver_.meet_constraints() == Stability::blown_up)
    throw InputError("constraints: some atoms are too far from their rigid shape to be brought to it");
  if (md_.temperature) {
    const double kinetic_energy = degrees_of_freedom(md_, clock_.stage()) * md_.units.boltzmann * *md_.temperature / 2;
    draw_velocities(solver_, md_, kinetic_energy, /*step=*/0);
  }
  begin_stage();
  if (!minimiser_) do_what_is_due();
}

/// The solver takes all the steps up to where the batch or a stage ends, or something falls due, in one call.
void Protocol::take_steps(const method::StepBatch& batch) {
  for (bool is_last = false; !is_last;) {
    const Index first = clock_.step();
    const Ensemble ensemble = clock_.ensemble(first);
    do {
      clock_.tick();
      is_last = clock_.step() == batch.last_step || clock_.time() >= batch.until_time;
    } while (!is_last && !clock_.stage_is_over() && !pme_retuning_is_due() && !balancing_is_due() && !sample_is_due());

    const Thermo thermo = clock_.step() == batch.last_step && batch.reports ? Thermo::summed : thermo_for_averages();
    const StepsTaken taken = solver_.take_steps(ensemble, clock_.step() - first, thermo);
    clock_.go_back_to(first + taken.count);
    note_synchronised(taken.stability, thermo);
    do_what_is_due();
    is_last = is_last || minimiser_ || measurements_.are_precise_enough();
  }
}

/// Takes any samples and retunes PME if those are due, and moves on past any stages that are over.
void Protocol::do_what_is_due() {
  if (sample_is_due()) measurements_.sample(solver_, clock_.step(), clock_.time(), clock_.stage_index());
  if (pme_retuning_is_due()) solver_.retune_pme_to_density();
  if (balancing_is_due()) solver_.rebalance();
  pass_ended_stages();
}

Thermo Protocol::thermo_for_averages() const {
  return measurements_.needs_thermo_at(clock_.step(), clock_.time(), clock_.stage_index()) ? Thermo::summed
                                                                                           : Thermo::skipped;
}

bool Protocol::sample_is_due() const {
  return measurements_.samples_at(clock_.step(), clock_.time(), clock_.stage_index());
}

/// A vapour that condenses needs a finer PME grid. That takes far longer than the steps between these checks.
bool Protocol::pme_retuning_is_due() const {
  constexpr Index interval = 200;
  return md_.ewald && clock_.step() > 0 && clock_.step() % interval == 0;
}

/// Counting the pairs costs about a step, and atoms move a few diameters at most between these checks.
bool Protocol::balancing_is_due() const {
  constexpr Index interval = 200;
  return clock_.step() > 0 && clock_.step() % interval == 0;
}

void Protocol::pass_ended_stages() {
  while (!minimiser_ && clock_.stage_is_over()) {
    clock_.next_stage();
    begin_stage();
  }
}

/// Prepares the solver for the present stage. If that begins with a minimisation, `minimise` takes over.
void Protocol::begin_stage() {
  const Index index = clock_.stage_index();
  const Stage& stage = clock_.stage();
  solver_.set_stage(stage, clock_.step());
  solver_.reset_thermostat_and_barostat();
  const bool may_drift = index > 0 && !conserves_momentum(md_, md_.stages[index - 1]);
  const bool correlates = stage.measures && (md_.viscosity || md_.conductivity);  // Any drift would never decay.
  if ((may_drift && conserves_momentum(md_, stage)) || net_momentum_.is_removed_in(index) || correlates)
    remove_momentum(solver_);
  if (stage.tethered_groups() != 0) {
    for_each(solver_.context().device(), solver_.atoms().count,
             SetAnchors{solver_.atoms(), &solver_.controls_on_device()->extended, stage.tethered_groups(),
                        index > 0 ? md_.stages[index - 1].tethered_groups() : 0});
  }
  if (is_first_to_deform()) solver_.count_strain_from_here();
  strain_at_once();
  drive_groups(solver_);
  solver_.begin_replay_log();
  solver_.rebalance();
  if (!stage.minimises) return synchronise(Thermo::summed);
  solver_.synchronise(Thermo::summed);  // Overlaps are no failure yet.
  if (!withheld_kinetic_energy_)
    withheld_kinetic_energy_ = io::value_of(thermodynamics(md_, stage, solver_.controls()), "kinetic_energy");
  minimiser_.emplace(solver_, md_);
}

bool Protocol::is_first_to_deform() const {
  return std::ranges::find_if(md_.stages, &Stage::deforms) - md_.stages.begin() == clock_.stage_index();
}

void Protocol::strain_at_once() {
  const GivenStrain& strain = clock_.stage().strain;
  if (!strain.any()) return;
  const UpperTriangular before = solver_.controls().extended.gradient();
  for (int axis = 0; axis < 3; ++axis) {
    if (before[axis] + strain.values[axis] > 0) continue;
    throw SimulationError(fmt::format("the strain of stage {} would leave the box no length along {}.",
                                      clock_.stage_index() + 1, "xyz"[axis]));
  }
  if (solver_.add_strain(strain) == Stability::blown_up) {
    throw SimulationError(
        fmt::format("the strain of stage {} is too large for the constraints.", clock_.stage_index() + 1));
  }
}

Minimum Protocol::minimise(Index most) {
  const bool has_ended = minimiser_->iterate(most);
  const Minimum reached = minimiser_->so_far();
  note_embedding_densities();
  if (has_ended) end_minimisation();
  return reached;
}

std::optional<Index> Protocol::iteration() const {
  if (!minimiser_) return std::nullopt;
  Index count = minimiser_->so_far().iterations;
  for (const auto& [stage, minimum] : minima_) count += minimum.iterations + 1;  // Several may share a step.
  return count;
}

/// The atoms get their kinetic energy back now if the case has steps to follow, or else if the run is extended.
void Protocol::end_minimisation() {
  const Index index = clock_.stage_index();
  Minimum& minimum = minima_[index] = minimiser_->so_far();
  minimiser_.reset();
  if (!std::isfinite(minimum.rms_force)) synchronise(Thermo::summed);  // Which says what has blown up.
  solver_.reset_thermostat_and_barostat();
  if (is_first_to_deform() && !clock_.stage().strain.any()) solver_.count_strain_from_here();
  solver_.begin_replay_log();
  synchronise(Thermo::summed);
  const MdControls& controls = solver_.controls();
  minimum.state = {potential_energy(md_, controls), controls.extended.box.edges(),
                   controls.extended.gradient().minus_identity(), stress_tensor(md_, controls)};

  const bool steps_follow = md_.stages.size() == 1 || std::any_of(md_.stages.begin() + index, md_.stages.end(),
                                                                  [](const Stage& later) { return later.steps > 0; });
  if (steps_follow || clock_.has_steps_left()) restore_kinetic_energy();
  if (index == 0) return do_what_is_due();
  pass_ended_stages();
}

void Protocol::restore_kinetic_energy() {
  draw_velocities(solver_, md_, *std::exchange(withheld_kinetic_energy_, std::nullopt), clock_.step());
  drive_groups(solver_);
  solver_.begin_replay_log();
  synchronise(Thermo::summed);
}

void Protocol::complete_thermo() {
  if (!host_has_thermo_) synchronise(Thermo::summed);
}

void Protocol::synchronise(Thermo thermo) { note_synchronised(solver_.synchronise(thermo), thermo); }

void Protocol::note_synchronised(Stability stability, Thermo thermo) {
  if (md_.system.has_walls() && clock_.stage().held_groups() != 0 &&
      solver_.context().ranks().sum({solver_.controls().has_driven_into_wall ? 1 : 0}).front() > 0) {
    throw SimulationError(fmt::format(
        "by step {}, a group's velocity has taken it into a wall of the box. Leave more room, as system.vacuum does.",
        clock_.step()));
  }
  if (stability == Stability::blown_up) throw SimulationError(describe_blow_up(solver_, md_, clock_.step()));
  host_has_thermo_ = thermo == Thermo::summed;
  note_embedding_densities();
}

void Protocol::note_embedding_densities() {
  if (has_left_embedding_table_ || !md_.potential.eam) return;
  const Index on_this_rank = solver_.controls().has_left_embedding_table ? 1 : 0;
  has_left_embedding_table_ = solver_.context().ranks().sum({on_this_rank}).front() > 0;
}

bool Protocol::starts_at_rest() const {
  if (clock_.step() > 0) return false;
  return minimiser_ ? withheld_kinetic_energy_ == 0 : solver_.controls().velocity_sums.kinetic == Tensor<double>{};
}

void Protocol::save(io::Tables& state) const {
  clock_.save(state);
  net_momentum_.save(state);
  if (minimiser_) minimiser_->save(state);
  save_minima(state, minima_);
  if (withheld_kinetic_energy_) state["withheld_kinetic_energy"] = {*withheld_kinetic_energy_};
  if (has_left_embedding_table_) state["has_left_embedding_table"] = {1};
}

void Protocol::restore(const io::Tables& state) {
  clock_.restore(state);
  solver_.set_stage(clock_.stage(), clock_.first_step_of_stage());
  host_has_thermo_ = false;
  net_momentum_.restore(state);
  if (state.contains("minimiser")) minimiser_.emplace(solver_, md_, state);
  minima_ = saved_minima(state, md_.stages, clock_.stage_index() + (minimiser_ ? 0 : 1));
  if (state.contains("withheld_kinetic_energy")) withheld_kinetic_energy_ = state.at("withheld_kinetic_energy").at(0);
  has_left_embedding_table_ = state.contains("has_left_embedding_table");
}

/// A run that ended on a minimisation, and is now extended, gets its kinetic energy back. One that has gained a
/// stage goes on to it.
void Protocol::resume() {
  if (solver_.balance_after_resuming() && minimiser_) solver_.begin_minimisation();
  if (withheld_kinetic_energy_ && !minimiser_ && clock_.has_steps_left()) restore_kinetic_energy();
  if (minimiser_ || !clock_.stage_is_over()) return;
  complete_thermo();
  pass_ended_stages();
}

}  // namespace a2::md
