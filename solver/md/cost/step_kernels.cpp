// Each kernel's latency, bytes and instructions are fitted to the simulator's model of an A100. Instructions are those
// that would take the kernel's time at the assumed rate, whichever of the GPU's pipes it is bound by.
#include "solver/md/cost/step_kernels.hpp"

#include "kernels/md/neighbours/atom_list.hpp"

namespace a2::md {
namespace {

// Microseconds, at the built-in `kernel_us`.
constexpr double built_in_kernel = 4;
constexpr double launch_in_graph = 0.95;
constexpr double launch_in_stream = 2.3;
constexpr double host_wait = 6;

class KernelList {
 public:
  KernelList(const MdCase& md, const BrickCounts& brick, const method::Layout& layout)
      : md_(md),
        brick_(brick),
        layout_(layout),
        stage_(longest_stage(md)),
        atoms_(brick.atoms()),
        width_(brick.real_bytes() / sizeof(float)),
        lists_(layout.ranks() > 1 && !md.potential.many_body ? 2 : 1),
        launch_(layout.nodes() == 1 ? launch_in_graph : launch_in_stream) {}

  StepKernels take() && {
    add_integration();
    md_.potential.many_body ? add_sites() : add_pairs();
    add_bonded_terms();
    if (md_.has_external_term()) add(1, 1.5, 80 * atoms_);
    if (md_.ewald) {
      for (const PmeKernel& kernel : pme_kernels(brick_.pme(), atoms_, layout_))
        add(kernel.calls, kernel.latency, kernel.bytes, kernel.instructions);
    }
    add_list_build();
    return std::move(kernels_);
  }

 private:
  /// Kernels of every step. Each build launches them about twice more: once by hand, and once to do nothing.
  void add(double calls, double latency, double bytes = 0, double instructions = 0) {
    const double launch = launch_ + list_builds_per_step * (launch_in_stream + launch_);
    kernels_.all.push_back({calls, launch / built_in_kernel, latency / built_in_kernel, bytes, instructions});
  }

  void add_to_build(double calls, double latency, double bytes = 0, double instructions = 0) {
    kernels_.all.push_back({calls * list_builds_per_step, launch_in_stream / built_in_kernel, latency / built_in_kernel,
                            bytes, instructions});
  }

  /// The second kernel of each reduction.
  void add_totals(double reductions) { add(reductions, 0.9); }

  double constraints() const { return atoms_ * md_.topology.constraints / md_.system.size(); }

  void add_integration() {
    const double noise = std::ranges::any_of(stage_.thermostats(), &Thermostat::is_langevin) ? 900 * atoms_ : 0;
    if (constraints() > 0) {
      add(1, 0.9, 70 * atoms_, noise);                 // Proposing moves
      add(1, 6.3, 140 * atoms_, 900 * constraints());  // SHAKE or SETTLE
      add(1, 4, 130 * atoms_, 600 * constraints());    // RATTLE
      add_totals(2);
    } else {
      add(1, 1.4, 160 * atoms_, noise);
      add_totals(1);
      if (scales_velocities(stage_)) {
        add(1, 1.8, 72 * atoms_);  // The second half kick
        add_totals(1);
      }
    }
    if (constraints() > 0 || width_ > 1) add(1, 0.7, 50 * width_ * atoms_);  // Packing coordinates
    if (scales_velocities(stage_)) {
      add(1, stage_.barostat ? 6.2 : 3.5);
      add(1, 3.1);
      add(1, 0.7, 40 * atoms_);
    }
    add(layout_.ranks() > 1 ? 2 : 1, 1.5);  // The lists' check, or its forecast and verification
    if (layout_.ranks() > 1) add(scales_velocities(stage_) ? 2 : 1, 0.8);  // Combining the ranks' numbers
  }

  void add_pairs() {
    constexpr double prunings_per_step = 0.3;
    const double entries = brick_.entries_within(md_.ranges.inner());
    const double shell = brick_.entries_within(md_.ranges.outer()) - brick_.entries_within(md_.ranges.core());
    const double lanes = atoms_ / cluster_size * AtomList::lanes_for(md_.atoms_within(md_.ranges.inner()));
    const double passes = brick_.has_eam() ? 2 : 1;
    const double per_entry = width_ * (instructions_per_entry() + (stage_.barostat ? 20 : 0));
    const double instructions =
        per_entry * entries + prunings_per_step * 35 * width_ * shell + 100 * passes * lists_ * lanes;
    const double bytes =
        passes * (4 * entries + 40 * lists_ * atoms_ + 16 * width_ * brick_.ghosts()) + prunings_per_step * 4 * shell;
    const double latency = 1.3 + 0.004 * per_entry / passes * entries / lanes;
    add(passes * lists_, latency, bytes / passes / lists_, instructions / passes / lists_);
    kernels_.pairs = kernels_.all.back();
    if (stage_.barostat) add_totals(lists_);

    add(passes, 1.1, 50 * brick_.ghosts());  // Placing the ghosts, or their embedding slopes
    if (layout_.ranks() > 1) add(passes, 1.1, 100 * brick_.received_ghosts());
    if (!brick_.has_eam()) return;
    add(1, 1.8, 30 * atoms_);  // The embedding energy
    add_totals(1);
  }

  /// A many-body potential's sites, and the return of their forces on neighbours.
  void add_sites() {
    const bool is_tersoff = std::holds_alternative<TersoffRows>(*md_.potential.many_body);
    const double bonds =
        std::max(4.0, 0.7 * md_.atoms_within(md_.ranges.cutoff));  // A crystal's shells lie at the edge.
    const double per_site = 1100 + std::max(bonds, 8.0) * (250 + bonds * (is_tersoff ? 95 : 40));
    add(1, 8, 4 * brick_.entries_within(md_.ranges.inner()) + 100 * atoms_, width_ * per_site * atoms_);
    kernels_.pairs = kernels_.all.back();
    if (stage_.barostat) add_totals(1);
    add(2, 1.1, 50 * brick_.ghosts());  // Placing the ghosts, and returning their forces
    if (layout_.ranks() > 1) add(2, 1.1, 100 * brick_.received_ghosts());
    add(1, 0.8, 96 * atoms_);
  }

  double instructions_per_entry() const {
    if (brick_.has_eam()) return 260;
    const auto& analytic = md_.potential.analytic;
    return (analytic ? analytic->style->instructions_per_entry : 115) + (md_.ewald ? 45 : 0);
  }

  void add_bonded_terms() {
    const MolecularTopology& topology = md_.topology;
    double terms = 0;
    for (const unsigned index : topology.template_in_cell) terms += topology.templates[index].terms;
    if (terms == 0) return;
    const double per_atom = terms / static_cast<double>(topology.template_in_cell.size());
    add(1, 1 + 1.5 * per_atom, 100 * atoms_, 700 * per_atom * atoms_);
    if (stage_.barostat) add_totals(1);
  }

  void add_list_build() {
    const double packed = atoms_ + brick_.ghosts();
    const bool is_molecular = md_.topology.has_partners();
    const double kernels = 14 + (layout_.ranks() > 1 ? 4 : 0) + (is_molecular ? 7 : 0);
    add_to_build(kernels, 2.5, (450 * atoms_ + (is_molecular ? 350 : 250) * brick_.ghosts()) / kernels);
    if (is_molecular) add_to_build(1, 16, 0, 600 * packed);  // Finding bonded partners
    const double outer = brick_.entries_within(md_.ranges.outer());
    const double latency = 6 + 0.02 * cluster_size * outer / atoms_;
    add_to_build(lists_, latency, 0, (5000 * atoms_ * lists_ + 100 * outer) / lists_);  // The search
    add_to_build(layout_.ranks() > 1 ? 4 : 3, host_wait + 2);  // Copies to the host, and its waits for them
  }

  const MdCase& md_;
  const BrickCounts& brick_;
  const method::Layout& layout_;
  const Stage& stage_;
  double atoms_;
  double width_;  ///< Of a number in the pair kernels, in floats.
  double lists_;
  double launch_;
  StepKernels kernels_{};
};

}  // namespace

const Stage& longest_stage(const MdCase& md) { return *std::ranges::max_element(md.stages, {}, &Stage::steps); }

StepKernels kernels_of_step(const MdCase& md, const BrickCounts& brick, const method::Layout& layout) {
  return KernelList(md, brick, layout).take();
}

}  // namespace a2::md
