#include "solver/md/case/system/lattices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>
#include <numeric>

#include "kernels/md/atoms/vectors.hpp"

namespace a2::md {
namespace {

/// A crystal's orthogonal cell, in lattice constants. The positions of its sites are fractions of its lengths.
struct UnitCell {
  Xyz lengths{1, 1, 1};
  std::vector<io::AtomRecord> sites;
  double density = 0;  ///< The sites in a cubic lattice constant.
};

/// A crystal of two fcc lattices, the second moved along the cube's diagonal.
struct TwoFccLattices {
  double offset;
  int second_type;
};

const std::map<std::string, TwoFccLattices> two_fcc_lattices{
    {"diamond", {0.25, 1}}, {"zincblende", {0.25, 2}}, {"rocksalt", {0.5, 2}}};

/// The crystal directions along x, y and z. They are whole numbers with no common factor.
using Orientation = std::array<Xyz, 3>;
constexpr Orientation along_the_cube{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// Reads the three directions as they are written. There are none after a complaint.
std::optional<std::array<std::array<Index, 3>, 3>> read_directions(io::CaseFile& file, const std::string& key) {
  constexpr double largest_index = 30;  // A cell may then have a million atoms.
  if (!file.has_list(key + "[0]") || !file.has(key + "[2]") || file.has(key + "[3]")) {
    file.complain(key, "must be three crystal directions, such as [[1, -1, 0], [1, 1, -2], [1, 1, 1]]");
    return std::nullopt;
  }
  std::array<std::array<Index, 3>, 3> directions{};
  std::vector<std::string> as_toml;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string entry = fmt::format("{}[{}]", key, axis);
    directions[axis] = file.integers(entry, {.least = -largest_index, .most = largest_index});
    if (directions[axis] == std::array<Index, 3>{}) {
      file.complain(entry, "must not be zero");
      return std::nullopt;
    }
    as_toml.push_back(file.settings().value_of(entry));
    file.settings().erase(entry);
  }
  file.settings().set(key, fmt::format("[{}]", fmt::join(as_toml, ", ")));
  return directions;
}

/// Reads `system.orientation`. After a complaint, it is that of the cube.
Orientation read_orientation(io::CaseFile& file) {
  const std::string key = "system.orientation";
  const auto directions = file.has(key) ? read_directions(file, key) : std::nullopt;
  if (!directions) return along_the_cube;
  Orientation axes{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [u, v, w] = (*directions)[axis];
    const auto factor = static_cast<double>(std::gcd(u, std::gcd(v, w)));
    axes[axis] = {static_cast<double>(u) / factor, static_cast<double>(v) / factor, static_cast<double>(w) / factor};
  }
  for (const auto& [first, second] : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
    if (dot(axes[first], axes[second]) == 0) continue;
    file.complain(
        key, fmt::format("the directions along {} and {}, [{}] and [{}], are not orthogonal", "xyz"[first],
                         "xyz"[second], fmt::join((*directions)[first], ", "), fmt::join((*directions)[second], ", ")));
    return along_the_cube;
  }
  if (dot(cross(axes[0], axes[1]), axes[2]) > 0) return axes;
  file.complain(key, "the directions are left-handed. Reverse one of them");
  return along_the_cube;
}

/// The shortest translation of a Bravais lattice along a direction: the direction itself, or half of it.
Xyz shortest_repeat(const std::vector<Xyz>& bravais, const Xyz& direction) {
  const Xyz half = 0.5 * direction;
  const Xyz in_cube{half[0] - std::floor(half[0]), half[1] - std::floor(half[1]), half[2] - std::floor(half[2])};
  return std::ranges::count(bravais, in_cube) > 0 ? half : direction;
}

/// The sites of a cubic crystal that lie in the cell with these edges. All sums are exact, as multiples of 1/8.
std::vector<io::AtomRecord> sites_within(const std::array<Xyz, 3>& edges, const std::vector<io::AtomRecord>& basis) {
  Int3 low{};
  Int3 high{};
  for (const Xyz& edge : edges) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] += std::min(0, floor_to_int(edge[axis]));
      high[axis] += std::max(0, -floor_to_int(-edge[axis]));
    }
  }
  std::vector<io::AtomRecord> sites;
  const auto add_cube = [&](const Int3& corner) {
    for (io::AtomRecord site : basis) {
      const Xyz place = as_real(corner) + site.position;
      for (int axis = 0; axis < 3; ++axis)
        site.position[axis] = dot(place, edges[axis]) / dot(edges[axis], edges[axis]);
      if (std::ranges::all_of(site.position, [](double part) { return part >= 0 && part < 1; })) sites.push_back(site);
    }
  };
  for (int z = low[2]; z <= high[2]; ++z) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int x = low[0]; x <= high[0]; ++x) add_cube({x, y, z});
    }
  }
  return sites;
}

UnitCell cubic_cell(const std::string& name, const Orientation& orientation) {
  const auto two = two_fcc_lattices.find(name);
  const std::vector<Xyz>& bravais = cubic_lattices.at(two == two_fcc_lattices.end() ? name : "fcc");
  std::vector<io::AtomRecord> basis;
  basis.reserve(2 * bravais.size());
  for (const Xyz& site : bravais) basis.push_back({.position = site});
  if (two != two_fcc_lattices.end()) {
    for (Xyz site : bravais) {
      for (double& part : site) part = std::fmod(part + two->second.offset, 1);
      basis.push_back({.type = two->second.second_type, .position = site});
    }
  }
  std::array<Xyz, 3> edges{};
  for (int axis = 0; axis < 3; ++axis) edges[axis] = shortest_repeat(bravais, orientation[axis]);
  return {
      {norm(edges[0]), norm(edges[1]), norm(edges[2])}, sites_within(edges, basis), static_cast<double>(basis.size())};
}

/// The orthogonal cell of four atoms that LAMMPS has, with the close-packed planes normal to z.
UnitCell hexagonal_cell(double c_over_a) {
  UnitCell cell{{1, std::numbers::sqrt3, c_over_a}, {}, 4 / (std::numbers::sqrt3 * c_over_a)};
  for (const Xyz& site : {Xyz{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}})
    cell.sites.push_back({.position = site});
  return cell;
}

UnitCell read_unit_cell(io::CaseFile& file, const std::string& name) {
  const char* const ratio = "system.c_over_a";
  if (name != "hcp") {
    if (file.has(ratio)) file.complain(ratio, R"(is only for the lattice "hcp")");
    return cubic_cell(name, read_orientation(file));
  }
  if (const char* key = "system.orientation"; file.has(key)) file.complain(key, "is only for cubic lattices");
  return hexagonal_cell(file.number(ratio, {.least = 0.1, .most = 10}, std::sqrt(8.0 / 3)));
}

/// Moves the sites along an axis, so that the cell ends in the middle of the widest gap between their planes. Both
/// surfaces then have the same room to relax. Of equal gaps, the one across the cell's own face is taken.
void centre_between_surfaces(UnitCell& cell, int axis) {
  constexpr double round_off = 1e-12;
  std::vector<double> planes;
  planes.reserve(cell.sites.size());
  for (const io::AtomRecord& site : cell.sites) planes.push_back(site.position[axis]);
  std::ranges::sort(planes);
  double widest = planes.front() + 1 - planes.back();
  double first_plane = planes.front();
  for (std::size_t n = 1; n < planes.size(); ++n) {
    if (planes[n] - planes[n - 1] < widest + round_off) continue;
    widest = planes[n] - planes[n - 1];
    first_plane = planes[n];
  }
  for (io::AtomRecord& site : cell.sites) {
    double& part = site.position[axis];
    part += (part < first_plane ? 1 : 0) - first_plane + widest / 2;
  }
}

}  // namespace

io::SystemModel read_lattice(io::CaseFile& file, const std::array<bool, 3>& periodic) {
  const std::string name =
      file.choice("system.lattice", {"fcc", "bcc", "sc", "hcp", "diamond", "rocksalt", "zincblende"});
  UnitCell unit = read_unit_cell(file, name.empty() ? "sc" : name);
  const bool has_density = file.has("system.density");
  if (has_density == file.has("system.lattice_constant")) {
    file.complain("system.density", "a lattice needs either this or system.lattice_constant, and not both");
    return {};
  }
  const double scale = file.number(has_density ? "system.density" : "system.lattice_constant", io::positive);
  if (name.empty()) return {};

  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis]) centre_between_surfaces(unit, axis);
  }
  io::SystemModel cell;
  cell.box.high = (has_density ? std::cbrt(unit.density / scale) : scale) * unit.lengths;
  for (io::AtomRecord& site : unit.sites) {
    for (int axis = 0; axis < 3; ++axis) site.position[axis] *= cell.box.high[axis];
    site.id = std::ssize(cell.atoms) + 1;
    cell.types = std::max(cell.types, site.type);
    cell.atoms.push_back(site);
  }
  return cell;
}

}  // namespace a2::md
