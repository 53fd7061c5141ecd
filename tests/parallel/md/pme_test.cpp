// PME's energy, virial and forces against a direct Ewald sum, and against the slopes of its own energy.
#include "solver/md/pme/pme.hpp"

#include <gmock/gmock.h>

#include "kernels/device/combine.hpp"
#include "kernels/md/pme/b_splines.hpp"
#include "solver/md/domain/domain.hpp"
#include "tests/parallel/contexts.hpp"
#include "tests/parallel/md/ewald_sum.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using PmeSums = OnDevice;
const Suite pme_sums_suite("PmeSums", {.ranks = 8});

/// The energy, virial and forces of all ranks together.
struct PmeResult {
  md::EnergyAndVirial sums{};
  std::vector<Xyz> forces;

  friend bool operator==(const PmeResult& a, const PmeResult& b) {
    return as_doubles(a.sums) == as_doubles(b.sums) && a.forces == b.forces;
  }
};

/// A `Pme`, with atoms dealt to their bricks.
class PmeRun {
 public:
  PmeRun(comm::ParallelContext& context, const md::Ewald& ewald, bool is_mixed)
      : context_(context),
        device_(context.device()),
        controls_(device_, "the controls", 1),
        pme_(md::make_pme(context, ewald, is_mixed, controls_.data())) {}

  PmeRun& lay_out(const Charges& charges, double margin = 1) {
    const md::Bricks bricks{charges.box, md::choose_bricks(context_.size(), charges.box.lengths())};
    own_.clear();
    std::vector<md::Identity> identities;
    for (unsigned n = 0; n < charges.values.size(); ++n) {
      if (bricks.owner_of(charges.positions[n]) != context_.rank()) continue;
      own_.push_back(n);
      identities.push_back({n, 0, n, {}});
    }
    identities_ = {device_, "identities", identities};
    charges_ = {device_, "charges", charges.values};
    positions_ = {device_, "positions", std::ssize(own_)};
    forces_ = {device_, "forces", std::ssize(own_)};
    md::Atoms atoms{
        static_cast<int>(own_.size()), {}, forces_.data(), nullptr, nullptr, charges_.data(), nullptr, true, {}};
    atoms.columns.position = positions_.data();
    atoms.columns.identity = identities_.data();
    pme_->lay_out(atoms, bricks, margin);
    return *this;
  }

  /// Solves with the atoms and the box as they are now. Every force starts as `earlier`.
  PmeResult solve(const Charges& charges, bool is_stale = false, const Xyz& earlier = {}) {
    md::MdControls controls{};
    controls.extended.box = charges.box;
    controls.displacement.is_stale = is_stale;
    controls.energies.pme = {99,
                             {99, 99, 99, 99, 99, 99}};  // As the last sum over ranks leaves something on every rank.
    std::vector<Xyz> positions(own_.size());
    std::ranges::transform(own_, positions.begin(), [&](Index n) { return charges.positions[n]; });
    const std::vector<Xyz> forces(own_.size(), earlier);
    device_.copy(controls_.data(), &controls, sizeof(controls));
    if (!own_.empty()) device_.copy(positions_.data(), positions.data(), positions_.bytes());
    for (const md::Thermo thermo : {md::Thermo::skipped, md::Thermo::summed}) {  // With no wait between, as in a run.
      pme_->solve(thermo);
      if (!own_.empty()) device_.copy(forces_.data(), forces.data(), forces_.bytes());
      pme_->add_forces();
    }

    PmeResult result{{}, std::vector<Xyz>(charges.values.size())};
    for (const md::EnergyAndVirial& part :
         context_.ranks().all_gather(download(device_, controls_.data(), 1)[0].energies.pme)) {
      result.sums.energy += part.energy;
      std::ranges::transform(result.sums.virial, part.virial, result.sums.virial.begin(), std::plus());
    }
    const std::vector<Index> atoms = context_.ranks().all_gather_v<Index>(own_);
    const std::vector<Xyz> all = context_.ranks().all_gather_v<Xyz>(download(device_, forces_.data(), forces_.size()));
    for (std::size_t n = 0; n < atoms.size(); ++n) result.forces[atoms[n]] = all[n];
    return result;
  }

 private:
  comm::ParallelContext& context_;
  Device& device_;
  std::vector<Index> own_;
  Buffer<md::MdControls> controls_;
  Buffer<Xyz> positions_, forces_;
  Buffer<md::Identity> identities_;
  Buffer<double> charges_;
  std::unique_ptr<md::Pme> pme_;
};

PmeResult solve_once(comm::ParallelContext& context, const md::Ewald& ewald, const Charges& charges,
                     bool is_mixed = false) {
  return PmeRun(context, ewald, is_mixed).lay_out(charges).solve(charges);
}

/// A cell with unequal sides and a net charge.
Charges charged_cell() {
  Charges charges = random_charges({11, 13, 15}, 101, 1);
  charges.values[0] += 3;
  return charges;
}

/// Stretches the box, and the atoms with it.
Charges stretched(Charges charges, const Xyz& scale) {
  const md::Box before = charges.box;
  charges.box = charges.box.deformed({scale, {}});
  for (Xyz& position : charges.positions) position = charges.box.position_at(before.fractions(position));
  return charges;
}

constexpr md::Ewald fine{0.35, {24, 28, 30}, 12, 0};  // Good to about 1e-10.
constexpr md::Ewald coarse{0.35, {12, 10, 6}, 5, 0};  // Under 8 planes, and local grids longer than the box.

/// Compares two results. Energies are near 1 and forces near 0.1.
void expect_near(const PmeResult& result, const PmeResult& expected, double tolerance) {
  EXPECT_THAT(as_doubles(result.sums),
              testing::Pointwise(testing::DoubleNear(100 * tolerance), as_doubles(expected.sums)));
  EXPECT_LT(rms_difference(result.forces, expected.forces), tolerance);
}

/// The direct Ewald sum. Its virial is minus the slope of the energy under strain, by a difference good to 1e-9.
PmeResult direct_sum(const Charges& charges, double splitting) {
  const WaveSum sum = sum_waves(charges, splitting);
  PmeResult result{{sum.energy, {}}, sum.forces};
  for (int component = 0; component < 6; ++component) {
    const auto energy_at = [&](double amount) {
      md::Tensor<double> strain{};
      strain[component] = amount;
      return sum_waves(charges, splitting, strain).energy;
    };
    result.sums.virial[component] = (energy_at(-1e-5) - energy_at(1e-5)) / 2e-5;
  }
  return result;
}

TEST_F(PmeSums, MatchTheDirectSumInAChargedCell) {
  with_context({}, [](comm::ParallelContext& context) {
    const Charges charges = charged_cell();
    const PmeResult exact = direct_sum(charges, fine.splitting);
    expect_near(solve_once(context, fine, charges), exact, 1e-9);
    expect_near(solve_once(context, fine, charges, true), exact, 5e-7);
  });
}

TEST_F(PmeSums, GiveALoneChargeTheEnergyOfItsLattice) {
  with_context({}, [](comm::ParallelContext& context) {
    constexpr double madelung = -2.837297479481;          // Of a simple cubic lattice in a uniform background.
    constexpr md::Ewald ewald{0.5, {32, 32, 32}, 12, 0};  // The screened images add 4e-13.
    const Charges lone{{{}, {10, 10, 10}, {true, true, true}}, {{1.2, 3.4, 5.6}}, {1}};
    const double in_own_field = ewald.splitting / std::sqrt(std::numbers::pi);
    EXPECT_NEAR(solve_once(context, ewald, lone).sums.energy - in_own_field, madelung / 20, 1e-9);
  });
}

TEST_F(PmeSums, HaveForcesAndVirialThatAreTheSlopesOfTheirOwnEnergy) {
  // A coarse grid is far from the true sum, so only exact differentiation passes.
  with_context({}, [](comm::ParallelContext& context) {
    constexpr double step = 1e-5;
    const Charges charges = charged_cell();
    for (const int order : md::spline_orders) {
      SCOPED_TRACE(order);
      PmeRun run(context, {coarse.splitting, coarse.points, order, 0}, false);
      const PmeResult result = run.lay_out(charges).solve(charges);
      for (int axis = 0; axis < 3; ++axis) {
        const auto moved = [&](double by) {
          Charges changed = charges;
          changed.positions[order][axis] += by;
          return run.solve(changed).sums.energy;
        };
        const auto strained = [&](double by) {
          Xyz scale{1, 1, 1};
          scale[axis] += by;
          return run.solve(stretched(charges, scale)).sums.energy;
        };
        EXPECT_NEAR(result.forces[order][axis], (moved(-step) - moved(step)) / (2 * step), 1e-8);
        EXPECT_NEAR(result.sums.virial[axis], (strained(-step) - strained(step)) / (2 * step), 1e-7);
      }
      expect_near(solve_once(context, {coarse.splitting, coarse.points, order, 0}, charges, true), result, 2e-6);
    }
  });
}

TEST_F(PmeSums, FollowTheBoxAndAtomsThatLeaveTheirBricks) {
  const Charges listed = charged_cell();
  Charges moved = listed;
  Dice dice(2);
  for (Xyz& position : moved.positions) {
    for (double& x : position) x += dice.between(0, 1) == 0 ? -2.5 : 2.5;
  }
  moved = stretched(moved, {1.04, 0.97, 1.02});
  with_context({.ranks = 3}, [&](comm::ParallelContext& context) {
    PmeRun run(context, fine, false);
    run.lay_out(listed, 0).solve(listed);  // The local grids will have to grow.
    expect_near(run.lay_out(listed, 2.5).solve(moved), direct_sum(moved, fine.splitting), 1e-9);
  });
}

TEST_F(PmeSums, AgreeOnAnyRanksAndRepeatToTheBit) {
  Charges charges = charged_cell();
  for (Xyz& position : charges.positions) position[2] = 20 + (position[2] - 20) * 0.6;  // Some bricks are empty.
  std::vector<ContextShape> shapes = context_shapes();
  shapes.insert(shapes.end(), {{.ranks = 3}, {.ranks = 8}, {.ranks = 8, .island = 3}});
  PmeResult alone;
  with_context({.on_gpu = false},
               [&](comm::ParallelContext& context) { alone = solve_once(context, coarse, charges); });
  for (const ContextShape& shape : shapes) {
    SCOPED_TRACE(shape);
    with_context(shape, [&](comm::ParallelContext& context) {
      for (const bool is_mixed : {false, true}) {
        PmeRun run(context, coarse, is_mixed);
        const PmeResult fresh = run.lay_out(charges).solve(charges);
        if (context.rank() == 0) expect_near(fresh, alone, is_mixed ? 5e-7 : 1e-13);

        // A resumed run has not seen the earlier boxes and margins.
        const Charges other = stretched(charges, {1.3, 1.3, 1.3});
        PmeRun old(context, coarse, is_mixed);
        old.lay_out(other, 4).solve(other);
        EXPECT_EQ(old.lay_out(charges).solve(charges), fresh);
      }
    });
  }
}

TEST_F(PmeSums, AddToTheForcesUnlessTheListsAreStale) {
  with_context({.ranks = 2}, [](comm::ParallelContext& context) {
    const Charges charges = charged_cell();
    Charges lost = charges;
    lost.positions[0][0] = std::nan("");
    lost.box = lost.box.deformed({{1, std::nan(""), 1}, {}});
    lost.positions[1][2] = 1e30;
    const Xyz earlier{1, 2, 3};
    PmeRun run(context, coarse, true);
    const PmeResult before = run.lay_out(charges).solve(charges);
    EXPECT_THAT(run.solve(lost, true, earlier).forces, testing::Each(earlier));
    EXPECT_EQ(run.solve(charges), before);
    EXPECT_NEAR(run.solve(charges, false, earlier).forces[5][1], earlier[1] + before.forces[5][1], 1e-15);
  });
}

TEST_F(PmeSums, NeverGiveAQuietlyWrongForce) {
  with_context({}, [](comm::ParallelContext& context) {
    Charges charges = charged_cell();
    PmeRun run(context, coarse, true);
    run.lay_out(charges);
    charges.positions[7][1] += 1000;
    EXPECT_TRUE(std::isnan(run.solve(charges).forces[7][1])) << "beyond the margin";
    if (!context.device().is_gpu()) return;
    const Charges heap{charges.box, std::vector(300, charges.positions[0]), std::vector(300, 1.0)};
    EXPECT_TRUE(std::isnan(solve_once(context, coarse, heap, true).forces[0][0])) << "too much for the fixed point";
  });
}

struct AccuracyCase {
  const char* name;
  Charges charges;
  double cutoff;
  double least_share;  ///< The share of the estimate that the true error must reach.
};

TEST_F(PmeSums, KeepTheAccuracyThatWasAskedFor) {
  // Molecules are neutral, so their errors partly cancel.
  const std::vector<AccuracyCase> cases{{"water", water(6, 3), 9, 0.4},
                                        {"random charges", random_charges({15, 18, 24}, 600, 4), 7, 0.85},
                                        {"dilute charges", random_charges({50, 50, 50}, 600, 5), 18, 0.8}};
  with_context({}, [&](comm::ParallelContext& context) {
    for (const auto& [name, charges, cutoff, least_share] : cases) {
      for (const double accuracy : {1e-3, 1e-4, 1e-5, 1e-7, 1e-9}) {
        SCOPED_TRACE(testing::Message() << name << " to " << accuracy);
        const md::Ewald ewald = md::choose_ewald(charges.box, static_cast<double>(charges.values.size()),
                                                 charges.sum_of_powers(2), cutoff, accuracy, charges.sum_of_powers(4));
        std::vector<Xyz> exact = sum_waves(charges, ewald.splitting).forces;
        const std::vector<Xyz> missed = forces_beyond(charges, ewald.splitting, cutoff);
        for (std::size_t n = 0; n < exact.size(); ++n)
          std::ranges::transform(exact[n], missed[n], exact[n].begin(), std::plus());
        const double error = rms_difference(solve_once(context, ewald, charges, accuracy > 5e-6).forces, exact);
        EXPECT_LT(error, accuracy);
        EXPECT_LT(error, 1.1 * ewald.error);
        EXPECT_GT(error, least_share * ewald.error);
      }
    }
  });
}

}  // namespace
}  // namespace a2::test
