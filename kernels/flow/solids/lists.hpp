// The lists by which a step acts on the few cells in and beside solids. geometry/list_builder.hpp makes them.
#pragma once

#include <cstdint>

#include "base/xyz.hpp"
#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// The arrays that the lists refer to. The transported fields follow these, from `first_field`.
enum SolidArray : std::uint8_t {
  given_values,    ///< The surfaces' velocities and scalars at some places. The first is zero.
  point_targets,   ///< For each `ForcedPoint`.
  lagged_forces,   ///< For each `ForcedPoint`.
  cell_sources,    ///< For each `SurfaceCell`: what it adds to the divergence.
  scalar_targets,  ///< For each `ScalarCell`.
  scalar_gains,    ///< For each `ScalarCell`: what a given flux adds in unit time, over the whole cell's volume.
  face_fluxes,     ///< Six for each `ScalarCell`: the fluid's mean velocity through each face, less the stored one.
  kept_pressure,
  first_field,
};

/// The address of a number in one of those arrays. By default it is that of a zero.
class StoredValue {
 public:
  StoredValue() = default;
  StoredValue(int array, Index offset) : code_(offset * arrays + array) {}

  template <class Real>
  A2_FORMULA Real& in(Real* const* table) const {
    return table[code_ & (arrays - 1)][code_ >> bits];
  }
  A2_FORMULA bool is_zero() const { return code_ == 0; }

 private:
  static constexpr int bits = 16;
  static constexpr Index arrays = Index{1} << bits;
  Index code_ = 0;
};

struct WeightedValue {
  StoredValue value;
  double weight;
};

/// A row of a sparse matrix, and where its product goes.
struct WeightedSum {
  StoredValue result;
  Range terms;
};

/// A component of the velocity that lies in a solid, or has a link to a surface.
struct alignas(16) ForcedPoint {
  int i, j, k;
  int component;
};

/// Cells of a row that lie in a solid with all their low faces, and are held at rest.
struct alignas(16) SolidRun {
  int i, j, k;
  int count;
};

/// The length of the longest run, which a GPU's warp takes at once.
inline constexpr int lanes_of_a_run = 32;

/// Any other cell that has a forced face or a source.
struct alignas(16) SurfaceCell {
  enum Kind : int {  // NOLINT(performance-enum-size): it fills the struct.
    open,
    beside_moving_solid,  ///< Such cells make up for the net flux of the moving surfaces.
    closed,
  };

  int i, j, k;
  Kind kind;
};

/// A cell in which a surface changes a scalar's equation.
struct ScalarCell {
  int i, j, k;
  int scalar;
  bool is_held = false;               ///< Whether its centre is in a solid that gives the scalar's value.
  std::uint8_t linked_sides = 0;      ///< A bit for each side on which such a solid comes before the next centre.
  std::uint8_t solid_sides = 0;       ///< A bit for each face whose middle is in a solid with a given flux.
  std::uint8_t copied_sides = 0;      ///< Inside such a solid, a bit for each neighbour with fluid.
  double rate = 0;                    ///< That of the diffusion along those links.
  std::array<double, 6> apertures{};  ///< The shares of its faces that are not in a solid with a given flux.
  double fluid = 0;                   ///< The same share of its volume.
  double inv_capacity = 0;  ///< 1 / that, or less if explicit diffusion would be unstable. It is 0 inside the solid.
};

/// What a link carries from a point in the fluid into a solid.
struct LinkFlux {
  StoredValue own, beyond, behind;  ///< The field at the point, at the next one, and at the one before.
  StoredValue on_surface;           ///< Its value at the link's end.
  StoredValue of_given;  ///< The part of the diffusive flux on the true surface that follows from given values.
  StoredValue pressure;
  std::array<WeightedValue, 2> carrier;  ///< Their sum is the velocity along the link's axis, at its middle.
  double area;                           ///< With the sign of the link's direction.
  /// The diffusive flux for a unit excess over the surface's value, at the point and at the one before.
  double conductance, conductance_behind;
  double unlinked_conductance;  ///< The diffusivity times the area, over the distance to the next point.
  Xyz place;
};

/// Some consecutive `LinkFlux`es of one field into one solid.
struct LinkGroup {
  int solid, field;
  Range links;
};

}  // namespace a2::flow
