"""Prints the tables of docs/performance.md. a2solve takes turns with whichever peers are given."""

import argparse
import resource
from pathlib import Path

from tests.benchmarks import (
    atoms,
    flows,
    gpu_costs,
    large,
    limits,
    materials,
    md_gpu_costs,
    molecules,
    network,
    output,
    solids,
    unsteady,
)
from tests.benchmarks.setup import Setup
from tests.harness.launch import SOLVER

PARTS = {
    "flows": flows.against_cans,
    "stretching": flows.cost_of_stretching,
    "bandwidth": flows.share_of_bandwidth,
    "unsteady": unsteady.costs,
    "solids": solids.costs,
    "mesh": solids.set_up,
    "atoms": atoms.against_peers,
    "water": molecules.against_peers,
    "materials": materials.against_lammps,
    "output": output.costs,
    "sizes": limits.sizes,
    "start-up": limits.start_up,
    "nodes": network.nodes,
    "large-flows": large.flows,
    "large-atoms": large.atoms,
}
FOR_GPUS = {"large-flows", "large-atoms"}  # A CPU runs these only when they are named.


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)} (default: all that suit the device)"
    )
    parser.add_argument("--cans", type=Path, help="the CaNS executable")
    parser.add_argument("--lammps", help="the LAMMPS executable, with the OPT package")
    parser.add_argument("--gromacs", help="the gmx executable")
    parser.add_argument("--gpusim", type=Path, help="the simulator, to print its counts too")
    parser.add_argument("--solver", type=Path, default=SOLVER)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="multiplies each side of each system; 3 fills an A100")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(PARTS)}")
    if min(arguments.repeats, arguments.scale, *arguments.ranks) <= 0:
        parser.error("--repeats, --scale and --ranks must be above zero")
    return arguments


def main() -> None:
    arguments = parse()
    setup = Setup(**{name: value for name, value in vars(arguments).items() if name not in ("parts", "gpusim")})

    # CaNS's fastest build keeps whole fields on the stack.
    _, largest_stack = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (largest_stack, largest_stack))

    for part in arguments.parts or [part for part in PARTS if setup.device == "gpu" or part not in FOR_GPUS]:
        print(f"\n{part}\n")
        for number, row in enumerate(PARTS[part](setup)):
            print(
                f"| {' | '.join(map(str, row))} |" + ("\n" + "|---" * len(row) + "|" if number == 0 else ""), flush=True
            )
    if arguments.gpusim:
        print("\nsimulator\n", flush=True)
        gpu_costs.print_counts(arguments.gpusim, setup.solver, memory=True)
        md_gpu_costs.print_figures(arguments.gpusim, setup.solver)


if __name__ == "__main__":
    main()
