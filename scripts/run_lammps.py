"""Runs LAMMPS, as a peer and as an independent answer."""

import os
from pathlib import Path

from launch import mpirun, output_of

POTENTIALS = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials"))


def run_lammps(script: str, folder: Path, ranks: int = 1, program: str = "lmp", optimised: bool = False) -> str:
    """Returns the log."""
    (folder / "in.lammps").write_text(script)
    suffix = ["-sf", "opt"] if optimised else []
    return output_of([*mpirun(ranks), program, "-in", "in.lammps", "-log", "none", *suffix], folder)
