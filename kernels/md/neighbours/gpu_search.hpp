// How a GPU fills an `AtomList`.
#pragma once

#include "kernels/device/device.hpp"
#include "kernels/md/bonded/topology_templates.hpp"
#include "kernels/md/neighbours/atom_list.hpp"
#include "kernels/md/neighbours/pruning.hpp"
#include "kernels/md/neighbours/search.hpp"

namespace a2::md {

/// The memory that a list's clusters take their entries from, in any order.
struct EntryPool {
  Index* taken;  ///< Starts at zero, and ends as what the list needs. Past `capacity`, the list is incomplete.
  Index capacity;
};

/// Queues the search for all layers but the inner one, which pruning fills. `pruning` has the list and their ranges.
template <class Real>
void search_on_gpu(Device& gpu, const Search& search, const BondedView& bonded, const Pruning<Real, AtomList>& pruning,
                   EntryPool pool);

}  // namespace a2::md
