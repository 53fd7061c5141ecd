// Turns the command line into a request: to run a case, or for one of the subcommands.
#pragma once

#include <variant>

#include "solver/cli/geometry.hpp"
#include "solver/cli/resolve.hpp"
#include "solver/plan/plan.hpp"
#include "solver/probe/probe.hpp"
#include "solver/run/run.hpp"

namespace a2::cli {

struct InspectRequest {
  Path run_folder;
};

struct ExportRequest {
  Path run_folder;
  Path destination;
};

/// Text to print in place of doing anything: help, the version, or what is wrong with the command line.
struct Reply {
  std::string text;
  ExitStatus status;
};

using Command = std::variant<run::RunRequest, plan::PlanRequest, probe::ProbeRequest, ResolveRequest, GeometryRequest,
                             InspectRequest, ExportRequest, Reply>;

Command parse_command_line(int argc, const char* const* argv);

}  // namespace a2::cli
