"""Whether the grid resolves the solids and the flow beside them, where the solver measures no gradients."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from a2tools.report.checks import Check, Grade, Limit
from a2tools.report.domain import boundaries, has_come_to_rest, models_walls, scalars, solids, widths
from a2tools.report.precision import round_off
from a2tools.report.resolution import (
    AT_ANY_WALL,
    LES_STREAMWISE,
    SMOOTHNESS,
    STREAMWISE,
    outer_eddies_check,
    transport_checks,
)
from a2tools.report.slices import COMPONENTS, cut_normals, newest_field, read_cut
from a2tools.report.solids.regime import is_rectilinear, is_turbulent_pipe
from a2tools.report.solids.sizes import (
    cells_across,
    cells_across_passages,
    is_body,
    layer_lengths,
    layer_thickness,
    wetted_solids,
)
from a2tools.run import Run
from a2tools.solver import ToolError

REFINE = "Raise domain.cells, or gather them at the solid with domain.faces."

# The errors are of second order. A sphere at Re = 100 is 2% high in drag with 18 cells across, and 1.6 in its layer.
CELLS_ACROSS = Limit("Cells across", "cells", REFINE, passes=16, fails=8, is_floor=True)
PASSAGES = replace(CELLS_ACROSS, name="Cells between solids", meaning="cells in the hydraulic diameter")
LAYER = Limit("Boundary layer", "cells in its laminar thickness", REFINE, passes=1.5, fails=0.75, is_floor=True)
AT_THE_SURFACE = Limit("Spacing at the surface", "wall units", REFINE, passes=2.5, fails=5)
THIN_SHARE = Limit(
    "Thin parts",
    "of its surface has less than a cell behind it",
    "Fluid may pass through there. Refine the grid, or thicken the solid.",
    passes=0.05,
    fails=0.3,
    is_fraction=True,
)


def judge_worst(limit: Limit, values: dict[str, float], subject: str = "") -> Iterator[Check]:
    """One check for any number of solids: that of the worst, with a count of those that do not pass."""
    if not values:
        return
    name = (min if limit.is_floor else max)(values, key=values.__getitem__)
    check = limit.judge(values[name], f"{subject}: {name}")
    if len(values) > 1:
        beyond = sum(limit.judge(value).grade != Grade.PASS for value in values.values())
        count = f", of which {beyond:,} {'does' if beyond == 1 else 'do'} not pass" if beyond else ""
        check = replace(check, found=f"{check.found}, on the worst of {len(values):,} solids{count}")
    yield check


def shape_checks(run: Run) -> Iterator[Check]:
    geometry, wetted = run.geometry, wetted_solids(run.geometry)
    bodies = [solid for solid in wetted if is_body(geometry, solid)]
    yield from judge_worst(CELLS_ACROSS, {body.name: cells_across(geometry, body) for body in bodies})
    yield PASSAGES.judge(cells_across_passages(geometry))
    yield from judge_worst(THIN_SHARE, {solid.name: solid.thin_share for solid in wetted})


def is_insulated(solid: dict[str, Any], scalar: str) -> bool:
    return bool(solid.get("scalar", {}).get(scalar, {"flux": "0"}) == {"flux": "0"})


def surface_checks(run: Run) -> Iterator[Check]:
    """Checks the spacing along each solid's normal against the lengths that its mean stress sets."""
    viscosity, lengths, tables = run.case["flow"]["viscosity"], layer_lengths(run.geometry), solids(run)
    in_wall_units, in_layer = {}, {}
    for solid in wetted_solids(run.geometry):
        if (stress := run.results.get(f"{solid.name}_wall_stress", 0)) > 0:
            in_wall_units[solid.name] = solid.spacing * math.sqrt(stress) / viscosity
            in_layer[solid.name] = layer_thickness(lengths[solid.name], stress, viscosity) / solid.spacing
    yield from judge_worst(AT_THE_SURFACE, in_wall_units)
    if not is_turbulent_pipe(run):
        yield from judge_worst(LAYER, in_layer)
    for name, scalar in scalars(run).items():
        thinning = math.cbrt(scalar["diffusivity"] / viscosity)
        cells = {solid: each * thinning for solid, each in in_layer.items() if not is_insulated(tables[solid], name)}
        yield from judge_worst(LAYER, cells if thinning < 1 else {}, f" of {name}")


def wall_checks(run: Run) -> Iterator[Check]:
    """Checks the spacing at the domain's own walls. One that solids cover has no stress."""
    if models_walls(run) and boundaries(run, "wall"):
        yield outer_eddies_check(run)
        return
    viscosity = run.case["flow"]["viscosity"]
    spacings = [
        widths(run)[face[0]][0 if face.endswith("low") else -1] * math.sqrt(stress) / viscosity
        for face in boundaries(run, "wall")
        if (stress := run.results.get(f"wall_stress_{face}", 0)) > 0
    ]
    if spacings:
        yield AT_ANY_WALL.judge(max(spacings))


def roughness(run: Run, names: tuple[str, ...]) -> float:
    """The rms difference between neighbouring cells of fluid over the rms variation, on the worst axis of the cuts."""
    state, squared_steps, variance, mean_square = newest_field(run), dict[str, list[float]](), 0.0, 0.0
    normals = cut_normals(run)
    for normal in normals:
        planes = [read_cut(run, state, normal, name, is_whole=True) for name in names]
        if not (is_fluid := planes[0].is_fluid).any():
            continue
        values = np.array([plane.values for plane in planes])
        variance += values[:, is_fluid].var(axis=1).sum() / len(normals)
        mean_square += (values[:, is_fluid] ** 2).mean(axis=1).sum() / len(normals)
        for axis, steps, is_pair in (
            (planes[0].up, np.diff(values, axis=1), is_fluid[1:] & is_fluid[:-1]),
            (planes[0].across, np.diff(values, axis=2), is_fluid[:, 1:] & is_fluid[:, :-1]),
        ):
            if is_pair.any():
                squared_steps.setdefault(axis, []).append((steps[:, is_pair] ** 2).mean(axis=1).sum())
    variance = max(variance, round_off(run, double=1e-12, single=1e-8) * mean_square)
    worst = max((float(np.mean(squares)) for squares in squared_steps.values()), default=0)
    return math.sqrt(worst / variance) if variance else 0


def smoothness_checks(run: Run) -> Iterator[Check]:
    fields = {} if has_come_to_rest(run) else {"": COMPONENTS}
    for where, names in (fields | {f" of {name}": (name,) for name in scalars(run)}).items():
        try:
            yield SMOOTHNESS.judge(roughness(run, names), where)
        except ToolError as error:
            yield SMOOTHNESS.skip(str(error), where)


def solid_resolution_checks(run: Run, is_steady: bool) -> Iterator[Check]:
    """Checks the grid of a run with solids. `is_steady` is as for `resolution_checks`."""
    if not run.geometry.solids:
        yield CELLS_ACROSS.skip("the run has no geometry.json")
        return
    if wetted_solids(run.geometry):
        yield from shape_checks(run)
    if "fluid_volume" not in run.results:
        yield AT_THE_SURFACE.skip("the stresses are written when the run finishes or stops")
    elif wetted_solids(run.geometry) and not is_rectilinear(run):
        yield from surface_checks(run)
        yield from wall_checks(run)
    if is_turbulent_pipe(run) and "friction_velocity" in run.results:
        spacing = widths(run)["x"].max() * run.results["friction_velocity"] / run.case["flow"]["viscosity"]
        yield (LES_STREAMWISE if "les" in run.case else STREAMWISE).judge(spacing)
    if "les" not in run.case:
        yield from smoothness_checks(run)
    for name in scalars(run):
        yield from transport_checks(run, name, is_steady)
