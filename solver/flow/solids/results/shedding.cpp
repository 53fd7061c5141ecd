#include "solver/flow/solids/results/shedding.hpp"

namespace a2::flow {
namespace {

constexpr const char* shedding_key = "statistics.shedding";
constexpr double rises_to_find_level = 2;

}  // namespace

void PeriodCounter::add(double time, double value) {
  const double departure = value - mean_;
  mean_ += departure / ++samples_;
  sum_of_squares_ += departure * (value - mean_);
  if (rises_ < rises_to_find_level) level_ = mean_;
  if (rises_ >= rises_to_find_level) ++samples_timed_;

  if (has_dipped_ > 0 && value >= level_ && value > value_) {
    const double rise = std::lerp(time_, time, std::max(0.0, (level_ - value_) / (value - value_)));
    if (++rises_ == rises_to_find_level) first_rise_ = rise;
    if (rises_ > rises_to_find_level) sum_of_squared_periods_ += std::pow(rise - last_rise_, 2);
    last_rise_ = rise;
    has_dipped_ = 0;
  }
  if (value < level_ - 0.4 * rms()) has_dipped_ = 1;
  time_ = time;
  value_ = value;
}

auto PeriodCounter::estimate() const -> std::optional<Estimate> {
  constexpr double fewest_samples_in_a_period = 6;
  constexpr double greatest_scatter = 0.2;  // Broadband noise has 0.4 or more, and a turbulent wake about 0.1.
  const double periods = rises_ - rises_to_find_level;
  if (periods < 3 || samples_timed_ < fewest_samples_in_a_period * periods) return std::nullopt;
  const double period = (last_rise_ - first_rise_) / periods;
  if (time_ - last_rise_ > 3 * period) return std::nullopt;
  const double variance = std::max(0.0, sum_of_squared_periods_ / periods - period * period);
  if (std::sqrt(variance) > greatest_scatter * period) return std::nullopt;
  return Estimate{1 / period, std::sqrt(variance / (periods - 1)) / (period * period)};
}

void Shedding::add(double time, const Sample& sample) {
  if (counters_.empty()) return;
  for (std::size_t solid = 0; const SolidLoad& load : solid_loads_table.rows(sample)) {
    for (int axis = 0; axis < 3; ++axis) counters_[solid][axis].add(time, load.force[axis]);
    ++solid;
  }
}

io::Row Shedding::results(const SolidsSummary& solids, const Vector& bulk_velocity) const {
  const double inflow_area = flow_.area_of(FaceType::inflow);
  const double speed = flow_.outflows() > 0 ? flow_.net_inflow / inflow_area : std::sqrt(squared_norm(bulk_velocity));
  const std::array along{std::abs(bulk_velocity.u), std::abs(bulk_velocity.v), std::abs(bulk_velocity.w)};
  const auto stream = static_cast<int>(std::ranges::max_element(along) - along.begin());
  const double round_off = flow_.single_precision ? 1e-3 : 1e-6;

  io::Row results;
  for (std::size_t solid = 0; solid < counters_.size(); ++solid) {
    const std::string& name = flow_.solids[solid].name;
    const std::array<PeriodCounter, 3>& force = counters_[solid];
    for (int axis = 0; axis < 3; ++axis)
      results.push_back({name + "_force_" + "xyz"[axis] + "_rms", force[axis].rms()});

    const int lift =
        std::max((stream + 1) % 3, (stream + 2) % 3, [&](int a, int b) { return force[a].rms() < force[b].rms(); });
    const std::optional<PeriodCounter::Estimate> found = force[lift].estimate();
    const double mean_force = std::hypot(force[0].mean(), force[1].mean(), force[2].mean());
    if (!found || flow_.pipe || force[lift].rms() <= round_off * mean_force) continue;
    results.insert(results.end(), {{name + "_frequency", found->frequency}, {name + "_frequency_error", found->error}});
    const double time_scale = flow_.solids[solid].length.value_or(solids[solid].width(lift)) / speed;
    if (!std::isfinite(time_scale)) continue;
    results.insert(results.end(), {{name + "_strouhal", found->frequency * time_scale},
                                   {name + "_strouhal_error", found->error * time_scale}});
  }
  return results;
}

void Shedding::save(io::Tables& state) const {
  for (const auto& force : counters_) std::ranges::copy(as_doubles(force), std::back_inserter(state[shedding_key]));
}

void Shedding::restore(const io::Tables& state) {
  if (counters_.empty()) return;
  counters_ = SampleTable<std::array<PeriodCounter, 3>>{shedding_key}.rows(state);
}

}  // namespace a2::flow
