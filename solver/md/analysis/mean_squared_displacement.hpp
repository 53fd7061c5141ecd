// The mean squared displacement (MSD), and the diffusion coefficient that follows from it: the [msd] section.
#pragma once

#include "solver/md/analysis/diffusion.hpp"
#include "solver/md/analysis/observable.hpp"

namespace a2::md {

/// The MSD from a single time origin, the first sample, without the drift of the whole system. It shows when the atoms
/// moved, which a mean over origins hides. The diffusion coefficient comes from `Diffusion` once that has the origins.
class MeanSquaredDisplacement final : public Observable {
 public:
  /// `origins` is null unless the case measures diffusion.
  MeanSquaredDisplacement(const MdCase& md, const Stage& stage, TimeOrigins* origins)
      : md_(md), origins_(origins), diffusion_(md, stage) {}

  bool is_due_at(Index step) const override { return md_.msd_every && step % *md_.msd_every == 0; }
  io::Row sample(MdSolver& solver, double time) override;
  io::Row results(const method::ResultSeries& averages) const override;
  std::vector<ResultTable> tables() const override;
  std::string shortfall(const method::ResultSeries& averages) const override;
  void save(io::Tables& state) const override;
  void restore(const io::Tables& state) override;

 private:
  void sample_from_single_origin(MdSolver& solver, double time);
  bool has_diffusion_from_many_origins() const;
  io::Row diffusion_from_single_origin() const;

  const MdCase& md_;
  TimeOrigins* origins_;
  std::vector<double> times_;
  std::vector<double> values_;
  Thinning thinning_;  ///< Keeps the series, and so a checkpoint's manifest, small.
  Diffusion diffusion_;
};

}  // namespace a2::md
