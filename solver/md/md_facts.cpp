#include "solver/md/md_facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "solver/md/force_field_banner.hpp"

namespace a2 {
namespace {

std::string describe(const Stage& stage) {
  std::string text = stage.minimises ? "minimise, then " : "";
  text += count_of(stage.steps, "step");
  if (const auto& thermostat = stage.thermostat) {
    text += fmt::format(", {} at {:g}", thermostat->is_langevin ? "Langevin" : "Nose-Hoover", thermostat->temperature);
    if (thermostat->end_temperature != thermostat->temperature)
      text += fmt::format(" to {:g}", thermostat->end_temperature);
  } else {
    text += ", at constant energy";
  }
  if (const auto& barostat = stage.barostat) {
    text += barostat->is_isotropic ? fmt::format(", pressure {:g}", barostat->pressure[0])
                                   : fmt::format(", pressures {:g}", fmt::join(barostat->pressure, ", "));
  }
  return text + (stage.measures ? ", measured" : "");
}

std::string describe_molecules(const MdCase& md) {
  std::string text;
  for (int kind = 0; kind < term::kinds; ++kind) {
    const double count = md.system.cells() * static_cast<double>(md.system.cell.bonded[kind].terms.size());
    if (count > 0) text += count_of(std::llround(count), term::names[kind]) + ", ";
  }
  return fmt::format("{}{}; ghosts to {:.4g}", text, count_of(std::llround(md.topology.constraints), "constraint"),
                     md.ghost_range());
}

/// Of the mesh, whose size and splitting are chosen once.
void warn_of_coulomb(const MdCase& md, const Box& box, std::vector<std::string>& warnings) {
  constexpr double most_neutral_charge = 1e-5;
  constexpr double most_growth = 1.1;
  const std::vector<double>& charges = md.system.cell.charges;
  if (const double net = std::reduce(charges.begin(), charges.end()); std::abs(net) > most_neutral_charge) {
    warnings.push_back(fmt::format("the charges add up to {:.6g}, so a uniform background makes the box neutral.",
                                   md.system.cells() * net));
  }
  const double growth = md.growth_of(box);
  if (growth > most_growth) {
    warnings.push_back(
        fmt::format("the box is {:.0f}% longer than when its mesh was chosen, and may miss coulomb.accuracy. "
                    "A new run from final.data gets a finer mesh.",
                    100 * (growth - 1)));
  }
}

}  // namespace

std::vector<Fact> md_facts(const MdCase& md, const Int3& bricks) {
  const Box box = md.system.box();
  const bool is_mixed = mixed_precision_serves(md, bricks);
  std::vector<Fact> facts{
      {"system", fmt::format("{} of {}, in {} units; number density {:.5g}", count_of(md.system.count(), "atom"),
                             count_of(md.system.used_types(), "type"), md.units.name, md.system.size() / box.volume())},
      {"box", fmt::format("{:.5g}, in {} bricks", fmt::join(box.length, " x "), fmt::join(bricks, " x "))},
      {"pair lists",
       fmt::format("to {:.4g}, pruned to {:.4g}; {} precision{}", md.ranges.outer(), md.ranges.inner(),
                   is_mixed ? "mixed" : "double",
                   is_mixed != md.is_mixed ? ", since mixed is too coarse for this box or coulomb.accuracy" : "")},
      {"time step", fmt::format("{:g}", md.dt)}};
  std::ranges::copy(force_field_banner(md), std::back_inserter(facts));
  if (md.topology.is_molecular()) facts.push_back({"molecules", describe_molecules(md)});
  if (const auto& ewald = md.ewald) {
    facts.push_back(
        {"Coulomb", fmt::format("splitting {:.4g}, mesh {} of order {}; estimated error {:.2g}", ewald->splitting,
                                fmt::join(ewald->points, " x "), ewald->order, ewald->error)});
  }
  for (std::size_t n = 0; n < md.stages.size(); ++n)
    facts.push_back({fmt::format("stage {}", n + 1), describe(md.stages[n])});
  return facts;
}

std::vector<std::string> md_warnings(const MdCase& md, const MdProgress& run) {
  std::vector<std::string> warnings;
  if (run.minimum && run.minimum->rms_force > md.minimisation.tolerance) {
    warnings.push_back(
        fmt::format("minimising stopped at minimise.iterations = {}, with a root mean square force of {:.3g}.",
                    run.minimum->iterations, run.minimum->rms_force));
  }
  if (const std::string conflict = describe_mass_conflict(md.system, md.potential, md.declared_masses);
      !conflict.empty())
    warnings.push_back(fmt::format("by system.masses, {}.", conflict));
  for (int axis = 0; axis < 3; ++axis) {
    if (!md.system.periodic[axis] || run.controls.extended.box.length[axis] > 2 * md.topology.reach) continue;
    warnings.push_back(
        fmt::format("a term may span over half the box in {}, and then meet the wrong image of an atom.", "xyz"[axis]));
  }
  if (md.ewald) warn_of_coulomb(md, run.controls.extended.box, warnings);
  const Stage& stage = md.stages[run.stage];
  if (run.step == 0 && stage.thermostat && !is_langevin(stage) && run.controls.inertial.kinetic == Tensor<double>{}) {
    warnings.emplace_back(
        "the atoms start at rest, and a Nose-Hoover thermostat only scales velocities. Give system.temperature.");
  }
  if (run.has_ended && run.stage + 1 < std::ssize(md.stages)) {
    warnings.push_back(fmt::format("the run ended in stage {} of {}.", run.stage + 1, md.stages.size()));
  }
  if (run.has_ended && !run.has_samples)
    warnings.emplace_back("no samples were taken, so the results are of the last step only.");
  return warnings;
}

}  // namespace a2
