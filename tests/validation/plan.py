"""Compares the memory and link bytes that `a2solve plan` predicts with the gpusim simulator's counts of real runs.

Each run has just the memory that the plan gives it, and a cuFFT that wants four spectra of work area. With 1% less
memory it must be refused. A flow's bytes between nodes must also be few under the x cut, and shared by all GPUs.
"""

import argparse
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from tests.harness.launch import CASES, CHANNEL, SOLVER, as_flags, output_of
from tests.harness.simulator import PEAK_MEMORY, Rows, Simulator, difference

TOLERANCE_PERCENT = 10
MOST_PLANES_OVER_A_CUT = 5.5
MOST_TIMES_ITS_SHARE = 1.5
STAGES = 3
MACHINES = {1: "a2-highgpu-1g", 2: "a2-highgpu-2g", 4: "a2-highgpu-4g", 8: "a2-highgpu-8g"}


@dataclass
class Trial:
    name: str
    case: Path
    settings: dict[str, object]
    gpus: int
    nodes: int
    steps: tuple[int, int]
    plane_bytes: int = 0  # Of a flow's y-z plane.

    def cut_in(self, axis: str) -> "Trial":
        return replace(self, name=f"{self.name}, cut in {axis}", settings=self.settings | {"domain.cut": axis})

    def in_single_precision(self) -> "Trial":
        settings = self.settings | {"flow.precision": "single"}
        return replace(self, name=f"{self.name}, FP32", settings=settings, plane_bytes=self.plane_bytes // 2)


def channel(cells: list[int], gpus: int, nodes: int, z: str = "wall") -> Trial:
    settings: dict[str, object] = {"domain.cells": cells, "output": {"final_snapshot": False}}
    if z == "periodic":
        settings |= {"boundary": {}, "initial": {"u": "sin(z)"}}
    name = f"Flow, {'x'.join(map(str, cells))}, {z}"
    return Trial(name, CHANNEL, settings, gpus, nodes, (1, 2), plane_bytes=8 * cells[1] * cells[2])


def heated_duct(cells: list[int], gpus: int, nodes: int) -> Trial:
    trial = channel(cells, gpus, nodes)
    trial.name = f"Duct, {'x'.join(map(str, cells))}, LES, a scalar, implicit"
    trial.settings |= {"boundary.y": "wall", "les": {}, "scalar.heat.diffusivity": 1e-3, "time.implicit_z": True}
    return trial


def heated_sphere(cells: list[int], gpus: int, nodes: int) -> Trial:
    trial = channel(cells, gpus, nodes)
    trial.name = f"Channel, {'x'.join(map(str, cells))}, with a heated sphere"
    sphere = {"inside": "(x - 3)^2 + (y - 2)^2 + (z - 1)^2 < 0.8", "scalar": {"heat": {"value": 1}}}
    trial.settings |= {"scalar.heat.diffusivity": 1e-3, "solid": [sphere], "flow.frame_velocity": 0}
    return trial


def atoms(case: str, cells: int, gpus: int, nodes: int, steps: tuple[int, int]) -> Trial:
    settings: dict[str, object] = {"system.cells": [cells] * 3, "output": {}, "statistics.start": 1e9}
    return Trial(f"{case}, {4 * cells**3:,} atoms", CASES / f"{case}.toml", settings, gpus, nodes, steps)


def water(molecules: int, gpus: int, nodes: int) -> Trial:
    settings: dict[str, object] = {
        "system.molecules": molecules,
        "output": {},
        "stage": [{"steps": 1}],
        "statistics.start": 1e9,
    }
    return Trial(f"Water, {3 * molecules:,} atoms", CASES / "water.toml", settings, gpus, nodes, (1, 3))


QUICK = [
    channel([64, 48, 40], 2, 2).cut_in("z").in_single_precision(),
    channel([48, 48, 40], 2, 3).cut_in("x"),
    heated_duct([32, 24, 40], 2, 2).cut_in("z"),
    heated_duct([32, 24, 40], 2, 2).cut_in("x").in_single_precision(),
    heated_sphere([32, 24, 24], 2, 2).cut_in("z"),
    atoms("lj-melt", 10, 2, 2, (60, 90)),
    water(864, 2, 2),
]
MORE = [
    channel([128, 128, 96], 1, 1),
    channel([128, 96, 96], 4, 1, "periodic"),
    channel([128, 96, 96], 8, 2).cut_in("z"),
    channel([128, 96, 96], 4, 4).cut_in("x"),
    channel([32, 32, 256], 1, 3).cut_in("z"),
    atoms("lj-melt", 40, 1, 1, (0, 1)),
    atoms("lj-melt", 16, 8, 1, (20, 50)),
    atoms("copper", 28, 2, 2, (1, 2)),
    water(8000, 4, 1),
]


def with_memory(size: float) -> list[str]:
    return ["--spectra", "4", "--memory", repr(size / 2**30)]


def require_refusal(simulator: Simulator, trial: Trial, memory: float) -> None:
    command = simulator.command(trial.gpus * trial.nodes, trial.gpus, with_memory(memory))
    with tempfile.TemporaryDirectory() as folder:
        command += [trial.case, "--output", folder, *as_flags(trial.settings | {"time.steps": 0})]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 2 or not re.search(r"needs [\d.]+ .iB .* has [\d.]+ .iB free", result.stderr):
        raise SystemExit(f"{trial.name} ended with status {result.returncode} on too small a GPU:\n{result.stderr}")


def network_bytes_by_rank(trial: Trial, runs: tuple[Rows, Rows]) -> list[float]:
    """What each rank sends to other nodes in a step."""
    sent = []
    for rank in range(trial.gpus * trial.nodes):
        short, long = ([row for row in rows if int(row["rank"]) == rank] for rows in runs)
        sent.append(difference((short, long), ["link"], "[NCCL") / (trial.steps[1] - trial.steps[0]))
    return sent


def load_on_network(trial: Trial, runs: tuple[Rows, Rows]) -> tuple[float | None, float | None]:
    """Of a flow, the most that a rank sends over its node's mean; and of a channel cut in x, the planes over a cut."""
    if trial.case != CHANNEL or trial.nodes == 1:
        return None, None
    sent = network_bytes_by_rank(trial, runs)
    nodes = [sent[first : first + trial.gpus] for first in range(0, len(sent), trial.gpus)]
    times_its_share = max(max(node) * trial.gpus / sum(node) for node in nodes)
    if trial.settings.get("domain.cut") != "x" or "les" in trial.settings:
        return times_its_share, None
    return times_its_share, max(map(sum, nodes)) / 2 / STAGES / trial.plane_bytes  # Each block has two cuts.


def plan_and_count(simulator: Simulator, trial: Trial) -> tuple[dict[str, float], tuple[Rows, Rows]]:
    flags = ["--machine", MACHINES[trial.gpus], "--nodes", str(trial.nodes), "--json", *as_flags(trial.settings)]
    plan = json.loads(output_of([simulator.solver, "plan", trial.case, *flags]))
    require_refusal(simulator, trial, 0.99 * plan["bytes_per_gpu"])
    ranks, options = trial.gpus * trial.nodes, with_memory(plan["bytes_per_gpu"] + 1024)
    short, long = (
        simulator.count(trial.case, trial.settings | {"time.steps": steps}, ranks, trial.gpus, options)
        for steps in trial.steps
    )
    return plan, (short, long)


def percent_errors(trial: Trial, plan: dict[str, float], runs: tuple[Rows, Rows]) -> list[float | None]:
    """The plan's errors in memory, NVLink bytes and network bytes. None where both are zero."""
    counted = {"bytes_per_gpu": max(float(row["dram_write"]) for row in runs[1] if row["name"] == PEAK_MEMORY)}
    for key, name in (("nvlink_bytes_per_step", "::push"), ("network_bytes_per_step", "[NCCL")):
        counted[key] = difference(runs, ["link"], name) / (trial.steps[1] - trial.steps[0])
    return [100 * (plan[key] / max(count, 1) - 1) if count or plan[key] else None for key, count in counted.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpusim", type=Path)
    parser.add_argument("--solver", type=Path, default=SOLVER)
    parser.add_argument("--all", action="store_true", help="also larger cases, which need ten minutes")
    arguments = parser.parse_args()

    simulator = Simulator(arguments.gpusim.resolve(), arguments.solver)
    print("| Case | Nodes x GPUs | Memory | NVLink bytes | Network bytes | Busiest rank | Planes over a cut |")
    print("|---|---|---|---|---|---|---|")
    faults = []
    for trial in QUICK + (MORE if arguments.all else []):
        plan, runs = plan_and_count(simulator, trial)
        errors = percent_errors(trial, plan, runs)
        times_its_share, planes = load_on_network(trial, runs)
        cells = ["none" if error is None else f"{error:+.1f}%" for error in errors]
        cells += ["" if value is None else f"{value:.2f}" for value in (times_its_share, planes)]
        print(f"| {trial.name} | {trial.nodes} x {trial.gpus} | {' | '.join(cells)} |", flush=True)
        if any(abs(error or 0) > TOLERANCE_PERCENT for error in errors):
            faults.append(f"{trial.name}: a prediction is more than {TOLERANCE_PERCENT}% off.")
        if (times_its_share or 0) > MOST_TIMES_ITS_SHARE:
            faults.append(f"{trial.name}: a rank sends over {MOST_TIMES_ITS_SHARE} times its share.")
        if (planes or 0) > MOST_PLANES_OVER_A_CUT:
            faults.append(f"{trial.name}: over {MOST_PLANES_OVER_A_CUT} planes cross a cut each way in a stage.")
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
