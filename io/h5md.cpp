// Trajectories in H5MD 1.1.
#include <fmt/core.h>

#include <optional>
#include <stdexcept>

#include "base/build.hpp"
#include "io/hdf5_file.hpp"
#include "io/trajectory.hpp"

namespace a2 {
namespace {

/// The standard allows any name for this group, but MDAnalysis needs this one when it has no topology.
std::string in_particles(std::string_view name) { return fmt::format("particles/trajectory/{}", name); }
std::string values_of(std::string_view element) { return in_particles(element) + "/value"; }

/// All share the first one's steps and times. H5MD has no place for the box's low corner, so `origin` is our addition.
constexpr std::array changing_elements{"position", "image", "velocity", "box/edges", "box/origin"};
constexpr const char* steps = "particles/trajectory/position/step";
constexpr const char* times = "particles/trajectory/position/time";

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
  file.set_attribute(times, "unit", time);
  file.set_attribute(values_of("velocity"), "unit", "Angstrom " + time + "-1");
  file.set_attribute(in_particles("mass"), "unit", "g mol-1");
  for (const char* length : {"position", "box/edges", "box/origin"}) {
    file.set_attribute(values_of(length), "unit", "Angstrom");
  }
}

/// Without frames. It takes its name only when whole, so that a job killed here leaves nothing unreadable.
void create_file(const Path& path, const TrajectoryLayout& layout) {
  const Path partial = path.string() + ".partial";
  Hdf5File file(partial, Hdf5File::Mode::create);
  describe_format(file);
  for (const char* element : changing_elements) file.create_group(in_particles(element));
  file.create_series(steps, {}, Precision::integer);
  file.create_series(times, {}, Precision::full);
  for (const char* element : std::span(changing_elements).subspan(1)) {
    file.link(steps, in_particles(element) + "/step");
    file.link(times, in_particles(element) + "/time");
  }
  file.create_series(values_of("position"), {layout.atoms, 3}, Precision::single);
  file.create_series(values_of("image"), {layout.atoms, 3}, Precision::small_integer);
  file.create_series(values_of("velocity"), {layout.atoms, 3}, Precision::single);
  file.create_series(values_of("box/edges"), {3}, Precision::full);
  file.create_series(values_of("box/origin"), {3}, Precision::full);
  file.create_array(in_particles("id"), {layout.atoms}, Precision::integer);
  file.create_array(in_particles("species"), {layout.atoms}, Precision::small_integer);
  file.create_array(in_particles("mass"), {layout.atoms}, Precision::full);

  std::vector<std::string> boundary;
  for (const bool periodic : layout.periodic) boundary.emplace_back(periodic ? "periodic" : "none");
  file.set_attribute(in_particles("box"), "dimension", Index{3});
  file.set_attribute_list(in_particles("box"), "boundary", boundary);
  describe_units(file, layout.units);
  file.close();
  std::filesystem::rename(partial, path);
}

/// Cuts the file to its whole frames up to and including `last_step`, and returns how many they are.
Index keep_frames(const Path& path, Index atoms, Index last_step) {
  Hdf5File file(path, Hdf5File::Mode::update);
  Index whole = std::min(file.shape_of(steps).front(), file.shape_of(times).front());
  for (const char* element : changing_elements) whole = std::min(whole, file.shape_of(values_of(element)).front());
  const std::vector<double> step = file.read_array(steps);
  Index kept = 0;
  // A step that had room made for it, but was never written, reads as zero.
  while (kept < whole && step[kept] <= static_cast<double>(last_step) && (kept == 0 || step[kept] > step[kept - 1])) {
    ++kept;
  }
  const Index found = file.shape_of(in_particles("id")).front();
  if (kept > 0 && found != atoms) throw std::runtime_error(fmt::format("it has {} atoms, not {}", found, atoms));

  for (const char* series : {steps, times}) file.set_frames(series, kept);
  for (const char* element : changing_elements) file.set_frames(values_of(element), kept);
  file.close();
  return kept;
}

/// The file is open only during a frame, so that it can be read, or the job killed, in between.
class H5md : public Trajectory {
 public:
  H5md(Path path, TrajectoryLayout layout, Index frames)
      : path_(std::move(path)), layout_(std::move(layout)), frames_(frames) {}

  void begin_frame(Index step, double time, const BoxRecord& box) override {
    if (frames_ == 0) create_file(path_, layout_);
    file_.emplace(path_, Hdf5File::Mode::update);
    step_ = step;
    atoms_written_ = 0;
    for (const char* element : changing_elements) file_->set_frames(values_of(element), frames_ + 1);
    file_->set_frames(times, frames_ + 1);
    const Xyz edges{box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]};
    file_->write_rows(values_of("box/edges"), this_frame(), edges);
    file_->write_rows(values_of("box/origin"), this_frame(), box.low);
    file_->write_rows(times, this_frame(), std::array{time});
  }

  void add(std::span<const AtomRecord> atoms) override {
    if (atoms.empty()) return;
    const Range rows{atoms_written_, atoms_written_ + std::ssize(atoms)};
    atoms_written_ = rows.end;
    const auto write = [&](std::string_view element, auto member) {
      std::vector<double> values;
      values.reserve(3 * atoms.size());
      for (const AtomRecord& atom : atoms) values.insert(values.end(), (atom.*member).begin(), (atom.*member).end());
      file_->write_in_frame(values_of(element), frames_, rows, values);
    };
    write("position", &AtomRecord::position);
    write("image", &AtomRecord::image);
    write("velocity", &AtomRecord::velocity);
    if (frames_ == 0) write_constants(atoms, rows);
  }

  /// The step goes last: it is what marks a frame as whole.
  void end_frame() override {
    file_->flush();
    file_->set_frames(steps, frames_ + 1);
    file_->write_rows(steps, this_frame(), std::array{static_cast<double>(step_)});
    file_->close();
    file_.reset();
    ++frames_;
  }

 private:
  Range this_frame() const { return {frames_, frames_ + 1}; }

  void write_constants(std::span<const AtomRecord> atoms, Range rows) {
    const auto write = [&](std::string_view element, const auto& value_of) {
      std::vector<double> values(atoms.size());
      std::transform(atoms.begin(), atoms.end(), values.begin(), value_of);
      file_->write_rows(in_particles(element), rows, values);
    };
    write("id", [](const AtomRecord& atom) { return atom.id; });
    write("species", [](const AtomRecord& atom) { return atom.type; });
    write("mass", [&](const AtomRecord& atom) { return layout_.masses.at(atom.type - 1); });
  }

  Path path_;
  TrajectoryLayout layout_;
  Index frames_;  ///< Whole ones.
  std::optional<Hdf5File> file_;
  Index step_ = 0;
  Index atoms_written_ = 0;
};

}  // namespace

std::unique_ptr<Trajectory> open_h5md(const Path& path, const TrajectoryLayout& layout, Index last_kept_step) {
  Index frames = 0;
  if (std::filesystem::is_regular_file(path)) {
    try {
      if (last_kept_step >= 0) frames = keep_frames(path, layout.atoms, last_kept_step);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("cannot continue {}: {}; move it away", path.string(), error.what()));
    }
    if (frames == 0) std::filesystem::remove(path);
  }
  return std::make_unique<H5md>(path, layout, frames);
}

}  // namespace a2
