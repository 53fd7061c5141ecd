// Cell-centred fields on a rectilinear grid, as a time series that ParaView opens through XDMF.
#pragma once

#include <map>

#include "io/checkpoint.hpp"

namespace a2 {

/// Fields are in single precision. Each rank writes a shard. One then writes a file that shows the shards as whole
/// arrays, and adds it to the index.
class SnapshotSeries {
 public:
  /// `faces` holds `x_faces`, `y_faces` and `z_faces`.
  SnapshotSeries(Path folder, Tables faces);

  void write_shard(Index step, int rank, const std::vector<SharedArray>& fields) const;

  /// The rest is for one rank only. `shards` holds each rank's rows.
  void publish(Index step, double time, double x_drift, const std::vector<SharedArray>& fields,
               const std::vector<Range>& shards);

  /// Takes over the folder's snapshots up to `step`. Later ones go, since the run will make them again.
  void resume(Index step, const std::vector<SharedArray>& fields);

 private:
  void write_index(const std::vector<SharedArray>& fields) const;

  Path folder_;
  Tables faces_;
  std::map<Index, double> times_;
};

}  // namespace a2
