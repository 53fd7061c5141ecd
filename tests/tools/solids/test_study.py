"""Scaling studies and sweeps of cases with solids."""

import math
import tomllib
from pathlib import Path

import pytest

from a2tools import Run
from a2tools.study.case import Case
from tests.tools.conftest import ROOT
from tests.tools.solids.shapes import CYLINDER, box_stl
from tests.tools.test_study import study, surroundings, table, texts_in_plot  # noqa: F401
from tests.tools.test_sweep import column

PIPE = ROOT / "cases/solids/laminar-pipe.toml"
BRICK = """
    domain = { size = [2, 2, 2], cells = [12, 12, 12] }
    flow = { viscosity = 0.1, body_force = [1, 0, 0] }
    time.steps = 5
    solid = [{ name = "brick", file = "meshes/brick.stl", translate = [0.47, 0.45, 0.53] }]
    """
LOCALLY = "--local", "--device=cpu"


@pytest.fixture
def brick():
    """A case in another folder, with a relative path to its mesh."""
    Path("cases/meshes").mkdir(parents=True)
    Path("cases/meshes/brick.stl").write_text(box_stl(1, 1, 0.5))
    Path("cases/case.toml").write_text(BRICK)
    return "cases/case.toml"


def test_a_strong_study_finds_the_mesh_and_notices_when_it_changes(brick, capsys):
    arguments = brick, *LOCALLY, "--steps=4", "--gpus", "1", "2"
    assert study(*arguments) == 0
    for point in ("1x1", "1x2"):
        assert table("out/case-strong")[point]["status"] == "done"
        assert Run(f"out/case-strong/{point}/run").results["fluid_volume"] == pytest.approx(7.5, rel=0.005)
    Path("cases/meshes/brick.stl").write_text(box_stl(1, 1, 1))
    assert study(*arguments) == 2
    assert "differs in its case" in capsys.readouterr().err


def test_a_sweep_may_change_one_key_of_one_solid(brick, capsys):
    arguments = brick, *LOCALLY, "--sweep=solid[0].scale=1,1.3", "--plot=fluid_volume"
    assert study(*arguments) == 0
    assert column("folder") == ["solid.0.scale=1", "solid.0.scale=1.3"]
    # A brick three cells high has rounded edges on the grid.
    assert [8 - float(volume) for volume in column("fluid_volume")] == pytest.approx([0.5, 0.5 * 1.3**3], rel=0.1)
    assert study(*arguments, "--sweep=solid=[]") == 2
    assert "swept twice" in capsys.readouterr().err
    Path("cases/meshes/brick.stl").write_text(box_stl(1, 1, 1))
    assert study(*arguments) == 2
    assert "differs in its input files" in capsys.readouterr().err


def test_a_sweep_plots_only_the_first_solids_unless_asked():
    solids = [f"{{name='{name}', inside='abs(x - {x}) + abs(z - 1) < 0.2'}}" for name, x in (("a", 0.3), ("b", 1))]
    solids.append("{name='a_b', inside='abs(x - 1.7) + abs(z - 1) < 0.2'}")
    Path("case.toml").write_text(CYLINDER.partition("time")[0] + f"time.steps = 2\nsolid = [{', '.join(solids)}]")
    assert study("case.toml", *LOCALLY, "--sweep=flow.viscosity=0.1") == 0
    texts = set(texts_in_plot(Path("out/case-sweep")))
    assert {"a_force_x", "b_force_x"} <= texts
    assert "a_b_force_x" not in texts
    assert float(column("a_b_force_x")[0]) > 0


def test_a_weak_study_lengthens_a_pipe():
    assert study(PIPE, *LOCALLY, "--weak", "--steps=4", "--gpus", "2", "--set=domain.cells=[4, 24, 24]") == 0
    run = Run("out/laminar-pipe-weak/1x2/run")
    assert run.case["domain"]["cells"] == [8, 24, 24]
    assert run.results["fluid_volume"] == pytest.approx(2 * math.pi, rel=0.005)


def test_a_weak_study_does_not_grow_along_an_axis_where_a_solid_varies(brick, capsys):
    for arguments, complaint in (
        ([brick], "along x: solid[0] (brick) may vary"),
        ([PIPE, "--grow=xy"], "along y: solid[0] (pipe) may vary"),
    ):
        assert study(*arguments, "--weak", "--dry-run") == 2
        assert complaint in capsys.readouterr().err
    # The hill's expression has x only through a parameter.
    hill = ROOT / "cases/solids/periodic-hill.toml"
    assert "x" not in tomllib.loads(hill.read_text())["solid"][0]["inside"]
    assert Case.read(hill, ["domain.cells=[24, 8, 16]"]).axes_to_grow(None) == "y"
