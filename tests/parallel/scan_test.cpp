#include "kernels/device/scan.hpp"

#include <gmock/gmock.h>

#include "kernels/device/buffer.hpp"
#include "kernels/device/reduce.hpp"
#include "tests/parallel/contexts.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using Scans = OnDevice;

/// The sizes lie on each side of those at which a GPU takes another warp, another round or another method.
template <class T>
void scan_arrays_of_many_sizes(Device& device) {
  Dice dice(5);
  for (const int count : {1, 3, 64, 129, 2047, 4097, 11111, 16384, 16385, 32768, 32769}) {
    std::vector<T> counts(count + 1);
    for (T& value : counts) value = dice.between(0, 9) * (std::numeric_limits<T>::max() >> 20);
    const int first = count == 129 ? 1 : 0;  // An array need not be aligned for a vector load.
    std::vector<T> expected = counts;
    for (T total = 0; T & value : std::span(expected).subspan(first, count)) total += std::exchange(value, total);

    const Buffer<T> in_place(device, "counts", counts);
    const Buffer<T> offsets(device, "offsets", counts);
    exclusive_scan<T>(device, in_place.data() + first, offsets.data() + first, count);
    exclusive_scan(device, in_place.data() + first, count);
    EXPECT_TRUE(download(device, offsets.data(), count + 1) == expected) << count;
    EXPECT_TRUE(download(device, in_place.data(), count + 1) == expected) << count;
  }
}

TEST_F(Scans, GiveTheSumBeforeEachCountAndTouchNothingElse) {
  with_context({}, [](comm::ParallelContext& context) {
    scan_arrays_of_many_sizes<int>(context.device());
    scan_arrays_of_many_sizes<Index>(context.device());
  });
}

}  // namespace
}  // namespace a2::test
