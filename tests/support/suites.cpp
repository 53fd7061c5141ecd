#include "tests/support/suites.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "base/build.hpp"

namespace a2::test {
namespace {

std::map<std::string, SuiteNeeds>& declared() {
  static std::map<std::string, SuiteNeeds> needs;
  return needs;
}

}  // namespace

Suite::Suite(const std::string& name, SuiteNeeds needs) { declared()[name] = needs; }

bool lists_suites(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "--list-suites") return false;
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  for (int n = 0; n < tests.total_test_suite_count(); ++n) {
    const std::string name = tests.GetTestSuite(n)->name();
    const SuiteNeeds needs = declared()[name];
    declared().erase(name);
    if (needs.devices != Devices::gpu) fmt::print("{} {} cpu cpu\n", name, needs.ranks);
    if (needs.devices != Devices::cpu && with_cuda)
      fmt::print("{} {} gpu gpu{}\n", name, needs.ranks, needs.one_order ? "" : ",both-orders");
  }
  if (!declared().empty()) throw std::logic_error("no tests are in the suite " + declared().begin()->first);
  return true;
}

}  // namespace a2::test
