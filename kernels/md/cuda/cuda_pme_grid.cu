// PME's charge spreading and force interpolation on a GPU. A few neighbouring threads share an atom, and each takes one
// of its points along x, so that every load or atomic sum of a warp touches a few whole rows.
#include "kernels/device/cuda/reduce.cuh"
#include "kernels/md/pme/local_grid.hpp"

namespace a2::md {
namespace {

constexpr int threads = 128;
constexpr unsigned whole_warp = ~0U;

/// One thread's part of an atom's stencil. Every thread of a warp must make one, so those past the last atom repeat it.
template <class Real, int order>
struct AtomLane {
  static constexpr int lanes = spline_lanes(order);

  int lane = static_cast<int>(threadIdx.x % lanes);
  Index atom = item_of_thread() / lanes;
  bool has_atom;
  double cells_per_length;  ///< The grid's scale along x, y or z, in lanes 0, 1 and 2.
  Index corner;             ///< The index of the first point that the atom reaches.
  SplineStencil<Real, order, std::array<SplineWeight<Real>, order>> stencil;

  __device__ explicit AtomLane(const LocalGrid<Real>& grid) : has_atom(atom < grid.atoms.count) {
    if (!has_atom) atom = grid.atoms.count - 1;
    const Box& box = grid.controls->extended.box;
    const int axis = min(lane, 2);
    LocalGridAxis along = grid.axes[0];  // Indexing a kernel's arguments by `axis` would copy them to local memory.
    if (axis == 1) along = grid.axes[1];
    if (axis == 2) along = grid.axes[2];
    cells_per_length = along.cells_per_length(box, axis);
    const auto [cell, offset] = along.place<Real>(box, axis, grid.atoms.position(atom));
    corner = grid.index_of(of_lane(0, cell), of_lane(1, cell), of_lane(2, cell));

    std::array<Real, order> polynomial;
#pragma unroll
    for (int power = 0; power < order; ++power) polynomial[power] = __ldg(grid.polynomials + power * lanes + lane);
    stencil.x = spline_weight(polynomial, of_lane(0, offset));
    own_y = spline_weight(polynomial, of_lane(1, offset));
    own_z = spline_weight(polynomial, of_lane(2, offset));
    share(&SplineWeight<Real>::value);
  }

  /// Gives every lane the values, or the slopes, of all the weights along y and z.
  __device__ void share(Real SplineWeight<Real>::*part) {
#pragma unroll
    for (int point = 0; point < order; ++point) {
      stencil.y[point].*part = of_lane(point, own_y.*part);
      stencil.z[point].*part = of_lane(point, own_z.*part);
    }
  }

  template <class T>
  __device__ static T of_lane(int source, T value) {
    return __shfl_sync(whole_warp, value, source, lanes);
  }

  __device__ static Real sum_over_lanes(Real value) {
#pragma unroll
    for (int reach = lanes / 2; reach > 0; reach /= 2) value += __shfl_xor_sync(whole_warp, value, reach);
    return value;
  }

 private:
  SplineWeight<Real> own_y, own_z;
};

__device__ void add_rounded(int* sum, float units) { atomicAdd(sum, __float2int_rn(units)); }
__device__ void add_rounded(long long* sum, double units) {
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(__double2ll_rn(units)));
}

template <class Real, int order>
__global__ __launch_bounds__(threads) void spread_charges_kernel(LocalGrid<Real> grid) {
  if (grid.controls->displacement.is_stale) return;
  const AtomLane<Real, order> own(grid);
  const Real units = static_cast<Real>(grid.atoms.charge(own.atom)) * grid.units_per_charge;
  if (!own.has_atom || own.lane >= order || units == 0) return;
  FixedPoint<Real>* const sums = as_fixed_point(grid.values) + own.corner + own.lane;
  own.stencil.spread(units, [&](int j, int k, Real share) { add_rounded(sums + grid.index_of(0, j, k), share); });
}

template <class Real, int order>
__global__ __launch_bounds__(threads) void interpolate_forces_kernel(LocalGrid<Real> grid) {
  if (grid.controls->displacement.is_stale) return;
  AtomLane<Real, order> own(grid);
  own.share(&SplineWeight<Real>::slope);
  const Real* const potential = grid.values + own.corner + min(own.lane, order - 1);
  const auto parts = own.stencil.gradient([&](int j, int k) { return __ldg(potential + grid.index_of(0, j, k)); });
  Real slope = 0;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const Real total = own.sum_over_lanes(parts[axis]);
    if (axis == own.lane) slope = total;
  }
  double gradient = own.cells_per_length * slope;
  if (const Box& box = grid.controls->extended.box; box.is_tilted()) {
    const auto [x, y, z] =
        box.gradient_from({own.of_lane(0, gradient), own.of_lane(1, gradient), own.of_lane(2, gradient)});
    if (own.lane > 0) gradient = own.lane == 1 ? y : z;
  }
  if (own.has_atom && own.lane < 3) grid.atoms.forces[own.atom][own.lane] -= grid.atoms.charge(own.atom) * gradient;
}

template <class Real>
LaunchShape lanes_per_atom(const LocalGrid<Real>& grid) {
  return thread_per_item(Index{grid.atoms.count} * spline_lanes(grid.order), threads);
}

}  // namespace

template <class Real>
void spread_charges_on_gpu(Device& device, const LocalGrid<Real>& grid) {
  with_spline_order(grid.order, [&](auto order) {
    launch(spread_charges_kernel<Real, decltype(order)::value>, lanes_per_atom(grid), as_cuda(device).stream(), grid);
  });
}

template <class Real>
void interpolate_forces_on_gpu(Device& device, const LocalGrid<Real>& grid) {
  with_spline_order(grid.order, [&](auto order) {
    launch(interpolate_forces_kernel<Real, decltype(order)::value>, lanes_per_atom(grid), as_cuda(device).stream(),
           grid);
  });
}

template void spread_charges_on_gpu(Device&, const LocalGrid<float>&);
template void spread_charges_on_gpu(Device&, const LocalGrid<double>&);
template void interpolate_forces_on_gpu(Device&, const LocalGrid<float>&);
template void interpolate_forces_on_gpu(Device&, const LocalGrid<double>&);

}  // namespace a2::md

namespace a2 {

template void reduce_on_gpu(Device&, Index, const md::LargestCharge&, double*);

}  // namespace a2
