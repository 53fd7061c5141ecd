// Named numbers, and the CSV files that hold rows of them.
#pragma once

#include <string>
#include <vector>

#include "base/range.hpp"
#include "io/files.hpp"

namespace a2 {

struct Quantity {
  std::string name;
  double value;
};

using Row = std::vector<Quantity>;

/// A header, then the rows. Numbers read back to the same bits.
void write_table(const Path& path, const std::vector<Row>& rows);

/// history.csv: a table that starts with `step` and `time`, and grows as the run goes.
class History {
 public:
  /// Keeps the file's rows from before `first_step`, so that a resumed run repeats none.
  History(Path path, Index first_step);

  void append(Index step, double time, const Row& row);

 private:
  Path path_;
  bool has_header_ = false;
};

}  // namespace a2
