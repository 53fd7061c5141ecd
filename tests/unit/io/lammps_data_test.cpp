#include "io/lammps/lammps_data.hpp"

#include <gmock/gmock.h>
#include <zlib.h>

#include <cmath>
#include <random>

#include "base/errors.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Image = std::array<int, 3>;

const std::string sample = R"(Two kinds
3 atoms
2 atom types
-1 9 xlo xhi
0 11.5 ylo yhi
0 12 zlo zhi
Masses
1 39.948
2 4
Atoms
1 1 0.1 0.25 1.5
2 2 3.25 4.5 5.125
7 1 6.5 7.75 8
Velocities
1 0.5 -0.25 1e-7
2 1.5 2.5 3.5
7 -1 -2 -3
)";

std::string sample_with(std::string_view old_text, std::string_view new_text) {
  return std::string(sample).replace(sample.find(old_text), old_text.size(), new_text);
}

std::string with_box(std::string_view lines) {
  return sample_with("-1 9 xlo xhi\n0 11.5 ylo yhi\n0 12 zlo zhi\n", lines);
}

/// A data file of one atom with this section, whose heading is line 7.
std::string one_atom(const std::string& section) {
  return "\n1 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n" + section;
}

class LammpsDataFiles : public testing::Test {
 protected:
  io::LammpsDataFile read(const std::string& text, const std::string& style = "") const {
    io::write_file(path, text);
    return io::read_lammps_data(path, style);
  }

  /// The refusal's message after the file's name; empty if the file loads.
  std::string refusal(const std::string& text, const std::string& style = "") const {
    try {
      read(text, style);
      return "";
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), StartsWith(path.string() + ":"));
      return std::string(error.what()).substr(path.string().size() + 1);
    }
  }

  std::string gzipped(const std::string& text) const {
    gzFile file = gzopen(path.c_str(), "wb");
    EXPECT_EQ(gzputs(file, text.c_str()), std::ssize(text));
    EXPECT_EQ(gzclose(file), Z_OK);
    return io::read_file(path);
  }

  ScratchFolder folder;
  Path path = folder.path() / "atoms.data";
};

TEST_F(LammpsDataFiles, AnUntidyFileGivesItsValuesByRisingId) {
  const io::LammpsDataFile data = read(
      "9 atoms in the title\r\n\r\n\t2 atoms # really\r\n2  atom\ttypes\r\n0 bonds\r\n1 bond types\r\n# The box\r\n"
      "0 12 zlo zhi\r\n-1 +9 xlo xhi\r\n0 1.15D1 ylo yhi\r\n0.0 -0 0 xy xz yz\r\n\r\nBond Coeffs\r\n\r\n1 30 1.5\r\n"
      "Atoms # id type x y z\r\n\r\n40\t2\t-25 .5 3. 1 0 -2\r\n\r\n5 1 1 2 3 0 0 0 # first\r\n"
      "Velocities\r\n40 4 5 6\r\n5 7 8 1E-0400\r\nMasses\r\n2 4\r\n1 39.948");
  EXPECT_EQ(data.system.box.low, (Xyz{-1, 0, 0}));
  EXPECT_EQ(data.system.box.high, (Xyz{9, 11.5, 12}));
  EXPECT_EQ(data.system.types, 2);
  EXPECT_THAT(data.system.masses, ElementsAre(39.948, 4));
  EXPECT_THAT(data.system.atoms,
              ElementsAre(testing::FieldsAre(5, 1, Image{}, Xyz{1, 2, 3}, Xyz{7, 8, 0}),
                          testing::FieldsAre(40, 2, Image{1, 0, -2}, Xyz{-25, 0.5, 3}, Xyz{4, 5, 6})));
}

TEST_F(LammpsDataFiles, GzipIsReadWhateverTheNameAndRefusedWhenCutShort) {
  const std::string bytes = gzipped(sample);
  EXPECT_EQ(read(bytes).system.atoms.at(2).velocity, (Xyz{-1, -2, -3}));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() - 4)), HasSubstr("cut short"));
}

TEST_F(LammpsDataFiles, TheStyleComesFromTheCaseThenTheFileThenTheColumns) {
  struct Example {
    std::string section;
    std::string case_style;
  };
  for (const Example& example : std::vector<Example>{{"Atoms # charge\n1 2 0.0 3 4 5", ""},
                                                     {"Atoms # atomic\n1 1 2 0.0 3 4 5", "full"},
                                                     {"Atoms # bond/kk\n1 1 2 3 4 5", ""},
                                                     {"Atoms\n1 1 2 3 4 5", "angle"},
                                                     {"Atoms\n1 0 2 3 4 5 0 0 0", "molecular"},
                                                     {"Atoms\n1 1 2 -0.0 3 4 5", ""},
                                                     {"Atoms\n1 2 3 4 5 0 0 0", ""}}) {
    const io::LammpsDataFile data = read(one_atom(example.section), example.case_style);
    EXPECT_EQ(data.system.atoms.at(0).type, 2) << example.section;
    EXPECT_EQ(data.system.atoms.at(0).position, (Xyz{3, 4, 5})) << example.section;
    EXPECT_TRUE(data.system.masses.empty());
    EXPECT_EQ(data.system.atoms.at(0).velocity, Xyz{});
  }
}

TEST_F(LammpsDataFiles, GzipThatOnlyRepeatsItselfIsRefusedEarly) {
  const std::string piece = gzipped("#" + std::string(1 << 20, ' ') + "\n");
  std::string bytes = gzipped(sample);
  for (int n = 0; n < 4096; ++n) bytes += piece;
  EXPECT_THAT(refusal(bytes), testing::ContainsRegex("^[0-9]{2}: the gzip data expand"));  // Of over 4,000 lines.
}

TEST_F(LammpsDataFiles, TheSameBoxComesFromVectorsAndDespiteATiltOfRoundOff) {
  for (const std::string& text : {with_box("10 0 0 avec\n7.04e-16 11.5 0 bvec\n0 0 12 cvec\n-1 0 0 abc origin\n"),
                                  sample_with("Masses", "7.04e-16 -0.000001 -5.2e-7 xy xz yz\nMasses")}) {
    EXPECT_THAT(read(text).system.box, testing::FieldsAre(Xyz{-1, 0, 0}, Xyz{9, 11.5, 12}, Xyz{})) << text;
  }
}

TEST_F(LammpsDataFiles, TheTitleMayStateTheUnits) {
  for (const auto& [title, units] :
       {std::pair{"via write_data, version 2 Aug 2023, timestep = 0, units = real", "real"},
        {"# DATE: 2020-01-01 UNITS: metal", "metal"},
        {"units=si\r", "si"},
        {"A real mess of 20 repeat units = 400 beads", ""}}) {
    EXPECT_EQ(read(sample_with("Two kinds", title)).system.units, units);
  }
}

TEST_F(LammpsDataFiles, AStyleIsToldFromARemarkAndMayBeOnEveryRow) {
  const auto with_heading = [&](const std::string& comment, const std::string& on_rows = "") {
    return read(sample + "Pair Coeffs " + comment + "\n1 " + on_rows + " 0.5 3\n2 " + on_rows + " 0.25 2");
  };
  EXPECT_EQ(with_heading("# Morse, fitted").pair_coeffs.style, "morse");
  for (const std::string remark : {"lj", "kcal/mol", "epsilon"}) {
    EXPECT_EQ(with_heading("#" + remark).pair_coeffs.style, "");
    EXPECT_EQ(with_heading("#" + remark).pair_coeffs.remark, remark);
  }
  for (const char* comment : {"", "# hybrid"}) {
    const io::LammpsDataFile data = with_heading(comment, "lj/cut/omp");
    EXPECT_EQ(data.pair_coeffs.style, "lj/cut");
    EXPECT_THAT(data.pair_coeffs.rows.at(1).values, ElementsAre(0.25, 2));
  }
}

TEST_F(LammpsDataFiles, ATiltIsKeptHoweverLargeUnlessItIsRoundOff) {
  EXPECT_THAT(read(sample_with("Masses", "-37 1e-6 1e-5 xy xz yz\nMasses")).system.box.tilt, ElementsAre(-37, 0, 1e-5));
  const io::SystemModel system = read(with_box("9 1e-15 0 avec\n2 8 0 bvec\n1e-7 -3 7 cvec\n")).system;
  EXPECT_THAT(system.box, testing::FieldsAre(Xyz{}, Xyz{9, 8, 7}, Xyz{2, 0, -3}));
  EXPECT_THAT(system.atoms[0].position, ElementsAre(0.1, 0.25, 1.5));
}

TEST_F(LammpsDataFiles, AGeneralCellTurnsAboutItsOriginWithPositionsAndVelocities) {
  // The edges a and b lie along y and in the y-z plane, so y, z and x become x, y and z.
  const io::SystemModel system = read(with_box("0 9 0 avec\n0 2 8 bvec\n7 1 -3 cvec\n1 2 3 abc origin\n")).system;
  EXPECT_THAT(system.box, testing::FieldsAre(Xyz{1, 2, 3}, Xyz{10, 10, 10}, Xyz{2, 1, -3}));
  EXPECT_THAT(system.atoms[2].position, ElementsAre(1 + (7.75 - 2), 2 + (8 - 3), 3 + (6.5 - 1)));
  EXPECT_THAT(system.atoms[2].velocity, ElementsAre(-2, -3, -1));
}

TEST_F(LammpsDataFiles, LabelsStandForTypes) {
  const io::LammpsDataFile data =
      read(one_atom("Atom Type Labels\n1 Ar\n2 He\nMasses\nHe 4\nAr 40\nAtoms\n1 He 0 0 0"));
  EXPECT_THAT(data.system.masses, ElementsAre(40, 4));
  EXPECT_EQ(data.system.atoms.at(0).type, 2);
}

TEST_F(LammpsDataFiles, PairCoefficientsKeepTheirTypesAndLines) {
  const io::LammpsDataFile like = read(sample + "Pair Coeffs # lj/cut\n1 0.5 3\n2 0.25 2 6");
  EXPECT_EQ(like.pair_coeffs.style, "lj/cut");
  EXPECT_THAT(like.pair_coeffs.rows, ElementsAre(testing::FieldsAre(1, 1, ElementsAre(0.5, 3), 19),
                                                 testing::FieldsAre(2, 2, ElementsAre(0.25, 2, 6), 20)));
  const io::LammpsDataFile all = read(sample + "PairIJ Coeffs\n1 1 1 1\n1 2 1.5 0.8\n2 2 0.5 0.88");
  EXPECT_THAT(all.pair_coeffs.rows.at(1), testing::FieldsAre(1, 2, ElementsAre(1.5, 0.8), 20));
}

TEST_F(LammpsDataFiles, RefusalsGiveTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> texts_and_messages{
      {sample_with("Masses", "0 0 1200 xy xz yz\nMasses"), "7: the tilt yz is 1200, over 100 times"},
      {sample_with("Masses", "9 0 0 avec\nMasses"), "7: the header gives the box both by its bounds and"},
      {with_box("0 9 0 avec\n9 0 0 bvec\n0 0 9 cvec\n"), "6: the cell is left-handed"},
      {with_box("9 0 0 avec\n0 9 0 bvec\n3 3 0 cvec\n"), "6: the cell is degenerate: its edges lie in one plane"},
      {with_box("9 0 0 avec\n0 0 0 bvec\n0 0 9 cvec\n"), "6: the cell is degenerate: its edge b is zero"},
      {with_box("9 0 0 avec\n0 9 0 bvec\n"), "6: the header has no \"cvec\" line"},
      {sample_with("3 atoms", "3 atoms\n1 ellipsoids"), "3: ellipsoids are not supported"},
      {sample_with("Atoms", "Atoms # sphere"), "10: atom style \"sphere\" is not supported"},
      {one_atom("Atoms\n1 1 1 2.5 0 0 0"), "8: column 4 is positive throughout, like the density of atom style sphere"},
      {one_atom("Atoms\n1 1 1 0 0 0"), "8: the file names no atom style, and 6 columns fit several; set system.atom"},
      {sample + "CMAP\n", "18: section \"CMAP\" is not supported"},
      {sample + "Pair Coeffs # hybrid\n1 lj/cut 1 1\n2 soft 1\n", "20: hybrid pair styles are not supported"},
      {sample + "Masses\n", "18: a second Masses section"},
      {sample_with("Two kinds\n", ""), "6: the header has no \"atoms\" line"},
      {sample_with("0 12 zlo", "12 12 zlo"), "6: the box is empty"},
      {sample_with("3 atoms", "2 atoms"), "13: Atoms has more than the 2 lines"},
      {sample_with("3 atoms", "9000000000000000 atoms"), "7: the header's counts need"},
      {sample_with("3 atoms", "9000 atoms"), "14: Atoms ends after 3 lines"},
      {sample_with("2 atom types", "2000000000 atom types"), "3: the number of atom types must be"},
      {sample_with("2 atom types", "2000 atom types"), "10: Masses ends after 2 lines"},
      {sample_with("2 4\n", "2 0\n"), "9: the mass must be positive"},
      {sample_with("2 4\n", "1 4\n"), "9: a second mass for type 1"},
      {sample_with("7 1 6.5", "1 1 6.5"), "13: atom id 1 is also on line 11"},
      {sample_with("7 1 6.5", "7 3 6.5"), "13: the atom type must be a whole number from 1 to 2"},
      {sample_with("6.5", "nan"), "13: a coordinate must be a finite number"},
      {sample_with("6.5", "1e999"), "13: a coordinate must be a finite number"},
      {sample_with("6.5", "6,5"), "13: a coordinate must be a finite number"},
      {sample_with("7.75 8", "7.75"), "13: expected 5 columns in Atoms, not 4"},
      {sample_with("7 -1", "3 -1"), "17: there is no atom with id 3"},
      {sample_with("7 -1", "2 -1"), "17: a second velocity for atom 2"},
      {one_atom("Velocities\n1 0 0 0"), "7: Velocities must come after Atoms"},
      {one_atom("Masses\n1 1\n2 1"), "9: the file has no Atoms section"},
      {"title\r3 atoms\r", "1: lines must end in LF or CRLF"},
      {std::string(5 << 20, 'x'), "1: the line is longer than"},
  };
  for (const auto& [text, message] : texts_and_messages) EXPECT_THAT(refusal(text), StartsWith(message));
  EXPECT_THAT(refusal(sample, "full"), StartsWith("11: atom style full has 7 columns"));
  EXPECT_THAT(refusal(one_atom("Atoms # charge\n1 2 1 3 4 5"), "bond"), HasSubstr("but system.atom_style is bond"));
  EXPECT_THROW(io::read_lammps_data(folder.path() / "absent", ""), InputError);
  EXPECT_THROW(io::read_lammps_data(folder.path(), ""), InputError);
}

TEST_F(LammpsDataFiles, AMangledFileLoadsWholeOrIsRefusedByName) {
  std::mt19937 random(1);
  constexpr std::string_view alphabet = "0123456789 \n#-+.eDA\xff";
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = sample;
    text.replace(random() % text.size(), random() % 6, random() % 3, alphabet[random() % alphabet.size()]);
    if (!refusal(text).empty()) continue;
    const io::LammpsDataFile data = read(text);
    EXPECT_EQ(data.system.atoms.size(), 3) << text;
    for (const io::AtomRecord& atom : data.system.atoms)
      EXPECT_TRUE(atom.type >= 1 && atom.type <= data.system.types) << text;
  }
}

TEST_F(LammpsDataFiles, WhatIsWrittenReadsBackToTheSameBits) {
  std::mt19937 random(2);
  const auto number = [&] {
    return std::ldexp(std::normal_distribution()(random), static_cast<int>(random() % 80) - 40);
  };
  std::vector<io::AtomRecord> atoms;
  constexpr int count = 5000;  // Enough for lines to straddle the reader's buffers.
  atoms.reserve(count);
  for (int i = 0; i < count; ++i) {
    atoms.push_back({(Index{1} << 33) + Index{3} * i,
                     1 + i % 2,
                     {i, -i, 0},
                     {number(), number(), number()},
                     {number(), number(), number()}});
  }
  const io::BoxRecord box{{-1.0 / 3, 0, 1e-9}, {0.1, 2.0 / 3, 1e9}};
  write_data_file(path, box, atoms, std::array{1.0 / 7, 63.546});

  const io::LammpsDataFile data = io::read_lammps_data(path, "");
  EXPECT_THAT(data.system.box, testing::FieldsAre(box.low, box.high, Xyz{}));
  EXPECT_THAT(data.system.masses, ElementsAre(1.0 / 7, 63.546));
  ASSERT_EQ(data.system.atoms.size(), atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const io::AtomRecord& atom = atoms[i];
    ASSERT_THAT(data.system.atoms[i], testing::FieldsAre(atom.id, atom.type, atom.image, atom.position, atom.velocity));
  }
}

}  // namespace
}  // namespace a2::test
