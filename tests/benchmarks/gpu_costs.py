"""Counts and models what a flow's step costs on a GPU, under gpusim, and fails if it is over its budget."""

import argparse
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.unsteady import OSCILLATING_WALLS
from tests.harness.launch import CHANNEL, SOLVER
from tests.harness.simulator import HOST_WAITS, PEAK_MEMORY, Rows, Simulator, difference, hold_to_budgets

STAGES = 3
STEPS_WITH_ONE_REPORT = 10
DRAM = ["dram_read", "dram_write"]
REGISTERS_PER_THREAD_WHEN_FULL = 32  # On an A100.

# The model takes these cells for a grid with 128 times the area, by shrinking the 30 MB of L2 that a stream can reuse.
CELLS = [128, 64, 64]
SCALE = 128
SCALED_UP = ["--scale", str(SCALE), "--l2", "0.234"]
NS_PER_CELL = 1e3 / SCALE / math.prod(CELLS)  # For each modelled microsecond.
DISSIPATION = "SquareGradientsAt"  # The kernel, which has a budget of its own.

SINGLE = {"flow.precision": "single"}
DUCT = {"boundary.y": "wall", "initial": {"u": "1.5 * z * (2 - z)", "v": "0.1 * sin(x) * sin(y) * sin(pi * z)"}}
LES_WITH_A_SCALAR = {"les.model": "vreman", "scalar.T": {"diffusivity": 5e-4, "initial": "z"}}
SPHERE = {"solid": [{"inside": "(x - 3)^2 + (y - 1.5)^2 + (z - 1)^2 < 0.5"}], "flow.frame_velocity": 0}
PIPE = {"solid": [{"inside": "(y / 1.55 - 1.01)^2 + (z - 1)^2 > 0.96"}]}  # It has 2.5 times the shipped one's surface.

# Each flow's changes to the channel, and its budget in modelled ns per cell per step.
MODELLED_FLOWS: dict[str, tuple[Mapping[str, object], float]] = {
    "channel": ({}, 0.42),
    "channel in single precision": (SINGLE, 0.23),
    "duct": (DUCT, 0.5),
    "duct stretched in y": (DUCT | {"domain.stretch": {"y": 1.5, "z": 1.5}}, 0.6),
    "channel with a sphere": (SPHERE, 0.45),
    "channel with a pipe": (PIPE, 0.54),
    "channel with LES and a scalar": (LES_WITH_A_SCALAR, 0.75),
}


@dataclass
class ChannelSimulator(Simulator):
    steps: int

    def more_steps(
        self, changes: Mapping[str, object], ranks: int = 1, island: int = 16, options: Sequence[str] = ()
    ) -> tuple[Rows, Rows]:
        """Two runs whose difference is `steps` steps, with no start-up or output."""

        def count(steps: int) -> Rows:
            settings = {"domain.cells": CELLS, "time.steps": steps, "output.final_snapshot": False, **changes}
            return self.count(CHANNEL, settings, ranks, island, options)

        short, long = ThreadPoolExecutor(2 if ranks == 1 else 1).map(count, (1, 1 + self.steps))
        return short, long

    def peak_bytes_per_cell(self, changes: Mapping[str, object]) -> float:
        settings = {"domain.cells": [256] * 3, "time.steps": 1, "output.final_snapshot": False, **changes}
        peak = next(row for row in self.count(CHANNEL, settings, 1) if row["name"] == PEAK_MEMORY)
        return int(peak["dram_write"]) / 256**3

    def waits_per_report(self, ranks: int, interval: int) -> float:
        """The host's waits for each report. Batches of steps also end on a timer, so `interval` must be short."""
        settings = {"domain.cells": [8, 4, 6], "output.history_every": interval, "statistics.start": 0}
        short, long = (self.count(CHANNEL, settings | {"time.steps": n * interval}, ranks) for n in (3, 6))
        return difference((short, long), ["calls"], HOST_WAITS) / 3 / ranks


def measure_channel(simulator: ChannelSimulator, with_memory: bool) -> list[tuple[str, float, float]]:
    """Each count, with its budget."""

    def per_step(runs: tuple[Rows, Rows], columns: Sequence[str], name: str = "") -> float:
        return difference(runs, columns, name) / simulator.steps

    modelled = {name: simulator.more_steps(flow, options=SCALED_UP) for name, (flow, _) in MODELLED_FLOWS.items()}
    counts = [
        (
            f"Modelled ns per cell per step: {name}",
            NS_PER_CELL * (per_step(runs, ["model_us"]) - per_step(runs, ["model_us"], DISSIPATION)),
            MODELLED_FLOWS[name][1],
        )
        for name, runs in modelled.items()
    ]
    row = next(row for row in modelled["channel"][1] if DISSIPATION in row["name"])
    per_call = NS_PER_CELL * float(row["model_us"]) / int(row["calls"])
    counts.append(("Modelled ns per cell for the dissipation in a row of the history", per_call, 0.025))
    # Their work does not grow with the grid, and the budget is 3% of a step of 256x128x128.
    still, moving = (simulator.more_steps({"domain.cells": [8, 4, 6]} | walls) for walls in ({}, OSCILLATING_WALLS))
    added = per_step(moving, ["model_us"]) - per_step(still, ["model_us"])
    counts.append(("Modelled microseconds that oscillating walls add to a step", added, 52))
    four = simulator.more_steps({}, 4)
    kernels = [row for _, long in [four, *modelled.values()] for row in long]
    counts += [
        ("DRAM bytes per cell per step, 128x64x64, 4 ranks", per_step(four, DRAM) / math.prod(CELLS), 720),
        ("Sectors over requested bytes", per_step(four, ["sectors"]) / per_step(four, ["requested"]), 1.3),
        ("Largest stack frame of a kernel, bytes", max(int(row["frame"]) for row in kernels), 0),
        (
            "Most registers of a kernel, for 25% occupancy",
            max(int(row["registers"]) for row in kernels),
            4 * REGISTERS_PER_THREAD_WHEN_FULL,
        ),
    ]
    for ranks, interval in ((1, 10), (2, 2)):
        label = f"Host waits for a report and its {interval} steps, on each rank of {ranks}"
        counts.append((label, simulator.waits_per_report(ranks, interval), 1))
    for island, planes in ((2, 24), (4, 96)):
        sent = per_step(
            simulator.more_steps({"domain.cells": [32, 32, planes], "domain.cut": "z"}, 2 * island, island),
            ["link"],
            "[NCCL",
        )
        label = f"Planes per stage each way between 2 islands of {island} cut in z, 32x32x{planes}"
        counts.append((label, sent / 2 / STAGES / (32 * 32 * 8), 8))
    if with_memory:
        counts.append(("Peak device memory at 256^3, bytes per cell", simulator.peak_bytes_per_cell({}), 105))
        counts.append(("The same in single precision", simulator.peak_bytes_per_cell(SINGLE), 55))
    return counts


def print_counts(gpusim: Path, solver: Path, memory: bool, steps: int = STEPS_WITH_ONE_REPORT) -> None:
    simulator = ChannelSimulator(gpusim.resolve(), solver, steps)
    hold_to_budgets(measure_channel(simulator, memory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpusim", type=Path)
    parser.add_argument("--solver", type=Path, default=SOLVER)
    parser.add_argument("--memory", action="store_true", help="also take a step of 256^3, which needs a few minutes")
    parser.add_argument("--steps", type=int, default=STEPS_WITH_ONE_REPORT, help="of the channel")
    arguments = parser.parse_args()
    print_counts(arguments.gpusim, arguments.solver, arguments.memory, arguments.steps)


if __name__ == "__main__":
    main()
