#include "io/atoms/extended_xyz.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/atoms/elements.hpp"
#include "io/atoms/xyz_comment.hpp"

namespace a2::io {
namespace {

/// Moves from frame to frame of a file.
class XyzFrames {
 public:
  explicit XyzFrames(const Path& path) : lines_(path) {}

  /// Moves to the next frame's second line. Returns false at the end of the file.
  bool next_frame() {
    while (next_atom()) continue;
    if (!lines_.next()) return false;
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string_view word = lines_.words().front();
    if (word.starts_with(byte_order_mark)) word.remove_prefix(byte_order_mark.size());
    const Index atoms = lines_.words().size() == 1 ? to_integer(word).value_or(0) : 0;
    if (atoms < 1) {
      lines_.refuse(
          fmt::format("a frame must start with its number of atoms, not {}{}", excerpt(joined(lines_.words())),
                      atoms_ > 0 ? fmt::format(". Has the one before more than {}?", count_of(atoms_, "atom")) : ""));
    }
    atoms_ = atoms_left_ = atoms;
    if (!lines_.next_line()) lines_.refuse("the file ends after a frame's number of atoms");
    return true;
  }

  /// Moves to the next atom's line. Returns false once the frame has had all its atoms.
  bool next_atom() {
    if (atoms_left_ == 0) return false;
    if (!lines_.next() || lines_.words().size() == 1)
      lines_.refuse(fmt::format("the frame ends after {} of its {} atoms", atoms_ - atoms_left_, atoms_));
    --atoms_left_;
    return true;
  }

  const LineReader& lines() const { return lines_; }

 private:
  LineReader lines_;
  Index atoms_ = 0;
  Index atoms_left_ = 0;
};

/// Reads the atoms of one frame.
class XyzAtomReader {
 public:
  /// `lines` must be on the frame's second line.
  explicit XyzAtomReader(const LineReader& lines) : lines_(lines), comment_(read_xyz_comment(lines)) {
    if (!species_) lines_.refuse("Properties must have species:S:1");
    if (!position_) lines_.refuse("Properties must have pos:R:3");
    if (momentum_ && velocity_) lines_.refuse("Properties must not have both momenta and velocities");
    for (const char* name : {"initial_charges", "charges", "charge"}) {
      if (!charge_) charge_ = column_of(name, 'R', 1);
    }
    for (const char* name : {"vel", "velo", "velocity"}) {
      if (!momentum_ && !velocity_ && comment_.properties.contains(name)) frame_.unread_velocities = name;
    }
    frame_.periodic = comment_.periodic;
    system_.box = comment_.cell.box;
    system_.units = comment_.units;
  }

  void read_atom() {
    if (lines_.words().size() != comment_.columns)
      lines_.refuse(fmt::format("Properties calls for {} columns, not {}", comment_.columns, lines_.words().size()));
    AtomRecord atom{.id = std::ssize(system_.atoms) + 1, .type = read_type()};
    atom.position = vector_at(*position_, "a coordinate");
    if (velocity_) atom.velocity = vector_at(*velocity_, "a velocity");
    if (momentum_) {
      const double mass = mass_of(atom.type);
      atom.velocity = vector_at(*momentum_, "a momentum");
      for (double& component : atom.velocity) component /= mass;
    }
    if (charge_) system_.charges.push_back(lines_.number(*charge_, "the charge"));
    refuse_fixed_atom();
    if (comment_.cell.rotation) comment_.cell.rotation->apply(atom);
    system_.atoms.push_back(atom);
  }

  XyzFrame finish() && {
    if (std::ranges::count(system_.charges, 0) == std::ssize(system_.charges)) system_.charges.clear();
    return std::move(frame_);
  }

 private:
  /// A property's first column, if the frame has it. Integers serve as real numbers.
  std::optional<std::size_t> column_of(std::string_view name, char kind, std::size_t count) const {
    const auto found = comment_.properties.find(name);
    if (found == comment_.properties.end()) return std::nullopt;
    const XyzProperty& given = found->second;
    if (given.count != count || (given.kind != kind && (given.kind != 'I' || kind != 'R'))) {
      lines_.refuse(
          fmt::format("Properties must have {0}:{1}:{2}, not {0}:{3}:{4}", name, kind, count, given.kind, given.count));
    }
    return given.first;
  }

  Xyz vector_at(std::size_t column, std::string_view what) const {
    return {lines_.number(column, what), lines_.number(column + 1, what), lines_.number(column + 2, what)};
  }

  /// The type of the atom's species. Its first atom gives it its number and its mass.
  int read_type() {
    const std::string_view species = lines_.words()[species_.value()];
    auto known = types_.find(species);
    if (known == types_.end()) {
      known = types_.emplace(species, ++system_.types).first;
      system_.type_labels[system_.types] = species;
      if (mass_) system_.masses.push_back(lines_.positive_number(*mass_, "the mass"));
    }
    const int type = known->second;
    if (mass_ && lines_.number(*mass_, "the mass") != system_.masses[type - 1]) {
      lines_.refuse(
          fmt::format("this atom's mass is not the {} of the first atom of species {}. Give each isotope a species of "
                      "its own",
                      system_.masses[type - 1], excerpt(species)));
    }
    return type;
  }

  /// The mass that the file's momenta were formed with.
  double mass_of(int type) const {
    if (mass_) return system_.masses[type - 1];
    const std::string& species = system_.type_labels.at(type);
    const std::optional<double> mass = species == no_element ? 1 : standard_mass(species);
    if (!mass) lines_.refuse(fmt::format("momenta need a column of masses, since {} is no element", excerpt(species)));
    return *mass;
  }

  void refuse_fixed_atom() const {
    const auto mask = comment_.properties.find("move_mask");
    if (mask == comment_.properties.end()) return;
    for (const std::string_view flag : lines_.words().subspan(mask->second.first, mask->second.count)) {
      if (xyz_flag(lines_, flag, "move_mask")) continue;
      lines_.refuse(
          "move_mask fixes this atom, which only the case can do. Write the file without constraints (in ASE, del "
          "atoms.constraints), and give a [group.NAME] of such atoms frozen = true");
    }
  }

  const LineReader& lines_;
  XyzComment comment_;
  std::optional<std::size_t> species_ = column_of("species", 'S', 1);
  std::optional<std::size_t> position_ = column_of("pos", 'R', 3);
  std::optional<std::size_t> momentum_ = column_of("momenta", 'R', 3);
  std::optional<std::size_t> velocity_ = column_of("velocities", 'R', 3);
  std::optional<std::size_t> mass_ = column_of("masses", 'R', 1);
  std::optional<std::size_t> charge_;
  std::map<std::string, int, std::less<>> types_;
  XyzFrame frame_;
  SystemModel& system_ = frame_.system;
};

/// The place of the wanted frame, from 0. Frames after one that is chosen by its place are not looked at.
Index find_xyz_frame(const Path& path, std::optional<Index> frame) {
  XyzFrames frames(path);
  Index count = 0;
  while (frames.next_frame()) {
    if (count++ == frame) return count - 1;
  }
  if (count == 0) frames.lines().refuse("the file is empty");
  if (!frame && count == 1) return 0;
  if (frame && *frame < 0 && count + *frame >= 0) return count + *frame;
  throw InputError(fmt::format("{} has {}. Set system.frame to one from 0 to {}, or from -1 for the last to -{}",
                               path.string(), count_of(count, "frame"), count - 1, count));
}

}  // namespace

bool is_xyz_file(const Path& path) {
  std::string ending = (path.extension() == ".gz" ? path.stem() : path).extension().string();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending == ".xyz" || ending == ".extxyz";
}

XyzFrame read_extended_xyz(const Path& path, std::optional<Index> frame) {
  const Index place = find_xyz_frame(path, frame);
  XyzFrames frames(path);
  for (Index n = 0; n <= place; ++n) {
    if (!frames.next_frame()) frames.lines().refuse("the file changed while it was being read");
  }
  try {
    XyzAtomReader reader(frames.lines());
    while (frames.next_atom()) reader.read_atom();
    return std::move(reader).finish();
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: the file does not fit in memory", path.string()));
  }
}

double ase_time_unit(std::string_view units) {
  constexpr double femtoseconds = 10.180505671156725;  // From CODATA 2014, as ASE has it.
  if (units == "lj") return 1;
  return units == "real" ? femtoseconds : femtoseconds / 1000;
}

}  // namespace a2::io
