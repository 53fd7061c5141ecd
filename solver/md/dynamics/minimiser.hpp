// Energy minimisation by FIRE (Bitzek and others, 2006): dynamics that steers towards the force, speeds up while it
// goes downhill, and stops dead when it does not.
#pragma once

#include "io/files/table.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

/// Where a minimisation has ended, in the case's units.
struct MinimisedState {
  double potential_energy;
  UpperTriangular edges, strain;
  Tensor<double> stress;
};

/// How far a minimisation has got.
struct Minimum {
  Index iterations;
  double rms_force;  ///< Not finite if atoms coincide. For a cell that relaxes, the larger of the atoms' and its own.
  std::optional<MinimisedState> state = std::nullopt;
};

/// The rows of minima.csv.
std::vector<io::Row> table_of_minima(const std::map<Index, Minimum>& by_stage);

/// Adds the results of the latest minimisation, and those of each stage if several minimise.
void report_minima(const MdCase& md, const std::map<Index, Minimum>& by_stage, io::Row& results);

/// Moves the atoms downhill, and the box too if the stage relaxes that, some iterations at a time.
class Minimiser {
 public:
  /// Begins a minimisation, and stops the atoms. Collective.
  Minimiser(MdSolver& solver, const MdCase& md);

  /// Takes up a minimisation again, for a solver that is where it was when it was saved.
  Minimiser(MdSolver& solver, const MdCase& md, const io::Tables& saved);
  void save(io::Tables& state) const;

  /// Takes up to `most` iterations, and returns whether the minimisation has ended, with the atoms at rest. Collective.
  bool iterate(Index most);

  const Minimum& so_far() const { return minimum_; }

 private:
  static constexpr double first_mixing = 0.1;

  double cell_scale() const;
  UpperTriangular force_on_cell();
  FireStep next_step(const FireSums& sums);
  UpperTriangular move_cell(const FireStep& step, const UpperTriangular& force);
  void stop_atoms();

  MdSolver& solver_;
  const MdCase& md_;
  Minimum minimum_{0, 0};
  double dt_;
  double mixing_ = first_mixing;     ///< FIRE's alpha: how far the velocity is turned towards the force.
  Index downhill_ = 0;               ///< The iterations since the last that went uphill.
  UpperTriangular cell_velocity_{};  ///< The rate of strain, times `cell_scale`.
};

}  // namespace a2::md
