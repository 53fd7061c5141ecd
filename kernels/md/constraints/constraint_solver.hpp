// Solves the distance constraints of one cluster: for positions by SHAKE (Ryckaert et al., J. Comput. Phys. 23, 327,
// 1977) or SETTLE (Miyamoto and Kollman, J. Comput. Chem. 13, 952, 1992), and for velocities by RATTLE (Andersen,
// J. Comput. Phys. 52, 24, 1983). A constraint force acts along its bond, equally and oppositely on the two ends, so it
// conserves momentum and angular momentum.
#pragma once

#include <limits>

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

/// Solves a small linear system by Gauss-Jordan elimination. Constraint matrices are nearly positive definite, so they
/// need no pivoting.
template <std::size_t size>
A2_FORMULA std::array<double, size> solve_small(std::array<std::array<double, size>, size> matrix,
                                                std::array<double, size> values) {
  A2_UNROLLED
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    matrix[pivot][pivot] = 1 / matrix[pivot][pivot];
    A2_UNROLLED
    for (std::size_t row = 0; row < size; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] * matrix[pivot][pivot];
      A2_UNROLLED
      for (std::size_t column = pivot + 1; column < size; ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      values[row] -= factor * values[pivot];
    }
  }
  A2_UNROLLED
  for (std::size_t row = 0; row < size; ++row) values[row] *= matrix[row][row];
  return values;
}

/// A cluster's constraints, in its present geometry. Atom 0, the centre, is constrained to each of the others. A
/// triangle also constrains atoms 1 and 2, which must have the same mass and the same distance from the centre.
template <int size, bool is_triangle>
struct ConstraintSolver {
  static constexpr int constraints = is_triangle ? 3 : size - 1;
  using AtomVectors = std::array<Xyz, size>;
  using BondScalars = std::array<double, constraints>;
  using BondVectors = std::array<Xyz, constraints>;

  std::array<double, size> inverse_masses;
  BondScalars lengths;
  BondVectors bonds;  ///< The present vector from each constraint's start to its end.

  /// The atom at which constraint c starts.
  A2_FORMULA static constexpr int start(int c) { return is_triangle && c == 2 ? 1 : 0; }

  /// The atom at which constraint c ends.
  A2_FORMULA static constexpr int end(int c) { return is_triangle && c == 2 ? 2 : c + 1; }

  /// For each constraint, the value at its end less that at its start.
  A2_FORMULA static BondVectors across_bonds(const AtomVectors& values) {
    BondVectors differences;
    A2_UNROLLED
    for (int c = 0; c < constraints; ++c) differences[c] = values[end(c)] - values[start(c)];
    return differences;
  }

  /// RATTLE, solved directly: removes from the velocities whatever would change a constrained length.
  A2_FORMULA void rattle(AtomVectors& velocities) const {
    const BondVectors relative = across_bonds(velocities);
    BondScalars wanted;
    A2_UNROLLED
    for (int c = 0; c < constraints; ++c) wanted[c] = -dot(bonds[c], relative[c]);
    apply(multipliers_for(bonds, wanted), velocities);
  }

  /// Adds the virial of the constraint forces.
  A2_FORMULA void add_virial(Tensor<double>& virial, const AtomVectors& velocities,
                             const AtomVectors& accelerations) const {
    const BondScalars multipliers = multipliers_of_forces(velocities, accelerations);
    A2_UNROLLED
    for (int c = 0; c < constraints; ++c) add_outer_product(virial.data(), bonds[c], multipliers[c] * bonds[c]);
  }

  /// The constraint force on each atom.
  A2_FORMULA AtomVectors forces(const AtomVectors& velocities, const AtomVectors& accelerations) const {
    AtomVectors added{};
    apply(multipliers_of_forces(velocities, accelerations), added);
    for (int a = 0; a < size; ++a) added[a] = 1 / inverse_masses[a] * added[a];
    return added;
  }

  /// Corrects the positions that an unconstrained step would reach. They become NaN if no correction will do.
  A2_FORMULA void constrain_positions(AtomVectors& positions) const {
    if constexpr (is_triangle) {
      settle(positions);
    } else {
      shake(positions);
    }
  }

  /// SHAKE, by Newton's method on all of the cluster's constraints at once.
  A2_FORMULA void shake(AtomVectors& positions) const {
    constexpr int most_iterations = 30;
    constexpr double last_error = 1e-7;  // The iteration that follows squares it.
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      const BondVectors reached = across_bonds(positions);
      BondScalars wanted;
      bool is_last = true;
      A2_UNROLLED
      for (int c = 0; c < constraints; ++c) {
        const double squared = lengths[c] * lengths[c];
        wanted[c] = (squared - dot(reached[c], reached[c])) / 2;
        is_last = is_last && std::fabs(wanted[c]) < last_error * squared;
      }
      apply(multipliers_for(reached, wanted), positions);
      if (is_last) return;
    }
    positions[0][0] = positions[1][0] = std::numeric_limits<double>::quiet_NaN();
  }

  /// SETTLE: SHAKE's answer for a triangle, in closed form. The constraint forces lie in the old plane, so the atoms'
  /// heights above it fix the new triangle's pitch and roll, and the angular momentum about its normal fixes the yaw.
  A2_FORMULA void settle(AtomVectors& positions) const {
    // Each outer atom's share of the mass, and the triangle's shape about its centre of mass.
    const double outer_share = inverse_masses[0] / (2 * inverse_masses[0] + inverse_masses[1]);
    const double half_base = lengths[2] / 2;
    const double height = std::sqrt(lengths[0] * lengths[0] - half_base * half_base);
    const double to_apex = 2 * outer_share * height;
    const Xyz centre = (1 - 2 * outer_share) * positions[0] + outer_share * (positions[1] + positions[2]);

    // A frame whose z is the old plane's normal, and whose y-z plane holds the new apex.
    const auto direction = [](const Xyz& vector) { return 1 / norm(vector) * vector; };
    const Xyz z = direction(cross(bonds[0], bonds[1]));
    const Xyz x = direction(cross(positions[0] - centre, z));
    const Xyz y = cross(z, x);
    const auto in_frame = [&](const Xyz& vector) { return Xyz{dot(vector, x), dot(vector, y), dot(vector, z)}; };
    const Xyz old_left = in_frame(bonds[0]);
    const Xyz old_right = in_frame(bonds[1]);
    const Xyz left = in_frame(positions[1] - centre);
    const Xyz right = in_frame(positions[2] - centre);
    const double apex_z = dot(positions[0] - centre, z);

    const auto cosine_from = [](double sine) { return std::sqrt(1 - sine * sine); };
    const double sin_pitch = apex_z / to_apex;
    const double cos_pitch = cosine_from(sin_pitch);
    const double sin_roll = (left[2] - right[2]) / (2 * half_base * cos_pitch);
    const double right_x = half_base * cosine_from(sin_roll);
    const double left_y = (to_apex - height) * cos_pitch - half_base * sin_roll * sin_pitch;
    const double right_y = (to_apex - height) * cos_pitch + half_base * sin_roll * sin_pitch;

    // along sin(yaw) + across cos(yaw) = moment
    const double along = right_x * (old_right[0] - old_left[0]) + old_left[1] * left_y + old_right[1] * right_y;
    const double across = right_x * (old_left[1] - old_right[1]) + old_left[0] * left_y + old_right[0] * right_y;
    const double moment = cross(old_left, left)[2] + cross(old_right, right)[2];
    const double squared = along * along + across * across;
    const double sin_yaw = (along * moment - across * std::sqrt(squared - moment * moment)) / squared;
    const double cos_yaw = cosine_from(sin_yaw);

    const auto place = [&](double at_x, double at_y, double at_z) {
      return centre + (at_x * cos_yaw - at_y * sin_yaw) * x + (at_x * sin_yaw + at_y * cos_yaw) * y + at_z * z;
    };
    positions = {place(0, to_apex * cos_pitch, apex_z), place(-right_x, left_y, left[2]),
                 place(right_x, right_y, right[2])};
  }

 private:
  /// How far a unit multiplier of constraint `acting` moves the end of constraint c, relative to its start.
  A2_FORMULA double coupling(int c, int acting) const {
    const auto of_atom = [&](int atom) {
      return (atom == end(acting) ? inverse_masses[atom] : 0) - (atom == start(acting) ? inverse_masses[atom] : 0);
    };
    return of_atom(end(c)) - of_atom(start(c));
  }

  /// The Lagrange multipliers that change each bond vector's dot product with its `direction` by `wanted`.
  A2_FORMULA BondScalars multipliers_for(const BondVectors& directions, const BondScalars& wanted) const {
    std::array<BondScalars, constraints> matrix;
    A2_UNROLLED
    for (int c = 0; c < constraints; ++c) {
      A2_UNROLLED
      for (int acting = 0; acting < constraints; ++acting)
        matrix[c][acting] = coupling(c, acting) * dot(directions[c], bonds[acting]);
    }
    return solve_small(matrix, wanted);
  }

  /// The Lagrange multipliers of the constraint forces, which keep the second derivative of each length at zero.
  A2_FORMULA BondScalars multipliers_of_forces(const AtomVectors& velocities, const AtomVectors& accelerations) const {
    const BondVectors rates = across_bonds(velocities);
    const BondVectors unconstrained = across_bonds(accelerations);
    BondScalars wanted;
    A2_UNROLLED
    for (int c = 0; c < constraints; ++c) wanted[c] = -dot(bonds[c], unconstrained[c]) - dot(rates[c], rates[c]);
    return multipliers_for(bonds, wanted);
  }

  /// Adds the corrections that these Lagrange multipliers make to the atoms' positions or velocities.
  A2_FORMULA void apply(const BondScalars& multipliers, AtomVectors& values) const {
    A2_UNROLLED
    for (int c = 0; c < constraints; ++c) {
      values[end(c)] = values[end(c)] + multipliers[c] * inverse_masses[end(c)] * bonds[c];
      values[start(c)] = values[start(c)] - multipliers[c] * inverse_masses[start(c)] * bonds[c];
    }
  }
};

}  // namespace a2::md
