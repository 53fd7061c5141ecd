// What single precision's round-off may have done to a run.
#pragma once

#include "solver/flow/statistics/results.hpp"

namespace a2::flow {

/// Estimates of the share of each field's variation that single precision's round-off can make up by this time: the
/// results velocity_round_off and NAME_round_off. A uniform field has none. The analysis must be of a full sample.
io::Row round_off_shares(const FlowModel& flow, const FlowAnalysis& analysis, const Clock& clock);

}  // namespace a2::flow
