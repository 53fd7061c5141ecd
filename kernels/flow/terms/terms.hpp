// The one list of the terms that a flow may have besides advection, viscosity and pressure. term.hpp says how to write
// another.
#pragma once

#include "kernels/flow/terms/body_force.hpp"
#include "kernels/flow/terms/buoyancy.hpp"
#include "kernels/flow/terms/coriolis.hpp"
#include "kernels/flow/terms/implicit_z.hpp"
#include "kernels/flow/terms/isotropic_forcing.hpp"
#include "kernels/flow/terms/scalar_transport.hpp"
#include "kernels/flow/terms/solids.hpp"
#include "kernels/flow/terms/subgrid_stress.hpp"
#include "kernels/flow/terms/term_list.hpp"

namespace a2::flow {

/// Terms are set up in this order, and their forces are summed in it.
template <class Real>
using Terms = TermList<Real, UniformForce<Real>, ScalarTransport<Real>, SubgridStress<Real>, ForceField<Real>,
                       Buoyancy<Real>, ImplicitZ<Real>, Coriolis<Real>, IsotropicForcing<Real>, Solids<Real>>;

}  // namespace a2::flow
