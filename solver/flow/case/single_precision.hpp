// What single precision cannot do for a case, as far as its file shows. statistics/round_off.hpp estimates what
// round-off has done to a run.
#pragma once

#include "solver/flow/case/flow_case.hpp"

namespace a2::flow {

/// The largest relative error in rounding a number to single precision.
inline constexpr double single_round_off = std::numeric_limits<float>::epsilon() / 2;

/// The share of a field's variation that round-off may make up without a warning.
inline constexpr double tolerable_round_off = 3e-3;

/// Refuses scales that would overflow or underflow, and scalars whose contrast would be lost beside their offset.
void check_single_precision(io::CaseFile& file, const FlowCase& flow);

/// What is wrong with a scalar that is large beside its contrast.
struct ScalarOffset {
  std::string complaint;
  bool is_too_large;  ///< Whether it calls for a refusal, and not only a warning.
};

/// Judges a scalar that comes from an earlier run with this range, which the case file does not show.
std::optional<ScalarOffset> offset_of_inherited(const FlowCase& flow, std::size_t scalar, const Extremes& range);

/// Warns of offsets, faint disturbances, thin cells and short steps that would cost a run much of its accuracy. A
/// case in double precision gets none.
std::vector<std::string> single_precision_warnings(const FlowCase& flow);

/// The speed below which a flow is only round-off, as when the pressure balances a force.
double single_precision_rest_speed(const FlowCase& flow);

}  // namespace a2::flow
