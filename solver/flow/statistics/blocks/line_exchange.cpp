#include "solver/flow/statistics/blocks/line_exchange.hpp"

#include "kernels/flow/statistics/spectra.hpp"

namespace a2::flow {

LineExchange::Buffers::Buffers(Allocator& allocator, const Grid& grid, const Decomposition& decomposition,
                               const Subdomain& part)
    : outbox(allocator, "the spectra's lines", layers_of_lines * part.x.size() * grid.y.cells()),
      inbox(allocator, "the spectra's lines", layers_of_lines * rows_of(grid, decomposition, 0).size() * grid.x.cells(),
            Placement::exchanged) {}

LineExchange::LineExchange(comm::ParallelContext& context, const Grid& grid, const Decomposition& decomposition,
                           const std::vector<Index>& planes)
    : context_(context),
      grid_(grid),
      decomposition_(decomposition),
      part_(decomposition.subdomain_of(context.rank())),
      lines_(layers_of_lines * rows_of(grid, decomposition, decomposition.block_index(context.rank())).size()),
      buffers_(context.device(), grid, decomposition, part_) {
  for (const Index plane : planes) {
    const std::vector<int> holders = holders_of(plane);
    exchanges_.try_emplace(holders, context, part_.z.contains(plane) ? messages_among(holders) : comm::Messages{});
  }
}

std::vector<int> LineExchange::holders_of(Index plane) const {
  std::vector<int> holders;
  for (int rank = 0; rank < context_.size(); ++rank) {
    if (decomposition_.subdomain_of(rank).z.contains(plane)) holders.push_back(rank);
  }
  return holders;
}

comm::Messages LineExchange::messages_among(const std::vector<int>& holders) const {
  const Index row = layers_of_lines * part_.x.size();
  comm::Messages messages;
  for (Index block = 0; const int peer : holders) {
    const Range rows = rows_of(grid_, decomposition_, block++);
    const Range columns = decomposition_.block_of(peer).columns;
    messages.sends.emplace_back(peer, buffers_.outbox.span().subspan(rows.begin * row, rows.size() * row));
    messages.receives.emplace_back(peer,
                                   buffers_.inbox.span().subspan(columns.begin * lines_, columns.size() * lines_));
  }
  return messages.not_empty();
}

void LineExchange::run(Index plane, double* lines) {
  exchanges_.at(holders_of(plane)).run();
  if (!part_.z.contains(plane) || lines_ == 0) return;
  for (const auto& [ranks, columns] : decomposition_.blocks()) {
    const std::size_t bytes = columns.size() * sizeof(double);
    context_.device().copy_rows({.to = lines + columns.begin,
                                 .to_pitch = grid_.x.cells() * sizeof(double),
                                 .from = buffers_.inbox.data() + columns.begin * lines_,
                                 .from_pitch = bytes,
                                 .row_bytes = bytes,
                                 .rows = static_cast<std::size_t>(lines_)});
  }
}

}  // namespace a2::flow
