// The second line of a frame in extended XYZ, whose KEY=VALUE pairs give the cell and the atoms' columns.
#pragma once

#include <map>

#include "io/atoms/cell.hpp"
#include "io/files/line_reader.hpp"

namespace a2::io {

/// The columns of one of the atoms' properties.
struct XyzProperty {
  char kind;  ///< S for text, R for a real number, I for an integer, L for a flag.
  std::size_t first;
  std::size_t count;
};

struct XyzComment {
  RestrictedCell cell;
  std::array<bool, 3> periodic{true, true, true};
  std::string units;  ///< The value of the key `units`; empty if there is none.
  std::map<std::string, XyzProperty, std::less<>> properties;
  std::size_t columns = 0;
};

/// Reads the current line as a frame's second.
XyzComment read_xyz_comment(const LineReader& lines);

/// Parses a flag, such as T or False. `what` names it in a refusal of the current line.
bool xyz_flag(const LineReader& lines, std::string_view word, std::string_view what);

}  // namespace a2::io
