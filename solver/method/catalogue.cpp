#include "solver/method/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "io/case/case_file.hpp"
#include "solver/method/built_in_machines.hpp"

namespace a2::method {
namespace {

/// Reads one section's keys into a catalogue. In a new section each is required; in any other, it keeps its value
/// unless the file gives one.
class Changes {
 public:
  Changes(io::CaseFile& file, std::string section, bool is_new)
      : file_(file), section_(std::move(section)), is_new_(is_new) {}

  void operator()(const char* key, double& value, io::Bounds bounds = {.least = 1e-3, .most = 1e15}) const {
    value = file_.number(section_ + key, bounds, fallback(value));
  }
  void operator()(const char* key, int& value) const {
    value = static_cast<int>(file_.integer(section_ + key, {.least = 1, .most = 128}, fallback<Index>(value)));
  }
  void operator()(const char* key, std::string& value) const { value = file_.text(section_ + key, fallback(value)); }

 private:
  template <class T>
  std::optional<T> fallback(const T& value) const {
    return is_new_ ? std::nullopt : std::optional(value);
  }

  io::CaseFile& file_;
  std::string section_;
  bool is_new_;
};

void change(Assumptions& assumed, const Changes& read) {
  constexpr io::Bounds fraction{.least = 1e-3, .most = 1};
  read("memory_efficiency", assumed.memory_efficiency, fraction);
  read("instructions_per_s", assumed.instructions_per_s);
  read("kernel_us", assumed.kernel_us, io::non_negative);
  read("reserved_gib", assumed.reserved_gib, io::non_negative);
  read("nvlink_gb_per_s", assumed.nvlink_gb_per_s);
  read("nvlink_latency_us", assumed.nvlink_latency_us, io::non_negative);
  read("network_efficiency", assumed.network_efficiency, fraction);
  read("network_gb_per_s_per_gpu", assumed.network_gb_per_s_per_gpu);
  read("network_latency_us", assumed.network_latency_us, io::non_negative);
  read("host_copy_gb_per_s", assumed.host_copy_gb_per_s);
  read("durable_mib_per_s", assumed.durable_mib_per_s);
  read("restart_minutes", assumed.restart_minutes, io::non_negative);
}

void change(Machine& machine, const Changes& read) {
  read("gpus", machine.gpus);
  read("gpu", machine.gpu);
  read("gpu_gib", machine.gpu_gib);
  read("gpu_gb_per_s", machine.gpu_gb_per_s);
  read("network_gbit_per_s", machine.network_gbit_per_s);
  read("local_ssds_included", machine.local_ssds_included, io::non_negative);
  read("local_mib_per_s", machine.local_mib_per_s);
  read("dollars_per_hour", machine.dollars_per_hour, io::non_negative);
  read("spot_dollars_per_hour", machine.spot_dollars_per_hour, io::non_negative);
}

void change(Catalogue& catalogue, const Path& path, std::string_view text) {
  io::CaseFile file(path, text);
  const bool is_first = catalogue.machines.empty();
  catalogue.prices = file.text("prices", catalogue.prices + ", with the changes in " + path.string());
  change(catalogue.assumptions, Changes(file, "assumptions.", is_first));
  for (const std::string& entry : file.tables_in("machine")) {
    const std::string name = file.text(entry + ".name");
    const auto known = std::ranges::find(catalogue.machines, name, &Machine::name);
    const bool is_new = known == catalogue.machines.end();
    if (is_new && !file.has(entry + ".gpus"))
      file.complain(entry + ".name", "is not a known machine, and a new one needs every key");
    Machine& machine = is_new ? catalogue.machines.emplace_back() : *known;
    machine.name = name;
    change(machine, Changes(file, entry + ".", is_new));
  }
  file.finish();
}

}  // namespace

Catalogue Catalogue::read(const std::vector<Path>& changes) {
  Catalogue catalogue;
  change(catalogue, "machines.toml", built_in_machines);
  for (const Path& file : changes) change(catalogue, file, io::CaseFile::text_of(file));
  return catalogue;
}

const Machine& Catalogue::named(const std::string& name) const {
  if (const auto found = std::ranges::find(machines, name, &Machine::name); found != machines.end()) return *found;
  std::vector<std::string> names(machines.size());
  std::ranges::transform(machines, names.begin(), &Machine::name);
  throw InputError(fmt::format("--machine {}: unknown. There are {}", name, fmt::join(names, ", ")));
}

const Machine* Catalogue::with(int gpus, std::string_view model) const {
  const Machine* smallest = nullptr;
  for (const Machine& machine : machines) {
    if (machine.gpus < gpus || model.find(machine.gpu) == std::string_view::npos) continue;
    if (smallest == nullptr || machine.gpus < smallest->gpus) smallest = &machine;
  }
  return smallest;
}

}  // namespace a2::method
