#include "kernels/device/gpu_survey.hpp"

#include <filesystem>
#include <fstream>

#include "base/build.hpp"

namespace a2 {
namespace {

/// Asks the PCI bus, which knows of a GPU even when its driver is missing.
bool has_nvidia_gpu() {
  std::error_code no_bus;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/bus/pci/devices", no_bus)) {
    std::string vendor;
    std::string kind;
    std::ifstream(entry.path() / "vendor") >> vendor;
    std::ifstream(entry.path() / "class") >> kind;
    if (vendor == "0x10de" && kind.starts_with("0x03")) return true;
  }
  return false;
}

}  // namespace

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  if constexpr (with_cuda) {
    survey = survey_cuda_runtime();
  } else {
    survey.obstacle = "this a2solve was built without CUDA; put nvcc on the PATH and build again in an empty folder";
  }
  survey.gpus_present = survey.gpus_present || has_nvidia_gpu();
  return survey;
}

}  // namespace a2
