"""Runs the flows in cases/ against published results, and prints the table of docs/validation.md."""

import argparse
import tempfile
from pathlib import Path

from tests.harness.launch import SOLVER
from tests.validation.figures import print_figures
from tests.validation.flow import convection, ducts, isotropic, laminar, solids, starts, turbulent, unsteady
from tests.validation.flow.bench import Bench

BENCHMARKS = {
    "cavity": laminar.cavity,
    "duct": laminar.duct,
    "developing-channel": laminar.developing_channel,
    "tollmien-schlichting": laminar.tollmien_schlichting,
    "turbulent-starts": starts.turbulent_starts,
    "oscillating-layers": unsteady.oscillating_layers,
    "oscillating-walls": unsteady.oscillating_walls,
    "blasius": unsteady.blasius,
    "fed-channel": unsteady.fed_channel,
    "heated-cavity": convection.heated_cavity,
    "heated-cube": convection.heated_cube,
    "implicit-z": convection.implicit_z,
    "rayleigh-benard": convection.rayleigh_benard,
    "taylor-green": turbulent.taylor_green,
    "channel": turbulent.channel,
    "channel-single": turbulent.channel_in_single_precision,
    "budget": turbulent.budget,
    "channel-les": turbulent.channel_les,
    "turbulent-duct": ducts.turbulent_duct,
    "isotropic": isotropic.forced,
    "grid-turbulence": isotropic.grid_turbulence,
    "heated-channel": isotropic.heated_channel,
    "laminar-pipe": solids.laminar_pipe,
    "turning-cylinders": solids.turning_cylinders,
    "cylinder-40": solids.cylinder_40,
    "cylinder-100": solids.cylinder_100,
    "sphere": solids.sphere,
    "turbulent-pipe": solids.turbulent_pipe,
    "periodic-hill": solids.periodic_hill,
}
# The published tables that some of them need.
TABLES = {
    "cavity": ["ghia1982_u.csv", "ghia1982_v.csv"],
    "grid-turbulence": [isotropic.MEASURED_SPECTRA],
    "cylinder-40": [solids.CYLINDER_PRESSURE],
    "turbulent-pipe": [solids.PIPE_PROFILE],
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--reference", type=Path, help="the folder of published tables; see docs/validation.md")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--solver", type=Path, default=SOLVER)
    parser.add_argument("--output", type=Path, help="a folder to keep the runs in, and to resume them from")
    arguments = parser.parse_args()
    arguments.names = arguments.names or list(BENCHMARKS)
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(BENCHMARKS)}")
    for name in arguments.names:
        tables = TABLES.get(name, [])
        if not all(arguments.reference and (arguments.reference / table).is_file() for table in tables):
            parser.error(f"{name} needs --reference, a folder with {' and '.join(tables)}")
    return arguments


def main() -> None:
    arguments = parse()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.solver, arguments.ranks, arguments.output or Path(scratch), arguments.reference)
        print_figures(figure for name in arguments.names for figure in BENCHMARKS[name](bench))


if __name__ == "__main__":
    main()
