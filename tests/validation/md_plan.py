"""Compares the kernel time that `a2solve plan` predicts for water on several GPUs with the gpusim simulator's model.

A million atoms are too many to simulate, so fewer stand for them: each launch is modelled as if it were larger. Their
bricks keep the ghosts of small ones, which makes the model's time a little too long. It needs about twenty minutes.
"""

import argparse
import json
import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.md_gpu_costs import MOST_PLAN_ERROR_PERCENT, water
from tests.harness.launch import SOLVER, as_flags, output_of
from tests.harness.simulator import Rows, Simulator, difference

MOLECULES = 512
STEPS = (1, 21)  # The longer run has one more build of the lists.
L2_MEGABYTES = 30
MILLION = [9, 9, 8]
MACHINES = {1: "a2-highgpu-1g", 8: "a2-highgpu-8g", 16: "a2-megagpu-16g"}

# They run beside the others, and `plan` counts them as waits for NVLink.
EXCHANGES = ("::await_peers", "::push")


@dataclass
class Trial:
    gpus: int
    simulated: list[int]  # The copies of the water's box.
    planned: list[int]


TRIALS = {
    "one": Trial(1, [2, 2, 1], MILLION),
    "eight": Trial(8, [4, 4, 2], MILLION),
    "sixteen": Trial(16, [4, 4, 4], MILLION),
}


class FirstRankSimulator(Simulator):
    """Models only rank 0, which is several times quicker."""

    def command(self, ranks: int, island: int, options: Sequence[str | Path]) -> list[str | Path]:
        command = super().command(ranks, island, options)
        untraced = ["sh", "-c", '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || unset GPUSIM_TRAFFIC; exec "$@"', "sh"]
        place = command.index(self.solver)
        return [*command[:place], *untraced, *command[place:]]


def modelled_microseconds(runs: tuple[Rows, Rows]) -> tuple[float, float]:
    """A step's kernels, and its exchanges. Batches end on a timer, far more often than on a GPU: that is left out."""

    def mean(name: str) -> float:
        return difference(runs, ["model_us"], name) / max(difference(runs, ["calls"], name), 1)

    at_end = ("NextMove", "combine_all", "CombineRows", "[copy device to host]", "[host waits")
    ends = difference(runs, ["calls"], "NextMove")
    exchanges = sum(difference(runs, ["model_us"], name) for name in EXCHANGES)
    kernels = difference(runs, ["model_us"]) - exchanges - ends * sum(map(mean, at_end))
    steps = STEPS[1] - STEPS[0]
    return kernels / steps, (exchanges - ends * mean("push_between_barriers")) / steps


def compare(simulator: Simulator, case: Path, trial: Trial) -> float:
    """Prints a row of the table, and returns the plan's error in percent."""
    scale = math.prod(trial.planned) / math.prod(trial.simulated)
    options = ["--scale", str(scale), "--l2", str(L2_MEGABYTES / scale)]
    short, long = (
        simulator.count(case, {"system.replicate": trial.simulated, "time.steps": steps}, trial.gpus, options=options)
        for steps in STEPS
    )
    kernels, exchanges = modelled_microseconds((short, long))
    flags = ["--machine", MACHINES[trial.gpus], "--json", *as_flags({"system.replicate": trial.planned})]
    plan = json.loads(output_of([simulator.solver, "plan", case, *flags]))
    planned = 1e6 * float(plan["step_seconds"]["gpu"])
    error = 100 * (planned / kernels - 1)
    figures = f"{1e6 * plan['seconds_per_step']:.0f} | {planned:.0f} | {kernels:.0f} | {error:+.0f}% | {exchanges:.0f}"
    print(f"| {plan['size']:,.0f} | {trial.gpus} | {figures} |", flush=True)
    return error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpusim", type=Path)
    parser.add_argument("--solver", type=Path, default=SOLVER)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    arguments = parser.parse_args()

    simulator = FirstRankSimulator(arguments.gpusim.resolve(), arguments.solver)
    print("| Atoms | GPUs | Planned step, us | Its kernels | Modelled kernels | Error | Modelled exchanges |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        case = water(simulator.solver, Path(folder), MOLECULES)
        errors = [compare(simulator, case, TRIALS[name]) for name in arguments.trials]
    if max(map(abs, errors)) > MOST_PLAN_ERROR_PERCENT:
        raise SystemExit(f"A plan is more than {MOST_PLAN_ERROR_PERCENT}% off.")


if __name__ == "__main__":
    main()
