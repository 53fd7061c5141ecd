#include "solver/method/gather_box.hpp"

namespace a2::method {

std::vector<double> gather_box(const comm::Communicator& ranks, const io::DistributedArray& array,
                               const io::Box& wanted) {
  std::vector<io::Box> parts;
  std::vector<std::vector<double>> for_rank;
  for (const io::Box& box : ranks.all_gather(wanted))
    for_rank.emplace_back(parts.emplace_back(overlap(array.box, box)).size());
  io::for_each_piece(array.box, [&](Range rows, std::span<double> values) {
    array.get(rows, values);
    for (int rank = 0; rank < ranks.size(); ++rank)
      io::copy_overlap(array.box.with(0, rows), values, parts[rank], for_rank[rank]);
  });

  const std::vector<double> received = ranks.all_to_all_v(for_rank);
  std::span<const double> rest = received;
  std::vector<double> values(wanted.size());
  for (const io::Box& held : ranks.all_gather(array.box)) {
    const io::Box part = overlap(held, wanted);
    io::copy_overlap(part, rest, wanted, values);
    rest = rest.subspan(part.size());
  }
  return values;
}

}  // namespace a2::method
