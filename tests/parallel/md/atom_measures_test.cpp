// Each atom's energy and stress, from the device to its own row of every trajectory.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/ticker.hpp"
#include "io/files/line_reader.hpp"
#include "solver/md/output/md_output.hpp"
#include "tests/parallel/md/md_run.hpp"
#include "tests/support/suites.hpp"

namespace a2::test {
namespace {

constexpr int measures_of_an_atom = 7;

/// Measures that count up through the atoms in the order of their ids, so that a misplaced one gives itself away.
Buffer<md::AtomMeasures> counting_measures(Device& device, const md::Atoms& atoms) {
  std::vector<md::AtomMeasures> measures;
  for (const md::Identity& identity : download(device, atoms.columns.identity, atoms.count)) {
    const auto first = static_cast<double>(measures_of_an_atom * identity.index);
    measures.push_back({first, {first + 1, first + 2, first + 3, first + 4, first + 5, first + 6}});
  }
  return {device, "measures", measures};
}

void expect_counting_measures(const Path& folder, Index atoms) {
  const io::Hdf5File h5md(folder / "trajectory.h5md", io::Hdf5File::Mode::read);
  const std::vector<double> energies = h5md.read_array("particles/trajectory/potential_energy/value");
  const std::vector<double> stresses = h5md.read_array("particles/trajectory/stress/value");
  ASSERT_EQ(energies.size(), atoms);
  for (Index n = 0; n < atoms; ++n) {
    ASSERT_EQ(energies[n], measures_of_an_atom * n);
    for (int part = 0; part < 6; ++part) ASSERT_EQ(stresses.at(6 * n + part), energies[n] + 1 + part);
  }
  for (const auto& [name, header_lines] : {std::pair{"trajectory.lammpsdump", 9}, {"trajectory.extxyz", 2}}) {
    Index count = 0;
    for (io::LineReader lines(folder / name); lines.next();) {
      if (lines.line() <= header_lines) continue;
      for (const std::string_view word : lines.words().last(measures_of_an_atom))
        ASSERT_EQ(io::to_integer(word), count++) << name;
    }
    EXPECT_EQ(count, measures_of_an_atom * atoms) << name;
  }
}

using MeasuredFrames = OnDevice;
const Suite measured_frames_suite("MeasuredFrames", {.ranks = 3});

TEST_F(MeasuredFrames, HoldEachAtomsEnergyAndStressInItsOwnRow) {
  // On CPUs, the frame has two chunks.
  const std::string text = fmt::format(R"(
      system = {{ lattice = "fcc", density = 0.8, cells = [{0}, {0}, {0}] }}
      pair = {{ cutoff = 1.5, types = [{{ type = 1, epsilon = 1, sigma = 1 }}] }}
      time.dt = 0.001
      output = {{ trajectory_every = 1, trajectory_format = ["h5md", "dump", "xyz"], per_atom = ["energy", "stress"] }})",
                                       tests_gpu() ? 4 : 13);
  io::CaseFile file("case.toml", text);
  const md::MdCase md = md::read_md_case(file);
  file.finish();
  for (const int ranks : {1, 3}) {
    with_context({.ranks = ranks}, [&](comm::ParallelContext& context) {
      const ScratchFolder scratch;
      const Path folder = context.ranks().first_text(scratch.path().string());
      md::MdSolver solver(context, md);
      md::load_system(solver, md);
      md::MdOutput output(context, md);
      output.open(folder);
      io::AsyncWriter writer(folder, std::nullopt);
      output.write_frame(solver, counting_measures(context.device(), solver.atoms()).data(), 0, 0, writer);
      output.sync(writer);
      while (writer.is_busy()) sleep_for(1e-3);
      EXPECT_EQ(writer.failure(), "");
      if (context.ranks().is_root()) expect_counting_measures(folder, md.system.count());
    });
  }
}

}  // namespace
}  // namespace a2::test
