#include "solver/flow/statistics/scalar_bounds.hpp"

#include "kernels/device/reduce.hpp"
#include "solver/flow/solids/results/solid_tables.hpp"

namespace a2::flow {
namespace {

const std::string initial_extremes_key = "initial_extremes.";
const std::string was_single_key = "extremes_in_single_precision";
const std::string sampled_extremes_key = "statistics.extremes.";

Extremes spanning(Extremes a, Extremes b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

/// Widens the initial extremes by the Dirichlet values. There is no bound if a source or a flux adds to the scalar,
/// and none is known if those values change in time.
std::optional<Extremes> allowed_extremes(const FlowModel& flow, const ScalarModel& scalar, Extremes allowed) {
  if (scalar.has_source()) return std::nullopt;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const auto& [is_flux, given] = scalar.conditions[axis][side];
      if (is_flux && !given.is_zero()) return std::nullopt;
      if (is_flux) continue;
      if (given.in_time || (flow.precursor && axis == 0 && side == 0 && !given.is_uniform())) return std::nullopt;
      const Table values = tabulate(given, lattice_on_face(flow.grid, at_centres, flow.grid.whole(), axis, side));
      const auto [least, most] = std::ranges::minmax(values.values);
      allowed = spanning(allowed, {least, most});
    }
  }
  for (const auto& [is_flux, given] : scalar.on_solids) {
    if (!given.is_uniform() || (is_flux && !given.is_zero())) return std::nullopt;
    if (!is_flux) allowed.widen({given.at({}), given.at({})});
  }
  return allowed;
}

}  // namespace

ScalarBounds::ScalarBounds(comm::ParallelContext& context, const FlowModel& flow, const FlowSolver& solver)
    : context_(context),
      flow_(flow),
      solver_(solver),
      departures_(allocate(context.device(), flow)),
      was_single_(flow.single_precision) {}

ScalarBounds::ByScalar ScalarBounds::measure(const Sample& now, const ByScalar& earlier) {
  if (flow_.scalars.empty()) return {};
  // Departures must be from a value between the extremes, such as the mean of the plane with the most fluid.
  const std::vector<double> shares = fluid_shares(flow_, now);
  const auto plane = std::ranges::max_element(shares) - shares.begin();
  const FluidField fluid = flow_.solids.empty() ? FluidField{} : solver_.fluid().field();
  std::vector<double> means(flow_.scalars.size());
  for (Index n = 0; n < departures_.size(); ++n) {
    means[n] = scalar_table(flow_.scalars[n]).rows(now)[plane].value;
    solver_.visit([&]<class Real>(const FlowBackend<Real>& backend) {
      const SlabCells& slab = backend.slab();
      reduce(context_.device(), Index{slab.nx} * slab.ny,
             DeparturesFrom<Real>{means[n], backend.scalars()[n].now, slab.nx, slab.nz, fluid}, departures_.data() + n);
    });
  }
  const auto of_ranks =
      context_.ranks().all_gather_v<Departures>(download(context_.device(), departures_.data(), departures_.size()));
  ByScalar extremes = earlier;
  for (Index place = 0; const auto [below, above] : of_ranks) {
    const Index n = place++ % departures_.size();
    const Extremes found{means[n] - below, means[n] + above};
    Extremes& known = extremes.try_emplace(flow_.scalars[n].name, found).first->second;
    known = spanning(known, found);
  }
  return extremes;
}

void ScalarBounds::note_initial_field(const Sample& now) { initial_ = measure(now); }

void ScalarBounds::add(const Sample& now) { sampled_ = measure(now, sampled_); }

io::Row ScalarBounds::results(const Sample& now) {
  const ByScalar extremes = measure(now, sampled_);
  io::Row results;
  for (const ScalarModel& scalar : flow_.scalars) {
    const auto [least, most] = extremes.at(scalar.name);
    results.insert(results.end(), {{scalar.name + "_least", least}, {scalar.name + "_most", most}});
    if (!initial_.contains(scalar.name)) continue;
    const std::optional<Extremes> allowed = allowed_extremes(flow_, scalar, initial_.at(scalar.name));
    if (!allowed) continue;
    const double least_range = was_single_ ? 1e-3 : 1e-9;  // Of a uniform scalar's size: its round-off is no overshoot.
    const double range = std::max(allowed->most - allowed->least, least_range * allowed->farthest_from(0));
    const double excess = std::max(allowed->least - least, most - allowed->most);
    results.push_back({scalar.name + "_overshoot", excess > 0 ? excess / range : 0});
  }
  return results;
}

void ScalarBounds::save(io::Tables& state) const {
  for (const auto& [name, extremes] : initial_) state[initial_extremes_key + name] = {extremes.least, extremes.most};
  for (const auto& [name, extremes] : sampled_) state[sampled_extremes_key + name] = {extremes.least, extremes.most};
  if (was_single_ && !flow_.scalars.empty()) state[was_single_key] = {1};
}

void ScalarBounds::restore(const io::Tables& state, bool continues_averages) {
  const auto read = [&](const std::string& prefix, ByScalar& extremes) {
    for (const auto& [key, values] : state) {
      if (key.starts_with(prefix)) extremes[key.substr(prefix.size())] = {values.at(0), values.at(1)};
    }
  };
  read(initial_extremes_key, initial_);
  was_single_ = was_single_ || state.contains(was_single_key);
  if (continues_averages) read(sampled_extremes_key, sampled_);
}

}  // namespace a2::flow
