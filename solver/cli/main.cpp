// The a2solve program: parses the command line, and executes its request.
#include <fmt/core.h>

#include "solver/cli/command_line.hpp"
#include "solver/cli/stored_runs.hpp"
#include "solver/run/stop_requests.hpp"

namespace a2::cli {
namespace {

/// Runs a subcommand that is one process, and turns its error into a message and an exit status.
template <class Action>
ExitStatus without_mpi(const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    fmt::print(stderr, "a2solve: error: {}\n", error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? ExitStatus::bad_input : ExitStatus::failed;
  }
}

ExitStatus execute(const run::RunRequest& request) {
  run::catch_signals();
  const comm::MpiSession session;
  return run::run_case(comm::Communicator::world(), request);
}

ExitStatus execute(const plan::PlanRequest& request) {
  return without_mpi([&] {
    fmt::print("{}", plan::plan(request));
    return ExitStatus::finished;
  });
}

ExitStatus execute(const probe::ProbeRequest& request) {
  const comm::MpiSession session;
  return probe::probe(comm::Communicator::world(), request);
}

ExitStatus execute(const ResolveRequest& request) {
  return without_mpi([&] {
    fmt::print("{}", resolve(request));
    return ExitStatus::finished;
  });
}

ExitStatus execute(const GeometryRequest& request) {
  return without_mpi([&] { return print_geometry(request); });
}

ExitStatus execute(const InspectRequest& request) {
  return without_mpi([&] { return inspect_run(request.run_folder); });
}

ExitStatus execute(const ExportRequest& request) {
  return without_mpi([&] { return export_run(request.run_folder, request.destination); });
}

/// Prints a reply. Under mpirun, one rank does so for all.
ExitStatus execute(const Reply& reply) {
  const comm::MpiSession session;
  if (comm::Communicator::world().is_root())
    fmt::print(reply.status == ExitStatus::finished ? stdout : stderr, "{}", reply.text);
  return reply.status;
}

}  // namespace
}  // namespace a2::cli

// NOLINTNEXTLINE(bugprone-exception-escape): one rank's error is meant to reach MpiSession's terminate handler.
int main(int argc, char** argv) {
  return static_cast<int>(std::visit([](const auto& request) { return a2::cli::execute(request); },
                                     a2::cli::parse_command_line(argc, argv)));
}
