#include "solver/md/case/forces/force_field.hpp"

#include <fmt/core.h>

namespace a2::md {
namespace {

/// Reads the weights of 1-2, 1-3 and 1-4 pairs. `why_required` says why there can be no default, and `why_idle` why the
/// weights cannot act. Either may be empty.
Xyz read_weights(io::CaseFile& file, const std::string& key, const std::optional<Xyz>& supplied,
                 std::string_view why_required, std::string_view why_idle) {
  if (file.has(key) && file.number_list(key, special_weights).size() != 3)
    file.complain(key, "must be three weights, for the atoms that are one, two and three bonds apart");
  if (why_idle.empty()) {
    if (!file.has(key) && !supplied && !why_required.empty())
      file.complain(key, fmt::format("must be given, since {}", why_required));
    return file.numbers(key, special_weights, supplied.value_or(Xyz{}));
  }
  if (file.numbers(key, special_weights, Xyz{}) != Xyz{})
    file.complain(key, fmt::format("would have no effect, since {}", why_idle));
  file.settings().erase(key);
  file.settings().disregard(key);
  return {};
}

void read_special_bonds(io::CaseFile& file, const System& system, ForceField& field) {
  const std::string_view of_dihedrals =
      system.cell.bonded[io::term::dihedral].terms.empty()
          ? ""
          : "there are dihedrals, and force fields differ on their 1-4 pairs: OPLS has [0, 0, 0.5] for both lj and "
            "coulomb, and AMBER has \"5/6\" for coulomb";
  const std::string_view of_fene =
      field.bonded[io::term::bond].name == "fene" ? "there are FENE bonds, which usually go with [0, 1, 1]" : "";
  const std::string_view no_bonds = system.has_bonds() || system.cell.atoms.empty() ? "" : "the system has no bonds";
  const std::string_view no_charges = field.coulomb_accuracy || system.cell.atoms.empty() ? "" : "no charges act";
  field.special_lj = read_weights(file, "special_bonds.lj", system.defaults.special_lj,
                                  of_dihedrals.empty() ? of_fene : of_dihedrals, no_bonds);
  field.special_coulomb = read_weights(file, "special_bonds.coulomb", system.defaults.special_coulomb, of_dihedrals,
                                       no_bonds.empty() ? no_charges : no_bonds);
}

/// Reads whether a constraint is on. It keeps the equilibrium values of harmonic terms of these kinds.
bool read_constraint(io::CaseFile& file, const std::string& key, bool fallback, const ForceField& field,
                     std::initializer_list<io::term::Kind> kinds) {
  if (!file.flag(key, fallback)) return false;

  for (const io::term::Kind kind : kinds) {
    if (!file.is_sound() || field.bonded[kind].name == "harmonic") continue;
    file.complain(key, fmt::format("needs {}s of style \"harmonic\", whose {} it fixes", io::term::names[kind],
                                   kind == io::term::bond ? "r0" : "theta0"));
  }
  return true;
}

/// The Coulomb style that the case names, or implies by its other keys, or else that which the data file names.
std::optional<std::string> stated_coulomb_style(io::CaseFile& file, const System& system) {
  if (file.has("coulomb.style")) return file.choice("coulomb.style", coulomb_styles);
  if (file.has("coulomb.accuracy") || (file.has("system.charges") && !system.cell.charges.empty())) return "pme";
  return system.cell.charges.empty() ? std::nullopt : system.defaults.coulomb_style;
}

/// For a case that states no Coulomb style: checks that its charges and pair parameters agree on an Ewald sum, or none.
void check_charges_suit_pairs(io::CaseFile& file, const System& system) {
  using enum io::Electrostatics;
  const io::Electrostatics meant = system.cell.pairs.electrostatics;
  const std::string heading = fmt::format("the pair coefficients of {} are for {}", system.data_file.string(),
                                          system.cell.pairs.name_in_source);
  if (system.cell.charges.empty() && (meant == ewald || meant == other) && !file.has("system.charges")) {
    file.complain("coulomb.style",
                  fmt::format(R"({}, but no atom has a charge. Give system.charges, or set this to "none")", heading));
  }
  if (!system.cell.charges.empty() && (meant == none || meant == other)) {
    file.complain(
        "coulomb.style",
        fmt::format(R"(must be given, since {}, which is not an Ewald sum of the atoms' charges: "pme" makes )"
                    R"(one all the same, and "none" leaves the charges out)",
                    heading));
  }
}

/// Checks that charges have one pair of walls at most, with the box's edge between them at right angles.
void check_slab(io::CaseFile& file, const System& system) {
  for (int axis = 0; axis < 3; ++axis) {
    if (system.periodic[axis]) continue;
    const std::string key = fmt::format("boundary.{}", "xyz"[axis]);
    if (std::ranges::count(system.periodic, false) > 1)
      file.complain(key, "only one axis may have walls, since the atoms have charges");
    Xyz along{};
    along[axis] = 1;
    if (system.box().separation(along) != system.box().length(axis) * along)
      file.complain(key, "the box's edge between these walls is tilted, and charges need it at right angles to them");
  }
}

std::optional<double> read_coulomb_accuracy(io::CaseFile& file, const System& system) {
  const std::string key = "coulomb.accuracy";
  const bool has_charges = !system.cell.charges.empty();
  const std::optional<std::string> stated = stated_coulomb_style(file, system);
  const bool has_accuracy = file.has(key);
  if (system.cell.atoms.empty()) return std::nullopt;
  if (!stated) check_charges_suit_pairs(file, system);
  file.settings().imply("coulomb.style", io::toml_text(has_charges ? "pme" : "none"));
  if (has_charges) file.settings().set("coulomb.style", io::toml_text(stated.value_or("pme")));

  if (stated == "none" || !has_charges) {
    if (has_accuracy || stated == "pme") {
      file.complain(has_accuracy ? key : "coulomb.style",
                    stated == "none"
                        ? R"(would have no effect, since coulomb.style is "none")"
                        : "would have no effect, since no atom has a charge. system.charges gives them by type");
    }
    file.settings().disregard(key);
    return std::nullopt;
  }
  check_slab(file, system);

  return file.number(key, coulomb_accuracies, system.defaults.coulomb_accuracy.value_or(1e-5));
}

}  // namespace

ForceField read_force_field(io::CaseFile& file, const System& system) {
  ForceField field;
  for (const io::term::Kind kind : {io::term::bond, io::term::angle, io::term::dihedral, io::term::improper})
    field.bonded[kind] = read_term_style(file, system, kind);
  field.coulomb_accuracy = read_coulomb_accuracy(file, system);
  read_special_bonds(file, system, field);

  if (system.has_bonds() || file.has_section("constraints")) {
    const CaseDefaults& defaults = system.defaults;
    field.rigid_water =
        read_constraint(file, "constraints.water", defaults.rigid_water, field, {io::term::bond, io::term::angle});
    field.rigid_hydrogen_bonds =
        read_constraint(file, "constraints.hydrogen_bonds", defaults.rigid_hydrogen_bonds, field, {io::term::bond});
  }
  if (const char* key = "md.ghost_range"; file.has(key)) {
    field.ghost_range = file.number(key, io::positive);
    if (!system.cell.has_terms() && !system.cell.atoms.empty())
      file.complain(key, "would have no effect, since the system has no bonded terms");
  }
  return field;
}

}  // namespace a2::md
