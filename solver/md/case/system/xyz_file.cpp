#include "solver/md/case/system/xyz_file.hpp"

#include <fmt/core.h>

#include "io/atoms/elements.hpp"
#include "io/atoms/extended_xyz.hpp"

namespace a2::md {
namespace {

/// The standard mass of each type; none if any of their labels is not an element.
std::vector<double> standard_masses_of(const io::SystemModel& cell) {
  std::vector<double> masses;
  for (const auto& [type, label] : cell.type_labels) {
    const std::optional<double> mass = io::standard_mass(label);
    if (!mass) return {};
    masses.push_back(*mass);
  }
  return masses;
}

}  // namespace

void load_xyz_file(io::CaseFile& file, System& system) {
  const char* const key = "system.frame";
  io::XyzFrame frame = io::read_extended_xyz(
      system.data_file, file.has(key) ? std::optional(file.integer(key, io::any_number)) : std::nullopt);
  if (!frame.unread_velocities.empty() && !file.has("system.temperature")) {
    file.complain("system.data_file",
                  fmt::format("the units of the column {} in {} are not known. Name it velocities if they are ASE's, "
                              "or draw new ones with system.temperature",
                              frame.unread_velocities, system.data_file.string()));
  }
  system.defaults.periodic = frame.periodic;
  io::SystemModel& cell = system.cell = std::move(frame.system);
  const bool names_units = std::ranges::count(all_units, cell.units, &Units::name) > 0;
  cell.units = file.choice("md.units", {"lj", "metal", "real"}, names_units ? cell.units : "metal");
  if (cell.masses.empty() && cell.units != "lj") cell.masses = standard_masses_of(cell);
  const double per_time_unit = 1 / io::ase_time_unit(cell.units);
  for (io::AtomRecord& atom : cell.atoms) atom.velocity = per_time_unit * atom.velocity;
}

}  // namespace a2::md
