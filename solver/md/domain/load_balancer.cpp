#include "solver/md/domain/load_balancer.hpp"

#include "kernels/md/atoms/pair_counts.hpp"

namespace a2::md {

LoadBalancer::LoadBalancer(comm::ParallelContext& context, const MdCase& md, Domain& domain)
    : context_(context),
      md_(md),
      domain_(domain),
      tolerance_(tolerated_imbalance(md.system.size(), context.size())),
      load_(context.device(), "the count of pairs", 1) {}

void LoadBalancer::prepare_to_load(const Box& box, Index count, const std::function<LoadedAtom(Index)>& atom) {
  if (balance_.is_known()) return;
  const Sampling sampling = Sampling::of(count);
  std::vector<LoadSample> samples(sampling.size());
  for (Index n = 0; n < sampling.size(); ++n) {
    const auto [row, centre] = atom(sampling.item(n));
    samples[n] = {centre.value_or(row.position), sampling.weight(n)};
  }
  domain_.set_layout(best_layout(box, samples));
}

bool LoadBalancer::rebalance(const Box& box, const std::function<void()>& rebuild) {
  // Planes through the whole box cannot balance every system, so the search waits until things have got worse.
  constexpr double worsening = 1.05;
  balance_.imbalance = measure_imbalance();
  balance_.attained = std::min(balance_.attained, balance_.imbalance);
  if (!balance_.has_come_apart && balance_.imbalance <= std::max(tolerance_, worsening * balance_.attained))
    return false;

  const Buffer<LoadSample> samples(context_.device(), "a sample of the atoms",
                                   Sampling::of(domain_.atoms().count).size());
  sample_pairs(samples.data());
  const BrickLayout layout = best_layout(box, download(context_.device(), samples.data(), samples.size()));
  const bool changes = layout != domain_.layout();
  if (changes) {
    domain_.set_layout(layout);
    rebuild();
    balance_.imbalance = measure_imbalance();
  }
  balance_.attained = balance_.imbalance;
  balance_.has_come_apart = false;
  return changes;
}

double LoadBalancer::measure_imbalance() {
  if (context_.size() == 1) return 1;
  sample_pairs(nullptr);
  return imbalance_of(context_.ranks().all_gather(download(context_.device(), load_.data(), 1).front()));
}

void LoadBalancer::sample_pairs(LoadSample* samples) {
  const auto binned = [](const SortedItems& sorted) { return Binned{sorted.grid, sorted.starts.data(), 0}; };
  Search search{};
  search.atoms = domain_.atoms();
  search.own = binned(domain_.sorted_atoms());
  search.ghosts = binned(domain_.sorted_ghosts());
  search.range = md_.ranges.outer();
  const Sampling sampling = Sampling::of(search.atoms.count);
  context_.device().zero(load_.data(), load_.bytes());
  for_each(context_.device(), sampling.size(),
           SamplePairs{search, domain_.ghosts(), domain_.sorted_ghosts().order.data(), md_.ranges.cutoff, sampling,
                       load_.data(), samples});
}

BrickLayout LoadBalancer::best_layout(const Box& box, std::span<const LoadSample> samples) const {
  const auto sum = [&](std::vector<Index> own) { return context_.ranks().sum(std::move(own)); };
  return balance_bricks(domain_.layout(), {box, md_.ghost_range(), tolerance_, samples, sum});
}

}  // namespace a2::md
