// The integrator's passes over the atoms, for a system with constraints. A constraint cluster lives whole on its
// centre's rank, and the centre's call does the work for all of it, so constraints need no exchange.
#pragma once

#include "kernels/md/analysis/tally.hpp"
#include "kernels/md/bonded/topology_templates.hpp"
#include "kernels/md/constraints/constraint_solver.hpp"
#include "kernels/md/integrate/velocity_verlet.hpp"

namespace a2::md {

/// The atoms of one constraint cluster, centre first, and a solver for their present positions.
template <int size, bool is_triangle>
struct ConstrainedAtoms {
  using Solver = ConstraintSolver<size, is_triangle>;
  std::array<int, size> indices;
  Solver solver;

  A2_FORMULA ConstrainedAtoms(const BondedView& bonded, Index centre, const ConstraintCluster& cluster) {
    const Atoms& atoms = bonded.atoms();
    A2_UNROLLED
    for (int a = 0; a < size; ++a) {
      indices[a] = a == 0 ? static_cast<int>(centre) : bonded.partner_index(centre, cluster.slots[a - 1]);
      solver.inverse_masses[a] = 1 / atoms.mass(indices[a]);
    }
    A2_UNROLLED
    for (int c = 0; c < Solver::constraints; ++c) solver.lengths[c] = cluster.lengths[c];
    solver.bonds = Solver::across_bonds(load(atoms.columns.position));
  }

  /// Reads these atoms' vectors from a per-atom array.
  A2_FORMULA std::array<Xyz, size> load(const Xyz* values) const {
    std::array<Xyz, size> own;
    A2_UNROLLED
    for (int a = 0; a < size; ++a) own[a] = values[indices[a]];
    return own;
  }

  /// Writes these atoms' vectors to a per-atom array.
  A2_FORMULA void store(const std::array<Xyz, size>& own, Xyz* values) const {
    A2_UNROLLED
    for (int a = 0; a < size; ++a) values[indices[a]] = own[a];
  }
};

/// The shapes of cluster that a kernel has code for. Water alone needs far fewer registers than them all.
enum class ClusterShapes : std::uint8_t { triangles, all };

/// A functor for each of `BondedView::centres`. It calls `Work::of_cluster` for the centre of a constraint cluster, and
/// `Work::of_free_atom` for an unconstrained atom. Each shape of cluster has its own code, to stay in registers.
template <class Work, ClusterShapes shapes = ClusterShapes::all>
struct ForConstraintClusters {
  static constexpr Combine how = Work::how;
  static constexpr int threads_per_block = 64;
  BondedView bonded;
  Work work;

  A2_FORMULA auto operator()(Index place) const { return at_centre(bonded.centres[place]); }

  A2_FORMULA auto at_centre(Index n) const -> decltype(work.of_free_atom(bonded.atoms(), n)) {
    const Atoms& atoms = bonded.atoms();
    const ConstraintCluster& cluster = bonded.constraint_clusters[bonded.template_of(n).constraint_cluster];
    if (cluster.is_triangle) return work.of_cluster(atoms, ConstrainedAtoms<3, true>(bonded, n, cluster));
    if constexpr (shapes == ClusterShapes::all) {
      if (cluster.outer_atoms == 1) return work.of_cluster(atoms, ConstrainedAtoms<2, false>(bonded, n, cluster));
      if (cluster.outer_atoms == 2) return work.of_cluster(atoms, ConstrainedAtoms<3, false>(bonded, n, cluster));
      if (cluster.outer_atoms == 3) return work.of_cluster(atoms, ConstrainedAtoms<4, false>(bonded, n, cluster));
      if (cluster.outer_atoms == 4) return work.of_cluster(atoms, ConstrainedAtoms<5, false>(bonded, n, cluster));
    }
    return work.of_free_atom(atoms, n);
  }
};

/// The array in which displacements wait between `ProposeMoves` and `MoveConstrained`. It is that of the forces, which
/// the proposal has used up and the new positions will replace.
A2_FORMULA Xyz* proposed_displacements(const Atoms& atoms) { return atoms.forces; }

/// Gives each atom its unconstrained new velocity and proposed displacement, as a functor for each atom.
template <class Mover>
struct ProposeMoves {
  Mover mover;

  A2_FORMULA void operator()(Index n) const {
    const Move move = mover(n);
    mover.atoms.velocity(n) = move.velocity;
    proposed_displacements(mover.atoms)[n] = move.displacement;
  }
};

/// Makes the proposed moves, corrected by SHAKE or SETTLE.
struct MoveConstrained {
  static constexpr Combine how = Combine::maximum;
  const MdControls* controls;
  double inverse_dt;  ///< Turns a position's correction into its velocity's. 0 leaves the velocities alone.

  A2_FORMULA SquaredMoves of_free_atom(const Atoms& atoms, Index n) const {
    return move_atom(atoms, *controls, n, {proposed_displacements(atoms)[n], atoms.velocity(n)});
  }

  template <int size, bool is_triangle>
  A2_FORMULA SquaredMoves of_cluster(const Atoms& atoms, const ConstrainedAtoms<size, is_triangle>& cluster) const {
    const std::array<Xyz, size> proposed = cluster.load(proposed_displacements(atoms));
    // Positions are taken from the centre's old one, about which the barostat stretches the cluster too.
    std::array<Xyz, size> unconstrained = proposed;
    A2_UNROLLED
    for (int a = 1; a < size; ++a)
      unconstrained[a] = unconstrained[a] + controls->stretch * cluster.solver.bonds[a - 1];
    std::array<Xyz, size> constrained = unconstrained;
    cluster.solver.constrain_positions(constrained);
    DoublesOf<SquaredMoves> most{};
    A2_UNROLLED
    for (int a = 0; a < size; ++a) {
      const Xyz correction = constrained[a] - unconstrained[a];
      const int n = cluster.indices[a];
      const Move move{proposed[a] + correction, atoms.velocity(n) + inverse_dt * correction};
      combine_into(how, most, move_atom(atoms, *controls, n, move));
    }
    return std::bit_cast<SquaredMoves>(most);
  }
};

/// The second half kick of velocity Verlet, followed by RATTLE. It sums the kinetic tensor and the constraint virial.
struct KickConstrained {
  static constexpr Combine how = Combine::sum;
  double dt;
  bool rattles;  ///< False for velocities that already meet the constraints, which RATTLE would change by round-off.
  Thermo thermo;

  A2_FORMULA VelocitySums of_free_atom(const Atoms& atoms, Index n) const { return {HalfKick{atoms, dt}(n), {}}; }

  template <int size, bool is_triangle>
  A2_FORMULA VelocitySums of_cluster(const Atoms& atoms, const ConstrainedAtoms<size, is_triangle>& cluster) const {
    std::array<Xyz, size> velocities = cluster.load(atoms.columns.velocity);
    std::array<Xyz, size> accelerations = cluster.load(atoms.forces);
    A2_UNROLLED
    for (int a = 0; a < size; ++a) {
      accelerations[a] = cluster.solver.inverse_masses[a] * accelerations[a];
      velocities[a] = velocities[a] + dt / 2 * accelerations[a];
    }
    if (rattles) cluster.solver.rattle(velocities);
    cluster.store(velocities, atoms.columns.velocity);
    VelocitySums sums{};
    if (thermo == Thermo::skipped) return sums;
    A2_UNROLLED
    for (int a = 0; a < size; ++a)
      add_outer_product(sums.kinetic.data(), atoms.mass(cluster.indices[a]) * velocities[a], velocities[a]);
    cluster.solver.add_virial(sums.constraint_virial, velocities, accelerations);
    return sums;
  }
};

/// Projects the constraints out of the forces, for the minimiser, whose atoms all have one mass. It sums nothing.
struct ConstrainForces {
  static constexpr Combine how = Combine::sum;
  struct Nothing {};

  A2_FORMULA static Nothing of_free_atom(const Atoms& /*atoms*/, Index /*n*/) { return {}; }

  template <int size, bool is_triangle>
  A2_FORMULA static Nothing of_cluster(const Atoms& atoms, ConstrainedAtoms<size, is_triangle> cluster) {
    for (double& inverse_mass : cluster.solver.inverse_masses) inverse_mass = 1;
    std::array<Xyz, size> forces = cluster.load(atoms.forces);
    cluster.solver.rattle(forces);
    cluster.store(forces, atoms.forces);
    return {};
  }
};

/// Takes away the forces on driven atoms, but for the part that their constraints bear. That moves nothing, and its
/// virial belongs in the pressure.
struct HoldDrivenAtoms {
  static constexpr Combine how = Combine::sum;

  A2_FORMULA static void of_free_atom(const Atoms& atoms, Index n) {
    atoms.forces[n] = atoms.rules.free_part(atoms.groups(n), atoms.forces[n]);
  }

  template <int size, bool is_triangle>
  A2_FORMULA static void of_cluster(const Atoms& atoms, const ConstrainedAtoms<size, is_triangle>& cluster) {
    if (atoms.rules.free_part(atoms.groups(cluster.indices[0]), {1, 1, 1})[0] != 0) return;
    std::array<Xyz, size> opposed = cluster.load(atoms.forces);
    A2_UNROLLED
    for (int a = 0; a < size; ++a) opposed[a] = -cluster.solver.inverse_masses[a] * opposed[a];
    cluster.store(cluster.solver.forces({}, opposed), atoms.forces);
  }
};

/// Finds one atom's degrees of freedom along each axis: the part of a push that its constraints leave to it.
struct FreedomOfAtom {
  static constexpr Combine how = Combine::sum;

  Index atom;

  A2_FORMULA static Xyz of_free_atom(const Atoms& /*atoms*/, Index /*n*/) { return {1, 1, 1}; }

  template <int size, bool is_triangle>
  A2_FORMULA Xyz of_cluster(const Atoms& /*atoms*/, const ConstrainedAtoms<size, is_triangle>& cluster) const {
    int own = 0;
    for (int a = 1; a < size; ++a) own = cluster.indices[a] == atom ? a : own;
    Xyz freedom{};
    for (int axis = 0; axis < 3; ++axis) {
      std::array<Xyz, size> velocities{};
      velocities[own][axis] = 1;
      cluster.solver.rattle(velocities);
      freedom[axis] = velocities[own][axis];
    }
    return freedom;
  }
};

/// The share of k T that m v^2 has in equilibrium, along each axis, for an atom that may be constrained or driven.
A2_FORMULA Xyz degrees_of_freedom_of(const BondedView& bonded, Index n) {
  const Atoms& atoms = bonded.atoms();
  const ForConstraintClusters<FreedomOfAtom> in_cluster{bonded, {n}};
  const Xyz unconstrained =
      atoms.constraint_centres != nullptr ? in_cluster.at_centre(atoms.constraint_centre(n)) : Xyz{1, 1, 1};
  return atoms.rules.free_part(atoms.groups(n), unconstrained);
}

/// Adds the constraints' virial to the atoms' tallies. It sums nothing.
struct TallyConstraints {
  static constexpr Combine how = Combine::sum;

  TallyRequest request;

  A2_FORMULA static void of_free_atom(const Atoms& /*atoms*/, Index /*n*/) {}

  template <int size, bool is_triangle>
  A2_FORMULA void of_cluster(const Atoms& atoms, const ConstrainedAtoms<size, is_triangle>& cluster) const {
    std::array<Xyz, size> accelerations = cluster.load(atoms.forces);
    for (int a = 0; a < size; ++a) accelerations[a] = cluster.solver.inverse_masses[a] * accelerations[a];
    const std::array<Xyz, size> forces = cluster.solver.forces(cluster.load(atoms.columns.velocity), accelerations);
    const std::array<Xyz, size> positions = cluster.load(atoms.columns.position);
    for (int a = 0; a < size; ++a) {
      add_weighted(request.tallies[cluster.indices[a]], 1.0,
                   share_of_term(request.partition, 0, positions, forces, size, a));
    }
  }
};

/// Finds the largest relative error in a constrained length.
struct ConstraintError {
  static constexpr Combine how = Combine::maximum;

  A2_FORMULA static double of_free_atom(const Atoms& /*atoms*/, Index /*n*/) { return 0; }

  template <int size, bool is_triangle>
  A2_FORMULA static double of_cluster(const Atoms& /*atoms*/, const ConstrainedAtoms<size, is_triangle>& cluster) {
    const ConstraintSolver<size, is_triangle>& solver = cluster.solver;
    double most = 0;
    A2_UNROLLED
    for (int c = 0; c < ConstraintSolver<size, is_triangle>::constraints; ++c)
      most = combine(how, most, std::fabs(norm(solver.bonds[c]) / solver.lengths[c] - 1));
    return most;
  }
};

}  // namespace a2::md
