// What an MD case asks to have measured, besides the thermodynamic averages that every case gets.
#pragma once

#include "io/case/case_file.hpp"
#include "kernels/md/atoms/groups.hpp"

namespace a2::md {

struct MdCase;

/// The histogram of the radial distribution function g(r), and the steps between its samples.
struct RdfRequest {
  int bins;
  double range;
  Index every;
};

/// Profiles across the box.
struct ProfileRequest {
  int axis;
  int bins;
  Index every;
  GroupBits group;  ///< With `all_atoms`, those that are not driven.
};

struct SurfaceTensionRequest {
  int normal;
  int interfaces;
};

/// A Green-Kubo integral.
struct TransportRequest {
  Index every;
  double window;  ///< The longest lag, as a time.

  /// The lags of a stage with this time step, from zero on.
  Index lags(double dt) const { return std::llround(window / (dt * static_cast<double>(every))) + 1; }
};

/// Reads [statistics] and the sections of the other measurements, once the case has its stages.
void read_measurements(io::CaseFile& file, MdCase& md);

}  // namespace a2::md
