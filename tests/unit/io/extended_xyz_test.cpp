#include "io/atoms/extended_xyz.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <random>
#include <ranges>

#include "io/atoms/cell.hpp"
#include "kernels/md/atoms/vectors.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::ElementsAre;
using testing::Pair;
using testing::StartsWith;

const std::string salt = R"(3
note="a \"quoted\" # = sign" Lattice="4 0 0 1 5 0 0 0 6" Properties=tags:I:1:pos:R:3:species:S:1:momenta:R:3 pbc="T T F" raw
7 0.5 1 1.5 Cl 35.45 0 0
7 2 2 2 Na 0 0 0
7 3 3 3 Cl 0 -70.9 0
)";

std::string salt_with(std::string_view old_text, std::string_view new_text) {
  return std::string(salt).replace(salt.find(old_text), old_text.size(), new_text);
}

/// A frame of copper in a cube, with further properties, and these columns after each atom's position.
std::string copper_with(std::string_view properties, std::initializer_list<std::string_view> rests) {
  return fmt::format("{}\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=species:S:1:pos:R:3:{}\nCu 0 0 0 {}\n", rests.size(),
                     properties, fmt::join(rests, "\nCu 1 1 1 "));
}

class ExtendedXyz : public testing::Test {
 protected:
  io::XyzFrame read(const std::string& text, std::optional<Index> frame = {}) const {
    io::write_file(path, text);
    return io::read_extended_xyz(path, frame);
  }

  ScratchFolder folder;
  Path path = folder.path() / "a.xyz";
};

void expect_salt(const io::XyzFrame& frame) {
  EXPECT_THAT(frame.periodic, ElementsAre(true, true, false));
  EXPECT_THAT(frame.system.box.high, ElementsAre(4, 5, 6));
  EXPECT_THAT(frame.system.box.tilt, ElementsAre(1, 0, 0));
  EXPECT_THAT(frame.system.type_labels, ElementsAre(Pair(1, "Cl"), Pair(2, "Na")));
  using testing::_;
  using testing::FieldsAre;
  EXPECT_THAT(frame.system.atoms,
              ElementsAre(FieldsAre(1, 1, _, Xyz{0.5, 1, 1.5}, Xyz{1, 0, 0}), FieldsAre(2, 2, _, Xyz{2, 2, 2}, Xyz{}),
                          FieldsAre(3, 1, _, Xyz{3, 3, 3}, Xyz{0, -2, 0})));
}

TEST_F(ExtendedXyz, ReadsTheSameHoweverItWasSaved) {
  const auto replaced = [](char from, std::string_view to) {
    std::string text;
    for (const char c : salt) text += c == from ? to : std::string_view(&c, 1);
    return text;
  };
  for (const std::string& text :
       {salt, replaced('\n', "\r\n"), replaced(' ', "\t"), replaced('=', " = "), salt + "\n \n\r\n",
        "\xEF\xBB\xBF" + salt, salt.substr(0, salt.size() - 1), salt_with(R"("T T F")", "[true, True, false]"),
        salt_with(R"("4 0 0 1 5 0 0 0 6")", "[[4, 0, 0], [1, 5, 0], [0, 0, 6]]")}) {
    SCOPED_TRACE(text);
    expect_salt(read(text));
  }
  gzFile packed = gzopen(path.c_str(), "wb");
  ASSERT_GT(gzputs(packed, salt.c_str()), 0);
  ASSERT_EQ(gzclose(packed), Z_OK);
  expect_salt(io::read_extended_xyz(path, {}));
  EXPECT_TRUE(io::is_xyz_file("slab.extxyz.gz"));
  EXPECT_FALSE(io::is_xyz_file("xyz.data.gz"));
}

TEST_F(ExtendedXyz, OneOfSeveralFramesMustBeChosen) {
  const std::string other = copper_with("tags:I:1", {"0"});
  const std::string frames = other + salt + other;
  expect_salt(read(frames, 1));
  expect_salt(read(frames, -2));
  expect_salt(read(salt + "3\ncut short", 0));
  for (const std::optional<Index> frame : {std::optional<Index>(), {3}, {-4}}) {
    EXPECT_THAT([&] { read(frames, frame); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("has 3 frames. Set system.frame")));
  }
}

TEST_F(ExtendedXyz, MassesAndChargesComeFromTheirColumns) {
  const io::SystemModel system =
      read(copper_with("charges:R:1:momenta:R:3:masses:R:1:initial_charges:R:1:move_mask:L:1",
                       {"9 130 0 0 65 0.5 T", "9 0 0 0 65 -0.5 T"}))
          .system;
  EXPECT_THAT(system.masses, ElementsAre(65));
  EXPECT_THAT(system.charges, ElementsAre(0.5, -0.5));
  EXPECT_THAT(system.atoms[0].velocity, ElementsAre(2, 0, 0));
}

TEST_F(ExtendedXyz, RefusalsGiveTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> texts_and_messages{
      {"", "1: the file is empty"},
      {"1\n", "1: the file ends after"},
      {"1\nBob's molecule\nCu 0 0 0\n", "2: there is no cell. Put Lattice="},
      {salt_with("0 0 6", "0 0 0"), "2: the cell's edge c is zero, as in a slab made without vacuum"},
      {salt_with("0 0 6", "0 0 -6"), "2: the cell is left-handed"},
      {salt_with("0 0 6", "5 5 0"), "2: the cell is degenerate"},
      {salt_with("1 5 0", "401 5 0"), "2: the tilt xy is 401, over 100 times"},
      {salt_with("0 0 6", "0 6"), "2: Lattice must have 9 values, not 8"},
      {salt_with("0 0 6", "0 0 nan"), "2: Lattice must have finite numbers"},
      {salt_with("raw", "pbc=\"T T T\""), "2: pbc is given twice"},
      {salt_with("T T F\"", "T T F"), "2: \"T T F raw\" lacks its closing"},
      {salt_with("T T F", "T T N"), "2: pbc must be T or F"},
      {salt_with("pos:R:3", "pos:R:2"), "2: Properties must have pos:R:3, not pos:R:2"},
      {salt_with("species", "kind"), "2: Properties must have species"},
      {salt_with("momenta:R:3", "momenta:R"), "2: in Properties, \"momenta\" must be followed by"},
      {salt_with("tags:I:1", "velocities:R:3"), "2: Properties must not have both"},
      {salt_with("3\n", "three\n"), "1: a frame must start with its number of atoms"},
      {salt_with("3\n", "2\n"), "5: a frame must start with its number of atoms"},
      {salt_with("3\n", "9000000000000000\n"), "5: the frame ends after 3 of its 9000000000000000 atoms"},
      {salt_with("Na 0 0 0", "Na 0 0"), "4: Properties calls for 8 columns, not 7"},
      {salt_with("2 2 2", "2 2,5 2"), "4: a coordinate must be a finite number"},
      {salt_with("Na", "Bead"), "4: momenta need a column of masses"},
      {copper_with("masses:R:1", {"63", "65"}), "4: this atom's mass is not the 63 of the first"},
      {copper_with("move_mask:L:3", {"T T T", "T F T"}), "4: move_mask fixes this atom"},
  };
  for (const auto& row : texts_and_messages)
    EXPECT_THAT(refusal_of(path, [&] { read(row.first); }), StartsWith(row.second));
}

TEST_F(ExtendedXyz, AnyCellIsRotatedRigidlyWithItsAtoms) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> any(-10, 10);
  const auto any_vector = [&] { return Xyz{any(random), any(random), any(random)}; };
  for (int trial = 0; trial < 200; ++trial) {
    io::CellEdges edges{any_vector(), any_vector(), any_vector()};
    if (md::dot(md::cross(edges[0], edges[1]), edges[2]) < 0) std::swap(edges[0], edges[1]);
    const Xyz position = any_vector();
    const Xyz velocity = any_vector();
    std::array<std::pair<std::string, std::string>, 4> columns{
        {{"species:S:1", "Si"},
         {"pos:R:3", fmt::format("{}", fmt::join(position, " "))},
         {"velocities:R:3", fmt::format("{}", fmt::join(velocity, " "))},
         {"forces:R:3", "1 2 3"}}};
    std::ranges::shuffle(columns, random);
    const io::SystemModel system =
        read(fmt::format("1\nProperties={} Lattice=\"{} {} {}\"\n{}\n", fmt::join(std::views::keys(columns), ":"),
                         fmt::join(edges[0], " "), fmt::join(edges[1], " "), fmt::join(edges[2], " "),
                         fmt::join(std::views::values(columns), " ")))
            .system;

    // A rotation keeps every scalar product, and the edges' positive diagonal shows that it is no reflection.
    const io::CellEdges rotated = io::edges_of(system.box);
    const std::array before{edges[0], edges[1], edges[2], position, velocity};
    const std::array after{rotated[0], rotated[1], rotated[2], system.atoms[0].position, system.atoms[0].velocity};
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j <= i; ++j) ASSERT_NEAR(md::dot(after[i], after[j]), md::dot(before[i], before[j]), 1e-11);
    }
    for (int axis = 0; axis < 3; ++axis) ASSERT_GT(rotated[axis][axis], 0);
  }
}

TEST_F(ExtendedXyz, ADamagedFileIsReadOrRefusedButNeverCrashes) {
  constexpr std::string_view damage = "\"'[]{}\\=:# \n0-eTRS";
  std::mt19937 random(11);
  int refusals = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = salt;
    for (int n = 0; n <= trial % 3; ++n) text[random() % text.size()] = damage[random() % damage.size()];
    try {
      const io::SystemModel system = read(text, 0).system;
      EXPECT_EQ(system.atoms.size(), 3) << text;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), StartsWith(path.string())) << text;
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 500);
}

}  // namespace
}  // namespace a2::test
