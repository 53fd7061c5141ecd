#include "solver/md/output/protocol_banner.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace a2::md {
namespace {

/// " along yz", or nothing for all axes.
std::string along_axes(const Axes& axes) {
  std::string letters;
  for (int axis = 0; axis < 3; ++axis) letters += axes[axis] ? std::string(1, "xyz"[axis]) : "";
  return axes == all_axes ? "" : " along " + letters;
}

std::string describe(const GivenStrain& strain) {
  std::vector<std::string> parts;
  for (int c = 0; c < 6; ++c) {
    if (strain.is_given[c]) parts.push_back(fmt::format("{} {:g}", component_names[c], strain.values[c]));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

std::string describe(const CellCoupling& cell, const Units& units) {
  Tensor<double> pressure = cell.pressure;
  for (double& component : pressure) component *= units.pressure_of_epv;
  const Axes axes{cell.is_free[0], cell.is_free[1], cell.is_free[2]};
  if (cell.are_linked == axes) return fmt::format("pressure {:g}{}", pressure[0], along_axes(axes));
  const char* const coupling = cell.frees_shear() ? ", flexible" : (cell.linked_axes() > 0 ? ", semi-isotropic" : "");
  return fmt::format("pressures {:g}{}{}", fmt::join(std::span(pressure).first(cell.frees_shear() ? 6 : 3), ", "),
                     along_axes(axes), coupling);
}

std::string describe(const Thermostat& thermostat) {
  std::string text =
      fmt::format("{} at {:g}", thermostat.is_langevin ? "Langevin" : "Nose-Hoover", thermostat.temperature);
  if (thermostat.ramps()) text += fmt::format(" to {:g}", thermostat.end_temperature);
  if (thermostat.ramp_steps) text += " over " + count_of(*thermostat.ramp_steps, "step");
  return text + along_axes(thermostat.axes);
}

std::string describe(const GroupAction& action) {
  std::vector<std::string> parts;
  if (action.drives()) {
    parts.push_back(
        (action.velocity == Xyz{} ? "frozen" : fmt::format("moved at ({:g})", fmt::join(action.velocity, ", "))) +
        along_axes(action.is_driven));
  }
  if (action.force != Xyz{}) parts.push_back(fmt::format("each atom pushed by ({:g})", fmt::join(action.force, ", ")));
  if (const auto [x, y, z] = action.tether; action.tether != Xyz{})
    parts.push_back(fmt::format("tethered by {:g}{}", std::max({x, y, z}), along_axes({x > 0, y > 0, z > 0})));
  if (action.thermostat) parts.push_back(describe(*action.thermostat));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const Stage& stage, const MdCase& md) {
  std::string text = stage.strain.any() ? fmt::format("strain by {}, then ", describe(stage.strain)) : "";
  if (stage.minimises) {
    text += stage.relaxation ? fmt::format("minimise with the cell at {}, then ", describe(*stage.relaxation, md.units))
                             : "minimise, then ";
  }
  text += count_of(stage.steps, "step");
  if (stage.dt != md.stages.front().dt) text += fmt::format(" of {:g}", stage.dt);
  if (const auto& thermostat = stage.thermostat) {
    text += ", " + describe(*thermostat);
    if (thermostat->group != all_atoms) text += " on " + md.groups.name(std::countr_zero(thermostat->group) - 1);
  } else if (stage.thermostats().empty()) {
    const bool is_driven = stage.strain_rate.any() || stage.indenter_velocity != Xyz{} ||
                           std::ranges::any_of(stage.actions, &GroupAction::moves);
    text += is_driven ? ", with no thermostat" : (stage.barostat ? ", at constant enthalpy" : ", at constant energy");
  }
  if (stage.barostat) text += ", " + describe(stage.barostat->cell, md.units);
  if (stage.strain_rate.any()) text += ", rate of strain " + describe(stage.strain_rate);
  return text + (stage.measures ? ", measured" : "");
}

}  // namespace

std::vector<method::BannerLine> protocol_banner(const MdCase& md) {
  std::vector<method::BannerLine> banner;
  banner.reserve(md.groups.size());
  for (std::size_t n = 0; n < md.groups.size(); ++n) {
    banner.push_back(
        {n == 0 ? "groups" : "", fmt::format("{}: {}", md.groups.name(n),
                                             count_of(std::llround(md.groups.atoms_in(bit_of_group(n))), "atom"))});
  }
  for (const LennardJonesWall& wall : md.surfaces.walls)
    banner.push_back({"wall " + face_of(wall), fmt::format("at {:g}, cut at {:g}", wall.position, wall.cutoff)});
  if (const auto& indenter = md.surfaces.indenter) {
    banner.push_back({"indenter", fmt::format("of radius {:g}, from ({:g})", indenter->radius,
                                              fmt::join(md.surfaces.first_centre, ", "))});
  }
  for (std::size_t n = 0; n < md.stages.size(); ++n) {
    const Stage& stage = md.stages[n];
    banner.push_back({fmt::format("stage {}", n + 1), describe(stage, md)});
    for (std::size_t group = 0; group < stage.actions.size(); ++group) {
      if (const std::string action = describe(stage.actions[group]); !action.empty())
        banner.push_back({"", fmt::format("{}: {}", md.groups.name(group), action)});
    }
    if (stage.indenter_velocity != Xyz{})
      banner.push_back({"", fmt::format("indenter: moved at ({:g})", fmt::join(stage.indenter_velocity, ", "))});
  }
  return banner;
}

}  // namespace a2::md
