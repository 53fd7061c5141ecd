#include "solver/md/case/forces/potential.hpp"

#include <fmt/core.h>

namespace a2::md {
namespace {

/// The style that the system's own pair parameters are for, unless the case lists types in the first style's terms.
std::string default_pair_style(io::CaseFile& file, const System& system) {
  const PairStyle& first = pair_styles().front();
  const std::string& supplied = system.cell.pairs.style;
  const bool lists_first = file.has(fmt::format("pair.types[0].{}", first.parameters.front().key));
  return supplied.empty() || lists_first ? std::string(first.names.key) : supplied;
}

}  // namespace

PairValues AnalyticPotential::of(int first, int second) const {
  if (const auto own = given.find(std::minmax(first, second)); own != given.end()) return own->second;
  return mixed(first, second);
}

PairValues AnalyticPotential::mixed(int first, int second) const {
  const PairValues& a = given.at({first, first});
  const PairValues& b = given.at({second, second});
  PairValues values(a.size());
  if (!style->has_mixing_rule()) return values;
  for (std::size_t n = 0; n < values.size(); ++n)
    values[n] = is_arithmetic(style->parameters[n]) ? (a[n] + b[n]) / 2 : std::sqrt(a[n] * b[n]);
  return values;
}

bool AnalyticPotential::lists_unlike_pairs() const {
  return std::ranges::any_of(given, [](const auto& entry) { return entry.first.first != entry.first.second; });
}

std::vector<AnyPairPotential> Potential::by_pair_of_types(const System& system, double weight) const {
  if (!analytic) return std::vector<AnyPairPotential>(system.type_numbers.size() * system.type_numbers.size());
  std::vector<AnyPairPotential> table;
  for (const int first : system.type_numbers) {
    for (const int second : system.type_numbers)
      table.push_back(analytic->style->potential(analytic->of(first, second), cutoff, analytic->shift, weight));
  }
  return table;
}

Potential read_potential(io::CaseFile& file, const System& system) {
  const char* const key = "pair.style";
  std::vector<std::string> options;
  for (const PairStyle& style : pair_styles()) options.emplace_back(style.names.key);
  const std::map<std::string, Potential (*)(io::CaseFile&, const System&)> others{
      {"eam", read_eam_potential},
      {"formula", read_formula_potential},
      {"table", read_table_potential},
      {"sw", read_stillinger_weber_potential},
      {"tersoff", read_tersoff_potential}};
  for (const auto& [other, read] : others) options.push_back(other);
  const std::string name = file.choice(key, options, file.has(key) ? "" : default_pair_style(file, system));
  if (others.contains(name)) {
    Potential potential = others.at(name)(file, system);
    const auto refuse = [&](const char* idle) {
      if (file.has(idle)) file.complain(idle, fmt::format("does not apply to pair.style = {}", io::toml_text(name)));
    };
    std::ranges::for_each(std::array{"pair.tail", "pair.mix"}, refuse);
    if (!potential.tabulated) std::ranges::for_each(std::array{"pair.cutoff", "pair.shift"}, refuse);
    return potential;
  }
  const PairStyle* style = find_pair_style(name);
  return read_analytic_potential(file, system, style != nullptr ? *style : pair_styles().front());
}

}  // namespace a2::md
