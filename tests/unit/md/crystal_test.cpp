// The systems that a case builds from lattices and from tilted cells, and the elements that it finds for their types.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "solver/md/case/md_case.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using md::operator-;  // NOLINT(misc-unused-using-decls): the vectors are arrays, which lookup does not lead to it.
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;
using Overrides = std::vector<std::string>;

const std::string along_111 = "system.orientation=[[1,-1,0],[1,1,-2],[1,1,1]]";
const std::string two_types = "pair.types=[{type=1, epsilon=1, sigma=0.3}, {type=2, epsilon=1, sigma=0.3}]";

class Crystals : public testing::Test {
 protected:
  /// Reads a case, and checks that the case as a run records it reads back the same.
  md::MdCase read(const std::string& system, const Overrides& overrides) const {
    io::CaseFile file(folder.path() / "a.toml",
                      system + "\npair = { cutoff = 1, types = [{ type = 1, epsilon = 1, sigma = 0.3 }] }\ntime.dt = 1",
                      overrides);
    md::MdCase md = md::read_md_case(file);
    file.finish();
    io::CaseFile as_run("case.toml", file.settings().as_toml());
    md::read_md_case(as_run);
    as_run.finish();
    EXPECT_THAT(as_run.settings().differences(file.settings()), IsEmpty());
    return md;
  }

  md::MdCase lattice(const std::string& name, Overrides overrides = {}) const {
    if (name == "rocksalt" || name == "zincblende") overrides.push_back(two_types);
    return read(fmt::format("system = {{ lattice = '{}', lattice_constant = 1, cells = [1, 1, 1] }}", name), overrides);
  }

  md::MdCase from_file(const std::string& name, const std::string& text, const Overrides& overrides = {}) const {
    io::write_file(folder.path() / name, text);
    return read(fmt::format("system.data_file = '{}'", name), overrides);
  }

  ScratchFolder folder;
};

auto is_refused(const std::string& cause) { return testing::ThrowsMessage<InputError>(HasSubstr(cause)); }

/// Expects every atom of a periodic cell to have so many neighbours at a distance, and none nearer.
void expect_first_shell(const md::System& system, int neighbours, double distance) {
  const md::Box box = system.box();
  for (const io::AtomRecord& atom : system.cell.atoms) {
    int found = 0;
    for (const io::AtomRecord& other : system.cell.atoms) {
      for (int image = 0; image < 27; ++image) {
        const md::Int3 shift{image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
        const double apart = md::norm(box.image_of(other.position, shift) - atom.position);
        if (apart > distance + 1e-9 || (other.id == atom.id && shift == md::Int3{})) continue;
        ASSERT_NEAR(apart, distance, 1e-9);
        ASSERT_EQ(other.type != atom.type, system.cell.types == 2);
        ++found;
      }
    }
    ASSERT_EQ(found, neighbours);
  }
}

TEST_F(Crystals, EveryAtomHasItsLatticesFirstShellInAnyOrientation) {
  const double diagonal = std::sqrt(3.0);
  for (const auto& [name, in_cube, neighbours, distance] : {std::tuple{"sc", 1, 6, 1.0},
                                                            {"bcc", 2, 8, diagonal / 2},
                                                            {"fcc", 4, 12, std::sqrt(0.5)},
                                                            {"diamond", 8, 4, diagonal / 4},
                                                            {"zincblende", 8, 4, diagonal / 4},
                                                            {"rocksalt", 8, 6, 0.5}}) {
    for (const Overrides& orientation : {Overrides{},
                                         {along_111},
                                         {"system.orientation=[[6,2,0],[-1,3,0],[0,0,5]]"},
                                         {"system.orientation=[[1,2,2],[2,1,-2],[-2,2,-1]]"}}) {
      SCOPED_TRACE(name + testing::PrintToString(orientation));
      const md::System system = lattice(name, orientation).system;
      EXPECT_NEAR(system.size() / system.box().volume(), in_cube, 1e-12);
      expect_first_shell(system, neighbours, distance);
    }
  }
  expect_first_shell(lattice("hcp").system, 12, 1);
}

TEST_F(Crystals, ACellIsTheSmallestRepeatAlongEachDirection) {
  const auto lengths = [&](const char* name) { return lattice(name, {along_111}).system.box().lengths(); };
  EXPECT_THAT(lengths("fcc"), Pointwise(DoubleNear(1e-15), Xyz{std::sqrt(0.5), std::sqrt(1.5), std::sqrt(3.0)}));
  EXPECT_THAT(lengths("bcc"), Pointwise(DoubleNear(1e-15), Xyz{std::sqrt(2.0), std::sqrt(6.0), std::sqrt(0.75)}));
  const md::System hcp =
      read("system = { lattice = 'hcp', density = 0.7, c_over_a = 1.86, cells = [1, 1, 1] }", {}).system;
  EXPECT_NEAR(hcp.size() / hcp.box().volume(), 0.7, 1e-14);
  EXPECT_NEAR(hcp.box().length(2) / hcp.box().length(0), 1.86, 1e-14);
}

TEST_F(Crystals, WallsLieInTheMiddleOfTheWidestGapBetweenPlanes) {
  const auto expect_gap = [&](const char* name, const Overrides& overrides, int axis, double gap) {
    const md::System system = lattice(name, overrides).system;
    const auto [low, high] =
        std::ranges::minmax(system.cell.atoms, {}, [&](const io::AtomRecord& atom) { return atom.position[axis]; });
    EXPECT_NEAR(low.position[axis], gap / 2, 1e-14) << name;
    EXPECT_NEAR(system.box().length(axis) - high.position[axis], gap / 2, 1e-14) << name;
  };
  expect_gap("fcc", {along_111, "boundary.z='wall'"}, 2, 1 / std::sqrt(3.0));
  expect_gap("diamond", {along_111, "boundary.z='wall'"}, 2, std::sqrt(3.0) / 4);  // One bond, and not a third of one.
  expect_gap("hcp", {"boundary.y='wall'"}, 1, 1 / std::sqrt(3.0));
  std::vector<Xyz> sites;
  for (const io::AtomRecord& atom : lattice("fcc", {"boundary.z='wall'"}).system.cell.atoms)
    sites.push_back(atom.position);
  EXPECT_THAT(sites, ElementsAre(Xyz{0, 0, 0.25}, Xyz{0.5, 0.5, 0.25}, Xyz{0.5, 0, 0.75}, Xyz{0, 0.5, 0.75}));
}

TEST_F(Crystals, MistakesInALatticeAreNamed) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"system.orientation=[[1,1,0],[1,0,0],[0,0,1]]", "along x and y, [1, 1, 0] and [1, 0, 0], are not orthogonal"},
      {"system.orientation=[[0,1,0],[1,0,0],[0,0,1]]", "left-handed"},
      {"system.orientation=[[0,0,0],[0,1,0],[0,0,1]]", "system.orientation[0]: must not be zero"},
      {"system.orientation=[[1,0,0],[0,0.5,0],[0,0,1]]", "system.orientation[1]: must be a whole number"},
      {"system.orientation=[[1,0,0],[0,1,0],[0,0,99]]", "must be at most 30"},
      {"system.orientation=[1,1,1]", "must be three crystal directions"},
      {"system.c_over_a=1.6", "is only for the lattice \"hcp\""},
      {"system.elements=['CU']", "must list chemical symbols"},
      {"system.elements=['Cu', 'Ni']", "an element for each of the 1 atom types"},
      {"output.per_atom=['energy']", "no frame would be written"},
      {"output={trajectory_every=1, per_atom=['force']}", R"(may list "energy", "stress", but not "force")"},
      {"output={trajectory_every=1, trajectory_format=[]}", "at least one format"},
  };
  for (const auto& row : mistakes) EXPECT_THAT([&] { lattice("fcc", {row.first}); }, is_refused(row.second));
  EXPECT_THAT([&] { lattice("hcp", {along_111}); }, is_refused("is only for cubic lattices"));
}

/// A chain of three atoms, 1.5 apart along z, wrapped through the top of a box that is tilted by over its length.
std::string tilted_chain(std::string_view tilts = "3 -14 4") {
  return fmt::format(
      "units = real\n3 atoms\n2 bonds\n1 atom types\n1 bond types\n1 11 xlo xhi\n2 11 ylo yhi\n3 11 zlo zhi\n"
      "{} xy xz yz\nMasses\n1 14.027\nBond Coeffs # harmonic\n1 100 1.5\n"
      "Atoms # bond\n1 1 1 -8 7 10\n2 1 1 6 3 3.5\n3 1 1 6 3 5\nBonds\n1 1 1 2\n2 1 2 3\n",
      tilts);
}

TEST_F(Crystals, CopiesOfATiltedCellLieInsideTheLargerOneWithWholeMolecules) {
  const md::System system =
      from_file("a.data", tilted_chain(), {"system.replicate=[2,3,2]", "special_bonds.lj=[0,0,0]"}).system;
  const md::Box box = system.box();
  EXPECT_THAT(box.lengths(), ElementsAre(20, 27, 16));
  EXPECT_THAT(box.tilt(), ElementsAre(9, -28, 8));
  const auto unwrapped = [&](Index n) { return box.unwrapped(system.atom(n).position, system.atom(n).image); };
  for (Index n = 0; n < system.count(); ++n) {
    EXPECT_THAT(box.fractions(system.atom(n).position), testing::Each(DoubleNear(0.5, 0.5)));
    if (n % 3 == 0) continue;
    EXPECT_THAT(unwrapped(n) - unwrapped(n - 1), Pointwise(DoubleNear(1e-12), Xyz{0, 0, 1.5}));
  }
  EXPECT_THAT(unwrapped(33), Pointwise(DoubleNear(1e-12), Xyz{-8 + 10 + 2 * 3 - 14, 7 + 2 * 9 + 4, 10 + 8}));
}

TEST_F(Crystals, WallsMustBeNormalToTheirAxis) {
  const auto with_wall = [&](char axis, std::string_view tilts) {
    from_file("a.data", tilted_chain(tilts), {fmt::format("boundary.{}='wall'", axis), "special_bonds.lj=[0,0,0]"});
  };
  EXPECT_THAT([&] { with_wall('x', "0 1 0"); }, is_refused("needs the tilts xy and xz to be 0, not 0 and 1"));
  EXPECT_THAT([&] { with_wall('y', "0 0 2"); }, is_refused("needs the tilt yz to be 0, not 2"));
}

TEST_F(Crystals, ExtendedXyzBringsItsUnitsBoundariesAndMasses) {
  const auto slab = [](std::string_view column, double z) {
    return fmt::format(
        "2\nLattice=\"9 0 0 4 8 0 0 0 9\" pbc=\"T T F\" Properties=species:S:1:pos:R:3:{}:R:3\n"
        "Cu 1 1 1 1 0 0\nCu 3 3 {} 0 0 0\n",
        column, z);
  };
  const md::MdCase md = from_file("a.xyz", slab("velocities", 3));
  EXPECT_EQ(md.units.name, "metal");
  EXPECT_THAT(md.system.periodic, ElementsAre(true, true, false));
  EXPECT_THAT(md.masses, ElementsAre(63.546));
  // At a speed of 1 in ASE's units, m v^2 in eV is the mass in daltons, and 1 eV is 23.0605 kcal/mol.
  for (const auto& [units, electronvolt] : {std::pair{"metal", 1.0}, {"real", 23.0605}}) {
    const md::MdCase given = from_file("a.xyz", slab("velocities", 3), {fmt::format("md.units='{}'", units)});
    EXPECT_NEAR(std::pow(given.system.atom(0).velocity[0], 2) * given.units.energy_of_mvv / electronvolt, 1, 1e-5);
  }
  EXPECT_THAT([&] { from_file("a.xyz", slab("velocities", -1)); },
              is_refused("atom 2 is beyond the wall along z. In ASE, atoms.center(vacuum=10, axis=2)"));
  EXPECT_THAT([&] { from_file("a.xyz", slab("velo", 3)); }, is_refused("the units of the column velo"));
}

TEST_F(Crystals, ElementsComeFromTheCaseOrElseLabelsOrElseMasses) {
  const auto elements = [&](std::string_view units, std::string_view labels, Overrides overrides = {}) {
    overrides.push_back(two_types);
    return from_file("a.data",
                     fmt::format("units = {}\n2 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n{}"
                                 "Masses\n1 15.9994\n2 14.027\nAtoms\n1 1 1 1 1\n2 2 3 3 3\n",
                                 units, labels),
                     overrides)
        .elements;
  };
  const std::string symbols = "Atom Type Labels\n1 Si\n2 C\n";
  EXPECT_THAT(elements("real", symbols, {"system.elements=['Ge', 'X']"}), ElementsAre("Ge", "X"));
  EXPECT_THAT(elements("real", symbols), ElementsAre("Si", "C"));
  EXPECT_THAT(elements("real", ""), ElementsAre("O", "X"));                // A united-atom CH2 is not nitrogen.
  EXPECT_THAT(elements("lj", "Atom Type Labels\n1 A\n2 B\n"), IsEmpty());  // Nor is a particle B boron.
}

}  // namespace
}  // namespace a2::test
