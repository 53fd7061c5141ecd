#include "solver/md/case/case_defaults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/atoms/elements.hpp"

namespace a2::md {

std::vector<std::string> read_elements(io::CaseFile& file, const std::string& key) {
  std::vector<std::string> elements = file.text_list(key);
  for (const std::string& name : elements) {
    if (io::is_chemical_symbol(name) || name == io::no_element) continue;
    file.complain(key, fmt::format(R"(must list chemical symbols such as "Cu", or "X" for none, but has {:.60})",
                                   io::toml_text(name)));
  }
  return elements;
}

CaseDefaults CaseDefaults::read(const Path& data_file, const std::string& toml) {
  CaseDefaults defaults;
  if (toml.empty()) return defaults;
  io::CaseFile file(data_file, toml);
  for (int axis = 0; axis < 3; ++axis) {
    defaults.periodic[axis] =
        file.choice(fmt::format("boundary.{}", "xyz"[axis]), boundary_kinds, "periodic") == "periodic";
  }
  if (const char* key = "system.elements"; file.has(key)) defaults.elements = read_elements(file, key);
  if (const char* key = "pair.cutoff"; file.has(key)) defaults.cutoff = file.number(key, io::positive);
  if (const char* key = "pair.shift"; file.has(key)) defaults.shift = file.choice(key, pair_shifts);
  if (const char* key = "pair.mix"; file.has(key)) defaults.mix = file.choice(key, mixing_rules);
  defaults.has_tail = file.flag("pair.tail", false);
  if (const char* key = "special_bonds.lj"; file.has(key)) defaults.special_lj = file.numbers(key, special_weights);
  if (const char* key = "special_bonds.coulomb"; file.has(key))
    defaults.special_coulomb = file.numbers(key, special_weights);
  if (const char* key = "coulomb.style"; file.has(key)) defaults.coulomb_style = file.choice(key, coulomb_styles);
  if (const char* key = "coulomb.accuracy"; file.has(key))
    defaults.coulomb_accuracy = file.number(key, coulomb_accuracies);
  defaults.rigid_water = file.flag("constraints.water", false);
  defaults.rigid_hydrogen_bonds = file.flag("constraints.hydrogen_bonds", false);
  file.finish();
  return defaults;
}

std::vector<std::string> CaseDefaults::as_toml_lines() const {
  std::vector<std::string> lines;
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) lines.push_back(fmt::format("boundary.{} = \"wall\"", "xyz"[axis]));
  }
  if (!elements.empty()) lines.push_back(fmt::format(R"(system.elements = ["{}"])", fmt::join(elements, R"(", ")")));
  if (cutoff) lines.push_back("pair.cutoff = " + io::toml_text(*cutoff));
  if (shift) lines.push_back("pair.shift = " + io::toml_text(*shift));
  if (mix) lines.push_back("pair.mix = " + io::toml_text(*mix));
  if (has_tail) lines.emplace_back("pair.tail = true");
  if (special_lj) lines.push_back(fmt::format("special_bonds.lj = [{}]", fmt::join(*special_lj, ", ")));
  if (special_coulomb) lines.push_back(fmt::format("special_bonds.coulomb = [{}]", fmt::join(*special_coulomb, ", ")));
  if (coulomb_style) lines.push_back("coulomb.style = " + io::toml_text(*coulomb_style));
  if (coulomb_accuracy) lines.push_back("coulomb.accuracy = " + io::toml_text(*coulomb_accuracy));
  if (rigid_water) lines.emplace_back("constraints.water = true");
  if (rigid_hydrogen_bonds) lines.emplace_back("constraints.hydrogen_bonds = true");
  return lines;
}

}  // namespace a2::md
