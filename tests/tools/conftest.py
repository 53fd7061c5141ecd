"""Shares tiny real runs between the tests of the reader and the report."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOLVER = Path(os.environ.get("A2SOLVE", ROOT / "build" / "a2solve")).resolve()

MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
# One rank needs neither a launcher's daemon nor a network, and starts far sooner without them.
LONE_RANK = MPI_SETTINGS | {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
CASES = {
    # U = z (2 - z), so u_tau = sqrt(0.2) and Re_tau = sqrt(20).
    "poiseuille": """
        domain = { size = [1, 1, 2], cells = [2, 2, 32], stretch = 1 }
        boundary.z = "wall"
        flow = { viscosity = 0.1, body_force = [0.2, 0, 0] }
        initial.u = "z * (2 - z)"
        time.end = 10
        """,
    # A vortex that decays as exp(-2 nu t).
    "vortex": """
        domain = { size = ["2*pi", 1, "2*pi"], cells = [32, 1, 32] }
        flow.viscosity = 0.05
        initial = { u = "sin(x) * cos(z)", w = "-cos(x) * sin(z)" }
        time = { dt = 0.05, end = 1 }
        output.history_every = 1
        """,
    "channel": """
        domain = { size = ["2*pi", "pi", 2], cells = [12, 10, 14], stretch = 1.5 }
        boundary.z = "wall"
        flow = { viscosity = "1/2800", bulk_velocity = 1, frame_velocity = 0.8 }
        initial.preset = "turbulent-channel"
        time = { dt = 0.1, steps = 200 }
        statistics.start = 5
        output.snapshot_every = 100
        checkpoint.every_steps = 100
        """,
    "liquid": """
        system = { lattice = "fcc", density = 0.8442, cells = [3, 3, 4], temperature = 1.44 }
        pair = { cutoff = 2.5, shift = "force", types = [{ type = 1, epsilon = 1, sigma = 1 }] }
        time = { dt = 0.004, steps = 800 }
        statistics = { start = 1, every = 10 }
        rdf.bins = 50
        msd.every = 50
        """,
    "water": """
        md.units = "real"
        system = { preset = "spce-water", molecules = 64, temperature = 298 }
        pair.cutoff = 6
        constraints.water = true
        time = { dt = 1, steps = 100 }
        rdf.every = 10
        msd.every = 10
        chains.every = 10
        """,
}


@pytest.fixture(scope="session")
def solver():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("A2SOLVE", str(SOLVER))
        yield SOLVER


@pytest.fixture(scope="session")
def solved(solver, tmp_path_factory):
    """Returns the output folder of a file or one of CASES, changed by `--set`. It is shared, so change only a copy."""
    folders = {}

    def solve(source, *settings, ranks=1, status=0):
        if (source, settings, ranks) not in folders:
            name, text = (source.stem, source.read_text()) if isinstance(source, Path) else (source, CASES[source])
            case = tmp_path_factory.mktemp(name) / "case.toml"
            case.write_text(text)
            launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
            options = ["--device=cpu", f"--output={case.parent / name}", *(f"--set={setting}" for setting in settings)]
            result = subprocess.run(
                [*launcher, solver, case, *options],
                env=os.environ | MPI_SETTINGS,
                capture_output=True,
                text=True,
                timeout=120,
            )
            assert result.returncode == status, result.stdout + result.stderr
            folders[source, settings, ranks] = case.parent / name
        return folders[source, settings, ranks]

    return solve
