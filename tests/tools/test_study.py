"""a2solve-study, run by mpirun on tiny cases."""

import csv
import fcntl
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from a2tools.study.command import main
from tests.harness.launch import CHANNEL, ROOT, SOLVER

MELT = ROOT / "cases" / "lj-melt.toml"
SMALL = "--set=domain.cells=[16,16,16]"
LOCALLY = ["--local", "--steps=12", "--gpus", "1", "2"]
ON_CPUS = [*LOCALLY, "--device=cpu"]
HOSTILE = '=1+1 it\'s "$(touch trap)" <b>%j $\\frac{$ é流'


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    monkeypatch.setenv("A2SOLVE", str(SOLVER.resolve()))
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    # There may be more ranks than idle cores.
    monkeypatch.setenv("OMPI_MCA_rmaps_base_oversubscribe", "1")
    monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "1")
    monkeypatch.chdir(tmp_path)


def study(*arguments):
    try:
        return main([str(argument) for argument in arguments])
    except SystemExit as refusal:
        return refusal.code


def table(folder="out/channel-strong"):
    with Path(folder, "study.csv").open(newline="", encoding="utf-8") as file:
        return {row["point"]: row for row in csv.DictReader(file)}


def summary_file(point, folder="out/channel-strong"):
    return Path(folder, point, "run", "summary.json")


def summary(*where):
    return json.loads(summary_file(*where).read_text())


def case_as_run(point, folder):
    return tomllib.loads(Path(folder, point, "run", "case.toml").read_text())


def texts_in_plot(folder="out/channel-strong"):
    return [text.text for text in ElementTree.parse(Path(folder, "study.svg")).iterfind(".//{*}text")]


def planned(case, machine, *flags):
    return json.loads(
        subprocess.check_output([os.environ["A2SOLVE"], "plan", case, "--machine", machine, "--json", *flags])
    )


@pytest.fixture
def wrap_solver(tmp_path, monkeypatch):
    """Puts shell commands between mpirun and the solver. `plan` and `resolve` are left alone."""
    real = shlex.quote(os.environ["A2SOLVE"])

    def wrap(commands):
        wrapper = tmp_path / "wrapper"
        wrapper.write_text(
            f'#!/bin/bash\nsolver={real}\n[[ $1 =~ ^(plan|resolve)$ ]] && exec "$solver" "$@"\n{commands}\n'
        )
        wrapper.chmod(0o755)
        monkeypatch.setenv("A2SOLVE", str(wrapper))

    return wrap


def test_a_strong_study_reports_what_its_runs_measured(capsys):
    assert study(CHANNEL, SMALL, "--set=output.snapshot_every=2", "--set=time.end=0.5", *ON_CPUS) == 0

    rows, one, two = table(), summary("1x1"), summary("1x2")
    assert [(run["ranks"], run["steps"]) for run in (one, two)] == [(1, 12), (2, 12)]
    speed_up = one["seconds_per_step"] / two["seconds_per_step"]
    assert float(rows["1x2"]["seconds_per_step"]) == two["seconds_per_step"]
    assert float(rows["1x2"]["speed_up"]) == pytest.approx(speed_up)
    assert float(rows["1x2"]["efficiency"]) == pytest.approx(speed_up / 2)

    phases = {name: float(cell) for name, cell in rows["1x2"].items() if name.startswith("seconds_in_")}
    assert sum(phases.values()) == pytest.approx(two["seconds_per_step"])
    assert "seconds_in_last files" not in phases
    assert phases["seconds_in_momentum"] / phases["seconds_in_transforms"] == pytest.approx(
        two["phase_seconds"]["momentum"] / two["phase_seconds"]["transforms"]
    )

    plans = [planned(CHANNEL, f"a2-highgpu-{gpus}g", SMALL, "--set=time.end=0.5") for gpus in (1, 2)]
    assert float(rows["1x2"]["predicted_speed_up"]) == pytest.approx(
        plans[0]["seconds_per_step"] / plans[1]["seconds_per_step"]
    )
    assert int(rows["1x2"]["case_steps"]) == round(plans[1]["steps"]) != 12

    assert (rows["1x2"]["hardware"], rows["1x2"]["dollars"]) == ("CPU", "")
    assert "different hardware" in capsys.readouterr().out
    assert any("different hardware" in text for text in texts_in_plot())
    assert {"measured", "predicted for A2", "momentum"} <= set(texts_in_plot())
    assert Path("out/channel-strong/study.png").read_bytes().startswith(b"\x89PNG")
    assert not [*Path("out").rglob("*.h5")], "no snapshot or checkpoint is left"


def test_a_weak_channel_keeps_its_height_and_its_spacing():
    assert study(CHANNEL, SMALL, "--weak", *ON_CPUS) == 0
    folder = "out/channel-weak"
    one, two = (case_as_run(point, folder)["domain"] for point in ("1x1", "1x2"))
    assert two["cells"] == [32, 16, 16]
    assert two["size"] == [2 * one["size"][0], *one["size"][1:]]
    efficiency = summary("1x1", folder)["seconds_per_step"] / summary("1x2", folder)["seconds_per_step"]
    assert float(table(folder)["1x2"]["efficiency"]) == pytest.approx(efficiency)
    assert float(table(folder)["1x2"]["speed_up"]) == pytest.approx(2 * efficiency)


def test_a_weak_md_study_of_a_data_file_with_hostile_names(tmp_path):
    home = tmp_path / HOSTILE
    home.mkdir()
    (home / f"{HOSTILE}.data").write_text(
        "\n\n1 atoms\n1 atom types\n0 1.1 xlo xhi\n0 1.1 ylo yhi\n0 1.1 zlo zhi\n\nAtoms # atomic\n\n1 1 0.5 0.5 0.5\n"
    )
    case = home / f"{HOSTILE}.toml"
    case.write_bytes(MELT.read_bytes())
    system = f"system={{data_file={json.dumps(f'{HOSTILE}.data')}, replicate=[6,6,6], temperature=1}}"
    command = [sys.executable, ROOT / "scripts" / "a2solve-study", case.relative_to(tmp_path), "--set", system]
    result = subprocess.run([*command, "--weak", *ON_CPUS], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")

    folder = f"out/{HOSTILE}-weak"
    one, two = (summary(point, folder)["results"] for point in ("1x1", "1x2"))
    assert (one["volume"], two["volume"]) == pytest.approx((6.6**3, 2 * 6.6**3))
    assert [(row["case"], row["size"]) for row in table(folder).values()] == [
        (f"'{HOSTILE}", "216"),
        (f"'{HOSTILE}", "432"),
    ]
    assert f"Weak scaling of {HOSTILE}" in texts_in_plot(folder)
    assert not [*tmp_path.rglob("trap"), *tmp_path.rglob("trajectory.*")]


def test_running_again_fills_in_only_what_failed(wrap_solver, capsys):
    wrap_solver('[[ $OMPI_COMM_WORLD_SIZE == 1 ]] && set -- "$@" --set time.dt=30\nexec "$solver" "$@"')
    assert study(CHANNEL, SMALL, *ON_CPUS) == 1
    rows = table()
    assert (rows["1x1"]["status"], rows["1x1"]["seconds_per_step"]) == ("failed", "")
    assert "blew up" in rows["1x1"]["note"]
    assert (rows["1x2"]["speed_up"], rows["1x2"]["predicted_speed_up"]) == ("1.0", "1.0")
    assert "1x1/log.txt" in capsys.readouterr().out
    kept = summary("1x2")

    wrap_solver('exec "$solver" "$@"')
    assert study(CHANNEL, SMALL, *ON_CPUS) == 0
    assert summary("1x2") == kept
    assert [row["status"] for row in table().values()] == ["done", "done"]
    assert table()["1x1"]["speed_up"] == "1.0"

    for change, named in (("--set=flow.viscosity=1", "case"), ("--steps=13", "steps"), ("--weak", "kind")):
        assert study(CHANNEL, SMALL, *ON_CPUS, change, "--output=out/channel-strong") == 2
        assert f"another study, which differs in its {named}" in capsys.readouterr().err

    with Path("out/channel-strong/study.json").open() as manifest:
        fcntl.flock(manifest, fcntl.LOCK_EX)
        assert study(CHANNEL, SMALL, *ON_CPUS) == 2
    assert "another a2solve-study" in capsys.readouterr().err


def test_a_resumed_run_is_no_result(wrap_solver):
    one_rank = [CHANNEL, SMALL, "--local", "--steps=12", "--device=cpu", "--gpus", "1"]
    # A start of its own takes all steps but one, and the start that mpirun sees resumes from there.
    wrap_solver(
        '(unset "${!OMPI_@}" "${!PMIX_@}"; "$solver" "$@" --set time.steps=11)\n'
        'exec "$solver" case.toml --output run --device cpu'
    )
    assert study(*one_rank) == 1
    assert (summary("1x1")["status"], summary("1x1")["steps"]) == ("finished", 12)
    assert "not all timed" in table()["1x1"]["note"]


def test_only_an_a100_is_priced_and_only_a_gpu_passes_for_one(wrap_solver):
    wrap_solver('exec "$solver" "${@/#gpu/cpu}"')
    arguments = [CHANNEL, SMALL, "--spot", *LOCALLY]
    assert study(*arguments) == 1
    assert {row["note"] for row in table().values()} == {"it ran with device = cpu, and not gpu"}

    for point, gpu in (("1x1", "gpusim (simulated A100)"), ("1x2", "NVIDIA A100-SXM4-40GB")):
        summary_file(point).write_text(json.dumps(summary(point) | {"device": "gpu", "gpu": gpu}))
    assert study(*arguments, "--gather") == 0
    plan = planned(CHANNEL, "a2-highgpu-2g", SMALL, "--spot")
    dollars_at_one_second_a_step = plan["steps"] / 3600 * plan["dollars_per_hour"]
    rows = table()
    assert rows["1x1"]["dollars"] == ""
    assert float(rows["1x2"]["dollars"]) == pytest.approx(
        summary("1x2")["seconds_per_step"] * dollars_at_one_second_a_step
    )
    assert float(rows["1x2"]["predicted_dollars"]) == pytest.approx(
        plan["seconds_per_step"] * dollars_at_one_second_a_step
    )


def test_the_table_needs_no_matplotlib(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "a2tools.study.plots", None)
    assert study(CHANNEL, SMALL, *ON_CPUS, "--gpus", "1") == 0
    assert table()["1x1"]["status"] == "done"
    assert "install matplotlib" in capsys.readouterr().out


def test_a_dry_run_shows_each_machine_and_skips_what_does_not_fit(capsys):
    large = "--set=domain.cells=[1536,1024,384]"  # 6e8 cells need more than one GPU's 40 GB, and less than two.
    assert (
        study(
            CHANNEL, large, "--spot", "--dry-run", "--set=domain.cut='z'", "--gpus", "32", "1", "2", "2x8", "16", "256"
        )
        == 0
    )
    lines = capsys.readouterr().out.splitlines()
    assert "skipped: does not fit" in next(line for line in lines if line.startswith("1x1 "))
    assert "only 128 of 256 ranks" in next(line for line in lines if line.startswith("16x16 "))
    commands = [shlex.split(line) for line in lines if line.startswith("  sbatch")]
    expected = [("highgpu2g", 1, 2), ("megagpu16g", 1, 16), ("highgpu8g", 2, 8), ("megagpu16g", 2, 16)]
    for command, (partition, nodes, gpus) in zip(commands, expected, strict=True):
        flags = f"--partition={partition}spot --nodes={nodes} --ntasks-per-node={gpus} --gpus-per-node={gpus}"
        assert {*flags.split(), "--gpu-bind=none"} <= set(command)
    assert not Path("out").exists()


def test_the_price_is_that_of_the_points_to_run(capsys):
    large = "--set=domain.cells=[512,512,256]"
    assert study(CHANNEL, large, "--dry-run", "--steps=100000", "--family=ultragpu", "--gpus", "4", "16") == 0
    plans = planned(CHANNEL, "a2-ultragpu-4g", large), planned(CHANNEL, "a2-ultragpu-8g", large, "--nodes=2")
    dollars = sum(
        (100000 * plan["seconds_per_step"] + plan["checkpoint_seconds"]) / 3600 * plan["dollars_per_hour"]
        for plan in plans
    )
    assert f"points to run: ${dollars:.2f}," in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.toml"], "absent.toml"),
        ([CHANNEL, "--set=flow.viscosty=1"], "viscosty"),
        ([CHANNEL, "--gpus", "0"], "--gpus"),
        ([CHANNEL, "--gpus", "2x16", "--family=ultragpu"], "1, 2, 4, 8 GPUs"),
        ([CHANNEL, "--steps=1"], "--steps"),
        ([CHANNEL, "--weak", "--grow=z"], "axes xy"),
        ([CHANNEL, "--local"], "--gpus"),
        ([CHANNEL, "--gpus", "32"], "no point can run"),
        ([CHANNEL, "--gpus", "1", "--gather"], "no study"),
        ([CHANNEL, "--gpus", "1", "--output=."], "not a study"),
        ([CHANNEL, "--gpus", "1", "--output=notes"], "notes"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(arguments, words, capsys):
    Path("notes").touch()
    assert study(*arguments) == 2
    assert words in capsys.readouterr().err.partition("error:")[2]
    assert [*Path().iterdir()] == [Path("notes")]
