#include "solver/flow/statistics/spectra.hpp"

#include <numbers>

#include "kernels/flow/statistics/spectra.hpp"
#include "solver/method/gather_box.hpp"

namespace a2::flow {
namespace {

bool crosses_cuts(int axis, const Decomposition& decomposition) { return axis == 0 && decomposition.is_cut_in_x(); }

/// The lines of each layer that a rank has room to transform.
Index most_lines(const Grid& grid, int axis, const Decomposition& decomposition, const Subdomain& part) {
  return axis == 0 ? LineExchange::rows_of(grid, decomposition, 0).size() : part.x.size();
}

Buffer<double> allocate_shares(Allocator& allocator, const Grid& grid, int axis, const Subdomain& part) {
  return {allocator, "the spectra", part.z.size() * io::row_size(Spectra::shape_of_sums(grid, axis))};
}

std::vector<Range> as_ranges(const std::vector<Index>& planes) {
  std::vector<Range> ranges(planes.size());
  std::ranges::transform(planes, ranges.begin(), [](Index k) { return Range{k, k + 1}; });
  return ranges;
}

}  // namespace

Spectra::Spectra(comm::ParallelContext& context, const Grid& grid, const FlowSolver& solver, int axis,
                 std::vector<Index> planes)
    : context_(context),
      grid_(grid),
      solver_(solver),
      axis_(axis),
      name_(axis == 0 ? "spectra_x" : "spectra_y"),
      planes_(std::move(planes)),
      lines_(most_lines(grid, axis, solver.decomposition(), solver.subdomain())),
      modes_(shape_of_sums(grid, axis).back()),
      transform_(fft::make_line_transform(context.device(), grid.axis(axis).cells(), layers_of_lines * lines_)),
      shares_(allocate_shares(context.device(), grid, axis, solver.subdomain())),
      sums_(context, solver.decomposition(), shape_of_sums(grid, axis), shares_.span(), as_ranges(planes_)) {
  const Decomposition& decomposition = solver.decomposition();
  if (!crosses_cuts(axis, decomposition)) return;
  exchange_ = std::make_unique<LineExchange>(context, grid, decomposition, planes_);
  lines_ = LineExchange::rows_of(grid, decomposition, decomposition.block_index(context.rank())).size();
}

void Spectra::count_memory(MemoryTally& tally, const Grid& grid, int axis, const Decomposition& decomposition,
                           const Subdomain& part) {
  fft::LineTransform::count_memory(tally, grid.axis(axis).cells(),
                                   layers_of_lines * most_lines(grid, axis, decomposition, part));
  if (crosses_cuts(axis, decomposition)) LineExchange::count_memory(tally, grid, decomposition, part);
  allocate_shares(tally, grid, axis, part);
  SumsOverBlocks::count_memory(tally, decomposition, shape_of_sums(grid, axis));
}

void Spectra::add(double weight) {
  Device& device = context_.device();
  const Subdomain part = solver_.subdomain();
  const double weight_of_line = weight / grid_.axis(1 - axis_).cells();
  for (const Index plane : planes_) {
    const int k = static_cast<int>(plane - part.z.begin);
    if (part.z.contains(plane)) {
      solver_.visit([&]<class Real>(const FlowBackend<Real>& backend) {
        double* const lines = exchange_ ? exchange_->outbox() : transform_->lines();
        for_each(device, part.x.size() * grid_.y.cells(), GatherLines<Real>{backend.slab(), k, axis_ == 0, lines});
      });
    }
    if (exchange_) exchange_->run(plane, transform_->lines());
    if (!part.z.contains(plane)) continue;
    transform_->run();
    for_each(device, 3 * modes_,
             SumPower{transform_->modes(), lines_, modes_, weight_of_line, shares_.data() + 3 * modes_ * k});
  }
  sums_.add_shares();
}

std::vector<io::Row> Spectra::table(double weight, const Profiles& profiles) const {
  const std::vector<double> sums = method::gather_whole(context_.ranks(), array());
  const Axis& along = grid_.axis(axis_);
  const double spacing = 2 * std::numbers::pi / along.length();
  std::vector<io::Row> rows;
  for (const Index k : planes_) {
    const Vector mean = profiles.mean_velocity(static_cast<int>(k));
    for (Index m = 0; m < modes_; ++m) {
      const auto density = [&](int component, double its_mean) {
        const double power = sums[(3 * k + component) * modes_ + m] / weight / std::pow(along.cells(), 2);
        if (m == 0) return (power - its_mean * its_mean) / spacing;
        return (2 * m == along.cells() ? power : 2 * power) / spacing;
      };
      rows.push_back({{"z", grid_.z.centre(k)},
                      {"wavenumber", static_cast<double>(m) * spacing},
                      {"uu", density(0, mean.u)},
                      {"vv", density(1, mean.v)},
                      {"ww", density(2, mean.w)}});
    }
  }
  return rows;
}

}  // namespace a2::flow
