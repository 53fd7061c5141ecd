#include "solver/flow/stepping/subgrid.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::flow {
namespace {

template <class Real>
std::vector<FilterSize<Real>> filter_sizes(const FlowModel& model, Range planes) {
  const double fastest_over_eddy_viscosity = model.scalars.empty() ? 1 : std::max(1.0, 1 / model.les->prandtl);
  std::vector<FilterSize<Real>> sizes;
  for (Index k = planes.begin; k < planes.end; ++k) {
    Xyz widths{};
    double volume = 1;
    double stiffness = 0;
    int dimensions = 0;
    for (int n = 0; n < 3; ++n) {
      const Axis& axis = model.grid.axis(n);
      if (axis.is_flat()) continue;
      widths[n] = axis.width(n == 2 ? k : 0);
      volume *= widths[n];
      stiffness += 4 / (widths[n] * widths[n]);
      ++dimensions;
    }
    const double mean = std::pow(volume, 1.0 / std::max(1, dimensions));
    sizes.push_back({Vector{widths[0] / mean, widths[1] / mean, widths[2] / mean}.as<Real>(), Real(mean * mean),
                     Real(fastest_over_eddy_viscosity * stiffness)});
  }
  return sizes;
}

template <class Real>
Buffer<FilterSize<Real>> allocate_filter_sizes(Allocator& allocator, Index planes) {
  return {allocator, "the filter's sizes", planes};
}

CellOffset offset_along(int axis, int cells = 1) {
  return {axis == 0 ? cells : 0, axis == 1 ? cells : 0, axis == 2 ? cells : 0};
}

}  // namespace

template <class Real>
Subgrid<Real>::Subgrid(comm::ParallelContext& context, const FlowModel& model, const Decomposition& decomposition,
                       const FlowBackend<Real>& backend)
    : device_(context.device()),
      backend_(backend),
      slab_(backend.slab()),
      les_(*model.les),
      sizes_(allocate_filter_sizes<Real>(device_, slab_.nz)),
      halos_(context, model.grid, decomposition, backend, {slab_.eddy_viscosity}, GhostsOf::eddy_viscosity) {
  const Subdomain part = decomposition.subdomain_of(context.rank());
  upload(device_, sizes_, filter_sizes<Real>(model, part.z));
  for (int axis = 0; axis < 3 && model.models_walls(); ++axis) {
    for (const int side : {0, 1}) {
      if (model.faces[axis][side].type != FaceType::wall || !model.grid.reaches(part, axis, side)) continue;
      for (const int turn : {1, 2}) walls_.push_back(wall_of(model, axis, side, (axis + turn) % 3));
    }
  }
}

template <class Real>
void Subgrid<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition) {
  allocate_filter_sizes<Real>(tally, decomposition.subdomain_of(0).z.size());
  Halos<Real>::count_memory(tally, model, decomposition, 1, GhostsOf::eddy_viscosity);
}

template <class Real>
auto Subgrid<Real>::wall_of(const FlowModel& model, int axis, int side, int component) const -> Wall {
  const Axis& across = model.grid.axis(axis);
  const Face& face = model.faces[axis][side];
  const std::vector<Transported<Real>> fields = backend_.transported();
  const int other = 3 - axis - component;
  const int depth = les_.matching_cell - 1;
  std::array box{slab_.nx, slab_.ny, slab_.nz};
  const CellOffset outwards = offset_along(axis, side == 0 ? -1 : 1);
  const Index to_wall = slab_.velocity.strides.offset(outwards.i, outwards.j, outwards.k);
  const ImposeWallStress<Real> functor{slab_,
                                       fields[component].now,
                                       fields[other].now,
                                       offset_along(component),
                                       offset_along(other),
                                       face.velocity[component].at({}),
                                       face.velocity[other].at({}),
                                       offset_along(axis, side == 0 ? depth : box[axis] - 1 - depth),
                                       depth * to_wall,
                                       (depth + 1) * to_wall,
                                       across.centre(depth),  // The axis is symmetric.
                                       across.width(0)};
  box[axis] = 1;
  if (component == 2) ++box[2];  // The top face too, as the slab above has it.
  return {functor, box};
}

template <class Real>
void Subgrid<Real>::find_viscosity(Cells cells) {
  const auto find = les_.kind == LesModel::Kind::wale ? for_each_cell<EddyViscosity<Real, Wale>, Real>
                                                      : for_each_cell<EddyViscosity<Real, Vreman>, Real>;
  device_.phases().enter("subgrid");
  find(device_, slab_, cells, {sizes_.data(), Real(les_.constant)});
}

template <class Real>
void Subgrid<Real>::update_eddy_viscosity() {
  find_viscosity(Cells::edges);
  backend_.boundaries().fill_sides(GhostsOf::eddy_viscosity, {0, slab_.nz});
  halos_.start();
  find_viscosity(Cells::interior);
  halos_.finish();
  device_.phases().enter("subgrid");
  for (Wall wall : walls_) {
    wall.functor.own.values += slab_.displacement;
    wall.functor.other.values += slab_.displacement;
    for_each_in(device_, wall.box, wall.functor);
  }
}

template <class Real>
void Subgrid<Real>::find_eddy_diffusion_rate() {
  device_.phases().enter("subgrid");
  reduce(device_, Index{slab_.nx} * slab_.ny,
         EddyDiffusionRate<Real>{slab_.eddy_viscosity, sizes_.data(), slab_.nx, slab_.nz},
         &slab_.controls->clock.rates.eddy_diffusion);
}

template class Subgrid<float>;
template class Subgrid<double>;

}  // namespace a2::flow
