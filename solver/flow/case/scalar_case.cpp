#include "solver/flow/case/scalar_case.hpp"

#include <fmt/core.h>

#include <regex>

#include "solver/flow/case/boundary_case.hpp"

namespace a2::flow {
namespace {

/// Refuses a name that could make two arrays, columns or results the same, since it goes into the names of all those.
void check_name(io::CaseFile& file, const std::string& key, const std::string& name) {
  const std::regex taken("[uvwpq]|[xyz]|[uvwp][uvwp]|step|time|velocity|pressure|vorticity");
  if (std::regex_match(name, taken)) file.complain(key, "the output uses this name for something else");
  if (name.find('_') != std::string::npos) file.complain(key, "a scalar's name has letters and digits only");
}

/// Reads a Dirichlet (`value`) or Neumann (`flux`) condition. Either is 0 by default: the value on an inflow, and the
/// flux elsewhere.
ScalarCondition read_condition(io::CaseFile& file, const std::string& key, const FlowModel& model, double diffusivity,
                               const Face& face) {
  if (!file.has(key)) return {.is_flux = face.type != FaceType::inflow, .given = {}};
  if (face.type == FaceType::periodic || face.type == FaceType::outflow) {
    file.complain(key, face.type == FaceType::periodic ? "a periodic face takes no condition"
                                                       : "an outflow carries scalars out, and takes no condition");
  }
  ScalarCondition condition = read_value_or_flux(file, key, diffusivity, face.is_open());
  if (!condition.is_flux && face.type == FaceType::wall && model.models_walls()) {
    file.complain(key + ".value",
                  "les.wall_model models the stress alone, so the flux would be far too low. Give a flux");
  }
  return condition;
}

void read_mean_gradient(io::CaseFile& file, const std::string& key, const Grid& grid, ScalarModel& scalar) {
  const Xyz gradient = file.numbers(key, io::any_number, Xyz{});
  file.settings().imply(key, "[0.0, 0.0, 0.0]");
  scalar.mean_gradient = {gradient[0], gradient[1], gradient[2]};
  for (int axis = 0; axis < 3; ++axis) {
    if (gradient[axis] != 0 && !grid.axis(axis).periodic()) {
      file.complain(key,
                    fmt::format("must lie along periodic axes. Along {}, give it by the initial and boundary values",
                                "xyz"[axis]));
    }
  }
  // Only then does a hydrostatic pressure balance the buoyancy of G . x, which is not periodic.
  const double if_parallel = std::sqrt(squared_norm(scalar.buoyancy) * squared_norm(scalar.mean_gradient));
  if (std::abs(scalar.stratification()) < (1 - 1e-12) * if_parallel)
    file.complain(key, "must be parallel to the scalar's buoyancy, or no pressure could balance its weight");
}

ScalarModel read_scalar(io::CaseFile& file, const std::string& name, const FlowModel& model) {
  const std::string key = "scalar." + name;
  check_name(file, key, name);
  ScalarModel scalar{name, file.number(key + ".diffusivity", io::non_negative),
                     spatial_function_of(file.field(key + ".initial"), key + ".initial"),
                     spatial_function_of(file.unsteady_field(key + ".source"), key + ".source")};
  const auto [along_x, along_y, along_z] = file.numbers(key + ".buoyancy", io::any_number, Xyz{});
  scalar.buoyancy = {along_x, along_y, along_z};
  read_mean_gradient(file, key + ".mean_gradient", model.grid, scalar);
  scalar.is_inherited = (file.has("initial.from") || file.has("initial.file")) && !file.has(key + ".initial");
  for (int axis = 0; axis < 3; ++axis) {
    const std::string of_both = key + '.' + "xyz"[axis];
    if (file.has(of_both + "_low") && file.has(of_both + "_high") && file.has(of_both))
      file.complain(of_both, "has no face left to apply to, since both have conditions of their own");
    if (scalar.diffusivity == 0 && std::ranges::none_of(model.faces[axis], &Face::is_open))
      file.settings().disregard(of_both + ".value");
    for (const int side : {0, 1}) {
      if (scalar.diffusivity == 0 && !model.faces[axis][side].is_open())  // Stored runs may have these, to no effect.
        file.settings().disregard(key + '.' + face_name(axis, side) + ".value");
      scalar.conditions[axis][side] =
          read_condition(file, key_of_face(file, key, axis, side), model, scalar.diffusivity, model.faces[axis][side]);
    }
  }
  return scalar;
}

}  // namespace

ScalarCondition read_value_or_flux(io::CaseFile& file, const std::string& key, double diffusivity, bool is_open) {
  const bool has_flux = file.has(key + ".flux");
  const bool has_value = file.has(key + ".value");
  if (has_flux == has_value) {
    file.complain(key, "must be { value = ... } or { flux = ... }");
    return {};
  }
  const std::string given = key + (has_flux ? ".flux" : ".value");
  ScalarCondition condition{has_flux, spatial_function_of(file.unsteady_field(given), given)};
  if (has_flux && diffusivity == 0 && !condition.given.is_zero()) file.complain(given, "needs a diffusivity above 0");
  if (has_value && diffusivity == 0 && !is_open)
    file.complain(given, "needs a diffusivity above 0, since no fluid crosses this face");
  return condition;
}

std::vector<ScalarModel> read_scalars(io::CaseFile& file, const FlowModel& model) {
  std::vector<ScalarModel> scalars;
  for (const std::string& name : file.names_in("scalar")) scalars.push_back(read_scalar(file, name, model));
  return scalars;
}

}  // namespace a2::flow
