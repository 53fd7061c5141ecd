// Atoms that leave most of their box empty: droplets, slabs and vapour.
#pragma once

#include <map>
#include <string>

#include "kernels/md/atoms/box.hpp"
#include "solver/md/domain/brick_layout.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {

/// Lennard-Jones atoms in a box whose low corner is the origin.
struct UnevenSystem {
  static constexpr double spacing = 1.1;

  /// A case of the file atoms.data.
  static constexpr std::string_view case_text = R"(
    md.units = "lj"
    system.data_file = "atoms.data"
    pair = { cutoff = 2.5, types = [{ type = 1, epsilon = 1, sigma = 1 }] }
    time = { dt = 0.005, steps = 1000 })";

  md::Box box;
  std::vector<Xyz> positions;

  explicit UnevenSystem(const Xyz& lengths, const md::Periodicity& periodic = {true, true, true})
      : box({}, lengths, periodic) {}

  /// Adds a rough crystal with so many atoms along each axis, about a centre in fractions of the box.
  UnevenSystem& with_block(const md::Int3& atoms, const Xyz& centre) {
    Dice dice(static_cast<unsigned>(positions.size()));
    for (int n = 0; n < atoms[0] * atoms[1] * atoms[2]; ++n) {
      const md::Int3 point{n % atoms[0], n / atoms[0] % atoms[1], n / atoms[0] / atoms[1]};
      const std::vector<double> roughness = dice.reals(3, -0.05, 0.05);
      Xyz position = box.position_at(centre);
      for (int axis = 0; axis < 3; ++axis)
        position[axis] += (point[axis] - 0.5 * (atoms[axis] - 1) + roughness[axis]) * spacing;
      md::Int3 unused{};
      box.wrap(position, unused);
      positions.push_back(position);
    }
    return *this;
  }

  UnevenSystem& with_vapour(int atoms) {
    Dice dice(static_cast<unsigned>(positions.size()));
    for (int n = 0; n < atoms; ++n) {
      const std::vector<double> fractions = dice.reals(3, 0, 1);
      positions.push_back(box.position_at({fractions[0], fractions[1], fractions[2]}));
    }
    return *this;
  }

  void write(const Path& file, const Xyz& velocity = {}) const {
    std::vector<io::AtomRecord> atoms(positions.size());
    for (Index n = 0; n < std::ssize(atoms); ++n) atoms[n] = {n + 1, 1, {}, positions[n], velocity};
    const std::vector<double> masses{1};
    write_data_file(file, {box.low_corner(), box.high_corner()}, atoms, masses);
  }
};

/// A cube of `side` atoms along each edge, in a box that it fills.
inline UnevenSystem filled_box(int side) {
  const double width = side * UnevenSystem::spacing;
  return UnevenSystem({width, width, width}).with_block({side, side, side}, {0.5, 0.5, 0.5});
}

/// About the atoms of `filled_box`, in boxes that are `wider` times as wide.
inline std::map<std::string, UnevenSystem> mostly_empty_boxes(int side, double wider) {
  const double width = side * UnevenSystem::spacing;
  const UnevenSystem empty({wider * width, wider * width, wider * width});
  const md::Int3 cube{side, side, side};
  const md::Int3 half{side, side, side / 2};
  const double corner = 0.52 / wider;
  return {{"a droplet", UnevenSystem(empty).with_block(cube, {0.4, 0.5, 0.6})},
          {"a droplet in a corner", UnevenSystem(empty).with_block(cube, {corner, corner, corner})},
          {"a droplet across the boundary", UnevenSystem(empty).with_block(cube, {0, 0, 0})},
          {"two droplets", UnevenSystem(empty).with_block(half, {0.2, 0.2, 0.2}).with_block(half, {0.7, 0.7, 0.7})},
          {"a droplet and vapour",
           UnevenSystem(empty).with_block(cube, {0.5, 0.5, 0.5}).with_vapour(side * side * side / 16)},
          {"a slab", UnevenSystem({width, width, wider * width}).with_block(cube, {0.5, 0.5, 0.3})}};
}

/// Any grid, with cuts anywhere, so that some bricks are empty and some thinner than the cutoff.
inline md::BrickLayout random_layout(const md::Box& box, int ranks, Dice& dice) {
  const std::vector<double> shape = dice.reals(3, 0.1, 1);
  md::BrickLayout layout{md::choose_bricks(ranks, {shape[0], shape[1], shape[2]})};
  for (int axis = 0; axis < 3; ++axis) {
    const double first = box.is_periodic(axis) ? dice.between(-3, 3) / 4.0 : 0;
    std::vector<double> cuts = dice.reals(layout.counts[axis] - 1, first, first + 1);
    cuts.insert(cuts.end(), {first, first + 1});
    std::ranges::sort(cuts);
    layout.cuts.insert(layout.cuts.end(), cuts.begin(), cuts.end());
  }
  return layout;
}

/// A position in the image of the box that some bricks fill.
inline Xyz wrapped_for(const md::Bricks& bricks, Xyz position) {
  md::Int3 unused{};
  bricks.frame().wrap(position, unused);
  return position;
}

}  // namespace a2::test
