#include "io/lammps/potential_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/files/line_reader.hpp"

namespace a2::io {
namespace {

/// Reads the first line, and moves to the first that has words. Returns what follows "UNITS:" in the first's comment.
std::string begin_potential_file(LineReader& lines) {
  lines.next_line();
  std::vector<std::string_view> words;
  split_words(lines.comment(), words);
  const auto tag = std::ranges::find(words, "UNITS:");
  std::string units(words.end() - tag >= 2 ? tag[1] : "");
  if (lines.words().empty() && !lines.next()) lines.refuse("the file has nothing but comments");
  return units;
}

/// The line under a table's keyword, such as "N 500 R 1.0 10.0".
struct TableHeading {
  Index rows = 0;
  int power = 0;  ///< The power of r that is evenly spaced over `range`; 0 if the rows give their own distances.
  std::array<double, 2> range{};
  std::optional<std::array<double, 2>> slopes_of_force;

  explicit TableHeading(const LineReader& lines) {
    constexpr Index most_rows = 10'000'000;
    const Words words = lines.words();
    for (std::size_t n = 0; n < words.size(); n += words[n] == "N" ? 2 : 3) {
      if (words[n] == "N") {
        rows = lines.integer(n + 1, "the number of rows", 2, most_rows);
      } else if (words[n] == "R" || words[n] == "RSQ") {
        power = words[n] == "R" ? 1 : 2;
        range = {lines.number(n + 1, "the first distance"), lines.number(n + 2, "the last distance")};
      } else if (words[n] == "FPRIME" || words[n] == "FP") {
        slopes_of_force = {lines.number(n + 1, "the force's slope"), lines.number(n + 2, "the force's slope")};
      } else {
        lines.refuse(
            fmt::format("a table's keyword must be followed by a line of N and any of R, RSQ and FPRIME, and "
                        "this has {}",
                        excerpt(words[n])));
      }
    }
    if (rows == 0) lines.refuse("a table's keyword must be followed by a line with N, the number of rows");
  }

  double distance(Index row) const {
    const double share = static_cast<double>(row) / static_cast<double>(rows - 1);
    return std::pow(std::lerp(std::pow(range[0], power), std::pow(range[1], power), share), 1.0 / power);
  }
};

PairTable read_pair_table(LineReader& lines) {
  lines.next();
  const TableHeading heading(lines);
  PairTable table{{}, {}, {}, heading.slopes_of_force};
  for (Index row = 0; row < heading.rows; ++row) {
    if (!lines.next() || lines.words().size() != 4) {
      lines.refuse(
          fmt::format("row {} of {} must have an index, a distance, an energy and a force", row + 1, heading.rows));
    }
    const double given = lines.number(1, "the distance");
    const double r = heading.power > 0 ? heading.distance(row) : given;
    if (r < 0 || (row > 0 && r <= table.distances.back())) lines.refuse("the distances must rise, from zero or more");
    if (std::abs(given - r) > 0.01 * heading.distance(heading.rows - 1) && heading.power > 0)
      lines.refuse(fmt::format("the distance is {}, but the table's heading makes it {:.6g}", given, r));
    table.distances.push_back(r);
    table.energies.push_back(lines.number(2, "the energy"));
    table.forces.push_back(lines.number(3, "the force"));
  }
  return table;
}

}  // namespace

TripletFile read_triplet_file(const Path& path, std::size_t numbers) {
  LineReader lines(path);
  TripletFile file{begin_potential_file(lines), {}, {}};
  const std::string form = fmt::format("each entry must have three elements and {} numbers", numbers);
  for (; !lines.words().empty(); lines.next()) {
    std::array<std::string, 3> elements;
    TripletFile::Entry entry{{}, lines.line()};
    std::size_t column = 0;
    for (std::size_t n = 0; n < elements.size() + numbers; ++n, ++column) {
      if (column == lines.words().size()) {
        if (!lines.next()) lines.refuse_at(entry.line, "the file ends within this entry: " + form);
        column = 0;
      }
      const std::string_view word = lines.words()[column];
      if (to_number(word).has_value() != (n >= elements.size()))
        lines.refuse(fmt::format("{} is out of place: {}. Is the file for this pair.style?", excerpt(word), form));
      if (n >= elements.size()) {
        entry.values.push_back(lines.number(column, "a parameter"));
      } else {
        elements[n] = word;
      }
    }
    if (column < lines.words().size()) lines.refuse(form + ", and this has more. Is the file for this pair.style?");
    for (const std::string& element : elements) {
      constexpr std::size_t most_elements = 256;
      if (std::ranges::count(file.elements, element) == 0) file.elements.push_back(element);
      if (file.elements.size() > most_elements) lines.refuse("the file has over 256 elements");
    }
    if (const auto [earlier, is_new] = file.entries.emplace(elements, entry); !is_new) {
      lines.refuse_at(entry.line,
                      fmt::format("these three elements have an entry at line {} too", earlier->second.line));
    }
  }
  return file;
}

PairTableFile read_pair_table_file(const Path& path) {
  LineReader lines(path);
  PairTableFile file{begin_potential_file(lines), {}};
  for (; !lines.words().empty(); lines.next()) {
    const std::string keyword(lines.words().front());
    if (file.tables.contains(keyword))
      lines.refuse(fmt::format("an earlier table has the keyword {} too", excerpt(keyword)));
    if (lines.words().size() == 4 && to_number(keyword))
      lines.refuse("this row is beyond the N of its table, or before any keyword");
    file.tables[keyword] = read_pair_table(lines);
  }
  return file;
}

}  // namespace a2::io
