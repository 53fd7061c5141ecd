#include "solver/flow/solids/results/solid_sampler.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::flow {
namespace {

template <Reducible Row>
void put_rows(Sample& sample, const SampleTable<Row>& table, const std::vector<Row>& rows) {
  std::vector<double>& values = sample[table.name];
  for (const Row& row : rows) std::ranges::copy(as_doubles(row), std::back_inserter(values));
}

double per_share(double value, double share) { return share > 0 ? value / share : 0; }

/// Adds the cross product of a vector and the unit vector along an axis.
void add_cross(Xyz& sum, const Xyz& vector, int axis) {
  sum[(axis + 1) % 3] += vector[(axis + 2) % 3];
  sum[(axis + 2) % 3] -= vector[(axis + 1) % 3];
}

}  // namespace

void SolidSampler::add_moments(Sample& sample, double divergence) const {
  const std::vector<double>& shares = solver_.fluid().of_planes();
  const Axis& z = flow_.grid.z;
  std::vector<PlaneMoments> planes;
  for (const FluidMoments& sums : fluid_moments_table.rows(sample)) {
    const auto k = static_cast<int>(planes.size());
    const double on_face = (shares[k] + shares[k == 0 && !z.periodic() ? 0 : (k + z.cells() - 1) % z.cells()]) / 2;
    PlaneMoments& plane = planes.emplace_back(sums.weighted);
    for (double* mean : {&plane.u, &plane.v, &plane.p, &plane.uu, &plane.vv, &plane.pp, &plane.uv})
      *mean = per_share(*mean, shares[k]);
    for (double* mean : {&plane.w, &plane.ww, &plane.uw, &plane.vw}) *mean = per_share(*mean, on_face);
    plane.max_divergence = divergence;
  }
  put_rows(sample, moments_table, planes);

  const auto make_intrinsic = [&](const std::string& name) {
    std::vector<double>& values = sample.at(name);
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] = per_share(values[n], shares[n * shares.size() / values.size()]);
  };
  if (flow_.les) make_intrinsic(subgrid_table.name);
  for (const ScalarModel& scalar : flow_.scalars) make_intrinsic(scalar_table(scalar).name);
}

/// The links give the stress on the staggered grid's steps. The uniform forces act on the fluid between those and the
/// true surface.
SolidLoad SolidSampler::load_on(std::size_t solid, std::span<const LinkSums> sums, double mean_pressure) const {
  const SolidSurvey& survey = solver_.solids()[solid];
  const Xyz centre = flow_.solids[solid].centre.value_or(survey.centroid());
  SolidLoad load{};
  for (int component = 0; component < 3; ++component) {
    const LinkSums& own = sums[component];
    const double pushed = flow_.physics.body_force[component] + (component == 0 ? solver_.clock().driving_force : 0);
    load.force[component] = own.flux - mean_pressure * own.area + pushed * survey.excess_fluid[component];
    Xyz moment{};
    for (int axis = 0; axis < 3; ++axis) {
      moment[axis] = own.moment[axis] - mean_pressure * own.moment_of_area[axis] +
                     pushed * survey.moment_of_excess[component][axis] - centre[axis] * load.force[component];
    }
    add_cross(load.torque, moment, component);
  }
  load.wall_stress = per_share(std::hypot(sums[0].shear, sums[1].shear, sums[2].shear), survey.area);
  return load;
}

void SolidSampler::complete(Sample& sample) const {
  Device& device = context_.device();
  Own own{};
  const std::vector<LinkSums> own_sums = solver_.visit([&]<class Real>(const FlowBackend<Real>& backend) {
    const Slab<Real>& slab = backend.slab();
    const LargestDivergence<Real> divergence{slab, solver_.fluid().field(), device.is_gpu() ? lanes_of_a_run : 1};
    reduce(device, Index{divergence.lanes} * slab.ny * slab.nz, divergence, divergence_.data());
    own = {backend.solids()->largest_leak(), download(device, divergence_.data(), 1).front(),
           download(device, backend.solids()->motion_in_mean(), 1).front()};
    return backend.solids()->sum_links();
  });
  Own all{};
  for (const auto& [leak, divergence, motion_in_mean] : context_.ranks().all_gather(own))
    all = {std::max(all.leak, leak), std::max(all.divergence, divergence), all.motion_in_mean + motion_in_mean};
  std::vector<LinkSums> sums(own_sums.size());
  for (std::size_t n = 0; const LinkSums& of_rank : context_.ranks().all_gather_rows<LinkSums>(own_sums))
    sums[n++ % sums.size()].add(of_rank);

  const std::vector<FluidMoments> planes = fluid_moments_table.rows(sample);
  const SolidsSummary& solids = solver_.solids();
  const std::vector<double>& shares = sample[fluid_shares_table.name] = solver_.fluid().of_planes();
  const Axis& z = flow_.grid.z;
  const double mean_pressure =
      mean_along(z, [&](int k) { return planes[k].weighted.p; }) / mean_along(z, [&](int k) { return shares[k]; });
  const double mean_of_u = mean_along(z, [&](int k) { return planes[k].stored_u; }) + all.motion_in_mean;
  add_moments(sample, all.divergence);
  sample.erase(fluid_moments_table.name);

  FluidTotals totals{solids.fluid_volume(), mean_of_u / solids.porosity(), 0, all.leak, solver_.clock().leak.share};
  std::vector<SolidLoad> loads;
  for (std::size_t solid = 0; solid < flow_.solids.size(); ++solid) {
    const std::span of_fields = std::span(sums).subspan(solid * flow_.transported_fields());
    loads.push_back(load_on(solid, of_fields, mean_pressure));
    for (int field = 0; field < first_scalar; ++field)
      totals.excess_dissipation += of_fields[field].excess_dissipation / totals.volume;
    for (int field = first_scalar; const ScalarModel& scalar : flow_.scalars)
      sample[solid_fluxes_table(scalar).name].push_back(0 - of_fields[field++].flux);
  }
  put_rows(sample, solid_loads_table, loads);
  put_rows(sample, fluid_totals_table, {totals});
}

}  // namespace a2::flow
