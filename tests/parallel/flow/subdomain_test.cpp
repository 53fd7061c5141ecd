// The work that each rank does on the host for its own subdomain, from the initial field to snapshots, does not depend
// on the decomposition.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "solver/flow/output/centred_fields.hpp"
#include "solver/flow/output/frozen_fields.hpp"
#include "solver/flow/stepping/blow_up.hpp"
#include "solver/method/gather_box.hpp"
#include "solver/run/folder/recorder.hpp"
#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/random_flow.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

class Subdomains : public OnDevice {
 protected:
  /// Two to five islands of one or two ranks, so the blocks may be uneven and their slabs need not line up.
  ContextShape draw_islands() { return {.ranks = dice.between(3, 5), .island = dice.between(1, 2)}; }

  RandomFlow draw_flow(const ContextShape& shape) {
    RandomFlow set_up = RandomFlow::draw(dice, flow::thinnest_slab * shape.island);
    set_up.cells[0] = flow::thinnest_block * shape.ranks + dice.between(0, 5);
    return set_up;
  }

  /// Expects the start of one CPU rank. Scalars are not projected, so theirs have the same bits.
  static void expect_the_same_start(const std::string& text, std::vector<std::string> overrides,
                                    const ContextShape& shape) {
    SCOPED_TRACE(text + testing::PrintToString(overrides) + testing::PrintToString(shape));
    std::vector<double> state;
    std::vector<double> scalar;
    with_context({.on_gpu = false}, [&](comm::ParallelContext& context) {
      Simulation flow(context, text, overrides);
      state = flow.state();
      scalar = flow.array("s0");
    });
    overrides.emplace_back(R"(domain.cut="x")");
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation flow(context, text, overrides);
      const std::vector<double> own_state = flow.state();
      const std::vector<double> own_scalar = flow.array("s0");
      if (context.rank() > 0) return;
      EXPECT_LT(largest_difference(own_state, state), 1e-12);
      EXPECT_TRUE(own_scalar == scalar);
    });
  }

  /// Leaves a checkpoint of a case's initial state in a folder, in blocks.
  static void store_start(const std::string& text, const Path& folder, const ContextShape& shape) {
    std::filesystem::create_directories(folder);
    const run::Case run_case = run::read_case("case.toml", text, {"time.steps=0", R"(domain.cut="x")"});
    with_context(shape, [&](comm::ParallelContext& context) {
      const auto method = run_case.problem->build(context);
      method->start();
      run::Log log(false);
      run::Recorder recorder(context.ranks(), folder, run_case, *method, {}, log);
      recorder.write_checkpoint();
      recorder.finish();
    });
  }

  Dice dice{4};
  int trials = tests_gpu() ? 3 : 24;
};
const Suite subdomains_suite("Subdomains", {.ranks = 5, .one_order = true});

TEST_F(Subdomains, ExpressionsThePresetAndNoiseGiveOneField) {
  for (int trial = 0; trial < trials / 2; ++trial) {
    const ContextShape shape = draw_islands();
    RandomFlow set_up = draw_flow(shape);
    set_up.scalars = 1;
    expect_the_same_start(set_up.text(), {"initial.noise=0.1", "scalar.s0.noise=0.2"}, shape);
  }
  RandomFlow channel{.cells = {23, 8, 9}, .stretch = 1.2, .holds_bulk_velocity = true};
  channel.faces[2] = {flow::FaceType::wall, flow::FaceType::wall};
  expect_the_same_start(channel.text(), {R"(initial={preset="turbulent-channel"})"}, {.ranks = 5, .island = 2});
}

TEST_F(Subdomains, AnEarlierRunOnAnyGridGivesOneField) {
  const ScratchFolder own_folder;
  const Path folder = comm::Communicator::world().first_text(own_folder.path().string());
  for (int trial = 0; trial < trials / 2; ++trial) {
    const ContextShape shape = draw_islands();
    RandomFlow set_up = draw_flow(shape);
    const Path earlier = folder / std::to_string(trial);
    store_start(set_up.text(), earlier, shape);

    const ContextShape other_shape = draw_islands();
    set_up.cells = {flow::thinnest_block * other_shape.ranks + dice.between(0, 20), dice.between(6, 9),
                    dice.between(6, 12)};
    set_up.scalars = 0;
    expect_the_same_start(
        set_up.text(),
        {fmt::format(R"(initial={{from="{}"}})", earlier.string()),
         fmt::format("domain.size=[{}, 1.3, 1.7]", 2.1 * dice.between(1, 3)), "scalar.s0={diffusivity=0.1}"},
        other_shape);
  }
}

TEST_F(Subdomains, AnEarlierRunThatVariesOnlyFromBlockToBlockHasNoSymmetryAlongX) {
  const ScratchFolder own_folder;
  const Path folder = comm::Communicator::world().first_text(own_folder.path().string());
  const std::string box = "domain = { size = [2, 1, 1], cells = [8, 1, 6] }\nflow.viscosity = 1e-6\n";
  for (const bool varies : {false, true}) {
    const Path earlier = folder / std::to_string(static_cast<int>(varies));
    store_start(box + (varies ? R"(initial.v = "x < 1 ? z + 1 : z + 2")" : R"(initial.v = "z + 1")"), earlier, {});
    const run::Case run_case = run::read_case(
        "case.toml", box, {"time.steps=0", R"(domain.cut="x")", fmt::format(R"(initial.from="{}")", earlier.string())});
    with_context({.ranks = 2, .island = 1}, [&](comm::ParallelContext& context) {
      const auto method = run_case.problem->build(context);
      method->start();
      EXPECT_THAT(method->warnings(), testing::Contains(testing::HasSubstr("varies along x")).Times(varies ? 0 : 1));
    });
  }
}

/// The velocity at the centres as [z][y][x][3], from the whole arrays of a checkpoint.
std::vector<double> means_of_faces(Simulation& flow) {
  const flow::Grid& grid = flow.grid();
  std::vector<double> centred(3 * grid.cells());
  Index stride = 1;
  for (int axis = 0; axis < 3; stride *= grid.axis(axis++).cells()) {
    const Index count = grid.axis(axis).cells();
    const std::vector<double> low = flow.transported(axis);
    const std::vector<double> open = flow.array(flow::face_name(axis, 1) + "_" + "uvw"[axis]);
    for (Index n = 0; n < grid.cells(); ++n) {
      const Index along = n / stride % count;
      double high = open.empty() ? 0 : open[n / (stride * count) * stride + n % stride];
      if (along + 1 < count || grid.axis(axis).periodic()) high = low[n + ((along + 1) % count - along) * stride];
      centred[3 * n + axis] = (low[n] + high) / 2;
    }
  }
  return centred;
}

TEST_F(Subdomains, AFrozenCopyKeepsTheStateAndCentresItAcrossCuts) {
  for (int trial = 0; trial < trials; ++trial) {
    const ContextShape shape = trial % 3 == 2 ? ContextShape{.ranks = 2} : draw_islands();
    const std::string text = draw_flow({.ranks = shape.ranks, .island = 2}).text();
    const bool is_single = trial % 2 == 0;
    SCOPED_TRACE(text + testing::PrintToString(shape));
    with_context(shape, [&](comm::ParallelContext& context) {
      Simulation flow(context, text,
                      {R"(domain.cut="x")", fmt::format(R"(flow.precision="{}")", is_single ? "single" : "double")});
      flow.take_steps(1);
      const std::vector<double> state = flow.state();
      const std::vector<double> centred = means_of_faces(flow);
      const flow::DistributedFields copy = flow::frozen(flow.solver().fields());
      std::vector<double> kept{flow.solver().clock().time};
      flow.take_steps(1);

      for (const io::DistributedArray& array : copy.all()) {
        EXPECT_EQ(array.precision, is_single ? io::Precision::single : io::Precision::full);
        std::ranges::copy(method::gather_whole(context.ranks(), array), std::back_inserter(kept));
      }
      EXPECT_TRUE(kept == state);
      EXPECT_EQ(largest_difference(method::gather_whole(context.ranks(), flow::centred_fields(copy).front()), centred),
                0);
    });
  }
}

TEST_F(Subdomains, AnInflowRegainsItsDigitsWhenARunResumesInDoublePrecision) {
  RandomFlow duct{.cells = {9, 4, 5}};
  duct.faces[0] = {flow::FaceType::inflow, flow::FaceType::outflow};
  with_context({.ranks = 2, .island = 1}, [&](comm::ParallelContext& context) {
    Simulation spin_up(context, duct.text(), {R"(domain.cut="x")", R"(flow.precision="single")"});
    spin_up.take_steps(1);
    Simulation resumed(context, duct.text(), spin_up, {R"(domain.cut="x")"});
    resumed.take_steps(1);
    EXPECT_GT(spin_up.largest_divergence(), 1e-8);
    EXPECT_LT(resumed.largest_divergence(), 1e-12);
  });
}

TEST_F(Subdomains, ABlowUpIsPlacedInTheWholeGrid) {
  io::CaseFile file("test.toml", R"(domain = { size = [1, 1, 1], cells = [16, 4, 7], cut = "x" }
                                    flow.viscosity = 1)",
                    {});
  const flow::FlowCase flow = flow::read_flow_case(file, 1);
  with_context({.ranks = 5, .island = 2}, [&](comm::ParallelContext& context) {
    const flow::FlowSolver solver(context, flow);
    const io::DistributedArray& v = solver.fields().velocity[1];
    io::for_each_piece(v.box, [&](Range rows, std::span<double> values) {
      // Of two equal peaks the first is named, though a later rank holds it.
      io::copy_overlap({{5, 6}, {2, 3}, {11, 12}}, std::array{-7.0}, v.box.with(0, rows), values);
      io::copy_overlap({{6, 7}, {0, 1}, {1, 2}}, std::array{7.0}, v.box.with(0, rows), values);
      v.put(rows, values);
    });
    EXPECT_THAT(flow::describe_blow_up(context, flow, solver), testing::HasSubstr("|v| reached 7 in cell (11, 2, 5)"));
  });
}

}  // namespace
}  // namespace a2::test
