#pragma once

#include <cufft.h>

#include "kernels/device/buffer.hpp"

namespace a2 {

/// Unnormalised real 2-D Fourier transforms of many planes, in place. A plane is ny rows of `row_pitch(nx)` numbers,
/// and its spectrum ny rows of nx / 2 + 1 complex modes.
class CudaTransform {
 public:
  CudaTransform(Device& gpu, int nx, int ny, int planes);

  static int row_pitch(int nx) { return 2 * (nx / 2 + 1); }

  void forward(double* planes);
  void inverse(double* planes);

 private:
  class Plan {
   public:
    Plan();
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { cufftDestroy(handle_); }
    cufftHandle get() const { return handle_; }

   private:
    cufftHandle handle_ = 0;
  };

  Buffer<std::byte> work_;
  Plan forward_;
  Plan inverse_;
};

}  // namespace a2
