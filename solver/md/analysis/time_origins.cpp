#include "solver/md/analysis/time_origins.hpp"

namespace a2::md {
namespace {

/// The stride of `is_tracer` for each type. It leaves enough tracers for a diffusion coefficient to within 1%.
std::vector<int> tracer_strides(const System& system) {
  constexpr double least_tracers = 1 << 14;
  constexpr double longest_stride = 16;
  std::vector<int> strides;
  for (const double atoms : system.count_by_type())
    strides.push_back(static_cast<int>(std::clamp(atoms / least_tracers, 1.0, longest_stride)));
  return strides;
}

/// The number of tracers, to within the scatter of the sample.
double expected_tracers(const System& system) {
  const std::vector<double> atoms = system.count_by_type();
  return std::inner_product(atoms.begin(), atoms.end(), tracer_strides(system).begin(), 0.0, std::plus(),
                            std::divides());
}

}  // namespace

void TimeOrigins::count_memory(MemoryTally& tally, const System& system, int ranks) {
  const auto tracers = static_cast<Index>(expected_tracers(system) / ranks);
  Buffer<Tracer>().reserve(tally, "the tracers", tracers);
  tally.allocate("the time origins", capacity * tracers, sizeof(Fractions::value_type), Placement::host);
}

double TimeOrigins::checkpoint_bytes(const System& system) {
  return expected_tracers(system) * capacity * sizeof(Fractions::value_type);
}

TimeOrigins::TimeOrigins(comm::ParallelContext& context, const MdCase& md)
    : context_(context),
      strides_(context.device(), "the tracers", tracer_strides(md.system)),
      counter_(context.device(), "the tracers", 1) {
  const comm::Communicator& ranks = context.ranks();
  const std::vector<int> strides = tracer_strides(md.system);
  const Range share = even_share(md.system.count(), ranks.size(), ranks.rank());

  for (Index index = share.begin; index < share.end; ++index) {
    const int type = md.system.type_index(index);
    if (!is_tracer(index, strides[type])) continue;
    indices_.push_back(index);
    types_.push_back(type);
    groups_.push_back(md.groups.of_atom(md.system, md.topology, index));
  }
  share_ends_ = ranks.all_gather(share.end);

  const std::vector<Index> by_rank = ranks.all_gather<Index>(std::ssize(indices_));
  const Index first = std::reduce(by_rank.begin(), by_rank.begin() + ranks.rank());
  rows_ = {first, first + std::ssize(indices_)};
  count_ = std::reduce(by_rank.begin(), by_rank.end());
}

/// The tracers among the solver's atoms on this rank, in any order.
std::vector<Tracer> TimeOrigins::own_tracers(const MdSolver& solver) {
  Device& device = context_.device();
  const auto list = [&](Tracer* into) {
    device.zero(counter_.data(), counter_.bytes());
    for_each(device, solver.atoms().count,
             ListTracers{solver.atoms(), &solver.controls_on_device()->extended.box, strides_.data(), counter_.data(),
                         into});
  };
  list(nullptr);
  const int count = download(device, counter_.data(), 1).front();
  listed_.reserve(device, "the tracers", count);
  list(listed_.data());
  return download(device, listed_.data(), count);
}

/// Gathers the present positions of this rank's share of the tracers, from whichever ranks have them.
TimeOrigins::Fractions TimeOrigins::locate(MdSolver& solver) {
  const Box* const box = &solver.controls_on_device()->extended.box;
  const Xyz centre = solver.total(SumMassMoments{solver.atoms(), box, solver.stage().held_groups()}).centre();
  std::vector<std::vector<Tracer>> for_rank(context_.size());
  for (const Tracer& tracer : own_tracers(solver))
    for_rank[std::ranges::upper_bound(share_ends_, tracer.index) - share_ends_.begin()].push_back(tracer);
  Fractions fractions(indices_.size());
  for (const Tracer& tracer : context_.ranks().all_to_all_v(for_rank))
    fractions[std::ranges::lower_bound(indices_, tracer.index) - indices_.begin()] = tracer.fractions - centre;
  return fractions;
}

std::vector<std::vector<double>> TimeOrigins::add(MdSolver& solver) {
  Fractions now = locate(solver);
  const Box& box = solver.controls().extended.box;

  const auto types = static_cast<std::size_t>(strides_.size());
  const auto is_free = [&, held = solver.stage().held_groups()](std::size_t n) { return (groups_[n] & held) == 0; };
  std::vector<Index> counts(types);
  for (std::size_t n = 0; n < now.size(); ++n) counts[types_[n]] += is_free(n) ? 1 : 0;
  counts = context_.ranks().sum(counts);
  std::vector<double> own_sums(origins_.size() * types);
  for (std::size_t origin = 0; origin < origins_.size(); ++origin) {
    for (std::size_t n = 0; n < now.size(); ++n) {
      Xyz moved = box.separation(now[n] - (*origins_[origin])[n]);
      for (int axis = 0; axis < 3; ++axis) moved[axis] = box.is_periodic(axis) ? moved[axis] : 0;
      own_sums[origin * types + types_[n]] += is_free(n) ? dot(moved, moved) : 0;
    }
  }
  const std::vector<double> sums = context_.ranks().all_gather_v<double>(own_sums);
  std::vector<std::vector<double>> means(origins_.size(), std::vector<double>(types));
  for (std::size_t n = 0; n < sums.size(); ++n)
    means[n / types % origins_.size()][n % types] += sums[n] / std::fmax(1, counts[n % types]);
  origins_.push_back(std::make_shared<Fractions>(std::move(now)));
  return means;
}

void TimeOrigins::keep_every_other() {
  const std::size_t kept = (origins_.size() + 1) / 2;
  for (std::size_t n = 1; n < kept; ++n) origins_[n] = origins_[2 * n];
  origins_.resize(kept);
}

io::DistributedArray TimeOrigins::array() {
  const auto get = [origins = origins_, first = rows_.begin](Range rows, std::span<double> values) {
    for (Index n = 0; n < rows.size() * capacity; ++n) {
      const bool is_used = n % capacity < std::ssize(origins);
      std::ranges::copy(is_used ? (*origins[n % capacity])[rows.begin - first + n / capacity] : Xyz{}, &values[3 * n]);
    }
  };
  const auto put = [this](Range rows, std::span<const double> values) {
    while (std::ssize(origins_) < capacity) origins_.push_back(std::make_shared<Fractions>(indices_.size()));
    for (Index n = 0; n < rows.size() * capacity; ++n)
      std::copy_n(&values[3 * n], 3, (*origins_[n % capacity])[rows.begin - rows_.begin + n / capacity].begin());
  };

  return {.name = "time_origins",
          .shape = {count_, capacity, 3},
          .box = {rows_, {0, capacity}, {0, 3}},
          .get = get,
          .put = put,
          .is_exported = false};
}

}  // namespace a2::md
