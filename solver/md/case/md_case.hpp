// A molecular dynamics case, read and checked: the system, its force field, the stages to run and what to measure.
#pragma once

#include <numbers>

#include "kernels/md/integrate/controls.hpp"
#include "solver/md/analysis/chains.hpp"
#include "solver/md/case/forces/topology.hpp"
#include "solver/md/case/measurement_case.hpp"
#include "solver/md/case/stages.hpp"
#include "solver/md/case/surfaces.hpp"
#include "solver/md/pme/ewald.hpp"
#include "solver/method/averaging.hpp"

namespace a2::md {

struct Minimisation {
  double tolerance = 1e-4;  ///< The root mean square force on an atom at which to stop.
  Index most_iterations = 100'000;
};

struct MdCase {
  Units units{};
  bool is_mixed = true;  ///< Whether the case asks for mixed precision.
  std::uint32_t seed = 1;
  System system;
  Potential potential;
  ForceField force_field;
  MolecularTopology topology;
  Groups groups;
  double total_inertia = 0;  ///< The sum of all atoms' `inertias`.
  Surfaces surfaces;
  std::optional<Ewald> ewald;         ///< PME's first parameters, on a CPU.
  std::optional<Ewald> ewald_on_gpu;  ///< The same splitting, perhaps with another grid and order.
  ListRanges ranges{};
  double partner_range = 0;             ///< The distance within which an atom finds its bonded partners.
  std::vector<double> masses;           ///< A mass for each type of the system's cell.
  std::vector<double> declared_masses;  ///< A mass for each declared type, as files list them.
  std::optional<double> temperature;    ///< The temperature of velocities drawn at the start, or after minimising.

  double end_time = std::numeric_limits<double>::infinity();
  Index last_step = 0;
  std::vector<Stage> stages;
  Minimisation minimisation;
  method::Averaging averaging;
  std::optional<RdfRequest> rdf;
  std::optional<Index> msd_every;
  std::optional<Chains> chains;
  std::optional<ProfileRequest> profile;
  std::optional<SurfaceTensionRequest> surface_tension;
  std::optional<TransportRequest> viscosity;
  std::optional<TransportRequest> conductivity;
  bool writes_h5md = false;
  bool writes_dump = false;
  bool writes_xyz = false;
  bool writes_atom_energy = false;
  bool writes_atom_stress = false;
  std::vector<std::string> elements;  ///< What files give as each declared type's element; empty if none is known.
  bool writes_final_data = true;

  /// Whether the run gives a diffusion coefficient. Walls bound a displacement, so that needs a periodic axis.
  bool measures_diffusion() const { return msd_every && system.periodic != std::array<bool, 3>{}; }

  /// Whether atoms keep the places of tethers. Any group may get one, in a stage that a run gains.
  bool keeps_anchors() const { return !groups.empty(); }
  bool has_external_term() const { return !groups.empty() || !surfaces.walls.empty() || surfaces.indenter; }
  /// Whether anything needs each atom's energy and virial.
  bool needs_tallies() const { return profile || conductivity || writes_atom_measures(); }
  bool writes_atom_measures() const { return writes_atom_energy || writes_atom_stress; }

  const std::optional<Ewald>& first_ewald(bool on_gpu) const { return on_gpu ? ewald_on_gpu : ewald; }

  /// The masses by type, in units that make force over mass an acceleration.
  std::vector<double> inertias() const;

  /// The mean number of atoms within a distance of one, if they filled the box evenly, but for its `vacuum`.
  double atoms_within(double distance) const {
    return 4 * std::numbers::pi / 3 * std::pow(distance, 3) * system.size() / system.filled_box().volume();
  }

  /// How far beyond its brick a rank needs ghosts.
  double ghost_range() const { return partner_range + topology.longest_constraint; }

  /// The longest range of any neighbour list, those for g(r) included.
  double widest_range() const { return std::max(ranges.outer(), rdf ? rdf->range : 0); }

  /// How far outside its rank's brick an atom can get while the lists last.
  double farthest_from_brick() const { return topology.longest_constraint + ranges.skin / 2; }
};

bool is_md_case(io::CaseFile& file);

/// Reads an MD case. The result is usable only if `file.finish()` then passes.
MdCase read_md_case(io::CaseFile& file);

}  // namespace a2::md
