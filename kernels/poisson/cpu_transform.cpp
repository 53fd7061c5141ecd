#include "kernels/poisson/cpu_transform.hpp"

#include <fftw3.h>

#include <stdexcept>

#include "kernels/device/portable.hpp"

namespace a2 {
namespace {

/// FFTW takes inputs as writable even when a plan preserves them.
fftw_complex* as_complex(const double* values) { return reinterpret_cast<fftw_complex*>(const_cast<double*>(values)); }

/// A set of complex lines: the steps along a line and from one line to the next.
struct Lines {
  const double* values;
  Index along;
  Index across;
};

fftw_plan plan_lines(Index length, Index count, Lines from, Lines to, int sign) {
  const fftw_iodim64 line{length, from.along, to.along};
  const fftw_iodim64 lines{count, from.across, to.across};
  fftw_plan plan = fftw_plan_guru64_dft(1, &line, 1, &lines, as_complex(from.values), as_complex(to.values), sign,
                                        FFTW_ESTIMATE | FFTW_PRESERVE_INPUT);
  if (plan == nullptr) throw std::runtime_error("FFTW could not plan a transform");
  return plan;
}

}  // namespace

void CpuTransform::DestroyPlan::operator()(fftw_plan_s* plan) const noexcept { fftw_destroy_plan(plan); }

CpuTransform::CpuTransform(Device& cpu, int nx, int ny)
    : nx_(nx),
      ny_(ny),
      pairs_(ceil_div(nx, 2)),
      paired_pitch_(row_pitch(nx)),
      separate_pitch_(row_pitch(static_cast<int>(4 * pairs_))),
      paired_(cpu, "a transform's scratch plane", ny * paired_pitch_),
      separate_(cpu, "a transform's scratch plane", (ny / 2 + 1) * separate_pitch_) {
  const int half = ny / 2 + 1;
  // An estimated plan looks only at its arrays' addresses, so each scratch plane can stand in for the caller's array.
  const Lines plane{separate_.data(), paired_pitch_ / 2, 1};
  const Lines paired{paired_.data(), paired_pitch_ / 2, 1};
  const Lines separate{separate_.data(), 1, separate_pitch_ / 2};
  const Lines spectrum{paired_.data(), half, 1};
  forward_y_.reset(plan_lines(ny, pairs_, plane, paired, FFTW_FORWARD));
  forward_x_.reset(plan_lines(nx, half, separate, spectrum, FFTW_FORWARD));
  inverse_x_.reset(plan_lines(nx, half, spectrum, separate, FFTW_BACKWARD));
  inverse_y_.reset(plan_lines(ny, pairs_, paired, plane, FFTW_BACKWARD));
}

void CpuTransform::forward(const double* plane, double* spectrum) {
  fftw_execute_dft(forward_y_.get(), as_complex(plane), as_complex(paired_.data()));
  separate_columns();
  fftw_execute_dft(forward_x_.get(), as_complex(separate_.data()), as_complex(spectrum));
}

void CpuTransform::inverse(const double* spectrum, double* plane) {
  fftw_execute_dft(inverse_x_.get(), as_complex(spectrum), as_complex(separate_.data()));
  pair_columns();
  fftw_execute_dft(inverse_y_.get(), as_complex(paired_.data()), as_complex(plane));
}

/// From Z = A + iB, where A and B are transforms of real columns: A(m) = (Z(m) + conj Z(-m)) / 2, and
/// B(m) = (Z(m) - conj Z(-m)) / 2i.
void CpuTransform::separate_columns() {
  for (int m = 0; m <= ny_ / 2; ++m) {
    const double* z = paired_.data() + m * paired_pitch_;
    const double* opposite = paired_.data() + (ny_ - m) % ny_ * paired_pitch_;
    double* ab = separate_.data() + m * separate_pitch_;
    A2_INDEPENDENT
    for (Index p = 0; p < pairs_; ++p) {
      const double re = z[2 * p];
      const double im = z[2 * p + 1];
      const double opposite_re = opposite[2 * p];
      const double opposite_im = opposite[2 * p + 1];
      ab[4 * p] = 0.5 * (re + opposite_re);
      ab[4 * p + 1] = 0.5 * (im - opposite_im);
      ab[4 * p + 2] = 0.5 * (im + opposite_im);
      ab[4 * p + 3] = 0.5 * (opposite_re - re);
    }
  }
}

/// Z(m) = A(m) + iB(m), and Z(-m) = conj A(m) + i conj B(m).
void CpuTransform::pair_columns() {
  for (int m = 0; m <= ny_ / 2; ++m) {
    double* z = paired_.data() + m * paired_pitch_;
    double* opposite = paired_.data() + (ny_ - m) % ny_ * paired_pitch_;
    double* ab = separate_.data() + m * separate_pitch_;
    std::fill(ab + Index{2} * nx_, ab + 4 * pairs_, 0.0);  // The partner of an odd last column.
    A2_INDEPENDENT
    for (Index p = 0; p < pairs_; ++p) {
      const double a_re = ab[4 * p];
      const double a_im = ab[4 * p + 1];
      const double b_re = ab[4 * p + 2];
      const double b_im = ab[4 * p + 3];
      opposite[2 * p] = a_re + b_im;
      opposite[2 * p + 1] = b_re - a_im;
      z[2 * p] = a_re - b_im;
      z[2 * p + 1] = a_im + b_re;
    }
  }
}

}  // namespace a2
