"""Meshes and small cases with solids."""

import itertools

# A periodic row of cylinders, with 19.2 cells across each.
CYLINDER = """
    domain = { size = [2, 1, 2], cells = [48, 1, 48] }
    flow = { viscosity = 0.1, body_force = [0.5, 0, 0] }
    time.end = 25
    solid = [{ name = "rod", inside = "(x - 1)^2 + (z - 1)^2 < 0.4^2" }]
    """


def box_stl(*size):
    """The text of an STL file of a box, with one corner at the origin."""
    lines = ["solid box"]
    for axis, side in itertools.product(range(3), (0, 1)):
        square = [(0, 0), (1, 0), (1, 1), (0, 1)][:: 1 if side else -1]  # Anticlockwise, seen from outside.
        corners = [[(side, *corner)[(place - axis) % 3] * size[place] for place in range(3)] for corner in square]
        for triangle in ((0, 1, 2), (0, 2, 3)):
            vertices = ["vertex {} {} {}".format(*corners[corner]) for corner in triangle]
            lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid box", ""])
