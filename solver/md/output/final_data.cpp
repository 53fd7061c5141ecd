#include "solver/md/output/final_data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/atoms/cell.hpp"
#include "io/lammps/atom_styles.hpp"
#include "io/lammps/lammps_header.hpp"

namespace a2::md {
namespace {

/// The atom style with the columns that the system needs: its data file's, as far as that has them.
std::string atom_style_for(const System& system) {
  const io::SystemModel& cell = system.cell;
  const bool has_molecules = cell.has_terms() || !cell.molecules.empty();
  const bool has_only_bonds = std::ranges::all_of(std::span(cell.bonded).subspan(io::term::angle),
                                                  [](const io::TermList& list) { return list.terms.empty(); });
  const char* const plainest = !has_molecules ? "atomic" : has_only_bonds ? "bond" : "molecular";
  const std::string given = system.atom_style.empty() ? plainest : system.atom_style;
  if (cell.charges.empty()) return has_molecules ? given : "atomic";
  return io::atom_style_called(given).value().molecule ? "full" : "charge";
}

io::TermListing list_terms(const System& system, const TermStyle& style, io::term::Kind kind) {
  const io::TermList& section = system.cell.bonded[kind];
  const Index in_cell = std::ssize(section.terms);
  const Index atoms = std::ssize(system.cell.atoms);
  const auto term = [&system, &section, kind, in_cell, atoms](Index n) {
    const io::TermRecord& record = section.terms[n % in_cell];
    io::TermOfIds of_ids{record.type, {}};
    for (int i = 0; i < io::term::atoms_in[kind]; ++i)
      of_ids.atoms[i] = system.atom(n / in_cell * atoms + record.atoms[i]).id;
    return of_ids;
  };
  const Index count = system.count() / atoms * in_cell;
  if (style.name.empty()) return {section.types, "zero", std::vector<std::vector<double>>(section.types), count, term};
  return {section.types, style.name, style.as_given, count, term};
}

/// Whether some style of LAMMPS's has this potential, with its shift.
bool lammps_has(const AnalyticPotential& potential) {
  return potential.shift != Shift::force || !potential.style->names.lammps_shifted_force.empty();
}

io::PairListing list_pairs(const AnalyticPotential& potential, int types, bool has_coulomb) {
  const PairStyleNames& names = potential.style->names;
  const bool shifts_force = potential.shift == Shift::force && lammps_has(potential);
  io::PairListing pairs;
  pairs.style = shifts_force ? names.lammps_shifted_force : names.lammps;
  if (has_coulomb && !shifts_force && !names.lammps_with_ewald.empty()) {
    pairs.style = names.lammps_with_ewald;
  } else if (has_coulomb) {  // No one style of LAMMPS's has both parts.
    pairs.row_style = std::exchange(pairs.style, "hybrid/overlay");
  }
  // Unlike pairs that are all mixed are left to the rule in the header, so that they follow a change of their types.
  pairs.is_by_pair = potential.style->has_mixing_rule() ? potential.lists_unlike_pairs() : types > 1;
  pairs.coefficients = [&potential](int first, int second) { return potential.of(first, second); };
  return pairs;
}

/// The keys that final.data holds in its header.
CaseDefaults keys_of(const MdCase& md) {
  const ForceField& field = md.force_field;
  CaseDefaults keys;
  keys.periodic = md.system.periodic;
  keys.elements = md.elements;
  if (const auto& analytic = md.potential.analytic) {
    keys.cutoff = md.potential.cutoff;
    keys.shift = name_of(analytic->shift);
    if (analytic->mixes_arithmetically && !analytic->lists_unlike_pairs()) keys.mix = "arithmetic";
    keys.has_tail = analytic->has_tail;
  }
  if (md.potential.tabulated) keys.shift = md.potential.tabulated->shift;
  if (md.system.has_bonds()) keys.special_lj = field.special_lj;
  if (md.system.has_bonds() && field.coulomb_accuracy) keys.special_coulomb = field.special_coulomb;
  if (!md.system.cell.charges.empty()) keys.coulomb_style = field.coulomb_accuracy ? "pme" : "none";
  keys.coulomb_accuracy = field.coulomb_accuracy;
  keys.rigid_water = field.rigid_water;
  keys.rigid_hydrogen_bonds = field.rigid_hydrogen_bonds;
  return keys;
}

/// Adds a command for each unlike pair, since LAMMPS does not mix under hybrid/overlay.
void add_unlike_pairs(const System& system, const io::PairListing& pairs, std::vector<std::string>& commands) {
  for (const int first : system.type_numbers) {
    for (const int second : system.type_numbers) {
      if (first >= second) continue;
      commands.push_back(fmt::format("pair_coeff {} {} {} {}", first, second, pairs.row_style,
                                     fmt::join(pairs.coefficients(first, second), " ")));
    }
  }
}

/// The LAMMPS commands that give a system with an analytic pair style the same forces, but for those of constraints.
std::vector<std::string> lammps_commands(const MdCase& md, const io::BoxRecord& box, const io::ModelListing& model) {
  const ForceField& field = md.force_field;
  const AnalyticPotential& analytic = *md.potential.analytic;
  const io::PairListing& pairs = model.pairs;
  const bool is_overlay = !pairs.row_style.empty();
  std::string boundary = "boundary";
  std::string walls;
  for (int axis = 0; axis < 3; ++axis) {
    boundary += md.system.periodic[axis] ? " p" : " f";
    if (!md.system.periodic[axis]) walls += fmt::format(" {0}lo EDGE {0}hi EDGE", "xyz"[axis]);
  }
  std::vector<std::string> commands{"units " + model.units, boundary, "atom_style " + model.atom_style,
                                    is_overlay ? fmt::format("pair_style {0} {1} {2} coul/long {2}", pairs.style,
                                                             pairs.row_style, md.potential.cutoff)
                                               : fmt::format("pair_style {} {}", pairs.style, md.potential.cutoff)};
  if (analytic.shift == Shift::energy) commands.emplace_back("pair_modify shift yes");
  if (analytic.mixes_arithmetically && !pairs.is_by_pair && !is_overlay)
    commands.emplace_back("pair_modify mix arithmetic");
  if (analytic.has_tail) commands.emplace_back("pair_modify tail yes");
  for (int kind = 0; kind < io::term::kinds; ++kind) {
    if (model.bonded[kind].types > 0)
      commands.push_back(fmt::format("{}_style {}", io::term::names[kind], model.bonded[kind].style));
  }
  if (md.system.has_bonds()) {
    commands.push_back(fmt::format("special_bonds lj {} coul {}", fmt::join(field.special_lj, " "),
                                   fmt::join(field.coulomb_accuracy ? field.special_coulomb : field.special_lj, " ")));
    commands.push_back(fmt::format("comm_modify cutoff {:.4g}", md.ghost_range() + md.ranges.skin));
  }
  if (io::largest_tilt(box) > 0.5) commands.emplace_back("box tilt large");
  commands.emplace_back("read_data final.data");
  if (is_overlay && !pairs.is_by_pair) add_unlike_pairs(md.system, pairs, commands);
  if (is_overlay) commands.emplace_back("pair_coeff * * coul/long");
  if (field.coulomb_accuracy) commands.push_back(fmt::format("kspace_style pppm {}", *field.coulomb_accuracy));
  if (!walls.empty()) commands.push_back("fix walls all wall/reflect" + walls);
  return commands;
}

}  // namespace

io::ModelListing list_model(const MdCase& md, const io::BoxRecord& box) {
  const System& system = md.system;
  io::ModelListing model;
  model.units = md.units.name;
  model.atom_style = atom_style_for(system);
  model.elements = md.elements;
  model.labels = system.labels();
  for (const io::term::Kind kind : {io::term::bond, io::term::angle, io::term::dihedral, io::term::improper}) {
    if (!system.cell.bonded[kind].terms.empty())
      model.bonded[kind] = list_terms(system, md.force_field.bonded[kind], kind);
  }
  for (const std::string& line : keys_of(md).as_toml_lines())
    model.comments.push_back(std::string(io::case_key_prefix) + line);
  if (const auto& analytic = md.potential.analytic) {
    model.pairs = list_pairs(*analytic, system.declared_types(), md.force_field.coulomb_accuracy.has_value());
    if (!lammps_has(*analytic)) return model;
    for (const std::string& command : lammps_commands(md, box, model)) model.comments.push_back(" lammps: " + command);
  }
  return model;
}

}  // namespace a2::md
