// Brings atoms from all ranks into the order of their ids a piece at a time, so that no rank ever holds them all.
#pragma once

#include <numeric>

#include "io/atoms/trajectory.hpp"
#include "kernels/md/output/frame_atoms.hpp"
#include "solver/comm/communicator.hpp"
#include "solver/md/case/system/system.hpp"

namespace a2::md {

/// A file's rows, cut into pieces that the first few ranks write in rounds: one piece each, in the order of the ranks.
class Pieces {
 public:
  static constexpr Index most_rows = 1 << 13;

  Pieces(Index rows, Index writing_ranks)
      : rows_(rows),
        writing_ranks_(writing_ranks),
        rows_each_(std::clamp(ceil_div(rows, writing_ranks), Index{1}, most_rows)) {}

  Index rounds() const { return ceil_div(rows_, rows_each_ * writing_ranks_); }

  /// The number of the piece that has a row, counting through all rounds.
  Index piece_with(Index row) const { return row / rows_each_; }

  /// The rows that a rank writes in a round, which may be none.
  Range rows_of(Index round, int rank) const {
    const Index first = (round * writing_ranks_ + rank) * rows_each_;
    return overlap({first, rank < writing_ranks_ ? first + rows_each_ : first}, {0, rows_});
  }

 private:
  Index rows_;
  Index writing_ranks_;
  Index rows_each_;
};

/// An atom in a frame that has energies or stresses.
template <class Real>
struct MeasuredAtom : FrameAtom<Real> {
  AtomMeasures measures;
};

/// Sends a system's atoms to the ranks that write them, collectively. This rank brings `count` in any order, of which
/// `own(n)` is the `FrameAtom` or `MeasuredAtom`. In each round, every rank calls `visit` with its `io::FramePiece`,
/// which may be empty.
template <class Own, class Visit>
void for_each_piece_by_id(const comm::Communicator& ranks, Index writing_ranks, const System& system, int count,
                          const Own& own, const Visit& visit) {
  const Pieces pieces(system.count(), writing_ranks);

  // A counting sort by piece.
  std::vector<int> starts(pieces.rounds() * writing_ranks + 1);
  for (int n = 0; n < count; ++n) ++starts[pieces.piece_with(own(n).index)];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  std::vector<int> order(count);
  for (int n = count - 1; n >= 0; --n) order[--starts[pieces.piece_with(own(n).index)]] = n;

  using Atom = std::remove_cvref_t<decltype(own(0))>;
  std::vector<Atom> sent;
  std::vector<Index> counts(ranks.size());
  constexpr bool is_measured = requires(Atom atom) { atom.measures; };
  std::vector<io::AtomRecord> records;
  std::vector<io::MeasureRecord> measures;
  for (Index round = 0; round < pieces.rounds(); ++round) {
    const int* const start = &starts[round * writing_ranks];
    sent.clear();
    for (int place = start[0]; place < start[writing_ranks]; ++place) sent.push_back(own(order[place]));
    for (Index rank = 0; rank < writing_ranks; ++rank) counts[rank] = start[rank + 1] - start[rank];

    const Range rows = pieces.rows_of(round, ranks.rank());
    records.resize(rows.size());
    if constexpr (is_measured) measures.resize(rows.size());
    for (const Atom& atom : ranks.all_to_all_v<Atom>(sent, counts)) {
      const io::AtomRecord named = system.named_atom(atom.index);
      const Index row = atom.index - rows.begin;
      const auto& r = atom.position;
      const auto& v = atom.velocity;
      records[row] = {named.id, named.type, atom.image, {r[0], r[1], r[2]}, {v[0], v[1], v[2]}};
      if constexpr (is_measured) measures[row] = {atom.measures.energy, atom.measures.stress};
    }
    visit(io::FramePiece{rows.begin, records, measures});
  }
}

}  // namespace a2::md
