#include "tests/support/gpus.hpp"

#include <cstdlib>

#include "base/range.hpp"
#include "kernels/device/gpu_survey.hpp"

namespace a2::test {

bool tests_gpu() {
  const char* device = std::getenv("A2SOLVE_TEST_DEVICE");
  return device != nullptr && std::string_view(device) == "gpu";
}

int gpu_count() {
  static const int count = static_cast<int>(survey_gpus().usable.size());
  return count;
}

int ranks_per_gpu(int ranks) { return tests_gpu() ? static_cast<int>(ceil_div(ranks, gpu_count())) : 1; }

void OnDevice::SetUp() {
  if (!tests_gpu() || gpu_count() > 0) return;
  ASSERT_EQ(std::getenv("A2SOLVE_REQUIRE_GPU"), nullptr) << survey_gpus().obstacle;
  GTEST_SKIP() << "Needs a GPU: " << survey_gpus().obstacle;
}

}  // namespace a2::test
