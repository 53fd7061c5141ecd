"""Reads planes of a flow's newest field, and nothing else of it."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from a2tools.report.channel import Channel
from a2tools.report.domain import centres, scalars, section_axis, section_planes
from a2tools.report.precision import round_off
from a2tools.report.solids.views import Span, near_field, whole_sections
from a2tools.run import Column, Run
from a2tools.solver import ToolError
from a2tools.state import State

MOST_POINTS = 1024
STREAK_HEIGHT_PLUS = 15
AXES = "zyx"
COMPONENTS = ("u", "v", "w")


@dataclass(frozen=True)
class Slice:
    """`values` has a row for each of `row_centres`, and a column for each of `column_centres`.

    So has `solid`, the cells' solid fraction. `window` is the part to draw, along the columns' axis and the rows'.
    """

    title: str
    values: NDArray[np.float64]
    row_centres: Column
    column_centres: Column
    across: str
    up: str
    width: float
    height: float
    solid: NDArray[np.float64] | None = None
    window: tuple[Span, Span] | None = None

    @property
    def is_fluid(self) -> NDArray[np.bool_]:
        return np.ones(self.values.shape, bool) if self.solid is None else self.solid < 0.5

    @property
    def spans(self) -> tuple[Span, Span]:
        return self.window or ((0, self.width), (0, self.height))


def label_of(name: str) -> str:
    return f"Velocity {name}" if name in COMPONENTS else f"Scalar {name}"


def without_idle(run: Run, components: list[Slice]) -> list[Slice]:
    """Leaves out the components of velocity that are only round-off."""
    least = round_off(run, double=1e-10, single=1e-6) * max(abs(plane.values).max() for plane in components)
    return [plane for plane in components if abs(plane.values).max() > least] or components[:1]


def newest_field(run: Run) -> State:
    states = []
    with suppress(ToolError):
        states.append(run.state)
    with suppress(ToolError):
        states.append(run.snapshot())
    if not states:
        raise ToolError("the run has neither a complete checkpoint nor a readable snapshot")
    return max(states, key=lambda state: state.step)


def read_slice(state: State, normal: str, index: int, where: str, name: str = "u", is_whole: bool = False) -> Slice:
    """A plane of a field. Unless it `is_whole`, it is thinned to what a picture can show."""
    faces = {axis: state.coordinates[f"{axis}_faces"] for axis in AXES}
    strides = {axis: 1 if is_whole else math.ceil((len(faces[axis]) - 1) / MOST_POINTS) for axis in AXES}
    thinned = {axis: slice(None, None, stride) for axis, stride in strides.items()}
    key = tuple(index if axis == normal else thinned[axis] for axis in AXES)
    values = state[name][key] if name in state else state["velocity"][(*key, COMPONENTS.index(name))]
    solid = state["solid"][key].astype(float) if "solid" in state else None
    up, across = (axis for axis in AXES if axis != normal)
    rows, columns = (centres(faces[axis])[thinned[axis]] for axis in (up, across))
    title = f"{label_of(name)} at {where}, t = {state.time:.4g}"
    return Slice(title, values.astype(float), rows, columns, across, up, faces[across][-1], faces[up][-1], solid)


def cut_normals(run: Run) -> list[str]:
    return [view.normal for view in whole_sections(run.geometry)]


def read_cut(run: Run, state: State, normal: str, name: str, is_whole: bool = False) -> Slice:
    """A field in the plane of one of the geometry's cuts, which has the solid fractions that checkpoints lack."""
    geometry, cut = run.geometry, run.geometry.cuts[normal]
    index = int(geometry.cells_at(normal, cut.position))
    plane = read_slice(state, normal, index, f"{normal} = {cut.position:.3g}", name, is_whole)
    if plane.solid is not None:
        return plane
    rows, columns = (
        geometry.cells_at(plane.up, plane.row_centres),
        geometry.cells_at(plane.across, plane.column_centres),
    )
    return replace(plane, solid=cut.solid_fraction(rows, columns))


def slices_through_solids(run: Run, state: State) -> list[Slice]:
    """All of a two-dimensional flow, or u in each cut and the scalars in the first; then the first's near field."""
    views = whole_sections(run.geometry)
    names = COMPONENTS if len(views) == 1 else ("u",)
    first = without_idle(run, [read_cut(run, state, views[0].normal, name) for name in names])
    first += [read_cut(run, state, views[0].normal, name) for name in scalars(run)]
    planes = first + [read_cut(run, state, view.normal, "u") for view in views[1:]]
    if near := near_field(views[0]):
        planes += [replace(plane, title=f"{plane.title}, close up", window=near.spans) for plane in first]
    return [plane for plane in planes if plane.is_fluid.any()]


def field_slices(run: Run) -> list[Slice]:
    """All of a two-dimensional flow. Of any other, u in two planes and the scalars in one."""
    state = newest_field(run)
    if "solid" in run.case and run.geometry.cuts:
        return slices_through_solids(run, state)
    points = {axis: centres(state.coordinates[f"{axis}_faces"]) for axis in "yxz"}

    def through_the_middle(normal: str, names: Iterable[str]) -> list[Slice]:
        faces = state.coordinates[f"{normal}_faces"]
        middle = int(np.searchsorted(faces, faces[-1] / 2 * (1 + 1e-9))) - 1
        return [read_slice(state, normal, middle, f"{normal} = {points[normal][middle]:.3g}", name) for name in names]

    for normal, along in points.items():
        if len(along) == 1:
            return without_idle(run, through_the_middle(normal, COMPONENTS)) + through_the_middle(normal, scalars(run))
    channel = Channel.of(run)
    if channel and channel.is_turbulent:
        z_plus = points["z"] / channel.viscous_length
        plane = int(abs(z_plus - STREAK_HEIGHT_PLUS).argmin())
        from_above = [read_slice(state, "z", plane, f"z⁺ = {z_plus[plane]:.0f}")]
    else:
        from_above = through_the_middle("z", ["u"])
    return through_the_middle("y", ["u"]) + from_above + through_the_middle("y", scalars(run))


def solid_in_sections(run: Run, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """The sections' mask. Where solids vary along the averaged axis, a line with any fluid has a mean to show."""
    cut = run.geometry.cuts.get("y" if section_axis(run) == "x" else "x")
    is_extruded = cut and np.allclose(cut.solid_fraction(*map(np.arange, shares.shape)), shares, atol=0.02)
    return shares if is_extruded else (shares == 1).astype(float)


def section_slices(run: Run) -> list[Slice]:
    """The mean sections as pictures; none if they would only repeat the field of a two-dimensional flow."""
    domain, across = run.case["domain"], section_axis(run)
    if not run.sections or (domain["cells"]["yx".index(across)] == 1 and not run.results.get("samples")):
        return []
    planes, width = section_planes(run), domain["size"]["xy".index(across)]

    solid = solid_in_sections(run, planes["solid"]) if "solid" in planes else None

    def picture(title: str, values: NDArray[np.float64]) -> Slice:
        rows, columns = planes["z"][:, 0], planes[across][0]
        return Slice(title, values, rows, columns, across, "z", width, domain["size"][2], solid)

    return [
        *without_idle(run, [picture(f"Mean velocity {name}", planes[name]) for name in COMPONENTS]),
        picture("Kinetic energy of the fluctuations", (planes["uu"] + planes["vv"] + planes["ww"]) / 2),
        *(picture(f"Mean of {name}", planes[name]) for name in scalars(run)),
    ]
