#include "solver/flow/flow_case.hpp"

#include <fmt/format.h>

namespace a2 {
namespace {

struct Face {
  std::string type = "periodic";
  std::array<double, 3> velocity{};

  bool is_wall() const { return type == "wall"; }
};

Vector as_vector(const std::array<double, 3>& values) { return {values[0], values[1], values[2]}; }

/// A face is a type, or a table with a type and a velocity. What it leaves out is `inherited`.
Face read_face(CaseFile& file, const std::string& key, const Face& inherited) {
  const bool is_table = file.has_table(key);
  Face face{file.choice(is_table ? key + ".type" : key, {"periodic", "wall"}, inherited.type)};
  if (face.is_wall()) face.velocity = inherited.velocity;
  if (const std::string velocity = key + ".velocity"; is_table && file.has(velocity)) {
    face.velocity = file.numbers(velocity, any_number);
    if (!face.is_wall()) file.complain(velocity, "only a wall has a velocity");
    if (face.velocity[2] != 0) file.complain(velocity, "a wall moves in its own plane, so the z component must be 0");
  }
  file.settings().erase(key);
  return face;
}

std::pair<Face, Face> read_boundaries(CaseFile& file) {
  file.choice("boundary.x", {"periodic"}, "periodic");
  file.choice("boundary.y", {"periodic"}, "periodic");
  const Face both = read_face(file, "boundary.z", {});
  const auto read_and_record = [&](const std::string& key) {
    Face face = read_face(file, key, both);
    // One spelling for each face, so that cases which mean the same compare equal.
    file.settings().set(key + ".type", toml_text(face.type));
    if (face.is_wall()) {
      file.settings().set(key + ".velocity",
                          fmt::format("[{}, {}, 0.0]", toml_text(face.velocity[0]), toml_text(face.velocity[1])));
    }
    return face;
  };
  const Face low = read_and_record("boundary.z_low");
  const Face high = read_and_record("boundary.z_high");
  if (low.type != high.type && file.is_sound()) {
    file.complain(file.has("boundary.z_high") ? "boundary.z_high" : "boundary.z_low",
                  "one z face is periodic and the other a wall; both must be the same");
  }
  return {low, high};
}

Physics read_physics(CaseFile& file, const Face& low, const Face& high) {
  Physics physics;
  physics.viscosity = file.number("flow.viscosity", non_negative);
  physics.holds_bulk_velocity = file.has("flow.bulk_velocity");
  if (physics.holds_bulk_velocity) physics.bulk_velocity = file.number("flow.bulk_velocity", any_number);
  physics.body_force = as_vector(file.numbers("flow.body_force", any_number, std::array{0.0, 0.0, 0.0}));
  physics.frame_velocity = file.number("flow.frame_velocity", any_number, 0);
  physics.low_wall_velocity = as_vector(low.velocity);
  physics.high_wall_velocity = as_vector(high.velocity);
  if (physics.holds_bulk_velocity && physics.body_force.u != 0) {
    file.complain("flow.body_force", "flow.bulk_velocity already drives the flow along x; give one or the other");
  }
  return physics;
}

InitialField read_initial_field(CaseFile& file, const Physics& physics, bool has_walls) {
  InitialField initial;
  if (file.has("initial.from")) {
    initial.earlier_run = file.path("initial.from");
    for (const char* key : {"initial.u", "initial.v", "initial.w", "initial.preset", "initial.seed"}) {
      if (file.has(key)) file.complain(key, "initial.from already sets the velocity; give one or the other");
    }
    return initial;
  }
  if (!file.has("initial.preset")) {
    initial.expressions = {file.field("initial.u"), file.field("initial.v"), file.field("initial.w")};
    if (file.has("initial.seed")) file.complain("initial.seed", "only initial.preset takes a seed");
    return initial;
  }
  file.choice("initial.preset", {"turbulent-channel"});
  initial.seed = file.integer("initial.seed", non_negative, initial.seed);
  for (const char* key : {"initial.u", "initial.v", "initial.w"}) {
    if (file.has(key)) file.complain(key, "initial.preset already sets the velocity; give one or the other");
  }
  const bool is_driven =
      physics.holds_bulk_velocity ? physics.bulk_velocity != 0 : physics.body_force.u != 0 && physics.viscosity > 0;
  if (file.is_sound() && !(has_walls && is_driven)) {
    file.complain("initial.preset", "needs walls in z, and flow.bulk_velocity or a flow.body_force along x");
  }
  return initial;
}

Stepping read_stepping(CaseFile& file, double end_time) {
  Stepping stepping{.end_time = end_time};
  if (file.has("time.dt")) stepping.fixed_dt = file.number("time.dt", positive);
  stepping.cfl = file.number("time.cfl", positive, stepping.cfl);
  return stepping;
}

std::optional<Averaging> read_averaging(CaseFile& file, bool has_friction) {
  bool is_asked_for = false;
  for (const char* key : {"statistics.start", "statistics.every", "statistics.until", "statistics.precision"})
    is_asked_for = file.has(key) || is_asked_for;
  if (!is_asked_for) return std::nullopt;
  std::vector<std::string> results{"bulk_velocity", "kinetic_energy"};
  if (has_friction)
    results.insert(results.end(), {"re_tau", "centreline_u_plus", "peak_u_rms_plus", "friction_velocity"});
  return Averaging::read(file, 10, results);
}

}  // namespace

FlowCase read_flow_case(CaseFile& file, double end_time) {
  const std::array size = file.numbers("domain.size", positive);
  const std::array cells = file.integers("domain.cells", {.least = 1, .most = 1e7});
  const double stretch = file.number("domain.stretch", {.least = 0, .most = 10}, 0);
  const auto [low, high] = read_boundaries(file);
  const Physics physics = read_physics(file, low, high);
  const auto count = [&](int axis) { return std::max(1, static_cast<int>(cells[axis])); };
  return {{Axis(count(0), size[0]), Axis(count(1), size[1]), Axis(count(2), size[2], !low.is_wall(), stretch)},
          physics,
          read_stepping(file, end_time),
          read_initial_field(file, physics, low.is_wall()),
          read_averaging(file, low.is_wall() && physics.viscosity > 0)};
}

}  // namespace a2
