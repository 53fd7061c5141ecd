"""Runs a2solve under the gpusim simulator, and reads its counts."""

import csv
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.harness.launch import mpirun, run_case

PEAK_MEMORY = "[peak device memory]"
HOST_WAITS = "[host waits for device]"

Rows = list[dict[str, str]]


@dataclass
class Simulator:
    gpusim: Path
    solver: Path

    def command(self, ranks: int, island: int, options: Sequence[str | Path]) -> list[str | Path]:
        """The solver on simulated GPUs. `options` are the simulator's."""
        return [self.gpusim, "--island", str(island), *options, *mpirun(ranks), self.solver, "--device", "gpu"]

    def count(
        self, case: Path, settings: Mapping[str, object], ranks: int, island: int = 16, options: Sequence[str] = ()
    ) -> Rows:
        """Runs a case, and returns the simulator's counts: a row for each rank and kernel."""
        with tempfile.TemporaryDirectory() as name:
            table = Path(name) / "traffic.tsv"
            run_case(self.command(ranks, island, [*options, "--traffic", table]), case, Path(name) / "run", settings)
            return list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))


def difference(runs: tuple[Rows, Rows], columns: Sequence[str], name: str = "") -> float:
    """What the longer of two runs adds, in the rows whose names hold `name`."""
    short, long = (
        sum(float(row[column]) for row in rows for column in columns if name in row["name"] != PEAK_MEMORY)
        for rows in runs
    )
    return long - short


def hold_to_budgets(figures: Sequence[tuple[str, float, float]]) -> None:
    """Prints each label, value and budget as a table, and ends the script if a value is over its budget."""
    print("| Figure | Value | Budget |\n|---|---|---|")
    for label, value, budget in figures:
        print(f"| {label} | {value:.4g} | {budget:g} |")
    if any(value > budget for _, value, budget in figures):
        raise SystemExit("A figure is over its budget.")
