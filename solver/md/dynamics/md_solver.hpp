// Molecular dynamics on the bricks of all ranks: the atoms, their forces and the step that advances them. The step is
// in md_step.cpp, a run of steps in step_queue.cpp, and what happens between runs in md_solver.cpp.
#pragma once

#include "kernels/device/reduce.hpp"
#include "solver/comm/reduction.hpp"
#include "solver/md/domain/load_balancer.hpp"
#include "solver/md/dynamics/device_controls.hpp"
#include "solver/md/dynamics/integrator.hpp"
#include "solver/md/dynamics/replay_log.hpp"
#include "solver/md/pme/ewald_tuner.hpp"

namespace a2::md {

/// A run has blown up if an atom crosses a cutoff in one step, or the box halves or doubles.
enum class Stability : std::uint8_t { stable, blown_up };

struct StepsTaken {
  Index count;  ///< A step that blew up counts, and is left half taken.
  Stability stability;
};

/// Newton's equations of motion for a case's atoms. Every member that is not const is collective.
class MdSolver {
 public:
  MdSolver(comm::ParallelContext& context, const MdCase& md);

  /// Adds to a tally the memory of one rank's solver, except PME's.
  static void count_memory(MemoryTally& tally, const MdCase& md, const ExpectedCounts& expected);

  // Starting.

  /// Takes up a stage's time step and the rules for its groups. The stage begins with step `first_step`, and must
  /// outlive the solver. `load` or `begin_replay_log` must follow.
  void set_stage(const Stage& stage, Index first_step);

  /// Replaces the state. Each rank brings any `count` of the atoms. `begin_replay_log` or a replay must follow.
  void load(const ExtendedState& extended, Index count, const std::function<LoadedAtom(Index)>& atom);

  /// Brings a system's first positions and velocities into line with its constraints.
  Stability meet_constraints();

  /// Builds new neighbour lists, computes the forces, and begins a replay log here. It must follow any change to the
  /// atoms that is not a step.
  void begin_replay_log();
  const ReplayLog& replay_log() const { return replay_log_; }

  /// Takes a log's steps again, once the atoms are loaded as they were at its start. `ensemble(n)` is its n-th step's.
  Stability replay_steps(const ReplayLog& log, const std::function<Ensemble(Index)>& ensemble);

  /// Takes a log's iterations of the minimiser again, once the atoms are loaded as they were at its start.
  void replay_minimisation(const ReplayLog& log);

  // Moving.

  /// Takes steps in one stage, from one whose ensemble is `first`, and ends as `synchronise(last)` does.
  StepsTaken take_steps(const Ensemble& first, Index count, Thermo last);

  /// Waits for the device, and brings `controls` up to date; with `Thermo::summed`, its energies and velocity sums too.
  /// It reports a blow-up that the next step would bring.
  Stability synchronise(Thermo thermo);

  /// Begins a replay log for the minimiser, whose forces have the constraints projected out.
  void begin_minimisation();

  /// The pressure tensor without its kinetic part, times the volume, while the minimiser relaxes the cell.
  Tensor<double> static_virial();

  /// Moves the atoms by one iteration of the minimiser, and finds their new forces.
  void take_fire_step(const FireStep& step);

  // Between steps, once synchronised.

  /// Runs a functor that changes each atom's velocity.
  template <class Functor>
  void change_velocities(const Functor& functor) {
    for_each(device_, atoms().count, functor);
    state_.has_velocity_sums = false;
  }
  void constrain_velocities() {
    integrator_.constrain_velocities(reinterpret_cast<VelocitySums*>(scratch_sums_.data()));
  }

  /// Brings the thermostat and barostat to rest, as a new stage or a minimisation needs.
  void reset_thermostat_and_barostat();

  /// Counts strain from the present box.
  void count_strain_from_here();
  /// Adds to the strain of the box and the atoms at once. `begin_replay_log` must follow.
  Stability add_strain(const GivenStrain& strain);

  /// Each of this rank's atoms' energy and virial, on the device. They last until the next call.
  const Tally* tally(Partition partition);

  /// The Ewald parameters, of a case that has any. They are the same throughout a replay log.
  const EwaldChoice& ewald_choice() const { return tuner_->choice(); }

  /// Changes the Ewald parameters. `begin_replay_log` or a replay must follow.
  void set_ewald_choice(const EwaldChoice& choice);

  /// Measures the density around the atoms. If they have gathered, PME's grid follows, and a new replay log begins.
  void retune_pme_to_density();

  /// Fits the bricks and the precision to where the atoms are. Returns whether either changes, and so a new replay log
  /// begins.
  bool rebalance();
  Decomposition decomposition() const;

  /// Does as `rebalance` for a run whose checkpoint had no decomposition for these ranks.
  bool balance_after_resuming();

  /// Takes up a checkpoint's decomposition, if that is for as many ranks. `load` must follow.
  void restore(const Decomposition& saved);

  /// Adds the present pairs to a histogram. One that reaches past the cutoff gets neighbour lists of its own, and a new
  /// replay log begins.
  void count_pairs(const PairHistogram& histogram);

  /// The largest relative error in a constrained length.
  double constraint_error();

  /// The constraints' virial, if it is known. It is found before the thermostat and barostat scale the velocities, so a
  /// resumed run cannot find the same one again, and must be given it.
  std::optional<Tensor<double>> constraint_virial() const;
  void set_constraint_virial(const Tensor<double>& virial);

  /// Runs a functor that returns sums or maxima for each atom, and combines those over all ranks.
  template <class Functor>
  ResultOf<Functor> total(const Functor& functor) {
    return total(atoms().count, functor);
  }

  template <class Functor>
  ResultOf<Functor> total(Index count, const Functor& functor) {
    using Sums = ResultOf<Functor>;
    static_assert(sizeof(Sums) <= sizeof(ScratchSums));
    auto* const own = reinterpret_cast<Sums*>(scratch_sums_.data());
    reduce(device_, count, functor, own);
    DoublesOf<Sums> sums{};
    for (const Sums& part : context_.ranks().all_gather(download(device_, own, 1).front()))
      combine_into(Functor::how, sums, part);
    return std::bit_cast<Sums>(sums);
  }

  comm::ParallelContext& context() const { return context_; }
  const Atoms& atoms() const { return domain_.atoms(); }
  const BondedView& bonded_view() const { return molecules_.bonded_view(); }
  const Stage& stage() const { return *stage_; }
  const Xyz* listed_velocities() const { return domain_.listed_velocities(); }
  const MdControls& controls() const { return controls_.on_host(); }
  const MdControls* controls_on_device() const { return controls_.on_device(); }
  Index list_builds() const { return list_builds_; }

 private:
  using ScratchSums = std::array<double, 24>;

  /// What the last step has left undone, so that a run of steps does no more than it must. `synchronise` makes it up.
  struct StepState {
    double deferred_kick_dt = 0;     ///< The step's dt, if its second half kick is still to be given.
    bool has_energies = false;       ///< Whether `MdControls::energies` are those of the present positions.
    bool has_velocity_sums = false;  ///< Whether `MdControls::velocity_sums` are those of the velocities.

    double take_deferred_kick() { return std::exchange(deferred_kick_dt, 0); }
  };

  // md_balance.cpp
  void check_compactness();
  bool atoms_are_compact() const;
  bool set_compactness(bool is_compact);

  // md_deformation.cpp
  void flip_box();

  // md_step.cpp
  void take_step(const Ensemble& at_build, Thermo thermo, double deferred_dt);
  void find_forces_after_move(Thermo thermo);
  void finish_step(const Ensemble& at_build, Thermo thermo);
  StepState state_after_step(const Ensemble& ensemble, Thermo thermo) const;
  void rebuild_and_finish_step(const Ensemble& ensemble, Thermo thermo);
  ListLimits list_limits(StepPoint point) const;
  void check_lists(RebuildCheck::Kind kind);
  Stability update_forces(Thermo thermo);
  void migrate_and_rebuild_lists(StepPoint point);
  void compute_forces(Thermo thermo);

  // step_queue.cpp
  Index steps_to_queue() const;
  void queue_steps(const Ensemble& at_build, Index count, Thermo last);

  void queue_next_move();
  Stability next_move_stability() const;
  void fetch_controls();
  void change_controls(const std::function<void(MdControls&)>& change);
  void sum_energies();
  void sum_velocities();
  Thermo thermo_for_minimiser() const { return stage_->relaxation ? Thermo::summed : Thermo::skipped; }
  const Box& box() const { return controls().extended.box; }
  bool pme_suits_box() { return !tuner_ || tuner_->suits(box()); }

  comm::ParallelContext& context_;
  Device& device_;
  const MdCase& md_;
  const Stage* stage_ = &md_.stages.front();
  DeviceControls controls_;
  Buffer<ScratchSums> scratch_sums_;  ///< Room for the result of any reduction over the atoms.
  Domain domain_;
  LoadBalancer balancer_;
  bool is_compact_;
  Molecules molecules_;
  std::unique_ptr<Forces> forces_;
  Integrator integrator_;
  std::optional<EwaldTuner> tuner_;
  Buffer<Index> density_counts_;
  Buffer<Tally> tallies_;
  comm::Reduction displacement_reduction_;
  comm::Reduction velocity_reduction_;
  comm::Reduction energy_reduction_;
  comm::Reduction thermo_reduction_;  ///< Both of those at once.
  StepState state_;
  std::function<void()> recorded_step_;  ///< A step that reports nothing, on the present lists; or empty.
  Index list_age_ = 0;                   ///< `DisplacementCheck::age`, as far as the device has been waited for.
  Index last_list_life_ = 0;             ///< The age at which the last lists went stale.
  ReplayLog replay_log_;
  Index list_builds_ = 0;
};

}  // namespace a2::md
