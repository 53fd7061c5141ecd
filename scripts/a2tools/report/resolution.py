"""Whether a flow's grid resolves it: wall units, the smallest scales, and what a grid that is too coarse gives away."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.channel import Channel
from a2tools.report.checks import Check, Limit
from a2tools.report.domain import (
    boundaries,
    dissipation,
    grid_faces,
    is_driven,
    is_unsteady,
    models_walls,
    nusselt_axis,
    scalars,
    widths,
)
from a2tools.report.scales import Scales
from a2tools.run import Run
from a2tools.solver import ToolError

FINER = "Raise domain.cells."

STREAMWISE = Limit("Streamwise spacing", "wall units", "Raise the cells along the flow.", passes=15, fails=30)
SPANWISE = Limit("Spanwise spacing", "wall units", "Raise the cells across the flow.", passes=8, fails=16)
AT_THE_WALL = Limit(
    "Spacing at the wall",
    "wall units",
    "Raise the cells across the wall, or domain.stretch along that axis.",
    passes=2,
    fails=4,
)
# Other flows have no buffer layer to resolve, only the viscous one.
AT_ANY_WALL = replace(AT_THE_WALL, passes=3, fails=6)
AT_THE_CENTRE = Limit("Spacing at the centre", "wall units", "Raise the cells between the walls.", passes=12, fails=24)
# In LES that resolves the wall, only the streaks need resolving.
LES_STREAMWISE = replace(STREAMWISE, passes=60, fails=150)
LES_SPANWISE = replace(SPANWISE, passes=25, fails=50)
OUTER_EDDIES = Limit(
    "Resolution", "cells to the half-height, on the coarsest axis", FINER, passes=10, fails=5, is_floor=True
)
# Pope's k_max eta of 1.5, for the volume's mean dissipation, and Grötzbach's of 1, here for each plane's.
DECAY = Limit(
    "Resolution", "Kolmogorov lengths in the widest cell, at peak dissipation", FINER, passes=2.1, fails=2 * math.pi
)
KOLMOGOROV = Limit("Kolmogorov length", "of them in a cell, at most", FINER, passes=math.pi, fails=2 * math.pi)
BATCHELOR = replace(KOLMOGOROV, name="Batchelor length")
# Second-order differences miss the square gradient of a wave by a twelfth of the square of this.
SMOOTHNESS = Limit("Smoothness", "of the rms variation lies between neighbouring cells", FINER, passes=0.5, fails=1)
SUBGRID_ENERGY = Limit(
    "Subgrid energy", "of the fluctuations' energy is not resolved", FINER, passes=0.2, fails=0.4, is_fraction=True
)
THERMAL_LAYER = Limit(
    "Boundary layer",
    "cells within L / (2 Nu) of its faces",
    "Raise the cells across those faces, or domain.stretch along that axis.",
    passes=3,
    fails=1.5,
    is_floor=True,
)
NUSSELT_AGREEMENT = Limit(
    "Nusselt numbers",
    "between those from the flux and from the dissipation",
    "Raise domain.cells, or average for longer.",
    passes=0.05,
    fails=0.15,
    is_fraction=True,
)
OVERSHOOT = Limit(
    "Bounds",
    "of the range of its initial and boundary values lies beyond them",
    "Its fronts are not resolved. Raise domain.cells or its diffusivity.",
    passes=0.02,
    fails=0.2,
    is_fraction=True,
)
# An LES's scalar varies from cell to cell by design.
LES_NUSSELT_AGREEMENT = replace(NUSSELT_AGREEMENT, passes=0.15, fails=None)
LES_OVERSHOOT = replace(OVERSHOOT, passes=0.2, fails=None)

NOT_MEASURED = "the run has recorded no gradients. Let it finish, or run it again with this release"


def wall_units(run: Run) -> dict[str, float]:
    """The thinnest viscous length on the walls of each axis. An old channel's run has only that of its mean stress.

    So has a channel whose walls may oscillate: its eddies scale with the drag, and not with the walls' own stress.
    """
    viscosity, lengths = run.case["flow"]["viscosity"], dict[str, float]()
    for face in boundaries(run, "wall"):
        if stress := run.results.get(f"wall_stress_{face}"):
            lengths[face[0]] = min(viscosity / math.sqrt(stress), lengths.get(face[0], math.inf))
    if (not lengths or is_unsteady(run)) and (channel := Channel.of(run)):
        return {"z": channel.viscous_length}
    return lengths


def wall_spacings(run: Run) -> Iterator[tuple[float, str]]:
    lengths = wall_units(run)
    for axis, length in sorted(lengths.items()):
        widest = max(
            widths(run)[axis][0 if face == f"{axis}_low" else -1] for face in boundaries(run, "wall") if face[0] == axis
        )
        yield widest / length, f", in {axis}" if len(lengths) > 1 else ""


def wall_turbulence_checks(run: Run, stream: str) -> Iterator[Check]:
    lengths, is_les = wall_units(run), "les" in run.case
    length = min(lengths.values())
    spacings = [(LES_STREAMWISE if is_les else STREAMWISE, widths(run)[stream].max() / length, "")]
    for axis, cells in widths(run).items():
        if axis != stream and axis not in lengths:
            spacings.append((LES_SPANWISE if is_les else SPANWISE, cells.max() / length, ""))
        elif axis != stream and not is_les:
            spacings.append((AT_THE_CENTRE, cells.max() / length, f", in {axis}" if len(lengths) > 1 else ""))
    spacings += [(AT_THE_WALL, *spacing) for spacing in wall_spacings(run)]
    for limit, spacing, where in spacings:
        yield limit.judge(spacing, where)
    tightest, spacing, _ = max(spacings, key=lambda found: found[1] / found[0].passes)
    meaning = f"wall units in the {tightest.name.lower()}, times the root of the Schmidt number"
    if not is_les:
        yield from batchelor_checks(run, replace(tightest, name=BATCHELOR.name, meaning=meaning), spacing)


def batchelor_checks(run: Run, limit: Limit, for_velocity: float) -> Iterator[Check]:
    """Checks each scalar whose smallest scales are finer than the velocity's, by the root of the Schmidt number."""
    viscosity = run.case["flow"]["viscosity"]
    for name, scalar in scalars(run).items():
        if scalar["diffusivity"] == 0:
            yield limit.skip("without diffusivity, there is no smallest scale", f" of {name}")
        elif scalar["diffusivity"] < viscosity:
            yield limit.judge(for_velocity * math.sqrt(viscosity / scalar["diffusivity"]), f" of {name}")


def decay_check(run: Run) -> Check:
    """Checks an undriven flow's grid at the history's peak dissipation, which the profiles may have missed."""
    if len(run.history["time"]) < 2:
        return DECAY.skip("the history has too few rows")
    peak = max(dissipation(run).max(), 0)
    # A two-dimensional flow still has up to three cells along its idle axis.
    widest = max((cells.max() for cells in widths(run).values() if len(cells) > 3), default=0)
    return DECAY.judge(widest * (peak / run.case["flow"]["viscosity"] ** 3) ** 0.25)


def direct_checks(scales: Scales) -> Iterator[Check]:
    """Checks a DNS that is not wall turbulence. A rectilinear flow forms no small scales, and need only be smooth."""
    run = scales.run
    if not scales.is_at_rest:
        yield SMOOTHNESS.judge(scales.velocity_roughness)
    if run.case["flow"]["viscosity"] == 0 or (scales.is_rectilinear and (is_driven(run) or boundaries(run, "wall"))):
        return
    yield from (AT_ANY_WALL.judge(*spacing) for spacing in wall_spacings(run))
    smallest = KOLMOGOROV.judge(scales.spacing_over_kolmogorov) if is_driven(run) else decay_check(run)
    yield smallest
    if smallest.value is not None:
        limit = BATCHELOR if is_driven(run) else replace(DECAY, name=BATCHELOR.name, meaning=BATCHELOR.meaning)
        yield from batchelor_checks(run, limit, smallest.value)


def outer_eddies_check(run: Run) -> Check:
    size = dict(zip("xyz", run.case["domain"]["size"], strict=True))
    walls = [face[0] for face in boundaries(run, "wall")]
    half_height = min(size[axis] / walls.count(axis) for axis in walls)
    return OUTER_EDDIES.judge(half_height / max(cells.max() for cells in widths(run).values() if len(cells) > 1))


def velocity_checks(run: Run) -> Iterator[Check]:
    scales, channel = Scales.of(run), Channel.of(run)
    stream = scales.turbulent_stream if scales else None
    if channel and channel.is_turbulent:
        stream = stream or "x"
    if models_walls(run) and boundaries(run, "wall"):
        yield outer_eddies_check(run)
    elif stream and wall_units(run):
        yield from wall_turbulence_checks(run, stream)
    elif not scales:
        is_free = not is_driven(run) and not boundaries(run, "wall") and "les" not in run.case
        yield decay_check(run) if is_free and run.case["flow"]["viscosity"] > 0 else DECAY.skip(NOT_MEASURED)
    elif "les" in run.case:
        yield from (AT_ANY_WALL.judge(*spacing) for spacing in wall_spacings(run))
    else:
        yield from direct_checks(scales)
    if "les" in run.case and not stream:  # Along walls, the mean shear would count as subgrid eddies.
        yield SUBGRID_ENERGY.judge(scales.subgrid_energy_share) if scales else SUBGRID_ENERGY.skip(NOT_MEASURED)


def nusselt_checks(run: Run, name: str, is_steady: bool) -> Iterator[Check]:
    nusselt, across, where = run.results.get(f"{name}_nusselt"), nusselt_axis(run, name), f" of {name}"
    if nusselt is None or across is None:
        return
    faces = grid_faces(run)[f"{across[0]}_faces"]
    if nusselt > 1.01:  # Conduction has no layers.
        depths = (faces, faces[-1] - faces[::-1])
        yield THERMAL_LAYER.judge(
            min(np.interp(faces[-1] / (2 * nusselt), depth, np.arange(len(faces))) for depth in depths), where
        )

    others = [run.results.get(f"{name}_nusselt_from_{kind}_dissipation") for kind in ("scalar", "kinetic")]
    if gaps := [abs(other / nusselt - 1) for other in others if other is not None and nusselt]:
        limit = LES_NUSSELT_AGREEMENT if "les" in run.case else NUSSELT_AGREEMENT
        yield limit.judge(max(gaps), where) if is_steady else limit.skip("it needs a steady flow, or averages", where)


def transport_checks(run: Run, name: str, is_steady: bool) -> Iterator[Check]:
    """The checks of a scalar that need none of its gradients."""
    yield from nusselt_checks(run, name, is_steady)
    if f"{name}_overshoot" in run.results:
        yield (LES_OVERSHOOT if "les" in run.case else OVERSHOOT).judge(run.results[f"{name}_overshoot"], f" of {name}")


def scalar_checks(run: Run, is_steady: bool) -> Iterator[Check]:
    scales, is_les = Scales.of(run), "les" in run.case
    for name in scalars(run):
        where = f" of {name}"
        if not scales:
            yield DECAY.skip(NOT_MEASURED, where)
        elif not is_les:
            yield SMOOTHNESS.judge(scales.roughness_of(name), where)
        yield from transport_checks(run, name, is_steady)


def resolution_checks(run: Run, is_steady: bool) -> Iterator[Check]:
    """Checks the grid. `is_steady` says that the results are averages, or of a flow that has settled."""
    try:
        yield from velocity_checks(run)
        yield from scalar_checks(run, is_steady)
    except ToolError:
        yield DECAY.skip("the run has not recorded its grid, and no a2solve could work it out")
