// Forces, energy and virial against a sum over all pairs and all images.
#include <fmt/format.h>

#include <numeric>
#include <sstream>

#include "tests/parallel/md/md_run.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

struct Pair {
  std::size_t first, second;
  int first_type, second_type;
  Xyz separation;
  double r;
};

struct Answer {
  std::vector<double> forces;
  double energy = 0;
  double virial_xy = 0;

  /// Each pair comes twice.
  void add(const Pair& pair, double pair_energy, double gradient) {
    for (int axis = 0; axis < 3; ++axis) forces[3 * pair.first + axis] -= gradient * pair.separation[axis] / pair.r;
    energy += pair_energy / 2;
    virial_xy -= gradient * pair.separation[0] * pair.separation[1] / pair.r / 2;
  }
};

std::vector<Pair> all_pairs(MdRun& run, double cutoff, bool has_walls_in_z) {
  const std::vector<double> x = run.array("position");
  const std::vector<double> types = run.array("type");
  const Xyz box = run.box_length();
  std::vector<Xyz> shifts;
  const auto most = [&](int axis) {
    return axis == 2 && has_walls_in_z ? 0 : static_cast<int>(cutoff / box[axis]) + 1;
  };
  for (int i = -most(0); i <= most(0); ++i) {
    for (int j = -most(1); j <= most(1); ++j) {
      for (int k = -most(2); k <= most(2); ++k) shifts.push_back({i * box[0], j * box[1], k * box[2]});
    }
  }
  std::vector<Pair> pairs;
  for (std::size_t a = 0; a < types.size(); ++a) {
    for (std::size_t b = 0; b < types.size(); ++b) {
      for (const Xyz& shift : shifts) {
        const Xyz d{x[3 * a] - x[3 * b] + shift[0], x[3 * a + 1] - x[3 * b + 1] + shift[1],
                    x[3 * a + 2] - x[3 * b + 2] + shift[2]};
        const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        if (r2 > 0 && r2 < cutoff * cutoff)
          pairs.push_back({a, b, static_cast<int>(types[a]) - 1, static_cast<int>(types[b]) - 1, d, std::sqrt(r2)});
      }
    }
  }
  return pairs;
}

// Three types: the first two mix arithmetically, as do the last two, and the outer two have parameters of their own.
constexpr std::string_view mixture = R"(
  md.units = "lj"
  system.data_file = "atoms.data"
  time = { dt = 0.004, steps = 1000 }
  [pair]
  cutoff = 2.5
  mix = "arithmetic"
  types = [{ type = 1, epsilon = 1, sigma = 1 }, { type = 2, epsilon = 0.25, sigma = 0.9 }, { type = 3, epsilon = 4, sigma = 0.8 }]
  pairs = [{ first = 3, second = 1, epsilon = 1.5, sigma = 0.7 }])";

Answer lennard_jones(MdRun& run, bool has_walls_in_z = false, bool shifts_force = false) {
  constexpr std::array epsilons{1.0, 0.5, 1.5, 0.5, 0.25, 1.0, 1.5, 1.0, 4.0};
  constexpr std::array sigmas{1.0, 0.95, 0.7, 0.95, 0.9, 0.85, 0.7, 0.85, 0.8};
  Answer answer{std::vector<double>(run.array("position").size())};
  for (const Pair& pair : all_pairs(run, 2.5, has_walls_in_z)) {
    const double epsilon = epsilons[3 * pair.first_type + pair.second_type];
    const double sigma = sigmas[3 * pair.first_type + pair.second_type];
    const auto u = [&](double r) { return 4 * epsilon * (std::pow(sigma / r, 12) - std::pow(sigma / r, 6)); };
    const auto slope = [&](double r) {
      return 24 * epsilon * (std::pow(sigma / r, 6) - 2 * std::pow(sigma / r, 12)) / r;
    };
    const double shift = shifts_force ? 1 : 0;
    answer.add(pair, u(pair.r) - shift * (u(2.5) + (pair.r - 2.5) * slope(2.5)), slope(pair.r) - shift * slope(2.5));
  }
  return answer;
}

// Morse parameters that differ for every pair of up to three types, which count from 0.
double morse_depth(int a, int b) { return 1 + 0.3 * (a + b) + 0.1 * a * b; }
double morse_alpha(int a, int b) { return 2.5 - 0.2 * (a + b); }
double morse_r0(int a, int b) { return 1.2 - 0.05 * (a + b); }

std::string morse_keys(int types, std::string_view shift) {
  std::string pairs;
  for (int a = 0; a < types; ++a) {
    for (int b = a; b < types; ++b) {
      pairs += fmt::format("{{first={}, second={}, d0={}, alpha={}, r0={}}},", a + 1, b + 1, morse_depth(a, b),
                           morse_alpha(a, b), morse_r0(a, b));
    }
  }
  return fmt::format("pair={{style='morse', cutoff=2.5, shift='{}', pairs=[{}]}}", shift, pairs);
}

Answer morse(MdRun& run, std::string_view shift) {
  Answer answer{std::vector<double>(run.array("position").size())};
  for (const Pair& pair : all_pairs(run, 2.5, false)) {
    const double depth = morse_depth(pair.first_type, pair.second_type);
    const double alpha = morse_alpha(pair.first_type, pair.second_type);
    const auto decay = [&](double r) { return std::exp(-alpha * (r - morse_r0(pair.first_type, pair.second_type))); };
    const auto u = [&](double r) { return depth * (std::pow(1 - decay(r), 2) - 1); };
    const auto slope = [&](double r) { return 2 * depth * alpha * (1 - decay(r)) * decay(r); };
    const double end_slope = shift == "force" ? slope(2.5) : 0;
    answer.add(pair, u(pair.r) - u(2.5) - (pair.r - 2.5) * end_slope, slope(pair.r) - end_slope);
  }
  return answer;
}

// A Finnis-Sinclair alloy of polynomials, which differ for every ordered pair of elements.
double embedding(int type, double rho) { return -(1 + type) * rho + 0.05 * rho * rho; }
double density_weight(int from, int to) { return 0.02 * (1 + from + 0.3 * to); }
double pair_weight(int a, int b) { return 0.03 * (1 + a + b); }

void write_alloy(const Path& file) {
  constexpr int points = 10001;  // So fine that the error of interpolation is near 1e-11.
  std::string text = fmt::format("\n\n\n2 Aa Bb\n{} 0.01 {} 0.00025 2.5\n", points, points);
  const auto tabulate = [&](const auto& function) {
    for (int n = 0; n < points; ++n) text += fmt::format("{}\n", function(n));
  };
  for (int element = 0; element < 2; ++element) {
    text += fmt::format("{} {} 1.0 fcc\n", element + 1, 20 + element);
    tabulate([&](int n) { return embedding(element, 0.01 * n); });
    for (int to = 0; to < 2; ++to)
      tabulate([&](int n) { return density_weight(element, to) * std::pow(2.5 - 0.00025 * n, 4); });
  }
  for (const int sum : {0, 1, 2})
    tabulate([&](int n) { return 0.00025 * n * pair_weight(0, sum) * std::pow(2.5 - 0.00025 * n, 6); });
  io::write_file(file, text);
}

Answer alloy(MdRun& run, const std::vector<int>& elements) {
  const std::vector<Pair> pairs = all_pairs(run, 2.5, false);
  const std::vector<double> types = run.array("type");
  std::vector<double> rho(types.size());
  for (const Pair& pair : pairs) {
    rho[pair.first] +=
        density_weight(elements[pair.second_type], elements[pair.first_type]) * std::pow(2.5 - pair.r, 4);
  }
  Answer answer{std::vector<double>(3 * rho.size())};
  for (std::size_t n = 0; n < rho.size(); ++n)
    answer.energy += embedding(elements[static_cast<int>(types[n]) - 1], rho[n]);
  for (const Pair& pair : pairs) {
    const int a = elements[pair.first_type];
    const int b = elements[pair.second_type];
    const double by_density = (0.1 * rho[pair.first] - 1 - a) * density_weight(b, a) +
                              (0.1 * rho[pair.second] - 1 - b) * density_weight(a, b);
    answer.add(pair, pair_weight(a, b) * std::pow(2.5 - pair.r, 6),
               -4 * by_density * std::pow(2.5 - pair.r, 3) - 6 * pair_weight(a, b) * std::pow(2.5 - pair.r, 5));
  }
  return answer;
}

class PairForces : public OnDevice {
 protected:
  void TearDown() override {
    if (!comm::Communicator::world().is_root()) return;
    for (const auto& [precision, error] : worst_)
      fmt::print("relative RMS force error in {}: {:.1e}\n", precision, error);
  }

  void crystal(const Xyz& box, const Xyz& filled, int types, double spacing = 1.1) const {
    write_rough_crystal(folder_.path() / "atoms.data", box, filled, spacing, types);
  }

  /// Calls `check` with the run and a way to compare it with an answer, for each context and precision.
  template <class Check>
  void in_every_context(std::string_view text, std::vector<std::string> overrides,
                        const std::vector<std::string>& precisions, const Check& check) {
    overrides.emplace_back();
    for (const std::string& precision : precisions) {
      overrides.back() = fmt::format("md.precision='{}'", precision);
      for (const ContextShape& shape : md_context_shapes()) {
        SCOPED_TRACE(precision + " on " + testing::PrintToString(shape));
        with_context(shape, [&](comm::ParallelContext& context) {
          MdRun run(context, folder_, text, overrides);
          check(run, [&](const Answer& answer) { compare(run, answer, precision); });
        });
      }
    }
  }

  void compare(MdRun& run, const Answer& answer, const std::string& precision) {
    const double tolerance = precision == "double" ? 1e-10 : 2e-5;
    const std::vector<double> forces = run.array("force");
    double error = 0;
    double size = 0;
    for (std::size_t n = 0; n < forces.size(); ++n) {
      error += std::pow(forces[n] - answer.forces[n], 2);
      size += std::pow(answer.forces[n], 2);
    }
    EXPECT_LT(std::sqrt(error / size), tolerance);
    worst_[precision] = std::max(worst_[precision], std::sqrt(error / size));
    const double scale = std::sqrt(size * static_cast<double>(forces.size()));
    EXPECT_NEAR(run.now("potential_energy"), answer.energy, tolerance * scale);
    if (run.now("kinetic_energy") > 0) return;
    const double in_units = run.now("pxy") * run.now("volume") / answer.virial_xy;
    EXPECT_NEAR(in_units > 1e3 ? in_units / 1.6021765e6 : in_units, 1, tolerance * scale / std::abs(answer.virial_xy));
  }

  const std::vector<std::string> both{"double", "mixed"};
  ScratchFolder folder_;
  std::map<std::string, double> worst_;
};
const Suite pair_forces_suite("PairForces", {.ranks = 8});

TEST_F(PairForces, OfAMixture) {
  crystal({7, 8, 9}, {7, 8, 9}, 3);
  in_every_context(mixture, {}, both, [](MdRun& run, const auto& expect) { expect(lennard_jones(run)); });
}

TEST_F(PairForces, InABoxSmallerThanTheCutoff) {
  crystal({1.2, 2.3, 3.5}, {1.2, 2.3, 3.5}, 1);
  const std::vector<std::string> one_type{"pair={cutoff=2.5, shift='force', types=[{type=1, epsilon=1, sigma=1}]}"};
  in_every_context(mixture, one_type, both,
                   [](MdRun& run, const auto& expect) { expect(lennard_jones(run, false, true)); });
}

TEST_F(PairForces, WithEmptyBricksAndWalls) {
  crystal({20, 18, 16}, {5, 6, 5}, 3);
  in_every_context(mixture, {"boundary.z='wall'", "pair.shift='force'"}, both,
                   [](MdRun& run, const auto& expect) { expect(lennard_jones(run, true, true)); });
}

// A GPU sizes its search by the mean density, so these lists are too long to be gathered in shared memory.
TEST_F(PairForces, InADenseClump) {
  crystal({30, 30, 30}, {5.5, 5.5, 5.5}, 3, 0.9);
  in_every_context(mixture, {}, {"mixed"}, [](MdRun& run, const auto& expect) { expect(lennard_jones(run)); });
}

TEST_F(PairForces, InAVastBox) {
  crystal({1e5, 1e5, 1e5}, {5, 5, 5}, 3);
  in_every_context(mixture, {}, {"mixed"}, [](MdRun& run, const auto& expect) { expect(lennard_jones(run)); });
}

// An atom that is wrapped to the far side leaves coordinates of 32 bits too coarse from that very step.
TEST_F(PairForces, AsAtomsCrossTheFaceOfAVastBox) {
  crystal({1e5, 1e5, 1e5}, {4, 4, 4}, 3);
  in_every_context(mixture, {"system.temperature=30"}, {"mixed"}, [](MdRun& run, const auto& expect) {
    run.take_steps(25);
    EXPECT_GT(std::ranges::max(run.array("position")), 9e4);
    expect(lennard_jones(run));
  });
}

TEST_F(PairForces, OfMorseAtoms) {
  for (const auto& [types, shift] : {std::pair{1, "energy"}, {1, "force"}, {3, "force"}}) {
    crystal({4.5, 6, 7}, {4.5, 6, 7}, types);
    in_every_context(mixture, {morse_keys(types, shift)}, both,
                     [shift = shift](MdRun& run, const auto& expect) { expect(morse(run, shift)); });
  }
}

TEST_F(PairForces, OfAnAlloyAndOfOneOfItsElements) {
  write_alloy(folder_.path() / "alloy.eam");
  const auto eam = [](const char* elements, const char* masses) -> std::vector<std::string> {
    return {"md.units='metal'", fmt::format("system.masses={}", masses),
            fmt::format("pair={{style='eam', file='alloy.eam', elements={}}}", elements)};
  };
  crystal({4.5, 6, 7}, {4.5, 6, 7}, 3);
  in_every_context(mixture, eam("['Bb', 'Aa', 'Bb']", "[21, 20, 21]"), both, [](MdRun& run, const auto& expect) {
    expect(alloy(run, {1, 0, 1}));
  });
  crystal({4.5, 6, 7}, {4.5, 6, 7}, 1);
  in_every_context(mixture, eam("['Bb']", "[21]"), both,
                   [](MdRun& run, const auto& expect) { expect(alloy(run, {1})); });
}

// With the partial g(r) of three types, the finer histogram is too large for a GPU's shared memory.
TEST_F(PairForces, TheRadialDistributionCountsEveryPair) {
  crystal({6, 6, 7}, {6, 6, 7}, 3);
  for (const int bins : {25, 2500}) {
    in_every_context(mixture, {fmt::format("rdf.bins={}", bins)}, {"double"}, [&](MdRun& run, const auto& /*expect*/) {
      std::vector<double> expected(bins);
      const std::vector<Pair> pairs = all_pairs(run, 2.5, false);
      for (const Pair& pair : pairs) ++expected[static_cast<int>(pair.r / 2.5 * bins)];
      run.results();
      if (!comm::Communicator::world().is_root()) return;
      std::istringstream table(io::read_file(folder_.path() / "rdf.csv"));
      std::string line;
      std::getline(table, line);
      std::vector<double> counts;  // Up to a factor, g(r) times each shell's volume.
      for (double n = 0; std::getline(table, line); ++n)
        counts.push_back(std::stod(line.substr(line.find(',') + 1)) * (std::pow(n + 1, 3) - std::pow(n, 3)));
      const double factor = static_cast<double>(pairs.size()) / std::reduce(counts.begin(), counts.end());
      for (double& count : counts) count *= factor;
      EXPECT_LT(largest_difference(counts, expected), 1e-6);
    });
  }
}

// The force jumps at an unshifted cutoff, so in double precision a single missed pair is far above the tolerance.
void expect_right_at_every_step(MdRun& run, const std::function<void()>& expect, Index least_builds) {
  for (int step = 0; step < 40; ++step) {
    run.take_steps(1);
    expect();
  }
  EXPECT_GE(io::value_of(run.results(), "list_builds"), least_builds);
}

TEST_F(PairForces, NoPairIsMissedInAHotGas) {
  crystal({9, 7, 8}, {9, 7, 8}, 3, 1.5);
  in_every_context(mixture, {"system.temperature=60", "time.dt=0.002", "boundary.z='wall'"}, {"double"},
                   [](MdRun& run, const auto& expect) {
                     expect_right_at_every_step(
                         run, [&] { expect(lennard_jones(run, true)); }, 4);
                   });
}

// A thermostat heats the atoms from rest, faster than GPUs forecast their moves.
TEST_F(PairForces, NoPairIsMissedAsAtomsSpeedUp) {
  crystal({7, 6, 7}, {7, 6, 7}, 3, 1.5);
  in_every_context(mixture,
                   {"thermostat={type='langevin', temperature=0.01, end_temperature=300, ramp_steps=40, damping=0.02}",
                    "time.dt=0.001", "md.skin=0.2"},
                   {"double"}, [](MdRun& run, const auto& expect) {
                     expect_right_at_every_step(
                         run, [&] { expect(lennard_jones(run)); }, 4);
                   });
}

TEST_F(PairForces, NoPairIsMissedInAShrinkingBox) {
  crystal({8, 8, 8}, {8, 8, 8}, 3, 1.6);
  in_every_context(mixture, {"thermostat.temperature=0.2", "barostat={pressure=[0.3, 0.05, 0.2], damping=0.15}"},
                   {"double"}, [](MdRun& run, const auto& expect) {
                     expect_right_at_every_step(
                         run, [&] { expect(lennard_jones(run)); }, 3);
                     EXPECT_LT(run.box_length()[0], 7);
                   });
}

}  // namespace
}  // namespace a2::test
