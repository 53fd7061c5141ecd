#include "solver/md/pme/ewald_tuner.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"

namespace a2::md {
namespace {

/// The step in which a side's logarithmic strain is counted.
constexpr double strain_step = 0.005;
constexpr int spare_strain_steps = 4;

/// Once a side has shrunk to this share of the length that the grid was chosen for, a coarser grid is worth a change.
constexpr double least_length_ratio = 0.85;

Int3 cells_of_a_cutoff(const Xyz& length, double cutoff) {
  constexpr double most_cells = 1000;
  Int3 cells{};
  for (int axis = 0; axis < 3; ++axis)
    cells[axis] = static_cast<int>(std::clamp(length[axis] / cutoff, 1.0, most_cells));
  return cells;
}

/// The mean density around an atom, over the box's. An Ewald sum's squared error grows in proportion to it.
double local_density_ratio(const io::SystemModel& cell, double cutoff) {
  const Xyz length = cell.box.high - cell.box.low;
  const Bricks bins{{cell.box.low, length, {}, cell.box.tilt}, cells_of_a_cutoff(length, cutoff)};
  std::map<int, double> counts;
  double pairs = 0;
  for (const io::AtomRecord& atom : cell.atoms) pairs += 2 * counts[bins.owner_of(atom.position)]++;
  return std::max(1.0, pairs * bins.counts[0] * bins.counts[1] * bins.counts[2] / std::pow(cell.atoms.size(), 2));
}

/// Across walls, half the grid's period must exceed their distance by the reach of the Gaussians, which is a cutoff.
Xyz span_of_grid(const Box& box, double cutoff) {
  Xyz span{};
  for (int axis = 0; axis < 3; ++axis) span[axis] = box.is_periodic(axis) ? 1 : 2 * (1 + cutoff / box.length(axis));
  return span;
}

}  // namespace

/// In double precision a GPU chooses as a CPU does, so that the two can be compared to round-off.
EwaldTuner::EwaldTuner(const MdCase& md, bool on_gpu)
    : costs_(on_gpu && md.is_mixed ? EwaldCosts::of_gpu : EwaldCosts::of_cpu),
      span_(span_of_grid(md.system.box(), md.potential.cutoff)),
      first_box_(equivalent_of(md.system.box())),
      cutoff_(md.potential.cutoff),
      accuracy_(*md.force_field.coulomb_accuracy),
      local_density_ratio_(local_density_ratio(md.system.cell, cutoff_) *
                           (first_box_.volume() / md.system.filled_box().volume())),
      atoms_(md.system.size()) {
  for (const double charge : md.system.cell.charges) {
    squares_ += md.system.cells() * std::pow(charge, 2);
    fourth_powers_ += md.system.cells() * std::pow(charge, 4);
  }
  choice_ = {choose(first_box_), first_box_.lengths(), 0};
}

void EwaldTuner::adopt(const EwaldChoice& choice) {
  choice_ = choice;
  is_suited_.clear();
}

bool EwaldTuner::suits(const Box& box) {
  const auto [known, is_new] = is_suited_.try_emplace(log_strains_of(box), true);
  auto& [strains, is_suited] = *known;
  if (!is_new) return is_suited;
  const Box rounded = box_of(strains);
  is_suited = error_in(rounded) <= accuracy_;
  for (int axis = 0; axis < 3; ++axis)
    is_suited = is_suited && rounded.lengths()[axis] >= least_length_ratio * choice_.length[axis];
  return is_suited;
}

ListLimits EwaldTuner::limits_on(const Box& box) const {
  const Xyz longest = box_of(log_strains_of(box)).lengths();
  ListLimits limits{0, {}, {}, box.is_tilted() ? strain_step : 0};
  for (int axis = 0; axis < 3; ++axis) {
    const double scale = longest[axis] / equivalent_of(box).length(axis);
    limits.least_scale[axis] = std::min(1.0, scale * std::exp(-strain_step));
    limits.most_scale[axis] = std::max(1.0, scale);
  }
  return limits;
}

Int3 EwaldTuner::density_cells(const Box& box) const {
  Xyz length = box_of(log_strains_of(box)).lengths();
  for (int axis = 0; axis < 3; ++axis) length[axis] /= span_[axis];
  return cells_of_a_cutoff(length, cutoff_);
}

bool EwaldTuner::note_density(const Box& actual, std::span<const Index> counts) {
  const Box box = equivalent_of(actual);
  constexpr double least_rise = 1.2;  // Which raises the error by a tenth.
  double pairs = 0;
  for (const Index count : counts) pairs += static_cast<double>(count) * static_cast<double>(count - 1);
  const double rise = box.volume() / actual.volume() * pairs * static_cast<double>(counts.size()) / (atoms_ * atoms_) /
                      (local_density_ratio_ * density_factor(box));
  if (rise < least_rise) return false;
  const double densification = rise * density_factor(box) * first_box_.volume() / box.volume();
  choice_.densification = std::pow(least_rise, std::ceil(std::log(densification) / std::log(least_rise)));
  is_suited_.clear();
  return true;
}

EwaldChoice EwaldTuner::choose_anew(const Box& box) const {
  Int3 strains = log_strains_of(box);
  for (int& strain : strains) strain += spare_strain_steps;
  const Box larger = box_of(strains);
  try {
    return {choose(larger), larger.lengths(), choice_.changes + 1, choice_.densification};
  } catch (const InputError& error) {
    throw SimulationError(fmt::format("coulomb.accuracy cannot be kept in the system as it now is: {}.", error.what()));
  }
}

/// A wave's aliases follow from the spacing along an edge. Their forces are larger if the edge is oblique to its faces,
/// and the error goes as the spacing to the third power at least.
Box EwaldTuner::equivalent_of(const Box& box) const {
  Xyz sides{};
  for (int axis = 0; axis < 3; ++axis) {
    Xyz along{};
    along[axis] = 1;
    const double edge = norm(box.separation(along));
    sides[axis] = span_[axis] * edge * std::cbrt(edge / box.width(axis));
  }
  return {{}, sides, {true, true, true}};
}

Int3 EwaldTuner::log_strains_of(const Box& box) const {
  Int3 strains{};
  for (int axis = 0; axis < 3; ++axis) {
    strains[axis] =
        static_cast<int>(std::ceil(std::log(equivalent_of(box).length(axis) / first_box_.length(axis)) / strain_step));
  }
  return strains;
}

Box EwaldTuner::box_of(const Int3& strains) const {
  const auto factor = [&](int axis) { return std::exp(strain_step * strains[axis]); };
  return first_box_.deformed({{factor(0), factor(1), factor(2)}, {}});
}

/// What multiplies the box's density, besides the first local density ratio. A liquid stays dense in a box that grows
/// around it, so the local density is taken to be the highest that it has been, until the box's own passes that.
double EwaldTuner::density_factor(const Box& box) const {
  return std::max(choice_.densification * box.volume() / first_box_.volume(), 1 / local_density_ratio_);
}

Ewald EwaldTuner::choose(const Box& box) const {
  const double gain = std::sqrt(local_density_ratio_);
  const double factor = density_factor(box);
  Ewald ewald =
      choose_ewald(box, factor * atoms_, factor * squares_, cutoff_, accuracy_ / gain, factor * fourth_powers_, costs_);
  ewald.error *= gain;
  ewald.span = span_;
  return ewald;
}

double EwaldTuner::error_in(const Box& box) const {
  const double factor = density_factor(box);
  return std::sqrt(local_density_ratio_) *
         estimate_error(choice_.ewald, box, factor * atoms_, factor * squares_, cutoff_, factor * fourth_powers_);
}

}  // namespace a2::md
