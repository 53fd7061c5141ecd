"""Measures what empty space costs a Lennard-Jones droplet, and how evenly ranks share a slab."""

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tests.harness.launch import SOLVER, mpirun, run_case

Point = tuple[float, ...]
SPACING = 1.1
CASE = """
md.units = "lj"
system = { data_file = "atoms.data", temperature = 0.7 }
pair = { cutoff = 2.5, types = [{ type = 1, epsilon = 1, sigma = 1 }] }
time = { dt = 0.005, steps = 400 }
"""


def block(atoms: Sequence[int], centre: Point) -> list[Point]:
    nx, ny, nz = atoms
    points = ((x, y, z) for z in range(nz) for y in range(ny) for x in range(nx))
    return [tuple(c + SPACING * (i - (n - 1) / 2) for c, i, n in zip(centre, p, atoms, strict=True)) for p in points]


def write_data(file: Path, box: Point, atoms: list[Point]) -> None:
    sides = [f"0 {side} {axis}lo {axis}hi" for side, axis in zip(box, "xyz", strict=True)]
    wrapped = (" ".join(f"{x % side:.6f}" for x, side in zip(atom, box, strict=True)) for atom in atoms)
    rows = [f"{number} 1 {position}" for number, position in enumerate(wrapped, 1)]
    file.write_text("\n".join(["Uneven", "", f"{len(rows)} atoms", "1 atom types", *sides, "", "Atoms", "", *rows, ""]))


def systems(side: int) -> dict[str, tuple[Point, list[Point]]]:
    """The same number of atoms in a box that they fill, and then in boxes 100 times wider."""
    width = side * SPACING
    wide = 100 * width
    vast, cube, half = (wide,) * 3, (side,) * 3, (side, side, side // 2)
    droplet = block(cube, (wide / 2,) * 3)
    dice = random.Random(1)
    vapour: list[Point] = [tuple(wide * dice.random() for _ in range(3)) for _ in range(len(droplet) // 16)]
    return {
        "A full box": ((width,) * 3, block(cube, (width / 2,) * 3)),
        "A droplet": (vast, droplet),
        "A droplet across the boundary": (vast, block(cube, (0, 0, 0))),
        "Two droplets": (vast, block(half, (0.2 * wide,) * 3) + block(half, (0.7 * wide,) * 3)),
        "A droplet, with 1/16 as vapour": (vast, droplet[len(vapour) :] + vapour),
        "A slab": ((width, width, wide), block(cube, (width / 2, width / 2, 0.3 * wide))),
    }


def cost(case: Path) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of a run on one core."""
    command: list[str | Path] = [SOLVER, case, "--device", "cpu", "--fresh", "--output", case.parent / "run"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def check_empty_space(case: Path, side: int, repeats: int) -> bool:
    costs: dict[str, list[tuple[float, float]]] = {}
    for _ in range(repeats):  # In turns, so that a busy spell slows them all.
        for name, (box, atoms) in systems(side).items():
            write_data(case.parent / "atoms.data", box, atoms)
            costs.setdefault(name, []).append(cost(case))
    print("| System | CPU seconds | MiB | Time, to the full box's | Memory |\n|---|---|---|---|---|")
    full_seconds, full_memory = min(costs["A full box"])
    worst = 0.0
    for name, runs in costs.items():
        seconds, memory = min(runs)
        print(f"| {name} | {seconds:.2f} | {memory:.0f} | {seconds / full_seconds:.2f} | {memory / full_memory:.2f} |")
        worst = max(worst, seconds / full_seconds, memory / full_memory)
    return worst <= 1.5


def check_balance(case: Path, side: int) -> bool:
    width = side * SPACING
    write_data(case.parent / "atoms.data", (width, width, 4 * width), block((side,) * 3, (0, 0, 1.24 * width)))
    summary = run_case([*mpirun(8), SOLVER, "--device", "cpu", "--fresh"], case, case.parent / "run", {})
    imbalance: float = summary["results"]["pair_imbalance"]
    print(f"\nA slab in a quarter of its box, on 8 ranks: the busiest has {imbalance:.3f} times the mean of the pairs")
    return imbalance <= 1.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=32, help="the atoms along a droplet's edge")
    parser.add_argument("--repeats", type=int, default=3, help="the runs of each system, of which the fastest counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        case = Path(folder) / "case.toml"
        case.write_text(CASE)
        passes = [check_empty_space(case, arguments.side, arguments.repeats), check_balance(case, arguments.side)]
    raise SystemExit(0 if all(passes) else 1)


if __name__ == "__main__":
    main()
