// `a2solve geometry`: places a flow's solids on its grid, and takes no step.
#pragma once

#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/path.hpp"

namespace a2::cli {

struct GeometryRequest {
  Path case_file;
  std::vector<std::string> overrides;
  bool as_json = false;
};

/// Prints the geometry even if a run would refuse it, so that it can still be drawn. Throws `InputError`.
ExitStatus print_geometry(const GeometryRequest& request);

}  // namespace a2::cli
