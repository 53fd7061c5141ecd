// The functors that fill ghost cells and advance convective outflows. A face's points are counted along its two other
// axes, a and b, in the order x, y, z.
#pragma once

#include <array>

#include "kernels/device/combine.hpp"
#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// One field on this slab's part of one face. The weights are those of a `GhostRule`.
template <class Real>
struct Patch {
  Real* ghosts;
  Index inward, along_a, along_b;  ///< The field's strides.
  Real* values;                    ///< The boundary values. Along an axis on which they are uniform, the stride is 0.
  Index values_along_a, values_along_b;
  int count_a, count_b;
  Real inner_weight, next_weight, value_weight;

  A2_FORMULA Real* ghost(int a, int b) const { return ghosts + a * along_a + b * along_b; }

  /// The boundary value at a point, or the nearest one for a point beyond the face's edges.
  A2_FORMULA Real& value(int a, int b) const {
    return values[within(a, count_a) * values_along_a + within(b, count_b) * values_along_b];
  }

 private:
  A2_FORMULA static int within(int n, int count) { return n < 0 ? 0 : (n < count ? n : count - 1); }
};

/// A functor for each point of each patch, which applies its `GhostRule`.
template <class Real>
struct FillGhosts {
  const Patch<Real>* patches;
  int first_a, first_b;
  Index displacement;  ///< From the patches' arrays to those that are filled.

  A2_FORMULA void operator()(int a, int b, int n) const {
    const Patch<Real>& patch = patches[n];
    Real* const ghost = patch.ghost(first_a + a, first_b + b) + displacement;
    Real value = patch.value_weight * patch.value(first_a + a, first_b + b);
    if (patch.inner_weight != 0) value += patch.inner_weight * ghost[patch.inward];
    if (patch.next_weight != 0) value += patch.next_weight * ghost[2 * patch.inward];
    *ghost = value;
  }
};

/// A normal velocity on an open face, with its factor from `FlowModel::openings`.
template <class Real>
struct Opening {
  Real* value;
  Real factor;
};

/// A functor for each of some openings.
template <class Real>
struct ApplyOpenings {
  const Opening<Real>* openings;

  A2_FORMULA void operator()(Index n) const {
    const auto [value, factor] = openings[n];
    *value = factor == 0 ? 0 : factor * *value;
  }
};

/// A functor for each point of each patch of an outflow. It advances dq/dt + U dq/dn = 0 (after Orlanski, J. Comput.
/// Phys. 21, 251, 1976) by an implicit upwind step, which is stable for any dt. A bare projection sets the boundary
/// values to those inside.
///
/// A single outflow cuts across a stream that goes on, so its backflow is what has just left. Several open onto ambient
/// fluid, which enters with no scalar, and a draught may leave through one much faster than U.
template <class Real>
struct ConvectiveOutflow {
  const Patch<Real>* patches;
  int normal;  ///< The normal velocity's patch. It lies a whole cell from the value inside, and the others half a cell.
  double speed_over_width;  ///< U over the cell's width, if the inflow is steady.
  double per_inflow;        ///< Otherwise, that for each unit of the net inflow.
  double outwards_over_width;
  bool opens_onto_ambient;
  const Controls* controls;
  RkStage stage;
  Index displacement;  ///< That of the `Slab`.

  A2_FORMULA void operator()(int a, int b, int n) const {
    const Patch<Real>& patch = patches[n];
    double rate = speed_over_width + per_inflow * std::fabs(controls->inflow.net);
    if (opens_onto_ambient && n >= first_scalar) {
      const double local_rate = outwards_over_width * patches[normal].ghost(a, b)[displacement];
      if (local_rate < 0) {
        patch.value(a, b) = 0;
        return;
      }
      if (local_rate > rate) rate = local_rate;
    }
    const double courant = (n == normal ? 1 : 2) * rate * stage.stage_dt(controls->next.dt);
    const double share = stage.is_bare_projection() ? 1 : courant / (1 + courant);
    patch.value(a, b) += share * (patch.ghost(a, b)[displacement + patch.inward] - patch.value(a, b));
  }
};

/// The normal velocity on a slab's part of an outflow or a far field. The points of all outflows are numbered in one
/// sequence.
template <class Real>
struct OutflowFace {
  Real* velocity;
  Index first_point, points;
  int count_a;
  double outwards;         ///< 1 or -1.
  const double* widths_a;  ///< The cells' widths along the face's two axes.
  const double* widths_b;
  bool is_far_field;
};

/// A point of any outflow, found by its number.
template <class Real>
struct OutflowPoint {
  Real& velocity;
  bool is_far_field;
  double outwards;
  double area;

  A2_FORMULA static OutflowPoint<Real> find(const OutflowFace<Real>* face, Index point) {
    while (point >= face->first_point + face->points) ++face;
    const Index n = point - face->first_point;
    return {face->velocity[n], face->is_far_field, face->outwards,
            face->widths_a[n % face->count_a] * face->widths_b[n / face->count_a]};
  }
};

/// A functor for each point of the outflows: the volume that leaves through it in unit time.
template <class Real>
struct SumOutflow {
  static constexpr Combine how = Combine::sum;

  const OutflowFace<Real>* faces;

  A2_FORMULA double operator()(Index n) const {
    const OutflowPoint<Real> point = OutflowPoint<Real>::find(faces, n);
    return point.outwards * point.velocity * point.area;
  }
};

/// A functor for each point of the outflows. It adds the uniform velocity with which as much leaves as enters, which is
/// the compatibility condition of the pressure's Neumann problem.
template <class Real>
struct BalanceOutflow {
  const OutflowFace<Real>* faces;
  const Controls* controls;
  double steady_inflow;
  double area;

  A2_FORMULA void operator()(Index n) const {
    const OutflowPoint<Real> point = OutflowPoint<Real>::find(faces, n);
    if (point.is_far_field) return;
    point.velocity += point.outwards * (steady_inflow + controls->inflow.net - controls->outflow) / area;
  }
};

}  // namespace a2::flow
