"""The grid and the solids as the solver sees them: a run's geometry.json, or the answer of `a2solve geometry`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

AXES = "xyz"
Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]


def axes_in_plane(normal: str) -> tuple[str, str]:
    """The axes of a plane's columns and of its rows."""
    across, up = (axis for axis in AXES if axis != normal)
    return across, up


@dataclass(frozen=True)
class Solid:
    """One solid on the grid. `cells`, `low`, `high` and `centre` have a number for each axis."""

    name: str
    cells: Numbers
    low: Numbers
    high: Numbers
    centre: Numbers
    volume: float
    area: float
    spacing: float
    thin_share: float

    @staticmethod
    def read(name: str, tables: dict[str, Numbers]) -> "Solid":
        cells, low, high, centre = (tables[f"solid.{name}.{key}"] for key in ("cells", "low", "high", "centre"))
        volume, area, spacing, thin_share = (
            float(tables[f"solid.{name}.{key}"][0]) for key in ("volume", "area", "spacing", "thin_share")
        )
        return Solid(name, cells, low, high, centre, volume, area, spacing, thin_share)


@dataclass(frozen=True)
class Cut:
    """A layer of cells as strips: `counts` cells of a row, from column `firsts`, have the solid fraction `shares`."""

    position: float
    rows: Indices
    firsts: Indices
    counts: Indices
    shares: Numbers

    @staticmethod
    def read(position: float, strips: Numbers) -> "Cut":
        table = strips.reshape(-1, 4)
        table = table[np.lexsort((table[:, 1], table[:, 0]))]
        rows, firsts, counts = table[:, :3].astype(np.intp).T
        return Cut(position, rows, firsts, counts, table[:, 3])

    def solid_fraction(self, rows: Indices, columns: Indices) -> Numbers:
        """The solid fraction of these cells, as [row, column]. The whole layer may be too large to unpack."""
        if not len(self.rows):
            return np.zeros((len(rows), len(columns)))
        stride = max((self.firsts + self.counts).max(), columns.max() + 1)
        starts, cells = self.rows * stride + self.firsts, rows[:, None] * stride + columns
        strip = np.searchsorted(starts, cells, side="right") - 1
        return np.where((strip >= 0) & (cells < starts[strip] + self.counts[strip]), self.shares[strip], 0.0)


@dataclass(frozen=True)
class Geometry:
    """`faces` and `cuts` are by axis, and `solids` by name. A solid that holds no cell's centre is only in `errors`."""

    faces: dict[str, Numbers]
    solids: dict[str, Solid]
    cuts: dict[str, Cut]
    fluid_volume: float | None
    pipe: Numbers | None  # Its y, z and radius.
    lines: list[str]
    warnings: list[str]
    errors: list[str]

    @staticmethod
    def read(answer: dict[str, Any]) -> "Geometry":
        tables = {name: np.array(values, float) for name, values in answer.get("tables", {}).items()}
        return Geometry(
            faces={axis: tables[f"{axis}_faces"] for axis in AXES if tables},
            solids={name: Solid.read(name, tables) for name in answer.get("solids", [])},
            cuts={
                axis: Cut.read(float(tables[f"cut.{axis}.position"][0]), tables.get(f"cut.{axis}.strips", np.zeros(0)))
                for axis in AXES
                if f"cut.{axis}.position" in tables
            },
            fluid_volume=float(tables["fluid_volume"][0]) if "fluid_volume" in tables else None,
            pipe=tables.get("pipe"),
            lines=list(answer.get("lines", [])),
            warnings=list(answer.get("warnings", [])),
            errors=list(answer.get("errors", [])),
        )

    def cells(self, axis: str) -> int:
        return len(self.faces[axis]) - 1

    def cells_at(self, axis: str, positions: Numbers | float) -> Indices:
        """The cell that holds each position, or else the nearest."""
        cells = np.searchsorted(self.faces[axis], positions, side="right") - 1
        return np.asarray(np.clip(cells, 0, self.cells(axis) - 1), np.intp)
