#include "io/atoms/xyz_comment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>

namespace a2::io {
namespace {

constexpr std::string_view xyz_blanks = " \t\r";

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// The pairs KEY=VALUE on a line. Keys are in lower case, and those without a value are left out.
class XyzPairs {
 public:
  explicit XyzPairs(const LineReader& lines) : lines_(lines), rest_(lines.text()) {
    while (skip_blanks()) {
      const std::string key = in_lower_case(take_item(/*is_key=*/true));
      if (!skip_blanks() || rest_.front() != '=') continue;
      rest_.remove_prefix(1);
      skip_blanks();
      values_.emplace(key, take_item(/*is_key=*/false));
    }
  }

  std::optional<std::string> text(const std::string& key) const {
    const auto [first, end] = values_.equal_range(in_lower_case(key));
    if (first == end) return std::nullopt;
    if (std::next(first) != end) lines_.refuse(fmt::format("{} is given twice", key));
    return first->second;
  }

  /// The items of a list, which must have so many; none if the key is absent.
  std::vector<std::string> list(const std::string& key, std::size_t count) const {
    std::optional<std::string> value = text(key);
    if (!value) return {};
    std::ranges::replace_if(
        *value, [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
    std::vector<std::string_view> words;
    split_words(*value, words);
    if (words.size() != count) lines_.refuse(fmt::format("{} must have {} values, not {}", key, count, words.size()));
    return {words.begin(), words.end()};
  }

  std::vector<double> numbers(const std::string& key, std::size_t count) const {
    std::vector<double> values;
    for (const std::string& word : list(key, count)) {
      const std::optional<double> value = to_number(word);
      if (!value || !std::isfinite(*value))
        lines_.refuse(fmt::format("{} must have finite numbers, not {}", key, excerpt(word)));
      values.push_back(*value);
    }
    return values;
  }

 private:
  /// Returns whether anything is left.
  bool skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(xyz_blanks), rest_.size()));
    return !rest_.empty();
  }

  /// Takes a key or a value, which ends at a blank outside quotes and brackets. A backslash escapes what follows it.
  std::string take_item(bool is_key) {
    constexpr std::string_view openers = "\"'{[";
    constexpr std::string_view closers = "\"'}]";
    std::string item;
    std::string awaited;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      const std::size_t opener = openers.find(c);
      if (c == '\\' && rest_.size() > 1) {
        rest_.remove_prefix(1);
        item += rest_.front();
      } else if (!awaited.empty() && c == awaited.back()) {
        awaited.pop_back();
      } else if (opener != std::string_view::npos && (awaited.empty() ? item.empty() : awaited.back() == ']')) {
        awaited += closers[opener];
      } else if (awaited.empty() && (xyz_blanks.find(c) != std::string_view::npos || (is_key && c == '='))) {
        break;
      } else {
        item += c;
      }
    }
    if (!awaited.empty()) lines_.refuse(fmt::format("{} lacks its closing {}", excerpt(item), awaited.back()));
    return item;
  }

  const LineReader& lines_;
  std::string_view rest_;
  std::multimap<std::string, std::string> values_;
};

RestrictedCell read_xyz_cell(const LineReader& lines, const XyzPairs& pairs) {
  const std::vector<double> lattice = pairs.numbers("Lattice", 9);
  if (lattice.empty()) {
    lines.refuse(R"(there is no cell. Put Lattice="ax ay az bx by bz cx cy cz" on this line, or in ASE call )"
                 "atoms.center(vacuum=10) before writing");
  }
  CellEdges edges{};
  for (std::size_t edge = 0; edge < 3; ++edge) {
    edges[edge] = {lattice[3 * edge], lattice[3 * edge + 1], lattice[3 * edge + 2]};
    if (edges[edge] != Xyz{}) continue;
    lines.refuse(
        fmt::format("the cell's edge {} is zero, as in a slab made without vacuum. Give it a length in Lattice, or in "
                    "ASE call atoms.center(vacuum=10, axis={}) before writing",
                    "abc"[edge], edge));
  }
  Xyz origin{};
  std::ranges::copy(pairs.numbers("Origin", 3), origin.begin());
  try {
    return restricted_cell(edges, origin);
  } catch (const std::invalid_argument& error) {
    lines.refuse(error.what());
  }
}

/// Reads a list such as species:S:1:pos:R:3.
void read_xyz_properties(const LineReader& lines, std::string list, XyzComment& comment) {
  constexpr Index most_columns = 1 << 20;
  std::ranges::replace(list, ':', ' ');
  std::vector<std::string_view> words;
  split_words(list, words);
  for (std::size_t n = 0; n < words.size(); n += 3) {
    const Index count = n + 2 < words.size() ? to_integer(words[n + 2]).value_or(0) : 0;
    if (count < 1 || count > most_columns || words[n + 1].size() != 1 ||
        words[n + 1].find_first_of("SRIL") == std::string_view::npos) {
      lines.refuse(fmt::format("in Properties, {} must be followed by S, R, I or L and its number of columns",
                               excerpt(words[n])));
    }
    const XyzProperty property{words[n + 1].front(), comment.columns, static_cast<std::size_t>(count)};
    if (!comment.properties.emplace(in_lower_case(words[n]), property).second)
      lines.refuse(fmt::format("Properties has {} twice", excerpt(words[n])));
    comment.columns += property.count;
  }
}

}  // namespace

XyzComment read_xyz_comment(const LineReader& lines) {
  const XyzPairs pairs(lines);
  XyzComment comment;
  comment.cell = read_xyz_cell(lines, pairs);
  const std::vector<std::string> flags = pairs.list("pbc", 3);
  for (std::size_t axis = 0; axis < flags.size(); ++axis) comment.periodic[axis] = xyz_flag(lines, flags[axis], "pbc");
  comment.units = pairs.text("units").value_or("");
  read_xyz_properties(lines, pairs.text("Properties").value_or("species:S:1:pos:R:3"), comment);
  return comment;
}

bool xyz_flag(const LineReader& lines, std::string_view word, std::string_view what) {
  const std::string flag = in_lower_case(word);
  if (flag == "t" || flag == "true" || flag == "1") return true;
  if (flag == "f" || flag == "false" || flag == "0") return false;
  lines.refuse(fmt::format("{} must be T or F, not {}", what, excerpt(word)));
}

}  // namespace a2::io
