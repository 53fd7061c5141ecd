#include "solver/md/analysis/diffusion.hpp"

#include <fmt/core.h>

#include "solver/method/block_average.hpp"

namespace a2::md {
namespace {

/// The index of a pair of origins. Pairs are listed by the later origin, so a new one appends its own.
int pair_of_origins(int from, int to) { return to * (to - 1) / 2 + from; }

}  // namespace

Diffusion::Diffusion(const MdCase& md, const Stage& stage)
    : dimensions_(static_cast<double>(std::ranges::count(md.system.periodic, true))) {
  const System& system = md.system;
  std::vector<double> shares = system.count_by_type();
  for (const auto& [groups, population] : md.groups.populations()) {
    if ((groups & stage.held_groups()) == 0) continue;
    for (const auto& [type, atoms] : population.by_type) shares[type] -= atoms;
  }
  const double free_atoms = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= free_atoms;

  species_.push_back({"", shares, {}});
  for (std::size_t type = 0; type < shares.size(); ++type) {
    if (shares[type] == 0 || shares[type] == 1) continue;
    species_.push_back({fmt::format("_{}", system.type_numbers[type]), std::vector<double>(shares.size()), {}});
    species_.back().share_by_type[type] = 1;
  }
}

void Diffusion::sample(MdSolver& solver, TimeOrigins& origins, double time) {
  if (!thinning_.takes_next()) return;
  origins.keep_first(times_.size());  // Any others are an earlier stage's.
  for (const std::vector<double>& by_type : origins.add(solver)) {
    for (Species& species : species_)
      species.squares.push_back(std::inner_product(by_type.begin(), by_type.end(), species.share_by_type.begin(), 0.0));
  }
  times_.push_back(time);
  if (std::ssize(times_) <= TimeOrigins::capacity) return;
  origins.keep_every_other();
  drop_every_other();
}

void Diffusion::drop_every_other() {
  const int kept = (origins() + 1) / 2;
  for (int to = 1; to < kept; ++to) {
    times_[to] = times_[Index{2} * to];
    for (Species& species : species_) {
      for (int from = 0; from < to; ++from)
        species.squares[pair_of_origins(from, to)] = species.squares[pair_of_origins(2 * from, 2 * to)];
    }
  }
  times_.resize(kept);
  for (Species& species : species_) species.squares.resize(pair_of_origins(0, kept));
  thinning_.double_stride();
}

double Diffusion::mean_over_origins(const Species& species, int intervals) const {
  double sum = 0;
  for (int to = intervals; to < origins(); ++to) sum += species.squares[pair_of_origins(to - intervals, to)];
  return sum / (origins() - intervals);
}

std::vector<io::Row> Diffusion::table() const {
  std::vector<io::Row> rows;
  for (int intervals = 1; intervals < origins(); ++intervals) {
    const double pairs = origins() - intervals;
    double mean_lag = 0;
    for (int to = intervals; to < origins(); ++to) mean_lag += lag(to - intervals, to) / pairs;
    io::Row row{{"time", mean_lag}, {"origins", pairs}};
    for (const Species& species : species_)
      row.push_back({"msd" + species.suffix, mean_over_origins(species, intervals)});
    rows.push_back(row);
  }
  return rows;
}

/// The terms of a least-squares line through the lags from an eighth to three eighths of the duration. Shorter lags are
/// still ballistic or caged, and longer ones have few independent origins.
std::vector<Diffusion::FitTerm> Diffusion::fit_terms() const {
  const int intervals = origins() - 1;
  std::vector<FitTerm> terms;
  for (int apart = (intervals + 7) / 8; apart <= 3 * intervals / 8; ++apart) {
    for (int to = apart; to <= intervals; ++to) terms.push_back({to - apart, to, lag(to - apart, to)});
  }
  method::BlockAverage lags;
  for (const FitTerm& term : terms) lags.add(term.weight);
  for (FitTerm& term : terms)
    term.weight = (term.weight - lags.mean()) / (lags.samples() * std::pow(lags.standard_deviation(), 2));
  return terms;
}

/// The slope is a quadratic form, the sum of W_ij d_i . d_j, in the displacements d over single intervals. Returns the
/// sums of W_ii^2 t_i^2, and of (2 W_ij)^2 t_i t_j for i < j, where t is an interval's length.
Diffusion::OfProducts Diffusion::squared_weights(const std::vector<FitTerm>& terms) const {
  OfProducts sums{};
  for (int i = 0; i + 1 < origins(); ++i) {
    for (int j = i; j + 1 < origins(); ++j) {
      double weight = 0;
      for (const FitTerm& term : terms) weight += term.from <= i && j < term.to ? term.weight : 0;
      (i == j ? sums.diagonal : sums.off_diagonal) +=
          std::pow(i == j ? weight : 2 * weight, 2) * lag(i, i + 1) * lag(j, j + 1);
    }
  }
  return sums;
}

/// The variances of d_i . d_j / sqrt(t_i t_j), for one interval and for two that do not touch. Each product is a mean
/// over the atoms, so its scatter in time allows for atoms that move together, which that between atoms would miss.
Diffusion::OfProducts Diffusion::variances_of_products(const Species& species) const {
  const auto square = [&](int from, int to) { return species.squares[pair_of_origins(from, to)]; };
  method::BlockAverage alike;
  method::BlockAverage apart;
  for (int i = 0; i + 1 < origins(); ++i) {
    alike.add(square(i, i + 1) / lag(i, i + 1));
    for (int j = i + 2; j + 1 < origins(); ++j) {
      const double product = (square(i, j + 1) + square(i + 1, j) - square(i, j) - square(i + 1, j + 1)) / 2;
      apart.add(product / std::sqrt(lag(i, i + 1) * lag(j, j + 1)));
    }
  }
  const auto variance = [](const method::BlockAverage& of) {
    return std::pow(of.standard_deviation(), 2) * of.samples() / (of.samples() - 1);
  };
  return {variance(alike), variance(apart)};
}

io::Row Diffusion::results() const {
  if (origins() < least_origins) return {};
  const std::vector<FitTerm> terms = fit_terms();
  const OfProducts weights = squared_weights(terms);
  io::Row results;
  for (const Species& species : species_) {
    double slope = 0;
    for (const FitTerm& term : terms) slope += term.weight * species.squares[pair_of_origins(term.from, term.to)];
    // Diffusing atoms leave the products uncorrelated, so their variances add.
    const OfProducts variances = variances_of_products(species);
    const double error =
        std::sqrt(weights.diagonal * variances.diagonal + weights.off_diagonal * variances.off_diagonal);
    results.push_back({"diffusion" + species.suffix, slope / (2 * dimensions_)});
    results.push_back({"diffusion" + species.suffix + "_error", error / (2 * dimensions_)});
  }
  return results;
}

void Diffusion::save(io::Tables& state) const {
  state["diffusion.times"] = times_;
  state["diffusion.sampling"] = thinning_.saved();
  for (const Species& species : species_) state["diffusion.squares" + species.suffix] = species.squares;
}

void Diffusion::restore(const io::Tables& state) {
  if (!state.contains("diffusion.times")) return;  // The checkpoint has a single origin.
  times_ = state.at("diffusion.times");
  thinning_.restore(state.at("diffusion.sampling"));
  for (Species& species : species_) species.squares = state.at("diffusion.squares" + species.suffix);
}

}  // namespace a2::md
