// What a case takes from a data file, and what it must say for itself.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "solver/md/output/force_field_banner.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Overrides = std::vector<std::string>;

/// Two atom types in a cube of side 20. `rest` starts within the header.
std::string cube_of(int atoms, std::string_view rest, std::string_view title = "units = real") {
  return fmt::format("{}\n{} atoms\n2 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n{}", title, atoms, rest);
}

std::string ions(std::string_view pair_style, double charge = 1, std::string_view title = "units = real") {
  return cube_of(2,
                 fmt::format("Masses\n1 23\n2 35\nPair Coeffs # {}\n1 0.4 2\n2 0.1 4.5\n"
                             "Atoms # charge\n1 1 {} 5 5 5\n2 2 {} 8 5 5\n",
                             pair_style, charge, -charge),
                 title);
}

const std::string with_cross_term =
    cube_of(2, "Masses\n1 1\n2 1\nPairIJ Coeffs\n1 1 1 1\n1 2 1.5 0.8\n2 2 0.5 0.88\nAtoms\n1 1 5 5 5\n2 2 6 5 5\n");
const std::string both_types = "pair.types=[{type=1, epsilon=1, sigma=1}, {type=2, epsilon=0.25, sigma=1}]";

const std::string uncharged_chain = cube_of(
    4,
    "3 bonds\n2 bond types\n1 dihedrals\n1 dihedral types\nMasses\n1 15\n2 14\nPair Coeffs\n1 0.2 3.7\n2 0.1 3.9\n"
    "Bond Coeffs # Springs\n1 300 1.5\n2 300 150\nDihedral Coeffs\n1 opls 1 2 3 4\n"
    "Atoms\n1 1 1 5 5 5\n2 1 2 6.5 5 5\n3 1 2 6.5 6.5 5\n4 1 1 6.5 6.5 6.5\n"
    "Bonds\n1 1 1 2\n2 1 2 3\n3 1 3 4\nDihedrals\n1 1 1 2 3 4\n");
const std::string harmonic_bonds = "bond.style='harmonic'";
const std::string half_of_1_4 = "special_bonds.lj=[0, 0, 0.5]";

std::string square_lattice() {
  std::string text = "units = lj\n16 atoms\n1 atom types\n0 6 xlo xhi\n0 6 ylo yhi\n-0.5 0.5 zlo zhi\n";
  text += "Pair Coeffs\n1 1 1\nAtoms\n";
  for (int n = 0; n < 16; ++n) text += fmt::format("{} 1 {} {} 0\n", n + 1, 1.5 * (n % 4), 1.5 * (n >> 2));
  return text;
}

std::string alloy_of(std::string_view masses) {
  return cube_of(2, fmt::format("{}Atoms\n1 1 5 5 5\n2 2 7 5 5\n", masses), "units = metal");
}
const std::string copper_and_nickel = alloy_of("Masses\n1 63.546\n2 58.6934\n");
const std::string only_copper = "pair={style='eam', file='Cu.eam'}";
std::string as_elements(std::string_view names) {
  return fmt::format("pair={{style='eam', file='CoNiCu.eam', elements={}}}", names);
}

class DataFileCases : public testing::Test {
 protected:
  DataFileCases() {
    const std::string table = "0 0 0 0 0\n";
    const std::string grids = "5 1 5 1 4\n";
    io::write_file(folder_.path() / "Cu.eam", "\n29 63.55\n" + grids + table + table + table);
    std::string alloy = "\n\n\n3 Co Ni Cu\n" + grids;
    for (const char* element : {"27 58.933\n", "28 58.71\n", "29 63.55\n"}) alloy.append(element).append(table + table);
    for (int pair = 0; pair < 6; ++pair) alloy += table;
    io::write_file(folder_.path() / "CoNiCu.eam", alloy);
  }

  /// Reads a case with this data file, and checks that the case as a run records it reads back the same.
  md::MdCase read(const std::string& data, const Overrides& overrides = {}) {
    io::write_file(folder_.path() / "a.data", data);
    io::CaseFile file(folder_.path() / "a.toml", "system.data_file = 'a.data'\npair.cutoff = 4\ntime.dt = 1",
                      overrides);
    md::MdCase md = md::read_md_case(file);
    file.finish();
    settings_ = file.settings();
    io::CaseFile as_run("case.toml", settings_.as_toml());
    md::read_md_case(as_run);
    as_run.finish();
    EXPECT_THAT(as_run.settings().differences(settings_), IsEmpty());
    return md;
  }

  std::string refusal(const std::string& data, const Overrides& overrides = {}) {
    try {
      read(data, overrides);
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  /// What keeps the last case from resuming a run that stored the same, but for these. An empty value is none.
  std::vector<std::string> obstacles_to_resuming(const std::vector<io::Settings::Setting>& changes) const {
    io::Settings stored;
    for (const auto& [key, value] : settings_.all()) stored.set(key, value);
    for (const auto& [key, value] : changes) value.empty() ? stored.erase(key) : stored.set(key, value);
    return settings_.reconciled(stored).differences(settings_);
  }

  ScratchFolder folder_;
  io::Settings settings_;
};

TEST_F(DataFileCases, UnitsComeFromTheCaseOrTheTitleAndTheTwoMustAgree) {
  EXPECT_EQ(read(ions("")).units.name, "real");
  EXPECT_EQ(read(ions("", 1, "Salt"), {"md.units='metal'"}).units.name, "metal");
  EXPECT_THAT(refusal(ions("", 1, "Salt")), HasSubstr("md.units: must be given"));
  EXPECT_THAT(refusal(ions("", 1, "units = si")), HasSubstr("says units = si"));
  EXPECT_THAT(refusal(ions(""), {"md.units='lj'"}), AllOf(HasSubstr("units = real"), HasSubstr("system.ignore_title")));
  EXPECT_EQ(read(ions(""), {"md.units='lj'", "system.ignore_title=true"}).units.name, "lj");
  EXPECT_THAT(obstacles_to_resuming({{"system.ignore_title", ""}, {"coulomb.style", ""}}), IsEmpty());
}

TEST_F(DataFileCases, ChargesActOnlyAsTheHeadingOrTheCaseSays) {
  EXPECT_TRUE(read(ions("lj/cut/coul/long")).ewald);
  for (const char* style : {"lj/cut", "lj/cut/coul/cut", "lj/cut/coul/dsf", "lj/smooth/linear"}) {
    EXPECT_THAT(refusal(ions(style)), AllOf(HasSubstr("coulomb.style: must be given"), HasSubstr(style)));
    EXPECT_TRUE(read(ions(style), {"coulomb.style='pme'"}).ewald);
    EXPECT_FALSE(read(ions(style), {"coulomb.style='none'"}).topology.is_molecular());
    EXPECT_THAT(obstacles_to_resuming({{"coulomb.style", ""}, {"coulomb.accuracy", "1e-05"}}),
                ElementsAre("coulomb.style"));
  }
  EXPECT_THAT(refusal(ions("lj/cut/tip4p/long"), {both_types}), HasSubstr("coulomb.style: must be given"));
  EXPECT_THAT(refusal(ions("lj/cut/coul/long", 0)), HasSubstr("no atom has a charge. Give system.charges"));
  read(ions("lj/cut/coul/long", 0), {"coulomb.style='none'"});
  EXPECT_THAT(obstacles_to_resuming({{"coulomb.style", ""}, {"coulomb.accuracy", "0.0001"}}), IsEmpty());
}

TEST_F(DataFileCases, ChargesMayBeGivenByType) {
  EXPECT_THAT(read(ions("", 0), {"system.charges=[2, -2]"}).system.cell.charges, ElementsAre(2, -2));
  EXPECT_THAT(read(ions(""), {"system.charges=[{type=2, charge=-0.5}]"}).system.cell.charges, ElementsAre(1, -0.5));
  EXPECT_THAT(refusal(ions(""), {"system.charges=[1]"}), HasSubstr("a charge for each of the 2 atom types"));
}

TEST_F(DataFileCases, AKeyThatCannotActIsRefused) {
  for (const std::string setting :
       {"coulomb.accuracy=1e-4", "coulomb.style='pme'", "special_bonds.lj=[0, 0, 1]", "bond.style='harmonic'",
        "angle.types=[{type=1, k=1, theta0=90}]", "md.ghost_range=9"}) {
    EXPECT_THAT(refusal(ions("", 0), {setting}),
                HasSubstr(setting.substr(0, setting.find('=')) + ": would have no effect"));
  }
  EXPECT_THAT(refusal(ions(""), {"coulomb={style='none', accuracy=1e-4}"}),
              HasSubstr("accuracy: would have no effect"));
  EXPECT_THAT(refusal(uncharged_chain, {harmonic_bonds, half_of_1_4, "special_bonds.coulomb=[0, 0, 0.5]"}),
              HasSubstr("special_bonds.coulomb: would have no effect"));
  EXPECT_THAT(refusal(uncharged_chain, {"bond={style='none', types=[{type=1, k=1, r0=1}]}", half_of_1_4}),
              HasSubstr("bond.types: would have no effect"));
  read(uncharged_chain, {harmonic_bonds, half_of_1_4});
  EXPECT_THAT(obstacles_to_resuming({{"special_bonds.coulomb", "[0.0, 0.0, 0.5]"}, {"improper.style", "\"harmonic\""}}),
              IsEmpty());
}

TEST_F(DataFileCases, SpecialBondsAreNotGuessedWhereForceFieldsDiffer) {
  EXPECT_THAT(refusal(uncharged_chain, {harmonic_bonds}), HasSubstr("special_bonds.lj: must be given"));
  EXPECT_THAT(refusal(uncharged_chain, {harmonic_bonds, half_of_1_4, "system.charges=[0.1, -0.1]"}),
              HasSubstr("special_bonds.coulomb: must be given"));
  const std::string dimer =
      cube_of(2,
              "1 bonds\n1 bond types\nPair Coeffs\n1 1 1\n2 1 1\nBond Coeffs # fene\n1 30 1.5 1 1\n"
              "Atoms\n1 1 1 5 5 5\n2 1 1 6 5 5\nBonds\n1 1 1 2\n",
              "units = lj");
  EXPECT_THAT(refusal(dimer), HasSubstr("special_bonds.lj: must be given, since there are FENE bonds"));
}

TEST_F(DataFileCases, APresetIsTheModelThatItNames) {
  const md::MdCase water = read("", {"system={preset='spce-water', molecules=8}"});
  EXPECT_EQ(water.units.name, "real");
  EXPECT_EQ(water.topology.constraints, 24);
  EXPECT_EQ(read("", {"system={preset='kremer-grest', chains=8, beads=8}"}).force_field.special_lj, (Xyz{0, 1, 1}));
}

TEST_F(DataFileCases, TheCaseOverrulesARemarkButDoesNotGuessAtOne) {
  EXPECT_THAT(refusal(uncharged_chain, {half_of_1_4}), HasSubstr("bond.style: must be given"));
  const md::MdCase chain = read(uncharged_chain, {harmonic_bonds, half_of_1_4});
  EXPECT_EQ(chain.force_field.bonded[io::term::dihedral].name, "opls");
  EXPECT_EQ(chain.topology.longest_bond, 1.5 * 1.5);  // No bond is of the long type.
  EXPECT_THAT(refusal(ions("lj", 0)), HasSubstr("pair.style: must be given"));
  EXPECT_EQ(read(ions("lj", 0), {"pair.style='lj'"}).potential.analytic->of(1, 2).back(), 3);
  EXPECT_THAT(refusal(ions("morse", 0), {"pair.style='lj'"}), HasSubstr("but for morse"));
}

TEST_F(DataFileCases, RestatedTypesKeepTheFilesCrossTermsAndNoStoredRunChangesInSilence) {
  using Pair = md::PairValues;
  const md::AnalyticPotential merged =
      *read(with_cross_term, {"pair.types=[{type=2, epsilon=3, sigma=2}]"}).potential.analytic;
  EXPECT_THAT((std::array{merged.of(1, 1), merged.of(2, 1), merged.of(2, 2)}),
              ElementsAre(Pair{1, 1}, Pair{1.5, 0.8}, Pair{3, 2}));
  EXPECT_EQ(read(with_cross_term, {both_types}).potential.analytic->of(1, 2), (Pair{1.5, 0.8}));
  EXPECT_THAT(obstacles_to_resuming({{"pair.from_data_file", ""}}), ElementsAre("pair.from_data_file"));
  EXPECT_EQ(read(with_cross_term, {both_types, "pair.from_data_file=false"}).potential.analytic->of(1, 2),
            (Pair{0.5, 1}));
  EXPECT_THAT(obstacles_to_resuming({{"pair.from_data_file", ""}}), IsEmpty());
}

TEST_F(DataFileCases, AMixingRuleActsAndIsNotGuessedForCharmm) {
  for (const char* rule : {"pair.mix='arithmetic'", "pair.mix='geometric'"})
    EXPECT_THAT(refusal(with_cross_term, {rule}), testing::ContainsRegex("pair.mix: would have no .*from_data_file"));
  const std::string with_rule = ions("", 0, "units = real\n# a2solve: pair.mix = 'arithmetic'");
  EXPECT_EQ(read(with_rule, {"pair.types=[{type=2, epsilon=1, sigma=8}]"}).potential.analytic->of(1, 2).back(), 5);
  read(with_cross_term);
  EXPECT_THAT(obstacles_to_resuming({{"pair.mix", "\"arithmetic\""}}), IsEmpty());
  EXPECT_THAT(refusal(ions("lj/charmm/coul/long"), {both_types}), HasSubstr("pair.mix: must be given"));
  EXPECT_EQ(refusal(ions("lj/charmm/coul/long"), {both_types, "pair.mix='geometric'"}), "");
}

std::string morse_pair(std::string_view section) {
  return cube_of(2, fmt::format("Masses\n1 1\n2 1\n{}Atoms\n1 1 5 5 5\n2 2 7 5 5\n", section));
}
const std::string morse_rows = "1 1 0.3 1.4 2.8 4\n1 2 0.2 1.5 2.7 4\n2 2 0.4 1.6 2.6 4\n";

TEST_F(DataFileCases, MorseCoefficientsNameTheirStyleOrTakeTheCases) {
  for (const md::MdCase& md : {read(morse_pair("PairIJ Coeffs # morse\n" + morse_rows), {"pair={}"}),
                               read(morse_pair("PairIJ Coeffs\n" + morse_rows), {"pair={style='morse'}"})}) {
    EXPECT_EQ(md.potential.description, "Morse, cut at 4, not shifted");
    EXPECT_THAT(md.potential.analytic->of(2, 1), ElementsAre(0.2, 1.5, 2.7));
  }
  EXPECT_EQ(read(morse_pair("PairIJ Coeffs # morse/smooth/linear\n" + morse_rows)).potential.description,
            "Morse, cut at 4, force shifted");
  const Overrides as_lennard_jones{both_types, "pair.from_data_file=false"};
  EXPECT_EQ(read(morse_pair("PairIJ Coeffs # morse\n" + morse_rows), as_lennard_jones).potential.description,
            "Lennard-Jones, cut at 4, not shifted");
  EXPECT_THAT(refusal(ions("lj/cut", 0), {"pair.style='morse'"}), HasSubstr("not d0, alpha and r0, but for lj/cut"));
}

TEST_F(DataFileCases, ThreeCoefficientsOfNoNamedStyleCouldBeEither) {
  const std::string unnamed = morse_pair("Pair Coeffs\n1 0.3 1.4 4\n2 0.4 1.6 4\n");
  EXPECT_THAT(refusal(unnamed, {"pair={}"}),
              testing::ContainsRegex("pair.style: must be given .* also suit \"morse\""));
  EXPECT_EQ(read(unnamed, {"pair={style='lj'}"}).potential.description, "Lennard-Jones, cut at 4, not shifted");
}

TEST_F(DataFileCases, MorsePairsHaveNoMixingRuleAndNoTail) {
  const std::string like_pairs = morse_pair("Pair Coeffs # morse\n1 0.3 1.4 2.8\n2 0.4 1.6 2.6\n");
  const std::string unlike_pair = "pair.pairs=[{first=1, second=2, d0=0.2, alpha=1.5, r0=2.7}]";
  EXPECT_THAT(refusal(like_pairs), HasSubstr("pair.pairs: has no d0, alpha and r0 for types 1 and 2"));
  EXPECT_EQ(refusal(like_pairs, {unlike_pair}), "");
  EXPECT_THAT(refusal(like_pairs, {unlike_pair, "pair.mix='geometric'"}), HasSubstr("pair.mix: would have no effect"));
  EXPECT_THAT(refusal(like_pairs, {unlike_pair, "pair.tail=true"}), HasSubstr("pair.tail: is not supported for Morse"));
}

TEST_F(DataFileCases, AMistakeAmongTheFilesOwnKeysIsGivenItsLine) {
  EXPECT_THAT(refusal(ions("", 1, "units = real\n\n# a2solve: pair.tail = true\r\n# a2solve: pair.shfit = 'force'")),
              HasSubstr("a.data:4: pair.shfit: unknown key"));
}

TEST_F(DataFileCases, ElementsMustAgreeWithTheFilesMasses) {
  EXPECT_THAT(read(copper_and_nickel, {as_elements("['Cu', 'Ni']")}).masses, ElementsAre(63.55, 58.71));
  EXPECT_THAT(read(alloy_of("Masses\n1 64\n2 63.5\n"), {only_copper}).masses, ElementsAre(63.55, 63.55));
  for (const std::string& pair : {only_copper, as_elements("['Ni', 'Cu']"), as_elements("['Cu', 'Co']")})
    EXPECT_THAT(refusal(copper_and_nickel, {pair}), testing::ContainsRegex("pair.elements: .* has a mass of")) << pair;
  EXPECT_THAT(refusal(alloy_of(""), {only_copper}), HasSubstr("pair.elements: must be given"));
  read(copper_and_nickel, {only_copper, "pair.elements=['Cu', 'Cu']", "system.masses=[63.55, 63.55]"});
  EXPECT_THAT(obstacles_to_resuming({{"pair.elements", ""}, {"system.masses", ""}}), IsEmpty());
  read(copper_and_nickel, {only_copper, "pair.elements=['Cu', 'Cu']", "system.masses=[63, 65]"});
  EXPECT_THAT(obstacles_to_resuming({{"system.masses", ""}}), ElementsAre("system.masses"));
}

TEST_F(DataFileCases, ElementsMustAgreeWithTheFilesLabels) {
  const std::string labelled = alloy_of("Atom Type Labels\n1 Cu\n2 Ni\n");
  EXPECT_THAT(read(labelled, {"pair={style='eam', file='CoNiCu.eam'}"}).potential.elements, ElementsAre("Cu", "Ni"));
  EXPECT_THAT(refusal(labelled, {as_elements("['Ni', 'Cu']")}), HasSubstr("type 1 is labelled Cu, but it is to be Ni"));
  EXPECT_EQ(refusal(alloy_of("Atom Type Labels\n1 bulk\n2 surface\n"), {as_elements("['Ni', 'Cu']")}), "");
}

TEST_F(DataFileCases, OneRowsCutoffIsNotTakenForAll) {
  const std::string data = cube_of(2, "Pair Coeffs\n1 1 1 4\n2 1 1\nAtoms\n1 1 5 5 5\n2 2 6 5 5\n", "units = lj");
  EXPECT_THAT(refusal(data, {"pair={shift='none'}"}), HasSubstr("pair.cutoff: must be given"));
  EXPECT_EQ(refusal(data), "");
}

TEST_F(DataFileCases, AFileForTwoDimensionsIsRefused) {
  EXPECT_THAT(refusal(square_lattice()), testing::ContainsRegex("md.dimensions: .* looks two-dimensional"));
  EXPECT_THAT(refusal(square_lattice(), {"md.dimensions=2"}), HasSubstr("md.dimensions: must be 3"));
  EXPECT_EQ(read(square_lattice(), {"system.replicate=[1, 1, 2]"}).system.count(), 32);
  read(square_lattice(), {"md.dimensions=3"});
  EXPECT_THAT(obstacles_to_resuming({{"md.dimensions", ""}}), IsEmpty());
}

TEST_F(DataFileCases, AtomsThatCoincideByThousandsAreRefused) {
  std::string atoms = "Masses\n1 1\n2 1\nPair Coeffs\n1 1 1\n2 1 1\nAtoms\n1 1 9 9 9\n";
  for (int n = 2; n <= 3001; ++n) atoms += fmt::format("{} 1 1 {} 1\n", n, 1 + 1e-6 * n);
  EXPECT_THAT(refusal(cube_of(3001, atoms)),
              testing::ContainsRegex("3000 atoms of .*, from atom 2 on, all but coincide"));
}

TEST_F(DataFileCases, ALatticeIsAsFarFromOneWallAsFromTheOther) {
  for (const char* lattice : {"sc", "bcc", "fcc"}) {
    const md::System system =
        read("", {fmt::format("system={{lattice='{}', lattice_constant=2, cells=[1, 1, 3]}}", lattice),
                  "boundary.z='wall'", "pair.types=[{type=1, epsilon=1, sigma=1}]"})
            .system;
    std::vector<double> heights(system.count());
    for (Index n = 0; n < system.count(); ++n) heights[n] = system.atom(n).position[2];
    EXPECT_EQ(std::ranges::min(heights), 6 - std::ranges::max(heights)) << lattice;
    EXPECT_EQ(system.atom(0).position[0], 0);
  }
}

TEST_F(DataFileCases, TheBannerGivesTheForceFieldAsItActs) {
  std::string banner;
  const Overrides settings{harmonic_bonds, "special_bonds={lj=[0, 0, 0.5], coulomb=[0, 0, 0.8]}",
                           "system.charges=[0.1, -0.1]", "pair.pairs=[{first=2, second=1, epsilon=7, sigma=3}]"};
  for (const auto& [label, text] : md::force_field_banner(read(uncharged_chain, settings)))
    banner += fmt::format("{}|{}\n", label, text);
  EXPECT_EQ(banner, R"(potential|Lennard-Jones, cut at 4, not shifted
atom types|1: 2 atoms, mass 15, epsilon 0.2, sigma 3.7, charge 0.1
|2: 2 atoms, mass 14, epsilon 0.1, sigma 3.9, charge -0.1
unlike pairs|1 and 2: epsilon 7, sigma 3
bond types|1: harmonic, k 300, r0 1.5
dihedral types|1: opls, k1 1, k2 2, k3 3, k4 4
special bonds|weights of 1-2, 1-3 and 1-4 pairs: lj 0 0 0.5, coulomb 0 0 0.8
constraints|none
)");
}

}  // namespace
}  // namespace a2::test
