// Ghost atoms: the copies that a rank keeps of atoms, and periodic images of atoms, within range of its brick.
#pragma once

#include "kernels/md/atoms/atoms.hpp"

namespace a2::md {

/// A periodic image of an atom that some rank, perhaps this one, needs as a ghost.
struct alignas(8) Image {
  static constexpr int most_periods = 500;

  int atom;
  int x : 10, y : 10, z : 10;  ///< The box lengths from the atom to the image, kept short since every step reads them.

  A2_FORMULA Int3 shift() const { return {x, y, z}; }
  A2_FORMULA Xyz position(const Atoms& atoms, const Box& box) const {
    return box.image_of(atoms.position(atom), shift());
  }
};

/// As much of an `Identity` as a ghost needs.
struct Label {
  std::uint32_t index;
  unsigned type : 8;
  unsigned template_index : 24;
};

A2_FORMULA Label label_of(const Identity& identity) {
  return {static_cast<std::uint32_t>(identity.index), identity.type, identity.template_index};
}

/// A ghost as it is sent between ranks.
struct Ghost {
  Xyz position;
  Label label;
};

/// A rank's ghosts: those that other ranks have sent, and then the images of its own atoms, which need no copy.
struct Ghosts {
  const Ghost* inbox;
  int received;
  const Image* own_images;
  Atoms atoms;
  const Box* box;

  A2_FORMULA const Image& image(Index n) const { return own_images[n - received]; }
  A2_FORMULA Xyz position(Index n) const { return n < received ? inbox[n].position : image(n).position(atoms, *box); }
  A2_FORMULA Label label(Index n) const {
    return n < received ? inbox[n].label : label_of(atoms.identity(image(n).atom));
  }

  /// A `Sorting` leaves no ghost out.
  A2_FORMULA static bool includes(Index /*n*/) { return true; }
};

/// Fills the outbox of the ghost exchange at every step: a functor for each image that goes to another rank.
struct PackGhosts {
  Atoms atoms;
  const Box* box;
  const Image* images;
  Ghost* outbox;

  A2_FORMULA void operator()(Index n) const {
    outbox[n] = {images[n].position(atoms, *box), label_of(atoms.identity(images[n].atom))};
  }
};

}  // namespace a2::md
