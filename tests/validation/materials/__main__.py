"""Runs cases/materials against LAMMPS and published results, and prints the table of docs/validation.md."""

import argparse
import tempfile
from pathlib import Path

from tests.harness.launch import SOLVER
from tests.validation.figures import print_figures
from tests.validation.materials import liquids, solids, styles
from tests.validation.materials.bench import Bench

BENCHMARKS = {
    "styles": styles.every_style,
    "silicon-elastic": solids.silicon_elastic,
    "copper-surface": solids.copper_surface,
    "copper-tension": solids.copper_tension,
    "couette": liquids.couette,
    "transport": liquids.transport,
    "surface-tension": liquids.surface_tension,
    "shear": liquids.shear,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1], help="styles runs on each, the rest on the first")
    parser.add_argument("--gpusim", type=Path, help="the simulator, to run on its GPUs")
    parser.add_argument("--solver", type=Path, default=SOLVER)
    parser.add_argument("--output", type=Path, help="a folder to keep the runs in")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory() as scratch:
        gpusim = arguments.gpusim and arguments.gpusim.resolve()
        bench = Bench(arguments.solver, arguments.ranks, (arguments.output or Path(scratch)).resolve(), gpusim)
        print_figures(figure for name in arguments.names or BENCHMARKS for figure in BENCHMARKS[name](bench))


if __name__ == "__main__":
    main()
