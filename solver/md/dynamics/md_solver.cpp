#include "solver/md/dynamics/md_solver.hpp"

#include "kernels/md/analysis/local_density.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "solver/md/domain/compactness.hpp"

namespace a2::md {
namespace {

/// The velocity sums and the energies, which lie side by side.
std::span<double> thermo_sums(MdControls& controls) {
  static_assert(offsetof(MdControls, energies) == offsetof(MdControls, velocity_sums) + sizeof(VelocitySums));
  return {reinterpret_cast<double*>(&controls.velocity_sums),
          (sizeof(VelocitySums) + sizeof(Energies)) / sizeof(double)};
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
      velocity_reduction_(context, &controls_.on_device()->velocity_sums, Combine::sum),
      energy_reduction_(context, &controls_.on_device()->energies, Combine::sum),
      thermo_reduction_(context, thermo_sums(*controls_.on_device()), Combine::sum) {
  if (md.ewald) tuner_.emplace(md, device_.is_gpu());
}

void MdSolver::count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected) {
  Domain::count_memory(tally, md, expected);
  Molecules::count_memory(tally, md.topology, expected.atoms, expected.ghosts);
  count_force_memory(tally, md, expected);
  // The reductions' small inboxes share one block.
  if (expected.ranks > 1) tally.allocate("a reduction", 1, sizeof(Energies), Placement::exchanged);
}

void MdSolver::load(const ExtendedState& extended, Index count, const std::function<LoadedAtom(Index)>& atom) {
  MdControls controls{};
  controls.extended = extended;
  controls.velocity_scale = controls.stretch = {1, 1, 1};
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
  if (update_forces() == Stability::blown_up) return Stability::blown_up;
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
  compute_forces(log.start == StepPoint::after_drift ? Thermo::skipped : Thermo::summed);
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
  integrator_.measure_next_move(state_.take_deferred_kick());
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
  integrator_.take_fire_step(step);
  integrator_.constrain_positions(1 / step.dt);
  integrator_.finish_move();
  update_forces();  // The speed limit leaves NaN as the only way to blow up, and the minimiser's sums show that.
  integrator_.constrain_forces();
}

void MdSolver::reset_thermostat_and_barostat() {
  fetch_controls();
  MdControls at_rest = controls();
  at_rest.extended = {box(), {}, {}};
  at_rest.velocity_scale = at_rest.stretch = {1, 1, 1};
  controls_.put(at_rest);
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
  MdControls changed = controls();
  changed.velocity_sums.constraint_virial = virial;
  controls_.put(changed);
}

}  // namespace a2::md
