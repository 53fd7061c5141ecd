"""Opens a run's output folder as NumPy arrays."""

import json
import math
import os
import re
import tomllib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from a2tools.geometry import Geometry
from a2tools.solver import ToolError, resolve
from a2tools.state import State, open_checkpoint, open_snapshot

Column = NDArray[np.float64]
Table = dict[str, Column]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ToolError(f"cannot read {path}: {error.strerror}") from error


def read_table(path: Path) -> Table:
    """One of the solver's CSV files, by column. Empty if it has no rows yet."""
    # What follows the last newline is a row that the solver is still writing.
    lines = read_text(path).split("\n")[:-1] if path.exists() else []
    if len(lines) < 2:
        return {}
    try:
        return dict(zip(lines[0].split(","), np.loadtxt(lines[1:], delimiter=",", ndmin=2).T, strict=True))
    except ValueError as error:
        raise ToolError(f"{path} is damaged: {error}") from error


def read_json(path: Path) -> dict[str, Any]:
    """One of the solver's JSON files. Empty if there is no such file."""
    try:
        return dict(json.loads(read_text(path))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise ToolError(f"{path} is damaged: {error}") from error


def by_step(folder: Path, suffix: str) -> list[Path]:
    names = (re.fullmatch(rf"step_(\d+){re.escape(suffix)}", path.name) for path in folder.glob("step_*"))
    return [folder / name[0] for name in sorted(filter(None, names), key=lambda name: int(name[1]))]


def checkpoint_order(folder: Path) -> tuple[float, ...]:
    """Sorts checkpoints by step. One from within a minimisation, step_N.K, comes before that of the whole step."""
    return (*map(int, re.findall(r"\d+", folder.name)), math.inf)


@dataclass(frozen=True)
class Measured:
    """What one stage of molecular dynamics measured, under the names that a run with no other such stage has."""

    results: dict[str, float]
    rdf: Table
    msd: Table
    diffusion: Table
    profile: Table
    stress_strain: Table
    viscosity: Table
    conductivity: Table

    @staticmethod
    def read(results: dict[str, float], folder: Path) -> "Measured":
        return Measured(results, *(read_table(folder / f"{table.name}.csv") for table in fields(Measured)[1:]))


class Run:
    """A run that is finished, stopped, failed or under way. Each file is read once, when first asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise ToolError(f"{self.folder} is not a folder. Name a run's output folder, such as out/channel")
        as_run = self.folder / "case.as-run.toml"
        self.case_file = as_run if as_run.exists() else self.folder / "case.toml"
        if not any((self.folder / name).exists() for name in ("history.csv", "summary.json", "running.json")):
            raise ToolError(f"{self.folder} holds no run: it has neither history.csv nor summary.json")
        try:
            self.case: dict[str, Any] = tomllib.loads(read_text(self.case_file))
        except ValueError as error:
            raise ToolError(f"{self.case_file} is damaged: {error}") from error

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def method(self) -> str:
        """The record's "flow" or "md". Where an older record does not say, the case as run has [md] or has not."""
        return str(self.record.get("method", "md" if "md" in self.case else "flow"))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json. Empty while the run is under way."""
        return read_json(self.folder / "summary.json")

    @cached_property
    def record(self) -> dict[str, Any]:
        """record.json. Empty if the release that made the run kept none."""
        return read_json(self.folder / "record.json")

    @cached_property
    def derived(self) -> Table:
        """What the solver worked out from the case, such as `z_faces`.

        For a run whose record is too old to hold that, the solver is asked. Without a solver, the table is empty.
        """
        try:
            source = self.record if "derived" in self.record else resolve(self.case_file)
        except ToolError:
            return {}
        return {name: np.array(values, float) for name, values in source["derived"].items()}

    @property
    def parameters(self) -> dict[str, float]:
        """The case's [parameters] that are numbers, as of the last invocation. `case` has them written out."""
        return dict(self.record.get("parameters", {}))

    @property
    def changes(self) -> list[dict[str, Any]]:
        """Each key that was given another value on resuming, with the step from which it has had it."""
        return list(self.record.get("changes", []))

    @property
    def precisions(self) -> list[tuple[int, str]]:
        """A flow's "single" or "double", with the step from which it has had each."""
        changes = [change for change in self.changes if change["key"] == "flow.precision"]
        earlier = ["single" if "single" in change["before"] else "double" for change in changes]
        steps = [0, *(change["step"] for change in changes)]
        return list(zip(steps, [*earlier, self.case.get("flow", {}).get("precision", "double")], strict=True))

    @property
    def warnings(self) -> list[str]:
        return list(self.summary.get("warnings", [warning["text"] for warning in self.record.get("warnings", [])]))

    @property
    def averaging_began(self) -> float | None:
        """The time of the first sample; or if the summary does not give that, the earliest that it can be."""
        statistics = self.case.get("statistics", {})
        if "start" not in statistics or "averaging_began" in self.summary:
            return self.summary.get("averaging_began")
        bounds = [change["time"] for change in self.changes if change["key"] == "statistics.start"]
        if self.method == "flow" and self.history and (samples := self.results.get("samples")):
            first_step = self.summary["steps"] - samples * statistics["every"]
            bounds.append(np.interp(first_step, self.history["step"], self.history["time"]))
        return float(max([statistics["start"], *bounds]))

    @property
    def status(self) -> str:
        """The summary's status, or "unfinished" for a run that is under way or was killed."""
        return str(self.summary.get("status", "unfinished"))

    @cached_property
    def results(self) -> dict[str, float]:
        # JSON has no NaN, so the solver writes null.
        return {name: math.nan if value is None else value for name, value in self.summary.get("results", {}).items()}

    @cached_property
    def history(self) -> Table:
        return read_table(self.folder / "history.csv")

    @cached_property
    def profiles(self) -> Table:
        return read_table(self.folder / "profiles.csv")

    @cached_property
    def sections(self) -> Table:
        return read_table(self.folder / "sections.csv")

    @cached_property
    def streamwise(self) -> Table:
        return read_table(self.folder / "streamwise.csv")

    @cached_property
    def radial(self) -> Table:
        return read_table(self.folder / "radial.csv")

    @cached_property
    def geometry(self) -> Geometry:
        """geometry.json. Without that file, it has neither a grid nor solids."""
        path = self.folder / "geometry.json"
        try:
            return Geometry.read(read_json(path))
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ToolError(f"{path} is damaged: {error!r}") from error

    @cached_property
    def budget(self) -> Table:
        return read_table(self.folder / "budget.csv")

    @cached_property
    def spectra(self) -> dict[str, Table]:
        """The spectra, by the axis that they run along."""
        return {axis: table for axis in "xy" if (table := read_table(self.folder / f"spectra_{axis}.csv"))}

    @cached_property
    def shell_spectrum(self) -> Table:
        return read_table(self.folder / "shell_spectrum.csv")

    @cached_property
    def profile_history(self) -> Table:
        """`step`, `time` and `z`, and each other column of the profiles as an array of [time, z]."""
        table = read_table(self.folder / "profile_history.csv")
        axes = {name: table.pop(name) for name in ("step", "time") if name in table}
        planes: dict[str, list[Column]] = {}
        for column, values in table.items():
            planes.setdefault(column.rpartition("_")[0], []).append(values)
        arrays = {name: np.column_stack(columns) for name, columns in planes.items()}
        return axes | arrays | {"z": arrays["z"][0]} if "z" in arrays else {}

    @cached_property
    def probes(self) -> Table:
        return read_table(self.folder / "probes.csv")

    @cached_property
    def rdf(self) -> Table:
        return read_table(self.folder / "rdf.csv")

    @cached_property
    def msd(self) -> Table:
        return read_table(self.folder / "msd.csv")

    @cached_property
    def diffusion(self) -> Table:
        return read_table(self.folder / "diffusion.csv")

    @cached_property
    def profile(self) -> Table:
        return read_table(self.folder / "profile.csv")

    @cached_property
    def stress_strain(self) -> Table:
        return read_table(self.folder / "stress_strain.csv")

    @cached_property
    def viscosity(self) -> Table:
        return read_table(self.folder / "viscosity.csv")

    @cached_property
    def conductivity(self) -> Table:
        return read_table(self.folder / "conductivity.csv")

    @cached_property
    def minima(self) -> Table:
        return read_table(self.folder / "minima.csv")

    @cached_property
    def measured(self) -> Measured:
        """What the latest stage with samples measured, in the form of an entry of `stages`."""
        return Measured(self.results, *(getattr(self, table.name) for table in fields(Measured)[1:]))

    @cached_property
    def stages(self) -> dict[str, Measured]:
        """What each stage measured, by its number, such as "2". Empty unless several stages measure."""
        results: dict[str, dict[str, float]] = {}
        for name, value in self.results.items():
            if parts := re.fullmatch(r"stage([^_]+)_(.+)", name):
                results.setdefault(parts[1], {})[parts[2]] = value
        return {
            number: Measured.read(of_stage, self.folder / "stages" / number)
            for number, of_stage in results.items()
            if "samples" in of_stage
        }

    @cached_property
    def state(self) -> State:
        """The newest complete checkpoint."""
        for folder in sorted(self.folder.glob("checkpoints/step_*"), key=checkpoint_order, reverse=True):
            if (checkpoint := open_checkpoint(folder)) is not None:
                return checkpoint
        raise ToolError(f"{self.folder} has no complete checkpoint")

    @cached_property
    def snapshot_files(self) -> list[Path]:
        return by_step(self.folder / "snapshots", ".h5")

    def snapshot(self, index: int = -1) -> State:
        """A snapshot of a flow. The oldest is 0, and the default is the newest."""
        if not self.snapshot_files:
            raise ToolError(f"{self.folder} has no snapshots")
        return open_snapshot(self.snapshot_files[index])

    def slice(self, name: str, index: int = -1) -> State:
        """A frame of one of a flow's `[[output.slice]]` series, numbered as the snapshots are."""
        if not (frames := by_step(self.folder / "slices" / name, ".h5")):
            raise ToolError(f"{self.folder} has no slice named {name!r}")
        return open_snapshot(frames[index])
