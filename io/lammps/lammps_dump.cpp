// Trajectories as LAMMPS's `dump custom` writes them.
#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/atoms/cell.hpp"
#include "io/atoms/trajectory.hpp"
#include "io/files/line_reader.hpp"
#include "io/files/line_scanner.hpp"

namespace a2::io {
namespace {

constexpr std::string_view step_heading = "ITEM: TIMESTEP";
constexpr std::string_view count_heading = "ITEM: NUMBER OF ATOMS";

/// The number on the next line, if that line is complete.
std::optional<Index> next_number(LineScanner& line) {
  return line.next() && line.is_whole() ? to_integer(line.start()) : std::nullopt;
}

/// Skips the next frame and returns its step, if the frame is complete and has so many atoms.
std::optional<Index> pass_frame(LineScanner& line, Index atoms) {
  constexpr Index lines_before_atoms = 5;  // The box's heading and bounds, and the names of the columns.
  const auto item = [&](std::string_view heading) {
    return line.next() && line.start() == heading ? next_number(line) : std::nullopt;
  };
  const std::optional<Index> step = item(step_heading);
  if (!step || item(count_heading) != atoms) return std::nullopt;
  for (Index n = 0; n < lines_before_atoms + atoms; ++n) {
    if (!line.next() || !line.is_whole() || line.start() == step_heading) return std::nullopt;
  }
  return step;
}

/// Whether the lines from here on are this system's frames of later steps, complete or cut short.
bool has_only_later_frames(LineScanner line, Index atoms, Index last_step) {
  if (!line.next()) return true;
  const bool is_torn = line.is_unwritten() || (!line.is_whole() && step_heading.starts_with(line.start()));
  if (line.start() != step_heading && !is_torn) return false;
  do {
    if (line.start() == step_heading && next_number(line).value_or(last_step + 1) <= last_step) return false;
    if (line.start() == count_heading && next_number(line).value_or(atoms) != atoms) return false;
  } while (line.next());
  return true;
}

/// The box's heading and bounds. Those of a tilted box are of the smallest orthogonal one that holds it.
std::string box_item(const BoxRecord& box, const std::array<bool, 3>& periodic) {
  std::string text = is_tilted(box) ? "ITEM: BOX BOUNDS xy xz yz" : "ITEM: BOX BOUNDS";
  for (const bool is_periodic : periodic) text += is_periodic ? " pp" : " ff";
  const auto [xy, xz, yz] = box.tilt;
  const Xyz below{std::min(xy, 0.0) + std::min(xz, 0.0), std::min(yz, 0.0), 0};
  const Xyz above{std::max(xy, 0.0) + std::max(xz, 0.0), std::max(yz, 0.0), 0};
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("\n{} {}", box.low[axis] + below[axis], box.high[axis] + above[axis]);
    if (is_tilted(box)) text += fmt::format(" {}", box.tilt[axis]);
  }
  return text;
}

}  // namespace

// There is no ITEM: TIME or ITEM: UNITS, since MDAnalysis counts on nine lines before a frame's atoms. ASE keeps only
// those further columns that are named as a compute's are.
std::string dump_header(const TrajectoryLayout& layout, const FrameHeader& header) {
  std::string columns = "id type x y z ix iy iz vx vy vz";
  if (layout.labels.molecule) columns += " mol";
  if (layout.labels.charge) columns += " q";
  if (!layout.elements.empty()) columns += " element";
  if (layout.has_energy) columns += " c_energy";
  if (layout.has_stress) columns += " c_stress[1] c_stress[2] c_stress[3] c_stress[4] c_stress[5] c_stress[6]";
  return fmt::format("{}\n{}\n{}\n{}\n{}\nITEM: ATOMS {}\n", step_heading, header.step, count_heading, layout.atoms,
                     box_item(header.box, layout.periodic), columns);
}

std::string dump_lines(const TrajectoryLayout& layout, const FramePiece& piece) {
  const auto& [first, atoms, measures] = piece;
  const auto& [molecule, charge] = layout.labels;
  fmt::memory_buffer text;
  const fmt::appender end(text);
  for (Index n = 0; n < std::ssize(atoms); ++n) {
    const auto& [id, type, image, r, v] = atoms[n];
    fmt::format_to(end, FMT_COMPILE("{} {} {} {} {} {} {} {} {} {} {}"), id, type, r[0], r[1], r[2], image[0], image[1],
                   image[2], v[0], v[1], v[2]);
    if (molecule) fmt::format_to(end, " {}", molecule(first + n));
    if (charge) fmt::format_to(end, " {}", charge(first + n));
    if (!layout.elements.empty()) fmt::format_to(end, FMT_COMPILE(" {}"), layout.elements[type - 1]);
    if (layout.has_energy) fmt::format_to(end, FMT_COMPILE(" {}"), measures[n].energy);
    if (layout.has_stress) fmt::format_to(end, " {}", fmt::join(measures[n].stress, " "));
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

KeptPart scan_lammps_dump(const Path& path, Index atoms, Index last_step) {
  KeptPart kept;
  LineScanner line(path);
  while (const std::optional<Index> step = pass_frame(line, atoms)) {
    if (*step < 0 || *step > last_step || !kept.steps.add(*step)) break;
    kept.bytes = line.end();
  }
  kept.rest_is_redundant = has_only_later_frames(LineScanner(path, kept.bytes), atoms, last_step);
  return kept;
}

}  // namespace a2::io
