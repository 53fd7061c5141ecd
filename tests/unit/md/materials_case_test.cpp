// Cases for materials: what is refused before the first step, and the files of their potentials.
#include <fmt/core.h>
#include <numeric>

#include "io/lammps/potential_files.hpp"
#include "solver/md/analysis/materials/sample_blocks.hpp"
#include "solver/md/case/forces/potential.hpp"
#include "solver/md/case/system/system.hpp"
#include "solver/run/case.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/materials.hpp"
#include "tests/support/mixture.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scratch_folder.hpp"

namespace a2::test {
namespace {

using testing::HasSubstr;
using Keys = std::vector<std::string>;

class MaterialsCases : public testing::Test {
 protected:
  MaterialsCases() { Compound({4, 4, 4}, /*is_slab=*/true).write(folder_.path()); }

  run::Case read(const char* potential, const Keys& more) const {
    Keys keys = Compound::potentials.at(potential);
    keys.emplace_back("time.steps=100");
    keys.insert(keys.end(), more.begin(), more.end());
    return run::read_case(path("a.toml"), Compound::case_text, keys);
  }

  void expect_refusals(const char* potential, const std::vector<std::pair<Keys, std::string>>& mistakes) const {
    for (const auto& mistake : mistakes) {
      EXPECT_THAT([&] { read(potential, mistake.first); },
                  testing::ThrowsMessage<InputError>(HasSubstr(mistake.second)));
    }
  }

  Path path(const char* name) const { return folder_.path() / name; }

 private:
  ScratchFolder folder_;
};

std::string formula_for_unlike_atoms(std::string_view keys) {
  return fmt::format(
      "pair={{style='formula', cutoff=4, pairs=[{{first=1, second=1, energy='0'}}, {{first=2, second=2, energy='0'}}, "
      "{{first=1, second=2, {}}}]}}",
      keys);
}

TEST_F(MaterialsCases, EachMistakeWithGroupsIsNamed) {
  const std::string low = "group.low={where='z < 5', frozen=true}";
  expect_refusals(
      "sw", {{{"group.far.where='z > 50'"}, "group.far: has no atoms. The box reaches from"},
             {{"group.even.id_range=[2, 2]"}, "group.even: has no atoms"},
             {{"group.some.ids=[1, 4]"}, "has 4, but no atom has that id"},
             {{"group.root.where='sqrt(z - 3)'"}, "group.root.where: is not a number"},
             {{"group.all={types=[1, 2], tether=1}", "msd={}"}, "no atom is free to diffuse"},
             {{"group.all.frozen=true"}, "must choose its atoms"},
             {{"group.third.types=[3]"}, "has 3, but the types are 1 to 2"},
             {{low, "group.odd={types=[1], velocity=[1, 0, 0]}"},
              "shares atom 1 with the group low, which is frozen or moved too"},
             {{low, "group.one={ids=[1], force=[1, 0, 0]}"}, "would have no effect, since other groups freeze or move"},
             {{low, "group.low.velocity=[1, 0, 0]"}, "cannot be given to a frozen group"},
             {{low, "thermostat={temperature=1, group='low'}"}, "has a thermostat, but cannot move"},
             {{"thermostat={temperature=1, group='fluid'}"}, "the case has no such [group.NAME]"},
             {{"thermostat.temperature=1", "group.odd={types=[1], thermostat.temperature=2}"}, "so have all atoms"},
             {{"wall.z={style='lj93', epsilon=1, sigma=1, cutoff=3}"}, R"(wall.z: needs boundary.z = "wall")"},
             {{"boundary.z='wall'", "wall.z_low={style='lj93', epsilon=1, sigma=1, cutoff=3, position=2}"},
              "starts on or behind it"}});
}

TEST_F(MaterialsCases, ConstraintsNeedWallsThatKeepThemInsideAndThermostatsThatSuitThem) {
  Mixture molecules({2, 2, 2}, 1);
  molecules.box[2] += 20;
  for (Xyz& position : molecules.positions) position[2] += 10;
  molecules.write(path("atoms.data"));
  const auto read = [&](const std::string& key) {
    run::read_case(path("a.toml"), Mixture::case_text,
                   {"constraints.hydrogen_bonds=true", "boundary.z='wall'", "group.heavy.types=[1, 2, 4]",
                    "group.light.types=[3]", "wall.z={style='lj93', epsilon=0.1, sigma=3, cutoff=9}", key});
  };
  EXPECT_NO_THROW(read("wall.z.group='heavy'"));
  EXPECT_THAT([&] { read("wall.z.group='light'"); },
              testing::ThrowsMessage<InputError>(HasSubstr("must have their heavy atoms")));
  EXPECT_THAT([&] { read("thermostat={temperature=300, axes='y'}"); },
              testing::ThrowsMessage<InputError>(HasSubstr(R"(must be "langevin")")));
}

TEST_F(MaterialsCases, EachMistakeWithLoadsAndMeasurementsIsNamed) {
  expect_refusals(
      "sw",
      {{{"boundary.z='wall'", "deform.rate.xz=1"}, "deform.rate.xz: needs a box that is periodic"},
       {{"boundary.x='wall'"}, "boundary.x"},
       {{"deform.rate.zz=1", "barostat={pressure=0, axes='yz'}"}, "must leave out z, whose strain deform gives"},
       {{"barostat={pressure=[1, 2, 3], coupling='semi-isotropic'}"}, "must be the same along x and y"},
       {{"barostat={pressure=[0, 0, 0, 1, 0, 0], coupling='per-axis'}"}, "its xy would have no effect"},
       {{"minimise.iterations=5", "stage=[{steps=1}]"}, "no stage has minimise = true"},
       {{"pair.shift='force'"}, "pair.shift: does not apply"},
       {{"pair={cutoff=3, tail=true, types=[{type=1, epsilon=1, sigma=1}, {type=2, epsilon=1, sigma=1}]}",
         "surface_tension.axis='z'"},
        "must be false beside a surface"},
       {{"minimise.pressure=1"}, "would have no effect unless minimise.cell"},
       {{"deform.rate.xy=1", "profile.axis='x'"}, "the shear turns the planes"},
       {{"deform.rate.xy=1", "msd={}"}, "displacements cannot be followed"},
       {{"viscosity.window=0.1", "thermostat={type='langevin', temperature=1}"}, "Langevin friction would change"},
       {{"conductivity.window=0.1", "deform.rate.xx=1"}, "need equilibrium"},
       {{"viscosity.window=0.01"}, "its window spans 2 samples"}});
}

TEST_F(MaterialsCases, EachMistakeInAPotentialIsNamed) {
  const std::string whole = io::read_file(path("made-up.sw"));
  io::write_file(path("short.sw"), whole.substr(0, whole.find("Bb Bb Aa")) + whole.substr(whole.find("Bb Bb Bb")));
  expect_refusals("sw", {{{"pair.file='short.sw'"}, "has no entry for the triplet Bb Bb Aa"},
                         {{"pair.file='made-up.tersoff'"}, "Is the file for this pair.style?"},
                         {{"pair.elements=['Aa', 'Cc']"}, "out of the file's Aa, Bb"},
                         {{"coulomb={}"}, R"(pair.style: cannot be "sw" with charges)"}});
  expect_refusals("formula",
                  {{{"pair.pairs=[{first=1, second=1, energy='1/r', cutoff=3}]"}, "has no entry for types 1 and 2"},
                   {{formula_for_unlike_atoms("energy='sqrt(r - 2)'")}, "is not finite at r = 1.9998"},
                   {{formula_for_unlike_atoms("energy='1/(r - 2.1234)'")}, "jumps, or is not finite, near r = 2.12"},
                   {{formula_for_unlike_atoms("energy='r < 3'")}, "jumps, or is not finite, near r = 3"},
                   {{formula_for_unlike_atoms("energy='exp(-x)'")}, "pair.pairs[2].energy"}});
  EXPECT_NO_THROW(read("formula", {formula_for_unlike_atoms("energy='sqrt(r - 1)', inner=1.1")}));
  expect_refusals("table", {{{"pair.cutoff=5"}, "is 5, but this table runs from 1.01 to 4"},
                            {{"pair.pairs=[{first=1, second=1, keyword='HARD'}]"}, "is not in pair.file, which has"}});
}

TEST_F(MaterialsCases, AWellThatSinglePrecisionCannotResolveIsFound) {
  for (const int cutoff : {3, 12, 15, 60}) {
    io::CaseFile file(path("a.toml"), fmt::format("system = {{ lattice = 'sc', density = 1, cells = [2, 2, 2] }}\n"
                                                  "pair = {{ style = 'formula', pairs = [{{ first = 1, second = 1, "
                                                  "energy = 'r^-12 - r^-6', cutoff = {} }}] }}",
                                                  cutoff));
    const md::Potential potential = md::read_potential(file, md::read_system(file, 1));
    EXPECT_EQ(potential.tabulated.value().pairs.at(0).has_narrow_well(), cutoff > 12 * 1.1225) << cutoff;
  }
}

TEST_F(MaterialsCases, ATablesEnergiesMustBeTheIntegralOfItsForces) {
  const auto write = [&](int rows, double step, double force_factor) {
    std::string text = fmt::format("SOFT\nN {}\n", rows);
    for (int n = 0; n < rows; ++n) {
      const double r = 0.6 + 3.4 * n / (rows - 1);
      const double x = std::pow(r, -6);
      text += fmt::format("{} {} {:.4f} {:.4f}\n", n + 1, r, 4 * x * (x - 1) + (r < 1.5 ? step : 0),
                          force_factor * 24 * x * (2 * x - 1) / r);
    }
    io::write_file(path("made-up.table"), text);
  };
  for (const int rows : {150, 5000}) {
    write(rows, 0, 1);
    EXPECT_NO_THROW(read("table", {}));
    for (const auto& [step, factor] : {std::pair{0.1, 1.0}, {0.0, 1.05}}) {
      write(rows, step, factor);
      expect_refusals("table", {{{}, "their integral is over 2% off"}});
    }
  }
}

/// The number of atoms in each plane across z, from the lowest.
std::vector<int> planes_of(const Path& folder, const std::string& system) {
  io::CaseFile file(folder / "a.toml", "system = { vacuum = [0, 0, 9], " + system + " }");
  const md::System slab = md::read_system(file, 1);
  std::vector<double> heights(slab.count());
  for (Index n = 0; n < slab.count(); ++n) heights[n] = slab.atom(n).position[2];
  std::ranges::sort(heights);
  std::vector<int> planes{1};
  for (std::size_t n = 1; n < heights.size(); ++n)
    ++(heights[n] - heights[n - 1] > 0.3 ? planes.emplace_back() : planes.back());
  return planes;
}

TEST_F(MaterialsCases, AVacuumOpensACrystalBetweenItsPlanes) {
  // The close pairs of diamond's (111) planes stay together.
  EXPECT_THAT(
      planes_of(
          path(""),
          "lattice='diamond', lattice_constant=1.5, cells=[1, 1, 1], orientation=[[1, -1, 0], [1, 1, -2], [1, 1, 1]]"),
      testing::ElementsAre(4, 4, 4));

  Dice dice(2);
  const auto write = [&](double low, double high, double shake) {
    std::vector<io::AtomRecord> atoms(64);
    for (int n = 0; n < 64; ++n) {
      const md::Int3 point{n % 4, n / 4 % 4, n / 16};
      atoms[n] = {.id = n + 1, .position = md::as_real(point)};
      atoms[n].position[2] += shake * dice.reals(1).front();
    }
    write_data_file(path("cubic.data"), {{0, 0, low}, {4, 4, high}}, atoms, std::array{1.0});
    return planes_of(path(""), "data_file='cubic.data'");
  };
  for (const double shake : {0.0, 1e-9, 0.1}) EXPECT_THAT(write(0, 4, shake), testing::ElementsAre(16, 16, 16, 16));
  EXPECT_THAT(write(-1e-4, 3 + 1e-4, 0), testing::ElementsAre(16, 16, 16, 16));  // A box that only fits around a slab.
}

/// The same words, among the tabs, comments, blank lines and line ends that people's files have.
std::string as_people_save_it(std::string_view text, Dice& dice, bool may_break_lines) {
  constexpr std::array gaps{" ", "\t", "  \t ", "\r\n   "};
  constexpr std::array ends{"\n", "\r\n", " # a note\n", "\n\n# another\r\n"};
  std::string saved;
  for (const char letter : text) {
    if (letter == ' ') {
      saved += gaps[dice.between(0, may_break_lines ? 3 : 2)];
    } else {
      saved += letter == '\n' ? ends[dice.between(0, 3)] : std::string(1, letter);
    }
  }
  return saved;
}

TEST_F(MaterialsCases, PotentialFilesReadAlikeHoweverTheyAreSaved) {
  const io::TripletFile triplets = io::read_triplet_file(path("made-up.tersoff"), 14);
  const io::PairTable table = io::read_pair_table_file(path("made-up.table")).tables.at("SOFT");
  ASSERT_EQ(triplets.entries.size(), 8);
  Dice dice(5);
  for (int trial = 0; trial < 20; ++trial) {
    io::write_file(path("saved"), as_people_save_it(io::read_file(path("made-up.tersoff")), dice, true));
    const io::TripletFile saved = io::read_triplet_file(path("saved"), 14);
    for (const auto& [elements, entry] : triplets.entries) ASSERT_EQ(saved.entries.at(elements).values, entry.values);
    io::write_file(path("saved"), as_people_save_it(io::read_file(path("made-up.table")), dice, false));
    ASSERT_EQ(io::read_pair_table_file(path("saved")).tables.at("SOFT").forces, table.forces);
  }
}

TEST_F(MaterialsCases, ATableThatIsCutShortIsRefused) {
  const std::string whole = io::read_file(path("made-up.table"));
  Dice dice(6);
  for (int trial = 0; trial < 50; ++trial) {
    io::write_file(path("cut"), whole.substr(0, dice.between(1, static_cast<int>(whole.rfind("300 4")))));
    ASSERT_NE(refusal_of(path("cut"), [&] { io::read_pair_table_file(path("cut")); }), "");
  }
}

TEST(SampleBlocks, GiveTheMeanAndTheStandardErrorOfIndependentSamples) {
  Dice dice(8);
  md::SampleBlocks blocks(16);
  constexpr int samples = 700;
  constexpr int width = 400;
  double sum = 0;
  for (int n = 0; n < samples; ++n) {
    const std::vector<double> sample = dice.reals(width);
    sum += sample.front();
    blocks.add(sample);
    if (n % 97 == 0) blocks.restore(blocks.saved());
  }
  const auto [means, errors] = blocks.estimate(std::identity());
  EXPECT_NEAR(means.front(), sum / samples, 1e-15);
  EXPECT_NEAR(std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0) / width * 3 * samples, 1, 0.07);
}

}  // namespace
}  // namespace a2::test
