// Owned arrays in the memory of a CPU or a GPU.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/range.hpp"
#include "kernels/device/device.hpp"

namespace a2 {

/// An array in a device's memory, zero at first.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  Buffer(Allocator& allocator, std::string_view name, Index count, Placement placement = Placement::device)
      : memory_(count > 0 ? allocator.allocate(name, count, sizeof(T), placement) : nullptr), count_(count) {}

  /// Uploads values from the host, and waits for the device.
  Buffer(Device& device, std::string_view name, std::span<const T> values) : Buffer(device, name, std::ssize(values)) {
    if (values.empty()) return;
    device.copy(data(), values.data(), values.size_bytes());
    device.wait();
  }

  /// Makes room for at least `count`, with some to spare. The contents are lost if it has to grow.
  void reserve(Allocator& allocator, std::string_view name, Index count, Placement placement = Placement::device) {
    if (count <= count_) return;
    *this = {};
    *this = Buffer(allocator, name, count + count / 8, placement);
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  Index size() const { return count_; }
  std::size_t bytes() const { return count_ * sizeof(T); }
  std::span<T> span() const { return {data(), static_cast<std::size_t>(count_)}; }

 private:
  Memory memory_;
  Index count_ = 0;
};

/// Copies values from the host to the start of a buffer, and waits for the device.
template <class T>
void upload(Device& device, const Buffer<T>& buffer, const std::vector<T>& values) {
  if (!values.empty()) device.copy(buffer.data(), values.data(), values.size() * sizeof(T));
  device.wait();
}

/// Copies values to the host, and waits for the device.
template <class T>
std::vector<T> download(Device& device, const T* values, Index count) {
  std::vector<T> on_host(count);
  if (count > 0) device.copy(on_host.data(), values, count * sizeof(T));
  device.wait();
  return on_host;
}

}  // namespace a2
