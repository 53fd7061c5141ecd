// Reads [pair] for an embedded-atom (EAM) potential: matches the file's elements to the atom types, and makes splines.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "io/atoms/elements.hpp"
#include "io/lammps/eam_file.hpp"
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
  for (std::size_t n = 0; n + 1 < f.size(); ++n) {
    const double rise = f[n + 1] - f[n];
    const double start = slope_at(f, n);
    const double end = slope_at(f, n + 1);
    table.cubics.push_back({{f[n], start, 3 * rise - 2 * start - end, start + end - 2 * rise}});
  }
}

/// The file's element for each of the declared types.
std::vector<std::size_t> match_elements(io::CaseFile& file, const io::EamTables& tables,
                                        const std::vector<std::string>& names, int types) {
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

/// The data file's type labels, if each is one of the potential's elements.
std::vector<std::string> labelled_elements(const System& system, const io::EamTables& tables) {
  std::vector<std::string> names;
  for (const auto& [type, label] : system.cell.type_labels) {
    if (std::ranges::count(tables.elements, label) == 0) return {};
    names.push_back(label);
  }
  return names;
}

/// Checks the elements against the data file's masses and type labels, which are all that it says of them.
void check_elements(io::CaseFile& file, const System& system, const Potential& potential, bool are_named) {
  const EamPotential& eam = *potential.eam;
  std::vector<std::string> names(eam.elements.size());
  std::vector<std::string> masses(names.size());
  for (std::size_t type = 0; type < names.size(); ++type) {
    names[type] = io::toml_text(eam.elements[type]);
    masses[type] = io::toml_text(eam.masses[type]);
  }
  file.settings().imply("pair.elements", fmt::format("[{}]", fmt::join(names, ", ")));
  file.settings().imply("system.masses", fmt::format("[{}]", fmt::join(masses, ", ")));

  const bool has_masses = !system.cell.masses.empty();
  const std::string conflict = has_masses ? describe_mass_conflict(system, potential, system.cell.masses) : "";
  if (!conflict.empty() && !file.has("system.masses")) {
    file.complain("pair.elements", fmt::format("in {}, {}. If both are meant, as for an isotope, give system.masses",
                                               system.data_file.string(), conflict));
  }
  if (const std::string label = describe_label_conflict(system, potential);
      !label.empty() && !file.has("system.masses")) {
    file.complain("pair.elements",
                  fmt::format("in {}, {}. If that is meant, give system.masses", system.data_file.string(), label));
  }
  if (!are_named && system.used_types() > 1 && (!has_masses || !conflict.empty())) {
    file.complain("pair.elements", fmt::format("must be given, since no masses show that all {} types are {}",
                                               system.used_types(), eam.elements.front()));
  }
}

}  // namespace

std::string describe_mass_conflict(const System& system, const Potential& potential,
                                   const std::vector<double>& masses) {
  if (!potential.eam) return {};
  const EamPotential& eam = *potential.eam;
  constexpr double tolerance = 0.003;  // Cobalt and nickel differ by 0.4%.
  for (int type = 0; type < std::ssize(eam.masses); ++type) {
    const double given = masses[type];
    const double own = eam.masses[type];
    const bool agree = std::abs(given / own - 1) < tolerance || given == std::round(own) || own == std::round(given);
    if (agree || !system.uses_type(type + 1)) continue;
    return fmt::format("type {} has a mass of {:g}, but it is to be {}, whose mass in {} is {:g}", type + 1, given,
                       eam.elements[type], potential.file.filename().string(), own);
  }
  return {};
}

std::string describe_label_conflict(const System& system, const Potential& potential) {
  if (!potential.eam) return {};
  for (const auto& [type, label] : system.cell.type_labels) {
    const std::string& element = potential.eam->elements[type - 1];
    if (system.uses_type(type) && label != element && io::is_chemical_symbol(label) && io::is_chemical_symbol(element))
      return fmt::format("type {} is labelled {}, but it is to be {}", type, label, element);
  }
  return {};
}

Potential read_eam_potential(io::CaseFile& file, const System& system) {
  Potential potential;
  potential.file = file.path("pair.file");
  std::vector<std::string> names =
      file.has("pair.elements") ? file.text_list("pair.elements") : std::vector<std::string>();
  io::EamTables tables;
  try {
    tables = io::read_eam_file(potential.file);
  } catch (const InputError& error) {
    file.complain("pair.file", error.what());
  }
  if (tables.elements.empty() || system.cell.types == 0) return potential;
  if (!file.has("pair.elements")) names = labelled_elements(system, tables);
  const std::vector<std::size_t> elements = match_elements(file, tables, names, system.declared_types());
  // A float must be able to number the rows.
  const std::size_t types = system.type_numbers.size();
  if (types * types * tables.density.front().values.size() > std::size_t{1} << 24) {
    file.complain("pair.file", "the tables for this many atom types would have over 2^24 rows");
  }
  if (!file.is_sound()) return potential;

  EamPotential& eam = potential.eam.emplace();
  for (const std::size_t element : elements) {
    eam.elements.push_back(tables.elements[element]);
    eam.masses.push_back(tables.masses[element]);
  }
  check_elements(file, system, potential, !names.empty());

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
