"""Predictions for several nodes under either cut, beside those for a solver that transposes."""

import json
import math
import tomllib
from typing import Any

from tests.benchmarks.setup import Setup, Table
from tests.harness.launch import CHANNEL, ROOT, as_flags, output_of

TRANSPOSES_PER_STEP = 2 * 3

# A machine, the cells on one node of it, the numbers of nodes, and whether the channel grows in x with them.
SCALINGS = [
    ("a2-megagpu-16g", [3072, 1536, 1024], (1, 2, 4), False),
    ("a2-highgpu-8g", [2048, 1536, 768], (1, 2, 4, 8), True),
]


def planned(setup: Setup, machine: str, count: int, cells: list[int], cut: str) -> Any:
    flags = ["--json", "--machine", machine, "--nodes", str(count)]
    settings = as_flags({"domain.cells": cells, "domain.cut": cut})
    return json.loads(output_of([setup.solver, "plan", CHANNEL, *flags, *settings]))


def seconds_with_transposes(plan: dict[str, Any]) -> float:
    """The transposing solver has the z cut's time on the GPU, and its network moves nothing but the pressure."""
    catalogue = tomllib.loads((ROOT / "cluster" / "machines.toml").read_text())
    gigabits = next(each["network_gbit_per_s"] for each in catalogue["machine"] if each["name"] == plan["machine"])
    node_rate = gigabits * 1e9 / 8 * catalogue["assumptions"]["network_efficiency"]
    leaving_each_node = TRANSPOSES_PER_STEP * 8 * plan["size"] / plan["nodes"] * (1 - 1 / plan["nodes"])
    return float(plan["step_seconds"]["gpu"] + plan["step_seconds"]["nvlink"] + leaving_each_node / node_rate)


def nodes(setup: Setup) -> Table:
    yield "Channel", "Nodes", "Cut", "Seconds a step", "Efficiency", "If cut in z", "With transposes"
    for machine, on_one, counts, grows in SCALINGS:
        seconds_per_cell = planned(setup, machine, 1, on_one, "auto")["seconds_per_step"] / math.prod(on_one)
        for count in counts:
            cells = [on_one[0] * (count if grows else 1), *on_one[1:]]
            chosen, in_z = (planned(setup, machine, count, cells, cut) for cut in ("auto", "z"))
            ideal = seconds_per_cell * math.prod(cells) / count
            times = chosen["seconds_per_step"], in_z["seconds_per_step"], seconds_with_transposes(in_z)
            yield (
                "x".join(map(str, cells)),
                f"{count} x {machine}",
                chosen["cut"],
                f"{times[0]:.3g}",
                *(f"{ideal / seconds:.0%}" for seconds in times),
            )
