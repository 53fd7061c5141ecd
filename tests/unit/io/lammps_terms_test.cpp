// Charges, molecule ids and bonded terms in LAMMPS data files.
#include <gmock/gmock.h>

#include <numeric>

#include "base/errors.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;
using testing::StartsWith;
using Places = std::array<int, 4>;

const std::string peroxide = R"(H-O-O-H, with its ids out of order
4 atoms
3 bonds
1 dihedrals
2 atom types
2 bond types
1 dihedral types
0 9 xlo xhi
0 9 ylo yhi
0 9 zlo zhi
Bond Coeffs # harmonic/omp
2 300 1.47
1 550 0.96
Atoms
40 7 2 0.375 3 1 2
10 7 2 0.25 1 2 1
30 7 1 -0.125 3 1 1
20 6 1 -0.5 1.5 1 1
Bonds
1 1 10 20
2 2 30 20
3 1 30 40
Dihedrals
1 1 10 20 30 40
)";

std::string changed(std::string text, std::string_view old_text, std::string_view new_text) {
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

class MolecularDataFiles : public testing::Test {
 protected:
  io::LammpsDataFile read(const std::string& text) const {
    io::write_file(path, text);
    return io::read_lammps_data(path, "");
  }

  /// The refusal's message after the file's name; empty if the file loads.
  std::string refusal(const std::string& text) const {
    return refusal_of(path, [&] { read(text); });
  }

  ScratchFolder folder;
  Path path = folder.path() / "molecules.data";
};

TEST_F(MolecularDataFiles, ChargesMoleculesAndTermsFollowTheirAtomsIntoOrder) {
  const io::LammpsDataFile data = read(peroxide);
  EXPECT_EQ(data.atom_style, "full");
  EXPECT_THAT(data.system.charges, ElementsAre(0.25, -0.5, -0.125, 0.375));
  EXPECT_THAT(data.system.molecules, ElementsAre(7, 6, 7, 7));
  const io::TermList& bonds = data.system.bonded[io::term::bond];
  EXPECT_EQ(bonds.style, "harmonic");
  EXPECT_THAT(bonds.parameters, ElementsAre(Pair(1, FieldsAre(ElementsAre(550, 0.96), 13)),
                                            Pair(2, FieldsAre(ElementsAre(300, 1.47), 12))));
  EXPECT_THAT(bonds.terms,
              ElementsAre(FieldsAre(1, Places{0, 1}), FieldsAre(2, Places{2, 1}), FieldsAre(1, Places{2, 3})));
  EXPECT_THAT(data.system.bonded[io::term::dihedral].terms, ElementsAre(FieldsAre(1, Places{0, 1, 2, 3})));
}

TEST_F(MolecularDataFiles, EachKindHasItsOwnLabels) {
  const std::string labelled =
      changed(peroxide, "Bond Coeffs", "Atom Type Labels\n1 O\n2 H\nBond Type Labels\n1 OH\n2 O\nBond Coeffs");
  EXPECT_EQ(read(changed(labelled, "2 2 30 20", "2 O 30 20")).system.bonded[io::term::bond].terms.at(1).type, 2);
  EXPECT_THAT(refusal(changed(labelled, "2 2 30 20", "2 H 30 20")), StartsWith("27: the bond type must be"));
}

TEST_F(MolecularDataFiles, BondsSettleWhatSixColumnsMean) {
  const io::LammpsDataFile data = read(
      "\n2 atoms\n1 bonds\n1 atom types\n1 bond types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n"
      "Atoms\n1 5 1 0 0 0\n2 5 1 1 0 0\nBonds\n1 1 1 2");
  EXPECT_THAT(data.system.molecules, ElementsAre(5, 5));
  EXPECT_TRUE(data.system.charges.empty());
}

TEST_F(MolecularDataFiles, RefusalsGiveTheLineAndTheIds) {
  const auto with = [](std::string_view from, std::string_view to) { return changed(peroxide, from, to); };
  const std::vector<std::pair<std::string, std::string>> texts_and_messages{
      {with("2 2 30 20", "2 2 30 21"), "21: bond 2 names atom 21, which is not in Atoms"},
      {with("1 1 10 20 30 40", "8 1 10 20 30 10"), "24: dihedral 8 names atom 10 twice"},
      {with("2 2 30 20", "2 3 30 20"), "21: the bond type must be a whole number from 1 to 2"},
      {with("2 2 30 20", "2 -2 30 20"), "21: the bond type must be a whole number from 1 to 2"},
      {with("2 2 30 20", "2 2 30"), "21: expected 4 columns in Bonds, not 3"},
      {with("3 bonds", "2 bonds"), "22: Bonds has more than the 2 lines"},
      {with("3 bonds", "0 bonds"), "20: Bonds has more than the 0 lines"},
      {with("3 bonds", "9000000000000000 bonds"), "11: the header's counts need"},
      {with("3 bonds", "9000 bonds"), "23: Bonds ends after 3 lines"},
      {with("2 bond types", "2000000 bond types"), "14: Bond Coeffs ends after 2 lines"},
      {with("2 bond types\n", ""), "10: the header declares bonds, but no bond types"},
      {with("4 atoms", "4000000000 atoms"), "11: a file with bonded terms must have fewer than 2^31 atoms"},
      {with("Dihedrals\n1 1 10 20 30 40\n", ""), "22: the header declares dihedrals, but the file has no Dihedrals"},
      {with("Atoms", "Bonds"), "14: Bonds must come after Atoms"},
      {with("1 550", "2 550"), "13: a second set of coefficients for bond type 2"},
      {with("550", "stiff"), "13: each bond coefficient must be a finite number"},
      {with("harmonic/omp", "hybrid"), "12: hybrid bond styles are not supported"},
      {with("-0.5", "nan"), "18: the charge must be a finite number"},
      {with("Atoms\n40 7 2 0.375", "Atoms # charge\n40 2 0.375"), "15: atom style charge cannot have the bonded terms"},
      {with("3 bonds", "3 bonds\n1 crossterms"), "4: CMAP crossterms are not supported"},
      {peroxide + "EndBondTorsion Coeffs\n", "25: section EndBondTorsion Coeffs is not supported: it holds class2"},
  };
  for (const auto& [text, message] : texts_and_messages) EXPECT_THAT(refusal(text), StartsWith(message));
}

TEST_F(MolecularDataFiles, AMangledFileKeepsEveryTermOrIsRefused) {
  Dice dice(3);
  constexpr std::string_view alphabet = "01234 \n#-.B";
  int loaded = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = peroxide;
    text.replace(dice.between(0, std::ssize(text) - 1), dice.between(0, 5), dice.between(0, 2),
                 alphabet[dice.between(0, alphabet.size() - 1)]);
    if (!refusal(text).empty()) continue;
    ++loaded;
    const io::LammpsDataFile data = read(text);
    EXPECT_EQ(data.system.bonded[io::term::bond].terms.size(), 3) << text;
    EXPECT_EQ(data.system.bonded[io::term::dihedral].terms.size(), 1) << text;
    for (const auto& [type, atoms] : data.system.bonded[io::term::bond].terms)
      EXPECT_TRUE(type >= 1 && type <= data.system.bonded[io::term::bond].types && atoms[0] != atoms[1]) << text;
  }
  EXPECT_GT(loaded, 100);
}

TEST_F(MolecularDataFiles, RandomMoleculesReadBackAsTheyWereWritten) {
  Dice dice(4);
  for (const std::string style : {"bond", "angle", "molecular", "full"}) {
    std::vector<io::AtomRecord> atoms(dice.between(4, 300));
    Index id = Index{1} << 33;
    for (io::AtomRecord& atom : atoms) atom.id = id += dice.between(1, 3);
    const std::vector<double> charges = dice.reals(atoms.size());
    const std::array pairs{dice.reals(2), dice.reals(2), dice.reals(2)};
    io::ModelListing listing;
    listing.atom_style = style;
    listing.labels = {[](Index n) { return n / 3; }, [&](Index n) { return charges[n]; }};
    listing.pairs = {"lj/cut", "", true, [&](int first, int second) { return pairs.at(first + second - 2); }};
    std::array<std::vector<io::TermRecord>, io::term::kinds> terms;
    for (int kind = 0; kind < io::term::kinds; ++kind) {
      terms[kind].resize(dice.between(1, 20'000));  // Some need a second batch.
      for (auto& [type, places] : terms[kind]) {
        type = dice.between(1, 2);
        std::iota(places.begin(), places.begin() + io::term::atoms_in[kind], dice.between(0, std::ssize(atoms) - 4));
      }
      listing.bonded[kind] = {
          2, "harmonic", {dice.reals(3), dice.reals(3)}, std::ssize(terms[kind]), [&, kind](Index n) {
            const auto& [type, at] = terms[kind][n];
            return io::TermOfIds{type, {atoms[at[0]].id, atoms[at[1]].id, atoms[at[2]].id, atoms[at[3]].id}};
          }};
    }
    write_data_file(path, {{}, {1, 1, 1}}, atoms, std::array{1.0, 2.0}, listing);

    const io::LammpsDataFile data = io::read_lammps_data(path, "");
    EXPECT_EQ(data.atom_style, style);
    EXPECT_EQ(data.system.charges, style == "full" ? charges : std::vector<double>());
    for (Index n = 0; n < std::ssize(atoms); ++n) ASSERT_EQ(data.system.molecules.at(n), n / 3);
    EXPECT_THAT(data.pair_coeffs.rows.at(1), FieldsAre(1, 2, pairs[1], testing::_));
    for (int kind = 0; kind < io::term::kinds; ++kind) {
      const io::TermList& section = data.system.bonded[kind];
      EXPECT_EQ(section.style, "harmonic");
      EXPECT_EQ(section.parameters.at(2).values, listing.bonded[kind].coefficients[1]);
      EXPECT_TRUE(std::ranges::equal(section.terms, terms[kind], [](const io::TermRecord& a, const io::TermRecord& b) {
        return a.type == b.type && a.atoms == b.atoms;
      }));
    }
  }
}

}  // namespace
}  // namespace a2::test
