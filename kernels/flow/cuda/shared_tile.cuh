// A block's copy of the flow in shared memory: a tile with its margin, for the few planes around the one at hand.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/device/cuda/combine.cuh"
#include "kernels/flow/cuda/prediction.hpp"
#include "kernels/flow/operators/projection.hpp"
#include "kernels/flow/poisson/transform_order.hpp"

namespace a2::flow {

/// The cells of a tile and its margin. A tile that is one cell thick lies across a flat axis, and has no margin there.
template <int cells_along_x>
struct TileShape {
  static constexpr int width = cells_along_x;
  static constexpr int height = tile_threads / width;

  /// Predictions reach one cell past the tile's high sides, and read velocities one cell around. Correcting those reads
  /// pressures one further down.
  static constexpr int margin_x = width > 1 ? 2 : 0;
  static constexpr int margin_y = height > 1 ? 2 : 0;
  static constexpr int row = width + 2 * margin_x;
  static constexpr int cells = row * (height + 2 * margin_y);

  /// The steps to a cell's neighbours.
  static constexpr int east = width > 1 ? 1 : 0;
  static constexpr int north = height > 1 ? row : 0;

  /// A thread for each cell of the tile, and one for each face on its north and east sides, which the divergence needs.
  static constexpr int north_faces = height > 1 ? width : 0;
  static constexpr int east_faces = width > 1 ? height : 0;
  static constexpr int threads = round_up(tile_threads + north_faces + east_faces, warp_size);

  /// The place in a plane of the cell that lies this far from the tile's corner.
  A2_FORMULA static constexpr int place_of(int di, int dj) { return (dj + margin_y) * row + di + margin_x; }
};

/// A thread's flags in one register. As `bool`s they would each take one, since there are only seven predicates.
class PackedFlags {
 public:
  __device__ void set(int n, bool value) { bits_ |= (value ? 1U : 0U) << n; }

  __device__ bool operator[](int n) const {
    unsigned bits = bits_;
    asm volatile("" : "+r"(bits));  // Or the compiler would unpack them before the loop.
    return (bits >> n & 1U) != 0;
  }

 private:
  unsigned bits_ = 0;
};

/// The index of cell n along an axis, where n may be up to two cells beyond either end.
__device__ inline int index_in_slab(int n, int count, bool is_bounded) {
  return is_bounded ? min(max(n, -1), count) : (n + 2 * count) % count;
}

template <class Real, class Shape, Spacing assumed>
class SharedTile {
 public:
  /// The planes that are held: three are being read, while the next is corrected and the one after that arrives.
  static constexpr int planes = 5;

  /// The last component is the pressure, or in an LES the eddy viscosity.
  enum Component : int { u, v, w, centred, components };
  static constexpr int numbers_of_fields = planes * components * Shape::cells;
  /// The `AxisMetrics` of stretched planes follow, for the tile and a margin of two, first along x and then along y.
  static constexpr bool is_stretched = assumed == Spacing::stretched;
  static constexpr int entries_along_x = Shape::width + 4;
  static constexpr int entries = is_stretched ? entries_along_x + Shape::height + 4 : 0;
  static constexpr int numbers = numbers_of_fields + 3 * entries;

  /// One component as seen from one cell, which reads like a `Stencil`.
  struct View {
    Real *below, *own, *above;

    __device__ Real& operator()(int di = 0, int dj = 0, int dk = 0) const {
      return (dk == 0 ? own : (dk < 0 ? below : above))[dj * Shape::north + di * Shape::east];
    }
  };

  __device__ explicit SharedTile(Real* shared) : values_(shared) {}

  __device__ View around(Component component, int place, int k) const {
    const auto in_plane = [&](unsigned plane) {
      return values_ + (plane % planes * components + component) * Shape::cells;
    };
    return {in_plane(k + planes - 1) + place, in_plane(k + planes) + place, in_plane(k + planes + 1) + place};
  }

  __device__ Triple<View> velocity(int place, int k) const {
    return {around(u, place, k), around(v, place, k), around(w, place, k)};
  }

  /// The `CellSpacing` of a place.
  __device__ auto spacing(const Slab<Real>& slab, unsigned place) const {
    if constexpr (is_stretched) asm volatile("" : "+r"(place));  // Or its row and column would be kept in registers.
    const auto tables = [&](int first) {
      const Real* const own = values_ + numbers_of_fields + first + 2;
      return AxisMetrics<Real>{own, own + entries, own + 2 * entries};
    };
    const PlaneSpacing<Real> of_tile{assumed, slab.spacing.even_x, slab.spacing.even_y, tables(0),
                                     tables(entries_along_x)};
    return of_tile.template at<assumed>(place % Shape::row - Shape::margin_x, place / Shape::row - Shape::margin_y);
  }

  /// Copies the tile's metrics, for `spacing`. Every thread of the block must call it.
  __device__ void fetch_metrics(const Slab<Real>& slab, const Tile& tile) const {
    static_assert(entries <= Shape::threads);
    const int entry = threadIdx.x;
    if (entry >= entries) return;
    const bool is_x = entry < entries_along_x;
    const AxisMetrics<Real>& from = is_x ? slab.spacing.x : slab.spacing.y;
    const int n = is_x ? min(tile.i + entry - 2, slab.nx + 1) : min(tile.j + entry - entries_along_x - 2, slab.ny + 1);
    Real* const own = values_ + numbers_of_fields + entry;
    own[0] = from.inv_width[n];
    own[entries] = from.inv_gap[n];
    own[2 * entries] = from.width_over_gap[n];
  }

  /// Starts an asynchronous copy, which takes no register and holds up no thread.
  __device__ void fetch(Component component, int place, int k, const Real* from) const {
    __pipeline_memcpy_async(&around(component, place, k)(), from, sizeof(Real));
  }

  /// Waits until all copies have arrived and all stores are seen. Every thread of the block must call it.
  __device__ static void synchronise() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

 private:
  Real* values_;
};

/// Brings planes into a shared tile, and corrects them there if the previous stage has left that undone.
template <class Real, class Shape, Spacing assumed, bool holds_eddy_viscosity>
class TileLoader {
  using Shared = SharedTile<Real, Shape, assumed>;

 public:
  __device__ TileLoader(const Slab<Real>& slab, const StageInputs<Real>& in, const Shared& shared, const Tile& tile)
      : slab_(slab), in_(in), shared_(shared), stage_dt_(in.previous.stage_dt(slab.controls->next.dt)) {
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      const int di = place(n) % Shape::row - Shape::margin_x;
      const int dj = place(n) / Shape::row - Shape::margin_y;
      const int i = index_in_slab(tile.i + di, slab.nx, slab.x_is_bounded);
      const int j = index_in_slab(tile.j + dj, slab.ny, slab.y_is_bounded);
      Source& source = sources_[n];
      source.in_velocity = slab.velocity.strides.in_plane(i, j);
      source.in_pressure = in.pressure.strides.in_plane(column_in_transform(slab, i), row_in_transform(slab, j));
      const bool has_pressure = place(n) < Shape::cells && tile.i + di <= slab.nx + 1 && tile.j + dj <= slab.ny + 1;
      const bool has_v = has_pressure && di >= -1 && dj >= -1;
      const bool is_interior =
          (!slab.x_is_bounded || is_inside(i, slab.nx)) && (!slab.y_is_bounded || is_inside(j, slab.ny));
      needs_.set(n * kinds_of_need + pressure, has_pressure);
      needs_.set(n * kinds_of_need + velocity_v, has_v);
      needs_.set(n * kinds_of_need + whole_velocity, has_v && dj <= Shape::height);
      needs_.set(n * kinds_of_need + correction, has_v && is_interior);
    }
  }

  __device__ void fetch_velocity(int k) const {
    const Triple<Real*> plane = slab_.velocity.plane(k);
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      const int offset = sources_[n].in_velocity;
      if (needs(n, velocity_v)) shared_.fetch(Shared::v, place(n), k, plane.v + offset);
      if (!needs(n, whole_velocity)) continue;
      shared_.fetch(Shared::u, place(n), k, plane.u + offset);
      shared_.fetch(Shared::w, place(n), k, plane.w + offset);
      if (holds_eddy_viscosity) shared_.fetch(Shared::centred, place(n), k, slab_.eddy_viscosity.plane(k) + offset);
    }
  }

  __device__ void fetch_pressure(int k) const {
    if (!in_.starts_from_base || k < -1 || k >= slab_.nz) return;
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      if (needs(n, pressure))
        shared_.fetch(Shared::centred, place(n), k, in_.pressure.plane(k) + sources_[n].in_pressure);
    }
  }

  /// Corrects the plane's `Cells::interior`. The edges were corrected in place, for the ghost cells and the halos.
  __device__ void correct(int k) const {
    if (!in_.corrects_interior || !is_inside(k, slab_.nz)) return;
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      if (!needs(n, correction)) continue;
      const auto [u, v, w] = shared_.velocity(place(n), k);
      const Triple<Real> velocity =
          corrected({u(), v(), w()}, shared_.around(Shared::centred, place(n), k), place(n), k);
      u() = velocity.u;
      v() = velocity.v;
      w() = velocity.w;
    }
  }

  /// Subtracts the gradient of the previous stage's pressure.
  template <class Values>
  __device__ Triple<Real> corrected(const Triple<Real>& predicted, const Values& p, int place, int k) const {
    return Correction<Real>(slab_, stage_dt_, k)(predicted, p, p(0, 0, -1), shared_.spacing(slab_, place));
  }

 private:
  static constexpr int rounds = ceil_div(Shape::cells, Shape::threads);

  /// Where a place of the tile lies in the slab's planes.
  struct Source {
    int in_velocity, in_pressure;
  };

  /// What a place needs in each plane. Of the last row, the north faces read only v.
  enum Need : int { pressure, velocity_v, whole_velocity, correction, kinds_of_need };

  __device__ bool needs(int round, Need need) const { return needs_[round * kinds_of_need + need]; }
  __device__ bool is_inside(int n, int count) const { return n >= slab_.edge_depth && n < count - slab_.edge_depth; }
  __device__ static int place(int round) { return threadIdx.x + round * Shape::threads; }

  const Slab<Real>& slab_;
  const StageInputs<Real>& in_;
  const Shared& shared_;
  Real stage_dt_;
  Source sources_[rounds];
  PackedFlags needs_;
};

}  // namespace a2::flow
