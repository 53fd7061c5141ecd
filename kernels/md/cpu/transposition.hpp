// Turns records of four numbers, such as packed atoms, into a CPU's vectors of each member, and back.
#pragma once

#include "kernels/md/cpu/table_rows.hpp"

namespace a2::md {

/// The transposition of as many records as a vector has lanes. They are read and written as four whole vectors, at
/// `address_of(0)` to `address_of(3)`, and shuffled as little as possible, so the lanes do not hold them in order.
template <class Real>
struct Transposition {
  using Tag = typename Lanes<Real>::Tag;
  using Integers = simd::RebindToSigned<Tag>;
  using Integer = simd::TFromD<Integers>;
  static constexpr int count = Lanes<Real>::count;

  /// The record that a lane holds.
  static constexpr int record_in(int lane) {
    constexpr int per_block = 16 / sizeof(Real);
    constexpr int blocks = count / per_block;
    const int block = lane / per_block;
    return lane % per_block * blocks + (per_block == 4 ? block : block % 2 * (blocks / 2) + block / 2);
  }

  /// A bit for each lane that holds one of these records.
  static constexpr unsigned lanes_of(int first, int records) {
    unsigned bits = 0;
    for (int lane = 0; lane < count; ++lane)
      bits |= record_in(lane) >= first && record_in(lane) < first + records ? 1U << lane : 0;
    return bits;
  }

  /// The mask of lanes that has a bit for each record, in order.
  A2_FORMULA static simd::Mask<Tag> mask_of(std::uint32_t bits) {
    static constexpr auto own_bits = by_lane([](int record) { return 1 << record; });
    const Integers tag;
    return simd::RebindMask(
        Tag(), simd::TestBit(simd::Set(tag, static_cast<Integer>(bits)), simd::LoadU(tag, own_bits.data())));
  }

  /// Puts a value for each record, given in order, into that record's lane.
  template <class Vector>
  A2_FORMULA static Vector arrange(Vector values) {
    static constexpr auto records = by_lane([](int record) { return record; });
    return simd::TableLookupLanes(values, simd::SetTableIndices(simd::DFromV<Vector>(), records.data()));
  }

  /// Loads the records, as a vector for each of their members.
  template <class AddressOf>
  A2_FORMULA static auto load(const AddressOf& address_of) {
    const simd::Rebind<std::remove_cvref_t<decltype(*address_of(0))>, Tag> tag;
    const auto part = [&](int n) { return simd::LoadU(tag, address_of(n)); };
    if constexpr (std::is_same_v<Real, float>) {
      return transpose_blocks(tag, {part(0), part(1), part(2), part(3)});
    } else {
      auto [low_heads, low_tails] = swap_blocks(part(0), part(1));
      auto [high_heads, high_tails] = swap_blocks(part(2), part(3));
      return transpose_blocks(tag, {low_heads, high_heads, low_tails, high_tails});
    }
  }

  /// Adds a vector to each member of the records.
  template <class AddressOf>
  A2_FORMULA static void add(const std::array<simd::Vec<Tag>, 4>& columns, const AddressOf& address_of) {
    std::array parts = transpose_blocks(Tag(), columns);
    if constexpr (std::is_same_v<Real, double>) {
      std::array low = swap_blocks(parts[0], parts[2]);
      std::array high = swap_blocks(parts[1], parts[3]);
      parts = {low[0], low[1], high[0], high[1]};
    }
#pragma GCC unroll 4
    for (int n = 0; n < 4; ++n) {
      Real* const address = address_of(n);
      simd::StoreU(simd::Add(parts[n], simd::LoadU(Tag(), address)), Tag(), address);
    }
  }

 private:
  static constexpr std::array<Integer, count> by_lane(auto of_record) {
    std::array<Integer, count> values{};
    for (int lane = 0; lane < count; ++lane) values[lane] = of_record(record_in(lane));
    return values;
  }

  /// Swaps the first vector's odd blocks of 16 bytes with the second's even ones. A record of doubles is two blocks,
  /// its head and its tail.
  A2_FORMULA static std::array<simd::Vec<Tag>, 2> swap_blocks(simd::Vec<Tag> a, simd::Vec<Tag> b) {
    if constexpr (count * sizeof(Real) == 16) {
      return {a, b};
    } else {
      return {simd::OddEvenBlocks(simd::SwapAdjacentBlocks(b), a), simd::OddEvenBlocks(b, simd::SwapAdjacentBlocks(a))};
    }
  }
};

}  // namespace a2::md
