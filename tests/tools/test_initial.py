"""Starts from `initial.file`: exports, other codes' fields through `write_initial_field`, and files that are wrong."""

import os
import random
import subprocess

import h5py
import numpy as np
import pytest

from a2tools import Run, write_initial_field
from a2tools.solver import ToolError, plan
from tests.harness.launch import mpirun
from tests.tools.conftest import LONE_RANK, MPI_SETTINGS

BOX = """
    domain = { size = ["2*pi", "2*pi", "pi"], cells = [12, 10, 8], stretch = 0.7 }
    boundary.z = "free-slip"
    flow.viscosity = 0.01
    scalar.T.diffusivity = 0.01
    initial.file = "field.h5"
    time.steps = 0
    """
OUTFLOWS = [
    'boundary={x_low={type="inflow", velocity=["1 + 0.3*sin(y)", 0, 0]}, x_high="outflow", z="wall"}',
    'boundary={x_low={type="inflow", velocity=[1, 0, 0]}, x_high="wall", y_low="outflow", y_high="wall", '
    'z_low="wall", z_high="outflow"}',
]
WALLS = 'boundary={z="wall"}'

# A solenoidal flow that meets the free-slip faces, and a scalar.
EXACT = {
    "u": lambda x, y, z: 0.5 + np.sin(x) * np.cos(y) * np.cos(z),
    "v": lambda x, y, z: np.cos(x) * np.sin(y) * np.cos(z),
    "w": lambda x, y, z: -2 * np.cos(x) * np.cos(y) * np.sin(z),
    "T": lambda x, y, z: z + np.sin(x - y),
}


@pytest.fixture
def start(solver, tmp_path):
    def run(name, *settings, ranks=1, status=0):
        (tmp_path / "case.toml").write_text(BOX)
        command = [solver, "case.toml", "--device=cpu", f"--output={name}", *(f"--set={each}" for each in settings)]
        launcher, variables = (mpirun(ranks), MPI_SETTINGS) if ranks > 1 else ([], LONE_RANK)
        result = subprocess.run(
            [*launcher, *command], cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True, timeout=60
        )
        assert result.returncode == status, result.stdout + result.stderr
        return Run(tmp_path / name) if status == 0 else result.stderr

    return run


def export(solver, run):
    subprocess.run([solver, "export", run.folder, run.folder.parent / "field.h5"], check=True, capture_output=True)


def sampled(name, faces, at):
    """An exact field as [z, y, x], where a code with that placement has it."""
    own = {"u": 0, "v": 1, "w": 2}.get(name)
    places = [(along[1:] + along[:-1]) / 2 for along in faces]
    if at == "corners":
        places = [faces[0][:-1], faces[1], faces[2]]
    elif at != "centres" and own is not None:
        places[own] = faces[own][1:] if at == "high faces" else faces[own][: None if own else -1]
    return EXACT[name](*np.meshgrid(*places, indexing="ij")).T


def write_exact(path, cells, at="low faces"):
    """On a grid that is stretched along every axis, from another origin."""
    even = [np.linspace(0, 2 * np.pi, count + 1) for count in cells]
    faces = [even[0] + 0.3 * np.sin(even[0]), even[1] - 0.4 * np.sin(even[1]), (even[2] - 0.5 * np.sin(even[2])) / 2]
    *velocity, scalar = (sampled(name, faces, at).T for name in EXACT)
    write_initial_field(
        path, faces=[along - 1 for along in faces], velocity=velocity, at=at, scalars={"T": scalar}, order="xyz"
    )


@pytest.mark.parametrize(("boundary", "ranks"), [(WALLS, 2), (OUTFLOWS[0], 2), (OUTFLOWS[1], 1)])
def test_an_export_gives_the_same_field(solver, start, boundary, ranks):
    first = start("first", boundary, "initial={noise=0.3}", "scalar.T.noise=1", "time.steps=5")
    export(solver, first)
    second = start("second", boundary, ranks=ranks)
    for name in first.state.keys() - {"p"}:
        np.testing.assert_allclose(second.state[name][...], first.state[name][...], atol=1e-13, rtol=0, err_msg=name)
    assert not [warning for warning in second.warnings if "initial" in warning]


@pytest.mark.parametrize("at", ["low faces", "high faces", "centres", "corners"])
def test_another_codes_field_arrives_at_second_order(start, tmp_path, at):
    def error_with(cells):
        write_exact(tmp_path / f"{cells}.h5", [cells, cells + cells // 4, cells - cells // 4], at)
        state = start(str(cells), f'initial.file="{cells}.h5"', f"domain.cells={[cells] * 3}").state
        faces = [state.coordinates[f"{axis}_faces"] for axis in "xyz"]
        exact = {name: sampled(name, faces, "low faces")[:cells, :cells] for name in EXACT}
        return np.array([np.sqrt(np.mean((state[name][...] - exact[name]) ** 2)) for name in EXACT])

    coarse, fine = error_with(16), error_with(32)
    assert fine.max() < 0.01  # Half a cell's shift would leave 0.03 or more.
    assert np.log2(coarse / fine).min() > 1.8


def test_a_snapshot_serves_with_its_shards(start, tmp_path):
    write_exact(tmp_path / "field.h5", [12, 10, 8])
    first = start("first", ranks=2)
    from_snapshot = f'initial.file="{first.snapshot_files[0]}"'
    second = start("second", from_snapshot, 'flow.precision="single"')
    np.testing.assert_allclose(second.state["T"][...], first.state["T"][...], atol=1e-6)
    np.testing.assert_allclose(second.state["u"][...], first.state["u"][...], atol=0.07)  # The snapshot's averaging.
    next(first.snapshot_files[0].with_suffix("").iterdir()).unlink()
    assert "without its folder of shards" in start("third", from_snapshot, status=2)


def test_a_velocity_is_rescaled_beside_walls_or_on_request(solver, start):
    first = start("first", WALLS, "flow.bulk_velocity=2", 'initial={preset="turbulent-channel"}')
    export(solver, first)
    for number, (settings, factor, added) in enumerate(
        [
            ([WALLS, "flow.bulk_velocity=3"], 1.5, 0),
            ([WALLS, "flow.bulk_velocity=3", 'initial={from="first"}'], 1.5, 0),
            ([WALLS, "flow.bulk_velocity=3", "initial.scale=1"], 1, 1),
            (["flow.bulk_velocity=3"], 1, 1),
            (["initial.bulk_velocity=1"], 0.5, 0),
            (["initial.scale=4"], 4, 0),
        ]
    ):
        state = start(str(number), *settings).state
        np.testing.assert_allclose(state["u"][...], factor * first.state["u"][...] + added, atol=1e-12)
        np.testing.assert_allclose(state["w"][...], factor * first.state["w"][...], atol=1e-12)
    assert "has no flow that way" in start("backwards", "initial.bulk_velocity=-1", status=2)


def test_a_run_resumes_without_its_file_and_refuses_another(start, tmp_path):
    write_exact(tmp_path / "field.h5", [6, 5, 4])
    whole = start("whole", "time.steps=4")
    start("parts", "time.steps=2")
    (tmp_path / "field.h5").rename(tmp_path / "other.h5")
    assert "initial.file was" in start("parts", "time.steps=4", 'initial.file="other.h5"', status=2)
    np.testing.assert_array_equal(start("parts", "time.steps=4").state["u"][...], whole.state["u"][...])


def test_what_cannot_be_refused_gets_a_warning(start, tmp_path):
    faces = [np.linspace(0, side, 9) for side in (2 * np.pi, 2 * np.pi, np.pi)]
    u, v, w = (sampled(name, faces, "centres") for name in "uvw")
    write_initial_field(tmp_path / "field.h5", faces=faces, velocity=[u + 3, -v, w], at="centres")
    warnings = " ".join(start("run").warnings)
    assert "of its variance" in warnings
    assert "has no array T" in warnings


def with_value(array, index, value):
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (
            "u",
            np.transpose,
            "u has the shape [6, 5, 4], but the file's faces call for [4, 5, 6] or [4, 5, 7]. It seems",
        ),
        ("T", lambda array: array[1:], "T has the shape [3, 5, 6]"),
        ("v", np.ravel, "v has the shape [144]"),
        ("w", None, "it has no array w"),
        ("y_faces", None, "it has no array y_faces"),
        ("x_faces", lambda faces: faces[1:], "v has the shape [4, 6, 6], but"),
        ("z_faces", np.flip, "z_faces must rise"),
        ("z_faces", lambda faces: 1.0, "z_faces must list"),
        ("x_faces", lambda faces: with_value(faces, 2, np.inf), "x_faces[2] is inf"),
        ("v", lambda array: with_value(array, (3, 1, 2), np.nan), "v[3, 1, 2] is nan"),
        ("T", lambda array: with_value(array, (0, 4, 5), 9.969209968386869e36), "T[0, 4, 5] is 9.96921e+36"),
        ("u", lambda array: array.astype(complex), "u is not an array of real numbers"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(start, tmp_path, name, change, cause):
    write_exact(tmp_path / "field.h5", [6, 5, 4])
    with h5py.File(tmp_path / "field.h5", "r+") as file:
        values = file.pop(name)[...]
        if change:
            file[name] = change(values)
    assert f"initial.file: {tmp_path / 'field.h5'}: {cause}" in start("run", ranks=1 + ("nan" in cause), status=2)
    assert not (tmp_path / "run" / "history.csv").exists()


def test_a_plan_takes_the_files_speeds_and_refuses_a_broken_file(start, tmp_path):
    def planned_steps():
        return plan(tmp_path / "case.toml", "a2-highgpu-1g", arguments=["--set=time={end=100}"])["steps"]

    assert "No such file" in start("run", status=2)
    assert "is a folder" in start("run", 'initial.file="."', status=2)
    assert "signature" in start("run", 'initial.file="case.toml"', status=2)
    write_exact(tmp_path / "field.h5", [16, 16, 16])
    assert planned_steps() == pytest.approx(100 / start("run").history["dt"][0], rel=0.2)
    whole = (tmp_path / "field.h5").read_bytes()
    for length in random.Random(1).sample(range(len(whole)), 5):
        (tmp_path / "field.h5").write_bytes(whole[:length])
        with pytest.raises(ToolError, match=r"initial\.file: .*(truncated|signature)"):
            planned_steps()


def test_the_writer_refuses_what_does_not_fit_and_destroys_nothing(tmp_path):
    path, u = tmp_path / "field.h5", np.ones((1, 2, 3), np.float32)
    sound = {"faces": [range(4), range(3), range(2)], "velocity": [u, 0, 0], "at": "low faces"}
    for change, cause in [
        ({"order": "xyz"}, r"u has the shape \(1, 2, 3\), but in the order xyz"),
        ({"at": "nodes"}, "at must be"),
        ({"velocity": [u, u * np.nan, 0]}, r"v is not finite at \[0, 0, 0\]"),
        ({"velocity": [u, 0, 1j]}, "w must hold real numbers"),
        ({"velocity": [np.ma.masked_equal(u, 1), 0, 0]}, "u has masked values"),
        ({"faces": [range(4), [2, 1, 0], range(2)]}, "along y must be"),
        ({"scalars": {"x_faces": u}}, "cannot name a scalar"),
    ]:
        with pytest.raises(ValueError, match=cause):
            write_initial_field(path, **sound | change)
    assert not [*tmp_path.iterdir()]
    write_initial_field(path, **sound)
    with pytest.raises(FileExistsError):
        write_initial_field(path, **sound)
    write_initial_field(path, **sound | {"velocity": [2 * u, 0, 0]}, overwrite=True)
    with h5py.File(path) as file:
        assert (file["u"].dtype, file["u"][0, 0, 0], file["v"].shape) == (np.float32, 2, u.shape)


@pytest.mark.parametrize("force", ["0.004 * (1 + 0.5 * sin(9 * t))", "0.004 * z"])
def test_the_preset_takes_the_mean_of_a_force_that_varies(solved, force):
    def bulk_velocity(given):
        flow = f"flow={{viscosity=4e-4, body_force=['{given}', 0, 0]}}"
        return Run(solved("channel", flow, "time={end=10, steps=0}")).history["bulk_velocity"][0]

    assert bulk_velocity(force) == pytest.approx(bulk_velocity(0.004), rel=0.01)


def test_the_preset_brings_couette_flow_to_rest_on_side_walls(solved):
    lid = ("boundary={y='wall', z_low='wall', z_high={type='wall', velocity=[1, 0, 0]}}", "domain.cells=[12, 64, 14]")
    run = Run(solved("channel", *lid, "flow={viscosity=4e-4}", "time={steps=0}"))
    beside_wall = run.sections["y"] == run.sections["y"].min()
    assert abs(run.sections["u"][beside_wall]).max() < 0.25 * run.sections["u"].max()
