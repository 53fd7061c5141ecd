"""Flows in and around immersed solids."""

from collections.abc import Iterator

import numpy as np

from a2tools.report.domain import section_planes
from tests.harness.meshes import write_unit_sphere
from tests.validation.figures import Figure
from tests.validation.flow.bench import Array, Bench, centres

CYLINDER_PRESSURE = "cylinder/li_et_al_2016_cylinder2dRe40_cp.csv"
PIPE_PROFILE = "pipe/180_Re_1.dat"
CELLS = (24, 32, 48, 64, 96, 128)


def between(case: str, quantity: str, found: float, low: float, high: float) -> Figure:
    return Figure(case, quantity, [found], (low + high) / 2, (high - low) / (low + high))


def orders(case: str, errors: list[Array]) -> Iterator[Figure]:
    norms = {"rms": [np.mean(error**2) ** 0.5 for error in errors], "largest": [abs(error).max() for error in errors]}
    for name, sizes in norms.items():
        order = -np.polyfit(np.log(CELLS), np.log(sizes), 1)[0]
        yield Figure(case, f"Order of the velocity's {name} error, {CELLS[0]} to {CELLS[-1]} cells", [order], 2, 0.1)


def laminar_pipe(bench: Bench) -> Iterator[Figure]:
    errors = []
    for cells in CELLS:
        near_its_end = {"initial.u": "1 - (y - 1.113)^2 - (z - 1.087)^2", "time.end": 12}
        state = bench.export(bench.run("laminar-pipe", {"domain.cells": [1, cells, cells]} | near_its_end, str(cells)))
        y, z = np.meshgrid(centres(state["y_faces"]) - 1.113, centres(state["z_faces"]) - 1.087)
        exact = 1 - y**2 - z**2
        errors.append((state["u"][..., 0] - exact)[exact > 0])
    yield from orders("Laminar pipe", errors)


def turning_cylinders(bench: Bench) -> Iterator[Figure]:
    errors, torques = [], []
    for cells in CELLS:
        run = bench.run("turning-cylinders", {"domain.cells": [cells, 1, cells]}, str(cells))
        state = bench.export(run)
        x, z = np.meshgrid(state["x_faces"][:-1] - 1.113, centres(state["z_faces"]) - 1.087)
        radius = np.hypot(x, z)
        errors.append((state["u"][:, 0] - z * (1 - radius**-2) / 3)[(radius > 0.5) & (radius < 1)])
        torques.append(run.history["inner_torque_y"][-1])
    yield from orders("Turning cylinders", errors)
    yield Figure("Turning cylinders", "Torque on each of those grids", torques, 4 * np.pi * 0.025 / 3, 0.01)


def where_it_turns_forward(x: Array, u: Array) -> float:
    """The end of the longest stretch in which the flow goes backwards."""
    edges = np.flatnonzero(np.diff(u < 0, prepend=False, append=False)).reshape(-1, 2)
    end = edges[np.argmax(np.diff(edges)), 1]
    return float(np.interp(0, u[end - 1 : end + 1], x[end - 1 : end + 1]))


def pressure_on_cylinder(state: dict[str, Array], degrees: Array) -> Array:
    """From a quadratic that fits the 16 nearest cells in the fluid.

    It is relative to the stream abreast of the cylinder, since the drag raises the pressure upstream in a closed box.
    """
    x, z = np.meshgrid(centres(state["x_faces"]) - 30, centres(state["z_faces"]) - 35)
    pressure = state["p"][:, 0] - np.interp(0, x[0], state["p"][0, 0])
    in_fluid = np.hypot(x, z) > 0.5
    values = []
    for angle in np.radians(degrees):
        dx, dz = x[in_fluid] + np.cos(angle) / 2, z[in_fluid] - np.sin(angle) / 2
        near = np.argsort(np.hypot(dx, dz))[:16]
        powers = np.column_stack([dx[near] ** a * dz[near] ** b for a in range(3) for b in range(3 - a)])
        values.append(np.linalg.lstsq(powers, pressure[in_fluid][near], rcond=None)[0][0])
    return np.array(values)


def cylinder_40(bench: Bench) -> Iterator[Figure]:
    assert bench.references is not None
    case, run = "Cylinder, Re 40", bench.run("cylinder-40")
    state = bench.export(run)
    yield between(case, "Drag coefficient", 2 * run.history["cylinder_force_x"][-1], 1.50, 1.56)
    on_axis = state["u"][len(state["u"]) // 2, 0]
    yield between(case, "Length of the wake", where_it_turns_forward(state["x_faces"][:-1], on_axis) - 30.5, 2.13, 2.35)
    degrees, coefficients = np.loadtxt(bench.references / CYLINDER_PRESSURE, delimiter=",").T
    gaps = 2 * pressure_on_cylinder(state, degrees) - coefficients
    yield Figure(case, "Largest gap from Li's pressure coefficient, which spans 2.1", [abs(gaps).max()], allowed=0.04)


def cylinder_100(bench: Bench) -> Iterator[Figure]:
    case, run = "Cylinder, Re 100", bench.run("cylinder-100")
    yield between(case, "Strouhal number", run.results["cylinder_strouhal"], 0.164, 0.167)
    yield Figure(case, "Mean drag coefficient", [2 * run.results["cylinder_force_x"]], 1.34, 0.02)
    yield Figure(case, "Amplitude of the lift coefficient", [8**0.5 * run.results["cylinder_force_z_rms"]])
    yield Figure(case, "Largest `leaked_flow`", [run.history["leaked_flow"].max()], allowed=1e-3)


def sphere(bench: Bench) -> Iterator[Figure]:
    bench.output.mkdir(parents=True, exist_ok=True)
    write_unit_sphere(mesh := bench.output.resolve() / "sphere.stl", 64)
    from_file = {"solid": [{"name": "sphere", "file": str(mesh), "scale": 0.5, "translate": [8, 8, 8]}]}
    runs = bench.run("sphere"), bench.run("sphere", from_file, "stl")
    drags = [8 / np.pi * run.history["sphere_force_x"][-1] for run in runs]
    yield Figure("Sphere, Re 100", "Drag coefficient, from an expression and from 16,128 triangles", drags, 1.087, 0.03)
    yield Figure("Sphere, Re 100", "The second, relative to the first", [drags[1] / drags[0] - 1], allowed=0.005)


def turbulent_pipe(bench: Bench) -> Iterator[Figure]:
    assert bench.references is not None
    case, run = "Turbulent pipe, Re 5300", bench.run("turbulent-pipe")
    yield Figure(case, "Re_tau", [run.results["re_tau"]], 181.05, 0.03)
    y_plus, u_plus = np.loadtxt(bench.references / PIPE_PROFILE, comments="%", usecols=(1, 2))[::-1].T
    gaps = run.radial["u_plus"] / np.interp(run.radial["y_plus"], y_plus, u_plus) - 1
    yield Figure(case, "Largest relative gap from El Khoury's mean velocity", [abs(gaps).max()], allowed=0.03)
    yield Figure(case, "Largest `leaked_flow`", [run.history["leaked_flow"].max()], allowed=1e-3)


def periodic_hill(bench: Bench) -> Iterator[Figure]:
    case, run = "Periodic hill, Re 700", bench.run("periodic-hill")
    mean = section_planes(run)
    on_floor = mean["solid"][0] == 0
    found = where_it_turns_forward(mean["x"][0, on_floor], mean["u"][0, on_floor])
    yield Figure(case, "Reattachment", [found], 5.24, 0.07)
    yield Figure(case, "Largest `leaked_flow`", [run.history["leaked_flow"].max()], allowed=1e-3)
