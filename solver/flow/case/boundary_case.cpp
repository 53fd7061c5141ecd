#include "solver/flow/case/boundary_case.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.hpp"
#include "kernels/flow/unsteady/given_values.hpp"

namespace a2::flow {
namespace {

/// A face as the case gives it: with the text of its velocity, and what it inherits from the key for both faces.
struct WrittenFace : Face {
  std::string velocity_text = "[0.0, 0.0, 0.0]";
  bool inherits_type = false;
  bool inherits_velocity = false;
  bool has_precursor = false;
};

FaceType read_face_type(io::CaseFile& file, const std::string& key, const Face& inherited) {
  std::vector<std::string> names(face_types.size());
  std::ranges::transform(face_types, names.begin(), &FaceTraits::name);
  const std::string name = file.choice(key, names, inherited.type_name());
  return std::ranges::find(face_types, name, &FaceTraits::name)->type;
}

/// Reads a face, which is a type or a table with a type and a velocity. What it leaves out is `inherited`.
WrittenFace read_face(io::CaseFile& file, const std::string& key, int axis, const WrittenFace& inherited) {
  const bool is_table = file.has_table(key);
  const FaceType type = read_face_type(file, is_table ? key + ".type" : key, inherited);
  WrittenFace face = type == inherited.type ? inherited : WrittenFace{{type}};
  face.inherits_type = !file.has(is_table ? key + ".type" : key);
  face.inherits_velocity = type == inherited.type;
  if (const std::string velocity = key + ".velocity"; is_table && file.has(velocity)) {
    face.inherits_velocity = false;
    face.velocity = read_vector_field(file, velocity);
    face.velocity_text = file.settings().value_of(velocity);
    if (!face.has_velocity()) file.complain(velocity, "only a wall or an inflow has a velocity");
    if (face.has_velocity() && !face.is_open() && !face.velocity[axis].is_zero()) {
      file.complain(velocity,
                    fmt::format("a wall moves in its own plane, so the {} component must be 0. For blowing or "
                                "suction, use an inflow",
                                "xyz"[axis]));
    }
  }
  if (const std::string from = key + ".from"; is_table && file.has(from)) {
    if (key != "boundary.x_low") file.complain(from, "only boundary.x_low can take its flow from a precursor");
    if (type != FaceType::inflow) file.complain(from, "needs type = \"inflow\"");
    if (file.has(key + ".velocity")) file.complain(from, "already sets the velocity; give one or the other");
    face.has_precursor = true;
    face.inherits_velocity = false;
  }
  file.settings().erase(key);
  return face;
}

std::array<Face, 2> read_axis(io::CaseFile& file, int axis) {
  const std::string key_of_both = fmt::format("boundary.{}", "xyz"[axis]);
  const WrittenFace both = read_face(file, key_of_both, axis, {});
  std::array<Face, 2> faces;
  bool needs_type = both.type == FaceType::periodic;
  bool needs_velocity = false;
  for (const int side : {0, 1}) {
    const std::string key = "boundary." + face_name(axis, side);
    const WrittenFace face = read_face(file, key, axis, both);
    faces[side] = {face.type, face.velocity};
    needs_type = needs_type || face.inherits_type;
    needs_velocity = needs_velocity || face.inherits_velocity;
    if (face.type == FaceType::inflow && face.is_at_rest() && !face.has_precursor && file.is_sound())
      file.complain(key_of_face(file, "boundary", axis, side), "an inflow needs a velocity");

    // One spelling for each face, so that cases which mean the same compare equal.
    const bool is_for_both = axis < 2 && face.type == FaceType::periodic;
    file.settings().set(is_for_both ? key_of_both : key + ".type", io::toml_text(face.type_name()));
    if (face.has_velocity() && !face.has_precursor) file.settings().set(key + ".velocity", face.velocity_text);
  }
  if (!needs_velocity && !both.is_at_rest()) {
    file.complain(key_of_both + ".velocity", "has no face left to apply to, since both have their own");
  } else if (!needs_type && !needs_velocity) {
    file.complain(key_of_both, "has no face left to apply to, since both have types of their own");
  }
  if ((faces[0].type == FaceType::periodic) != (faces[1].type == FaceType::periodic) && file.is_sound()) {
    file.complain("boundary." + face_name(axis, file.has("boundary." + face_name(axis, 1)) ? 1 : 0),
                  fmt::format("one {} face is periodic and the other is not, so what leaves by one could not return "
                              "by the other. Give both faces a type",
                              "xyz"[axis]));
  }
  return faces;
}

struct VolumeFlux {
  long double net = 0;    ///< Into the domain.
  long double gross = 0;  ///< The sum of the magnitudes, which sets the scale of round-off.
};

/// Adds an inflow's volume flux at the run's scattered time `instant`, summed over its cells as the solver will see it.
void add_inflow(const FlowModel& model, int axis, int side, int instant, VolumeFlux& flux) {
  const Grid& grid = model.grid;
  const Lattice lattice = lattice_on_face(grid, axis, grid.whole(), axis, side);
  const auto width = [&](int along, std::size_t n) {
    return along == axis ? 1 : grid.axis(along).width(static_cast<Index>(n));
  };
  const std::vector<double>& openings = model.openings[axis][side];
  for (std::size_t k = 0, n = 0; k < lattice[2].size(); ++k) {
    for (std::size_t j = 0; j < lattice[1].size(); ++j) {
      for (std::size_t i = 0; i < lattice[0].size(); ++i, ++n) {
        const double through =
            (openings.empty() ? 1 : openings[n]) *
            model.faces[axis][side].velocity[axis].sample({lattice[0][i], lattice[1][j], lattice[2][k]}, instant) *
            width(0, i) * width(1, j) * width(2, k);
        flux.net += side == 0 ? through : -through;
        flux.gross += std::abs(through);
      }
    }
  }
}

/// The flux of all inflows with the greatest net, the greatest gross, and the net of greatest magnitude.
struct InflowExtremes {
  double net = -HUGE_VAL;
  double gross = 0;
  double imbalance = 0;
  double time_of_imbalance = 0;
};

/// Samples the inflows: once if they are steady, and otherwise as often as a second or so allows.
InflowExtremes sample_inflows(const FlowModel& model, double cells) {
  const bool changes = has_unsteady_inflow(model) && model.time_span > 0 && !model.precursor;
  const int instants = changes ? static_cast<int>(std::clamp(1e6 / cells, 4.0, 200.0)) : 1;
  InflowExtremes extremes;
  for (int n = 0; n < instants; ++n) {
    const int instant = std::max(0, 2 * n - 1);
    VolumeFlux flux;
    for (int face = 0; face < 6; ++face) {
      if (model.faces[face / 2][face % 2].type == FaceType::inflow)
        add_inflow(model, face / 2, face % 2, instant, flux);
    }
    const auto net = static_cast<double>(flux.net);
    extremes.net = std::max(extremes.net, net);
    extremes.gross = std::max(extremes.gross, static_cast<double>(flux.gross));
    if (std::abs(net) <= std::abs(extremes.imbalance)) continue;
    extremes.imbalance = net;
    extremes.time_of_imbalance = scattered_time(model.time_span, instant);
  }
  return extremes;
}

/// Whether an inflow brings a stream along a face, at a fair share of that inflow's greatest speed. Beside a slower one
/// nothing stops a jet from turning aside and leaving through a far field.
bool has_stream_along(const FlowModel& model, int axis, int side) {
  constexpr double least_share = 0.2;
  const Axis& across = model.grid.axis(axis);
  for (int face = 0; face < 6; ++face) {
    const Face& inflow = model.faces[face / 2][face % 2];
    if (inflow.type != FaceType::inflow || face / 2 == axis) continue;
    Lattice lattice = lattice_on_face(model.grid, at_centres, model.grid.whole(), face / 2, face % 2);
    const auto speed = [&] { return estimate_extremes(inflow.velocity[face / 2], lattice).farthest_from(0); };
    const double greatest = speed();
    lattice[axis].assign(1, across.centre(side == 0 ? 0 : across.cells() - 1));
    if (speed() >= least_share * greatest) return true;
  }
  return false;
}

}  // namespace

SpatialFunction spatial_function_of(const io::FieldExpression& expression, const std::string& key) {
  const auto at = [=](const Xyz& place) {
    const double value = expression(place[0], place[1], place[2]);
    if (std::isfinite(value)) return value;
    throw InputError(
        fmt::format("{}: is not finite at x = {:g}, y = {:g}, z = {:g}", key, place[0], place[1], place[2]));
  };
  if (!expression.uses_time()) return {at, expression.variables_used()};
  const auto at_time = [=](const Xyz& place, double time) {
    const double value = expression(place[0], place[1], place[2], time);
    if (std::isfinite(value)) return value;
    throw InputError(fmt::format("{}: is not finite at x = {:g}, y = {:g}, z = {:g} and t = {:g}", key, place[0],
                                 place[1], place[2], time));
  };
  return {[=](const Xyz& place) { return at_time(place, 0); }, expression.variables_used(),
          TimeDependence{at_time, expression.program_in_time(), key}};
}

std::array<SpatialFunction, 3> read_vector_field(io::CaseFile& file, const std::string& key) {
  const std::array<io::FieldExpression, 3> parts = file.fields(key);
  return {spatial_function_of(parts[0], key), spatial_function_of(parts[1], key), spatial_function_of(parts[2], key)};
}

std::string key_of_face(io::CaseFile& file, const std::string& section, int axis, int side) {
  const std::string own = section + "." + face_name(axis, side);
  return file.has(own) ? own : fmt::format("{}.{}", section, "xyz"[axis]);
}

PerFace<Face> read_faces(io::CaseFile& file) { return {read_axis(file, 0), read_axis(file, 1), read_axis(file, 2)}; }

void balance_inflow(io::CaseFile& file, FlowModel& model) {
  constexpr double most_cells = 1e8;
  std::string inflow;
  std::string outflow;
  double cells = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      const FaceType type = model.faces[axis][side].type;
      if (type == FaceType::outflow) outflow = key_of_face(file, "boundary", axis, side);
      if (type != FaceType::inflow) continue;
      if (inflow.empty()) inflow = key_of_face(file, "boundary", axis, side);
      const double on_face = 1.0 * model.grid.axis((axis + 1) % 3).cells() * model.grid.axis((axis + 2) % 3).cells();
      if (on_face > most_cells)
        return file.complain("domain.cells", fmt::format("an inflow may have at most {:g} cells", most_cells));
      cells += on_face;
    }
  }
  const InflowExtremes flux = sample_inflows(model, cells);
  model.net_inflow = flux.net;
  model.gross_inflow = flux.gross;
  const bool is_steady = !has_unsteady_inflow(model);
  const double round_off = (is_steady ? 1e-13 : 1e-9) * flux.gross;  // A late time has lost digits of its phase.
  if (const bool enters = flux.imbalance > 0; outflow.empty() && std::abs(flux.imbalance) > round_off) {
    file.complain(
        inflow, fmt::format("a net volume of {:.6g} {} in unit time{}, and incompressible fluid has no way {}. {}",
                            std::abs(flux.imbalance), enters ? "enters" : "leaves",
                            is_steady ? "" : fmt::format(" at t = {:g}", flux.time_of_imbalance), enters ? "out" : "in",
                            enters || !is_steady ? "Make another face an outflow" : "Check the velocity's sign"));
  }
  // An inflow that changes may be still throughout a short run, or in all samples of a long one.
  const bool brings_nothing = is_steady ? flux.net <= round_off : flux.net < -round_off && model.time_span > 0;
  if (!outflow.empty() && brings_nothing) {
    file.complain(outflow,
                  fmt::format("an outflow carries off what the inflows bring, and that is {:.6g} in unit time. "
                              "Give another face an inflow that points into the domain",
                              model.net_inflow));
  }
}

void check_far_fields(io::CaseFile& file, const FlowModel& model) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (model.faces[axis][side].type != FaceType::far_field) continue;
      const std::string key = key_of_face(file, "boundary", axis, side);
      if (model.outflows() != 1 || model.faces[axis][1 - side].type == FaceType::outflow)
        file.complain(key, "a far field lies beside a stream, so the case needs just one outflow, on another axis");
      if (side == 1 && model.faces[axis][0].type == FaceType::far_field) {
        file.complain(key,
                      "nothing would limit a stream that enters by one far field and leaves by the opposite one. "
                      "Make one of them free-slip, far from the layer or the wake");
      }
      if (model.grid.axis(axis).cells() < 2) file.complain(key, "a far field needs two cells along its axis");
      if (file.is_sound() && !has_stream_along(model, axis, side)) {
        file.complain(key,
                      "a far field needs a stream beside it, with at least a fifth of its inflow's greatest speed. "
                      "For still surroundings, make this face an outflow too");
      }
    }
  }
}

}  // namespace a2::flow
