"""The verdict on runs with solids."""

import math
import shutil

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.checks import Grade, verdict
from a2tools.report.page import all_checks
from tests.tools.conftest import ROOT
from tests.tools.solids.shapes import CYLINDER

PIPE = (ROOT / "cases/solids/laminar-pipe.toml").read_text()
TURNING = (ROOT / "cases/solids/turning-cylinders.toml").read_text()
BRIEF = "time={steps=30}"


def checks_of(run):
    return {check.name: check for check in all_checks(run)}


def altered(run, tmp_path, **columns):
    """A copy of a run with other columns in its history."""
    folder = shutil.copytree(run.folder, tmp_path / "altered", dirs_exist_ok=True)
    table = run.history | columns
    rows = np.column_stack([*table.values()])
    np.savetxt(folder / "history.csv", rows, delimiter=",", header=",".join(table), comments="")
    return Run(folder)


def test_a_resolved_steady_flow_passes(run_of):
    run = run_of(CYLINDER)
    assert verdict(all_checks(run))[0] == Grade.PASS
    assert checks_of(run)["Cells across: rod"].value == pytest.approx(0.8 * 24, rel=0.01)


@pytest.mark.parametrize(("cells", "grade"), [(30, Grade.CAUTION), (16, Grade.FAIL)])
def test_a_coarse_body_does_not_pass(run_of, cells, grade):
    check = checks_of(run_of(CYLINDER, f"domain.cells=[{cells}, 1, {cells}]", BRIEF))["Cells across: rod"]
    assert (check.grade, check.value) == (grade, pytest.approx(0.4 * cells, rel=0.03))


def test_many_bodies_in_one_solid_are_judged_by_their_own_size(run_of):
    inside = "(abs(x - 1) - 0.6)^2 + (abs(z - 1) - 0.6)^2 < 0.125^2"
    check = checks_of(run_of(CYLINDER, f"solid[0].inside='{inside}'", BRIEF))["Cells across: rod"]
    assert (check.grade, check.value) == (Grade.FAIL, pytest.approx(0.25 * 24, rel=0.05))


def test_a_thin_fin_is_named(run_of):
    inside = "(x - 1)^2 + (z - 1)^2 < 0.16 || (abs(z - 1.02) < 0.012 && abs(x - 1) < 0.7)"
    check = checks_of(run_of(CYLINDER, f"solid[0].inside='{inside}'", BRIEF))["Thin parts: rod"]
    assert check.grade > Grade.PASS
    assert check.value == pytest.approx(1.2 / (1.2 + 0.8 * math.pi), abs=0.06)


def test_the_layers_follow_from_the_stress_of_circular_couette_flow(run_of):
    heated = "scalar.T.diffusivity=0.003125", "solid[0].scalar.T={value=1}"
    outer_turns = "solid[0].velocity=[0, 0, 0]", "solid[1].velocity=['-Z', 0, 'X']"
    run = run_of(TURNING, "domain.cells=[48, 1, 48]", "time.end=12", *outer_turns, *heated)
    checks, spacing, viscosity = checks_of(run), 2.2 / 48, 0.025
    # The stress is 2 nu b^2 / (b^2 - a^2). The mean magnitude of each of its two components is 2 / pi of that.
    stress = 2 * viscosity / 0.75 * math.sqrt(8) / math.pi
    wall_units, layer = spacing * math.sqrt(stress) / viscosity, (viscosity**2 / stress) ** (1 / 3) / spacing
    assert checks["Spacing at the surface: inner"].value == pytest.approx(wall_units, rel=0.03)
    assert checks["Boundary layer: inner"].value == pytest.approx(layer, rel=0.03)
    assert checks["Boundary layer of T: inner"].value == pytest.approx(checks["Boundary layer: inner"].value / 2)
    assert "Energy growth" not in checks  # The turning cylinder drives the flow.


def test_a_fast_stream_fails_by_its_boundary_layer_despite_enough_cells_across(run_of):
    fast = "flow={viscosity=5e-4, bulk_velocity=1}", "initial.noise=0", "time.end=1"
    checks = checks_of(run_of(CYLINDER, *fast))
    assert checks["Cells across: rod"].grade == Grade.PASS
    assert checks["Boundary layer: rod"].grade == Grade.FAIL  # D / sqrt(Re) is half a cell.


def test_a_laminar_pipe_needs_no_wall_units_and_is_no_channel(run_of):
    # At Re = 2000 a cell is 2.9 wall units, and yet the profile is exact.
    exact = "flow={viscosity=5e-4, body_force=[2e-3, 0, 0]}", "initial.u='1 - (y - 1.113)^2 - (z - 1.087)^2'"
    run = run_of(PIPE, *exact, "output.history_every=2", "time={steps=100, dt=0.01}")
    assert run.results["re_tau"] == pytest.approx(math.sqrt(4000), rel=0.02)
    assert verdict(all_checks(run))[0] == Grade.PASS
    assert checks_of(run)["Cells between solids"].value == pytest.approx(2 * 48 / 2.2, rel=0.005)


def test_a_turbulent_pipe_is_judged_in_wall_units(solved):
    settings = "domain.cells=[32, 40, 40]", "time.end=60", "statistics.start=30"
    run = Run(solved(ROOT / "cases/solids/turbulent-pipe.toml", *settings))
    checks, re_tau = checks_of(run), run.results["re_tau"]
    assert checks["Spacing at the surface: pipe"].value == pytest.approx(re_tau * 2.05 / 40, rel=0.03)
    assert checks["Streamwise spacing"].value == pytest.approx(re_tau * 10 / 32, rel=1e-3)
    assert checks["Averaging time"].value == pytest.approx(30 * re_tau * 2 / 5300, rel=0.05)
    assert checks["Spacing at the surface: pipe"].grade == checks["Streamwise spacing"].grade == Grade.FAIL
    assert not checks.keys() & {"Regime", "Stress balance", "Laminarisation"}


def test_a_channel_over_a_solid_floor_passes_with_the_smoothness_of_its_parabola(run_of):
    floor = "domain.cells=[1, 1, 48]", "boundary.z='wall'", "solid[0].inside='z < 0.5'"
    run = run_of(CYLINDER, *floor)
    assert verdict(all_checks(run))[0] == Grade.PASS
    # A parabola's rms slope is sqrt(60) times its standard deviation over its width, which is 36 cells.
    assert checks_of(run)["Smoothness"].value == pytest.approx(math.sqrt(60) / 36, rel=0.04)


@pytest.mark.parametrize(
    "settings",
    [
        ("boundary={x='wall', z='wall'}", "flow.body_force=[0, 0, -1]", "flow.viscosity=0.02", "time.end=5"),
        ("flow.body_force=[0, 0, 0]", "initial.u=1", "time.end=1"),
    ],
    ids=["hydrostatic", "decaying"],
)
def test_a_flow_that_nothing_sustains_passes(run_of, settings):
    assert verdict(all_checks(run_of(CYLINDER, *settings)))[0] == Grade.PASS


def test_a_drifting_or_swinging_force_counts_though_the_energy_is_steady(run_of, tmp_path):
    run = run_of(CYLINDER)
    time, drag = run.history["time"], run.history["rod_force_x"]
    # The halves of the last fifth lie a tenth of the run apart.
    drifting = checks_of(altered(run, tmp_path, rod_force_x=drag[-1] * time / time[-1]))
    assert drifting["Steadiness"].grade == Grade.PASS
    assert drifting["Steadiness of the loads"].grade == Grade.CAUTION
    assert drifting["Steadiness of the loads"].value == pytest.approx(0.1 / 0.75, rel=0.15)
    swinging = altered(run, tmp_path, rod_force_z=0.2 * drag * np.sin(20 * math.pi * time / time[-1]))
    assert checks_of(swinging)["Averages"].grade == Grade.NOTE


@pytest.mark.parametrize(
    ("column", "name", "late", "grade"),
    [
        ("solid_leak", "Leak", 5e-3, Grade.PASS),
        ("solid_leak", "Leak", 3e-2, Grade.CAUTION),
        ("solid_leak", "Leak", 0.3, Grade.FAIL),
        ("leaked_flow", "Leaked flow", 5e-4, Grade.PASS),
        ("leaked_flow", "Leaked flow", 3e-3, Grade.CAUTION),
    ],
)
def test_the_leak_is_judged_without_the_start_or_a_spike(run_of, tmp_path, column, name, late, grade):
    run = run_of(CYLINDER)
    leak = np.full(len(run.history["step"]), late)
    leak[:3] = leak[-2] = 1
    check = checks_of(altered(run, tmp_path, **{column: leak}))[name]
    assert (check.grade, check.value) == (grade, pytest.approx(late))


@pytest.mark.parametrize("missing", ["summary.json", "geometry.json"])
def test_a_run_that_lacks_what_a_check_needs_does_not_pass(run_of, tmp_path, missing):
    folder = shutil.copytree(run_of(CYLINDER).folder, tmp_path / "run")
    (folder / missing).unlink()
    grades = [check.grade for check in all_checks(Run(folder))]
    assert Grade.NOTE in grades
    assert Grade.FAIL not in grades
