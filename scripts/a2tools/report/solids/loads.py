"""The forces, torques and scalar fluxes on solids: their names, their histories and the sizes to hold them against."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from a2tools.report.domain import scalars, solids
from a2tools.report.precision import round_off
from a2tools.run import Run

# An impulsive start gives loads and a leak that dwarf all later ones.
STARTING_STEPS = 10


@dataclass(frozen=True)
class Load:
    """A quantity that every solid has, as the column and the result SOLID_`suffix`. A kind's loads share a unit."""

    suffix: str
    label: str
    kind: str

    def of(self, solid: str) -> str:
        return f"{solid}_{self.suffix}"


def all_loads(run: Run) -> list[Load]:
    return [
        *(Load(f"force_{axis}", f"Force along {axis}", "force") for axis in "xyz"),
        *(Load(f"torque_{axis}", f"Torque about {axis}", "torque") for axis in "xyz"),
        *(Load(f"{name}_flux", f"Flux of {name}", f"{name}_flux") for name in scalars(run)),
    ]


def rows_after_the_start(run: Run) -> NDArray[np.bool_]:
    """A mask of the history's rows past the first steps; or in a run of no more, past step 0, which has no pressure."""
    step = run.history["step"]
    return np.asarray(step > (STARTING_STEPS if step[-1] > 2 * STARTING_STEPS else 0))


def late_magnitude(run: Run, column: str) -> float:
    """A column's mean magnitude over the later half of the history."""
    values = run.history.get(column, np.zeros(1))
    return float(abs(values[len(values) // 2 :]).mean())


def load_scales(run: Run) -> dict[str, dict[str, float]]:
    """For each solid, the size of each kind of load. Symmetry may cancel a net force or torque, but not the shear."""
    loads, scales = all_loads(run), {}
    for name in solids(run):
        sizes = dict.fromkeys((load.kind for load in loads), 0.0)
        for load in loads:
            sizes[load.kind] = math.hypot(sizes[load.kind], late_magnitude(run, load.of(name)))
        solid = run.geometry.solids.get(name)
        arm = float((solid.high - solid.low).max() if solid else max(run.case["domain"]["size"])) / 2
        shear = solid.area * run.results.get(f"{name}_wall_stress", 0) if solid else 0
        force = max(sizes["force"], sizes["torque"] / arm, shear)
        scales[name] = sizes | {"force": force, "torque": force * arm}
    return scales


def by_falling_force(run: Run) -> list[str]:
    """The solids' names, with the most heavily loaded first."""
    scales = load_scales(run)
    return sorted(scales, key=lambda name: -scales[name]["force"])


def acting_loads(run: Run, names: list[str]) -> list[Load]:
    """The loads that are more than the slight asymmetry of a symmetric flow, on any of these solids."""
    scales, least = load_scales(run), round_off(run, double=1e-5, single=1e-4)
    return [
        load
        for load in all_loads(run)
        if any(late_magnitude(run, load.of(name)) > least * scales[name][load.kind] for name in names)
    ]
