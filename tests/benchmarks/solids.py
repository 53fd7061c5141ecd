"""What immersed solids add to a step, and how long a large mesh takes to set up."""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks.setup import Setup, Table
from tests.harness.launch import median_and_range
from tests.harness.meshes import write_unit_sphere

IN_DOUBLE: dict[str, object] = {"flow.precision": "double"}
SPHERE = IN_DOUBLE | {"solid": [{"inside": "(x - 5)^2 + (y - 1)^2 + (z - 1)^2 < 0.25"}], "flow.frame_velocity": 0}
HEATED: dict[str, object] = {
    "scalar.T": {"diffusivity": 5e-4},
    "solid": [{"inside": "r2 > 1", "scalar": {"T": {"value": 1}}}],
}

# Each flow's case, and its changes to that.
FLOWS: dict[str, tuple[str, dict[str, object]]] = {
    "A sphere in a stream, on its stretched grid": ("sphere", {}),
    "A sphere in the pipe's box": ("turbulent-pipe", SPHERE),
    "The pipe": ("turbulent-pipe", IN_DOUBLE),
    "The pipe in single precision": ("turbulent-pipe", {}),
    "The pipe, heated": ("turbulent-pipe", IN_DOUBLE | HEATED),
    "The pipe with `implicit_z`": ("turbulent-pipe", IN_DOUBLE | {"time.implicit_z": True, "boundary.z": "wall"}),
}


def costs(setup: Setup) -> Table:
    yield "Flow", "Ranks", "ms a step", "In the empty box", "Ratio"
    for name, (case, changes) in FLOWS.items():
        cells = [setup.scaled(side) for side in ((96, 64, 64) if case == "sphere" else (192, 160, 160))]
        steps = 200 if case == "sphere" else 50
        settings = changes | {"domain.cells": cells, "time.steps": steps, "output.final_snapshot": False}
        for ranks in setup.ranks:
            timers = [
                partial(setup.seconds_per_step, f"solids/{case}", own, ranks)
                for own in (settings, settings | {"solid": []})
            ]
            full, empty = ([1e3 * value for value in own] for own in setup.in_turns(timers))
            yield name, ranks, median_and_range(full), median_and_range(empty), f"{median(full) / median(empty):.2f}"


def set_up(setup: Setup) -> Table:
    side, rings = setup.scaled(256), setup.scaled(501)
    yield f"A run of no steps on {side}³ cells", "Ranks", "Seconds"

    def seconds(solids: list[dict[str, object]], ranks: int) -> float:
        start = time.monotonic()
        settings = {"domain.cells": [side] * 3, "solid": solids, "time.steps": 0, "output.final_snapshot": False}
        setup.summary("solids/laminar-pipe", settings | {"domain.size": [2.2] * 3}, ranks)
        return time.monotonic() - start

    with tempfile.TemporaryDirectory() as folder:
        write_unit_sphere(mesh := Path(folder) / "sphere.stl", rings)
        sphere: dict[str, object] = {"file": str(mesh), "translate": [1.1] * 3}
        for name, solids in (("Empty", []), (f"With a sphere of {4 * rings * (rings - 1):,} triangles", [sphere])):
            for ranks in setup.ranks:
                yield name, ranks, median_and_range(setup.in_turns([partial(seconds, solids, ranks)])[0])
