// The interface between the time loop and a simulation method, flow or MD.
#pragma once

#include <memory>

#include "base/errors.hpp"
#include "io/case/settings.hpp"
#include "io/files/async_writer.hpp"
#include "io/files/table.hpp"
#include "io/state/checkpoint.hpp"
#include "io/state/geometry_file.hpp"
#include "solver/comm/parallel_context.hpp"
#include "solver/method/output_work.hpp"
#include "solver/method/workload.hpp"

namespace a2::method {

/// A line of the banner that opens the log.
struct BannerLine {
  std::string label;
  std::string text;
};

/// A batch of steps that the device can take without the host.
struct StepBatch {
  Index last_step;
  double until_time;  ///< No step is taken after one that reaches this.
  bool reports;       ///< A history row is due at `last_step`, wherever the run may stop.
  bool times_phases;  ///< Some of its steps are a sample for `Device::phases`.
};

/// A simulation under way. All that is not const is collective.
class Method {
 public:
  virtual ~Method() = default;

  /// Sets the initial state. Throws `InputError`.
  virtual void start() = 0;

  /// Resumes from a checkpoint, in place of `start`, once its `arrays` have been put. Throws `InputError`.
  virtual void resume(const io::Tables& state) = 0;

  /// Throws `InputError` if the case no longer matches what a checkpoint was made from. Not collective.
  virtual void check_input(const io::Tables& /*state*/) const {}

  /// Throws `InputError`, on the root, if a resumed run could not add to the files that are there.
  virtual void check_output(const Path& /*folder*/) const {}

  /// Takes at least one step of the batch, and waits for the device. Throws `SimulationError`.
  virtual void advance(const StepBatch& batch) = 0;

  /// The iterations done so far, if the present step has more to go, as in a minimisation; otherwise none. While there
  /// are, `iterate` comes in place of `advance`, and only checkpoints and results are written.
  virtual std::optional<Index> iteration() const { return std::nullopt; }

  /// Takes up to `most` iterations, and returns their status for the progress bar. Throws `SimulationError`.
  virtual std::string iterate(Index /*most*/) { return {}; }

  virtual Index step() const = 0;
  virtual double time() const = 0;

  /// Whether the averages meet the case's `PrecisionGoal`. A batch ends at the step where they first do.
  virtual bool is_precise_enough() const = 0;

  /// Whether a blow-up seems to have begun since the last call. Such a state must not displace a good checkpoint.
  virtual bool is_running_away() = 0;

  // What a checkpoint holds.
  virtual std::vector<io::DistributedArray> arrays() = 0;
  virtual io::Tables state() const = 0;
  virtual io::Tables coordinates() const = 0;

  /// A copy of the arrays as they are now, which the writer's later tasks may read while the run goes on. Those tasks,
  /// and a snapshot's, must have ended before a later step's copy or snapshot is asked for.
  virtual std::vector<io::DistributedArray> frozen_arrays(io::AsyncWriter& writer) = 0;

  /// Opens the method's own files, before any other output. Not collective.
  virtual void open_output(const Path& folder) = 0;
  virtual io::Row history_row() = 0;
  virtual void write_snapshot(io::AsyncWriter& writer) = 0;

  /// Writes the output that the method schedules itself. It is called at the start and after each batch.
  virtual void write_due_output(io::AsyncWriter& /*writer*/) {}

  /// Has the writer sync the files that the method appends to, which are not staged.
  virtual void sync_output(io::AsyncWriter& /*writer*/) {}

  /// Writes the method's own files, and returns the results for the summary.
  virtual io::Row write_results(io::AsyncWriter& writer) = 0;

  /// The columns of the history that are worth watching.
  virtual std::vector<std::string> watched_columns() const = 0;
  virtual std::vector<BannerLine> banner() const = 0;

  /// The axis that is cut between islands, for a method that has a choice.
  virtual std::string cut() const { return {}; }

  /// The precision of the fields, for a method that has fields.
  virtual std::string precision() const { return {}; }

  /// The method's warnings. They are asked for before the first step, and again at the end for any that are new.
  virtual std::vector<std::string> warnings() const = 0;
};

/// A problem's kind and size, for the log, the summary and `plan`.
struct Outline {
  std::string method;
  double size;
  std::string unit;      ///< The unit of `size`: "cell" or "atom".
  std::string size_key;  ///< The dotted key that sets `size`.
  double checkpoint_bytes;
  int solids = 0;
};

struct ExpectedDt {
  enum class Basis : std::uint8_t { given, turbulence, buoyancy, forcing, initial_state };

  double value;
  Basis basis;
};

/// A case that has been read. It holds next to nothing, so it can be sized before anything is allocated.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual Outline outline() const = 0;

  /// The ranks that the problem has work for: the first few of each of the first nodes. Throws `InputError`.
  virtual Layout usable_part_of(const Layout& available) const = 0;

  virtual double bytes_on_cpu(int rank, const Layout& layout) const = 0;
  virtual Workload workload(const Layout& layout) const = 0;

  /// The work of frames and of the last files, for a method that counts it.
  virtual std::optional<OutputWork> output_work(const Layout& /*layout*/) const { return std::nullopt; }

  /// The time step that `plan` assumes. Throws `InputError`.
  virtual ExpectedDt expected_dt() const = 0;

  /// Why the problem's `workload` or `expected_dt` may be far off; empty if there is no such reason.
  virtual std::string caveat() const { return {}; }

  /// Whether a key differs from a stored run's only because the case now goes on beyond that run's end.
  virtual bool extends(const io::Settings& /*stored*/, const io::Settings& /*now*/, const std::string& /*key*/) const {
    return false;
  }

  /// The files that the problem reads besides the case file. Empty paths mean nothing.
  virtual std::vector<Path> input_files() const { return {}; }

  /// Values that follow from the case, such as a grid's faces, for tools that should not work them out again.
  virtual io::Tables derived() const { return {}; }

  /// The grid and the solids as a run would have them, found in this one process. Throws `InputError`.
  virtual io::GeometryFile geometry() const { throw InputError("only a flow has a grid and solids"); }
  /// Allocates the simulation, collectively.
  virtual std::unique_ptr<Method> build(comm::ParallelContext& context) const = 0;
};

}  // namespace a2::method
