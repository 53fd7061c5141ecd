"""STL files for the validations and the benchmarks."""

from pathlib import Path

import numpy as np


def write_unit_sphere(path: Path, rings: int) -> None:
    """A binary file of about 4 rings^2 triangles, in bands of latitude about z."""
    polar, around = np.meshgrid(np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1))
    points = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], axis=-1)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    corners = np.stack([np.stack([a, b, c], axis=2)[:, :-1], np.stack([a, c, d], axis=2)[:, 1:]]).reshape(-1, 3, 3)
    facets = np.zeros(len(corners), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
    facets["corners"] = corners
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
