// summary.json: a run's status, speed and results. docs/output.md describes the fields.
#pragma once

#include <map>

#include "io/files/table.hpp"
#include "io/state/run_record.hpp"

namespace a2::io {

struct Summary {
  std::string status;
  std::string error;
  Index steps = 0;
  double time = 0;
  std::string method;
  double size = 0;
  int ranks = 1;
  int nodes = 1;
  std::string device;
  std::string gpu;
  std::string transport;
  std::string cut;
  std::string precision;
  double seconds_per_step = 0;
  double wall_seconds = 0;
  std::map<std::string, double> phase_seconds;
  Row results;
  std::optional<double> averaging_began;  ///< The time of the first sample.
  std::vector<KeyChange> changes;
  std::vector<std::string> warnings;
};

/// Writes summary.json. A finished run that is started again takes no step, and keeps the timings that it has.
void write_summary(const Path& path, const Summary& summary);

/// Reads a summary's status, steps, hardware and speed, and no more. Throws `InputError`.
Summary read_summary(const Path& path);

/// Whether the file is there, and is of a run that finished at this step.
bool summary_says_finished(const Path& path, Index step);

}  // namespace a2::io
