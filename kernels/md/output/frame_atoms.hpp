// What a trajectory's frame takes of each atom, packed on the device so that no more has to reach the host.
#pragma once

#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/atoms/atoms.hpp"

namespace a2::md {

/// An atom in a frame, wrapped into the box. `Real` is the precision that the files keep.
template <class Real>
struct FrameAtom {
  Index index;
  std::array<Real, 3> position;
  std::array<Real, 3> velocity;
  Int3 image;
};

/// What a frame may hold of an atom besides its state, in the units of the output.
struct AtomMeasures {
  double energy;          ///< The atom's share of the potential energy.
  Tensor<double> stress;  ///< Its stress times its volume, as LAMMPS's stress/atom has it.
};

/// Finds each atom's measures from its tally. Its stress has its thermal motion too.
struct MeasureAtoms {
  Atoms atoms;
  const Tally* tallies;
  double pressure_of_epv;
  AtomMeasures* measures;

  A2_FORMULA void operator()(Index n) const {
    const auto [x, y, z] = atoms.free_velocity(n);
    measures[n] = {energy_in(tallies[n]), outer_product(-pressure_of_epv * atoms.mass(n), x, y, z)};
    add_weighted(measures[n].stress, -pressure_of_epv, virial_in(tallies[n]));
  }
};

/// Packs a rank's atoms from `first` on, in the order in which it holds them.
template <class Real>
struct PackFrame {
  Atoms atoms;
  Box box;
  Index first;
  FrameAtom<Real>* packed;

  A2_FORMULA void operator()(Index n) const {
    const auto rounded = [](const Xyz& vector) {
      return std::array{static_cast<Real>(vector[0]), static_cast<Real>(vector[1]), static_cast<Real>(vector[2])};
    };
    const Identity& identity = atoms.identity(first + n);
    Xyz position = atoms.position(first + n);
    Int3 image = identity.image;
    box.wrap(position, image);
    packed[n] = {identity.index, rounded(position), rounded(atoms.velocity(first + n)), image};
  }
};

}  // namespace a2::md
