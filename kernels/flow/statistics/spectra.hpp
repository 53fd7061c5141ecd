// The functors for one-dimensional energy spectra, which run before and after the FFTs of a plane's lines.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// The fields that are transformed in a plane: u, v, and w on each of its two faces.
inline constexpr int layers_of_lines = 4;

/// A functor for each cell of plane k: copies its velocity into `lines[layer][line][place]`.
struct GatherLines {
  Slab<double> slab;
  int k;
  bool along_x;
  double* lines;

  A2_FORMULA void operator()(Index n) const {
    const int i = static_cast<int>(n % slab.nx);
    const int j = static_cast<int>(n / slab.nx);
    auto [u, v, w] = slab.velocity.around(slab.cell(i, j, k));
    const Index layer = Index{slab.nx} * slab.ny;
    double* const first = lines + (along_x ? n : Index{i} * slab.ny + j);
    first[0] = u();
    first[layer] = v();
    first[2 * layer] = w();
    first[3 * layer] = w(0, 0, 1);
  }
};

/// A functor for each of `sums[component][mode]`: adds the mean over the lines of the mode's squared modulus.
struct AddPower {
  const double* transformed;  ///< [layer][line][mode], complex.
  Index lines;
  Index modes;
  double weight;
  double* sums;

  A2_FORMULA void operator()(Index n) const {
    const Index component = n / modes;
    const Index count = component == 2 ? 2 * lines : lines;
    double power = 0;
    for (Index line = 0; line < count; ++line) {
      const double* const mode = transformed + 2 * ((component * lines + line) * modes + n % modes);
      power += mode[0] * mode[0] + mode[1] * mode[1];
    }
    sums[n] += weight * power / static_cast<double>(count);
  }
};

}  // namespace a2::flow
