// Solids as the grid sees them: their sizes, their meshes, and what is refused.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <numbers>
#include <set>

#include "base/errors.hpp"
#include "io/files/files.hpp"
#include "kernels/flow/solids/geometry/cut_cells.hpp"
#include "solver/flow/solids/placed_solids.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using std::numbers::pi;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr const char* periodic_cube = "domain = { size = [2, 2, 2], cells = [32, 32, 32] }\nflow.viscosity = 1\n";
constexpr const char* stream = R"(
domain = { size = [4, 1, 2], cells = [40, 1, 20] }
boundary = { x_low = { type = "inflow", velocity = [1, 0, 0] }, x_high = "outflow", z = "wall" }
flow.viscosity = 1
)";

class SolidGeometry : public testing::Test {
 protected:
  flow::FlowCase read(const std::string& text) const {
    io::CaseFile file(folder_.path() / "case.toml", text);
    flow::FlowCase flow = flow::read_flow_case(file, 1);
    file.finish();
    return flow;
  }

  io::GeometryFile describe(const std::string& solid, const std::string& domain = periodic_cube) const {
    return flow::describe_geometry(read(domain + "[[solid]]\nname = \"a\"\n" + solid));
  }

  std::string mesh_from(const std::string& bytes) const {
    io::write_file(folder_.path() / "body.stl", bytes);
    return "file = \"body.stl\"\n";
  }

  double volume_of(const std::string& solid) const { return describe(solid).tables.at("solid.a.volume").at(0); }

  std::string refusal(const std::string& solid, const std::string& domain = periodic_cube) const {
    try {
      return fmt::format("{}", fmt::join(describe(solid, domain).errors, "\n"));
    } catch (const InputError& error) {
      return error.what();
    }
  }

 private:
  ScratchFolder folder_;
};

// A tangent plane in each cell overestimates a convex body by the order of (h / r)^2 / 8, which is 0.1% here.
TEST_F(SolidGeometry, ASphereHasItsVolumeAreaAndCentreWhereverItLies) {
  const std::string mesh = mesh_from(binary_stl(sphere_mesh(96)));
  for (const Xyz& centre : {Xyz{1, 1, 1}, Xyz{0.93, 1.11, 0.87}, Xyz{0.1, 1.95, 0}}) {
    const auto [x, y, z] = centre;
    for (const std::string& solid : {fmt::format("inside = \"(x - {})^2 + (y - {})^2 + (z - {})^2 < 0.49\"", x, y, z),
                                     mesh + fmt::format("scale = 0.7\ntranslate = [{}, {}, {}]", x, y, z)}) {
      SCOPED_TRACE(solid);
      const io::Tables tables = describe(solid).tables;
      EXPECT_NEAR(tables.at("solid.a.volume")[0] / (4 * pi / 3 * 0.343), 1, 0.003);
      EXPECT_NEAR(tables.at("solid.a.area")[0] / (4 * pi * 0.49), 1, 0.01);
      EXPECT_THAT(tables.at("solid.a.centre"), Pointwise(DoubleNear(1e-3), centre));
      EXPECT_THAT(tables.at("solid.a.cells"), testing::Each(DoubleNear(22.4, 0.05)));
    }
  }
}

TEST_F(SolidGeometry, ABoxOnTheGridsFacesIsExactHoweverItIsWritten) {
  const io::TriangleMesh box = box_mesh({0.5, 0.25, 0}, {1, 1, 2});
  for (const char* less : {"<", "<="}) {
    EXPECT_NEAR(volume_of(fmt::format("inside = \"abs(x - 0.75) {0} 0.25 && abs(y - 0.625) {0} 0.375\"", less)), 0.75,
                1e-12);
  }
  std::string in_capitals = text_stl(box);
  for (char& letter : in_capitals) letter = static_cast<char>(std::toupper(letter));
  for (const std::string& bytes : {binary_stl(box), text_stl(box), text_stl(box, "\r\n"), text_stl(box, " \n\n"),
                                   "\xEF\xBB\xBF" + text_stl(box), in_capitals})
    EXPECT_NEAR(volume_of(mesh_from(bytes)), 0.75, 1e-12);
}

TEST_F(SolidGeometry, ABoxIsExactOnFacesThatHaveRoundOff) {
  const std::string box = mesh_from(text_stl(box_mesh({0.5, 0.5, 0.5}, {1.5, 1.5, 1})));
  for (const int cells : {12, 20, 28}) {
    const std::string domain =
        fmt::format("domain = {{ size = [2, 2, 2], cells = [{0}, {0}, {0}] }}\nflow.viscosity = 1\n", cells);
    EXPECT_NEAR(describe(box, domain).tables.at("solid.a.volume")[0], 0.5, 1e-12) << cells;
  }
}

TEST_F(SolidGeometry, NoRoundBodyIsThinWhereALineOnlyGrazesIt) {
  for (const double radius : Dice(2).reals(20, 0.1, 0.2))
    EXPECT_EQ(describe(fmt::format("inside = \"(x - 1)^2 + (z - 1)^2 < {}^2\"", radius)).warnings.size(), 0) << radius;
}

TEST_F(SolidGeometry, AMeshIsScaledThenTurnedThenMoved) {
  const io::Tables tables = describe(mesh_from(text_stl(box_mesh({0, 0, 0}, {1, 2, 3}))) +
                                     "scale = [0.3, 0.2, 0.3]\nrotate = [90, 0, 90]\ntranslate = [0.5, 0.6, 0.7]")
                                .tables;
  // A quarter turn about x, and then one about z, takes x to y, y to z and z to x.
  EXPECT_THAT(tables.at("solid.a.low"), Pointwise(DoubleNear(1e-9), Xyz{0.5, 0.6, 0.7}));
  EXPECT_THAT(tables.at("solid.a.high"), Pointwise(DoubleNear(1e-9), Xyz{1.4, 0.9, 1.1}));
}

TEST_F(SolidGeometry, ShellsThatOverlapMakeTheirUnionAndOneThatFacesInwardsACavity) {
  const io::TriangleMesh outer = box_mesh({0.25, 0.25, 0.25}, {1.25, 1.25, 1.25});
  EXPECT_NEAR(volume_of(mesh_from(binary_stl(joined(outer, box_mesh({0.75, 0.75, 0.75}, {1.75, 1.75, 1.75}))))), 1.875,
              1e-12);
  const io::TriangleMesh inwards = box_mesh({1, 0.5, 0.5}, {0.5, 1, 1});
  EXPECT_NEAR(volume_of(mesh_from(binary_stl(joined(outer, inwards)))), 0.875, 1e-12);
  EXPECT_NEAR(volume_of(mesh_from(binary_stl(inwards))), 0.125, 1e-12);
}

TEST_F(SolidGeometry, EachBodyOfAPackingWrapsButAPartOfALargerModelIsCutOff) {
  const io::TriangleMesh pair =
      joined(box_mesh({-0.25, 0, 0.5}, {0.25, 0.5, 1}), box_mesh({1.75, 1, 0.5}, {2.25, 1.5, 1}));
  EXPECT_NEAR(volume_of(mesh_from(binary_stl(pair))), 0.25, 1e-12);
  EXPECT_NEAR(volume_of(mesh_from(binary_stl(joined(pair, box_mesh({3, 1, 1}, {3.5, 1.5, 1.5}))))), 0.125, 1e-12);
}

TEST_F(SolidGeometry, APipeIsRecognisedAndItsWallDoesNotWrap) {
  const io::Tables tables = describe("inside = \"(y - 1.03)^2 + (z - 0.98)^2 > 0.81\"").tables;
  EXPECT_THAT(tables.at("pipe"), Pointwise(DoubleNear(1e-9), Xyz{1.03, 0.98, 0.9}));
  EXPECT_NEAR(tables.at("fluid_volume")[0] / (2 * pi * 0.81), 1, 0.001);
  for (const char* other : {"(y - 1)^2 + (z - 1)^2 < 0.64", "(y - 1)^2 + 1.2 * (z - 1)^2 > 0.81", "abs(z - 1) > 0.9"})
    EXPECT_FALSE(describe(fmt::format("inside = \"{}\"", other)).tables.contains("pipe")) << other;
}

TEST_F(SolidGeometry, BadMeshesAreRefusedWithTheCause) {
  io::TriangleMesh mesh = box_mesh({0.5, 0.5, 0.5}, {1, 1, 1});
  const std::string whole = binary_stl(mesh);
  EXPECT_THAT(refusal(mesh_from(whole) + "scale = 1000"), HasSubstr("solid[0].file: misses the grid"));
  EXPECT_THAT(refusal(mesh_from(whole.substr(0, 300))), HasSubstr("cut short"));
  EXPECT_THAT(refusal(mesh_from(text_stl(mesh).substr(0, 700))), HasSubstr("cut short"));
  EXPECT_THAT(refusal(mesh_from("")), HasSubstr("is not an STL file"));
  EXPECT_THAT(refusal("file = \"absent.stl\""), HasSubstr("cannot read"));
  std::swap(mesh.triangles[0][0], mesh.triangles[0][1]);
  EXPECT_THAT(refusal(mesh_from(binary_stl(mesh))), HasSubstr("face opposite ways at 3 edges"));
  mesh.triangles.erase(mesh.triangles.begin());
  EXPECT_THAT(refusal(mesh_from(binary_stl(mesh))), HasSubstr("is not closed"));
}

TEST_F(SolidGeometry, DamagedFilesAreRefusedOrStillClosed) {
  Dice dice(3);
  const io::TriangleMesh box = box_mesh({0.5, 0.5, 0.5}, {1, 1, 1});
  for (int trial = 0; trial < 100; ++trial) {
    std::string bytes = trial % 2 == 0 ? binary_stl(box) : text_stl(box);
    bytes[dice.between(0, static_cast<int>(bytes.size()) - 1)] = static_cast<char>(dice.between(0, 255));
    try {
      EXPECT_NEAR(volume_of(mesh_from(bytes)), 0.125, 1e-5) << trial;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("body.stl"));
    }
  }
}

TEST_F(SolidGeometry, WhatTheGridCannotHoldIsRefusedByName) {
  EXPECT_THAT(refusal("inside = \"z > 5\""), HasSubstr("solid[0] (a) misses the grid"));
  EXPECT_THAT(refusal("inside = \"abs(z - 1.03) < 0.02\""), HasSubstr("(a) is thinner than a cell"));
  EXPECT_THAT(refusal("inside = \"abs(z - 1.03 - 0.2 * sin(pi * x)) < 0.02\""),
              HasSubstr("(a) is thinner than a cell"));
  EXPECT_EQ(refusal("inside = \"abs(z - 1.03) < 0.033\""), "");
  EXPECT_THAT(refusal(mesh_from(binary_stl(box_mesh({0.5, 0.5, 1.01}, {1.5, 1.5, 1.02})))),
              HasSubstr("(a) is thinner"));
  EXPECT_THAT(refusal("inside = \"x^2 + z^2 - 1\""), HasSubstr("solid[0].inside: must be a condition"));
  EXPECT_THAT(refusal("inside = \"(x - 1)^2 + (z - 1)^2 < 0.25\"\nvelocity = [1, 0, 0]"),
              HasSubstr("crosses its surface"));
  EXPECT_THAT(refusal("inside = \"(x - 1)^2 + (z - 1)^2 < 0.25\"\nvelocity = [\"1 - z + (x - 1) / 10\", 0, \"x - 1 + "
                      "(z - 1) / 10\"]"),
              HasSubstr("crosses its surface"));
  EXPECT_THAT(refusal("inside = \"z < 0.3\"\nvelocity = [1, 0, 0]", stream),
              HasSubstr("would carry fluid through boundary.x_low"));
  for (const char* chain : {"0.6 < x < 1.4 && z < 0.5", "z < 0.5 && 0.6 <= (x + 1) <= 1.4"})
    EXPECT_THAT(refusal(fmt::format("inside = \"{}\"", chain)), HasSubstr("comparisons do not chain"));
  EXPECT_EQ(refusal("inside = \"(x < 1) == (z < 1) && z > (x > 1 ? 0.2 : 0.4)\""), "");
}

TEST_F(SolidGeometry, AFinThatLiesBetweenTheGridsPointsGetsAWarning) {
  const io::TriangleMesh body = box_mesh({0.25, 0.5, 0.5}, {1, 1.5, 1.5});
  const io::GeometryFile geometry =
      describe(mesh_from(binary_stl(joined(body, box_mesh({0.9, 0.5, 1.01}, {1.75, 1.5, 1.02})))));
  EXPECT_THAT(geometry.warnings, testing::Contains(HasSubstr("thinner than a cell behind 23%")));  // 1.5 of 6.5.
}

TEST_F(SolidGeometry, SealedFluidIsRefusedByName) {
  EXPECT_THAT(refusal("inside = \"abs(x - 2) < 0.2\"", stream), HasSubstr("is sealed off from the outflow"));
  EXPECT_EQ(refusal("inside = \"abs(x - 2) < 0.2 && z > 0.3\"", stream), "");
  EXPECT_THAT(refusal("inside = \"x > 3.5\"", stream), HasSubstr("boundary.x_high: is sealed off"));
  EXPECT_THAT(refusal("inside = \"abs(z - 1) < 0.2\"", stream), HasSubstr("both reach open faces"));
  const std::string held = periodic_cube + std::string("flow.bulk_velocity = 1\n");
  EXPECT_THAT(refusal("inside = \"abs(x - 1) < 0.2\"", held), HasSubstr("flow.bulk_velocity: the solids have sealed"));
  EXPECT_EQ(refusal("inside = \"abs(x - 1) < 0.2 && z > 0.3\"", held), "");
}

/// The sizes of the regions of a periodic grid, by a flood fill from cell to cell.
std::vector<Index> sizes_by_flood_fill(const flow::ImmersedGrid& grid, int cells) {
  std::set<flow::GridPoint> left;
  grid.for_each_cell([&](const flow::GridPoint& cell) {
    if (is_open_cell(grid, cell)) left.insert(cell);
  });
  std::vector<Index> sizes;
  while (!left.empty()) {
    std::vector region{left.extract(left.begin()).value()};
    for (std::size_t n = 0; n < region.size(); ++n) {
      for (const flow::Direction side : flow::directions) {
        flow::GridPoint next = region[n] + side;
        next[side.axis] = (next[side.axis] + cells) % cells;
        if (!grid.is_solid(side.axis, face_of(region[n], side)) && left.erase(next) > 0) region.push_back(next);
      }
    }
    sizes.push_back(std::ssize(region));
  }
  std::ranges::sort(sizes, std::greater());
  return sizes;
}

TEST_F(SolidGeometry, RandomPoresHaveTheRegionsOfAFloodFillAndCutFluxesThatCancelWhereTheyCannotPass) {
  constexpr int cells = 18;
  Dice dice(5);
  for (int trial = 0; trial < 6; ++trial) {
    const std::vector<double> r = dice.reals(4, 0, 1);
    const flow::FlowCase pores = read(fmt::format(
        "domain = {{ size = [1, 1, 1], cells = [{0}, {0}, {0}] }}\nflow.viscosity = 1\nsolid = [{{ inside = "
        "\"sin(6*pi*(x + {1})) * cos(4*pi*(y + {2})) + sin(4*pi*(z + x + {3})) * cos(6*pi*y) < {4}\" }}]",
        cells, r[0], r[1], r[2], r[3]));
    const Range all{0, cells};
    const flow::ImmersedGrid whole(pores, {all, all, all});

    flow::FluidGraph graph;
    const Index cut = dice.between(1, cells - 1);
    for (const flow::CellRanges& part :
         {flow::CellRanges{{{0, cut}, all, all}}, {{{cut, cells}, all, {0, 2}}}, {{{cut, cells}, all, {2, cells}}}}) {
      const flow::FluidGraph own = fluid_graph(flow::ImmersedGrid(pores, part));
      graph.runs.insert(graph.runs.end(), own.runs.begin(), own.runs.end());
      graph.passages.insert(graph.passages.end(), own.passages.begin(), own.passages.end());
    }
    std::vector<Index> sizes;
    for (const flow::FluidRegion& region : fluid_regions(graph)) sizes.push_back(region.cells);
    EXPECT_EQ(sizes, sizes_by_flood_fill(whole, cells));

    whole.for_each_cell([&](const flow::GridPoint& cell) {
      std::map<std::pair<int, flow::GridPoint>, double> divergence;
      for (const flow::Direction side : flow::directions) {
        for (const flow::FluxTerm& term : cut_flux(whole, side.axis, face_of(cell, side))) {
          divergence[{term.component, term.point}] += side.sign * term.weight;
          for (int axis = 0; axis < 3; ++axis) EXPECT_LE(std::abs(term.point[axis] - cell[axis]), 1);
        }
      }
      for (const auto& [term, weight] : divergence) EXPECT_TRUE(is_open_cell(whole, cell) || std::abs(weight) < 1e-15);
    });
  }
}

}  // namespace
}  // namespace a2::test
