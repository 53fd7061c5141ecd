"""The lengths that the grid must resolve beside solids, from their bounds, volumes and areas."""

import math

import numpy as np

from a2tools.geometry import AXES, Geometry, Solid

# A sphere fills 0.52 of its bounds. Far less means that they enclose several bodies, or a slender one at an angle.
LEAST_COMPACT_FILL = 0.4


def bounded_places(geometry: Geometry, solid: Solid) -> list[int]:
    """The indices of the axes along which the solid does not span the domain."""
    return [place for place, axis in enumerate(AXES) if solid.cells[place] < geometry.cells(axis) - 0.5]


def is_body(geometry: Geometry, solid: Solid) -> bool:
    """Whether fluid passes around the solid. Any other is a wall, such as a floor or a pipe, of any thickness."""
    return len(bounded_places(geometry, solid)) > 1


def cells_across(geometry: Geometry, body: Solid) -> float:
    """The cells across a body. The thinnest axis is left out, since a plate's flow scales with its width."""
    places = bounded_places(geometry, body)
    across = float(np.sort(body.cells[places])[1])
    if body.volume < LEAST_COMPACT_FILL * np.prod(body.high - body.low):
        diameter = 2 * len(places) * body.volume / body.area  # Exact for equal circles or spheres.
        return min(across, diameter / body.spacing)
    return across


def wetted_solids(geometry: Geometry) -> list[Solid]:
    return [solid for solid in geometry.solids.values() if solid.area > 0]


def cells_across_passages(geometry: Geometry) -> float:
    """The cells in the hydraulic diameter, which is that of a pipe, and about that of the pores in a packed bed."""
    return 4 * (geometry.fluid_volume or 0) / sum(solid.area * solid.spacing for solid in wetted_solids(geometry))


def layer_lengths(geometry: Geometry) -> dict[str, float]:
    """The length over which each solid's boundary layer grows: a body's own, or along a wall, the passage's width."""
    wetted = wetted_solids(geometry)
    hydraulic_diameter = 4 * (geometry.fluid_volume or 0) / sum(solid.area for solid in wetted)
    along_walls = min(hydraulic_diameter, max(float(faces[-1]) for faces in geometry.faces.values()))

    def of_body(body: Solid) -> float:
        places = bounded_places(geometry, body)
        share = cells_across(geometry, body) / np.sort(body.cells[places])[1]
        return float(share * np.sort((body.high - body.low)[places])[1])

    return {solid.name: of_body(solid) if is_body(geometry, solid) else along_walls for solid in wetted}


def layer_thickness(length: float, stress: float, viscosity: float) -> float:
    """Lévêque's thickness of the layer that diffuses from a sheared wall. On a bluff body it is about L / sqrt(Re)."""
    return math.cbrt(viscosity**2 * length / stress)
