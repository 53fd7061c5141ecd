"""Every key of both methods acts or is refused: in a new run, and when a run is started again with it changed."""

import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import h5py
import pytest
import tomli_w

from tests.harness.launch import MPI_SESSIONS
from tests.tools.conftest import LONE_RANK, ROOT
from tests.tools.keys.every_key import CASES, SETTINGS, changed, key_of, keys_in
from tests.tools.keys.of_flows import FLOWS
from tests.tools.keys.of_materials import TABLE
from tests.tools.keys.of_systems import CHAINS
from tests.tools.solids.shapes import box_stl

FINISHED, REFUSED, STOPPED = 0, 2, 75


# These only lift a refusal of a data file, so the record has no use for them.
WAIVERS = {"md.dimensions", "system.ignore_title"}

# These are meant to leave a run's results as they are. The tests of faults, of plans and of data files show them act.
WITHOUT_BEARING = {
    "domain.cut",
    "output.snapshot_compression",
    "time.hang_limit",
    "checkpoint.keep",
    "checkpoint.local_dir",
    "checkpoint.mean_time_between_preemptions",
    "md.skin",
    "md.ghost_range",
    "pair.pairs.0.inner",
    "system.elements",
    *WAIVERS,
}

# These are refused on their own. Other tests give each the key or the file that it needs.
NEED_A_PARTNER = [
    "chains.least_atoms",
    "initial.preset",
    "pair.from_data_file",
    "pair.style",
    "system.atom_style",
    "system.frame",
    "system.preset",
]

# These say what is so of a case already, and are accepted for that reason.
ALREADY_TRUE = {
    'coulomb.style = "none"': {"liquid", "crystal", "copper", "morse", "polymer"},  # No atom is charged.
    "constraints.water = false": {"liquid", "crystal", "copper", "morse"},  # There is no water.
    "constraints.hydrogen_bonds = true": {"water"},  # The molecules are rigid.
    'pair.mix = "arithmetic"': {"water"},  # Its hydrogens have no Lennard-Jones term,
    "special_bonds.lj = [0, 0.5, 1]": {"water"},  # and each bonded pair has a hydrogen.
}


def solve(solver, folder, case):
    folder.mkdir(exist_ok=True)
    (folder / "input.toml").write_text(tomli_w.dumps(case))
    command = [solver, "input.toml", "--output=run", "--device=cpu"]
    environment = os.environ | LONE_RANK | {MPI_SESSIONS: str(folder)}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode in (FINISHED, REFUSED, STOPPED), f"{folder}: {result.stderr}"
    return result


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def arrays_in(path):
    """A hash of a file's numbers. HDF5 stamps the time on what it writes, so its bytes never repeat."""
    digest = hashlib.sha256()

    def add(_, item):
        if isinstance(item, h5py.Dataset) and not item.dtype.hasobject:
            digest.update(item[()].tobytes())

    with h5py.File(path) as file:
        file.visititems(add)
    return digest.hexdigest()


def summary_of(run):
    return json.loads((run / "summary.json").read_text())


def outcome_of(run):
    """All that a run wrote, but for its timings and the files that repeat its keys."""
    repeats = ("case.toml", "record.json", "summary.json", "manifest.json", "final.data")
    files = {name: digest for name, digest in files_in(run).items() if not name.endswith(repeats)}
    files["has final.data"] = (run / "final.data").exists()
    files |= {name: arrays_in(run / name) for name in files if name.endswith((".h5", ".h5md"))}
    return files, summary_of(run)["results"]


def case_as_run(run):
    return tomllib.loads((run / "case.toml").read_text())


def in_parallel(function, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


@pytest.fixture(scope="module")
def root(solver, tmp_path_factory):
    """Has a folder for each case, with its finished run."""
    folder = tmp_path_factory.mktemp("keys")
    (folder / "chains.data").write_text(CHAINS)
    (folder / "pairs.table").write_text(TABLE)
    (folder / "other.data").write_text(CHAINS.replace("2 340 1.1", "2 300 1.1"))
    (folder / "box.stl").write_text(box_stl(1.5, 1, 0.8))
    (folder / "other.stl").write_text(box_stl(1.6, 1, 0.8))
    for name, case in CASES.items():
        result = solve(solver, folder / name, case)
        assert result.returncode == FINISHED, result.stderr
    return folder


@dataclass(frozen=True)
class Trial:
    name: str
    setting: str
    folder: Path
    status: int

    @property
    def run(self):
        return self.folder / "run"


@pytest.fixture(scope="module")
def trials(solver, root):
    """A new run of each case with each setting that it does not have already."""

    def attempt(job):
        number, (name, setting) = job
        folder = root / f"new-{number}"
        return Trial(name, setting, folder, solve(solver, folder, changed(CASES[name], setting)).returncode)

    jobs = [(name, one) for name, case in CASES.items() for one in SETTINGS[name] if changed(case, one)]
    done = in_parallel(attempt, enumerate(jobs))
    return [
        one for one in done if one.status == REFUSED or case_as_run(one.run) != case_as_run(root / one.name / "run")
    ]


def test_a_run_repeats_exactly_so_that_any_difference_is_the_work_of_a_key(solver, root):
    for name, case in CASES.items():
        solve(solver, root / f"again-{name}", case)
        assert outcome_of(root / f"again-{name}" / "run") == outcome_of(root / name / "run"), name


def test_each_key_changes_the_outcome_or_is_refused(root, trials):
    usual = {name: outcome_of(root / name / "run") for name in CASES}
    accepted = [trial for trial in trials if trial.status != REFUSED and key_of(trial.setting) not in WITHOUT_BEARING]
    ignored = [trial for trial in accepted if outcome_of(trial.run) == usual[trial.name]]
    assert not [(one.name, one.setting) for one in ignored if one.name not in ALREADY_TRUE.get(one.setting, ())]

    # A key that every case refused would pass unseen.
    acted = {key_of(trial.setting) for trial in accepted if trial not in ignored}
    assert sorted({key_of(trial.setting) for trial in trials} - acted - WITHOUT_BEARING) == NEED_A_PARTNER


def test_no_key_of_the_manual_or_of_a_case_as_run_is_left_out(root, trials):
    given = {key for name in CASES for one in SETTINGS[name] for key in keys_in(changed(CASES[name], one) or {})}
    tried = {key_of(trial.setting) for trial in trials} | {"output.slice.0.x", "output.slice.0.y"}
    runs = [root / name / "run" for name in CASES] + [trial.run for trial in trials if trial.status != REFUSED]
    needed = {key for run in runs for key in keys_in(case_as_run(run))}
    sections = "|".join({key.partition(".")[0] for key in given})
    for page in (ROOT / "docs").rglob("*.md"):
        for cell in re.findall(r"(?m)^\| (`[^|]*)", page.read_text()):
            needed |= set(re.findall(rf"`((?:{sections})\.(?!csv)[a-z_]+)`", cell))
    assert len(needed) > 150
    left_out = [
        key for key in needed if not any(f"{key}.".startswith(f"{one}.") or one.startswith(f"{key}.") for one in tried)
    ]
    assert not left_out


def test_a_case_as_run_repeats_its_run(solver, root):
    for name in CASES:
        assert solve(solver, root / f"as-run-{name}", case_as_run(root / name / "run")).returncode == FINISHED
        assert outcome_of(root / f"as-run-{name}" / "run") == outcome_of(root / name / "run"), name


def extended(case):
    return changed(case, f"time.steps = {2 * case['time'].get('steps', 12)}")


def assert_nothing_is_lost(before, after):
    """Rows and frames are added to, and averages either go on or are set aside with their checkpoint."""
    step = summary_of(before)["steps"]
    for old in (path for path in before.rglob("*") if path.suffix in (".csv", ".h5", ".lammpsdump")):
        new = after / old.relative_to(before)
        if old.name == "history.csv":  # Its last row was written only because the run ended there.
            assert new.read_text().startswith("".join(old.read_text().splitlines(keepends=True)[:-1]))
        elif old.name in ("probes.csv", "profile_history.csv", "trajectory.lammpsdump"):
            assert new.read_text().startswith(old.read_text()), new
        elif {"snapshots", "slices"} & set(old.parts):
            assert arrays_in(new) == arrays_in(old), new
    old, new = summary_of(before), summary_of(after)
    if "averaging_began" in old and new.get("averaging_began") != old["averaging_began"]:
        assert summary_of(after / "previous/1") == old
        assert (after / "previous/1/checkpoints" / f"step_{step:09}" / "manifest.json").exists()
    else:
        assert new["results"]["samples"] >= old["results"]["samples"]


@pytest.mark.parametrize("seed", [int(os.environ.get("A2SOLVE_TEST_SEED", "1"))])
def test_a_key_changed_on_resuming_is_refused_or_acts_and_is_recorded(solver, root, trials, seed):
    chance = random.Random(seed)
    sound = [one for one in trials if one.status != REFUSED and one.name not in ALREADY_TRUE.get(one.setting, ())]
    chosen = {(one.setting, one.name in FLOWS): one for one in chance.sample(sound, len(sound))}  # Each on one case.
    for name, case in CASES.items():
        longer = shutil.copytree(root / name, root / f"longer-{seed}-{name}")
        assert solve(solver, longer, extended(case)).returncode == FINISHED

    def check(job):
        number, (trial, extends) = job
        before, folder = root / trial.name / "run", root / f"resumed-{seed}-{number}"
        after = shutil.copytree(before, folder / "run")
        case = CASES[trial.name]
        result = solve(solver, folder, changed(extended(case) if extends else case, trial.setting))
        if result.returncode == REFUSED:
            assert files_in(after) == files_in(before), trial
            return "refused"
        key = key_of(trial.setting)
        changes = [one for one in summary_of(after)["changes"] if f"{one['key']}.".startswith(tuple(spellings(key)))]
        assert {one["step"] for one in changes} == {summary_of(before)["steps"]} or key in WAIVERS, trial
        assert_nothing_is_lost(before, after)
        if key not in WITHOUT_BEARING and (extends or not key.startswith(("checkpoint", "time.wall_limit"))):
            unchanged = root / f"longer-{seed}-{trial.name}" / "run" if extends else before
            assert outcome_of(after) != outcome_of(unchanged), trial
        return "acted"

    jobs = [(trial, chance.random() < 0.7) for trial in chosen.values()]
    verdicts = in_parallel(check, enumerate(jobs))
    assert verdicts.count("refused") > 100
    assert verdicts.count("acted") > 30


def spellings(key):
    """The record writes a place in a list in brackets."""
    yield re.sub(r"\.(\d+)", r"[\1]", key) + "."
