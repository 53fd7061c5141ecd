// tests/stored holds runs that each checkpoint format left. They are never made again: every release must open them.

#include "tests/program/program.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

class StoredRuns : public Program {
 protected:
  /// Resumes a copy of a stored run, and compares its tables with those of the release that wrote it.
  void expect_the_same_tables(const std::string& name, double tolerance) const {
    SCOPED_TRACE(name);
    const Path stored = Path(A2SOLVE_STORED_RUNS) / name;
    std::filesystem::remove_all(path("run"));
    std::filesystem::copy(stored / "run", path("run"), std::filesystem::copy_options::recursive);
    EXPECT_THAT(a2solve("inspect run").out, testing::HasSubstr("step 13: verified"));

    const Outcome outcome = shell(mpirun(3) + on_device(3, "run/case.toml --output run --set time.steps=24"));
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_THAT(outcome.out, testing::HasSubstr("from step 13"));
    for (const auto& expected : std::filesystem::directory_iterator(stored / "at-step-24")) {
      Columns found = table("run" / expected.path().filename());
      for (const auto& [column, values] : table(expected.path()))
        EXPECT_LT(largest_difference(found[column], values), tolerance) << expected.path().filename() << column;
    }
  }
};
const Suite stored_runs_suite("StoredRuns", {.one_order = true});

TEST_F(StoredRuns, GoOnAsTheyDidInTheReleaseThatWroteThem) {
  for (const char* name : {"format-1/flow", "format-1/open-flow", "format-1/md", "format-2/open-flow", "format-2/md"})
    expect_the_same_tables(name, 1e-9);
  expect_the_same_tables("format-2/single-flow", 1e-4);  // A float's last bit is 4e-6 in the largest number, Re_tau.
}

}  // namespace
}  // namespace a2::test
