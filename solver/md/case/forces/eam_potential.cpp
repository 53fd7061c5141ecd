// Reads [pair] for an embedded-atom (EAM) potential: matches the file's elements to the atom types, and makes splines.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "io/atoms/elements.hpp"
#include "io/lammps/eam_file.hpp"
#include "solver/md/case/forces/element_matching.hpp"
#include "solver/md/case/forces/potential.hpp"

namespace a2::md {
namespace {

/// The slope of a table at point n, per interval, by centred differences: of fourth order, and lower at the ends.
double slope_at(const std::vector<double>& f, std::size_t n) {
  const std::size_t last = f.size() - 1;
  if (n == 0) return f[1] - f[0];
  if (n == last) return f[last] - f[last - 1];
  if (n == 1 || n == last - 1) return (f[n + 1] - f[n - 1]) / 2;
  return (8 * (f[n + 1] - f[n - 1]) - (f[n + 2] - f[n - 2])) / 12;
}

/// Appends a function as cubic Hermite splines, the interpolation that such potentials are fitted with.
void add_spline(SplineTable& table, const io::Samples& samples) {
  const std::vector<double>& f = samples.values;
  table.spacing = samples.spacing;
  table.intervals = std::ssize(f) - 1;
  for (std::size_t n = 0; n + 1 < f.size(); ++n)
    table.cubics.push_back(hermite_cubic({f[n], slope_at(f, n)}, {f[n + 1], slope_at(f, n + 1)}));
}

}  // namespace

Potential read_eam_potential(io::CaseFile& file, const System& system) {
  Potential potential;
  potential.file = file.path("pair.file");
  potential.units = "metal";
  EamPotential& eam = potential.eam.emplace();
  io::EamTables tables;
  try {
    tables = io::read_eam_file(potential.file);
  } catch (const InputError& error) {
    file.complain("pair.file", error.what());
  }
  const std::vector<std::size_t> elements = match_elements(file, system, tables.elements, tables.masses, potential);
  if (elements.empty()) return potential;

  // A float must be able to number the rows.
  const std::size_t types = system.type_numbers.size();
  if (types * types * tables.density.front().values.size() > std::size_t{1} << 24) {
    file.complain("pair.file", "the tables for this many atom types would have over 2^24 rows");
  }
  if (!file.is_sound()) return potential;

  for (const int first_type : system.type_numbers) {
    const std::size_t first = elements[first_type - 1];
    add_spline(eam.embedding, tables.embedding[first]);
    for (const int second_type : system.type_numbers) {
      const std::size_t second = elements[second_type - 1];
      add_spline(eam.density, tables.density[first * tables.elements.size() + second]);
      add_spline(eam.r_times_pair, tables.r_times_pair[first * tables.elements.size() + second]);
    }
  }
  potential.cutoff = tables.cutoff;
  potential.description = fmt::format("EAM from {}, cut at {:g}", potential.file.filename().string(), tables.cutoff);
  return potential;
}

}  // namespace a2::md
