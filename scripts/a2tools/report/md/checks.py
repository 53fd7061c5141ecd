"""Whether a molecular dynamics run can be trusted."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.checks import Check, Grade, Limit, change_between_halves
from a2tools.report.md.energy import energy_checks
from a2tools.report.md.pressure import BAROSTAT, pressure_check
from a2tools.report.md.stages import Stage, is_transient, measured_stages, measuring_stages, stages_of
from a2tools.report.md.temperature import thermostat_checks
from a2tools.run import Measured, Run

LONGER = "Run for longer."

SAMPLES = Limit(
    "Samples",
    "in the averages",
    "Error bars need more: run for longer, or lower statistics.every.",
    passes=32,
    is_floor=True,
)
ERROR_BAR = Limit("Error bar", "of the temperature", LONGER, passes=0.01, is_fraction=True)
EQUILIBRATION = Limit(
    "Equilibration",
    "standard deviations between the potential energies of the average's halves",
    "The averages include a trend, so their error bars mean little. Raise statistics.start.",
    passes=1,
)
VOLUME = replace(
    EQUILIBRATION, name="Volume", meaning="standard deviations between the volumes of the average's halves"
)
DIFFUSION = Limit(
    "Diffusion",
    "between 1 and the power of time that the mean squared displacement grows with",
    "The atoms do not diffuse over the fitted lags, so the coefficient is only a slope. In a fluid, run for longer.",
    passes=0.2,
)
MINIMISER = Limit("Minimiser", "times the tolerance in the rms force", "Raise minimise.iterations.", passes=1)

# With 20 independent rows, the halves differ by one standard deviation in 2% of runs. A straight trend gives 1.7.
FEWEST_ROWS_FOR_HALVES = 20
MOST_MINIMA_LISTED = 6


def sampled_row_checks(run: Run, stage: Stage, start: float, where: str) -> Iterator[Check]:
    """The checks of the history's rows within the average. Only a barostat's applies while a load grows."""
    rows = stage.rows & (run.history["time"] >= start)
    sampled = {name: column[rows] for name, column in run.history.items()}
    is_steady = not is_transient(run, stage)
    if rows.sum() < FEWEST_ROWS_FOR_HALVES:
        applies = {EQUILIBRATION: is_steady, VOLUME: is_steady and stage.barostat, BAROSTAT: stage.barostat}
        reason = f"the history needs {FEWEST_ROWS_FOR_HALVES} rows within the average"
        yield from (limit.skip(reason, where) for limit in applies if applies[limit])
        return
    if is_steady and (energy := sampled["potential_energy"]).std() > 0:
        yield EQUILIBRATION.judge(change_between_halves(energy) / energy.std(), where)
    if is_steady and stage.barostat:
        yield VOLUME.judge(change_between_halves(sampled["volume"]) / (sampled["volume"].std() or 1), where)
    if stage.barostat:
        yield pressure_check(run, stage, sampled, where)


def error_bar_check(results: dict[str, float], where: str) -> Check:
    if math.isnan(error := results.get("temperature_error", math.nan)):
        found = "None: the temperature drifts, or is still correlated"
        return Check(ERROR_BAR.name + where, Grade.CAUTION, found, "", LONGER)
    return ERROR_BAR.judge(error / results["temperature"], where)


def averaging_checks(run: Run, results: dict[str, float], stage: Stage | None, where: str) -> Iterator[Check]:
    if "samples" not in results or run.summary["steps"] == 0:
        return
    is_steady = not (stage and is_transient(run, stage))
    if is_steady:
        yield SAMPLES.judge(results["samples"], where)
    if results["samples"] < 2 or not results["temperature"] > 0 or not stage:
        return
    if is_steady:
        yield error_bar_check(results, where)
    start = run.case["statistics"]["start"] if "stage" in run.case else run.averaging_began or 0
    first_step = float(np.interp(start, run.history["time"], run.history["step"]))
    yield from thermostat_checks(stage, results, (first_step, run.summary["steps"]), where)
    yield from sampled_row_checks(run, stage, start, where)


def diffusion_checks(measured: Measured, where: str) -> Iterator[Check]:
    if "diffusion" not in measured.results:
        return
    if "diffusion_error" not in measured.results or not measured.diffusion:
        yield Check(DIFFUSION.name + where, Grade.CAUTION, "From one time origin, with no error bar", "", LONGER)
        return
    lags = len(measured.diffusion["time"])
    fitted = [math.ceil(lags / 8) - 1, 3 * lags // 8 - 1]  # The first and last of the solver's fit.
    time, msd = measured.diffusion["time"][fitted], measured.diffusion["msd"][fitted]
    exponent = np.log(msd[1] / msd[0]) / np.log(time[1] / time[0]) if msd.all() else 0
    yield DIFFUSION.judge(abs(exponent - 1), where)


def minimiser_checks(run: Run) -> Iterator[Check]:
    of_stages = (re.fullmatch(r"stage(\d+)_minimiser_rms_force", name) for name in run.results)
    forces = {f", stage {name[1]}": run.results[name[0]] for name in of_stages if name}
    if not forces and "minimiser_rms_force" in run.results:
        forces = {"": run.results["minimiser_rms_force"]}
    if len(forces) > MOST_MINIMA_LISTED:
        worst = list(forces)[np.argmax(list(forces.values()))]
        forces = {f"{worst} (the worst of {len(forces)})": forces[worst]}
    for where, force in forces.items():
        yield MINIMISER.judge(force / run.case["minimise"]["tolerance"], where)


def md_checks(run: Run) -> Iterator[Check]:
    for stage in stages_of(run):
        yield from energy_checks(run, stage)
    yield from minimiser_checks(run)
    measuring = measuring_stages(run)
    for where, measured in measured_stages(run).items():
        yield from averaging_checks(run, measured.results, measuring.get(where), where)
        yield from diffusion_checks(measured, where)
