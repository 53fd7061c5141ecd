"""What the benchmarks of materials share: a solver, and folders to run it and LAMMPS in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomli_w

from a2tools import Run
from tests.harness.lammps import Array
from tests.harness.launch import SHIPPED, mpirun, run_case
from tests.validation.figures import Figure


@dataclass(frozen=True)
class Bench:
    solver: Path
    ranks: Sequence[int]
    output: Path
    gpusim: Path | None = None

    def folder(self, name: str) -> Path:
        (self.output / name).mkdir(parents=True, exist_ok=True)
        return self.output / name

    def command(self, ranks: int) -> list[str | Path]:
        if self.gpusim:
            return [self.gpusim, *mpirun(ranks), self.solver, "--device", "gpu"]
        return [*mpirun(ranks), self.solver, "--device", "cpu"]

    def run(self, name: str, case: Mapping[str, object], ranks: int) -> Run:
        file = self.folder(name) / "case.toml"
        file.write_text(tomli_w.dumps(case))
        run_case(self.command(ranks), file, self.folder(name) / "run", {})
        return Run(self.folder(name) / "run")

    def run_shipped(self, name: str, settings: Mapping[str, object] | None = None, folder: str = "run") -> Run:
        run_case(self.command(self.ranks[0]), SHIPPED[name], self.folder(name) / folder, settings or {})
        return Run(self.folder(name) / folder)


def mean_and_error(blocks: Array) -> tuple[float, float]:
    return float(blocks.mean()), float(blocks.std(ddof=1) / np.sqrt(len(blocks)))


def beside_peer(case: str, run: Run, result: str, peer: tuple[float, float]) -> Figure:
    """A result's distance from LAMMPS's, in their joint error bars."""
    ours, error = run.results[result], run.results[f"{result}_error"]
    quantity = f"{result} {ours:.4g} ± {error:.2g} against LAMMPS's {peer[0]:.4g} ± {peer[1]:.2g}, in error bars"
    return Figure(case, quantity, [(ours - peer[0]) / float(np.hypot(error, peer[1]))], allowed=3)
