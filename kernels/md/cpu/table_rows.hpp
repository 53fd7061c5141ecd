// The look-up of a table's rows in pair/pair_math.hpp, for a CPU's vectors. `Lanes` has that file's other functions.
#pragma once

#include <bit>

#include "kernels/device/lanes.hpp"
#include "kernels/md/pair/pair_math.hpp"

namespace a2::md {

/// The row of a table at each lane's index, as a vector for each column.
template <class Real, std::size_t width>
A2_FORMULA std::array<Lanes<Real>, width> look_up(const TableRow<Real, width>* table, Lanes<Real> index) {
  static_assert(width >= 4 && std::has_single_bit(width));
  using Tag = typename Lanes<Real>::Tag;
  using Integers = simd::RebindToSigned<Tag>;
  std::array<simd::TFromD<Integers>, Lanes<Real>::count> starts;
  simd::StoreU(simd::ShiftLeft<std::countr_zero(width)>(simd::ConvertTo(Integers(), index.raw)), Integers(),
               starts.data());
  const auto* const stored = reloaded<Lanes<Real>::count>(starts.data());
  std::array<Lanes<Real>, width> columns;
  A2_UNROLLED
  for (std::size_t first = 0; first < width; first += 4) {
    auto four = load_columns(Tag(), [&](int lane) { return &table->numbers[first] + stored[lane]; });
    A2_UNROLLED
    for (std::size_t n = 0; n < 4; ++n) columns[first + n] = four[n];
  }
  return columns;
}

}  // namespace a2::md
