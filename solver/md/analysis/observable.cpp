#include "solver/md/analysis/observable.hpp"

#include "solver/md/analysis/chain_sizes.hpp"
#include "solver/md/analysis/materials/observables.hpp"
#include "solver/md/analysis/mean_squared_displacement.hpp"
#include "solver/md/analysis/radial_distribution.hpp"

namespace a2::md {

std::vector<std::unique_ptr<Observable>> make_observables(const MdCase& md, const Stage& stage, TimeOrigins* origins) {
  std::vector<std::unique_ptr<Observable>> observables;
  if (md.rdf) observables.push_back(std::make_unique<RadialDistribution>(md));
  // Checkpoints have this one's tables even if the case does not ask for it. It is then never due.
  observables.push_back(std::make_unique<MeanSquaredDisplacement>(md, stage, origins));
  if (md.chains) observables.push_back(std::make_unique<ChainSizes>(md));
  if (md.profile) observables.push_back(make_profile(md));
  if (md.viscosity) observables.push_back(make_viscosity(md, stage));
  if (md.conductivity) observables.push_back(make_conductivity(md, stage));
  if (stage.strain_rate.any()) observables.push_back(make_stress_strain(md, stage));
  return observables;
}

}  // namespace a2::md
