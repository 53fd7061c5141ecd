#include "solver/md/case/forces/element_matching.hpp"

#include <fmt/ranges.h>

#include "io/atoms/elements.hpp"

namespace a2::md {
namespace {

/// The system's type labels, if each is one of the potential's elements.
std::vector<std::string> labelled_elements(const System& system, const std::vector<std::string>& offered) {
  std::vector<std::string> names;
  for (const auto& [type, label] : system.cell.type_labels) {
    if (std::ranges::count(offered, label) == 0) return {};
    names.push_back(label);
  }
  return names;
}

template <class T>
std::string toml_list(const std::vector<T>& values) {
  std::vector<std::string> texts(values.size());
  std::ranges::transform(values, texts.begin(), [](const T& value) { return io::toml_text(value); });
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

/// Checks the elements against the data file's masses and type labels, which are all that it says of them.
void check_elements(io::CaseFile& file, const System& system, const Potential& potential, bool are_named) {
  file.settings().imply("pair.elements", toml_list(potential.elements));
  if (potential.eam) file.settings().imply("system.masses", toml_list(potential.masses));
  const bool has_masses = !system.cell.masses.empty() && !potential.masses.empty();
  const std::string conflict = has_masses ? describe_mass_conflict(system, potential, system.cell.masses) : "";
  const std::string label = describe_label_conflict(system, potential);
  if (!conflict.empty() && label.empty() && !file.has("system.masses")) {
    file.complain("pair.elements", fmt::format("in {}, {}. If both are meant, as for an isotope, give system.masses",
                                               system.data_file.string(), conflict));
  }
  if (!label.empty() && !file.has("system.masses")) {
    file.complain("pair.elements",
                  fmt::format("in {}, {}. If that is meant, give system.masses", system.data_file.string(), label));
  }
  if (!are_named && system.used_types() > 1 && (!has_masses || !conflict.empty())) {
    file.complain("pair.elements", fmt::format("must be given, since no masses show that all {} types are {}",
                                               system.used_types(), potential.elements.front()));
  }
}

}  // namespace

std::vector<std::size_t> match_elements(io::CaseFile& file, const System& system,
                                        const std::vector<std::string>& offered, const std::vector<double>& masses,
                                        Potential& potential) {
  const char* const key = "pair.elements";
  std::vector<std::string> names = file.has(key) ? file.text_list(key) : labelled_elements(system, offered);
  if (offered.empty() || system.cell.types == 0) return {};
  const bool are_named = !names.empty();
  if (!are_named && offered.size() == 1) names.assign(system.declared_types(), offered.front());
  std::vector<std::size_t> places;
  places.reserve(names.size());
  for (const std::string& name : names) places.push_back(std::ranges::find(offered, name) - offered.begin());
  if (std::ssize(names) != system.declared_types() || std::ranges::count(places, offered.size()) > 0) {
    file.complain(key, fmt::format("must name an element for each of the {} atom types, out of the file's {}",
                                   system.declared_types(), fmt::join(offered, ", ")));
  }
  if (!file.is_sound()) return {};
  potential.elements = names;
  for (const std::size_t place : places) potential.masses.push_back(masses[place]);
  if (std::ranges::count(potential.masses, 0) > 0) potential.masses.clear();
  check_elements(file, system, potential, are_named);
  return places;
}

std::string describe_mass_conflict(const System& system, const Potential& potential,
                                   const std::vector<double>& masses) {
  constexpr double tolerance = 0.003;  // Cobalt and nickel differ by 0.4%.
  for (int type = 0; type < std::ssize(potential.masses); ++type) {
    const double given = masses[type];
    const double own = potential.masses[type];
    const bool agree = std::abs(given / own - 1) < tolerance || given == std::round(own) || own == std::round(given);
    if (agree || !system.uses_type(type + 1)) continue;
    return fmt::format("type {} has a mass of {:g}, but it is to be {}, whose mass{} is {:g}", type + 1, given,
                       potential.elements[type], potential.eam ? " in " + potential.file.filename().string() : "", own);
  }
  return {};
}

std::string describe_label_conflict(const System& system, const Potential& potential) {
  if (potential.elements.empty()) return {};
  for (const auto& [type, label] : system.cell.type_labels) {
    const std::string& element = potential.elements[type - 1];
    if (system.uses_type(type) && label != element && io::is_chemical_symbol(label) && io::is_chemical_symbol(element))
      return fmt::format("type {} is labelled {}, but it is to be {}", type, label, element);
  }
  return {};
}

}  // namespace a2::md
