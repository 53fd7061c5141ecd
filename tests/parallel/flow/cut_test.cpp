// Blocks in x give the answer of one rank.
#include <fmt/core.h>

#include "tests/parallel/flow/simulation.hpp"
#include "tests/support/random_flow.hpp"

namespace a2::test {
namespace {

using Cuts = OnDevice;
const Suite cuts_suite("Cuts", {.ranks = 5});

const std::string cut_in_x = R"(domain.cut="x")";

/// Two to four islands, of equal and of unequal sizes.
const std::vector<ContextShape> islands{{.ranks = 2, .island = 1}, {.ranks = 3, .island = 1}, {.ranks = 4, .island = 1},
                                        {.ranks = 3, .island = 2}, {.ranks = 4, .island = 2}, {.ranks = 5, .island = 2},
                                        {.ranks = 5, .island = 3}};

/// Compares the whole state after a few steps with one CPU rank's, and with that of a run that has resumed meanwhile.
/// Returns the first difference, on the first rank.
double expect_the_answer_of_one_rank(const std::string& text, const ContextShape& shape, double tolerance = 1e-11) {
  SCOPED_TRACE(text + testing::PrintToString(shape));
  std::vector<double> expected;
  with_context({.on_gpu = false}, [&](comm::ParallelContext& context) {
    Simulation flow(context, text);
    flow.take_steps(3);
    expected = flow.state();
  });
  double difference = 0;
  with_context(shape, [&](comm::ParallelContext& context) {
    Simulation flow(context, text, {cut_in_x});
    EXPECT_EQ(flow.solver().decomposition().blocks().size(), context.topology().islands().size());
    flow.take_steps(2);
    Simulation resumed(context, text, flow, {cut_in_x});
    flow.take_steps(1);
    resumed.take_steps(1);
    const std::vector<double> state = flow.state();
    EXPECT_EQ(largest_difference(resumed.state(), state), 0);
    EXPECT_LT(flow.largest_divergence(), 1e-13 / std::min(flow.grid().z.narrowest(), 0.01));
    if (context.rank() > 0) return;
    difference = largest_difference(state, expected);
    EXPECT_LT(difference, tolerance);
  });
  return difference;
}

TEST_F(Cuts, AnyBoundariesAndTerms) {
  Dice dice(21);
  double worst = 0;
  for (std::size_t trial = 0; trial < (tests_gpu() ? 2 : 10) * islands.size(); ++trial) {
    const ContextShape shape = islands[trial % islands.size()];
    RandomFlow set_up = RandomFlow::draw(dice, flow::thinnest_slab * shape.island);
    set_up.cells[0] = flow::thinnest_block * static_cast<int>(ceil_div(shape.ranks, shape.island)) + dice.between(0, 9);
    worst = std::max(worst, expect_the_answer_of_one_rank(set_up.text(), shape));
  }
  if (worst > 0) fmt::print("largest difference {:.1e}\n", worst);
}

RandomFlow forced_channel(const std::array<int, 3>& cells) {
  RandomFlow set_up{.cells = cells, .stretch = 1.2, .scalars = 1, .has_force = true, .holds_bulk_velocity = true};
  set_up.faces[2] = {flow::FaceType::wall, flow::FaceType::wall};
  return set_up;
}

// A GPU predicts the inner tiles of these while their halos travel. In the second, a ragged last tile has one column.
TEST_F(Cuts, BlocksOfSeveralTiles) {
  expect_the_answer_of_one_rank(forced_channel({140, 9, 16}).text(), {.ranks = 4, .island = 2});
  expect_the_answer_of_one_rank(forced_channel({194, 3, 4}).text(), {.ranks = 2, .island = 1});
}

TEST_F(Cuts, FlatAxes) {
  expect_the_answer_of_one_rank(forced_channel({1100, 1, 4}).text(), {.ranks = 2, .island = 1}, 1e-10);
  expect_the_answer_of_one_rank(RandomFlow{.cells = {17, 6, 1}}.text(), {.ranks = 3, .island = 1});
  expect_the_answer_of_one_rank(RandomFlow{.cells = {9, 1, 1}}.text(), {.ranks = 2, .island = 1});
}

// The eigenvalues along z span eight decades here, and a GPU takes each line in several runs. An adaptive dt would
// start so short that the pressure, which is round-off over dt, could not be compared.
TEST_F(Cuts, ManyStretchedPlanes) {
  RandomFlow set_up = forced_channel({12, 2, 530});
  set_up.stretch = 2.5;
  set_up.implicit_z = true;
  std::string text = set_up.text();
  text.insert(text.find("implicit_z"), "dt = 1e-3\n");
  fmt::print("largest difference {:.1e}\n", expect_the_answer_of_one_rank(text, {.ranks = 3, .island = 2}, 1e-10));
}

}  // namespace
}  // namespace a2::test
