#include "solver/md/case/system/arrangement.hpp"

#include <fmt/core.h>

namespace a2::md {
namespace {

/// Whether a system looks two-dimensional: all its atoms have one z, in a box whose depth is only a formality.
bool is_flat(const System& system, double cutoff) {
  const std::vector<io::AtomRecord>& atoms = system.cell.atoms;
  const auto is_in_plane = [&](const io::AtomRecord& atom) { return atom.position[2] == atoms.front().position[2]; };
  const Xyz length = system.box().lengths();
  const double spacing = std::sqrt(length[0] * length[1] / system.size());
  const bool is_thin = length[2] < 2 * std::max(cutoff, spacing) && 2 * length[2] < std::min(length[0], length[1]);
  return is_thin && system.periodic[2] && system.copies[2] == 1 && std::ranges::all_of(atoms, is_in_plane);
}

void check_dimensions(io::CaseFile& file, const System& system, double cutoff) {
  const char* const key = "md.dimensions";
  file.settings().imply(key, "3");
  if (file.has(key)) {
    if (file.integer(key, io::any_number) != 3) file.complain(key, "must be 3, since no other number is supported");
  } else if (!system.data_file.empty() && !system.cell.atoms.empty() && is_flat(system, cutoff)) {
    file.complain(key, fmt::format("{} looks two-dimensional, which is not supported: all its atoms have one z, in a "
                                   "box {:g} deep. To run it as a stack of such layers, set this key to 3",
                                   system.data_file.string(), system.box().lengths()[2]));
  }
}

void check_coincidence(io::CaseFile& file, const System& system, double cutoff) {
  // An atom is about one unit of length across, in any units.
  constexpr std::size_t most_in_a_bin = 256;
  constexpr double bins_along_an_axis = 1 << 21;  // Then they repeat, so that three numbers fit in one.
  const double side = std::min(1.0, cutoff / 5);
  const Xyz corner = system.box().bounding_region().low;
  const auto bin_of = [&](const io::AtomRecord& atom) {
    std::uint64_t bin = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = std::min(std::abs(atom.position[axis] - corner[axis]) / side, 0x1p62);
      bin = bin << 21 | static_cast<std::uint64_t>(std::fmod(place, bins_along_an_axis));
    }
    return bin;
  };
  std::vector<std::uint64_t> bins(system.cell.atoms.size());
  std::ranges::transform(system.cell.atoms, bins.begin(), bin_of);
  std::ranges::sort(bins);
  for (std::size_t n = most_in_a_bin; n < bins.size(); ++n) {
    if (bins[n] != bins[n - most_in_a_bin]) continue;
    return file.complain("system.data_file",
                         fmt::format("{} atoms of {}, from atom {} on, all but coincide: they lie in one cube of side "
                                     "{:.3g}. Are the columns and the units of its positions right?",
                                     std::ranges::count(bins, bins[n]), system.data_file.string(),
                                     std::ranges::find(system.cell.atoms, bins[n], bin_of)->id, side));
  }
}

}  // namespace

void check_arrangement(io::CaseFile& file, const System& system, double cutoff) {
  check_dimensions(file, system, cutoff);
  if (!system.data_file.empty() && cutoff > 0) check_coincidence(file, system, cutoff);
}

}  // namespace a2::md
