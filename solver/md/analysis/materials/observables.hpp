// The measurements of materials: profiles, transport coefficients, and stress against strain.
#pragma once

#include "solver/md/analysis/observable.hpp"

namespace a2::md {

/// Density, velocity, temperature, energy and stress along an axis: the [profile] section.
std::unique_ptr<Observable> make_profile(const MdCase& md);

/// The shear viscosity and the thermal conductivity by the Green-Kubo relations: [viscosity] and [conductivity].
std::unique_ptr<Observable> make_viscosity(const MdCase& md, const Stage& stage);
std::unique_ptr<Observable> make_conductivity(const MdCase& md, const Stage& stage);

/// The stress against the strain, in a stage that deforms at a rate.
std::unique_ptr<Observable> make_stress_strain(const MdCase& md, const Stage& stage);

}  // namespace a2::md
