// Crank-Nicolson diffusion along z. With D the second difference, a stage's increment c of a field q obeys
//
//   (1 - stage_dt D / 2) c = (the explicit increment) + stage_dt D q,
//
// which is a tridiagonal system, the same for all columns of a field. Boundary values enter through q's ghosts alone.
#pragma once

#include "kernels/flow/grid/for_each_cell.hpp"
#include "kernels/flow/poisson/reduced_system.hpp"

namespace a2::flow {

/// One field's coefficients in one plane. A conductance is the diffusivity over the distance to a neighbour.
struct DiffusionRow {
  double height;
  double below, above;  ///< The conductances to both neighbours, be they ghost cells or not.
  double off_diagonal;  ///< The conductance to the plane below, if that is an unknown too.
  double excess;        ///< The conductance to a Dirichlet boundary.
};

/// A stage's matrices, one for each field, as a `System` for reduced_system.hpp.
struct DiffusionSystem {
  const DiffusionRow* rows;  ///< [field][plane of the whole grid]
  Index planes;
  const Controls* controls;
  RkStage stage;

  A2_FORMULA double stage_dt() const { return stage.stage_dt(controls->next.dt); }
  A2_FORMULA const DiffusionRow& row(Index k, Index field) const { return rows[field * planes + k]; }

  A2_FORMULA SchurComplement operator()(Index k, Index field) const {
    const double weight = stage_dt() / 2;
    return {0, weight * row(k, field).off_diagonal, row(k, field).height + weight * row(k, field).excess};
  }
};

/// The planes in groups, as a `System` with a row for each group. Factoring is a chain of dependent divisions, and the
/// groups cut its length from the number of planes to about the root of that.
struct PlaneGroups {
  const Index* cuts;  ///< Group n has the planes from cuts[n] up to cuts[n + 1].
  Index count;
  SchurComplement* complements;  ///< [field][group]

  A2_FORMULA SchurComplement& operator()(Index group, Index field) const { return complements[field * count + group]; }
};

/// A functor for each group of each field, which finds its Schur complement.
struct ReduceGroups {
  DiffusionSystem system;
  PlaneGroups groups;

  A2_FORMULA void operator()(Index n) const {
    const Index group = n % groups.count;
    groups.complements[n] = schur_complement(system, {groups.cuts[group], groups.cuts[group + 1]}, n / groups.count);
  }
};

/// A functor for each of a slab's groups in each field, which fills in the factors of that group's planes.
struct FactorGroups {
  DiffusionSystem system;
  PlaneGroups groups;
  Range own;               ///< The slab's groups.
  ReducedFactors factors;  ///< The slab's factors, with a partition for each plane.

  A2_FORMULA void operator()(Index n) const {
    const Index group = own.begin + n % own.size();
    const Index field = n / own.size();
    SchurComplement below = group > own.begin ? schur_complement(groups, {own.begin, group}, field) : SchurComplement{};
    for (Index k = groups.cuts[group]; k < groups.cuts[group + 1]; ++k)
      factors.append(k - groups.cuts[own.begin], field, system(k, field), below);
  }
};

/// One field's columns in a slab. A sweep carries its values from plane to plane in the high interface.
template <class Real>
struct DiffusionSweep {
  Transported<Real> field;
  Index which;  ///< The field's number, which is also its matrix's.
  DiffusionSystem system;
  ReducedFactors factors;  ///< The slab's factors, with a partition for each plane.
  Field<Real> low, high;   ///< The slab's interfaces. Every plane of each view is the same one.
};

/// The Thomas algorithm's forward substitution in one plane. The interfaces must be zero before the first. The top
/// plane is the high interface, and is not eliminated.
template <class Real>
class DiffuseUpwards {
 public:
  using Inputs = DiffusionSweep<Real>;
  static constexpr PlaneOrder order = PlaneOrder::upwards;

  struct Result {
    Real partial;
    Real low_rhs;
  };

  A2_FORMULA DiffuseUpwards(const Slab<Real>& slab, const Inputs& sweep, int k)
      : field_(sweep.field),
        low_(sweep.low),
        high_(sweep.high),
        off_diagonal_(sweep.factors.off_diagonal(k, sweep.which)) {
    const DiffusionRow& row = sweep.system.row(sweep.factors.cuts[k], sweep.which);
    height_ = row.height;
    below_ = sweep.system.stage_dt() * row.below;
    above_ = sweep.system.stage_dt() * row.above;
    if (k + 1 < slab.nz) pivot_ = rounded<Real>(sweep.factors.pivot(k, sweep.which));
  }

  A2_FORMULA Result operator()(const Cell& cell) const {
    Stencil<Real> q = field_.now.around(cell);
    const Real rhs = height_ * (field_.predicted.around(cell)() - q()) +
                     (below_ * (q(0, 0, -1) - q()) + above_ * (q(0, 0, 1) - q()));
    Real low_rhs = low_.around(cell)();
    const Real partial = forward_substitute(pivot_, rhs, off_diagonal_ * high_.around(cell)(), low_rhs);
    return {partial, low_rhs};
  }

  A2_FORMULA void store(const Cell& cell, const Result& result) const {
    field_.predicted.around(cell)() = high_.around(cell)() = result.partial;
    low_.around(cell)() = result.low_rhs;
  }

 private:
  Transported<Real> field_;
  Field<Real> low_, high_;
  Real off_diagonal_, height_, below_, above_;
  Pivot<Real> pivot_{1, 0};
};

/// The Thomas algorithm's back substitution in one plane, which completes its prediction. The interfaces must hold
/// their increments before the first, and the top plane takes the high one's as it is.
template <class Real>
class DiffuseDownwards {
 public:
  using Inputs = DiffusionSweep<Real>;
  static constexpr PlaneOrder order = PlaneOrder::downwards;

  A2_FORMULA DiffuseDownwards(const Slab<Real>& slab, const Inputs& sweep, int k)
      : field_(sweep.field), low_(sweep.low), high_(sweep.high) {
    if (k + 1 == slab.nz) return;
    pivot_ = rounded<Real>(sweep.factors.pivot(k, sweep.which));
    off_diagonal_ = sweep.factors.off_diagonal(k + 1, sweep.which);
    is_interior_ = 1;
  }

  A2_FORMULA Real operator()(const Cell& cell) const {
    return back_substitute(pivot_, is_interior_ * field_.predicted.around(cell)(), off_diagonal_ * high_.around(cell)(),
                           low_.around(cell)());
  }

  A2_FORMULA void store(const Cell& cell, Real increment) const {
    field_.predicted.around(cell)() = field_.now.around(cell)() + increment;
    high_.around(cell)() = increment;
  }

 private:
  Transported<Real> field_;
  Field<Real> low_, high_;
  Pivot<Real> pivot_{1, 0};
  Real off_diagonal_ = 1;
  Real is_interior_ = 0;
};

/// A functor for one thread, after a projection: what held the flow rate in this stage is the next one's first guess.
struct KeepDrivingForce {
  Controls* controls;
  RkStage stage;
  double bulk_velocity;

  A2_FORMULA void operator()(Index /*thread*/) const {
    if (const double stage_dt = stage.stage_dt(controls->next.dt); stage_dt > 0)
      controls->clock.driving_force += (bulk_velocity - controls->bulk_velocity) / stage_dt;
  }
};

}  // namespace a2::flow
