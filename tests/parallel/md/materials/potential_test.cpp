// Every potential in a tilted box: its forces and pressure are the slopes of its energy, its shares of them add up, and
// its heat current is the rate at which energy moves.
#include <fmt/core.h>

#include "kernels/md/analysis/heat_current.hpp"
#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/output/stored_atoms.hpp"
#include "solver/md/protocol/protocol.hpp"
#include "tests/parallel/md/md_run.hpp"
#include "tests/support/materials.hpp"
#include "tests/support/mixture.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using Keys = std::vector<std::string>;

Keys joined(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

/// A run whose solver is in reach.
class TalliedRun {
 public:
  struct Atom {
    Xyz position, force;
    double kinetic_energy;
    md::Tally tally;
  };

  TalliedRun(comm::ParallelContext& context, const ScratchFolder& folder, std::string_view text, const Keys& keys)
      : md_(read(folder, text, keys)),
        solver_(context, md_),
        measurements_(context, md_),
        protocol_(md_, solver_, measurements_) {
    md::load_system(solver_, md_);
    protocol_.start();
    protocol_.complete_thermo();
  }

  void take_step() { protocol_.take_steps({protocol_.clock().step() + 1, run::Schedule::forever, true, false}); }
  double energy() const { return md::potential_energy(md_, solver_.controls()); }

  /// The energy, and then the six components of the virial.
  std::vector<double> totals() const {
    std::vector<double> all{energy()};
    for (int c = 0; c < 6; ++c) all.push_back(solver_.controls().virial(c));
    return all;
  }

  /// The atoms of all ranks, by rising id.
  std::vector<Atom> atoms(md::Partition partition) {
    Device& device = solver_.context().device();
    const md::Atoms& own = solver_.atoms();
    const std::vector tallies = download(device, solver_.tally(partition), own.count);
    const std::vector identities = download(device, own.columns.identity, own.count);
    const std::vector positions = download(device, own.columns.position, own.count);
    const std::vector velocities = download(device, own.columns.velocity, own.count);
    const std::vector forces = download(device, own.forces, own.count);
    struct Numbered {
      Index index;
      Atom atom;
    };
    std::vector<Numbered> mine;
    for (Index n = 0; n < own.count; ++n) {
      const double kinetic = md_.inertias()[identities[n].type] * dot(velocities[n], velocities[n]) / 2;
      mine.push_back({identities[n].index, {positions[n], forces[n], kinetic, tallies[n]}});
    }
    std::vector<Atom> all(md_.system.count());
    for (const auto& [index, atom] : solver_.context().ranks().all_gather_v<Numbered>(mine)) all[index] = atom;
    return all;
  }

  /// The sum of each atom's energy times its position, for atoms that lie around the origin.
  Xyz energy_moment() {
    Xyz moment{};
    for (const Atom& atom : atoms(md::Partition::for_heat))
      moment = moment + (atom.kinetic_energy + atom.tally[0]) * md_.system.box().minimum_image(atom.position);
    return moment;
  }

  Xyz energy_current() {
    const md::Tally* const tallies = solver_.tally(md::Partition::for_heat);
    Xyz current{};
    for (int type = 0; type < md_.system.cell.types; ++type)
      current = current + solver_.total(md::SumHeatCurrent{solver_.atoms(), tallies, type}).energy_current;
    return current;
  }

  double dt() const { return md_.stages.front().dt; }

 private:
  static md::MdCase read(const ScratchFolder& folder, std::string_view text, const Keys& keys) {
    io::CaseFile file(folder.path() / "case.toml", text, keys);
    md::MdCase md = md::read_md_case(file);
    file.has("time.steps");
    file.finish();
    return md;
  }

  md::MdCase md_;
  md::MdSolver solver_;
  md::Measurements measurements_;
  md::Protocol protocol_;
};

double relative_rms_difference(std::span<const double> found, std::span<const double> expected) {
  double squared_error = 0;
  double squared_size = 0;
  for (std::size_t n = 0; n < expected.size(); ++n) {
    squared_error += std::pow(found[n] - expected[n], 2);
    squared_size += std::pow(expected[n], 2);
  }
  return std::sqrt(squared_error / squared_size);
}

class Materials : public MdTest {
 protected:
  /// The slope of the energy as `change(compound, h)` grows from h = 0.
  double slope(const Compound& compound, const Keys& keys, const std::function<void(Compound&, double)>& change) const {
    constexpr double h = 1e-6;
    double difference = 0;
    for (const double sign : {-1, 1}) {
      Compound changed = compound;
      change(changed, sign * h);
      changed.write(folder_.path());
      with_run<TalliedRun>({}, Compound::case_text, keys, [&](TalliedRun& run) { difference += sign * run.energy(); });
    }
    return difference / (2 * h);
  }

  void expect_slopes(const Compound& compound, const Keys& keys, const std::vector<int>& strains) const {
    compound.write(folder_.path());
    const std::vector<double> direction = Dice(2).reals(3 * compound.atoms.size());
    const auto along = [&](std::size_t n) { return Xyz{direction[3 * n], direction[3 * n + 1], direction[3 * n + 2]}; };
    double work = 0;
    std::vector<double> totals;
    with_run<TalliedRun>({}, Compound::case_text, keys, [&](TalliedRun& run) {
      const std::vector atoms = run.atoms(md::Partition::equal);
      for (std::size_t n = 0; n < atoms.size(); ++n) work += dot(atoms[n].force, along(n));
      totals = run.totals();
    });
    const auto displace = [&](Compound& changed, double h) {
      for (std::size_t n = 0; n < changed.atoms.size(); ++n)
        changed.atoms[n].position = changed.atoms[n].position + h * along(n);
    };
    EXPECT_NEAR(slope(compound, keys, displace) / work, -1, 1e-6);
    for (const int c : strains) {
      const auto strain = [c](Compound& changed, double h) {
        md::UpperTriangular stretch = md::UpperTriangular::identity();
        stretch[c] += h;
        changed.deform(stretch);
      };
      EXPECT_NEAR(-slope(compound, keys, strain), totals[1 + c], 1e-6 * std::abs(totals[1])) << "component " << c;
    }
  }

  /// Expects every context to have the forces and tallies of one CPU rank, and the tallies to add up. A GPU chooses its
  /// own PME grid, and may differ by the error `of_grid`.
  void expect_one_answer(std::string_view text, const Keys& keys, double of_grid) const {
    std::array<std::vector<double>, 3> expected;
    const auto answer = [](TalliedRun& run) {
      std::array<std::vector<double>, 3> parts{run.totals()};
      for (const md::Partition partition : {md::Partition::equal, md::Partition::for_heat}) {
        md::Tally sum{};
        for (const TalliedRun::Atom& atom : run.atoms(partition)) {
          parts[1].insert(parts[1].end(), atom.force.begin(), atom.force.end());
          parts[2].insert(parts[2].end(), atom.tally.begin(), atom.tally.end());
          md::add_weighted(sum, 1.0, atom.tally);
        }
        const md::Tensor<double> virial = md::virial_in(sum);
        const std::array added{sum[0], virial[0], virial[1], virial[2], virial[3], virial[4], virial[5]};
        EXPECT_LT(relative_rms_difference(added, run.totals()), 2e-5);
      }
      return parts;
    };
    with_run<TalliedRun>({.on_gpu = false}, text, keys, [&](TalliedRun& run) { expected = answer(run); });
    for (const ContextShape& shape : {ContextShape{.ranks = 1}, {.ranks = 3, .island = 1}, {.ranks = 8, .island = 4}}) {
      const bool is_mixed = shape.ranks == 1 || (shape.ranks == 3 && !tests_gpu());
      with_run<TalliedRun>(shape, text, joined(keys, {is_mixed ? "md.precision='mixed'" : "md.precision='double'"}),
                           [&](TalliedRun& run) {
                             const std::array found = answer(run);
                             for (std::size_t n = 0; n < found.size() && !expected[n].empty(); ++n) {
                               EXPECT_LT(relative_rms_difference(found[n], expected[n]),
                                         std::max(is_mixed ? 2e-5 : 1e-10, tests_gpu() ? of_grid : 0))
                                   << shape << ", part " << n;
                             }
                           });
    }
  }

  void expect_energy_current(std::string_view text, const Keys& keys) const {
    with_run<TalliedRun>({}, text, keys, [](TalliedRun& run) {
      run.take_step();
      const Xyz before = run.energy_moment();
      run.take_step();
      const Xyz current = run.energy_current();
      run.take_step();
      EXPECT_LT(relative_rms_difference(current, 0.5 / run.dt() * (run.energy_moment() - before)), 1e-5);
    });
  }
};

using EnergySlopes = Materials;
const Suite energy_slopes_suite("EnergySlopes", {.devices = Devices::cpu});
using Tallies = Materials;
const Suite tallies_suite("Tallies", {.ranks = 8});

const Keys surfaces{"boundary.z='wall'", "wall.z_low={style='lj93', epsilon=0.3, sigma=3, cutoff=7}",
                    "wall.z_high={style='lj126', epsilon=0.2, sigma=3.3, cutoff=7, group='light'}",
                    "indenter={centre=[0.5, 3, 11], radius=5, k=0.4}", "group.light.types=[1]"};

TEST_F(EnergySlopes, AreTheForcesAndTheVirial) {
  for (auto [name, keys] : Compound::potentials) {
    SCOPED_TRACE(name);
    if (name == "charges" || name == "slab") keys.emplace_back("coulomb.accuracy=1e-9");
    expect_slopes(Compound({4, 4, 4}, name == "slab"), keys,
                  name == "slab" ? std::vector{0, 1, 2, 3} : std::vector{0, 1, 2, 3, 4, 5});
  }
}

TEST_F(EnergySlopes, AreTheForcesOfWallsAndAnIndenter) {
  expect_slopes(Compound({4, 4, 4}, true), joined(Compound::potentials.at("sw"), surfaces), {});
}

TEST_F(EnergySlopes, TheHeatCurrentIsTheRateAtWhichEnergyMoves) {
  Compound cluster({4, 4, 2});
  cluster.box = {{-30, -30, -30}, {30, 30, 30}};
  cluster.write(folder_.path());
  for (const char* name : {"sw", "tersoff", "eam", "formula"}) {
    SCOPED_TRACE(name);
    expect_energy_current(Compound::case_text, joined(Compound::potentials.at(name), {"time.dt=1e-5"}));
  }

  Mixture molecules({2, 2, 3}, 4);
  molecules.box = {80, 80, 80};
  molecules.write(folder_.path() / "atoms.data");
  const Keys warm{"coulomb={style='none'}", "special_bonds={lj=[0, 0, 0.5]}", "system.temperature=300", "time.dt=1e-3"};
  expect_energy_current(Mixture::case_text, warm);
  expect_energy_current(Mixture::case_text, joined(warm, {"constraints.hydrogen_bonds=true"}));
}

TEST_F(Tallies, OfEachPotentialAreTheSameInEveryContext) {
  for (const auto& [name, keys] : Compound::potentials) {
    SCOPED_TRACE(name);
    Compound({6, 4, 4}, name == "slab").write(folder_.path());
    const bool has_grid = name == "charges" || name == "slab";
    expect_one_answer(Compound::case_text, name == "slab" ? joined(keys, surfaces) : keys, has_grid ? 2e-3 : 0);
  }
}

TEST_F(Tallies, OfMoleculesAreTheSameInEveryContext) {
  Mixture({3, 3, 3}, 4).write(folder_.path() / "atoms.data");
  expect_one_answer(Mixture::case_text, {"system.temperature=300", "constraints.hydrogen_bonds=true"}, 2e-3);
}

}  // namespace
}  // namespace a2::test
