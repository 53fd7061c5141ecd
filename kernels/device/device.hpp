// The processor that a rank computes on, a CPU core or a GPU, behind one interface.
#pragma once

#include <string>

#include "kernels/device/allocator.hpp"
#include "kernels/device/phase_timer.hpp"

namespace a2 {

/// The bytes that a GPU's two queues hold from the start, for the partial results of reductions and scans.
inline constexpr std::size_t gpu_scratch_bytes = 256 << 10;

/// What the shapes of a GPU's launches follow from.
struct GpuSize {
  int multiprocessors;
  Index l2_bytes;
};

inline constexpr GpuSize size_of_a100{.multiprocessors = 108, .l2_bytes = 40 << 20};

/// A strided copy: equally spaced rows of bytes.
struct RowCopy {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t row_bytes;
  std::size_t rows;
};

/// A processor's memory and its queue of work, which on a GPU is a stream. A CPU does the work as it is queued.
class Device : public Allocator {
 public:
  /// The GPU's product name; empty for a CPU.
  virtual std::string model() const { return {}; }
  virtual std::size_t free_bytes() const = 0;

  /// Queues a copy, between any two of the host's and the device's memory.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy_rows(const RowCopy& rows) = 0;

  virtual void zero(void* memory, std::size_t bytes) = 0;

  /// Blocks the host until the queue is empty.
  virtual void wait() = 0;

  /// Marks the present end of the queue, for `wait_for_mark`.
  virtual void mark() = 0;

  /// Blocks the host until the queue has reached the last mark. The device goes on with what was queued after it.
  virtual void wait_for_mark() = 0;

  /// Queues `work` after all that is queued so far, but on a GPU on a side stream, beside what is queued next.
  virtual void fork(const std::function<void()>& work) = 0;

  /// Makes what is queued next wait for the work of the last `fork`.
  virtual void join() = 0;

  /// Returns the cheapest way to queue `work` many times: on a GPU, the launch of a CUDA graph. `work` must queue the
  /// same thing each time and never wait. To record it again with other arguments, drop the last recording first.
  virtual std::function<void()> record(std::function<void()> work) = 0;

  virtual PhaseTimer& phases() = 0;
};

std::unique_ptr<Device> make_cpu_device();

/// Opens a GPU. Defined only `with_cuda`.
std::unique_ptr<Device> make_cuda_device(int ordinal);

}  // namespace a2
