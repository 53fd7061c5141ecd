"""Whether the solids keep the fluid out, and whether the loads on them have settled."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.checks import Check, Limit
from a2tools.report.domain import has_come_to_rest, solids
from a2tools.report.solids.loads import STARTING_STEPS, all_loads, load_scales
from a2tools.run import Column, Run

LEAKED_FLOW = Limit(
    "Leaked flow",
    "of the flow rate passes through solids",
    "It falls as the square of the time step. Lower time.dt or time.cfl.",
    passes=1e-3,
    fails=1e-2,
    is_fraction=True,
)
# The greatest speed in a solid is some ten times the mean, or more, which is what the flow rate feels.
LEAK = replace(
    LEAKED_FLOW, name="Leak", meaning="of the rms speed, at the worst point in a solid", passes=1e-2, fails=0.1
)
# A sheltered solid's loads are held against this share of the largest, as its own may be next to nothing.
LEAST_SHARE_OF_THE_LARGEST = 0.1


def leak_checks(run: Run) -> Iterator[Check]:
    """Checks the median over the later half of the run. At rest there is no speed to compare the leak with."""
    if not solids(run) or has_come_to_rest(run):
        return
    step = run.history["step"]
    late = step > max(STARTING_STEPS, step[-1] / 2)
    for name, limit in (("solid_leak", LEAK), ("leaked_flow", LEAKED_FLOW)):
        if name in run.history:
            values = run.history[name][late]
            yield limit.judge(np.median(values)) if late.any() else limit.skip("the run has taken only its first steps")


def scaled_loads(run: Run) -> dict[str, tuple[Column, float]]:
    """The history of each load, with the size that its changes count against. At rest, only fluxes have a size."""
    if not solids(run):
        return {}
    scales, loads = load_scales(run), all_loads(run)
    if has_come_to_rest(run):
        loads = [load for load in loads if load.kind.endswith("flux")]
    found = {}
    for load in loads:
        least = LEAST_SHARE_OF_THE_LARGEST * max(sizes[load.kind] for sizes in scales.values())
        if load.kind.endswith("flux"):  # It dies away if the fluid takes on the solid's value.
            least = max(least, 1e-4 * max(abs(run.history[load.of(name)]).max() for name in scales))
        for name, sizes in scales.items():
            if scale := max(sizes[load.kind], least):
                found[load.of(name)] = run.history[load.of(name)], scale
    return found
