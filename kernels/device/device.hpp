#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "kernels/device/phase_timer.hpp"

namespace a2 {

enum class Placement : std::uint8_t {
  device,
  exchanged,  ///< On the device, where another rank's GPU may write to it.
  host,       ///< On the host, where the device can copy to and from it without the host waiting.
};

/// CUDA shares memory between processes in blocks of this size. Counters and the like share one.
inline constexpr std::size_t gpu_block_bytes = 2 << 20;

/// What a GPU's two queues hold from the start, for the partial results of reductions and scans.
inline constexpr std::size_t gpu_scratch_bytes = 256 << 10;

inline double gpu_bytes_when_exchanged(double bytes) { return std::ceil(bytes / gpu_block_bytes) * gpu_block_bytes; }

using Memory = std::unique_ptr<void, std::function<void(void*)>>;

/// Equally spaced runs of bytes.
struct RowCopy {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t row_bytes;
  std::size_t rows;
};

/// The processor that a rank computes on: its memory and one queue of work. A CPU does the work as it is queued.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual bool is_gpu() const = 0;

  /// Of a GPU; empty for a CPU.
  virtual std::string model() const { return {}; }
  virtual std::size_t free_bytes() const = 0;

  /// Zeroed memory, which must not outlive the device. Throws `OutOfMemory`.
  virtual Memory allocate(std::string_view name, std::size_t bytes, Placement placement) = 0;

  /// Queues a copy between any two places.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy_rows(const RowCopy& rows) = 0;

  virtual void zero(void* memory, std::size_t bytes) = 0;

  /// Blocks the host until the queue is empty.
  virtual void wait() = 0;

  /// Or only until it has reached the last mark, so that the device can go on with what was queued after that.
  virtual void mark() = 0;
  virtual void wait_for_mark() = 0;

  /// What `work` queues follows all that is queued so far, but on a GPU it runs beside what comes next, until `rejoin`.
  virtual void aside(const std::function<void()>& work) = 0;
  virtual void rejoin() = 0;

  /// The cheapest way to queue `work` many times: on a GPU, one graph launch. `work` must queue the same thing each
  /// time and never wait.
  virtual std::function<void()> record(std::function<void()> work) = 0;

  virtual PhaseTimer& phases() = 0;
};

std::unique_ptr<Device> make_cpu_device();

/// Only `with_cuda`.
std::unique_ptr<Device> make_cuda_device(int ordinal);

}  // namespace a2
