"""Silicon's elastic constants, and the surface and the tensile test of copper."""

from collections.abc import Iterator

import ase.build
import numpy as np

from a2tools.run import read_table
from tests.harness.lammps import POTENTIALS, run_lammps
from tests.validation.figures import Figure
from tests.validation.materials.bench import Bench, mean_and_error

COPPER = POTENTIALS / "Cu_mishin1.eam.alloy"
GIGAPASCAL = 1e4  # In bars.


def silicon_elastic(bench: Bench) -> Iterator[Figure]:
    minima = read_table(bench.run_shipped("silicon-elastic").folder / "minima.csv")
    strain = minima["strain_xx"][1] - minima["strain_xx"][2]
    for name, column, published in (
        ("C11", "stress_xx", 151.4),
        ("C12", "stress_yy", 76.4),
        ("C44", "stress_yz", 56.4),
    ):
        found = (minima[column][1] - minima[column][2]) / strain / GIGAPASCAL
        yield Figure("Stillinger-Weber silicon", f"{name} in GPa", [found], published, 0.005)


def copper_surface(bench: Bench) -> Iterator[Figure]:
    def minimised(name: str, atoms: ase.Atoms) -> tuple[float, float]:
        """The energy of an atom, and the area for each."""
        atoms.write(bench.folder(name) / "atoms.xyz")  # type: ignore[no-untyped-call]
        case = {
            "system": {"data_file": "atoms.xyz"},
            "pair": {"style": "eam", "file": str(COPPER)},
            "time": {"dt": 0.002, "steps": 0},
            "minimise": {},
        }
        minima = read_table(bench.run(name, case, bench.ranks[0]).folder / "minima.csv")
        return minima["potential_energy"][0] / len(atoms), minima["lx"][0] * minima["ly"][0] / len(atoms)

    bulk, _ = minimised("copper-bulk", ase.build.bulk("Cu", a=3.615).repeat(4))  # type: ignore[no-untyped-call]
    slab = ase.build.fcc111("Cu", (4, 4, 12), a=3.615, vacuum=10)  # type: ignore[no-untyped-call]
    energy, area = minimised("copper-slab", slab)
    yield Figure(
        "Copper (111), ASE's slab", "surface energy in mJ/m²", [16021.77 * (energy - bulk) / (2 * area)], 1239.5, 1e-4
    )


TENSILE_TEST = f"""units metal
lattice fcc 3.63
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 box
pair_style eam/alloy
pair_coeff * * {COPPER} Cu
velocity all create 600 SEED
timestep 0.002
fix bath all npt temp 300 300 0.1 aniso 0 0 1 drag 1
run 5000
unfix bath
reset_timestep 0
fix bath all npt temp 300 300 0.1 x 0 0 1 y 0 0 1 drag 1
fix pull all deform 1 z erate 0.005 remap x
variable strain equal 0.005*0.002*step
variable stress equal -pzz
fix curve all ave/time 10 16 160 v_strain v_stress file curve.txt
run 15000
"""


def copper_tension(bench: Bench) -> Iterator[Figure]:
    """A perfect crystal yields at a random moment, so each code runs with several seeds."""
    case, folder = "Copper in tension", bench.folder("copper-tension")
    ours, theirs, gaps, drops = [], [], [], []
    for seed in range(1, 6):
        run = bench.run_shipped("copper-tension", {"md.seed": seed}, f"run-{seed}")
        curve = run.stress_strain
        run_lammps(TENSILE_TEST.replace("SEED", str(seed)), folder, optimised=True)
        _, strain, stress = np.loadtxt(folder / "curve.txt", unpack=True)
        ours.append([run.results["peak_stress"] / GIGAPASCAL, run.results["strain_at_peak_stress"]])
        theirs.append([stress.max() / GIGAPASCAL, strain[stress.argmax()]])
        elastic = strain < 0.95 * min(ours[-1][1], theirs[-1][1])
        gap = np.interp(strain[elastic], curve["strain_zz"], curve["stress_zz"]) - stress[elastic]
        gaps.append(abs(gap).max() / stress.max())
        drops.append(curve["stress_zz"][curve["strain_zz"] > ours[-1][1]].min() / stress.max())
    for n, (quantity, allowed) in enumerate((("peak stress in GPa", 0.03), ("strain at the peak", 0.05))):
        (found, error), (peer, peer_error) = (mean_and_error(np.array(peaks)[:, n]) for peaks in (ours, theirs))
        yield Figure(case, f"{quantity}, ± {error:.2g} and ± {peer_error:.2g}", [found], peer, allowed)
    yield Figure(case, "largest gap from LAMMPS's curve before the yield, over the peak", gaps, allowed=0.03)
    yield Figure(case, "least stress after the yield, over the peak", drops, allowed=0.5)
    yield Figure(case, "last strain", [run.history["strain_zz"][-1]], 0.25, 1e-9)
