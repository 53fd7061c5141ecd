#include "io/hdf5/box.hpp"

#include <functional>
#include <numeric>

namespace a2::io {

Index row_size(const Shape& shape) { return std::reduce(shape.begin() + 1, shape.end(), Index{1}, std::multiplies()); }

Box::Box(std::initializer_list<Range> ranges) {
  for (const Range range : ranges) ranges_.at(axes_++) = range;
}

Box Box::whole(const Shape& shape) {
  Box box;
  for (const Index extent : shape) box = box.with_last({0, extent});
  return box;
}

Shape Box::shape() const {
  Shape shape(axes_);
  for (int axis = 0; axis < axes_; ++axis) shape[axis] = ranges_[axis].size();
  return shape;
}

Index Box::size() const {
  Index size = rows().size();
  for (int axis = 1; axis < axes_; ++axis) size *= ranges_[axis].size();
  return size;
}

Box Box::with(int axis, Range range) const {
  Box box = *this;
  box.ranges_.at(axis) = range;
  return box;
}

Box Box::with_last(Range range) const {
  Box box = with(axes(), range);
  ++box.axes_;
  return box;
}

Box Box::relative_to(const Box& outer) const {
  Box box = *this;
  for (int axis = 0; axis < axes_; ++axis)
    box.ranges_[axis] = {ranges_[axis].begin - outer[axis].begin, ranges_[axis].end - outer[axis].begin};
  return box;
}

Box overlap(const Box& a, const Box& b) {
  Box box = a;
  for (int axis = 0; axis < a.axes_; ++axis) box.ranges_[axis] = overlap(a[axis], b[axis]);
  return box;
}

void copy_overlap(const Box& from, std::span<const double> source, const Box& to, std::span<double> target) {
  const Box common = overlap(from, to);
  if (common.empty()) return;

  // The values are copied in runs, which span the fastest axes for as long as both boxes agree on those.
  int first_in_run = common.axes() - 1;
  Index run = common[first_in_run].size();
  while (first_in_run > 0 && from[first_in_run] == to[first_in_run]) run *= common[--first_in_run].size();

  const auto place_in = [&](const Box& box, Index place_in_common) {
    Index place = 0;
    Index stride = 1;
    for (int axis = common.axes() - 1; axis >= 0; --axis) {
      place += stride * (common[axis].begin - box[axis].begin + place_in_common % common[axis].size());
      place_in_common /= common[axis].size();
      stride *= box[axis].size();
    }
    return place;
  };
  for (Index n = 0; n < common.size(); n += run)
    std::ranges::copy(source.subspan(place_in(from, n), run), target.subspan(place_in(to, n), run).begin());
}

}  // namespace a2::io
