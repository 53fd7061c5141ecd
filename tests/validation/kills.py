"""Kills runs with SIGKILL at random moments, and checks that each ends bit for bit like one left alone. Needs h5py."""

import argparse
import json
import os
import random
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import h5py  # type: ignore[import-untyped]

from tests.harness.launch import CHANNEL, ROOT, SOLVER, as_flags, mpirun, output_of

PATIENCE_SECONDS = 300
SHARE_OF_KILLS_IN_START_UP = 0.25


@dataclass
class Case:
    file: Path
    settings: Mapping[str, object]
    products: Sequence[str]  # Patterns of the files to compare.


CASES = {
    "flow": Case(
        CHANNEL,
        {
            "domain.cells": [24, 24, 24],
            "time": {"steps": 1000},
            "statistics": {"start": 20, "every": 3},
            "output": {"history_every": 3, "snapshot_every": 40},
        },
        ["history.csv", "profiles.csv", "snapshots/flow.xdmf", "snapshots/*.h5"],
    ),
    "md": Case(
        ROOT / "cases" / "lj-melt.toml",
        {
            "system.cells": [6, 6, 6],
            "thermostat": {"temperature": 1.2},
            "time.steps": 3000,
            "statistics": {"start": 2, "every": 7},
            "rdf.every": 30,
            "msd.every": 20,
            "output": {"history_every": 7, "trajectory_every": 45, "trajectory_format": ["h5md", "dump", "xyz"]},
        },
        [
            "history.csv",
            "rdf.csv",
            "msd.csv",
            "diffusion.csv",
            "final.data",
            "trajectory.h5md",
            "trajectory.lammpsdump",
            "trajectory.extxyz",
        ],
    ),
}


class Failure(Exception):
    pass


def have_ended(handles: Sequence[int], seconds: float = 0) -> list[bool]:
    return [bool(select.select([handle], [], [], seconds)[0]) for handle in handles]


def kill(handles: Sequence[int]) -> None:
    for handle in handles:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(handle, signal.SIGKILL)


class Start:
    """One mpirun. Its ranks are held by pidfd, so a signal cannot reach a stranger that has inherited a pid."""

    def __init__(self, launcher: subprocess.Popen[bytes], log_file: Path) -> None:
        self.launcher = launcher
        self.log_file = log_file
        self.ranks: dict[int, int] = {}

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def count_ranks(self) -> int:
        children = subprocess.run(["pgrep", "--parent", str(self.launcher.pid)], capture_output=True, check=False)
        for pid in sorted(set(map(int, children.stdout.split())) - self.ranks.keys()):
            with suppress(ProcessLookupError):
                self.ranks[pid] = os.pidfd_open(pid)
        return len(self.ranks)

    def is_stepping(self) -> bool:
        """The log's heading ends with a blank line."""
        return re.search(r"^ *output .*?\n\n", self.log(), re.MULTILINE | re.DOTALL) is not None

    def resumed_step(self) -> int | None:
        found = re.search(r"resuming +from step (\d+),", self.log())
        return int(found[1]) if found else None

    def wait_until(self, condition: Callable[[], bool]) -> float:
        """Waits until the condition holds or mpirun ends. Returns the seconds that it took."""
        began = time.monotonic()
        while self.launcher.poll() is None and not condition():
            if time.monotonic() - began > PATIENCE_SECONDS:
                raise Failure(f"the run hung for {PATIENCE_SECONDS} s")
            time.sleep(0.005)
        return time.monotonic() - began

    def wait_for_end(self) -> float:
        return self.wait_until(lambda: False)

    def run_for(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.launcher.wait(seconds)

    def kill(self, rank: int | None) -> bool:
        """Kills one rank, or all of them and mpirun. Does nothing, and says so, if any has ended already."""
        handles = list(self.ranks.values())
        if self.launcher.poll() is not None or any(have_ended(handles)):
            return False
        if rank is None:
            self.launcher.kill()
        kill(handles if rank is None else [handles[rank]])
        return True

    def clear_away(self) -> None:
        if self.launcher.poll() is None:
            self.count_ranks()
        self.launcher.kill()
        self.launcher.wait()
        handles = list(self.ranks.values())
        kill(handles)
        have_ended(handles, PATIENCE_SECONDS)
        for handle in handles:
            os.close(handle)


def contents_of(path: Path) -> object:
    """HDF5 files are compared by what they hold, since their layout depends on how they were written."""
    if not h5py.is_hdf5(path):
        return path.read_bytes()
    with h5py.File(path) as file:
        names = ["/"]
        file.visit(names.append)
        contents: dict[str, object] = {}
        for name in names:
            item = file[name]
            contents[f"attributes of {name}"] = {key: repr(as_plain(value)) for key, value in item.attrs.items()}
            if isinstance(item, h5py.Dataset):
                contents[name] = (item.shape, item[...].tolist() if item.dtype.hasobject else item[...].tobytes())
        return contents


def as_plain(value: object) -> object:
    """NumPy rounds what it prints."""
    return value.tolist() if hasattr(value, "tolist") else value


class Run:
    """A case and a folder, and the one command that starts or resumes it there."""

    def __init__(self, case: Case, ranks: int, folder: Path) -> None:
        self.case, self.rank_count, self.folder = case, ranks, folder
        self.output = folder / "output"
        checkpoint = {"every": "0.1s", "every_steps": 50, "local_dir": str(folder / "local")}
        settings = {**case.settings, "checkpoint": checkpoint}
        self.command: list[str | Path] = [*mpirun(ranks), "--bind-to", "none", SOLVER, case.file, "--device=cpu"]
        self.command += ["--output", self.output, *as_flags(settings)]

    @contextmanager
    def start(self) -> Iterator[Start]:
        """Yields once every rank has a process."""
        for name in ("local", "mpi"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir(parents=True)
        environment = os.environ | {
            "OMPI_MCA_odls_base_sigkill_timeout": "0",
            "OMPI_MCA_mpi_yield_when_idle": "1",
            # A killed mpirun leaves its files behind.
            "TMPDIR": str(self.folder / "mpi"),
            "OMPI_MCA_btl_vader_backing_directory": str(self.folder / "mpi"),
        }
        with (self.folder / "log").open("w") as log:
            launcher = subprocess.Popen(self.command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        start = Start(launcher, self.folder / "log")
        try:
            start.wait_until(lambda: start.count_ranks() >= self.rank_count)
            yield start
        except Failure as failure:
            raise Failure(f"{failure}:\n{start.log()}") from None
        finally:
            start.clear_away()

    def is_finished(self) -> bool:
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return bool(json.loads((self.output / "summary.json").read_text())["status"] == "finished")
        return False

    def outcome(self) -> dict[str, object]:
        output_of([SOLVER, "export", self.output, self.folder / "state.h5"])
        summary = json.loads((self.output / "summary.json").read_text())
        summary["results"].pop("list_builds", None)  # It counts the last start only.
        outcome = {f"summary.json's {name}": summary[name] for name in ("status", "steps", "time", "results")}
        outcome["the exported state"] = contents_of(self.folder / "state.h5")
        for pattern in self.case.products:
            if not (paths := list(self.output.glob(pattern))):
                raise Failure(f"the run left no {pattern}")
            outcome |= {str(path.relative_to(self.output)): contents_of(path) for path in paths}
        return outcome


class Trial:
    """Runs a case undisturbed, and then again and again under fire."""

    def __init__(self, case: Case, ranks: int, dice: random.Random, scratch: Path) -> None:
        self.dice = dice
        self.counts: Counter[str] = Counter()
        self.run = Run(case, ranks, scratch)
        with self.run.start() as start:
            self.start_up_seconds = start.wait_until(start.is_stepping)
            self.stepping_seconds = start.wait_for_end()
            if start.launcher.returncode != 0:
                raise Failure(f"the undisturbed run ended with status {start.launcher.returncode}")
        self.expected = self.run.outcome()

    def spend(self, kills: int) -> None:
        while self.counts["kills"] < kills:
            shutil.rmtree(self.run.folder)
            earlier_kills = self.counts["kills"]
            self.run_to_end(kills)
            outcome = self.run.outcome()
            names = sorted(outcome.keys() | self.expected.keys())
            if different := [name for name in names if outcome.get(name) != self.expected.get(name)]:
                raise Failure(f"these differ from the undisturbed run's: {', '.join(different)}")
            self.counts["runs"] += 1
            if self.counts["kills"] == earlier_kills:  # The machine is less busy than when it was timed.
                self.start_up_seconds /= 2
                self.stepping_seconds /= 2
        if self.counts["resumed"] == 0:
            raise Failure("no restart resumed from a checkpoint, so nothing is shown. Use more --kills")

    def run_to_end(self, kills: int) -> None:
        furthest_step = 0
        while True:
            was_finished = self.run.is_finished()
            with self.run.start() as start:
                victim = self.dice.choice([None, self.dice.randrange(self.run.rank_count)])
                killed = self.counts["kills"] < kills and not was_finished and self.strike(start, victim)
                start.wait_for_end()
                status = start.launcher.returncode
                if (status != 0 and not killed) or "a2solve: error: " in start.log():
                    raise Failure(f"the run ended by itself with status {status}")
                if status == 0 and not self.run.is_finished():
                    raise Failure("an unfinished run ended with status 0")

                step = start.resumed_step()
                if start.is_stepping() and (step or 0) < furthest_step:
                    raise Failure(f"the run went back to step {step or 0}, having resumed from {furthest_step} before")
                furthest_step = max(furthest_step, step or 0)
                self.counts["resumed"] += bool(step) and not was_finished
            if status == 0:
                return
            if not self.run.is_finished():
                self.counts.update(kills=1, of_all=int(victim is None), in_start_up=int(not start.is_stepping()))

    def strike(self, start: Start, victim: int | None) -> bool:
        in_start_up = self.dice.random() < SHARE_OF_KILLS_IN_START_UP
        if not in_start_up:
            start.wait_until(start.is_stepping)
        start.run_for(self.dice.uniform(0, self.start_up_seconds if in_start_up else self.stepping_seconds / 3))
        return start.kill(victim)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, required=True, help="in total, shared between the methods")
    parser.add_argument("--seed", type=int, required=True, help="chooses the delays and the victims")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--method", choices=[*CASES, "both"], default="both")
    options = parser.parse_args()
    methods = list(CASES) if options.method == "both" else [options.method]
    if options.kills < len(methods) or options.ranks < 1:
        parser.error("each method needs a kill and a rank")

    for index, method in enumerate(methods):
        began = time.monotonic()
        scratch = Path(tempfile.mkdtemp(prefix="kill-test-"))
        try:
            trial = Trial(CASES[method], options.ranks, random.Random(f"{options.seed} {method}"), scratch)
            trial.spend((options.kills + index) // len(methods))
        except Failure as failure:
            raise SystemExit(f"{method}: {failure}\nThe run is kept in {scratch}") from None
        shutil.rmtree(scratch)
        counts = trial.counts
        print(
            f"{method}: {counts['kills']} kills ({counts['of_all']} of all ranks, {counts['in_start_up']} in start-up),"
            f" {counts['resumed']} restarts from a checkpoint, {counts['runs']} finished bit for bit,"
            f" in {time.monotonic() - began:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
