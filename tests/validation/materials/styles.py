"""Each potential in a tilted cell against LAMMPS: forces, energy, pressure, and each atom's energy and stress."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import h5py  # type: ignore[import-untyped]
import numpy as np

from tests.harness.lammps import POTENTIALS, Array, last_thermo_table, run_lammps, thermo_of
from tests.harness.launch import output_of
from tests.validation.figures import Figure
from tests.validation.materials.bench import Bench

PRESSURES = ["pxx", "pyy", "pzz", "pxy", "pxz", "pyz"]
FCC = np.array([[0, 0, 0], [0, 2, 2], [2, 0, 2], [2, 2, 0]]) / 4
DIAMOND = np.concatenate([FCC, FCC + 0.25])
ROCK_SALT = np.concatenate([FCC, FCC + np.array([0.5, 0, 0])])
ACCURACIES = {"double": 1e-9, "mixed": 1e-5}  # Of the Coulomb forces, in units of COULOMB.
COULOMB = 14.399645


@dataclass(frozen=True)
class Style:
    """A shaken crystal, and its potential in the words of both programs."""

    units: str
    sites: Array
    spacing: float
    masses: Sequence[float]
    case: Mapping[str, object]
    commands: str
    in_double: float = 1e-9
    charge: float = 0
    is_slab: bool = False
    files: str = field(default="", repr=False)  # LAMMPS commands that write what the case reads.


def many_body(style: str, file: str, elements: Mapping[str, float], spacing: float) -> Style:
    pair = {"style": style, "file": str(POTENTIALS / file), "elements": list(elements)}
    commands = f"pair_style {style}\npair_coeff * * {POTENTIALS / file} {' '.join(elements)}"
    return Style("metal", DIAMOND, spacing, list(elements.values()), {"pair": pair}, commands)


KOB_ANDERSEN = {(1, 1): (1, 1), (1, 2): (1.5, 0.8), (2, 2): (0.5, 0.88)}
KOB_ANDERSEN_COMMANDS = "pair_style lj/cut 2.5\npair_modify shift yes\n" + "".join(
    f"pair_coeff {i} {j} {epsilon} {sigma} {2.5 * sigma}\n" for (i, j), (epsilon, sigma) in KOB_ANDERSEN.items()
)
FORMULAS = [
    {"first": i, "second": j, "energy": f"4*{epsilon}*(({sigma}/r)^12 - ({sigma}/r)^6)", "cutoff": 2.5 * sigma}
    for (i, j), (epsilon, sigma) in KOB_ANDERSEN.items()
]
TABLES = [{"first": i, "second": j, "keyword": f"P{i}{j}", "cutoff": 1.9} for i, j in KOB_ANDERSEN]
BUCKINGHAM = {(1, 1): (900, 0.3, 2, 6), (1, 2): (1388, 0.31, 15, 7), (2, 2): (2200, 0.33, 70, 8)}
SALT = {
    "pair": {
        "style": "formula",
        "pairs": [
            {"first": i, "second": j, "energy": f"{a}*exp(-r/{rho}) - {c}/r^6", "cutoff": cutoff}
            for (i, j), (a, rho, c, cutoff) in BUCKINGHAM.items()
        ],
    },
}
SALT_COMMANDS = "pair_style buck/coul/long 8\npair_modify table 22\nkspace_style ewald 1e-9\n" + "".join(
    f"pair_coeff {i} {j} {' '.join(map(str, values))}\n" for (i, j), values in BUCKINGHAM.items()
)
SURFACES = {
    "pair": {"style": "formula", "shift": "energy", "pairs": FORMULAS},
    "wall": {
        "z_low": {"style": "lj93", "epsilon": 9, "sigma": 4, "cutoff": 6},
        "z_high": {"style": "lj126", "epsilon": 3, "sigma": 3.5, "cutoff": 5},
    },
    "indenter": {"centre": [-2.5, 3, 10], "radius": 2.5, "k": 30},
}
SURFACE_COMMANDS = """fix low all wall/lj93 zlo EDGE 9 4 6
fix high all wall/lj126 zhi EDGE 3 3.5 5
fix tip all indent 30 sphere -2.5 3 10 2.5 units box
""" + "".join(f"fix_modify {name} energy yes\n" for name in ("low", "high", "tip"))
SILICON, CARBON = {"Si": 28.085}, {"C": 12.011}
GALLIUM_NITRIDE = {"Ga": 69.723, "N": 14.007}
STYLES = {
    "sw-Si": many_body("sw", "Si.sw", SILICON, 5.4),
    "sw-GaN": many_body("sw", "GaN.sw", GALLIUM_NITRIDE, 4.5),
    "tersoff-Si": many_body("tersoff", "Si.tersoff", SILICON, 5.9),
    "tersoff-SiC": many_body("tersoff", "SiC.tersoff", SILICON | CARBON, 4.7),
    "tersoff-BNC": many_body("tersoff", "BNC.tersoff", {"B": 10.81, "N": 14.007, **CARBON}, 4.2),
    "tersoff-GaN": many_body("tersoff", "GaN.tersoff", GALLIUM_NITRIDE, 4.7),
    "eam": Style(
        "metal",
        FCC,
        3.6,
        [58.71, 26.982],
        {"pair": {"style": "eam", "file": str(POTENTIALS / "NiAlH_jea.eam.alloy"), "elements": ["Ni", "Al"]}},
        f"pair_style eam/alloy\npair_coeff * * {POTENTIALS / 'NiAlH_jea.eam.alloy'} Ni Al",
    ),
    "formula": Style(
        "lj",
        FCC,
        1.55,
        [1, 1],
        {"pair": {"style": "formula", "shift": "energy", "pairs": FORMULAS}},
        KOB_ANDERSEN_COMMANDS,
        1e-6,
    ),
    "table": Style(
        "lj",
        FCC,
        1.55,
        [1, 1],
        {"pair": {"style": "table", "file": "../pairs.table", "pairs": TABLES}},
        "pair_style table spline 20000\n"
        + "".join(f"pair_coeff {i} {j} pairs.table P{i}{j} 1.9\n" for i, j in KOB_ANDERSEN),
        1e-6,
        files=KOB_ANDERSEN_COMMANDS
        + "".join(f"pair_write {i} {j} 3000 rsq 0.5 1.95 pairs.table P{i}{j}\n" for i, j in KOB_ANDERSEN),
    ),
    "walls-indenter": Style(
        "lj", FCC, 1.55, [1, 1], SURFACES, KOB_ANDERSEN_COMMANDS + SURFACE_COMMANDS, 1e-6, is_slab=True
    ),
    "buckingham-charges": Style("metal", ROCK_SALT, 5.6, [23, 35.5], SALT, SALT_COMMANDS, 1e-6, charge=1),
    "charged-slab": Style(
        "metal",
        ROCK_SALT,
        5.6,
        [23, 35.5],
        SALT,
        SALT_COMMANDS + "kspace_modify slab 5\n",
        1e-6,
        charge=1,
        is_slab=True,
    ),
}


def write_atoms(folder: Path, style: Style) -> None:
    """The box is tilted by whole cells and a little more, so that the crystal is strained but has no seam."""
    random = np.random.default_rng(5)
    counts = np.array([3, 3, 4] if len(style.sites) > 4 else [4, 5, 5])
    cells = np.array(list(itertools.product(*map(range, counts))))
    points = (cells[:, None] + style.sites).reshape(-1, 3)
    tilted = 0 if style.is_slab else 1
    edges = np.diag(counts) + tilted * np.array([[0, 1, -1], [0, 0, 1], [0, 0, 0]])
    strain = style.spacing * (np.diag([1, 1.01, 0.99]) + tilted * np.array([[0, 2, -3], [0, 0, 2], [0, 0, 0]]) / 100)
    positions = (points + 0.035 * random.uniform(-1, 1, points.shape)) @ strain.T + [-3, 1, 2]
    (lx, xy, xz), (_, ly, yz), (*_, lz) = strain @ edges
    types = np.tile(np.arange(len(style.sites)) // 4, len(cells)) % len(style.masses)  # By sublattice.
    if not style.charge:
        is_defect = random.random(len(types)) < 0.4
        types[is_defect] = random.integers(len(style.masses), size=is_defect.sum())
    else:
        positions[:, 2] += 0.15 * types  # A dipole, which a slab's images would feel.
    margin = 3 * style.is_slab
    lines = [f"\n\n{len(points)} atoms\n{len(style.masses)} atom types"]
    lines += [f"-3 {lx - 3} xlo xhi\n1 {ly + 1} ylo yhi\n{2 - margin} {lz + 2 + margin} zlo zhi", "TILT"]
    lines += ["\nMasses\n", *(f"{n} {mass}" for n, mass in enumerate(style.masses, 1)), "\nAtoms # charge\n"]
    for n, (kind, (x, y, z)) in enumerate(zip(types, positions, strict=True), 1):
        lines.append(f"{n} {kind + 1} {style.charge * (1 - 2 * kind)} {x} {y} {z}")
    lines += [
        "\nVelocities\n",
        *(f"{n} {x} {y} {z}" for n, (x, y, z) in enumerate(random.normal(size=points.shape), 1)),
    ]
    text, tilt = "\n".join(lines) + "\n", "{} {} {} xy xz yz".format
    # LAMMPS takes no tilted slab, so it gets an orthogonal cell of the same lattice.
    (folder / "peer.data").write_text(text.replace("TILT", "" if style.is_slab else tilt(xy, xz, yz)))
    (folder / "atoms.data").write_text(text.replace("TILT", tilt(lx if style.is_slab else xy, xz, yz)))


def by_lammps(folder: Path, style: Style) -> dict[str, Array]:
    write_atoms(folder, style)
    start = (
        f"units {style.units}\natom_style charge\nboundary p p {'f' if style.is_slab else 'p'}\nread_data peer.data\n"
    )
    if style.files:
        (folder / "pairs.table").unlink(missing_ok=True)
        run_lammps(start + style.files, folder)
    computes = "compute e all pe/atom\ncompute s all stress/atom thermo_temp\n"
    dump = "dump 1 all custom 1 atoms.dump fx fy fz c_e c_s[*]\ndump_modify 1 sort id format float %.17g\n"
    log = run_lammps(f"{start}{style.commands}\n{computes}{thermo_of(['pe', *PRESSURES])}{dump}run 0\n", folder)
    thermo, atoms = last_thermo_table(log)[0], np.loadtxt(folder / "atoms.dump", skiprows=9)
    found = {"forces": atoms[:, :3], "energy": thermo[:1]}
    if style.is_slab:  # LAMMPS leaves its correction for slabs out of the virial.
        return found
    return found | {"pressure": thermo[1:], "atoms' energies": atoms[:, 3], "atoms' stresses": atoms[:, 4:]}


def by_solver(bench: Bench, name: str, precision: str, ranks: int) -> dict[str, Array]:
    style = STYLES[name]
    case = {
        "md": {"units": style.units, "precision": precision},
        "boundary": {"z": "wall" if style.is_slab else "periodic"},
        "system": {"data_file": "../atoms.data"},
        "time": {"dt": 1e-4, "steps": 0},
        "output": {"trajectory_every": 1, "trajectory_format": "dump", "per_atom": ["energy", "stress"]},
    }
    coulomb = {"coulomb": {"accuracy": ACCURACIES[precision]}} if style.charge else {}
    run = bench.run(f"{name}/{precision}-{ranks}", {**case, **style.case, **coulomb}, ranks)
    output_of([bench.solver, "export", run.folder, run.folder.parent / "state.h5"])
    with h5py.File(run.folder.parent / "state.h5") as state:
        forces = state["force"][()]
    dump = run.folder / "trajectory.lammpsdump"
    names = dump.read_text().splitlines()[8].split()[2:]
    measures = np.loadtxt(
        dump, skiprows=9, usecols=[n for n, name in enumerate(names) if "energy" in name or "stress" in name]
    )
    return {
        "forces": forces,
        "energy": run.history["potential_energy"][:1],
        "pressure": np.array([run.history[name][0] for name in PRESSURES]),
        "atoms' energies": measures[:, 0],
        "atoms' stresses": measures[:, 1:],
    }


def compare(bench: Bench, name: str) -> Iterator[Figure]:
    """The largest relative rms difference over the ranks, of each quantity."""
    style = STYLES[name]
    expected = by_lammps(bench.folder(name), style)
    for precision in ("double", "mixed"):
        runs = [by_solver(bench, name, precision, ranks) for ranks in bench.ranks]
        errors = {
            key: max(float(np.linalg.norm(run[key] - values) / np.linalg.norm(values)) for run in runs)
            for key, values in expected.items()
        }
        allowed = style.in_double if precision == "double" else 2e-5
        if style.charge and precision == "mixed":  # The accuracy bounds only the forces' error, and is absolute.
            force = np.sqrt(np.mean(np.sum(expected["forces"] ** 2, axis=1)))
            errors, allowed = (
                {"forces, over the accuracy": errors["forces"] * force / (ACCURACIES[precision] * COULOMB)},
                1,
            )
        yield Figure(f"{name}, {precision}", ", ".join(errors), list(errors.values()), allowed=allowed)


def every_style(bench: Bench) -> Iterator[Figure]:
    for name in STYLES:
        yield from compare(bench, name)
