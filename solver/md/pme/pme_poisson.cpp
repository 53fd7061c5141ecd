#include "solver/md/pme/pme_poisson.hpp"

#include "kernels/device/reduce.hpp"

namespace a2::md {
namespace {

/// The waves with these indices along x, then those along y, then those along z.
std::vector<AxisWave> waves_of(const Ewald& ewald, const std::array<Range, 3>& indices) {
  std::vector<AxisWave> waves;
  for (int axis = 0; axis < 3; ++axis) {
    const int points = ewald.points[axis];
    for (auto index = static_cast<int>(indices[axis].begin); index < indices[axis].end; ++index) {
      const int wave = 2 * index > points ? index - points : index;
      waves.push_back({axis, wave, spline_deconvolution(wave, points, ewald.order)});
    }
  }
  return waves;
}

template <class Real>
std::unique_ptr<PmeTransforms> make_transforms(Device& device, const PmeArrays<Real>& arrays) {
  if constexpr (with_cuda) {
    if (device.is_gpu()) return make_cuda_pme_transforms(device, arrays);
  }
  return make_cpu_pme_transforms(device, arrays);
}

}  // namespace

template <class Real>
PmePoisson<Real>::PmePoisson(comm::ParallelContext& context, const Ewald& ewald, const PmeSlabs& slabs,
                             MdControls* controls)
    : device_(context.device()),
      controls_(controls),
      splitting_(ewald.splitting),
      span_(ewald.span),
      slabs_(slabs),
      rows_(slabs.rows(context.rank())),
      buffers_(device_, slabs, context.rank()) {
  const auto [nx, ny, nz] = ewald.points;
  const int row = modes_in_row(nx);
  const auto planes = static_cast<int>(slabs.planes(context.rank()).size());
  const auto rows = static_cast<int>(rows_.size());
  plane_modes_size_ = {row, ny, planes};
  if (slabs.transposes()) {
    const comm::Messages messages = transpose_messages();
    to_lines_.emplace(context, messages);
    to_planes_.emplace(context, messages.reversed());
  }
  GridMode<Real>* const plane_modes = buffers_.plane_modes.data();
  GridMode<Real>* const lines = slabs.transposes() ? buffers_.lines.data() : plane_modes;
  transforms_ = make_transforms<Real>(device_, {ewald.points, planes, rows, slab(), plane_modes, lines});

  waves_ = {device_, "PME's influence function", waves_of(ewald, {{{0, row}, rows_, {0, nz}}})};
  wavenumbers_ = {device_, "PME's influence function", waves_.size()};
  factors_ = {device_, "PME's influence function", waves_.size()};
  const auto by_axis = [&](const Real* table) { return std::array{table, table + row, table + row + rows}; };
  spectrum_ = {{row, rows, nz}, lines, by_axis(wavenumbers_.data()), by_axis(factors_.data())};
}

template <class Real>
void PmePoisson<Real>::suit(const Box& box) {
  general_ = {spectrum_,
              &controls_->extended.box,
              static_cast<Real>(1 / (4 * splitting_ * splitting_)),
              static_cast<int>(rows_.begin),
              GeneralInfluence<Real>::no_walls,
              0};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.is_periodic(axis)) continue;
    general_.wall_axis = axis;
    general_.half_period = static_cast<Real>(span_[axis] * box.length(axis) / 2);
  }
  is_separable_ = !box.is_tilted() && general_.wall_axis == GeneralInfluence<Real>::no_walls;
}

template <class Real>
void PmePoisson<Real>::solve(Thermo thermo) {
  transform_and(
      [&] { is_separable_ ? convolve(thermo) : convolve_in_general(thermo, ConvolveInGeneral<Real>::for_energy); });
}

template <class Real>
void PmePoisson<Real>::solve_for_tally(int component) {
  transform_and([&] { convolve_in_general(Thermo::skipped, component); });
}

template <class Real>
void PmePoisson<Real>::transform_and(const std::function<void()>& convolve) {
  transforms_->planes_forward();
  transpose_to_lines();
  transforms_->lines_forward();
  convolve();
  transforms_->lines_back();
  transpose_to_planes();
  transforms_->planes_back();
}

template <class Real>
void PmePoisson<Real>::tabulate(double splitting) {
  for_each(device_, waves_.size(),
           TabulateInfluence<Real>{controls_, splitting, span_, waves_.data(), wavenumbers_.data(), factors_.data()});
}

/// Multiplies the modes by the influence function of the present box.
template <class Real>
void PmePoisson<Real>::convolve(Thermo thermo) {
  tabulate(splitting_);
  if (thermo != Thermo::skipped) {
    const int batch = device_.is_gpu() ? 4 : 32;  // A GPU needs many short batches to hide their loads.
    const ReciprocalEnergy<Real> energy{spectrum_, &controls_->extended.box, splitting_, batch};
    reduce(device_, energy.count(), energy, &controls_->energies.pme);
  }
  for_each_in(device_, spectrum_.size, Convolve<Real>{spectrum_});
}

template <class Real>
void PmePoisson<Real>::convolve_in_general(Thermo thermo, int component) {
  tabulate(std::numeric_limits<double>::infinity());
  const ReciprocalEnergyInGeneral<Real> energy{general_};
  if (thermo != Thermo::skipped) reduce(device_, energy.count(), energy, &controls_->energies.pme);
  for_each_in(device_, spectrum_.size, ConvolveInGeneral<Real>{general_, component});
}

template <class Real>
void PmePoisson<Real>::transpose_to_lines() {
  if (!to_lines_) return;
  repack(Repacking::into_messages);
  to_lines_->run();
}

template <class Real>
void PmePoisson<Real>::transpose_to_planes() {
  if (!to_planes_) return;
  to_planes_->run();
  repack(Repacking::into_planes);
}

template <class Real>
void PmePoisson<Real>::repack(Repacking direction) {
  for_each_in(device_, plane_modes_size_,
              RepackModes<Real>{plane_modes_size_, slabs_.per_rank(1), buffers_.plane_modes.data(),
                                buffers_.packed.data(), direction});
}

/// The messages of the transpose from planes to lines: each owner gets its rows of this rank's planes.
template <class Real>
comm::Messages PmePoisson<Real>::transpose_messages() const {
  const auto [row, ny, planes] = plane_modes_size_;
  const auto part = [](const Buffer<GridMode<Real>>& modes, Range items, Index modes_per_item) {
    return modes.span().subspan(items.begin * modes_per_item, items.size() * modes_per_item);
  };
  comm::Messages messages;
  for (auto peer = static_cast<int>(slabs_.owners.begin); peer < slabs_.owners.end; ++peer) {
    messages.sends.emplace_back(peer, part(buffers_.packed, slabs_.rows(peer), Index{planes} * row));
    messages.receives.emplace_back(peer, part(buffers_.lines, slabs_.planes(peer), rows_.size() * row));
  }
  return messages.not_empty();
}

template class PmePoisson<float>;
template class PmePoisson<double>;

}  // namespace a2::md
