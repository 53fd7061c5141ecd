"""a2solve-study --sweep, run by mpirun on tiny cases; and what runs record of their [parameters]."""

import csv
import random
import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from a2tools import Run
from a2tools.solver import ToolError
from a2tools.study.case import Case
from a2tools.study.sweep.design import as_toml, folder_name, parse_sweep
from tests.tools.conftest import CASES
from tests.tools.test_study import HOSTILE, study, surroundings, texts_in_plot  # noqa: F401

# Plane Poiseuille flow, whose bulk velocity is force / (3 viscosity).
POISEUILLE = """
    parameters = { Re = 1, force = 3, end = "6 * Re" }
    domain = { size = [1, 1, 2], cells = [1, 1, 24] }
    boundary.z = "wall"
    flow = { viscosity = "1 / Re", body_force = ["force", 0, 0] }
    time.end = "end"
    """
FOLDER = Path("out/case-sweep")


def sweep(*arguments, text=POISEUILLE):
    Path("case.toml").write_text(text)
    return study("case.toml", "--local", "--device=cpu", "--plot=bulk_velocity", *arguments)


def column(name, folder=FOLDER):
    with (folder / "study.csv").open(newline="", encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file)]


def test_each_run_has_its_values_and_a_sweep_can_be_extended(capsys):
    assert sweep("--sweep=parameters.Re=1,2", "--sweep=parameters.force=3") == 0
    first = (FOLDER / "Re=1_force=3/run/summary.json").read_text()
    assert sweep("--sweep=parameters.force=3.0,2*3", "--sweep=parameters.Re=1") == 0
    assert (FOLDER / "Re=1_force=3/run/summary.json").read_text() == first
    assert column("parameters.force") == ["3.0", "6.0"]
    assert [*map(float, column("bulk_velocity"))] == pytest.approx([1, 2], rel=0.005)
    assert {"bulk_velocity", "force", "Re = 1"} <= set(texts_in_plot(FOLDER))

    one = ["--sweep=parameters.force=3", "--sweep=parameters.Re=2"]
    run = FOLDER / "Re=2_force=3/run"
    assert Run(run).parameters == {"Re": 2, "force": 3, "end": 12}
    assert "parameters.Re = 2.0" in (run / "case.toml").read_text()
    assert sweep(*one, "--set=parameters.end=13", "--gather") == 0
    assert (column("status"), column("note")) == (["missing"], ["the case has changed since it ran"])
    assert sweep(*one, "--set=parameters.end=13") == 0
    assert [(change["key"], change["time"]) for change in Run(run).changes] == [("time.end", 12)]
    assert "parameters.end was 12.0, and is now 13.0" in (run.parent / "log.txt").read_text()

    assert sweep(*one, "--set=parameters.end=13", "--plot=drag") == 2
    assert "no run has the result drag" in capsys.readouterr().err
    assert sweep("--sweep=flow.viscosity=1") == 2
    assert "differs in its keys" in capsys.readouterr().err


def test_a_changed_parameter_is_named_and_its_old_results_are_kept_but_not_shown():
    assert sweep("--sweep=parameters.Re=1") == 0
    before = (FOLDER / "Re=1/run/summary.json").read_text()
    assert sweep("--sweep=parameters.Re=1", "--set=parameters.force=4") == 1
    assert "another case; parameters.force was 3.0, and is now 4.0; flow.body_force was" in column("note")[0]
    assert "bulk_velocity" not in (FOLDER / "study.csv").read_text()
    assert (FOLDER / "Re=1/run/summary.json").read_text() == before


def test_a_run_that_blows_up_is_reported_and_the_others_go_on(capsys):
    assert sweep("--sweep=time.dt=0.1,0.002") == 1
    assert column("status") == ["failed", "done"]
    assert "blew up" in column("note")[0]
    assert str(FOLDER / "time.dt=0.1/log.txt") in capsys.readouterr().out


def test_molecular_dynamics_has_error_bars_and_names_stay_text():
    Path(f"{HOSTILE}.toml").write_text(CASES["liquid"] + "parameters.T = 1\nthermostat.temperature = 'T'")
    flags = ["--local", "--output=out", "--sweep=parameters.T=1,2"]
    assert study(f"{HOSTILE}.toml", *flags, "--set=thermostat.type='langevin'", "--set=thermostat.damping=0.05") == 0
    assert [*map(float, column("temperature", Path("out")))] == pytest.approx([1, 2], rel=0.05)
    assert all(0 < float(error) < 0.05 for error in column("temperature_error", Path("out")))
    assert HOSTILE in " ".join(texts_in_plot("out"))
    assert ElementTree.parse("out/study.svg").find(".//*[@id='LineCollection_1']") is not None
    assert not [*Path().rglob("trap")]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sweep=parameters.re=1,2"], "parameters.re: no expression uses it; did you mean parameters.Re?"),
        (["--sweep=parameters.Re=1,-1"], "with parameters.Re=-1: "),
        (["--sweep=parameters.Re=1e6,1000000"], "has the value 1e6 twice"),
        (["--sweep=parameters.Re=1,,2"], "expected KEY=VALUE"),
        (["--sweep=parameters.Re"], "expected KEY=VALUE"),
        (["--sweep=parameters.Re=1]\ntime.end=[2"], "expected KEY=VALUE"),
        (["--sweep=parameters.Re=1", "--sweep=parameters.Re=2"], "swept twice"),
        (["--sweep=parameters.Re=1", "--set=parameters.Re=2"], "both set and swept"),
        (["--sweep=parameters.Re=1", "--steps=5"], "takes no --steps"),
        (["--gpus=1"], "--plot needs --sweep"),
    ],
)
def test_bad_input_starts_nothing(capsys, flags, cause):
    assert sweep(*flags) == 2
    assert cause in capsys.readouterr().err
    assert not Path("out").exists()


def test_a_dry_run_prices_whole_runs_that_may_resume(capsys):
    Path("case.toml").write_text(POISEUILLE)
    assert study("case.toml", "--sweep=domain.cells=[8,8,24],[8,8,48]", "--dry-run", "--spot") == 0
    printed = capsys.readouterr().out
    assert (printed.count("--partition=highgpu1gspot"), printed.count("Predicted price")) == (2, 1)
    assert "--fresh" not in printed
    assert not Path("out").exists()


def test_a_timed_case_drops_the_parameters_of_the_keys_that_it_drops():
    Path("case.toml").write_text(POISEUILLE)
    assert tomllib.loads(Case.read(Path("case.toml")).text_for_timing(2))["parameters"] == {"Re": 1, "force": 3}


def test_any_values_read_back_and_get_safe_folders_of_their_own():
    chance = random.Random(2)

    def value(depth):
        kinds = [
            lambda: chance.randint(-(10**7), 10**7),
            lambda: chance.uniform(-1, 1) * 10 ** chance.randint(-30, 30),
            lambda: "".join(chance.choices([*HOSTILE, "..", "/", ",", "\n", "]"], k=chance.randint(0, 9))),
            lambda: [value(depth + 1) for _ in range(3)],
            lambda: {"type": value(depth + 1), "on": True},
        ]
        return chance.choice(kinds[: 5 if depth < 2 else 3])()

    values = [*{as_toml(each): each for each in (value(0) for _ in range(300))}.values()]
    assert parse_sweep(f"a.b={','.join(map(as_toml, values))}") == ("a.b", values)
    names = {folder_name({"a.b": each}) for each in values}
    assert len(names) == len(values)
    assert all(re.fullmatch(r"a\.b=[A-Za-z0-9._=-]{0,100}", name) for name in names)
    assert parse_sweep("flow.precision=single, double") == ("flow.precision", ["single", "double"])
    with pytest.raises(ToolError, match="give it a parameter"):
        parse_sweep("domain.cells[0]=1,2")
    assert parse_sweep("stage[0].steps=1,2") == ("stage[0].steps", [1, 2])


def test_commas_within_an_expression_do_not_part_values():
    assert parse_sweep("parameters.f=max(1, min(2, t)), 3") == ("parameters.f", ["max(1, min(2, t))", 3])
