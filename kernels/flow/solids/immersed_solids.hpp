// The solids of one slab on its device: their lists, and the work that they add to a stage.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/flow/solids/cut_scalars.hpp"
#include "kernels/flow/solids/geometry/list_builder.hpp"

namespace a2::flow {

/// Its methods only queue work, unless they return a value.
template <class Real>
class ImmersedSolids {
 public:
  /// `fields` are the velocity's components, then the scalars. Throws `InputError` if a given value is not finite.
  ImmersedSolids(Device& device, const ImmersedGrid& grid, const Slab<Real>& slab,
                 std::span<const Transported<Real>> fields);

  /// Adds to a tally about what a slab needs, from the model's `SolidShares`.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part);

  /// Before a step's first prediction: finds the cut faces' fluxes and the lagged forces from the present velocity.
  void begin_step() const;
  /// Moves the surfaces' values to the end of a stage, and leaves this slab's share of the `imbalance`.
  void move_surfaces(RkStage stage) const;
  bool surfaces_change() const { return surfaces_change_; }
  bool surfaces_move() const { return surfaces_move_; }
  SurfaceImbalance* imbalance() const { return imbalance_.data(); }
  /// What the solids' own motion adds to this slab's share of the mean of u, to make that the fluid's alone.
  const double* motion_in_mean() const { return motion_in_mean_.data(); }

  const SolidLists<Real>& lists() const { return lists_; }
  /// The guess from the pressure that the slab keeps.
  PressureGuess<Real> kept_guess(RkStage stage) const;
  void predict_cut_scalars(RkStage stage, Range planes) const;
  void clear_eddy_viscosity() const;

  // A CPU's work on one plane.
  void force_plane(RkStage stage, int k) const;
  void add_sources(Real scale, Field<Real> rhs, int k) const;
  /// Whether `force_plane` reads the pressure in a row. k may be -1.
  bool reads_pressure_in(int j, int k) const { return reads_pressure_[Index{k + 1} * slab_.ny + j] != 0; }

  /// The slab's `LargestLeak`.
  double largest_leak() const;
  /// The sums over the slab's links, as [solid][field].
  std::vector<LinkSums> sum_links() const;

 private:
  struct Matrix {
    Matrix(Device& device, const SparseRows& sparse);

    Buffer<WeightedSum> rows;
    Buffer<WeightedValue> terms;
  };

  ImmersedSolids(Device& device, const FlowModel& model, HostLists host, const Slab<Real>& slab,
                 std::span<const Transported<Real>> fields);
  void keep_programs(std::vector<ChangingValue>& changing);
  void note_rows_with_pressure(const HostLists& host);
  void multiply(const Matrix& matrix) const;

  Device& device_;
  const Slab<Real>& slab_;
  Index solids_, fields_;
  bool surfaces_change_ = false, surfaces_move_ = false;

  std::array<Buffer<Real>, kept_pressure> arrays_;
  Buffer<Real*> table_;  ///< The address of each `SolidArray`.
  std::vector<Buffer<Instruction>> programs_;
  Buffer<ChangingValue> changing_;
  Matrix of_given_, of_velocity_;
  Buffer<WeightedValue> solids_in_mean_;
  Buffer<double> motion_in_mean_, leak_;
  Buffer<SurfaceImbalance> imbalance_;

  Buffer<ForcedPoint> points_;
  Buffer<Real> rates_;
  Buffer<SolidRun> runs_;
  Buffer<int> run_scalars_;
  Buffer<SurfaceCell> cells_;
  Buffer<ScalarCell> scalar_cells_;
  Buffer<Real> scalar_tendencies_, inertia_;
  SolidLists<Real> lists_{};
  std::vector<Index> point_starts_, run_starts_, cell_starts_, scalar_starts_;  ///< Those of each plane.
  std::vector<std::uint8_t> reads_pressure_;

  Buffer<LinkFlux> links_;
  std::vector<LinkGroup> groups_on_host_;
  Buffer<LinkGroup> groups_;
  Buffer<LinkSums> sums_;
};

}  // namespace a2::flow
