// The sums over atoms from which thermodynamic quantities follow. A virial is the sum of separation times force.
#pragma once

#include <cstdint>

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// Whether a pass over the atoms also sums its energy, virial or kinetic energy, which costs time and an all-reduce.
/// The word is LAMMPS's, for thermodynamic output, and has nothing to do with the thermostat.
enum class Thermo : std::uint8_t {
  skipped,
  virial,  ///< Only the virial's diagonal is needed, for a barostat. A pass that gains nothing by that sums it all.
  summed,
};

struct EnergyAndVirial {
  double energy;
  Tensor<double> virial;
};

/// The sums of a pass over one neighbour list. The pair kernels gather them in lanes of type T.
template <class T>
struct PairSumsOf {
  T energy;  ///< The energy, without the Coulomb part.
  Tensor<T> virial;
  T coulomb_energy;
};
using PairSums = PairSumsOf<double>;

/// The energies of the bonded terms by kind, and the virial of them all.
struct BondedSums {
  double bond, angle, dihedral, improper;
  double van_der_waals, coulomb;  ///< The energies of the scaled pairs, such as 1-4 interactions.
  Tensor<double> virial;
};

/// The sums of tethers, walls and the indenter. Only tethers, whose anchors move with the box, have a virial.
struct ExternalSums {
  double energy;
  Tensor<double> virial;
  std::array<double, 6> on_walls;  ///< The force on each wall, along its axis.
  Xyz on_indenter;
};

/// The sums that depend on positions alone.
struct Energies {
  PairSums local_pairs;     ///< The pairs that are summed while the ghosts travel.
  PairSums nonlocal_pairs;  ///< The pairs that are summed once they have arrived.
  double embedding;
  EnergyAndVirial pme;  ///< The reciprocal part of the Ewald sum.
  BondedSums bonded;
  ExternalSums external;

  A2_FORMULA double van_der_waals() const { return local_pairs.energy + nonlocal_pairs.energy + bonded.van_der_waals; }
  A2_FORMULA double coulomb() const {
    return local_pairs.coulomb_energy + nonlocal_pairs.coulomb_energy + bonded.coulomb + pme.energy;
  }
  A2_FORMULA double potential() const {
    return van_der_waals() + coulomb() + embedding + bonded.bond + bonded.angle + bonded.dihedral + bonded.improper +
           external.energy;
  }
  A2_FORMULA double virial(int component) const {
    return local_pairs.virial[component] + nonlocal_pairs.virial[component] + pme.virial[component] +
           bonded.virial[component] + external.virial[component];
  }
};

/// The sums that depend on velocities.
struct VelocitySums {
  Tensor<double> kinetic;  ///< The sum of m v v, whose trace is twice the kinetic energy.
  Tensor<double> constraint_virial;
};

}  // namespace a2::md
