// Molecules' energies against their definitions, and their forces and virials against the slopes of those energies.
#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "tests/parallel/md/md_run.hpp"
#include "tests/support/mixture.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using std::numbers::pi;
using Columns = std::map<std::string, double>;

double angle_between(const Xyz& a, const Xyz& b) { return std::acos(dot(a, b) / norm(a) / norm(b)); }

double torsion_angle(const Mixture& mixture, const std::vector<int>& atoms) {
  const auto bond = [&](int n) { return mixture.positions[atoms[n + 1]] - mixture.positions[atoms[n]]; };
  return angle_between(md::cross(bond(0), bond(1)), md::cross(bond(1), bond(2)));
}

/// The fewest bonds between each pair of atoms, up to 4, by Floyd and Warshall's algorithm.
std::vector<std::vector<int>> bonds_apart(const Mixture& mixture) {
  const std::size_t atoms = mixture.types.size();
  std::vector apart(atoms, std::vector<int>(atoms, 4));
  for (const std::vector<int>& bond : mixture.terms[0]) apart[bond[0]][bond[1]] = apart[bond[1]][bond[0]] = 1;
  for (std::size_t via = 0; via < atoms; ++via) {
    for (std::size_t a = 0; a < atoms; ++a) {
      for (std::size_t b = 0; b < atoms; ++b) apart[a][b] = std::min(apart[a][b], apart[a][via] + apart[via][b]);
    }
  }
  return apart;
}

/// Ewald's sum over waves, with the self energy and the neutralising background.
double wave_energy(const Mixture& mixture, double splitting) {
  constexpr int most = 14;
  const double volume = mixture.box[0] * mixture.box[1] * mixture.box[2];
  double energy = 0;
  for (const double charge : mixture.charges) energy -= splitting / std::sqrt(pi) * charge * charge;
  for (int n = 0; n < std::pow(2 * most + 1, 3); ++n) {
    Xyz k{};
    for (int axis = 0, rest = n; axis < 3; ++axis, rest /= 2 * most + 1)
      k[axis] = 2 * pi * (rest % (2 * most + 1) - most) / mixture.box[axis];
    std::complex<double> factor;
    for (std::size_t atom = 0; atom < mixture.charges.size(); ++atom)
      factor += mixture.charges[atom] * std::polar(1.0, dot(k, mixture.positions[atom]));
    const double width = 4 * splitting * splitting;
    energy +=
        2 * pi / volume * std::norm(factor) * (dot(k, k) > 0 ? std::exp(-dot(k, k) / width) / dot(k, k) : -1 / width);
  }
  return energy;
}

void add_pairs(const Mixture& mixture, Columns& energies) {
  constexpr double splitting = 0.5;
  constexpr double coulomb = 332.06371;
  constexpr std::array kept_lj{0.0, 0.0, 0.5, 1.0};
  constexpr std::array kept_coulomb{0.0, 0.1, 0.8, 1.0};
  const std::vector<std::vector<int>> apart = bonds_apart(mixture);
  energies["coulomb_energy"] = coulomb * wave_energy(mixture, splitting);
  for (std::size_t pair = 0; pair < apart.size() * apart.size(); ++pair) {
    const std::size_t a = pair / apart.size();
    const std::size_t b = pair % apart.size();
    const double epsilon = std::sqrt(Mixture::epsilons[mixture.types[a]] * Mixture::epsilons[mixture.types[b]]);
    const double sigma = std::sqrt(Mixture::sigmas[mixture.types[a]] * Mixture::sigmas[mixture.types[b]]);
    for (int image = 0; image < 125; ++image) {
      Xyz d = mixture.positions[a] - mixture.positions[b];
      for (int axis = 0, rest = image; axis < 3; ++axis, rest /= 5) d[axis] += (rest % 5 - 2) * mixture.box[axis];
      const double r = norm(d);
      if (r == 0) continue;
      const int bonds = image == 62 ? apart[a][b] : 4;
      if (r < 7)
        energies["vdw_energy"] += kept_lj[bonds - 1] * 2 * epsilon * (std::pow(sigma / r, 12) - std::pow(sigma / r, 6));
      energies["coulomb_energy"] += coulomb * mixture.charges[a] * mixture.charges[b] *
                                    (kept_coulomb[bonds - 1] - std::erf(splitting * r)) / r / 2;
    }
  }
}

/// The energies from their definitions. With `other_styles`, the bonds are FENE and the dihedrals harmonic.
Columns defined_energies(const Mixture& mixture, bool other_styles) {
  Columns energies;
  add_pairs(mixture, energies);
  const auto& x = mixture.positions;
  for (const std::vector<int>& bond : mixture.terms[0]) {
    const double r = norm(x[bond[0]] - x[bond[1]]);
    const int type = mixture.bond_type(bond);
    const double core = r < std::pow(2, 1.0 / 6) ? 4 * (std::pow(r, -12) - std::pow(r, -6)) + 1 : 0;
    energies["bond_energy"] += other_styles ? core - 15 * 4 * std::log(1 - r * r / 4)
                                            : (type == 0 ? 400 : 250) * std::pow(r - Mixture::bond_lengths[type], 2);
  }
  for (const std::vector<int>& of : mixture.terms[1]) {
    energies["angle_energy"] +=
        40 * std::pow(angle_between(x[of[0]] - x[of[1]], x[of[2]] - x[of[1]]) - 109.5 * pi / 180, 2);
  }
  for (const std::vector<int>& atoms : mixture.terms[2]) {
    const double phi = torsion_angle(mixture, atoms);
    energies["dihedral_energy"] += other_styles ? 1.5 * (1 - std::cos(5 * phi))
                                                : (1.3 * (1 + std::cos(phi)) - 0.5 * (1 - std::cos(2 * phi)) +
                                                   0.7 * (1 + std::cos(3 * phi)) + 0.2 * (1 - std::cos(4 * phi))) /
                                                      2;
  }
  for (const std::vector<int>& atoms : mixture.terms[3])
    energies["improper_energy"] += 10 * std::pow(torsion_angle(mixture, atoms) - 5 * pi / 180, 2);
  return energies;
}

/// A Morse potential for the mixture's four types, whose well is at the sum of their radii.
struct MorseMixture {
  static double radius(int type) { return Mixture::sigmas[type] / 2; }

  static std::string keys() {
    std::string pairs;
    for (int a = 0; a < 4; ++a) {
      for (int b = a; b < 4; ++b)
        pairs += fmt::format("{{first={}, second={}, d0=0.2, alpha=1.5, r0={}}},", a + 1, b + 1, radius(a) + radius(b));
    }
    return fmt::format("pair={{style='morse', cutoff=7, shift='energy', pairs=[{}]}}", pairs);
  }

  /// The energy, with the pairs that are one, two and three bonds apart weighted by 0, 0.2 and 1.
  static double energy(const Mixture& mixture) {
    constexpr std::array weights{0.0, 0.2, 1.0, 1.0};
    const std::vector<std::vector<int>> apart = bonds_apart(mixture);
    double sum = 0;
    for (std::size_t pair = 0; pair < apart.size() * apart.size(); ++pair) {
      const std::size_t a = pair / apart.size();
      const std::size_t b = pair % apart.size();
      const double r0 = radius(mixture.types[a]) + radius(mixture.types[b]);
      const auto u = [&](double r) { return 0.2 * std::pow(1 - std::exp(-1.5 * (r - r0)), 2); };
      for (int image = 0; image < 125; ++image) {
        Xyz d = mixture.positions[a] - mixture.positions[b];
        for (int axis = 0, rest = image; axis < 3; ++axis, rest /= 5) d[axis] += (rest % 5 - 2) * mixture.box[axis];
        if (norm(d) > 0 && norm(d) < 7) sum += weights[image == 62 ? apart[a][b] - 1 : 3] * (u(norm(d)) - u(7)) / 2;
      }
    }
    return sum;
  }
};

class MoleculeForces : public OnDevice {
 protected:
  static std::vector<std::string> settings(bool other_styles, std::vector<std::string> more = {}) {
    more.insert(more.begin(), "coulomb.accuracy=1e-8");
    if (other_styles) {
      more.emplace_back(
          "bond={style='fene', types=[{type=1, k=30, r0=2, epsilon=1, sigma=1}, {type=2, k=30, r0=2, epsilon=1, "
          "sigma=1}]}");
      more.emplace_back("dihedral={style='harmonic', types=[{type=1, k=1.5, d=-1, n=5}]}");
    }
    return more;
  }

  void with_run(const Mixture& mixture, const ContextShape& shape, const std::vector<std::string>& overrides,
                const std::function<void(MdRun&)>& look, int types = 4) const {
    mixture.write(folder_.path() / "atoms.data", types);
    with_context(shape, [&](comm::ParallelContext& context) {
      MdRun run(context, folder_, Mixture::case_text, overrides);
      look(run);
    });
  }

  /// The slope of the potential energy under a change, by a central difference on a CPU.
  double slope(const Mixture& mixture, const std::vector<std::string>& overrides,
               const std::function<void(Mixture&, double)>& change) const {
    constexpr double step = 1e-5;
    double difference = 0;
    for (const double side : {-1, 1}) {
      Mixture changed = mixture;
      change(changed, side * step);
      with_run(changed, {.on_gpu = false}, overrides,
               [&](MdRun& run) { difference += side * run.now("potential_energy"); });
    }
    return difference / (2 * step);
  }

  ScratchFolder folder_;
};
const Suite molecule_forces_suite("MoleculeForces", {.ranks = 8});

TEST_F(MoleculeForces, EnergiesAreAsDefined) {
  // The box is less than two cutoffs wide, so an atom meets images of atoms that it excludes. It has a net charge.
  const Mixture mixture({2, 2, 4}, 1);
  for (const bool other_styles : {false, true}) {
    const Columns expected = defined_energies(mixture, other_styles);
    const auto expect_within = [&](double tolerance) {
      return [&, tolerance](MdRun& run) {
        double total = 0;
        for (const auto& [name, energy] : expected) {
          EXPECT_NEAR(run.now(name), energy, name == "coulomb_energy" ? 100 * tolerance : tolerance) << name;
          total += run.now(name);
        }
        EXPECT_NEAR(run.now("potential_energy"), total, 1e-10);
      };
    };
    const int types = other_styles ? 20 : 16;  // Either side of `few_types`.
    with_run(mixture, {}, settings(other_styles), expect_within(1e-6), types);
    with_run(mixture, {.ranks = 2}, settings(other_styles, {"md.precision='mixed'", "coulomb.accuracy=1e-5"}),
             expect_within(5e-4), types);
  }
}

TEST_F(MoleculeForces, TheCoulombEnergyDoesNotDependOnTheCutoff) {
  // Most pairs that are two or three bonds apart lie beyond this one.
  const Mixture mixture({2, 2, 2}, 1);
  with_run(mixture, {.ranks = 2}, {"pair.cutoff=2", "coulomb.accuracy=1e-4"}, [&](MdRun& run) {
    EXPECT_NEAR(run.now("coulomb_energy"), defined_energies(mixture, false).at("coulomb_energy"), 0.1);
  });
}

TEST_F(MoleculeForces, ADropletHasTheAccuracyAskedFor) {
  if (tests_gpu()) GTEST_SKIP() << "This logic is the host's";
  Mixture droplet({3, 3, 3}, 2, 4.2);
  droplet.box = {50, 50, 50};
  std::array<std::vector<double>, 2> forces;
  for (const int finer : {0, 1}) {
    with_run(droplet, {}, {finer == 1 ? "coulomb.accuracy=1e-6" : "coulomb.accuracy=1e-4"},
             [&](MdRun& run) { forces[finer] = run.array("force"); });
  }
  double squares = 0;
  for (std::size_t n = 0; n < forces[0].size(); ++n) squares += std::pow(forces[0][n] - forces[1][n], 2);
  EXPECT_LT(std::sqrt(squares / static_cast<double>(droplet.types.size())), 1e-4 * 332);
}

TEST_F(MoleculeForces, AreTheSlopeOfTheEnergy) {
  for (unsigned seed = 0; seed < (tests_gpu() ? 2 : 6); ++seed) {
    const Mixture mixture({2, 3, 2}, seed);
    const std::vector<std::string> overrides =
        settings(seed % 2 == 1, {seed % 3 == 0 ? "pair.shift='force'" : "pair.shift='energy'"});
    const std::vector<double> direction = Dice(seed).reals(3 * mixture.types.size());
    const double rise = slope(mixture, overrides, [&](Mixture& moved, double by) {
      for (std::size_t n = 0; n < direction.size(); ++n) moved.positions[n / 3][n % 3] += by * direction[n];
    });
    with_run(mixture, {}, overrides, [&](MdRun& run) {
      const std::vector<double> forces = run.array("force");
      // Terms are of order 100, and the difference is good to step^2 times their third derivatives.
      EXPECT_NEAR(std::inner_product(forces.begin(), forces.end(), direction.begin(), 0.0), -rise, 1e-4) << seed;
    });
  }
}

TEST_F(MoleculeForces, MorsePairsGoWithChargesAndSpecialBonds) {
  const Mixture mixture({2, 3, 2}, 5);
  const std::vector<std::string> overrides = settings(false, {MorseMixture::keys(), "special_bonds.lj=[0, 0.2, 1]"});
  const double morse = MorseMixture::energy(mixture);
  const double coulomb = defined_energies(mixture, false).at("coulomb_energy");
  const std::vector<double> direction = Dice(5).reals(3 * mixture.types.size());
  const double rise = slope(mixture, overrides, [&](Mixture& moved, double by) {
    for (std::size_t n = 0; n < direction.size(); ++n) moved.positions[n / 3][n % 3] += by * direction[n];
  });
  for (const bool is_mixed : {false, true}) {
    std::vector<std::string> keys = overrides;
    if (is_mixed) keys.insert(keys.end(), {"md.precision='mixed'", "coulomb.accuracy=1e-5"});
    const double tolerance = is_mixed ? 5e-4 : 1e-6;  // As for Lennard-Jones.
    with_run(mixture, {.ranks = is_mixed ? 2 : 1}, keys, [&](MdRun& run) {
      EXPECT_NEAR(run.now("vdw_energy"), morse, tolerance);
      EXPECT_NEAR(run.now("coulomb_energy"), coulomb, 100 * tolerance);
      const std::vector<double> forces = run.array("force");
      if (!comm::Communicator::world().is_root()) return;  // Only that rank has the slope.
      EXPECT_NEAR(std::inner_product(forces.begin(), forces.end(), direction.begin(), 0.0), -rise, 100 * tolerance);
    });
  }
}

TEST_F(MoleculeForces, TheVirialIsTheSlopeOfTheEnergyWithStrain) {
  const Mixture mixture({2, 3, 2}, 7);
  const std::vector<std::string> overrides = settings(false, {"pair.shift='energy'"});
  Xyz rises{};
  for (int axis = 0; axis < 3; ++axis) {
    rises[axis] = slope(mixture, overrides, [&](Mixture& strained, double by) {
      strained.box[axis] *= 1 + by;
      for (Xyz& position : strained.positions) position[axis] *= 1 + by;
    });
  }
  with_run(mixture, {}, overrides, [&](MdRun& run) {
    int axis = 0;
    for (const char* name : {"pxx", "pyy", "pzz"})
      EXPECT_NEAR(run.now(name) * run.now("volume") / 68568.415, -rises[axis++], 1e-3);
  });
}

TEST_F(MoleculeForces, MixedPrecisionIsCloseToDouble) {
  const Mixture mixture({3, 3, 4}, 3);
  std::array<std::vector<double>, 2> forces;
  for (const bool is_mixed : {false, true}) {
    with_run(mixture, {}, {"coulomb.accuracy=2e-6", is_mixed ? "md.precision='mixed'" : "md.precision='double'"},
             [&](MdRun& run) { forces[is_mixed ? 1 : 0] = run.array("force"); });
  }
  if (forces[0].empty()) return;  // Only the first rank has them.
  EXPECT_GT(largest_difference(forces[0], forces[1]), 0);
  EXPECT_LT(largest_difference(forces[0], forces[1]), 2e-6 * 332);  // The worst component is within the accuracy.
}

TEST_F(MoleculeForces, RunsAreThoseOfOneCpuRankThroughEveryKindOfStage) {
  const Mixture mixture({2, 3, 3}, 4);
  double worst = 0;
  for (const std::string constraints : {"{}", "{water=true, hydrogen_bonds=true}"}) {
    const std::vector<std::string> staged{"constraints=" + constraints,
                                          "minimise.iterations=2",
                                          "system.temperature=900",
                                          "md.skin=0.3",
                                          "coulomb.accuracy=1e-3",
                                          "time={dt=1}",
                                          "rdf.every=4",
                                          R"(stage=[
      {steps=5, thermostat={type='langevin', temperature=900}},
      {steps=7, minimise=true, thermostat={temperature=600, damping=20}, barostat={pressure=3000, damping=100}},
      {steps=4, measure=true}])"};
    std::vector<double> expected;
    const auto outcome = [](MdRun& run) {
      run.take_steps(16);
      std::vector<double> values = run.array("force");
      for (const auto& [name, value] : run.results()) {
        const bool depends_on_ranks = name == "pair_imbalance" || name == "list_builds";  // New cuts take a build.
        if (!depends_on_ranks) values.push_back(value / (name.starts_with("pressure") ? 1000 : 1));
      }
      EXPECT_GT(io::value_of(run.results(), "list_builds"), 6);
      return values;
    };
    with_run(mixture, {.on_gpu = false}, staged, [&](MdRun& run) { expected = outcome(run); });
    for (const ContextShape& shape : md_context_shapes()) {
      with_run(mixture, shape, staged, [&](MdRun& run) {
        const std::vector<double> values = outcome(run);
        if (expected.empty()) return;
        EXPECT_LT(largest_difference(values, expected), 1e-8) << shape << constraints;
        worst = std::max(worst, largest_difference(values, expected));
      });
    }
  }
  if (comm::Communicator::world().is_root()) fmt::print("largest difference: {:.0e}\n", worst);
}

TEST_F(MoleculeForces, ASlabInUnequalBricksRunsAsOnOneCpuRank) {
  Mixture slab({3, 3, 3}, 6);
  slab.box[1] *= 2;
  slab.box[2] *= 4;
  const std::vector<std::string> staged{"constraints={water=true, hydrogen_bonds=true}",
                                        "minimise.iterations=2",
                                        "system.temperature=900",
                                        "md.skin=0.3",
                                        "coulomb.accuracy=1e-3",
                                        "time={dt=1}",
                                        "rdf={every=3, range=7.5}",
                                        R"(stage=[
      {steps=5, minimise=true, thermostat={temperature=600, damping=20}, barostat={pressure=3000, damping=100}},
      {steps=3, measure=true}])"};
  std::vector<double> expected;
  std::vector<ContextShape> shapes = md_context_shapes();
  shapes.front().on_gpu = false;
  for (const ContextShape& shape : shapes) {
    with_run(slab, shape, staged, [&](MdRun& run) {
      run.take_steps(8);
      std::vector<double> values = run.array("force");
      values.push_back(run.now("pressure") / 1000);
      const io::Row results = run.results();
      // Equal bricks would leave half the ranks, or more, with next to nothing.
      EXPECT_LT(shape.ranks > 1 ? io::value_of(results, "pair_imbalance") : 1, 1.9) << shape;
      if (!comm::Communicator::world().is_root()) return;
      if (shape.ranks == 1) expected = values;
      EXPECT_LT(largest_difference(values, expected), 1e-8) << shape;
    });
  }
}

}  // namespace
}  // namespace a2::test
