"""What any flow's case says of its grid, its faces and what drives it, and the scales that follow."""

import math
import re
from itertools import accumulate
from typing import Any

import numpy as np

from a2tools.report.text import counted
from a2tools.run import Column, Run, Table


def centres(faces: Column) -> Column:
    return (faces[1:] + faces[:-1]) / 2


def grid_faces(run: Run) -> Table:
    """`x_faces`, `y_faces` and `z_faces`. An older run may hold them only in its profiles or its checkpoints."""
    if run.derived:
        return run.derived
    if not run.profiles:
        return run.state.coordinates
    (length, span, _), (nx, ny, _) = run.case["domain"]["size"], run.case["domain"]["cells"]
    z_faces = accumulate(run.profiles["z"], lambda low_face, centre: 2 * centre - low_face, initial=0.0)
    return {
        "x_faces": np.linspace(0, length, nx + 1),
        "y_faces": np.linspace(0, span, ny + 1),
        "z_faces": np.fromiter(z_faces, float),
    }


def widths(run: Run) -> dict[str, Column]:
    """The cells' widths along each axis."""
    faces = grid_faces(run)
    return {axis: np.diff(faces[f"{axis}_faces"]) for axis in "xyz"}


def boundaries(run: Run, *types: str) -> dict[str, dict[str, Any]]:
    """The faces of these types, by name. The case as run has a table for each face that is not periodic."""
    faces = run.case["boundary"].items()
    return {name: face for name, face in faces if isinstance(face, dict) and face["type"] in types}


def bounded_axes(run: Run) -> set[str]:
    return {name[0] for name in boundaries(run, "wall", "free-slip", "inflow", "outflow", "far-field")}


def is_layered(run: Run) -> bool:
    """Whether means over x and y describe the flow."""
    return bounded_axes(run) <= {"z"}


def scalars(run: Run) -> dict[str, dict[str, Any]]:
    return dict(run.case.get("scalar", {}))


def solids(run: Run) -> dict[str, dict[str, Any]]:
    """Each solid's table in the case, by name."""
    return {table["name"]: table for table in run.case.get("solid", [])}


def is_pipe(run: Run) -> bool:
    return "solid" in run.case and run.geometry.pipe is not None


def condition_on(run: Run, scalar: str, face: str) -> tuple[str, str]:
    """A scalar's condition on a face that takes one: "value" (Dirichlet) or "flux" (Neumann), and its expression."""
    table = scalars(run)[scalar]
    usual = {"value" if face in boundaries(run, "inflow") else "flux": "0"}
    ((kind, expression),) = table.get(face, table.get(face[0], usual)).items()
    return kind, str(expression)


def nusselt_axis(run: Run, scalar: str) -> tuple[str, str, str] | None:
    """The axis of a scalar's Nusselt number, and the expressions of its values on the low and the high face."""
    closed = boundaries(run, "wall", "free-slip")
    for axis in "xyz":
        faces = (f"{axis}_low", f"{axis}_high")
        low, high = (str(scalars(run)[scalar].get(face, {}).get("value", "")) for face in faces)
        if (
            closed.keys() >= set(faces)
            and low
            and high
            and low != high
            and not re.search(r"\b[xyzt]\b", f"{low} {high}")
        ):
            return axis, low, high
    return None


def scalar_labels(run: Run) -> dict[str, str]:
    """Labels for the results and history columns that the scalars may have."""
    kinds = {
        "nusselt": "Nusselt number",
        "mean": "Mean",
        "bulk": "Bulk value",
        "friction_temperature": "Friction temperature",
    }
    return {f"{name}_{kind}": f"{label} of {name}" for name in scalars(run) for kind, label in kinds.items()}


def is_buoyant(run: Run, along: str = "xyz") -> bool:
    return any(scalar["buoyancy"]["xyz".index(axis)] for scalar in scalars(run).values() for axis in along)


def has_altered_regime(run: Run) -> bool:
    """Whether solids, or a term such as rotation, void the classical results for channels and convecting layers."""
    return "alters_regime" in run.derived


def is_unsteady(run: Run) -> bool:
    """Whether the case gives anything that changes in time, so that its flow need never settle."""
    return "is_unsteady" in run.derived


def models_walls(run: Run) -> bool:
    return bool(run.case.get("les", {}).get("wall_model", "none") != "none")


def is_forced(run: Run, along: str = "xyz") -> bool:
    """Whether a force, a moving surface or an inflow drives the flow along these axes."""
    return "forcing" in run.case or has_other_drive(run, along)


def has_other_drive(run: Run, along: str = "xyz") -> bool:
    """`is_forced`, by anything but isotropic forcing. An expression is never zero."""
    flow, faces = run.case["flow"], boundaries(run, "wall", "inflow").values()
    # A held flow rate does work only against something: a wall, a solid, an inflow or the Coriolis force.
    has_flow_rate = "bulk_velocity" in flow and "x" in along and (bool(faces) or has_altered_regime(run))
    vectors = [flow["body_force"], *(face.get("velocity", [1, 1, 1]) for face in faces)]  # A precursor has none.
    vectors += [solid["velocity"] for solid in run.case.get("solid", [])]
    return has_flow_rate or any(vector["xyz".index(axis)] for vector in vectors for axis in along)


def is_driven(run: Run) -> bool:
    return is_forced(run) or is_buoyant(run)


def kind_of_flow(run: Run) -> str:
    if is_pipe(run):
        kind = "Pipe flow"
    elif boundaries(run, "inflow"):
        kind = "Flow with an inflow"
    elif "forcing" in run.case:
        kind = "Forced isotropic turbulence"
    elif not boundaries(run, "wall"):
        kind = "Flow between free-slip faces" if bounded_axes(run) else "Periodic flow"
    else:
        kind = "Convection between walls" if is_buoyant(run) else "Flow between walls"
    if solids(run) and not is_pipe(run):
        kind += f", past {counted(len(solids(run)), 'solid')}"
    return kind + (", wall-modelled LES" if models_walls(run) else ", LES" if "les" in run.case else "")


def section_axis(run: Run) -> str:
    """The one of x and y that the sections keep."""
    return "x" if "x" in run.sections else "y"


def section_planes(run: Run) -> Table:
    """Each column of the sections, with a row for each z."""
    return {name: column.reshape(run.case["domain"]["cells"][2], -1) for name, column in run.sections.items()}


def with_gaps(run: Run, profiles: Table) -> Table:
    """The profiles with NaN in the planes that they leave out for having no fluid, so that no curve crosses those."""
    if "solid" not in profiles or not run.derived:
        return profiles
    faces = run.derived["z_faces"]
    filled = {name: np.full(len(faces) - 1, np.nan) for name in profiles}
    for name, column in profiles.items():
        filled[name][np.searchsorted(faces, profiles["z"]) - 1] = column
    return filled | {"z": centres(faces)}


def lines_along_z(run: Run) -> Table:
    """The profiles of a layered flow. Of any other, the line through the middle of its sections."""
    if is_layered(run):
        return with_gaps(run, run.profiles)
    planes, axis = section_planes(run), section_axis(run)
    middle = run.case["domain"]["size"]["xy".index(axis)] / 2
    line = {
        name: np.array([np.interp(middle, planes[axis][0], row) for row in plane]) for name, plane in planes.items()
    }
    if "solid" not in line:
        return line
    # A cell with no fluid holds zeros, which would spoil a value taken from beside it.
    is_spoilt = np.array([np.interp(middle, planes[axis][0], row == 1) > 0 for row in planes["solid"]])
    masked = {name: column if name == "z" else np.where(is_spoilt, np.nan, column) for name, column in line.items()}
    return {} if is_spoilt.all() else masked


def rms_speed(run: Run) -> float:
    """The largest in the history."""
    return float(np.sqrt(2 * run.history["kinetic_energy"].max())) if run.history else 0.0


def is_at_rest(run: Run) -> bool:
    """Whether the velocity at the last step is only round-off, as when the pressure balances a force."""
    energy, time = run.history["kinetic_energy"], max(run.history["time"][-1], run.history["dt"][-1])
    if run.precisions[-1][1] == "single" and math.sqrt(2 * energy[-1]) <= run.derived.get("rest_speed", [0])[0]:
        return True
    has_gone_nowhere = math.sqrt(2 * energy[-1]) * time < 1e-9 * min(run.case["domain"]["size"])
    return bool(has_gone_nowhere or energy[-1] <= 1e-20 * energy.max())


def has_come_to_rest(run: Run) -> bool:
    """Whether the flow is at rest, or a disturbance that only buoyancy could feed has all but died away."""
    if is_at_rest(run):
        return True
    energy = run.history["kinetic_energy"]
    travel = math.sqrt(2 * energy[-1]) * run.history["time"][-1] / min(run.case["domain"]["size"])
    if "solid" in run.case and travel < 1e-6 and energy[-1] < 0.1 * energy.max():
        return True  # A force that the pressure balances stirs the fluid beside solids, in the first steps.
    diffusivity = min([run.case["flow"]["viscosity"], *(scalar["diffusivity"] for scalar in scalars(run).values())])
    is_slow = math.sqrt(2 * energy[-1]) * min(run.case["domain"]["size"]) < 1e-3 * diffusivity
    return bool(not is_forced(run) and is_slow and energy[-1] < 1e-2 * energy.max())


def dissipation(run: Run) -> Column:
    """-dE/dt for each row of the history, which is the dissipation if nothing drives the flow."""
    return -np.gradient(run.history["kinetic_energy"], run.history["time"])
