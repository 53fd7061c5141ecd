// Transport coefficients as the time integrals of equilibrium correlations (Green, J. Chem. Phys. 22, 398, 1954; Kubo,
// J. Phys. Soc. Jpn. 12, 570, 1957). Every sample is a time origin, and the result is the running integral's mean over
// the last quarter of the window.
#include <fmt/format.h>

#include <numbers>

#include "kernels/md/analysis/heat_current.hpp"
#include "solver/md/analysis/materials/observables.hpp"
#include "solver/md/analysis/materials/sample_blocks.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {
namespace {

using Numbers = SampleBlocks::Numbers;

/// What tells one transport coefficient from another.
struct Transport {
  std::string name;
  TransportRequest request;
  /// The endings of the results' names, and the weight of each current's correlation in each. The first is "".
  std::vector<std::pair<std::string, Numbers>> combinations;
  std::function<Numbers(MdSolver&)> currents;
  /// The factor from an integral to the coefficient, given the temperature and the volume.
  std::function<double(double, double)> factor;
};

class GreenKubo final : public Observable {
 public:
  GreenKubo(const MdCase& md, const Stage& stage, Transport transport)
      : md_(md),
        transport_(std::move(transport)),
        interval_(stage.dt * static_cast<double>(transport_.request.every)),
        lags_(transport_.request.lags(stage.dt)) {}

  bool is_due_at(Index step) const override { return step % transport_.request.every == 0; }
  bool needs_thermo() const override { return true; }

  /// A sample has the temperature and the volume, and then each combination's products for every lag.
  io::Row sample(MdSolver& solver, double /*time*/) override {
    const Numbers now = transport_.currents(solver);
    const Index width = std::ssize(now);
    recent_.insert(recent_.begin(), now.begin(), now.end());
    if (std::ssize(recent_) < lags_ * width) return {};
    recent_.resize(lags_ * width);
    Numbers numbers{temperature(md_, solver.stage(), solver.controls()), solver.controls().extended.box.volume()};
    numbers.reserve(2 + transport_.combinations.size() * lags_);
    for (const auto& [ending, weights] : transport_.combinations) {
      for (Index lag = 0; lag < lags_; ++lag) {
        double& product = numbers.emplace_back();
        for (Index n = 0; n < width; ++n) product += weights[n] * now[n] * recent_[lag * width + n];
      }
    }
    blocks_.add(numbers);
    return {};
  }

  io::Row results(const method::ResultSeries& /*averages*/) const override {
    io::Row results;
    for (std::size_t n = 0; n < transport_.combinations.size() && blocks_.samples() > 0; ++n) {
      const auto [values, errors] =
          blocks_.estimate([&](const Numbers& mean) { return Numbers{quarter_of(running_integral(mean, n), 3)}; });
      const std::string name = transport_.name + transport_.combinations[n].first;
      results.push_back({name, values.front()});
      if (has_error_bars()) results.push_back({name + "_error", errors.front()});
    }
    return results;
  }

  std::vector<ResultTable> tables() const override {
    if (blocks_.samples() == 0) return {};
    const Numbers correlation =
        blocks_.estimate([&](const Numbers& mean) { return Numbers(&mean[2], &mean[2] + lags_); }).values;
    ResultTable table{transport_.name + ".csv", {}};
    for (Index lag = 0; lag < lags_; ++lag) {
      table.rows.push_back(
          {{"time", interval_ * static_cast<double>(lag)}, {"correlation", correlation[lag] / correlation[0]}});
    }
    for (std::size_t n = 0; n < transport_.combinations.size(); ++n) {
      const auto [values, errors] = blocks_.estimate([&](const Numbers& mean) { return running_integral(mean, n); });
      const std::string name = transport_.name + transport_.combinations[n].first;
      for (Index lag = 0; lag < lags_; ++lag) {
        table.rows[lag].push_back({name, values[lag]});
        table.rows[lag].push_back(
            {name + "_error", has_error_bars() ? errors[lag] : std::numeric_limits<double>::quiet_NaN()});
      }
    }
    return {table};
  }

  std::string shortfall(const method::ResultSeries& /*averages*/) const override {
    const std::string& name = transport_.name;
    if (blocks_.samples() == 0)
      return fmt::format("there is no {0}, since the measured steps are shorter than {0}.window.", name);
    if (!has_error_bars())
      return fmt::format("the {0} has no error bar, and may be far off: measure for over 32 times {0}.window.", name);
    const auto [values, errors] = blocks_.estimate([&](const Numbers& mean) {
      const Numbers integral = running_integral(mean, 0);
      return Numbers{quarter_of(integral, 3), quarter_of(integral, 3) - quarter_of(integral, 2), mean[3] / mean[2]};
    });
    if (std::abs(values[1]) > std::max(3 * errors[1], 0.01 * std::abs(values[0]))) {
      return fmt::format(
          "the integral for the {0} has not levelled off: it changes by {1:.2g} in the last half of {0}.window. "
          "Lengthen that.",
          name, values[1]);
    }
    constexpr double least_first_correlation = 0.7;
    if (values[2] < least_first_correlation) {
      return fmt::format(
          "the correlation for the {0} falls to {1:.2f} in one sample, which is too coarse. Lower {0}.every.", name,
          values[2]);
    }
    return {};
  }

  void save(io::Tables& state) const override {
    state[transport_.name + ".blocks"] = blocks_.saved();
    state[transport_.name + ".recent"] = recent_;
  }

  void restore(const io::Tables& state) override {
    blocks_.restore(state.at(transport_.name + ".blocks"));
    recent_ = state.at(transport_.name + ".recent");
  }

 private:
  /// Blocks must be well longer than the window to be independent.
  bool has_error_bars() const { return blocks_.block_size() >= 2 * (lags_ - 1); }

  /// A combination's coefficient for each upper limit of its integral, by the trapezium rule.
  Numbers running_integral(const Numbers& mean, std::size_t combination) const {
    const double* const correlation = &mean[2 + combination * lags_];
    const double weight = transport_.factor(mean[0], mean[1]) * interval_ / 2;
    Numbers integral(lags_);
    for (Index lag = 1; lag < lags_; ++lag)
      integral[lag] = integral[lag - 1] + weight * (correlation[lag - 1] + correlation[lag]);
    return integral;
  }

  /// The mean over one quarter of the window, counted from 0.
  static double quarter_of(const Numbers& integral, Index quarter) {
    const auto first = integral.begin() + std::ssize(integral) * quarter / 4;
    const auto last = integral.begin() + std::ssize(integral) * (quarter + 1) / 4;
    return std::accumulate(first, last, 0.0) / static_cast<double>(last - first);
  }

  const MdCase& md_;
  Transport transport_;
  double interval_;
  Index lags_;
  Numbers recent_;  ///< The currents of the last window, the latest first.
  SampleBlocks blocks_{16};
};

}  // namespace

/// In an isotropic fluid, the five components of the traceless stress all give the viscosity.
std::unique_ptr<Observable> make_viscosity(const MdCase& md, const Stage& stage) {
  const auto currents = [&md](MdSolver& solver) {
    Tensor<double> stress{};
    add_weighted(stress, 1 / md.units.pressure_of_epv, stress_tensor(md, solver.controls()));
    const auto [xx, yy, zz, xy, xz, yz] = stress;
    return Numbers{xy, xz, yz, (xx - yy) / 2, (2 * zz - xx - yy) / (2 * std::numbers::sqrt3)};
  };
  const auto factor = [&md](double temperature, double volume) {
    return volume / (md.units.boltzmann * temperature) * md.units.to_reported_viscosity();
  };
  return std::make_unique<GreenKubo>(md, stage,
                                     Transport{"viscosity", *md.viscosity, {{"", Numbers(5, 0.2)}}, currents, factor});
}

/// Heat is conducted without limit only along the periodic axes.
std::unique_ptr<Observable> make_conductivity(const MdCase& md, const Stage& stage) {
  const auto currents = [&md](MdSolver& solver) {
    const Tally* const tallies = solver.tally(Partition::for_heat);
    Xyz current{};
    for (int type = 0; type < md.system.cell.types; ++type) {
      if (md.system.uses_type(md.system.type_numbers[type]))
        current = current + solver.total(SumHeatCurrent{solver.atoms(), tallies, type}).heat_current();
    }
    return Numbers(current.begin(), current.end());
  };
  const auto factor = [&md](double temperature, double volume) {
    return md.units.to_reported_conductivity() / (volume * md.units.boltzmann * temperature * temperature);
  };
  Transport transport{"conductivity", *md.conductivity, {{"", Numbers(3)}}, currents, factor};
  for (int axis = 0; axis < 3; ++axis) {
    if (!md.system.periodic[axis]) continue;
    transport.combinations.front().second[axis] = 1 / static_cast<double>(std::ranges::count(md.system.periodic, true));
    transport.combinations.emplace_back(std::string("_") + "xyz"[axis], Numbers(3)).second[axis] = 1;
  }
  return std::make_unique<GreenKubo>(md, stage, std::move(transport));
}

}  // namespace a2::md
