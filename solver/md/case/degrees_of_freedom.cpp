#include "solver/md/case/degrees_of_freedom.hpp"

#include <fmt/format.h>

namespace a2::md {
namespace {

bool share_an_axis(const Axes& a, const Axes& b) { return (a[0] && b[0]) || (a[1] && b[1]) || (a[2] && b[2]); }

/// The axes along which atoms of these groups are not driven.
Axes free_axes(const Stage& stage, GroupBits groups) {
  Axes axes = all_axes;
  for (std::size_t n = 0; n < stage.actions.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis)
      axes[axis] &= (groups & bit_of_group(n)) == 0 || !stage.actions[n].is_driven[axis];
  }
  return axes;
}

class ActionCheck {
 public:
  ActionCheck(io::CaseFile& file, const MdCase& md, std::size_t stage)
      : file_(file),
        md_(md),
        stage_(md.stages[stage]),
        when_(md.stages.size() > 1 ? fmt::format("in stage {}, ", stage + 1) : "") {}

  void run() {
    const std::vector<Thermostat> thermostats = stage_.thermostats();
    for (std::size_t n = 0; n < thermostats.size(); ++n) {
      const Thermostat& own = thermostats[n];
      if (!own.acts_on_all() && degrees_of_freedom(md_, stage_, own.group, own.axes) <= 0)
        complain(own.group, "has a thermostat, but cannot move along its axes");
      refuse_split_clusters(own.group);
      if (!own.is_langevin && own.axes != all_axes && has_constraints(own.group)) {
        complain(
            own.group,
            R"(has constrained atoms, whose degrees of freedom along some axes depend on how they turn. A thermostat on those axes must be "langevin")");
      }
      for (std::size_t m = 0; m < n; ++m) {
        if (share_an_axis(own.axes, thermostats[m].axes))
          refuse_overlap(own.group, thermostats[m].group, "has a thermostat too");
      }
    }
    for (std::size_t n = 0; n < stage_.actions.size(); ++n) {
      if (stage_.actions[n].drives()) check_driven(n);
      if (stage_.actions[n].moves() && !stage_.actions[n].drives()) check_pushed(n);
    }
    if (md_.msd_every && stage_.measures && md_.groups.atoms_in(stage_.held_groups()) == md_.system.size())
      file_.complain("msd", when_ + "no atom is free to diffuse, since all are frozen, moved or tethered");
  }

 private:
  std::string name_of(GroupBits group) const { return md_.groups.name(std::countr_zero(group) - 1); }

  void complain(GroupBits group, const std::string& problem) {
    if (group == all_atoms) return file_.complain("thermostat", when_ + "the system " + problem);
    file_.complain("group." + name_of(group), when_ + "it " + problem);
  }

  void refuse_overlap(GroupBits group, GroupBits other, std::string_view likewise) {
    for (const auto& [bits, population] : md_.groups.populations()) {
      if ((bits & group) == 0 || (bits & other) == 0) continue;
      return complain(group, other == all_atoms
                                 ? "has a thermostat, but so have all atoms. Give the main thermostat a group"
                                 : fmt::format("shares atom {} with the group {}, which {}",
                                               md_.system.named_atom(population.first).id, name_of(other), likewise));
    }
  }

  bool has_constraints(GroupBits group) const {
    return std::ranges::any_of(md_.groups.populations(), [&](const auto& entry) {
      return (entry.first & group) != 0 && entry.second.constraints > 0;
    });
  }

  void refuse_split_clusters(GroupBits group) {
    if ((md_.groups.splitting_clusters() & group) != 0) {
      complain(group,
               "has only some of the atoms that constraints hold together, so it cannot be frozen, moved or heated");
    }
  }

  void check_driven(std::size_t n) {
    const Axes& axes = stage_.actions[n].is_driven;
    refuse_split_clusters(bit_of_group(n));
    for (const auto& [bits, population] : md_.groups.populations()) {
      if ((bits & bit_of_group(n)) != 0 && population.constraints > 0 && axes != all_axes)
        complain(bit_of_group(n), "has constrained atoms, so its motion must be given along all axes or none");
    }
    for (std::size_t m = 0; m < n; ++m) {
      if (share_an_axis(axes, stage_.actions[m].is_driven))
        refuse_overlap(bit_of_group(n), bit_of_group(m), "is frozen or moved too");
    }
  }

  void check_pushed(std::size_t n) {
    const GroupAction& action = stage_.actions[n];
    Axes pushed{};
    for (int axis = 0; axis < 3; ++axis) pushed[axis] = action.force[axis] != 0 || action.tether[axis] != 0;
    for (const auto& [bits, population] : md_.groups.populations()) {
      if ((bits & bit_of_group(n)) != 0 && share_an_axis(pushed, free_axes(stage_, bits))) return;
    }
    complain(bit_of_group(n),
             "has a force or a tether that would have no effect, since other groups freeze or move all its atoms");
  }

  io::CaseFile& file_;
  const MdCase& md_;
  const Stage& stage_;
  std::string when_;
};

}  // namespace

bool conserves_momentum(const MdCase& md, const Stage& stage) {
  const auto exchanges = [](const Thermostat& thermostat) {
    return thermostat.is_langevin || thermostat.group != all_atoms;
  };
  return !md.surfaces.indenter && std::ranges::none_of(stage.thermostats(), exchanges) &&
         std::ranges::none_of(stage.actions, &GroupAction::moves);
}

double degrees_of_freedom(const MdCase& md, const Stage& stage, GroupBits group, const Axes& axes) {
  const double conserved_share = conserves_momentum(md, stage) ? 1 / md.system.size() : 0;
  double freedom = 0;
  for (const auto& [bits, population] : md.groups.populations()) {
    const Axes is_free = free_axes(stage, bits);
    for (int axis = 0; axis < 3 && (bits & group) != 0; ++axis) {
      if (!axes[axis] || !is_free[axis]) continue;
      freedom += population.atoms - population.constraints / 3 -
                 (md.system.periodic[axis] ? conserved_share * population.atoms : 0);
    }
  }
  return freedom;
}

double degrees_of_freedom(const MdCase& md, const Stage& stage) {
  return std::max(3.0, std::round(degrees_of_freedom(md, stage, all_atoms, all_axes)));
}

void check_group_actions(io::CaseFile& file, const MdCase& md) {
  for (std::size_t stage = 0; stage < md.stages.size(); ++stage) ActionCheck(file, md, stage).run();
}

}  // namespace a2::md
