// A case's simulation protocol under way: its stages of minimisation and dynamics in turn, what happens where one ends
// and the next begins, and the samples that fall due.
#pragma once

#include "solver/md/analysis/measurements.hpp"
#include "solver/md/dynamics/minimiser.hpp"
#include "solver/md/protocol/net_momentum.hpp"
#include "solver/md/protocol/stage_clock.hpp"
#include "solver/method/method.hpp"

namespace a2::md {

/// Drives a solver through the stages. Every member that is not const is collective, and throws `SimulationError` on a
/// blow-up.
class Protocol {
 public:
  Protocol(const MdCase& md, MdSolver& solver, Measurements& measurements);

  /// Begins the first stage, once the solver has the case's atoms. Throws `InputError` if they cannot meet the
  /// constraints.
  void start();

  /// Takes the steps of a batch. It stops early where a minimisation begins, or the averages are precise enough.
  void take_steps(const method::StepBatch& batch);

  /// Takes up to `most` iterations of the minimisation that is under way, and returns how far it has got.
  Minimum minimise(Index most);

  /// Waits for the solver, and makes sure that its `controls` hold the present energies and velocity sums.
  void complete_thermo();

  void save(io::Tables& state) const;

  /// Takes up a checkpoint's place in the protocol. The solver gets its atoms next, and then `resume` follows.
  void restore(const io::Tables& state);
  void resume();

  const StageClock& clock() const { return clock_; }
  bool is_minimising() const { return minimiser_.has_value(); }

  /// While a minimisation is under way, a count that grows with its iterations and those of all before it.
  std::optional<Index> iteration() const;

  /// The results of the minimisations that have ended, by stage.
  const std::map<Index, Minimum>& minima() const { return minima_; }

  bool starts_at_rest() const;
  bool has_left_embedding_table() const { return has_left_embedding_table_; }
  const NetMomentum& net_momentum() const { return net_momentum_; }

 private:
  void begin_stage();
  void strain_at_once();
  bool is_first_to_deform() const;
  void pass_ended_stages();
  void do_what_is_due();
  void end_minimisation();
  void restore_kinetic_energy();
  void synchronise(Thermo thermo);
  void note_synchronised(Stability stability, Thermo thermo);
  void note_embedding_densities();

  Thermo thermo_for_averages() const;
  bool sample_is_due() const;
  bool pme_retuning_is_due() const;
  bool balancing_is_due() const;

  const MdCase& md_;
  MdSolver& solver_;
  Measurements& measurements_;
  StageClock clock_;
  NetMomentum net_momentum_;
  std::optional<Minimiser> minimiser_;  ///< The minimisation that is under way, if any.
  std::map<Index, Minimum> minima_;
  std::optional<double> withheld_kinetic_energy_;  ///< What the atoms had when a minimiser stopped them.
  bool host_has_thermo_ = false;                   ///< Whether the last `synchronise` fetched the sums.
  bool has_left_embedding_table_ = false;          ///< Some atom has had a density beyond the EAM potential's table.
};

}  // namespace a2::md
