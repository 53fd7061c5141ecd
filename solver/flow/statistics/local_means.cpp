#include "solver/flow/statistics/local_means.hpp"

#include "io/files/table.hpp"
#include "kernels/flow/statistics/centred.hpp"
#include "solver/flow/output/binned_fields.hpp"
#include "solver/method/gather_box.hpp"

namespace a2::flow {
namespace {

/// Where the sums of scalar n begin in a bin. They follow the flow's.
Index scalar_in_means(Index n) { return width_of<CentredMoments> + n * width_of<ScalarAndSquare>; }

/// Beside solids the sums are over the fluid, and its share of the bin follows them.
Index fluid_in_means(const FlowModel& flow) { return scalar_in_means(std::ssize(flow.scalars)); }
Index width_of_means(const FlowModel& flow) { return fluid_in_means(flow) + (flow.solids.empty() ? 0 : 1); }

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
  if (!flow.solids.empty()) all.push_back({"solid", fluid_in_means(flow), {}});
  return all;
}

}  // namespace

LocalMeans::LocalMeans(comm::ParallelContext& context, const FlowCase& flow, const FlowSolver& solver, Directions over)
    : context_(context),
      flow_(flow),
      solver_(solver),
      over_(over),
      shape_(shape_of_sums(flow, over)),
      own_sums_(context.device(), Bins::of_slab(flow.grid, solver.subdomain(), over), width_of_means(flow)) {
  if (!over.x) return;
  sums_over_x_.emplace(context, solver.decomposition(), shape_, own_sums_.values().span(),
                       std::vector{flow.grid.whole().z});
}

bool LocalMeans::are_kept(const StatisticsCase& wanted) {
  // Without averaging in time, mean fields would only repeat the last snapshot.
  return wanted.over.x != wanted.over.y || (!wanted.over.x && wanted.averaging);
}

void LocalMeans::count_memory(MemoryTally& tally, const FlowCase& flow, Directions over,
                              const Decomposition& decomposition, const Subdomain& part) {
  CellSums::count_memory(tally, Bins::of_slab(flow.grid, part, over), width_of_means(flow));
  if (over.x) SumsOverBlocks::count_memory(tally, decomposition, shape_of_sums(flow, over));
}

io::Shape LocalMeans::shape_of_sums(const FlowCase& flow, Directions over) {
  const Bins bins = Bins::of_slab(flow.grid, flow.grid.whole(), over);
  return {bins.z.size(), width_of_means(flow), bins.along_y(), bins.along_x()};
}

void LocalMeans::clear() { sums_over_x_ ? sums_over_x_->clear() : own_sums_.clear(); }

void LocalMeans::add(double weight) {
  if (sums_over_x_) own_sums_.clear();
  solver_.visit([&]<class Real>(const FlowBackend<Real>& backend) {
    const auto add_formula = [&]<class Formula>(const Formula& formula, Index first) {
      flow_.solids.empty() ? own_sums_.add(formula, weight, first)
                           : own_sums_.add(InFluid<Formula>{formula, solver_.fluid().field()}, weight, first);
    };
    add_formula(CentredMomentsAt<Real>{backend.slab()}, 0);
    for (Index n = 0; const Scalar<Real>& scalar : backend.scalars())
      add_formula(ScalarAndSquareAt<Real>{backend.slab(), scalar.now}, scalar_in_means(n++));
    if (!flow_.solids.empty())
      own_sums_.add(FluidShareAt<Real>{backend.slab(), solver_.fluid().field()}, weight, fluid_in_means(flow_));
  });
  if (sums_over_x_) sums_over_x_->add_shares();
}

io::DistributedArray LocalMeans::array() const {
  if (sums_over_x_) return sums_over_x_->array("cells");
  const Subdomain part = solver_.subdomain();
  return view_of_sums(context_.device(), "cells", shape_, io::Box::of_rows(shape_, part.z).with(3, part.x),
                      own_sums_.values().data());
}

std::vector<double> LocalMeans::means_of(std::vector<double> sums, const io::Box& box, double weight) const {
  for (double& value : sums) value /= weight;
  const Index bins = box[2].size() * box[3].size();
  for (Index n = 0; n < box.rows().size() * bins && !flow_.solids.empty(); ++n) {
    double* const bin = &sums[n / bins * width_of_means(flow_) * bins + n % bins];
    double& share = bin[fluid_in_means(flow_) * bins];
    for (Index place = 0; place < fluid_in_means(flow_) && share > 0; ++place) bin[place * bins] /= share;
    share = std::max(0.0, 1 - share);
  }
  for (const auto& [name, place, factors] : mean_quantities(flow_)) {
    if (!factors) continue;
    const auto [first, second] = *factors;
    for (Index k = 0; k < box.rows().size(); ++k) {
      double* const plane = &sums[k * width_of_means(flow_) * bins];
      for (Index n = 0; n < bins; ++n) plane[place * bins + n] -= plane[first * bins + n] * plane[second * bins + n];
    }
  }
  return sums;
}

void LocalMeans::write(const Path& folder, double weight, io::AsyncWriter& writer) const {
  if (over_.x || over_.y) {
    write_sections(folder / "sections.csv", weight, writer);
  } else {
    write_fields(folder / "mean", weight, writer);
  }
}

void LocalMeans::write_sections(const Path& path, double weight, io::AsyncWriter& writer) const {
  std::vector<double> sums = method::gather_whole(context_.ranks(), array());
  if (!context_.ranks().is_root()) return;
  writer.write([this, path, all = means_of(std::move(sums), io::Box::whole(shape_), weight)] {
    const int kept = over_.x ? 1 : 0;
    const Index bins = flow_.grid.axis(kept).cells();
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

io::Tables LocalMeans::sections(double weight) const {
  const std::vector<double> all =
      means_of(method::gather_whole(context_.ranks(), array()), io::Box::whole(shape_), weight);
  const Index columns = flow_.grid.axis(over_.x ? 1 : 0).cells();
  io::Tables tables;
  for (const MeanQuantity& quantity : mean_quantities(flow_)) {
    for (Index k = 0; k < flow_.grid.z.cells(); ++k) {
      std::copy_n(&all[(k * width_of_means(flow_) + quantity.place) * columns], columns,
                  std::back_inserter(tables[quantity.name]));
    }
  }
  return tables;
}

void LocalMeans::write_fields(const Path& folder, double weight, io::AsyncWriter& writer) const {
  const io::DistributedArray& cells = solver_.fields().pressure;
  std::vector<double> sums = download(context_.device(), own_sums_.values().data(), own_sums_.values().size());
  const BinnedFields binned(means_of(std::move(sums), array().box, weight), cells.shape, cells.box);
  const Range pressure = place_of(&CentredMoments::pressure);
  std::vector fields{binned.field("velocity", place_of(&CentredMoments::velocity)), binned.field("pressure", pressure)};
  for (const auto& [name, place, factors] : mean_quantities(flow_)) {
    if (place >= pressure.end) fields.push_back(binned.field(name, {place, place + 1}));
  }
  const Clock& clock = solver_.clock();
  const io::Snapshot mean{clock.step, clock.time, flow_.physics.frame_velocity * clock.time, fields,
                          context_.ranks().all_gather(cells.box)};
  writer.write([this, folder, mean, &writer] {
    io::SnapshotSeries(folder, faces_of(flow_.grid)).add(mean, context_.rank(), writer);
  });
}

}  // namespace a2::flow
