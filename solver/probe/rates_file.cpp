#include "solver/probe/rates_file.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace a2::probe {
namespace {

constexpr double least_rate = 1e-3;  // The least that `Catalogue` accepts.

std::string line(std::string_view key, double value) {
  return fmt::format("{} = {:.4g}\n", key, std::max(value, least_rate));
}

/// The rate and latency of the timed pairs that `is_of_kind` accepts. The keys are those of a link's rate and of its
/// latency.
std::string link_lines(const Findings& findings, const char* rate_key, const char* latency_key,
                       const std::function<bool(const PairFinding&)>& is_of_kind) {
  double rate = std::numeric_limits<double>::infinity();
  double latency = 0;
  for (const PairFinding& pair : findings.pairs) {
    if (!pair.latency_seconds || !is_of_kind(pair)) continue;
    rate = std::min(rate, pair.bytes_per_second);
    latency = std::max(latency, *pair.latency_seconds);
  }
  return latency == 0 ? "" : line(rate_key, rate / 1e9) + line(latency_key, latency * 1e6);
}

std::string gpu_lines(const Findings& findings, const method::Machine* machine) {
  std::string text = link_lines(findings, "nvlink_gb_per_s", "nvlink_latency_us",
                                [](const PairFinding& pair) { return pair.transport == comm::TransportKind::peer; }) +
                     link_lines(findings, "network_gb_per_s_per_gpu", "network_latency_us",
                                [](const PairFinding& pair) { return pair.crosses_islands; });
  if (machine == nullptr) return text;
  const auto share = [](double rate, double peak) { return std::min(1.0, rate / peak); };
  text +=
      line("memory_efficiency", share(std::ranges::min(findings.memory_bytes_per_second), machine->gpu_gb_per_s * 1e9));
  // Fewer ranks than GPUs need not fill a node's link.
  if (findings.network_bytes_per_second && findings.ranks == findings.islands * machine->gpus) {
    text +=
        line("network_efficiency", share(*findings.network_bytes_per_second, machine->network_gbit_per_s * 1e9 / 8));
  }
  return text;
}

}  // namespace

std::string rates_as_toml(const Findings& findings, const method::Machine* machine) {
  constexpr double mib = 1 << 20;
  std::string text = fmt::format(
      "# Rates for `a2solve plan --machines`, measured by `a2solve probe` on {} and {}, with messages of up to {}.\n"
      "\n[assumptions]\n",
      count_of(findings.nodes, "node"), count_of(findings.ranks, findings.device == "gpu" ? "GPU" : "CPU rank"),
      format_bytes(findings.largest_message_bytes));
  if (findings.device == "gpu") text += gpu_lines(findings, machine);
  text += line("durable_mib_per_s", findings.disks.durable / mib);
  if (machine == nullptr || !findings.has_local_ssd) return text;
  // A JSON string is a TOML string too.
  return text + fmt::format("\n[[machine]]\nname = {}\n", nlohmann::json(machine->name).dump()) +
         line("local_mib_per_s", *findings.disks.local / findings.nodes / mib);
}

std::optional<Path> write_keeping_earlier(const Path& file, std::string_view text) {
  std::optional<Path> kept;
  for (int number = 1; std::filesystem::exists(kept.value_or(file)); ++number)
    kept = Path(file).replace_extension(fmt::format("{}{}", number, file.extension().string()));
  if (kept) {
    io::copy_file_in_order(file, *kept);
    io::make_durable(*kept);
    std::filesystem::remove(file);  // Or a link would lead the new text into another file.
  }
  io::write_file(file, text);
  return kept;
}

}  // namespace a2::probe
