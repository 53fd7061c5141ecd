"""The stages of a molecular dynamics run: what each does to the atoms, and the rows of the history that are its own."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a2tools.run import Measured, Run

AXES = "xyz"
COMPONENTS = ("xx", "yy", "zz", "xy", "xz", "yz")

Keys = dict[str, Any]


@dataclass(frozen=True)
class Stage:
    number: int
    keys: Keys  # Its [[stage]] table, or the whole case if that has no stages.
    actions: dict[str, Keys]  # What it does to each group.
    indenter_velocity: list[float]
    rows: NDArray[np.bool_]
    begin: float
    end: float  # Infinite for the last.
    ramp_steps: float

    @property
    def measures(self) -> bool:
        return bool(self.keys.get("measure", True))

    @property
    def barostat(self) -> Keys | None:
        return self.keys.get("barostat")

    @property
    def thermostats(self) -> list[Keys]:
        """The stage's own thermostat, if any, and then those of its groups."""
        of_groups = [
            action["thermostat"] | {"type": "langevin", "group": name}
            for name, action in self.actions.items()
            if "thermostat" in action
        ]
        return [self.keys["thermostat"], *of_groups] if "thermostat" in self.keys else of_groups

    def deformation(self, kind: str) -> dict[str, float]:
        """The components that are given a "strain" or a "rate". A zero holds one, and does not load it."""
        return dict(self.keys.get("deform", {}).get(kind, {}))

    def loaded_by(self, kind: str) -> list[str]:
        return [component for component, value in self.deformation(kind).items() if value]

    def group_axes(self, key: str) -> set[str]:
        """The axes along which some group is given a "velocity" or a "force"."""
        vectors = [action[key] for action in self.actions.values() if key in action]
        return {axis for vector in vectors for axis, value in zip(AXES, vector, strict=True) if value}

    @property
    def drives_a_flow(self) -> bool:
        return bool(self.group_axes("velocity") | self.group_axes("force"))

    @property
    def does_work(self) -> bool:
        return self.drives_a_flow or bool(self.loaded_by("rate")) or any(self.indenter_velocity)

    def mean_target(self, thermostat: Keys, first_step: float, last_step: float) -> float:
        """A thermostat's temperature, averaged over the part of these steps that lies in the stage."""
        steps = np.linspace(max(first_step, self.begin), min(last_step, self.end), 1000) - self.begin
        ends = [thermostat["temperature"], thermostat["end_temperature"]]
        return float(np.interp(steps, [0, self.ramp_steps], ends).mean())


def planned_steps(run: Run) -> float:
    time = run.case["time"]
    return float(min(time.get("steps", math.inf), time["end"] / time["dt"] if "end" in time else math.inf))


def all_stages(run: Run) -> list[Stage]:
    """The case's stages. The row at a change of stage belongs to the later one."""
    tables = run.case.get("stage", [run.case])
    steps = run.history.get("step", np.zeros(0))
    stages, begin = [], 0.0
    for number, table in enumerate(tables, 1):
        end = begin + table["steps"] if number < len(tables) else math.inf
        actions = run.case.get("group", {}) | table.get("group", {})
        velocity = table.get("indenter", run.case.get("indenter", {})).get("velocity", [0, 0, 0])
        length = table["steps"] if "steps" in table else planned_steps(run)
        ramp_steps = table.get("thermostat", {}).get("ramp_steps", length)
        stages.append(Stage(number, table, actions, velocity, (begin <= steps) & (steps < end), begin, end, ramp_steps))
        begin = end
    return stages


def stages_of(run: Run) -> list[Stage]:
    """The stages that have rows in the history."""
    return [stage for stage in all_stages(run) if stage.rows.any()]


def is_transient(run: Run, stage: Stage) -> bool:
    """Whether a stage's load keeps growing. Groups that slide along periodic axes can leave the atoms steady."""
    presses = any(run.case["boundary"][axis] != "periodic" for axis in stage.group_axes("velocity"))
    return presses or bool(stage.loaded_by("rate")) or any(stage.indenter_velocity)


def measured_stages(run: Run) -> dict[str, Measured]:
    """Each stage's measurements, by the suffix that names it in a title. That is empty if only one stage measures."""
    named = {f", stage {number}": measured for number, measured in run.stages.items()}
    return named or {"": run.measured}


def measuring_stages(run: Run) -> dict[str, Stage]:
    """The stages that `measured_stages` may come from, by the same suffixes."""
    if run.stages:
        return {f", stage {stage.number}": stage for stage in all_stages(run)}
    measuring = [stage for stage in all_stages(run) if stage.measures]
    return {"": measuring[-1]} if measuring else {}
