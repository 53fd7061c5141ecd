"""Flows and atoms in sizes that fill a GPU, with where each step's time goes."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tests.benchmarks.atoms import HOT_COPPER, melt_settings
from tests.benchmarks.gpu_costs import DUCT, LES_WITH_A_SCALAR, SINGLE
from tests.benchmarks.setup import Setup, Table
from tests.harness.launch import median_and_range
from tests.harness.water import MELTING, NO_RDF_OR_MSD, NPT, from_file, run_water

FLOW_STEPS = 100
MD_STEPS = 1000
OUTPUT_PHASES = {"checkpoints", "snapshots", "last files"}
LEAST_SHARE = 0.05

# Each flow's cells, and its changes to the channel.
FLOWS: dict[str, tuple[list[int], Mapping[str, object]]] = {
    "Channel": ([512, 512, 256], {}),
    "Channel, single precision": ([512, 512, 256], SINGLE),
    "Small channel": ([128, 128, 128], {}),
    "Duct": ([512, 256, 256], DUCT),
    "Channel with LES and a scalar": ([512, 256, 256], LES_WITH_A_SCALAR),
}
HEADING = "Work", "Size", "Ranks", "ms a step", "ns each", "Main phases"


def row(setup: Setup, name: str, case: str, settings: Mapping[str, object], ranks: int) -> list[object]:
    runs: list[dict[str, Any]] = [setup.summary(case, settings, ranks) for _ in range(setup.repeats)]
    size, seconds = runs[0]["size"], [run["seconds_per_step"] for run in runs]
    phases = {phase: time for phase, time in runs[0]["phase_seconds"].items() if phase not in OUTPUT_PHASES}
    shares = {phase: time / sum(phases.values()) for phase, time in phases.items()}
    return [
        name,
        f"{size:,}",
        ranks,
        median_and_range([1e3 * time for time in seconds]),
        median_and_range([1e9 * time / size for time in seconds]),
        ", ".join(f"{phase} {share:.0%}" for phase, share in shares.items() if share >= LEAST_SHARE),
    ]


def flows(setup: Setup) -> Table:
    yield HEADING
    for name, (cells, changes) in FLOWS.items():
        grid = {"domain.cells": [setup.scaled(side) for side in cells]}
        settings = {**changes, **grid, "time.steps": FLOW_STEPS, "output.final_snapshot": False}
        for ranks in setup.ranks:
            yield row(setup, name, "channel", settings, ranks)


def atoms(setup: Setup) -> Table:
    yield HEADING
    quiet = {"time.steps": MD_STEPS, "statistics.start": 1e9, "output": {"history_every": 100, "final_data": False}}
    with tempfile.TemporaryDirectory() as folder:
        liquid = run_water(setup.command(1), Path(folder), {"system.molecules": 1000, "stage": [MELTING]})
        water = from_file(liquid.folder / "final.data") | {"pair.cutoff": 9, "coulomb.accuracy": 1.5e-4}
        water |= {"stage": [NPT | {"steps": MD_STEPS}], **NO_RDF_OR_MSD}
        copper = melt_settings(3 * [setup.scaled(64)]) | HOT_COPPER | {"stage": [{"steps": MD_STEPS}]}
        works = [
            *(("LJ melt", "lj-melt", melt_settings(3 * [setup.scaled(cells)])) for cells in (20, 64)),
            ("Copper", "copper", copper),
            *(("Water", "water", water | {"system.replicate": 3 * [setup.scaled(copies)]}) for copies in (2, 7)),
        ]
        for name, case, settings in works:
            for ranks in setup.ranks:
                yield row(setup, name, case, settings | quiet, ranks)
