// The stages of an MD run, each with its time step, its ensemble, its deformation, and what it does to the groups.
#pragma once

#include <optional>
#include <vector>

#include "io/case/case_file.hpp"
#include "kernels/md/integrate/ensemble.hpp"
#include "solver/md/case/groups.hpp"
#include "solver/md/case/units.hpp"

namespace a2::md {

struct Thermostat {
  bool is_langevin;  ///< Whether it is a Langevin thermostat, not a Nose-Hoover chain.
  double temperature;
  double end_temperature;
  double damping;  ///< The relaxation time.
  GroupBits group;
  Axes axes;
  std::optional<Index> ramp_steps;  ///< The length of the ramp between the temperatures, if it is not the stage's.

  bool ramps() const { return end_temperature != temperature; }
  bool acts_on_all() const { return group == all_atoms && axes == all_axes; }
};

struct Barostat {
  CellCoupling cell;
  double damping;  ///< The relaxation time.
};

/// What a stage does to one group, in the terms of a `GroupRule`.
struct GroupAction {
  Axes is_driven{};
  Xyz velocity{};
  Xyz force{};
  Xyz tether{};
  std::optional<Thermostat> thermostat;

  bool drives() const { return is_driven != Axes{}; }
  bool moves() const { return drives() || force != Xyz{} || tether != Xyz{}; }
};

struct Stage {
  Index steps = 0;
  double dt = 0;
  bool measures = true;  ///< Whether the stage is sampled for results.

  // These come before the first step, in this order.
  GivenStrain strain{};
  bool minimises = false;
  std::optional<CellCoupling> relaxation;  ///< How the minimiser changes the box, if it does.

  std::optional<Thermostat> thermostat;
  std::optional<Barostat> barostat;
  GivenStrain strain_rate{};
  Index stress_every = 0;            ///< With a rate of strain, the steps between samples of the stress.
  std::vector<GroupAction> actions;  ///< One for each of the case's groups.
  Xyz indenter_velocity{};

  bool deforms() const { return strain.any() || strain_rate.any(); }
  bool shears() const { return strain.any_shear() || strain_rate.any_shear(); }

  /// The rates of strain, with zeros for the shears that must be kept as the barostat stretches the box.
  GivenStrain driven_strain() const;

  /// Whether work or a second thermostat may keep the atoms from equilibrium.
  bool is_driven() const;

  GroupBits tethered_groups() const;
  /// Those that are frozen, moved or tethered.
  GroupBits held_groups() const;

  /// The stage's own thermostat, if any, and those of its groups.
  std::vector<Thermostat> thermostats() const;
  bool ramps() const { return std::ranges::any_of(thermostats(), &Thermostat::ramps); }
  Index ramp_steps() const { return thermostat ? thermostat->ramp_steps.value_or(steps) : steps; }

  /// A thermostat's target, in a stage that begins with this step.
  TemperatureRamp ramp(const Thermostat& of, Index first_step) const {
    return {of.temperature, of.end_temperature, first_step, ramp_steps()};
  }
};

inline bool is_langevin(const Stage& stage) { return stage.thermostat && stage.thermostat->is_langevin; }

/// What the keys of a stage are read against.
struct StageContext {
  const Units& units;
  const Axes& periodic;
  const Groups& groups;
  bool has_indenter;
};

/// Reads the [[stage]] list. Without one there is a single stage, from [thermostat], [barostat], [deform] and
/// [minimise], whose steps are for the caller to fill in.
std::vector<Stage> read_stages(io::CaseFile& file, const StageContext& context);

/// Reads `key`, such as "xz", as a choice of axes. Without the key, it is all three.
Axes read_axes(io::CaseFile& file, const std::string& key);

// The parts of `read_stages`, which take the dotted key of a section.
void read_deformation(io::CaseFile& file, const std::string& section, const StageContext& context, Stage& stage);
Barostat read_barostat(io::CaseFile& file, const std::string& section, const StageContext& context, const Stage& stage);
std::optional<CellCoupling> read_relaxation(io::CaseFile& file, const std::string& section, const StageContext& context,
                                            const Stage& stage);

}  // namespace a2::md
