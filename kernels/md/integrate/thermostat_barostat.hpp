// The extended variables of NVT and NPT: a Nose-Hoover chain (Martyna, Klein and Tuckerman, 1992), and the MTK barostat
// (Martyna, Tobias and Klein, 1994) with a Langevin piston (Feller and others, 1995). Each acts for half a step before
// velocity Verlet and half a step after it, in mirrored order.
#pragma once

#include "kernels/md/integrate/controls.hpp"
#include "kernels/md/integrate/ensemble.hpp"
#include "kernels/md/integrate/random.hpp"

namespace a2::md {

/// The operators of a half step. They leave the atoms alone, and gather their factors in `velocity_scale`.
struct CouplingHalfStep {
  Ensemble ensemble;
  ExtendedState extended;
  Tensor<double> kinetic;
  Xyz virial;
  Xyz velocity_scale{1, 1, 1};

  /// Takes a copy of the controls, which a GPU can keep in its registers.
  A2_FORMULA CouplingHalfStep(const MdControls& controls, const Ensemble& of_step)
      : ensemble(of_step),
        extended(controls.extended),
        kinetic(controls.velocity_sums.kinetic),
        virial{controls.virial(0), controls.virial(1), controls.virial(2)} {}

  A2_FORMULA double twice_kinetic(int axis) const {
    return kinetic[axis] * velocity_scale[axis] * velocity_scale[axis];
  }
  A2_FORMULA double twice_kinetic() const { return twice_kinetic(0) + twice_kinetic(1) + twice_kinetic(2); }

  /// Kicks the thermostats from the far end of the chain inwards, scales the velocities, and kicks them outwards again.
  A2_FORMULA void advance_nose_hoover_chain() {
    if (!ensemble.has_nose_hoover()) return;
    auto& rates = extended.chain_rates;
    const double dt = ensemble.dt;
    const double thermal_energy = ensemble.thermal_energy;
    const double outer_mass = thermal_energy * ensemble.nose_hoover_damping * ensemble.nose_hoover_damping;
    const auto mass = [&](int k) { return k == 0 ? ensemble.degrees_of_freedom * outer_mass : outer_mass; };
    const auto kick = [&](int k) {
      const double excess = k == 0 ? twice_kinetic() - ensemble.degrees_of_freedom * thermal_energy
                                   : mass(k - 1) * rates[k - 1] * rates[k - 1] - thermal_energy;
      const double drag = k + 1 < nose_hoover_chain_length ? std::exp(-rates[k + 1] * dt / 8) : 1;
      rates[k] = (rates[k] * drag + excess / mass(k) * dt / 4) * drag;
    };
    A2_UNROLLED
    for (int k = nose_hoover_chain_length - 1; k >= 0; --k) kick(k);
    for (double& scale : velocity_scale) scale *= std::exp(-rates[0] * dt / 2);
    A2_UNROLLED
    for (int k = 0; k < nose_hoover_chain_length; ++k) kick(k);
  }

  A2_FORMULA double strained_axes() const {
    return (ensemble.strained[0] ? 1 : 0) + (ensemble.strained[1] ? 1 : 0) + (ensemble.strained[2] ? 1 : 0);
  }

  /// Accelerates the piston by V (P - P_target), and the MTK term 2 K / N_f.
  A2_FORMULA void kick_piston() {
    if (!ensemble.has_barostat()) return;
    const double volume = extended.box.volume();
    Xyz force{};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      if (!ensemble.strained[axis]) continue;
      force[axis] = twice_kinetic(axis) + virial[axis] + ensemble.tail_virial / volume -
                    ensemble.pressure[axis] * volume + twice_kinetic() / ensemble.degrees_of_freedom;
    }
    const double mean = (force[0] + force[1] + force[2]) / strained_axes();
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      if (!ensemble.strained[axis]) continue;
      extended.strain_rates[axis] +=
          (ensemble.isotropic ? mean : force[axis]) / ensemble.piston_mass() * ensemble.dt / 2;
    }
  }

  /// Slows the atoms as the box expands.
  A2_FORMULA void strain_velocities() {
    const Xyz& rates = extended.strain_rates;
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const double rate = rates[axis] + (rates[0] + rates[1] + rates[2]) / ensemble.degrees_of_freedom;
      velocity_scale[axis] *= std::exp(-rate * ensemble.dt / 2);
    }
  }

  /// Applies a whole step's friction and noise to the piston, which hold it at the temperature.
  A2_FORMULA void thermalise_piston() {
    if (!ensemble.has_barostat()) {
      extended.strain_rates = {};
      return;
    }
    const double kept = std::exp(-ensemble.dt / ensemble.barostat_damping);
    Xyz noise = RandomStream{ensemble.seed, Purpose::piston, ensemble.step}.normals(0);
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      double& rate = extended.strain_rates[axis];
      if (!ensemble.strained[axis]) {
        rate = 0;
        continue;
      }
      const double mass = ensemble.piston_mass() * (ensemble.isotropic ? strained_axes() : 1);
      rate = kept * rate + std::sqrt((1 - kept * kept) * ensemble.thermal_energy / mass) *
                               (ensemble.isotropic ? noise[0] : noise[axis]);
    }
  }
};

/// The half step before `KickAndDrift`, which also scales the box for the whole step: a functor for one thread.
struct CoupleBeforeStep {
  MdControls* controls;
  Ensemble at_build;  ///< The ensemble of the lists' first step.

  A2_FORMULA void operator()(Index /*thread*/) const {
    CouplingHalfStep half(*controls, at_build.after(controls->displacement.age));
    half.thermalise_piston();
    half.advance_nose_hoover_chain();
    half.kick_piston();
    half.strain_velocities();

    Xyz stretch{};
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis) stretch[axis] = std::exp(half.extended.strain_rates[axis] * at_build.dt);
    half.extended.box = half.extended.box.deformed({stretch, {}});
    controls->displacement.note_box(half.extended.box);
    controls->extended = half.extended;
    controls->velocity_scale = half.velocity_scale;
    controls->stretch = stretch;
  }
};

/// The half step after `HalfKick`: a functor for one thread. `ScaleVelocities` must follow.
struct CoupleAfterStep {
  MdControls* controls;
  Ensemble at_build;

  A2_FORMULA void operator()(Index /*thread*/) const {
    CouplingHalfStep half(*controls, at_build.after(controls->displacement.age - 1));  // The age counts this step.
    half.strain_velocities();
    half.kick_piston();
    half.advance_nose_hoover_chain();

    const Xyz& scale = half.velocity_scale;
    Tensor<double> factors = outer_product(1.0, scale[0], scale[1], scale[2]);
    A2_UNROLLED
    for (int component = 0; component < 6; ++component)
      controls->velocity_sums.kinetic[component] = half.kinetic[component] * factors[component];
    controls->extended = half.extended;
    controls->velocity_scale = scale;
  }
};

/// Applies `MdControls::velocity_scale` to each atom.
struct ScaleVelocities {
  Atoms atoms;
  const MdControls* controls;

  A2_FORMULA void operator()(Index n) const {
    for (int axis = 0; axis < 3; ++axis) atoms.velocity(n)[axis] *= controls->velocity_scale[axis];
  }
};

}  // namespace a2::md
