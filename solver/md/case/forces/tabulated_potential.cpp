// Reads [pair] for potentials that are given as formulas or as a LAMMPS table, and samples them for the splines.
#include <fmt/ranges.h>

#include <set>

#include "base/errors.hpp"
#include "io/files/line_reader.hpp"
#include "kernels/md/pair/tabulated.hpp"
#include "solver/md/case/forces/force_spline.hpp"
#include "solver/md/case/forces/potential.hpp"

namespace a2::md {
namespace {

constexpr int sampled_intervals = Tabulated<double>::intervals;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Fills in the cutoff, the source and the points of the pair that an entry of `pair.pairs` is for.
using PairSampler = std::function<void(const std::string& entry, std::optional<double> cutoff, TabulatedPair& pair)>;

void shift_at_cutoff(TabulatedPair& pair, const std::string& shift) {
  if (shift == "none") return;
  const double energy = pair.points.back().value;
  const double slope = shift == "force" ? pair.points.back().slope : 0;
  for (int n = 0; n <= sampled_intervals; ++n) {
    pair.points[n].value -= energy + slope * pair.cutoff * (n - sampled_intervals) / sampled_intervals;
    pair.points[n].slope -= slope;
  }
}

void read_tabulated_pairs(io::CaseFile& file, const System& system, std::string_view title, const PairSampler& sample,
                          Potential& potential) {
  const int types = system.declared_types();
  if (types > few_types) file.complain("pair.style", fmt::format("takes {} atom types at most", few_types));
  std::optional<double> common_cutoff = system.defaults.cutoff;
  if (file.has("pair.cutoff")) common_cutoff = file.number("pair.cutoff", io::positive);
  const std::string shift = file.choice("pair.shift", pair_shifts, system.defaults.shift.value_or("none"));

  const io::Bounds a_type = types > 0 ? io::Bounds{.least = 1, .most = static_cast<double>(types)} : io::positive;
  std::vector<TabulatedPair>& pairs = potential.tabulated.emplace().pairs;
  potential.tabulated->shift = shift;
  std::set<std::pair<int, int>> listed;
  for (const std::string& entry : file.tables_in("pair.pairs")) {
    const auto first = static_cast<int>(file.integer(entry + ".first", a_type));
    const auto second = static_cast<int>(file.integer(entry + ".second", a_type));
    if (!listed.insert(std::minmax(first, second)).second && file.is_sound())
      file.complain(entry, "repeats an earlier entry's types");
    TabulatedPair pair{first, second, 0, {}, {}};
    sample(entry, file.has(entry + ".cutoff") ? file.number(entry + ".cutoff", io::positive) : common_cutoff, pair);
    if (!file.is_sound() || !system.uses_type(first) || !system.uses_type(second)) continue;
    shift_at_cutoff(pair, shift);
    potential.cutoff = std::max(potential.cutoff, pair.cutoff);
    pairs.push_back(std::move(pair));
  }
  for (int first = 1; first <= types && file.is_sound(); ++first) {
    for (int second = first; second <= types; ++second) {
      if (!system.uses_type(first) || !system.uses_type(second) || listed.contains({first, second})) continue;
      file.complain("pair.pairs",
                    fmt::format("has no entry for types {} and {}, and {} cannot be mixed", first, second, title));
    }
  }
  // Charges are cut at the longest of all the cutoffs.
  if (!system.cell.charges.empty()) potential.cutoff = std::max(potential.cutoff, common_cutoff.value_or(0));
  potential.description =
      fmt::format("{}, cut at {:g}{}, {}", title, potential.cutoff, pairs.size() > 1 ? " at most" : "",
                  shift == "none" ? "not shifted" : shift + " shifted");
}

/// The slope per interval at point n, to fourth order, from the points that lie from `first` on.
double slope_among(const std::vector<double>& u, int first, int n) {
  const auto one_sided = [&](int step) {
    return step * (48 * u[n + step] - 25 * u[n] - 36 * u[n + 2 * step] + 16 * u[n + 3 * step] - 3 * u[n + 4 * step]) /
           12;
  };
  if (n < first + 2) return one_sided(1);
  if (n > sampled_intervals - 2) return one_sided(-1);
  return (8 * (u[n + 1] - u[n - 1]) - (u[n + 2] - u[n - 2])) / 12;
}

/// The first interval from `first` on whose force stands far above those a little to each side, as at a pole or a jump.
std::optional<int> find_spike(const std::vector<double>& u, int first) {
  constexpr int aside = 8;
  const auto rise = [&](int n) { return n < first || n >= sampled_intervals ? 0 : std::abs(u[n + 1] - u[n]); };
  for (int n = first; n < sampled_intervals; ++n) {
    const double round_off = 1e-10 * (1 + std::abs(u[n]));
    if (n >= first + aside && rise(n) > 3 * std::max(rise(n - aside), rise(n + aside)) + round_off) return n;
  }
  return std::nullopt;
}

/// Samples a formula. It must be sound from `inner` on, and below that it is used as far as it is finite.
void sample_formula(io::CaseFile& file, const std::string& entry, std::optional<double> cutoff, TabulatedPair& pair) {
  constexpr double default_inner = 1.0 / 64;
  const std::string key = entry + ".energy";
  if (!cutoff) file.complain(entry + ".cutoff", "is required, unless there is pair.cutoff");
  pair.cutoff = cutoff.value_or(1);
  const bool has_inner = file.has(entry + ".inner");
  const double inner =
      has_inner ? file.number(entry + ".inner", {.least = 0, .most = 0.99 * pair.cutoff}) : default_inner * pair.cutoff;
  const double spacing = pair.cutoff / sampled_intervals;
  std::vector<double> distances(sampled_intervals + 1);
  for (int n = 0; n <= sampled_intervals; ++n) distances[n] = n * spacing;
  distances.back() = std::nextafter(pair.cutoff, 0);  // Some formulas are 0 / 0 at the cutoff itself.
  const std::vector<double> u = file.function_of(key, "r", distances);
  if (u.empty() || !file.is_sound()) return;
  pair.source = io::text_in_toml(file.settings().value_of(key));

  const auto first_checked = static_cast<int>(std::ceil(inner / spacing));
  int first = sampled_intervals + 1;
  while (first > (has_inner ? first_checked : 0) && std::isfinite(u[first - 1])) --first;
  const char* const advice = "If no two atoms come that close, give this pair an inner distance beyond it";
  if (first > first_checked)
    return file.complain(key, fmt::format("is not finite at r = {:.5g}. {}", distances[first - 1], advice));
  if (const std::optional<int> spike = find_spike(u, first_checked)) {
    return file.complain(key, fmt::format("jumps, or is not finite, near r = {:.4g}. Make it continuous there. {}",
                                          distances[*spike], advice));
  }

  pair.least_distance = first * spacing;
  pair.points.assign(u.size(), {undefined, undefined});
  for (int n = first; n <= sampled_intervals; ++n) pair.points[n] = {u[n], slope_among(u, first, n) / spacing};
}

void sample_table(io::CaseFile& file, const io::PairTableFile& source, const std::string& entry,
                  std::optional<double> cutoff, TabulatedPair& pair) {
  const std::string key = entry + ".keyword";
  pair.source = file.text(key);
  if (source.tables.empty() || !file.is_sound()) return;
  const auto found = source.tables.find(pair.source);
  if (found == source.tables.end()) {
    std::vector<std::string> keywords;
    keywords.reserve(source.tables.size());
    for (const auto& [keyword, table] : source.tables) keywords.push_back(io::excerpt(keyword));
    return file.complain(
        key, fmt::format("is not in pair.file, which has {:.300}", fmt::format("{}", fmt::join(keywords, ", "))));
  }
  const std::vector<double>& distances = found->second.distances;
  pair.cutoff = cutoff.value_or(distances.back());
  pair.least_distance = distances.front();
  if (pair.cutoff <= distances.front() || pair.cutoff > distances.back() * (1 + 1e-12)) {
    return file.complain(entry + ".cutoff", fmt::format("is {:g}, but this table runs from {:g} to {:g}", pair.cutoff,
                                                        distances.front(), distances.back()));
  }
  const ForceSpline spline(found->second);
  if (const std::optional<double> r = spline.outermost_disagreement()) {
    return file.complain(key, fmt::format("this table has too few rows, or its forces are not minus the slope of its "
                                          "energies: their integral is over 2% off at r = {:.4g}",
                                          *r));
  }

  // The splines' interval that holds the first row is whole, in either precision.
  const double spacing = pair.cutoff / sampled_intervals;
  const double from = distances.front() - pair.cutoff / Tabulated<float>::intervals;
  pair.points.assign(sampled_intervals + 1, {undefined, undefined});
  for (int n = 0; n <= sampled_intervals; ++n) {
    if (n * spacing >= from) pair.points[n] = spline(n * spacing);
  }
}

}  // namespace

std::vector<Cubic<double>> TabulatedPair::splines(int intervals) const {
  const auto point = [&](Index n) {
    const ValueAndSlope<double>& sample = points[n * (sampled_intervals / intervals)];
    return ValueAndSlope<double>{sample.value, sample.slope * cutoff / intervals};
  };
  std::vector<Cubic<double>> cubics(intervals);
  for (int n = 0; n < intervals; ++n) cubics[n] = hermite_cubic(point(n), point(n + 1));
  return cubics;
}

bool TabulatedPair::has_narrow_well() const {
  constexpr int skipped = 64;  // Nearer to a pole at zero, the slopes may have any sign.
  const auto inner = std::span(points).first(sampled_intervals / 12).subspan(skipped);
  const auto turns_up = [](const auto& before, const auto& after) { return before.slope < 0 && after.slope > 0; };
  return std::ranges::adjacent_find(inner, turns_up) != inner.end();
}

Potential read_formula_potential(io::CaseFile& file, const System& system) {
  Potential potential;
  read_tabulated_pairs(file, system, "formulas", std::bind_front(sample_formula, std::ref(file)), potential);
  return potential;
}

Potential read_table_potential(io::CaseFile& file, const System& system) {
  Potential potential;
  potential.file = file.path("pair.file");
  io::PairTableFile source;
  try {
    if (!potential.file.empty()) source = io::read_pair_table_file(potential.file);
  } catch (const InputError& error) {
    file.complain("pair.file", error.what());
  }
  potential.units = source.units;
  read_tabulated_pairs(file, system, "tables", std::bind_front(sample_table, std::ref(file), std::cref(source)),
                       potential);
  return potential;
}

}  // namespace a2::md
