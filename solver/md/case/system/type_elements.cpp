#include "solver/md/case/system/type_elements.hpp"

#include <fmt/core.h>

#include "io/atoms/elements.hpp"

namespace a2::md {
namespace {

/// The type labels, if they all name elements. Among other names, a "B" or an "Na" may be a bead of any kind.
std::vector<std::string> labels_as_elements(const System& system) {
  std::vector<std::string> labels(system.declared_types());
  for (const auto& [type, label] : system.cell.type_labels) {
    if (system.uses_type(type) && !io::is_chemical_symbol(label)) return {};
    labels[type - 1] = label;
  }
  return labels;
}

std::vector<std::string> read_given_elements(io::CaseFile& file, const System& system,
                                             const std::vector<std::string>& of_potential) {
  const char* const key = "system.elements";
  if (!file.has(key)) return system.defaults.elements;
  std::vector<std::string> given = read_elements(file, key);
  if (system.declared_types() > 0 && std::ssize(given) != system.declared_types())
    file.complain(key, fmt::format("must have an element for each of the {} atom types", system.declared_types()));
  for (std::size_t type = 0; type < std::min(given.size(), of_potential.size()); ++type) {
    if (io::is_chemical_symbol(of_potential[type]) && given[type] != of_potential[type]) {
      file.complain(key,
                    fmt::format("type {} is {} in the potential, not {}", type + 1, of_potential[type], given[type]));
    }
  }
  return given;
}

}  // namespace

std::vector<std::string> read_type_elements(io::CaseFile& file, const System& system,
                                            const std::vector<std::string>& of_potential, const Units& units,
                                            const std::vector<double>& declared_masses) {
  const std::vector<std::string> given = read_given_elements(file, system, of_potential);
  if (!file.is_sound()) return {};
  const std::vector<std::string> labels = labels_as_elements(system);
  const auto element_of = [&](std::size_t type) -> std::string_view {
    if (!of_potential.empty() && io::is_chemical_symbol(of_potential[type])) return of_potential[type];
    if (!given.empty()) return given[type];
    if (!labels.empty() && io::is_chemical_symbol(labels[type])) return labels[type];
    const std::string_view by_mass = units.name == "lj" ? "" : io::element_of_mass(declared_masses[type]);
    return by_mass.empty() ? io::no_element : by_mass;
  };
  std::vector<std::string> elements;
  bool knows_any = false;
  for (int type = 0; type < system.declared_types(); ++type) {
    elements.emplace_back(element_of(type));
    knows_any = knows_any || (system.uses_type(type + 1) && elements.back() != io::no_element);
  }
  return knows_any ? elements : std::vector<std::string>();
}

}  // namespace a2::md
