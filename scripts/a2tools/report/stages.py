"""The stages of a molecular dynamics run, and the rows of the history that belong to each."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a2tools.run import Measured, Run


@dataclass(frozen=True)
class Stage:
    number: int
    thermostat: dict[str, Any] | None
    measures: bool
    rows: NDArray[np.bool_]


def measured_stages(run: Run) -> dict[str, Measured]:
    """By what a title must add to name the stage, which is nothing if only one measures."""
    named = {f", stage {number}": measured for number, measured in run.stages.items()}
    return named or {"": Measured(run.results, run.rdf, run.msd, run.diffusion)}


def stages_of(run: Run) -> list[Stage]:
    """Those that have rows. The row at a change of stage is written after the change, and the last stage never ends."""
    tables = run.case.get("stage", [run.case])
    steps = run.history.get("step", np.zeros(0))
    stages, begin = [], 0.0
    for number, table in enumerate(tables, 1):
        end = begin + table["steps"] if number < len(tables) else math.inf
        stages.append(
            Stage(number, table.get("thermostat"), table.get("measure", True), (begin <= steps) & (steps < end))
        )
        begin = end
    return [stage for stage in stages if stage.rows.any()]
