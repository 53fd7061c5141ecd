// Imposes the boundary conditions on a slab: Dirichlet and Neumann conditions through ghost cells, and convective
// outflows.
#pragma once

#include <span>

#include "kernels/flow/boundaries/ghost_rule.hpp"
#include "kernels/flow/boundaries/patches.hpp"

namespace a2::flow {

/// Whose boundary values to fill.
enum class GhostsOf : std::uint8_t {
  state,           ///< The ghost cells of the velocity and the scalars, and the normal velocity on the faces.
  prediction,      ///< The predicted normal velocity on the faces, and on the cuts as `HoldCuts` has it.
  eddy_viscosity,  ///< The eddy viscosity's ghost cells.
  pressure,        ///< None: no gradient of it is taken across a boundary.
};

/// The boundary conditions on a slab's part of the domain's faces. Its methods only queue work.
template <class Real>
class Boundaries {
 public:
  /// One field's values on an inflow or an outflow, without gaps. They are null on a slab that does not reach the face.
  struct OpenValues {
    int axis, side, field;
    Real* values;
  };

  /// `fields` are the velocity's components, then the scalars.
  Boundaries(Device& device, const FlowModel& model, const Subdomain& part, const Slab<Real>& slab,
             std::span<const Transported<Real>> fields);

  /// Adds to a tally the boundary values of a slab of this size that reaches every face.
  static void count_memory(MemoryTally& tally, const FlowModel& model, const Subdomain& part);

  /// Fills the x and y faces in these planes.
  void fill_sides(GhostsOf what, Range planes) const;

  /// Fills the z face on this side, if the slab reaches it. Call it after `fill_sides`: it covers the edges too.
  void fill_end(GhostsOf what, int side) const;

  /// Undoes `HoldCuts`, once the pressure is solved for.
  void release_cut() const;

  /// How the prediction changes the velocity through the low cut, as [plane][row].
  const Real* predicted_change_at_cut() const { return change_at_cut_.data(); }

  /// Fits the inflows that change in time to the solids that cover them. Call it once after each refresh of them.
  void narrow_changing_inflows() const { apply(of_changing_inflows_); }

  /// Advances the values on the outflows by one stage of the convective condition. A far field takes the normal
  /// velocity of the faces inside it.
  void convect_out(RkStage stage) const;

  /// Leaves this slab's volume flux through the outflows in `Controls::outflow`.
  void sum_outflow() const;

  /// Makes the outflow equal the inflow, once `Controls::outflow` is summed over all slabs.
  void balance() const;

  /// The values that are part of the state: the velocity on each open face, and the scalars on each outflow. A far
  /// field has only its normal velocity.
  const std::vector<OpenValues>& open_values() const { return open_values_; }

  /// The patch of each transported field on a face that the slab reaches.
  const std::vector<Patch<Real>>& patches_on(int axis, int side) const { return patches_on_[axis][side]; }

 private:
  void apply(const Buffer<Opening<Real>>& openings) const;

  enum class Layer : std::uint8_t { on_face, ghost_cells };
  enum class Faces : std::uint8_t { both_x, both_y, z_low, z_high };

  /// The patches that one launch fills.
  struct Group {
    GhostsOf what;
    Layer layer;
    Faces faces;

    static constexpr int count = 4 * 2 * 4;
    int index() const { return (static_cast<int>(what) * 2 + static_cast<int>(layer)) * 4 + static_cast<int>(faces); }
  };
  using PatchesByGroup = std::array<std::vector<Patch<Real>>, Group::count>;

  /// An outflow's patches, one for each field, and the constants of its `ConvectiveOutflow`.
  struct Outflow {
    Buffer<Patch<Real>> patches;
    std::array<int, 3> box;
    int axis;
    double speed_over_width, per_inflow;
    double outwards_over_width;
    bool opens_onto_ambient;
    bool is_far_field;  ///< A far field has only the normal velocity's patch.
  };

  static Faces faces_with(int axis, int side);
  Patch<Real> make_patch(const FlowModel& model, const GhostRule& rule, int field, Field<Real> array, int axis,
                         int side);
  std::vector<Patch<Real>> add_face(const FlowModel& model, std::span<const Transported<Real>> fields, int axis,
                                    int side, PatchesByGroup& groups);
  OutflowFace<Real> add_outflow(const FlowModel& model, std::span<const Patch<Real>> patches, int axis, int side);
  void fill(Group group, Range along_a, Range along_b) const;
  void fill_side_ghosts(GhostsOf what, Range planes) const;

  Device& device_;
  const Slab<Real>& slab_;
  Subdomain part_;
  std::array<bool, 2> has_end_{};
  double steady_inflow_;
  double outflow_area_;
  std::vector<Buffer<Real>> values_;
  std::vector<OpenValues> open_values_;
  PerFace<std::vector<Patch<Real>>> patches_on_;
  std::array<Buffer<Patch<Real>>, Group::count> patches_;
  std::vector<Outflow> outflows_;
  Buffer<OutflowFace<Real>> outflow_faces_;
  Index outflow_points_ = 0;
  Buffer<Real> change_at_cut_;
  Buffer<Opening<Real>> blocked_, of_changing_inflows_;
};

}  // namespace a2::flow
