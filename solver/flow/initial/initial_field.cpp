#include "solver/flow/initial/initial_field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "solver/flow/case/flow_scales.hpp"
#include "solver/flow/case/single_precision.hpp"
#include "solver/flow/initial/earlier_run.hpp"
#include "solver/flow/initial/noise.hpp"
#include "solver/flow/initial/random_modes.hpp"
#include "solver/flow/initial/rescaling.hpp"
#include "solver/flow/initial/turbulent_channel.hpp"
#include "solver/flow/initial/volume_means.hpp"
#include "solver/method/gather_box.hpp"

namespace a2::flow {
namespace {

/// Refuses initial values that would overflow single precision: a scalar's own, or the squares of a velocity's.
void refuse_overflow(const FlowCase& flow, int field, std::span<const double> values) {
  constexpr double largest_float = std::numeric_limits<float>::max();
  const double most = field < first_scalar ? std::sqrt(largest_float) : largest_float;
  const auto found = std::ranges::find_if(values, [most](double value) { return std::abs(value) > most; });
  if (found == values.end()) return;
  throw InputError(fmt::format(
      R"(flow.precision: the initial {} reaches {:.3g}, and single precision allows {:.3g}. Use other units, or "double")",
      flow.name_of(field), *found, most));
}

/// Puts the case's expressions, or the preset, into the fields. Throws `InputError` on a rank that meets a value that
/// is not finite, or too large.
void put_given_fields(const FlowCase& flow, const DistributedFields& fields) {
  const Grid& grid = flow.grid;
  const auto& given = flow.initial.velocity;
  constexpr std::array every_axis{true, true, true};
  std::optional<TurbulentChannel> preset;
  if (!given) preset.emplace(flow, flow.initial.seed);

  for (int field = 0; field < flow.transported_fields(); ++field) {
    const io::DistributedArray& array = fields.transported(field);
    const Range columns = array.box[2];
    for (Index k = array.box.rows().begin; k < array.box.rows().end; ++k) {
      std::vector<double> plane(columns.size() * grid.y.cells());
      const bool is_on_boundary = field == 2 && grid.z.is_boundary(k);
      if (field < first_scalar && preset && !is_on_boundary) {
        preset->fill(field, grid.z.position(k, field == 2), columns, plane);
      } else if (!is_on_boundary) {
        const SpatialFunction& initial =
            field < first_scalar ? (*given)[field] : flow.scalars[field - first_scalar].initial;
        plane = tabulate(initial, lattice_of(grid, field, {columns, {k, k + 1}}), every_axis).values;
      }
      if (flow.single_precision) refuse_overflow(flow, field, plane);
      array.put({k, k + 1}, plane);
    }
  }
}

VolumeMeans velocity_means(const comm::Communicator& ranks, const Grid& grid, const DistributedFields& fields) {
  return volume_means(ranks, grid, fields.pressure.box, plane_source(fields.velocity));
}

/// The same, with nothing in the cells that are mostly solid.
VolumeMeans velocity_means_in_fluid(const comm::Communicator& ranks, const FlowCase& flow, const FlowSolver& solver) {
  const DistributedFields& fields = solver.fields();
  if (flow.solids.empty()) return velocity_means(ranks, flow.grid, fields);
  const io::DistributedArray solid =
      solver.fluid().solid_array(Bins::of_slab(flow.grid, solver.subdomain(), single_cells), fields.pressure);
  return volume_means(ranks, flow.grid, fields.pressure.box, [&](Index k) {
    const std::vector<double> shares = plane_source({&solid, 1})(k).front();
    std::vector<std::vector<double>> planes = plane_source(fields.velocity)(k);
    for (std::vector<double>& plane : planes) {
      for (std::size_t n = 0; n < plane.size(); ++n) plane[n] *= shares[n] < 0.5 ? 1 : 0;
    }
    return planes;
  });
}

/// The rms of noise that decorrelates copies of a turbulent field within a few turnover times. It adds a quarter of a
/// percent to the variance.
double noise_to_decorrelate_copies(const comm::Communicator& ranks, const FlowCase& flow,
                                   const DistributedFields& fields) {
  constexpr double share = 0.05;
  if (flow.grid.dimensions() < 2) return 0;
  const double variance = velocity_means(ranks, flow.grid, fields).variance();
  return share * (variance > 0 ? std::sqrt(variance / flow.grid.dimensions()) : free_fall_velocity(flow));
}

/// Counts the cells of this rank that differ by more than `least` from the first of their line along x, and along y.
/// It stops once it has some of each. Collective.
void count_differences(const comm::Communicator& ranks, const io::DistributedArray& array, double least,
                       std::vector<Index>& counts) {
  const Range planes = array.box.rows();
  const Index ny = array.box[1].size();
  const Index nx = array.box[2].size();
  const std::vector<double> first_column = method::gather_box(ranks, array, array.box.with(2, {0, 1}));
  std::vector<double> plane(nx * ny);
  for (Index k = planes.begin; k < planes.end && std::ranges::count(counts, 0) > 0; ++k) {
    array.get({k, k + 1}, plane);
    for (Index n = 0; n < nx * ny; ++n) {
      if (std::abs(plane[n] - first_column[(k - planes.begin) * ny + n / nx]) > least) ++counts[0];
      if (std::abs(plane[n] - plane[n % nx]) > least) ++counts[1];
    }
  }
}

/// Finds the axes along which the fields vary beyond round-off. It looks within planes, so z is taken to be one of
/// them.
Variation measure_variation(const comm::Communicator& ranks, const FlowCase& flow, const DistributedFields& fields,
                            io::Precision of_earlier_run) {
  const bool is_single = flow.single_precision || of_earlier_run == io::Precision::single;
  const double round_off = is_single ? 1e-5 : 1e-12;
  const double speed = std::sqrt(velocity_means(ranks, flow.grid, fields).of_square);
  const double least_speed = round_off * std::max(speed, free_fall_velocity(flow));
  std::vector<Index> differences(2);  // Along x and y.
  for (const io::DistributedArray& component : fields.velocity)
    count_differences(ranks, component, least_speed, differences);
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    if (!flow.scalars[n].is_buoyant()) continue;
    const io::DistributedArray& scalar = fields.scalars[n];
    const double rms = std::sqrt(volume_means(ranks, flow.grid, scalar.box, plane_source({&scalar, 1})).of_square);
    count_differences(ranks, scalar, round_off * rms, differences);
  }
  differences = ranks.sum(differences);
  return {{differences[0] > 0, differences[1] > 0, true}, speed > least_speed ? speed : 0};
}

/// Holds the stored fields to the limits of single precision, as expressions are held.
void check_earlier_fields(const FlowCase& flow, const EarlierRun& earlier, StartNotes& notes) {
  const double round_off = earlier.precision == io::Precision::single ? 1e-5 : 1e-9;
  for (int field = 0; field < flow.transported_fields(); ++field) {
    const Extremes range = earlier.ranges[field];
    if (range.least > range.most) continue;  // It was not taken.
    refuse_overflow(flow, field, std::array{range.least, range.most});
    const bool is_uniform = range.most - range.least < round_off * range.farthest_from(0);
    if (field < first_scalar || is_uniform) continue;
    if (const std::optional<ScalarOffset> offset = offset_of_inherited(flow, field - first_scalar, range)) {
      if (offset->is_too_large) throw InputError("flow.precision: " + offset->complaint);
      notes.warnings.push_back(offset->complaint + ".");
    }
  }
}

/// Rescales the stored velocity as the case asks, and returns whether it has changed.
bool rescale(const comm::Communicator& ranks, const FlowCase& flow, const EarlierRun& earlier,
             const DistributedFields& fields, StartNotes& notes) {
  const VolumeMeans means = velocity_means(ranks, flow.grid, fields);
  const double factor = rescaling_factor(flow, means);
  if (flows_the_other_way(flow, means)) {
    notes.warnings.push_back(fmt::format(
        "the field of {} flows against flow.bulk_velocity. A uniform velocity makes up the difference, so the fluid "
        "starts by slipping along the walls.",
        flow.initial.source_key()));
  }
  if (factor == 1) return false;
  for (int field = 0; field < first_scalar; ++field) {
    if (flow.single_precision)
      refuse_overflow(flow, field, std::array{factor * earlier.ranges[field].farthest_from(0)});
    multiply(fields.velocity[field], factor);
  }
  notes.banner.push_back(
      {"", fmt::format("velocity times {:.6g}, for a bulk velocity of {:.6g}", factor, factor * means.of_field[0])});
  return true;
}

/// Puts the stored fields, and returns the rms of the noise that the velocity needs if they are repeated.
double take_earlier_fields(const comm::Communicator& ranks, const FlowCase& flow, const DistributedFields& fields,
                           StartNotes& notes) {
  const EarlierRun earlier = put_fields_of_run(ranks, flow, fields);
  if (flow.single_precision) check_earlier_fields(flow, earlier, notes);
  notes.banner.push_back({"initial field", earlier.description});
  notes.has_outflows = !rescale(ranks, flow, earlier, fields, notes) && earlier.has_outflows;
  notes.generation = earlier.generation + 1;
  for (const std::string& damage : earlier.damage) {
    notes.warnings.push_back(
        fmt::format("initial.from: {}. This run starts from an older checkpoint: {}.", damage, earlier.description));
  }
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const std::string& name = flow.scalars[n].name;
    const bool is_there = earlier.has_scalar[n];
    if (!flow.scalars[n].is_inherited) {
      notes.banner.push_back({"", fmt::format("{0} from scalar.{0}.initial", name)});
      if (!is_there || !flow.scalars[n].is_buoyant()) continue;
      notes.warnings.push_back(fmt::format(
          "scalar.{0}.initial replaces the {0} that drove the flow of initial.from. Leave it out to keep that.", name));
    } else if (flow.initial.is_from_file) {
      notes.banner.push_back({"", name + (is_there ? " from that file too" : " at 0")});
      if (is_there) continue;
      notes.warnings.push_back(fmt::format(
          "initial.file has no array {0}, so that scalar starts at 0. Give scalar.{0}.initial if that is meant.",
          name));
    } else {
      notes.banner.push_back({"", name + (is_there ? " from that run too" : " at 0, since that run has none")});
    }
  }
  const double noise =
      earlier.is_repeated && !flow.initial.noise ? noise_to_decorrelate_copies(ranks, flow, fields) : 0;
  if (noise == 0) {
    notes.symmetry = find_unbroken_symmetry(flow, measure_variation(ranks, flow, fields, earlier.precision));
  } else {
    notes.warnings.push_back(
        fmt::format("{} makes copies here, which start with initial.noise = {:.3g} and initial.seed = {} so "
                    "that they decorrelate. Give initial.noise to choose another, or 0 for exact copies.",
                    flow.initial.source_key(), noise, flow.initial.seed));
  }
  return noise;
}

/// Warns of noise so faint beside its fields that single precision would round most of it away.
void warn_of_faint_noise(const comm::Communicator& ranks, const FlowCase& flow, const std::string& key, double rms,
                         std::span<const io::DistributedArray> arrays, StartNotes& notes) {
  if (!flow.single_precision) return;
  const double size = std::sqrt(volume_means(ranks, flow.grid, arrays[0].box, plane_source(arrays)).of_square);
  if (const double least = size * std::numeric_limits<float>::epsilon(); rms < least) {
    notes.warnings.push_back(
        fmt::format("{} = {:g} is below the round-off of single precision in its field, {:.2g}. Raise it, or set "
                    "flow.precision = \"double\".",
                    key, rms, least));
  }
}

void add_noise(const comm::Communicator& ranks, const FlowCase& flow, double of_velocity,
               const DistributedFields& fields, StartNotes& notes) {
  const InitialField& initial = flow.initial;
  const Index seed = seed_of_generation(initial.seed, notes.generation);
  std::vector<std::string> added;
  if (of_velocity > 0) {
    warn_of_faint_noise(ranks, flow, "initial.noise", of_velocity, fields.velocity, notes);
    add_velocity_noise(ranks, flow.grid, of_velocity, seed, fields.velocity);
    added.push_back(
        fmt::format("{:.3g} in the velocity{}", of_velocity, initial.noise ? "" : ", to decorrelate the copies"));
  }
  for (int field = first_scalar; field < flow.transported_fields(); ++field) {
    const double rms = initial.scalars[field - first_scalar].noise.value_or(0);
    if (rms == 0) continue;
    warn_of_faint_noise(ranks, flow, "scalar." + flow.name_of(field) + ".noise", rms, {&fields.transported(field), 1},
                        notes);
    add_scalar_noise(ranks, flow.grid, rms, seed, field, fields.transported(field));
    added.push_back(fmt::format("{:.3g} in {}", rms, flow.name_of(field)));
  }
  if (!added.empty()) {
    notes.banner.push_back({"noise", fmt::format("rms {}; seed {}", fmt::join(added, "; "), initial.seed)});
  } else if (initial.velocity && initial.shell_energies.empty() && initial.seed != InitialField().seed) {
    throw InputError(fmt::format("initial.seed: {} makes no copies here, so nothing is random. Give initial.noise too",
                                 initial.source_key()));
  }
}

}  // namespace

std::vector<std::string> warn_of_inherited_offsets(const comm::Communicator& ranks, const FlowCase& flow,
                                                   const DistributedFields& fields) {
  std::vector<std::string> warnings;
  for (std::size_t n = 0; n < flow.scalars.size() && flow.single_precision; ++n) {
    if (!flow.scalars[n].is_inherited) continue;
    const io::DistributedArray& scalar = fields.scalars[n];
    const VolumeMeans means = volume_means(ranks, flow.grid, scalar.box, plane_source({&scalar, 1}));
    const double half_range = std::sqrt(3 * means.variance());  // As of a linear profile.
    const Extremes range{means.of_field[0] - half_range, means.of_field[0] + half_range};
    if (const auto offset = offset_of_inherited(flow, n, range)) warnings.push_back(offset->complaint + ".");
  }
  return warnings;
}

StartNotes start_flow(const comm::Communicator& ranks, const FlowCase& flow, FlowSolver& solver) {
  const DistributedFields& fields = solver.fields();
  StartNotes notes;
  double noise = flow.initial.noise.value_or(0);
  ranks.check_together([&] {
    put_given_fields(flow, fields);
    if (flow.initial.earlier_run.empty()) notes.symmetry = find_unbroken_symmetry(flow);
  });
  if (!flow.initial.earlier_run.empty()) noise += take_earlier_fields(ranks, flow, fields, notes);
  if (const std::vector<double>& energies = flow.initial.shell_energies; !energies.empty()) {
    put_random_modes(ranks, flow.grid, energies, flow.initial.seed, fields.velocity);
    notes.banner.push_back(
        {"initial field", fmt::format("random modes in {} shells; seed {}", energies.size() - 1, flow.initial.seed)});
  }
  add_noise(ranks, flow, noise, fields, notes);

  const VolumeMeans given = flow.initial.velocity ? velocity_means_in_fluid(ranks, flow, solver) : VolumeMeans{};
  solver.start(notes.has_outflows);
  if (given.of_square == 0) return notes;
  const VolumeMeans kept = velocity_means_in_fluid(ranks, flow, solver);
  if (kept.of_square < given.of_square / 2) {
    notes.warnings.push_back(fmt::format(
        "the velocity of [initial] starts with only {:.2g}% of its kinetic energy. The rest had divergence, "
        "or disagreed with the boundaries or flow.bulk_velocity, and was projected away.",
        100 * kept.of_square / given.of_square));
  } else if (flow.initial.is_from_file && flow.solids.empty() && kept.variance() < 0.9 * given.variance()) {
    notes.warnings.push_back(fmt::format(
        "the velocity of initial.file keeps only {:.0f}% of its variance. The rest had divergence, or crossed a "
        "boundary, and was projected away. Check the order of its axes and components, and its box.",
        100 * kept.variance() / given.variance()));
  }
  return notes;
}

}  // namespace a2::flow
