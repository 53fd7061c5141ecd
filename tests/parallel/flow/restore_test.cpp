// A checkpoint loads to the same bits on any ranks and either processor.
#include "solver/run/checkpoints/restore.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/errors.hpp"
#include "solver/method/gather_box.hpp"
#include "solver/run/folder/recorder.hpp"
#include "tests/parallel/flow/simulation.hpp"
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

class Restoring : public OnDevice {
 protected:
  /// All of the state but what follows from the rest, or serves only the ranks that made it.
  static io::Tables state_of(const comm::ParallelContext& context, method::Method& method) {
    io::Tables state = method.state();
    std::erase_if(state, [](const auto& table) { return table.first.starts_with("trail."); });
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
      while (method->step() < 13) method->advance({13, run::Schedule::forever, false, false});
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
