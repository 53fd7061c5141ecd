"""Reads planes of a flow's newest field, and nothing else of it."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from a2tools.report.channel import Channel
from a2tools.run import Column, Run
from a2tools.solver import ToolError
from a2tools.state import State

MOST_POINTS = 1024
STREAK_HEIGHT_PLUS = 15
AXES = "zyx"


@dataclass(frozen=True)
class Slice:
    """`values` has a row for each of `row_centres`, and evenly spaced columns."""

    title: str
    values: NDArray[np.float64]
    row_centres: Column
    across: str
    up: str
    width: float
    height: float


def newest_field(run: Run) -> State:
    states = []
    with suppress(ToolError):
        states.append(run.state)
    with suppress(ToolError):
        states.append(run.snapshot())
    if not states:
        raise ToolError("the run has neither a complete checkpoint nor a readable snapshot")
    return max(states, key=lambda state: state.step)


def read_slice(state: State, normal: str, index: int, where: str) -> Slice:
    faces = {axis: state.coordinates[f"{axis}_faces"] for axis in AXES}
    thinned = {axis: slice(None, None, math.ceil((len(faces[axis]) - 1) / MOST_POINTS)) for axis in AXES}
    key = tuple(index if axis == normal else thinned[axis] for axis in AXES)
    values = state["u"][key] if "u" in state else state["velocity"][(*key, 0)]
    up, across = (axis for axis in AXES if axis != normal)
    rows = centres(faces[up])[thinned[up]]
    title = f"Velocity u at {where}, t = {state.time:.4g}"
    return Slice(title, values.astype(float), rows, across, up, faces[across][-1], faces[up][-1])


def centres(faces: Column) -> Column:
    return (faces[1:] + faces[:-1]) / 2


def field_slices(run: Run) -> list[Slice]:
    state = newest_field(run)
    x, y, z = (centres(state.coordinates[f"{axis}_faces"]) for axis in "xyz")
    if len(x) == 1 and len(y) > 1:
        return [read_slice(state, "x", 0, f"x = {x[0]:.3g}")]
    slices = [read_slice(state, "y", len(y) // 2, f"y = {y[len(y) // 2]:.3g}")]
    channel = Channel.of(run)
    if channel and channel.is_turbulent and len(y) > 1:
        z_plus = z / channel.viscous_length
        plane = int(abs(z_plus - STREAK_HEIGHT_PLUS).argmin())
        slices.append(read_slice(state, "z", plane, f"z⁺ = {z_plus[plane]:.0f}"))
    elif len(y) > 1:
        slices.append(read_slice(state, "z", len(z) // 2, f"z = {z[len(z) // 2]:.3g}"))
    return slices
