// The probe's self-check passes on sound hardware, and names the part in which a fault is planted.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/program/program.hpp"

namespace a2::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class SelfChecks : public Program {
 protected:
  static std::vector<std::string> failed_parts(const Outcome& outcome) {
    const nlohmann::json check = nlohmann::json::parse(outcome.out)["self_check"];
    std::vector<std::string> names;
    for (const auto& part : check["parts"]) {
      if (part["passed"] == false) names.push_back(part["name"]);
    }
    EXPECT_EQ(check["passed"], names.empty());
    return names;
  }
};
const Suite self_checks_suite("SelfChecks", {.one_order = true});

TEST_F(SelfChecks, SoundRanksPassWithRoomToSpare) {
  const Outcome outcome = shell(mpirun(4) + probe(4, "--json"));
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(failed_parts(outcome), testing::IsEmpty());
  const nlohmann::json parts = nlohmann::json::parse(outcome.out)["self_check"]["parts"];
  EXPECT_EQ(parts.size(), 12);
  for (const auto& part : parts) {
    fmt::print("{}: {:.1e}\n", part["name"].get<std::string>(), part["difference"].get<double>());
    EXPECT_LT(part["difference"], part["tolerance"].get<double>() / 10) << part;
  }
}

TEST_F(SelfChecks, AFaultyExchangeIsToldFromAFaultyDevice) {
  // Only the plain flow's halos are messages of 36 by 8 doubles.
  const Outcome outcome =
      shell(mpirun(2) + faulty("FAULT=short-message FAULT_BYTES=2304") + probe(2, "--json --transport mpi"));
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_THAT(failed_parts(outcome), ElementsAre(HasSubstr("plain flow")));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("plain flow"), HasSubstr("suspect the exchanges (mpi)")));
  EXPECT_FALSE(std::filesystem::exists(path("probe-machines.toml")));
}

TEST_F(SelfChecks, WrongLibrariesOnOneGpuAreNamedWithTheirRank) {
  if (!tests_gpu()) GTEST_SKIP() << "This takes a GPU";
  const std::string command = probe(4, "--json");
  const Outcome outcome = shell(mpirun(1) + command + " : -n 1 " + faulty("FAULT=cufft") + command + " : -n 1 " +
                                faulty("FAULT=cusparse") + command + " : -n 1 " + command);
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_THAT(failed_parts(outcome), ElementsAre(HasSubstr("cuSPARSE"), "water with PME, mixed precision"));
  EXPECT_THAT(outcome.err, AllOf(testing::ContainsRegex("cuSPARSE[^\n]*fails alone on rank 2 "),
                                 testing::ContainsRegex("PME[^\n]*fails alone on rank 1 ")));
}

}  // namespace
}  // namespace a2::test
