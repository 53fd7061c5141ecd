// Makes a slab's lists of lists.hpp from its geometry, on the host.
#pragma once

#include "kernels/flow/solids/geometry/immersed_grid.hpp"
#include "kernels/flow/solids/sums.hpp"

namespace a2::flow {

/// The rows of a sparse matrix.
struct SparseRows {
  std::vector<WeightedSum> rows;
  std::vector<WeightedValue> terms;

  /// Adds a row, unless it has only zeros. Returns whether it did.
  bool add(StoredValue result, std::span<const WeightedValue> row);
};

/// A list whose items are in the order of their planes.
template <class Item>
struct ByPlane {
  std::vector<Item> items;
  std::vector<Index> starts{0};

  Index size() const { return std::ssize(items); }
  void end_plane() { starts.push_back(size()); }
};

struct HostLists {
  std::vector<double> given{0};
  std::vector<ChangingValue> changing;  ///< Their programs are the model's.

  ByPlane<ForcedPoint> points;
  std::vector<double> rates;
  ByPlane<SolidRun> runs;
  std::vector<int> run_scalars;
  ByPlane<SurfaceCell> cells;
  ByPlane<ScalarCell> scalar_cells;

  SparseRows of_given;  ///< What follows from the given values alone.
  /// What follows from the velocity too. It is found once a step: all of it is small by a factor of the cell's size, so
  /// the lag costs no order.
  SparseRows of_velocity;
  std::vector<WeightedValue> solids_in_mean;  ///< What the solids' own motion takes away from the mean of the stored u.

  std::vector<LinkFlux> links;
  std::vector<LinkGroup> groups;
};

/// `slab` and `strides` are those of the fields in the grid's cells. Throws `InputError` if a value is not finite.
HostLists build_lists(const ImmersedGrid& grid, const SlabCells& slab, const Strides& strides);

/// The share of a field's conductance from a point to the one below that the solids leave.
double coupling_along_z(const ImmersedGrid& grid, int field, const GridPoint& point);

}  // namespace a2::flow
