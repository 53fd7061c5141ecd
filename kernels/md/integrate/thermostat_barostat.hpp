// The extended variables of a step: a Nose-Hoover chain (Martyna, Klein and Tuckerman, 1992), the MTK barostat
// (Martyna, Tobias and Klein, 1994) with a Langevin piston (Feller and others, 1995), and a given rate of strain by the
// SLLOD equations (Evans and Morriss, 1984). Each acts for half a step before velocity Verlet and half a step after it,
// in mirrored order. Velocities are relative to the motion of the box.
#pragma once

#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/integrate/controls.hpp"
#include "kernels/md/integrate/random.hpp"

namespace a2::md {

/// Some atoms' velocities, as a half step scales them without touching the atoms.
struct ScaledVelocities {
  Tensor<double> kinetic;
  UpperTriangular scale = UpperTriangular::identity();

  A2_FORMULA void multiply_by(const UpperTriangular& factor) {
    kinetic = transformed(kinetic, factor);
    scale = factor * scale;
  }
};

/// The operators of a half step.
struct CouplingHalfStep {
  Ensemble ensemble;
  ExtendedState extended;
  ScaledVelocities thermostatted;
  ScaledVelocities others;
  Tensor<double> virial{};

  /// Takes a copy of the controls, which a GPU can keep in its registers.
  A2_FORMULA CouplingHalfStep(const MdControls& controls, const Ensemble& of_step)
      : ensemble(of_step),
        extended(controls.extended),
        thermostatted{controls.velocity_sums.kinetic},
        others{controls.other_kinetic} {
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) virial[c] = controls.virial(c);
  }

  A2_FORMULA void store(MdControls& controls) const {
    controls.extended = extended;
    controls.velocity_scale = thermostatted.scale;
    controls.other_velocity_scale = others.scale;
  }

  /// Kicks the thermostats from the far end of the chain inwards, scales the velocities, and kicks them outwards again.
  A2_FORMULA void advance_nose_hoover_chain() {
    if (!ensemble.has_nose_hoover()) return;
    auto& rates = extended.chain_rates;
    const double dt = ensemble.dt;
    const double thermal_energy = ensemble.thermal_energy;
    const double outer_mass = thermal_energy * ensemble.nose_hoover_damping * ensemble.nose_hoover_damping;
    const auto on_axes = [&](const Xyz& on, double otherwise) {
      const Axes& axes = ensemble.thermostat_axes;
      return Xyz{axes[0] ? on[0] : otherwise, axes[1] ? on[1] : otherwise, axes[2] ? on[2] : otherwise};
    };
    const auto twice_kinetic = [&] {
      const Tensor<double>& kinetic = thermostatted.kinetic;
      return dot(on_axes({kinetic[0], kinetic[1], kinetic[2]}, 0), {1, 1, 1});
    };
    const auto mass = [&](int k) { return k == 0 ? ensemble.thermostat_freedom * outer_mass : outer_mass; };
    const auto kick = [&](int k) {
      if (k > 0 && !ensemble.has_chain) return;
      const double excess = k == 0 ? twice_kinetic() - ensemble.thermostat_freedom * thermal_energy
                                   : mass(k - 1) * rates[k - 1] * rates[k - 1] - thermal_energy;
      const double drag = k + 1 < nose_hoover_chain_length ? std::exp(-rates[k + 1] * dt / 8) : 1;
      rates[k] = (rates[k] * drag + excess / mass(k) * dt / 4) * drag;
    };
    A2_UNROLLED
    for (int k = nose_hoover_chain_length - 1; k >= 0; --k) kick(k);
    const double factor = std::exp(-rates[0] * dt / 2);
    thermostatted.multiply_by({on_axes({factor, factor, factor}, 1), {}});
    A2_UNROLLED
    for (int k = 0; k < nose_hoover_chain_length; ++k) kick(k);
  }

  /// Accelerates the piston by V (P - P_target), and the MTK term 2 K / N_f.
  A2_FORMULA void kick_piston() {
    if (!ensemble.has_barostat()) return;
    const double volume = extended.box.volume();
    Tensor<double> push{};
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) push[c] = thermostatted.kinetic[c] + others.kinetic[c];
    const double on_each_axis =
        ensemble.tail_virial / volume + (push[0] + push[1] + push[2]) / ensemble.degrees_of_freedom;
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) push[c] += virial[c] + (c < 3 ? on_each_axis : 0);
    const UpperTriangular force = ensemble.cell.forces(push, volume);
    const double per_force = ensemble.dt / 2 / ensemble.piston_mass();
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) extended.piston_rates[c] += force[c] * per_force;
  }

  /// Slows the atoms as the box expands, and turns them as it shears.
  A2_FORMULA void strain_velocities() {
    if (!ensemble.moves_box()) return;
    const UpperTriangular& piston = extended.piston_rates;
    const double mtk = (piston[0] + piston[1] + piston[2]) / ensemble.degrees_of_freedom;
    const UpperTriangular rates{piston.diagonal + extended.driven_rates.diagonal + Xyz{mtk, mtk, mtk},
                                piston.shear + extended.driven_rates.shear};
    const UpperTriangular factor = exponential_of(rates, -ensemble.dt / 2);
    thermostatted.multiply_by(factor);
    others.multiply_by(factor);
  }

  /// Applies a whole step's friction and noise to the piston, which hold it at the temperature.
  A2_FORMULA void thermalise_piston() {
    if (!ensemble.piston_has_friction) return;
    const CellCoupling& cell = ensemble.cell;
    const double kept = std::exp(-ensemble.dt / ensemble.barostat_damping);
    const double variance = (1 - kept * kept) * ensemble.thermal_energy / ensemble.piston_mass();
    const RandomStream stream{ensemble.seed, Purpose::piston, ensemble.step};
    UpperTriangular noise{stream.normals(0), cell.frees_shear() ? stream.normals(1) : Xyz{}};
    const double of_linked = noise[0] * std::sqrt(variance / std::fmax(cell.linked_axes(), 1.0));
    const double spread = std::sqrt(variance);
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) {
      const double kick = c < 3 && cell.are_linked[c] ? of_linked : spread * noise[c];
      extended.piston_rates[c] = cell.is_free[c] ? kept * extended.piston_rates[c] + kick : 0;
    }
  }

  /// Moves the box for the whole step, and returns its deformation.
  A2_FORMULA UpperTriangular deform_box() {
    UpperTriangular stretch = UpperTriangular::identity();
    const UpperTriangular before = ensemble.strain_rate.any() ? extended.gradient() : stretch;
    if (ensemble.has_barostat()) extended.deform(stretch = exponential_of(extended.piston_rates, ensemble.dt));
    if (!ensemble.strain_rate.any()) return stretch;
    const UpperTriangular driven = extended.stretch_for(ensemble.strain_rate, before, ensemble.dt);
    extended.deform(driven);
    A2_UNROLLED
    for (int c = 0; c < 6; ++c) extended.driven_rates[c] = (c < 3 ? std::log(driven[c]) : driven[c]) / ensemble.dt;
    return driven * stretch;
  }
};

/// The half step before `KickAndDrift`, which also moves the box for the whole step: a functor for one thread.
struct CoupleBeforeStep {
  MdControls* controls;
  Ensemble at_build;  ///< The ensemble of the lists' first step.

  A2_FORMULA void operator()(Index /*thread*/) const {
    CouplingHalfStep half(*controls, at_build.after(controls->displacement.age));
    half.thermalise_piston();
    half.advance_nose_hoover_chain();
    half.kick_piston();
    const UpperTriangular stretch = half.deform_box();
    half.strain_velocities();
    if (at_build.moves_box()) controls->displacement.note_box(half.extended.box);
    controls->stretch = stretch;
    half.store(*controls);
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
    controls->velocity_sums.kinetic = half.thermostatted.kinetic;
    controls->other_kinetic = half.others.kinetic;
    half.store(*controls);
  }
};

/// Applies `MdControls::velocity_scale` to each atom.
struct ScaleVelocities {
  Atoms atoms;
  const MdControls* controls;

  A2_FORMULA void operator()(Index n) const {
    Xyz scaled = controls->velocity_scale * atoms.velocity(n);
    for (int axis = 0; axis < 3; ++axis) atoms.velocity(n)[axis] = scaled[axis];
  }
};

}  // namespace a2::md
