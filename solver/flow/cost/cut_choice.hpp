// The choice between cutting a flow in x or in z between islands, and of how many ranks it can use. It follows from the
// case and the islands alone, so every rank, a resumed run and `plan` all make the same one.
#pragma once

#include "solver/flow/case/flow_case.hpp"
#include "solver/method/layout.hpp"

namespace a2::flow {

/// The ranks that get a slab under the case's cut, or under the one that is predicted to be faster. Throws `InputError`
/// if the case asks for a cut that cannot be made.
method::Layout usable_ranks(const FlowCase& flow, const method::Layout& available);

/// Divides the grid between all of a layout's ranks, which `usable_ranks` has allowed.
Decomposition decompose(const FlowCase& flow, const method::Layout& layout);

}  // namespace a2::flow
