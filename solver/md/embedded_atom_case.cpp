#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "io/eam_file.hpp"
#include "solver/md/potential.hpp"

namespace a2 {
namespace {

/// Per interval, by centred differences: of fourth order, and of lower order at the ends.
double slope_at(const std::vector<double>& f, std::size_t n) {
  const std::size_t last = f.size() - 1;
  if (n == 0) return f[1] - f[0];
  if (n == last) return f[last] - f[last - 1];
  if (n == 1 || n == last - 1) return (f[n + 1] - f[n - 1]) / 2;
  return (8 * (f[n + 1] - f[n - 1]) - (f[n + 2] - f[n - 2])) / 12;
}

/// Hermite cubics, as the tables' authors fitted them for.
void add_spline(SplineTable& table, const Samples& samples) {
  const std::vector<double>& f = samples.values;
  table.spacing = samples.spacing;
  table.intervals = std::ssize(f) - 1;
  for (std::size_t n = 0; n + 1 < f.size(); ++n) {
    const double rise = f[n + 1] - f[n];
    const double start = slope_at(f, n);
    const double end = slope_at(f, n + 1);
    table.cubics.push_back({f[n], start, 3 * rise - 2 * start - end, start + end - 2 * rise});
  }
}

/// The file's element for each of the system's types.
std::vector<std::size_t> match_elements(CaseFile& file, const EamTables& tables, const std::vector<std::string>& names,
                                        int types) {
  if (names.empty() && tables.elements.size() == 1) return std::vector<std::size_t>(types);
  std::vector<std::size_t> elements;
  elements.reserve(names.size());
  for (const std::string& name : names)
    elements.push_back(std::ranges::find(tables.elements, name) - tables.elements.begin());
  if (std::ssize(names) != types || std::ranges::count(elements, tables.elements.size()) > 0) {
    file.complain("pair.elements",
                  fmt::format("must name an element for each of the {} atom types, out of the file's {}", types,
                              fmt::join(tables.elements, ", ")));
  }
  return elements;
}

}  // namespace

Potential read_embedded_atom(CaseFile& file, const System& system) {
  Potential potential;
  potential.file = file.path("pair.file");
  const std::vector<std::string> names =
      file.has("pair.elements") ? file.text_list("pair.elements") : std::vector<std::string>();
  EamTables tables;
  try {
    tables = read_eam_file(potential.file);
  } catch (const InputError& error) {
    file.complain("pair.file", error.what());
  }
  if (tables.elements.empty() || system.cell.types == 0) return potential;
  const std::vector<std::size_t> elements = match_elements(file, tables, names, system.cell.types);
  // A float must be able to number the rows.
  if (elements.size() * elements.size() * tables.density.front().values.size() > std::size_t{1} << 24) {
    file.complain("pair.file", "the tables for this many atom types would have over 2^24 rows");
  }
  if (!file.is_sound()) return potential;

  EamTable table;
  for (const std::size_t first : elements) {
    potential.masses.push_back(tables.masses[first]);
    add_spline(table.embedding, tables.embedding[first]);
    for (const std::size_t second : elements) {
      add_spline(table.density, tables.density[first * tables.elements.size() + second]);
      add_spline(table.r_times_pair, tables.r_times_pair[first * tables.elements.size() + second]);
    }
  }
  potential.table = table;
  potential.cutoff = tables.cutoff;
  potential.description = fmt::format("EAM from {}, cut at {:g}", potential.file.filename().string(), tables.cutoff);
  return potential;
}

}  // namespace a2
