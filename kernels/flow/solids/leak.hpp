// The share of a stream that passes through solids, and the limit on dt that keeps it small. The `PressureGuess` errs
// in proportion to dt, so the leak goes as dt squared. It matters where a thin wall holds a large, changing pressure.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/device/combine.hpp"
#include "kernels/flow/grid/slab.hpp"

namespace a2::flow {

/// The leak is measured in one of this many steps.
inline constexpr int steps_between_leaks = 4;
/// The share that an adaptive step aims for, so that it stays under a thousandth until it is next measured.
inline constexpr double tolerable_leak = 3e-4;

/// The volume flux through some faces.
struct SectionFlux {
  double in_solids;
  double net;    ///< Through all of them.
  double gross;  ///< The sum of the magnitudes.

  A2_FORMULA void add(double weight, const SectionFlux& more) {
    *this = {in_solids + weight * more.in_solids, net + weight * more.net, gross + weight * more.gross};
  }
};

A2_FORMULA bool measures_leak(const Controls& controls) {
  return controls.next.dt > 0 && controls.clock.step % steps_between_leaks == 0;
}

/// A functor for each line of faces across the stream. Lines run along y, or along z if the stream runs along y.
template <class Real>
struct SumLineOfFaces {
  Slab<Real> slab;
  Field<const std::uint8_t> is_held;  ///< 1 for the faces that a solid at rest holds, and otherwise 0.
  int axis;
  SectionFlux* lines;  ///< With x fastest.

  A2_FORMULA void operator()(int i, int other, int /*one*/) const {
    if (!measures_leak(*slab.controls)) return;
    const bool runs_along_z = axis == 1;
    const int j = runs_along_z ? other : 0;
    const int k = runs_along_z ? 0 : other;
    const Real* const velocity = &slab.velocity[axis].at(i, j, k);
    const std::uint8_t* const held = &is_held.at(i, j, k);
    const double* const widths = runs_along_z ? slab.widths[2] : slab.widths[1];
    const Index stride = runs_along_z ? slab.velocity.strides.plane : slab.velocity.strides.row;
    const Index stride_of_held = runs_along_z ? is_held.strides.plane : is_held.strides.row;
    SectionFlux sum{};
    for (int n = 0; n < (runs_along_z ? slab.nz : slab.ny); ++n) {
      const double speed = velocity[n * stride];
      sum.add(widths[n], {held[n * stride_of_held] * speed, speed, std::fabs(speed)});
    }
    const double width = axis == 0 ? slab.widths[2][other] : slab.widths[0][i];
    lines[Index{other} * slab.nx + i] = {width * sum.in_solids, width * sum.net, width * sum.gross};
  }
};

/// A functor for each section of the whole grid, which adds up the slab's lines in it.
struct SumSection {
  const Controls* controls;
  const SectionFlux* lines;
  Range own;  ///< The slab's sections.
  Index stride_of_sections, stride_of_lines, lines_in_each;
  SectionFlux* sections;

  A2_FORMULA void operator()(Index section) const {
    SectionFlux sum{};
    const Index count = measures_leak(*controls) && own.contains(section) ? lines_in_each : 0;
    for (Index n = 0; n < count; ++n)
      sum.add(1, lines[(section - own.begin) * stride_of_sections + n * stride_of_lines]);
    sections[section] = sum;
  }
};

/// A reduction over the sections.
struct LargestSectionFlux {
  static constexpr Combine how = Combine::maximum;

  const SectionFlux* sections;

  A2_FORMULA SectionFlux operator()(Index n) const {
    return {std::fabs(sections[n].in_solids), std::fabs(sections[n].net), sections[n].gross};
  }
};

/// A functor for one thread, before the clock counts the step. A leak outlasts its cause by some steps, so dt at most
/// halves at a time. It recovers slowly, since a leak that changes sign will soon be back.
struct NoteLeak {
  Controls* controls;
  const SectionFlux* largest;

  A2_FORMULA void operator()(Index /*thread*/) const {
    if (!measures_leak(*controls)) return;
    Leak& leak = controls->clock.leak;
    leak.peak_flow = std::fmax(leak.peak_flow, std::fmax(largest->net, largest->gross / 4));
    const double flow = std::fmax(largest->net, leak.peak_flow / 4);  // A stream may reverse, or only circulate.
    leak.share = flow > 0 ? largest->in_solids / flow : 0;
    if (leak.share == 0) return;
    const double dt = controls->next.allowed_dt;
    const double tolerable_dt = dt * std::clamp(std::sqrt(tolerable_leak / leak.share), 0.5, 2.0);
    leak.longest_dt = leak.longest_dt > 0 ? std::fmin(tolerable_dt, 1.06 * leak.longest_dt) : tolerable_dt;
  }
};

}  // namespace a2::flow
