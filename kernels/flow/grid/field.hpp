// Views of a slab's arrays on the staggered grid, and the stencils that formulas read them through. z has a halo plane
// on either side; x and y wrap around through `Cell`, or end in ghost cells.
#pragma once

#include <limits>

#include "kernels/device/portable.hpp"

namespace a2::flow {

/// The length of a cache line, in numbers.
template <class Real>
inline constexpr int cache_line = 64 / sizeof(Real);

/// A cell of the slab, with the indices of its neighbours in the plane.
struct Cell {
  int i, j, k;
  int west, east, south, north;
};

/// A box of a slab's cells. A build with `A2SOLVE_CHECKED` holds every access on the host to that of its view.
struct Extent {
  static constexpr Range any{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  Range i = any, j = any, k = any;

  /// Ends the program, naming the cell and the bounds.
  [[noreturn]] void abort_at(int cell_i, int cell_j, int cell_k) const;
};

/// The steps between rows and between planes. A plane holds fewer than 2^31 numbers, and a slab may hold more.
struct Strides {
  int row;
  Index plane;
#ifdef A2SOLVE_CHECKED
  Extent extent{};
#endif

  /// The same strides, for a view of just these cells.
  Strides within([[maybe_unused]] const Extent& cells) const {
    Strides bounded = *this;
#ifdef A2SOLVE_CHECKED
    bounded.extent = cells;
#endif
    return bounded;
  }

  A2_FORMULA Index offset(int i, int j, int k) const {
#if defined(A2SOLVE_CHECKED) && !defined(__CUDA_ARCH__)
    if (!(extent.i.contains(i) && extent.j.contains(j) && extent.k.contains(k))) extent.abort_at(i, j, k);
#endif
    return k * plane + in_plane(i, j);
  }

  A2_FORMULA Index in_plane(int i, int j) const {
#ifdef __CUDA_ARCH__
    return j * row + i;  // 32 bits save registers here, but would keep a CPU loop from vectorising.
#else
    return Index{j} * row + i;
#endif
  }
};

/// One of three values, by the sign of a step.
A2_FORMULA int pick(int step, int before, int here, int after) {
  if (step == 0) return here;
  return step < 0 ? before : after;
}

/// An array as seen from one cell: `q(1, 0, 0)` is its value in the next cell along x. Offsets along x and y must
/// be -1, 0 or 1: only their sign counts.
template <class Real>
struct Stencil {
  Real* values;
  Strides strides;
  Cell cell;

  A2_FORMULA Real& operator()(int di = 0, int dj = 0, int dk = 0) const {
    return values[strides.offset(pick(di, cell.west, cell.i, cell.east), pick(dj, cell.south, cell.j, cell.north),
                                 cell.k + dk)];
  }
};

/// A view of one value for each cell. `Real`, here and in all that follows from it, is the run's `float` or `double`.
template <class Real>
struct Field {
  Real* values;  ///< The address of cell (0, 0, 0).
  Strides strides;

  A2_FORMULA Stencil<Real> around(const Cell& cell) const { return {values, strides, cell}; }
  A2_FORMULA Real& at(int i, int j, int k) const { return values[strides.offset(i, j, k)]; }
  A2_FORMULA Real* plane(int k) const { return values + strides.offset(0, 0, k); }
};

/// One of something for each component of the velocity.
template <class T>
struct Triple {
  T u, v, w;

  /// The component along an axis.
  A2_FORMULA const T& operator[](int axis) const {
    if (axis == 0) return u;
    return axis == 1 ? v : w;
  }

  template <class Real>
  A2_FORMULA Triple<Real> as() const {
    return {static_cast<Real>(u), static_cast<Real>(v), static_cast<Real>(w)};
  }
};

using Vector = Triple<double>;

inline double squared_norm(const Vector& a) { return a.u * a.u + a.v * a.v + a.w * a.w; }

template <class Real>
A2_FORMULA bool is_zero(const Triple<Real>& a) {
  return a.u == 0 && a.v == 0 && a.w == 0;
}

template <class Real>
A2_FORMULA Triple<Real> operator+(const Triple<Real>& a, const Triple<Real>& b) {
  return {a.u + b.u, a.v + b.v, a.w + b.w};
}

/// a + weight b
template <class Real>
A2_FORMULA Real add_scaled(Real a, Real weight, Real b) {
  return a + weight * b;
}

template <class Real>
A2_FORMULA Triple<Real> add_scaled(const Triple<Real>& a, Real weight, const Triple<Real>& b) {
  return {a.u + weight * b.u, a.v + weight * b.v, a.w + weight * b.w};
}

/// A view of a staggered vector field: each component lies on its cell's low face.
template <class Real>
struct VectorField {
  Triple<Real*> values;
  Strides strides;

  A2_FORMULA Field<Real> operator[](int axis) const { return {values[axis], strides}; }

  A2_FORMULA Triple<Stencil<Real>> around(const Cell& cell) const {
    return {{values.u, strides, cell}, {values.v, strides, cell}, {values.w, strides, cell}};
  }

  A2_FORMULA Triple<Real> load(const Cell& cell) const {
    auto [u, v, w] = around(cell);
    return {u(), v(), w()};
  }

  A2_FORMULA void store(const Cell& cell, const Triple<Real>& value) const {
    auto [u, v, w] = around(cell);
    u() = value.u;
    v() = value.v;
    w() = value.w;
  }

  A2_FORMULA Triple<Real*> plane(int k) const {
    const Index shift = strides.offset(0, 0, k);
    return {values.u + shift, values.v + shift, values.w + shift};
  }
};

}  // namespace a2::flow
