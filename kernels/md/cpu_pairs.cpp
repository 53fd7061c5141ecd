// The CPU's pair kernels. A cluster's partners are first copied side by side, as offsets from its first atom. Each of
// its atoms then streams through them at the full width of the vectors, whatever that is.
#include <utility>
#include <vector>

#include "kernels/md/lanes.hpp"
#include "kernels/md/pair_pass.hpp"

namespace a2 {
namespace {

/// Arrays of equal length, each starting on a cache line.
template <class Real>
struct Columns {
  Real* x = nullptr;
  Real* y = nullptr;
  Real* z = nullptr;
  Real* type = nullptr;
  Real* slope = nullptr;

  void reserve(Index count) {
    const Index pitch = round_up(count + Lanes<Real>::count, 32) + 16;
    if (5 * pitch <= std::ssize(lines_) * per_line) return;
    lines_.resize(ceil_div(5 * pitch, per_line));
    Real* next = lines_.front().values.data();
    for (Real** column : {&x, &y, &z, &type, &slope}) *column = std::exchange(next, next + pitch);
  }

 private:
  static constexpr Index per_line = 64 / sizeof(Real);
  struct alignas(64) Line {
    std::array<Real, per_line> values;
  };
  std::vector<Line> lines_;
};

/// The sites of one cluster's list.
template <class Real>
class Neighbourhood : public Columns<Real> {
  using V = Lanes<Real>;
  static constexpr int clusters_per_vector = std::max(1, V::count / cluster_size);

 public:
  int size = 0;  ///< A whole number of vectors.
  std::array<std::array<Real, 3>, cluster_size> own{};

  template <bool with_slopes>
  A2_FORMULA void gather(const Sites<Real>& sites, Index cluster, const int* list, int count) {
    const Site<Real>* const first = sites.sites + cluster * cluster_size;
    for (int i = 0; i < cluster_size; ++i) own[i] = sites.offset(first[i], *first);

    const int clusters = static_cast<int>(round_up(count, clusters_per_vector));
    size = clusters * cluster_size;
    if (size > std::ssize(copied_)) {
      copied_.resize(size);
      this->reserve(size);
    }
    for (Index c = 0; c < clusters; ++c) {
      const Index from = Index{c < count ? list[c] : sites.empty_cluster()} * cluster_size;
      std::memcpy(&copied_[c * cluster_size], sites.sites + from, sizeof(Site<Real>) * cluster_size);
      if constexpr (with_slopes)
        std::memcpy(this->slope + c * cluster_size, sites.slopes + from, sizeof(Real) * cluster_size);
    }
    transpose(*first, static_cast<Real>(sites.unit));
  }

  /// From vector `n` of the sites to atom i.
  A2_FORMULA std::array<V, 3> separation(const std::array<V, 3>& atom, int n) const {
    return {atom[0] - V::load(this->x + n), atom[1] - V::load(this->y + n), atom[2] - V::load(this->z + n)};
  }

  A2_FORMULA std::array<V, 3> atom(int i) const { return {own[i][0], own[i][1], own[i][2]}; }

 private:
  /// `Sites::offset`, a vector at a time.
  A2_FORMULA void transpose(const Site<Real> origin, Real unit) {
    const simd::Rebind<Coordinate<Real>, typename V::Tag> tag;
    const auto as_real = [](auto coordinates) -> V {
      if constexpr (std::is_same_v<Real, float>) {
        return simd::ConvertTo(typename V::Tag(), coordinates);
      } else {
        return coordinates;
      }
    };
    const Site<Real>* const copied = copied_.data();
    const std::array to{this->x, this->y, this->z, this->type};
    for (int n = 0, end = size; n < end; n += V::count) {
      simd::Vec<decltype(tag)> xs, ys, zs, types;
      simd::LoadInterleaved4(tag, &copied[n].x, xs, ys, zs, types);
      (as_real(simd::Sub(xs, simd::Set(tag, origin.x))) * unit).store(to[0] + n);
      (as_real(simd::Sub(ys, simd::Set(tag, origin.y))) * unit).store(to[1] + n);
      (as_real(simd::Sub(zs, simd::Set(tag, origin.z))) * unit).store(to[2] + n);
      as_real(types).store(to[3] + n);
    }
  }

  std::vector<Site<Real>> copied_;
};

template <class V>
A2_FORMULA V squared(const std::array<V, 3>& d) {
  return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

/// A formula without tables is cheaper to evaluate for every site, and mask, than to pick the pairs for.
template <class Real, class Formula, class Totals>
A2_FORMULA void sum_masked(const Neighbourhood<Real>& near, int i, const Formula& formula, Real cutoff2,
                           Totals& totals) {
  using V = Lanes<Real>;
  std::array<V, 3> atom = near.atom(i);
  for (int n = 0; n < near.size; n += V::count) {
    std::array<V, 3> d = near.separation(atom, n);
    const V r2 = squared(d);
    const auto is_inside = r2 < cutoff2;
    PairTerm<V> term = formula(r2, Partner<V>{}, Partner<V>{});
    totals.add({term.energy.where(is_inside), term.force_over_r.where(is_inside)}, d[0], d[1], d[2]);
  }
}

/// Copies the separations inside the cutoff side by side, and returns how many there are. About three sites in four
/// lie outside, and looking those up in tables would cost more than this does.
template <class Formula, class Real>
A2_FORMULA int pick_pairs(const Neighbourhood<Real>& near, int i, Real cutoff2, const Columns<Real>& picked) {
  using V = Lanes<Real>;
  const std::array to{picked.x, picked.y, picked.z, picked.type, picked.slope};
  std::array<V, 3> atom = near.atom(i);
  int count = 0;
  for (int n = 0, end = near.size; n < end; n += V::count) {
    std::array<V, 3> d = near.separation(atom, n);
    const auto is_inside = squared(d) < cutoff2;
    for (int axis = 0; axis < 3; ++axis) d[axis].store_chosen(is_inside, to[axis] + count);
    V::load(near.type + n).store_chosen(is_inside, to[3] + count);
    if constexpr (Formula::reads_slopes) V::load(near.slope + n).store_chosen(is_inside, to[4] + count);
    count += static_cast<int>(simd::CountTrue(typename V::Tag(), is_inside));
  }
  for (Real* column : to) V().store(column + count);
  return count;
}

template <class Real, class Formula, class Totals>
A2_FORMULA void sum_picked(const Columns<Real>& picked, int count, const Partner<Lanes<Real>>& own,
                           const Formula& formula, Totals& totals) {
  using V = Lanes<Real>;
  for (int n = 0; n < count; n += V::count) {
    std::array<V, 3> d{V::load(picked.x + n), V::load(picked.y + n), V::load(picked.z + n)};
    const auto is_real = simd::FirstN(typename V::Tag(), count - n);
    PairTerm<V> term = formula(squared(d), own, Partner<V>{V::load(picked.type + n), V::load(picked.slope + n)});
    totals.add({term.energy.where(is_real), term.force_over_r.where(is_real)}, d[0], d[1], d[2]);
  }
}

template <bool measures, class Real, class Formula>
void sum_pairs(const PairPass<Real> pass, const Formula formula) {
  using V = Lanes<Real>;
  const Sites<Real>& sites = pass.sites;
  const Real cutoff2 = pass.range * pass.range;
  Neighbourhood<Real> near;
  Columns<Real> picked;
  PairSums sums{};
  for (Index cluster = 0; cluster < sites.local_clusters(); ++cluster) {
    const int count = pass.list.inner_counts[cluster];
    if (count == 0) continue;
    near.template gather<Formula::reads_slopes>(sites, cluster, pass.list.inner + pass.list.offsets[cluster], count);
    if constexpr (Formula::reads_tables) picked.reserve(near.size);

    for (int i = 0; i < cluster_size && cluster * cluster_size + i < sites.atoms; ++i) {
      const Index atom = cluster * cluster_size + i;
      const Real kept = near.x[i];
      if (pass.partners == Partners::local) near.x[i] += 2 * pass.range;  // Out of its own reach.
      PairTotals<Formula, measures, V> totals{};
      if constexpr (Formula::reads_tables) {
        const Partner<V> own{static_cast<Real>(sites.sites[atom].type), Formula::reads_slopes ? sites.slopes[atom] : 0};
        sum_picked(picked, pick_pairs<Formula>(near, i, cutoff2, picked), own, formula, totals);
      } else {
        sum_masked(near, i, formula, cutoff2, totals);
      }
      near.x[i] = kept;
      const auto& [x, y, z] = totals.force;
      pass.deliver(atom, Formula::gives_density ? Xyz{x.sum(), 0, 0} : Xyz{x.sum(), y.sum(), z.sum()});
      if constexpr (measures) totals.add_to(sums, [](V lanes) -> double { return lanes.sum(); });
    }
  }
  if constexpr (measures) *pass.sums = sums;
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
  using V = Lanes<Real>;
  if (pass.watch->is_stale || !pass.watch->must_prune) return;
  const PairList list = pass.list;
  const Real range2 = pass.range * pass.range;
  Neighbourhood<Real> near;
  for (int cluster = 0; cluster < pass.sites.local_clusters(); ++cluster) {
    const int* const outer = list.outer + list.offsets[cluster];
    const auto count = static_cast<int>(list.offsets[cluster + 1] - list.offsets[cluster]);
    list.inner_counts[cluster] = 0;
    if (count == 0) continue;
    near.template gather<false>(pass.sites, cluster, outer, count);

    Real* const nearest = near.type;  // Squared, from each site to the cluster's atoms.
    const std::array atoms{near.atom(0), near.atom(1), near.atom(2), near.atom(3)};
    for (int n = 0; n < near.size; n += V::count) {
      V least = range2;
      for (const auto& atom : atoms) least = smaller(least, squared(near.separation(atom, n)));
      least.store(nearest + n);
    }
    int* const inner = list.inner + list.offsets[cluster];
    int kept = 0;
    if (pass.partners == Partners::local) inner[kept++] = cluster;
    for (Index c = 0; c < count; ++c) {
      const Real* const of = nearest + c * cluster_size;
      const bool is_near = smaller(smaller(of[0], of[1]), smaller(of[2], of[3])) < range2;
      inner[kept] = outer[c];  // Without a branch, which could not be predicted. The list has one spare entry.
      kept += static_cast<int>(is_near) & static_cast<int>(outer[c] != cluster);
    }
    list.inner_counts[cluster] = kept;
  }
}

template void sum_pairs_on_cpu(const PairPass<float>&, const PairFormula<float>&);
template void sum_pairs_on_cpu(const PairPass<double>&, const PairFormula<double>&);
template void prune_on_cpu(const PairPass<float>&);
template void prune_on_cpu(const PairPass<double>&);

}  // namespace a2
