#include "solver/md/case/surfaces.hpp"

#include <fmt/format.h>

#include <regex>

namespace a2::md {
namespace {

/// Reads a wall's potential.
LennardJonesWall read_wall(io::CaseFile& file, const std::string& section, const Groups& groups) {
  const bool is_93 = file.choice(section + ".style", {"lj93", "lj126"}) == "lj93";
  const double epsilon = file.number(section + ".epsilon", io::positive);
  const double cube = std::pow(file.number(section + ".sigma", io::positive), 3);
  LennardJonesWall wall{};
  wall.cutoff = file.number(section + ".cutoff", io::positive);
  wall.group = groups.read_name(file, section + ".group");
  if (is_93) {
    wall.coefficients = {-epsilon * cube, 0, 2 * epsilon / 15 * std::pow(cube, 3), 0};
  } else {
    wall.coefficients = {0, -4 * epsilon * std::pow(cube, 2), 0, 4 * epsilon * std::pow(cube, 4)};
  }
  wall.shift = -wall.at(wall.cutoff).value;
  return wall;
}

void read_walls(io::CaseFile& file, const System& system, const Groups& groups, std::vector<LennardJonesWall>& walls) {
  const Box box = system.box();
  for (const std::string& name : file.names_in("wall")) {
    const std::string section = "wall." + name;
    LennardJonesWall wall = read_wall(file, section, groups);
    const std::string position = section + ".position";
    const bool has_position = file.has(position);
    if (!std::regex_match(name, std::regex("[xyz](_low|_high)?"))) {
      file.complain(section, "must be named for a face, such as z_low or z_high, or for both, as z");
      continue;
    }
    wall.axis = name.front() - 'x';
    if (system.periodic[wall.axis]) file.complain(section, fmt::format(R"(needs boundary.{} = "wall")", name.front()));
    if (has_position && name.size() == 1)
      file.complain(position, "cannot be that of two walls. Give each face a section");
    for (const double inwards : {1, -1}) {
      if (name.ends_with(inwards > 0 ? "high" : "low")) continue;
      wall.inwards = inwards;
      wall.position = has_position ? file.number(position, io::any_number)
                                   : (inwards > 0 ? box.low_corner() : box.high_corner())[wall.axis];
      if (std::ranges::count(walls, face_of(wall), face_of) > 0) {
        file.complain(section, fmt::format("is a second wall on the face {}", face_of(wall)));
      } else {
        walls.push_back(wall);
      }
    }
  }
}

/// The key that a wall was read from.
std::string key_of(io::CaseFile& file, const LennardJonesWall& wall) {
  const std::string own = "wall." + face_of(wall);
  return file.has_section(own) ? own : own.substr(0, own.find('_'));
}

}  // namespace

std::string face_of(const LennardJonesWall& wall) {
  return fmt::format("{}_{}", "xyz"[wall.axis], wall.inwards > 0 ? "low" : "high");
}

Surfaces read_surfaces(io::CaseFile& file, const System& system, const Groups& groups) {
  Surfaces surfaces;
  read_walls(file, system, groups, surfaces.walls);
  if (!file.has_section("indenter")) return surfaces;
  surfaces.first_centre = file.numbers("indenter.centre", io::any_number);
  surfaces.indenter = {groups.read_name(file, "indenter.group"), file.number("indenter.radius", io::positive),
                       file.number("indenter.k", io::positive)};
  return surfaces;
}

void check_walls(io::CaseFile& file, const Surfaces& surfaces, const System& system, const MolecularTopology& topology,
                 const Groups& groups) {
  const Box box = system.box();
  const Index in_cell = std::ssize(system.cell.atoms);
  Int3 guarded_faces{};
  for (const LennardJonesWall& wall : surfaces.walls) {
    const Index first = wall.inwards > 0 ? 0 : system.count() - in_cell;  // The copy of the cell at that end.
    for (Index index = first; index < first + in_cell; ++index) {
      const io::AtomRecord atom = system.atom(index);
      if (wall.distance_to(atom.position) > 0 || (groups.of_atom(system, topology, index) & wall.group) == 0) continue;
      file.complain(key_of(file, wall), fmt::format("is at {:g}, and atom {} starts on or behind it, at {:g}",
                                                    wall.position, atom.id, atom.position[wall.axis]));
      break;
    }
    const double face_from_wall = wall.distance_to(wall.inwards > 0 ? box.low_corner() : box.high_corner());
    if (face_from_wall >= wall.cutoff)
      file.complain(key_of(file, wall), "would have no effect, since the box is beyond its cutoff");
    const bool stops_constrained = std::ranges::all_of(groups.populations(), [&](const auto& entry) {
      return entry.second.constraints == 0 || (entry.first & wall.group) != 0;
    });
    // Hydrogens that do not feel the wall stay inside if it repels their heavy atoms from twice as far.
    const double reach =
        face_from_wall + ((groups.splitting_clusters() & wall.group) != 0 ? topology.longest_constraint : 0);
    if (stops_constrained && (reach <= 0 || (face_from_wall <= 0 && wall.at(2 * reach).value > 0)))
      ++guarded_faces[wall.axis];
  }
  for (int axis = 0; axis < 3 && topology.constraints > 0; ++axis) {
    if (system.periodic[axis] || guarded_faces[axis] == 2) continue;
    file.complain(
        "constraints",
        fmt::format("a wall that reflects single atoms would break them. Make boundary.{0} "
                    "periodic, or keep them from both faces with [wall.{0}], whose group must have their heavy atoms",
                    "xyz"[axis]));
  }
}

}  // namespace a2::md
