"""a2solve-preview, and the views of the grid that it shares with the report."""

import math
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from a2tools import solver as asking
from a2tools.geometry import Geometry
from a2tools.preview import main
from a2tools.report.figures import styled_figure
from a2tools.report.solids.drawing import draw_view, geometry_png
from a2tools.report.solids.views import views_by_section
from tests.tools.conftest import ROOT
from tests.tools.solids.shapes import CYLINDER, box_stl
from tests.tools.test_report import HOSTILE

STRETCHED = ROOT / "cases/solids/cylinder-100.toml"
PICTURE = Path("out/case-preview.png")


@pytest.fixture(autouse=True)
def case(solver, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("case.toml").write_text(CYLINDER)


def views_of(case, *settings):
    return views_by_section(Geometry.read(asking.geometry(Path(case), settings)))


def drawn(view):
    """The solid fraction of each pixel of a view, and the places of its upright grid lines."""
    with styled_figure(4, 4) as figure:
        axes = figure.add_subplot()
        draw_view(figure, axes, view, None)
        return axes.images[0].get_array(), [line[0, 0] for line in axes.collections[0].get_segments()]


def test_the_script_draws_and_counts_the_cells_but_takes_no_step(solver, tmp_path, monkeypatch):
    case = Path("case.toml").rename(f"{HOSTILE}.toml")
    monkeypatch.setenv("A2SOLVE", "missing")
    command = [sys.executable, ROOT / "scripts/a2solve-preview", case, "--solver", solver]
    result = subprocess.run([*command, "--set", "domain.cells=[60, 1, 30]"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    name, _, across, _, _, _, up, *_ = result.stdout.split()
    assert (name, float(across), float(up)) == ("rod", pytest.approx(24, abs=0.2), pytest.approx(12, abs=0.2))
    (picture,) = Path("out").iterdir()
    assert picture.name == f"{HOSTILE}-preview.png"
    red, _, blue = np.moveaxis(np.asarray(Image.open(picture).convert("RGB"), int), 2, 0)
    assert 0.03 < (blue - red > 60).mean() < 0.13  # The rod fills 0.126 of the box, and that fills most of the picture.


def test_a_stretched_grid_is_drawn_true_and_a_small_solid_is_shown_close_up():
    ((whole, close),) = views_of(STRETCHED)
    assert whole.spans == ((0, 60), (0, 50))
    pixels, lines = drawn(close)
    (left, right), (bottom, top) = close.spans
    assert 19 < left < 19.5 < 20.5 < right < 21
    x, z = np.meshgrid(np.linspace(left, right, pixels.shape[1]), np.linspace(bottom, top, pixels.shape[0]))
    radius = np.hypot(x - 20, z - 25)
    assert (pixels[radius < 0.44] == 1).all()  # A cell's diagonal is 0.05.
    assert (pixels[radius > 0.56] == 0).all()
    assert pixels.mean() * (right - left) * (top - bottom) == pytest.approx(math.pi / 4, rel=0.005)

    s = np.arange(385) / 384
    faces = 20 + 2 * np.sinh(np.arcsinh(-10) * (1 - s) + np.arcsinh(20) * s)
    np.testing.assert_allclose(lines, faces[(left - 1e-9 < faces) & (faces < right + 1e-9)])
    np.testing.assert_allclose(drawn(whole)[1], faces[::4], atol=1e-9)


def test_each_section_of_a_mesh_has_its_own_axes():
    Path("box.stl").write_text(box_stl(1, 0.5, 0.25))
    settings = "domain.cells=[16, 16, 16]", "solid=[{file='box.stl', translate=[0.3, 0.25, 1]}]"
    areas = {}
    for view, *_ in views_of("case.toml", *settings):
        pixels = drawn(view)[0]
        areas[view.axes] = pixels.mean() * math.prod(view.lengths)
        assert np.ptp(np.nonzero(pixels.any(axis=1))) / len(pixels) == pytest.approx(
            {"y": 0.5, "z": 0.125}[view.axes[1]], abs=0.01
        )
    assert areas == pytest.approx({("x", "z"): 0.25, ("x", "y"): 0.5, ("y", "z"): 0.125}, rel=0.01)


@pytest.mark.parametrize("inside", ["(x - 1)^2 + (z - 1)^2 > 0.8", "z < 0.5", "x > 1"])
def test_a_large_solid_gets_a_detail_of_its_surface(inside):
    settings = "domain.cells=[200, 1, 200]", "boundary={x='wall', z='wall'}", f"solid[0].inside='{inside}'"
    ((_, detail),) = views_of("case.toml", *settings)
    assert max(detail.cell_counts) < 40
    assert 0.2 < drawn(detail)[0].mean() < 0.8


def test_a_huge_grid_is_drawn_in_seconds():
    cells = 100_000
    rows = np.arange(40_000, 60_000)
    strips = np.column_stack([rows, rows, np.full(len(rows), 5000), np.ones(len(rows))])
    faces = np.linspace(0, 1, cells + 1)
    tables = {"x_faces": faces, "y_faces": [0, 1], "z_faces": faces, "cut.y.position": [0.5], "cut.y.strips": strips}
    geometry = Geometry.read({"tables": tables})
    began = time.process_time()
    geometry_png(geometry, "huge", "test")
    assert time.process_time() - began < 10  # Its section has 1e10 cells.
    assert drawn(views_by_section(geometry)[0][0])[0].mean() == pytest.approx(0.2 * 0.05, rel=0.05)


@pytest.mark.parametrize(
    ("inside", "complaint"), [("abs(x - 1) < 0.01", "is thinner than a cell"), ("x > 5 && x < 5", "misses the grid")]
)
def test_refused_solids_are_still_drawn(capsys, inside, complaint):
    assert main(["case.toml", f"--set=solid[0].inside='{inside}'"]) == 2
    assert f"error: solid[0] (rod) {complaint}" in capsys.readouterr().err
    assert Image.open(PICTURE).width > 500


def test_a_warning_is_printed_and_is_no_refusal(capsys):
    assert main(["case.toml", "--set=flow.bulk_velocity=100", "--set=flow.body_force=[0, 0, 0]"]) == 0
    assert "warning: initial.noise" in capsys.readouterr().err


@pytest.mark.parametrize("cells", ["[8, 8, 8]", "[1, 1, 8]"])
def test_a_case_without_solids_shows_its_grid(capsys, cells):
    Path("case.toml").write_text(CYLINDER.partition("solid =")[0])
    assert main(["case.toml", f"--set=domain.cells={cells}"]) == 0
    assert capsys.readouterr().out == f"The case has no solids.\nWrote {PICTURE}\n"


def test_only_its_own_picture_is_replaced(capsys):
    assert main(["case.toml"]) == 0
    first = PICTURE.read_bytes()
    assert main(["case.toml", "--set=domain.cells=[24, 1, 24]"]) == 0
    assert PICTURE.read_bytes() != first

    Image.new("RGB", (4, 4)).save("photo.png")
    Path("link.png").symlink_to("case.toml")
    Path("folder.png").mkdir()
    photo = Path("photo.png").read_bytes()
    for name in ("photo.png", "link.png", "folder.png"):
        assert main(["case.toml", "--output", name]) == 2
        assert f"{name} exists and is not a preview" in capsys.readouterr().err
    assert (Path("photo.png").read_bytes(), Path("case.toml").read_text()) == (photo, CYLINDER)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.toml"], "missing.toml"),
        (["case.toml", "--set=solid[0].size=1"], "solid[0].size"),
        (["case.toml", "--output=picture.svg"], "ends in .png"),
        (["case.toml", "--solver=./missing"], "cannot run ./missing"),
        ([str(ROOT / "cases/lj-melt.toml")], "only a flow"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(capsys, arguments, complaint):
    assert main(arguments) == 2
    assert complaint in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["case.toml"]
