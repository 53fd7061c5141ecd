#include "solver/md/analysis/mean_squared_displacement.hpp"

#include "kernels/md/analysis/displacements.hpp"

namespace a2::md {

io::Row MeanSquaredDisplacement::sample(MdSolver& solver, double time) {
  if (thinning_.takes_next()) sample_from_single_origin(solver, time);
  if (origins_ != nullptr) diffusion_.sample(solver, *origins_, time);
  return {};
}

void MeanSquaredDisplacement::sample_from_single_origin(MdSolver& solver, double time) {
  constexpr std::size_t most_samples = 2048;
  const Box* const box = &solver.controls_on_device()->extended.box;
  if (times_.empty()) for_each(solver.context().device(), solver.atoms().count, SetOrigins{solver.atoms(), box});
  const DisplacementSums sums = solver.total(SumDisplacements{solver.atoms(), box, solver.stage().held_groups()});
  const double atoms = sums.atoms;
  times_.push_back(time);
  values_.push_back(sums.squared_displacement / atoms - dot(sums.displacement, sums.displacement) / (atoms * atoms));
  if (times_.size() < most_samples) return;
  for (std::vector<double>* series : {&times_, &values_}) {
    for (std::size_t n = 0; n < most_samples / 2; ++n) (*series)[n] = (*series)[2 * n];
    series->resize(most_samples / 2);
  }
  thinning_.double_stride();
}

/// The many origins must span half of the single one's series, which reaches further back after resuming from a
/// checkpoint that had no others.
bool MeanSquaredDisplacement::has_diffusion_from_many_origins() const {
  const double duration = times_.empty() ? 0 : times_.back() - times_.front();
  return diffusion_.origins() >= Diffusion::least_origins && 2 * diffusion_.duration() >= duration;
}

/// A sixth of the MSD's least-squares slope over the later half of the samples. Empty with too few.
io::Row MeanSquaredDisplacement::diffusion_from_single_origin() const {
  if (times_.size() < 4) return {};
  const std::size_t first = times_.size() / 2;
  const double middle = std::reduce(&times_[first], &times_.back() + 1) / static_cast<double>(times_.size() - first);
  double covariance = 0;
  double variance = 0;
  for (std::size_t n = first; n < times_.size(); ++n) {
    covariance += (times_[n] - middle) * (values_[n] - values_[first]);
    variance += (times_[n] - middle) * (times_[n] - middle);
  }
  return {{"diffusion", covariance / variance / 6}};
}

io::Row MeanSquaredDisplacement::results(const method::ResultSeries& /*averages*/) const {
  if (has_diffusion_from_many_origins()) return diffusion_.results();
  return md_.system.has_walls() ? io::Row() : diffusion_from_single_origin();
}

std::vector<ResultTable> MeanSquaredDisplacement::tables() const {
  ResultTable single_origin{"msd.csv", {}};
  for (std::size_t n = 0; n < times_.size(); ++n)
    single_origin.rows.push_back({{"time", times_[n] - times_.front()}, {"msd", values_[n]}});
  return {single_origin, {"diffusion.csv", diffusion_.table()}};
}

std::string MeanSquaredDisplacement::shortfall(const method::ResultSeries& /*averages*/) const {
  if (!md_.msd_every) return {};
  if (!md_.measures_diffusion())
    return "there is no diffusion coefficient, since walls bound the displacements along every axis.";
  if (has_diffusion_from_many_origins()) return {};
  return "there are too few time origins for diffusion by type or with an error bar. Run for longer, or start afresh "
         "with a lower msd.every.";
}

void MeanSquaredDisplacement::save(io::Tables& state) const {
  state["msd.times"] = times_;
  state["msd.values"] = values_;
  state["msd.sampling"] = thinning_.saved();
  if (md_.measures_diffusion()) diffusion_.save(state);
}

void MeanSquaredDisplacement::restore(const io::Tables& state) {
  times_ = state.at("msd.times");
  values_ = state.at("msd.values");
  thinning_.restore(state.at("msd.sampling"));
  if (md_.measures_diffusion()) diffusion_.restore(state);
}

}  // namespace a2::md
