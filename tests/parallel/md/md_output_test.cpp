// The files that the ranks' writers make together, against the atoms that went in.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

#include "base/ticker.hpp"
#include "solver/method/gather_box.hpp"
#include "tests/parallel/md/md_run.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/suites.hpp"

namespace a2::test {
namespace {

/// A started run of atoms whose ids bear no relation to their places, so that every rank has some for every other.
class ScatteredAtoms {
 public:
  ScatteredAtoms(comm::ParallelContext& context, int side, const std::string& format)
      : folder(context.ranks().first_text(scratch_.path().string())), atoms(Index{side} * side * side) {
    std::vector<int> sites(atoms.size());
    std::iota(sites.begin(), sites.end(), 0);
    std::ranges::shuffle(sites, std::mt19937(side));
    for (int n = 0; n < std::ssize(atoms); ++n) {
      const std::array site{sites[n] % side, sites[n] / side % side, sites[n] / side / side};
      atoms[n] = {3 * n + 2,
                  1 + n % 2,
                  {n % 5 - 2, 0, n},
                  {site[0] + 0.1, site[1] + 0.3, site[2] + 0.7},
                  {n / 3.0, -1.0 - n, 0.1}};
      for (double& v : atoms[n].velocity) v *= 1e-5;
    }
    const auto length = static_cast<double>(side);
    write_data_file(scratch_.path() / "in.data", {{}, {length, length, length}}, atoms, std::array{1.0, 2.0});
    case_ = run::read_case(scratch_.path() / "case.toml", R"(
        md.units = "lj"
        system.data_file = "in.data"
        pair = { cutoff = 1.2, types = [{ type = 1, epsilon = 1, sigma = 0.9 }, { type = 2, epsilon = 1, sigma = 0.8 }] }
        time = { dt = 0.001, steps = 1 }
        output.trajectory_every = 1)",
                           {fmt::format("output.trajectory_format='{}'", format)});
    method = case_.problem->build(context);
    method->start();
  }

  template <class Number, class Vector>
  std::vector<double> all(Vector io::AtomRecord::*member) const {
    std::vector<double> values;
    for (const io::AtomRecord& atom : atoms) {
      for (const auto value : atom.*member) values.push_back(static_cast<Number>(value));
    }
    return values;
  }

 private:
  ScratchFolder scratch_;
  run::Case case_;

 public:
  Path folder;  ///< The root's, on every rank.
  std::vector<io::AtomRecord> atoms;
  std::unique_ptr<method::Method> method;
};

void wait_for(const io::AsyncWriter& writer) {
  while (writer.is_busy()) sleep_for(1e-3);
}

void expect_in_h5md(const ScatteredAtoms& run) {
  const io::Hdf5File file(run.folder / "trajectory.h5md", io::Hdf5File::Mode::read);
  const auto stored = [&](const std::string& name) { return file.read_array("particles/trajectory/" + name); };
  EXPECT_TRUE(stored("position/value") == run.all<float>(&io::AtomRecord::position));
  EXPECT_TRUE(stored("velocity/value") == run.all<float>(&io::AtomRecord::velocity));
  EXPECT_TRUE(stored("image/value") == run.all<int>(&io::AtomRecord::image));
  EXPECT_EQ(stored("id").back(), run.atoms.back().id);
}

void expect_in_text_files(const ScatteredAtoms& run, bool has_dump) {
  std::string dump = "vx vy vz\n";
  std::string positions = "\nAtoms # atomic\n\n";
  std::string velocities = "\nVelocities\n\n";
  for (const auto& [id, type, image, position, velocity] : run.atoms) {
    const std::string line = fmt::format("{} {} {} {}", id, type, fmt::join(position, " "), fmt::join(image, " "));
    dump += fmt::format("{} {}\n", line, fmt::join(velocity, " "));
    positions += line + '\n';
    velocities += fmt::format("{} {}\n", id, fmt::join(velocity, " "));
  }
  EXPECT_TRUE(io::read_file(run.folder / "final.data").ends_with(positions + velocities));
  EXPECT_TRUE(!has_dump || io::read_file(run.folder / "trajectory.lammpsdump").ends_with(dump));
}

using MdFiles = OnDevice;
const Suite md_files_suite("MdFiles", {.ranks = 8});

TEST_F(MdFiles, HoldEveryAtomInTheOrderOfIdsWhicheverRanksWrite) {
  // On CPUs, up to five rounds of pieces that do not line up with the chunks, and several batches of a checkpoint.
  for (const int side : {3, tests_gpu() ? 7 : 33}) {
    for (const ContextShape& shape : md_context_shapes()) {
      for (const std::string format : {"h5md", "both"}) {
        SCOPED_TRACE(testing::Message() << shape << ", " << side << " a side, " << format);
        with_context(shape, [&](comm::ParallelContext& context) {
          const ScatteredAtoms run(context, side, format);
          run.method->open_output(run.folder);
          io::AsyncWriter writer(run.folder, std::nullopt);
          run.method->write_snapshot(writer);
          run.method->sync_output(writer);
          const std::vector<io::DistributedArray> arrays = run.method->frozen_arrays(writer);
          run.method->write_results(writer);
          wait_for(writer);
          EXPECT_EQ(writer.failure(), "");
          const auto velocities = std::ranges::find(arrays, "velocity", &io::DistributedArray::name);
          EXPECT_TRUE(method::gather_whole(context.ranks(), *velocities) == run.all<double>(&io::AtomRecord::velocity));
          if (!context.ranks().is_root()) return;
          expect_in_h5md(run);
          expect_in_text_files(run, format == "both");
        });
      }
    }
  }
}

TEST_F(MdFiles, ShowTheStepOfTheirCopyHoweverLateTheyAreWritten) {
  with_context({.ranks = 3}, [&](comm::ParallelContext& context) {
    const ScatteredAtoms run(context, 7, "h5md");
    run.method->open_output(run.folder);
    std::atomic<bool> is_held = true;
    io::AsyncWriter writer(run.folder, std::nullopt);
    writer.write([&] { is_held.wait(true); });
    run.method->write_snapshot(writer);
    run.method->sync_output(writer);
    const std::vector<io::DistributedArray> arrays = run.method->frozen_arrays(writer);
    run.method->advance({5, run::Schedule::forever, true, false});
    is_held = false;
    is_held.notify_all();
    wait_for(writer);
    const auto positions = std::ranges::find(arrays, "position", &io::DistributedArray::name);
    EXPECT_EQ(method::gather_whole(context.ranks(), *positions), run.all<double>(&io::AtomRecord::position));
    if (context.ranks().is_root()) expect_in_h5md(run);
  });
}

TEST_F(MdFiles, AFailureOnOneRankStopsEveryWriterWithItsCause) {
  if (tests_gpu()) GTEST_SKIP() << "This logic is the host's";
  for (const bool is_before_frame : {true, false}) {
    for (const std::string format : {"h5md", "dump"}) {
      with_context({.ranks = 3}, [&](comm::ParallelContext& context) {
        const ScatteredAtoms run(context, 7, format);
        const bool fails = context.rank() == 1;
        run.method->open_output(fails && !is_before_frame ? run.folder / "lost" : run.folder);
        io::AsyncWriter writer(run.folder, std::nullopt);
        if (fails && is_before_frame) writer.write([] { throw std::runtime_error("the disk is lost"); });
        run.method->write_snapshot(writer);
        run.method->sync_output(writer);
        run.method->write_results(writer);
        wait_for(writer);
        EXPECT_THAT(writer.failure(), testing::HasSubstr("lost"));
        EXPECT_TRUE(writer.written().empty());
        EXPECT_FALSE(std::filesystem::exists(run.folder / "final.data"));
        context.ranks().barrier();
      });
    }
  }
}

}  // namespace
}  // namespace a2::test
