#include "kernels/device/cuda/cuda_device.hpp"

#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include <cstring>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace a2 {
namespace {

class CudaPhaseTimer final : public PhaseTimer {
 public:
  explicit CudaPhaseTimer(cudaStream_t stream) : stream_(stream) {}

 private:
  void stamp(std::size_t number, const char* phase) override {
    if (number == events_.size()) events_.push_back(make_event(cudaEventDefault));
    check(cudaEventRecord(events_[number].get(), stream_), "timing a phase");
    nvtxMarkA(phase);
  }

  void await_stamp(std::size_t number) const override {
    check(cudaEventSynchronize(events_[number].get()), "waiting for a timer");
  }

  double seconds_to_next_stamp(std::size_t number) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[number].get(), events_[number + 1].get()), "reading a timer");
    return milliseconds * 1e-3;
  }

  cudaStream_t stream_;
  std::vector<Event> events_;
};

/// Gives an executable graph the arguments of another, which is far quicker than instantiating that one. Returns false
/// if the two differ in more than arguments. Launches that are queued already keep theirs.
bool update(cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo result{};
  const cudaError_t status = cudaGraphExecUpdate(executable, graph, &result);
  if (status == cudaErrorGraphExecUpdateFailure) {
    cudaGetLastError();  // Or the next launch would report it.
    return false;
  }
  check(status, "updating a graph");
  return true;
}

}  // namespace

void throw_out_of_gpu_memory(std::string_view action) {
  std::size_t free = 0;
  std::size_t total = 0;
  const bool has_context = cudaMemGetInfo(&free, &total) == cudaSuccess;
  throw OutOfMemory(fmt::format("out of memory while {}: {}", action,
                                has_context
                                    ? fmt::format("the GPU has {} free of {}", format_bytes(free), format_bytes(total))
                                    : "the GPU has no room for another process"));
}

CudaDevice::CudaDevice(int ordinal) {
  check(cudaSetDevice(ordinal), fmt::format("opening GPU {}", ordinal));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "asking what the GPU is");
  model_ = properties.name;
  size_ = {properties.multiProcessorCount, properties.l2CacheSize};
  main_.stream = make_stream();
  side_.stream = make_urgent_stream();  // A chain of short kernels would otherwise wait behind one long one.
  fork_join_.emplace(side_.stream.get());
  mark_ = make_event();
  phases_ = std::make_unique<CudaPhaseTimer>(stream());
  for (Queue* queue : {&main_, &side_})
    queue->scratch.emplace_back(*this, "scratch space", Index{gpu_scratch_bytes / 2});
}

std::size_t CudaDevice::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free memory");
  return free;
}

Memory CudaDevice::allocate(std::string_view name, Index count, std::size_t item_bytes, Placement placement) {
  const std::size_t bytes = count * item_bytes;
  const bool exchanged = placement == Placement::exchanged;
  if (exchanged && bytes <= most_bytes_in_a_shared_block) return share_a_block(bytes);
  const std::size_t taken = exchanged ? round_up(static_cast<Index>(bytes), gpu_block_bytes) : bytes;
  const std::string action = fmt::format("allocating {} for {}{}", format_bytes(static_cast<double>(taken)), name,
                                         placement == Placement::host ? " on the host" : "");
  void* address = nullptr;
  if (placement == Placement::host) {
    check(cudaMallocHost(&address, bytes), action);
    std::memset(address, 0, bytes);
    return {address, ReleaseWith<cudaFreeHost>()};
  }
  check(cudaMalloc(&address, taken), action);
  Memory memory(address, [this](void* block) {
    exchanged_blocks_.erase(static_cast<char*>(block));
    ReleaseWith<cudaFree>()(block);
  });
  if (exchanged) exchanged_blocks_[static_cast<char*>(address)] = bytes;
  zero(address, bytes);
  return memory;
}

/// Hands out the next part of the shared block. No part is used twice, so each starts as zeros.
Memory CudaDevice::share_a_block(std::size_t bytes) {
  constexpr Index alignment = 256;
  if (!shared_block_ || shared_bytes_ + bytes > gpu_block_bytes) {
    shared_block_ = allocate("counters and sums", gpu_block_bytes, 1, Placement::exchanged);
    shared_bytes_ = 0;
  }
  char* const part = static_cast<char*>(shared_block_.get()) + shared_bytes_;
  shared_bytes_ += round_up(static_cast<Index>(bytes), alignment);
  return {part, [block = shared_block_](void* /*part*/) {}};
}

char* CudaDevice::exchanged_block_of(void* address) const {
  char* const inside = static_cast<char*>(address);
  if (auto block = exchanged_blocks_.upper_bound(inside); block != exchanged_blocks_.begin()) {
    --block;
    if (inside < block->first + block->second) return block->first;
  }
  throw std::logic_error("an exchange receives into memory that is not Placement::exchanged");
}

void CudaDevice::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying memory");
}

void CudaDevice::copy_rows(const RowCopy& rows) {
  check(cudaMemcpy2DAsync(rows.to, rows.to_pitch, rows.from, rows.from_pitch, rows.row_bytes, rows.rows,
                          cudaMemcpyDefault, stream()),
        "copying rows");
}

void CudaDevice::zero(void* memory, std::size_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, stream()), "clearing memory");
}

void CudaDevice::wait() { check(cudaStreamSynchronize(stream()), "waiting for the GPU"); }
void CudaDevice::mark() { check(cudaEventRecord(mark_.get(), stream()), "marking the queue"); }
void CudaDevice::wait_for_mark() { check(cudaEventSynchronize(mark_.get()), "waiting for the GPU"); }

void* CudaDevice::scratch(std::size_t bytes) {
  const auto needed = static_cast<Index>(bytes);
  std::vector<Buffer<std::byte>>& room = queue_->scratch;
  if (needed > room.back().size()) room.emplace_back(*this, "scratch space", needed + needed / 4);
  return room.back().data();
}

void CudaDevice::fork(const std::function<void()>& work) {
  fork_join_->fork(stream(), [&](cudaStream_t /*side*/) {
    queue_ = &side_;
    work();
    queue_ = &main_;
  });
}

void CudaDevice::join() { fork_join_->join(stream()); }

std::function<void()> CudaDevice::record(std::function<void()> work) {
  // Thread-local, so that a library's own threads may go on calling CUDA during the capture.
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal), "starting a graph");
  work();
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(stream(), &captured), "capturing a graph");
  const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);

  if (last_graph_.use_count() != 1 || !update(last_graph_.get(), graph.get())) {
    cudaGraphExec_t instance = nullptr;
    // Without the flag, exchanges would lose their priority over the work that they overlap.
    check(cudaGraphInstantiate(&instance, graph.get(), cudaGraphInstantiateFlagUseNodePriority),
          "instantiating a graph");
    last_graph_.reset(instance, ReleaseWith<cudaGraphExecDestroy>());
  }
  return [executable = last_graph_, this] { check(cudaGraphLaunch(executable.get(), stream()), "launching a graph"); };
}

std::unique_ptr<Device> make_cuda_device(int ordinal) { return std::make_unique<CudaDevice>(ordinal); }

}  // namespace a2
