// The shapes of arrays, and the boxes into which ranks and files divide them. A box is HDF5's simplest hyperslab.
#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <vector>

#include "base/range.hpp"

namespace a2::io {

/// An array's extents, slowest axis first. A row is a slice along that axis.
using Shape = std::vector<Index>;

/// The number of values in one row.
Index row_size(const Shape& shape);

/// A part of an array: a range along each of its axes, slowest first. In memory, its values lie in that order without
/// gaps. It is trivially copyable, so ranks can send it.
class Box {
 public:
  /// An empty box, with no axes.
  Box() = default;
  Box(std::initializer_list<Range> ranges);

  static Box whole(const Shape& shape);
  static Box of_rows(const Shape& shape, Range rows) { return whole(shape).with(0, rows); }

  int axes() const { return static_cast<int>(axes_); }
  Range operator[](int axis) const { return ranges_.at(axis); }
  Range rows() const { return ranges_.front(); }

  Shape shape() const;
  Index size() const;
  bool empty() const { return size() == 0; }

  /// This box with another range along one axis.
  Box with(int axis, Range range) const;

  /// This box with one more axis, which becomes the fastest.
  Box with_last(Range range) const;

  /// This box, counted from the first corner of another.
  Box relative_to(const Box& outer) const;

  friend Box overlap(const Box& a, const Box& b);
  friend bool operator==(const Box&, const Box&) = default;

 private:
  std::array<Range, 4> ranges_{};
  Index axes_ = 0;
};

using a2::overlap;  // That of boxes would hide that of ranges.

/// Copies what two boxes of one array have in common, from the values of the first to those of the second.
void copy_overlap(const Box& from, std::span<const double> source, const Box& to, std::span<double> target);

}  // namespace a2::io
