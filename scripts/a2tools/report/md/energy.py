"""Whether a stage conserves its energy, or under a barostat its enthalpy, if it should."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.checks import Check, Limit
from a2tools.report.md.pressure import pressure_targets
from a2tools.report.md.stages import Stage
from a2tools.report.md.units import PRESSURE_OF_ENERGY_DENSITY
from a2tools.run import Run, Table

SMOOTHER = "Lower time.dt. If the potential is cut off sharply, shift it."

ENERGY_DRIFT = Limit(
    "Energy drift",
    "of the kinetic energy, along a line fitted to the stage",
    SMOOTHER,
    passes=0.01,
    fails=0.05,
    is_fraction=True,
)
ENERGY_NOISE = Limit(
    "Energy noise", "of the kinetic energy, rms about that line", SMOOTHER, passes=0.005, fails=0.05, is_fraction=True
)
ENTHALPY_DRIFT = replace(
    ENERGY_DRIFT,
    name="Enthalpy drift",
    meaning="of the kinetic energy, between the peaks of E + PV in the stage's halves",
)

FEWEST_ROWS_FOR_A_FIT = 3
FEWEST_ROWS_FOR_PEAKS = 20


def enthalpy_pressure(run: Run, stage: Stage) -> float | None:
    """The P of a conserved E + PV. There is none under unequal stresses, or if the box carries atoms to an indenter."""
    targets = pressure_targets(stage)
    normal = {value for component, value in targets.items() if component[0] == component[1]}
    shears = any(value for component, value in targets.items() if component[0] != component[1])
    return None if shears or len(normal) > 1 or "indenter" in run.case else normal.pop()


def enthalpy_check(run: Run, rows: Table, pressure: float, where: str) -> Check:
    """E + PV lacks the piston's kinetic energy, so it equals the conserved sum only at its peaks."""
    if len(rows["time"]) < FEWEST_ROWS_FOR_PEAKS:
        return ENTHALPY_DRIFT.skip(f"the history needs {FEWEST_ROWS_FOR_PEAKS} rows", where)
    growth = np.diff(np.array_split(rows["volume"], 2)[1])
    if (growth > 0).all() or (growth < 0).all():
        return ENTHALPY_DRIFT.skip("the piston does not turn back in the later half of the stage", where)
    enthalpy = rows["total_energy"] + pressure * rows["volume"] / PRESSURE_OF_ENERGY_DENSITY[run.case["md"]["units"]]
    first, second = np.array_split(enthalpy, 2)
    return ENTHALPY_DRIFT.judge(abs(second.max() - first.max()) / rows["kinetic_energy"].mean(), where)


def energy_checks(run: Run, stage: Stage) -> Iterator[Check]:
    only_minimises = "minimiser_iterations" in run.results and run.summary["steps"] == stage.begin
    if stage.thermostats or stage.does_work or only_minimises:
        return
    where = f", stage {stage.number}" if "stage" in run.case else ""
    is_sound = stage.rows & np.isfinite(run.history["total_energy"])
    rows = {name: column[is_sound] for name, column in run.history.items()}
    time, total, kinetic = rows["time"], rows["total_energy"], rows["kinetic_energy"]
    if len(time) >= FEWEST_ROWS_FOR_A_FIT and kinetic.mean() <= 1e-9 * abs(total).max():
        yield ENERGY_DRIFT.skip("the atoms are at rest", where)
    elif stage.barostat:
        if (pressure := enthalpy_pressure(run, stage)) is not None:
            yield enthalpy_check(run, rows, pressure, where)
    elif len(time) < FEWEST_ROWS_FOR_A_FIT:
        yield ENERGY_DRIFT.skip(f"the history needs {FEWEST_ROWS_FOR_A_FIT} rows", where)
    else:
        line = np.polynomial.Polynomial.fit(time, total, 1)(time)
        yield ENERGY_DRIFT.judge(abs(line[-1] - line[0]) / kinetic.mean(), where)
        yield ENERGY_NOISE.judge(np.std(total - line) / kinetic.mean(), where)
