// Reads how a stage changes its box: [deform], [barostat], and the cell of [minimise].
#include <fmt/format.h>

#include "solver/md/case/stages.hpp"

namespace a2::md {
namespace {

/// The two axes of each component of a `Tensor`.
constexpr std::array<std::array<int, 2>, 6> axes_of_component{{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

const std::vector<std::string> cell_couplings{"isotropic", "semi-isotropic", "per-axis", "flexible"};

bool lies_within(int component, const Axes& axes) {
  return axes[axes_of_component[component][0]] && axes[axes_of_component[component][1]];
}

GivenStrain read_strain(io::CaseFile& file, const std::string& section, const Axes& periodic, io::Bounds stretches) {
  GivenStrain strain{};
  if (!file.has_section(section)) return strain;
  for (int c = 0; c < 6; ++c) {
    const std::string key = fmt::format("{}.{}", section, component_names[c]);
    strain.is_given[c] = file.has(key);
    if (!strain.is_given[c]) continue;
    strain.values[c] =
        file.number(key, c < 3 ? stretches : io::Bounds{.least = -stretches.most, .most = stretches.most});
    if (!lies_within(c, periodic))
      file.complain(key, "needs a box that is periodic along these axes. To load a slab, move groups of its atoms");
  }
  if (!strain.any()) file.complain(section, "must be a table with some of xx, yy, zz, xy, xz and yz");
  return strain;
}

/// Reads one pressure, one for each axis, or a whole tensor. Returns how many numbers there are.
std::size_t read_pressure(io::CaseFile& file, const std::string& key, std::optional<double> fallback,
                          const Units& units, Tensor<double>& pressure) {
  std::vector<double> given = file.has_list(key) ? file.number_list(key, io::any_number) : std::vector<double>();
  const std::size_t count = file.has_list(key) ? given.size() : 1;
  if (!file.has_list(key)) given.assign(3, file.number(key, io::any_number, fallback));
  if (given.size() != 3 && given.size() != 6)
    file.complain(key, "must be one number, [xx, yy, zz], or [xx, yy, zz, xy, xz, yz]");
  given.resize(6);
  for (int c = 0; c < 6; ++c) pressure[c] = given[c] / units.pressure_of_epv;
  return count;
}

/// Reads the axes that give way. By default they are those whose strain is not given.
Axes read_free_axes(io::CaseFile& file, const std::string& key, const Axes& periodic, const Components& is_given) {
  Axes axes = read_axes(file, key);
  std::string letters;
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis] && is_given[axis] && file.has(key))
      file.complain(key, fmt::format("must leave out {}, whose strain deform gives", "xyz"[axis]));
    axes[axis] = axes[axis] && !is_given[axis];
    if (axes[axis] && !periodic[axis])
      file.complain(key, fmt::format("must leave out {}, which is not periodic", "xyz"[axis]));
    if (axes[axis]) letters += "xyz"[axis];
  }
  if (letters.empty()) file.complain(key, "has no axis left, since deform gives the strain of all three");
  file.settings().set(key, io::toml_text(letters));
  return axes;
}

/// Sets which strains of a cell are free and which are linked, and checks its pressures against that.
void couple(io::CaseFile& file, const std::string& section, const std::string& coupling, std::size_t pressures,
            const Axes& periodic, const Components& is_given, CellCoupling& cell) {
  const Axes axes = read_free_axes(file, section + ".axes", periodic, is_given);
  for (int c = 0; c < 6; ++c)
    cell.is_free[c] = lies_within(c, axes) && !is_given[c] && (c < 3 || coupling == "flexible");
  const std::string pressure = section + ".pressure";
  if (coupling == "isotropic") {
    cell.are_linked = axes;
    if (pressures > 1) file.complain(pressure, "must be one number for isotropic coupling");
  } else if (coupling == "semi-isotropic") {
    cell.are_linked = {true, true, false};
    if (!axes[0] || !axes[1])
      file.complain(section + ".axes", "must have x and y, which semi-isotropic coupling scales together");
    if (cell.pressure[0] != cell.pressure[1])
      file.complain(pressure, "must be the same along x and y for semi-isotropic coupling");
  }
  for (int c = 3; c < 6; ++c) {
    if (cell.pressure[c] != 0 && !cell.is_free[c]) {
      file.complain(pressure, fmt::format("its {} would have no effect, since the cell is not free to shear so",
                                          component_names[c]));
    }
  }
}

}  // namespace

void read_deformation(io::CaseFile& file, const std::string& section, const StageContext& context, Stage& stage) {
  constexpr double most_strain_at_once = 10;
  stage.strain = read_strain(file, section + ".strain", context.periodic,
                             {.least = -1, .most = most_strain_at_once, .excludes_least = true});
  stage.strain_rate = read_strain(file, section + ".rate", context.periodic, io::any_number);
  if (!stage.deforms()) file.complain(section, "needs a rate or a strain");
  if (stage.strain_rate.any()) stage.stress_every = file.integer(section + ".every", {.least = 1}, 10);
}

Barostat read_barostat(io::CaseFile& file, const std::string& section, const StageContext& context,
                       const Stage& stage) {
  Barostat barostat{};
  const std::size_t pressures =
      read_pressure(file, section + ".pressure", std::nullopt, context.units, barostat.cell.pressure);
  const char* const usual = pressures == 6 ? "flexible" : (pressures > 1 || stage.deforms() ? "per-axis" : "isotropic");
  Components is_given{};
  for (int c = 0; c < 6; ++c) is_given[c] = stage.strain.is_given[c] || stage.strain_rate.is_given[c];
  couple(file, section, file.choice(section + ".coupling", cell_couplings, usual), pressures, context.periodic,
         is_given, barostat.cell);
  barostat.damping = file.number(section + ".damping", io::positive, 10 * context.units.damping_time);
  return barostat;
}

std::optional<CellCoupling> read_relaxation(io::CaseFile& file, const std::string& section, const StageContext& context,
                                            const Stage& stage) {
  std::vector<std::string> options = cell_couplings;
  options.emplace_back("fixed");
  const std::string key = section + ".cell";
  const std::string coupling = file.has(key) ? file.choice(key, options) : "fixed";
  if (coupling == "fixed") {
    for (const char* name : {".pressure", ".axes"}) {
      if (file.has(section + name))
        file.complain(section + name, fmt::format("would have no effect unless {} relaxes the cell", key));
    }
    return std::nullopt;
  }
  CellCoupling cell{};
  const std::size_t pressures = read_pressure(file, section + ".pressure", 0, context.units, cell.pressure);
  couple(file, section, coupling, pressures, context.periodic, stage.strain.is_given, cell);
  // The default axes of [minimise] may differ from one stage to the next.
  if (section == "minimise" && !file.has("minimise.axes")) file.settings().erase("minimise.axes");
  return cell;
}

}  // namespace a2::md
