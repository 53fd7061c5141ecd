#include "solver/flow/stepping/halo_columns.hpp"

#include "kernels/device/for_each.hpp"

namespace a2::flow {
namespace {

/// The planes in which a slab's own columns are valid before any halo arrives: its own, and the domain's ghost planes.
Range planes_to_send(const Grid& grid, Range own) {
  return {own.begin - (grid.z.is_boundary(own.begin) ? 1 : 0), own.end + (grid.z.is_boundary(own.end) ? 1 : 0)};
}

Range shifted(Range planes, Index by) { return {planes.begin + by, planes.end + by}; }

}  // namespace

ColumnPieces::ColumnPieces(const Grid& grid, const Decomposition& decomposition, int rank) {
  const Subdomain own = decomposition.subdomain_of(rank);
  const Index blocks = std::ssize(decomposition.blocks());
  const Index period = grid.z.periodic() ? grid.z.cells() : 0;
  const auto add_pieces = [&](std::vector<ColumnPiece>& pieces, int side, bool is_sender) {
    if (!grid.is_cut(own, side)) return;
    const Range peers =
        decomposition.blocks()[(decomposition.block_index(rank) + blocks - 1 + Index{2} * side) % blocks].ranks;
    for (int peer = static_cast<int>(peers.begin); peer < peers.end; ++peer) {
      const Range its = decomposition.subdomain_of(peer).z;
      const auto [from, to] = is_sender ? std::pair(own.z, its) : std::pair(its, own.z);
      for (Index image = -period; image <= period; image += std::max<Index>(period, 1)) {
        const Range planes = overlap(shifted(planes_to_send(grid, from), image), {to.begin - 1, to.end + 1});
        if (!planes.empty()) pieces.push_back({peer, side, shifted(planes, -own.z.begin - (is_sender ? image : 0))});
      }
    }
  };
  // Eastward pieces come first in both lists: with two blocks on a periodic x, the same ranks lie on both sides.
  for (const int towards : {1, 0}) {
    add_pieces(sends, towards, true);
    add_pieces(receives, 1 - towards, false);
  }
}

template <class Real>
HaloColumns<Real>::HaloColumns(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
                               const Slab<Real>& slab, const std::vector<Field<Real>>& fields)
    : device_(context.device()),
      slab_(slab),
      strides_(fields.front().strides),
      buffers_(device_, slab, std::ssize(fields)),
      exchange_(context, {}) {
  const Range own = decomposition.subdomain_of(context.rank()).z;
  sent_planes_ = shifted(planes_to_send(grid, own), -own.begin);
  std::vector<Real*> addresses(fields.size());
  std::ranges::transform(fields, addresses.begin(), &Field<Real>::values);
  upload(device_, buffers_.fields, addresses);
  const ColumnPieces pieces(grid, decomposition, context.rank());
  exchange_.assign({messages_in(buffers_.sent, pieces.sends), messages_in(buffers_.received, pieces.receives)});
}

template <class Real>
std::vector<comm::Message> HaloColumns<Real>::messages_in(const Buffer<Real>& buffer,
                                                          const std::vector<ColumnPiece>& pieces) const {
  std::vector<comm::Message> messages;
  messages.reserve(pieces.size());
  for (const auto& [peer, side, planes] : pieces) {
    const Index first = side * buffer.size() / 2 + (planes.begin + 1) * buffers_.per_plane;
    messages.emplace_back(peer, buffer.span().subspan(first, planes.size() * buffers_.per_plane));
  }
  return messages;
}

template <class Real>
template <class Functor>
void HaloColumns<Real>::copy_columns(const Buffer<Real>& buffer, Range planes, int outwards, Index displacement) const {
  const auto fields = static_cast<int>(buffers_.fields.size());
  for (const int side : {0, 1}) {
    if (!(side == 0 ? slab_.begins_at_cut : slab_.ends_at_cut)) continue;
    const PackedColumn<Real> column{.fields = buffers_.fields.data(),
                                    .field_count = fields,
                                    .strides = strides_,
                                    .displacement = displacement,
                                    .i = side == 0 ? -outwards : slab_.nx - 1 + outwards,
                                    .rows = buffers_.rows,
                                    .first_plane = static_cast<int>(planes.begin),
                                    .message = buffer.data() + side * buffer.size() / 2};
    for_each_in(device_, {static_cast<int>(buffers_.rows.size()), fields, static_cast<int>(planes.size())},
                Functor{column});
  }
}

template <class Real>
void HaloColumns<Real>::start(Index displacement) {
  copy_columns<PackColumn<Real>>(buffers_.sent, sent_planes_, 0, displacement);
  exchange_.start();
}

template <class Real>
void HaloColumns<Real>::finish(Index displacement) {
  exchange_.finish();
  copy_columns<UnpackColumn<Real>>(buffers_.received, {-1, slab_.nz + 1}, 1, displacement);
}

template class HaloColumns<float>;
template class HaloColumns<double>;

}  // namespace a2::flow
