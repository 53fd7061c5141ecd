"""Turbulent flows, against spectral simulations and a correlation."""

from collections.abc import Iterator

import numpy as np

from a2tools.run import Run
from tests.validation.figures import Figure
from tests.validation.flow.bench import Bench

CHANNEL = "Channel, Re_tau 180"
# Moser, Kim and Mansour (1999): each result, its name in the table, their value and the error allowed.
CHANNEL_PROFILES = [
    ("re_tau", "Re_tau", 178.1, 0.02),
    ("centreline_u_plus", "Centreline U+", 18.30, 0.02),
    ("peak_u_rms_plus", "Peak u_rms+", 2.658, 0.05),
]
CHANNEL_BUDGET = [
    ("peak_production_plus", "Peak production+", 0.2179, 0.1),
    ("peak_dissipation_plus", "Peak dissipation+", 0.1715, 0.1),
]


def taylor_green(bench: Bench) -> Iterator[Figure]:
    case, run = "Taylor-Green, Re 1600", bench.run("taylor-green")
    time = run.history["time"]
    dissipation = -np.gradient(run.history["kinetic_energy"], time, edge_order=2)
    yield Figure(case, "Peak dissipation", [dissipation.max()], 0.01286, 0.05)
    yield Figure(case, "Its time", [time[dissipation.argmax()]], 8.97, 0.05)

    state, squares = bench.export(run), 0.0
    for name, own_axis in zip("wvu", range(3), strict=True):
        for axis in range(3):
            # A component is zero on its own high face, which the export leaves out. The other faces bear no shear.
            steps = np.diff(state[name], axis=axis, append=0) if axis == own_axis else np.diff(state[name], axis=axis)
            squares += (steps**2).sum() / state[name].size
    viscous = run.case["flow"]["viscosity"] * squares / state["x_faces"][1] ** 2
    yield Figure(case, "Last -dE/dt, and viscous dissipation", [dissipation[-1]], viscous, 0.01)


def channel_run(bench: Bench, seed: int) -> Run:
    return bench.run("channel", {"initial.seed": seed, "statistics.budget": True}, f"seed-{seed}")


def channel(bench: Bench) -> Iterator[Figure]:
    runs = [channel_run(bench, seed) for seed in (1, 2, 3)]
    for name, label, published, allowed in CHANNEL_PROFILES:
        yield Figure(CHANNEL, f"{label}, three seeds", [run.results[name] for run in runs], published, allowed)


def channel_in_single_precision(bench: Bench) -> Iterator[Figure]:
    case = f"{CHANNEL}, single precision"
    run = bench.run("channel", {"flow.precision": "single", "statistics.budget": True}, "single")
    for name, label, published, allowed in CHANNEL_PROFILES + CHANNEL_BUDGET:
        yield Figure(case, label, [run.results[name]], published, allowed)
    residual = run.results["budget_residual"]
    yield Figure(case, "Largest residual of the budget, over peak production", [residual], allowed=0.05)
    yield Figure(case, "Largest drift of the flow rate", [abs(run.history["bulk_velocity"] - 1).max()], allowed=1e-6)


def budget(bench: Bench) -> Iterator[Figure]:
    run = channel_run(bench, 1)
    for name, label, published, allowed in CHANNEL_BUDGET:
        yield Figure(CHANNEL, label, [run.results[name]], published, allowed)
    residual = run.results["budget_residual"]
    yield Figure(CHANNEL, "Largest residual of the budget, over peak production", [residual], allowed=0.05)


def channel_les(bench: Bench) -> Iterator[Figure]:
    case, run = "Wall-modelled LES", bench.run("channel-les")
    dean = 0.073 * (2 / run.case["flow"]["viscosity"]) ** -0.25
    yield Figure(case, "Re_tau", [run.results["re_tau"]])
    yield Figure(case, "Skin friction", [run.results["skin_friction"]], dean, 0.1)
    # Away from the walls the resolved eddies carry nearly all the stress, which falls linearly from the wall's.
    from_the_centre = run.profiles["z"] - 1
    core = abs(from_the_centre) < 0.7
    stress = np.polyfit(from_the_centre[core], run.profiles["uw"][core], 1)[0]
    yield Figure(case, "The same from the slope of the resolved stress", [2 * stress], dean, 0.1)
