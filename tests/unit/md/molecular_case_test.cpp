// Cases with molecules: their force fields, their copies and their presets.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numbers>
#include <set>

#include "base/errors.hpp"
#include "solver/md/output/final_data.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Overrides = std::vector<std::string>;
using Image = std::array<int, 3>;

constexpr double pi = std::numbers::pi;

const std::string every_term = R"(One molecule, across the face at x = 10; units = lj
4 atoms
3 bonds
1 angles
1 dihedrals
1 impropers
2 atom types
2 bond types
1 angle types
1 dihedral types
1 improper types
0 10 xlo xhi
0 10 ylo yhi
0 10 zlo zhi
Pair Coeffs # lj/cut/coul/long
1 0.25 3
2 0.04 2
Bond Coeffs # harmonic
1 550 0.96
2 300 1.47
Angle Coeffs # harmonic
1 50 109.47
Dihedral Coeffs # opls
1 1 2 3 4
Improper Coeffs # harmonic
1 20 180
Atoms # full
1 2 2 0.4 9 2 1
2 2 1 -0.4 9.5 1 1
3 2 1 -0.4 1 1 1
5 0 2 0.4 1 1 2
Bonds
1 1 1 2
2 2 2 3
3 1 3 5
Angles
1 1 1 2 3
Dihedrals
1 1 1 2 3 5
Impropers
1 1 2 1 3 5
)";

std::string changed(std::string_view old_text, std::string_view new_text) {
  return std::string(every_term).replace(every_term.find(old_text), old_text.size(), new_text);
}

Xyz unwrapped(const md::System& system, Index index) {
  const io::AtomRecord atom = system.atom(index);
  Xyz position = atom.position;
  for (int axis = 0; axis < 3; ++axis) position[axis] += atom.image[axis] * system.box().lengths()[axis];
  return position;
}

Xyz between(const md::System& system, Index first, Index second) {
  const Xyz a = unwrapped(system, first);
  const Xyz b = unwrapped(system, second);
  return {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

double distance(const md::System& system, Index first, Index second) {
  return std::sqrt(md::dot(between(system, first, second), between(system, first, second)));
}

/// The least distance between two atoms of this type, in the periodic box.
double closest_approach(const md::System& system, int type) {
  double least = std::numeric_limits<double>::infinity();
  for (const io::AtomRecord& a : system.cell.atoms) {
    for (const io::AtomRecord& b : system.cell.atoms) {
      if (a.id >= b.id || a.type != type || b.type != type) continue;
      Xyz apart{};
      for (int axis = 0; axis < 3; ++axis)
        apart[axis] = std::remainder(a.position[axis] - b.position[axis], system.cell.box.high[axis]);
      least = std::min(least, md::dot(apart, apart));
    }
  }
  return std::sqrt(least);
}

class MolecularCases : public testing::Test {
 protected:
  md::MdCase read(const Overrides& overrides, const std::string& data = every_term) {
    io::write_file(folder.path() / "m.data", data);
    std::string text = "system.data_file = 'm.data'\npair.cutoff = 4\ntime.dt = 1\n";
    if (data.find("Dihedrals") != std::string::npos) text += "special_bonds = { lj = [0, 0, 0], coulomb = [0, 0, 0] }";
    io::CaseFile file(folder.path() / "a.toml", text, overrides);
    md::MdCase md = md::read_md_case(file);
    file.finish();
    settings = file.settings();
    return md;
  }

  md::System water(Index molecules, int seed = 1) {
    return read({"special_bonds={}", fmt::format("md.seed={}", seed),
                 fmt::format("system={{preset='spce-water', molecules={}}}", molecules)})
        .system;
  }

  md::System melt(Index chains, Index beads, double density = 0.85) {
    return read({fmt::format("system={{preset='kremer-grest', chains={}, beads={}, density={}}}", chains, beads,
                             density),
                 "special_bonds={}"})
        .system;
  }

  /// What a run would leave in final.data at step 0.
  std::string final_data(const md::MdCase& md) const {
    const md::Box box = md.system.box();
    std::vector<io::AtomRecord> atoms(md.system.count());
    for (Index n = 0; n < md.system.count(); ++n) atoms[n] = md.system.atom(n);
    const io::BoxRecord record{{}, box.lengths()};
    write_data_file(folder.path() / "final.data", record, atoms, md.declared_masses, md::list_model(md, record));
    return io::read_file(folder.path() / "final.data");
  }

  ScratchFolder folder;
  io::Settings settings;
};

md::BondedParameters harmonic_bond(double k, double r0) { return md::BondStyle(md::HarmonicBond{k, r0}); }

TEST_F(MolecularCases, TheDataFileGivesStylesAndCoefficientsWithAnglesInDegrees) {
  const md::ForceField field = read({}).force_field;
  EXPECT_THAT(field.bonded[io::term::bond].by_type, ElementsAre(harmonic_bond(550, 0.96), harmonic_bond(300, 1.47)));
  const auto angle = std::get<md::HarmonicAngle>(std::get<md::AngleStyle>(field.bonded[io::term::angle].by_type.at(0)));
  EXPECT_EQ(angle.k, 50);
  EXPECT_THAT(angle.theta0, DoubleEq(109.47 / 180 * pi));
  EXPECT_EQ(field.bonded[io::term::dihedral].name, "opls");
  EXPECT_EQ(std::get<md::DihedralStyle>(field.bonded[io::term::dihedral].by_type.at(0)),
            md::DihedralStyle(md::OplsDihedral{.k1 = 1, .k2 = 2, .k3 = 3, .k4 = 4}));
  EXPECT_EQ(std::get<md::ImproperStyle>(field.bonded[io::term::improper].by_type.at(0)),
            md::ImproperStyle(md::HarmonicImproper{.k = 20, .chi0 = pi}));
  EXPECT_EQ(field.special_lj, Xyz{});
  EXPECT_EQ(field.coulomb_accuracy, 1e-5);
  EXPECT_EQ(settings.value_of("dihedral.style"), R"("opls")");
}

TEST_F(MolecularCases, TheCaseReplacesCoefficientsTypeByTypeAndReadsBackAsItself) {
  const md::ForceField field =
      read({"bond.types=[{type=2, k=7, r0=2}]", "dihedral={style='harmonic', types=[{type=1, k=5, d=-1, n=3}]}",
            "improper.style='none'", "special_bonds.coulomb=[0, 0, '5/6']", "system.masses=[16, 1]",
            "constraints.hydrogen_bonds=true", "md.ghost_range=6"})
          .force_field;
  EXPECT_THAT(field.bonded[io::term::bond].by_type, ElementsAre(harmonic_bond(550, 0.96), harmonic_bond(7, 2)));
  EXPECT_THAT(field.bonded[io::term::dihedral].by_type,
              ElementsAre(md::BondedParameters(md::DihedralStyle(md::PeriodicTorsion{.k = 5, .d = -1, .n = 3}))));
  EXPECT_EQ(field.bonded[io::term::improper].name, "");
  EXPECT_EQ(field.special_coulomb, (Xyz{0, 0, 5.0 / 6}));
  EXPECT_TRUE(field.rigid_hydrogen_bonds && !field.rigid_water);
  EXPECT_EQ(field.ghost_range, 6);

  io::CaseFile again("again.toml", settings.as_toml());
  md::read_md_case(again);
  again.finish();
  EXPECT_EQ(again.settings().all(), settings.all());
}

TEST_F(MolecularCases, PlainAtomsGetNoneOfTheseKeys) {
  const Overrides crystal{"system={lattice='sc', density=1, cells=[2,2,2]}",
                          "pair.types=[{type=1, epsilon=1, sigma=1}]"};
  EXPECT_THAT(final_data(read(crystal)), HasSubstr("Pair Coeffs # lj/cut\n\n1 1 1\n\nAtoms # atomic"));
  std::set<std::string> sections;
  for (const auto& [key, value] : settings.all()) sections.insert(key.substr(0, key.find('.')));
  EXPECT_THAT(sections, ElementsAre("boundary", "md", "output", "pair", "statistics", "system", "time"));
}

TEST_F(MolecularCases, EachKindOfMistakeIsNamed) {
  struct Mistake {
    Overrides overrides;
    std::string message;
    std::string data = every_term;
  };
  const std::vector<Mistake> mistakes{
      {{"bond.style='morse'"}, R"(bond.style: must be "harmonic" or "fene" or "none", but is "morse")"},
      {{}, R"(m.data names "charmm", which is not supported)", changed("opls", "charmm")},
      {{}, "dihedral.style: must be given as", changed("# opls", "")},
      {{"bond.style='fene'"}, R"(m.data:19 are for "harmonic")"},
      {{"dihedral.style='harmonic'"},
       "takes k, d, n, but dihedral type 1 has 4 coefficients at",
       changed("# opls", "")},
      {{}, "d of dihedral type 1 must be 1 or -1, but is 2 at", changed("opls\n1 1 2 3 4", "harmonic\n1 1 2 3")},
      {{"bond={style='harmonic', types=[{type=1, k=1, r0=1}]}"},
       "bond.types: needs k, r0 for bond type 2",
       changed("Bond Coeffs # harmonic\n1 550 0.96\n2 300 1.47\n", "")},
      {{"bond.types=[{type=3, k=1, r0=1}]"}, "bond.types[0].type: must be at most 2"},
      {{"bond.types=[{type=1, k=1}]"}, "bond.types[0].r0: is required"},
      {{"bond.types=[{type=1, k=1, r0=1}, {type=1, k=1, r0=1}]"}, "bond.types[1]: repeats"},
      {{"angle.types=[{type=1, k=1, theta0=190}]"}, "angle.types[0].theta0: must be at most 180"},
      {{"dihedral={style='harmonic', types=[{type=1, k=1, d=1, n=1.5}]}"}, "types[0].n: must be a whole number"},
      {{"special_bonds.lj=[0, 0.5]"}, "special_bonds.lj: must be three weights"},
      {{"special_bonds.lj=[0, 0, 2]"}, "special_bonds.lj: must be at most 1"},
      {{"coulomb.accuracy=0.5"}, "coulomb.accuracy: must be at most 0.01"},
      {{"boundary={y='wall', z='wall'}"}, "boundary.z: only one axis may have walls"},
      {{"angle.style='none'", "constraints.water=true"}, "constraints.water: needs angles of style \"harmonic\""},
      {{"pair={style='eam', file='absent'}"}, "pair.style: cannot be \"eam\" with charges or bonded terms"},
      {{"md.ghost_range=1e4"}, "md.ghost_range: it reaches over 100 lengths"},
      {{},
       "m.data:16 has four coefficients, as for CHARMM",
       changed("# lj/cut/coul/long\n1 0.25 3", "\n1 0.25 3 0.1 3")},
      {{}, "but for lj/cut/tip4p/long", changed("coul/long", "tip4p/long")},
      {{"system.replicate=[1024, 1024, 1025]"}, "system.replicate: a system with bonds may have 2^32 atoms"},
      {{"chains.least_atoms=5"}, "chains: there is no molecule of 5 or more atoms"},
      {{"chains.every=1", "statistics={until='end_to_end', precision=0.1}"}, R"(or "end_to_end_squared")"},
      {{"system.preset='spce-water'"}, "give just one of"},
      {{"md.units='lj'", "system={preset='spce-water', molecules=8}"},
       "md.units: must be \"real\" for the preset spce-water"},
      {{"system={preset='spce-water', molecules=1e12}"}, "system.molecules: must be at most a million"},
      {{"system={preset='kremer-grest', chains=1e9, beads=1e12}"}, "system.chains: there may be a million beads"},
      {{"system={preset='kremer-grest', chains=9, beads=9, density=1e-9}"}, "in a volume of two million"},
      {{"system={preset='kremer-grest', chains=9, beads=9}", "boundary.x='wall'"}, "system.preset: needs a box"},
  };
  for (const Mistake& mistake : mistakes)
    EXPECT_THAT([&] { read(mistake.overrides, mistake.data); }, ThrowsMessage<InputError>(HasSubstr(mistake.message)));
}

/// Random trees with bonds of length 1, in a box of side 3 that they cross many times.
struct Forest {
  Forest(Dice& dice, bool has_right_flags) {
    constexpr int count = 60;
    std::string atoms;
    std::string bonds;
    for (int n = 0; n < count; ++n) {
      // Ids run against the order of growth, and the trees' ids interleave.
      const int parent = n < 3 ? -1 : n - 3 * dice.between(1, std::min(2, n / 3));
      const std::vector<double> step = dice.reals(3);
      Xyz& position = positions.emplace_back();
      Image& image = images.emplace_back();
      atoms += fmt::format("\n{} 1 1", count - n);
      for (int axis = 0; axis < 3; ++axis) {
        position[axis] =
            parent < 0 ? 9 * step[axis] : positions[parent][axis] + step[axis] / std::hypot(step[0], step[1], step[2]);
        image[axis] = static_cast<int>(std::floor(position[axis] / 3));
        atoms += fmt::format(" {}", position[axis] - 3 * image[axis]);
      }
      for (const int flag : image) atoms += fmt::format(" {}", has_right_flags ? flag : dice.between(-9, 9));
      if (parent < 0) continue;
      const std::string bond = fmt::format("\n{} 1 {} {}", n, count - n, count - parent);
      bonds.insert(dice.between(0, 1) == 0 ? bonds.size() : 0, bond);
    }
    data = fmt::format(
        "units = lj\n60 atoms\n57 bonds\n1 atom types\n1 bond types\n0 3 xlo xhi\n0 3 ylo yhi\n0 3 zlo zhi\nPair "
        "Coeffs\n1 1 1\n"
        "Bond Coeffs # zero\n1\nAtoms{}\nBonds{}",
        atoms, bonds);
  }

  std::vector<Xyz> positions;
  std::vector<Image> images;
  std::string data;
};

TEST_F(MolecularCases, EveryCopyIsWholeAndInsideTheBoxWhateverTheImageFlags) {
  Dice dice(5);
  for (int trial = 0; trial < 30; ++trial) {
    const std::string replicate =
        fmt::format("system.replicate=[{}, {}, {}]", dice.between(1, 3), dice.between(1, 3), dice.between(1, 3));
    const md::System system = read({replicate}, Forest(dice, false).data).system;
    std::set<Xyz> positions;
    for (Index index = 0; index < system.count(); ++index) {
      const Xyz position = system.atom(index).position;
      positions.insert(position);
      for (int axis = 0; axis < 3; ++axis) {
        ASSERT_TRUE(position[axis] >= 0 && position[axis] < system.box().lengths()[axis]);
        ASSERT_NEAR(std::remainder(position[axis] - system.cell.atoms[index % 60].position[axis], 3), 0, 1e-14);
      }
    }
    ASSERT_EQ(positions.size(), system.count());
    for (Index first = 0; first < system.count(); first += 60) {
      for (const auto& [type, atoms] : system.cell.bonded[io::term::bond].terms)
        ASSERT_NEAR(distance(system, first + atoms[0], first + atoms[1]), 1, 1e-13);
    }
  }
}

TEST_F(MolecularCases, ImageFlagsThatAreRightAreKept) {
  Dice dice(6);
  const Forest forest(dice, true);
  const md::System system = read({}, forest.data).system;
  for (int n = 0; n < 60; ++n) EXPECT_EQ(system.atom(59 - n).image, forest.images[n]);
}

TEST_F(MolecularCases, AnEndlessChainIsCopiedOnlySideways) {
  const std::string ring =
      "units = lj\n3 atoms\n3 bonds\n1 atom types\n1 bond types\n0 9 xlo xhi\n0 3 ylo yhi\n0 9 zlo zhi\nPair Coeffs\n1 "
      "1 1\n"
      "Bond Coeffs # harmonic\n1 1 0.9\nAtoms\n1 1 1 0 0 0\n2 1 1 0 1 0\n3 1 1 0 2 0\nBonds\n1 1 1 2\n2 1 2 3\n3 1 3 1";
  EXPECT_EQ(read({"system.replicate=[2, 1, 2]"}, ring).system.count(), 12);
  EXPECT_THAT([&] { read({"system.replicate=[1, 2, 1]"}, ring); },
              ThrowsMessage<InputError>(HasSubstr("must be 1 along y, where the molecule of atoms 3 and 1")));
  EXPECT_THAT([&] { read({"chains={}"}, ring); }, ThrowsMessage<InputError>(HasSubstr("there is no molecule")));
}

TEST_F(MolecularCases, TheFinalDataFileHoldsEveryCopyAndTheCoefficientsInUse) {
  const md::MdCase first =
      read({"system.replicate=[2, 1, 1]", "angle.types=[{type=1, k=9, theta0=104.52}]", "pair.mix='arithmetic'"});
  const std::string written = final_data(first);
  EXPECT_THAT(written, HasSubstr("Angle Coeffs # harmonic\n\n1 9 104.52\n"));
  EXPECT_THAT(written, HasSubstr("# a2solve: pair.mix = \"arithmetic\"\n"));
  EXPECT_THAT(written, HasSubstr("\n8 4 1 -0.4 1 1 1 1 0 0\n10 0 2 0.4 1 1 2 1 0 0\n"));
  EXPECT_THAT(written, HasSubstr("Impropers\n\n1 1 2 1 3 5\n2 1 7 6 8 10\n"));
  EXPECT_EQ(final_data(read({}, written)), written);
}

TEST_F(MolecularCases, WaterHasItsShapeItsDensityAndRoomAtAnySize) {
  for (const Index molecules : {1, 9, 28, 65, 217, 513}) {
    const md::System system = water(molecules);
    ASSERT_EQ(system.count(), 3 * molecules);
    EXPECT_NEAR(molecules * 18.0154 / 6.02214076e23 / (system.box().volume() * 1e-24), 0.997, 1e-12);
    EXPECT_GT(closest_approach(system, 1), 2.7) << molecules;  // The first peak of the liquid's g(r).
    for (const auto& [type, atoms] : system.cell.bonded[io::term::angle].terms) {
      EXPECT_NEAR(distance(system, atoms[0], atoms[1]), 1, 1e-13);
      EXPECT_NEAR(distance(system, atoms[2], atoms[1]), 1, 1e-13);
      EXPECT_NEAR(distance(system, atoms[0], atoms[2]), 2 * std::sin(109.47 / 360 * pi), 1e-13);
      EXPECT_EQ(system.cell.charges[atoms[1]], -0.8476);
    }
  }
}

TEST_F(MolecularCases, WaterPointsEveryWayAsTheSeedSays) {
  constexpr int molecules = 4000;
  const md::System system = water(molecules);
  for (int axis = 0; axis < 3; ++axis) {
    double mean = 0;
    double square = 0;
    for (Index oxygen = 0; oxygen < system.count(); oxygen += 3) {
      const double part = between(system, oxygen, oxygen + 1)[axis];
      mean += part / molecules;
      square += part * part / molecules;
    }
    // Each part is uniform on [-1, 1]. These are four standard errors.
    EXPECT_NEAR(mean, 0, 4 * std::sqrt(1.0 / 3 / molecules));
    EXPECT_NEAR(square, 1.0 / 3, 4 * std::sqrt(4.0 / 45 / molecules));
  }
  EXPECT_EQ(water(8).atom(1).position, water(8).atom(1).position);
  EXPECT_NE(water(8).atom(1).position, water(8, 2).atom(1).position);
}

TEST_F(MolecularCases, AMeltStartsWithoutOverlapsOrLongBonds) {
  Dice dice(7);
  for (int trial = 0; trial < 60; ++trial) {
    const int chains = dice.between(2, 20);
    const int beads = dice.between(15, 40);
    const double density = trial % 2 == 0 ? 1 : dice.reals(1, 0.05, 1).front();
    const md::System system = melt(chains, beads, density);
    ASSERT_EQ(system.cell.bonded[io::term::bond].terms.size(), chains * (beads - 1));
    EXPECT_NEAR(chains * beads / system.box().volume(), density, 1e-12);
    EXPECT_GT(closest_approach(system, 1), 0.88);  // The repulsion is then under 11 kT.
    for (const auto& [type, atoms] : system.cell.bonded[io::term::bond].terms)
      ASSERT_LT(distance(system, atoms[0], atoms[1]), 1.06);
  }
}

TEST_F(MolecularCases, AMeltStartsNearlyAsCoiledAsItWillBe) {
  // Kremer and Grest's chains have a mean squared length of about 1.7 for each bond, however long they are.
  for (const Index beads : {50, 400}) {
    constexpr Index chains = 500;
    const md::System system = melt(chains, beads);
    double squares = 0;
    for (Index first = 0; first < system.count(); first += beads)
      squares += std::pow(distance(system, first, first + beads - 1), 2);
    EXPECT_NEAR(squares / chains / (beads - 1), 1.7, 0.3) << beads;
  }
}

}  // namespace
}  // namespace a2::test
