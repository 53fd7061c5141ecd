// A sample of a flow's statistics, and the tables that it is made of.
#pragma once

#include <cstring>

#include "io/state/checkpoint.hpp"
#include "kernels/flow/operators/moments.hpp"
#include "kernels/flow/statistics/budget.hpp"
#include "kernels/flow/statistics/gradients.hpp"
#include "kernels/flow/statistics/planes.hpp"

namespace a2::flow {

/// Means over each plane of the whole domain, at one step or over time, as tables of doubles by name.
using Sample = io::Tables;

/// One of a sample's tables: its name, which in a checkpoint follows "statistics.sums", and the type of its rows. It
/// has a row for each plane that it touches, so that of a z face has one.
template <Reducible Row>
struct SampleTable {
  std::string name;

  bool is_in(const Sample& sample) const { return sample.contains(name); }

  std::vector<Row> rows(const Sample& sample) const {
    const std::span values(sample.at(name));
    std::vector<Row> all(values.size_bytes() / sizeof(Row));
    std::memcpy(static_cast<void*>(all.data()), values.data(), values.size_bytes());
    return all;
  }
};

inline const SampleTable<PlaneMoments> moments_table{""};
inline const SampleTable<BudgetParts> budget_table{".budget"};
inline const SampleTable<SubgridMoments> subgrid_table{".subgrid"};
inline const SampleTable<SquareGradients> gradients_table{".gradients"};
inline const SampleTable<double> subgrid_dissipation_table{".eddies"};
inline const SampleTable<double> injected_power_table{".injected"};
inline const SampleTable<double> driving_force_table{".driving"};  ///< It has one row.
inline const SampleTable<double> shells_table{".shells"};          ///< It has a row for each shell.

inline SampleTable<FaceFlow> face_flow_table(Side face) {
  return {std::string(".").append(face_name(face.axis, face.side))};
}
inline SampleTable<WallShear> wall_shear_table(Side wall) { return {".wall." + face_name(wall.axis, wall.side)}; }

inline SampleTable<ScalarMoments> scalar_table(const ScalarModel& scalar) { return {".scalar." + scalar.name}; }
inline SampleTable<ScalarGradients> scalar_gradients_table(const ScalarModel& scalar) {
  return {scalar_table(scalar).name + ".gradients"};
}
inline SampleTable<ScalarSubgrid> scalar_subgrid_table(const ScalarModel& scalar) {
  return {scalar_table(scalar).name + ".eddies"};
}
inline SampleTable<double> scalar_jump_table(const ScalarModel& scalar, Side face) {
  return {scalar_table(scalar).name + face_flow_table(face).name};
}

/// How much a sample holds. Only a full one has the scalars' gradients, the local wall stresses and any budget.
enum class Detail : std::uint8_t { history, full };

/// Whether a sample has the velocity's gradients, as all do but the averages of an earlier release.
inline bool has_gradients(const Sample& sample) { return gradients_table.is_in(sample); }

/// The mean of `value(k)` over the cells of an axis, weighted by their widths.
template <class Value>
double mean_along(const Axis& axis, const Value& value) {
  double total = 0;
  for (int k = 0; k < axis.cells(); ++k) total += value(k) * axis.width(k);
  return total / axis.length();
}

}  // namespace a2::flow
