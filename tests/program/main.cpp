#include <gtest/gtest.h>

#include "tests/support/suites.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return a2::test::lists_suites(argc, argv) ? 0 : RUN_ALL_TESTS();
}
