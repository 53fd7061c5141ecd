// The functors for one-dimensional energy spectra, which run before and after the FFTs of a plane's lines.
#pragma once

#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// The fields that are transformed in a plane: u, v, and w on each of its two faces.
inline constexpr int layers_of_lines = 4;

/// A functor for each cell of a slab's plane k: copies its velocity into `lines[line][layer][place]`.
template <class Real>
struct GatherLines {
  Slab<Real> slab;
  int k;
  bool along_x;
  double* lines;

  A2_FORMULA void operator()(Index n) const {
    const int i = static_cast<int>(n % slab.nx);
    const int j = static_cast<int>(n / slab.nx);
    auto [u, v, w] = slab.velocity.around(slab.cell(i, j, k));
    const Index length = along_x ? slab.nx : slab.ny;
    double* const first = lines + layers_of_lines * length * (along_x ? j : i) + (along_x ? i : j);
    first[0] = u();
    first[length] = v();
    first[2 * length] = w();
    first[3 * length] = w(0, 0, 1);
  }
};

/// A functor for each of `power[component][mode]`: the weighted sum over some lines of the mode's squared modulus.
struct SumPower {
  const double* transformed;  ///< [line][layer][mode], complex.
  Index lines;
  Index modes;
  double weight;
  double* power;

  A2_FORMULA void operator()(Index n) const {
    const Index component = n / modes;
    const Index layers = component == 2 ? 2 : 1;
    double total = 0;
    for (Index layer = component; layer < component + layers; ++layer) {
      for (Index line = 0; line < lines; ++line) {
        const double* const mode = transformed + 2 * ((line * layers_of_lines + layer) * modes + n % modes);
        total += mode[0] * mode[0] + mode[1] * mode[1];
      }
    }
    power[n] = weight * total / static_cast<double>(layers);
  }
};

}  // namespace a2::flow
