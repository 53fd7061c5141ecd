"""The reader, the charts and the verdict on molecular dynamics with groups, loading and transport."""

# ruff: noqa: RUF001

import re
import shutil

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.charts import differences, history_charts, result_charts
from a2tools.report.checks import Grade
from a2tools.report.figures import draw_chart, styled_figure
from a2tools.report.headline import main_results
from a2tools.report.references import read_references
from tests.tools.test_checks import checks_of, overall
from tests.tools.test_report import page_of

LENNARD_JONES = """
    pair = { cutoff = 2.5, shift = "force", types = [{ type = 1, epsilon = 1, sigma = 1 }] }
    statistics.every = 10
    output.history_every = 10
    """
CASES = {
    # Solid argon, stretched by 4% in each of two stages with different steps.
    "tension": """
        md.units = "metal"
        system = { lattice = "fcc", lattice_constant = 5.3, cells = [3, 3, 3], temperature = 20, masses = [39.95] }
        pair = { cutoff = 8, shift = "force", types = [{ type = 1, epsilon = 0.0103, sigma = 3.4 }] }
        statistics.every = 10
        output.history_every = 10
        [[stage]]
        steps = 300
        dt = 0.02
        thermostat = { temperature = 10, damping = 0.5 }
        barostat = { pressure = 0, damping = 2 }
        [[stage]]
        steps = 400
        dt = 0.01
        deform.rate.xx = 0.01
        thermostat = { temperature = 10, damping = 0.5 }
        barostat = { pressure = 0, damping = 1 }
        [[stage]]
        steps = 200
        dt = 0.02
        deform.rate = { xx = 0.01, yy = 0 }
        """,
    "couette": LENNARD_JONES
    + """
        system = { lattice = "fcc", density = 0.8442, cells = [3, 3, 7], temperature = 2 }
        boundary.z = "wall"
        time = { dt = 0.005, steps = 4000 }
        statistics.start = 8
        profile = { axis = "z", bins = 14, every = 10 }
        group.bottom = { where = "z < 1.5", frozen = true }
        group.Top = { where = "z > 9.8", velocity = [3, 0, 0] }
        group.film = { where = "z >= 1.5 && z <= 9.8", thermostat = { temperature = 1.1, axes = "y", damping = 0.05 } }
        """,
    "quasi-static": LENNARD_JONES
    + f"""
        system = {{ lattice = "fcc", density = 1, cells = [3, 3, 3] }}
        time.dt = 0.005
        stage = [{{ minimise.cell = "isotropic" }}, {"{ deform.strain.zz = 0.002, minimise = true }," * 6}]
        """,
    "indentation": LENNARD_JONES
    + """
        system = { lattice = "fcc", density = 1.05, cells = [3, 3, 3], temperature = 0.05 }
        boundary.z = "wall"
        time.dt = 0.005
        wall.z_low = { style = "lj93", epsilon = 1, sigma = 1, cutoff = 2.5, position = -0.8 }
        indenter = { centre = [2.3, 2.3, 6], radius = 2, k = 100 }
        stage = [{ steps = 200 }, { steps = 400, indenter.velocity = [0, 0, -0.5] }]
        """,
    "fluid": LENNARD_JONES
    + """
        system = { lattice = "fcc", density = 0.8442, cells = [3, 3, 3], temperature = 2.5 }
        time = { dt = 0.004, steps = 2000 }
        statistics.start = 2
        """,
}
GREEN_KUBO = ("time.steps=5000", "viscosity={window=0.16, every=4}", "conductivity={window=0.16, every=4}")
THERMOSTATTED = ("thermostat.temperature=1", "time.steps=5000", "statistics.start=8")
HALVES = ('group.left.where="x < 2.3"', 'group.right.where="x >= 2.3"')


@pytest.fixture(scope="module")
def material(solved, tmp_path_factory):
    """Returns the output folder of one of CASES, changed by `--set`."""
    folder = tmp_path_factory.mktemp("materials")
    for name, text in CASES.items():
        (folder / f"{name}.toml").write_text(text)
    return lambda name, *settings: solved(folder / f"{name}.toml", *settings)


def charts_of(folder, *references):
    """The charts, by their titles without the units."""
    run, read = Run(folder), read_references(references)
    return {chart.title.split(" (")[0]: chart for chart in result_charts(run, read) + history_charts(run, read)}


def shown_results(folder):
    return {label: [*map(float, re.findall(r"-?[\d.]+(?:e-?\d+)?", text))] for label, text in main_results(Run(folder))}


def test_loading_stages_join_into_one_curve(material):
    run, charts = Run(material("tension")), charts_of(material("tension"))
    assert np.array_equal(run.stress_strain["stress_xx"], run.stages["3"].stress_strain["stress_xx"])
    assert [title for title in charts if "against strain" in title] == ["Stress xx against strain"]
    curve = charts["Stress xx against strain"].table
    assert len(curve["time"]) == 60
    assert curve["strain_xx"] == pytest.approx(0.01 * (curve["time"] - 6))
    assert charts["Lengths of the cell"].dividers == pytest.approx((6, 10))
    assert "Tilts of the cell" not in charts


def test_stresses_their_bands_and_their_references_are_drawn_in_gigapascals(material, tmp_path):
    (tmp_path / "bars.csv").write_text("strain_xx,stress_xx\n0,0\n0.08,2000\n")
    chart = charts_of(material("tension"), tmp_path / "bars.csv")["Stress xx against strain"]
    with styled_figure(4, 3) as figure:
        draw_chart(axes := figure.add_subplot(), chart)
    stress, error = chart.table["stress_xx"] / 1e4, chart.table["stress_xx_error"] / 1e4
    assert axes.lines[0].get_ydata() == pytest.approx(stress)
    assert axes.lines[1].get_ydata() == pytest.approx([0, 0.2])
    assert axes.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx((stress + error).max())
    assert not [label for label in shown_results(material("tension")) if "Peak" in label]  # It is still elastic.
    broken = material("tension", "stage[2].steps=1400")
    curve = Run(broken).stress_strain
    peak = curve["stress_xx"].argmax()
    stress, error = curve["stress_xx"][peak] / 1e4, curve["stress_xx_error"][peak] / 1e4
    assert shown_results(broken)["Peak stress, stage 3 (GPa)"] == pytest.approx([stress, error], abs=0.1 * error)


def test_a_deforming_stage_is_judged_only_by_its_thermostat_and_barostat(material):
    checks = checks_of(material("tension"))
    assert set(checks) == {"Completion", "Thermostat, stage 2", "Barostat, stage 2"}
    assert overall(checks) == Grade.PASS


def test_minima_make_a_quasi_static_curve_from_the_relaxed_cell(material):
    folder = material("quasi-static")
    curve = charts_of(folder)["Quasi-static stress zz against strain"].table
    assert curve["strain_zz"] == pytest.approx(0.002 * np.arange(7))
    assert np.array_equal(curve["stress_zz"], Run(folder).minima["stress_zz"])
    checks = checks_of(folder)
    assert [check.grade for check in checks.values()] == [Grade.PASS] * 2
    assert max(check.value or 0 for check in checks.values()) == pytest.approx(
        Run(folder).minima["rms_force"].max() / Run(folder).case["minimise"]["tolerance"]
    )


def test_couette_flow_shows_only_the_components_that_it_has(material):
    charts = charts_of(material("couette"))
    assert list(charts["Velocity along z"].curves) == ["velocity_x"]
    assert list(charts["Stress along z"].curves.values()) == ["xx", "yy", "zz", "xz"]
    assert list(charts["Temperatures of groups"].curves) == ["film_temperature"]
    assert [title for title in charts if title.startswith(("Force", "Lengths"))] == ["Force on Top", "Force on bottom"]
    shown = shown_results(material("couette"))
    assert shown["Force on Top along x (ε/σ)"][0] < 0 < shown["Force on Top along z (ε/σ)"][0]
    assert not any("along y" in label for label in shown)


def test_a_thermostat_on_a_group_is_judged_without_the_flow(material):
    checks = checks_of(material("couette"))
    assert Run(material("couette")).results["temperature"] > 1.5 * 1.1
    assert checks["Thermostat of film"].grade == Grade.PASS
    assert "Equilibration" in checks
    assert "Energy drift" not in checks
    weak = checks_of(material("couette", "group.film.thermostat.damping=20"))
    assert weak["Thermostat of film"].grade == Grade.CAUTION


def test_a_sheared_fluid_may_run_a_little_above_its_thermostat(material):
    folder = material(
        "fluid", "system.cells=[5, 5, 5]", "deform.rate.xy=0.25", *THERMOSTATTED, "thermostat.type='langevin'"
    )
    results = Run(folder).results
    assert results["temperature"] > 1.02
    assert checks_of(folder)["Thermostat"].grade == Grade.PASS
    assert shown_results(folder)["Shear stress over its rate (ετ/σ³)"][0] == pytest.approx(
        results["shear_viscosity"], rel=0.03
    )
    assert list(charts_of(folder)["Tilts of the cell"].curves) == ["xy"]


def test_each_group_is_held_to_its_own_thermostat(material):
    baths = (
        "group.left.thermostat={temperature=2, damping=0.05}",
        "group.right.thermostat={temperature=1, damping=0.05}",
    )
    checks = checks_of(material("fluid", *HALVES, *baths))
    assert checks["Thermostat of left"].grade == checks["Thermostat of right"].grade == Grade.PASS


@pytest.mark.parametrize(
    ("action", "grade"),
    [("frozen=true", Grade.PASS), ("tether=20", Grade.PASS), ("force=[0, 1, 0]", None), ("velocity=[0, 1, 0]", None)],
)
def test_energy_is_judged_unless_a_group_does_work(material, action, grade):
    drift = checks_of(material("fluid", HALVES[0], f"group.left.{action}")).get("Energy drift")
    assert (drift and drift.grade) == grade


@pytest.mark.parametrize("coupling", ["isotropic", "semi-isotropic", "flexible"])
def test_enthalpy_is_conserved_while_a_piston_swings(material, coupling):
    crystal = ("system.cells=[4, 4, 4]", "system.density=1", "system.temperature=0.6")
    folder = material("fluid", *crystal, f'barostat={{pressure=5, damping=2, coupling="{coupling}"}}')
    checks, history = checks_of(folder), Run(folder).history
    assert np.ptp(history["total_energy"] + 5 * history["volume"]) > 0.05 * history["kinetic_energy"].mean()
    assert checks["Enthalpy drift"].grade == checks["Barostat"].grade == Grade.PASS
    assert "Energy drift" not in checks


def test_too_long_a_step_does_not_conserve_enthalpy(material):
    assert checks_of(material("fluid", "barostat.pressure=5", "time.dt=0.018"))["Enthalpy drift"].grade > Grade.PASS


def test_an_indenter_has_a_load_against_depth_and_does_work_only_while_it_moves(material):
    folder = material("indentation")
    charts, history = charts_of(folder), Run(folder).history
    curve = charts["Load on the indenter"].table
    assert curve["depth"] == pytest.approx(np.linspace(0, 1, 41))
    assert curve["load"].max() == history["indenter_force_z"].max() > 1
    assert list(charts["Force on walls"].curves) == ["wall_z_low_force"]
    checks = checks_of(folder)
    assert set(checks) == {"Completion", "Energy drift, stage 1", "Energy noise, stage 1"}
    assert overall(checks) == Grade.PASS


def test_a_green_kubo_integral_is_shown_with_its_result_and_its_warning(material, tmp_path):
    folder = material("fluid", *GREEN_KUBO)
    run, charts = Run(folder), charts_of(folder, folder / "viscosity.csv")
    level = charts["Viscosity"].level
    assert (level.value, level.error) == (run.results["viscosity"], run.results["viscosity_error"])
    assert level.value == pytest.approx(run.viscosity["viscosity"][-3:].mean())
    assert shown_results(folder)["Thermal conductivity (k/(στ))"] == pytest.approx(
        [run.results["conductivity"], run.results["conductivity_error"]], rel=0.06
    )
    compared = [title for title, chart in charts.items() if chart.references]
    assert compared == ["Shear stress autocorrelation", "Viscosity"]
    assert [gap.of_peak for gap in differences(charts["Viscosity"])] == [0]
    page = page_of(folder, tmp_path)
    assert "has not levelled off" in page.text["warnings"]
    assert "Reported" in page.plots["Viscosity (ετ/σ³)"]


def test_references_reach_profiles_and_groups(material, tmp_path):
    (tmp_path / "across.csv").write_text("z,velocity_y\n0,1\n12,1\n")
    (tmp_path / "drag.csv").write_text("time,Top_force_x\n0,-20\n20,-20\n")
    page = page_of(material("couette"), tmp_path, *(f"--reference={path}" for path in tmp_path.glob("*.csv")))
    assert {"Along x", "Along y", "across.csv"} <= set(page.plots["Velocity along z (σ/τ)"])
    assert "drag.csv" in page.plots["Force on Top (ε/σ)"]


def test_a_run_under_way_has_its_histories_and_no_tables(material, tmp_path):
    ignore = shutil.ignore_patterns("summary.json", "stages", "stress_strain.csv")
    folder = shutil.copytree(material("tension"), tmp_path / "running", ignore=ignore)
    assert Run(folder).stress_strain == {}
    assert result_charts(Run(folder), []) == []
    assert "Lengths of the cell" in charts_of(folder)
    assert overall(checks_of(folder)) == Grade.CAUTION
