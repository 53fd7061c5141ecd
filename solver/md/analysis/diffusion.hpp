// The self-diffusion coefficient by Einstein's relation, from the mean squared displacement over many time origins.
#pragma once

#include "io/files/table.hpp"
#include "io/state/checkpoint.hpp"
#include "solver/md/analysis/thinning.hpp"
#include "solver/md/analysis/time_origins.hpp"

namespace a2::md {

/// The mean squared displacement between every two time origins, which are evenly spaced over the samples. Whenever
/// they fill `TimeOrigins`, every other one is dropped, so the lags grow with the run and ever fewer samples cost
/// anything.
class Diffusion {
 public:
  static constexpr int least_origins = 9;

  /// It leaves out the atoms that the stage holds.
  Diffusion(const MdCase& md, const Stage& stage);

  /// Offers the present step as a time origin, collectively. The solver must be synchronised.
  void sample(MdSolver& solver, TimeOrigins& origins, double time);

  int origins() const { return static_cast<int>(times_.size()); }

  /// The time from the first origin to the last.
  double duration() const { return times_.empty() ? 0 : times_.back() - times_.front(); }

  /// The mean squared displacement of all atoms and of each type, with a row for each lag.
  std::vector<io::Row> table() const;

  /// The diffusion coefficients with their standard errors. Empty with too few origins.
  io::Row results() const;

  void save(io::Tables& state) const;
  void restore(const io::Tables& state);

 private:
  /// A set of atoms with its own diffusion coefficient: all of them, or those of one type.
  struct Species {
    std::string suffix;  ///< What the names of its results end in.
    std::vector<double> share_by_type;
    std::vector<double> squares;  ///< The mean squared displacement, for each pair of origins.
  };

  /// One pair of origins, and the weight of its mean squared displacement in the fitted slope.
  struct FitTerm {
    int from, to;
    double weight;
  };

  /// A quantity of the products d_i . d_j of the displacements over single intervals.
  struct OfProducts {
    double diagonal = 0;      ///< The quantity for i = j.
    double off_diagonal = 0;  ///< The quantity for i < j.
  };

  double lag(int from, int to) const { return times_[to] - times_[from]; }
  void drop_every_other();
  std::vector<FitTerm> fit_terms() const;
  OfProducts squared_weights(const std::vector<FitTerm>& terms) const;
  OfProducts variances_of_products(const Species& species) const;
  double mean_over_origins(const Species& species, int intervals) const;

  double dimensions_;  ///< The number of periodic axes.
  std::vector<Species> species_;
  std::vector<double> times_;
  Thinning thinning_;
};

}  // namespace a2::md
