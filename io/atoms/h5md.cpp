// Writes trajectories in H5MD 1.1 (de Buyl, Colberg and Höfling, Comput. Phys. Commun. 185, 1546, 2014).
#include <fmt/core.h>

#include <bit>
#include <stdexcept>

#include "base/build.hpp"
#include "io/atoms/cell.hpp"
#include "io/atoms/trajectory.hpp"
#include "io/hdf5/distributed_array.hpp"

namespace a2::io {
namespace {

/// A path in the particles' group. H5MD allows any name for that, but MDAnalysis needs this one without a topology.
std::string in_particles(std::string_view name) { return fmt::format("particles/trajectory/{}", name); }
std::string values_of(std::string_view element) { return in_particles(element) + "/value"; }

/// The time-dependent elements, which share the first one's steps and times. H5MD has no place for the box's low
/// corner, so `origin` is our addition.
constexpr std::array changing_elements{"position", "image", "velocity", "box/edges", "box/origin"};
/// The elements that join those with the first frame that has them. They are NaN in the frames that do not.
constexpr std::array measured_elements{"potential_energy", "stress"};

constexpr Index tiny_frames_per_chunk = 128;
constexpr const char* step_series = "particles/trajectory/position/step";
constexpr const char* time_series = "particles/trajectory/position/time";

void describe_format(Hdf5File& file) {
  file.create_group("h5md/author");
  file.create_group("h5md/creator");
  file.set_attribute_list("h5md", "version", std::vector<Index>{1, 1});
  file.set_attribute("h5md/author", "name", "unknown");
  file.set_attribute("h5md/creator", "name", "a2solve");
  file.set_attribute("h5md/creator", "version", version);
}

void describe_units(Hdf5File& file, const std::string& units) {
  if (units == "lj") return;  // Reduced units have no names.
  const std::string time = units == "real" ? "fs" : "ps";
  file.create_group("h5md/modules/units");
  file.set_attribute_list("h5md/modules/units", "version", std::vector<Index>{1, 0});
  file.set_attribute("h5md/modules/units", "system", "LAMMPS " + units);
  file.set_attribute(in_particles("mass"), "unit", "g mol-1");
  file.set_attribute(values_of("box/origin"), "unit", "Angstrom");
  // The standard asks for strings of fixed length here too, but MDAnalysis then refuses the file.
  file.set_variable_length_attribute(time_series, "unit", time);
  file.set_variable_length_attribute(values_of("velocity"), "unit", "Angstrom " + time + "-1");
  for (const char* length : {"position", "box/edges"})
    file.set_variable_length_attribute(values_of(length), "unit", "Angstrom");
}

void share_steps(Hdf5File& file, std::string_view element) {
  file.link(step_series, in_particles(element) + "/step");
  file.link(time_series, in_particles(element) + "/time");
}

void lay_out(Hdf5File& file, const TrajectoryLayout& layout) {
  describe_format(file);
  for (const char* element : changing_elements) file.create_group(in_particles(element));
  file.create_series(step_series, {}, Precision::integer, tiny_frames_per_chunk);
  file.create_series(time_series, {}, Precision::full, tiny_frames_per_chunk);
  for (const char* element : std::span(changing_elements).subspan(1)) share_steps(file, element);
  file.create_series(values_of("position"), {layout.atoms, 3}, Precision::single);
  file.create_series(values_of("image"), {layout.atoms, 3}, Precision::small_integer);
  file.create_series(values_of("velocity"), {layout.atoms, 3}, Precision::single);
  file.create_series(values_of("box/edges"), {3}, Precision::full, tiny_frames_per_chunk);
  file.create_series(values_of("box/origin"), {3}, Precision::full, tiny_frames_per_chunk);
  file.create_array(in_particles("id"), {layout.atoms}, Precision::integer);
  file.create_array(in_particles("species"), {layout.atoms}, Precision::small_integer);
  file.create_array(in_particles("mass"), {layout.atoms}, Precision::full);
  if (layout.labels.molecule) file.create_array(in_particles("molecule"), {layout.atoms}, Precision::integer);
  if (layout.labels.charge) file.create_array(in_particles("charge"), {layout.atoms}, Precision::full);
  if (!layout.elements.empty()) file.set_attribute_list(in_particles("species"), "elements", layout.elements);

  std::vector<std::string> boundary;
  boundary.reserve(layout.periodic.size());
  for (const bool periodic : layout.periodic) boundary.emplace_back(periodic ? "periodic" : "none");
  file.set_attribute(in_particles("box"), "dimension", Index{3});
  file.set_attribute_list(in_particles("box"), "boundary", boundary);
  describe_units(file, layout.units);
}

/// Adds the measured elements that the layout has and the file lacks.
void add_measures(Hdf5File& file, const TrajectoryLayout& layout) {
  const auto add = [&](const char* element, const Shape& frame, const std::string& unit) {
    if (file.contains(in_particles(element))) return;
    file.create_group(in_particles(element));
    share_steps(file, element);
    file.create_series(values_of(element), frame, Precision::single);
    if (layout.units != "lj") file.set_attribute(values_of(element), "unit", unit);
  };
  const bool is_real = layout.units == "real";
  if (layout.has_energy) add("potential_energy", {layout.atoms}, is_real ? "kcal mol-1" : "eV");
  if (layout.has_stress) add("stress", {layout.atoms, 6}, is_real ? "atm Angstrom+3" : "bar Angstrom+3");
}

/// Writes a frame's edges: as the rows of a matrix, or only its diagonal.
void write_edges(Hdf5File& file, Index frame, const CellEdges& edges, bool as_matrix) {
  std::vector<double> values;
  for (int edge = 0; edge < 3; ++edge) {
    for (int axis = 0; axis < 3; ++axis) {
      if (as_matrix || axis == edge) values.push_back(edges[edge][axis]);
    }
  }
  file.write_rows(values_of("box/edges"), {frame, frame + 1}, values);
}

void set_frames(Hdf5File& file, Index frames) {
  for (const char* series : {step_series, time_series}) file.set_frames(series, frames);
  for (const char* element : changing_elements) file.set_frames(values_of(element), frames);
  for (const char* element : measured_elements) {
    if (file.contains(in_particles(element))) file.set_frames(values_of(element), frames);
  }
}

void write_constants(Hdf5File& file, const TrajectoryLayout& layout) {
  const auto write = [&](std::string_view element, const auto& value_of) {
    for_each_piece({{0, layout.atoms}}, [&](Range rows, std::span<double> values) {
      for (Index row = rows.begin; row < rows.end; ++row) values[row - rows.begin] = static_cast<double>(value_of(row));
      file.write_rows(in_particles(element), rows, values);
    });
  };
  write("id", [&](Index row) { return layout.named_atom(row).id; });
  write("species", [&](Index row) { return layout.named_atom(row).type; });
  write("mass", [&](Index row) { return layout.masses.at(layout.named_atom(row).type - 1); });
  if (layout.labels.molecule) write("molecule", layout.labels.molecule);
  if (layout.labels.charge) write("charge", layout.labels.charge);
}

/// Writes one member of each atom's record into that element's chunks, as the file's type of number.
template <class Number, std::size_t Width, class Record, class Member>
void write_element(File& file, std::span<const Chunk> chunks, Index first, std::span<const Record> atoms,
                   Member Record::*member) {
  static_assert(std::endian::native == std::endian::little);
  using Row = std::array<Number, Width>;
  const Range given{first, first + std::ssize(atoms)};
  std::vector<Row> values;
  for (auto chunk =
           std::partition_point(chunks.begin(), chunks.end(), [&](const Chunk& one) { return one.rows.end <= first; });
       chunk != chunks.end() && chunk->rows.begin < given.end; ++chunk) {
    const Range rows = overlap(chunk->rows, given);
    values.resize(rows.size());
    for (Index n = 0; n < rows.size(); ++n) {
      const Member& value = atoms[rows.begin - first + n].*member;
      if constexpr (Width == 1) {
        values[n] = {static_cast<Number>(value)};
      } else {
        for (std::size_t part = 0; part < Width; ++part) values[n][part] = static_cast<Number>(value[part]);
      }
    }
    file.write_at(chunk->address + (rows.begin - chunk->rows.begin) * sizeof(Row),
                  {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Row)});
  }
}

}  // namespace

H5mdFile::H5mdFile(Path path, TrajectoryLayout layout) : path_(std::move(path)), layout_(std::move(layout)) {
  if (!std::filesystem::is_regular_file(path_)) return;
  const Hdf5File file(path_, Hdf5File::Mode::read, &bytes_.emplace(path_));
  committed_frames_ = frames_ = file.shape_of(step_series).front();
  has_edge_matrices_ = file.shape_of(values_of("box/edges")).size() == 3;
}

// The file is closed and committed here, since a frame's atoms bypass the journal, and HDF5 could otherwise put them
// in the space that the vectors leave.
void H5mdFile::allow_tilt() {
  if (has_edge_matrices_) return;
  const std::string edges = values_of("box/edges");
  Hdf5File file(path_, Hdf5File::Mode::update, &bytes_.value());
  const std::vector<double> lengths = frames_ > 0 ? file.read_array(edges) : std::vector<double>();
  std::vector<double> matrices(3 * lengths.size());
  for (std::size_t n = 0; n < lengths.size(); ++n) matrices[3 * n + n % 3] = lengths[n];
  file.unlink(edges);
  file.create_series(edges, {3, 3}, Precision::full, tiny_frames_per_chunk);
  if (layout_.units != "lj") file.set_variable_length_attribute(edges, "unit", "Angstrom");
  file.set_frames(edges, frames_);
  if (frames_ > 0) file.write_rows(edges, {0, frames_}, matrices);
  file.close();
  bytes_->commit();
  has_edge_matrices_ = true;
}

FrameChunks H5mdFile::begin_frame(const FrameHeader& header) {
  if (!bytes_) {
    Hdf5File empty(path_, Hdf5File::Mode::create, &bytes_.emplace(path_));
    lay_out(empty, layout_);
    empty.close();
    bytes_->commit();
  }
  if (is_tilted(header.box)) allow_tilt();
  Hdf5File file(path_, Hdf5File::Mode::update, &bytes_.value());
  const Range row{frames_, frames_ + 1};
  add_measures(file, layout_);
  set_frames(file, row.end);
  file.write_rows(step_series, row, std::array{static_cast<double>(header.step)});
  file.write_rows(time_series, row, std::array{header.time});
  write_edges(file, frames_, edges_of(header.box), has_edge_matrices_);
  file.write_rows(values_of("box/origin"), row, header.box.low);
  if (frames_ == 0) write_constants(file, layout_);
  const auto reserve = [&](const char* element, bool is_wanted = true) {
    return is_wanted ? file.reserve_frame(values_of(element)) : std::vector<Chunk>();
  };
  FrameChunks chunks{reserve("position"), reserve("image"), reserve("velocity"),
                     reserve("potential_energy", layout_.has_energy), reserve("stress", layout_.has_stress)};
  file.close();
  return chunks;
}

void write_h5md_atoms(File& file, const FrameChunks& chunks, const FramePiece& piece) {
  const auto& [positions, images, velocities, energies, stresses] = chunks;
  const auto& [first, atoms, measures] = piece;
  write_element<float, 3>(file, positions, first, atoms, &AtomRecord::position);
  write_element<std::int32_t, 3>(file, images, first, atoms, &AtomRecord::image);
  write_element<float, 3>(file, velocities, first, atoms, &AtomRecord::velocity);
  write_element<float, 1>(file, energies, first, measures, &MeasureRecord::energy);
  write_element<float, 6>(file, stresses, first, measures, &MeasureRecord::stress);
}

void H5mdFile::end_frame() {
  ++frames_;
  // An object store uploads the whole file at each commit, so commits are held to a tenth of the time.
  if (since_commit_.seconds() >= 10 * commit_seconds_) sync();
}

void H5mdFile::sync() {
  if (frames_ == committed_frames_) return;
  const Stopwatch stopwatch;
  bytes_->commit();
  committed_frames_ = frames_;
  commit_seconds_ = stopwatch.seconds();
  since_commit_ = {};
}

KeptPart rewind_h5md(const Path& path, Index atoms, Index last_step) {
  constexpr std::size_t most_bytes_without_frames = 1 << 15;
  JournalledFile bytes(path);
  const bool died_in_create =
      bytes.size() < most_bytes_without_frames && read_file(path, 8).find_first_not_of('\0') == std::string::npos;
  if (died_in_create) return {};
  KeptPart kept;
  try {
    Hdf5File file(path, Hdf5File::Mode::update, &bytes);
    if (file.shape_of(in_particles("id")).front() != atoms) return {.steps = {}, .rest_is_redundant = false};
    StepSet all;
    for (const double step : file.read_array(step_series)) {
      if (step < 0 || !all.add(static_cast<Index>(step))) return {.steps = {}, .rest_is_redundant = false};
    }
    kept.steps = all.up_to(last_step);
    set_frames(file, kept.steps.size());
    file.close();
  } catch (const std::runtime_error&) {
    return {.steps = {}, .rest_is_redundant = false};
  }
  bytes.commit();
  kept.bytes = kept.steps.empty() ? 0 : bytes.size();
  return kept;
}

}  // namespace a2::io
