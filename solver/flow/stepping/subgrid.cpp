#include "solver/flow/stepping/subgrid.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::flow {
namespace {

/// What cell n of an axis brings to the filter. An even plane leaves its own to the z axis, and so brings nothing.
struct FilterFactor {
  double width = 1, root = 1;  ///< The mean width is the product of the axes' roots.
  double stiffness = 0;

  FilterFactor() = default;
  FilterFactor(const FlowModel& model, int axis, Index n) : width(0) {
    const Grid& grid = model.grid;
    if (grid.axis(axis).is_flat()) return;
    const int dimensions =
        3 - static_cast<int>(std::ranges::count_if(std::array{&grid.x, &grid.y, &grid.z}, &Axis::is_flat));
    const double fastest_over_eddy_viscosity = model.scalars.empty() ? 1 : std::max(1.0, 1 / model.les->prandtl);
    width = grid.axis(axis).width(n);
    root = std::pow(width, 1.0 / dimensions);
    stiffness = fastest_over_eddy_viscosity * 4 / (width * width);
  }
};

template <class Real>
std::vector<FilterSize<Real>> filter_of_planes(const FlowModel& model, Range planes) {
  const bool is_even = model.grid.has_even_planes();
  const FilterFactor x = is_even ? FilterFactor(model, 0, 0) : FilterFactor();
  const FilterFactor y = is_even ? FilterFactor(model, 1, 0) : FilterFactor();
  std::vector<FilterSize<Real>> sizes;
  for (Index k = planes.begin; k < planes.end; ++k) {
    const FilterFactor z(model, 2, k);
    const double mean = x.root * y.root * z.root;
    sizes.push_back({Vector{x.width / mean, y.width / mean, z.width / mean}.as<Real>(), Real(mean * mean),
                     Real(x.stiffness + y.stiffness + z.stiffness)});
  }
  return sizes;
}

constexpr Index tables_of_an_axis = sizeof(FilterFactors<double>) / sizeof(double*);

/// Fills the tables of x or y.
template <class Real>
FilterFactors<Real> upload_factors(Device& device, const Buffer<Real>& tables, const FlowModel& model, int axis,
                                   Range cells) {
  const Index count = cells.size();
  std::vector<Real> values(tables.size());
  for (Index n = 0; n < count; ++n) {
    const FilterFactor own = model.grid.has_even_planes() ? FilterFactor() : FilterFactor(model, axis, cells.begin + n);
    values[n] = own.width / own.root;
    values[count + n] = 1 / own.root;
    values[2 * count + n] = own.root * own.root;
    values[3 * count + n] = own.stiffness;
  }
  upload(device, tables, values);
  return {tables.data(), tables.data() + count, tables.data() + 2 * count, tables.data() + 3 * count};
}

template <class Real, template <class> class Model>
auto pass_for(Spacing spacing) {
  return spacing == Spacing::even ? for_each_cell<EddyViscosity<Real, Model, Spacing::even>, Real>
                                  : for_each_cell<EddyViscosity<Real, Model, Spacing::stretched>, Real>;
}

CellOffset offset_along(int axis, int cells = 1) {
  return {axis == 0 ? cells : 0, axis == 1 ? cells : 0, axis == 2 ? cells : 0};
}

}  // namespace

template <class Real>
Subgrid<Real>::FilterTables::FilterTables(Allocator& allocator, const Grid& grid, const Subdomain& part)
    : of_planes(allocator, "the filter's sizes", part.z.size()),
      x(allocator, "the filter's sizes", tables_of_an_axis * part.x.size()),
      y(allocator, "the filter's sizes", tables_of_an_axis * grid.y.cells()) {}

template <class Real>
Subgrid<Real>::Subgrid(comm::ParallelContext& context, const FlowModel& model, const Decomposition& decomposition,
                       const FlowBackend<Real>& backend)
    : device_(context.device()),
      backend_(backend),
      slab_(backend.slab()),
      les_(*model.les),
      tables_(device_, model.grid, decomposition.subdomain_of(context.rank())),
      halos_(context, model.grid, decomposition, backend, {slab_.eddy_viscosity}, GhostsOf::eddy_viscosity) {
  const Subdomain part = decomposition.subdomain_of(context.rank());
  upload(device_, tables_.of_planes, filter_of_planes<Real>(model, part.z));
  sizes_ = {tables_.of_planes.data(), upload_factors(device_, tables_.x, model, 0, part.x),
            upload_factors(device_, tables_.y, model, 1, {0, slab_.ny})};
  for (int axis = 0; axis < 3 && model.models_walls(); ++axis) {
    for (const int side : {0, 1}) {
      if (model.faces[axis][side].type != FaceType::wall || !model.grid.reaches(part, axis, side)) continue;
      for (const int turn : {1, 2}) walls_.push_back(wall_of(model, axis, side, (axis + turn) % 3));
    }
  }
}

template <class Real>
void Subgrid<Real>::count_memory(MemoryTally& tally, const FlowModel& model, const Decomposition& decomposition) {
  const FilterTables tables(tally, model.grid, decomposition.subdomain_of(0));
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
  const ImposeWallStress<Real> functor{
      slab_,
      fields[component].now,
      fields[other].now,
      offset_along(component),
      offset_along(other),
      face.velocity[component].at({}),
      face.velocity[other].at({}),
      offset_along(axis, side == 0 ? depth : box[axis] - 1 - depth),
      depth * to_wall,
      (depth + 1) * to_wall,
      side == 0 ? across.centre(depth) : across.length() - across.centre(across.cells() - 1 - depth),
      across.width_beside(side)};
  box[axis] = 1;
  if (component == 2) ++box[2];  // The top face too, as the slab above has it.
  return {functor, box};
}

template <class Real>
void Subgrid<Real>::find_viscosity(Cells cells) {
  const auto find = les_.kind == LesModel::Kind::wale ? pass_for<Real, Wale>(slab_.spacing.kind)
                                                      : pass_for<Real, Vreman>(slab_.spacing.kind);
  device_.phases().enter("subgrid");
  find(device_, slab_, cells, {sizes_, Real(les_.constant)});
  if (backend_.solids()) backend_.solids()->clear_eddy_viscosity();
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
  reduce(device_, Index{slab_.nx} * slab_.ny, EddyDiffusionRate<Real>{slab_.eddy_viscosity, sizes_, slab_.nx, slab_.nz},
         &slab_.controls->clock.rates.eddy_diffusion);
}

template class Subgrid<float>;
template class Subgrid<double>;

}  // namespace a2::flow
