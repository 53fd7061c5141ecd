// Profiles along an axis: sums over the atoms in equal layers, averaged in time. A layer's stress is that of its atoms'
// shares of the virial, and its temperature and stress leave out its mean flow.
#include <fmt/format.h>

#include "kernels/md/analysis/layer_sums.hpp"
#include "solver/md/analysis/materials/observables.hpp"
#include "solver/md/analysis/materials/sample_blocks.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/dynamics/md_solver.hpp"
#include "solver/md/output/saved_records.hpp"

namespace a2::md {
namespace {

/// What a sample holds before its layers.
struct LayerFrame {
  double low, length;
  Xyz streaming;  ///< How much faster the box itself moves at its high face than at its low one.
};

class Profile final : public Observable {
 public:
  explicit Profile(const MdCase& md)
      : md_(md),
        request_(*md.profile),
        types_(md.system.used_types() > 1 && md.system.cell.types <= 16 ? md.system.cell.types : 0) {}

  bool is_due_at(Index step) const override { return step % request_.every == 0; }

  io::Row sample(MdSolver& solver, double /*time*/) override {
    const ExtendedState& extended = solver.controls().extended;
    const Box& box = extended.box;
    Xyz along{};
    along[request_.axis] = 1;
    std::vector<double> numbers = list_of(LayerFrame{box.low_corner()[request_.axis], box.length(request_.axis),
                                                     extended.driven_rates * box.separation(along)});
    const double per_volume = request_.bins / box.volume();
    for (const double sum : sum_layers(solver)) numbers.push_back(per_volume * sum);
    blocks_.add(numbers);
    return {};
  }

  std::vector<ResultTable> tables() const override {
    if (blocks_.samples() == 0) return {};
    std::vector<std::string> names;
    const auto [values, errors] = blocks_.estimate([&](const std::vector<double>& mean) {
      std::vector<double> all;
      for (int layer = 0; layer < request_.bins; ++layer) {
        names.clear();
        for (const auto& [name, value] : row_of(mean, layer)) {
          names.push_back(name);
          all.push_back(value);
        }
      }
      return all;
    });
    ResultTable table{"profile.csv", std::vector<io::Row>(request_.bins)};
    for (std::size_t n = 0; n < values.size(); ++n) {
      io::Row& row = table.rows[n / names.size()];
      row.push_back({names[n % names.size()], values[n]});
      if (n % names.size() > 0) row.push_back({names[n % names.size()] + "_error", errors[n]});
    }
    return {table};
  }

  std::string shortfall(const method::ResultSeries& /*averages*/) const override {
    return blocks_.samples() > 0 ? "" : "there is no profile, since profile.every fell on no measured step.";
  }

  void save(io::Tables& state) const override { state["profile"] = blocks_.saved(); }
  void restore(const io::Tables& state) override { blocks_.restore(state.at("profile")); }

 private:
  int row_width() const { return layer_columns + types_; }

  /// The rows of `AddToLayers` over all ranks, unscaled.
  std::vector<double> sum_layers(MdSolver& solver) {
    Device& device = solver.context().device();
    const LayerParts parts{solver.bonded_view(), solver.tally(Partition::equal), request_.group};
    DoublesOf<LayerSums> scales = solver.total(LargestLayerParts{parts});
    for (double& scale : scales)
      scale = scale > 0 ? std::ldexp(ExactSum::most / 4, -std::ilogb(scale * md_.system.size())) : 1;

    const Index count = Index{request_.bins} * row_width();
    sums_.reserve(device, "the profile's sums", count);
    taken_.reserve(device, "the profile's sums", count);
    for_each(device, solver.atoms().count,
             AddToLayers{parts, &solver.controls_on_device()->extended.box, request_.axis, request_.bins, types_,
                         scales, sums_.data()});
    for_each(device, count, TakeSums{sums_.data(), taken_.data()});
    const std::vector<double> by_rank =
        solver.context().ranks().all_gather_v<double>(download(device, taken_.data(), count));
    std::vector<double> total(count);
    for (Index n = 0; n < std::ssize(by_rank); ++n) {
      const Index column = n % row_width();
      total[n % count] += by_rank[n] / scales[column < layer_columns ? column : 0];
    }
    return total;
  }

  /// A layer's row, from the means of the sums per volume. An empty layer has no velocity or temperature.
  io::Row row_of(const std::vector<double>& mean, int layer) const {
    const Units& units = md_.units;
    const auto frame = record_in<LayerFrame>(mean);
    const std::size_t first = std::tuple_size_v<DoublesOf<LayerFrame>> + std::size_t{1} * layer * row_width();
    const auto sums = record_in<LayerSums>(mean, first);
    const double fraction = (layer + 0.5) / request_.bins;
    const auto ratio = [](double of, double to) { return to > 0 ? of / to : std::numeric_limits<double>::quiet_NaN(); };

    io::Row row{{std::string(1, "xyz"[request_.axis]), frame.low + fraction * frame.length},
                {"number_density", sums.atoms}};
    row.push_back(
        {"mass_density", sums.mass / units.energy_of_mvv / (units.is_reduced() ? 1 : daltons_per_cubic_angstrom)});
    for (int type = 0; type < types_; ++type) {
      const int number = md_.system.type_numbers[type];
      if (md_.system.uses_type(number))
        row.push_back({fmt::format("number_density_{}", number), mean[first + layer_columns + type]});
    }
    for (int axis = 0; axis < 3; ++axis) {
      row.push_back({std::string("velocity_") + "xyz"[axis],
                     ratio(sums.momentum[axis], sums.mass) + (fraction - 0.5) * frame.streaming[axis]});
    }

    const auto [x, y, z] = sums.momentum;
    Tensor<double> thermal = outer_product(sums.mass > 0 ? -1 / sums.mass : 0, x, y, z);
    add_weighted(thermal, 1.0, sums.kinetic);
    row.push_back(
        {"temperature", ratio(thermal[0] + thermal[1] + thermal[2], sums.degrees_of_freedom * units.boltzmann)});
    row.push_back({"potential_energy_per_atom", ratio(sums.potential_energy, sums.atoms)});
    Tensor<double> stress{};
    add_weighted(stress, -units.pressure_of_epv, thermal);
    add_weighted(stress, -units.pressure_of_epv, sums.virial);
    add_components(row, "stress_", stress);
    return row;
  }

  const MdCase& md_;
  ProfileRequest request_;
  int types_;  ///< Those that get densities of their own: all, or none.
  SampleBlocks blocks_{16};
  Buffer<ExactSum> sums_;
  Buffer<double> taken_;
};

}  // namespace

std::unique_ptr<Observable> make_profile(const MdCase& md) { return std::make_unique<Profile>(md); }

}  // namespace a2::md
