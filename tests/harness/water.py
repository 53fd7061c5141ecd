"""Rigid SPC/E water, cut at 10 angstroms and in steps of 2 fs, as a2solve, LAMMPS and GROMACS each take it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from a2tools.run import Run
from tests.harness.lammps import Array
from tests.harness.launch import CASES, run_case

COULOMB = 332.06371
NPT = {"thermostat": {"temperature": 298}, "barostat": {"pressure": 1}}
MELTING = {"steps": 2500, "thermostat": {"type": "langevin", "temperature": 298}}
NO_RDF_OR_MSD = {"rdf.every": 10**9, "msd.every": 10**9}


def run_water(command: Sequence[str | Path], folder: Path, settings: Mapping[str, object]) -> Run:
    """cases/water.toml, without its g(r), displacements and trajectory."""
    quiet = {"output": {"history_every": 100}, **NO_RDF_OR_MSD}
    run_case(command, CASES / "water.toml", folder, quiet | dict(settings))
    return Run(folder)


def from_file(data: Path) -> dict[str, object]:
    return {"system": {"data_file": str(data)}}


def force_error(forces: Array, exact: Array) -> float:
    """The rms error of the forces, in the measure of coulomb.accuracy."""
    return float(np.sqrt(((forces - exact) ** 2).sum(axis=1).mean()) / COULOMB)


def lammps_water(data: Path, accuracy: float) -> str:
    return f"""units real
atom_style full
pair_style lj/cut/coul/long 10
pair_modify tail yes
bond_style harmonic
angle_style harmonic
read_data {data}
kspace_style pppm {accuracy}
neigh_modify every 1 delay 0 check yes
timestep 2
"""


def lammps_shake(tolerance: float) -> str:
    return f"fix rigid all shake {tolerance} 100 0 b 1 a 1\n"


GROMACS_TOPOLOGY = f"""[ atomtypes ]
OW 15.9994 0 A 0.3166 {0.1553 * 4.184}
HW 1.008 0 A 0 0
[ moleculetype ]
MOL 2
[ atoms ]
1 OW 1 MOL OW 1 -0.8476
2 HW 1 MOL HW1 1 0.4238
3 HW 1 MOL HW2 1 0.4238
[ settles ]
1 1 0.1 {0.2 * np.sin(np.radians(109.47 / 2))}
[ exclusions ]
1 2 3
2 1 3
3 1 2
"""
