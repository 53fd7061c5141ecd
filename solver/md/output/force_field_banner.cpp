#include "solver/md/output/force_field_banner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace a2::md {
namespace {

/// Adds the first few lines under one label, and says how many more there are.
void add_list(std::vector<method::BannerLine>& banner, std::string label, const std::vector<std::string>& lines) {
  constexpr Index most_shown = 9;
  for (Index n = 0; n < std::min(std::ssize(lines), most_shown); ++n)
    banner.push_back({std::exchange(label, ""), lines[n]});
  if (std::ssize(lines) > most_shown)
    banner.push_back({"", fmt::format("and {} more", std::ssize(lines) - most_shown)});
}

/// The parameters of a pair of types, as in "epsilon 1, sigma 3.4".
std::string describe_parameters(const AnalyticPotential& potential, int first, int second) {
  const PairValues values = potential.of(first, second);
  std::vector<std::string> parts(values.size());
  for (std::size_t n = 0; n < values.size(); ++n)
    parts[n] = fmt::format("{} {:g}", potential.style->parameters[n].key, values[n]);
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// The mixing rule, as in "geometric epsilon, arithmetic sigma".
std::string describe_mixing(const AnalyticPotential& potential) {
  std::vector<std::string> parts;
  for (const PairParameter& parameter : potential.style->parameters) {
    parts.push_back(
        fmt::format("{} {}", potential.is_arithmetic(parameter) ? "arithmetic" : "geometric", parameter.key));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> describe_atom_types(const MdCase& md) {
  const io::SystemModel& cell = md.system.cell;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, double>> charges(cell.types, {infinity, -infinity});
  for (std::size_t n = 0; n < cell.charges.size(); ++n) {
    auto& [least, most] = charges[cell.atoms[n].type - 1];
    least = std::min(least, cell.charges[n]);
    most = std::max(most, cell.charges[n]);
  }
  const std::vector<double> counts = md.system.count_by_type();
  std::vector<std::string> lines;
  for (int type = 0; type < cell.types; ++type) {
    if (counts[type] == 0) continue;
    const int number = md.system.type_numbers[type];
    std::string& line = lines.emplace_back(
        fmt::format("{}: {}, mass {:g}", number, count_of(std::llround(counts[type]), "atom"), md.masses[type]));
    if (!md.potential.elements.empty()) line += ", element " + md.potential.elements[number - 1];
    if (md.potential.analytic) line += ", " + describe_parameters(*md.potential.analytic, number, number);
    if (!md.force_field.coulomb_accuracy) continue;
    const auto [least, most] = charges[type];
    line += least == most ? fmt::format(", charge {:g}", least) : fmt::format(", charges {:g} to {:g}", least, most);
  }
  return lines;
}

std::vector<std::string> describe_unlike_pairs(const System& system, const AnalyticPotential& potential) {
  std::vector<std::string> lines;
  for (const auto& entry : potential.given) {
    const auto [first, second] = entry.first;
    if (first != second && system.uses_type(first) && system.uses_type(second))
      lines.push_back(fmt::format("{} and {}: {}", first, second, describe_parameters(potential, first, second)));
  }
  if (const Index types = system.used_types(); std::ssize(lines) < types * (types - 1) / 2) {
    lines.insert(lines.begin(),
                 fmt::format("mixed{}: {}", lines.empty() ? "" : " unless listed", describe_mixing(potential)));
  }
  return lines;
}

std::vector<std::string> describe_tabulated_pairs(const TabulatedPotential& potential) {
  std::vector<std::string> lines;
  lines.reserve(potential.pairs.size());
  for (const TabulatedPair& pair : potential.pairs) {
    lines.push_back(
        fmt::format("{} and {}: {}, cut at {:g}", pair.first, pair.second, io::toml_text(pair.source), pair.cutoff));
  }
  return lines;
}

std::vector<std::string> describe_terms(const MdCase& md, int kind) {
  const io::TermList& section = md.system.cell.bonded[kind];
  const TermStyle& style = md.force_field.bonded[kind];
  if (section.terms.empty()) return {};
  if (style.name.empty()) return {"no forces"};
  const std::vector<bool> is_used = section.used_types();
  std::vector<std::string> lines;
  for (int type = 0; type < section.types; ++type) {
    if (!is_used[type]) continue;
    std::string& line = lines.emplace_back(fmt::format("{}: {}", type + 1, style.name));
    for (std::size_t n = 0; n < style.coefficient_names.size(); ++n)
      line += fmt::format(", {} {:g}", style.coefficient_names[n], style.as_given[type][n]);
  }
  return lines;
}

std::string describe_special_bonds(const ForceField& field) {
  std::string text = fmt::format("weights of 1-2, 1-3 and 1-4 pairs: lj {:g}", fmt::join(field.special_lj, " "));
  if (field.coulomb_accuracy) text += fmt::format(", coulomb {:g}", fmt::join(field.special_coulomb, " "));
  return text;
}

}  // namespace

std::vector<method::BannerLine> force_field_banner(const MdCase& md) {
  const ForceField& field = md.force_field;
  std::vector<method::BannerLine> banner{{"potential", md.potential.description}};
  add_list(banner, "atom types", describe_atom_types(md));
  if (const auto& analytic = md.potential.analytic)
    add_list(banner, "unlike pairs", describe_unlike_pairs(md.system, *analytic));
  if (const auto& tabulated = md.potential.tabulated) add_list(banner, "pairs", describe_tabulated_pairs(*tabulated));
  for (int kind = 0; kind < io::term::kinds; ++kind)
    add_list(banner, fmt::format("{} types", io::term::names[kind]), describe_terms(md, kind));
  if (!md.system.has_bonds() && md.system.cell.charges.empty()) return banner;

  if (md.system.has_bonds()) {
    std::vector<std::string_view> rigid;
    if (field.rigid_water) rigid.emplace_back("water");
    if (field.rigid_hydrogen_bonds) rigid.emplace_back("bonds to hydrogen");
    banner.push_back({"special bonds", describe_special_bonds(field)});
    banner.push_back({"constraints", rigid.empty() ? "none" : fmt::format("{}", fmt::join(rigid, " and "))});
  }
  if (!field.coulomb_accuracy) {
    banner.push_back(
        {"Coulomb", md.system.cell.charges.empty() ? "none: no atom is charged" : "none: the charges do not act"});
  }
  return banner;
}

}  // namespace a2::md
