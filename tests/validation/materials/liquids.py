"""A Lennard-Jones liquid: its transport coefficients and surface tension against LAMMPS's, and two sheared flows."""

from collections.abc import Iterator

import numpy as np

from a2tools.run import read_table
from tests.harness.lammps import Array, run_lammps
from tests.validation.figures import Figure
from tests.validation.materials.bench import Bench, beside_peer, mean_and_error

BLOCKS = 20


def liquid(density: float, region: str, filled: str) -> str:
    return f"""lattice fcc {density}
region box block {region}
region filled block {filled}
create_box 1 box
create_atoms 1 region filled
mass 1 1
pair_style lj/cut 2.5
pair_modify shift yes
pair_coeff 1 1 1 1
neigh_modify every 1 delay 0
timestep 0.005
"""


TRANSPORT = f"""{liquid(0.8442, "0 5 0 5 0 5", "0 5 0 5 0 5")}
velocity all create 3 1
fix bath all nvt temp 3 0.722 0.5
run 20000
fix bath all nvt temp 0.722 0.722 2
run 5000
compute ke all ke/atom
compute pe all pe/atom
compute virial all stress/atom NULL virial
compute heat all heat/flux ke pe virial
fix series all ave/time 5 1 5 c_thermo_press[4] c_thermo_press[5] c_thermo_press[6] &
    c_heat[1] c_heat[2] c_heat[3] file series.txt
run 1000000
"""
FILM = f"""{liquid(0.78, "0 6 0 6 -6.95 16.95", "0 6 0 6 0 9.9")}
velocity all create 1.5 1
fix bath all nvt temp 0.72 0.72 0.5
run 20000
variable tension equal lz/2*(pzz-(pxx+pyy)/2)
fix series all ave/time 10 1000 10000 v_tension file series.txt
run 200000
"""


def green_kubo(currents: Array, interval: float, window: float) -> Array:
    """The plateau of the integral of the currents' autocorrelation, in each block of the series."""
    lags = round(window / interval)
    plateaus = []
    for block in np.array_split(currents, BLOCKS):
        correlation = np.array([np.mean(block[lag:] * block[: len(block) - lag]) for lag in range(lags + 1)])
        integral = interval * (np.cumsum(correlation) - (correlation + correlation[0]) / 2)
        plateaus.append(integral[3 * lags // 4 :].mean())
    return np.array(plateaus)


def transport(bench: Bench) -> Iterator[Figure]:
    run, folder = bench.run_shipped("lj-transport"), bench.folder("lj-transport")
    run_lammps(TRANSPORT, folder, optimised=True)
    series = np.loadtxt(folder / "series.txt")
    volume, temperature = 500 / 0.8442, 0.722
    viscosities = volume / temperature * green_kubo(series[:, 1:4], 0.025, 4)
    conductivities = green_kubo(series[:, 4:], 0.025, 2) / (volume * temperature**2)
    yield beside_peer("Triple point", run, "viscosity", mean_and_error(viscosities))
    yield beside_peer("Triple point", run, "conductivity", mean_and_error(conductivities))


def surface_tension(bench: Bench) -> Iterator[Figure]:
    run, folder = bench.run_shipped("lj-surface"), bench.folder("lj-surface")
    run_lammps(FILM, folder, optimised=True)
    yield beside_peer("Film", run, "surface_tension", mean_and_error(np.loadtxt(folder / "series.txt")[:, 1]))


def couette(bench: Bench) -> Iterator[Figure]:
    run = bench.run_shipped("atomic-couette")
    profile = read_table(run.folder / "profile.csv")
    inside = abs(profile["z"] - profile["z"].mean()) < 7.5  # Two diameters from the walls.
    z, velocity = profile["z"][inside], profile["velocity_x"][inside]
    slope, offset = np.polyfit(z, velocity, 1)
    departure = velocity - slope * z - offset
    yield Figure(
        "Couette flow",
        "largest departure from a line, over the walls' relative speed",
        [abs(departure).max()],
        allowed=0.02,
    )
    yield Figure(
        "Couette flow",
        "rms departure, in error bars",
        [float(np.sqrt(np.mean((departure / profile["velocity_x_error"][inside]) ** 2)))],
        allowed=2,
    )
    area = run.history["lx"][0] * run.history["ly"][0]
    on_walls = (run.results["bottom_force_x"] - run.results["top_force_x"]) / (2 * area)
    yield Figure(
        "Couette flow",
        "shear stress in the profile, against the force on the walls",
        [profile["stress_xz"][inside].mean()],
        on_walls,
        0.05,
    )
    yield Figure("Couette flow", "viscosity", [on_walls / slope])


def shear(bench: Bench) -> Iterator[Figure]:
    """Without a thermostat the energy rises by the work of the stress, at a flip as at any other step."""
    melt = {"steps": 2000, "thermostat": {"type": "langevin", "temperature": 3, "end_temperature": 0.722}}
    stages = [melt, {"steps": 12500, "dt": 0.002, "deform": {"rate": {"xy": 0.2}}}]
    run = bench.run_shipped("lj-shear", {"stage": stages, "output.history_every": 1, "pair.shift": "force"})
    history = {name: values[2000:] for name, values in run.history.items()}
    power = -history["pxy"] * history["volume"] * 0.2
    unexplained = np.diff(history["total_energy"]) - (power[1:] + power[:-1]) / 2 * 0.002
    flips = np.flatnonzero(np.diff(history["xy"]) < 0)
    case = "Shear to a strain of 5"
    yield Figure(case, "strain", [history["strain_xy"][-1]], 5, 1e-9)
    yield Figure(case, "flips", [len(flips)], 5, 1e-9)
    yield Figure(case, "atoms that are left", [len(np.unique(run.state["id"]))], 2048, 1e-9)
    yield Figure(
        case,
        "largest change of energy at a flip that is not work, over its rms at all steps",
        [abs(unexplained[flips]).max() / unexplained.std()],
        allowed=4,
    )
    yield Figure(case, "all such changes, over the work", [unexplained.sum() / (power.sum() * 0.002)], allowed=0.01)
