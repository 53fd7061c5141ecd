"""a2tools.Run, against exact solutions and `a2solve export`."""

import shutil
import subprocess
import tracemalloc

import h5py
import numpy as np
import pytest

from a2tools import Run
from a2tools.report import slices
from a2tools.solver import ToolError
from a2tools.state import Shard, State, StoredArray
from tests.harness.launch import ROOT


def exported(solver, run, tmp_path):
    subprocess.run([solver, "export", run.folder, tmp_path / "state.h5"], check=True, capture_output=True)
    with h5py.File(tmp_path / "state.h5") as file:
        return {name: values[...] for name, values in file.items()}


def test_profiles_are_poiseuilles(solved):
    run = Run(str(solved("poiseuille")))
    z = run.profiles["z"]
    # Second order: the widest cell is 0.08 high, and dz^2 / 4 is 0.0017.
    np.testing.assert_allclose(run.profiles["u"], z * (2 - z), atol=0.003)
    assert (run.method, run.status, run.case["flow"]["viscosity"]) == ("flow", "finished", 0.1)
    assert run.rdf == {}


def test_history_is_of_a_decaying_vortex(solved):
    history = Run(solved("vortex")).history
    np.testing.assert_allclose(history["kinetic_energy"], np.exp(-4 * 0.05 * history["time"]) / 4, rtol=1e-3)


@pytest.mark.parametrize(("case", "count"), [("channel", 4), ("liquid", 7)])
def test_state_of_two_shards_is_the_export(solver, solved, tmp_path, case, count):
    run = Run(solved(case, ranks=2))
    export = exported(solver, run, tmp_path)
    assert len(run.state) == count
    for name, array in run.state.items():
        assert len(array.shards) == 2
        np.testing.assert_array_equal(np.asarray(array), export[name], strict=True)


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/stored/*/*/run")), ids=lambda run: "/".join(run.parts[-3:-1])
)
def test_state_of_a_stored_run_is_its_export(solver, tmp_path, folder):
    run = Run(folder)
    export = exported(solver, run, tmp_path)
    velocity = "u" if run.method == "flow" else "velocity"
    assert run.state[velocity].dtype == ("f4" if folder.parent.name == "single-flow" else "f8")
    assert export[velocity].dtype == "f8"
    assert export[velocity].any()
    for name, array in run.state.items():
        np.testing.assert_array_equal(np.asarray(array), export[name])


def test_indexing_is_numpys(solver, solved, tmp_path):
    run = Run(solved("channel", ranks=2))
    stored, whole = run.state["u"], exported(solver, run, tmp_path)["u"]
    at = np.s_
    for index in (7, -1, at[5:9], at[1::3], at[9:4], at[3:99], at[..., 2], at[6, 1, -3], at[2::4, 3], at[8, ..., :9:2]):
        np.testing.assert_array_equal(stored[index], whole[index], strict=True)
    for index in (14, (0, 0, 0, 0), slice(None, None, -1)):
        with pytest.raises(IndexError):
            stored[index]


@pytest.mark.parametrize("seed", range(4))
def test_any_index_of_any_boxes_is_numpys(tmp_path, seed):
    random = np.random.default_rng(seed)
    whole = np.arange(7 * 5 * 9.0).reshape(7, 5, 9)
    boxes = [tuple(map(range, whole.shape))]
    for axis in random.integers(3, size=8):
        box = boxes.pop(0)
        cut = random.integers(len(box[axis]) + 1)
        boxes += [(*box[:axis], part, *box[axis + 1 :]) for part in (box[axis][:cut], box[axis][cut:])]
    shards = tuple(Shard(tmp_path / f"{n}.h5", box) for n, box in enumerate(boxes))
    for shard in shards:
        with h5py.File(shard.path, "w") as file:
            file["u"] = whole[tuple(slice(span.start, span.stop) for span in shard.box)]
    stored = StoredArray("u", whole.shape, whole.dtype, shards)
    for _ in range(50):
        index = tuple(
            slice(*sorted(random.integers(size + 2, size=2)), random.integers(1, 4))
            if random.random() < 0.8
            else random.integers(-size, size)
            for size in whole.shape
        )
        np.testing.assert_array_equal(stored[index], whole[index], strict=True)


def test_snapshot_is_the_state_at_the_centres(solved):
    run = Run(solved("channel", ranks=2))
    u = run.state["u"][...]
    assert [run.snapshot(index).step for index in (-2, -1)] == [100, 200]
    np.testing.assert_allclose(run.snapshot()["velocity"][..., 0], (u + np.roll(u, -1, axis=2)) / 2, atol=1e-6)


def test_cut_shard_gives_way_to_the_checkpoint_before(solved, tmp_path):
    folder = shutil.copytree(solved("channel", ranks=2), tmp_path / "run")
    older, newer = sorted(folder.glob("checkpoints/*/shard_0001.h5"))
    newer.write_bytes(newer.read_bytes()[:-1])
    assert Run(folder).state.step == 100
    assert slices.newest_field(Run(folder)).step == 200  # The snapshot.
    older.unlink()
    with pytest.raises(ToolError, match="no complete checkpoint"):
        _ = Run(folder).state


def test_row_still_being_written_is_left_out(solved, tmp_path):
    folder = shutil.copytree(solved("vortex"), tmp_path / "run")
    with (folder / "history.csv").open("a") as history:
        history.write("21,1.05,0.0")
    assert Run(folder).history["step"][-1] == 20


def test_slice_of_a_512_gb_field_takes_little_memory(tmp_path):
    size = 4000
    with h5py.File(tmp_path / "sparse.h5", "w") as file:
        file.create_dataset("u", (size,) * 3, "f8", chunks=(100, 1, size))[8, 2000, 12] = 7
    array = StoredArray("u", (size,) * 3, np.dtype("f8"), (Shard(tmp_path / "sparse.h5", (range(size),) * 3),))
    faces = {f"{axis}_faces": np.arange(size + 1.0) for axis in "xyz"}
    tracemalloc.start()
    plane = slices.read_slice(State(tmp_path, 0, 0, faces, {"u": array}), "y", 2000, "")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.argwhere(plane.values).tolist() == [[2, 3]]
    assert plane.row_centres[2] == 8.5
    assert peak < 50e6
