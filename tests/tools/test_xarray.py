"""xarray opens snapshots, slices, mean fields and exports, and finds each value at its own coordinates."""

import subprocess

import numpy as np
import pytest
import xarray

from a2tools import Run
from tests.harness.launch import ROOT

# Every axis has its own number of cells, so that no dimension can stand in for another.
BOX = """
    domain = { size = [2, 3, 4], cells = [5, 6, 9], stretch = 1 }
    flow.viscosity = 0.1
    time.steps = 0
    scalar.component = { diffusivity = 0.1, initial = "x + 10 * y + 100 * z" }
    """
# A flow with no divergence on the grid, which the first projection therefore leaves as it is.
LINEAR = {"u": "1 + x + y + z", "v": "2 + x + y + z", "w": "3 + x + y - 2 * z"}
CENTRES = ("z", "y", "x")


def exact(name, x, y, z):
    return eval(LINEAR[name], {"x": x, "y": y, "z": z})


@pytest.fixture(params=["h5netcdf", "netcdf4"])
def open_file(request):
    """Loads a file. h5netcdf would warn of an axis with no dimension scale, and netCDF4 would name it phony_dim."""

    def load(path):
        dataset = xarray.load_dataset(path, engine=request.param)
        assert set(dataset.dims) == set(dataset.coords)
        return dataset

    return load


@pytest.fixture(scope="module")
def linear_flow(solved, tmp_path_factory):
    case = tmp_path_factory.mktemp("xarray") / "linear.toml"
    case.write_text(BOX)
    inflow = f"{{type='inflow', velocity={list(LINEAR.values())}}}"
    return solved(
        case,
        *(f"initial.{name}='{formula}'" for name, formula in LINEAR.items()),
        *(f"boundary.{axis}={inflow}" for axis in "xyz"),
        "output.slice=[{name='plane', y=1.2, every=1}]",
        "statistics={start=0, over='none'}",
        ranks=3,
    )


def export(solver, folder, tmp_path):
    subprocess.run([solver, "export", folder, tmp_path / "state.h5"], check=True, capture_output=True)
    return tmp_path / "state.h5"


@pytest.mark.parametrize("series", ["snapshots", "slices/plane", "mean"])
def test_centred_fields_lie_at_their_coordinates(linear_flow, open_file, series):
    fields = open_file(linear_flow / series / "step_000000000.h5")
    assert fields.pressure.dims == CENTRES
    assert fields.velocity.dims == (*CENTRES, "vector_component")
    assert abs(fields.component - (fields.x + 10 * fields.y + 100 * fields.z)).max() < 1e-4  # Single precision.
    for name, axis in zip("uvw", "xyz", strict=True):
        assert abs(fields.velocity.sel(vector_component=axis) - exact(name, fields.x, fields.y, fields.z)).max() < 1e-5
    assert (fields.z_faces[-1], fields.attrs["time"]) == (4, 0)


def test_staggered_fields_and_open_faces_lie_at_their_coordinates(solver, linear_flow, open_file, tmp_path):
    state = open_file(export(solver, linear_flow, tmp_path))
    assert (state.u.dims, state.v.dims, state.w.dims) == (("z", "y", "x_u"), ("z", "y_v", "x"), ("z_w", "y", "x"))
    assert state.p.dims == state.component.dims == CENTRES
    assert (state.x_high_v.dims, state.z_high_u.dims) == (("z", "y_v"), ("z_high", "y", "x_u"))

    planes = {"x_low": {"x": 0}, "x_high": {"x": 2}, "y_low": {"y": 0}, "y_high": {"y": 3}}
    velocities = [name for name in state if name[-1] in LINEAR]
    assert len(velocities) > 3
    for name in velocities:
        place = {dimension[0]: state[dimension] for dimension in state[name].dims} | planes.get(name[:-2], {})
        assert abs(state[name] - exact(name[-1], **place)).max() < 1e-12, name


def test_atoms_are_found_by_their_ids(solver, solved, open_file, tmp_path):
    run = Run(solved("water"))
    atoms = open_file(export(solver, run.folder, tmp_path))
    assert atoms.position.dims == ("id", "vector_component")
    assert atoms.charge.groupby(atoms.molecule).sum().values == pytest.approx(np.zeros(64), abs=1e-12)
    unwrapped = atoms.position + atoms.image * atoms.box_length
    assert np.linalg.norm(unwrapped.sel(id=1) - unwrapped.sel(id=2)) == pytest.approx(1)  # SPC/E's O-H bond.


@pytest.mark.parametrize(
    ("stored", "name", "sizes"),
    [
        ("format-1/flow", "w", {"z_w": 9}),
        ("format-1/md", "origin", {"id": 32}),
        ("format-2/open-flow", "z_high_u", {"z_high": 1, "x_u": 10}),
        ("format-2/md", "origin", {"id": 32}),
    ],
)
def test_a_stored_run_exports_with_scales(solver, open_file, tmp_path, stored, name, sizes):
    state = open_file(export(solver, ROOT / "tests" / "stored" / stored / "run", tmp_path))
    assert sizes.items() <= state[name].sizes.items()
