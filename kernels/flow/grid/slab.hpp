// One rank's part of the flow, as the formulas see it.
#pragma once

#include "kernels/flow/clock.hpp"
#include "kernels/flow/grid/field.hpp"
#include "kernels/flow/grid/spacing.hpp"

namespace a2::flow {

/// The constants of the momentum equation.
struct Physics {
  double viscosity = 0;
  Vector body_force{};  ///< The uniform part of the force per unit mass.
  /// Whether a uniform pressure gradient holds the flow rate along x constant, at `bulk_velocity`.
  bool holds_bulk_velocity = false;
  double bulk_velocity = 0;

  /// The grid's velocity along x. It enters advection alone: stored velocities are the lab's.
  double frame_velocity = 0;

  /// The velocities of the z faces, where they are walls that move as a whole.
  Vector low_wall_velocity{};
  Vector high_wall_velocity{};
};

/// The grid's spacing along z, for a plane of cells and the face below it.
template <class Real>
struct PlaneMetrics {
  Real height;
  Real inv_height;
  Real inv_gap;          ///< 1 / the distance from this plane's centres to those below.
  Real height_over_gap;  ///< Twice this plane's share of the volume between those centres.
  Real wall_mask;        ///< 0 if the face is the domain's boundary, else 1.
};

/// Transported fields are numbered from 0: the velocity's components by their axes, and then the scalars.
inline constexpr int first_scalar = 3;

/// A field that the flow carries: a scalar, or one component of the velocity.
template <class Real>
struct Transported {
  Field<Real> now;        ///< The present values, with ghost cells and halo planes.
  Field<Real> predicted;  ///< The present stage's prediction.
  Field<Real> tendency;   ///< What the next stage needs of this one's tendency.
};

template <class Real>
struct Scalar : Transported<Real> {
  Field<Real> source;
  Real diffusivity;
  Triple<Real> buoyancy;
  Triple<Real> mean_gradient;
};

/// The flow around a cell, as the terms of the equations read it. `Values` is a `Stencil`, or reads like one.
template <class Values, class InPlane>
struct Neighbourhood {
  Cell cell;
  Triple<Values> velocity;
  Values eddy_viscosity;
  InPlane spacing;  ///< A `CellSpacing`.
};

/// The cells of a slab, which are the same in either precision.
struct SlabCells {
  int nx, ny, nz;
  bool x_is_bounded, y_is_bounded;  ///< A bounded axis ends in ghost cells, at a boundary or a cut. Another wraps.
  bool begins_at_cut, ends_at_cut;  ///< Whether the low and the high x face adjoin another block.
  int edge_depth;                   ///< The layers of cells inside a face, that its boundary condition reads.

  Extent own_cells() const { return {{0, nx}, {0, ny}, {0, nz}}; }

  A2_FORMULA Cell cell(int i, int j, int k) const {
    return {i,
            j,
            k,
            i > 0 || x_is_bounded ? i - 1 : nx - 1,
            i + 1 < nx || x_is_bounded ? i + 1 : 0,
            j > 0 || y_is_bounded ? j - 1 : ny - 1,
            j + 1 < ny || y_is_bounded ? j + 1 : 0};
  }
};

/// Views of a rank's planes, with all that a formula needs to know of them. Kernels take it by value.
template <class Real>
struct Slab : SlabCells {
  PlaneSpacing<Real> spacing;
  const AxisWeights* x_weights;  ///< For each of the slab's columns.
  const AxisWeights* y_weights;
  std::array<const double*, 3> widths;  ///< Those of the slab's own cells along each axis, for areas and volumes.
  double inv_volume;                  ///< 1 / (the whole grid's nx ny Lz), which makes a sum weighted by height a mean.
  const PlaneMetrics<Real>* metrics;  ///< The spacing of the planes from -1 to nz.
  Physics physics;
  bool implicit_z;  ///< Whether the tendencies leave out diffusion along z, and the projection is incremental.
  Controls* controls;

  VectorField<Real> velocity;   ///< The present velocity, with ghost cells and halo planes.
  VectorField<Real> predicted;  ///< The velocity before the projection.
  VectorField<Real> tendency;   ///< What the next stage needs of this one's tendency.

  /// How far the transported fields now lie from where they were allocated. Within a step, a GPU lets each trade places
  /// with its prediction. Between steps this is zero.
  Index displacement;

  Field<Real>
      pressure;  ///< The kinematic pressure. It has ghost cells and halo planes only with `implicit_z` or solids.

  // What a case lacks is null.
  Field<Real> eddy_viscosity;
  Real inv_eddy_prandtl;
  const Scalar<Real>* scalars;
  int scalar_count;

  /// Whether a stage's prediction holds the last pressure's gradient, so that its projection finds only the change.
  A2_FORMULA bool solves_for_increment(RkStage stage) const { return implicit_z && !stage.is_bare_projection(); }
  A2_FORMULA bool has_eddy_viscosity() const { return eddy_viscosity.values != nullptr; }

  /// The weights of a cell's u, v and w in a mean over the plane, each over that of its centre.
  A2_FORMULA Vector face_weights(const Cell& cell) const {
    return {x_weights[cell.i].face_over_centre, y_weights[cell.j].face_over_centre, 1};
  }

  /// The weight of u in a mean over the plane.
  A2_FORMULA double weight_of_u(int i, int j) const { return x_weights[i].of_face() * y_weights[j].of_centre; }

  template <Spacing assumed = Spacing::stretched>
  A2_FORMULA auto around(const Cell& cell) const {
    auto in_plane = spacing.template at<assumed>(cell.i, cell.j);
    return Neighbourhood<Stencil<Real>, decltype(in_plane)>{cell, velocity.around(cell), eddy_viscosity.around(cell),
                                                            in_plane};
  }
};

}  // namespace a2::flow
