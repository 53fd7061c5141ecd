// NVLink: each GPU writes straight into its peers' arrays, which CUDA IPC maps into this process.
//
// The GPUs pass a barrier before the copies, so that none overwrites what a slower one still reads, and again after
// them, so that each knows that its messages have arrived. There is no inbox, and so no second copy.
#include <algorithm>
#include <map>

#include "kernels/device/buffer.hpp"
#include "kernels/device/cuda/cuda_device.hpp"
#include "kernels/device/cuda/peer_kernels.hpp"
#include "solver/comm/transports/transport.hpp"

namespace a2::comm {
namespace {

/// A place in one rank's memory, exported for another rank to write to.
struct IpcRegion {
  int owner;
  int writer;
  cudaIpcMemHandle_t block;
  std::ptrdiff_t offset;
  std::size_t bytes;
};

/// Other processes' memory. CUDA maps a block into a process once, however many channels write to it.
class Mappings {
 public:
  /// Maps a region. Its block stays mapped while the pointer lives.
  std::shared_ptr<char> open(const IpcRegion& region) {
    const std::string handle(std::begin(region.block.reserved), std::end(region.block.reserved));
    std::weak_ptr<char>& known = blocks_[{region.owner, handle}];
    std::shared_ptr<char> block = known.lock();
    if (!block) {
      void* address = nullptr;
      check(cudaIpcOpenMemHandle(&address, region.block, cudaIpcMemLazyEnablePeerAccess),
            "mapping another GPU's memory (--transport nccl does without that)");
      known = block = std::shared_ptr<char>(static_cast<char*>(address), ReleaseWith<cudaIpcCloseMemHandle>());
    }
    return {block, block.get() + region.offset};
  }

 private:
  std::map<std::pair<int, std::string>, std::weak_ptr<char>> blocks_;
};

std::vector<int> peers_in(const Messages& messages) {
  std::vector<int> peers;
  for (const auto* list : {&messages.sends, &messages.receives}) {
    for (const Message& message : *list) peers.push_back(message.peer);
  }
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  return peers;
}

Index offset_at(int peer, const Messages& messages) {
  return messages.offsets_at_peers.empty() ? 0 : messages.offsets_at_peers[peer];
}

class PeerChannel final : public Channel {
 public:
  PeerChannel(Communicator ranks, CudaDevice& gpu, cudaStream_t side, Mappings& mappings)
      : ranks_(std::move(ranks)),
        gpu_(gpu),
        mappings_(mappings),
        fork_join_(side),
        arrivals_(gpu, "barrier counts", ranks_.size()),
        announcements_(gpu, "peers' barrier counts", ranks_.size(), Placement::exchanged) {}

  PeerChannel(const PeerChannel&) = delete;
  PeerChannel& operator=(const PeerChannel&) = delete;

  /// Every writer must unmap a block before its owner frees it.
  // NOLINTNEXTLINE(bugprone-exception-escape): a failure here is meant to reach MpiSession's terminate handler.
  ~PeerChannel() override {
    gpu_.wait();
    mapped_.clear();
    ranks_.barrier();
  }

  /// Empty messages are mapped too, since they may fill later and mapping is slow.
  void assign(const Messages& messages) override {
    gpu_.wait();  // New memory must be zeroed before a peer can write to it.

    // Each peer is sent the place of its counter, then those of its messages in order; it maps them in the same order.
    const std::vector<int> peers = peers_in(messages);
    std::vector<IpcRegion> own;
    own.reserve(peers.size() + messages.receives.size());
    for (const int peer : peers) own.push_back(export_region(peer, announcements_.span().subspan(peer, 1)));
    for (const auto& [peer, bytes] : messages.receives) own.push_back(export_region(peer, bytes));
    std::vector<IpcRegion> received = ranks_.all_gather_v<IpcRegion>(own);
    std::erase_if(received, [&](const IpcRegion& region) { return region.writer != ranks_.rank(); });

    std::vector<std::shared_ptr<char>> mapped;
    const auto map_next = [&](int peer, std::size_t bytes) -> void* {
      const auto region = std::ranges::find(received, peer, &IpcRegion::owner);
      if (region == received.end() || region->bytes != bytes) throw std::logic_error("a send has no receive");
      mapped.push_back(mappings_.open(*region));
      received.erase(region);
      return mapped.back().get();
    };
    counters_at_peers_.clear();
    for (const int peer : peers)
      counters_at_peers_[peer] = static_cast<std::uint64_t*>(map_next(peer, sizeof(std::uint64_t)));
    arrays_at_peers_.clear();
    for (const auto& [peer, bytes] : messages.sends)
      arrays_at_peers_.push_back(static_cast<std::byte*>(map_next(peer, bytes.size())) - offset_at(peer, messages));
    active_.reset();
    rearrange(messages);
    gpu_.wait();
    mapped_ = std::move(mapped);
    ranks_.barrier();
  }

  /// The barrier before the copies keeps a peer from writing to a new place while the old message there is in use.
  void rearrange(const Messages& messages) override {
    if (std::vector<int> active = peers_in(messages.not_empty()); active != active_) {
      std::vector<PeerBarrier> barriers;
      barriers.reserve(active.size());
      for (const int peer : active)
        barriers.push_back({arrivals_.data() + peer, counters_at_peers_.at(peer), announcements_.data() + peer});
      barriers_ = upload(barrier_table_, barriers);
      active_ = std::move(active);
    }
    std::vector<PeerCopy> copies;
    longest_copy_ = 0;
    for (std::size_t n = 0; const auto& [peer, bytes] : messages.sends) {
      std::byte* const place = arrays_at_peers_.at(n++) + offset_at(peer, messages);
      if (!bytes.empty()) copies.push_back({place, bytes.data(), std::ssize(bytes)});
      longest_copy_ = std::max(longest_copy_, std::ssize(bytes));
    }
    for (std::size_t n = 0; n < to_self_.sends.size(); ++n) {
      const std::span<std::byte> bytes = to_self_.sends[n].bytes;
      copies.push_back({to_self_.receives[n].bytes.data(), bytes.data(), std::ssize(bytes)});
      longest_copy_ = std::max(longest_copy_, std::ssize(bytes));
    }
    copies_ = upload(copy_table_, copies);
  }

  /// They join the others' kernel, which spares the main stream a launch for each.
  bool adopt(const Messages& to_self) override {
    to_self_ = to_self;
    return true;
  }

  void start() override {
    if (is_idle()) return;
    fork_join_.fork(gpu_.stream(),
                    [&](cudaStream_t side) { exchange_with_peers(side, barriers_, copies_, longest_copy_); });
  }

  void finish() override {
    if (!is_idle()) fork_join_.join(gpu_.stream());
  }

 private:
  bool is_idle() const { return barriers_.empty() && copies_.empty(); }

  template <class T>
  IpcRegion export_region(int writer, std::span<T> place) const {
    char* const block = gpu_.exchanged_block_of(place.data());
    IpcRegion region{ranks_.rank(), writer, {}, reinterpret_cast<char*>(place.data()) - block, place.size_bytes()};
    check(cudaIpcGetMemHandle(&region.block, block), "sharing memory with another GPU");
    return region;
  }

  template <class T>
  std::span<const T> upload(Buffer<T>& table, const std::vector<T>& entries) {
    table.reserve(gpu_, "a table of messages", std::ssize(entries));
    if (!entries.empty()) gpu_.copy(table.data(), entries.data(), entries.size() * sizeof(T));
    return table.span().first(entries.size());
  }

  Communicator ranks_;
  CudaDevice& gpu_;
  Mappings& mappings_;
  ForkJoin fork_join_;
  Buffer<std::uint64_t> arrivals_;       ///< This GPU's arrivals at its barrier with each peer.
  Buffer<std::uint64_t> announcements_;  ///< Each peer's arrivals, as it has announced them.
  Buffer<PeerBarrier> barrier_table_;
  Buffer<PeerCopy> copy_table_;
  std::span<const PeerBarrier> barriers_;
  std::span<const PeerCopy> copies_;
  Index longest_copy_ = 0;
  Messages to_self_;
  std::vector<std::shared_ptr<char>> mapped_;
  std::map<int, std::uint64_t*> counters_at_peers_;
  std::vector<std::byte*> arrays_at_peers_;  ///< The array that each send arrives in.
  std::optional<std::vector<int>> active_;   ///< The peers in the table of barriers.
};

class PeerTransport final : public Transport {
 public:
  PeerTransport(Communicator ranks, CudaDevice& gpu) : ranks_(std::move(ranks)), gpu_(gpu) {}

  std::unique_ptr<Channel> open() override {
    return std::make_unique<PeerChannel>(ranks_, gpu_, side_.get(), mappings_);
  }

 private:
  Communicator ranks_;
  CudaDevice& gpu_;
  Stream side_ = make_urgent_stream();
  Mappings mappings_;
};

}  // namespace

std::unique_ptr<Transport> make_peer_transport(const Communicator& ranks, Device& gpu) {
  return std::make_unique<PeerTransport>(ranks, as_cuda(gpu));
}

}  // namespace a2::comm
