#include "solver/flow/statistics/local_means.hpp"

#include "io/files/table.hpp"
#include "kernels/flow/statistics/centred.hpp"
#include "solver/flow/output/binned_fields.hpp"

namespace a2::flow {
namespace {

/// Where the sums of scalar n begin in a bin. They follow the flow's.
Index scalar_in_means(Index n) { return width_of<CentredMoments> + n * width_of<ScalarAndSquare>; }

Index width_of_means(const FlowModel& flow) { return scalar_in_means(std::ssize(flow.scalars)); }

/// One of a bin's sums: its name in files, its place, and for a product, the places of its two factors.
struct MeanQuantity {
  std::string name;
  Index place;
  std::optional<std::pair<Index, Index>> factors;
};

std::vector<MeanQuantity> mean_quantities(const FlowModel& flow) {
  using M = CentredMoments;
  const auto at = [](auto member) { return place_of(member).begin; };
  const Index u = at(&M::velocity);
  const Index v = u + 1;
  const Index w = u + 2;
  std::vector<MeanQuantity> all{{"u", u, {}},
                                {"v", v, {}},
                                {"w", w, {}},
                                {"p", at(&M::pressure), {}},
                                {"uu", at(&M::uu), {{u, u}}},
                                {"vv", at(&M::vv), {{v, v}}},
                                {"ww", at(&M::ww), {{w, w}}},
                                {"uv", at(&M::uv), {{u, v}}},
                                {"uw", at(&M::uw), {{u, w}}},
                                {"vw", at(&M::vw), {{v, w}}}};
  for (Index n = 0; const ScalarModel& scalar : flow.scalars) {
    const Index first = scalar_in_means(n++);
    const Index value = first + at(&ScalarAndSquare::value);
    all.push_back({scalar.name, value, {}});
    all.push_back({scalar.name + "_variance", first + at(&ScalarAndSquare::square), {{value, value}}});
  }
  return all;
}

}  // namespace

LocalMeans::LocalMeans(comm::ParallelContext& context, const FlowCase& flow, const FlowSolver& solver, Directions over)
    : context_(context),
      flow_(flow),
      solver_(solver),
      bins_(Bins::of_slab(flow.grid, solver.planes().size(), over)),
      sums_(context.device(), bins_, width_of_means(flow)) {}

bool LocalMeans::are_kept(const StatisticsCase& wanted) {
  // Without averaging in time, mean fields would only repeat the last snapshot.
  return wanted.over.x != wanted.over.y || (!wanted.over.x && wanted.averaging);
}

void LocalMeans::count_memory(MemoryTally& tally, const FlowCase& flow, Directions over, Index planes) {
  CellSums::count_memory(tally, Bins::of_slab(flow.grid, planes, over), width_of_means(flow));
}

Index LocalMeans::stored_size(const FlowCase& flow, Directions over, Index planes) {
  return CellSums::size_for(Bins::of_slab(flow.grid, planes, over), width_of_means(flow));
}

void LocalMeans::add(double weight) {
  sums_.add(CentredMomentsAt{solver_.slab()}, weight);
  for (Index n = 0; const Scalar<double>& scalar : solver_.scalars())
    sums_.add(ScalarAndSquareAt{solver_.slab(), scalar.now}, weight, scalar_in_means(n++));
}

io::DistributedArray LocalMeans::array() const {
  return distributed_sums(context_.device(), "cells", sums_.values(), solver_.planes(), flow_.grid.z.cells());
}

std::vector<double> LocalMeans::means(double weight) const {
  std::vector<double> values = download(context_.device(), sums_.values().data(), sums_.values().size());
  for (double& value : values) value /= weight;
  const Index bins = bins_.in_plane();
  for (const auto& [name, place, factors] : mean_quantities(flow_)) {
    if (!factors) continue;
    const auto [first, second] = *factors;
    for (Index k = 0; k < bins_.z.size(); ++k) {
      double* const plane = &values[k * width_of_means(flow_) * bins];
      for (Index n = 0; n < bins; ++n) plane[place * bins + n] -= plane[first * bins + n] * plane[second * bins + n];
    }
  }
  return values;
}

void LocalMeans::write(const Path& folder, double weight, io::AsyncWriter& writer) const {
  if (bins_.over.x || bins_.over.y) {
    write_sections(folder / "sections.csv", means(weight), writer);
  } else {
    write_fields(folder / "mean", means(weight), writer);
  }
}

void LocalMeans::write_sections(const Path& path, const std::vector<double>& own_means, io::AsyncWriter& writer) const {
  std::vector<double> all = context_.ranks().all_gather_v<double>(own_means);
  if (!context_.ranks().is_root()) return;
  writer.write([this, path, all = std::move(all)] {
    const int kept = bins_.over.x ? 1 : 0;
    const Index bins = bins_.in_plane();
    const std::vector<MeanQuantity> quantities = mean_quantities(flow_);
    io::write_table(path, flow_.grid.z.cells() * bins, [&](Index n) {
      io::Row row{{std::string(1, "xy"[kept]), flow_.grid.axis(kept).centre(n % bins)},
                  {"z", flow_.grid.z.centre(n / bins)}};
      for (const MeanQuantity& quantity : quantities)
        row.push_back({quantity.name, all[(n / bins * width_of_means(flow_) + quantity.place) * bins + n % bins]});
      return row;
    });
  });
}

void LocalMeans::write_fields(const Path& folder, std::vector<double> own_means, io::AsyncWriter& writer) const {
  const BinnedFields binned(std::move(own_means), bins_, solver_.planes(), flow_.grid.z.cells());
  const Range pressure = place_of(&CentredMoments::pressure);
  std::vector fields{binned.field("velocity", place_of(&CentredMoments::velocity)), binned.field("pressure", pressure)};
  for (const auto& [name, place, factors] : mean_quantities(flow_)) {
    if (place >= pressure.end) fields.push_back(binned.field(name, {place, place + 1}));
  }
  const Clock& clock = solver_.clock();
  const io::Snapshot mean{clock.step, clock.time, flow_.physics.frame_velocity * clock.time, fields,
                          context_.ranks().all_gather(solver_.fields().pressure.box)};
  writer.write([this, folder, mean, &writer] {
    io::SnapshotSeries(folder, faces_of(flow_.grid)).add(mean, context_.rank(), writer);
  });
}

}  // namespace a2::flow
