// The reciprocal-space part of Coulomb's law, by smooth particle-mesh Ewald (PME; Essmann et al., J. Chem. Phys. 103,
// 8577, 1995).
#pragma once

#include <memory>

#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/integrate/controls.hpp"
#include "solver/comm/parallel_context.hpp"
#include "solver/md/pme/ewald.hpp"

namespace a2::md {

/// The PME forces on the atoms of a periodic box, or of a slab between one pair of walls. Every call is collective.
///
/// `solve` and `add_forces` come in pairs. On a GPU, work that is queued between them overlaps PME's, and must not move
/// the atoms or the box. Exchanges run in order, so one that is needed before `add_forces` should start before `solve`.
class Pme {
 public:
  virtual ~Pme() = default;

  /// Fits the local grids to a domain that has been rebuilt. Until the next call, each rank's atoms must stay within
  /// `margin` of its brick, as measured in the box of `bricks`. One that does not gets a force of NaN. If that box is
  /// orthogonal, it must stay so.
  virtual void lay_out(const Atoms& atoms, const Bricks& bricks, double margin) = 0;

  /// Spreads the charges and solves for their potential. With `Thermo::summed`, the controls have this rank's share of
  /// the reciprocal-space energy and virial after `add_forces`. That includes the neutralising background and the self
  /// energy, which the pair kernels take back.
  virtual void solve(Thermo thermo) = 0;

  /// Interpolates the potential's gradient at the atoms, and adds to their forces.
  virtual void add_forces() = 0;

  /// Adds each atom's share of the energy and the virial to its tally. That takes seven solves.
  virtual void tally(Tally* tallies) = 0;
};

/// Makes a `Pme`, whose grid is in single precision if `is_mixed`. It reads the box from `controls`, on the device.
std::unique_ptr<Pme> make_pme(comm::ParallelContext& context, const Ewald& ewald, bool is_mixed, MdControls* controls);

}  // namespace a2::md
