#include "solver/md/case/separations.hpp"

#include <fmt/core.h>

#include "kernels/md/bonded/bonded_partners.hpp"

namespace a2::md {
namespace {

std::string name_atoms(const System& system, Index first, Index second) {
  return fmt::format("atoms {} and {}", system.atom(std::min(first, second)).id,
                     system.atom(std::max(first, second)).id);
}

void check_atom(io::CaseFile& file, const MdCase& md, Index atom) {
  constexpr double most_strain_of_a_constraint = 0.2;
  const MolecularTopology& topology = md.topology;
  const TopologyTemplate& own = topology.template_of(atom);
  const auto position = [&](int slot) { return md.system.atom(topology.partner(atom, slot)).position; };
  const Box box = md.system.box();
  const auto distance = [&](int from, int to) { return norm(box.minimum_image(position(to) - position(from))); };
  const bool is_thin = is_thin_for_terms(md, box);
  const auto seen_from_atom = [&](int slot) { return box.minimum_image(position(slot) - position(0)); };
  const auto describe = [&](int from, int to) {
    return fmt::format("{} start {:.4g} apart",
                       name_atoms(md.system, topology.partner(atom, from), topology.partner(atom, to)),
                       distance(from, to));
  };

  const ConstraintCluster& cluster = topology.constraint_clusters[own.constraint_cluster];
  for (int c = 0; c < cluster.constraints(); ++c) {
    const int from = c < cluster.outer_atoms ? 0 : cluster.slots[0];
    const int to = cluster.slots[std::min(c, cluster.outer_atoms - 1)];
    if (std::abs(distance(from, to) / cluster.lengths[c] - 1) > most_strain_of_a_constraint) {
      file.complain("constraints", fmt::format("{}, which is over 20% from the {:.4g} that their constraint asks for",
                                               describe(from, to), cluster.lengths[c]));
    }
  }
  for (const BondedTerm& term : std::span(topology.terms).subspan(own.first_term, own.terms)) {
    const BondedParameters& parameters = topology.parameters[term.parameters];
    if (const auto* const fene = std::get_if<FeneBond>(std::get_if<BondStyle>(&parameters));
        fene != nullptr && distance(0, term.slots[1]) >= fene->r0) {
      file.complain("bond",
                    fmt::format("{}, and their FENE bond has an r0 of {:g}", describe(0, term.slots[1]), fene->r0));
    }
    if (is_thin && !std::holds_alternative<ScaledPair>(parameters) && spans_half_the_box(term, box, seen_from_atom))
      file.complain("system", describe_overlong_term(md, atom));
  }
  for (int slot = 1; slot < own.partners && file.is_sound(); ++slot) {
    if (!topology.partners[own.first_partner + slot].is_needed || distance(0, slot) < md.partner_range) continue;
    file.complain(
        "md.ghost_range",
        fmt::format("{} and share a bonded term, but ghosts reach only {:.4g}. If that is meant, raise this key",
                    describe(0, slot), md.partner_range));
  }
}

}  // namespace

std::string describe_separation(const MdCase& md, Index first, Index second) {
  const bool is_fene = md.force_field.bonded[io::term::bond].name == "fene" && md.partner_range >= md.topology.reach;
  return fmt::format("{} share a bonded term, and have moved further apart than the ghost range of {:.4g}. {}",
                     name_atoms(md.system, first, second), md.partner_range,
                     is_fene ? "A FENE bond has broken, so time.dt is likely too long."
                             : "If that is meant, raise md.ghost_range; otherwise time.dt is likely too long.");
}

std::string describe_thinness(const MdCase& md, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.is_periodic(axis) || box.length(axis) > 2 * md.topology.longest_bond) continue;
    return fmt::format("the box is {:.4g} long in {}, and must be over twice the {:.4g} that a bond may reach",
                       box.length(axis), "xyz"[axis], md.topology.longest_bond);
  }
  return {};
}

bool is_thin_for_terms(const MdCase& md, const Box& box) {
  return std::ranges::min(box.lengths()) <= 2 * md.topology.reach;
}

std::string describe_overlong_term(const MdCase& md, Index atom) {
  return fmt::format(
      "a bonded term of atom {} spans over half the box, where one image of an atom cannot be told from another. Use a "
      "larger box, as system.replicate makes",
      md.system.atom(atom).id);
}

void check_separations(io::CaseFile& file, const MdCase& md) {
  if (const std::string problem = describe_thinness(md, md.system.box()); !problem.empty())
    file.complain("system", problem);
  for (Index atom = 0; atom < std::ssize(md.topology.template_in_cell) && file.is_sound(); ++atom)
    check_atom(file, md, atom);
}

}  // namespace a2::md
