#include "kernels/flow/cpu/strips.hpp"

namespace a2::flow {

template <class Real>
void Strips<Real>::from_lines(const Real* lines, Point<Real>* spectrum) const {
  for (int strip = 0; strip < count(); ++strip) {
    const Real* row = lines + Index{2} * first_column(strip);
    Point<Real>* const points = spectrum + start(strip);
    for (int n = 0; n < rows_; ++n, row += Index{2} * columns_) {
      if (is_wide(strip)) {
        points[n] = fft::load_interleaved(row);
      } else {
        Real* const lane = fft::numbers_of(points + n / lanes) + n % lanes;
        lane[0] = row[0];
        lane[lanes] = row[1];
      }
    }
  }
}

template <class Real>
void Strips<Real>::to_lines(const Point<Real>* spectrum, Real* lines) const {
  for (int strip = 0; strip < count(); ++strip) {
    Real* row = lines + Index{2} * first_column(strip);
    const Point<Real>* const points = spectrum + start(strip);
    for (int n = 0; n < rows_; ++n, row += Index{2} * columns_) {
      if (is_wide(strip)) {
        fft::store_interleaved(points[n], row);
      } else {
        const Real* const lane = fft::numbers_of(points + n / lanes) + n % lanes;
        row[0] = lane[0];
        row[1] = lane[lanes];
      }
    }
  }
}

template class Strips<float>;
template class Strips<double>;

}  // namespace a2::flow
