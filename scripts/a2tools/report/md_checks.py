"""Whether a molecular dynamics run can be trusted."""

from collections.abc import Iterator

import numpy as np

from a2tools.report.checks import Check, Grade, Limit, change_between_halves
from a2tools.report.stages import Stage, stages_of
from a2tools.run import Run

SMOOTHER = "Lower time.dt. If the potential is cut off sharply, shift it."
LONGER = "Run for longer."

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
SAMPLES = Limit(
    "Samples",
    "in the averages",
    "Error bars need more: run for longer, or lower statistics.every.",
    passes=32,
    is_floor=True,
)
ERROR_BAR = Limit("Error bar", "of the temperature", LONGER, passes=0.01, is_fraction=True)
THERMOSTAT = Limit(
    "Thermostat",
    "off the target temperature, beyond three standard errors",
    "Equilibrate for longer, or lower time.dt.",
    passes=0.01,
    fails=0.05,
    is_fraction=True,
)
EQUILIBRATION = Limit(
    "Equilibration",
    "standard deviations between the potential energies of the average's halves",
    "The averages include a trend, so their error bars mean little. Raise statistics.start.",
    passes=1,
)
MINIMISER = Limit("Minimiser", "times the tolerance in the rms force", "Raise minimise.iterations.", passes=1)

FEWEST_ROWS_FOR_A_FIT = 3
# With 20 independent rows, the halves differ by one standard deviation in 2% of runs. A straight trend gives 1.7.
FEWEST_ROWS_FOR_HALVES = 20


def energy_checks(run: Run, stage: Stage) -> Iterator[Check]:
    where = f", stage {stage.number}" if "stage" in run.case else ""
    rows = stage.rows & np.isfinite(run.history["total_energy"])
    time, total, kinetic = (run.history[name][rows] for name in ("time", "total_energy", "kinetic_energy"))
    if len(time) < FEWEST_ROWS_FOR_A_FIT:
        yield ENERGY_DRIFT.skip(f"the history needs {FEWEST_ROWS_FOR_A_FIT} rows", where)
    elif kinetic.mean() <= 1e-9 * abs(total).max():
        yield ENERGY_DRIFT.skip("the atoms are at rest", where)
    else:
        line = np.polynomial.Polynomial.fit(time, total, 1)(time)
        yield ENERGY_DRIFT.judge(abs(line[-1] - line[0]) / kinetic.mean(), where)
        yield ENERGY_NOISE.judge(np.std(total - line) / kinetic.mean(), where)


def steady_target(stages: list[Stage]) -> float | None:
    """The temperature that all these stages hold, if there is one."""
    ends = ("temperature", "end_temperature")
    targets = {stage.thermostat[end] if stage.thermostat else None for stage in stages for end in ends}
    return targets.pop() if len(targets) == 1 else None


def averaging_checks(run: Run, measuring: list[Stage]) -> Iterator[Check]:
    results = run.results
    if "samples" not in results or run.summary["steps"] == 0:
        return
    yield SAMPLES.judge(results["samples"])
    temperature, error = results["temperature"], results.get("temperature_error", np.nan)
    if results["samples"] < 2 or not temperature > 0 or not measuring:
        return
    if np.isnan(error):
        yield Check(ERROR_BAR.name, Grade.CAUTION, "None: the temperature drifts, or is still correlated", "", LONGER)
        error = results["temperature_std"]
    else:
        yield ERROR_BAR.judge(error / temperature)
    if target := steady_target(measuring):
        yield THERMOSTAT.judge(max(abs(temperature - target) - 3 * error, 0) / target)

    has_begun = run.history["time"] >= run.case["statistics"]["start"]
    energy = run.history["potential_energy"][has_begun & np.any([stage.rows for stage in measuring], axis=0)]
    if len(energy) < FEWEST_ROWS_FOR_HALVES:
        yield EQUILIBRATION.skip(f"the history needs {FEWEST_ROWS_FOR_HALVES} rows within the average")
    elif energy.std() > 0:
        yield EQUILIBRATION.judge(change_between_halves(energy) / energy.std())


def md_checks(run: Run) -> Iterator[Check]:
    stages = stages_of(run)
    at_constant_energy = [stage for stage in stages if not stage.thermostat]
    for stage in at_constant_energy:
        yield from energy_checks(run, stage)
    if not at_constant_energy:
        yield ENERGY_DRIFT.skip("no stage has run at constant energy")
    if "minimiser_rms_force" in run.results and run.case["minimise"]["tolerance"] > 0:
        yield MINIMISER.judge(run.results["minimiser_rms_force"] / run.case["minimise"]["tolerance"])
    yield from averaging_checks(run, [stage for stage in stages if stage.measures])
