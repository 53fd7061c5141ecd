#include "solver/flow/initial/volume_means.hpp"

namespace a2::flow {
namespace {

/// What one line of cells along y adds to the means. No decomposition divides such a line.
struct LineShare {
  Index k, i;
  VolumeMeans means;
};

void add(VolumeMeans& total, const VolumeMeans& part) {
  for (int field = 0; field < 3; ++field) total.of_field[field] += part.of_field[field];
  total.of_square += part.of_square;
}

/// Appends the shares of this rank's lines in plane k.
void append_lines(const Grid& grid, Index k, Range columns, const PlaneSource& source, std::vector<LineShare>& lines) {
  std::vector<VolumeMeans> of_column(columns.size());
  for (int field = 0; const std::vector<double>& values : source(k)) {
    const double height = field == 2 ? grid.z.gap(k) : grid.z.width(k);
    const double share = height / grid.z.length() / static_cast<double>(grid.plane_cells());
    for (auto value = values.begin(); value != values.end();) {
      for (VolumeMeans& line : of_column) {
        line.of_field[field] += share * *value;
        line.of_square += share * *value * *value;
        ++value;
      }
    }
    ++field;
  }
  for (Index i = columns.begin; i < columns.end; ++i) lines.push_back({k, i, of_column[i - columns.begin]});
}

}  // namespace

PlaneSource plane_source(std::span<const io::DistributedArray> arrays) {
  return [arrays](Index k) {
    std::vector<std::vector<double>> planes;
    for (const io::DistributedArray& array : arrays)
      array.get({k, k + 1}, planes.emplace_back(io::row_size(array.box.shape())));
    return planes;
  };
}

double VolumeMeans::variance() const {
  constexpr double round_off = 1e-12;
  double variance = of_square;
  for (const double mean : of_field) variance -= mean * mean;
  return variance > round_off * of_square ? variance : 0;
}

VolumeMeans volume_means(const comm::Communicator& ranks, const Grid& grid, const io::Box& cells,
                         const PlaneSource& source) {
  // The sums run along y, x and z in turn. For those along x, each plane's lines go to one rank, in the ranks' order.
  std::vector<std::vector<LineShare>> for_rank(ranks.size());
  for (Index k = cells[0].begin; k < cells[0].end; ++k)
    append_lines(grid, k, cells[2], source, for_rank[k * ranks.size() / grid.z.cells()]);
  std::vector<LineShare> lines = ranks.all_to_all_v(for_rank);
  std::ranges::sort(lines, {}, [](const LineShare& line) { return std::pair(line.k, line.i); });

  std::vector<VolumeMeans> planes;
  for (const LineShare& line : lines) add(line.i == 0 ? planes.emplace_back() : planes.back(), line.means);
  VolumeMeans total{};
  for (const VolumeMeans& plane : ranks.all_gather_v<VolumeMeans>(planes)) add(total, plane);
  return total;
}

}  // namespace a2::flow
