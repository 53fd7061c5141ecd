// Loops that apply a formula to each cell, on either processor. A formula is made for one plane. Called on a cell, it
// returns a result, and `store` then writes that.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/build.hpp"
#include "kernels/device/device.hpp"
#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// Applies a formula to row j of plane k. The vector loop runs over the whole row as if it did not wrap, which keeps it
/// aligned and free of a remainder. The two end cells are computed before it overwrites anything, and stored after.
template <class Formula>
A2_FORMULA void apply_to_row(const SlabCells& slab, const Formula& formula, int j, int k) {
  const int nx = slab.nx;
  const Cell first = slab.cell(0, j, k);
  const Cell last = slab.cell(nx - 1, j, k);
  const auto at_first = formula(first);
  const auto at_last = formula(last);
  // GCC would carry a value that the whole row reads from here through the loop, and then fail to vectorise that.
  asm volatile("" ::: "memory");
  A2_INDEPENDENT
  for (int i = 0; i < nx; ++i) {
    const Cell cell{i, j, k, i - 1, i + 1, first.south, first.north};
    formula.store(cell, formula(cell));
  }
  formula.store(first, at_first);
  formula.store(last, at_last);
}

/// Applies a formula to plane k on a CPU. No store can alias the local copy, so its coefficients stay in registers.
template <class Formula>
void apply_to_plane(const SlabCells& slab, const Formula formula, int k) {
  for (int j = 0; j < slab.ny; ++j) apply_to_row(slab, formula, j, k);
}

/// The order in which a formula must take the planes.
enum class PlaneOrder : std::uint8_t { any, upwards, downwards };

/// A slab's cells, in the two parts that let a halo exchange overlap work. A CPU counts them all as edges.
enum class Cells : std::uint8_t {
  all,
  edges,  ///< Those from which ghost cells and the neighbours' halos follow.
  interior,
};

template <class Formula, class Real>
void for_each_cell_on_cpu(const Slab<Real>& slab, const typename Formula::Inputs& inputs) {
  for (int n = 0; n < slab.nz; ++n) {
    const int k = Formula::order == PlaneOrder::downwards ? slab.nz - 1 - n : n;
    apply_to_plane(slab, Formula(slab, inputs, k), k);
  }
}

/// The GPU's side of `for_each_cell`, defined in cuda/march.cuh. cuda/formulas.cu instantiates it for each formula.
template <class Formula, class Real>
void for_each_cell_on_gpu(Device& device, const Slab<Real>& slab, Cells cells, const typename Formula::Inputs& inputs);

/// Queues `Formula(slab, inputs, k)` for these cells, plane by plane in the order `Formula::order`.
template <class Formula, class Real>
void for_each_cell(Device& device, const Slab<Real>& slab, Cells cells, const typename Formula::Inputs& inputs) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return for_each_cell_on_gpu<Formula>(device, slab, cells, inputs);
  }
  if (cells != Cells::interior) for_each_cell_on_cpu<Formula>(slab, inputs);
}

/// A formula's inputs for the fields that share a launch: enough for the velocity and a scalar.
template <class Formula>
struct FieldSweeps {
  static constexpr int most = 4;
  std::array<typename Formula::Inputs, most> inputs;
  int count;
};

template <class Formula, class Real>
void sweep_fields_on_gpu(Device& device, const Slab<Real>& slab, const FieldSweeps<Formula>& sweeps);

/// Queues `for_each_cell` with `inputs_of(field)` for each of these independent fields. A sweep has only one thread for
/// each column, and each plane waits for memory, so a GPU takes several fields at once.
template <class Formula, class Real, class InputsOf>
void sweep_fields(Device& device, const Slab<Real>& slab, int fields, const InputsOf& inputs_of) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) {
      for (int first = 0; first < fields; first += FieldSweeps<Formula>::most) {
        FieldSweeps<Formula> sweeps{{}, std::min(fields - first, FieldSweeps<Formula>::most)};
        for (int n = 0; n < sweeps.count; ++n) sweeps.inputs[n] = inputs_of(first + n);
        sweep_fields_on_gpu(device, slab, sweeps);
      }
      return;
    }
  }
  for (int field = 0; field < fields; ++field) for_each_cell_on_cpu<Formula>(slab, inputs_of(field));
}

}  // namespace a2::flow
