#include "solver/flow/solids/leak_meter.hpp"

#include "kernels/device/for_each.hpp"
#include "kernels/device/reduce.hpp"

namespace a2::flow {

std::optional<int> axis_of_stream(const FlowModel& model) {
  if (model.solids.empty()) return std::nullopt;
  if (model.physics.holds_bulk_velocity) return 0;
  for (const FaceType type : {FaceType::outflow, FaceType::inflow, FaceType::periodic}) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::ranges::count(model.faces[axis], type, &Face::type) == 0) continue;
      if (type != FaceType::periodic) return axis;
      const bool is_pushed =
          model.physics.body_force[axis] != 0 || (model.varying_force && !(*model.varying_force)[axis].is_zero());
      if (is_pushed && !model.grid.axis(axis).is_flat()) return axis;
    }
  }
  return std::nullopt;
}

template <class Real>
LeakMeter<Real>::Buffers::Buffers(Allocator& allocator, const FlowModel& model, const Subdomain& part)
    : axis(axis_of_stream(model).value()),
      rows_of_lines(axis == 1 ? model.grid.y.cells() : part.z.size()),
      is_held(allocator, "the leak", part.x.size() * model.grid.y.cells() * part.z.size()),
      lines(allocator, "the leak", part.x.size() * rows_of_lines),
      sections(allocator, "the leak", model.grid.axis(axis).cells()),
      largest(allocator, "the leak", 1) {}

template <class Real>
LeakMeter<Real>::LeakMeter(comm::ParallelContext& context, const ImmersedGrid& grid, const Slab<Real>& slab)
    : device_(context.device()),
      slab_(slab),
      buffers_(device_, grid.model(), {grid.cells()[0], grid.cells()[2]}),
      own_sections_(grid.cells()[buffers_.axis]),
      sum_sections_(context,
                    {reinterpret_cast<double*>(buffers_.sections.data()), buffers_.sections.bytes() / sizeof(double)},
                    Combine::sum) {
  const int axis = buffers_.axis;
  std::vector<std::uint8_t> is_held;
  grid.for_each_cell([&](const GridPoint& face) {
    const auto slides = [&] { return !grid.model().solids[grid.in_solid(axis, face).solid].velocity[axis].is_zero(); };
    is_held.push_back(grid.is_solid(axis, face) && !(grid.is_near_surface(face) && slides()) ? 1 : 0);
  });
  upload(device_, buffers_.is_held, is_held);
}

template <class Real>
void LeakMeter<Real>::measure() {
  device_.phases().enter("solids");
  const Buffers& own = buffers_;
  const Field<const std::uint8_t> is_held{own.is_held.data(), {slab_.nx, Index{slab_.nx} * slab_.ny}};
  for_each_in(device_, {slab_.nx, static_cast<int>(own.rows_of_lines), 1},
              SumLineOfFaces<Real>{slab_, is_held, own.axis, own.lines.data()});
  for_each(device_, own.sections.size(),
           own.axis == 0 ? SumSection{slab_.controls, own.lines.data(), own_sections_, 1, slab_.nx, own.rows_of_lines,
                                      own.sections.data()}
                         : SumSection{slab_.controls, own.lines.data(), own_sections_, slab_.nx, 1, slab_.nx,
                                      own.sections.data()});
  sum_sections_.run();
  reduce(device_, own.sections.size(), LargestSectionFlux{own.sections.data()}, own.largest.data());
  for_each(device_, 1, NoteLeak{slab_.controls, own.largest.data()});
}

template class LeakMeter<float>;
template class LeakMeter<double>;

}  // namespace a2::flow
