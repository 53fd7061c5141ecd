"""Models the time of an MD step on an A100, under the gpusim simulator, and fails if it is over its budget."""

import argparse
import json
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from tests.benchmarks.materials import CRYSTALS, Crystal
from tests.harness.launch import SOLVER, output_of, run_case
from tests.harness.simulator import HOST_WAITS, Rows, Simulator, difference, hold_to_budgets

FIRST_STEPS = 2
STEPS = 40  # Two builds of the neighbour lists.
SCALE = 256
AT_SIZE = ["--l2", "30"]
SCALED_UP = ["--scale", str(SCALE), "--l2", "0.12"]
MOST_PLAN_ERROR_PERCENT = 25

Case = dict[str, object]
NO_OUTPUT: Case = {"statistics": {"start": 1e9}, "output": {"history_every": 1000, "final_data": False}}


def write_case(file: Path, case: Mapping[str, object]) -> Path:
    file.write_text(tomli_w.dumps(case))
    return file


def melt(folder: Path, cells: int) -> Path:
    """The standard Lennard-Jones melt."""
    case = {
        "system": {"lattice": "fcc", "density": 0.8442, "cells": [cells] * 3, "temperature": 1.44},
        "pair": {"cutoff": 2.5, "types": [{"type": 1, "epsilon": 1, "sigma": 1}]},
        "time": {"dt": 0.005, "steps": STEPS},
    }
    return write_case(folder / f"melt-{cells}.toml", case | NO_OUTPUT)


def water(solver: Path, folder: Path, molecules: int) -> Path:
    """Rigid SPC/E water under Nose-Hoover and the barostat, once a CPU has melted its lattice and cooled it."""
    liquid = folder / f"liquid-{molecules}"
    melting = {
        "md": {"units": "real"},
        "system": {"preset": "spce-water", "molecules": molecules, "temperature": 298},
        "pair": {"cutoff": 9, "tail": True},
        "coulomb": {"accuracy": 1.5e-4},
        "constraints": {"water": True},
        "thermostat": {"type": "langevin", "temperature": 298, "damping": 50},
        "time": {"dt": 2, "steps": 600},
    }
    run_case([solver, "--device", "cpu"], write_case(liquid.with_suffix(".toml"), melting), liquid, {})
    case = {
        "md": {"units": "real"},
        "system": {"data_file": str(liquid / "final.data")},
        "thermostat": {"type": "nose-hoover", "temperature": 298},
        "barostat": {"pressure": 1},
        "time": {"dt": 2, "steps": STEPS},
    }
    return write_case(folder / f"water-{molecules}.toml", case | NO_OUTPUT)


@dataclass
class ModelledStep:
    runs: tuple[Rows, Rows]

    @classmethod
    def of(cls, simulator: Simulator, case: Path, options: Sequence[str]) -> "ModelledStep":
        def count(steps: int) -> Rows:
            return simulator.count(case, {"time.steps": steps}, 1, options=options)

        short, long = ThreadPoolExecutor().map(count, (FIRST_STEPS, FIRST_STEPS + STEPS))
        return cls((short, long))

    def calls(self, name: str) -> float:
        return difference(self.runs, ["calls"], name)

    def microseconds(self) -> float:
        """Batches of steps end on a timer, which a GPU would not reach in these steps. So their ends are left out."""
        each_end = sum(
            difference(self.runs, ["model_us"], name) / max(self.calls(name), 1)
            for name in ("NextMove", "[copy device to host]", HOST_WAITS)
        )
        return (difference(self.runs, ["model_us"]) - self.calls("NextMove") * each_end) / STEPS

    def waits_per_build(self) -> float:
        return (self.calls(HOST_WAITS) - self.calls("NextMove")) / self.calls("search_around_clusters")


def planned_microseconds(solver: Path, case: Path) -> float:
    plan = json.loads(output_of([solver, "plan", case, "--machine", "a2-highgpu-1g", "--json"]))
    return 1e6 * float(plan["seconds_per_step"])


def of_crystal(simulator: Simulator, folder: Path, crystal: Crystal, budget: float) -> list[tuple[str, float, float]]:
    """A million atoms, as a scaled-up 4,000."""
    cells = round((4000 / crystal.atoms(1)) ** (1 / 3))
    case = write_case(folder / "crystal.toml", crystal.case(cells) | NO_OUTPUT)
    nanoseconds = 1e3 * ModelledStep.of(simulator, case, SCALED_UP).microseconds() / SCALE / crystal.atoms(cells)
    whole = round(cells * SCALE ** (1 / 3))
    planned = 1e3 * planned_microseconds(simulator.solver, write_case(case, crystal.case(whole) | NO_OUTPUT))
    error = 100 * abs(planned / crystal.atoms(whole) / nanoseconds - 1)
    return [
        (
            f"{crystal.name}, {SCALE} times {crystal.atoms(cells):,} atoms: modelled ns per atom-step",
            nanoseconds,
            budget,
        ),
        ("The same: percent by which `plan` differs", error, MOST_PLAN_ERROR_PERCENT),
    ]


def measure(simulator: Simulator) -> list[tuple[str, float, float]]:
    """Each figure, with its budget."""
    figures: list[tuple[str, float, float]] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for label, case, budget in (
            ("Water, 6,144 atoms", water(simulator.solver, folder, 2048), 160),
            ("LJ melt, 10,976 atoms", melt(folder, 14), 30),
        ):
            step = ModelledStep.of(simulator, case, AT_SIZE)
            error = 100 * abs(planned_microseconds(simulator.solver, case) / step.microseconds() - 1)
            figures += [
                (f"{label}: modelled us per step", step.microseconds(), budget),
                ("The same: percent by which `plan` differs", error, MOST_PLAN_ERROR_PERCENT),
                ("The same: host waits for each list build", step.waits_per_build(), 7),
                ("The same: largest stack frame of a pair kernel", largest_pair_frame(step.runs[1]), 0),
            ]
        for label, case, atoms, per_atom in (
            ("Water", water(simulator.solver, folder, 512), 1536, 5),
            ("LJ melt", melt(folder, 10), 4000, 0.55),
        ):
            nanoseconds = 1e3 * ModelledStep.of(simulator, case, SCALED_UP).microseconds() / SCALE / atoms
            figures.append(
                (f"{label}, {SCALE} times {atoms:,} atoms: modelled ns per atom-step", nanoseconds, per_atom)
            )
        for crystal, per_atom in zip(CRYSTALS, (1.1, 1.25, 0.8), strict=True):
            figures += of_crystal(simulator, folder, crystal, per_atom)
    return figures


def largest_pair_frame(rows: Rows) -> int:
    return max(int(row["frame"]) for row in rows if "sum_pairs" in row["name"])


def print_figures(gpusim: Path, solver: Path) -> None:
    hold_to_budgets(measure(Simulator(gpusim.resolve(), solver)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpusim", type=Path)
    parser.add_argument("--solver", type=Path, default=SOLVER)
    arguments = parser.parse_args()
    print_figures(arguments.gpusim, arguments.solver)


if __name__ == "__main__":
    main()
