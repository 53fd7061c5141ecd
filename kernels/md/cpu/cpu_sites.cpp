// The CPU's kernel for many-body potentials. Each lane of a vector has a site of its own, and a lane that has run out
// of neighbours gets bonds that are longer than the cutoff.
#include <vector>

#include "kernels/md/cpu/near_atoms.hpp"
#include "kernels/md/cpu/table_rows.hpp"
#include "kernels/md/many_body/site_pass.hpp"

namespace a2::md {
namespace {

template <class Real, class Result, class Style>
class SiteKernel {
  using V = Lanes<Real>;
  static constexpr int width = SitePass<Real, Result>::width;
  static constexpr int batch = std::max(V::count, cluster_size);

 public:
  SiteKernel(const SitePass<Real, Result>& pass, const PairList& list, const Style& style)
      : pass_(pass), style_(style), within_cutoff_{} {
    within_cutoff_.packed = pass.packed;
    within_cutoff_.list = list;
    within_cutoff_.inner = static_cast<Real>(pass.cutoff * pass.packed.per_length);
  }

  __attribute__((flatten)) void run() {
    for (Index first = 0; first < pass_.packed.atoms; first += batch) {
      list_neighbours(first);
      for (int in_batch = 0; in_batch < batch; in_batch += V::count) sum_sites(first, in_batch);
    }
    if (pass_.sums != nullptr) *pass_.sums = sums_;
  }

 private:
  void list_neighbours(Index first) {
    const Index first_cluster = first / cluster_size;
    const Index clusters = std::min<Index>(batch / cluster_size, pass_.packed.local_clusters() - first_cluster);
    for (Index c = 0; c < clusters; ++c)
      pitch_ = std::max(pitch_, room_for_neighbours<Real>(within_cutoff_.list.counts[first_cluster + c].inner));
    found_.resize(batch * pitch_);
    counts_ = {};
    for (Index c = 0; c < clusters; ++c) {
      std::ranges::copy(find_neighbours(within_cutoff_, first_cluster + c, &found_[c * cluster_size * pitch_], pitch_),
                        &counts_[c * cluster_size]);
    }
  }

  /// The packed coordinates and types of an atom for each lane.
  auto gather(const auto& row_start_of) const {
    return load_columns(simd::Rebind<Coordinate<Real>, typename V::Tag>(),
                        [&](int lane) { return &pass_.packed.records->x + row_start_of(lane); });
  }

  /// Fills `bonds_`, and returns the centres' types.
  V make_bonds(Index first, const int* counts, const RowStart* found, int most) {
    const Index last = pass_.packed.atoms - 1;
    auto centres = gather([&](int lane) { return 4 * std::min(first + lane, last); });
    std::array<Real, V::count> real_counts;
    std::copy_n(counts, V::count, real_counts.begin());
    for (int j = 0; j < most; ++j) {
      auto others = gather([&](int lane) { return j < counts[lane] ? found[lane * pitch_ + j] : 0; });
      const auto is_bond = static_cast<Real>(j) < V::load(real_counts.data());
      const auto to_other = [&](int axis) {
        const V length = as_lanes<Real>(simd::Sub(others[axis], centres[axis])) * static_cast<Real>(pass_.packed.unit);
        return length.where(is_bond, axis == 0 ? Real{1.001F} * pass_.cutoff : 0);
      };
      bonds_[j].set_geometry({to_other(0), to_other(1), to_other(2)});
      bonds_[j].type = as_lanes<Real>(others[3]);
    }
    return as_lanes<Real>(centres[3]);
  }

  void sum_sites(Index first_of_batch, int in_batch) {
    const Index first = first_of_batch + in_batch;
    const int* const counts = &counts_[in_batch];
    const RowStart* const found = &found_[in_batch * pitch_];
    const int most = std::min(*std::max_element(counts, counts + V::count), most_bonds);
    const V centre = make_bonds(first, counts, found, most);
    for (int j = 0; j < most; ++j) bonds_[j].two_body = style_.two_body(centre, bonds_.data(), most, j);

    std::array<V, width> of_centres{};
    PairSumsOf<V> sums{};
    unsigned lanes_out_of_range = 0;
    std::array<std::array<Real, V::count>, width> by_lane;
    for (int j = 0; j < most; ++j) {
      auto shares = bond_shares(pass_, style_, centre, bonds_.data(), most, j);
      add_weighted(of_centres, V(1), shares.centre);
      sums.energy += shares.sums.energy;
      add_weighted(sums.virial, V(1), shares.sums.virial);
      for (int column = 0; column < width; ++column) shares.neighbour[column].store(by_lane[column].data());
      unsigned with_bond = 0;
      for (int lane = 0; lane < V::count; ++lane) with_bond |= j < counts[lane] ? 1U << lane : 0;
      for (; with_bond != 0; with_bond &= with_bond - 1) {
        const int lane = std::countr_zero(with_bond);
        for (int column = 0; column < width; ++column) {
          const bool fits = pass_.add_to_neighbour(found[lane * pitch_ + j] / 4, column, by_lane[column][lane]);
          lanes_out_of_range |= fits ? 0 : 1U << lane;
        }
      }
    }

    for (int column = 0; column < width; ++column) of_centres[column].store(by_lane[column].data());
    for (int lane = 0; lane < V::count && first + lane < pass_.packed.atoms; ++lane) {
      Result result;
      for (int column = 0; column < width; ++column) result[column] = by_lane[column][lane];
      pass_.set_centre(first + lane, result, counts[lane], (lanes_out_of_range >> lane & 1) == 0);
    }
    if (pass_.sums == nullptr) return;
    sums_.energy += sums.energy.sum();
    for (int n = 0; n < 6; ++n) sums_.virial[n] += sums.virial[n].sum();
  }

  SitePass<Real, Result> pass_;
  Style style_;
  Pruning<Real> within_cutoff_;
  std::vector<RowStart> found_;  ///< The neighbours of each atom of a batch, `pitch_` apart.
  Index pitch_ = 0;
  std::array<int, batch> counts_{};
  std::array<Bond<V>, most_bonds> bonds_;
  PairSums sums_{};
};

}  // namespace

template <class Real, class Result>
void sum_sites_on_cpu(const SitePass<Real, Result>& pass, const PairList& list, const ManyBodyStyle<Real>& style) {
  std::visit([&](const auto& chosen) { SiteKernel(pass, list, chosen).run(); }, style);
}

template void sum_sites_on_cpu(const SitePass<float, Xyz>&, const PairList&, const ManyBodyStyle<float>&);
template void sum_sites_on_cpu(const SitePass<double, Xyz>&, const PairList&, const ManyBodyStyle<double>&);
template void sum_sites_on_cpu(const SitePass<float, Tally>&, const PairList&, const ManyBodyStyle<float>&);
template void sum_sites_on_cpu(const SitePass<double, Tally>&, const PairList&, const ManyBodyStyle<double>&);

}  // namespace a2::md
