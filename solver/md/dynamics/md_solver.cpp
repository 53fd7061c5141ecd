#include "solver/md/dynamics/md_solver.hpp"

#include "kernels/md/analysis/local_density.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "solver/md/domain/compactness.hpp"
#include "solver/md/dynamics/group_rules.hpp"

namespace a2::md {
namespace {

/// The sums from `other_kinetic` up to the member at this offset, which lie side by side.
std::span<double> sums_before(MdControls& controls, std::size_t end) {
  return {controls.other_kinetic.data(), (end - offsetof(MdControls, other_kinetic)) / sizeof(double)};
}

}  // namespace

MdSolver::MdSolver(comm::ParallelContext& context, const MdCase& md)
    : context_(context),
      device_(context.device()),
      md_(md),
      controls_(device_),
      scratch_sums_(device_, "sums over atoms", 1),
      domain_(context, md, &controls_.on_device()->extended.box),
      balancer_(context, md, domain_),
      is_compact_(is_compact(md, domain_.layout().counts)),
      molecules_(context, md, domain_, controls_.on_device()),
      forces_(make_forces(context, md, domain_, molecules_, controls_.on_device(), is_compact_)),
      integrator_(device_, md, molecules_, domain_, *forces_, controls_.on_device()),
      displacement_reduction_(context, &controls_.on_device()->displacement.largest, Combine::maximum),
      velocity_reduction_(context, sums_before(*controls_.on_device(), offsetof(MdControls, energies)), Combine::sum),
      energy_reduction_(context, &controls_.on_device()->energies, Combine::sum),
      thermo_reduction_(context, sums_before(*controls_.on_device(), offsetof(MdControls, displacement)),
                        Combine::sum) {
  if (md.ewald) tuner_.emplace(md, device_.is_gpu());
}

void MdSolver::count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  Domain::count_memory(tally, md, expected);
  Molecules::count_memory(tally, md.topology, expected.atoms, expected.ghosts);
  count_force_memory(tally, md, expected);
  if (md.needs_tallies()) decltype(tallies_)().reserve(tally, "the atoms' energies and virials", expected.atoms);
  // The reductions' small inboxes share one block.
  if (expected.ranks > 1) tally.allocate("a reduction", 1, sizeof(Energies), Placement::exchanged);
}

void MdSolver::set_stage(const Stage& stage, Index first_step) {
  stage_ = &stage;
  const bool has_nose_hoover = stage.thermostat && !is_langevin(stage);
  domain_.set_group_rules(group_rules(stage, first_step), has_nose_hoover ? stage.thermostat->group : all_atoms);
}

void MdSolver::load(const ExtendedState& extended, Index count, const std::function<LoadedAtom(Index)>& atom) {
  MdControls controls{};
  controls.extended = extended;

  controls_.put(controls);
  state_ = {};
  balancer_.prepare_to_load(extended.box, count, atom);
  domain_.load(extended.box, count, atom);
}

Stability MdSolver::meet_constraints() {
  if (!integrator_.has_constraints()) return Stability::stable;
  migrate_and_rebuild_lists(StepPoint::between_steps);
  integrator_.propose_no_move();
  integrator_.constrain_positions(/*inverse_dt=*/0);
  integrator_.finish_move();
  if (update_forces(Thermo::skipped) == Stability::blown_up) return Stability::blown_up;
  constrain_velocities();
  return Stability::stable;
}

void MdSolver::begin_replay_log() {
  state_ = {};
  migrate_and_rebuild_lists(StepPoint::between_steps);
  sum_energies();
}

Stability MdSolver::replay_steps(const ReplayLog& log, const std::function<Ensemble(Index)>& ensemble) {
  if (log.start == StepPoint::after_drift) {
    rebuild_and_finish_step(ensemble(0), log.steps.front());
  } else {
    begin_replay_log();
    sum_velocities();
  }
  for (auto next = log.steps.begin() + std::ssize(replay_log_.steps); next != log.steps.end();) {
    const auto last = std::find(next, log.steps.end() - 1, Thermo::summed);
    if (take_steps(ensemble(next - log.steps.begin()), last - next + 1, *last).stability == Stability::blown_up)
      return Stability::blown_up;
    next = last + 1;
  }
  return Stability::stable;
}

void MdSolver::replay_minimisation(const ReplayLog& log) {
  migrate_and_rebuild_lists(log.start);
  if (log.start == StepPoint::after_drift && thermo_for_minimiser() == Thermo::skipped) {
    compute_forces(Thermo::skipped);
  } else {
    sum_energies();
  }
  integrator_.constrain_forces();
  for (const FireStep& step : log.fire_steps) take_fire_step(step);
}

Stability MdSolver::synchronise(Thermo thermo) {
  if (thermo == Thermo::summed) {
    // The deferred kick comes first, since forces that are found with their energies may round otherwise.
    if (const double dt = state_.take_deferred_kick(); dt > 0)
      integrator_.kick_and_constrain_velocities(dt, Thermo::skipped);
    if (!state_.has_energies) sum_energies();
    if (!state_.has_velocity_sums) sum_velocities();
  }
  queue_next_move();
  fetch_controls();
  return next_move_stability();
}

/// Gives any deferred half kick, and measures the move that the next step would make.
void MdSolver::queue_next_move() {
  device_.phases().enter("measuring");
  integrator_.measure_next_move(state_.take_deferred_kick(), stage_->dt);
  displacement_reduction_.run();
}

Stability MdSolver::next_move_stability() const {
  const DisplacementCheck& check = controls().displacement;
  return !check.has_blown_up && std::sqrt(check.largest.in_step) <= md_.ranges.cutoff ? Stability::stable
                                                                                      : Stability::blown_up;
}

void MdSolver::fetch_controls() {
  controls_.fetch();
  device_.wait();
}

void MdSolver::change_controls(const std::function<void(MdControls&)>& change) {
  fetch_controls();
  MdControls changed = controls();
  change(changed);
  controls_.put(changed);
}

void MdSolver::sum_energies() {
  compute_forces(Thermo::summed);
  energy_reduction_.run();
  state_.has_energies = true;
}

void MdSolver::sum_velocities() {
  integrator_.kick_and_constrain_velocities(/*dt=*/0, Thermo::summed);
  velocity_reduction_.run();
  state_.has_velocity_sums = true;
}

void MdSolver::begin_minimisation() {
  begin_replay_log();
  integrator_.constrain_forces();
}

void MdSolver::take_fire_step(const FireStep& step) {
  replay_log_.fire_steps.push_back(step);  // First, since a rebuild begins a new log after the move.
  integrator_.take_fire_step(step, stage_->relaxation.has_value());
  integrator_.constrain_positions(1 / step.dt);
  integrator_.finish_move();
  // The speed limit leaves NaN as the only way to blow up, and the minimiser's sums show that.
  update_forces(thermo_for_minimiser());
  integrator_.constrain_forces();
}

Tensor<double> MdSolver::static_virial() {
  fetch_controls();
  Tensor<double> virial{};
  for (int c = 0; c < 6; ++c)
    virial[c] = controls().energies.virial(c) + (c < 3 ? md_.potential.tail_virial / box().volume() : 0);
  return virial;
}

void MdSolver::reset_thermostat_and_barostat() {
  change_controls([](MdControls& controls) {
    controls.extended.chain_rates = {};
    controls.extended.piston_rates = controls.extended.driven_rates = {};
    controls.velocity_scale = controls.other_velocity_scale = controls.stretch = UpperTriangular::identity();
    controls.other_kinetic = {};
  });
  state_.has_velocity_sums = false;
}

const Tally* MdSolver::tally(Partition partition) {
  device_.phases().enter("measuring");
  tallies_.reserve(device_, "the atoms' energies and virials", atoms().count);
  device_.zero(tallies_.data(), atoms().count * sizeof(Tally));
  forces_->tally({partition, tallies_.data()});
  integrator_.tally_constraints({partition, tallies_.data()});
  return tallies_.data();
}

void MdSolver::set_ewald_choice(const EwaldChoice& choice) {
  if (choice.ewald != tuner_->choice().ewald)
    forces_->set_ewald(choice.ewald, {{}, choice.length, md_.system.periodic});
  tuner_->adopt(choice);
}

void MdSolver::retune_pme_to_density() {
  const Int3 cells = tuner_->density_cells(box());
  const Index count = Index{cells[0]} * cells[1] * cells[2];
  density_counts_.reserve(device_, "the density's cells", count);
  device_.zero(density_counts_.data(), density_counts_.bytes());
  for_each(device_, atoms().count,
           CountInCells{atoms(), &controls_.on_device()->extended.box, cells, density_counts_.data()});
  if (!tuner_->note_density(box(), context_.ranks().sum(download(device_, density_counts_.data(), count)))) return;
  begin_replay_log();
  synchronise(Thermo::summed);
}

void MdSolver::count_pairs(const PairHistogram& histogram) {
  if (histogram.range <= md_.ranges.cutoff) return forces_->count_pairs(histogram);
  domain_.rebuild(box(), std::max(md_.ghost_range(), histogram.range + md_.topology.longest_constraint));
  forces_->list_pairs_to(histogram.range);
  forces_->count_pairs(histogram);
  begin_replay_log();
  synchronise(Thermo::summed);
}

double MdSolver::constraint_error() {
  const BondedView& bonded = molecules_.bonded_view();
  return total(bonded.centre_count, ForConstraintClusters<ConstraintError>{bonded, {}});
}

std::optional<Tensor<double>> MdSolver::constraint_virial() const {
  if (!integrator_.has_constraints() || !state_.has_velocity_sums) return std::nullopt;
  return controls().velocity_sums.constraint_virial;
}

void MdSolver::set_constraint_virial(const Tensor<double>& virial) {
  change_controls([&](MdControls& controls) { controls.velocity_sums.constraint_virial = virial; });
}

}  // namespace a2::md
