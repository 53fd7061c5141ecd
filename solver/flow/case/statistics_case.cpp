#include "solver/flow/case/statistics_case.hpp"

#include <fmt/core.h>

#include <set>

#include "solver/flow/case/isotropic_case.hpp"
#include "solver/flow/statistics/results.hpp"
#include "solver/method/idle_key.hpp"

namespace a2::flow {
namespace {

constexpr io::Bounds counting{.least = 1};

/// The positions along an axis. If the domain could not be read, any will do.
io::Bounds within(const Axis& axis) {
  return axis.length() > 0 ? io::Bounds{.least = 0, .most = axis.length()} : io::any_number;
}

Directions read_directions(io::CaseFile& file, const FlowModel& flow) {
  if (!file.has("statistics.over")) return {flow.grid.x.periodic(), flow.grid.y.periodic() && !flow.pipe};
  const std::string over = file.choice("statistics.over", {"xy", "x", "y", "none"});
  return {over.starts_with('x'), over.ends_with('y')};
}

bool read_budget(io::CaseFile& file, const FlowCase& flow) {
  const std::string key = "statistics.budget";
  if (!file.has(key) || !file.flag(key, false)) return false;
  if (!flow.grid.x.periodic() || !flow.grid.y.periodic())
    file.complain(key, "needs a flow that is periodic in x and y");
  if (has_open_face(flow, 2)) file.complain(key, "needs z faces that are neither inflows nor outflows");
  return true;
}

/// Reads the schedule of averaging, if any. A budget, spectra and mean fields exist to be averaged, so they imply one.
std::optional<method::Averaging> read_averaging(io::CaseFile& file, const StatisticsCase& wanted,
                                                const std::vector<Result>& results) {
  const bool wants_mean_fields = file.has("statistics.over") && !wanted.over.x && !wanted.over.y;
  bool is_asked_for = wanted.has_budget || !wanted.planes_with_spectra.empty() || wants_mean_fields;
  for (const char* key : {"statistics.start", "statistics.every", "statistics.until", "statistics.precision"})
    is_asked_for = file.has(key) || is_asked_for;
  if (!is_asked_for) return std::nullopt;
  std::vector<std::string> names;
  std::ranges::transform(results, std::back_inserter(names), &Result::name);
  return method::Averaging::read(file, 10, names);
}

std::vector<Index> read_planes_with_spectra(io::CaseFile& file, const Grid& grid) {
  const std::string key = "statistics.spectra";
  if (!file.has(key)) return {};
  std::set<Index> planes;
  for (const double height : file.number_list(key, within(grid.z))) planes.insert(cell_at(grid.z, height));
  if (!planes.empty() && file.is_sound() && !has_spectra(grid.x) && !has_spectra(grid.y))
    file.complain(key, "needs x or y to be periodic and not stretched, with more than one cell");
  return {planes.begin(), planes.end()};
}

/// Reads the name of a probe or a slice, which becomes part of a column's or a folder's name.
std::string read_name(io::CaseFile& file, const std::string& entry, std::set<std::string>& taken) {
  constexpr std::size_t longest = 64;
  const std::string key = entry + ".name";
  std::string name = file.text(key);
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || name.size() > longest || !std::ranges::all_of(name, is_plain))
    file.complain(key, fmt::format("must be 1 to {} letters, digits, underscores or hyphens", longest));
  if (!taken.insert(name).second) file.complain(key, "is the name of an earlier one too");
  return name;
}

std::vector<Probe> read_probes(io::CaseFile& file, const Grid& grid) {
  std::vector<Probe> probes;
  std::set<std::string> names;
  for (const std::string& entry : file.tables_in("output.probe")) {
    const std::string key = entry + ".position";
    probes.push_back({read_name(file, entry, names), file.numbers(key, io::non_negative)});
    for (int axis = 0; axis < 3; ++axis) {
      if (const double end = within(grid.axis(axis)).most; probes.back().position[axis] > end)
        file.complain(key, fmt::format("lies outside the domain, which ends at {} = {:g}", "xyz"[axis], end));
    }
  }
  return probes;
}

std::vector<Slice> read_slices(io::CaseFile& file, const Grid& grid) {
  constexpr Index default_every = 100;
  std::vector<Slice> slices;
  std::set<std::string> names;
  for (const std::string& entry : file.tables_in("output.slice")) {
    Slice slice{read_name(file, entry, names), 0, 0, file.integer(entry + ".every", counting, default_every)};
    int given = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::string key = entry + '.' + "xyz"[axis];
      if (!file.has(key)) continue;
      ++given;
      slice.axis = axis;
      slice.position = file.number(key, within(grid.axis(axis)));
    }
    if (given != 1) file.complain(entry, "needs just one of x, y and z, to say where it lies");
    slices.push_back(slice);
  }
  return slices;
}

SnapshotContents read_snapshot_contents(io::CaseFile& file) {
  const std::string fields = "output.snapshot_fields";
  const std::string compression = "output.snapshot_compression";
  SnapshotContents contents;
  const std::vector<std::string> named = file.has(fields) ? file.text_list(fields) : std::vector<std::string>();
  for (const char* name : SnapshotContents::on_request) {
    if (std::ranges::count(named, name) > 0) contents.fields.emplace_back(name);
  }
  if (contents.fields.size() != named.size()) file.complain(fields, R"(may name "vorticity" and "q", once each)");
  if (file.has(compression))
    contents.compression = static_cast<int>(file.integer(compression, {.least = 0, .most = 9}));
  if (!file.flag("output.final_snapshot", true) && !file.has("output.snapshot_every") &&
      !file.has("output.snapshot_interval")) {
    method::refuse_if_idle(file, fields, !named.empty(), "the case writes no snapshot");
    method::refuse_if_idle(file, compression, contents.compression > 0, "the case writes no snapshot");
  }
  return contents;
}

/// Refuses what takes whole planes or the whole box to be fluid.
void refuse_beside_solids(io::CaseFile& file, const StatisticsCase& wanted) {
  const auto refuse = [&](const char* key, bool is_wanted) {
    if (is_wanted) file.complain(key, "cannot be combined with solids, since it takes whole planes to be fluid");
  };
  refuse("statistics.budget", wanted.has_budget);
  refuse("statistics.spectra", !wanted.planes_with_spectra.empty());
  refuse("statistics.shell_spectrum", wanted.has_shell_spectrum);
}

}  // namespace

StatisticsCase read_statistics_case(io::CaseFile& file, const FlowCase& flow) {
  StatisticsCase statistics;
  statistics.over = read_directions(file, flow);
  statistics.has_budget = read_budget(file, flow);
  statistics.planes_with_spectra = read_planes_with_spectra(file, flow.grid);
  statistics.averaging = read_averaging(file, statistics, results_of(flow, statistics.has_budget));
  statistics.probes = read_probes(file, flow.grid);
  if (const char* key = "output.probe_every"; file.has(key) || !statistics.probes.empty())
    statistics.probe_every = file.integer(key, counting, statistics.probe_every);
  if (statistics.probes.empty())
    method::refuse_if_idle(file, "output.probe_every", statistics.probe_every != 1, "the case has no output.probe");
  statistics.slices = read_slices(file, flow.grid);
  statistics.has_shell_spectrum = read_shell_spectrum(file, flow.grid);
  if (const char* key = "output.profiles_every"; file.has(key)) statistics.profiles_every = file.integer(key, counting);
  statistics.snapshots = read_snapshot_contents(file);
  if (!flow.solids.empty()) refuse_beside_solids(file, statistics);
  return statistics;
}

Index cell_at(const Axis& axis, double position) {
  const Index faces_below = std::ranges::upper_bound(axis.faces(), position) - axis.faces().begin();
  return std::clamp<Index>(faces_below - 1, 0, axis.cells() - 1);
}

}  // namespace a2::flow
