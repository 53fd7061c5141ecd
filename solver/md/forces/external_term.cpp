// The last term: it measures the force on each group, adds the external forces, and holds the driven groups.
#include "kernels/device/for_each.hpp"
#include "kernels/device/reduce.hpp"
#include "kernels/md/constraints/constraints.hpp"
#include "solver/md/forces/force_term.hpp"

namespace a2::md {
namespace {

class ExternalTerm final : public ForceTerm {
 public:
  explicit ExternalTerm(const ForceInputs& inputs)
      : inputs_(inputs), device_(inputs.device()), walls_(device_, "the walls", inputs.md.surfaces.walls) {}

  void compute_nonlocal(Thermo thermo) override {
    const Atoms& atoms = inputs_.domain.atoms();
    device_.phases().enter("forces");
    for (std::size_t n = 0; n < inputs_.md.groups.size() && thermo == Thermo::summed; ++n)
      reduce(device_, atoms.count, SumGroupForce{atoms, bit_of_group(n)}, &inputs_.controls->group_forces[n]);
    const bool holds_clusters = inputs_.md.topology.constraints > 0 && atoms.rules.count > 0;
    const AddExternalForces add{forces(), !holds_clusters};
    if (thermo == Thermo::skipped) {
      for_each(device_, atoms.count, add);
    } else {
      reduce(device_, atoms.count, add, &inputs_.controls->energies.external);
    }
    const BondedView& bonded = inputs_.molecules.bonded_view();
    if (holds_clusters) for_each(device_, bonded.centre_count, ForConstraintClusters<HoldDrivenAtoms>{bonded, {}});
  }

  void tally(const TallyRequest& request) override {
    for_each(device_, inputs_.domain.atoms().count, TallyExternalForces{forces(), request.tallies});
  }

 private:
  ExternalForces forces() const {
    return {inputs_.domain.atoms(), inputs_.controls, walls_.data(), static_cast<int>(walls_.size()),
            inputs_.md.surfaces.indenter.value_or(Indenter())};
  }

  ForceInputs inputs_;
  Device& device_;
  Buffer<LennardJonesWall> walls_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_external_term(const ForceInputs& inputs) {
  return std::make_unique<ExternalTerm>(inputs);
}

}  // namespace a2::md
