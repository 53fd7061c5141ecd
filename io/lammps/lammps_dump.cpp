// Trajectories as LAMMPS's `dump custom` writes them.
#include <fmt/compile.h>
#include <fmt/format.h>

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

}  // namespace

std::string dump_header(const TrajectoryLayout& layout, const FrameHeader& header) {
  std::string text =
      fmt::format("{}\n{}\n{}\n{}\nITEM: BOX BOUNDS", step_heading, header.step, count_heading, layout.atoms);
  for (const bool periodic : layout.periodic) text += periodic ? " pp" : " ff";
  for (int axis = 0; axis < 3; ++axis) text += fmt::format("\n{} {}", header.box.low[axis], header.box.high[axis]);
  return fmt::format("{}\nITEM: ATOMS id type x y z ix iy iz vx vy vz{}{}\n", text,
                     layout.labels.molecule ? " mol" : "", layout.labels.charge ? " q" : "");
}

std::string dump_lines(const TrajectoryLayout& layout, Index first, std::span<const AtomRecord> atoms) {
  const auto& [molecule, charge] = layout.labels;
  fmt::memory_buffer text;
  const fmt::appender end(text);
  for (Index n = 0; n < std::ssize(atoms); ++n) {
    const auto& [id, type, image, r, v] = atoms[n];
    fmt::format_to(end, FMT_COMPILE("{} {} {} {} {} {} {} {} {} {} {}"), id, type, r[0], r[1], r[2], image[0], image[1],
                   image[2], v[0], v[1], v[2]);
    if (molecule) fmt::format_to(end, " {}", molecule(first + n));
    if (charge) fmt::format_to(end, " {}", charge(first + n));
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
