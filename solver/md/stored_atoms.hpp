// Atoms on the hosts in the order of their ids, each rank with an even share: the form in which files take them.
#pragma once

#include "io/shared_array.hpp"
#include "solver/md/md_solver.hpp"

namespace a2 {

class StoredAtoms {
 public:
  /// All zero, to be filled from a checkpoint.
  StoredAtoms(const Communicator& ranks, const MdCase& md);

  /// Collective. The solver must have settled. Positions are wrapped into the box.
  void take_from(const MdSolver& solver);
  void give_to(MdSolver& solver, const Extended& extended) const;

  std::vector<SharedArray> arrays();

  /// Collective. On the root, shows `visit` all ranks' atoms a batch at a time.
  void stream_to_root(const std::function<void(std::span<const AtomRecord>)>& visit) const;

 private:
  struct Atom {
    Xyz position, velocity, force, image, origin;
  };

  Range share_of(int rank) const { return even_share(md_.system.count(), ranks_.size(), rank); }
  AtomRecord record(Index n) const;
  SharedArray vectors(const std::string& name, Xyz Atom::*member, Precision precision = Precision::full);
  SharedArray labels(const std::string& name, Index (*label)(const AtomRecord&)) const;

  const Communicator& ranks_;
  const MdCase& md_;
  Range share_;
  std::vector<Atom> atoms_;
};

/// Loads the case's own atoms. Collective.
void load_system(MdSolver& solver, const System& system);

}  // namespace a2
