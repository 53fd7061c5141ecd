#include "solver/cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "base/build.hpp"
#include "solver/comm/versions.hpp"

namespace a2::cli {
namespace {

template <class Kind>
void add_choice(CLI::App& app, const std::string& flag, const std::string& help, std::optional<Kind>& choice,
                const std::vector<std::pair<std::string, Kind>>& kinds) {
  std::vector<std::string> names{"auto"};
  for (const auto& kind : kinds) names.push_back(kind.first);
  const auto choose = [&choice, kinds](const std::string& name) {
    for (const auto& kind : kinds) {
      if (kind.first == name) choice = kind.second;
    }
  };
  app.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(names));
}

void add_overrides(CLI::App& app, std::vector<std::string>& overrides) {
  app.add_option("--set", overrides, "Change a key of the case, as in --set 'domain.cells=[64,64,64]'")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_hardware_options(CLI::App& app, comm::HardwareRequest& hardware) {
  add_choice(app, "--device", "What to compute on", hardware.device,
             {{"cpu", comm::DeviceKind::cpu}, {"gpu", comm::DeviceKind::gpu}});
  add_choice(
      app, "--transport", "How GPUs exchange data", hardware.transport,
      {{"peer", comm::TransportKind::peer}, {"nccl", comm::TransportKind::nccl}, {"mpi", comm::TransportKind::mpi}});
  app.add_option("--ranks-per-gpu", hardware.ranks_per_gpu, "Let several ranks share each GPU (default: 1)")
      ->check(CLI::Range(1, 1024));
}

void add_run_options(CLI::App& app, run::RunRequest& run) {
  app.add_option("CASE.toml", run.case_file, "The case to run, or to resume if its output folder holds a checkpoint");
  app.add_option("--output", run.output, "The output folder (default: out/<case name>)")->type_name("DIR");
  add_overrides(app, run.overrides);
  app.add_flag("--fresh", run.fresh, "Start from step 0, moving earlier results aside");
  add_hardware_options(app, run.hardware);
}

CLI::App* add_plan(CLI::App& parent, plan::PlanRequest& plan) {
  CLI::App& app = *parent.add_subcommand("plan", "Predict a case's memory, time and price on Google Cloud A2 machines");
  app.add_option("CASE.toml", plan.case_file, "The case")->required();
  add_overrides(app, plan.overrides);
  app.add_option("--machine", plan.machine, "One type, such as a2-highgpu-8g (default: a table of all)")
      ->type_name("TYPE");
  app.add_option("--nodes", plan.nodes, "How many of them (default: 1)")
      ->check(CLI::Range(1, plan::PlanRequest::most_nodes));
  app.add_flag("--spot", plan.spot, "Choose by Spot prices, with lost work counted");
  app.add_option("--machines", plan.machines_files, "Changes to the machines and prices; later files win")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--calibrate", plan.summaries, "Scale the predictions by a real run")
      ->type_name("SUMMARY.json")
      ->allow_extra_args(false);
  app.add_flag("--json", plan.as_json, "Print JSON");
  return &app;
}

CLI::App* add_probe(CLI::App& parent, probe::ProbeRequest& probe) {
  CLI::App& app = *parent.add_subcommand(
      "probe", "Under mpirun: measure an allocation's links and disks, and check the solver on it");
  add_hardware_options(app, probe.hardware);
  app.add_option("--output", probe.output, "A folder on the disk that runs will write to (default: this one)")
      ->type_name("DIR");
  app.add_option("--local-dir", probe.local_dir, "The local disk (default: " + probe.local_dir.string() + ")")
      ->type_name("DIR");
  app.add_option("--mib", probe.mib, "The largest message, and each rank's shard (default: 128)")
      ->check(CLI::Range(1, 8192));
  app.add_option("--machine", probe.machine, "The nodes' type, for their network's rate (default: by the GPUs)")
      ->type_name("TYPE");
  app.add_option("--machines", probe.machines_files, "Changes to the machines")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--rates", probe.rates_file, "The file for plan --machines (default: probe-machines.toml in --output)")
      ->type_name("FILE");
  app.add_flag("--no-self-check", probe.skips_self_check, "Only measure");
  app.add_flag("--json", probe.as_json, "Print JSON");
  return &app;
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Turbulence and molecular dynamics on GPUs and CPUs. Start it with mpirun to use several.", "a2solve");
  app.set_version_flag("--version", [] { return std::string("a2solve ") + version + '\n' + comm::library_versions(); });
  app.footer(
      "Exit status: 0 finished, 1 failed while running, 2 bad input or too little memory, 75 stopped early (run it "
      "again).");
  app.require_subcommand(0, 1);
  run::RunRequest run;
  add_run_options(app, run);

  plan::PlanRequest planning;
  const CLI::App* plan = add_plan(app, planning);
  probe::ProbeRequest probing;
  const CLI::App* probe = add_probe(app, probing);

  ResolveRequest resolving;
  CLI::App* resolve_case =
      app.add_subcommand("resolve", "Check a case, and print it as JSON with its defaults and grid");
  resolve_case->add_option("CASE.toml", resolving.case_file, "The case")->required();
  add_overrides(*resolve_case, resolving.overrides);

  GeometryRequest placing;
  CLI::App* geometry =
      app.add_subcommand("geometry", "Place a flow's solids on its grid, and check them, with no step");
  geometry->add_option("CASE.toml", placing.case_file, "The case")->required();
  add_overrides(*geometry, placing.overrides);
  geometry->add_flag("--json", placing.as_json, "Print JSON, which a2solve-preview draws");
  InspectRequest inspection;
  CLI::App* inspect = app.add_subcommand("inspect", "List a run's checkpoints, and verify them");
  inspect->add_option("RUN_DIR", inspection.run_folder, "A run's output folder")->required();

  ExportRequest exporting;
  CLI::App* export_state = app.add_subcommand("export", "Write a run's newest state as one HDF5 file");
  export_state->add_option("RUN_DIR", exporting.run_folder, "A run's output folder")->required();
  export_state->add_option("OUT.h5", exporting.destination, "The file to write")->required();

  try {
    app.parse(argc, argv);
    const auto was_given = [](const CLI::Option* option) { return option->count() > 0; };
    if (!app.get_subcommands().empty() && std::ranges::any_of(app.get_options(), was_given))
      throw CLI::ValidationError("options go after " + app.get_subcommands().front()->get_name());
    if (plan->parsed()) return planning;
    if (probe->parsed()) return probing;
    if (resolve_case->parsed()) return resolving;
    if (geometry->parsed()) return placing;
    if (inspect->parsed()) return inspection;
    if (export_state->parsed()) return exporting;
    if (run.case_file.empty()) throw CLI::RequiredError("A case file");
    return run;
  } catch (const CLI::ParseError& reason) {
    std::ostringstream text;
    if (app.exit(reason, text, text) == 0) return Reply{text.str(), ExitStatus::finished};
    return Reply{"a2solve: error: " + text.str(), ExitStatus::bad_input};
  }
}

}  // namespace a2::cli
