"""Chooses which parts of the grid to show: each section whole, and closer where its cells are too small to see."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from a2tools.geometry import AXES, Cut, Geometry, axes_in_plane

MOST_VISIBLE_CELLS = 72
CELLS_IN_A_DETAIL = 28
MARGIN = 0.25

Span = tuple[float, float]


@dataclass(frozen=True)
class View:
    """A rectangle of the section that is normal to an axis. `spans` are along its columns' axis, then its rows'."""

    geometry: Geometry
    normal: str
    spans: tuple[Span, Span]
    subject: str = ""

    @property
    def axes(self) -> tuple[str, str]:
        return axes_in_plane(self.normal)

    @property
    def cut(self) -> Cut | None:
        return self.geometry.cuts.get(self.normal)

    @property
    def lengths(self) -> list[float]:
        return [high - low for low, high in self.spans]

    @property
    def cell_counts(self) -> list[int]:
        ends = (self.geometry.cells_at(axis, np.array(span)) for axis, span in zip(self.axes, self.spans, strict=True))
        return [int(last - first) + 1 for first, last in ends]

    @property
    def title(self) -> str:
        where = f"{self.normal} = {self.cut.position:.4g}" if self.cut else f"Any {self.normal}"
        return f"{where}, {self.subject}" if self.subject else where

    def around(self, spans: list[Span], margin: float, subject: str) -> "View":
        """The view of these spans with a margin, moved or trimmed so as to lie in the domain."""

        def fitted(axis: str, span: Span) -> Span:
            size = float(self.geometry.faces[axis][-1])
            length = min(span[1] - span[0] + 2 * margin, size)
            low = min(max(span[0] - margin, 0), size - length)
            return low, low + length

        across, up = map(fitted, self.axes, spans)
        return replace(self, spans=(across, up), subject=subject)


def whole_sections(geometry: Geometry) -> list[View]:
    """The sections with several cells along both axes; or if there is none, the one with the most cells."""

    def whole(normal: str) -> View:
        across, up = (float(geometry.faces[axis][-1]) for axis in axes_in_plane(normal))
        return View(geometry, normal, ((0, across), (0, up)))

    views = [whole(normal) for normal in ("yzx" if geometry.pipe is None else "xyz")]
    return [view for view in views if min(view.cell_counts) > 1] or [max(views, key=lambda view: max(view.cell_counts))]


def solid_spans(view: View) -> list[Span]:
    """The bounds of the section's cells that hold any solid. Empty if there is none."""
    if not (cut := view.cut) or not len(cut.rows):
        return []
    across, up = (view.geometry.faces[axis] for axis in view.axes)
    return [
        (float(across[cut.firsts.min()]), float(across[(cut.firsts + cut.counts).max()])),
        (float(up[cut.rows.min()]), float(up[cut.rows.max() + 1])),
    ]


def view_of_bounds(whole: View, spans: list[Span], subject: str) -> View:
    return whole.around(spans, MARGIN * max(high - low for low, high in spans), subject)


def first_solid(whole: View) -> View | None:
    if not (solid := next(iter(whole.geometry.solids.values()), None)):
        return None
    spans = [(float(solid.low[place]), float(solid.high[place])) for place in map(AXES.index, whole.axes)]
    return view_of_bounds(whole, spans, solid.name)


def surface_detail(whole: View, cut: Cut, near: View) -> View:
    """A few cells about the point of the surface that is nearest to the upper left of a view."""
    across, up = (whole.geometry.faces[axis] for axis in whole.axes)
    rows, columns = cut.rows, cut.firsts
    # A surface that lies on the grid's lines cuts no cell, and is then where strips begin or the rows end.
    is_inside = (rows > 0) & (rows < len(up) - 2)
    for is_surface in (cut.shares < 1, columns > 0, is_inside & ((rows == rows[0]) | (rows == rows[-1]))):
        if is_surface.any():
            rows, columns = rows[is_surface], columns[is_surface]
            break
    nearest = np.hypot(across[columns] - near.spans[0][0], up[rows] - near.spans[1][1]).argmin()
    cell = [(float(faces[n]), float(faces[n + 1])) for faces, n in ((across, columns[nearest]), (up, rows[nearest]))]
    widths = [high - low for low, high in cell]
    return whole.around(cell, max(min(widths) * CELLS_IN_A_DETAIL / 2, 2 * max(widths)), "detail")


def shows_every_cell(whole: View) -> bool:
    narrowest = min(np.diff(whole.geometry.faces[axis]).min() for axis in whole.axes)
    return bool(max(whole.lengths) <= MOST_VISIBLE_CELLS * narrowest)


def closer_views(whole: View) -> Iterator[View]:
    """The solids if they are small in the box; then, if single cells do not yet show, the first solid or a detail."""
    if not whole.cut or not (spans := solid_spans(whole)):
        return
    closest, solids = whole, view_of_bounds(whole, spans, "close up")
    if max(solids.lengths) < 0.6 * max(whole.lengths) and not shows_every_cell(whole):
        yield (closest := solids)
    if max(closest.cell_counts) > MOST_VISIBLE_CELLS:
        first = first_solid(whole)
        fits = first is not None and max(first.cell_counts) <= MOST_VISIBLE_CELLS
        yield first if first and fits else surface_detail(whole, whole.cut, first or closest)


def near_field(whole: View) -> View | None:
    """The solids and the flow for a few times their size around them, if that is a small part of the section."""
    if not (spans := solid_spans(whole)):
        return None
    size = max(high - low for low, high in spans)
    spans[0] = (spans[0][0], spans[0][1] + (4 * size if whole.axes[0] == "x" else 0))  # Wakes mostly trail along x.
    near = whole.around(spans, 1.5 * size, "near field")
    return near if max(near.lengths) < 0.6 * max(whole.lengths) else None


def views_by_section(geometry: Geometry) -> list[list[View]]:
    """For each section, its views from the widest to the closest."""
    return [[whole, *closer_views(whole)] for whole in whole_sections(geometry)]
