// The ladder's coefficients. They never change, so the host factors them once and only loads move between ranks.
#pragma once

#include <span>
#include <vector>

#include "kernels/device/buffer.hpp"
#include "kernels/poisson/ladder.hpp"

namespace a2 {

/// One plane of cells and the face below it.
struct Rung {
  double link;
  double height;
};

/// A plane's spectrum is `rows` by `columns` complex modes. Rows run over every wavenumber of one axis, and columns
/// over the non-negative ones of the other. Real and imaginary parts are separate problems in z, called lines.
struct Modes {
  std::vector<double> row_eigenvalues;
  std::vector<double> column_eigenvalues;

  int rows() const { return static_cast<int>(row_eigenvalues.size()); }
  int columns() const { return static_cast<int>(column_eigenvalues.size()); }
  Index lines() const { return Index{2} * rows() * columns(); }
  std::vector<double> eigenvalues(Range of_lines) const;
};

/// Opposite wavenumbers share an eigenvalue, so the pivots of a plane are stored for half of its rows.
struct PivotTable {
  const Pivot* pivots;
  int rows;
  int columns;

  A2_FORMULA Index per_plane() const { return Index{rows / 2 + 1} * columns; }
  A2_FORMULA const Pivot* row(int k, int r) const {
    return pivots + k * per_plane() + Index{r <= rows / 2 ? r : rows - r} * columns;
  }
};

/// The pivots of a slab's planes, but for the last, which is the slab's high end.
class SlabFactors {
 public:
  SlabFactors(Device& device, std::span<const Rung> rungs, const Modes& modes);
  const PivotTable& table() const { return table_; }

 private:
  PivotTable table_;
  Buffer<Pivot> pivots_;
};

/// The section that `rungs` make, for each eigenvalue.
std::vector<Section> condense(std::span<const Rung> rungs, std::span<const double> eigenvalues);

}  // namespace a2
