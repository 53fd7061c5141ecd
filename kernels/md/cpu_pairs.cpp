// The CPU's pair kernels. A vector holds the sites of as many partner clusters as fit, as offsets from the first atom
// of the cluster at hand, and meets that cluster's four atoms in turn.
#include <utility>
#include <vector>

#include "kernels/md/lanes.hpp"
#include "kernels/md/pair_pass.hpp"

namespace a2 {
namespace {

template <class V>
A2_FORMULA V squared(const std::array<V, 3>& d) {
  return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

template <class V>
struct SiteVector {
  std::array<V, 3> offset;
  Partner<V> partner;
};

/// A cluster, and the sites of a list of its partners.
template <class Real>
class Neighbourhood {
  using V = Lanes<Real>;
  static constexpr int clusters_per_vector = std::max(1, V::count / cluster_size);

 public:
  A2_FORMULA Neighbourhood(const Sites<Real>& sites, Index cluster, const int* list, int count)
      : sites_(sites), origin_(sites.sites[cluster * cluster_size]), list_(list), count_(count) {
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) {
      auto [x, y, z] = sites.offset(sites.sites[cluster * cluster_size + i], origin_);
      atoms_[i] = {x, y, z};
    }
  }

  A2_FORMULA int size() const { return count_ * cluster_size; }

  /// From the n-th site on, as `Sites::offset` has them. Past the list's end come sites of padding.
  template <bool with_slopes>
  A2_FORMULA SiteVector<V> load(int n) const {
    std::array<Index, clusters_per_vector> firsts;
#pragma GCC unroll 4
    for (int c = 0; c < clusters_per_vector; ++c) {
      const int place = n / cluster_size + c;
      const int listed = list_[place];  // Lists have spare entries, so that this needs no branch.
      firsts[c] = Index{place < count_ ? listed : sites_.empty_cluster()} * cluster_size +
                  (V::count < cluster_size ? n % cluster_size : 0);
    }
    const auto site_of = [&](int lane) { return firsts[lane / cluster_size] + lane % cluster_size; };
    const simd::Rebind<Coordinate<Real>, typename V::Tag> tag;
    auto [x, y, z, type] = load_columns(tag, [&](int lane) { return &sites_.sites[site_of(lane)].x; });
    const auto length = [&](auto coordinates, Coordinate<Real> from) {
      return as_real(simd::Sub(coordinates, simd::Set(tag, from))) * static_cast<Real>(sites_.unit);
    };
    SiteVector<V> loaded{{length(x, origin_.x), length(y, origin_.y), length(z, origin_.z)}, {as_real(type), {}}};
    if constexpr (with_slopes) {
      constexpr int per_block = 16 / sizeof(Real);
      loaded.partner.slope =
          load_blocks(typename V::Tag(), [&](int block) { return sites_.slopes + site_of(block * per_block); });
    }
    return loaded;
  }

  /// From the sites to atom i.
  A2_FORMULA std::array<V, 3> separation(int i, const SiteVector<V>& to) const {
    return {atoms_[i][0] - to.offset[0], atoms_[i][1] - to.offset[1], atoms_[i][2] - to.offset[2]};
  }

 private:
  A2_FORMULA static V as_real(auto coordinates) {
    if constexpr (std::is_same_v<Real, float>) {
      return simd::ConvertTo(typename V::Tag(), coordinates);
    } else {
      return coordinates;
    }
  }

  const Sites<Real>& sites_;
  Site<Real> origin_;
  const int* list_;
  int count_;
  std::array<std::array<V, 3>, cluster_size> atoms_;
};

/// Calls `visit(i, partner, separation, r2, is_inside)` for each vector of sites and each atom i of the cluster.
template <class Formula, class Real, class Visit>
A2_FORMULA void for_each_vector(const Neighbourhood<Real>& near, const PairPass<Real>& pass, const Visit& visit) {
  using V = Lanes<Real>;
  V cutoff2 = pass.range * pass.range;
  const auto visit_all = [&](int n, bool holds_own_atoms) __attribute__((always_inline)) {
    SiteVector<V> sites = near.template load<Formula::reads_slopes>(n);
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) {
      std::array<V, 3> d = near.separation(i, sites);
      V r2 = squared(d);
      auto is_inside = r2 < cutoff2;
      if (holds_own_atoms) is_inside = simd::AndNot(V::only_lane(i - n), is_inside);
      visit(i, sites.partner, d, r2, is_inside);
    }
  };
  int n = 0;
  for (; pass.partners == Partners::local && n < cluster_size; n += V::count) visit_all(n, true);
  for (; n < near.size(); n += V::count) visit_all(n, false);
}

/// A formula without tables is cheaper to evaluate for every site, and mask, than to pick the pairs for.
template <class Real, class Formula, class Totals>
A2_FORMULA void sum_masked(const Neighbourhood<Real>& near, const PairPass<Real>& pass, const Formula& formula,
                           Totals& totals) {
  using V = Lanes<Real>;
  for_each_vector<Formula>(
      near,
      pass, [&](int i, const Partner<V>& other, const auto& d, V r2, auto is_inside) __attribute__((always_inline)) {
        PairTerm<V> term = formula(r2, other, other);
        totals[i].add({term.energy.where(is_inside), term.force_over_r.where(is_inside)}, d[0], d[1], d[2]);
      });
}

/// About three sites in four lie outside the cutoff, and looking those up in tables would cost more than first copying
/// the others side by side. A density needs no direction, so for that the first column holds r^2.
template <class Real, class Formula, class Totals>
A2_FORMULA void sum_picked(const Neighbourhood<Real>& near, const PairPass<Real>& pass, const Formula& formula,
                           Index first_atom, std::vector<Real>& scratch, Totals& totals) {
  using V = Lanes<Real>;
  enum Column : int { x, y, z, type, slope, columns };
  const Index pitch = round_up(near.size(), V::count) + V::count;
  if (std::ssize(scratch) < pitch * cluster_size * columns) scratch.resize(pitch * cluster_size * columns);
  Real* const picked = scratch.data();
  const auto at = [&](Index i, Index column, Index n) { return picked + (column * cluster_size + i) * pitch + n; };

  std::array<Index, cluster_size> counts{};
  for_each_vector<Formula>(
      near, pass,
      [&](int i, [[maybe_unused]] const Partner<V>& other, const auto& d, [[maybe_unused]] V r2, auto is_inside)
          __attribute__((always_inline)) {
            if constexpr (Formula::gives_density) r2.store_chosen(is_inside, at(i, x, counts[i]));
            for (int axis = 0; axis < (Formula::gives_density ? 0 : 3); ++axis)
              d[axis].store_chosen(is_inside, at(i, axis, counts[i]));
            if constexpr (Formula::reads_types) other.type.store_chosen(is_inside, at(i, type, counts[i]));
            if constexpr (Formula::reads_slopes) other.slope.store_chosen(is_inside, at(i, slope, counts[i]));
            counts[i] += static_cast<Index>(simd::CountTrue(typename V::Tag(), is_inside));
          });

#pragma GCC unroll 4
  for (int i = 0; i < cluster_size; ++i) {
    Partner<V> own{static_cast<Real>(pass.sites.sites[first_atom + i].type),
                   Formula::reads_slopes ? pass.sites.slopes[first_atom + i] : 0};
    for (Index n = 0; n < counts[i]; n += V::count) {
      auto is_real = simd::FirstN(typename V::Tag(), counts[i] - n);
      const auto load = [&](Column column) { return V::load(at(i, column, n)).where(is_real); };
      std::array<V, 3> d{load(x), load(y), load(z)};
      PairTerm<V> term = formula(Formula::gives_density ? d[0] : squared(d), own, Partner<V>{load(type), load(slope)});
      totals[i].add({term.energy.where(is_real), term.force_over_r.where(is_real)}, d[0], d[1], d[2]);
    }
  }
}

template <bool measures, class Real, class Formula>
__attribute__((flatten)) void sum_pairs(const PairPass<Real> pass, const Formula formula) {
  using V = Lanes<Real>;
  std::vector<Real> scratch;
  PairSums sums{};
  for (Index cluster = 0; cluster < pass.sites.local_clusters(); ++cluster) {
    const int count = pass.list.inner_counts[cluster];
    if (count == 0) continue;
    Neighbourhood<Real> near(pass.sites, cluster, pass.list.entries + pass.list.offsets[cluster], count);
    const Index first = cluster * cluster_size;
    std::array<PairTotals<Formula, measures, V>, cluster_size> totals{};
    if constexpr (Formula::reads_tables) {
      sum_picked(near, pass, formula, first, scratch, totals);
    } else {
      sum_masked(near, pass, formula, totals);
    }
#pragma GCC unroll 4
    for (int i = 0; i < cluster_size; ++i) {
      if (first + i >= pass.sites.atoms) break;
      const auto& [x, y, z] = totals[i].force;
      pass.deliver(first + i, Formula::gives_density ? Xyz{x.sum(), 0, 0} : Xyz{x.sum(), y.sum(), z.sum()});
      if constexpr (measures) totals[i].add_to(sums, [](V lanes) -> double { return lanes.sum(); });
    }
  }
  if constexpr (measures) *pass.sums = sums;
}

template <class Real>
__attribute__((flatten)) void prune(const PairPass<Real> pass) {
  using V = Lanes<Real>;
  constexpr int per_round = std::max(V::count, cluster_size);
  const PairList& list = pass.list;
  V range2 = pass.range * pass.range;
  for (int cluster = 0; cluster < pass.sites.local_clusters(); ++cluster) {
    int* const entries = list.entries + list.offsets[cluster];
    const auto count = static_cast<int>(list.offsets[cluster + 1] - list.offsets[cluster]);
    Neighbourhood<Real> near(pass.sites, cluster, entries, count);
    int kept = 0;
    for (int first = 0; first < near.size(); first += per_round) {
      unsigned near_sites = 0;
      for (int n = 0; n < per_round; n += V::count) {
        SiteVector<V> sites = near.template load<false>(first + n);
        V least = range2;
#pragma GCC unroll 4
        for (int i = 0; i < cluster_size; ++i) least = smaller(least, squared(near.separation(i, sites)));
        near_sites |= V::bits_of(least < range2) << n;
      }
      for (int c = first / cluster_size; c < std::min(count, (first + per_round) / cluster_size);
           ++c, near_sites >>= cluster_size) {
        kept = PairList::sift(entries, kept, c, (near_sites & 0xF) != 0);
      }
    }
    list.inner_counts[cluster] = kept;
  }
}

}  // namespace

template <class Real>
void sum_pairs_on_cpu(const PairPass<Real>& pass, const PairFormula<Real>& formula) {
  if (pass.watch->is_stale) return;
  std::visit(
      [&](const auto& chosen) {
        pass.sums != nullptr ? sum_pairs<true>(pass, chosen) : sum_pairs<false>(pass, chosen);
      },
      formula);
}

template <class Real>
void prune_on_cpu(const PairPass<Real>& pass) {
  if (!pass.watch->is_stale && pass.watch->must_prune) prune(pass);
}

template void sum_pairs_on_cpu(const PairPass<float>&, const PairFormula<float>&);
template void sum_pairs_on_cpu(const PairPass<double>&, const PairFormula<double>&);
template void prune_on_cpu(const PairPass<float>&);
template void prune_on_cpu(const PairPass<double>&);

}  // namespace a2
