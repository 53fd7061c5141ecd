#include "solver/cli/geometry.hpp"

#include <fmt/format.h>

#include "io/case/case_file.hpp"
#include "solver/run/case.hpp"

namespace a2::cli {

ExitStatus print_geometry(const GeometryRequest& request) {
  const run::Case resolved =
      run::read_case(request.case_file, io::CaseFile::text_of(request.case_file), request.overrides);
  const io::GeometryFile geometry = resolved.problem->geometry();
  if (request.as_json) {
    fmt::print("{}", geometry.as_json());
  } else {
    for (const std::string& line : geometry.lines) fmt::print("{}\n", line);
    if (geometry.lines.empty() && geometry.errors.empty()) fmt::print("The case has no solids.\n");
  }
  for (const std::string& warning : geometry.warnings) fmt::print(stderr, "a2solve: warning: {}\n", warning);
  for (const std::string& error : geometry.errors) fmt::print(stderr, "a2solve: error: {}\n", error);
  return geometry.errors.empty() ? ExitStatus::finished : ExitStatus::bad_input;
}

}  // namespace a2::cli
