// Each rank spreads its charges on its local grid, and sends that grid's planes to the ranks whose slabs they lie in.
// The potential comes back the same way, into the same arrays.
#include "solver/md/pme/pme.hpp"

#include "kernels/device/reduce.hpp"
#include "solver/md/pme/pme_halos.hpp"
#include "solver/md/pme/pme_poisson.hpp"

namespace a2::md {
namespace {

Range largest_island(const comm::Topology& topology) { return std::ranges::max(topology.islands(), {}, &Range::size); }

template <class Real>
std::vector<comm::Message> messages_in(const Buffer<Real>& array, const std::vector<HaloPlanes>& parts) {
  std::vector<comm::Message> messages;
  messages.reserve(parts.size());
  for (const auto& [peer, values] : parts)
    messages.emplace_back(peer, array.span().subspan(values.begin, values.size()));
  return messages;
}

template <class Real>
class SmoothPme final : public Pme {
 public:
  SmoothPme(comm::ParallelContext& context, const Ewald& ewald, MdControls* controls)
      : context_(context),
        device_(context.device()),
        ewald_(ewald),
        slabs_{ewald.points, largest_island(context.topology())},
        polynomials_(device_, "the B-splines", spline_polynomials<Real>(ewald.order)),
        poisson_(context, ewald, slabs_, controls),
        to_slabs_(context, {}),
        to_local_grids_(context, {}) {
    local_grid_.controls = controls;
    local_grid_.order = ewald.order;
    local_grid_.polynomials = polynomials_.data();
    slab_and_copies_.size = {ewald.points[0], ewald.points[1], static_cast<int>(slabs_.planes(context.rank()).size())};
    slab_and_copies_.slab = poisson_.slab();
  }

  void lay_out(const Atoms& atoms, const Bricks& bricks, double margin) override {
    local_grid_.atoms = atoms;
    poisson_.suit(bricks.box);
    if (device_.is_gpu() && local_grid_.units_per_charge == 0) choose_fixed_point();
    // Local grids are fixed in fractions of the box, so they hardly ever change.
    if (LocalGrids grids(ewald_, bricks, margin); grids != local_grids_) {
      local_grids_ = std::move(grids);
      local_grid_.axes = local_grids_.axes(bricks.brick_of(context_.rank()));
      connect({local_grids_, slabs_, bricks, context_.rank()});
    }
  }

  void solve(Thermo thermo) override {
    if (is_skipped()) return;
    device_.fork([&] { start_solve([&] { poisson_.solve(thermo); }); });
  }

  void add_forces() override {
    if (is_skipped()) return;
    device_.join();
    to_local_grids_.finish();
    interpolate_forces(device_, local_grid_);
  }

  void tally(Tally* tallies) override {
    for (int component = ConvolveInGeneral<Real>::for_energy; component < 6; ++component) {
      start_solve([&] { poisson_.solve_for_tally(component); });
      to_local_grids_.finish();
      Tensor<double> virial{};
      if (component >= 0) virial[component] = 1;
      for_each(device_, local_grid_.atoms.count,
               TallyPotential<Real>{local_grid_, tallies, tally_of(component < 0 ? 1 : 0, virial)});
    }
  }

 private:
  /// Takes the charges to the slabs, has those solved, and starts the potential on its way back.
  void start_solve(const std::function<void()>& solve_on_slabs) {
    device_.zero(buffers_.local_grid.data(), buffers_.local_grid.bytes());
    spread_charges(device_, local_grid_);
    to_slabs_.run();
    reduce_halos(device_, slab_and_copies_, local_grid_.units_per_charge);
    solve_on_slabs();
    fill_halos(device_, slab_and_copies_);
    to_local_grids_.start();
  }
  /// Whether the neighbour lists are stale, so that the forces will be found again. Only a CPU's host knows in time.
  bool is_skipped() const { return !device_.is_gpu() && local_grid_.controls->displacement.is_stale; }

  /// Scales a GPU's fixed point by quantities that no step changes, so that a resumed run finds the same scale.
  void choose_fixed_point() {
    constexpr double headroom = 32;  // A point may have this many times its mean atoms, all with the largest charge.
    const Buffer<double> own(device_, "the largest charge", 1);
    reduce(device_, local_grid_.atoms.count, LargestCharge{local_grid_.atoms}, own.data());
    const double largest = std::ranges::max(context_.ranks().all_gather(download(device_, own.data(), 1).front()));
    const auto atoms = static_cast<double>(context_.ranks().sum({local_grid_.atoms.count}).front());
    const double per_point = std::max(1.0, atoms / ewald_.points[0] / ewald_.points[1] / ewald_.points[2]);
    const double most_charge = largest > 0 ? headroom * per_point * largest : 1;
    local_grid_.units_per_charge = static_cast<Real>(most_fixed_point_units<Real> / most_charge);
  }

  /// Allocates the local grid and the slab's copies, and sets up the exchanges between them.
  void connect(const PmeHalos& halos) {
    device_.wait();
    const bool is_alone = context_.size() == 1;
    const HaloBuffers<Real> outgrown = std::move(buffers_);  // Peers map them until `assign`.
    buffers_ = {device_, local_grids_, halos, context_.size()};
    local_grid_.values = buffers_.local_grid.data();
    local_grid_.row_pitch = slab_and_copies_.row_pitch = local_grids_.row_pitch();
    local_grid_.plane_pitch = slab_and_copies_.plane_pitch = local_grids_.plane_pitch();
    slab_and_copies_.copies = is_alone ? buffers_.local_grid.data() : buffers_.copies.data();
    for (int axis = 0; axis < 3; ++axis) {
      segments_[axis] = {device_, "PME's halo segments", halos.segments[axis]};
      slab_and_copies_.segments[axis] = segments_[axis].span();
      const Index pitch = std::array{1, local_grids_.row_pitch(), local_grids_.plane_pitch()}[axis];
      const auto [offsets, per_point] = tabulate_copies(halos.segments[axis], slab_and_copies_.size[axis], pitch);
      copy_tables_[axis] = {device_, "PME's halo segments", offsets};
      slab_and_copies_.tables[axis] = {copy_tables_[axis].data(), per_point};
    }
    if (is_alone) return;
    const comm::Messages messages{.sends = messages_in(buffers_.local_grid, halos.sent),
                                  .receives = messages_in(buffers_.copies, halos.received)};
    to_slabs_.assign(messages);
    to_local_grids_.assign(messages.reversed());
  }

  comm::ParallelContext& context_;
  Device& device_;
  Ewald ewald_;
  PmeSlabs slabs_;
  LocalGrids local_grids_;
  Buffer<Real> polynomials_;
  HaloBuffers<Real> buffers_;
  std::array<Buffer<CopySegment>, 3> segments_;
  std::array<Buffer<Index>, 3> copy_tables_;
  LocalGrid<Real> local_grid_{};
  SlabAndCopies<Real> slab_and_copies_{};
  PmePoisson<Real> poisson_;
  comm::Exchange to_slabs_;
  comm::Exchange to_local_grids_;
};

}  // namespace

std::unique_ptr<Pme> make_pme(comm::ParallelContext& context, const Ewald& ewald, bool is_mixed, MdControls* controls) {
  if (is_mixed) return std::make_unique<SmoothPme<float>>(context, ewald, controls);
  return std::make_unique<SmoothPme<double>>(context, ewald, controls);
}

}  // namespace a2::md
