#include "solver/flow/output/snapshot_fields.hpp"

#include "base/saturating.hpp"
#include "kernels/flow/statistics/centred.hpp"
#include "solver/flow/output/centred_fields.hpp"

namespace a2::flow {
namespace {

Bins cells_of_plane(const Grid& grid, const Subdomain& part, Index k) {
  return Bins::of_layer(grid, part, single_cells, 2, k);
}

/// Some of the `SliceValues` in all of a rank's cells, kept on the host in single precision.
class DerivedField {
 public:
  DerivedField(const io::DistributedArray& cells, const std::string& name)
      : place_(name == "q" ? place_of(&SliceValues::q) : place_of(&SliceValues::vorticity)),
        array_{name, cells.shape, cells.box, nullptr, nullptr, io::Precision::single} {
    if (place_.size() > 1) {
      array_.shape.push_back(place_.size());
      array_.box = cells.box.with_last({0, place_.size()});
    }
    array_.get = [values = values_, first = cells.box.rows().begin, row = io::row_size(array_.box.shape())](
                     Range rows, std::span<double> read) {
      std::copy_n(values->data() + (rows.begin - first) * row, read.size(), read.data());
    };
  }

  /// Takes the next plane, from its `[value][cell]`.
  void append(const std::vector<double>& plane) {
    const Index cells = std::ssize(plane) / width_of<SliceValues>;
    values_->reserve(array_.box.size());
    for (Index cell = 0; cell < cells; ++cell) {
      for (Index n = place_.begin; n < place_.end; ++n) values_->push_back(static_cast<float>(plane[n * cells + cell]));
    }
  }

  const io::DistributedArray& array() const { return array_; }

 private:
  Range place_;
  std::shared_ptr<std::vector<float>> values_ = std::make_shared<std::vector<float>>();
  io::DistributedArray array_;
};

}  // namespace

SnapshotFields::SnapshotFields(Device& device, const FlowModel& flow, const FlowSolver& solver, SnapshotContents wanted)
    : device_(device), flow_(flow), solver_(solver), wanted_(std::move(wanted)) {
  const Subdomain part = solver.subdomain();
  if (!wanted_.fields.empty())
    plane_.emplace(device, cells_of_plane(flow.grid, part, part.z.begin), width_of<SliceValues>);
}

void SnapshotFields::count_memory(MemoryTally& tally, const Grid& grid, const Subdomain& part,
                                  const SnapshotContents& wanted) {
  if (!wanted.fields.empty())
    CellSums::count_memory(tally, cells_of_plane(grid, part, part.z.begin), width_of<SliceValues>);
  for (const std::string& name : wanted.fields) {
    const Index cells = saturating_product(part.x.size() * grid.y.cells(), part.z.size());
    tally.allocate(name, cells, (name == "q" ? 1 : 3) * sizeof(float), Placement::host);
  }
}

std::vector<io::DistributedArray> SnapshotFields::usual_fields(const DistributedFields& state) const {
  std::vector<io::DistributedArray> arrays = centred_fields(state);
  const Bins cells = Bins::of_slab(flow_.grid, solver_.subdomain(), single_cells);
  if (!flow_.solids.empty()) arrays.push_back(solver_.fluid().solid_array(cells, state.pressure));
  return arrays;
}

std::vector<io::DistributedArray> SnapshotFields::possible() const {
  std::vector<io::DistributedArray> arrays = usual_fields(solver_.fields());
  for (const char* name : SnapshotContents::on_request)
    arrays.push_back(DerivedField(solver_.fields().pressure, name).array());
  return arrays;
}

std::vector<io::DistributedArray> SnapshotFields::take(const DistributedFields& frozen) {
  std::vector<DerivedField> derived;
  derived.reserve(wanted_.fields.size());
  for (const std::string& name : wanted_.fields) derived.emplace_back(frozen.pressure, name);
  const Subdomain part = solver_.subdomain();
  for (Index k = part.z.begin; k < part.z.end && plane_; ++k) {
    plane_->move_to(cells_of_plane(flow_.grid, part, k));
    plane_->clear();
    solver_.visit([&]<class Real>(const FlowBackend<Real>& backend) {
      plane_->add(SliceValuesAt<Real>{backend.slab(), {flow_, part}});
    });
    const std::vector<double> values = download(device_, plane_->values().data(), plane_->values().size());
    for (DerivedField& field : derived) field.append(values);
  }

  std::vector<io::DistributedArray> arrays = usual_fields(frozen);
  std::ranges::transform(derived, std::back_inserter(arrays), &DerivedField::array);
  return arrays;
}

}  // namespace a2::flow
