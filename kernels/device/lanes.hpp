// The CPU's widest SIMD vector, from Highway, with the operators and functions of a number, so that a formula that is a
// template on its number type accepts it. A block is 16 bytes of a vector.
#pragma once

// The build is for one processor, and its vectors need no cryptographic instructions.
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLE_PCLMUL_AES
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "kernels/device/portable.hpp"

namespace a2 {

namespace simd = hwy::HWY_NAMESPACE;
static_assert(HWY_TARGET != HWY_SCALAR, "The CPU kernels need vectors: on x86, an A2SOLVE_CPU with SSSE3 or later");

/// The same pointer, which the compiler must read through afresh. It would otherwise extract lanes from a vector, or
/// spill what it has read before.
template <int count, class T>
A2_FORMULA const T* reloaded(const T* values) {
  asm("" : "+r"(values) : "m"(*reinterpret_cast<const T(*)[count]>(values)));
  return values;
}

/// A vector whose n-th block is `block_of(tag of a block, n)`.
template <class Tag, class BlockOf>
A2_FORMULA simd::Vec<Tag> from_blocks(Tag tag, const BlockOf& block_of, int first = 0) {
  constexpr int blocks = simd::MaxLanes(Tag()) * sizeof(simd::TFromD<Tag>) / 16;
  if constexpr (blocks == 1) {
    return block_of(tag, first);
  } else {
    const simd::Half<Tag> half;
    return simd::Combine(tag, from_blocks(half, block_of, first + blocks / 2), from_blocks(half, block_of, first));
  }
}

/// A vector whose n-th block is loaded from `address_of(n)`.
template <class Tag, class AddressOf>
A2_FORMULA simd::Vec<Tag> load_blocks(Tag tag, const AddressOf& address_of) {
  return from_blocks(tag, [&](auto block_tag, int block) { return simd::LoadU(block_tag, address_of(block)); });
}

/// The sum of a vector's blocks.
template <class Tag>
A2_FORMULA auto sum_of_blocks(Tag /*tag*/, simd::Vec<Tag> values) {
  if constexpr (simd::MaxLanes(Tag()) * sizeof(simd::TFromD<Tag>) == 16) {
    return values;
  } else {
    const simd::Half<Tag> half;
    return sum_of_blocks(half, simd::Add(simd::LowerHalf(half, values), simd::UpperHalf(half, values)));
  }
}

/// Adds a vector's n-th block to the numbers at `address_of(n)`.
template <class Tag, class AddressOf>
A2_FORMULA void add_to_blocks(Tag tag, simd::Vec<Tag> values, const AddressOf& address_of, int first = 0) {
  constexpr int blocks = simd::MaxLanes(Tag()) * sizeof(simd::TFromD<Tag>) / 16;
  if constexpr (blocks == 1) {
    simd::StoreU(simd::Add(values, simd::LoadU(tag, address_of(first))), tag, address_of(first));
  } else {
    const simd::Half<Tag> half;
    add_to_blocks(half, simd::LowerHalf(half, values), address_of, first);
    add_to_blocks(half, simd::UpperHalf(half, values), address_of, first + blocks / 2);
  }
}

/// Transposes four vectors block by block: as one 4 x 4 matrix for floats, and as two of 2 x 2 for doubles.
template <class Tag>
A2_FORMULA std::array<simd::Vec<Tag>, 4> transpose_blocks(Tag tag, const std::array<simd::Vec<Tag>, 4>& rows) {
  const auto low = [&](auto a, auto b) { return simd::InterleaveLower(tag, a, b); };
  const auto high = [&](auto a, auto b) { return simd::InterleaveUpper(tag, a, b); };
  if constexpr (sizeof(simd::TFromD<Tag>) == 8) {
    return {low(rows[0], rows[1]), high(rows[0], rows[1]), low(rows[2], rows[3]), high(rows[2], rows[3])};
  } else {
    std::array mixed{low(rows[0], rows[2]), low(rows[1], rows[3]), high(rows[0], rows[2]), high(rows[1], rows[3])};
    return {low(mixed[0], mixed[1]), high(mixed[0], mixed[1]), low(mixed[2], mixed[3]), high(mixed[2], mixed[3])};
  }
}

/// The address of a block of one of the four vectors that `transpose_blocks` turns into a table's columns.
/// `row_of(lane)` points at the four numbers of each lane's row.
template <class Tag, class RowOf>
A2_FORMULA auto address_in_rows(const RowOf& row_of, int vector, int block) {
  constexpr int per_block = 16 / sizeof(simd::TFromD<Tag>);
  return row_of(block * per_block + vector % per_block) + vector / per_block * per_block;
}

/// Gathers each lane's row of four numbers, as a vector for each column. Loading whole rows and transposing them in
/// registers takes a quarter of the loads that gather instructions would.
template <class Tag, class RowOf>
A2_FORMULA std::array<simd::Vec<Tag>, 4> load_columns(Tag tag, const RowOf& row_of) {
  const auto rows = [&](int vector) __attribute__((always_inline)) {
    return load_blocks(tag, [&](int block) { return address_in_rows<Tag>(row_of, vector, block); });
  };
  return transpose_blocks(tag, {rows(0), rows(1), rows(2), rows(3)});
}

/// Adds a vector to each column of the lanes' rows.
template <class Tag, class RowOf>
A2_FORMULA void add_to_columns(Tag tag, const std::array<simd::Vec<Tag>, 4>& columns, const RowOf& row_of) {
  std::array rows = transpose_blocks(tag, columns);
#pragma GCC unroll 4
  for (int vector = 0; vector < 4; ++vector)
    add_to_blocks(tag, rows[vector], [&](int block) { return address_in_rows<Tag>(row_of, vector, block); });
}

/// A vector of numbers. A single number converts to one, in every lane.
template <class Real>
struct Lanes {
  using Tag = simd::ScalableTag<Real>;
  using Mask = simd::Mask<Tag>;
  static constexpr int count = static_cast<int>(simd::MaxLanes(Tag()));

  simd::Vec<Tag> raw = simd::Zero(Tag());

  Lanes() = default;
  A2_FORMULA Lanes(Real value) : raw(simd::Set(Tag(), value)) {}
  A2_FORMULA Lanes(simd::Vec<Tag> vector) : raw(vector) {}

  A2_FORMULA static Lanes load(const Real* values) { return simd::LoadU(Tag(), values); }
  A2_FORMULA static unsigned bits_of(Mask chosen) {
    std::uint64_t bits = 0;
    simd::StoreMaskBits(Tag(), chosen, reinterpret_cast<std::uint8_t*>(&bits));
    return static_cast<std::uint16_t>(bits);
  }
  A2_FORMULA void store(Real* values) const { simd::StoreU(raw, Tag(), values); }

  /// This vector in the chosen lanes, and `otherwise` in the rest.
  A2_FORMULA Lanes where(Mask chosen, Lanes otherwise) const { return simd::IfThenElse(chosen, raw, otherwise.raw); }

  /// This vector, which the compiler must compute once, at this point. It would otherwise move the work to where the
  /// value is used, or repeat it inside each sum.
  A2_FORMULA Lanes computed_here() const {
    Lanes copy = *this;
#ifdef __x86_64__
    asm volatile("" : "+v"(copy.raw.raw));
#endif
    return copy;
  }

  A2_FORMULA Real sum() const { return simd::GetLane(simd::SumOfLanes(Tag(), raw)); }

  /// The sums of the lanes of four vectors, which share the shuffling.
  A2_FORMULA static std::array<Real, 4> sums(Lanes a, Lanes b, Lanes c, Lanes d) {
    auto [first, second, third, fourth] = transpose_blocks(Tag(), {a.raw, b.raw, c.raw, d.raw});
    std::array<Real, 4> totals;
    const auto store = [&](Lanes parts, int place) {
      simd::StoreU(sum_of_blocks(Tag(), parts.raw), simd::Full128<Real>(), &totals[place]);
    };
    if constexpr (std::is_same_v<Real, float>) {
      store((Lanes(first) + second) + (Lanes(third) + fourth), 0);
    } else {
      store(Lanes(first) + second, 0);
      store(Lanes(third) + fourth, 2);
    }
    return totals;
  }

  friend A2_FORMULA Lanes operator-(Lanes a) { return simd::Neg(a.raw); }
  friend A2_FORMULA Lanes operator+(Lanes a, Lanes b) { return simd::Add(a.raw, b.raw); }
  friend A2_FORMULA Lanes operator-(Lanes a, Lanes b) { return simd::Sub(a.raw, b.raw); }
  friend A2_FORMULA Lanes operator*(Lanes a, Lanes b) { return simd::Mul(a.raw, b.raw); }
  friend A2_FORMULA Lanes& operator+=(Lanes& a, Lanes b) { return a = a + b; }
  friend A2_FORMULA Mask operator<(Lanes a, Lanes b) { return simd::Lt(a.raw, b.raw); }
  friend A2_FORMULA Lanes reciprocal(Lanes x) { return simd::Div(Lanes(1).raw, x.raw); }
  friend A2_FORMULA Lanes square_root(Lanes x) { return simd::Sqrt(x.raw); }
  friend A2_FORMULA Lanes exponential(Lanes x) { return simd::Exp(Tag(), x.raw); }
  friend A2_FORMULA Lanes logarithm(Lanes x) { return simd::Log(Tag(), x.raw); }
  friend A2_FORMULA Lanes either(Mask is_first, Lanes first, Lanes second) { return first.where(is_first, second); }
  friend A2_FORMULA Lanes round_down(Lanes x) { return simd::Floor(x.raw); }
  friend A2_FORMULA Lanes smaller(Lanes a, Lanes b) { return simd::Min(a.raw, b.raw); }

  /// 1 / sqrt(x). In single precision, it is the processor's estimate after one step of Newton's method.
  friend A2_FORMULA Lanes inverse_square_root(Lanes x) {
    if constexpr (std::is_same_v<Real, double>) {
      return reciprocal(square_root(x));
    } else {
      const Lanes estimate = simd::ApproximateReciprocalSqrt(x.raw);
      return estimate * Real{0.5} * (Real{3} - x * estimate * estimate);
    }
  }

  /// The value at each lane's index in a short array, by permuting registers.
  template <std::size_t size>
  friend A2_FORMULA Lanes look_up(const std::array<Real, size>& values, Lanes index) {
    static_assert(size % count == 0);
    using Integers = simd::RebindToSigned<Tag>;
    const auto within = simd::And(simd::ConvertTo(Integers(), index.raw), simd::Set(Integers(), count - 1));
    const auto from = [&](int first) -> Lanes {
      return simd::TableLookupLanes(load(&values[first]).raw, simd::IndicesFromVec(Tag(), within));
    };
    Lanes found = from(0);
    for (int first = count; first < static_cast<int>(size); first += count)
      found = found.where(index < static_cast<Real>(first), from(first));
    return found;
  }
};

}  // namespace a2
