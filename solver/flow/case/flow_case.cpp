#include "solver/flow/case/flow_case.hpp"

#include <fmt/core.h>

#include "kernels/flow/terms/coriolis.hpp"
#include "kernels/flow/terms/term.hpp"
#include "solver/flow/case/boundary_case.hpp"
#include "solver/flow/case/grid_case.hpp"
#include "solver/flow/case/initial_case.hpp"
#include "solver/flow/case/isotropic_case.hpp"
#include "solver/flow/case/scalar_case.hpp"
#include "solver/flow/case/single_precision.hpp"
#include "solver/flow/solids/case/solid_case.hpp"
#include "solver/flow/stepping/decomposition.hpp"
#include "solver/flow/unsteady/unsteady_case.hpp"
#include "solver/method/idle_key.hpp"

namespace a2::flow {
namespace {

constexpr double default_eddy_prandtl = 0.6;

/// A vector field's uniform components, with 0 for those that vary.
Vector uniform_part(const std::array<SpatialFunction, 3>& field) {
  const auto part = [&](int n) { return field[n].is_uniform() ? field[n].at({}) : 0; };
  return {part(0), part(1), part(2)};
}

FlowModel read_domain(io::CaseFile& file) {
  const GridCase grid(file);
  const PerFace<Face> faces = read_faces(file);
  const auto is_periodic = [&](int axis) { return faces[axis][0].type == FaceType::periodic; };
  return {.grid = grid.grid({is_periodic(0), is_periodic(1), is_periodic(2)}), .faces = faces};
}

void read_physics(io::CaseFile& file, FlowModel& model) {
  Physics& physics = model.physics;
  physics.viscosity = file.number("flow.viscosity", io::non_negative);
  physics.holds_bulk_velocity = file.has("flow.bulk_velocity");
  if (physics.holds_bulk_velocity) physics.bulk_velocity = file.number("flow.bulk_velocity", io::any_number);
  std::array<SpatialFunction, 3> force = read_vector_field(file, "flow.body_force");
  physics.body_force = uniform_part(force);
  std::ranges::replace_if(force, &SpatialFunction::is_uniform, SpatialFunction{});
  if (!std::ranges::all_of(force, &SpatialFunction::is_zero)) model.varying_force = force;
  physics.frame_velocity = file.number("flow.frame_velocity", io::any_number, 0);
  const auto [about_x, about_y, about_z] = file.numbers("flow.rotation", io::any_number, Xyz{});
  file.settings().imply("flow.rotation", "[0.0, 0.0, 0.0]");
  model.term_parameters.set(Rotation{{about_x, about_y, about_z}});
  physics.low_wall_velocity = uniform_part(model.faces[2][0].velocity);
  physics.high_wall_velocity = uniform_part(model.faces[2][1].velocity);
  const bool pushes_evenly = force[0].in_time && force[0].varies_along == std::array<bool, 3>{};
  if (physics.holds_bulk_velocity && (physics.body_force.u != 0 || pushes_evenly)) {
    file.complain("flow.body_force", "flow.bulk_velocity already drives the flow along x; give one or the other");
  }
  if (physics.holds_bulk_velocity && !model.grid.x.periodic())
    file.complain("flow.bulk_velocity", "needs a periodic x. Otherwise the x faces set the flow rate");
}

/// Refuses a moving frame if anything that the case gives varies along x: it is tabulated on the grid, and would drift.
void check_frame(io::CaseFile& file, const FlowModel& model) {
  if (model.physics.frame_velocity == 0) return;
  if (!model.grid.x.is_even())
    file.complain("flow.frame_velocity", "a stretched x would drift with the grid; give one or the other");
  bool varies = !model.grid.x.periodic();
  const auto look_at = [&](const SpatialFunction& given) { varies = varies || given.varies_along[0]; };
  for (const ActiveTerm& term : terms_of(model)) varies = varies || term.varies_along[0];
  for (const ScalarModel& scalar : model.scalars) look_at(scalar.source);
  for (int axis = 1; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      std::ranges::for_each(model.faces[axis][side].velocity, look_at);
      for (const ScalarModel& scalar : model.scalars) look_at(scalar.conditions[axis][side].given);
    }
  }
  if (varies) {
    file.complain(
        "flow.frame_velocity",
        "the grid can drift only along a periodic x on which no boundary value, force, source or solid depends");
  }
}

/// Several outflows share the flow by having one mean pressure, which a stream in geostrophic balance cannot have.
void check_outflows(io::CaseFile& file, const FlowModel& model) {
  if (model.outflows() < 2 || is_zero(model.term_parameters.get<Rotation>().omega)) return;
  file.complain("flow.rotation",
                "cannot be combined with several outflows. They open onto still fluid at one pressure, so the "
                "Coriolis force would drive a false flow between them. Make all but one a wall or free-slip");
}

void refuse_moving_walls(io::CaseFile& file, const FlowModel& model) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const Face& face = model.faces[axis][side];
      if (face.type != FaceType::wall) continue;
      method::refuse_if_idle(file, "boundary." + face_name(axis, side) + ".velocity", !face.is_at_rest(),
                             "a wall drags no fluid without a flow.viscosity above 0");
    }
  }
}

void check_wall_model(io::CaseFile& file, const FlowModel& model) {
  const char* const key = "les.wall_model";
  if (model.physics.viscosity == 0) file.complain(key, "needs a flow.viscosity above 0");
  if (model.area_of(FaceType::wall) == 0) file.complain(key, "the case has no wall");
  for (int axis = 0; axis < 3; ++axis) {
    for (const Face& face : model.faces[axis]) {
      if (face.type != FaceType::wall) continue;
      if (!face.has_uniform_velocity())
        file.complain(key, "a modelled wall must move steadily and as a whole, with no x, y, z or t in its velocity");
      if (model.grid.axis(axis).cells() < 2 * model.les->matching_cell)
        file.complain(key, fmt::format("needs at least {} cells along {}", 2 * model.les->matching_cell, "xyz"[axis]));
    }
  }
}

std::optional<LesModel> read_les(io::CaseFile& file) {
  if (!file.has_section("les")) return std::nullopt;
  const bool is_wale = file.choice("les.model", {"vreman", "wale"}, "vreman") == "wale";
  LesModel les{is_wale ? LesModel::Kind::wale : LesModel::Kind::vreman,
               file.number("les.constant", io::non_negative, is_wale ? 0.5 : 0.07),
               file.number("les.prandtl", io::positive, default_eddy_prandtl), 0};
  const char* const matching_cell = "les.matching_cell";
  if (file.choice("les.wall_model", {"none", "equilibrium"}, "none") != "none") {
    les.matching_cell = static_cast<int>(file.integer(matching_cell, {.least = 1, .most = thinnest_slab}, 3));
  } else if (file.has(matching_cell)) {
    file.complain(matching_cell, "only les.wall_model has one");
  }
  return les;
}

std::optional<Cut> read_cut(io::CaseFile& file) {
  const std::string axis = file.choice("domain.cut", {"auto", "x", "z"}, "auto");
  file.settings().imply("domain.cut", io::toml_text("auto"));
  if (axis == "auto") return std::nullopt;
  return axis == "x" ? Cut::x : Cut::z;
}

Stepping read_stepping(io::CaseFile& file, double end_time) {
  Stepping stepping{.end_time = end_time};
  if (file.has("time.dt")) stepping.fixed_dt = file.number("time.dt", io::positive);
  stepping.cfl = file.number("time.cfl", io::positive, stepping.cfl);
  if (stepping.fixed_dt > 0) {
    method::refuse_if_idle(file, "time.cfl", stepping.cfl != Stepping().cfl,
                           "time.dt fixes the step; give one or the other");
  }
  return stepping;
}

}  // namespace

FlowCase read_flow_case(io::CaseFile& file, double end_time) {
  FlowModel model = read_domain(file);
  read_physics(file, model);
  read_forcing(file, model);
  model.single_precision = file.choice("flow.precision", {"double", "single"}, "double") == "single";
  file.settings().imply("flow.precision", io::toml_text("double"));
  model.les = read_les(file);
  model.scalars = read_scalars(file, model);
  model.implicit_z = file.flag("time.implicit_z", false);
  file.settings().imply("time.implicit_z", "false");
  if (model.les && model.scalars.empty())
    method::refuse_if_idle(file, "les.prandtl", model.les->prandtl != default_eddy_prandtl, "the case has no scalar");
  if (model.physics.viscosity == 0 && file.is_sound()) refuse_moving_walls(file, model);
  read_solids(file, model);
  set_time_span(file, model, end_time);
  read_precursor(file, model);
  check_far_fields(file, model);
  check_frame(file, model);
  check_outflows(file, model);
  if (file.is_sound() && model.models_walls()) check_wall_model(file, model);
  if (file.is_sound()) balance_inflow(file, model);

  FlowCase flow{model, read_stepping(file, end_time), read_initial_field(file, model), read_cut(file)};
  if (flow.single_precision && file.is_sound()) check_single_precision(file, flow);
  return flow;
}

}  // namespace a2::flow
