"""The regime of a flow past solids: whether it forms boundary layers, and whether a pipe is turbulent."""

import math

import numpy as np

from a2tools.report.domain import has_come_to_rest, is_pipe
from a2tools.run import Run

# A pipe at Re = 5300 has ten times this share of its kinetic energy across the stream.
LEAST_TURBULENT_SHARE = 5e-4


def cross_stream_share(run: Run) -> float:
    """The share of the kinetic energy that is not in the velocity's strongest component. NaN without profiles."""
    profiles, geometry = run.profiles, run.geometry
    if not profiles:
        return math.nan
    fluid = (1 - profiles["solid"]) * np.diff(geometry.faces["z"])[geometry.cells_at("z", profiles["z"])]
    least, middle, most = sorted(float((profiles[name] ** 2 + profiles[2 * name]) @ fluid) for name in "uvw")
    return (least + middle) / (least + middle + most) if most else 0


def is_rectilinear(run: Run) -> bool:
    """Whether advection does nothing: in a laminar pipe, duct or channel, or at rest."""
    return has_come_to_rest(run) or cross_stream_share(run) < (LEAST_TURBULENT_SHARE if is_pipe(run) else 1e-8)


def is_turbulent_pipe(run: Run) -> bool:
    """Whether a pipe's flow fluctuates across its axis. Steady swirl or convection has no variance along x."""
    if not is_pipe(run) or run.geometry.cells("x") == 1 or not cross_stream_share(run) >= LEAST_TURBULENT_SHARE:
        return False
    radial = run.radial
    return not radial or bool(radial["u_r_variance"].max() > LEAST_TURBULENT_SHARE * (radial["u"] ** 2).mean())
