// What is to be solved, on the host: the domain, its boundaries, and the terms of the equations.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "base/path.hpp"
#include "kernels/flow/boundaries/conditions.hpp"
#include "kernels/flow/grid/slab.hpp"
#include "kernels/flow/solids/solid.hpp"
#include "kernels/flow/terms/term_parameters.hpp"

namespace a2::flow {

struct ScalarModel {
  std::string name;
  double diffusivity = 0;
  SpatialFunction initial;
  SpatialFunction source;
  Vector buoyancy{};       ///< Force per unit mass, for each unit of the scalar.
  Vector mean_gradient{};  ///< G, along periodic axes. The field holds the departure from G . x.
  PerFace<ScalarCondition> conditions{};
  std::vector<ScalarCondition> on_solids{};  // NOLINT(readability-redundant-member-init)
  bool is_inherited = false;  ///< Whether it starts from an earlier run, since the case gives it no `initial`.

  bool is_buoyant() const { return !is_zero(buoyancy); }

  /// Whether anything adds to the scalar within the fluid.
  bool has_source() const { return !source.is_zero() || !is_zero(mean_gradient); }

  /// The square of the frequency of the internal waves on the mean gradient. It is negative if that is unstable.
  double stratification() const {
    return buoyancy.u * mean_gradient.u + buoyancy.v * mean_gradient.v + buoyancy.w * mean_gradient.w;
  }
};

/// The subgrid model of a large-eddy simulation (LES).
struct LesModel {
  enum class Kind : std::uint8_t { vreman, wale };

  Kind kind;
  double constant;
  double prandtl;     ///< The scalars' turbulent Prandtl number.
  int matching_cell;  ///< The cell, from 1 at the wall, whose velocity the wall model takes. 0 for no wall model.
};

/// Another run, whose slice across x is replayed as the inflow at low x.
struct Precursor {
  Path folder;                       ///< That of the slice.
  double start = 0;                  ///< Its time at this run's time 0.
  std::vector<int> fields{0, 1, 2};  ///< The transported fields that it gives.
  std::vector<int> lacks;            ///< The scalars that neither it nor the case gives.
  std::string absence;               ///< Why it cannot be read, if it cannot.
  double cells_between_frames = 0;   ///< How far its fastest fluid moves from one frame to the next, at most.
};

struct FlowModel {
  Grid grid;
  Physics physics{};
  PerFace<Face> faces{};
  // NOLINTBEGIN(readability-redundant-member-init): with {}, GCC lets an initialiser list leave these out.
  std::optional<std::array<SpatialFunction, 3>> varying_force{};  ///< What is added to `Physics::body_force`.
  std::vector<ScalarModel> scalars{};
  std::optional<LesModel> les{};
  std::optional<Precursor> precursor{};
  TermParameters term_parameters{};
  std::vector<SolidModel> solids{};
  SolidShares solid_shares{};
  std::optional<Pipe> pipe{};  ///< What the solids make, if it is one.
  /// For each open face that a solid covers in part: the factor on each cell's normal velocity, with the first of its
  /// two axes fastest. It is 0 where the cell is blocked. On an inflow, the others make up the fluid's true area.
  PerFace<std::vector<double>> openings{};
  // NOLINTEND(readability-redundant-member-init)
  bool implicit_z = false;
  bool single_precision = false;
  double net_inflow = 0;    ///< The volume flux through all inflows. If that changes, it is the greatest one sampled.
  double gross_inflow = 0;  ///< The greatest `Inflow::gross` among those samples.
  double time_span = 0;     ///< The time at which the run will end at the latest, or 0 if that is not known.

  /// The number of the velocity's components and the scalars together.
  int transported_fields() const { return first_scalar + static_cast<int>(scalars.size()); }
  double diffusivity(int field) const {
    return field < first_scalar ? physics.viscosity : scalars[field - first_scalar].diffusivity;
  }
  std::string name_of(int field) const {
    return field < first_scalar ? std::string(1, "uvw"[field]) : scalars[field - first_scalar].name;
  }
  bool has_walls_in_z() const { return faces[2][0].type == FaceType::wall && faces[2][1].type == FaceType::wall; }
  bool is_buoyant() const { return std::ranges::any_of(scalars, &ScalarModel::is_buoyant); }
  bool has_moving_solids() const { return std::ranges::any_of(solids, &SolidModel::moves); }
  /// Whether any velocity or scalar on a solid's surface depends on time.
  bool has_changing_solids() const;
  bool models_walls() const { return les && les->matching_cell > 0; }

  /// Calls `visit` with a zero of the fields' type, `float` or `double`.
  template <class Visit>
  auto with_real(const Visit& visit) const {
    return single_precision ? visit(0.0F) : visit(0.0);
  }

  Index bytes_per_number() const { return single_precision ? sizeof(float) : sizeof(double); }

  /// The area of a face, less what solids block of an open one.
  double open_area(int axis, int side) const;
  /// The total `open_area` of the faces of this type.
  double area_of(FaceType type) const;
  int outflows() const;

  /// The speed of the convective outflow condition: the mean speed if all of an inflow left by the smallest outflow.
  double outflow_speed(double inflow) const;
};

}  // namespace a2::flow
