// How a CPU holds a plane's spectrum: in strips of the columns of its `Modes`, each small enough to be transformed
// along x and eliminated along z while it is in the L1 cache.
#pragma once

#include <optional>

#include "kernels/fft/simd_fft.hpp"
#include "kernels/flow/poisson/modes.hpp"

namespace a2::flow {

using fft::Point;

/// The strips of a spectrum, which lie one after another in an array of points. A wide strip has a column in each lane,
/// and a point for each row. Each column that is left over, such as the only one of a two-dimensional flow, is a narrow
/// strip. That has a row in each lane, and is padded with zeros.
template <class Real>
class Strips {
 public:
  static constexpr int lanes = Lanes<Real>::count;

  explicit Strips(const Modes& modes) : rows_(modes.rows()), columns_(modes.columns()), wide_(columns_ / lanes) {}

  int count() const { return wide_ + columns_ % lanes; }
  bool is_wide(int strip) const { return strip < wide_; }
  int first_column(int strip) const { return strip + std::min(strip, wide_) * (lanes - 1); }
  int points_in(int strip) const { return is_wide(strip) ? rows_ : static_cast<int>(ceil_div(rows_, lanes)); }

  /// The number of points before a strip, which may be `count`.
  Index start(int strip) const {
    return Index{std::min(strip, wide_)} * rows_ + std::max(strip - wide_, 0) * ceil_div(rows_, lanes);
  }
  Index points() const { return start(count()); }

  /// The line of the real part in one lane of a strip's point, unless that is padding. The imaginary part's is the
  /// next.
  std::optional<Index> line_of(int strip, int point, int lane) const {
    const Index row = is_wide(strip) ? point : point * lanes + lane;
    if (row >= rows_) return std::nullopt;
    return 2 * (row * columns_ + first_column(strip) + (is_wide(strip) ? lane : 0));
  }

  /// Copies a spectrum that is laid out as `Modes` says into strips, and leaves their padding as it is.
  void from_lines(const Real* lines, Point<Real>* spectrum) const;

  /// The inverse of `from_lines`.
  void to_lines(const Point<Real>* spectrum, Real* lines) const;

 private:
  int rows_, columns_;
  int wide_;  ///< The number of wide strips, which come first.
};

}  // namespace a2::flow
