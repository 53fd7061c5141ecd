"""What counts as round-off in a flow, which may have changed its precision on resuming."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from a2tools.report.checks import Check, Limit
from a2tools.run import Column, Run

ROUND_OFF = Limit(
    "Round-off",
    "of its variation is round-off, by estimate",
    'Run again with flow.precision = "double", or run on with that if the flow is steady or turbulent. Measure any '
    "scalar from a value within its range.",
    passes=0.003,
    is_fraction=True,
)


def round_off(run: Run, *, double: float, single: float) -> float:
    """One of two thresholds. What single precision has left in the fields may outlast a change to double."""
    return single if any(name == "single" for _, name in run.precisions) else double


def single_rows(run: Run) -> NDArray[np.bool_]:
    """A mask of the history's rows in single precision, with those of the steps where it began and ended."""
    step = run.history["step"]
    mask = np.zeros(len(step), bool)
    ends = [*(first for first, _ in run.precisions[1:]), np.inf]
    for (first, name), last in zip(run.precisions, ends, strict=True):
        mask |= (name == "single") & (first <= step) & (step <= last)
    return mask


def judge_by_precision(run: Run, values: Column, double: Limit, single: Limit) -> Check:
    """Holds the largest value in each precision's rows to its own limit, and returns the worse check."""
    rows = single_rows(run)
    single = replace(single, meaning=f"{single.meaning}, in single precision")
    checks = [limit.judge(values[own].max()) for limit, own in ((single, rows), (double, ~rows)) if own.any()]
    return max(checks, key=lambda check: check.grade)


def round_off_checks(run: Run) -> Iterator[Check]:
    """Checks the solver's estimates, which it makes only in single precision."""
    for name, share in run.results.items():
        if name.endswith("_round_off"):
            yield ROUND_OFF.judge(share, f" of {name.removesuffix('_round_off')}")


def describe_precision(run: Run) -> str:
    (_, first), *later = run.precisions
    return ", ".join([f"{first} precision", *(f"{name} from step {step:,}" for step, name in later)])
