// What an MD run measures over all its stages: when to sample, and the results, files and checkpoint tables.
#pragma once

#include "solver/md/analysis/stage_samples.hpp"
#include "solver/md/analysis/time_origins.hpp"

namespace a2::md {

/// The samples of a run's measuring stages, each apart from the others. What is not const is collective.
///
/// The plain names of results and files are those of the latest stage with samples. If several stages measure, each
/// also has its own: `stage2_pressure`, and `stages/2/rdf.csv`.
class Measurements {
 public:
  Measurements(comm::ParallelContext& context, const MdCase& md);

  /// Adds to a tally the memory that the case's measurements take on each of this many ranks.
  static void count_memory(MemoryTally& tally, const MdCase& md, int ranks);

  bool has_samples() const { return !sampled_.empty(); }

  /// Whether `statistics.precision` is reached. Only the last measuring stage counts, or later ones would be skipped.
  bool are_precise_enough() const;

  /// Whether a sample at this step needs its energies and virial.
  bool needs_thermo_at(Index step, double time, Index stage) const;

  /// Whether anything takes a sample at this step.
  bool samples_at(Index step, double time, Index stage) const;

  /// Samples whatever is due. The solver must be synchronised, with its sums if `needs_thermo_at`.
  void sample(MdSolver& solver, Index step, double time, Index stage);

  /// The run's results. `now` is a row of the history, or empty; it stands in for averages that have no samples.
  io::Row results(const io::Row& now) const;

  /// Writes the tables of results, such as rdf.csv, into the output folder.
  void write(const Path& folder) const;

  /// The warnings about missing samples, for a run that has ended in this stage.
  std::vector<std::string> warnings(Index stage) const;

  /// The arrays for a checkpoint. They stay as they are now, whatever the run goes on to do.
  std::vector<io::DistributedArray> arrays();
  void save(io::Tables& state) const;
  void restore(const io::Tables& state, double now);

  /// Throws `InputError` if resuming a checkpoint with another time step would space the time origins unevenly.
  void refuse_uneven_origins(const io::Tables& state) const;

 private:
  bool is_on(double time, Index stage) const { return md_.stages[stage].measures && time >= md_.averaging.start; }
  bool has_several_stages() const;
  std::string prefix_in_checkpoint(std::size_t n) const;
  Range pooled_stages(const io::Tables& state, double now) const;

  const MdCase& md_;
  std::unique_ptr<TimeOrigins> origins_;  ///< The time origins of the latest stage with samples, if it needs any.
  std::vector<StageSamples> unsampled_;   ///< For each stage, one that never gets a sample, to ask what is due.
  std::vector<StageSamples> sampled_;
};

}  // namespace a2::md
