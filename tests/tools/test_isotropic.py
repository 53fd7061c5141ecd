"""Forcing, starts from a spectrum and shell spectra, against NumPy's FFT and exact solutions."""

import math
import os
import random
import subprocess

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.checks import Grade
from a2tools.report.page import all_checks
from tests.tools.conftest import LONE_RANK

BOX = """
    domain = { size = ["2*pi", "2*pi", "2*pi"], cells = [12, 10, 9] }
    flow.viscosity = 0.05
    time.steps = 0
    """
FORCING = "forcing={power=0.1, wavenumbers=[1, 2.5]}"
SPECTRUM = "initial.spectrum='0.1 / k'"


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    case = tmp_path_factory.mktemp("isotropic") / "box.toml"
    case.write_text(BOX)
    return case


def velocity_of(run):
    return np.array([run.state[name][...] for name in "uvw"])


def wavenumbers_of(run):
    domain = run.case["domain"]
    axes = [2 * np.pi * np.fft.fftfreq(n, side / n) for n, side in zip(domain["cells"], domain["size"], strict=True)]
    return np.sqrt(sum(k**2 for k in np.meshgrid(*axes[::-1], indexing="ij")))


def spectrum_by_numpy(run, width):
    energy = (abs(np.fft.fftn(velocity_of(run), axes=(1, 2, 3), norm="forward")) ** 2).sum(axis=0) / 2
    shells = np.floor(wavenumbers_of(run) / width + 0.5 + 1e-9).astype(int)
    return np.bincount(shells.ravel(), energy.ravel()) / width


@pytest.mark.parametrize("seed", range(4))
def test_a_start_has_its_spectrum_and_no_divergence_in_any_box(solved, box, seed):
    chance = random.Random(seed)
    cells, size = [chance.randint(6, 13) for _ in "xyz"], [chance.choice([2, 3, 4]) for _ in "xyz"]
    cells[1] = 1 if seed == 3 else cells[1]
    settings = (f"domain={{size={size}, cells={cells}}}", SPECTRUM, "statistics.shell_spectrum=true")
    run = Run(solved(box, *settings, ranks=1 + seed % 2))
    axes = [(n, side) for n, side in zip(cells, size, strict=True) if n > 1]
    width, nyquist = min(2 * np.pi / side for _, side in axes), min(np.pi * n / side for n, side in axes)

    # The first projection would take energy from a field that had divergence.
    found = spectrum_by_numpy(run, width)
    k = width * np.arange(len(found))
    given = np.where((k > 0) & (k < nyquist + 1e-9), 0.1 / np.maximum(k, width), 0)
    np.testing.assert_allclose(found, given, atol=1e-14)
    np.testing.assert_allclose(run.shell_spectrum["wavenumber"], k)
    np.testing.assert_allclose(run.shell_spectrum["energy"], found, atol=1e-14)


def test_the_shells_hold_all_of_any_field(solved, box):
    rough = "initial={u='1 + sin(99 * x * y * z)', v='cos(77 * x * z + y^3)'}"
    run = Run(solved(box, rough, "statistics.shell_spectrum=true", ranks=3))
    np.testing.assert_allclose(run.shell_spectrum["energy"], spectrum_by_numpy(run, 1), atol=1e-14)
    assert run.shell_spectrum["energy"].sum() == pytest.approx(run.results["kinetic_energy"], rel=1e-13)


def test_a_table_is_a_power_law_between_its_points_and_a_seed_changes_only_the_phases(solved, box):
    table = "initial.spectrum={wavenumbers=[1.5, 3, 4], energy=[4, 1, 1]}"
    one, other = (Run(solved(box, table, f"initial.seed={seed}")) for seed in (1, 2))
    for run in (one, other):
        np.testing.assert_allclose(spectrum_by_numpy(run, 1)[:6], [0, 0, 9 / 4, 1, 1, 0], atol=1e-14)
    assert abs(np.corrcoef(velocity_of(one).ravel(), velocity_of(other).ravel())[0, 1]) < 0.2


def test_the_force_is_the_band_of_the_velocity_scaled_to_the_power(solved, box):
    start = Run(solved(box, SPECTRUM))
    dt, step = 1e-6, "time={steps=1, dt=1e-6}"
    force = (
        velocity_of(Run(solved(box, SPECTRUM, step, FORCING))) - velocity_of(Run(solved(box, SPECTRUM, step)))
    ) / dt
    k = wavenumbers_of(start)
    band = np.fft.ifftn(np.fft.fftn(velocity_of(start), axes=(1, 2, 3)) * ((k > 0.99) & (k < 2.5)), axes=(1, 2, 3)).real
    np.testing.assert_allclose(force, 0.1 * band / (band**2).sum(axis=0).mean(), atol=dt)


def test_an_inviscid_flow_gains_exactly_the_power(solved, box):
    # Only RK3's error is left, of the order of dt^3.
    run = Run(solved(box, SPECTRUM, FORCING, "flow.viscosity=0", "time={dt=0.005, end=0.5}"))
    energy = run.history["kinetic_energy"]
    np.testing.assert_allclose(energy - energy[0], 0.1 * run.history["time"], atol=1e-7)
    np.testing.assert_allclose(run.history["injected_power"], 0.1, rtol=1e-13)


def test_a_faint_wave_grows_to_where_it_dissipates_the_power(solved, box):
    def grades(run):
        return {check.name: check.grade for check in all_checks(run)}

    wave = ("initial={u='1e-3 * sin(y)', noise=0}", "forcing={power=0.1, wavenumbers=[1, 1]}", "flow.viscosity=0.5")
    assert grades(Run(solved(box, *wave, "time={steps=2}")))["Forcing"] == Grade.FAIL

    run = Run(solved(box, *wave, "time={end=20}"))
    modified = 2 * math.sin(math.pi / 10) / (2 * math.pi / 10)
    energy = 0.1 / (2 * 0.5 * modified**2)
    assert run.results["kinetic_energy"] == pytest.approx(energy, rel=1e-6)
    assert run.results["taylor_reynolds"] == pytest.approx(2 * energy / 3 * math.sqrt(15 / (0.5 * 0.1)), rel=1e-6)
    assert run.history["kmax_eta"][-1] == pytest.approx(4.5 * (0.5**3 / 0.1) ** 0.25, rel=1e-6)
    assert grades(run)["Forcing"] == grades(run)["Power balance"] == Grade.PASS
    assert (
        grades(Run(solved(box, *wave, "time={end=1}", "statistics={start=0, every=1}")))["Power balance"] == Grade.FAIL
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([FORCING], "next to no energy in this band"),
        ([FORCING, "initial.u='sin(3 * y)'"], "next to no energy in this band"),
        ([FORCING, "boundary.y='wall'"], "y is bounded"),
        ([FORCING, "domain.stretch=1"], "z is stretched"),
        ([FORCING, "forcing.wavenumbers=[1.1, 1.3]"], "holds no mode"),
        ([FORCING, "forcing.wavenumbers=[0, 0]"], "holds no mode"),
        ([FORCING, "forcing.wavenumbers=[1, 5]"], "5 waves along y"),
        ([FORCING, "forcing.wavenumbers=[1, 1e300]"], "waves along x"),
        ([FORCING, "forcing.wavenumbers=[2]"], "two ends"),
        (["initial.spectrum='x'"], "an expression in k"),
        (["initial.spectrum='2 - k'"], "is -1 at k = 3"),
        (["initial.spectrum='1 / (k - 2)^2'"], "is inf at k = 2"),
        (["initial.spectrum={wavenumbers=[7, 9], energy=[1, 1]}"], "run from 1 to 4"),
        (["initial.spectrum={wavenumbers=[2, 1], energy=[1, 1]}"], "that rise"),
        (["initial.spectrum={wavenumbers=[1, 2], energy=[1]}"], "a value for each"),
        ([SPECTRUM, "initial.u=1"], "already sets the velocity"),
        (["statistics.shell_spectrum=true", "boundary.z='free-slip'"], "z is bounded"),
        (["scalar.a={diffusivity=1, mean_gradient=[0, 0, 1]}", "boundary.z='wall'"], "along periodic axes"),
        (["scalar.a={diffusivity=1, mean_gradient=[1, 0, 0], buoyancy=[0, 0, 1]}"], "parallel"),
        (["output.snapshot_fields=['q', 'helicity']"], 'may name "vorticity" and "q"'),
        (["output={snapshot_compression=1, final_snapshot=false}"], "writes no snapshot"),
    ],
)
def test_bad_input_is_refused_with_its_cause(solver, box, tmp_path, settings, cause):
    command = [solver, box, "--device=cpu", f"--output={tmp_path / 'run'}", *(f"--set={one}" for one in settings)]
    result = subprocess.run(command, env=os.environ | LONE_RANK, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert cause in result.stderr
    assert not (tmp_path / "run" / "history.csv").exists()


def test_shaking_the_frame_adds_nothing_to_the_taylor_reynolds_number(solved, box):
    wave = ("initial.u='sin(y)'", "time={end=1, dt=0.01}", "statistics={start=0, every=1}")
    still, shaken = (
        Run(solved(box, *wave, *force)).results["taylor_reynolds"]
        for force in ([], ["flow.body_force=[0, 0, '10 * cos(2 * pi * t)']"])
    )
    assert shaken == pytest.approx(still, rel=1e-9)
