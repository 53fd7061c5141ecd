#include "solver/probe/probe.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/text.hpp"
#include "solver/comm/versions.hpp"
#include "solver/comm/watchdog.hpp"
#include "solver/method/catalogue.hpp"
#include "solver/probe/findings.hpp"
#include "solver/probe/links.hpp"
#include "solver/probe/rates_file.hpp"
#include "solver/run/folder/output_folder.hpp"
#include "solver/run/job.hpp"
#include "solver/run/log.hpp"

namespace a2::probe {
namespace {

/// The pairs to time: the first rank with each other in its island, and each rank with the next. That is every GPU and
/// every boundary.
bool is_timed(const comm::Topology& topology, int a, int b) { return b == a + 1 || a == topology.island_of(b).begin; }

/// Each island sends to the next, rank by rank.
Routes to_next_island(const comm::Topology& topology, Index senders) {
  return [&topology, senders](int rank) {
    const Index place = rank - topology.island_of(rank).begin;
    const Range next = topology.islands()[(topology.island_index(rank) + 1) % topology.islands().size()];
    return place < senders ? static_cast<int>(next.begin + place) : -1;
  };
}

void measure_links(comm::ParallelContext& context, Index bytes, Findings& findings) {
  const comm::Topology& topology = context.topology();
  LinkProbe links(context, bytes);
  findings.memory_bytes_per_second = context.ranks().all_gather(links.memory_bandwidth());
  links.verify_all_pairs();
  for (int a = 0; a < context.size(); ++a) {
    for (int b = a + 1; b < context.size(); ++b) {
      PairFinding& pair = findings.pairs.emplace_back(
          PairFinding{a, b, topology.between(a, b), !topology.island_of(a).contains(b), {}});
      if (!is_timed(topology, a, b)) continue;
      pair.latency_seconds = links.latency(between(a, b));
      pair.bytes_per_second = links.bandwidth(between(a, b));
    }
  }
  if (findings.islands == 1) return;
  const Index senders = std::ranges::min(topology.islands(), {}, &Range::size).size();
  findings.network_bytes_per_second = static_cast<double>(senders) * links.bandwidth(to_next_island(topology, senders));
}

void judge_network(const method::Machine* machine, Findings& findings) {
  if (machine == nullptr || !findings.network_bytes_per_second) return;
  findings.rated_network_bytes_per_second = machine->network_gbit_per_s * 1e9 / 8;
  const double share = *findings.network_bytes_per_second / *findings.rated_network_bytes_per_second;
  if (share >= 0.9) return;
  findings.warnings.push_back(fmt::format(
      "the network carries {:.0f}% of an {}'s rate, which is under 90%. Check that the nodes have gVNIC, an MTU of "
      "8896 and compact placement. Then set NCCL_SOCKET_NTHREADS=4 and NCCL_NSOCKS_PERTHREAD=4, and give each rank "
      "spare cores (mpirun --bind-to none).",
      100 * share, machine->name));
}

bool is_on_boot_disk(const Path& folder) {
  struct stat root {};
  struct stat own {};
  return stat("/", &root) == 0 && stat(folder.c_str(), &own) == 0 && root.st_dev == own.st_dev;
}

void judge_local_disk(const comm::Communicator& ranks, const Path& local_dir, Findings& findings) {
  std::string problem =
      ranks.first_text(is_on_boot_disk(local_dir) ? "it is on the boot disk of " + comm::host_name() : "");
  if (!findings.disks.local)
    problem = findings.disks.local_obstacle.empty() ? "it does not exist" : findings.disks.local_obstacle;
  findings.has_local_ssd = problem.empty();
  if (findings.has_local_ssd) return;
  findings.warnings.push_back(
      fmt::format("no local SSD is usable at {}: {}. Checkpoints will be slower. Attach SSDs to the nodes and mount "
                  "them there with mode 1777, as cluster/blueprint.yaml does, or name another disk with "
                  "checkpoint.local_dir.",
                  local_dir.string(), problem));
}

std::optional<std::string> obstacle_to_rates(const Path& file, const std::vector<Path>& inputs) {
  std::error_code absent;
  if (!file.has_filename() || (std::filesystem::exists(file, absent) && !std::filesystem::is_regular_file(file)))
    return "it is not a plain file";
  if (std::ranges::any_of(inputs, [&](const Path& input) { return std::filesystem::equivalent(input, file, absent); }))
    return "--machines reads it";
  return run::obstacle_to_writing(std::filesystem::absolute(file).parent_path());
}

void check_rates_file(const Path& file, const std::vector<Path>& inputs) {
  if (const auto obstacle = obstacle_to_rates(file, inputs))
    throw InputError(fmt::format("cannot write {}: {}. Name another file with --rates", file.string(), *obstacle));
}

/// Writes the rates, on the root. A failure loses only the file, since the findings are printed too.
void save_rates(const Path& file, const method::Machine* machine, Findings& findings) {
  try {
    if (const auto kept = write_keeping_earlier(file, rates_as_toml(findings, machine)))
      findings.warnings.push_back(fmt::format("the earlier {} is now {}.", file.string(), kept->string()));
    findings.rates_file = file;
  } catch (const std::system_error& error) {
    findings.warnings.push_back(fmt::format("the rates were not saved: {}.", error.what()));
  }
  if (findings.largest_message_bytes < 64 << 20) {
    findings.warnings.emplace_back(
        "under --mib 64, latency and caches distort the rates, so they would mislead plan --machines.");
  }
}

ExitStatus work(comm::RankPlacement& placement, const ProbeRequest& request) {
  comm::ParallelContext context = placement.make_context();
  const comm::Communicator& ranks = context.ranks();
  const Index bytes = request.mib << 20;
  const Path rates_file = request.rates_file.empty() ? request.output / "probe-machines.toml" : request.rates_file;
  method::Catalogue catalogue;
  const method::Machine* machine = nullptr;
  ranks.check_together([&] {
    catalogue = method::Catalogue::read(request.machines_files);
    machine = request.machine.empty() ? catalogue.with(static_cast<int>(context.topology().islands().front().size()),
                                                       context.device().model())
                                      : &catalogue.named(request.machine);
    if (const auto obstacle = run::obstacle_to_writing(request.output)) {
      throw InputError(
          fmt::format("cannot write in {}: {}. Name another folder with --output", request.output.string(), *obstacle));
    }
    if (ranks.is_root()) check_rates_file(rates_file, request.machines_files);
    const double needed = 3 * static_cast<double>(bytes) * static_cast<double>(placement.ranks_sharing_memory().size());
    if (needed > static_cast<double>(context.device().free_bytes())) {
      throw InputError(
          fmt::format("--mib {} needs {} of memory, which is not free", request.mib, format_bytes(needed)));
    }
  });

  Findings findings;
  findings.map = placement.describe();
  findings.device = context.device().is_gpu() ? "gpu" : "cpu";
  findings.libraries = comm::library_versions_on(ranks);
  findings.ranks = context.size();
  findings.nodes = ranks.count_nodes();
  findings.largest_message_bytes = static_cast<double>(bytes);
  findings.islands = static_cast<int>(context.topology().islands().size());
  findings.warnings = placement.warnings();
  measure_links(context, bytes, findings);
  judge_network(machine, findings);
  run::CheckpointPolicy policy;
  policy.local_dir = request.local_dir;
  findings.disks = probe_disks(ranks, request.output, policy, bytes);
  judge_local_disk(ranks, request.local_dir, findings);
  if (!request.skips_self_check) findings.self_check = run_self_check(placement, context);
  const std::string faults = findings.self_check ? findings.self_check->faults() : "";
  if (ranks.is_root() && faults.empty()) save_rates(rates_file, machine, findings);

  if (ranks.is_root()) fmt::print("{}", request.as_json ? findings.as_json() : findings.as_text());
  std::fflush(stdout);
  for (const std::string& warning : findings.warnings) run::Log(ranks.is_root()).warn(warning);
  if (!faults.empty()) throw SimulationError("the self-check failed. Do not trust runs on this allocation" + faults);
  return ExitStatus::finished;
}

}  // namespace

ExitStatus probe(const comm::Communicator& world, const ProbeRequest& request) {
  return run::reporting_errors(world, [&] {
    return run::with_placement(
        world, request.hardware, std::identity(), run::Case().hang_limit,
        [&](comm::RankPlacement& placement, comm::Watchdog& /*watchdog*/) { return work(placement, request); });
  });
}

}  // namespace a2::probe
