// Runs whose bricks and precision follow their atoms, stopped and resumed.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/program/program.hpp"
#include "tests/support/uneven_systems.hpp"

namespace a2::test {
namespace {

using testing::HasSubstr;

class MdBalance : public Program {
 protected:
  MdBalance() { io::write_file(path("md.toml"), UnevenSystem::case_text); }

  Outcome md(int ranks, int steps, const std::string& folder) const {
    const Outcome outcome =
        shell((ranks > 1 ? mpirun(ranks) : "") +
              on_device(ranks, fmt::format("md.toml --set time.steps={} --output {}", steps, folder)));
    EXPECT_TRUE(exits(outcome, 0));
    return outcome;
  }

  void expect_the_same_ends() const {
    EXPECT_TRUE(io::read_file(path("pieces/final.data")) == io::read_file(path("whole/final.data")));
  }
};
const Suite md_balance_suite("MdBalance", {.one_order = true});

TEST_F(MdBalance, CutsFollowADriftingRodAndResumeBitForBit) {
  // In 200 steps the rod moves a quarter of its length, which would leave one rank with 1.5 times its share.
  UnevenSystem({5.5, 5.5, 100}).with_block({5, 5, 20}, {0.5, 0.5, 0.2}).write(path("atoms.data"), {0, 0, 5.5});
  EXPECT_THAT(md(2, 210, "whole").out, HasSubstr("1 x 1 x 2 unequal bricks; the busiest has 1.0"));
  EXPECT_LT(summary("whole")["results"]["pair_imbalance"], 1.1);

  md(2, 190, "pieces");
  for (const int steps : {200, 204, 210}) EXPECT_THAT(md(2, steps, "pieces").out, HasSubstr("recovered exactly"));
  expect_the_same_ends();
  EXPECT_EQ(summary("pieces")["results"]["pair_imbalance"], summary("whole")["results"]["pair_imbalance"]);

  const double energy = table("whole/history.csv")["total_energy"].back();
  EXPECT_THAT(md(3, 211, "pieces").out, HasSubstr("unequal bricks"));
  EXPECT_LT(summary("pieces")["results"]["pair_imbalance"], 1.15);
  EXPECT_NEAR(table("pieces/history.csv")["total_energy"].back(), energy, 1e-3 * std::abs(energy));
}

TEST_F(MdBalance, PrecisionBecomesDoubleOnceTheAtomsHaveScattered) {
  // Two atoms that overlap fly apart, until the atoms span over 400 cutoffs.
  UnevenSystem system = UnevenSystem({9, 9, 1e4}).with_block({4, 4, 4}, {0.5, 0.5, 0.5});
  system.positions.insert(system.positions.end(), {{0.2, 0.2, 4600}, {0.2, 0.2, 4600.55}, {1, 1, 5370}});
  system.write(path("atoms.data"));
  EXPECT_THAT(md(1, 210, "whole").out, HasSubstr("; mixed precision"));
  md(1, 100, "pieces");
  EXPECT_THAT(md(1, 205, "pieces").out, HasSubstr("; mixed precision"));
  EXPECT_THAT(md(1, 210, "pieces").out,
              testing::AllOf(HasSubstr("; double precision"), HasSubstr("recovered exactly")));
  expect_the_same_ends();
}

}  // namespace
}  // namespace a2::test
