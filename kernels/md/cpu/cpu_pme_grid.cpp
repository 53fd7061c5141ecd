// PME's charge spreading and force interpolation on a CPU. A vector holds one atom's points along x.
#include "kernels/device/lanes.hpp"
#include "kernels/md/pme/local_grid.hpp"

namespace a2::md {
namespace {

/// Loads a vector into a register. GCC would otherwise repeat the load in each instruction that uses it, and many of
/// these loads straddle two cache lines.
template <class Tag>
A2_FORMULA simd::Vec<Tag> load_once(Tag tag, const simd::TFromD<Tag>* values) {
  simd::Vec<Tag> vector = simd::LoadU(tag, values);
#if HWY_ARCH_X86
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

/// The B-spline weights of a few atoms. Each pass over them is a short loop, so the processor overlaps several atoms.
template <class Real, int order>
class SplineBatch {
 public:
  static constexpr int most = 32;
  static constexpr int lanes = spline_lanes(order);
  using Tag = simd::CappedTag<Real, lanes>;
  using Row = simd::Vec<Tag>;
  static constexpr int lanes_per_row = static_cast<int>(simd::MaxLanes(Tag()));

  A2_FORMULA SplineBatch(const LocalGrid<Real>& grid, int first, bool with_slopes)
      : count_(std::min(most, grid.atoms.count - first)) {
    const Box box = grid.controls->extended.box;
    std::array<std::array<int, most>, 3> cells;
    std::array<std::array<Real, most>, 3> offsets;
    const Xyz* const positions = &grid.atoms.position(first);
    A2_INDEPENDENT
    for (int n = 0; n < count_; ++n) {
      A2_UNROLLED
      for (int axis = 0; axis < 3; ++axis) {
        auto [cell, offset] = grid.axes[axis].template place<Real>(box, axis, positions[n]);
        cells[axis][n] = cell;
        offsets[axis][n] = offset;
      }
    }
    for (int n = 0; n < count_; ++n) corners_[n] = grid.index_of(cells[0][n], cells[1][n], cells[2][n]);
    for (int n = 0; n < count_; ++n) charges_[n] = static_cast<Real>(grid.atoms.charge(first + n));

    for (int lane = 0; lane < order; lane += lanes_per_row) {
      std::array<Row, order> polynomial;
      for (int power = 0; power < order; ++power)
        polynomial[power] = simd::LoadU(Tag(), grid.polynomials + power * lanes + lane);
      for (int n = 0; n < count_; ++n) {
        for (int axis = 0; axis < 3; ++axis) {
          auto [value, slope] = spline_weight(polynomial, simd::Set(Tag(), offsets[axis][n]));
          simd::Store(value, Tag(), &weights_[n][axis].value[lane]);
          simd::Store(with_slopes ? slope : simd::Zero(Tag()), Tag(), &weights_[n][axis].slope[lane]);
        }
      }
    }
  }

  int count() const { return count_; }
  Real charge(int n) const { return charges_[n]; }

  /// The index of the first point that atom n reaches.
  Index corner(int n) const { return corners_[n]; }

  /// One atom's weights along one axis. Indexing fills a vector with those of one point.
  struct AxisWeights {
    std::array<Real, lanes> value, slope;

    A2_FORMULA SplineWeight<Row> operator[](int point) const {
      return {simd::Set(Tag(), value[point]), simd::Set(Tag(), slope[point])};
    }
  };

  /// Atom n's stencil, for a vector's worth of points along x from `lane` on.
  A2_FORMULA SplineStencil<Row, order, const AxisWeights&> stencil(int n, int lane) const {
    const auto& [x, y, z] = weights_[n];
    SplineStencil<Row, order, const AxisWeights&> stencil{
        {simd::Load(Tag(), &x.value[lane]), simd::Load(Tag(), &x.slope[lane])}, {}, z};
    A2_UNROLLED
    for (int point = 0; point < order; ++point) stencil.y[point] = y[point];
    return stencil;
  }

 private:
  alignas(64) std::array<std::array<AxisWeights, 3>, most> weights_;
  std::array<Index, most> corners_;
  std::array<Real, most> charges_;
  int count_;
};

template <int order, class Real>
void spread(const LocalGrid<Real> grid) {
  using Batch = SplineBatch<Real, order>;
  const typename Batch::Tag tag;
  for (int first = 0; first < grid.atoms.count; first += Batch::most) {
    const Batch batch(grid, first, /*with_slopes=*/false);
    for (int n = 0; n < batch.count(); ++n) {
      const auto charge = simd::Set(tag, batch.charge(n));
      for (int lane = 0; lane < order; lane += Batch::lanes_per_row) {
        Real* const corner = grid.values + batch.corner(n) + lane;
        batch.stencil(n, lane).spread(charge, [&](int j, int k, auto share) {
          Real* const row = corner + grid.index_of(0, j, k);
          simd::StoreU(simd::LoadU(tag, row) + share, tag, row);
        });
      }
    }
  }
}

template <int order, class Real>
void interpolate(const LocalGrid<Real> grid) {
  using Batch = SplineBatch<Real, order>;
  const typename Batch::Tag tag;
  const Box box = grid.controls->extended.box;
  for (int first = 0; first < grid.atoms.count; first += Batch::most) {
    const Batch batch(grid, first, /*with_slopes=*/true);
    std::array<std::array<typename Batch::Row, 3>, Batch::most> gradients;
    for (int n = 0; n < batch.count(); ++n) {
      for (int lane = 0; lane < order; lane += Batch::lanes_per_row) {
        const Real* const corner = grid.values + batch.corner(n) + lane;
        auto part = batch.stencil(n, lane).gradient(
            [&](int j, int k) { return load_once(tag, corner + grid.index_of(0, j, k)); });
        for (int axis = 0; axis < 3; ++axis)
          gradients[n][axis] = lane == 0 ? part[axis] : gradients[n][axis] + part[axis];
      }
    }
    for (int n = 0; n < batch.count(); ++n) {
      const double charge = batch.charge(n);
      Xyz by_height{};
      for (int axis = 0; axis < 3; ++axis) {
        by_height[axis] = charge * grid.axes[axis].cells_per_length(box, axis) *
                          simd::GetLane(simd::SumOfLanes(tag, gradients[n][axis]));
      }
      grid.atoms.forces[first + n] = grid.atoms.forces[first + n] - box.gradient_from(by_height);
    }
  }
}

}  // namespace

template <class Real>
void spread_charges_on_cpu(const LocalGrid<Real>& grid) {
  with_spline_order(grid.order, [&](auto order) { spread<order()>(grid); });
}

template <class Real>
void interpolate_forces_on_cpu(const LocalGrid<Real>& grid) {
  with_spline_order(grid.order, [&](auto order) { interpolate<order()>(grid); });
}

template void spread_charges_on_cpu(const LocalGrid<float>&);
template void spread_charges_on_cpu(const LocalGrid<double>&);
template void interpolate_forces_on_cpu(const LocalGrid<float>&);
template void interpolate_forces_on_cpu(const LocalGrid<double>&);

}  // namespace a2::md
