#include "kernels/poisson/factors.hpp"

namespace a2 {
namespace {

Section section_of(Rung rung, double eigenvalue) { return {0, rung.link, eigenvalue * rung.height}; }

/// Joins the rungs from the bottom up, and shows `visit` the pivots of each eliminated plane.
template <class Visit>
std::vector<Section> climb(std::span<const Rung> rungs, std::span<const double> eigenvalues, const Visit& visit) {
  std::vector<Section> sections(eigenvalues.size());
  std::vector<Pivot> pivots(eigenvalues.size());
  for (std::size_t m = 0; m < sections.size(); ++m) sections[m] = section_of(rungs.front(), eigenvalues[m]);
  for (const Rung rung : rungs.subspan(1)) {
    for (std::size_t m = 0; m < sections.size(); ++m) pivots[m] = absorb(sections[m], section_of(rung, eigenvalues[m]));
    visit(std::span<const Pivot>(pivots));
  }
  return sections;
}

}  // namespace

std::vector<double> Modes::eigenvalues(Range of_lines) const {
  std::vector<double> values;
  values.reserve(of_lines.size());
  for (Index line = of_lines.begin; line < of_lines.end; ++line) {
    values.push_back(row_eigenvalues[line / 2 / columns()] + column_eigenvalues[line / 2 % columns()]);
  }
  return values;
}

SlabFactors::SlabFactors(Device& device, std::span<const Rung> rungs, const Modes& modes)
    : table_{nullptr, modes.rows(), modes.columns()},
      pivots_(device, "the pressure solver's pivots", (std::ssize(rungs) - 1) * table_.per_plane()) {
  std::vector<double> eigenvalues;
  for (int r = 0; r <= modes.rows() / 2; ++r) {
    for (const double of_column : modes.column_eigenvalues) eigenvalues.push_back(modes.row_eigenvalues[r] + of_column);
  }
  Pivot* plane = pivots_.data();
  table_.pivots = plane;
  climb(rungs, eigenvalues, [&](std::span<const Pivot> pivots) {
    device.copy(plane, pivots.data(), pivots.size_bytes());
    device.wait();
    plane += pivots.size();
  });
}

std::vector<Section> condense(std::span<const Rung> rungs, std::span<const double> eigenvalues) {
  return climb(rungs, eigenvalues, [](std::span<const Pivot> /*pivots*/) {});
}

}  // namespace a2
