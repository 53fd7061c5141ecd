"""The arrays of a checkpoint or a snapshot, read from disk only as far as they are indexed."""

import json
import operator
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import DTypeLike, NDArray

from a2tools.solver import ToolError

CHECKPOINT_FORMAT = 2


@contextmanager
def open_hdf5(path: Path) -> Iterator[Any]:
    try:
        # Filestore and Cloud Storage FUSE may have no locks.
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError) as error:
        raise ToolError(f"cannot read {path}: {error}") from error


@dataclass(frozen=True)
class Shard:
    """A file, and the box of an array that it holds: a range along each axis."""

    path: Path
    box: tuple[range, ...]


def within(span: range, held: range) -> tuple[slice, slice]:
    """Where the indices that two ranges share lie in each of them. The second has no gaps."""
    begin, end = bisect_left(span, held.start), bisect_left(span, held.stop)
    shared = span[begin:end]
    return slice(begin, end), slice(shared.start - held.start, shared.stop - held.start, shared.step)


@dataclass(frozen=True)
class StoredArray:
    """An array on disk, in shards. It takes integers, forward slices and `...` as NumPy does."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    shards: tuple[Shard, ...]

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: Any) -> NDArray[Any]:
        picks = self._pick_on_each_axis(key)
        spans = [pick if isinstance(pick, range) else range(pick, pick + 1) for pick in picks]
        values = np.empty([len(span) for span in spans], self.dtype)
        for shard in self.shards:
            in_values, in_file = zip(*map(within, spans, shard.box), strict=True)
            if values[in_values].size:
                with open_hdf5(shard.path) as file:
                    values[in_values] = file[self.name][in_file]
        return values[tuple(slice(None) if isinstance(pick, range) else 0 for pick in picks)]

    def _pick_on_each_axis(self, key: Any) -> list[int | range]:
        given = list(key) if isinstance(key, tuple) else [key]
        gap = next((axis for axis, index in enumerate(given) if index is Ellipsis), len(given))
        before, after = given[:gap], given[gap + 1 :]
        free_axes = len(self.shape) - len(before) - len(after)
        if free_axes < 0:
            raise IndexError(f"{self.name} has only {len(self.shape)} axes")
        picks = [
            range(size)[index] if isinstance(index, slice) else range(size)[operator.index(index)]
            for size, index in zip(self.shape, [*before, *[slice(None)] * free_axes, *after], strict=True)
        ]
        if any(isinstance(pick, range) and pick.step < 0 for pick in picks):
            raise IndexError("a stored array is read forwards; reverse the result instead")
        return picks


@dataclass(frozen=True)
class State(Mapping[str, StoredArray]):
    """Arrays by name, at one step. `coordinates` are the grid's faces or the box."""

    path: Path
    step: int
    time: float
    coordinates: dict[str, NDArray[np.float64]]
    arrays: dict[str, StoredArray]

    def __getitem__(self, name: str) -> StoredArray:
        return self.arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)


def shards_of(name: str, folder: Path, saved: dict[str, Any]) -> tuple[Shard, ...]:
    return tuple(
        Shard(folder / shard["file"], tuple(range(*ends) for ends in shard["boxes"][name]))
        for shard in saved["shards"]
        if name in shard["boxes"]
    )


def shards_of_format_1(name: str, folder: Path, saved: dict[str, Any]) -> tuple[Shard, ...]:
    """Shards of whole rows. The manifest has those of whole fields; for a z face's, only the files tell."""
    all_rows, *others = saved["arrays"][name]["shape"]
    shards = []
    for shard in saved["shards"]:
        rows = range(*shard["rows"])
        if all_rows != saved["shards"][-1]["rows"][1]:
            with open_hdf5(folder / shard["file"]) as file:
                first = int(file[name].attrs["first_row"])
                rows = range(first, first + len(file[name]))
        shards.append(Shard(folder / shard["file"], (rows, *map(range, others))))
    return tuple(shards)


def open_checkpoint(folder: Path) -> State | None:
    """The checkpoint in a folder, if it is complete. Sizes are checked, not checksums, which would read every byte."""
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["format_version"] > CHECKPOINT_FORMAT:
            raise ToolError(f"{folder} has format {manifest['format_version']}, from a newer a2solve")
        saved = manifest["checkpoint"]
        if any((folder / shard["file"]).stat().st_size != shard["bytes"] for shard in saved["shards"]):
            return None
        find_shards = shards_of_format_1 if manifest["format_version"] == 1 else shards_of
        arrays = {
            name: StoredArray(name, tuple(array["shape"]), np.dtype(array["type"]), find_shards(name, folder, saved))
            for name, array in saved["arrays"].items()
            if array["exported"]
        }
        coordinates = {name: np.array(values, float) for name, values in saved["coordinates"].items()}
        return State(folder, saved["step"], saved["time"], coordinates, arrays)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def open_snapshot(path: Path) -> State:
    with open_hdf5(path) as file:
        arrays = {
            name: StoredArray(name, data.shape, data.dtype, (Shard(path, tuple(map(range, data.shape))),))
            for name, data in file.items()
            if data.ndim > 1
        }
        coordinates = {name: file[name][...] for name in ("x_faces", "y_faces", "z_faces")}
        coordinates["x_drift"] = np.array([file.attrs["x_drift"]])
        return State(path, int(file.attrs["step"]), float(file.attrs["time"]), coordinates, arrays)
