"""Crystals go in from ASE and LAMMPS, and come out in files that ASE, MDAnalysis and LAMMPS read as what ran."""

import re

import ase.build
import ase.io
import ase.units
import h5py
import MDAnalysis
import numpy as np
import pytest
import tomli_w

from a2tools.run import Run
from tests.harness.lammps import POTENTIALS, evaluate, run_lammps
from tests.harness.launch import SOLVER, mpirun, run_case

pytestmark = pytest.mark.filterwarnings("ignore")

EVERY_FORMAT = {"trajectory_every": 10, "trajectory_format": ["h5md", "dump", "xyz"]}


def run(folder, case, name="run", flags=(), ranks=1):
    (folder / "case.toml").write_text(tomli_w.dumps({"md": {"precision": "double"}} | case))
    run_case([*mpirun(ranks), SOLVER, *flags], folder / "case.toml", folder / name, {})
    return Run(folder / name)


def eam(name):
    return {"style": "eam", "file": str(POTENTIALS / name)}


def lammps_commands(folder):
    return "\n".join(re.findall(r"^# lammps: (.*)", (folder / "final.data").read_text(), re.MULTILINE))


@pytest.fixture(scope="module")
def alloy(tmp_path_factory):
    """A warm alloy in a primitive cell that points nowhere in particular, and its run."""
    folder = tmp_path_factory.mktemp("alloy")
    atoms = ase.build.bulk("Cu", a=3.6) * (4, 5, 6)
    atoms.symbols[1::3] = "Ni"
    atoms.rattle(0.05)
    atoms.rotate(37, (1, 2, 3), rotate_cell=True)
    atoms.set_velocities(np.random.default_rng(1).normal(0, 0.03, (len(atoms), 3)))
    ase.io.write(folder / "alloy.extxyz.gz", atoms)
    case = {
        "system": {"data_file": "alloy.extxyz.gz"},
        "pair": eam("CuNi.eam.alloy"),
        "time": {"dt": 0.002, "steps": 20},
        "output": EVERY_FORMAT,
    }
    return atoms, case, run(folder, case, ranks=2)


def test_ase_reads_back_what_it_wrote_with_elements_cell_time_and_velocities(alloy):
    atoms, _, done = alloy
    cell, rotation = atoms.cell.standard_form()
    for name in ("trajectory.extxyz", "trajectory.lammpsdump"):
        first, _, last = ase.io.read(done.folder / name, ":")
        assert first.get_chemical_symbols() == atoms.get_chemical_symbols()
        assert first.cell[:] == pytest.approx(cell[:], abs=1e-12)
        assert first.get_scaled_positions() == pytest.approx(atoms.get_scaled_positions(), abs=1e-8)
        assert first.get_velocities() == pytest.approx(atoms.get_velocities() @ rotation.T, abs=1e-8)
        # The potential's masses are not quite ASE's, which it uses for a dump.
        assert last.get_kinetic_energy() == pytest.approx(done.history["kinetic_energy"][-1], rel=1e-3)
    assert ase.io.read(done.folder / "trajectory.extxyz").info["time"] == pytest.approx(0.04)
    final = ase.io.read(done.folder / "final.data", format="lammps-data")
    assert final.get_chemical_symbols() == atoms.get_chemical_symbols()
    assert final.cell[:] == pytest.approx(cell[:], abs=1e-12)


def test_mdanalysis_finds_the_cell_and_the_elements(alloy):
    atoms, _, done = alloy
    dump = MDAnalysis.Universe(done.folder / "trajectory.lammpsdump", format="LAMMPSDUMP")
    assert list(dump.atoms.elements) == atoms.get_chemical_symbols()
    for universe in (dump, MDAnalysis.Universe(done.folder / "trajectory.h5md")):
        last = universe.trajectory[-1]
        assert last.dimensions == pytest.approx(atoms.cell.cellpar(), rel=1e-6)
        assert last.positions == pytest.approx(done.state["position"][...], abs=1e-5)
    with h5py.File(done.folder / "trajectory.h5md") as file:
        assert list(file["particles/trajectory/species"].attrs["elements"]) == [b"Cu", b"Ni"]


def test_final_data_and_a_frame_each_restart_the_alloy_and_lammps_agrees(alloy, tmp_path):
    _, case, done = alloy
    potential = f"pair_style eam/alloy\npair_coeff * * {case['pair']['file']} Cu Ni"
    thermo, _ = evaluate(f"units metal\nbox tilt large\nread_data final.data\n{potential}", ["pe", "ke"], done.folder)
    for name, keys in (("final.data", {}), ("trajectory.extxyz", {"frame": -1})):
        system = {"data_file": str(done.folder / name)} | keys
        for history, row in ((run(tmp_path, case | {"system": system}, name).history, 0), (done.history, -1)):
            assert history["potential_energy"][row] == pytest.approx(thermo["pe"], rel=1e-11)
            assert history["kinetic_energy"][row] == pytest.approx(thermo["ke"], rel=1e-11)


def test_trajectories_are_rewound_may_gain_columns_and_are_set_aside(alloy, tmp_path):
    _, case, done = alloy
    case = case | {"system": {"data_file": str(done.folder.parent / "alloy.extxyz.gz")}}
    folder = run(tmp_path, case).folder
    text = (folder / "trajectory.extxyz").read_text()
    (folder / "trajectory.extxyz").write_text(
        text + text.replace("step=0 ", "step=30 ")[:2000]
    )  # As a crash leaves it.
    longer = {"time": {"dt": 0.002, "steps": 40}, "output": EVERY_FORMAT | {"per_atom": ["energy", "stress"]}}
    run(tmp_path, case | longer)
    assert not (folder / "previous").exists()
    for name, key in (("trajectory.extxyz", "step"), ("trajectory.lammpsdump", "timestep")):
        frames = ase.io.read(folder / name, ":")
        assert [frame.info[key] for frame in frames] == [0, 10, 20, 30, 40]
        assert ["c_energy" in frame.arrays for frame in frames] == [False, False, False, True, True]
    with h5py.File(folder / "trajectory.h5md") as file:
        assert list(np.isnan(file["particles/trajectory/stress/value"]).all(axis=(1, 2))) == 3 * [True] + 2 * [False]
    run(tmp_path, case, flags=["--fresh"])
    assert len(ase.io.read(folder / "previous/1/trajectory.extxyz", ":")) == 5
    assert (folder / "trajectory.extxyz").read_text() == text


def test_the_111_surface_of_copper_from_ases_slab_has_mishins_energy(tmp_path):
    slab = ase.build.fcc111("Cu", (4, 4, 12), a=3.615, vacuum=10)
    slab.write(tmp_path / "slab.xyz")
    case = {"pair": eam("Cu_mishin1.eam.alloy"), "time": {"dt": 0.002, "steps": 0}, "minimise": {"tolerance": 1e-5}}
    relaxed = run(tmp_path, case | {"system": {"data_file": "slab.xyz"}})
    crystal = {"lattice": "fcc", "lattice_constant": 3.615, "cells": [3, 3, 3]}
    bulk = run(tmp_path, case | {"md": {"units": "metal", "precision": "double"}, "system": crystal}, "bulk")
    excess = relaxed.history["potential_energy"][-1] - len(slab) * bulk.history["potential_energy"][-1] / 108
    # Mishin et al., Phys. Rev. B 63, 224106 (2001), give 1239 mJ/m^2.
    assert excess / (2 * slab.cell.area(2)) / (1e-3 * ase.units.J / ase.units.m**2) == pytest.approx(1239, abs=1)


@pytest.mark.parametrize(
    ("lattice", "orientation", "repeats"),
    [
        ("hcp", None, [1, 1, 1]),
        ("diamond", [[1, -1, 0], [1, 1, -2], [1, 1, 1]], [0.5**0.5, 1.5**0.5, 3**0.5]),
    ],
)
def test_a_lattice_has_the_sites_of_lammpss(tmp_path, lattice, orientation, repeats):
    system = {"lattice": lattice, "lattice_constant": 3, "cells": [3, 2, 2]}
    options = ""
    if orientation:
        system["orientation"] = orientation
        options = "".join(f" orient {axis} {u} {v} {w}" for axis, (u, v, w) in zip("xyz", orientation, strict=True))
        options += " spacing " + " ".join(map(str, repeats))
    pair = {"cutoff": 2, "types": [{"type": 1, "epsilon": 1, "sigma": 1}]}
    ours = run(tmp_path, {"system": system, "pair": pair, "time": {"dt": 0.001, "steps": 0}}).state["position"][...]
    run_lammps(
        f"units metal\nlattice {lattice} 3{options}\nregion box block -0.001 2.999 -0.001 1.999 -0.001 1.999\n"
        "create_box 1 box\ncreate_atoms 1 box\nmass 1 1\nwrite_dump all custom sites x y z modify format float %.17g\n",
        tmp_path,
    )
    theirs = np.loadtxt(tmp_path / "sites", skiprows=9)
    assert len(theirs) == len(ours)
    assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=0).max() < 1e-9


def test_lammps_reads_final_data_back_with_walls_and_a_large_tilt(tmp_path):
    run_lammps(
        "boundary p p f\nbox tilt large\nlattice fcc 0.8\nregion box prism 0 4 0 4 -0.25 3.75 5 -3 1\n"
        "create_box 1 box\ncreate_atoms 1 box\nmass 1 1\nwrite_data atoms.data\n",
        tmp_path,
    )
    case = {
        "md": {"units": "lj", "precision": "double"},
        "system": {"data_file": "atoms.data", "temperature": 2, "replicate": [1, 2, 1], "elements": ["Ar"]},
        "boundary": {"z": "wall"},
        "pair": {"cutoff": 2.5, "types": [{"type": 1, "epsilon": 1, "sigma": 1}]},
        "time": {"dt": 0.004, "steps": 50},
    }
    done = run(tmp_path, case)
    thermo, forces = evaluate(lammps_commands(done.folder), ["pe", "xy", "xz", "yz"], done.folder)
    assert thermo["pe"] == pytest.approx(done.history["potential_energy"][-1], rel=1e-11)
    assert done.state["force"][...] == pytest.approx(forces, abs=1e-9)
    assert [thermo[tilt] / 5 ** (1 / 3) for tilt in ("xy", "xz", "yz")] == pytest.approx([10, -3, 1])

    again = {"system": {"data_file": "run/final.data"}, "time": {"dt": 0.004, "steps": 0}, "output": EVERY_FORMAT}
    assert set(ase.io.read(run(tmp_path, again, "again").folder / "trajectory.extxyz").symbols) == {"Ar"}
