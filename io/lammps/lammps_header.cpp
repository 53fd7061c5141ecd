#include "io/lammps/lammps_header.hpp"

#include <fmt/core.h>

#include <cmath>
#include <regex>
#include <set>
#include <stdexcept>

#include "base/host_memory.hpp"
#include "base/text.hpp"
#include "io/atoms/bonded_records.hpp"

namespace a2::io {
namespace {

using Names = std::initializer_list<std::string_view>;

const Names supported_counts{"atoms",
                             "bonds",
                             "angles",
                             "dihedrals",
                             "impropers",
                             "atom types",
                             "bond types",
                             "angle types",
                             "dihedral types",
                             "improper types",
                             "extra bond per atom",
                             "extra angle per atom",
                             "extra dihedral per atom",
                             "extra improper per atom",
                             "extra special per atom"};
const Names must_be_zero{"ellipsoids", "lines", "triangles", "bodies", "crossterms"};
const Names box_bounds{"xlo xhi", "ylo yhi", "zlo zhi"};
const Names box_vectors{"avec", "bvec", "cvec"};

bool is_among(Names names, std::string_view name) { return std::find(names.begin(), names.end(), name) != names.end(); }

/// The box as the header's lines give it: by bounds and tilts, or by three edge vectors and an origin.
class BoxReader {
 public:
  explicit BoxReader(const LineReader& lines) : lines_(lines) {}

  /// Reads the current line, of `values` numbers and then `keyword`. Returns false if it is not about the box.
  bool read(std::size_t values, std::string_view keyword) {
    if (values == 2 && is_among(box_bounds, keyword)) {
      read_bounds(keyword);
    } else if (values == 3 && keyword == "xy xz yz") {
      box_.tilt = vector_of("a tilt");
      has_bounds_ = true;
      last_line_ = lines_.line();
    } else if (values == 3 && is_among(box_vectors, keyword)) {
      edges_[keyword[0] - 'a'] = vector_of("the box's edge");
      has_vectors_ = true;
      last_line_ = lines_.line();
    } else if (values == 3 && keyword == "abc origin") {
      origin_ = vector_of("the box's origin");
      has_vectors_ = true;
    } else {
      return false;
    }
    if (has_bounds_ && has_vectors_) lines_.refuse("the header gives the box both by its bounds and by its vectors");
    return true;
  }

  const Names& needed_keywords() const { return has_vectors_ ? box_vectors : box_bounds; }

  RestrictedCell cell() const {
    try {
      return has_vectors_ ? restricted_cell(edges_, origin_) : RestrictedCell{with_checked_tilt(box_), std::nullopt};
    } catch (const std::invalid_argument& error) {
      lines_.refuse_at(last_line_, error.what());
    }
  }

 private:
  Xyz vector_of(std::string_view what) const {
    return {lines_.number(0, what), lines_.number(1, what), lines_.number(2, what)};
  }

  void read_bounds(std::string_view keyword) {
    const int axis = keyword[0] - 'x';
    const double low = box_.low[axis] = lines_.number(0, "the box's lower bound");
    const double high = box_.high[axis] = lines_.number(1, "the box's upper bound");
    if (high <= low) lines_.refuse(fmt::format("the box is empty: {} are {} and {}", keyword, low, high));
    if (!std::isfinite(high - low)) lines_.refuse("the box is infinitely long");
    has_bounds_ = true;
  }

  const LineReader& lines_;
  BoxRecord box_;
  Xyz origin_{};
  CellEdges edges_{};
  Index last_line_ = 0;  ///< The line of the tilts, or of the last edge.
  bool has_bounds_ = false;
  bool has_vectors_ = false;
};

/// Reads a line such as "12 atoms", which has `values` numbers and then `keyword`.
void read_count(const LineReader& lines, std::size_t values, std::string_view keyword, LammpsHeader& header) {
  if (values != 1 || !header.counts.contains(keyword))
    lines.refuse(fmt::format("{} is not a header line of a LAMMPS data file", excerpt(joined(lines.words()))));
  const Index most_types = keyword == "atom types" ? most_declared_atom_types : most_declared_term_types;
  const Index most = keyword.ends_with(" types") ? most_types : largest_atom_id;
  const Index count = header.counts.at(keyword) = lines.integer(0, fmt::format("the number of {}", keyword), 0, most);
  if (count > 0 && is_among(must_be_zero, keyword)) {
    lines.refuse(fmt::format("{}{} are not supported, and the file has {}", keyword == "crossterms" ? "CMAP " : "",
                             keyword, count));
  }
}

/// The units that a title states. LAMMPS ends one with "units = real", and marks the files it ships with "UNITS: real".
std::string units_in(std::string_view title) {
  constexpr std::size_t longest_title = 1000;
  static const std::regex statement(R"(\b(?:units|UNITS) *[=:] *(lj|real|metal|si|cgs|electron|micro|nano)\b)");
  const std::string text(title.substr(0, longest_title));
  std::smatch found;
  return std::regex_search(text, found, statement) ? found.str(1) : "";
}

/// Moves to the next line that has words, and keeps any keys of a case on the way.
bool next_header_line(LineReader& lines, LammpsHeader& header) {
  constexpr Index last_line_with_keys = 1000;
  while (lines.next_line() && lines.words().empty()) {
    if (!lines.comment().starts_with(case_key_prefix) || lines.line() > last_line_with_keys) continue;
    header.case_keys.append(lines.line() - 1 - std::ranges::count(header.case_keys, '\n'), '\n');
    header.case_keys += lines.comment().substr(case_key_prefix.size());
    if (header.case_keys.ends_with('\r')) header.case_keys.pop_back();
  }
  return !lines.words().empty();
}

void check_memory(const LineReader& lines, const LammpsHeader& header) {
  constexpr double bytes_beside_an_atom = 48;  // Its line, and its charge and molecule in two orders.
  constexpr double bytes_for_a_type = 200;     // Its coefficients, as read and as used.
  double needed = static_cast<double>(header.number_of("atom")) * (sizeof(AtomRecord) + bytes_beside_an_atom);
  for (const char* kind : term::names) {
    needed +=
        static_cast<double>(header.number_of(kind)) * sizeof(TermRecord) + header.types_of(kind) * bytes_for_a_type;
  }
  const auto available = static_cast<double>(free_host_bytes());
  if (needed <= available) return;
  lines.refuse(
      fmt::format("the header's counts need {} of memory on every rank, and {} is free. If they are right, "
                  "start from a smaller file and system.replicate",
                  format_bytes(needed), format_bytes(available)));
}

}  // namespace

bool LammpsHeader::has_terms() const {
  return std::ranges::any_of(term::names, [&](const char* kind) { return number_of(kind) > 0; });
}

LammpsHeader read_lammps_header(LineReader& lines) {
  LammpsHeader header;
  for (const Names names : {supported_counts, must_be_zero}) {
    for (const std::string_view name : names) header.counts[name] = 0;
  }
  std::set<std::string> seen;
  BoxReader box(lines);
  lines.next_line();
  header.units = units_in(lines.text());
  while (next_header_line(lines, header) && to_number(lines.words().front())) {
    const Words words = lines.words();
    std::size_t values = 1;
    while (values < words.size() && to_number(words[values])) ++values;
    const std::string keyword = joined(words.subspan(values));
    if (!box.read(values, keyword)) read_count(lines, values, keyword, header);
    if (!seen.insert(keyword).second) lines.refuse(fmt::format("the header gives {} twice", excerpt(keyword)));
  }

  const std::string ending = lines.words().empty() ? "the end of the file" : excerpt(joined(lines.words()));
  std::vector<std::string_view> keywords{"atoms", "atom types"};
  keywords.insert(keywords.end(), box.needed_keywords());
  for (const std::string_view needed : keywords) {
    if (seen.contains(std::string(needed))) continue;
    lines.refuse(
        fmt::format("the header has no \"{}\" line between the title, which is line 1, and {}", needed, ending));
  }
  header.cell = box.cell();
  if (header.counts.at("atoms") == 0) lines.refuse("the header declares no atoms");
  if (header.counts.at("atom types") == 0) lines.refuse("the header declares no atom types");
  for (const char* kind : term::names) {
    if (header.number_of(kind) > 0 && header.types_of(kind) == 0)
      lines.refuse(fmt::format("the header declares {0}s, but no {0} types", kind));
  }
  if (header.has_terms() && header.number_of("atom") > std::numeric_limits<int>::max())
    lines.refuse("a file with bonded terms must have fewer than 2^31 atoms");
  check_memory(lines, header);
  return header;
}

}  // namespace a2::io
