// Jobs, one call a line, that solve a short chain of sections: the slabs of an island, or the islands of a run.
#pragma once

#include "kernels/poisson/ladder.hpp"

namespace a2 {

struct Chain {
  Index sections;
  Index lines;
  double* values;       ///< [section][low or high][line]
  const double* links;  ///< [section][line]
  const Pivot* pivots;  ///< [section][line], of the node between a section and the next.
  Ends outer;           ///< The ends of the whole chain.

  A2_FORMULA Ends ends(Index section) const {
    return {values + 2 * section * lines, values + (2 * section + 1) * lines};
  }
};

/// From the loads on each section's ends to those on the chain's.
struct CondenseChain {
  Chain chain;

  A2_FORMULA void operator()(Index line) const {
    double low_load = chain.ends(0).low[line];
    double inflow = 0;
    for (Index s = 0; s + 1 < chain.sections; ++s) {
      double& node = chain.ends(s).high[line];
      node = eliminate(chain.pivots[s * chain.lines + line], node + chain.ends(s + 1).low[line], inflow, low_load);
      inflow = chain.links[(s + 1) * chain.lines + line] * node;
    }
    chain.outer.low[line] = low_load;
    chain.outer.high[line] = chain.ends(chain.sections - 1).high[line] + inflow;
  }
};

/// The ends of the whole ladder are one node.
struct CloseRing {
  Ends ends;
  const double* inverse_leak;  ///< Zero for the mean mode, which has no leak: that pins its pressure at this node.

  A2_FORMULA void operator()(Index line) const {
    ends.low[line] = ends.high[line] = (ends.low[line] + ends.high[line]) * inverse_leak[line];
  }
};

/// From the pressures at the chain's ends to those at each section's.
struct ExpandChain {
  Chain chain;

  A2_FORMULA void operator()(Index line) const {
    const double low = chain.outer.low[line];
    double pressure = chain.outer.high[line];
    chain.ends(chain.sections - 1).high[line] = pressure;
    for (Index s = chain.sections - 2; s >= 0; --s) {
      double& node = chain.ends(s).high[line];
      pressure = substitute(chain.pivots[s * chain.lines + line], node,
                            chain.links[(s + 1) * chain.lines + line] * pressure, low);
      node = chain.ends(s + 1).low[line] = pressure;
    }
    chain.ends(0).low[line] = low;
  }
};

}  // namespace a2
