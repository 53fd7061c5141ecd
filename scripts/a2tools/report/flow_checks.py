"""Whether a flow can be trusted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from a2tools.report.channel import LEAST_TURBULENT_SHARE, Channel
from a2tools.report.checks import Check, Grade, Limit, change_between_halves
from a2tools.report.domain import (
    boundaries,
    condition_on,
    has_come_to_rest,
    is_at_rest,
    is_driven,
    is_unsteady,
    scalar_labels,
    scalars,
    solids,
)
from a2tools.report.forcing import forcing_checks
from a2tools.report.onset import onset_checks
from a2tools.report.precision import judge_by_precision, round_off, round_off_checks, single_rows
from a2tools.report.resolution import resolution_checks
from a2tools.report.scales import Scales
from a2tools.report.solids.checks import leak_checks, scaled_loads
from a2tools.report.solids.regime import is_turbulent_pipe
from a2tools.report.solids.resolution import solid_resolution_checks
from a2tools.run import Column, Run, Table

SHORTER_STEP = "Lower time.dt or time.cfl."
DIED_OUT = "The case asked for turbulence, but it died out."
LONGER_AVERAGE = "Run for longer, or raise statistics.start to leave out the transient."

DIVERGENCE = Limit(
    "Divergence",
    "of a cell's volume is gained or lost in a step, at most",
    "The pressure solve lost accuracy.",
    passes=1e-10,
    fails=1e-6,
)
SINGLE_DIVERGENCE = replace(
    DIVERGENCE,
    passes=1e-4,
    fails=1e-2,
    advice='Cells this thin, or a pressure this large, need flow.precision = "double".',
)
TIME_STEP = Limit("Time step", "CFL or less, in 99% of the history's rows", SHORTER_STEP, passes=1.73, fails=2)
ENERGY_GROWTH = Limit(
    "Energy growth", "at most, with nothing to drive the flow", SHORTER_STEP, passes=1e-4, fails=1e-2, is_fraction=True
)
INVISCID_LOSS = Limit("Energy loss", "with no viscosity", SHORTER_STEP, passes=1e-2, fails=0.1, is_fraction=True)
LAMINARISATION = Limit(
    "Laminarisation",
    "times the laminar friction, at the last step",
    "The turbulence is dying. Raise the Reynolds number, or enlarge the box.",
    passes=1.5,
    fails=1.2,
    is_floor=True,
)
STRESS_BALANCE = Limit(
    "Stress balance",
    "of the wall stress, at most, off the steady straight line",
    LONGER_AVERAGE,
    passes=0.05,
    fails=0.15,
    is_fraction=True,
)
LAMINAR_BALANCE = replace(
    STRESS_BALANCE, passes=0.01, fails=None, advice="The flow is not steady, which matters only if it was meant to be."
)
SAMPLES = Limit(
    "Samples", "in the averages", "Run for longer, or lower statistics.every.", passes=100, fails=10, is_floor=True
)
AVERAGING_TIME = Limit(
    "Averaging time", "eddy turnovers, h/u_tau", "Run for longer.", passes=10, fails=2, is_floor=True
)
STEADINESS = Limit(
    "Steadiness",
    "change in Re_tau between the halves of the average",
    LONGER_AVERAGE,
    passes=0.02,
    fails=0.05,
    is_fraction=True,
)
SETTLING = Limit(
    "Steadiness",
    "change",
    "The flow is not steady, which matters only if it was meant to be.",
    passes=0.01,
    is_fraction=True,
)
MASS_BALANCE = Limit(
    "Mass balance", "of the inflow is gained or lost, at most", "The faces do not balance.", passes=1e-10, fails=1e-6
)
SINGLE_MASS_BALANCE = replace(MASS_BALANCE, passes=1e-5, fails=1e-3)
BUDGET = Limit(
    "Energy budget",
    "of the peak production or forcing is unaccounted for, at most",
    LONGER_AVERAGE,
    passes=0.05,
    is_fraction=True,
)


def conservation_checks(run: Run) -> Iterator[Check]:
    if "net_inflow" in run.history:
        yield judge_by_precision(run, abs(run.history["net_inflow"]), MASS_BALANCE, SINGLE_MASS_BALANCE)
    if "budget_residual" in run.results:
        yield BUDGET.judge(run.results["budget_residual"])


def is_averaged(run: Run) -> bool:
    return run.results.get("samples", 0) > 0


def may_settle(run: Run) -> bool:
    """Whether steadiness can be asked of the results. Under values that change in time, only averages can have it."""
    return is_averaged(run) or not is_unsteady(run)


def late_rows(run: Run) -> NDArray[np.bool_]:
    """A mask of the history's rows that lie within the average, or without one, in the last fifth of the run."""
    time = run.history["time"]
    return np.asarray(time >= ((run.averaging_began or 0) if is_averaged(run) else 0.8 * time[-1]))


def late_history(run: Run) -> Table:
    """The energy and the Nusselt numbers, over the late rows of the history."""
    late = late_rows(run)
    watched = [name for name in scalar_labels(run) if name.endswith("_nusselt") and name in run.history]
    series = {name: run.history[name][late] for name in ["kinetic_energy", *watched]}
    if has_come_to_rest(run):
        series["kinetic_energy"] = np.zeros(late.sum())
    return series if late.sum() > 1 else {}


def late_loads(run: Run) -> dict[str, tuple[Column, float]]:
    """The loads on solids over the late rows, each with its scale. In a large box, the energy hardly feels a wake."""
    late = late_rows(run) & (run.history["step"] > 0)
    return {name: (values[late], scale) for name, (values, scale) in scaled_loads(run).items() if late.sum() > 1}


def has_settled(run: Run) -> bool:
    late = [(values, abs(values).mean()) for values in late_history(run).values()]
    late += late_loads(run).values()
    return bool(late) and all(np.ptp(values) <= SETTLING.passes * scale for values, scale in late)


def change_beyond_chance(run: Run, name: str, values: Column) -> float:
    by_chance = 4 * run.results.get(f"{name}_error", 0)  # Two standard errors of the halves' difference.
    return max(change_between_halves(values) - by_chance, 0)


def settling_limit(run: Run, subject: str) -> Limit:
    limit, span = (STEADINESS, "the average, beyond chance") if is_averaged(run) else (SETTLING, "the last fifth")
    return replace(limit, meaning=f"change in {subject} between the halves of {span}")


def settling_checks(run: Run) -> Iterator[Check]:
    """Checks the steadiness of a driven flow that is no channel, or of a channel that scalars cross."""
    if not may_settle(run):
        return
    if not (series := late_history(run)):
        yield SETTLING.skip("the history has too few rows")
        return
    changes = {
        name: change_beyond_chance(run, name, values) / (float(abs(values).mean()) or 1)
        for name, values in series.items()
    }
    worst = max(changes, key=changes.__getitem__)
    yield settling_limit(run, worst).judge(changes[worst])
    if loads := late_loads(run):
        changes = {name: change_beyond_chance(run, name, values) / scale for name, (values, scale) in loads.items()}
        worst = max(changes, key=changes.__getitem__)
        yield settling_limit(run, worst).judge(changes[worst], " of the loads")


def pipe_averaging_checks(run: Run) -> Iterator[Check]:
    if (pipe := run.geometry.pipe) is not None and is_turbulent_pipe(run):
        span, (_, _, radius) = run.history["time"][-1] - (run.averaging_began or 0), pipe
        limit = replace(AVERAGING_TIME, meaning="eddy turnovers, R/u_tau")
        yield limit.judge(span * run.results["friction_velocity"] / radius)


def sampling_checks(run: Run) -> Iterator[Check]:
    """Checks the averages of a driven flow that is no channel. Wall turbulence needs them even at a steady energy."""
    scales = Scales.of(run)
    is_turbulent = scales is not None and scales.turbulent_stream is not None and not boundaries(run, "inflow")
    is_turbulent = is_turbulent or is_turbulent_pipe(run)
    if scales and scales.is_rectilinear and run.case.get("initial", {}).get("preset") == "turbulent-channel":
        yield Check("Regime", Grade.FAIL, "Laminar", advice=DIED_OUT)
    if "samples" not in run.results or ((has_settled(run) or not may_settle(run)) and not is_turbulent):
        return
    if is_averaged(run):
        yield SAMPLES.judge(run.results["samples"])
        yield from pipe_averaging_checks(run)
    else:
        yield replace(SAMPLES, name="Averages").skip("there are none, and the results are of one instant")


def should_settle(run: Run, scalar: str) -> bool:
    """Whether a face or a solid fixes the scalar's value. If none does, its mean follows the source and fluxes."""
    faces = boundaries(run, "wall", "free-slip", "inflow", "far-field")
    on_solids = any("value" in solid.get("scalar", {}).get(scalar, {}) for solid in solids(run).values())
    return may_settle(run) and (on_solids or any(condition_on(run, scalar, face)[0] == "value" for face in faces))


def scalar_settling_checks(run: Run) -> Iterator[Check]:
    """Checks the change in each scalar's mean against its range in space or time, since its zero is arbitrary."""
    late = late_rows(run)
    for name in filter(lambda name: should_settle(run, name), scalars(run)):
        mean, where = run.history[f"{name}_mean"], f" of {name}"
        if late.sum() < 2:
            yield SETTLING.skip("the history has too few rows", where)
        elif f"{name}_most" not in run.results:
            yield SETTLING.skip("the run has not recorded its range", where)
        else:
            least = round_off(run, double=1e-9, single=1e-4) * abs(mean[-1])
            spread = max(run.results[f"{name}_most"] - run.results[f"{name}_least"], np.ptp(mean), least)
            change = change_beyond_chance(run, f"{name}_mean", mean[late])
            yield settling_limit(run, "its mean, over its range,").judge(change / (spread or 1), where)


def stepping_checks(run: Run) -> Iterator[Check]:
    history = run.history
    divergence = history["max_divergence"] * history["dt"]
    if len(divergence) > 1:
        # The first projection's round-off is in proportion to all that it removed, and the first stage removes that.
        divergence[single_rows(run) & (history["step"] == 0)] = 0
    yield judge_by_precision(run, divergence, DIVERGENCE, SINGLE_DIVERGENCE)
    yield TIME_STEP.judge(np.quantile(history["cfl"], 0.99, method="higher"))


def decay_checks(run: Run) -> Iterator[Check]:
    """Checks an undriven flow's energy. Advection conserves it, so only viscosity may change it."""
    energy, viscosity = run.history["kinetic_energy"], run.case["flow"]["viscosity"]
    if len(energy) < 2 or energy[0] == 0:
        return
    yield ENERGY_GROWTH.judge((energy - np.minimum.accumulate(energy)).max() / energy[0])
    if viscosity == 0 and "les" not in run.case:
        yield INVISCID_LOSS.judge(1 - energy.min() / energy[0])


def regime(channel: Channel) -> Check:
    share = channel.turbulent_share
    if share is None:
        return Check("Regime", Grade.NOTE, "Not judged: there are no profiles")
    found = f"{'Turbulent' if channel.is_turbulent else 'Laminar'}: fluctuations carry {share:.1%} of the shear"
    limits = f"turbulent ≥ {LEAST_TURBULENT_SHARE:.0%}"
    if channel.began_turbulent and not channel.is_turbulent:
        return Check("Regime", Grade.FAIL, found, limits, DIED_OUT, share)
    return Check("Regime", Grade.PASS, found, limits, value=share)


def stress_balance(channel: Channel) -> Check:
    if not channel.run.profiles:
        return STRESS_BALANCE.skip("there are no profiles")
    if not channel.is_evenly_forced:
        return STRESS_BALANCE.skip("the force along x varies")
    steady = channel.steady_stress(channel.run.profiles["z"])
    scale = abs(channel.steady_stress(np.array([0, 2 * channel.half_height]))).max()
    if scale == 0:
        return STRESS_BALANCE.skip("nothing drives the flow along x")
    limit = STRESS_BALANCE if channel.is_turbulent else LAMINAR_BALANCE
    return limit.judge(abs(channel.run.profiles["total_stress"] - steady).max() / scale)


def averaging_checks(channel: Channel) -> Iterator[Check]:
    run = channel.run
    if "samples" not in run.results:
        return
    yield SAMPLES.judge(run.results["samples"])
    if (start := run.averaging_began) is None:
        return
    time = run.history["time"]
    friction_velocity = channel.viscosity / channel.viscous_length
    yield AVERAGING_TIME.judge(max(time[-1] - start, 0) * friction_velocity / channel.half_height)
    re_tau = run.history["re_tau"][time >= start]
    if len(re_tau) >= 4:
        yield STEADINESS.judge(change_between_halves(re_tau) / re_tau.mean())


def channel_checks(channel: Channel) -> Iterator[Check]:
    run = channel.run
    yield regime(channel)
    if not is_driven(run):
        return
    yield stress_balance(channel)
    if channel.is_turbulent or channel.began_turbulent:
        yield LAMINARISATION.judge(channel.friction_over_laminar()[-1])
    if channel.is_turbulent:
        yield from averaging_checks(channel)
    if any(name.endswith("_nusselt") for name in run.history):
        yield from (replace(check, name="Steadiness of the scalars") for check in settling_checks(run))


def flow_checks(run: Run) -> Iterator[Check]:
    if not run.history:
        return
    if channel := Channel.of(run):
        yield from channel_checks(channel)
    elif is_driven(run):
        yield from settling_checks(run)
        yield from sampling_checks(run)
    yield from onset_checks(run)
    is_steady = is_averaged(run) or has_settled(run)
    yield from forcing_checks(run, is_steady)
    yield from (solid_resolution_checks if solids(run) else resolution_checks)(run, is_steady)
    if is_driven(run) or is_at_rest(run):
        yield from scalar_settling_checks(run)
    if not is_driven(run):
        yield from decay_checks(run)
    yield from conservation_checks(run)
    yield from leak_checks(run)
    yield from stepping_checks(run)
    yield from round_off_checks(run)
