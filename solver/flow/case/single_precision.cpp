#include "solver/flow/case/single_precision.hpp"

#include <fmt/core.h>

#include <numbers>

#include "solver/flow/case/isotropic_case.hpp"
#include "solver/flow/stepping/step_limits.hpp"

namespace a2::flow {
namespace {

constexpr const char* or_use_double = R"(or set flow.precision = "double")";

// A field's largest magnitude over its contrast. In laminar convection, 30 puts an error of 0.01% in the Nusselt
// number, 600 one of 4%, and 30,000 stops the flow.
constexpr double offset_to_warn_of = 100;
constexpr double offset_to_refuse = 1000;

/// What a case gives for a scalar, or for the velocity's components together.
struct GivenField {
  double size = 0;                ///< The largest magnitude, at the start or on a face.
  double contrast = 0;            ///< The range of those values, or more if a force, a flux or a source can make more.
  std::array<double, 3> along{};  ///< How much the initial field varies along each axis.

  /// The size over the contrast, or 0 for a field that is uniform but for the round-off of its expressions.
  double offset() const { return is_real(contrast) ? size / contrast : 0; }
  bool is_real(double variation) const { return variation > 1e-12 * size; }

  /// Takes in one component, from its extremes on faces and from its initial function, if the case spells that out.
  void add(const Grid& grid, int field, const SpatialFunction* initial, double noise, std::vector<Extremes> ranges) {
    if (initial != nullptr) {
      const Lattice lattice = lattice_of(grid, field, grid.whole());
      ranges.push_back(estimate_extremes(*initial, lattice));
      for (int axis = 0; axis < 3; ++axis) along[axis] = std::max(along[axis], variation(*initial, lattice, axis));
      contrast = std::max(contrast, noise);
    }
    size = std::max(size, noise);
    if (ranges.empty()) return;
    Extremes all = ranges.front();
    for (const Extremes& range : ranges) all.widen(range);
    size = std::max(size, all.farthest_from(0));
    contrast = std::max(contrast, all.most - all.least);
  }

  /// A function's largest difference between scattered places that differ only along an axis.
  static double variation(const SpatialFunction& function, const Lattice& lattice, int axis) {
    double largest = 0;
    for (int n = 0; n < scattered_samples && function.varies_along[axis]; ++n) {
      const auto [i, j, k] = scattered_place(lattice, n);
      const Xyz place{lattice[0][i], lattice[1][j], lattice[2][k]};
      Xyz other = place;
      other[axis] = lattice[axis][scattered_place(lattice, n + 1)[axis]];
      largest = std::max(largest, std::abs(function.at(place) - function.at(other)));
    }
    return largest;
  }
};

/// The domain's shortest and longest side, of those along which the flow can vary.
Extremes sides_of(const Grid& grid) {
  Extremes sides{HUGE_VAL, 0};
  for (int axis = 0; axis < 3; ++axis) {
    const double length = grid.axis(axis).length();
    if (!grid.axis(axis).is_flat()) sides = {std::min(sides.least, length), std::max(sides.most, length)};
  }
  return sides.most > 0 ? sides : Extremes{grid.z.length(), grid.z.length()};
}

/// `inherited` are the extremes of what an earlier run gives, once that has been read.
GivenField given_scalar(const FlowCase& flow, std::size_t n, const std::optional<Extremes>& inherited = {}) {
  const Grid& grid = flow.grid;
  const ScalarModel& scalar = flow.scalars[n];
  const double length = sides_of(grid).most;
  const Lattice centres = lattice_of(grid, at_centres, grid.whole());
  double flux = length * estimate_extremes(scalar.source, centres).farthest_from(0);
  std::vector<Extremes> ranges;
  const auto look_at = [&](const ScalarCondition& condition, const Lattice& lattice) {
    const Extremes range = estimate_extremes(condition.given, lattice);
    if (condition.is_flux) {
      flux = std::max(flux, range.farthest_from(0));
    } else {
      ranges.push_back(range);
    }
  };
  for (int face = 0; face < 6; ++face)
    look_at(scalar.conditions[face / 2][face % 2], lattice_on_face(grid, at_centres, grid.whole(), face / 2, face % 2));
  for (const ScalarCondition& condition : scalar.on_solids) look_at(condition, centres);
  if (flow.outflows() > 1) ranges.push_back({0, 0});  // The ambient fluid may enter.
  if (inherited) ranges.push_back(*inherited);
  GivenField field;
  field.add(grid, at_centres, scalar.is_inherited ? nullptr : &scalar.initial,
            flow.initial.scalars[n].noise.value_or(0), ranges);
  if (flux > 0) field.contrast = std::max(field.contrast, flux * length / scalar.diffusivity);  // By conduction alone.
  field.contrast = std::max(field.contrast, std::sqrt(squared_norm(scalar.mean_gradient)) * length);
  return field;
}

/// The speed of a free fall through the domain under all forces, whether or not the pressure balances them.
double speed_from_forces(const FlowCase& flow) {
  double squared = squared_norm(flow.physics.body_force);
  if (flow.varying_force) {
    const Lattice centres = lattice_of(flow.grid, at_centres, flow.grid.whole());
    squared += squared_norm(estimate_largest_components(*flow.varying_force, centres));
  }
  for (std::size_t n = 0; n < flow.scalars.size(); ++n)
    squared += squared_norm(flow.scalars[n].buoyancy) * std::pow(given_scalar(flow, n).size, 2);
  return std::sqrt(std::sqrt(squared) * sides_of(flow.grid).most);
}

GivenField given_velocity(const FlowCase& flow) {
  const Grid& grid = flow.grid;
  const InitialField& initial = flow.initial;
  const bool is_given = initial.velocity && initial.earlier_run.empty();
  GivenField field;
  for (int component = 0; component < 3; ++component) {
    std::vector<Extremes> on_faces;
    for (int face = 0; face < 6; ++face) {
      const Face& given = flow.faces[face / 2][face % 2];
      if (!given.has_velocity()) continue;
      on_faces.push_back(estimate_extremes(given.velocity[component],
                                           lattice_on_face(grid, component, grid.whole(), face / 2, face % 2)));
    }
    for (const SolidModel& solid : flow.solids)
      on_faces.push_back(estimate_extremes(solid.velocity[component], lattice_of(grid, component, grid.whole())));
    if (component == 0 && flow.physics.holds_bulk_velocity && !on_faces.empty())
      on_faces.push_back({flow.physics.bulk_velocity, flow.physics.bulk_velocity});  // The walls shear that flow.
    field.add(grid, component, is_given ? &(*initial.velocity)[component] : nullptr, initial.noise.value_or(0),
              on_faces);
  }
  field.size = std::max(field.size, std::abs(flow.physics.bulk_velocity));
  field.size = std::max(field.size, isotropic_rms(flow));
  field.contrast = std::max(field.contrast, isotropic_rms(flow));
  if (flow.varying_force || flow.is_buoyant()) field.contrast = std::max(field.contrast, speed_from_forces(flow));
  return field;
}

double speed_scale(const FlowCase& flow) { return std::max(given_velocity(flow).size, speed_from_forces(flow)); }

double narrowest_width(const Grid& grid) {
  const double resolution = std::max({grid.x.resolution(), grid.y.resolution(), grid.z.resolution()});
  return resolution > 0 ? 1 / resolution : grid.z.length();
}

std::string describe_offset(const GivenField& field, const std::string& name) {
  return fmt::format("{} reaches {:.4g} but varies by only {:.3g}, which single precision resolves in {:.0f} levels",
                     name, field.size, field.contrast, 1 / (2 * single_round_off * field.offset()));
}

std::string complain_of_offset(const GivenField& scalar, const std::string& name) {
  return fmt::format("{}. Measure it from a value within its range, {}", describe_offset(scalar, name), or_use_double);
}

/// `scale` is the size of what is rounded at each stage.
void warn_of_faint_disturbance(const GivenField& field, double scale, const std::string& name, double noise,
                               std::vector<std::string>& warnings) {
  // A Tollmien-Schlichting wave that starts at a fifth of this grows 19% too slowly, and at 1 / 500 of it not at all.
  const double least = 1e-3 * scale;
  for (int axis = 0; axis < 3; ++axis) {
    if (!field.is_real(field.along[axis]) || std::max(field.along[axis], noise) >= least) continue;
    return warnings.push_back(fmt::format(
        "{} varies along {} by only {:.2g}, and single precision rounds it by {:.2g} at every stage, so the "
        "disturbance may grow or decay wrongly. Raise it above {:.2g}, {}.",
        name, "xyz"[axis], field.along[axis], single_round_off * scale, least, or_use_double));
  }
}

/// Warns if a step is so small a part of the flow's time scale that its increments would be rounded away.
void warn_of_short_steps(const FlowCase& flow, std::vector<std::string>& warnings) {
  const double length = sides_of(flow.grid).least;
  const double rate =
      std::max(speed_scale(flow) / length, flow.physics.viscosity * std::pow(std::numbers::pi / length, 2));
  const bool is_fixed = flow.stepping.fixed_dt > 0;
  const double dt = is_fixed ? flow.stepping.fixed_dt : viscous_dt(flow);
  if (rate == 0 || rate * dt * tolerable_round_off >= single_round_off) return;
  warnings.push_back(fmt::format(
      "{} {:.3g} is {:.1g} of the flow's time scale, so single precision may round away what a step changes. {}, {}.",
      is_fixed ? "time.dt =" : "the step that diffusion allows,", dt, rate * dt,
      is_fixed ? "Raise it" : "Try time.implicit_z", or_use_double));
}

}  // namespace

void check_single_precision(io::CaseFile& file, const FlowCase& flow) {
  // The numbers end near 1e38 and 1e-38. A step squares lengths, speeds and rates, and multiplies scalars by rates.
  const auto check_range = [&](const std::string& what, double value, double most) {
    if (value == 0 || (value >= 1 / most && value <= most)) return;
    file.complain("flow.precision", fmt::format("{} is {:.3g}, and single precision needs it between {:g} and {:g}. "
                                                "Change the case's units, {}",
                                                what, value, 1 / most, most, or_use_double));
  };
  const double narrowest = narrowest_width(flow.grid);
  const double longest = sides_of(flow.grid).most;
  check_range("the narrowest cell's width", narrowest, 1e15);
  check_range("the domain's length", longest, 1e15);
  check_range("flow.viscosity", flow.physics.viscosity, 1e30);
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const ScalarModel& scalar = flow.scalars[n];
    const std::string key = "scalar." + scalar.name;
    const GivenField field = given_scalar(flow, n);
    check_range(key + ".diffusivity", scalar.diffusivity, 1e30);
    check_range(key + ".buoyancy", std::sqrt(squared_norm(scalar.buoyancy)), 1e30);
    check_range("the scale of " + key, field.size > 0 || std::isinf(field.contrast) ? field.size : field.contrast,
                1e20);
    if (field.offset() >= offset_to_refuse) file.complain("flow.precision", complain_of_offset(field, key));
  }
  const double speed = speed_scale(flow);  // Last, since buoyancy makes it follow from the scalars.
  check_range("the scale of the velocity", speed, 1e15);
  check_range("the velocity's scale over the narrowest cell's width", speed / narrowest, 1e15);
  if (!flow.les) return;
  // A subgrid flux passes through the eddy viscosity times a difference, both of which are far below their scales.
  check_range("in LES, the narrowest cell's width times the speed squared", narrowest * speed * speed, 1e25);
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    check_range("in LES, the narrowest cell's width times the speed and scalar." + flow.scalars[n].name,
                narrowest * speed * given_scalar(flow, n).size, 1e25);
  }
}

std::optional<ScalarOffset> offset_of_inherited(const FlowCase& flow, std::size_t scalar, const Extremes& range) {
  const GivenField field = given_scalar(flow, scalar, range);
  if (field.offset() <= offset_to_warn_of) return std::nullopt;
  return ScalarOffset{
      complain_of_offset(field, fmt::format("the {} of {}", flow.scalars[scalar].name, flow.initial.source_key())),
      field.offset() >= offset_to_refuse};
}

std::vector<std::string> single_precision_warnings(const FlowCase& flow) {
  std::vector<std::string> warnings;
  if (!flow.single_precision) return warnings;
  if (const GivenField field = given_velocity(flow); field.offset() > offset_to_warn_of) {
    warnings.push_back(fmt::format("{}. Subtract the mean velocity, which flow.frame_velocity does not, {}.",
                                   describe_offset(field, "the velocity"), or_use_double));
  } else {
    warn_of_faint_disturbance(field, speed_scale(flow), "the velocity of [initial]", flow.initial.noise.value_or(0),
                              warnings);
  }
  for (std::size_t n = 0; n < flow.scalars.size(); ++n) {
    const std::string key = "scalar." + flow.scalars[n].name;
    if (const GivenField field = given_scalar(flow, n); field.offset() > offset_to_warn_of) {
      warnings.push_back(complain_of_offset(field, key) + ".");
    } else {
      warn_of_faint_disturbance(field, field.size, key + ".initial", flow.initial.scalars[n].noise.value_or(0),
                                warnings);
    }
  }
  for (int n = 0; n < 3; ++n) {
    const Axis& axis = flow.grid.axis(n);
    const double share = axis.narrowest() / axis.length();
    if (share * tolerable_round_off >= single_round_off || (n < 2 && axis.is_even())) continue;
    warnings.push_back(fmt::format(
        "the thinnest cell is {:.1g} of the domain's side along {}, so single precision may lose the differences "
        "across it. Stretch that axis less, {}.",
        share, "xyz"[n], or_use_double));
  }
  warn_of_short_steps(flow, warnings);
  return warnings;
}

double single_precision_rest_speed(const FlowCase& flow) { return 100 * single_round_off * speed_scale(flow); }

}  // namespace a2::flow
