// Changes of the box that are not the barostat's, and what they ask of each atom.
#pragma once

#include "kernels/md/atoms/atoms.hpp"
#include "kernels/md/integrate/controls.hpp"

namespace a2::md {

/// Deforms the box before a move of the atoms, which carries them along: a functor for one thread.
struct DeformBox {
  MdControls* controls;
  UpperTriangular stretch;

  A2_FORMULA void operator()(Index /*thread*/) const {
    controls->extended.deform(stretch);
    controls->displacement.note_box(controls->extended.box);
    controls->stretch = stretch;
  }
};

/// Carries each atom along with a deformation of any size, between steps.
struct DeformPositions {
  Atoms atoms;
  Xyz centre;
  UpperTriangular stretch;

  A2_FORMULA void operator()(Index n) const { atoms.position(n) = centre + stretch * (atoms.position(n) - centre); }
};

/// Counts each atom's image flags in the edges of a box that has flipped.
struct FlipImages {
  Atoms atoms;
  UpperTriangular inverse_flip;

  A2_FORMULA void operator()(Index n) const {
    Int3& image = atoms.identity(n).image;
    const Xyz flipped = inverse_flip * as_real(image);
    for (int axis = 0; axis < 3; ++axis) image[axis] = static_cast<int>(flipped[axis]);
  }
};

}  // namespace a2::md
