#include "solver/md/output/banner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "solver/md/case/forces/element_matching.hpp"
#include "solver/md/forces/forces.hpp"
#include "solver/md/output/force_field_banner.hpp"
#include "solver/md/output/protocol_banner.hpp"

namespace a2::md {
namespace {

std::string describe_molecules(const MdCase& md) {
  std::string text;
  for (int kind = 0; kind < io::term::kinds; ++kind) {
    const double count = md.system.cells() * static_cast<double>(md.system.cell.bonded[kind].terms.size());
    if (count > 0) text += count_of(std::llround(count), io::term::names[kind]) + ", ";
  }
  return fmt::format("{}{}; ghosts to {:.4g}", text, count_of(std::llround(md.topology.constraints), "constraint"),
                     md.ghost_range());
}

std::string describe_bricks(const Decomposition& decomposition) {
  const BrickLayout& layout = decomposition.layout;
  std::string text = fmt::format("{} {}bricks", fmt::join(layout.counts, " x "),
                                 layout.cuts.empty() || layout.size() == 1 ? "" : "unequal ");
  if (layout.size() > 1)
    text += fmt::format("; the busiest has {:.2f} times the mean of the pairs", decomposition.balance.imbalance);
  return text;
}

void warn_of_net_charge(const MdCase& md, std::vector<std::string>& warnings) {
  constexpr double most_neutral_charge = 1e-5;
  const std::vector<double>& charges = md.system.cell.charges;
  if (const double net = std::reduce(charges.begin(), charges.end()); std::abs(net) > most_neutral_charge) {
    warnings.push_back(fmt::format("the charges add up to {:.6g}, {}.", md.system.cells() * net,
                                   md.system.has_walls() ? "and nothing makes the slab neutral"
                                                         : "so a uniform background makes the box neutral"));
  }
}

/// Warns of a pressure given for an axis that the cell leaves fixed. A list needs some entry there, so zero or the
/// pressure of another axis passes.
void warn_of_idle_pressures(const CellCoupling& cell, std::string_view owner, const Units& units,
                            std::vector<std::string>& warnings) {
  std::vector<double> fillers{0};
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.is_free[axis]) fillers.push_back(cell.pressure[axis]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(fillers, cell.pressure[axis]) > 0) continue;
    warnings.push_back(fmt::format("the {}'s pressure of {:g} along {} does not act, since its axes leave that out.",
                                   owner, cell.pressure[axis] * units.pressure_of_epv, "xyz"[axis]));
  }
}

}  // namespace

std::string describe(const Ewald& ewald) {
  return fmt::format("PME with splitting {:.4g}, a grid of {} and order {}; estimated error {:.2g}", ewald.splitting,
                     fmt::join(ewald.points, " x "), ewald.order, ewald.error);
}

std::vector<method::BannerLine> md_banner(const MdCase& md, const Decomposition& decomposition, bool on_gpu) {
  const Box box = md.system.box();
  const bool is_mixed = uses_mixed_precision(md, decomposition.is_compact);
  std::vector<method::BannerLine> banner{
      {"system", fmt::format("{} of {}, in {} units; number density {:.5g}", count_of(md.system.count(), "atom"),
                             count_of(md.system.used_types(), "type"), md.units.name, md.system.size() / box.volume())},
      {"box", fmt::format("{:.5g}{}, in {}", fmt::join(box.lengths(), " x "),
                          box.is_tilted() ? fmt::format(", with tilts {:.5g}", fmt::join(box.tilt(), ", ")) : "",
                          describe_bricks(decomposition))},
      {"neighbours",
       fmt::format(
           "listed to {:.4g}, pruned to {:.4g}; {} precision{}", md.ranges.outer(), md.ranges.inner(),
           is_mixed ? "mixed" : "double",
           is_mixed != md.is_mixed ? ", since mixed is too coarse for this box, cutoff or coulomb.accuracy" : "")},
      {"time step", fmt::format("{:g}", md.stages.front().dt)}};
  std::ranges::copy(force_field_banner(md), std::back_inserter(banner));
  if (md.topology.is_molecular()) banner.push_back({"molecules", describe_molecules(md)});
  if (md.ewald) banner.push_back({"Coulomb", describe(*md.first_ewald(on_gpu))});
  std::ranges::copy(protocol_banner(md), std::back_inserter(banner));
  return banner;
}

std::vector<std::string> md_warnings(const MdCase& md) {
  std::vector<std::string> warnings;
  if (const std::string conflict = describe_mass_conflict(md.system, md.potential, md.declared_masses);
      !conflict.empty())
    warnings.push_back(fmt::format("by system.masses, {}.", conflict));
  if (const std::string conflict = describe_label_conflict(md.system, md.potential); !conflict.empty())
    warnings.push_back(fmt::format("in the data file, {}.", conflict));
  if (md.ewald) warn_of_net_charge(md, warnings);
  const auto lets_drift = [](const Stage& stage) {
    return stage.measures && is_langevin(stage) && stage.held_groups() == 0;
  };
  if (md.profile && md.system.periodic[md.profile->axis] &&
      (md.system.vacuum[md.profile->axis] > 0 || md.surface_tension) && std::ranges::any_of(md.stages, lets_drift)) {
    warnings.emplace_back(
        "under a Langevin thermostat a film drifts, which smears its profile. Nose-Hoover keeps it in place.");
  }
  for (const Stage& stage : md.stages) {
    if (stage.barostat) warn_of_idle_pressures(stage.barostat->cell, "barostat", md.units, warnings);
    if (stage.relaxation) warn_of_idle_pressures(*stage.relaxation, "minimiser", md.units, warnings);
  }
  return warnings;
}

}  // namespace a2::md
