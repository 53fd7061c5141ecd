#include "solver/flow/statistics/transfer/moving_means.hpp"

#include "solver/flow/statistics/profiles.hpp"

namespace a2::flow {

bool may_drift(const FlowModel& flow, const ScalarModel& scalar) {
  bool is_supplied = scalar.has_source();
  for (int axis = 0; axis < 3; ++axis) {
    if (has_open_face(flow, axis)) return false;
    for (const ScalarCondition& condition : scalar.conditions[axis]) {
      if (!condition.is_flux) return false;
      is_supplied = is_supplied || !condition.is_insulated();
    }
  }
  for (const ScalarCondition& condition : scalar.on_solids) {
    if (!condition.is_flux) return false;
    is_supplied = is_supplied || !condition.is_insulated();
  }
  return is_supplied;
}

void add_moving_means(const FlowModel& flow, Sample& sample) {
  const Profiles profiles(flow, sample);
  sample[bulk_squared_table.name] = {squared_norm(profiles.bulk_velocity())};
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    if (!may_drift(flow, flow.scalars[n])) continue;
    const double mean = profiles.mean_of_scalar(n);
    std::vector<double>& table = sample[about_mean_table(flow.scalars[n]).name];
    for (const ScalarMoments& plane : scalar_table(flow.scalars[n]).rows(sample))
      table.insert(table.end(), {plane.value - mean, plane.square - (2 * plane.value - mean) * mean});
  }
}

}  // namespace a2::flow
