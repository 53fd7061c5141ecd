// Groups of atoms, and what a stage does to them. An atom's groups are bits in one of its columns.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {

using GroupBits = std::uint32_t;

inline constexpr int most_groups = 16;
/// The group that every atom is in.
inline constexpr GroupBits all_atoms = 1;
/// The bit of a case's n-th group.
constexpr GroupBits bit_of_group(std::size_t n) { return GroupBits{2} << n; }

/// A thermostat's target, which goes linearly from one temperature to another and then stays there.
struct TemperatureRamp {
  double from, to;
  Index first_step;
  Index steps;

  A2_FORMULA double in_step(Index step) const {
    const Index taken = step - first_step + 1;
    return std::lerp(from, to, taken < steps ? static_cast<double>(taken) / static_cast<double>(steps) : 1);
  }
};

/// What acts on each atom of one group.
struct GroupRule {
  GroupBits group;

  Axes is_driven;  ///< The axes along which it has `velocity`, whatever the forces.
  Xyz velocity;

  Xyz force;
  Xyz tether;  ///< The stiffness along each axis of a spring to its anchor.

  Axes has_friction;  ///< The axes of a Langevin thermostat.
  double kept;        ///< The part of a velocity that its friction leaves after a step.
  TemperatureRamp ramp;
};

struct GroupRules {
  const GroupRule* rules = nullptr;
  int count = 0;
  GroupBits of_nose_hoover = all_atoms;  ///< The group that a Nose-Hoover thermostat acts on.

  /// Whether any atoms are treated apart from the others.
  bool act() const { return count > 0 || of_nose_hoover != all_atoms; }

  /// Calls `visit(rule)` for each rule of an atom that is in these groups.
  template <class Visit>
  A2_FORMULA void for_each(GroupBits groups, const Visit& visit) const {
    for (int n = 0; n < count; ++n) {
      if ((rules[n].group & groups) != 0) visit(rules[n]);
    }
  }

  /// An atom's vector, with zeros along the axes on which it is driven.
  A2_FORMULA Xyz free_part(GroupBits groups, Xyz vector) const {
    for_each(groups, [&](const GroupRule& rule) {
      for (int axis = 0; axis < 3; ++axis) vector[axis] = rule.is_driven[axis] ? 0 : vector[axis];
    });
    return vector;
  }

  /// An atom's velocity, with that of its rules along the axes on which it is driven.
  A2_FORMULA Xyz driven(GroupBits groups, Xyz velocity) const {
    for_each(groups, [&](const GroupRule& rule) {
      for (int axis = 0; axis < 3; ++axis) velocity[axis] = rule.is_driven[axis] ? rule.velocity[axis] : velocity[axis];
    });
    return velocity;
  }
};

}  // namespace a2::md
