#include "solver/md/case/system/data_file.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "io/files/line_reader.hpp"
#include "io/lammps/lammps_data.hpp"
#include "solver/md/case/forces/pair_style.hpp"

namespace a2::md {
namespace {

/// A LAMMPS pair style's name, less any ending that adds Coulomb's law between the atoms' plain charges.
std::string_view without_coulomb(std::string_view name) {
  for (const std::string_view ending : {"/coul/long", "/coul/msm", "/coul/cut", "/coul/dsf", "/coul/wolf"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

io::Electrostatics electrostatics_of(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (name.empty()) return io::Electrostatics::unstated;
  if (has("coul/long") || has("coul/msm")) return io::Electrostatics::ewald;
  return has("coul/") ? io::Electrostatics::other : io::Electrostatics::none;
}

/// Whether a LAMMPS pair style is the variant of one of ours with a shifted force.
bool is_force_shifted(const PairStyle& style, std::string_view name) {
  if (name == "lj/sf") name = "lj/smooth/linear";  // Its old name.
  return !name.empty() && name == style.names.lammps_shifted_force;
}

/// The style that coefficients under a LAMMPS style's name are for; null if there is none. Under no name, they are for
/// the case's style.
const PairStyle* style_named(std::string_view name, io::CaseFile& file) {
  if (name.empty()) return file.has("pair.style") ? find_pair_style(file.text("pair.style")) : &pair_styles().front();
  for (const PairStyle& style : pair_styles()) {
    if (style.names.lammps == without_coulomb(name) || is_force_shifted(style, name)) return &style;
  }
  return nullptr;
}

/// Why coefficients under no style's name might not be for the default style; empty if there is no such doubt.
std::string doubt_about_unnamed(const io::PairCoeffs& coeffs) {
  if (!coeffs.remark.empty())
    return fmt::format("their heading says {}, which is no style of LAMMPS's", io::excerpt(coeffs.remark));
  for (const PairStyle& other : pair_styles().subspan(1)) {
    if (std::ranges::all_of(coeffs.rows, [&](const auto& row) { return other.accepts(row.values); }))
      return fmt::format(R"(their heading names no style, and they would also suit "{}")", other.names.key);
  }
  return {};
}

io::PairParameters translate_pair_coeffs(io::PairCoeffs coeffs, io::CaseFile& file) {
  if (coeffs.rows.empty()) return {};
  const std::string& name = coeffs.style;
  const PairStyle* const style = style_named(name, file);
  io::PairParameters pairs;
  if (style != nullptr) pairs.style = style->names.key;
  pairs.name_in_source = name;
  pairs.electrostatics = electrostatics_of(name);
  pairs.shifts_force = style != nullptr && is_force_shifted(*style, name);
  if (name.empty()) pairs.doubt = doubt_about_unnamed(coeffs);

  for (auto& [first_type, second_type, values, line] : coeffs.rows) {
    std::optional<double> cutoff;
    if (style != nullptr && values.size() == style->parameters.size() + 1) {
      cutoff = values.back();
      values.pop_back();
    }
    // CHARMM's rows have an epsilon and a sigma, then another two for 1-4 pairs.
    const bool has_charmm_columns = values.size() == 4 && (style == nullptr || style->parameters.size() < 4);
    const bool is_charmm = name.starts_with("lj/charmm") || (name.empty() && has_charmm_columns);
    pairs.usually_mixes_arithmetically |= is_charmm;
    pairs.entries.push_back(
        {first_type, second_type, std::move(values), cutoff, is_charmm && has_charmm_columns, line});
  }
  return pairs;
}

/// Lets the elements in a file's header label its types, unless it has labels of its own.
void label_by_elements(System& system) {
  const std::vector<std::string>& elements = system.defaults.elements;
  if (elements.empty()) return;
  if (std::ssize(elements) != system.cell.types) {
    throw InputError(fmt::format("{}: system.elements in the header must have an element for each of the {} atom types",
                                 system.data_file.string(), system.cell.types));
  }
  for (int type = 1; type <= system.cell.types; ++type) system.cell.type_labels.try_emplace(type, elements[type - 1]);
}

}  // namespace

void load_data_file(io::CaseFile& file, System& system) {
  const char* const key = "system.atom_style";
  io::LammpsDataFile data =
      io::read_lammps_data(system.data_file, file.has(key) ? file.choice(key, io::known_atom_styles()) : "");
  if (data.heading_names_atom_style) file.settings().disregard(key);
  system.atom_style = data.atom_style;
  system.defaults = CaseDefaults::read(system.data_file, data.case_keys);
  system.cell = std::move(data.system);
  label_by_elements(system);
  system.cell.pairs = translate_pair_coeffs(std::move(data.pair_coeffs), file);
  for (io::TermList& list : system.cell.bonded) {
    if (list.style == "zero") list.style = "none";
  }
}

}  // namespace a2::md
