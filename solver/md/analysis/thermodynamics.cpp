#include "solver/md/analysis/thermodynamics.hpp"

#include "kernels/md/analysis/group_sums.hpp"
#include "solver/md/case/degrees_of_freedom.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {
namespace {

/// A quantity that is averaged, and how it follows from a row of the history.
struct AveragedQuantity {
  std::string name;
  std::function<double(const io::Row&)> from_history;
};

/// The surface tension by Kirkwood and Buff (J. Chem. Phys. 17, 338, 1949): the normal pressure less the tangential,
/// times the length of the box, for each interface.
double surface_tension_in(const MdCase& md, const io::Row& history) {
  const auto [normal, interfaces] = *md.surface_tension;
  const double excess =
      1.5 * (io::value_of(history, std::string("p") + component_names[normal]) - io::value_of(history, "pressure"));
  const double length = io::value_of(history, std::string("l") + "xyz"[normal]);
  return excess / md.units.pressure_of_epv * length / interfaces * md.units.to_reported_tension();
}

std::vector<AveragedQuantity> averaged_table(const MdCase& md) {
  std::vector<AveragedQuantity> table;
  const auto add_column = [&](const std::string& name) {
    table.push_back({name, [name](const io::Row& row) { return io::value_of(row, name); }});
  };
  const auto add_columns = [&](const std::string& prefix) {
    for (const char* axis : {"x", "y", "z"}) add_column(prefix + axis);
  };
  const double atoms = md.system.size();
  add_column("temperature");
  add_column("pressure");
  table.push_back({"potential_energy_per_atom",
                   [atoms](const io::Row& row) { return io::value_of(row, "potential_energy") / atoms; }});
  table.push_back({"number_density", [atoms](const io::Row& row) { return atoms / io::value_of(row, "volume"); }});
  add_column("volume");
  if (md.surface_tension) table.push_back({"surface_tension", std::bind_front(surface_tension_in, std::cref(md))});
  for (std::size_t n = 0; n < md.groups.size(); ++n) {
    add_columns(md.groups.name(n) + "_force_");
    add_column(md.groups.name(n) + "_temperature");
  }
  for (const LennardJonesWall& wall : md.surfaces.walls) add_column("wall_" + face_of(wall) + "_force");
  if (md.surfaces.indenter) add_columns("indenter_force_");
  return table;
}

void add_vector(io::Row& row, const std::string& prefix, const Xyz& values) {
  for (int axis = 0; axis < 3; ++axis) row.push_back({prefix + "xyz"[axis], values[axis]});
}

/// The axes on which a group's temperature is measured: those of its thermostat, so that a flow does not count.
Axes thermal_axes(const Stage& stage, GroupBits group) {
  for (const Thermostat& thermostat : stage.thermostats()) {
    if (thermostat.group == group || thermostat.group == all_atoms) return thermostat.axes;
  }
  return all_axes;
}

/// While momentum is conserved, the centre of mass takes its degrees of freedom from the groups by their masses.
double group_temperature(const MdCase& md, const Stage& stage, GroupBits group, const GroupSums& sums) {
  const double conserved = conserves_momentum(md, stage) ? sums.mass / md.total_inertia : 0;
  const Axes axes = thermal_axes(stage, group);
  double twice_kinetic = 0;
  double freedom = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!axes[axis]) continue;
    twice_kinetic += sums.twice_kinetic[axis];
    freedom += sums.degrees_of_freedom[axis] - (md.system.periodic[axis] ? conserved : 0);
  }
  return freedom > 0 ? twice_kinetic / freedom / md.units.boltzmann : 0;
}

void add_group(io::Row& row, const MdCase& md, MdSolver& solver, std::size_t n, bool asks_ranks) {
  const GroupBits group = bit_of_group(n);
  Xyz force{};
  GroupSums sums{};
  if (asks_ranks) {
    for (const Xyz& part : solver.context().ranks().all_gather(solver.controls().group_forces[n])) force = force + part;
    sums = solver.total(SumGroup{solver.bonded_view(), &solver.controls_on_device()->extended.box, group});
  }

  const std::string prefix = md.groups.name(n) + "_";
  add_vector(row, prefix + "force_", force);
  row.push_back({prefix + "temperature", group_temperature(md, solver.stage(), group, sums)});
  add_vector(row, prefix + "centre_", 1 / sums.mass * sums.first_moment);
}

double kinetic_energy(const MdControls& controls) {
  return (controls.kinetic(0) + controls.kinetic(1) + controls.kinetic(2)) / 2;
}

}  // namespace

double potential_energy(const MdCase& md, const MdControls& controls) {
  return controls.energies.potential() + md.potential.tail_energy / controls.extended.box.volume();
}

double temperature(const MdCase& md, const Stage& stage, const MdControls& controls) {
  return 2 * kinetic_energy(controls) / degrees_of_freedom(md, stage) / md.units.boltzmann;
}

Tensor<double> stress_tensor(const MdCase& md, const MdControls& controls) {
  const double volume = controls.extended.box.volume();
  Tensor<double> stress{};
  for (int c = 0; c < 6; ++c) {
    const double tail = c < 3 ? md.potential.tail_virial / volume : 0;
    stress[c] = -(controls.kinetic(c) + controls.virial(c) + tail) / volume * md.units.pressure_of_epv;
  }
  return stress;
}

void add_components(io::Row& row, const std::string& prefix, const Tensor<double>& values) {
  for (int c = 0; c < 6; ++c) row.push_back({prefix + component_names[c], values[c]});
}

void add_cell(io::Row& row, const UpperTriangular& edges, const UpperTriangular& strain) {
  add_vector(row, "l", edges.diagonal);
  for (int c = 3; c < 6; ++c) row.push_back({component_names[c], edges[c]});
  add_components(row, "strain_", as_doubles(strain));
}

io::Row thermodynamics(const MdCase& md, const Stage& stage, const MdControls& controls) {
  const double volume = controls.extended.box.volume();
  const double potential = potential_energy(md, controls);
  const double kinetic = kinetic_energy(controls);
  Tensor<double> pressure = stress_tensor(md, controls);
  for (double& component : pressure) component = -component;
  io::Row row{{"potential_energy", potential},
              {"kinetic_energy", kinetic},
              {"temperature", temperature(md, stage, controls)},
              {"pressure", (pressure[0] + pressure[1] + pressure[2]) / 3},
              {"total_energy", potential + kinetic},
              {"volume", volume}};
  add_components(row, "p", pressure);
  if (!md.topology.is_molecular()) return row;

  row.push_back({"vdw_energy", controls.energies.van_der_waals() + md.potential.tail_energy / volume});
  if (md.ewald) row.push_back({"coulomb_energy", controls.energies.coulomb()});
  const BondedSums& bonded = controls.energies.bonded;
  const std::array by_kind{bonded.bond, bonded.angle, bonded.dihedral, bonded.improper};
  for (int kind = 0; kind < io::term::kinds; ++kind) {
    if (md.topology.has_terms[kind]) row.push_back({io::term::names[kind] + std::string("_energy"), by_kind[kind]});
  }
  return row;
}

void add_loading(io::Row& row, const MdCase& md, MdSolver& solver, bool asks_ranks) {
  const ExtendedState& extended = solver.controls().extended;
  const ExternalSums& external = solver.controls().energies.external;
  add_cell(row, extended.box.edges(), extended.gradient().minus_identity());
  if (md.has_external_term()) row.push_back({"external_energy", external.energy});
  for (std::size_t n = 0; n < md.groups.size(); ++n) add_group(row, md, solver, n, asks_ranks);
  for (std::size_t n = 0; n < md.surfaces.walls.size(); ++n)
    row.push_back({"wall_" + face_of(md.surfaces.walls[n]) + "_force", external.on_walls[n]});
  if (!md.surfaces.indenter) return;
  add_vector(row, "indenter_force_", external.on_indenter);
  add_vector(row, "indenter_centre_", extended.indenter);
}

std::vector<std::string> averaged_names(const MdCase& md) {
  std::vector<std::string> names;
  for (const AveragedQuantity& quantity : averaged_table(md)) names.push_back(quantity.name);
  return names;
}

io::Row averaged_quantities(const MdCase& md, const io::Row& history) {
  io::Row sample;
  for (const auto& [name, from_history] : averaged_table(md)) sample.push_back({name, from_history(history)});
  return sample;
}

}  // namespace a2::md
