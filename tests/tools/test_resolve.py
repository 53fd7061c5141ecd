"""`a2solve resolve`, and reports of runs whose folders hold less than it prints."""

import json
import shutil

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.checks import Grade
from a2tools.report.command import main
from a2tools.report.page import all_checks
from a2tools.solver import ToolError, resolve
from tests.harness.launch import CASES, CHANNEL, ROOT

STILL_LAYER = (
    "flow={viscosity=0.1}",
    "initial={noise=0}",
    "scalar.T={diffusivity=0.1, buoyancy=[0, 0, 1], initial='1 - z / 2', z_low={value=1}, z_high={value=0}}",
)


def test_a_dotted_key_merges_and_an_inline_table_replaces(solver):
    answer = resolve(CHANNEL, ["domain . size=['2 * pi', 1, 2]", "time={steps=3}"])
    assert answer["given"]["domain"]["size"] == ["2 * pi", 1, 2]
    assert answer["case"]["domain"]["size"] == [2 * np.pi, 1, 2]
    assert answer["given"]["time"] == {"steps": 3}
    assert answer["case"]["time"]["hang_limit"] == 600


def test_the_faces_of_a_grid_too_large_to_allocate_follow_the_manuals_tanh(solver):
    answer = resolve(CHANNEL, ["domain={size=[4, 3, 2], cells=[10000, 10000, 10000], stretch=2}"])
    across = np.linspace(-1, 1, 10001)
    np.testing.assert_allclose(answer["derived"]["z_faces"], 1 + np.tanh(2 * across) / np.tanh(2), atol=1e-15)
    np.testing.assert_allclose(answer["derived"]["x_faces"], 2 + 2 * across, atol=1e-15)


@pytest.mark.parametrize(("name", "method"), [("channel", "flow"), ("liquid", "md")])
def test_a_run_stores_what_resolve_prints(solved, name, method):
    run = Run(solved(name, ranks=2))
    answer = resolve(run.folder.parent / "case.toml")
    assert answer["method"] == run.record["method"] == method
    assert (answer["case"], answer["derived"]) == (run.case, run.record["derived"])


def test_a_bad_key_is_named(solver):
    with pytest.raises(ToolError, match=r"did you mean pair\.cutoff"):
        resolve(CASES / "lj-melt.toml", ["pair.cutof=3"])


def checks_of(folder):
    return {check.name: check for check in all_checks(Run(folder))}


def as_an_older_release_left_it(folder, tmp_path, *missing):
    copy = shutil.copytree(folder, tmp_path / "run", ignore=shutil.ignore_patterns(*missing))
    record = {key: value for key, value in Run(folder).record.items() if key not in ("method", "derived")}
    (copy / "record.json").write_text(json.dumps(record))
    return copy


@pytest.mark.parametrize(
    ("missing", "has_solver"),
    [(["checkpoints"], False), (["profiles.csv"], False), (["checkpoints", "profiles.csv"], True)],
)
def test_an_older_runs_grid_comes_from_its_files_or_the_solver(solved, tmp_path, monkeypatch, missing, has_solver):
    folder = solved("channel", ranks=2)
    if not has_solver:
        monkeypatch.setenv("A2SOLVE", "/absent")
    expected, found = checks_of(folder), checks_of(as_an_older_release_left_it(folder, tmp_path, *missing))
    for name in ("Streamwise spacing", "Spanwise spacing", "Spacing at the wall", "Spacing at the centre"):
        assert found[name].value == pytest.approx(expected[name].value, rel=1e-12)


def test_a_grid_that_cannot_be_known_is_not_judged(solved, tmp_path, monkeypatch):
    folder = as_an_older_release_left_it(solved("channel", ranks=2), tmp_path, "checkpoints", "profiles.csv")
    monkeypatch.setenv("A2SOLVE", "/absent")
    assert checks_of(folder)["Resolution"].grade == Grade.NOTE


def test_the_onset_of_convection_needs_a_solver_only_for_an_older_run(solved, tmp_path, monkeypatch):
    folder = solved("poiseuille", *STILL_LAYER)
    older = as_an_older_release_left_it(folder, tmp_path)
    assert checks_of(older)["Onset of convection"].limits == "≤ 1,708"
    monkeypatch.setenv("A2SOLVE", "/absent")
    assert checks_of(folder)["Onset of convection"].limits == "≤ 1,708"
    assert checks_of(older)["Onset of convection"].grade == Grade.NOTE


@pytest.mark.parametrize("stored", ["format-1/flow", "format-1/md", "format-2/single-flow"])
def test_a_stored_run_gets_a_report_without_a_solver(tmp_path, monkeypatch, stored):
    monkeypatch.setenv("A2SOLVE", "/absent")
    folder = ROOT / "tests" / "stored" / stored / "run"
    assert stored.endswith(Run(folder).method)
    assert main([str(folder), f"--output={tmp_path / 'page.html'}"]) == 0
