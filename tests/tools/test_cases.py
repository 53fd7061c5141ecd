"""A shrunken copy of every file in cases/ shows the physics that the file is there for, and gets a fitting report."""

import math
import tomllib
from pathlib import Path

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.command import main
from a2tools.report.domain import centres
from tests.harness.launch import SHIPPED

SHRUNKEN = {}


def shrunken(*settings, names=()):
    """Registers a check of the case that it is named for, or else of `names`."""

    def register(check):
        SHRUNKEN.update(dict.fromkeys(names or [check.__name__.replace("_", "-")], (settings, check)))
        return check

    return register


@shrunken("domain.cells=[32, 1, 32]", "flow.viscosity=0.01", "time.end=15")
def cavity(run):
    # Ghia's least u at Re = 100. Their own grid's error is over 1%.
    assert run.state["u"][:, 0, 16].min() == pytest.approx(-0.2109, rel=0.02)


@shrunken("domain.cells=[16, 16, 16]", "time={end=0.1, dt=0.005}")
def taylor_green(run):
    # Until the vortices stretch, the energy is that of wavenumber sqrt(3). The grid's error in that square is 0.3%.
    energy = run.history["kinetic_energy"]
    assert math.log(0.125 / energy[-1]) == pytest.approx(6 / 1600 * 0.1, rel=0.005)


@shrunken("domain.cells=[16, 1, 192]", "time.end=200")
def tollmien_schlichting(run):
    # The errors are of second order: 1.3% on the full grid.
    early, late = (run.snapshot(index) for index in (-2, -1))
    growth = math.log(late["velocity"][..., 2].std() / early["velocity"][..., 2].std())
    assert growth / (late.time - early.time) == pytest.approx(0.002235, rel=0.15)


@shrunken("domain.cells=[1, 24, 24]")
def duct(run):
    assert run.results["friction_factor_re"] == pytest.approx(56.91, rel=0.001 * (64 / 24) ** 2)


@shrunken("domain.cells=[1, 1, 64]")
def ekman_layer(run):
    # The error is of second order, and largest beside the wall: dz^2 / 4 = 0.004.
    z, velocity = run.profiles["z"], run.profiles["u"] + 1j * run.profiles["v"]
    np.testing.assert_allclose(velocity, 1 - np.exp(-(1 + 1j) * z), atol=0.004)
    assert run.results["wall_stress_z_low"] == pytest.approx(math.sqrt(2), rel=0.004)


@shrunken("domain.cells=[1, 1, 96]")
def stokes_layer(run):
    # The error is of second order, and largest beside the wall: dz^2 / 4 = 0.004.
    z = run.profiles["z"]
    np.testing.assert_allclose(run.profiles["u"], np.exp(-z) * np.cos(z), atol=0.004)


@shrunken()
def womersley(run):
    k, z = 5 * np.sqrt(1j), run.profiles["z"]
    np.testing.assert_allclose(run.profiles["u"], np.real(-1j * (1 - np.cosh(k * (z - 1)) / np.cosh(k))), atol=0.002)
    assert len(run.history["step"]) == pytest.approx(15 * 29, rel=0.15)


@shrunken("domain.cells=[60, 1, 60]", "time.end=4000")
def blasius(run):
    table = {name: column[:48] for name, column in run.streamwise.items()}  # The outflow bends the rest.
    root_of_reynolds = np.sqrt(300 * (table["x"] + 300))
    np.testing.assert_allclose(table["skin_friction"] * root_of_reynolds, 0.6641, rtol=0.01)
    np.testing.assert_allclose(table["re_theta"] / root_of_reynolds, 0.6641, rtol=0.01)
    np.testing.assert_allclose(table["shape_factor"], 2.591, rtol=0.01)
    np.testing.assert_allclose(table["thickness_99"] * 300 / root_of_reynolds, 4.91, rtol=0.01)
    assert np.mean(table["T_stanton_z_low"] * root_of_reynolds) == pytest.approx(0.3321, rel=0.01)
    assert abs(run.history["net_inflow"]).max() < 1e-13


@shrunken("domain.cells=[12, 12, 32]", "time.end=18", "statistics.start=9")
def oscillating_walls(run):
    # The walls' own stress, three times the drag at its peak, is no part of Re_tau.
    assert np.ptp(run.history["re_tau"]) < 0.3 * run.results["re_tau"]
    assert run.results["wall_stress_z_low"] > 1.5 * run.results["friction_velocity"] ** 2


@shrunken("domain.cells=[64, 1, 16]")
def developing_channel(run):
    z = centres(run.state.coordinates["z_faces"])
    np.testing.assert_allclose(run.state["x_high_u"][:, 0], 6 * z * (1 - z), atol=0.01)
    np.testing.assert_allclose(run.state["u"][...].mean(axis=0), 1, atol=1e-13)
    assert 1 < run.probes["entrance_u"][-1] < run.probes["exit_u"][-1] < 1.5


@shrunken("domain.cells=[32, 1, 32]", "time.end=80")
def heated_cavity(run):
    assert run.results["temperature_nusselt"] == pytest.approx(8.825, rel=0.02)
    assert run.state["u"][1, 0, 16] > 0  # It rises along the hot side.


@shrunken("domain.cells=[20, 12, 16]", "time.end=50")
def heated_cube(run):
    assert run.results["temperature_nusselt"] == pytest.approx(4.337, rel=0.03)


@shrunken("domain.cells=[24, 24, 24]", "domain.size=[6, 2, 2]", "time.end=100", "statistics.start=50")
def turbulent_duct(run):
    assert run.results["skin_friction"] > 2 * 14.23 / 4410  # Twice the laminar friction.


@shrunken("domain.cells=[24, 1, 24]")
def rayleigh_benard(run):
    # Steady rolls carry a good part of the heat, and as much crosses the middle as enters at the bottom.
    below, above = run.state["temperature"][11:13]
    carried, conducted = np.mean(run.state["w"][12] * (below + above) / 2), 24 * np.mean(below - above)
    assert carried > conducted
    assert run.results["temperature_nusselt"] == pytest.approx(carried + conducted, rel=1e-4)


@shrunken("domain.cells=[32, 24, 20]", "time.end=100", "statistics.start=50")
def channel_les(run):
    assert run.results["skin_friction"] == pytest.approx(0.073 * 87000**-0.25, rel=0.15)


@shrunken("domain.cells=[24, 24, 24]", "time={steps=20}", names=["channel", "channel-590", "channel-1000"])
def channels(run):
    np.testing.assert_allclose(run.history["bulk_velocity"], 1, atol=1e-12)
    assert run.history["max_divergence"].max() < 1e-11
    assert run.profiles["ww"].max() > 1e-4


@shrunken("domain.cells=[24, 24, 20]", "parameters.Re_tau=100", "time.end=12", "statistics.start=8")
def open_channel(run):
    # Laminar flow at this force would be over twice as fast, and have no Reynolds stress.
    assert run.results["re_tau"] == pytest.approx(100, rel=0.15)
    assert -run.profiles["uw"].min() > 0.4


@shrunken("domain.cells=[28, 28, 20]", "parameters.Re=600", "time.end=200", "statistics.start=150")
def couette(run):
    assert run.results["skin_friction"] > 2 * (2 / 600)  # Twice the laminar friction.


@shrunken("domain.cells=[24, 24, 24]", "time={steps=5}")
def channel_from_file(run):
    # The file has the shipped channel at step 20, whose energy is mostly the mean flow's.
    assert run.history["kinetic_energy"][0] == pytest.approx(1.5**2 * 0.55, rel=0.03)
    assert run.history["max_divergence"].max() < 1e-11
    assert not [warning for warning in run.warnings if "initial" in warning]


@shrunken("domain.cells=[16, 16, 16]", "flow.viscosity=0.05", "scalar.dye.diffusivity=0.1")
def isotropic(run):
    # The energy's change over the average accounts for up to 1%, and the scalar's variance likewise for 3%.
    assert run.results["dissipation"] == pytest.approx(0.1, rel=0.02)
    assert run.results["dye_dissipation"] == pytest.approx(run.results["dye_production"], rel=0.05)


@shrunken()
def grid_turbulence(run):
    # Comte-Bellot and Corrsin's last spectrum has this energy in the same 32 shells.
    assert run.shell_spectrum["energy"][1:33].sum() / 9 == pytest.approx(105.2, rel=0.1)


@shrunken("domain.cells=[1, 1, 32]")
def heated_channel(run):
    assert run.results["temperature_nusselt"] == pytest.approx(140 / 17, rel=0.002)


SMALL_PRECURSOR = ("domain.cells=[12, 12, 16]", "time={end=3}", "statistics.start=0")


@shrunken(*SMALL_PRECURSOR)
def precursor(run):
    u = run.slice("inlet")["inflow_u"][...].mean(axis=(1, 2))
    assert np.average(u, weights=np.diff(run.derived["z_faces"])) == pytest.approx(1, abs=1e-6)


@shrunken("domain.cells=[18, 10, 20]", "time={end=3}", "statistics.start=0", "boundary.x_low.start=0")
def fed_channel(run):
    np.testing.assert_allclose(run.streamwise["bulk_velocity"], 1, atol=1e-6)
    assert run.state["x_low_w"][...].std() > 0.01


@shrunken("domain.cells=[1, 24, 24]", "time.end=15")
def laminar_pipe(run):
    # The error is of second order: dr^2 / 4 = 0.002.
    np.testing.assert_allclose(run.radial["u"], 1 - run.radial["r"] ** 2, atol=0.004)
    assert run.results["pipe_force_x"] == pytest.approx(0.4 * math.pi, rel=0.005)


@shrunken("domain.cells=[32, 1, 32]", "time.end=10")
def turning_cylinders(run):
    torque = 4 * math.pi * 0.025 * 0.25 / 0.75
    assert (run.results["inner_torque_y"], run.results["outer_torque_y"]) == pytest.approx((torque, -torque), rel=0.01)


@shrunken("domain.cells=[96, 1, 84]", "time.end=40")
def cylinder_40(run):
    # The published values span 4%, and 9.5 cells across add to that.
    assert 2 * run.results["cylinder_force_x"] == pytest.approx(1.53, rel=0.05)
    assert abs(run.results["cylinder_force_z"]) < 1e-6


@shrunken("domain.cells=[144, 1, 96]", "time.end=100", "statistics.start=50")
def cylinder_100(run):
    assert run.results["cylinder_strouhal"] == pytest.approx(0.165, rel=0.05)
    assert 2 * run.results["cylinder_force_x"] == pytest.approx(1.34, rel=0.07)


@shrunken("domain.cells=[48, 32, 32]", "time.end=8")
def sphere(run):
    # With 9 cells across, the error is four times the full grid's 2%.
    assert run.results["sphere_force_x"] * 8 / math.pi == pytest.approx(1.087, rel=0.1)


@shrunken("domain.cells=[32, 40, 40]", "time.end=60", "statistics.start=30")
def turbulent_pipe(run):
    assert run.results["skin_friction"] > 2 * 16 / 5300  # Twice the laminar friction.
    assert run.radial["u_u_r_plus"].max() > 0.4


@shrunken("domain.cells=[48, 8, 32]", "time.end=60", "statistics.start=30")
def periodic_hill(run):
    # The case's Reynolds number rests on a bulk velocity of 1 above the crest. The flow separates behind that.
    x, z, u = (run.sections[name].reshape(32, 48) for name in "xzu")
    fluid = np.diff(run.derived["z_faces"]) * (1 - run.sections["solid"].reshape(32, 48)[:, 0])
    assert u[:, 0] @ fluid == pytest.approx(2.035, rel=0.02)
    assert u[(abs(x - 2.5) < 0.5) & (z < 0.3)].mean() < -0.05


@shrunken("system.cells=[5, 5, 5]", "time.steps=1600")
def lj_melt(run):
    assert np.ptp(run.history["total_energy"]) < 0.02 * run.history["kinetic_energy"].mean()
    assert run.msd["msd"][-1] > 0.2  # Far more than an atom's rattle in a crystal.


@shrunken("system.cells=[5, 5, 5]", "time.steps=2000", "statistics.start=5")
def lj_liquid(run):
    assert run.results["temperature"] == pytest.approx(0.72, rel=0.05)


@shrunken("system.cells=[4, 4, 4]")
def copper(run):
    # The potential is fitted to 3.615 angstroms when cold, and 300 K adds about 0.4%.
    assert (4 / run.results["number_density"]) ** (1 / 3) == pytest.approx(3.63, abs=0.01)


@shrunken("system.cells=[4, 4, 4]")
def morse_copper(run):
    # Girifalco and Weizer fitted 3.61 angstroms and 3.52 eV. Heat adds 3 k T / 2, and the cutoff loses about 1%.
    assert (4 / run.results["number_density"]) ** (1 / 3) == pytest.approx(3.61, rel=0.01)
    assert run.results["potential_energy_per_atom"] == pytest.approx(-3.52 + 0.039, rel=0.02)


@shrunken(
    "system.molecules=125",
    "pair.cutoff=7",
    "stage=[{steps=1000, thermostat={type='langevin', temperature=298}},"
    "{steps=4000, thermostat={temperature=298}, barostat={pressure=1}}]",
)
def water(run):
    # So small a box fluctuates by 2.5%, and the average is of a few independent volumes.
    assert run.results["mass_density"] == pytest.approx(0.998, abs=0.04)
    assert run.rdf["r"][run.rdf["g_1_1"].argmax()] == pytest.approx(2.75, abs=0.05)
    assert 1e-4 < run.results["diffusion"] < 4e-4  # SPC/E has about 2.5e-4 square angstroms a femtosecond.


@shrunken("system.chains=40", "system.beads=10", "time.steps=25000", "statistics.start=30", "chains.every=100")
def polymer(run):
    # LAMMPS gives 13.03 ± 0.19 and 2.187 ± 0.017 for this melt, over a run 17 times as long.
    assert run.results["end_to_end_squared"] == pytest.approx(13.03, rel=0.15)
    assert run.results["radius_of_gyration_squared"] == pytest.approx(2.187, rel=0.09)


@shrunken()
def silicon_elastic(run):
    for name, published in (("xx", 151.4), ("yy", 76.4), ("yz", 56.4)):
        _, stretched, squeezed = run.minima[f"stress_{name}"]
        assert (stretched - squeezed) / 2e-3 / 1e4 == pytest.approx(published, rel=0.001)


@shrunken()
def copper_surface(run):
    excess = run.minima["potential_energy"][0] + 3.54022 * len(run.state["id"])
    assert 16021.8 * excess / (2 * run.minima["lx"][0] * run.minima["ly"][0]) == pytest.approx(1239.5, rel=0.001)


@shrunken("system.cells=[8, 8, 8]", "time.steps=20000")
def copper_tension(run):
    # LAMMPS's crystal of the full size yields at 9.0 GPa and a strain of 0.116.
    assert run.results["peak_stress"] == pytest.approx(9e4, rel=0.1)
    assert run.results["strain_at_peak_stress"] == pytest.approx(0.116, rel=0.1)


@shrunken(
    "system.cells=[7, 7, 6]",
    "indenter={centre=[12, 12, 29.5], radius=8, k=10}",
    "stage=[{minimise=true, steps=1000, indenter.velocity=[0, 0, -1.4]}, {steps=1000, indenter.velocity=[0, 0, 1.4]}]",
)
def indentation(run):
    force, height = run.history["indenter_force_z"], run.history["indenter_centre_z"]
    assert force[0] == force[-1] == 0
    assert force.max() == pytest.approx(-run.history["base_force_z"].min(), rel=0.3)
    assert -np.trapezoid(force, height) > 1  # The work that the copper has not given back.


@shrunken("system.cells=[4, 4, 14]", "time.steps=55000")
def atomic_couette(run):
    inside = abs(run.profile["z"] - 12) < 7.5
    z, velocity = run.profile["z"][inside], run.profile["velocity_x"][inside]
    slope, offset = np.polyfit(z, velocity, 1)
    assert slope == pytest.approx(1 / 18.5, rel=0.2)
    assert abs(velocity - slope * z - offset).max() < 0.06


@shrunken("system.cells=[4, 4, 4]", "time.steps=325000")
def lj_transport(run):
    # A run this long scatters by 0.14 and 0.26 from one seed, or one processor, to the next.
    for name, expected, scatter in (("viscosity", 3.2, 0.14), ("conductivity", 6.9, 0.26)):
        assert run.results[name] == pytest.approx(expected, abs=4 * scatter)
        assert scatter / 3 < run.results[f"{name}_error"] < 3 * scatter


@shrunken("system.cells=[4, 4, 7]", "time.steps=140000")
def lj_surface(run):
    # Vrabec and others' correlation (2006). A run this long scatters by 0.026.
    assert run.results["surface_tension"] == pytest.approx(2.08 * (1 - 0.72 / 1.0779) ** 1.21, abs=0.11)
    assert run.profile["number_density"].max() > 20 * run.profile["number_density"].min()


@shrunken("system.cells=[7, 7, 7]")
def lj_shear(run):
    assert run.history["strain_xy"][-1] == pytest.approx(5)
    assert np.polyfit(run.profile["y"], run.profile["velocity_x"], 1)[0] == pytest.approx(0.2, rel=0.1)
    assert run.results["shear_viscosity"] == pytest.approx(2.9, rel=0.1)  # LAMMPS gives 2.89.


@shrunken("system.cells=[4, 4, 4]", "time.steps=3000", "statistics.start=2")
def kob_andersen(run):
    # Unlike atoms attract most, and each pair's first peak is a little inside the minimum of its potential.
    assert run.rdf["g_1_2"].max() > run.rdf["g_2_2"].max()
    assert run.rdf["r"][run.rdf["g_1_2"].argmax()] == pytest.approx(0.8 * 2 ** (1 / 6), rel=0.08)


@pytest.mark.parametrize("case", SHIPPED.values(), ids=lambda case: case.stem)
def test_shrunken_case(solved, tmp_path, case):
    assert case.stem in SHRUNKEN, f"add a check of {case.name} to this file"
    potential = tomllib.loads(case.read_text()).get("pair", {}).get("file")
    if potential and not Path(potential).exists():
        pytest.skip(f"{potential} is not installed")
    settings, check = SHRUNKEN[case.stem]
    if case.stem == "channel-from-file":
        source = solved(case.with_stem("channel"), *SHRUNKEN["channel"][0])
        settings = (*settings, f"initial.file='{Run(source).snapshot_files[-1]}'")
    if case.stem == "fed-channel":
        settings += (f"boundary.x_low.from='{solved(case.with_stem('precursor'), *SMALL_PRECURSOR)}'",)
    folder = solved(case, *settings)
    check(Run(folder))
    assert main([str(folder), f"--output={tmp_path / 'page.html'}"]) == 0
