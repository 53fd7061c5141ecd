// How a GPU's threads cover a slab. A block takes a tile of the plane and marches up through a run of planes, so that
// all but one of the planes that a stencil reads are already on its multiprocessor, however large the planes are.
#pragma once

#include <array>
#include <bit>

#include "kernels/flow/grid/for_each_cell.hpp"

namespace a2::flow {

inline constexpr int tile_threads = 256;
inline constexpr int tile_rows = 8;

/// The cells of one block: a tile, from its corner up to some limits, in a run of planes.
struct Tile {
  int i, j;
  int log2_width;
  int begin_i, end_i, end_j;
  int first_plane, end_plane;
};

/// A box of cells, in tiles of one shape and runs of one length. Tiles start at multiples of their width, so that a
/// warp's rows stay aligned.
class TiledBox {
 public:
  TiledBox() = default;
  TiledBox(const Extent& box, unsigned width, Index run_length)
      : first_{.i = static_cast<int>(box.i.begin / width * width),
               .j = static_cast<int>(box.j.begin),
               .log2_width = std::countr_zero(width),
               .begin_i = static_cast<int>(box.i.begin),
               .end_i = static_cast<int>(box.i.end),
               .end_j = static_cast<int>(box.j.end),
               .first_plane = static_cast<int>(box.k.begin),
               .end_plane = static_cast<int>(box.k.end)},
        along_x_(static_cast<int>(ceil_div(box.i.end - first_.i, width))),
        tiles_(box.i.empty() ? 0 : along_x_ * static_cast<int>(ceil_div(box.j.size(), tile_threads / width))),
        run_length_(static_cast<int>(run_length)),
        blocks_(tiles_ * static_cast<int>(ceil_div(box.k.size(), run_length))) {}

  A2_FORMULA int blocks() const { return blocks_; }

  A2_FORMULA Tile tile(int block) const {
    Tile tile = first_;
    tile.i += block % tiles_ % along_x_ << tile.log2_width;
    tile.j += block % tiles_ / along_x_ * (tile_threads >> tile.log2_width);
    tile.first_plane += block / tiles_ * run_length_;
    tile.end_plane = std::min(tile.end_plane, tile.first_plane + run_length_);
    return tile;
  }

 private:
  Tile first_{};
  int along_x_ = 0, tiles_ = 0, run_length_ = 0, blocks_ = 0;
};

/// The blocks of a launch, which may cover several boxes.
class Tiling {
 public:
  void add(const TiledBox& box) {
    if (box.blocks() > 0) boxes_.at(count_++) = box;
    blocks_ += box.blocks();
  }

  Index blocks() const { return blocks_; }

  A2_FORMULA Tile tile(int block) const {
    int n = 0;
    while (block >= boxes_[n].blocks()) block -= boxes_[n++].blocks();
    return boxes_[n].tile(block);
  }

 private:
  std::array<TiledBox, 6> boxes_{};
  int count_ = 0;
  Index blocks_ = 0;
};

/// What is left of [0, count) without so many at either end.
inline Range without_ends(Index count, Index low, Index high) {
  const Index begin = std::min(low, count);
  return {begin, std::max(begin, count - high)};
}

/// Six boxes, some of them empty, that fill a slab around an inner box.
inline std::array<Extent, 6> boxes_around(const Extent& inner, const SlabCells& slab) {
  const auto [i, j, k] = slab.own_cells();
  return {{{i, j, {0, inner.k.begin}},
           {i, j, {inner.k.end, k.end}},
           {i, {0, inner.j.begin}, inner.k},
           {i, {inner.j.end, j.end}, inner.k},
           {{0, inner.i.begin}, inner.j, inner.k},
           {{inner.i.end, i.end}, inner.j, inner.k}}};
}

inline Extent interior_of(const SlabCells& slab) {
  const auto inside = [&](int cells, bool is_bounded) {
    return is_bounded ? without_ends(cells, slab.edge_depth, slab.edge_depth) : Range{0, cells};
  };
  return {inside(slab.nx, slab.x_is_bounded), inside(slab.ny, slab.y_is_bounded), inside(slab.nz, true)};
}

/// The number of blocks that keeps a GPU busy.
inline int blocks_to_fill(GpuSize gpu) { return 8 * gpu.multiprocessors; }

inline constexpr Index longest_run = 64;

/// The shortest run for a box. A run starts by reading planes that the run below reads too, and the further the box's
/// fields overflow L2, the more surely those come from DRAM again. On an A100 this leaves at least 2,560 blocks.
inline Index shortest_run(const Extent& box, GpuSize gpu) {
  constexpr Index bytes_of_a_cell = 64;
  return std::clamp<Index>(box.i.size() * box.j.size() * box.k.size() * bytes_of_a_cell / gpu.l2_bytes, 1, longest_run);
}

/// Covers a box with tiles of 32 by 8 cells, or of another shape with that area if it is thin. The runs are as long as
/// leaves the GPU full, or span the box if the planes must be taken in order.
inline TiledBox tile_box(const Extent& box, GpuSize gpu, PlaneOrder order = PlaneOrder::any) {
  const unsigned height = std::min<unsigned>(std::bit_ceil<unsigned>(box.j.size()), tile_rows);
  const unsigned width = std::min(std::bit_ceil<unsigned>(box.i.size()), tile_threads / height);
  const Index filling = TiledBox(box, width, 1).blocks() / blocks_to_fill(gpu);
  return {box, width,
          order == PlaneOrder::any ? std::clamp(filling, shortest_run(box, gpu), longest_run) : box.k.size()};
}

inline Tiling tile_cells(const SlabCells& slab, Cells cells, GpuSize gpu, PlaneOrder order = PlaneOrder::any) {
  Tiling tiling;
  if (cells == Cells::edges) {
    for (const Extent& box : boxes_around(interior_of(slab), slab)) tiling.add(tile_box(box, gpu));
  } else {
    tiling.add(tile_box(cells == Cells::all ? slab.own_cells() : interior_of(slab), gpu, order));
  }
  return tiling;
}

/// Covers a box for a kernel that spends some planes' time on starting each run. Long runs waste the least on that, and
/// whole waves of `wave` blocks leave no multiprocessor idle.
inline TiledBox tile_in_waves(const Extent& box, unsigned width, GpuSize gpu, Index wave, Index least_waves) {
  constexpr Index planes_to_start = 3;
  const auto duration = [&](Index run) {
    return std::max(ceil_div(TiledBox(box, width, run).blocks(), wave), least_waves) * (run + planes_to_start);
  };
  Index best = shortest_run(box, gpu);
  for (Index run = best + 1; run <= longest_run; ++run) {
    if (duration(run) < duration(best)) best = run;
  }
  return {box, width, best};
}

}  // namespace a2::flow
