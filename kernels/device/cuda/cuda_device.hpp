// A GPU as a `Device`, with the streams and scratch space that CUDA code needs of it.
#pragma once

#include <map>
#include <optional>

#include "kernels/device/buffer.hpp"
#include "kernels/device/cuda/cuda_handles.hpp"
#include "kernels/device/device.hpp"

namespace a2 {

/// One GPU, whose queue is one stream, with a second for forked work.
class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal);

  bool is_gpu() const override { return true; }
  std::string model() const override { return model_; }
  std::size_t free_bytes() const override;
  Memory allocate(std::string_view name, Index count, std::size_t item_bytes, Placement placement) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_rows(const RowCopy& rows) override;
  void zero(void* memory, std::size_t bytes) override;
  void wait() override;
  void mark() override;
  void wait_for_mark() override;
  void fork(const std::function<void()>& work) override;
  void join() override;
  std::function<void()> record(std::function<void()> work) override;
  PhaseTimer& phases() override { return *phases_; }

  /// The stream that work is queued on now.
  cudaStream_t stream() const { return queue_->stream.get(); }
  GpuSize size() const { return size_; }
  int multiprocessors() const { return size_.multiprocessors; }

  /// Room for the work that is queued next, which the next call may reuse. It cannot grow while recording, so
  /// ask then for no more than the queue has had before, or its half of `gpu_scratch_bytes`.
  void* scratch(std::size_t bytes);

  /// The start of the `Placement::exchanged` allocation that holds `address`.
  char* exchanged_block_of(void* address) const;

 private:
  struct Queue {
    Stream stream;
    std::vector<Buffer<std::byte>> scratch;  ///< The last is in use. A recorded graph may still hold the others.
  };

  Memory share_a_block(std::size_t bytes);

  std::string model_;
  GpuSize size_{};
  std::unique_ptr<PhaseTimer> phases_;
  std::map<char*, std::size_t> exchanged_blocks_;
  std::shared_ptr<void> shared_block_;
  std::size_t shared_bytes_ = 0;  ///< The bytes of the shared block that are in use.
  Event mark_;
  Queue main_, side_;
  Queue* queue_ = &main_;
  std::optional<ForkJoin> fork_join_;
  std::shared_ptr<CUgraphExec_st> last_graph_;
};

inline CudaDevice& as_cuda(Device& device) { return dynamic_cast<CudaDevice&>(device); }

}  // namespace a2
