#include "kernels/flow/terms/terms.hpp"

#include "kernels/flow/operators/projection.hpp"

namespace a2::flow {

std::vector<ActiveTerm> terms_of(const FlowModel& model) { return Terms<double>::active_in(model); }

std::optional<ActiveTerm> find_term(const FlowModel& model, bool TermNeeds::*property) {
  for (const ActiveTerm& term : terms_of(model)) {
    if (term.*property) return term;
  }
  return std::nullopt;
}

double cells_per_time(const Grid& grid, const Vector& velocity) {
  const CflRate<double> rate(grid.x.resolution(), grid.y.resolution(), grid.z.resolution(), 0);
  return rate(velocity.u, velocity.v, velocity.w);
}

}  // namespace a2::flow
