#include "io/atoms/cell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace a2::io {
namespace {

/// The axes of the tilts xy, xz and yz: each moves the second one's edge along the first.
constexpr std::array<std::pair<int, int>, 3> axes_of_tilts{{{0, 1}, {0, 2}, {1, 2}}};

double scalar_product(const Xyz& a, const Xyz& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Xyz vector_product(const Xyz& a, const Xyz& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Xyz direction_of(const Xyz& a) {
  const double length = std::hypot(a[0], a[1], a[2]);
  return {a[0] / length, a[1] / length, a[2] / length};
}

Xyz components_along(const std::array<Xyz, 3>& axes, const Xyz& vector) {
  return {scalar_product(axes[0], vector), scalar_product(axes[1], vector), scalar_product(axes[2], vector)};
}

/// Whether an entry off the diagonal is negligible beside the lengths of its two axes. Programs find such entries from
/// the cosine of a right angle, some of them in single precision.
bool is_round_off(double entry, double first_length, double second_length) {
  return std::abs(entry) <= 2e-7 * std::max(first_length, second_length);
}

bool is_restricted(const CellEdges& edges) {
  return std::ranges::all_of(axes_of_tilts, [&](const auto& axes) {
    const auto [first, second] = axes;
    return edges[first][first] > 0 && edges[second][second] > 0 &&
           is_round_off(edges[first][second], edges[first][first], edges[second][second]);
  });
}

void check_handedness(const CellEdges& edges) {
  constexpr double least_volume = 1e-9;  // Of the cell whose edges have unit length.
  for (int edge = 0; edge < 3; ++edge) {
    if (edges[edge] == Xyz{})
      throw std::invalid_argument(fmt::format("the cell is degenerate: its edge {} is zero", "abc"[edge]));
  }
  const double volume =
      scalar_product(vector_product(direction_of(edges[0]), direction_of(edges[1])), direction_of(edges[2]));
  if (std::abs(volume) < least_volume)
    throw std::invalid_argument("the cell is degenerate: its edges lie in one plane");
  if (volume < 0) throw std::invalid_argument("the cell is left-handed. Swap two of its edges, or reverse one");
}

}  // namespace

void CellRotation::apply(AtomRecord& atom) const {
  for (int axis = 0; axis < 3; ++axis) atom.position[axis] -= origin[axis];
  atom.position = components_along(axes, atom.position);
  for (int axis = 0; axis < 3; ++axis) atom.position[axis] += origin[axis];
  atom.velocity = components_along(axes, atom.velocity);
}

RestrictedCell restricted_cell(const CellEdges& edges, const Xyz& origin) {
  check_handedness(edges);
  RestrictedCell cell;
  CellEdges rotated = edges;
  if (!is_restricted(edges)) {
    const Xyz x = direction_of(edges[0]);
    const Xyz z = direction_of(vector_product(x, direction_of(edges[1])));
    cell.rotation = {origin, {x, vector_product(z, x), z}};
    for (Xyz& edge : rotated) edge = components_along(cell.rotation->axes, edge);
  }
  BoxRecord box{origin, {}, {rotated[1][0], rotated[2][0], rotated[2][1]}};
  for (int axis = 0; axis < 3; ++axis) {
    box.high[axis] = origin[axis] + rotated[axis][axis];
    if (!std::isfinite(box.high[axis]) || box.high[axis] <= origin[axis])
      throw std::invalid_argument("the box's origin is too far away for its size");
  }
  cell.box = with_checked_tilt(box);
  return cell;
}

BoxRecord with_checked_tilt(BoxRecord box) {
  constexpr double most_lengths = 100;
  const CellEdges edges = edges_of(box);
  for (int n = 0; n < 3; ++n) {
    const auto [first, second] = axes_of_tilts[n];
    if (is_round_off(box.tilt[n], edges[first][first], edges[second][second])) box.tilt[n] = 0;
    if (std::abs(box.tilt[n]) <= most_lengths * edges[first][first]) continue;
    throw std::invalid_argument(fmt::format("the tilt {0}{1} is {2:g}, over {3} times the box's length along {0}",
                                            "xyz"[first], "xyz"[second], box.tilt[n], most_lengths));
  }
  return box;
}

CellEdges edges_of(const BoxRecord& box) {
  const auto& [low, high, tilt] = box;
  return {{{high[0] - low[0], 0, 0}, {tilt[0], high[1] - low[1], 0}, {tilt[1], tilt[2], high[2] - low[2]}}};
}

double largest_tilt(const BoxRecord& box) {
  const CellEdges edges = edges_of(box);
  double largest = 0;
  for (const auto& [first, second] : axes_of_tilts)
    largest = std::max(largest, std::abs(edges[second][first]) / edges[first][first]);
  return largest;
}

}  // namespace a2::io
