// A checkpoint loads to the same bits on any ranks, under either cut and on either processor.
#include "solver/run/checkpoints/restore.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/errors.hpp"
#include "solver/method/gather_box.hpp"
#include "solver/run/folder/recorder.hpp"
#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/random_flow.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

constexpr std::string_view stored_channel = R"(
domain = { size = [6, 3, 2], cells = [9, 6, 26], stretch = 1.2 }
boundary = { z = "wall" }
flow = { viscosity = 0.002, bulk_velocity = 1 }
initial = { preset = "turbulent-channel" }
statistics = { every = 2 }
time = { steps = 99 }
)";

constexpr std::string_view stored_liquid = R"(
system = { lattice = "fcc", density = 0.8, cells = [4, 4, 4], temperature = 3 }
pair = { cutoff = 2.5, types = [{ type = 1, epsilon = 1.0, sigma = 1.0 }] }
thermostat = { temperature = 2 }
barostat = { pressure = 1, damping = 1 }
statistics = { every = 2 }
rdf = { every = 3 }
msd = { every = 3 }
time = { dt = 0.005, steps = 99 }
)";

void advance_to(method::Method& method, Index step) {
  while (method.step() < step) method.advance({step, run::Schedule::forever, false, false});
}

class Restoring : public OnDevice {
 protected:
  /// All of the state but what follows from the rest, or serves only the ranks that made it.
  static io::Tables state_of(const comm::ParallelContext& context, method::Method& method) {
    io::Tables state = method.state();
    std::erase_if(state, [](const auto& table) {
      return table.first.starts_with("trail.") || table.first.starts_with("bricks");
    });
    for (const io::DistributedArray& array : method.arrays()) {
      if (!array.is_exported || array.name == "force") continue;
      state[array.name] = method::gather_whole(context.ranks(), array);
    }
    return state;
  }

  void expect_the_same_state(std::string_view text, bool written_on_gpu, bool read_on_gpu) {
    const run::Case run_case = run::read_case("case.toml", text, {});
    const ScratchFolder own_folder;
    const Path folder = comm::Communicator::world().first_text(own_folder.path().string());
    io::Tables written;
    with_context({.ranks = 4, .on_gpu = written_on_gpu}, [&](comm::ParallelContext& context) {
      const auto method = run_case.problem->build(context);
      method->start();
      advance_to(*method, 13);
      run::Recorder recorder(context.ranks(), folder, run_case, *method, {}, log);
      recorder.write_checkpoint();
      recorder.finish();
      written = state_of(context, *method);
    });
    for (const int ranks : {1, 3, 8}) {
      with_context({.ranks = ranks, .on_gpu = read_on_gpu}, [&](comm::ParallelContext& context) {
        const auto method = run_case.problem->build(context);
        EXPECT_THAT(run::restore_newest(context.ranks(), folder, run_case, *method, log).value().kept,
                    testing::ElementsAre(13));
        const io::Tables loaded = state_of(context, *method);
        EXPECT_TRUE(context.rank() > 0 || loaded == written) << ranks << " ranks";
      });
    }
  }

  run::Log log{false};
};
const Suite restoring_suite("Restoring", {.ranks = 8});

TEST_F(Restoring, OnOtherRanksAndTheOtherDevice) {
  for (const std::string_view text : {stored_channel, stored_liquid}) {
    expect_the_same_state(text, false, tests_gpu());
    if (tests_gpu()) expect_the_same_state(text, true, false);
  }
}

/// A flow's fields, averages and clock.
io::Tables whole_state(const comm::ParallelContext& context, method::Method& method) {
  io::Tables state = method.state();
  for (const io::DistributedArray& array : method.arrays())
    state[array.name] = method::gather_whole(context.ranks(), array);
  return state;
}

TEST_F(Restoring, AnyFlowGoesOnBitForBitAndLoadsUnderAnyCut) {
  Dice dice(5);
  for (int trial = 0; trial < (tests_gpu() ? 4 : 16); ++trial) {
    RandomFlow set_up = RandomFlow::draw(dice, 5 * flow::thinnest_slab);
    set_up.cells[0] = 5 * flow::thinnest_block + dice.between(0, 5);
    const auto case_cut_in = [&](const char* axis) {
      return run::read_case(
          "case.toml", set_up.text(),
          {"time.steps=9", fmt::format(R"(domain.cut="{}")", axis),
           fmt::format(R"(flow.precision="{}")", trial % 2 == 0 ? "single" : "double"),
           fmt::format(R"(statistics={{every=1, over="{}"}})", std::array{"none", "x", "y"}[trial % 3])});
    };
    const auto draw_shape = [&] { return ContextShape{.ranks = dice.between(2, 5), .island = dice.between(1, 3)}; };
    const ContextShape shape = draw_shape();
    const run::Case run_case = case_cut_in(trial % 4 == 3 ? "z" : "x");
    SCOPED_TRACE(run_case.settings.as_toml() + testing::PrintToString(shape));
    const ScratchFolder own_folder;
    const Path folder = comm::Communicator::world().first_text(own_folder.path().string());

    io::Tables written;
    with_context(shape, [&](comm::ParallelContext& context) {
      const auto method = run_case.problem->build(context);
      method->start();
      advance_to(*method, 2);
      run::Recorder recorder(context.ranks(), folder, run_case, *method, {}, log);
      recorder.write_checkpoint();
      recorder.finish();
      written = whole_state(context, *method);
      advance_to(*method, 3);

      const auto resumed = run_case.problem->build(context);
      run::restore_newest(context.ranks(), folder, run_case, *resumed, log);
      advance_to(*resumed, 3);
      EXPECT_TRUE(whole_state(context, *resumed) == whole_state(context, *method));
    });
    for (const char* axis : {"x", "z"}) {
      const run::Case other_case = case_cut_in(axis);
      with_context(draw_shape(), [&](comm::ParallelContext& context) {
        const auto method = other_case.problem->build(context);
        run::restore_newest(context.ranks(), folder, other_case, *method, log);
        const io::Tables loaded = whole_state(context, *method);
        EXPECT_TRUE(context.rank() > 0 || loaded == written) << "cut in " << axis;
      });
    }
  }
}

TEST_F(Restoring, AStateThatIsNotFiniteIsNeverSaved) {
  with_context({}, [&](comm::ParallelContext& context) {
    const ScratchFolder folder;
    const run::Case run_case = run::read_case("case.toml", stored_channel, {});
    const auto method = run_case.problem->build(context);
    method->start();
    const io::DistributedArray pressure = method->arrays().back();
    pressure.put({7, 8}, std::vector<double>(io::row_size(pressure.shape), std::nan("")));
    run::Recorder recorder(context.ranks(), folder.path(), run_case, *method, {}, log);
    recorder.write_checkpoint();
    EXPECT_THAT([&] { recorder.finish(); },
                testing::ThrowsMessage<SimulationError>(testing::HasSubstr("not finite in p")));
    EXPECT_THAT(io::Checkpoint::all_in(folder.path()), testing::IsEmpty());
  });
}

}  // namespace
}  // namespace a2::test
