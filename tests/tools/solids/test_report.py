"""The page of a run with solids, and what `Run` reads of it."""

import math
import re
import shutil

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.charts import history_charts, result_charts
from a2tools.report.command import main
from a2tools.report.figures import fluid_image
from a2tools.report.headline import main_results
from a2tools.report.references import PIPE
from a2tools.report.slices import field_slices, section_slices
from a2tools.report.solids.table import solid_table
from a2tools.solver import ToolError
from tests.tools.conftest import ROOT
from tests.tools.solids.shapes import CYLINDER
from tests.tools.test_report import page_of

LAMINAR_PIPE = ROOT / "cases/solids/laminar-pipe.toml"
SMALL_PIPE = "domain.cells=[1, 24, 24]", "time.end=15"
# The rod is insulated, so the scalar stays at 300 in the fluid.
WARM = "scalar.T={diffusivity=0.1, initial=300}", "time={steps=30}", "statistics={start=0, over='y'}"


def test_run_reads_the_geometry_and_the_radial_profiles(solved):
    run = Run(solved(LAMINAR_PIPE, *SMALL_PIPE))
    assert run.geometry.pipe == pytest.approx([1.113, 1.087, 1], abs=1e-3)
    assert run.geometry.solids["pipe"].area == pytest.approx(2 * math.pi, rel=0.005)
    assert run.geometry.fluid_volume == pytest.approx(math.pi, rel=0.005)
    cells = np.arange(24)
    fractions = run.geometry.cuts["x"].solid_fraction(cells, cells)
    np.testing.assert_allclose(fractions, run.snapshot()["solid"][:, :, 0], atol=1e-3)
    np.testing.assert_allclose(run.radial["u"], 1 - run.radial["r"] ** 2, atol=0.004)


def test_a_run_without_solids_has_an_empty_geometry_and_a_damaged_one_is_named(solved, run_of, tmp_path):
    plain = Run(solved("poiseuille"))
    assert (plain.radial, plain.geometry.solids, plain.geometry.pipe) == ({}, {}, None)
    folder = shutil.copytree(run_of(CYLINDER).folder, tmp_path / "run")
    (folder / "geometry.json").write_text('{"solids": ["rod"]}')
    with pytest.raises(ToolError, match=r"geometry\.json is damaged"):
        _ = Run(folder).geometry


def test_the_page_shows_the_force_that_balances_the_drive(run_of, tmp_path):
    page = page_of(run_of(CYLINDER).folder, tmp_path, "--picture", tmp_path / "picture.png")
    for text in (page.text["dl"].partition("Force along x, rod")[2], page.text["solids"].partition("19.2")[2]):
        force = float(re.search(r"\d\.\d{3}", text)[0])
        assert force == pytest.approx(0.5 * (4 - math.pi * 0.16), rel=0.003)
    assert {"Force along x on rod", "Grid at y = 0.5"} <= page.plots.keys()
    assert "Force along y on rod" not in page.plots
    assert "past 1 solid" in page.text["header"]


@pytest.mark.parametrize("source", ["checkpoints", "snapshots"])
def test_pictures_mask_the_solid_and_take_no_colour_from_it(run_of, tmp_path, source):
    folder = shutil.copytree(run_of(CYLINDER, *WARM).folder, tmp_path / "run")
    shutil.rmtree(folder / ({"checkpoints", "snapshots"} - {source}).pop())
    run = Run(folder)
    for plane in (field_slices(run)[-1], section_slices(run)[-1]):
        image = fluid_image(plane)
        x, z = np.meshgrid(np.linspace(0, 2, image.shape[1]), np.linspace(0, 2, image.shape[0]))
        radius = np.hypot(x - 1, z - 1)
        assert np.isnan(image[radius < 0.385]).all()
        np.testing.assert_allclose(image[radius > 0.415], 300)


def test_slices_pass_through_a_small_solid_and_show_it_close_up(run_of):
    ball = "solid[0].inside='(x - 2)^2 + (y - 1.1)^2 + (z - 3.1)^2 < 0.25'"
    planes = field_slices(run_of(CYLINDER, "domain={size=[20, 4, 4], cells=[100, 20, 20]}", ball, "time={steps=2}"))
    assert [plane.title.split(",")[0] for plane in planes[:2]] == ["Velocity u at y = 1.1", "Velocity u at z = 3.1"]
    (left, right), _ = planes[-1].window
    assert left < 1 < 5 < right < 12


def test_profiles_have_a_gap_where_there_is_no_fluid(run_of):
    slab = "domain.cells=[1, 1, 16]", "solid[0].inside='abs(z - 1) < 0.25'", "output.profiles_every=10"
    run = run_of(CYLINDER, *slab, *WARM[:2])
    charts = {chart.title: chart for chart in history_charts(run, []) + result_charts(run, [])}
    expected = np.where(abs(np.arange(16) - 7.5) < 2, np.nan, 300)
    np.testing.assert_allclose(charts["Mean of T"].table["T"], expected)
    np.testing.assert_allclose(charts["Plane means of T in time"].table["1"], expected)


def test_the_table_has_error_bars_a_heat_flux_and_a_strouhal_number(run_of):
    # A force across the stream gives a lift of frequency 2. The rod gives 0.5 to each unit of its area.
    rocked = "flow={viscosity=0.02, bulk_velocity=1, body_force=[0, 0, 'sin(4*pi*t)']}", "domain.cells=[24, 1, 24]"
    heated = "scalar.T.diffusivity=0.02", "solid[0].scalar.T={flux=0.5}"
    run = run_of(CYLINDER, *rocked, *heated, "time={dt=0.02, end=40}", "statistics={start=10, every=1}")
    table = solid_table(run)
    row = dict(zip(table.headings, *table.rows, strict=True))
    assert float(row["Flux of T"].split()[0]) == pytest.approx(0.5 * 0.8 * math.pi, rel=0.02)
    assert float(row["Strouhal number"].split()[0]) == pytest.approx(2 * 0.8, rel=0.02)
    mean, error = map(float, row["Force along z"].split("±"))
    assert (mean, error) == pytest.approx((0, run.results["rod_force_z_error"]), abs=3 * error, rel=0.05)
    labels = dict(main_results(run))
    assert labels["Strouhal number, rod"] == row["Strouhal number"]
    assert "Force along z, rod" not in labels


def test_a_pipe_is_plotted_in_wall_units_against_a_published_file(solved, tmp_path, capsys):
    # Hagen-Poiseuille flow with u_tau = sqrt(0.2), in the layout of El Khoury and others.
    re_tau = math.sqrt(20)
    rows = [f"{y} {y * re_tau} {re_tau * (y - y * y / 2)} 0 0 0 0 0 0" for y in np.linspace(1, 0, 50)]
    reference = tmp_path / "pipe.dat"
    reference.write_text("\n".join([f"% Re_tau = {re_tau:.10E}", f"% {PIPE} %", *rows]))
    page = page_of(solved(LAMINAR_PIPE, *SMALL_PIPE), tmp_path, "--reference", reference)
    assert "pipe.dat" in page.plots["Mean velocity in wall units"]
    assert "Re_tau = 4.4721" in page.text["references"]
    assert float(re.search(r"u_plus ([\d.]+)%", page.text["references"])[1]) < 0.5
    assert "Pipe flow" in page.text["header"]
    assert "Balance of shear stress" not in page.plots
    assert float(re.search(r"Friction Reynolds number([\d.]+)", page.text["dl"])[1]) == pytest.approx(re_tau, rel=0.005)

    assert main([str(solved("poiseuille")), f"--reference={reference}", f"--output={tmp_path / 'other.html'}"]) == 2
    assert "nothing to compare" in capsys.readouterr().err


def test_hundreds_of_solids_make_a_short_page_with_the_most_heavily_loaded(run_of, tmp_path):
    radii = dict.fromkeys(range(225), 0.28) | {117: 0.45}
    solids = [f"{{inside='(x - {n // 15 + 0.5})^2 + (z - {n % 15 + 0.5})^2 < {r}^2'}}" for n, r in radii.items()]
    grid = "domain={size=[15, 1, 15], cells=[75, 1, 75]}", "time={steps=30}"
    run = run_of(CYLINDER.partition("solid =")[0] + f"solid = [{', '.join(solids)}]", *grid)
    page = page_of(run.folder, tmp_path)
    assert solid_table(run).rows[0][0] == "solid118"
    assert len(re.findall(r"solid\d+", page.text["solids"])) == 20
    assert "on the worst of 225 solids, of which 225 do not pass" in page.text["checks"]
    assert "solid118" in page.plots["Force along x on 6 of 225 solids"]
    assert len(page.plots) < 25
    assert len(page.text["checks"]) + len(page.text["warnings"]) < 5000
