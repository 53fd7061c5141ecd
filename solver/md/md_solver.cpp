#include "solver/md/md_solver.hpp"

#include "kernels/md/integrate.hpp"

namespace a2 {
namespace {

/// In a solid the lists never go stale. This bounds the steps that a resumed run takes again.
constexpr std::size_t longest_trail = 500;

template <class Doubles>
std::span<double> numbers_of(Doubles& value) {
  return {reinterpret_cast<double*>(&value), sizeof(Doubles) / sizeof(double)};
}

}  // namespace

MdSolver::MdSolver(Team& team, const MdCase& md)
    : team_(team),
      device_(team.device()),
      md_(md),
      controls_(device_, "the controls", 1),
      controls_on_host_(device_, "the controls", 1, Placement::host),
      sums_(device_, "sums over atoms", 8),
      domain_(team, md.system.box().length, md.inertias(), md.msd_every.has_value(), &controls_.data()->extended.box),
      forces_(make_forces(team, md, domain_, controls_.data())),
      motion_(team, numbers_of(controls_.data()->watch.motion), Combine::maximum),
      kinetic_(team, numbers_of(controls_.data()->kinetic), Combine::sum),
      energies_(team, numbers_of(controls_.data()->energies), Combine::sum) {}

/// Velocity Verlet, between the two halves of the thermostat and barostat.
bool MdSolver::take_step(const Couplings& couplings, bool measures) {
  measures = measures || couplings.piston_time > 0;
  device_.phases().enter("integration");
  if (couplings.scales_velocities()) for_each(device_, 1, BeginStep{controls_.data(), couplings});
  const bool is_sound = couplings.langevin_time > 0
                            ? move_atoms(Drift<true>{atoms(), controls_.data(), couplings,
                                                     std::exp(-couplings.dt / couplings.langevin_time)},
                                         measures)
                            : move_atoms(Drift<false>{atoms(), controls_.data(), couplings, 1}, measures);
  if (is_sound) finish_step(couplings, measures);
  return is_sound;
}

void MdSolver::finish_step(const Couplings& couplings, bool measures) {
  trail_.measured.push_back(measures);
  device_.phases().enter("integration");
  kick(couplings.dt, measures || couplings.scales_velocities());
  if (couplings.scales_velocities()) {
    for_each(device_, 1, EndStep{controls_.data(), couplings});
    for_each(device_, atoms().count, ScaleVelocities{atoms(), controls_.data()});
  }
}

bool MdSolver::retrace(const Trail& trail, const std::function<Couplings(Index)>& couplings) {
  if (trail.begins_mid_step) {
    make_lists();  // Loading has pruned them, and a second pruning would leave another order.
    trail_.begins_mid_step = true;
    forces_->compute(trail.measured.front());
    total_energies(trail.measured.front());
    finish_step(couplings(0), trail.measured.front());
  } else {
    kick(0, true);
  }
  for (Index n = std::ssize(trail_.measured); n < std::ssize(trail.measured); ++n) {
    if (!take_step(couplings(n), trail.measured[n])) return false;
  }
  return true;
}

/// The forces are queued before the host knows whether the lists still hold, so a GPU works on them while the host
/// finds out. If the lists do not hold, those kernels have done nothing.
bool MdSolver::find_forces(bool measures) {
  device_.phases().enter("exchange");
  motion_.run();
  for_each(device_, 1, JudgeLists{controls_.data(), md_.ranges});
  fetch_controls();
  device_.mark();
  forces_->compute(measures);
  device_.wait_for_mark();
  if (controls().watch.has_blown_up) return false;
  if (controls().watch.is_stale || trail_.measured.size() >= longest_trail) {
    make_lists();
    trail_.begins_mid_step = true;
    forces_->compute(measures);
  }
  total_energies(measures);
  has_kinetic_ = false;
  return true;
}

void MdSolver::total_energies(bool measures) {
  if (measures) energies_.run();
  has_energies_ = measures;
}

void MdSolver::make_lists() {
  device_.phases().enter("sorting");
  domain_.rebuild(controls().extended.box, md_.ranges.outer());
  device_.phases().enter("searching");
  forces_->make_lists();
  for_each(device_, 1, ResetWatch{controls_.data(), md_.ranges});
  trail_ = {controls().extended, false, {}};
  ++list_builds_;
}

void MdSolver::kick(double dt, bool measures) {
  reduce(device_, atoms().count, Kick{atoms(), dt}, &controls_.data()->kinetic);
  if (measures) kinetic_.run();
  has_kinetic_ = measures;
}

bool MdSolver::settle(bool measures) {
  if (measures && !has_energies_) {
    forces_->compute(true);
    total_energies(true);
  }
  if (measures && !has_kinetic_) kick(0, true);
  reduce(device_, atoms().count, Foresee{atoms(), md_.dt}, &controls_.data()->watch.motion);
  motion_.run();
  fetch_controls();
  device_.wait();
  return std::sqrt(controls().watch.motion[1]) <= md_.ranges.cutoff;
}

void MdSolver::load(const Extended& extended, Index count, const std::function<Migrant(Index)>& atom) {
  *controls_on_host_.data() = {extended, {1, 1, 1}, {1, 1, 1}, {}, {}, {}};
  put_controls();
  domain_.load(extended.box, count, atom);
  begin_trail();
}

void MdSolver::begin_trail() {
  make_lists();
  forces_->compute(true);
  total_energies(true);
  has_kinetic_ = false;
}

void MdSolver::release_couplings() {
  fetch_controls();
  device_.wait();
  MdControls& controls = *controls_on_host_.data();
  controls.extended = {controls.extended.box, {}, {}};
  controls.velocity_scale = controls.stretch = {1, 1, 1};
  put_controls();
}

void MdSolver::draw_velocities(double kinetic_energy, Index step) {
  for_each(device_, atoms().count, DrawVelocities{atoms(), {md_.seed, Purpose::velocities, step}});
  remove_momentum();
  const double twice_drawn = total(SumMomentum{atoms()}).back();
  // A lone atom has no motion left to scale.
  const double scale = md_.system.size() > 1 ? std::sqrt(2 * kinetic_energy / twice_drawn) : 0;
  for_each(device_, atoms().count, AdjustVelocities{atoms(), {}, scale});
}

void MdSolver::remove_momentum() {
  const auto [px, py, pz, mass, twice_kinetic] = total(SumMomentum{atoms()});
  for_each(device_, atoms().count, AdjustVelocities{atoms(), {px / mass, py / mass, pz / mass}, 1});
  has_kinetic_ = false;
}

void MdSolver::fetch_controls() { device_.copy(controls_on_host_.data(), controls_.data(), sizeof(MdControls)); }

void MdSolver::put_controls() {
  device_.copy(controls_.data(), controls_on_host_.data(), sizeof(MdControls));
  device_.wait();
}

}  // namespace a2
