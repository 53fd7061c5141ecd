#include "io/lammps_data.hpp"

#include <fmt/core.h>

#include <functional>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/atom_styles.hpp"
#include "io/lammps_header.hpp"

namespace a2 {
namespace {

/// A heading, and the keyword in the header that counts the lines under it.
struct Section {
  std::string_view name;
  std::string_view counted_by;
};

const std::initializer_list<Section> sections{
    {"Atoms", "atoms"},
    {"Velocities", "atoms"},
    {"Masses", "atom types"},
    {"Atom Type Labels", "atom types"},
    {"Pair Coeffs", "atom types"},
    {"PairIJ Coeffs", "atom types"},
    {"Bonds", "bonds"},
    {"Bond Coeffs", "bond types"},
    {"Bond Type Labels", "bond types"},
    {"Angles", "angles"},
    {"Angle Coeffs", "angle types"},
    {"Angle Type Labels", "angle types"},
    {"BondBond Coeffs", "angle types"},
    {"BondAngle Coeffs", "angle types"},
    {"Dihedrals", "dihedrals"},
    {"Dihedral Coeffs", "dihedral types"},
    {"Dihedral Type Labels", "dihedral types"},
    {"MiddleBondTorsion Coeffs", "dihedral types"},
    {"EndBondTorsion Coeffs", "dihedral types"},
    {"AngleTorsion Coeffs", "dihedral types"},
    {"AngleAngleTorsion Coeffs", "dihedral types"},
    {"BondBond13 Coeffs", "dihedral types"},
    {"Impropers", "impropers"},
    {"Improper Coeffs", "improper types"},
    {"Improper Type Labels", "improper types"},
    {"AngleAngle Coeffs", "improper types"},
};

const Section* section_headed(Words words) {
  if (words.front().front() < 'A') return nullptr;  // Quick for rows of numbers.
  const std::string name = joined(words);
  const Section* found = std::find_if(sections.begin(), sections.end(), [&](Section s) { return s.name == name; });
  return found == sections.end() ? nullptr : found;
}

/// Containers grow with the lines that are there, never with the counts that are declared.
class DataReader {
 public:
  DataReader(const Path& path, std::string_view case_style)
      : lines_(path), header_(read_lammps_header(lines_)), case_style_(case_style) {
    data_.box = header_.box;
    data_.types = static_cast<int>(header_.counts.at("atom types"));
  }

  LammpsData read() && {
    std::set<std::string_view> seen;
    for (; !lines_.words().empty(); lines_.next()) {
      enter_section();
      if (!seen.insert(section_.name).second) lines_.refuse(fmt::format("a second {} section", section_.name));
      read_section();
    }
    if (data_.atoms.empty()) lines_.refuse("the file has no Atoms section");
    return std::move(data_);
  }

 private:
  void enter_section() {
    const Section* section = section_headed(lines_.words());
    if (section == nullptr && to_number(lines_.words().front())) {
      lines_.refuse(fmt::format("{} has more than the {} that the header's count of {} calls for", section_.name,
                                count_of(rows_, "line"), section_.counted_by));
    }
    if (section == nullptr) lines_.refuse(fmt::format("section {} is not supported", excerpt(joined(lines_.words()))));
    section_ = *section;
    rows_ = header_.counts.at(section_.counted_by);
    if (section_.name == "PairIJ Coeffs") rows_ = rows_ * (rows_ + 1) / 2;
    rows_read_ = 0;
  }

  void read_section() {
    if (section_.name == "Atoms") return read_atoms();
    if (section_.name == "Velocities") return read_velocities();
    if (section_.name == "Masses") return read_masses();
    if (section_.name == "Atom Type Labels") return read_labels();
    if (section_.name == "Pair Coeffs") return read_pair_coefficients(1);
    if (section_.name == "PairIJ Coeffs") return read_pair_coefficients(2);
    while (next_row()) continue;  // The rest describe bonded terms, of which the header admits none.
  }

  /// False once the section has had all its lines.
  bool next_row() {
    if (rows_read_ == rows_) return false;
    if (!lines_.next() || section_headed(lines_.words()) != nullptr) {
      lines_.refuse(fmt::format("{} ends after {}, but the header's count of {} calls for {}", section_.name,
                                count_of(rows_read_, "line"), section_.counted_by, rows_));
    }
    ++rows_read_;
    return true;
  }

  void expect_columns(std::size_t columns) const {
    if (lines_.words().size() == columns) return;
    lines_.refuse(fmt::format("expected {} columns in {}, not {}", columns, section_.name, lines_.words().size()));
  }

  int type_in(std::size_t column) const {
    if (!labels_.empty() && column < lines_.words().size()) {
      const auto label = labels_.find(lines_.words()[column]);
      if (label != labels_.end()) return label->second;
    }
    return static_cast<int>(lines_.integer(column, "the atom type", 1, data_.types));
  }

  Xyz xyz_from(std::size_t column, std::string_view what) const {
    return {lines_.number(column, what), lines_.number(column + 1, what), lines_.number(column + 2, what)};
  }

  void read_labels() {
    while (next_row()) {
      expect_columns(2);
      const std::string_view label = lines_.words()[1];
      if (to_number(label) && label.front() < 'A') lines_.refuse("a type label cannot be a number");
      if (!labels_.emplace(label, type_in(0)).second) lines_.refuse(fmt::format("a second label {}", excerpt(label)));
    }
  }

  void read_masses() {
    std::map<int, double> masses;
    while (next_row()) {
      expect_columns(2);
      const int type = type_in(0);
      if (masses.contains(type)) lines_.refuse(fmt::format("a second mass for type {}", type));
      masses[type] = lines_.positive_number(1, "the mass");
    }
    for (const auto& [type, mass] : masses) data_.masses.push_back(mass);
  }

  void read_pair_coefficients(std::size_t type_columns) {
    std::vector<std::string_view> comment;
    split_words(lines_.comment(), comment);
    if (!comment.empty()) data_.pair_style = comment.front();
    std::set<std::pair<int, int>> seen;
    while (next_row()) {
      const int first = type_in(0);
      const int second = type_in(type_columns - 1);
      if (!seen.emplace(std::min(first, second), std::max(first, second)).second) {
        lines_.refuse(fmt::format("a second set of coefficients for types {} and {}", first, second));
      }
      std::vector<double> values;
      for (std::size_t column = type_columns; column < lines_.words().size(); ++column) {
        if (data_.pair_style.starts_with("hybrid")) lines_.refuse("hybrid pair styles are not supported");
        values.push_back(lines_.number(column, "a pair coefficient"));
      }
      data_.pair_coefficients.push_back({first, second, std::move(values), lines_.line()});
    }
  }

  AtomRecord read_atom(const AtomStyle& style) const {
    AtomRecord atom;
    atom.id = lines_.integer(0, "the atom id", 1, largest_atom_id);
    if (style.molecule) lines_.integer(*style.molecule, "the molecule id", 0, largest_atom_id);
    atom.type = type_in(style.type);
    if (style.charge && lines_.number(*style.charge, "the charge") != 0) {
      lines_.refuse(
          fmt::format("charges are not supported, and atom {} has {}", atom.id, lines_.words()[*style.charge]));
    }
    atom.position = xyz_from(style.position, "a coordinate");
    const std::size_t flags = style.position + 3;
    constexpr Index most = std::numeric_limits<int>::max() / 2;  // Leaves room to cross the box again.
    for (std::size_t column = flags; column < lines_.words().size(); ++column) {
      atom.image[column - flags] = static_cast<int>(lines_.integer(column, "an image flag", -most, most));
    }
    return atom;
  }

  void read_atoms() {
    const std::optional<AtomStyle> stated = stated_atom_style(lines_, case_style_);
    next_row();
    const std::size_t columns = lines_.words().size();
    const AtomStyle style = stated ? *stated : inferred_atom_style(lines_);
    if (!style.fits(columns)) {
      lines_.refuse(fmt::format("atom style {} has {} columns, or {} with image flags, not {}", style.name,
                                style.position + 3, style.position + 6, columns));
    }
    std::vector<std::pair<Index, Index>> ids_and_lines;
    do {
      expect_columns(columns);
      try {
        data_.atoms.push_back(read_atom(style));
      } catch (const InputError& error) {
        if (stated || columns == 5) throw;  // No other style has so few.
        throw InputError(
            fmt::format("{} (going by its {} columns, the atom style is {}, or one that is not supported, such as {})",
                        error.what(), columns, style.name, style.lookalikes));
      }
      ids_and_lines.emplace_back(data_.atoms.back().id, lines_.line());
    } while (next_row());
    sort_atoms(ids_and_lines);
  }

  void sort_atoms(const std::vector<std::pair<Index, Index>>& ids_and_lines) {
    std::vector<AtomRecord>& atoms = data_.atoms;
    const auto by_id = [](const AtomRecord& a, const AtomRecord& b) { return a.id < b.id; };
    if (!std::is_sorted(atoms.begin(), atoms.end(), by_id)) std::sort(atoms.begin(), atoms.end(), by_id);
    const auto twin = std::adjacent_find(atoms.begin(), atoms.end(), std::not_fn(by_id));
    if (twin == atoms.end()) return;
    Index first_line = 0;
    for (const auto& [id, line] : ids_and_lines) {
      if (id != twin->id) continue;
      if (first_line > 0) lines_.refuse_at(line, fmt::format("atom id {} is also on line {}", id, first_line));
      first_line = line;
    }
  }

  std::size_t place_of(Index id) const {
    const std::vector<AtomRecord>& atoms = data_.atoms;
    const Index without_gaps = id - atoms.front().id;
    if (Range{0, std::ssize(atoms)}.contains(without_gaps) && atoms[without_gaps].id == id) return without_gaps;
    const auto found = std::partition_point(atoms.begin(), atoms.end(), [&](const AtomRecord& a) { return a.id < id; });
    if (found == atoms.end() || found->id != id) lines_.refuse(fmt::format("there is no atom with id {}", id));
    return found - atoms.begin();
  }

  void read_velocities() {
    if (data_.atoms.empty()) lines_.refuse("Velocities must come after Atoms");
    std::vector<bool> seen(data_.atoms.size());
    while (next_row()) {
      expect_columns(4);
      const Index id = lines_.integer(0, "the atom id", 1, largest_atom_id);
      const std::size_t place = place_of(id);
      if (seen[place]) lines_.refuse(fmt::format("a second velocity for atom {}", id));
      seen[place] = true;
      data_.atoms[place].velocity = xyz_from(1, "a velocity");
    }
    data_.has_velocities = true;
  }

  LineReader lines_;
  LammpsHeader header_;
  std::string_view case_style_;
  LammpsData data_;
  std::map<std::string, int, std::less<>> labels_;
  Section section_;
  Index rows_ = 0;
  Index rows_read_ = 0;
};

}  // namespace

LammpsData read_lammps_data(const Path& path, const std::string& atom_style) {
  return DataReader(path, atom_style).read();
}

}  // namespace a2
