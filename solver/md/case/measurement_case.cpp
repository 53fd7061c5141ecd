#include "solver/md/case/measurement_case.hpp"

#include <fmt/format.h>

#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/case/md_case.hpp"

namespace a2::md {
namespace {

constexpr io::Bounds one_or_more{.least = 1};

int read_axis(io::CaseFile& file, const std::string& key) {
  const std::string name = file.choice(key, {"x", "y", "z"});
  return name.empty() ? 0 : name.front() - 'x';
}

/// Complains, for each measuring stage, of whatever `objection` finds in it.
void check_measuring_stages(io::CaseFile& file, const MdCase& md, const std::string& key,
                            const std::function<std::string(const Stage&)>& objection) {
  for (std::size_t n = 0; n < md.stages.size() && file.is_sound(); ++n) {
    const std::string problem = md.stages[n].measures ? objection(md.stages[n]) : "";
    if (!problem.empty()) {
      file.complain(key,
                    md.stages.size() > 1 ? fmt::format("in stage {}, which measures: {}", n + 1, problem) : problem);
    }
  }
}

std::optional<TransportRequest> read_transport(io::CaseFile& file, const MdCase& md, const std::string& section) {
  constexpr double least_lags = 8;
  constexpr double most_lags = 4096;
  if (!file.has_section(section)) return std::nullopt;
  const TransportRequest request{file.integer(section + ".every", one_or_more, 5),
                                 file.number(section + ".window", io::positive)};
  check_measuring_stages(file, md, section, [&](const Stage& stage) -> std::string {
    if (std::ranges::any_of(stage.thermostats(), &Thermostat::is_langevin))
      return "Langevin friction would change the result. Use a Nose-Hoover thermostat, or none";
    if (stage.strain_rate.any() || stage.ramps() || std::ranges::any_of(stage.actions, &GroupAction::moves) ||
        md.surfaces.indenter) {
      return "the Green-Kubo relations need equilibrium, with no rate of strain, ramp, indenter, or group that is held "
             "or pushed";
    }
    const double lags = request.window / (stage.dt * static_cast<double>(request.every));
    if (lags >= least_lags && lags <= most_lags) return {};
    return fmt::format("its window spans {:.4g} samples, and must span {} to {}. Change window or every", lags,
                       least_lags, most_lags);
  });
  return request;
}

}  // namespace

void read_measurements(io::CaseFile& file, MdCase& md) {
  md.chains = Chains::read(file, md.system);
  if (file.has_section("surface_tension")) {
    md.surface_tension = {read_axis(file, "surface_tension.axis"),
                          static_cast<int>(file.integer("surface_tension.interfaces", {.least = 1, .most = 1000}, 2))};
    const int normal = md.surface_tension->normal;
    if (!md.system.periodic[(normal + 1) % 3] || !md.system.periodic[(normal + 2) % 3])
      file.complain("surface_tension.axis", "needs a box that is periodic along the other two");
    if (!md.system.periodic[normal])
      file.complain("surface_tension.axis", "must be periodic, since the pressure leaves out the forces of walls");
  }
  std::vector<std::string> averaged = averaged_names(md);
  if (md.chains) std::ranges::copy(md.chains->result_names(), std::back_inserter(averaged));
  md.averaging = method::Averaging::read(file, 100, averaged);

  if (file.has_section("rdf")) {
    md.rdf = {static_cast<int>(file.integer("rdf.bins", {.least = 1, .most = 1e4}, 100)),
              file.number("rdf.range", io::positive, md.potential.cutoff), file.integer("rdf.every", one_or_more, 100)};
  }
  if (file.has_section("msd")) {
    md.msd_every = file.integer("msd.every", one_or_more, 100);
    check_measuring_stages(file, md, "msd", [](const Stage& stage) {
      return stage.shears() ? "displacements cannot be followed in a box that deform shears" : "";
    });
  }
  if (file.has_section("profile")) {
    md.profile = {read_axis(file, "profile.axis"),
                  static_cast<int>(file.integer("profile.bins", {.least = 1, .most = 1000}, 50)),
                  file.integer("profile.every", one_or_more, 100), md.groups.read_name(file, "profile.group")};
    check_measuring_stages(file, md, "profile.axis", [&](const Stage& stage) {
      const Components& rates = stage.strain_rate.is_given;
      const bool planes_turn =
          md.profile->axis == 0 ? stage.strain_rate.any_shear() : md.profile->axis == 1 && rates[5];
      return planes_turn ? "the shear turns the planes across this axis. Take the axis of the velocity's gradient" : "";
    });
  }
  md.viscosity = read_transport(file, md, "viscosity");
  if (md.viscosity && md.system.has_walls())
    file.complain("viscosity", "needs a box that is periodic along every axis");
  md.conductivity = read_transport(file, md, "conductivity");
  if (md.conductivity && md.system.periodic == Axes{}) file.complain("conductivity", "needs a periodic axis");
}

}  // namespace a2::md
