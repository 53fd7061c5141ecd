#include "io/atoms/trajectory.hpp"

#include <gmock/gmock.h>

#include "io/hdf5/hdf5_file.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::ElementsAre;

constexpr io::BoxRecord box{{-1, 0, 0.5}, {9, 11.5, 12.5}};
constexpr Index large_id = (Index{1} << 40) + 1;

std::vector<io::AtomRecord> atoms_at(Index step) {
  const auto x = static_cast<double>(step);
  return {{3, 2, {1, 0, -2}, {x, 0.25, 0.5}, {-1, -2, -3}}, {large_id, 1, {}, {4, 5, 6}, {0.125, 0, x}}};
}

/// The box is tilted from step 100 on.
io::FrameHeader header_at(Index step) {
  return {step, 0.5 * static_cast<double>(step), {box.low, box.high, step < 100 ? Xyz{} : Xyz{2, -3, 4}}};
}

std::vector<io::MeasureRecord> measures_at(Index step) {
  return {{static_cast<double>(step), {1, 2, 3, 4, 5, 6}}, {-0.5, {}}};
}

class Trajectories : public testing::Test {
 protected:
  std::vector<double> h5md(const std::string& name) const {
    return io::Hdf5File(path, io::Hdf5File::Mode::read).read_array("particles/trajectory/" + name);
  }

  /// Adds frames through a descriptor of its own, as another rank would.
  void add_frames(io::H5mdFile& file, std::initializer_list<Index> steps) const {
    for (const Index step : steps) {
      const io::FrameChunks chunks = file.begin_frame(header_at(step));
      io::File atoms(path, io::File::Mode::update);
      io::write_h5md_atoms(atoms, chunks, {0, atoms_at(step), measures_at(step)});
      file.end_frame();
    }
    file.sync();
  }

  void write_h5md(std::initializer_list<Index> steps) const {
    io::H5mdFile file(path, layout);
    add_frames(file, steps);
  }

  void write_dump(std::initializer_list<Index> steps) const {
    for (const Index step : steps) {
      io::append_to_file(path, io::dump_header(layout, header_at(step)) +
                                   io::dump_lines(layout, {0, atoms_at(step), measures_at(step)}));
    }
  }

  void write_xyz(std::initializer_list<Index> steps) const {
    for (const Index step : steps) {
      io::append_to_file(path, io::xyz_header(layout, header_at(step)) +
                                   io::xyz_lines(layout, header_at(step), {0, atoms_at(step), measures_at(step)}));
    }
  }

  ScratchFolder folder;
  Path path = folder.path() / "trajectory";
  io::TrajectoryLayout layout{2, {true, true, false}, "metal", {40, 4}, [](Index n) { return atoms_at(0)[n % 2]; }};
};

TEST_F(Trajectories, H5mdHoldsEveryFrameWhileTheRunGoesOn) {
  io::H5mdFile file(path, layout);
  add_frames(file, {0, 10});
  file.begin_frame(header_at(20));  // No reader sees a frame that has yet to get its atoms.
  EXPECT_THAT(h5md("position/value"), ElementsAre(0, 0.25, 0.5, 4, 5, 6, 10, 0.25, 0.5, 4, 5, 6));
  EXPECT_THAT(h5md("velocity/value"), ElementsAre(-1, -2, -3, 0.125, 0, 0, -1, -2, -3, 0.125, 0, 10));
  EXPECT_THAT(h5md("image/value"), ElementsAre(1, 0, -2, 0, 0, 0, 1, 0, -2, 0, 0, 0));
  EXPECT_THAT(h5md("box/edges/value"), ElementsAre(10, 11.5, 12, 10, 11.5, 12));
  EXPECT_THAT(h5md("box/origin/value"), ElementsAre(-1, 0, 0.5, -1, 0, 0.5));
  EXPECT_THAT(h5md("velocity/step"), ElementsAre(0, 10));
  EXPECT_THAT(h5md("box/edges/time"), ElementsAre(0, 5));
  EXPECT_THAT(h5md("id"), ElementsAre(3, large_id));
  EXPECT_THAT(h5md("species"), ElementsAre(2, 1));
  EXPECT_THAT(h5md("mass"), ElementsAre(4, 40));
}

TEST_F(Trajectories, H5mdPiecesComeInAnyOrderAndNeedNotLineUpWithChunks) {
  std::vector<io::AtomRecord> atoms(20'001);
  std::vector<double> expected;
  for (io::AtomRecord& atom : atoms) {
    for (double& x : atom.position) x = expected.emplace_back(expected.size());
  }
  layout.atoms = std::ssize(atoms);
  io::H5mdFile file(path, layout);
  const io::FrameChunks chunks = file.begin_frame(header_at(0));
  io::File pieces(path, io::File::Mode::update);
  for (const Range rows : {Range{15'000, 20'001}, {0, 1}, {1, 15'000}})
    io::write_h5md_atoms(pieces, chunks, {rows.begin, std::span(atoms).subspan(rows.begin, rows.size())});
  file.end_frame();
  file.sync();
  EXPECT_EQ(h5md("position/value"), expected);
}

TEST_F(Trajectories, AResumedH5mdDropsLaterAndTornFrames) {
  write_h5md({0, 10, 20, 30});
  EXPECT_EQ(io::rewind_h5md(path, layout.atoms, 10).steps.describe(), "0, 10");
  write_h5md({20});
  EXPECT_THAT(h5md("position/step"), ElementsAre(0, 10, 20));

  io::append_to_file(path, std::string(9999, 'x'));
  EXPECT_TRUE(io::rewind_h5md(path, layout.atoms, 35).rest_is_redundant);
  write_h5md({40});
  EXPECT_THAT(h5md("position/step"), ElementsAre(0, 10, 20, 40));
  EXPECT_THAT(h5md("position/time"), ElementsAre(0, 5, 10, 20));
  const std::vector<double> positions = h5md("position/value");
  ASSERT_EQ(positions.size(), 24);
  EXPECT_EQ(positions[18], 40);
}

TEST_F(Trajectories, H5mdEdgesBecomeMatricesAtTheFirstTiltedFrame) {
  const std::vector<double> upright{10, 0, 0, 0, 11.5, 0, 0, 0, 12};
  std::vector<double> expected = upright;
  expected.insert(expected.end(), upright.begin(), upright.end());
  write_h5md({0, 10});
  io::H5mdFile(path, layout).begin_frame(header_at(100));  // The job dies before that frame has its atoms.
  EXPECT_EQ(io::rewind_h5md(path, layout.atoms, 99).steps.describe(), "0, 10");
  EXPECT_EQ(h5md("box/edges/value"), expected);

  write_h5md({100});
  expected.insert(expected.end(), {10, 0, 0, 2, 11.5, 0, -3, 4, 12});
  EXPECT_EQ(h5md("box/edges/value"), expected);
  EXPECT_THAT(h5md("box/edges/step"), ElementsAre(0, 10, 100));
  const std::vector<double> positions = h5md("position/value");

  std::filesystem::remove(path);
  write_h5md({0, 10, 100});
  EXPECT_EQ(h5md("box/edges/value"), expected);
  EXPECT_EQ(h5md("position/value"), positions);
}

TEST_F(Trajectories, H5mdMeasuresStayInLineWithTheFramesThatLackThem) {
  write_h5md({0});
  layout.has_energy = layout.has_stress = true;
  write_h5md({10, 20});
  io::rewind_h5md(path, layout.atoms, 10);
  layout.has_energy = false;
  write_h5md({20});
  layout.has_energy = true;
  write_h5md({30});
  const auto none = testing::IsNan();
  EXPECT_THAT(h5md("potential_energy/step"), ElementsAre(0, 10, 20, 30));
  EXPECT_THAT(h5md("potential_energy/value"), ElementsAre(none, none, 10, -0.5, none, none, 30, -0.5));
  const std::vector<double> stresses = h5md("stress/value");
  ASSERT_EQ(stresses.size(), 4 * 2 * 6);
  EXPECT_THAT(std::vector(&stresses[23], &stresses[31]), ElementsAre(0, 1, 2, 3, 4, 5, 6, 0));
}

TEST_F(Trajectories, ATiltedDumpHasItsBoundingBoxAndNewColumnsComeLast) {
  layout.elements = {"Ar", "He"};
  layout.has_energy = layout.has_stress = true;
  write_dump({100});
  EXPECT_THAT(io::read_file(path), testing::HasSubstr(R"(ITEM: BOX BOUNDS xy xz yz pp pp ff
-4 11 2
0 15.5 -3
0.5 12.5 4
ITEM: ATOMS id type x y z ix iy iz vx vy vz element c_energy c_stress[1] c_stress[2] c_stress[3] c_stress[4] c_stress[5] c_stress[6]
3 2 100 0.25 0.5 1 0 -2 -1 -2 -3 He 100 1 2 3 4 5 6
)"));
}

TEST_F(Trajectories, AnXyzFrameTornAtAnyByteIsRedundantOnlyAfterTheCheckpoint) {
  write_xyz({0, 10});
  const std::size_t two_frames = io::read_file(path).size();
  write_xyz({200});
  const std::string whole = io::read_file(path);
  for (std::size_t length = two_frames; length <= whole.size(); ++length) {
    io::write_file(path, whole.substr(0, length));
    const io::KeptPart kept = io::scan_xyz_trajectory(path, layout.atoms, 199);
    ASSERT_EQ(kept.bytes, two_frames) << length;
    ASSERT_TRUE(kept.rest_is_redundant) << length;
  }
  EXPECT_EQ(io::scan_xyz_trajectory(path, layout.atoms, 200).steps.describe(), "0, 10, 200");
  io::write_file(path, whole.substr(0, whole.size() - 1));
  EXPECT_FALSE(io::scan_xyz_trajectory(path, layout.atoms, 200).rest_is_redundant);
  io::write_file(path, "2\nAnother program's\nHe 0 0 0\nAr 1 1 1\n");
  EXPECT_FALSE(io::scan_xyz_trajectory(path, layout.atoms, 200).rest_is_redundant);
}

TEST_F(Trajectories, ADumpHasTheLayoutThatLammpsWrites) {
  write_dump({10});
  EXPECT_EQ(io::read_file(path), R"(ITEM: TIMESTEP
10
ITEM: NUMBER OF ATOMS
2
ITEM: BOX BOUNDS pp pp ff
-1 9
0 11.5
0.5 12.5
ITEM: ATOMS id type x y z ix iy iz vx vy vz
3 2 10 0.25 0.5 1 0 -2 -1 -2 -3
1099511627777 1 4 5 6 0 0 0 0.125 0 10
)");
}

TEST_F(Trajectories, MoleculeIdsAndChargesGoWithTheirAtoms) {
  layout.labels = {[](Index n) { return 7 + n; }, [](Index n) { return n == 0 ? -0.8476 : 0.4238; }};
  write_h5md({0, 10});
  EXPECT_THAT(h5md("molecule"), ElementsAre(7, 8));
  EXPECT_THAT(h5md("charge"), ElementsAre(-0.8476, 0.4238));
  std::filesystem::remove(path);
  write_dump({10});
  EXPECT_THAT(io::read_file(path), testing::EndsWith("vz mol q\n3 2 10 0.25 0.5 1 0 -2 -1 -2 -3 7 -0.8476\n"
                                                     "1099511627777 1 4 5 6 0 0 0 0.125 0 10 8 0.4238\n"));
}

TEST_F(Trajectories, ADumpsFrameTornAtAnyByteIsRedundantOnlyAfterTheCheckpoint) {
  write_dump({0, 10});
  const std::size_t two_frames = io::read_file(path).size();
  write_dump({20});
  const std::string whole = io::read_file(path);
  ASSERT_GT(whole.size(), two_frames);
  for (std::size_t length = two_frames; length <= whole.size(); ++length) {
    io::write_file(path, whole.substr(0, length));
    const io::KeptPart kept = io::scan_lammps_dump(path, layout.atoms, 19);
    ASSERT_EQ(kept.bytes, two_frames) << length;
    ASSERT_TRUE(kept.rest_is_redundant) << length;
  }
  io::write_file(path, whole.substr(0, whole.size() - 1));
  const io::KeptPart kept = io::scan_lammps_dump(path, layout.atoms, 20);
  EXPECT_EQ(kept.bytes, two_frames);
  EXPECT_FALSE(kept.rest_is_redundant);
}

TEST_F(Trajectories, ADumpsFrameThatLacksOneRanksPieceIsRedundantAfterTheCheckpoint) {
  write_dump({0, 10});
  const std::size_t two_frames = io::read_file(path).size();
  write_dump({20});
  const std::size_t first_atom = two_frames + io::dump_header(layout, header_at(20)).size();
  const std::size_t hole = io::dump_lines(layout, {0, std::span<const io::AtomRecord>(atoms_at(20)).first(1)}).size();
  io::File(path, io::File::Mode::update).write_at(first_atom, std::string(hole, '\0'));
  const io::KeptPart kept = io::scan_lammps_dump(path, layout.atoms, 19);
  EXPECT_EQ(kept.bytes, two_frames);
  EXPECT_TRUE(kept.rest_is_redundant);
}

TEST_F(Trajectories, AnH5mdThatWasNeverCommittedIsRedundant) {
  io::JournalledFile(path).write(0, std::string(9999, 'x'));
  const io::KeptPart kept = io::rewind_h5md(path, layout.atoms, 5);
  EXPECT_EQ(kept.bytes, 0);
  EXPECT_TRUE(kept.rest_is_redundant);
}

TEST_F(Trajectories, DamageAndAnotherSystemsFramesAreLeftAlone) {
  for (const auto rewind : {&io::rewind_h5md, &io::scan_lammps_dump, &io::scan_xyz_trajectory}) {
    for (const auto& [atoms, last_step, damaged_bytes] : {std::tuple{3, 10, 0}, {3, -1, 0}, {2, 20, 100}}) {
      std::filesystem::remove(path);
      if (rewind == &io::rewind_h5md) write_h5md({0, 10, 20});
      if (rewind == &io::scan_lammps_dump) write_dump({0, 10, 20});
      if (rewind == &io::scan_xyz_trajectory) write_xyz({0, 10, 20});
      io::File(path, io::File::Mode::update).write_at(0, std::string(damaged_bytes, '\0'));
      const std::string before = io::read_file(path);
      const io::KeptPart kept = rewind(path, atoms, last_step);
      EXPECT_EQ(kept.bytes, 0);
      EXPECT_FALSE(kept.rest_is_redundant);
      EXPECT_EQ(io::read_file(path), before);
    }
  }
}

}  // namespace
}  // namespace a2::test
