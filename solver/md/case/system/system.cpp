#include "solver/md/case/system/system.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "io/atoms/extended_xyz.hpp"
#include "kernels/md/atoms/bricks.hpp"
#include "solver/md/case/system/cleavage.hpp"
#include "solver/md/case/system/data_file.hpp"
#include "solver/md/case/system/lattices.hpp"
#include "solver/md/case/system/presets.hpp"
#include "solver/md/case/system/xyz_file.hpp"

namespace a2::md {
namespace {

constexpr io::Bounds copies_along_an_axis{.least = 1, .most = 1e6};

Box box_of(const io::BoxRecord& cell, const std::array<Index, 3>& copies, const std::array<bool, 3>& periodic) {
  const Xyz counts{static_cast<double>(copies[0]), static_cast<double>(copies[1]), static_cast<double>(copies[2])};
  const UpperTriangular edges = UpperTriangular{cell.high - cell.low, cell.tilt} * UpperTriangular{counts, {}};
  return {cell.low, edges.diagonal, periodic, edges.shear};
}

/// Refuses a wall whose faces are not normal to its axis.
void refuse_tilted_walls(const System& system) {
  const auto [xy, xz, yz] = system.cell.box.tilt;
  const auto refuse = [&](char axis, const std::string& tilts) {
    throw InputError(
        fmt::format(R"({0}: walls along {1} must be normal to it, which needs {2}. Set boundary.{1} = "periodic")",
                    system.data_file.string(), axis, tilts));
  };
  if (!system.periodic[0] && (xy != 0 || xz != 0))
    refuse('x', fmt::format("the tilts xy and xz to be 0, not {:g} and {:g}", xy, xz));
  if (!system.periodic[1] && yz != 0) refuse('y', fmt::format("the tilt yz to be 0, not {:g}", yz));
}

void bring_atoms_inside(System& system) {
  constexpr double most_boxes_away = 1e6;
  const Box box = box_of(system.cell.box, {1, 1, 1}, system.periodic);
  for (io::AtomRecord& atom : system.cell.atoms) {
    for (int axis = 0; axis < 3; ++axis) {
      const double away = std::abs(box.fraction(axis, atom.position) - 0.5);
      if (away <= (box.is_periodic(axis) ? most_boxes_away : 0.5 + 1e-12)) continue;
      const std::string advice =
          box.is_periodic(axis) || !io::is_xyz_file(system.data_file)
              ? ""
              : fmt::format(". In ASE, atoms.center(vacuum=10, axis={}) puts the atoms inside the cell", axis);
      throw InputError(fmt::format("{}: atom {} is {} along {}{}", system.data_file.string(), atom.id,
                                   box.is_periodic(axis) ? "over a million box lengths away" : "beyond the wall",
                                   "xyz"[axis], advice));
    }
    box.wrap(atom.position, atom.image);
  }
  system.bonding = make_molecules_whole(system.cell, box);
}

void read_boundaries(io::CaseFile& file, System& system) {
  for (int axis = 0; axis < 3; ++axis) {
    system.periodic[axis] = file.choice(fmt::format("boundary.{}", "xyz"[axis]), boundary_kinds,
                                        system.defaults.periodic[axis] ? "periodic" : "wall") == "periodic";
  }
}

/// Gives each type its place in the solver's tables. If all declared types fit, unused ones keep a place too, as a
/// checkpoint's g(r) expects.
void number_types(System& system) {
  io::SystemModel& cell = system.cell;
  system.is_type_used.assign(cell.types, false);
  for (const io::AtomRecord& atom : cell.atoms) system.is_type_used[atom.type - 1] = true;
  if (system.used_types() > most_types) {
    throw InputError(fmt::format("the atoms of {} have {} types, and the limit is {}", system.data_file.string(),
                                 system.used_types(), most_types));
  }
  std::vector<int> places(cell.types + 1);
  for (int number = 1; number <= cell.types; ++number) {
    if (cell.types <= most_types || system.uses_type(number)) system.type_numbers.push_back(number);
    places[number] = static_cast<int>(system.type_numbers.size());
  }
  for (io::AtomRecord& atom : cell.atoms) atom.type = places[atom.type];
  cell.types = static_cast<int>(system.type_numbers.size());
}

void read_data_file(io::CaseFile& file, System& system) {
  system.data_file = file.path("system.data_file");
  try {
    io::is_xyz_file(system.data_file) ? load_xyz_file(file, system) : load_data_file(file, system);
    read_boundaries(file, system);
    refuse_tilted_walls(system);
    bring_atoms_inside(system);
    number_types(system);
  } catch (const InputError& error) {
    system.cell = {};
    system.is_type_used.clear();
    file.complain("system.data_file", error.what());
  }
}

/// The charges in `system.charges`, by declared type. It lists one for each type, or a table for each to be changed.
std::map<int, double> read_charges_by_type(io::CaseFile& file, int types) {
  const std::string key = "system.charges";
  std::map<int, double> charges;
  if (!file.has_table(key + "[0]")) {
    for (const double charge : file.number_list(key, io::any_number)) charges.emplace(charges.size() + 1, charge);
    if (types > 0 && std::ssize(charges) != types)
      file.complain(key, fmt::format("must have a charge for each of the {} atom types", types));
    return charges;
  }
  const io::Bounds a_type = types > 0 ? io::Bounds{.least = 1, .most = static_cast<double>(types)} : io::positive;
  for (const std::string& entry : file.tables_in(key)) {
    const Index type = file.integer(entry + ".type", a_type);
    if (!charges.emplace(type, file.number(entry + ".charge", io::any_number)).second && type > 0)
      file.complain(entry, "repeats an earlier entry's type");
  }
  return charges;
}

void read_charges(io::CaseFile& file, System& system) {
  const std::map<int, double> by_type = read_charges_by_type(file, system.declared_types());
  io::SystemModel& cell = system.cell;
  cell.charges.resize(cell.atoms.size());
  for (std::size_t n = 0; n < cell.atoms.size(); ++n) {
    const auto given = by_type.find(system.type_numbers[cell.atoms[n].type - 1]);
    if (given != by_type.end()) cell.charges[n] = given->second;
  }
  if (std::ranges::count(cell.charges, 0) == std::ssize(cell.charges)) cell.charges.clear();
}

void check_copies(io::CaseFile& file, const System& system) {
  constexpr double largest_id = 0x1p53;
  constexpr double most_bonded_atoms = 0x1p32;
  const io::SystemModel& cell = system.cell;
  const auto complain = [&](const std::string& problem) { file.complain("system.replicate", problem); };
  const double copies = system.cells();
  if (cell.has_terms() && system.size() > most_bonded_atoms)
    complain("a system with bonds may have 2^32 atoms at most");
  if (copies * static_cast<double>(cell.atoms.back().id) > largest_id) complain("would give atoms ids above 2^53");
  if (!cell.molecules.empty() && copies * static_cast<double>(std::ranges::max(cell.molecules)) > largest_id)
    complain("would give molecules ids above 2^53");
  for (const auto& [atoms, axis] : system.bonding.winding_bonds) {
    if (system.copies[axis] == 1) continue;
    return complain(fmt::format("must be 1 along {}, where the molecule of atoms {} and {} is bonded to its own image",
                                "xyz"[axis], cell.atoms[atoms[0]].id, cell.atoms[atoms[1]].id));
  }
}

/// An atom of the copies, as they fill their own box.
io::AtomRecord copied_atom(const System& system, Index index) {
  const io::SystemModel& cell = system.cell;
  const std::array<Index, 3>& copies = system.copies;
  io::AtomRecord atom = cell.atoms[index % std::ssize(cell.atoms)];
  const io::AtomRecord named = system.named_atom(index);
  atom.id = named.id;
  atom.type = named.type;
  Index copy = index / std::ssize(cell.atoms);
  Xyz shift{};
  for (int axis = 0; axis < 3; copy /= copies[axis++]) {
    Index cells = copy % copies[axis];
    if (cell.has_terms()) {
      // The image flags count cells, and now lead into the neighbouring ones, or out of the larger box.
      const Index unwrapped = cells + atom.image[axis];
      cells = (unwrapped % copies[axis] + copies[axis]) % copies[axis];
      atom.image[axis] = static_cast<int>((unwrapped - cells) / copies[axis]);
    }
    atom.position[axis] += static_cast<double>(cells) * (cell.box.high[axis] - cell.box.low[axis]);
    shift[axis] = static_cast<double>(cells);
  }
  atom.position = atom.position + UpperTriangular{{}, cell.box.tilt} * shift;
  return atom;
}

void open_for_vacuum(io::CaseFile& file, System& system) {
  const char* const key = "system.vacuum";
  for (int axis = 0; axis < 3 && !system.is_lattice() && !system.cell.atoms.empty(); ++axis) {
    if (system.vacuum[axis] > 0 && system.defaults.periodic[axis]) cleave_between_planes(system, axis);
  }
  for (const auto& [atoms, axis] : system.bonding.winding_bonds) {
    if (system.vacuum[axis] == 0) continue;
    file.complain(key, fmt::format("must be 0 along {}, where the molecule of atom {} is bonded to its own image",
                                   "xyz"[axis], system.cell.atoms[atoms[0]].id));
  }
}

}  // namespace

double System::size() const {
  auto atoms = static_cast<double>(cell.atoms.size());
  for (const Index count : copies) atoms *= static_cast<double>(count);
  return atoms;
}

std::vector<double> System::count_by_type() const {
  std::vector<double> counts(cell.types);
  for (const io::AtomRecord& atom : cell.atoms) counts[atom.type - 1] += cells();
  return counts;
}

Box System::filled_box() const { return box_of(cell.box, copies, periodic); }

Box System::box() const {
  const Box filled = filled_box();
  return {filled.low_corner() - 0.5 * vacuum, filled.lengths() + vacuum, periodic, filled.tilt()};
}

/// Beside a vacuum, a molecule that reaches through the boundary stays on the side of its first atom.
io::AtomRecord System::atom(Index index) const {
  io::AtomRecord atom = copied_atom(*this, index);
  if (vacuum == Xyz{}) return atom;
  const Index in_cell = index % std::ssize(cell.atoms);
  const Index first = cell.has_terms() ? index - in_cell + bonding.first_in_molecule[in_cell] : index;
  Int3 beyond = atom.image - copied_atom(*this, first).image;
  for (int axis = 0; axis < 3; ++axis) {
    (vacuum[axis] > 0 ? atom.image : beyond)[axis] = 0;
  }
  atom.position = filled_box().unwrapped(atom.position, beyond);
  return atom;
}

io::AtomLabels System::labels() const {
  const Index atoms = std::ssize(cell.atoms);
  io::AtomLabels labels;
  if (!cell.charges.empty()) labels.charge = [this, atoms](Index index) { return cell.charges[index % atoms]; };
  if (!cell.molecules.empty()) {
    labels.molecule = [this, atoms, last = std::ranges::max(cell.molecules)](Index index) {
      const Index molecule = cell.molecules[index % atoms];
      return molecule == 0 ? 0 : molecule + index / atoms * last;
    };
  }
  return labels;
}

std::string System::source_of(Index line) const {
  return preset.empty() ? fmt::format("{}:{}", data_file.string(), line) : "the preset " + preset;
}

System read_system(io::CaseFile& file, std::uint32_t seed) {
  System system;
  read_boundaries(file, system);
  const std::array sources{"system.data_file", "system.lattice", "system.preset"};
  if (std::ranges::count_if(sources, [&](const char* key) { return file.has(key); }) != 1)
    file.complain("system.data_file", "give just one of this, system.lattice and system.preset");
  if (const char* key = "system.vacuum"; file.has(key)) system.vacuum = file.numbers(key, {.least = 0, .most = 1e9});
  if (file.has("system.lattice")) {
    Periodicity goes_on{};
    for (int axis = 0; axis < 3; ++axis) goes_on[axis] = system.periodic[axis] && system.vacuum[axis] == 0;
    system.cell = read_lattice(file, goes_on);
    system.copies = file.integers("system.cells", copies_along_an_axis);
    number_types(system);
  } else if (file.has("system.data_file")) {
    read_data_file(file, system);
  } else if (file.has("system.preset")) {
    read_preset(file, seed, system);
    bring_atoms_inside(system);
    number_types(system);
  }
  if (file.has("system.charges")) read_charges(file, system);
  if (file.has("system.replicate")) {
    const std::array more = file.integers("system.replicate", copies_along_an_axis);
    for (int axis = 0; axis < 3; ++axis) system.copies[axis] *= more[axis];
  }
  open_for_vacuum(file, system);
  if (!system.is_lattice() && !system.cell.atoms.empty()) check_copies(file, system);
  return system;
}

Units read_units(io::CaseFile& file, const System& system) {
  const std::string key = "md.units";
  const std::string source = system.data_file.string();
  std::string stated = system.cell.units;
  if (const char* overruling = "system.ignore_title";
      !source.empty() && !io::is_xyz_file(source) && file.has(overruling)) {
    file.settings().imply(overruling, "true");
    if (stated.empty() && !system.cell.atoms.empty())
      file.complain(overruling, fmt::format("would have no effect, since the title of {} states no units", source));
    if (file.flag(overruling, false)) stated.clear();
  }
  if (!file.has(key) && stated.empty() && !source.empty() && !system.cell.atoms.empty()) {
    file.complain(
        key, fmt::format(R"(must be given as "lj", "metal" or "real", since no title says which {} is in)", source));
  }
  if (stated.empty() && io::is_xyz_file(source) && !file.has(key)) stated = "metal";  // The file could not be read.
  const bool is_known = std::ranges::count(all_units, stated, &Units::name) > 0;
  const std::string name = file.choice(key, {"lj", "metal", "real"}, is_known ? stated : "lj");
  if (!stated.empty() && name != stated) {
    file.complain(key,
                  source.empty()
                      ? fmt::format("must be \"{}\" for the preset {}", stated, system.preset)
                      : fmt::format("{}, but the title of {} says units = {}. If the title is wrong, set "
                                    "system.ignore_title = true",
                                    file.has(key) ? "is " + io::toml_text(name) : R"(can be "lj", "metal" or "real")",
                                    source, stated));
  }
  return *std::ranges::find(all_units, name, &Units::name);
}

}  // namespace a2::md
