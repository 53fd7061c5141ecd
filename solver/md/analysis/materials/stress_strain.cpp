// Stress against strain while a stage deforms at a rate: the means of up to 256 equal runs of samples.
#include "solver/md/analysis/materials/observables.hpp"
#include "solver/md/analysis/materials/sample_blocks.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/dynamics/md_solver.hpp"
#include "solver/md/output/saved_records.hpp"

namespace a2::md {
namespace {

struct LoadPoint {
  double time;
  Tensor<double> strain, stress;
};

/// The noise in one component of a point's stress, from the second differences around it, which a straight line lacks.
double noise_near(const std::vector<LoadPoint>& points, Index n, int component) {
  constexpr Index reach = 5;
  const Range near = overlap({n - reach, n + reach + 1}, {1, std::ssize(points) - 1});
  if (near.size() < reach) return std::numeric_limits<double>::quiet_NaN();
  const auto stress = [&](Index m) { return points[m].stress[component]; };
  double squares = 0;
  for (Index m = near.begin; m < near.end; ++m) squares += std::pow(stress(m - 1) - 2 * stress(m) + stress(m + 1), 2);
  return std::sqrt(squares / (6 * static_cast<double>(near.size())));
}

/// The peak at which a curve first fails, if it does: its highest point before it falls by a fifth of its whole rise,
/// and by far more than its noise. A crystal that has twinned may later bear more.
std::optional<LoadPoint> first_peak(const std::vector<LoadPoint>& points, int component, double sign) {
  std::vector<double> rises(points.size());
  std::ranges::transform(points, rises.begin(), [&](const LoadPoint& point) {
    return sign * (point.stress[component] - points.front().stress[component]);
  });
  const double fall = std::ranges::max(rises) / 5;
  Index peak = 0;
  for (Index n = 1; n < std::ssize(rises); ++n) {
    if (rises[n] > rises[peak]) peak = n;
    const double noise = noise_near(points, peak / 2, component);
    if (rises[peak] > 2 * fall && rises[peak] - rises[n] > fall &&
        std::min(rises[peak], rises[peak] - rises[n]) > 10 * noise)
      return points[peak];
  }
  return std::nullopt;
}

class StressStrain final : public Observable {
 public:
  StressStrain(const MdCase& md, const Stage& stage) : md_(md), stage_(stage) {
    const DoublesOf<UpperTriangular> rates = as_doubles(stage.strain_rate.values);
    loaded_ = static_cast<int>(std::ranges::max_element(rates, {}, [](double rate) { return std::abs(rate); }) -
                               rates.begin());
    is_simple_shear_ = loaded_ >= 3 && std::ranges::count(rates, 0) == 5;
  }

  bool is_due_at(Index step) const override { return step % stage_.stress_every == 0; }
  bool needs_thermo() const override { return true; }

  io::Row sample(MdSolver& solver, double time) override {
    const ExtendedState& extended = solver.controls().extended;
    const LoadPoint point{time, as_doubles(extended.gradient().minus_identity()),
                          stress_tensor(md_, solver.controls())};
    blocks_.add(list_of(point));
    const double rate = extended.driven_rates[loaded_];
    if (!is_simple_shear_ || rate == 0) return {};
    return {{"shear_viscosity",
             point.stress[loaded_] / md_.units.pressure_of_epv / rate * md_.units.to_reported_viscosity()}};
  }

  io::Row results(const method::ResultSeries& averages) const override {
    const std::vector<LoadPoint> all = points();
    if (all.empty()) return {};
    const double sign = stage_.strain_rate.values[loaded_] < 0 ? -1 : 1;
    io::Row results;
    if (const std::optional<LoadPoint> peak = first_peak(all, loaded_, sign))
      results = {{"peak_stress", peak->stress[loaded_]}, {"strain_at_peak_stress", peak->strain[loaded_]}};

    averages.report("shear_viscosity", results);
    return results;
  }

  std::vector<ResultTable> tables() const override {
    const std::vector<LoadPoint> all = points();
    ResultTable table{"stress_strain.csv", {}};
    for (Index n = 0; n < std::ssize(all); ++n) {
      io::Row& row = table.rows.emplace_back(io::Row{{"time", all[n].time}});
      add_components(row, "strain_", all[n].strain);
      for (int c = 0; c < 6; ++c) {
        row.push_back({std::string("stress_") + component_names[c], all[n].stress[c]});
        row.push_back({row.back().name + "_error", noise_near(all, n, c)});
      }
    }
    return {table};
  }

  std::string shortfall(const method::ResultSeries& /*averages*/) const override {
    return blocks_.samples() > 0 ? ""
                                 : "there is no stress against strain, since deform.every fell on no measured step.";
  }

  void save(io::Tables& state) const override { state["stress_strain"] = blocks_.saved(); }
  void restore(const io::Tables& state) override { blocks_.restore(state.at("stress_strain")); }

 private:
  /// The points of the full blocks, which are all as noisy.
  std::vector<LoadPoint> points() const {
    std::vector<LoadPoint> all;
    for (const std::vector<double>& mean : blocks_.block_means()) all.push_back(record_in<LoadPoint>(mean));
    all.resize(blocks_.samples() / blocks_.block_size());
    return all;
  }

  const MdCase& md_;
  const Stage& stage_;
  int loaded_;  ///< The component with the largest rate.
  bool is_simple_shear_;
  SampleBlocks blocks_{256};
};

}  // namespace

std::unique_ptr<Observable> make_stress_strain(const MdCase& md, const Stage& stage) {
  return std::make_unique<StressStrain>(md, stage);
}

}  // namespace a2::md
