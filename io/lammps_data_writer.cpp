#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/lammps_data.hpp"

namespace a2 {

LammpsDataWriter::LammpsDataWriter(const Path& path, const BoxRecord& box, Index atoms, std::span<const double> masses)
    : path_(path) {
  std::string text =
      fmt::format("LAMMPS data file written by a2solve\n\n{} atoms\n{} atom types\n\n", atoms, masses.size());
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("{0} {1} {2}lo {2}hi\n", box.low[axis], box.high[axis], "xyz"[axis]);
  }
  text += "\nMasses\n\n";
  for (std::size_t type = 0; type < masses.size(); ++type) text += fmt::format("{} {}\n", type + 1, masses[type]);
  write_file(path, text + "\nAtoms # atomic\n\n");
}

void LammpsDataWriter::add_positions(std::span<const AtomRecord> atoms) {
  fmt::memory_buffer text;
  for (const AtomRecord& atom : atoms) {
    fmt::format_to(fmt::appender(text), "{} {} {} {}\n", atom.id, atom.type, fmt::join(atom.position, " "),
                   fmt::join(atom.image, " "));
  }
  append_to_file(path_, {text.data(), text.size()});
}

void LammpsDataWriter::add_velocities(std::span<const AtomRecord> atoms) {
  fmt::memory_buffer text;
  if (!in_velocities_) fmt::format_to(fmt::appender(text), "\nVelocities\n\n");
  in_velocities_ = true;
  for (const AtomRecord& atom : atoms) {
    fmt::format_to(fmt::appender(text), "{} {}\n", atom.id, fmt::join(atom.velocity, " "));
  }
  append_to_file(path_, {text.data(), text.size()});
}

}  // namespace a2
