#include "solver/flow/time_average.hpp"

namespace a2 {

bool TimeAverage::is_due(Index step, double time) const { return has_started(time) && step % schedule_->every == 0; }

double TimeAverage::next_time(double now) const {
  return schedule_ && !has_started(now) ? schedule_->start : std::numeric_limits<double>::infinity();
}

Index TimeAverage::next_step(Index step, double now) const {
  return has_started(now) ? round_up(step + 1, schedule_->every) : std::numeric_limits<Index>::max();
}

void TimeAverage::add(const std::vector<Moments>& means, double dt, const Row& results) {
  series_.add(results);
  sums_.resize(means.size() * moment::count);
  for (std::size_t n = 0; n < sums_.size(); ++n) sums_[n] += dt * means[n / moment::count][n % moment::count];
  weight_ += dt;
  ++samples_;
}

std::vector<Moments> TimeAverage::means() const {
  std::vector<Moments> means(sums_.size() / moment::count);
  for (std::size_t n = 0; n < sums_.size(); ++n) means[n / moment::count][n % moment::count] = sums_[n] / weight_;
  return means;
}

void TimeAverage::save(Tables& state) const {
  if (samples_ == 0) return;
  schedule_->save(state);
  series_.save(state);
  state["statistics.samples"] = {static_cast<double>(samples_)};
  state["statistics.weight"] = {weight_};
  state["statistics.sums"] = sums_;
}

void TimeAverage::restore(const Tables& state, double now) {
  if (!schedule_ || !schedule_->continues(state, now)) return;
  series_.restore(state);
  const auto scalar = [&](const char* name) { return state.at(name).at(0); };
  samples_ = static_cast<Index>(scalar("statistics.samples"));
  weight_ = scalar("statistics.weight");
  sums_ = state.at("statistics.sums");
}

}  // namespace a2
