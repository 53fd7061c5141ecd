#include "kernels/flow/solids/geometry/immersed_grid.hpp"

#include <cmath>

namespace a2::flow {
namespace {

/// Four cells are answered for, and finding the cells near a surface takes one more each time, and a link one.
constexpr Index margin_of_cells = 7;

// What a cell is known to hold.
constexpr std::uint8_t holds_fluid = 1;
constexpr std::uint8_t holds_solid = 2;

/// The indices that are stored along an axis. A bounded one has an entry for its last face.
Range held_along(const Axis& axis, Range cells) {
  const Range wide{cells.begin - margin_of_cells, cells.end + margin_of_cells};
  if (!axis.periodic()) return overlap(wide, {0, axis.cells() + 1});
  return wide.size() < axis.cells() ? wide : Range{0, axis.cells()};
}

Xyz minus(const Xyz& a, const Xyz& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

bool boxes_overlap(const BoundingBox& a, const BoundingBox& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.high[axis] < b.low[axis] || b.high[axis] < a.low[axis]) return false;
  }
  return true;
}

Index key_of_link(Index point, int lattice, Direction towards) { return (point * 4 + lattice) * 6 + towards.number(); }

}  // namespace

ImmersedGrid::ImmersedGrid(const FlowModel& model, const CellRanges& cells)
    : model_(model), grid_(model.grid), cells_(cells) {
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = grid_.axis(axis);
    held_[axis] = held_along(along, cells[axis]);
    periods_[axis] = along.cells() + (along.periodic() ? 0 : 1);
  }
  for (int solid = 0; solid < std::ssize(model.solids); ++solid) {
    const auto [low, high] = model.solids[solid].shape->bounds();
    for (const Xyz& shift : model.solids[solid].images)
      images_.push_back({solid, shift, {minus(low, minus({}, shift)), minus(high, minus({}, shift))}});
  }
  const auto for_each_near_fluid_point = [&](const auto& visit) {
    for_each_in(held_, [&](const GridPoint& point) {
      for (int lattice = 0; lattice <= centre_lattice && is_near_surface(point); ++lattice) {
        if (exists(lattice, point) && !is_solid(lattice, point)) visit(lattice, point);
      }
    });
  };

  for (int lattice = 0; lattice <= centre_lattice; ++lattice) find_owners(lattice);
  find_near_cells();
  for_each_near_fluid_point([&](int lattice, const GridPoint& point) { claim_if_touching(lattice, point); });
  find_near_cells();

  linked_.fill(std::vector<std::uint8_t>(is_near_.size()));
  for_each_near_fluid_point([&](int lattice, const GridPoint& point) {
    for (const Direction towards : directions) {
      const std::optional<SurfaceLink> found = find_link(lattice, point, towards);
      if (!found) continue;
      linked_[lattice][index_of(point)] |= 1U << towards.number();
      links_.emplace(key_of_link(index_of(point), lattice, towards), *found);
    }
  });
}

bool ImmersedGrid::exists(int lattice, const GridPoint& point) const {
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = grid_.axis(axis);
    if (!along.periodic() && (point[axis] < 0 || point[axis] >= along.cells() + (lattice == axis ? 1 : 0)))
      return false;
  }
  return true;
}

PlaceOnSolid ImmersedGrid::in_solid(int lattice, const GridPoint& point) const {
  const Image& image = images_[owners_[lattice][index_of(point)] - 1];
  return {image.solid, minus(position(lattice, point), image.shift)};
}

const SurfaceLink* ImmersedGrid::link(int lattice, const GridPoint& point, Direction towards) const {
  const Index index = index_of(point);
  if ((linked_[lattice][index] >> towards.number() & 1U) == 0) return nullptr;
  return &links_.at(key_of_link(index, lattice, towards));
}

double ImmersedGrid::step(int lattice, const GridPoint& point, Direction towards) const {
  const Axis& axis = grid_.axis(towards.axis);
  const int n = point[towards.axis];
  if (lattice == towards.axis) return axis.width(towards.sign > 0 ? n : n - 1);
  return axis.gap(towards.sign > 0 ? n + 1 : n);
}

double ImmersedGrid::extent(int lattice, const GridPoint& point, int axis) const {
  return lattice == axis ? grid_.axis(axis).gap(point[axis]) : grid_.axis(axis).width(point[axis]);
}

double ImmersedGrid::volume(int lattice, const GridPoint& point) const {
  return extent(lattice, point, 0) * extent(lattice, point, 1) * extent(lattice, point, 2);
}

/// Along a flat axis, all points lie in the middle of the one cell.
double ImmersedGrid::coordinate(int lattice, int axis, Index n) const {
  const Axis& along = grid_.axis(axis);
  const bool is_face = lattice == axis && !along.is_flat();
  n = (n % periods_[axis] + periods_[axis]) % periods_[axis];
  return is_face ? along.face(n) : along.centre(std::min<Index>(n, along.cells() - 1));
}

Xyz ImmersedGrid::position(int lattice, const GridPoint& point) const {
  return {coordinate(lattice, 0, point[0]), coordinate(lattice, 1, point[1]), coordinate(lattice, 2, point[2])};
}

/// The entries beyond a bounded axis repeat the last points before them.
void ImmersedGrid::find_owners(int lattice) {
  std::vector<std::uint16_t>& owners = owners_[lattice];
  owners.assign(held_[0].size() * held_[1].size() * held_[2].size(), 0);
  for (std::size_t n = 0; n < images_.size(); ++n) {
    const auto& [solid, shift, bounds] = images_[n];
    std::vector<double> x;
    for (Index i = held_[0].begin; i < held_[0].end; ++i) x.push_back(coordinate(lattice, 0, i) - shift[0]);

    for_each_in({Range{held_[0].begin, held_[0].begin + 1}, held_[1], held_[2]}, [&](const GridPoint& first) {
      const Xyz place = position(lattice, first);
      const Image& image = images_[n];
      if (!boxes_overlap(image.bounds, {{0, place[1], place[2]}, {grid_.x.length(), place[1], place[2]}})) return;
      const std::vector<bool> is_inside =
          model_.solids[image.solid].shape->contains(x, place[1] - image.shift[1], place[2] - image.shift[2]);
      std::uint16_t* const row = &owners[index_of(first)];
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (row[i] == 0 && is_inside[i]) row[i] = static_cast<std::uint16_t>(n + 1);
      }
    });
  }
}

/// The box that holds some cells. It is the whole axis where they wrap around.
BoundingBox ImmersedGrid::box_around(const CellRanges& box) const {
  BoundingBox around{};
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& along = grid_.axis(axis);
    const Index first = (box[axis].begin % periods_[axis] + periods_[axis]) % periods_[axis];
    const bool wraps = first + box[axis].size() > periods_[axis];
    around.low[axis] = along.is_flat() ? along.centre(0) : along.face(wraps ? 0 : first);
    around.high[axis] =
        along.is_flat() ? along.centre(0) : along.face(std::min<Index>(first + box[axis].size(), along.cells()));
  }
  return around;
}

/// Marks the cells that a mesh enters, by bisection. So a sheet that lies between the points is found too.
void ImmersedGrid::mark_known_surfaces(const Image& image, const CellRanges& box,
                                       std::vector<std::uint8_t>& marks) const {
  const auto [low, high] = box_around(box);
  if (!model_.solids[image.solid].shape->is_known_in({minus(low, image.shift), minus(high, image.shift)})) return;
  const auto longest = std::ranges::max_element(box, {}, &Range::size) - box.begin();
  if (box[longest].size() == 1)
    return for_each_in(box, [&](const GridPoint& cell) { marks[index_of(cell)] = holds_fluid | holds_solid; });
  for (const int half : {0, 1}) {
    CellRanges part = box;
    (half == 0 ? part[longest].end : part[longest].begin) = box[longest].begin + box[longest].size() / 2;
    mark_known_surfaces(image, part, marks);
  }
}

void ImmersedGrid::find_near_cells() {
  std::vector<std::uint8_t> holds(owners_[0].size());
  for (const std::vector<std::uint16_t>& owners : owners_) {
    for (std::size_t n = 0; n < holds.size(); ++n) holds[n] |= owners[n] == 0 ? holds_fluid : holds_solid;
  }
  if (is_near_.empty()) {
    is_near_.resize(holds.size());
    for (const Image& image : images_) mark_known_surfaces(image, held_, holds);
  }

  Index stride = 1;
  for (int axis = 0; axis < 3; ++axis) {  // Each cell learns what its neighbours hold, along one axis after another.
    const Index count = held_[axis].size();
    const bool wraps = grid_.axis(axis).periodic() && count == periods_[axis];
    const std::vector<std::uint8_t> before = holds;
    for (Index start = 0; start < std::ssize(holds); start += stride * count) {
      const auto spread = [&](Index to, Index from, Index length) {
        for (Index n = 0; n < length; ++n) holds[start + to + n] |= before[start + from + n];
      };
      const Index last = (count - 1) * stride;
      spread(0, stride, last);
      spread(stride, 0, last);
      spread(0, last, wraps ? stride : 0);
      spread(last, 0, wraps ? stride : 0);
    }
    stride *= count;
  }
  for (std::size_t n = 0; n < holds.size(); ++n) is_near_[n] |= holds[n] == (holds_fluid | holds_solid) ? 1 : 0;
}

void ImmersedGrid::claim_if_touching(int lattice, const GridPoint& point) {
  const Xyz place = position(lattice, point);
  Xyz reach{};
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = grid_.axis(axis).is_flat() ? 0 : tolerance * extent(lattice, point, axis);
  for (std::size_t n = 0; n < images_.size() && !is_solid(lattice, point); ++n) {
    const auto& [solid, shift, bounds] = images_[n];
    if (boxes_overlap(bounds, BoundingBox::about(place, reach)) &&
        model_.solids[solid].shape->touches(minus(place, shift), reach))
      owners_[lattice][index_of(point)] = static_cast<std::uint16_t>(n + 1);
  }
}

std::optional<SurfaceLink> ImmersedGrid::first_crossing(const Xyz& from, Direction towards, double length) const {
  std::optional<SurfaceLink> nearest;
  for (const auto& [solid, shift, bounds] : images_) {
    if (!boxes_overlap(bounds, BoundingBox::about(from, moved({}, {towards.axis, 1}, 2 * length)))) continue;
    const Xyz start = minus(from, shift);
    std::optional<Crossing> found =
        model_.solids[solid].shape->first_crossing(start, towards.axis, towards.sign * length);
    if (!found || (nearest && nearest->distance <= found->distance)) continue;
    if (found->normal[towards.axis] * towards.sign > 0) found->normal = minus({}, found->normal);
    nearest = {{solid, moved(start, towards, found->distance)}, found->distance, found->normal};
  }
  return nearest;
}

/// The line is searched in two halves. Each lies within one cell, so none leaves the domain by a periodic face.
std::optional<SurfaceLink> ImmersedGrid::find_link(int lattice, const GridPoint& point, Direction towards) const {
  const auto [axis, sign] = towards;
  const GridPoint next = point + towards;
  const bool has_next = exists(lattice, next);
  const bool is_held = held_[axis].size() == periods_[axis] || held_[axis].contains(next[axis]) || !has_next;
  if (grid_.axis(axis).is_flat() || !is_held || (lattice == axis && !has_next)) return std::nullopt;

  const double whole = step(lattice, point, towards);
  double covered = 0;
  for (int half = 0; half < (has_next ? 2 : 1); ++half) {
    const int cell = lattice == axis ? std::min(point[axis], next[axis]) : (half == 0 ? point : next)[axis];
    const double length = grid_.axis(axis).width(cell) / 2;
    const bool starts_at_face = (lattice == axis) == (half == 0);
    Xyz from = position(lattice, point);
    from[axis] = coordinate(centre_lattice, axis, cell) - (starts_at_face ? sign * length : 0);
    std::optional<SurfaceLink> found = first_crossing(from, towards, length);
    if (!found && half == 1 && is_solid(lattice, next))  // A point that only touches a surface has it just behind.
      found = first_crossing(from, towards, 1.05 * length);
    if (found) {
      found->distance = std::clamp(covered + found->distance, tolerance * whole, whole);
      return found;
    }
    covered += length;
  }
  if (!has_next || !is_solid(lattice, next)) return std::nullopt;

  // The line only grazes a surface, or the solid begins at a periodic face that cuts it off.
  const bool is_past_face = lattice != axis && face_of(point, towards)[axis] % periods_[axis] == 0;
  const double distance = is_past_face && grid_.axis(axis).periodic() ? extent(lattice, point, axis) / 2 : whole;
  const auto [solid, place] = in_solid(lattice, next);
  return SurfaceLink{{solid, moved(place, towards, distance - whole)}, distance, moved({}, towards, -1)};
}

}  // namespace a2::flow
