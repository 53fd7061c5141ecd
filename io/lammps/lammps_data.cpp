#include "io/lammps/lammps_data.hpp"

#include <fmt/core.h>

#include <functional>

#include "base/errors.hpp"
#include "io/lammps/atom_styles.hpp"
#include "io/lammps/lammps_terms.hpp"

namespace a2::io {
namespace {

class DataReader {
 public:
  DataReader(const Path& path, std::string_view case_style)
      : lines_(path), header_(read_lammps_header(lines_)), section_(lines_, header_), case_style_(case_style) {
    system_.units = header_.units;
    data_.case_keys = header_.case_keys;
    system_.box = header_.cell.box;
    system_.types = header_.types_of("atom");
    for (int kind = 0; kind < term::kinds; ++kind) system_.bonded[kind].types = header_.types_of(term::names[kind]);
  }

  LammpsDataFile read() && {
    while (section_.next_section()) read_section();
    if (system_.atoms.empty()) lines_.refuse("the file has no Atoms section");
    for (int kind = 0; kind < term::kinds; ++kind) {
      if (std::ssize(system_.bonded[kind].terms) == header_.number_of(term::names[kind])) continue;
      lines_.refuse(fmt::format("the header declares {}s, but the file has no {}s section", term::names[kind],
                                term_headings[kind]));
    }
    system_.type_labels = section_.atom_labels();
    if (const auto& rotation = header_.cell.rotation) {
      for (AtomRecord& atom : system_.atoms) rotation->apply(atom);
    }
    return std::move(data_);
  }

 private:
  void read_section() {
    const std::string_view name = section_.name();
    if (header_.number_of(section_.subject()) == 0) {
      while (section_.next_row()) continue;  // These describe types that nothing has.
      return;
    }
    if (name.ends_with("Type Labels")) return section_.read_labels();
    if (name == "Atoms") return read_atoms();
    if (name == "Velocities") return read_velocities();
    if (name == "Masses") return read_masses();
    if (name == "Pair Coeffs") return read_pair_coefficients(1);
    if (name == "PairIJ Coeffs") return read_pair_coefficients(2);
    const auto kind = static_cast<term::Kind>(std::find(term::names.begin(), term::names.end(), section_.subject()) -
                                              term::names.begin());
    read_term_section(section_, kind, system_.atoms, system_.bonded[kind]);
  }

  Xyz xyz_from(std::size_t column, std::string_view what) const {
    return {lines_.number(column, what), lines_.number(column + 1, what), lines_.number(column + 2, what)};
  }

  void read_masses() {
    std::map<int, double> masses;
    while (section_.next_row()) {
      section_.expect_columns(2);
      const int type = section_.type_in(0);
      if (masses.contains(type)) lines_.refuse(fmt::format("a second mass for type {}", type));
      masses[type] = lines_.positive_number(1, "the mass");
    }
    for (const auto& [type, mass] : masses) system_.masses.push_back(mass);
  }

  void read_pair_coefficients(std::size_t type_columns) {
    std::set<std::pair<int, int>> seen;
    while (section_.next_row()) {
      const int first = section_.type_in(0);
      const int second = section_.type_in(type_columns - 1);
      if (!seen.emplace(std::min(first, second), std::max(first, second)).second) {
        lines_.refuse(fmt::format("a second set of coefficients for types {} and {}", first, second));
      }
      data_.pair_coeffs.rows.push_back({first, second, section_.coefficients_from(type_columns), lines_.line()});
    }
    if (!section_.style().empty()) data_.pair_coeffs.style = section_.style();
    if (!section_.remark().empty()) data_.pair_coeffs.remark = section_.remark();
  }

  void read_atom(const AtomStyle& style) {
    AtomRecord& atom = system_.atoms.emplace_back();
    atom.id = lines_.integer(0, "the atom id", 1, largest_atom_id);
    if (style.molecule)
      system_.molecules.push_back(lines_.integer(*style.molecule, "the molecule id", 0, largest_atom_id));
    atom.type = section_.type_in(style.type);
    if (style.charge) system_.charges.push_back(lines_.number(*style.charge, "the charge"));
    atom.position = xyz_from(style.position, "a coordinate");
    const std::size_t flags = style.position + 3;
    constexpr Index most = std::numeric_limits<int>::max() / 2;  // Leaves room to cross the box again.
    for (std::size_t column = flags; column < lines_.words().size(); ++column) {
      atom.image[column - flags] = static_cast<int>(lines_.integer(column, "an image flag", -most, most));
    }
    const bool repeats_id = !ids_and_lines_.empty() && ids_and_lines_.back().first == atom.id;
    ids_and_lines_.emplace_back(atom.id, lines_.line());
    if (repeats_id) refuse_second_use_of(atom.id);
  }

  void read_atoms() {
    const std::optional<AtomStyle> headed = atom_style_on(lines_);
    system_.atoms.reserve(section_.rows());
    ids_and_lines_.reserve(section_.rows());
    section_.next_row();
    const std::size_t columns = lines_.words().size();
    const std::optional<AtomStyle> stated = stated_atom_style(lines_, headed, case_style_);
    data_.heading_names_atom_style = headed && headed->fits(columns);
    const AtomStyle style = stated ? *stated : inferred_atom_style(lines_, header_.has_terms());
    if (!style.fits(columns)) {
      lines_.refuse(fmt::format("atom style {} has {} columns, or {} with image flags, not {}", style.name,
                                style.position + 3, style.position + 6, columns));
    }
    if (header_.has_terms() && !style.molecule)
      lines_.refuse(fmt::format("atom style {} cannot have the bonded terms that the header declares", style.name));
    do {
      section_.expect_columns(columns);
      try {
        read_atom(style);
      } catch (const InputError& error) {
        if (stated || columns == 5) throw;  // No other style has so few.
        throw InputError(
            fmt::format("{} (going by its {} columns, the atom style is {}, or one that is not supported, such as {})",
                        error.what(), columns, style.name, style.lookalikes));
      }
    } while (section_.next_row());
    if (!stated && !header_.has_terms()) refuse_densities_as_charges(style);
    data_.atom_style = style.name;
    sort_atoms();
  }

  /// Refuses what may be particles of finite size, which have a density where style full has its charge.
  void refuse_densities_as_charges(const AtomStyle& style) const {
    if (system_.charges.empty() || std::ranges::min(system_.charges) <= 0) return;
    lines_.refuse_at(ids_and_lines_.front().second,
                     fmt::format("column 4 is positive throughout, like the density of atom style {}, which is not "
                                 "supported. If it is a charge, set system.atom_style to {}",
                                 style.lookalikes, style.name));
  }

  void sort_atoms() {
    std::vector<AtomRecord>& atoms = system_.atoms;
    const auto by_id = [](const AtomRecord& a, const AtomRecord& b) { return a.id < b.id; };
    if (!std::is_sorted(atoms.begin(), atoms.end(), by_id)) std::sort(atoms.begin(), atoms.end(), by_id);
    const auto twin = std::adjacent_find(atoms.begin(), atoms.end(), std::not_fn(by_id));
    if (twin != atoms.end()) refuse_second_use_of(twin->id);
    system_.charges = by_id_unless_zero(system_.charges);
    system_.molecules = by_id_unless_zero(system_.molecules);
  }

  void refuse_second_use_of(Index twin) const {
    Index first_line = 0;
    for (const auto& [id, line] : ids_and_lines_) {
      if (id != twin) continue;
      if (first_line > 0) lines_.refuse_at(line, fmt::format("atom id {} is also on line {}", id, first_line));
      first_line = line;
    }
  }

  template <class T>
  std::vector<T> by_id_unless_zero(const std::vector<T>& by_line) const {
    if (std::ranges::count(by_line, T{}) == std::ssize(by_line)) return {};
    std::vector<T> sorted(by_line.size());
    for (std::size_t n = 0; n < by_line.size(); ++n) sorted[index_of(ids_and_lines_[n].first)] = by_line[n];
    return sorted;
  }

  Index index_of(Index id) const {
    const std::optional<Index> index = index_of_id(system_.atoms, id);
    if (!index) lines_.refuse(fmt::format("there is no atom with id {}", id));
    return *index;
  }

  void read_velocities() {
    if (system_.atoms.empty()) lines_.refuse("Velocities must come after Atoms");
    std::vector<bool> seen(system_.atoms.size());
    while (section_.next_row()) {
      section_.expect_columns(4);
      const Index id = lines_.integer(0, "the atom id", 1, largest_atom_id);
      const Index index = index_of(id);
      if (seen[index]) lines_.refuse(fmt::format("a second velocity for atom {}", id));
      seen[index] = true;
      system_.atoms[index].velocity = xyz_from(1, "a velocity");
    }
  }

  LineReader lines_;
  LammpsHeader header_;
  SectionReader section_;
  std::string_view case_style_;
  LammpsDataFile data_;
  SystemModel& system_ = data_.system;
  std::vector<std::pair<Index, Index>> ids_and_lines_;  ///< Each atom's id and line, in the file's order.
};

}  // namespace

LammpsDataFile read_lammps_data(const Path& path, const std::string& atom_style) {
  try {
    return DataReader(path, atom_style).read();
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: the file does not fit in memory", path.string()));
  }
}

}  // namespace a2::io
