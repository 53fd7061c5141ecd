// Reductions and prefix sums on either processor. They combine in a fixed order, so that a run repeats bit for bit.
#pragma once

#include <array>
#include <utility>

#include "kernels/device/combine.hpp"
#include "kernels/device/for_each.hpp"

namespace a2 {

/// What a functor returns for each item of a reduction.
template <class Functor>
using ResultOf = decltype(std::declval<const Functor&>()(Index{}));

/// The GPU's side of `reduce`, defined in cuda/reduce.cuh. A .cu file instantiates it for each functor.
template <class Functor>
void reduce_on_gpu(Device& device, Index count, const Functor& functor, double* result);

/// The GPU's side of `exclusive_scan`, defined in cuda/scan.cu.
template <class T>
void scan_on_gpu(Device& device, T* values, Index count);

/// The vectorised part of a CPU's reduction. Each lane keeps totals of its own, since a compiler may not reorder those
/// of one. Returns how many items it took.
template <class Functor, std::size_t width>
inline __attribute__((always_inline)) Index reduce_in_lanes(Index count, const Functor& functor,
                                                            std::array<double, width>& total) {
  constexpr int lanes = 64;
  std::array<std::array<double, lanes>, width> of_lanes{};
  Index n = 0;
  for (; n + lanes <= count; n += lanes) {
    A2_INDEPENDENT
    for (int lane = 0; lane < lanes; ++lane) {
      std::array<double, width> part = as_doubles(functor(n + lane));
      A2_UNROLLED
      for (std::size_t m = 0; m < width; ++m) of_lanes[m][lane] = combine(Functor::how, of_lanes[m][lane], part[m]);
    }
  }
  for (std::size_t m = 0; m < width; ++m) {
    for (const double part : of_lanes[m]) total[m] = combine(Functor::how, total[m], part);
  }
  return n;
}

template <class Functor>
ResultOf<Functor> reduce_on_cpu(Index count, const Functor& functor) {
  const Functor local = functor;
  DoublesOf<ResultOf<Functor>> total{};
  Index n = 0;
  if constexpr (requires { local.suits_vectors(); }) {
    if (local.suits_vectors()) n = reduce_in_lanes(count, local, total);
  }
  for (; n < count; ++n) combine_into(Functor::how, total, local(n));
  return std::bit_cast<ResultOf<Functor>>(total);
}

/// Queues `functor(n)` for each n in [0, count), and combines the `Reducible`s that it returns by `Functor::how`.
/// A functor with much work for each of few items sets `threads_per_block`, to spread them over a GPU.
template <class Functor>
void reduce(Device& device, Index count, const Functor& functor, ResultOf<Functor>* result) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return reduce_on_gpu(device, count, functor, reinterpret_cast<double*>(result));
  }
  *result = reduce_on_cpu(count, functor);
}

/// Turns counts into offsets, in place. With a zero after the last count, that entry becomes the total.
template <class T>
void exclusive_scan(Device& device, T* values, Index count) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return scan_on_gpu(device, values, count);
  }
  T total = 0;
  for (Index n = 0; n < count; ++n) total += std::exchange(values[n], total);
}

}  // namespace a2
