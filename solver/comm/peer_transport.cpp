// NVLink: each GPU writes straight into its peers' arrays, which CUDA IPC maps into this process.
//
// The GPUs meet before the copies, so that none overwrites what a slower one still reads, and again after them, so
// that each knows that its messages have arrived. There is no inbox, and so no second copy.
#include <algorithm>
#include <map>

#include "kernels/device/buffer.hpp"
#include "kernels/device/cuda_device.hpp"
#include "kernels/device/peer_kernels.hpp"
#include "solver/comm/transport.hpp"

namespace a2 {
namespace {

/// Leave for one rank to write to a place in another's memory.
struct Invitation {
  int owner;
  int guest;
  cudaIpcMemHandle_t block;
  std::ptrdiff_t offset;
  std::size_t bytes;
};

/// Other processes' memory. CUDA maps a block into a process once, however many channels write to it.
class Mappings {
 public:
  /// The block stays mapped while the pointer lives.
  std::shared_ptr<char> open(const Invitation& invitation) {
    const std::string handle(std::begin(invitation.block.reserved), std::end(invitation.block.reserved));
    std::weak_ptr<char>& known = blocks_[{invitation.owner, handle}];
    std::shared_ptr<char> block = known.lock();
    if (!block) {
      void* address = nullptr;
      check(cudaIpcOpenMemHandle(&address, invitation.block, cudaIpcMemLazyEnablePeerAccess),
            "mapping another GPU's memory (--transport nccl does without that)");
      known = block = std::shared_ptr<char>(static_cast<char*>(address), ReleaseWith<cudaIpcCloseMemHandle>());
    }
    return {block, block.get() + invitation.offset};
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

class PeerChannel final : public Channel {
 public:
  PeerChannel(Communicator ranks, CudaDevice& gpu, cudaStream_t side, Mappings& mappings, const Messages& messages)
      : ranks_(std::move(ranks)), gpu_(gpu), detour_(gpu.stream(), side) {
    const std::vector<int> peers = peers_in(messages);
    counters_ = Buffer<std::uint64_t>(gpu, "peers' counters", std::ssize(peers), Placement::exchanged);
    gpu.wait();  // All must be zeroed before a peer can write to it.

    // Each peer is invited to its counter, then to its messages in order; it takes them up in the same order.
    std::vector<Invitation> own;
    for (std::size_t n = 0; n < peers.size(); ++n) own.push_back(invite(peers[n], counters_.span().subspan(n, 1)));
    for (const auto& [peer, values] : messages.receives) own.push_back(invite(peer, values));
    std::vector<Invitation> received = ranks_.concatenate<Invitation>(own);
    std::erase_if(received, [&](const Invitation& invitation) { return invitation.guest != ranks_.rank(); });
    const auto accept = [&](int peer, std::size_t bytes) -> void* {
      const auto invitation = std::ranges::find(received, peer, &Invitation::owner);
      if (invitation == received.end() || invitation->bytes != bytes) throw std::logic_error("a send has no receive");
      mapped_.push_back(mappings.open(*invitation));
      received.erase(invitation);
      return mapped_.back().get();
    };

    std::vector<PeerMeeting> meetings;
    for (std::size_t n = 0; n < peers.size(); ++n) {
      meetings.push_back(
          {0, static_cast<std::uint64_t*>(accept(peers[n], sizeof(std::uint64_t))), counters_.data() + n});
    }
    std::vector<PeerCopy> copies;
    for (const auto& [peer, values] : messages.sends) {
      copies.push_back({static_cast<double*>(accept(peer, values.size_bytes())), values.data(), std::ssize(values)});
      longest_copy_ = std::max(longest_copy_, copies.back().count);
    }
    meetings_ = Buffer<PeerMeeting>(gpu, "a list of peers", meetings);
    copies_ = Buffer<PeerCopy>(gpu, "a list of messages", copies);
  }

  PeerChannel(const PeerChannel&) = delete;
  PeerChannel& operator=(const PeerChannel&) = delete;

  /// Every guest must unmap a block before its owner frees it.
  ~PeerChannel() override {
    gpu_.wait();
    mapped_.clear();
    ranks_.barrier();
  }

  void start() override {
    if (meetings_.size() == 0) return;
    detour_.fork([&](cudaStream_t side) {
      meet_peers(side, meetings_.span());
      copy_to_peers(side, copies_.span(), longest_copy_);
      meet_peers(side, meetings_.span());
    });
  }

  void finish() override {
    if (meetings_.size() > 0) detour_.join();
  }

 private:
  template <class T>
  Invitation invite(int guest, std::span<T> place) const {
    char* const block = gpu_.exchanged_block_of(place.data());
    Invitation invitation{ranks_.rank(), guest, {}, reinterpret_cast<char*>(place.data()) - block, place.size_bytes()};
    check(cudaIpcGetMemHandle(&invitation.block, block), "sharing memory with another GPU");
    return invitation;
  }

  Communicator ranks_;
  CudaDevice& gpu_;
  Detour detour_;
  Buffer<std::uint64_t> counters_;
  Buffer<PeerMeeting> meetings_;
  Buffer<PeerCopy> copies_;
  Index longest_copy_ = 0;
  std::vector<std::shared_ptr<char>> mapped_;
};

class PeerTransport final : public Transport {
 public:
  PeerTransport(Communicator ranks, CudaDevice& gpu) : ranks_(std::move(ranks)), gpu_(gpu) {}

  std::unique_ptr<Channel> open(Messages messages) override {
    return std::make_unique<PeerChannel>(ranks_, gpu_, side_.get(), mappings_, messages);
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

}  // namespace a2
