// The scalars of an MD step. They live on the device, so that the host need not wait for them.
#pragma once

#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/integrate/ensemble.hpp"
#include "kernels/md/integrate/sums.hpp"
#include "kernels/md/neighbours/displacement_check.hpp"

namespace a2::md {

inline constexpr int nose_hoover_chain_length = 3;

/// The variables of the extended system: all of a run's state but its atoms.
struct ExtendedState {
  Box box;
  std::array<double, nose_hoover_chain_length> chain_rates{};  ///< The velocities of the Nose-Hoover thermostats.
  UpperTriangular piston_rates{};  ///< The velocity gradient that the barostat gives the box.
  UpperTriangular driven_rates{};  ///< The velocity gradient that a given rate of strain adds in this step.
  UpperTriangular deformation = UpperTriangular::identity();  ///< All that the box has had. A flip is none.
  UpperTriangular unstrained = UpperTriangular::identity();   ///< The `deformation` from which strain is counted.
  Xyz indenter{};                                             ///< The indenter's centre.

  /// The deformation gradient: the identity plus the engineering strain.
  A2_FORMULA UpperTriangular gradient() const { return deformation / unstrained; }

  A2_FORMULA void deform(const UpperTriangular& stretch) {
    box = box.deformed(stretch);
    deformation = stretch * deformation;
  }

  /// The deformation that makes the given components of the strain what they were at `before`, plus `times` their
  /// values.
  A2_FORMULA UpperTriangular stretch_for(const GivenStrain& given, const UpperTriangular& before, double times) const {
    const UpperTriangular now = gradient();
    UpperTriangular wanted = now;
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) wanted[c] = given.is_given[c] ? before[c] + times * given.values[c] : now[c];
    return wanted / now;
  }
};

/// The scalars that the kernels of a step read and write.
struct MdControls {
  ExtendedState extended;
  /// What the thermostat and the box's motion do to velocities in this half of the step.
  UpperTriangular velocity_scale = UpperTriangular::identity();
  /// The same outside the Nose-Hoover thermostat's group.
  UpperTriangular other_velocity_scale = UpperTriangular::identity();
  UpperTriangular stretch = UpperTriangular::identity();  ///< The box's deformation in this step.

  Tensor<double> other_kinetic{};  ///< The sum of m v v outside that group, which `velocity_sums` then leave out.
  VelocitySums velocity_sums{};
  Energies energies{};

  DisplacementCheck displacement;
  bool has_left_embedding_table =
      false;                          ///< Some atom of this rank has had a density beyond the EAM potential's table.
  bool has_too_many_bonds = false;    ///< Some atom of this rank has had more neighbours than a many-body site holds.
  bool has_driven_into_wall = false;  ///< Some atom of this rank has met a wall along an axis on which it is driven.
  std::array<Xyz, most_groups> group_forces{};  ///< This rank's part of the force on each group, with `energies`.

  A2_FORMULA double kinetic(int component) const { return velocity_sums.kinetic[component] + other_kinetic[component]; }
  A2_FORMULA double virial(int component) const {
    return energies.virial(component) + velocity_sums.constraint_virial[component];
  }
};

/// Makes one of the `DisplacementCheck`'s decisions: a functor for one thread.
struct RebuildCheck {
  enum class Kind : std::uint8_t { decide, forecast, verify };

  MdControls* controls;
  ListRanges ranges;
  Kind kind;

  A2_FORMULA void operator()(Index /*thread*/) const {
    DisplacementCheck& check = controls->displacement;
    const UpperTriangular stretch = controls->stretch;
    if (kind == Kind::decide) check.decide(ranges, stretch);
    if (kind == Kind::forecast) check.forecast(ranges, stretch);
    if (kind == Kind::verify) check.verify(ranges, stretch);
  }
};

/// Restarts the displacement check when the neighbour lists are built: a functor for one thread.
struct ResetDisplacements {
  MdControls* controls;
  ListRanges ranges;
  ListLimits limits;

  A2_FORMULA void operator()(Index /*thread*/) const {
    controls->displacement = DisplacementCheck::of_new_lists(controls->extended.box, ranges, limits);
  }
};

}  // namespace a2::md
