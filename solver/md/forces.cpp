#include "solver/md/forces.hpp"

#include "kernels/device/reduce.hpp"
#include "kernels/md/pair_pass.hpp"

namespace a2 {
namespace {

/// A potential's tables on the device, and the formulas that read them.
template <class Real>
class Formulas {
 public:
  Formulas(Device& device, const Potential& potential, int types) : device_(device), types_(static_cast<Real>(types)) {
    std::visit([&](const auto& table) { prepare(table); }, potential.table);
  }

  PairFormula<Real> force;
  std::optional<PairFormula<Real>> density;
  Splines<double> embedding{};

 private:
  void prepare(const LennardJonesTable& table) {
    const Coefficients<Real> first = rounded<Real>(table.by_pair_of_types.front());
    if (types_ > 1) {
      force = LennardJones<Real, true, true>{first, upload<Real>(table.by_pair_of_types), types_};
    } else if (table.shifts_force) {
      force = LennardJones<Real, false, true>{first, nullptr, 1};
    } else {
      force = LennardJones<Real, false, false>{first, nullptr, 1};
    }
  }

  void prepare(const EamTable& table) {
    embedding = splines<double>(table.embedding);
    const Splines<Real> of_density = splines<Real>(table.density);
    const Coefficients<Real>* r_times_pair = upload<Real>(table.r_times_pair.cubics);
    if (types_ > 1) {
      density = EamDensity<Real, true>{of_density, types_};
      force = EamForce<Real, true>{of_density, r_times_pair, types_};
    } else {
      density = EamDensity<Real, false>{of_density, 1};
      force = EamForce<Real, false>{of_density, r_times_pair, 1};
    }
  }

  template <class T>
  static Coefficients<T> rounded(const Coefficients<double>& of) {
    return {static_cast<T>(of.a), static_cast<T>(of.b), static_cast<T>(of.c), static_cast<T>(of.d)};
  }

  template <class T>
  const Coefficients<T>* upload(const std::vector<Coefficients<double>>& exact) {
    std::vector<Coefficients<T>> rows(exact.size());
    std::ranges::transform(exact, rows.begin(), rounded<T>);
    return reinterpret_cast<const Coefficients<T>*>(
        tables_.emplace_back(device_, "a potential's table", std::as_bytes(std::span(rows))).data());
  }

  template <class T>
  Splines<T> splines(const SplineTable& table) {
    return {upload<T>(table.cubics), static_cast<T>(table.intervals), static_cast<T>(1 / table.spacing)};
  }

  Device& device_;
  Real types_;
  std::vector<Buffer<std::byte>> tables_;
};

struct ListBuffers {
  Buffer<Index> offsets;
  Buffer<int> entries, inner_counts;

  PairList view() const { return {offsets.data(), entries.data(), inner_counts.data()}; }
};

template <class Real>
class PairForces final : public Forces {
 public:
  PairForces(Team& team, const MdCase& md, Domain& domain, MdControls* controls)
      : device_(team.device()),
        domain_(domain),
        controls_(controls),
        ranges_(md.ranges),
        cutoff_(md.potential.cutoff),
        formulas_(device_, md.potential, md.system.cell.types) {
    if (formulas_.density) slope_exchange_.emplace(team, "ghosts' embedding slopes");
  }

  void make_lists() override {
    lay_out_sites();
    const int clusters = sites_.local_clusters();
    std::array<Index, 2> sizes{};
    for (const Partners partners : both) {
      ListBuffers& list = list_of(partners);
      list.offsets.reserve(device_, "a pair list", clusters + 1);
      list.inner_counts.reserve(device_, "a pair list", clusters);
      device_.zero(list.offsets.data() + clusters, sizeof(Index));
      for_each(device_, clusters, search(partners, nullptr));
      exclusive_scan(device_, list.offsets.data(), clusters + 1);
      device_.copy(&sizes[static_cast<int>(partners)], list.offsets.data() + clusters, sizeof(Index));
    }
    device_.wait();
    if (slope_exchange_) slope_exchange_->resize(domain_.images_by_rank());
    for (const Partners partners : both) {
      ListBuffers& list = list_of(partners);
      list.entries.reserve(device_, "a pair list", sizes[static_cast<int>(partners)] + spare_entries);
      for_each(device_, clusters, search(partners, list.entries.data()));
    }
  }

  /// Whatever crosses between ranks travels while the pairs among this rank's own atoms are summed.
  void compute(bool measures) override {
    const PairFormula<Real> first = formulas_.density ? *formulas_.density : formulas_.force;
    const bool first_measures = measures && !formulas_.density;
    device_.phases().enter("exchange");
    domain_.start_ghosts();
    for_each(device_, sites_.first_ghost(), PlaceAtoms<Real>{sites_, domain_.atoms(), controls_});
    prune(Partners::local);
    sum(Partners::local, first, first_measures);

    device_.phases().enter("exchange");
    domain_.finish_ghosts();
    const int* const ghost_order = domain_.sorted_ghosts().order.data();
    for_each(device_, sites_.count() - sites_.first_ghost(),
             PlaceGhosts<Real>{sites_, domain_.ghosts(), ghost_order, controls_});
    prune(Partners::ghost);
    sum(Partners::ghost, first, first_measures);
    if (!formulas_.density) return;

    reduce(device_, sites_.atoms, Embed<Real>{sites_, formulas_.embedding, domain_.atoms().forces},
           &controls_->energies.embedding);
    device_.phases().enter("exchange");
    const std::span<const Image> images = domain_.images();
    for_each(device_, std::ssize(images), PackSlopes<Real>{sites_.slopes, images.data(), slope_exchange_->outbox()});
    slope_exchange_->start();
    sum(Partners::local, formulas_.force, measures);

    device_.phases().enter("exchange");
    slope_exchange_->finish();
    for_each(device_, sites_.ghosts, PlaceSlopes<Real>{sites_, slope_exchange_->inbox(), ghost_order});
    sum(Partners::ghost, formulas_.force, measures);
  }

  void count_pairs(const PairHistogram& histogram) override {
    for (const ListBuffers& list : lists_)
      for_each(device_, sites_.atoms, CountPairs<Real>{sites_, list.view(), histogram});
  }

 private:
  static constexpr std::array both{Partners::local, Partners::ghost};

  ListBuffers& list_of(Partners partners) { return lists_[static_cast<int>(partners)]; }

  void lay_out_sites() {
    const Box& box = domain_.bricks().box;
    const Xyz size = domain_.size();
    // Ghosts start within the outer range, and move less than that while the lists last.
    const double reach = (std::ranges::max(size) / 2 + 2 * ranges_.outer()) * (1 + most_strain_between_lists);
    sites_ = {
        nullptr, nullptr, reach / site_reach, site_reach / reach, {}, domain_.atoms().count, domain_.ghost_count()};
    for (int axis = 0; axis < 3; ++axis)
      sites_.centre[axis] = (domain_.low_corner()[axis] + size[axis] / 2 - box.low[axis]) / box.length[axis];
    site_buffer_.reserve(device_, "the sites", sites_.count());
    if (formulas_.density) slopes_.reserve(device_, "the embedding slopes", sites_.count());
    sites_.sites = site_buffer_.data();
    sites_.slopes = slopes_.data();
  }

  SearchBins search(Partners partners, int* entries) {
    const bool is_local = partners == Partners::local;
    const SortedItems& sorted = is_local ? domain_.sorted_atoms() : domain_.sorted_ghosts();
    SearchBins job{domain_.atoms(),
                   sorted.grid,
                   sorted.starts.data(),
                   is_local ? 0 : sites_.first_ghost() / cluster_size,
                   ranges_.outer(),
                   {},
                   {},
                   list_of(partners).offsets.data(),
                   entries};
    for (int axis = 0; axis < 3 && !is_local; ++axis) {
      job.clear_low[axis] = domain_.low_corner()[axis] + ranges_.outer();
      job.clear_high[axis] = domain_.low_corner()[axis] + domain_.size()[axis] - ranges_.outer();
    }
    return job;
  }

  PairPass<Real> pass(Partners partners, double range, bool measures) {
    return {sites_,
            list_of(partners).view(),
            partners,
            static_cast<Real>(range),
            &controls_->watch,
            domain_.atoms().forces,
            measures ? &controls_->energies.pairs[static_cast<int>(partners)] : nullptr};
  }

  void prune(Partners partners) {
    device_.phases().enter("pruning");
    if constexpr (with_cuda) {
      if (device_.is_gpu()) return prune_on_gpu(device_, pass(partners, ranges_.inner(), false));
    }
    prune_on_cpu(pass(partners, ranges_.inner(), false));
  }

  void sum(Partners partners, const PairFormula<Real>& formula, bool measures) {
    device_.phases().enter("forces");
    if constexpr (with_cuda) {
      if (device_.is_gpu()) return sum_pairs_on_gpu(device_, pass(partners, cutoff_, measures), formula);
    }
    sum_pairs_on_cpu(pass(partners, cutoff_, measures), formula);
  }

  Device& device_;
  Domain& domain_;
  MdControls* controls_;
  ListRanges ranges_;
  double cutoff_;
  Formulas<Real> formulas_;
  Sites<Real> sites_{};
  Buffer<Site<Real>> site_buffer_;
  Buffer<Real> slopes_;
  std::array<ListBuffers, 2> lists_;
  std::optional<AllToAll<double>> slope_exchange_;
};

}  // namespace

bool mixed_precision_serves(const MdCase& md, const Int3& bricks) {
  const Box box = md.system.box();
  const double longest_side =
      std::max({box.length[0] / bricks[0], box.length[1] / bricks[1], box.length[2] / bricks[2]});
  const double cluster_width = std::cbrt(cluster_size * box.volume() / md.system.size());
  return md.is_mixed && longest_side < 400 * md.potential.cutoff && cluster_width < 8 * md.potential.cutoff;
}

std::unique_ptr<Forces> make_forces(Team& team, const MdCase& md, Domain& domain, MdControls* controls) {
  if (mixed_precision_serves(md, domain.bricks().counts))
    return std::make_unique<PairForces<float>>(team, md, domain, controls);
  return std::make_unique<PairForces<double>>(team, md, domain, controls);
}

}  // namespace a2
