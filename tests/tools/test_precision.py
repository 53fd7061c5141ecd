"""Single precision as a user meets it: the verdicts of double, or a refusal or a warning where it cannot serve."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.checks import Grade
from a2tools.report.headline import setup_phrases
from a2tools.report.page import all_checks
from tests.tools.conftest import ROOT

SINGLE = 'flow.precision="single"'
CONVECTION = ROOT / "cases" / "rayleigh-benard.toml"
CAVITY = ROOT / "cases" / "cavity.toml"
COARSE = "domain.cells=[16, 1, 16]"


def checks_of(folder):
    return {check.name: check for check in all_checks(Run(folder))}


def layer(offset, contrast):
    """The shipped layer's scalar from another zero and in another unit, which leaves the flow as it is."""
    return (
        f'scalar.temperature={{diffusivity=1, initial="{offset} + {contrast} * (0.5 - z)", noise={contrast / 100}, '
        f"buoyancy=[0, 0, {2500 / contrast}], z_low={{value={offset + contrast / 2}}}, "
        f"z_high={{value={offset - contrast / 2}}}}}"
    )


@pytest.mark.parametrize(
    "case",
    [
        ("poiseuille",),
        ("vortex",),
        ("channel", "time.steps=60"),
        ("channel", "time.steps=60", "scalar.uniform={diffusivity=1e-3, initial=1.1, z={value=1.1}}"),
        (CONVECTION, COARSE),
        (CONVECTION, COARSE, "scalar.temperature.noise=0", "time.end=0.2"),
        (CAVITY, COARSE, 'boundary.z_high="wall"', "flow.body_force=[0.3, 0, -9.81]", "time.end=20"),
        (ROOT / "cases" / "developing-channel.toml", "domain.cells=[64, 1, 12]"),
    ],
    ids=["laminar", "decaying", "turbulent", "uniform scalar", "convecting", "conducting", "hydrostatic", "open"],
)
def test_both_precisions_get_the_same_grades(solved, case):
    double, single = checks_of(solved(*case)), checks_of(solved(*case, SINGLE))
    assert single["Divergence"].grade == Grade.PASS
    assert {name: check.grade for name, check in single.items() if not name.startswith("Round-off")} == {
        name: check.grade for name, check in double.items()
    }


def test_variances_keep_their_digits_beside_a_large_mean(solved):
    """Squares in single precision would put these out by a percent."""
    scalar = 'scalar.dye={diffusivity=0, initial="800 + sin(x)"}'
    run = Run(solved("vortex", SINGLE, 'initial={u=800, v="800 + sin(x)"}', "time={steps=1}", scalar))
    for name, column in (("v", "vv"), ("dye", "dye_variance")):
        assert run.profiles[column] == pytest.approx(run.state[name][...].astype(float).var(axis=(1, 2)), rel=1e-7)


def test_each_row_is_held_to_the_limit_of_its_own_precision(solved, solver, tmp_path):
    folder = Path(shutil.copytree(solved("vortex", SINGLE), tmp_path / "run"))
    assert Run(folder).summary["precision"] == "single"
    resume = [solver, folder / "case.toml", "--device=cpu", f"--output={folder}", "--set=time.end=2"]
    log = subprocess.run([*resume, '--set=flow.precision="double"'], capture_output=True, text=True, check=True).stdout
    assert "precision double" in " ".join(log.split())
    run = Run(folder)
    assert run.summary["precision"] == "double"
    assert "single precision, double from step 20" in setup_phrases(run)
    assert checks_of(folder)["Divergence"].grade == Grade.PASS

    # The same rows would not pass as those of double precision.
    run.record["changes"][-1]["step"] = run.record["changes"][0]["step"] = 10
    (folder / "record.json").write_text(json.dumps(run.record))
    assert checks_of(folder)["Divergence"].grade == Grade.CAUTION


@pytest.mark.parametrize(
    ("case", "result"),
    [
        ((CONVECTION, COARSE, layer(300, 0.5)), "temperature_nusselt"),
        (("vortex", COARSE, "flow.viscosity=1e-3", "time={dt=1e-5, end=0.6}", "output={}"), "kinetic_energy"),
    ],
    ids=["offset", "short steps"],
)
def test_the_estimate_of_round_off_is_of_the_order_of_the_real_error(solved, case, result):
    double, single = Run(solved(*case)), Run(solved(*case, SINGLE))
    estimate = max(share for name, share in single.results.items() if name.endswith("_round_off"))
    assert estimate / 10 < abs(single.results[result] / double.results[result] - 1) < 10 * estimate
    assert Grade.CAUTION in [check.grade for check in all_checks(single) if check.name.startswith("Round-off")]
    assert sum("flow.precision" in warning for warning in single.warnings) == 2  # Before the run, and after it.
    assert not double.warnings


def weak_eddy(speed):
    return (
        'domain={size=["2*pi", 1, "pi"], cells=[32, 1, 32]}',
        'boundary={z="free-slip"}',
        "flow.viscosity=1e-4",
        f'initial={{u="{speed} * sin(x) * cos(z)", w="-{speed} * cos(x) * sin(z)"}}',
    )


STRATIFIED = 'scalar.b={diffusivity=1e-4, initial="z", buoyancy=[0, 0, 1], z_low={value=0}, z_high={value="pi"}}'


@pytest.mark.parametrize(
    "settings",
    [
        (*weak_eddy(1e-4), STRATIFIED, "time={dt=0.05, end=45}"),
        (*weak_eddy(1e-5), STRATIFIED, "time={dt=0.05, end=45}"),
        (*weak_eddy(5e-3), "flow.body_force=[0, 0, -9.81]", "time={dt=1, end=500}"),
    ],
    ids=["internal wave", "fainter wave", "gravity"],
)
def test_the_estimate_counts_the_forces_that_the_pressure_balances(solved, settings):
    double, single = Run(solved("vortex", *settings)), Run(solved("vortex", *settings, SINGLE))
    exact = double.state["u"][...]
    error = np.linalg.norm(single.state["u"][...] - exact) / np.linalg.norm(exact)
    assert error / 10 < single.results["velocity_round_off"] < 10 * error
    assert any("velocity_round_off" in warning for warning in single.warnings)


def test_a_scalar_from_an_earlier_run_is_held_to_the_same_limits(solved, solver, tmp_path):
    def start_from(offset, *settings):
        earlier = solved("vortex", f'scalar.dye={{diffusivity=0, initial="{offset} + sin(x) / 2"}}', "time={steps=1}")
        settings = (f'initial={{from="{earlier}"}}', "scalar.dye={diffusivity=0}", *settings)
        command = [solver, earlier.parent / "case.toml", "--device=cpu", f"--output={tmp_path / str(offset)}"]
        return subprocess.run([*command, *(f"--set={each}" for each in settings)], capture_output=True, text=True)

    for offset, status, is_named in [(10, 0, False), (300, 0, True), (3000, 2, True), (1e8, 2, True)]:
        outcome = start_from(offset, SINGLE, "time={steps=2}")
        assert (outcome.returncode, "the dye of initial.from reaches" in outcome.stderr) == (status, is_named)
    assert start_from(3000, "time={steps=2}").stderr == ""
    assert "the dye of initial.from reaches" in start_from(3000, SINGLE, "time={steps=4}").stderr


@pytest.mark.parametrize(
    ("case", "warning"),
    [
        (("vortex", 'initial.u="1000 + sin(x) * cos(z)"', "flow.frame_velocity=1000"), "the velocity reaches 1001"),
        ((ROOT / "cases" / "tollmien-schlichting.toml",), "varies along x by only"),
        (("vortex", *weak_eddy(1e-4), STRATIFIED), "varies along x by only"),
        (("poiseuille", "domain.stretch=7"), "the thinnest cell"),
    ],
)
def test_what_would_lose_its_digits_gets_a_warning(solved, case, warning):
    assert any(warning in text for text in Run(solved(*case, SINGLE, "time={steps=1}")).warnings)


def test_noise_in_a_channel_that_starts_from_rest_is_not_its_contrast(solved):
    assert not Run(solved("channel", SINGLE, "initial={noise=1e-3}", "statistics={}", "time.steps=1")).warnings


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ([layer(300, 0.01)], "scalar.temperature reaches 300 but varies by only 0.01"),
        (["domain.size=[2e16, 1, 1e16]"], "the domain's length is 2e+16"),
        (["scalar={}", 'initial.u="1e-20 * z"'], "the scale of the velocity is"),
        (["scalar.dye={diffusivity=1, initial=1e25}"], "the scale of scalar.dye is 1e+25"),
        (["scalar={}", 'initial.u="1e-13 * z"', 'les.model="wale"'], "in LES, the narrowest cell's width times"),
        (["flow.viscosity=1e-40"], "flow.viscosity is 1e-40"),
    ],
)
def test_what_single_precision_cannot_hold_is_refused(solver, settings, refusal):
    def resolved(*more):
        options = [f"--set={setting}" for setting in [*settings, *more]]
        return subprocess.run([solver, "resolve", CONVECTION, *options], capture_output=True, text=True)

    assert resolved().returncode == 0
    outcome = resolved(SINGLE)
    assert outcome.returncode == 2
    assert refusal in outcome.stderr


@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
def test_units_at_the_ends_of_the_accepted_range_change_nothing(solved, scale):
    def energy(length, speed):
        folder = solved(
            "vortex",
            SINGLE,
            f'domain={{size=["2*pi*{length}", 1, "2*pi*{length}"], cells=[16, 1, 16]}}',
            f"flow.viscosity={0.05 * length * speed}",
            f'initial={{u="{speed} * sin(z/{length})", w="{speed} * cos(2*x/{length})"}}',
            "time={steps=10}",
        )
        return Run(folder).results["kinetic_energy"] / speed**2

    for length, speed in [(scale, scale), (scale, 1), (1, scale)]:
        assert energy(length, speed) == pytest.approx(energy(1, 1), rel=1e-6)
