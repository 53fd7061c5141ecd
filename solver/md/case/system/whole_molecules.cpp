#include "solver/md/case/system/whole_molecules.hpp"

#include "kernels/md/atoms/bricks.hpp"

namespace a2::md {
namespace {

using Images = Int3;

/// The image of `to` that is nearest to `from`.
Images nearest_image(const Box& box, const Xyz& from, const Xyz& to) {
  const auto [x, y, z] = box.periods_in(from - to);
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

/// A union-find structure of atoms, each set rooted at its first. An atom knows its image flags relative to its
/// parent's.
class Fragments {
 public:
  struct Ancestor {
    int atom;
    Images images;
  };

  explicit Fragments(int atoms) {
    for (int atom = 0; atom < atoms; ++atom) parents_.push_back({atom, {}});
  }

  Ancestor root_of(int atom) {
    Images images{};
    while (parents_[atom].atom != atom) {
      Ancestor& parent = parents_[atom];
      parent = {parents_[parent.atom].atom, parent.images + parents_[parent.atom].images};  // Halves the path.
      images = images + parent.images;
      atom = parent.atom;
    }
    return {atom, images};
  }

  /// Puts `second` so many images from `first`. If they are joined already, returns how far off that is instead.
  Images join(int first, int second, const Images& apart) {
    const Ancestor a = root_of(first);
    const Ancestor b = root_of(second);
    const Images roots_apart = a.images + apart - b.images;
    if (a.atom == b.atom) return roots_apart;
    if (a.atom < b.atom) parents_[b.atom] = {a.atom, roots_apart};
    if (b.atom < a.atom) parents_[a.atom] = {b.atom, Images{} - roots_apart};
    return {};
  }

 private:
  std::vector<Ancestor> parents_;
};

}  // namespace

Bonding make_molecules_whole(io::SystemModel& cell, const Box& box) {
  if (!cell.has_terms()) return {};
  std::vector<io::AtomRecord>& atoms = cell.atoms;
  Fragments fragments(static_cast<int>(atoms.size()));
  const auto join = [&](int a, int b) {
    return fragments.join(a, b, nearest_image(box, atoms[a].position, atoms[b].position));
  };

  Bonding bonding;
  for (const io::TermRecord& bond : cell.bonded[io::term::bond].terms) {
    const Images winding = join(bond.atoms[0], bond.atoms[1]);
    for (int axis = 0; axis < 3; ++axis) {
      if (winding[axis] != 0) bonding.winding_bonds.push_back({{bond.atoms[0], bond.atoms[1]}, axis});
    }
  }
  // Other terms usually lie along bonds, but nothing says that they must.
  for (const io::term::Kind kind : {io::term::angle, io::term::dihedral, io::term::improper}) {
    for (const io::TermRecord& record : cell.bonded[kind].terms) {
      for (int n = 1; n < io::term::atoms_in[kind]; ++n) join(record.atoms[n - 1], record.atoms[n]);
    }
  }
  for (int atom = 0; atom < std::ssize(atoms); ++atom) {
    const auto [first, images] = fragments.root_of(atom);
    atoms[atom].image = atoms[first].image + images;
    bonding.first_in_molecule.push_back(first);
  }
  return bonding;
}

}  // namespace a2::md
