// The Verlet criterion for a dual neighbour list with dynamic pruning (Pall and others, 2020). It keeps the promise
// that no pair inside the cutoff is missed, by bounding how far atoms have moved.
#pragma once

#include <limits>

#include "kernels/md/atoms/box.hpp"

namespace a2::md {

/// Pairs are listed out to `cutoff + skin`, and that outer list is pruned to an inner one of `cutoff + inner_skin`.
struct ListRanges {
  double cutoff;
  double skin;
  double inner_skin;

  A2_FORMULA double outer() const { return cutoff + skin; }
  A2_FORMULA double inner() const { return cutoff + inner_skin; }

  /// The range within which pairs are never pruned: few clusters so near will leave the inner range while a list lasts.
  A2_FORMULA double core() const { return std::fmax(0.0, inner() - skin / 6); }
};

/// The packed coordinates allow for the box changing by this fraction while the lists last.
inline constexpr double most_strain_between_lists = 0.05;

/// Squared distances that an atom has moved, or the largest such over many atoms.
struct SquaredMoves {
  double since_rebuild;
  double in_step;
};

/// What ends the lists besides the atoms' moves.
struct ListLimits {
  int most_steps;
  Xyz least_scale, most_scale;  ///< The factors by which the box's edges may change, before PME must be looked at.
  double most_shear = std::numeric_limits<double>::infinity();  ///< The same for `UpperTriangular::shear_bound`.
};

/// Whether the neighbour lists still hold. It lives on the device, and the host queues many steps before it looks.
///
/// `decide` comes between a move and its forces, and needs the largest moves on all ranks. GPUs that would wait for
/// each other there `forecast` from the last step instead, and `verify` that once the forces are found.
struct DisplacementCheck {
  SquaredMoves largest{};          ///< The largest moves of any atom on any rank.
  UpperTriangular listed_edges{};  ///< The box's edges when the lists were built.
  UpperTriangular scale{};         ///< The deformation since then.
  ListLimits limits{};
  double inner_margin{};              ///< How much closer two atoms can come before the inner list could miss them.
  double since_rebuild{}, in_step{};  ///< The roots of `largest`, at the last check.
  int age{};                          ///< The moves since the lists were built.
  bool must_prune{};
  bool is_stale{};      ///< The lists could miss a pair. The rest of the step, and all later steps, do nothing.
  bool has_blown_up{};  ///< An atom has crossed a cutoff in one step, or the box has halved or doubled.
  bool is_forecast{};   ///< `must_prune` and `is_stale` have yet to be verified.

  /// The state of lists that have just been built and pruned.
  A2_FORMULA static DisplacementCheck of_new_lists(const Box& box, const ListRanges& ranges, const ListLimits& limits) {
    return {.listed_edges = box.edges(),
            .scale = UpperTriangular::identity(),
            .limits = limits,
            .inner_margin = ranges.inner_skin};
  }

  A2_FORMULA void note_box(const Box& box) { scale = box.edges() / listed_edges; }

  /// Decides whether to prune or rebuild, once `largest` is that of the new positions. `stretch` is the box's in this
  /// step.
  A2_FORMULA void decide(const ListRanges& ranges, const UpperTriangular& stretch) {
    if (is_stale) return;
    take_in_move(ranges, stretch);
    must_prune = !is_stale && inner_margin < 0;
    if (must_prune) inner_margin = ranges.inner_skin;
  }

  /// Decides as if the atoms had moved a little more than in the last step. The lists' first step has none to go by.
  A2_FORMULA void forecast(const ListRanges& ranges, const UpperTriangular& stretch) {
    if (is_stale) return;
    constexpr double caution = 1.25;
    is_stale = would_expire(ranges, since_rebuild + in_step);
    must_prune = !is_stale && (age == 0 || inner_margin < approach(ranges, stretch, caution * in_step));
    is_forecast = true;
  }

  /// Checks a forecast against `largest`. If it was too hopeful, the forces may have missed a pair, and do not count.
  A2_FORMULA void verify(const ListRanges& ranges, const UpperTriangular& stretch) {
    if (!is_forecast) return;
    is_forecast = false;
    take_in_move(ranges, stretch);
    if (must_prune) inner_margin = ranges.inner_skin;
    is_stale = is_stale || inner_margin < 0;
  }

 private:
  // Bounds on the factors by which a small deformation changes any length, which also bound 1.
  A2_FORMULA static double least_of(const UpperTriangular& change) {
    return std::fmin(std::fmin(1.0, change[0]), std::fmin(change[1], change[2])) - change.shear_bound();
  }
  A2_FORMULA static double most_of(const UpperTriangular& change) {
    return std::fmax(std::fmax(1.0, change[0]), std::fmax(change[1], change[2])) + 2 * change.shear_bound();
  }

  /// How much closer two atoms can come in a step in which none moves further than `move`.
  A2_FORMULA static double approach(const ListRanges& ranges, const UpperTriangular& stretch, double move) {
    return 2 * move + (1 - least_of(stretch)) * ranges.inner();
  }

  /// Whether the outer lists end with this step, if no atom is further than `distance` from where it was listed.
  A2_FORMULA bool would_expire(const ListRanges& ranges, double distance) const {
    bool is_past_limit = age >= limits.most_steps || scale.shear_bound() > limits.most_shear ||
                         most_of(scale) - least_of(scale) > most_strain_between_lists;
    A2_UNROLLED
    for (int axis = 0; axis < 3; ++axis)
      is_past_limit |= scale[axis] < limits.least_scale[axis] || scale[axis] > limits.most_scale[axis];
    return is_past_limit || least_of(scale) * ranges.outer() - 2 * distance < ranges.cutoff;
  }

  A2_FORMULA void take_in_move(const ListRanges& ranges, const UpperTriangular& stretch) {
    since_rebuild = std::sqrt(largest.since_rebuild);
    in_step = std::sqrt(largest.in_step);
    has_blown_up = in_step > ranges.cutoff || !(least_of(stretch) > 0.5 && most_of(scale) < 2);
    is_stale = is_stale || has_blown_up || would_expire(ranges, since_rebuild);
    inner_margin -= approach(ranges, stretch, in_step);
    ++age;
  }
};

}  // namespace a2::md
