#include "solver/flow/solids/case/expression_shape.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/errors.hpp"

namespace a2::flow {
namespace {

/// Where a condition that is false at `outside` and true at `inside` changes.
template <class Condition>
double bisect(double outside, double inside, int halvings, const Condition& holds_at) {
  for (int n = 0; n < halvings; ++n) {
    const double middle = (outside + inside) / 2;
    (holds_at(middle) ? inside : outside) = middle;
  }
  return (outside + inside) / 2;
}

class ExpressionShape final : public SolidShape {
 public:
  ExpressionShape(io::FieldExpression inside, std::string key) : inside_(std::move(inside)), key_(std::move(key)) {}

  bool holds(const Xyz& place) const {
    const double value = inside_(place[0], place[1], place[2]);
    if (value >= 0 && value == std::floor(value)) return value > 0;
    throw InputError(
        fmt::format("{}: must be a condition such as \"x^2 + z^2 < 1\", which is 1 or 0, but is {:g} at x = {:g}, y = "
                    "{:g}, z = {:g}",
                    key_, value, place[0], place[1], place[2]));
  }

  BoundingBox bounds() const override { return {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}}; }
  bool is_known_in(const BoundingBox& /*box*/) const override { return false; }

  std::vector<bool> contains(std::span<const double> x, double y, double z) const override {
    std::vector<bool> is_inside(x.size(), !varies_[0] && holds({0, y, z}));
    for (std::size_t n = 0; n < x.size() && varies_[0]; ++n) is_inside[n] = holds({x[n], y, z});
    return is_inside;
  }

  bool touches(const Xyz& place, const Xyz& tolerance) const override {
    for (int corner = 0; corner < 8; ++corner) {
      Xyz near = place;
      bool repeats = false;
      for (int axis = 0; axis < 3; ++axis) {
        const bool is_high = (corner >> axis & 1) != 0;
        near[axis] += is_high ? tolerance[axis] : -tolerance[axis];
        repeats = repeats || (is_high && !varies_[axis]);
      }
      if (!repeats && holds(near)) return true;
    }
    return false;
  }

  /// An end that lies on the surface counts as inside, whichever way round-off or a strict inequality would have it.
  std::optional<Crossing> first_crossing(const Xyz& from, int axis, double length) const override {
    if (!varies_[axis]) return std::nullopt;
    const auto at = [&](double share) {
      Xyz place = from;
      place[axis] += share * length;
      return place;
    };
    const auto holds_beside_end = [&](double sign) {
      const double nudge = sign * 1e-9 * length;
      const auto [x, y, z] = at(1);
      return holds({x + nudge, y + 0.7 * nudge, z + 0.4 * nudge});
    };
    if (!holds_beside_end(1) && !holds_beside_end(-1)) return std::nullopt;
    const double share = bisect(0, 1, 48, [&](double part) { return holds(at(part)); });
    return Crossing{share * std::abs(length), normal_at(at(share), axis, 1e-3 * length)};
  }

 private:
  /// Finds the surface's slope towards each other axis, on a path from `reach` before the point to `reach` after it.
  Xyz normal_at(const Xyz& place, int axis, double reach) const {
    Xyz normal{};
    normal[axis] = 1;
    for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
      const auto holds_on_path = [&](double along) {
        Xyz near = place;
        near[axis] += along * reach;
        near[across] += (1 - std::abs(along)) * reach;
        return holds(near);
      };
      if (!varies_[across] || holds_on_path(-1) || !holds_on_path(1)) continue;
      const double along = bisect(-1, 1, 20, holds_on_path);
      normal[across] = -along / (1 - std::abs(along));
    }
    const double size = std::hypot(normal[0], normal[1], normal[2]);
    return {normal[0] / size, normal[1] / size, normal[2] / size};
  }

  io::FieldExpression inside_;
  std::string key_;
  std::array<bool, 3> varies_ = inside_.variables_used();
};

bool wraps_around(const io::FieldExpression& inside, const Grid& grid, int axis) {
  const Axis& along = grid.axis(axis);
  if (!along.periodic() || along.is_flat() || !inside.variables_used()[axis]) return false;
  const Lattice centres = lattice_of(grid, at_centres, grid.whole());
  const auto holds = [&](const Xyz& place) { return inside(place[0], place[1], place[2]) > 0; };

  for (int n = 0; n < scattered_samples; ++n) {
    const auto [i, j, k] = scattered_place(centres, n);
    Xyz place{centres[0][i], centres[1][j], centres[2][k]};
    place[axis] += (n % 2 == 0 ? -2 : 2) * along.length();
    if (holds(place)) return false;
  }
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  constexpr std::size_t most_along_an_axis = 1024;
  Xyz place{};
  for (std::size_t m = 0; m < centres[a].size(); m += 1 + (centres[a].size() - 1) / most_along_an_axis) {
    for (std::size_t n = 0; n < centres[b].size(); n += 1 + (centres[b].size() - 1) / most_along_an_axis) {
      place[a] = centres[a][m];
      place[b] = centres[b][n];
      for (const double face : {0.0, along.length()}) {
        place[axis] = face;
        if (holds(place)) return true;
      }
    }
  }
  return false;
}

}  // namespace

void shape_from_expression(const io::FieldExpression& inside, const std::string& key, const Grid& grid,
                           SolidModel& solid) {
  solid.shape = std::make_shared<ExpressionShape>(inside, key);
  solid.varies_along = inside.variables_used();
  for (int axis = 0; axis < 3; ++axis) {
    const double period = grid.axis(axis).length();
    if (wraps_around(inside, grid, axis)) solid.add_images(axis, {-period, period});
  }
}

}  // namespace a2::flow
