// A rank's atoms for one frame, on the host: all that the run itself does for a trajectory.
#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/device/for_each.hpp"
#include "kernels/md/output/frame_atoms.hpp"

namespace a2::md {

/// The staging buffers of a frame. They are kept for the next, since pinning memory takes longer than filling it.
template <class Real>
class StagedFrame {
 public:
  void reserve(Allocator& allocator, Index atoms) {
    if (allocator.is_gpu()) packed_.reserve(allocator, "packing a frame", std::min(atoms, most_packed));
    on_host_.reserve(allocator, "a frame", atoms, Placement::host);
  }

  /// Packs a rank's atoms, and waits until the host has them. The result lasts until the next call.
  std::span<const FrameAtom<Real>> copy(Device& device, const Atoms& atoms, const Box& box) {
    reserve(device, atoms.count);
    for (Index first = 0; first < atoms.count; first += most_packed) {
      const Index count = std::min(atoms.count - first, most_packed);
      FrameAtom<Real>* const place = on_host_.data() + first;
      for_each(device, count, PackFrame<Real>{atoms, box, first, device.is_gpu() ? packed_.data() : place});
      if (device.is_gpu()) device.copy(place, packed_.data(), count * sizeof(*place));
    }
    device.wait();
    return on_host_.span().first(atoms.count);
  }

 private:
  /// The atoms that a GPU packs at once: enough for the copy to reach the link's rate, at little cost in memory.
  static constexpr Index most_packed = 1 << 18;

  Buffer<FrameAtom<Real>> packed_;
  Buffer<FrameAtom<Real>> on_host_;
};

/// The staging buffer of the energies and stresses in a frame.
class StagedMeasures {
 public:
  void reserve(Allocator& allocator, Index atoms) {
    on_host_.reserve(allocator, "a frame's energies and stresses", atoms, Placement::host);
  }

  /// Queues a copy from the device, or makes zeros if `measures` is null. The result holds once the device has been
  /// waited for, and until the next call.
  std::span<const AtomMeasures> queue_copy(Device& device, const AtomMeasures* measures, Index atoms) {
    reserve(device, atoms);
    const std::span<AtomMeasures> own = on_host_.span().first(atoms);
    if (measures == nullptr) {
      std::ranges::fill(own, AtomMeasures{});
    } else if (atoms > 0) {
      device.copy(own.data(), measures, own.size_bytes());
    }
    return own;
  }

 private:
  Buffer<AtomMeasures> on_host_;
};

}  // namespace a2::md
