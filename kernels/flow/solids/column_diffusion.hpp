// Crank-Nicolson diffusion along z beside solids. It is that of operators/implicit_diffusion.hpp, but each column has a
// matrix of its own: a surface parts its rows, and gives those beside it more `Inertia`.
#pragma once

#include "kernels/flow/operators/implicit_diffusion.hpp"

namespace a2::flow {

/// Each slab's Schur complement in each line, as a `System` for reduced_system.hpp.
struct SlabComplements {
  double* values;  ///< [slab][member][line]
  Index lines;

  A2_FORMULA double* member(Index slab, int n) const { return values + (3 * slab + n) * lines; }
  A2_FORMULA SchurComplement operator()(Index slab, Index line) const {
    return {member(slab, 0)[line], member(slab, 1)[line], member(slab, 2)[line]};
  }
};

/// One field's columns in a slab.
template <class Real>
struct ColumnSweep {
  Transported<Real> field;
  Index which;
  Index first_plane;
  DiffusionSystem system;
  Field<Real> inertia;
  Field<Real> coupling;  ///< The share of the conductance to the plane below that is left, for the planes up to nz.
  Field<Real> inverse, fill_in;  ///< The members of each row's `Pivot`.
  // Every plane of these views is the same one.
  Field<Real> low, high;
  Field<double> low_excess, off_diagonal, high_excess;  ///< The Schur complement of the planes so far.
};

/// Factors and substitutes one plane. The interfaces and the Schur complements must be zero before the first.
template <class Real>
class EliminateColumns {
 public:
  using Inputs = ColumnSweep<Real>;
  static constexpr PlaneOrder order = PlaneOrder::upwards;

  struct Result {
    SchurComplement below;
    Pivot<Real> pivot;
    Real partial, low_rhs;
  };

  A2_FORMULA EliminateColumns(const Slab<Real>& slab, const Inputs& sweep, int k)
      : sweep_(sweep),
        row_(sweep.system.row(sweep.first_plane + k, sweep.which)),
        stage_dt_(sweep.system.stage_dt()),
        is_first_(k == 0 ? 1 : 0),
        is_interior_(k + 1 < slab.nz ? 1 : 0),
        excess_is_below_(row_.off_diagonal == 0 ? 1 : 0),
        next_off_diagonal_(k + 1 < slab.nz ? sweep.system.row(sweep.first_plane + k + 1, sweep.which).off_diagonal
                                           : 0) {}

  A2_FORMULA Result operator()(const Cell& cell) const {
    Stencil<Real> q = sweep_.field.now.around(cell);
    const double below = stage_dt_ * sweep_.coupling.around(cell)();
    const double above = stage_dt_ * sweep_.coupling.around(cell)(0, 0, 1);
    const double mass = row_.height * sweep_.inertia.around(cell)();
    const double rhs = mass * (sweep_.field.predicted.around(cell)() - q()) + below * row_.below * (q(0, 0, -1) - q()) +
                       above * row_.above * (q(0, 0, 1) - q());
    const double off_diagonal = below * row_.off_diagonal / 2;
    const double excess = mass + (excess_is_below_ * below + (1 - excess_is_below_) * above) * row_.excess / 2;

    SchurComplement so_far{sweep_.low_excess.around(cell)(),
                           sweep_.off_diagonal.around(cell)() + is_first_ * off_diagonal,
                           sweep_.high_excess.around(cell)() + excess};
    SchurComplement extended = so_far;
    Pivot<double> pivot = eliminate(extended, {0, above * next_off_diagonal_ / 2, 0});
    const auto unless_top = [&](double interior, double top) {
      return is_interior_ * interior + (1 - is_interior_) * top;
    };
    Pivot<Real> kept = rounded<Real>({unless_top(pivot.inverse, 1), unless_top(pivot.fill_in, 0)});
    Real low_rhs = sweep_.low.around(cell)();
    const Real partial = forward_substitute<Real>(kept, rhs, off_diagonal * sweep_.high.around(cell)(), low_rhs);
    return {{unless_top(extended.low_excess, so_far.low_excess), unless_top(extended.off_diagonal, so_far.off_diagonal),
             unless_top(extended.high_excess, so_far.high_excess)},
            kept,
            partial,
            low_rhs};
  }

  A2_FORMULA void store(const Cell& cell, const Result& result) const {
    sweep_.low_excess.around(cell)() = result.below.low_excess;
    sweep_.off_diagonal.around(cell)() = result.below.off_diagonal;
    sweep_.high_excess.around(cell)() = result.below.high_excess;
    sweep_.inverse.around(cell)() = result.pivot.inverse;
    sweep_.fill_in.around(cell)() = result.pivot.fill_in;
    sweep_.field.predicted.around(cell)() = sweep_.high.around(cell)() = result.partial;
    sweep_.low.around(cell)() = result.low_rhs;
  }

 private:
  ColumnSweep<Real> sweep_;
  DiffusionRow row_;
  double stage_dt_;
  double is_first_, is_interior_, excess_is_below_;  // Factors of 1 or 0, since a choice would not vectorise.
  double next_off_diagonal_;
};

/// `DiffuseDownwards`, with each column's own factors.
template <class Real>
class SubstituteColumns {
 public:
  using Inputs = ColumnSweep<Real>;
  static constexpr PlaneOrder order = PlaneOrder::downwards;

  A2_FORMULA SubstituteColumns(const Slab<Real>& slab, const Inputs& sweep, int k) : sweep_(sweep) {
    if (k + 1 == slab.nz) return;
    off_diagonal_ = sweep.system.stage_dt() / 2 * sweep.system.row(sweep.first_plane + k + 1, sweep.which).off_diagonal;
    is_interior_ = 1;
  }

  A2_FORMULA Real operator()(const Cell& cell) const {
    const Real to_above = off_diagonal_ * sweep_.coupling.around(cell)(0, 0, 1) + (1 - is_interior_);
    return back_substitute<Real>({sweep_.inverse.around(cell)(), sweep_.fill_in.around(cell)()},
                                 is_interior_ * sweep_.field.predicted.around(cell)(),
                                 to_above * sweep_.high.around(cell)(), sweep_.low.around(cell)());
  }

  A2_FORMULA void store(const Cell& cell, Real increment) const {
    sweep_.field.predicted.around(cell)() = sweep_.field.now.around(cell)() + increment;
    sweep_.high.around(cell)() = increment;
  }

 private:
  ColumnSweep<Real> sweep_;
  Real off_diagonal_ = 0;
  Real is_interior_ = 0;
};

}  // namespace a2::flow
