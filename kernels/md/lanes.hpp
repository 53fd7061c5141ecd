// The CPU's widest vector, from Highway, dressed as a number so that the potentials' formulas accept it.
#pragma once

#include <hwy/highway.h>

#include <array>

#include "kernels/md/pair_term.hpp"

namespace a2 {

namespace simd = hwy::HWY_NAMESPACE;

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
  A2_FORMULA void store(Real* values) const { simd::StoreU(raw, Tag(), values); }

  /// Stores the chosen lanes side by side, and overwrites up to a whole vector.
  A2_FORMULA void store_chosen(Mask chosen, Real* values) const { Lanes(simd::Compress(raw, chosen)).store(values); }
  A2_FORMULA Lanes where(Mask chosen) const { return simd::IfThenElseZero(chosen, raw); }
  A2_FORMULA Real sum() const { return simd::GetLane(simd::SumOfLanes(Tag(), raw)); }

  friend A2_FORMULA Lanes operator+(Lanes a, Lanes b) { return simd::Add(a.raw, b.raw); }
  friend A2_FORMULA Lanes operator-(Lanes a, Lanes b) { return simd::Sub(a.raw, b.raw); }
  friend A2_FORMULA Lanes operator*(Lanes a, Lanes b) { return simd::Mul(a.raw, b.raw); }
  friend A2_FORMULA Mask operator<(Lanes a, Lanes b) { return simd::Lt(a.raw, b.raw); }
  friend A2_FORMULA Lanes reciprocal(Lanes x) { return simd::Div(Lanes(1).raw, x.raw); }
  friend A2_FORMULA Lanes square_root(Lanes x) { return simd::Sqrt(x.raw); }
  friend A2_FORMULA Lanes round_down(Lanes x) { return simd::Floor(x.raw); }
  friend A2_FORMULA Lanes smaller(Lanes a, Lanes b) { return simd::Min(a.raw, b.raw); }

  /// Copies whole rows and transposes them, which takes a quarter of the loads that gathering each column would.
  friend A2_FORMULA Coefficients<Lanes> look_up(const Coefficients<Real>* table, Lanes row) {
    using Integers = simd::RebindToSigned<Tag>;
    std::array<simd::TFromD<Integers>, count> rows;
    simd::StoreU(simd::ConvertTo(Integers(), row.raw), Integers(), rows.data());
    alignas(64) std::array<Coefficients<Real>, count> copied;
    for (int lane = 0; lane < count; ++lane) copied[lane] = table[rows[lane]];
    Coefficients<Lanes> columns;
    simd::LoadInterleaved4(Tag(), &copied[0].a, columns.a.raw, columns.b.raw, columns.c.raw, columns.d.raw);
    return columns;
  }
};

}  // namespace a2
