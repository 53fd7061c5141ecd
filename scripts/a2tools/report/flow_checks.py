"""Whether a flow can be trusted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.channel import (
    LEAST_TURBULENT_SHARE,
    Channel,
    dissipation,
    is_driven,
    rms_speed,
    spacings,
    wall_velocities,
)
from a2tools.report.checks import Check, Grade, Limit, change_between_halves
from a2tools.run import Run

SHORTER_STEP = "Lower time.dt or time.cfl."
LONGER_AVERAGE = "Run for longer, or raise statistics.start to leave out the transient."

DIVERGENCE = Limit(
    "Divergence",
    "at most, in rms speeds per thinnest cell",
    "The pressure solve lost accuracy.",
    passes=1e-10,
    fails=1e-6,
)
TIME_STEP = Limit("Time step", "CFL or less, in 99% of the history's rows", SHORTER_STEP, passes=1.73, fails=2)
ENERGY_GROWTH = Limit(
    "Energy growth", "at most, with nothing to drive the flow", SHORTER_STEP, passes=1e-4, fails=1e-2, is_fraction=True
)
INVISCID_LOSS = Limit("Energy loss", "with no viscosity", SHORTER_STEP, passes=1e-2, fails=0.1, is_fraction=True)
KOLMOGOROV = Limit(
    "Resolution",
    "Kolmogorov lengths in the widest cell, at peak dissipation",
    "If the flow is turbulent, raise domain.cells.",
    passes=2.1,
)
STREAMWISE = Limit("Streamwise spacing", "wall units", "Raise the cells along x.", passes=15, fails=30)
SPANWISE = Limit("Spanwise spacing", "wall units", "Raise the cells along y.", passes=8, fails=16)
AT_THE_WALL = Limit(
    "Spacing at the wall", "wall units", "Raise domain.stretch or the cells along z.", passes=2, fails=4
)
AT_THE_CENTRE = Limit("Spacing at the centre", "wall units", "Raise the cells along z.", passes=12, fails=24)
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


def stepping_checks(run: Run) -> Iterator[Check]:
    history = run.history
    dx, dy, dz = spacings(run)
    speed = rms_speed(run)
    yield DIVERGENCE.judge(history["max_divergence"].max() * min(dx, dy, dz.min()) / speed if speed else 0)
    yield TIME_STEP.judge(np.quantile(history["cfl"], 0.99, method="higher"))


def decay_checks(run: Run) -> Iterator[Check]:
    """Advection conserves energy, so without a drive only viscosity may change it."""
    energy, viscosity = run.history["kinetic_energy"], run.case["flow"]["viscosity"]
    if len(energy) < 2 or energy[0] == 0:
        return
    yield ENERGY_GROWTH.judge((energy - np.minimum.accumulate(energy)).max() / energy[0])
    if viscosity == 0:
        yield INVISCID_LOSS.judge(1 - energy.min() / energy[0])
    elif not wall_velocities(run):
        peak = max(dissipation(run).max(), 0)
        dx, dy, dz = spacings(run)
        # A two-dimensional flow still has up to three cells along its idle axis.
        widths = [
            width for width, cells in zip((dx, dy, dz.max()), run.case["domain"]["cells"], strict=True) if cells > 3
        ]
        yield KOLMOGOROV.judge(max(widths, default=0) * (peak / viscosity**3) ** 0.25)


def regime(channel: Channel) -> Check:
    share = channel.turbulent_share
    if share is None:
        return Check("Regime", Grade.NOTE, "Not judged: there are no profiles")
    found = f"{'Turbulent' if channel.is_turbulent else 'Laminar'}: fluctuations carry {share:.1%} of the shear"
    limits = f"turbulent ≥ {LEAST_TURBULENT_SHARE:.0%}"
    if channel.began_turbulent and not channel.is_turbulent:
        return Check("Regime", Grade.FAIL, found, limits, "The case asked for turbulence, but it died out.", share)
    return Check("Regime", Grade.PASS, found, limits, value=share)


def wall_resolution(channel: Channel) -> Iterator[Check]:
    dx, dy, dz = spacings(channel.run)
    for limit, spacing in ((STREAMWISE, dx), (SPANWISE, dy), (AT_THE_WALL, dz[0]), (AT_THE_CENTRE, dz.max())):
        yield limit.judge(spacing / channel.viscous_length)


def stress_balance(channel: Channel) -> Check:
    if not channel.run.profiles:
        return STRESS_BALANCE.skip("there are no profiles")
    steady = channel.steady_stress(channel.run.profiles["z"])
    scale = abs(channel.steady_stress(np.array([0, 2 * channel.half_height]))).max()
    if scale == 0 or not is_driven(channel.run):
        return STRESS_BALANCE.skip("nothing drives the flow along x")
    limit = STRESS_BALANCE if channel.is_turbulent else LAMINAR_BALANCE
    return limit.judge(abs(channel.run.profiles["total_stress"] - steady).max() / scale)


def averaging_checks(channel: Channel) -> Iterator[Check]:
    run = channel.run
    if "samples" not in run.results:
        return
    yield SAMPLES.judge(run.results["samples"])
    if "statistics" not in run.case:
        return
    start, time = run.case["statistics"]["start"], run.history["time"]
    friction_velocity = channel.viscosity / channel.viscous_length
    yield AVERAGING_TIME.judge(max(time[-1] - start, 0) * friction_velocity / channel.half_height)
    re_tau = run.history["re_tau"][time >= start]
    if len(re_tau) >= 4:
        yield STEADINESS.judge(change_between_halves(re_tau) / re_tau.mean())


def flow_checks(run: Run) -> Iterator[Check]:
    if not run.history:
        return
    if channel := Channel.of(run):
        yield regime(channel)
        yield stress_balance(channel)
        if is_driven(run) and (channel.is_turbulent or channel.began_turbulent):
            yield LAMINARISATION.judge(channel.friction_over_laminar()[-1])
        if channel.is_turbulent:
            yield from wall_resolution(channel)
            if is_driven(run):
                yield from averaging_checks(channel)
    elif is_driven(run) or wall_velocities(run) or run.case["flow"]["viscosity"] == 0:
        yield KOLMOGOROV.skip("it needs viscous walls, or a viscous flow that decays")
    if not is_driven(run):
        yield from decay_checks(run)
    yield from stepping_checks(run)
