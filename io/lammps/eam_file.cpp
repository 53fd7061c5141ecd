#include "io/lammps/eam_file.hpp"

#include <fmt/core.h>

#include "io/atoms/elements.hpp"
#include "io/files/line_reader.hpp"

namespace a2::io {
namespace {

/// Coulomb's constant in eV Angstrom, rounded as in LAMMPS and DYNAMO, since the funcfl tables were fitted with that.
constexpr double hartree_times_bohr = 27.2 * 0.529;

constexpr Index fewest_samples = 5;  // Slopes are taken over five points.

std::string symbol_of(Index atomic_number) {
  const std::string_view symbol = chemical_symbol(atomic_number);
  return symbol.empty() ? std::to_string(atomic_number) : std::string(symbol);
}

bool is_number(std::string_view word) { return to_number(word).has_value(); }
bool are_numbers(Words words) { return std::all_of(words.begin(), words.end(), is_number); }

/// Whether line 4 names elements, as in setfl and Finnis-Sinclair files. A funcfl file has its first table there.
bool names_elements(const Path& path) {
  LineReader lines(path);
  for (int line = 0; line < 3; ++line) lines.next_line();
  return lines.next() && lines.words().size() > 1 && to_integer(lines.words()[0]) && !is_number(lines.words()[1]);
}

/// Whether a line is like "29 63.55 3.615 fcc", perhaps without the lattice. A wrong answer leaves too many or too few
/// values, so the file is refused.
bool introduces_element(Words words) {
  if (words.size() < 2) return false;
  return !are_numbers(words) || (words.size() <= 4 && to_integer(words[0]) && to_number(words[1]) > 0);
}

struct TableGrid {
  Index count = 0;
  double spacing = 0;
};

/// Reads one EAM file. Each private function starts on its first line, and ends on the line after its last.
class EamReader {
 public:
  explicit EamReader(const Path& path) : lines_(path) {}

  EamTables read_funcfl() && {
    read_comments(1);
    if (lines_.words().size() < 2 || !are_numbers(lines_.words().first(2))) {
      lines_.refuse(
          "not an EAM table: funcfl has an atomic number and a mass on line 2, and setfl and "
          "Finnis-Sinclair list their elements on line 4");
    }
    tables_.elements = {symbol_of(lines_.integer(0, "the atomic number", 0))};
    read_mass();
    read_grids();
    tables_.embedding = {read_table(rho_, "the embedding energy")};
    Samples pair = read_table(r_, "the effective charge");
    for (double& value : pair.values) value = hartree_times_bohr * value * value;  // r phi = Z^2 in atomic units.
    tables_.r_times_pair = {pair};
    tables_.density = {read_table(r_, "the density")};
    check_remainder();
    return std::move(tables_);
  }

  EamTables read_setfl() && {
    read_comments(3);
    read_elements();
    read_grids();
    const std::vector<std::string>& names = tables_.elements;
    const std::size_t count = names.size();
    std::vector<Samples> densities;
    bool finnis_sinclair = false;
    for (std::size_t element = 0; element < count; ++element) {
      if (!introduces_element(lines_.words())) {
        lines_.refuse(fmt::format("expected the atomic number and mass of {}", excerpt(names[element])));
      }
      read_mass();
      tables_.embedding.push_back(read_table(rho_, "the embedding energy of " + excerpt(names[element])));
      const std::string density = "the density of " + excerpt(names[element]);
      densities.push_back(read_table(r_, density));
      // Finnis-Sinclair goes on with the density that this element gives at each of the others.
      if (element == 0) finnis_sinclair = !introduces_element(lines_.words());
      for (std::size_t at = 1; finnis_sinclair && at < count; ++at) densities.push_back(read_table(r_, density));
    }
    std::vector<Samples> triangle;
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        triangle.push_back(read_table(r_, "the pair energy of " + excerpt(names[a] + "-" + names[b])));
      }
    }
    check_remainder();

    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b) {
        const std::size_t row = std::max(a, b);
        tables_.density.push_back(densities[finnis_sinclair ? a * count + b : a]);
        tables_.r_times_pair.push_back(triangle[row * (row + 1) / 2 + std::min(a, b)]);
      }
    }
    return std::move(tables_);
  }

 private:
  /// Skips lines of free text. LAMMPS's own files state their units on the first, which must be metal.
  void read_comments(int count) {
    lines_.next_line();
    std::vector<std::string_view> words;
    split_words(lines_.comment(), words);
    words.insert(words.begin(), lines_.words().begin(), lines_.words().end());
    for (std::size_t word = 1; word < words.size(); ++word) {
      if (words[word - 1] != "UNITS:" || words[word] == "metal") continue;
      lines_.refuse(fmt::format("EAM tables must be in metal units, not {}", excerpt(words[word])));
    }
    for (int line = 1; line < count; ++line) lines_.next_line();
    lines_.next();
  }

  void read_elements() {
    const Index count = lines_.integer(0, "the number of elements", 1);
    const Words names = lines_.words().subspan(1);
    if (std::ssize(names) != count) {
      lines_.refuse(fmt::format("the number of elements is {}, but the line names {}", count, names.size()));
    }
    tables_.elements.assign(names.begin(), names.end());
    lines_.next();
  }

  void read_mass() {
    tables_.masses.push_back(lines_.positive_number(1, "the mass"));
    lines_.next();
  }

  void read_grids() {
    const Words words = lines_.words();
    if (words.size() < 5) lines_.refuse("not an EAM table: expected Nrho, drho, Nr, dr and the cutoff");
    rho_ = {lines_.integer(0, "Nrho", fewest_samples), lines_.positive_number(1, "drho")};
    r_ = {lines_.integer(2, "Nr", fewest_samples), lines_.positive_number(3, "dr")};
    tables_.cutoff = lines_.positive_number(4, "the cutoff");
    if (words.size() > 5 && is_number(words[5])) {
      lines_.refuse("eam/he tables, which have a sixth number on this line, are not supported");
    }
    lines_.next();
  }

  /// Reads one table. As in LAMMPS, it starts on a new line, and what is left of its last line is padding.
  Samples read_table(TableGrid grid, const std::string& what) {
    Samples table{grid.spacing, {}};
    const std::string value = "a value of " + what;
    for (; std::ssize(table.values) < grid.count; lines_.next()) {
      if (lines_.words().empty()) {
        lines_.refuse(fmt::format("the file ends after {} of the {} values of {} (each table must start on a new line)",
                                  table.values.size(), grid.count, what));
      }
      const Index wanted = std::min<Index>(std::ssize(lines_.words()), grid.count - std::ssize(table.values));
      for (Index column = 0; column < wanted; ++column) table.values.push_back(lines_.number(column, value));
    }
    return table;
  }

  /// Checks what follows the last table. Remarks and a few zeros are harmless; other numbers mean another format.
  void check_remainder() {
    const Index first_line = lines_.line();
    Index values = 0;
    bool all_zero = true;
    bool ends_in_polynomial = false;
    for (; !lines_.words().empty() && are_numbers(lines_.words()); lines_.next()) {
      const Words words = lines_.words();
      values += std::ssize(words);
      for (const std::string_view word : words) all_zero = all_zero && to_number(word) == 0;
      ends_in_polynomial = to_integer(words[0]) == std::ssize(words) - 2;  // The degree, then the coefficients.
    }
    while (lines_.next_line()) continue;  // gzip's checksum comes last.

    const Index elements = std::ssize(tables_.elements);
    if (all_zero && values < r_.count) return;
    if (values >= elements * (elements + 1) * r_.count) {
      lines_.refuse_at(first_line, "ADP potentials, whose dipole and quadrupole tables start here, are not supported");
    }
    if (ends_in_polynomial) {
      lines_.refuse_at(first_line, "eam/cd potentials, whose polynomial h(x) is here, are not supported");
    }
    lines_.refuse_at(first_line, fmt::format("{} more numbers follow the last table than Nrho and Nr allow", values));
  }

  LineReader lines_;
  EamTables tables_;
  TableGrid rho_;
  TableGrid r_;
};

}  // namespace

EamTables read_eam_file(const Path& path) {
  return names_elements(path) ? EamReader(path).read_setfl() : EamReader(path).read_funcfl();
}

}  // namespace a2::io
