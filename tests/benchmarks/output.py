"""What MD's output costs the run, in time and in each rank's memory."""

import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from tests.benchmarks.atoms import STEPS, melt_settings
from tests.benchmarks.setup import Setup, Table
from tests.harness.launch import CASES, median_and_range, mpirun, run_case

EVERY = 10  # Steps enough for the writers to keep up on a CPU.
FRAMES = {"output.trajectory_every": EVERY}
WORKS: list[tuple[str, Mapping[str, object], str, int]] = [
    ("An H5MD frame", FRAMES, "snapshots", STEPS // EVERY + 1),
    ("A dump's frame", FRAMES | {"output.trajectory_format": "dump"}, "snapshots", STEPS // EVERY + 1),
    ("A checkpoint", {"checkpoint.every_steps": EVERY}, "checkpoints", STEPS // EVERY),
    ("The last files", {}, "last files", 1),
    ("The last files, without final.data", {"output.final_data": False}, "last files", 1),
]


def seconds_in_phase(setup: Setup, settings: Mapping[str, object], ranks: int, phase: str) -> float:
    return float(setup.summary("lj-melt", settings, ranks)["phase_seconds"][phase])


def peak_bytes_by_rank(setup: Setup, cells: int, ranks: int) -> list[float]:
    """Resident on the host, in a run that writes both trajectories, a checkpoint and final.data."""
    settings = melt_settings(3 * [cells]) | FRAMES | {"output.trajectory_format": "both", "time.steps": EVERY}
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "kibibytes"
        timed: list[str | Path] = [*mpirun(ranks), "time", "--format=%M", "--append", f"--output={report}"]
        run_case([*timed, setup.solver, "--device", setup.device], CASES / "lj-melt.toml", Path(name) / "run", settings)
        return [1024 * float(line) for line in report.read_text().split()]


def costs(setup: Setup) -> Table:
    """The main thread's wall time for each of a rank's own atoms. The last files include the last checkpoint."""
    yield "Work", *(f"{ranks} ranks" if ranks > 1 else "1 rank" for ranks in setup.ranks)
    cells = setup.scaled(32)
    atoms = 4 * cells**3
    for name, keys, phase, times in WORKS:
        settings = melt_settings(3 * [cells]) | dict(keys)
        seconds = setup.in_turns([partial(seconds_in_phase, setup, settings, ranks, phase) for ranks in setup.ranks])
        yield (
            f"{name}, ns an atom",
            *(
                median_and_range([1e9 * value / times / (atoms / ranks) for value in own])
                for own, ranks in zip(seconds, setup.ranks, strict=True)
            ),
        )
    peaks = [
        max(peak_bytes_by_rank(setup, 2 * cells, ranks)) - max(peak_bytes_by_rank(setup, 4, ranks))
        for ranks in setup.ranks
    ]
    yield f"The fullest rank's memory for {8 * atoms:,} atoms, MB", *(f"{peak / 1e6:.0f}" for peak in peaks)
