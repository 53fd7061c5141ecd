// The scalars of an MD step. They live on the device, so that the host need not wait for them.
#pragma once

#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/integrate/sums.hpp"
#include "kernels/md/neighbours/displacement_check.hpp"

namespace a2::md {

inline constexpr int nose_hoover_chain_length = 3;

/// The variables of the extended system: all of a run's state but its atoms.
struct ExtendedState {
  Box box;
  std::array<double, nose_hoover_chain_length> chain_rates;  ///< The velocities of the Nose-Hoover thermostats.
  Xyz strain_rates;                                          ///< The velocities of the barostat's piston.
};

/// The scalars that the kernels of a step read and write.
struct MdControls {
  ExtendedState extended;
  Xyz velocity_scale;  ///< What the thermostat and barostat do to velocities in this half of the step.
  Xyz stretch;         ///< What the barostat does to the box in this step.
  VelocitySums velocity_sums;
  Energies energies;
  DisplacementCheck displacement;
  bool has_left_embedding_table;  ///< Some atom of this rank has had a density beyond the EAM potential's table.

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
    const Xyz stretch = controls->stretch;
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
