// Machines and prices. cluster/machines.toml explains each member.
#pragma once

#include <vector>

#include "io/files/files.hpp"

namespace a2::method {

struct Machine {
  std::string name;
  int gpus = 0;
  std::string gpu;
  double gpu_gib = 0;
  double gpu_gb_per_s = 0;
  double network_gbit_per_s = 0;
  double local_ssds_included = 0;
  double local_mib_per_s = 0;
  double dollars_per_hour = 0;
  double spot_dollars_per_hour = 0;
};

struct Assumptions {
  double memory_efficiency, instructions_per_s, kernel_us, reserved_gib;
  double nvlink_gb_per_s, nvlink_latency_us;
  double network_efficiency, network_gb_per_s_per_gpu, network_latency_us;
  double host_copy_gb_per_s, durable_mib_per_s, restart_minutes;
};

struct Catalogue {
  /// Reads the built-in catalogue, with the changes in the user's files, one after another. Throws `InputError`, as
  /// `named` does.
  static Catalogue read(const std::vector<Path>& changes);

  const Machine& named(const std::string& name) const;

  /// The smallest machine with this many GPUs of a model, as CUDA names it. Null if there is none.
  const Machine* with(int gpus, std::string_view model) const;

  std::string prices;
  Assumptions assumptions{};
  std::vector<Machine> machines;
};

}  // namespace a2::method
