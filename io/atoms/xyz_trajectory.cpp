// Trajectories in extended XYZ, with the names and the units of ASE.
#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/atoms/cell.hpp"
#include "io/atoms/elements.hpp"
#include "io/atoms/extended_xyz.hpp"
#include "io/atoms/trajectory.hpp"
#include "io/files/line_reader.hpp"
#include "io/files/line_scanner.hpp"

namespace a2::io {
namespace {

/// How a frame's second line starts. The step comes first, where a scan can see it.
constexpr std::string_view xyz_step_key = "step=";

/// The step on a frame's second line, if that much of the line is there.
std::optional<Index> xyz_step_on(const LineScanner& line) {
  const std::string_view text = line.start();
  const std::size_t end = text.find(' ');
  if (!text.starts_with(xyz_step_key) || end == std::string_view::npos) return std::nullopt;
  return to_integer(text.substr(xyz_step_key.size(), end - xyz_step_key.size()));
}

/// Skips the next frame and returns its step, if the frame is complete and has so many atoms.
std::optional<Index> pass_xyz_frame(LineScanner& line, Index atoms) {
  const auto next_whole = [&] { return line.next() && line.is_whole(); };
  if (!next_whole() || to_integer(line.start()) != atoms || !next_whole()) return std::nullopt;
  const std::optional<Index> step = xyz_step_on(line);
  for (Index n = 0; step && n < atoms; ++n) {
    if (!next_whole() || to_integer(line.start())) return std::nullopt;
  }
  return step;
}

/// Whether the lines from here on are this system's frames of later steps, complete or cut short.
bool has_only_later_xyz_frames(LineScanner line, Index atoms, Index last_step) {
  const auto is_torn = [&](std::string_view expected) {
    return line.is_unwritten() || (!line.is_whole() && expected.starts_with(line.start()));
  };
  const std::string count = std::to_string(atoms);
  if (!line.next()) return true;
  if (line.start() != count && !is_torn(count)) return false;
  do {
    if (!line.is_whole() || !to_integer(line.start())) continue;
    if (line.start() != count) return false;
    if (!line.next()) return true;
    if (!line.start().starts_with(xyz_step_key) && !is_torn(xyz_step_key)) return false;
    if (xyz_step_on(line).value_or(last_step + 1) <= last_step) return false;
  } while (line.next());
  return true;
}

}  // namespace

std::string xyz_header(const TrajectoryLayout& layout, const FrameHeader& header) {
  const auto [a, b, c] = edges_of(header.box);
  const auto flag = [&](int axis) { return layout.periodic[axis] ? 'T' : 'F'; };
  std::string properties = "species:S:1:pos:R:3:masses:R:1:momenta:R:3:id:I:1:type:I:1:image:I:3";
  if (layout.labels.molecule) properties += ":mol:I:1";
  if (layout.labels.charge) properties += ":initial_charges:R:1";
  if (layout.has_energy) properties += ":c_energy:R:1";
  if (layout.has_stress) properties += ":c_stress:R:6";
  return fmt::format(
      "{}\n{}{} time={:#} units={} Lattice=\"{} {} {}\" box_low=\"{:#}\" pbc=\"{} {} {}\" Properties={}\n",
      layout.atoms, xyz_step_key, header.step, header.time, layout.units, fmt::join(a, " "), fmt::join(b, " "),
      fmt::join(c, " "), fmt::join(header.box.low, " "), flag(0), flag(1), flag(2), properties);
}

std::string xyz_lines(const TrajectoryLayout& layout, const FrameHeader& header, const FramePiece& piece) {
  const auto& [molecule, charge] = layout.labels;
  const Xyz& low = header.box.low;
  const double time_unit = ase_time_unit(layout.units);
  fmt::memory_buffer text;
  const fmt::appender end(text);
  for (Index n = 0; n < std::ssize(piece.atoms); ++n) {
    const auto& [id, type, image, r, v] = piece.atoms[n];
    const std::string_view species = layout.elements.empty() ? no_element : layout.elements[type - 1];
    const double mass = layout.masses[type - 1];
    const double to_momentum = mass * time_unit;
    fmt::format_to(end, FMT_COMPILE("{} {} {} {} {} {} {} {} {} {} {} {} {}"), species, r[0] - low[0], r[1] - low[1],
                   r[2] - low[2], mass, to_momentum * v[0], to_momentum * v[1], to_momentum * v[2], id, type, image[0],
                   image[1], image[2]);
    if (molecule) fmt::format_to(end, " {}", molecule(piece.first + n));
    if (charge) fmt::format_to(end, " {}", charge(piece.first + n));
    if (layout.has_energy) fmt::format_to(end, FMT_COMPILE(" {}"), piece.measures[n].energy);
    if (layout.has_stress) fmt::format_to(end, " {}", fmt::join(piece.measures[n].stress, " "));
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

KeptPart scan_xyz_trajectory(const Path& path, Index atoms, Index last_step) {
  KeptPart kept;
  LineScanner line(path);
  while (const std::optional<Index> step = pass_xyz_frame(line, atoms)) {
    if (*step < 0 || *step > last_step || !kept.steps.add(*step)) break;
    kept.bytes = line.end();
  }
  kept.rest_is_redundant = has_only_later_xyz_frames(LineScanner(path, kept.bytes), atoms, last_step);
  return kept;
}

}  // namespace a2::io
