#include "solver/md/case/system/presets.hpp"

#include <numbers>
#include <random>

#include "solver/md/case/system/lattices.hpp"
#include "solver/md/case/system/random_circuit.hpp"

namespace a2::md {
namespace {

/// The limit on a preset's cell, all of which every rank builds. Larger systems are copies of it.
constexpr double most_molecules_or_beads = 1e6;

/// `count` points spread over a cube, on whichever cubic lattice keeps them furthest apart.
std::vector<Xyz> spread_out(Index count, double side) {
  const auto cells_across = [&](const std::string& lattice) {
    Index cells = 1;
    while (cells * cells * cells * std::ssize(cubic_lattices.at(lattice)) < count) ++cells;
    return cells;
  };
  const std::map<std::string, double> nearest{{"sc", 1}, {"bcc", std::sqrt(0.75)}, {"fcc", std::sqrt(0.5)}};
  const std::string& best = std::ranges::max_element(nearest, {}, [&](const auto& lattice) {
                              return lattice.second / static_cast<double>(cells_across(lattice.first));
                            })->first;

  const std::vector<Xyz>& basis = cubic_lattices.at(best);
  const Index cells = cells_across(best);
  const Index sites = cells * cells * cells * std::ssize(basis);
  std::vector<Xyz> points(count);
  for (Index n = 0; n < count; ++n) {
    const Index site = n * sites / count;
    Index cell = site / std::ssize(basis);
    for (int axis = 0; axis < 3; ++axis, cell /= cells) {
      const double in_cells = static_cast<double>(cell % cells) + basis[site % basis.size()][axis] + 0.25;
      points[n][axis] = in_cells * side / static_cast<double>(cells);
    }
  }
  return points;
}

/// Two unit vectors at a right angle, with every orientation as likely as any other.
std::pair<Xyz, Xyz> random_axes(std::mt19937_64& random) {
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  const double cos_tilt = 2 * uniform() - 1;
  const double sin_tilt = std::sqrt(1 - cos_tilt * cos_tilt);
  const double heading = 2 * std::numbers::pi * uniform();
  const double spin = 2 * std::numbers::pi * uniform();
  const Xyz south{cos_tilt * std::cos(heading), cos_tilt * std::sin(heading), -sin_tilt};
  const Xyz east{-std::sin(heading), std::cos(heading), 0};
  Xyz across{};
  for (int axis = 0; axis < 3; ++axis) across[axis] = std::cos(spin) * south[axis] + std::sin(spin) * east[axis];
  return {{sin_tilt * std::cos(heading), sin_tilt * std::sin(heading), cos_tilt}, across};
}

/// Appends an atom to the cell, and returns its index.
int add_atom(io::SystemModel& cell, Index molecule, int type, const Xyz& position) {
  cell.atoms.push_back({.id = std::ssize(cell.atoms) + 1, .type = type, .position = position});
  cell.molecules.push_back(molecule);
  return static_cast<int>(cell.atoms.size()) - 1;
}

/// A Lennard-Jones potential, from the epsilon and sigma of each atom type.
io::PairParameters lennard_jones_types(const std::vector<std::vector<double>>& by_type) {
  io::PairParameters pairs;
  pairs.style = "lj";
  pairs.name_in_source = "Lennard-Jones";
  for (int type = 1; type <= std::ssize(by_type); ++type)
    pairs.entries.push_back({type, type, by_type[type - 1], std::nullopt});
  return pairs;
}

io::TermList one_type(const std::string& style, const std::vector<double>& parameters) {
  return {1, style, {{1, {parameters, 0}}}, {}};
}

/// SPC/E water (Berendsen, Grigera and Straatsma, 1987), in real units. It is rigid, so its force constants do not act.
io::SystemModel spce_water(Index molecules, double grams_per_cm3, std::uint32_t seed) {
  constexpr double bond_length = 1;
  constexpr double degrees = 109.47;
  constexpr double hydrogen_charge = 0.4238;
  enum Type : int { oxygen = 1, hydrogen };

  io::SystemModel cell;
  cell.types = 2;
  cell.masses = {15.9994, 1.008};
  cell.pairs = lennard_jones_types({{0.1553, 3.166}, {0, 0}});
  cell.bonded[io::term::bond] = one_type("harmonic", {450, bond_length});
  cell.bonded[io::term::angle] = one_type("harmonic", {55, degrees});
  const double mass = static_cast<double>(molecules) * (cell.masses[0] + 2 * cell.masses[1]);
  const double side = std::cbrt(mass / (grams_per_cm3 * daltons_per_cubic_angstrom));
  cell.box.high = {side, side, side};

  const double along = bond_length * std::cos(degrees / 360 * std::numbers::pi);
  const double aside = bond_length * std::sin(degrees / 360 * std::numbers::pi);
  std::mt19937_64 random(seed);
  Index molecule = 0;
  for (const Xyz& site : spread_out(molecules, side)) {
    const auto [dipole, across] = random_axes(random);
    const int centre = add_atom(cell, ++molecule, oxygen, site);
    for (const double sign : {-1, 1}) {
      Xyz position = site;
      for (int axis = 0; axis < 3; ++axis) position[axis] += along * dipole[axis] + sign * aside * across[axis];
      cell.bonded[io::term::bond].terms.push_back({1, {centre, add_atom(cell, molecule, hydrogen, position)}});
    }
    cell.bonded[io::term::angle].terms.push_back({1, {centre + 1, centre, centre + 2}});
    cell.charges.insert(cell.charges.end(), {-2 * hydrogen_charge, hydrogen_charge, hydrogen_charge});
  }
  return cell;
}

/// The bead-spring melt of Kremer and Grest (1990), in lj units. The chains are lengths of one random circuit of a
/// lattice, which coil much as those of the melt do, and never overlap.
io::SystemModel kremer_grest(Index chains, Index beads, double density, std::uint32_t seed) {
  constexpr double widest_spacing = 1.05;  // Between the bond's length, 0.97, and the range of the repulsion, 1.12.
  const double volume = static_cast<double>(chains * beads) / density;
  const RandomCircuit circuit =
      random_circuit(std::max(chains * beads, static_cast<Index>(volume / std::pow(widest_spacing, 3))), seed);
  const double spacing = std::cbrt(volume / circuit.across[0] / circuit.across[1] / circuit.across[2]);

  io::SystemModel cell;
  cell.types = 1;
  cell.masses = {1};
  cell.pairs = lennard_jones_types({{1, 1}});
  cell.bonded[io::term::bond] = one_type("fene", {30, 1.5, 1, 1});
  for (int axis = 0; axis < 3; ++axis) cell.box.high[axis] = spacing * circuit.across[axis];
  for (Index chain = 0; chain < chains; ++chain) {
    for (Index bead = 0; bead < beads; ++bead) {
      const auto [x, y, z] = circuit.sites[chain * std::ssize(circuit.sites) / chains + bead];
      const int atom = add_atom(cell, chain + 1, 1, {(x + 0.5) * spacing, (y + 0.5) * spacing, (z + 0.5) * spacing});
      if (bead > 0) cell.bonded[io::term::bond].terms.push_back({1, {atom - 1, atom}});
    }
  }
  return cell;
}

io::SystemModel read_spce_water(io::CaseFile& file, std::uint32_t seed) {
  const Index molecules = file.integer("system.molecules", {.least = 1});
  const double density = file.number("system.mass_density", {.least = 1e-6, .most = 1.5}, 0.997);
  if (static_cast<double>(molecules) > most_molecules_or_beads)
    file.complain("system.molecules", "must be at most a million. For more, add system.replicate");
  return file.is_sound() ? spce_water(molecules, density, seed) : io::SystemModel();
}

io::SystemModel read_kremer_grest(io::CaseFile& file, std::uint32_t seed) {
  constexpr double fewest_beads = 30;  // Fewer would be squeezed onto the smallest lattice.
  constexpr double most_volume = 2e6;
  const Index chains = file.integer("system.chains", {.least = 1});
  const Index beads = file.integer("system.beads", {.least = 2});
  const double density = file.number("system.density", {.least = 0, .most = 1, .excludes_least = true}, 0.85);
  if (!file.is_sound()) return {};
  const double total = static_cast<double>(chains) * static_cast<double>(beads);
  if (total < fewest_beads) file.complain("system.chains", "times system.beads must be at least 30");
  if (total > most_molecules_or_beads || total / density > most_volume) {
    file.complain("system.chains",
                  "there may be a million beads, in a volume of two million. For more, add system.replicate");
  }
  return file.is_sound() ? kremer_grest(chains, beads, density, seed) : io::SystemModel();
}

}  // namespace

void read_preset(io::CaseFile& file, std::uint32_t seed, System& system) {
  system.preset = file.choice("system.preset", {"spce-water", "kremer-grest"});
  if (system.preset.empty()) return;
  const bool is_water = system.preset == "spce-water";
  system.defaults.rigid_water = is_water;
  if (is_water) system.defaults.elements = {"O", "H"};
  if (!is_water) system.defaults.special_lj = {0, 1, 1};  // A FENE bond has its own repulsion.
  if (system.has_walls()) file.complain("system.preset", "needs a box that is periodic along every axis");
  system.cell = is_water ? read_spce_water(file, seed) : read_kremer_grest(file, seed);
  system.cell.units = is_water ? "real" : "lj";
}

}  // namespace a2::md
