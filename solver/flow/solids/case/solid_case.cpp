#include "solver/flow/solids/case/solid_case.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "base/errors.hpp"
#include "io/files/files.hpp"
#include "kernels/flow/solids/geometry/immersed_grid.hpp"
#include "kernels/flow/terms/isotropic_forcing.hpp"
#include "solver/flow/case/boundary_case.hpp"
#include "solver/flow/case/scalar_case.hpp"
#include "solver/flow/solids/case/expression_shape.hpp"
#include "solver/flow/solids/case/mesh_shape.hpp"
#include "solver/flow/solids/case/open_faces.hpp"
#include "solver/flow/solids/case/pipe.hpp"

namespace a2::flow {
namespace {

constexpr std::size_t most_solids = 10'000;
constexpr std::array keys_of_placement{".scale", ".rotate", ".translate"};

MeshPlacement read_placement(io::CaseFile& file, const std::string& entry) {
  MeshPlacement placement;
  if (const std::string key = entry + ".scale"; file.has_list(key)) {
    placement.scale = file.numbers(key, io::any_number);
    if (std::ranges::count(placement.scale, 0.0) > 0) file.complain(key, "cannot have a factor of 0");
  } else {
    placement.scale.fill(file.number(key, io::positive, 1));
  }
  placement.degrees = file.numbers(entry + ".rotate", io::any_number, Xyz{});
  placement.shift = file.numbers(entry + ".translate", io::any_number, Xyz{});
  return placement;
}

void read_shape(io::CaseFile& file, const Grid& grid, SolidModel& solid) {
  const std::string inside = solid.key + ".inside";
  const std::string mesh = solid.key + ".file";
  const bool has_inside = file.has(inside);
  if (file.has(mesh) == has_inside) file.complain(solid.key, "needs just one of inside and file, to give its shape");
  if (has_inside) {
    for (const char* key : keys_of_placement) {
      if (file.has(solid.key + key)) file.complain(solid.key + key, "places only a file. Write it into the expression");
    }
    const io::FieldExpression expression = file.field(inside);
    if (file.is_sound()) shape_from_expression(expression, inside, grid, solid);
    return;
  }
  const MeshPlacement placement = read_placement(file, solid.key);
  if (file.has(mesh)) solid.file = file.path(mesh);
  if (!file.is_sound()) return;
  try {
    shape_from_mesh(io::read_stl(solid.file), placement, grid, solid);
    solid.checksum = io::checksum_of_file(solid.file);
  } catch (const InputError& error) {
    file.complain(mesh, error.what());
  }
}

void read_scalars_on(io::CaseFile& file, const std::string& entry, FlowModel& model) {
  for (ScalarModel& scalar : model.scalars) {
    const std::string key = entry + ".scalar." + scalar.name;
    scalar.on_solids.push_back(file.has(key) ? read_value_or_flux(file, key, scalar.diffusivity, false)
                                             : ScalarCondition{});
  }
}

SolidModel read_solid(io::CaseFile& file, const std::string& entry, FlowModel& model) {
  SolidModel solid;
  solid.key = entry;
  solid.name = file.text(entry + ".name", fmt::format("solid{}", model.solids.size() + 1));
  if (!std::regex_match(solid.name.substr(0, 33), std::regex("[A-Za-z][A-Za-z0-9_-]{0,31}")))
    file.complain(entry + ".name", "must be a letter, then up to 31 letters, digits, underscores or hyphens");
  read_shape(file, model.grid, solid);
  solid.velocity = read_vector_field(file, entry + ".velocity");
  if (const std::string key = entry + ".centre"; file.has(key)) solid.centre = file.numbers(key, io::any_number);
  if (const std::string key = entry + ".length"; file.has(key)) solid.length = file.number(key, io::positive);
  read_scalars_on(file, entry, model);
  return solid;
}

void refuse_combinations(io::CaseFile& file, const FlowModel& model) {
  if (model.physics.viscosity == 0) file.complain("flow.viscosity", "must be above 0 for no slip on a solid");
  if (model.outflows() > 1) {
    file.complain("solid",
                  "cannot be combined with several outflows, whose shares of the flow assume an empty box. "
                  "Make all but one a wall or free-slip");
  }
  if (IsotropicForcing<double>::needs(model))
    file.complain("forcing", "cannot be combined with solids, in which it would put some of its power");
  if (std::ranges::count(model.scalars, "solid", &ScalarModel::name) > 0)
    file.complain("scalar.solid", "the output uses this name for the solids");
  std::size_t images = 0;
  for (const SolidModel& solid : model.solids) images += solid.images.size();
  if (images > most_solid_images)
    file.complain("solid", fmt::format("the solids and their periodic images may number up to {}", most_solid_images));
}

bool is_in_any(const FlowModel& model, const Xyz& place) {
  return std::ranges::any_of(model.solids, [&](const SolidModel& solid) {
    return std::ranges::any_of(solid.images, [&](const Xyz& shift) {
      return solid.shape->contains_point({place[0] - shift[0], place[1] - shift[1], place[2] - shift[2]});
    });
  });
}

SolidShares estimate_shares(const FlowModel& model) {
  const Lattice lattice = lattice_of(model.grid, at_centres, model.grid.whole());
  const int samples = static_cast<int>(std::clamp<std::size_t>(200'000 / model.solids.size(), 2000, 20'000));
  SolidShares shares;
  for (int n = 0; n < samples; ++n) {
    const std::array<Index, 3> cell = scattered_place(lattice, n);
    const Xyz place{lattice[0][cell[0]], lattice[1][cell[1]], lattice[2][cell[2]]};
    const bool is_inside = is_in_any(model, place);
    if (is_inside) shares.inside += 1.0 / samples;
    for (int axis = 0; axis < 3; ++axis) {
      Xyz next = place;
      next[axis] = lattice[axis][std::min(cell[axis] + 1, std::ssize(lattice[axis]) - 1)];
      if (is_in_any(model, next) != is_inside) shares.surface += 1.0 / samples;
    }
  }
  return shares;
}

std::vector<double> checksum_as_numbers(const SolidModel& solid) {
  const auto half = [&](int n) {
    return static_cast<double>(std::stoul(solid.checksum.substr(8UL * n, 8), nullptr, 16));
  };
  return {half(0), half(1)};
}

}  // namespace

void read_solids(io::CaseFile& file, FlowModel& model) {
  std::vector<std::string> entries = file.tables_in("solid");
  if (entries.size() > most_solids)
    throw InputError(fmt::format("solid: a case may have up to {}. Put many bodies in one STL file", most_solids));
  std::set<std::string> names;
  for (const std::string& entry : entries) {
    model.solids.push_back(read_solid(file, entry, model));
    if (!names.insert(model.solids.back().name).second)
      file.complain(entry + ".name", "is the name of an earlier one too");
  }
  if (model.solids.empty()) return;
  refuse_combinations(file, model);
  if (!file.is_sound()) return;

  model.solid_shares = estimate_shares(model);
  for (int face = 0; face < 6; ++face) {
    if (model.faces[face / 2][face % 2].is_open()) cover_open_face(file, model, face / 2, face % 2);
  }
  model.pipe = find_pipe(model);
  for (SolidModel& solid : model.solids) {
    if (model.pipe && !solid.centre) solid.centre = {model.grid.x.length() / 2, model.pipe->y, model.pipe->z};
  }
}

void save_solid_files(const FlowModel& model, io::Tables& state) {
  for (const SolidModel& solid : model.solids) {
    if (!solid.file.empty()) state[solid.key + ".file"] = checksum_as_numbers(solid);
  }
}

void refuse_other_solid_files(const FlowModel& model, const io::Tables& state) {
  for (const SolidModel& solid : model.solids) {
    const auto stored = state.find(solid.key + ".file");
    if (solid.file.empty() || stored == state.end() || stored->second == checksum_as_numbers(solid)) continue;
    throw InputError(fmt::format(
        "{}.file: {} is not the mesh that this run began with. Put that back, or start a new run with initial.from",
        solid.key, solid.file.string()));
  }
}

}  // namespace a2::flow
