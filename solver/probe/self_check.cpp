#include "solver/probe/self_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cmath>
#include <map>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "solver/method/gather_box.hpp"
#include "solver/probe/check_cases.hpp"
#include "solver/run/case.hpp"

namespace a2::probe {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

using Quantities = std::map<std::string, std::vector<double>>;

/// This rank's own copy of the EAM table, since no folder need be shared.
class EamFile {
 public:
  EamFile() { io::write_file(path_, check_eam_table(), io::File::Mode::create_new); }
  EamFile(const EamFile&) = delete;
  EamFile& operator=(const EamFile&) = delete;
  ~EamFile() {
    std::error_code already_gone;
    std::filesystem::remove(path_, already_gone);
  }

  const Path& path() const { return path_; }

 private:
  Path path_ = std::filesystem::temp_directory_path() /
               fmt::format("a2solve-probe-{}-{}-{}.eam", comm::host_name(), getpid(), std::time(nullptr));
};

/// The whole of each quantity after the case's last step, on every rank.
Quantities run_to_end(const CheckCase& wanted, comm::ParallelContext& context) {
  const run::Case run_case = run::read_case("self-check.toml", wanted.text, {});
  const std::unique_ptr<method::Method> method = run_case.problem->build(context);
  method->start();
  const method::StepBatch batch{
      .last_step = run_case.schedule.last_step, .until_time = infinity, .reports = true, .times_phases = false};
  while (method->step() < batch.last_step) method->advance(batch);

  Quantities found;
  const io::Row row = method->history_row();
  for (const std::string& column : wanted.columns) found[column] = {io::value_of(row, column)};
  const std::vector<io::DistributedArray> arrays = method->arrays();
  for (const std::string& name : wanted.arrays) {
    const io::DistributedArray& array =
        arrays.at(std::ranges::find(arrays, name, &io::DistributedArray::name) - arrays.begin());
    found[name] = method::gather_whole(context.ranks(), array);
  }
  return found;
}

double relative_difference(const std::vector<double>& found, const std::vector<double>& expected) {
  double difference = 0;
  double magnitude = 0;
  for (std::size_t n = 0; n < expected.size(); ++n) {
    const double off = std::abs(found.at(n) - expected[n]);
    if (!std::isfinite(off)) return infinity;
    difference = std::max(difference, off);
    magnitude = std::max(magnitude, std::abs(expected[n]));
  }
  return difference == 0 ? 0 : difference / magnitude;
}

/// Runs a case on all ranks, and compares it with a run on the root's CPU alone. Every rank gets the root's verdict.
CheckedPart compare_with_cpu(const CheckCase& wanted, comm::ParallelContext& context) {
  CheckedPart part{wanted.name, infinity, wanted.tolerance, ""};
  Quantities found;
  try {
    found = run_to_end(wanted, context);
  } catch (const SimulationError& error) {
    part.fault = error.what();
  } catch (const InputError& error) {  // Wrong arithmetic can make a sound start look impossible.
    part.fault = error.what();
  }
  if (context.ranks().is_root() && part.fault.empty()) {
    comm::ParallelContext cpu = comm::ParallelContext::of_one(make_cpu_device());
    part.difference = 0;
    for (const auto& [name, expected] : run_to_end(wanted, cpu)) {
      const double difference = relative_difference(found.at(name), expected);
      if (difference > std::max(part.difference, part.tolerance)) {
        part.fault = fmt::format("{} differs from one CPU rank's by {:.1e} of its size, and {:.0e} is allowed", name,
                                 difference, part.tolerance);
      }
      part.difference = std::max(part.difference, difference);
    }
  }
  part.difference = context.ranks().all_gather(part.difference).front();
  part.fault = context.ranks().first_text(part.fault);
  return part;
}

/// Tells a faulty device from a faulty exchange, by a case that each rank takes alone.
std::string place_fault(const CheckCase& for_one_rank, const comm::RankPlacement& placement,
                        const comm::ParallelContext& context) {
  comm::ParallelContext alone = comm::ParallelContext::of_one(placement.open_device());
  const bool fails = !compare_with_cpu(for_one_rank, alone).fault.empty();
  std::vector<std::string> failing =
      context.ranks().all_gather_text(fails ? fmt::format("rank {} ({})", context.rank(), comm::host_name()) : "");
  std::erase(failing, "");
  if (failing.empty())
    return fmt::format("Each rank alone is right, so suspect the exchanges ({})", context.topology().transport_names());
  if (std::ssize(failing) == context.size()) return "It fails on every rank alone too";
  return fmt::format("It fails alone on {}", fmt::join(failing, ", "));
}

}  // namespace

bool SelfCheck::passed() const { return faults().empty(); }

std::string SelfCheck::faults() const {
  std::string text;
  for (const CheckedPart& part : parts)
    text += part.fault.empty() ? "" : fmt::format("\n  {}: {}", part.name, part.fault);
  return text;
}

SelfCheck run_self_check(const comm::RankPlacement& placement, comm::ParallelContext& context) {
  const Stopwatch stopwatch;
  const EamFile eam;
  const std::vector<CheckCase> cases = check_cases(context.size(), eam.path());
  SelfCheck check;
  for (std::size_t n = 0; n < cases.size(); ++n) {
    comm::MpiSession::note_activity(fmt::format("checking \"{}\"", cases[n].name));
    CheckedPart& part = check.parts.emplace_back(compare_with_cpu(cases[n], context));
    if (!part.fault.empty() && context.size() > 1)
      part.fault += ". " + place_fault(check_cases(1, eam.path())[n], placement, context);
  }
  comm::MpiSession::note_activity("finishing the probe");
  check.seconds = stopwatch.seconds();
  return check;
}

}  // namespace a2::probe
