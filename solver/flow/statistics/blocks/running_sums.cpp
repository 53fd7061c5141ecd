#include "solver/flow/statistics/blocks/running_sums.hpp"

#include "kernels/device/combine.hpp"
#include "kernels/device/for_each.hpp"

namespace a2::flow {

io::DistributedArray view_of_sums(Device& device, const std::string& name, const io::Shape& shape, const io::Box& box,
                                  double* sums) {
  const auto start_of = [=](Range rows) { return sums + (rows.begin - box.rows().begin) * io::row_size(box.shape()); };
  const auto get = [=, &device](Range rows, std::span<double> values) {
    if (!values.empty()) device.copy(values.data(), start_of(rows), values.size_bytes());
    device.wait();
  };
  const auto put = [=, &device](Range rows, std::span<const double> values) {
    device.copy(start_of(rows), values.data(), values.size_bytes());
    device.wait();
  };
  return {.name = "statistics." + name, .shape = shape, .box = box, .get = get, .put = put, .is_exported = false};
}

Buffer<double> SumsOverBlocks::allocate(Allocator& allocator, const Decomposition& decomposition,
                                        const io::Shape& shape) {
  const Index most_rows = ceil_div(shape.front(), decomposition.ranks());
  return {allocator, "the statistics", (1 + std::ssize(decomposition.blocks())) * most_rows * io::row_size(shape),
          decomposition.is_cut_in_x() ? Placement::exchanged : Placement::device};
}

SumsOverBlocks::SumsOverBlocks(comm::ParallelContext& context, const Decomposition& decomposition,
                               const io::Shape& shape, std::span<double> shares, const std::vector<Range>& sampled)
    : device_(&context.device()),
      shape_(shape),
      kept_(even_share(shape.front(), context.size(), context.rank())),
      blocks_(std::ssize(decomposition.blocks())),
      table_(allocate(*device_, decomposition, shape)),
      exchange_(context, {}) {
  const Index row = io::row_size(shape);
  const auto part_of = [&](std::span<double> values, Range held, Range rows) {
    return values.subspan((rows.begin - held.begin) * row, rows.size() * row);
  };
  const Range slab = decomposition.subdomain_of(context.rank()).z;
  comm::Messages messages;
  for (int peer = 0; peer < context.size(); ++peer) {
    const Range kept_by_peer = even_share(shape.front(), context.size(), peer);
    const std::span inbox = table_.span().subspan((1 + decomposition.block_index(peer)) * kept_.size() * row);
    for (const Range planes : sampled) {
      if (const Range rows = overlap(planes, overlap(slab, kept_by_peer)); !rows.empty())
        messages.sends.emplace_back(peer, part_of(shares, slab, rows));
      if (const Range rows = overlap(planes, overlap(decomposition.subdomain_of(peer).z, kept_)); !rows.empty())
        messages.receives.emplace_back(peer, part_of(inbox, kept_, rows));
    }
  }
  exchange_.assign(messages);
}

void SumsOverBlocks::add_shares() {
  exchange_.run();
  const Index count = kept_.size() * io::row_size(shape_);
  for_each(*device_, count, CombineRows{Combine::sum, table_.data(), 1 + blocks_, count, table_.data()});
}

io::DistributedArray SumsOverBlocks::array(const std::string& name) const {
  return view_of_sums(*device_, name, shape_, io::Box::of_rows(shape_, kept_), table_.data());
}

}  // namespace a2::flow
