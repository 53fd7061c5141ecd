// geometry.json: a flow's grid and solids as the solver sees them. docs/flow/solids.md describes its tables.
#pragma once

#include "io/state/checkpoint.hpp"

namespace a2::io {

struct GeometryFile {
  static constexpr const char* file_name = "geometry.json";

  std::vector<std::string> solids;  ///< The names of those that the grid holds.
  std::vector<std::string> lines;   ///< What they are, for people.
  std::vector<std::string> warnings;
  std::vector<std::string> errors;  ///< Why no run would start.
  Tables tables;

  std::string as_json() const;
};

}  // namespace a2::io
