#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "kernels/md/integrate/random.hpp"
#include "solver/md/domain/domain.hpp"
#include "solver/run/case.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view staged_case = R"([system]
lattice = "bcc"
density = 0.9
cells = [3, 3, 3]
[pair]
cutoff = 2.5
types = [{ type = 1, epsilon = 1, sigma = "2/2" }]
[time]
dt = 0.005
[[stage]]
minimise = true
[[stage]]
steps = 70
thermostat = { temperature = 1 }
barostat = { pressure = [1, 2, 3] }
[[stage]]
steps = 30
)";

TEST(MdCases, StagesSetTheLengthAndReadBackAsThemselves) {
  const run::Case first = run::read_case("a.toml", staged_case, {});
  EXPECT_EQ(first.schedule.last_step, 100);
  EXPECT_EQ(first.settings.value_of("stage[1].barostat.coupling"), R"("per-axis")");
  EXPECT_EQ(run::read_case("a.toml", first.settings.as_toml(), {}).settings.all(), first.settings.all());
}

TEST(MdCases, EachKindOfMistakeIsNamed) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"pair.types=[{type=1, epsilon=1, sigmaa=1}]", "did you mean pair.types[0].sigma?"},
      {"pair.types=[{type=2, epsilon=1, sigma=1}]", "pair.types[0].type: must be at most 1"},
      {"pair.types=3", "pair.types: must be a list of tables"},
      {"pair={cutoff=2}", "pair.types: has no epsilon and sigma for type 1"},
      {"pair={style='eam', file='absent.eam'}", "absent.eam"},
      {"pair.cutoff=1e4", "Are the units right?"},
      {"system.lattice_constant=1", "system.density: a lattice needs either"},
      {"system.masses=[1, 2]", "system.masses: must have a mass for each of the 1"},
      {"system={data_file='absent.data'}", "absent.data"},
      {"md.units='metal'", "system.masses: is required"},
      {"boundary.y='wall'", "a.toml:15: stage[1].barostat.axes: must leave out y"},
      {"thermostat.temperature=1", "thermostat: belongs in each [[stage]]"},

      {"stage=[{steps=1, thermostat={temperature=0}}]", "stage[0].thermostat.temperature: must be greater than 0"},
      {"stage=[{step=1}]", "did you mean stage[0].steps?"},
      {"flow.viscosity=1", "flow: unknown section"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { run::read_case("a.toml", staged_case, {mistake.first}); },
                testing::ThrowsMessage<InputError>(HasSubstr(mistake.second)));
  }
}

TEST(MdDecomposition, BricksHaveTheLeastSurface) {
  EXPECT_THAT(md::choose_bricks(8, {1, 1, 1}), ElementsAre(2, 2, 2));
  EXPECT_THAT(md::choose_bricks(8, {100, 1, 1}), ElementsAre(8, 1, 1));
  EXPECT_THAT(md::choose_bricks(7, {1, 1, 1}), ElementsAre(1, 1, 7));
  EXPECT_THAT(md::choose_bricks(12, {3, 2, 2}), ElementsAre(3, 2, 2));
}

TEST(MdDecomposition, ConsecutiveBinsAreNeighbours) {
  Dice dice(13);
  for (int trial = 0; trial < 50; ++trial) {
    const std::vector<double> size = dice.reals(3, 0.1, 10);
    const md::BinGrid grid = md::BinGrid::over({}, {size[0], size[1], size[2]}, dice.between(0, 500));
    std::vector<md::Int3> places(grid.bins(), {-9, -9, -9});
    for (int n = 0; n < grid.bins(); ++n) {
      const md::Int3 place{n % grid.counts[0], n / grid.counts[0] % grid.counts[1],
                           n / grid.counts[0] / grid.counts[1]};
      places.at(grid.bin(grid.stack(place[0], place[1]), place[2])) = place;
    }
    for (int n = 1; n < grid.bins(); ++n) {
      int steps = 0;
      for (int axis = 0; axis < 3; ++axis) steps += std::abs(places[n][axis] - places[n - 1][axis]);
      ASSERT_EQ(steps, 1);
    }
  }
}

TEST(RandomNumbers, PhiloxGivesItsPublishedAnswers) {
  EXPECT_THAT(md::philox({}, 0, 0), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(md::philox({~0U, ~0U, ~0U, ~0U}, ~0U, ~0U), ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
}

}  // namespace
}  // namespace a2::test
