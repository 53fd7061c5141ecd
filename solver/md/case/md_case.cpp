#include "solver/md/case/md_case.hpp"

#include <fmt/core.h>
#include <numeric>

#include "base/errors.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/case/degrees_of_freedom.hpp"
#include "solver/md/case/frame_keys.hpp"
#include "solver/md/case/separations.hpp"
#include "solver/md/case/system/arrangement.hpp"
#include "solver/md/case/system/type_elements.hpp"
#include "solver/md/pme/ewald_tuner.hpp"
#include "solver/method/idle_key.hpp"

namespace a2::md {
namespace {

constexpr double most_boxes_in_range = 100;

/// The masses of the declared types. As in LAMMPS, an EAM file's replace a data file's, which they must agree with.
std::vector<double> read_masses(io::CaseFile& file, const MdCase& md) {
  const int types = md.system.declared_types();
  if (file.has("system.masses")) {
    std::vector<double> masses = file.number_list("system.masses", io::positive);
    if (types > 0 && std::ssize(masses) != types) {
      file.complain("system.masses", fmt::format("must have a mass for each of the {} atom types", types));
    }
    return masses;
  }
  if (!md.system.cell.masses.empty() && !md.potential.eam) return md.system.cell.masses;
  if (!md.potential.masses.empty() && !md.units.is_reduced()) return md.potential.masses;
  if (md.units.name != "lj" && file.is_sound())
    file.complain("system.masses", "is required, since no file gives the masses");
  std::vector<double> unit_masses(types, 1);
  return unit_masses;
}

void read_output(io::CaseFile& file, MdCase& md) {
  read_frame_keys(file, md);
  md.elements = read_type_elements(file, md.system, md.potential.elements, md.units, md.declared_masses);
  file.settings().imply("output.final_data", "true");
  md.writes_final_data = file.flag("output.final_data", true);
}

/// The temperature of the initial velocities, if any are to be drawn. A Nose-Hoover thermostat only scales velocities,
/// and could not move a crystal or a minimised system at rest, so atoms without velocities start at its temperature.
std::optional<double> read_initial_temperature(io::CaseFile& file, const MdCase& md) {
  if (file.has("system.temperature")) return file.number("system.temperature", io::non_negative);
  const auto moving = std::ranges::find_if(md.stages, [](const Stage& stage) { return stage.steps > 0; });
  const Stage& first = moving == md.stages.end() ? md.stages.front() : *moving;
  const auto is_at_rest = [](const io::AtomRecord& atom) { return atom.velocity == Xyz{}; };
  if (!first.thermostat || is_langevin(first) || !std::ranges::all_of(md.system.cell.atoms, is_at_rest))
    return std::nullopt;
  return first.thermostat->temperature;
}

/// Refuses a lattice that a later Nose-Hoover thermostat would find at rest. Its forces cancel, so NVE leaves it so.
void refuse_lattice_at_rest(io::CaseFile& file, const MdCase& md) {
  const auto first = std::ranges::find_if(md.stages, [&](const Stage& stage) {
    return stage.thermostat && (stage.steps > 0 || &stage == &md.stages.back());
  });
  if (!md.system.is_lattice() || md.temperature || first == md.stages.end() || is_langevin(*first)) return;
  file.complain("system.temperature",
                fmt::format("must be given, since the lattice would still be at rest in stage {}, whose Nose-Hoover "
                            "thermostat only scales velocities",
                            first - md.stages.begin() + 1));
}

bool draws_random_numbers(const MdCase& md) {
  const auto draws = [&](const Stage& stage) {
    const bool is_at_rest = &stage == &md.stages.front() && md.system.is_lattice();
    return std::ranges::any_of(stage.thermostats(), &Thermostat::is_langevin) || (stage.barostat && stage.thermostat) ||
           (stage.minimises && !is_at_rest);
  };
  return !md.system.preset.empty() || md.temperature > 0.0 || std::ranges::any_of(md.stages, draws);
}

/// Checks that the potential suits the case's units, and the rest of its force field.
void check_potential(io::CaseFile& file, const MdCase& md) {
  const Potential& potential = md.potential;
  const ForceField& field = md.force_field;
  if (!potential.units.empty() && md.units.name != potential.units) {
    file.complain("md.units", potential.eam ? R"(must be "metal", which EAM files are in)"
                                            : fmt::format("must be {:.40}, which pair.file says that it is in",
                                                          io::toml_text(potential.units)));
  }
  if (!potential.file.empty() && md.system.is_lattice() && !file.has("md.units"))
    file.complain("md.units", "must be given, as those of pair.file");
  if (!potential.is_of_pairs() && (field.coulomb_accuracy || md.system.cell.has_terms())) {
    file.complain("pair.style",
                  fmt::format(R"(cannot be {} with charges or bonded terms. coulomb.style = "none" leaves charges out)",
                              file.settings().value_of("pair.style")));
  }
  for (int n = 0; n < 3 && potential.tabulated; ++n) {
    if (field.special_lj[n] == 0 ||
        (field.special_lj[n] == 1 && (!field.coulomb_accuracy || field.special_coulomb[n] == 1)))
      continue;
    file.complain("special_bonds.lj",
                  "a formula or a table cannot be scaled: each weight must be 0, or 1 both here and for coulomb");
  }
}

void read_minimisation(io::CaseFile& file, MdCase& md) {
  if (std::ranges::none_of(md.stages, &Stage::minimises)) {
    if (file.has("minimise")) file.complain("minimise", "would have no effect, since no stage has minimise = true");
    return;
  }
  if (!file.has("minimise.iterations"))
    file.settings().disregard("minimise.iterations");  // Its default has been lower.
  md.minimisation = {file.number("minimise.tolerance", io::positive, md.minimisation.tolerance),
                     file.integer("minimise.iterations", {.least = 1}, md.minimisation.most_iterations)};
}

/// Counts the groups, and checks what acts on them and on the constraints. The file must be sound.
void derive_groups(io::CaseFile& file, MdCase& md) {
  md.groups.count(file, md.system, md.topology);
  const std::vector<double> counts = md.system.count_by_type();
  md.total_inertia = std::inner_product(counts.begin(), counts.end(), md.inertias().begin(), 0.0);
  if (!file.is_sound()) return;
  check_group_actions(file, md);
  check_walls(file, md.surfaces, md.system, md.topology, md.groups);
  const auto relaxes = [](const Stage& stage) { return stage.relaxation.has_value(); };
  if (md.topology.constraints > 0 && std::ranges::any_of(md.stages, relaxes))
    file.complain("minimise.cell", "cannot relax with constraints. Use a barostat");
}

void read_list_ranges(io::CaseFile& file, MdCase& md) {
  const double skin = file.number("md.skin", io::positive, 0.3 * md.potential.cutoff);
  md.ranges = {md.potential.cutoff, skin, skin / 4};
  if (file.is_sound() && md.widest_range() > most_boxes_in_range * md.system.box().least_width()) {
    file.complain("pair.cutoff",
                  "with md.skin and rdf.range, it reaches over 100 lengths of the box. Are the units right?");
  }
}

/// Builds the topology, and chooses the ghost range and the Ewald parameters. The file must be sound.
void derive_molecules(io::CaseFile& file, MdCase& md) {
  const System& system = md.system;
  md.topology = make_topology(file, system, md.force_field, md.potential, md.masses, md.units);
  md.partner_range = std::max(md.ranges.outer(), md.force_field.ghost_range.value_or(md.topology.reach));
  if (md.partner_range > most_boxes_in_range * system.box().least_width())
    file.complain("md.ghost_range", "it reaches over 100 lengths of the box. Are the units of the bonds right?");
  check_separations(file, md);
  if (!md.force_field.coulomb_accuracy) return;
  try {
    md.ewald = EwaldTuner(md, /*on_gpu=*/false).choice().ewald;
    md.ewald_on_gpu = EwaldTuner(md, /*on_gpu=*/true).choice().ewald;
  } catch (const InputError& error) {
    file.complain("coulomb.accuracy", error.what());
  }
}

}  // namespace

std::vector<double> MdCase::inertias() const {
  std::vector<double> values = masses;
  for (double& value : values) value *= units.energy_of_mvv;
  return values;
}

bool is_md_case(io::CaseFile& file) {
  return file.has_section("md") || file.has_section("system") || file.has_section("pair");
}

MdCase read_md_case(io::CaseFile& file) {
  MdCase md;
  md.is_mixed = file.choice("md.precision", {"mixed", "double"}, "mixed") == "mixed";
  md.seed = static_cast<std::uint32_t>(file.integer("md.seed", {.least = 0, .most = 0xFFFFFFFF}, md.seed));
  md.system = read_system(file, md.seed);
  md.units = read_units(file, md.system);

  md.potential = read_potential(file, md.system);
  check_arrangement(file, md.system, md.potential.cutoff);
  md.force_field = read_force_field(file, md.system);
  check_potential(file, md);
  md.declared_masses = read_masses(file, md);
  if (file.is_sound()) {
    for (const int number : md.system.type_numbers) md.masses.push_back(md.declared_masses[number - 1]);
  }

  md.groups = Groups::read(file, md.system);
  md.surfaces = read_surfaces(file, md.system, md.groups);
  md.stages = read_stages(file, {md.units, md.system.periodic, md.groups, md.surfaces.indenter.has_value()});
  md.temperature = read_initial_temperature(file, md);
  if (file.is_sound()) refuse_lattice_at_rest(file, md);
  read_minimisation(file, md);
  if (file.is_sound() && !draws_random_numbers(md)) {
    method::refuse_if_idle(file, "md.seed", md.seed != MdCase().seed,
                           "nothing in this case is random, so every seed gives the same run. Give system.temperature");
  }
  read_measurements(file, md);
  read_output(file, md);
  read_list_ranges(file, md);
  if (file.is_sound()) derive_molecules(file, md);
  if (file.is_sound()) derive_groups(file, md);
  return md;
}

}  // namespace a2::md
