"""Many-body potentials and a formula against LAMMPS, on the crystals of its benchmarks of potentials."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks.setup import Setup, Table
from tests.harness.lammps import POTENTIALS, loop_seconds, run_lammps
from tests.harness.launch import median_and_range

STEPS = 100


@dataclass(frozen=True)
class Crystal:
    name: str
    lattice: str
    constant: float
    cells: int
    mass: float
    temperature: float
    dt: float
    pair: dict[str, object]
    commands: str

    def atoms(self, cells: int) -> int:
        return (8 if self.lattice == "diamond" else 4) * cells**3

    def case(self, cells: int) -> dict[str, object]:
        system = {
            "lattice": self.lattice,
            "lattice_constant": self.constant,
            "cells": 3 * [cells],
            "masses": [self.mass],
            "temperature": self.temperature,
        }
        return {
            "md": {"units": "metal"},
            "system": system,
            "pair": self.pair,
            "time": {"dt": self.dt, "steps": STEPS},
            "statistics": {"start": 1e9},
            "output": {"history_every": 50, "final_data": False},
        }

    def time_lammps(self, program: str, cells: int, ranks: int) -> float:
        script = f"""units metal
lattice {self.lattice} {self.constant}
region box block {3 * f"0 {cells} "}
create_box 1 box
create_atoms 1 box
mass 1 {self.mass}
{self.commands}
velocity all create {self.temperature} 376847 loop geom
neighbor 1.0 bin
neigh_modify delay 5 every 1
fix 1 all nve
timestep {self.dt}
thermo 50
run {STEPS}
"""
        with tempfile.TemporaryDirectory() as folder:
            return loop_seconds(run_lammps(script, Path(folder), ranks, program, optimised=True)) / STEPS


def silicon(name: str, style: str) -> Crystal:
    file = POTENTIALS / f"Si.{style}"
    return Crystal(
        name,
        "diamond",
        5.431,
        16,
        28.06,
        1000,
        0.001,
        {"style": style, "file": str(file)},
        f"pair_style {style}\npair_coeff * * {file} Si",
    )


ARGON: dict[str, object] = {
    "style": "formula",
    "pairs": [{"first": 1, "second": 1, "energy": "10549*exp(-r/0.273) - 63.67/r^6", "cutoff": 8.5}],
}
CRYSTALS = [
    silicon("Stillinger-Weber silicon", "sw"),
    silicon("Tersoff silicon", "tersoff"),
    Crystal(
        "Buckingham argon, as a formula",
        "fcc",
        5.72,
        20,
        39.95,
        172,
        0.01,
        ARGON,
        "pair_style buck 8.5\npair_coeff 1 1 10549 0.273 63.67",
    ),
]


def against_lammps(setup: Setup) -> Table:
    """Rates for materials, in millions of atom-steps a second."""
    yield "Work", "Ranks", "a2solve", "In double", "LAMMPS", "Ratio", "In double"
    for crystal in CRYSTALS:
        cells = setup.scaled(crystal.cells)
        double = {"md": {"units": "metal", "precision": "double"}}
        for ranks in setup.ranks:
            timers = [
                partial(setup.seconds_per_step, "lj-melt", crystal.case(cells) | changes, ranks)
                for changes in ({}, double)
            ]
            if setup.lammps:
                timers.append(partial(crystal.time_lammps, setup.lammps, cells, ranks))
            rates = [[1e-6 * crystal.atoms(cells) / value for value in own] for own in setup.in_turns(timers)]
            ratios = [f"{median(own) / median(rates[2]):.2f}" for own in rates[:2]] if setup.lammps else ["", "", ""]
            yield [crystal.name, ranks, *map(median_and_range, rates), *ratios]
