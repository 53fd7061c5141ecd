#include "solver/md/forces/molecules.hpp"

#include <bit>

#include "base/errors.hpp"
#include "kernels/device/reduce.hpp"
#include "kernels/md/bonded/bonded_forces.hpp"
#include "solver/md/case/separations.hpp"

namespace a2::md {
namespace {

/// The buckets of a hash table for this many entries: a power of two, with one or two entries in each.
Index buckets_for(Index entries) { return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(entries))); }

template <class T>
const T* upload(Device& device, const std::vector<T>& table, const Buffer<T>& buffer) {
  if (!table.empty()) device.copy(buffer.data(), table.data(), buffer.bytes());
  return buffer.data();
}

}  // namespace

Molecules::Buffers::Buffers(Allocator& allocator, const MolecularTopology& topology)
    : templates(allocator, "the topology", std::ssize(topology.templates)),
      partners(allocator, "the topology", std::ssize(topology.partners)),
      terms(allocator, "the topology", std::ssize(topology.terms)),
      parameters(allocator, "the topology", std::ssize(topology.parameters)),
      constraint_clusters(allocator, "the topology", std::ssize(topology.constraint_clusters)) {}

void Molecules::Buffers::reserve(Allocator& allocator, const MolecularTopology& topology, Index atoms, Index packed) {
  partner_indices.reserve(allocator, "the atoms' bonded partners", (topology.most_partners - 1) * atoms);
  hash_table.reserve(allocator, "the hash table of atoms", buckets_for(packed) + packed);
  if (topology.constraints == 0) return;
  centres_before.reserve(allocator, "the constraint centres", atoms);
  centres.reserve(allocator, "the constraint centres", atoms);
}

void Molecules::count_memory(MemoryTally& tally, const MolecularTopology& topology, Index atoms, Index ghosts) {
  Buffers buffers(tally, topology);
  if (topology.has_partners()) buffers.reserve(tally, topology, atoms, atoms + ghosts);
}

Molecules::Molecules(comm::ParallelContext& context, const MdCase& md, const Domain& domain, MdControls* controls)
    : context_(context),
      device_(context.device()),
      md_(md),
      domain_(domain),
      controls_(controls),
      buffers_(device_, md.topology),
      view_{.packed = {},
            .templates = upload(device_, md.topology.templates, buffers_.templates),
            .partners = upload(device_, md.topology.partners, buffers_.partners),
            .terms = upload(device_, md.topology.terms, buffers_.terms),
            .parameters = upload(device_, md.topology.parameters, buffers_.parameters),
            .constraint_clusters = upload(device_, md.topology.constraint_clusters, buffers_.constraint_clusters),
            .partner_indices = nullptr,
            .centres = nullptr,
            .centre_count = 0} {
  device_.wait();
}

AtomHashTable Molecules::hash_atoms() {
  const Index entries = view_.packed.layout.count();
  const Index buckets = buckets_for(entries);
  int* const heads = buffers_.hash_table.data();
  const AtomHashTable table{.heads = heads, .next = heads + buckets, .mask = static_cast<std::uint32_t>(buckets - 1)};
  device_.zero(heads, buckets * sizeof(int));
  for_each(device_, entries, HashAtoms{view_.packed, table});
  return table;
}

void Molecules::find_partners(PartnerReport* report) {
  const PackedLayout layout{domain_.atoms().count, domain_.ghost_count()};
  view_.packed = {layout, domain_.atoms(), domain_.ghosts(), domain_.sorted_ghosts().order.data()};
  if (!md_.topology.has_partners()) return;
  const Box& box = domain_.bricks().box;
  if (const std::string problem = describe_thinness(md_, box); !problem.empty()) throw SimulationError(problem + ".");

  buffers_.reserve(device_, md_.topology, layout.atoms, layout.count());
  view_.partner_indices = buffers_.partner_indices.data();
  view_.centres = buffers_.centres.data();
  int* const centres_before = buffers_.centres_before.data();
  reduce(device_, layout.atoms, FindPartners{view_, hash_atoms(), md_.partner_range, centres_before},
         &report->missing_partner);
  if (is_thin_for_terms(md_, box)) {
    reduce(device_, layout.atoms, FindOverlongTerms{view_, box, &report->missing_partner}, &report->overlong_term);
  }
  if (md_.topology.constraints == 0 || layout.atoms == 0) return;
  exclusive_scan(device_, centres_before, layout.atoms);
  for_each(device_, layout.atoms,
           ListCentres{domain_.atoms(), centres_before, buffers_.centres.data(), &report->centres});
}

void Molecules::confirm(const PartnerReport& report) {
  if (!md_.topology.has_partners()) return;
  view_.centre_count = report.centres;
  const std::vector<PartnerReport> of_ranks = context_.ranks().all_gather(report);
  const auto largest = [&](double PartnerReport::*number) {
    return static_cast<Index>(std::ranges::max(of_ranks, {}, number).*number);
  };
  if (const Index number = largest(&PartnerReport::missing_partner); number > 0) {
    const auto [atom, slot] = MissingPartner::numbered(number);
    throw SimulationError(describe_separation(md_, atom, md_.topology.partner(atom, slot)));
  }
  if (const Index found = largest(&PartnerReport::overlong_term); found > 0)
    throw SimulationError(describe_overlong_term(md_, found - 1) + ".");
}

void Molecules::add_forces(Thermo thermo) {
  device_.phases().enter("bonds");
  const AddBondedForces functor{view_, controls_, md_.potential.cutoff};
  if (thermo != Thermo::skipped) return reduce(device_, domain_.atoms().count, functor, &controls_->energies.bonded);
  for_each(device_, domain_.atoms().count, functor);
}

void Molecules::tally(const TallyRequest& request) {
  for_each(device_, domain_.atoms().count, TallyBondedTerms{{view_, controls_, md_.potential.cutoff}, request});
}

}  // namespace a2::md
