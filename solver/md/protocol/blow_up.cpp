#include "solver/md/protocol/blow_up.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/md/integrate/velocity_verlet.hpp"

namespace a2::md {
namespace {

struct FastAtom {
  double squared_move = -1;
  Index index = 0;
  Xyz position{};
};

/// This rank's two fastest atoms, the faster first.
std::array<FastAtom, 2> own_fastest(const MdSolver& solver, const MdCase& md) {
  const Atoms& atoms = solver.atoms();
  const auto fetch = [&](const auto* values) { return download(solver.context().device(), values, atoms.count); };
  const std::vector<Xyz> positions = fetch(atoms.listed_positions);  // The present ones may be NaN.
  const std::vector<Xyz> velocities = fetch(atoms.columns.velocity);
  const std::vector<Identity> identities = fetch(atoms.columns.identity);
  // Once the atoms have moved, the velocities hold all there is to know, and the forces may be overwritten.
  const std::vector<Xyz> forces =
      solver.controls().displacement.has_blown_up ? std::vector<Xyz>(atoms.count) : fetch(atoms.forces);
  const std::vector<double> masses = md.inertias();
  std::array<FastAtom, 2> fastest;
  for (int n = 0; n < atoms.count; ++n) {
    const Identity& identity = identities[n];
    const FastAtom atom{squared_next_move(velocities[n], forces[n], masses[identity.type], solver.stage().dt),
                        identity.index, positions[n]};
    if (atom.squared_move > fastest[1].squared_move) fastest[1] = atom;
    if (atom.squared_move > fastest[0].squared_move) std::swap(fastest[0], fastest[1]);
  }
  return fastest;
}

/// What else in this case gives an atom a force without limit.
std::string other_causes(const MdCase& md) {
  std::string causes;
  if (md.force_field.bonded[io::term::bond].name == "fene") causes += ". A FENE bond that reaches its r0 does this too";
  if (md.potential.tabulated)
    causes += ". Two atoms that come closer than their table begins, or than their formula is finite, do this too";
  if (!md.surfaces.walls.empty()) causes += ". An atom that reaches a Lennard-Jones wall does this too";
  return causes;
}

}  // namespace

std::string describe_blow_up(const MdSolver& solver, const MdCase& md, Index step) {
  if (solver.context().ranks().sum({solver.controls().has_too_many_bonds ? 1 : 0}).front() > 0) {
    return fmt::format(
        "at step {} an atom has over {} neighbours within the cutoff, which is the limit of a many-body "
        "potential. Likely cause: the atoms are far too dense, or the file is in other units.",
        step, most_bonds);
  }
  std::vector<FastAtom> fastest = solver.context().ranks().all_gather_v<FastAtom>(own_fastest(solver, md));
  std::ranges::stable_sort(fastest, std::greater(), &FastAtom::squared_move);
  const auto id = [&](int n) { return md.system.atom(fastest[n].index).id; };
  const std::string who = fastest[1].squared_move < 0
                              ? fmt::format("atom {}", id(0))
                              : fmt::format("atoms {} and {}", std::min(id(0), id(1)), std::max(id(0), id(1)));
  const double move = std::sqrt(fastest[0].squared_move);
  if (solver.controls().displacement.has_blown_up && move <= md.ranges.cutoff) {
    return fmt::format(
        "the box blew up at step {}. Likely cause: a barostat's damping is too short, or its pressure far from the "
        "system's{}.",
        step, solver.stage().deforms() ? ", or deform.rate has crushed the box" : "");
  }
  return fmt::format(
      "the system blew up at step {}: {} would move {} in one step, near ({:.4g}). Likely cause: {}{}.", step, who,
      move < 1e150 ? fmt::format("up to {:.3g}", move) : "without limit", fmt::join(fastest[0].position, ", "),
      step == 0 ? "they overlap. Move them apart, or minimise first"
                : fmt::format("time.dt = {:g} is too long, or atoms began too close together", solver.stage().dt),
      other_causes(md));
}

}  // namespace a2::md
