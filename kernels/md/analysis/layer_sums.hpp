// Sums over the atoms in each of some equal layers of the box, from which profiles follow.
#pragma once

#include "kernels/device/combine.hpp"
#include "kernels/device/exact_sum.hpp"
#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/constraints/constraints.hpp"

namespace a2::md {

struct LayerSums {
  double atoms;
  double mass;
  double degrees_of_freedom;
  double potential_energy;
  Xyz momentum;
  Tensor<double> kinetic;
  Tensor<double> virial;
};

inline constexpr int layer_columns = std::tuple_size_v<DoublesOf<LayerSums>>;

/// What each atom adds to its layer.
struct LayerParts {
  BondedView bonded;
  const Tally* tallies;
  GroupBits group;  ///< With `all_atoms`, those that are not driven.

  A2_FORMULA LayerSums operator()(Index n) const {
    const Atoms& atoms = bonded.atoms();
    const double free_axes = dot(atoms.rules.free_part(atoms.groups(n), {1, 1, 1}), {1, 1, 1});
    if (group == all_atoms ? free_axes < 3 : (atoms.groups(n) & group) == 0) return {};
    const double freedom = dot(degrees_of_freedom_of(bonded, n), {1, 1, 1});

    const double mass = atoms.mass(n);
    const Xyz v = atoms.velocity(n);
    return {1,
            mass,
            freedom,
            energy_in(tallies[n]),
            mass * v,
            outer_product(mass, v[0], v[1], v[2]),
            virial_in(tallies[n])};
  }
};

/// Finds the largest magnitude in each column, from which the sums' scales follow.
struct LargestLayerParts {
  static constexpr Combine how = Combine::maximum;

  LayerParts parts;

  A2_FORMULA DoublesOf<LayerSums> operator()(Index n) const {
    DoublesOf<LayerSums> values = as_doubles(parts(n));
    for (double& value : values) value = std::fabs(value);
    return values;
  }
};

/// Adds each atom to its layer's row: the `LayerSums` times their scales, and then a count for each type. Constrained
/// atoms add to the first part where their centre is, since their stresses balance only together.
struct AddToLayers {
  LayerParts parts;
  const Box* box;
  int axis;
  int layers;
  int types;  ///< Those that are counted: all, or none.
  DoublesOf<LayerSums> scales;
  ExactSum* sums;

  A2_FORMULA void operator()(Index n) const {
    const Atoms& atoms = parts.bonded.atoms();
    const DoublesOf<LayerSums> values = as_doubles(parts(n));
    if (values[0] == 0) return;
    ExactSum* const row = row_at(atoms.position(atoms.constraint_centre(n)));
    for (int column = 0; column < layer_columns; ++column) row[column].add(scales[column] * values[column]);
    if (types > 0) row_at(atoms.position(n))[layer_columns + atoms.type(n)].add(scales[0]);
  }

  A2_FORMULA ExactSum* row_at(const Xyz& position) const {
    double fraction = box->fraction(axis, position);
    if (box->is_periodic(axis)) fraction -= std::floor(fraction);
    return sums + Index{clamp_to(floor_to_int(fraction * layers), layers)} * (layer_columns + types);
  }
};

/// Reads each sum, and leaves it at zero.
struct TakeSums {
  ExactSum* sums;
  double* values;

  A2_FORMULA void operator()(Index n) const { values[n] = sums[n].take(); }
};

}  // namespace a2::md
