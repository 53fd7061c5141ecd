"""Draws views of the grid, with each cell shaded by its solid fraction."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from a2tools.geometry import AXES, Geometry, Numbers
from a2tools.report.figures import COLOURS, INK, MUTED, png_of, styled_figure, svg_of
from a2tools.report.solids.views import Span, View, views_by_section
from a2tools.report.text import printable

SHADES = LinearSegmentedColormap.from_list("solid", ["white", "#8fb4e3", "#17457f"])
ERROR_COLOUR, WARNING_COLOUR = "#a92323", "#8a5300"
GRID_COLOUR = "#7d8896b3"
PIXELS = 800
MOST_GRID_LINES = 100
MOST_NAMES = 12
MOST_NOTES = 4
PANEL_INCHES = 4.6
FLATTEST, TALLEST = 0.1, 3


def shape_of(view: View) -> float:
    """A view's height over its width on the page: true to scale, unless that would leave a sliver."""
    width, height = view.lengths
    return min(max(height / width, FLATTEST), TALLEST)


def panel_height(view: View) -> float:
    return 0.8 * PANEL_INCHES * min(shape_of(view), 1) + 0.8


def draw_solids(figure: Figure, axes: Axes, view: View) -> None:
    if not view.cut:
        return
    # Each pixel takes its own cell's value, so a stretched grid is drawn true, and a huge one costs no more.
    columns, rows = (
        view.geometry.cells_at(axis, low + (np.arange(PIXELS) + 0.5) * (high - low) / PIXELS)
        for axis, (low, high) in zip(view.axes, view.spans, strict=True)
    )
    image = axes.imshow(
        view.cut.solid_fraction(rows, columns),
        cmap=SHADES,
        vmin=0,
        vmax=1,
        origin="lower",
        extent=(*view.spans[0], *view.spans[1]),
        aspect="auto",
        interpolation="nearest",
    )
    bar = figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.025, 1)), ticks=[0, 1])
    bar.set_label("Solid fraction" if shape_of(view) > 0.3 else "", labelpad=-4, fontsize=8)


def draw_grid(axes: Axes, view: View) -> int:
    """Draws the grid's lines, or one in so many where they would merge. Returns that number."""
    shape = shape_of(view)
    room = (MOST_GRID_LINES * min(1 / shape, 1), MOST_GRID_LINES * min(shape, 1))
    every = max(math.ceil(count / most) for count, most in zip(view.cell_counts, room, strict=True))

    def lines(axis: str, span: Span) -> Numbers:
        faces = view.geometry.faces[axis][::every]
        return faces[(span[0] <= faces) & (faces <= span[1])]

    upright, level = map(lines, view.axes, view.spans)
    axes.vlines(upright, *view.spans[1], color=GRID_COLOUR, lw=0.3)
    axes.hlines(level, *view.spans[0], color=GRID_COLOUR, lw=0.3)
    return every


def draw_names(axes: Axes, view: View) -> None:
    """Names each solid that the view cuts, at the upper left of its bounds."""
    if not view.cut or not len(view.cut.rows):
        return
    places = [AXES.index(axis) for axis in (*view.axes, view.normal)]
    window = np.array([*view.spans, (view.cut.position,) * 2])
    seen = [
        solid
        for solid in view.geometry.solids.values()
        if (solid.low[places] <= window[:, 1]).all() and (solid.high[places] >= window[:, 0]).all()
    ]
    for solid in seen if len(seen) <= MOST_NAMES else ():
        corner = max(solid.low[places[0]], window[0, 0]), min(solid.high[places[1]], window[1, 1])
        is_at_top = corner[1] > window[1, 1] - 0.1 * view.lengths[1]
        axes.annotate(
            solid.name,
            corner,
            (3, -3 if is_at_top else 3),
            textcoords="offset points",
            va="top" if is_at_top else "bottom",
            fontsize=8,
            bbox={"fc": "white", "ec": "none", "alpha": 0.85, "pad": 1},
        ).set_in_layout(False)


def draw_view(figure: Figure, axes: Axes, view: View, closer: View | None) -> None:
    """Draws a view, with a frame around the part that the next one shows."""
    draw_solids(figure, axes, view)
    every = draw_grid(axes, view)
    if closer:
        corner, (width, height) = (closer.spans[0][0], closer.spans[1][0]), closer.lengths
        axes.add_patch(Rectangle(corner, width, height, fill=False, ec=COLOURS[1], lw=1.2, zorder=3))
    if not closer or closer.subject != "close up":
        draw_names(axes, view)
    notes = [f"1 grid line in {every:,}"] * (every > 1)
    notes += ["not to scale"] * (shape_of(view) != view.lengths[1] / view.lengths[0])
    title = view.title + (f" ({'; '.join(notes)})" if notes else "")
    axes.set(title=title, xlabel=view.axes[0], ylabel=view.axes[1], xlim=view.spans[0], ylim=view.spans[1])
    axes.set_box_aspect(shape_of(view))
    axes.spines[:].set_visible(True)


def with_next(views: Sequence[View]) -> list[tuple[View, View | None]]:
    return list(zip(views, [*views[1:], None], strict=True))


def view_svg(view: View, closer: View | None) -> bytes:
    with styled_figure(PANEL_INCHES, panel_height(view)) as figure:
        draw_view(figure, figure.add_subplot(), view, closer)
        return svg_of(figure)


def notes_on(geometry: Geometry, letters: int) -> list[tuple[str, str]]:
    """The solver's findings as lines of text, each with its colour."""
    lines = []
    for prefix, notes, colour in (
        ("", geometry.lines, MUTED),
        ("Warning: ", geometry.warnings, WARNING_COLOUR),
        ("Refused: ", geometry.errors, ERROR_COLOUR),
    ):
        left_out = [f"and {len(notes) - MOST_NOTES:,} more"] * (len(notes) > MOST_NOTES)
        for note in [*(prefix + note for note in notes[:MOST_NOTES]), *left_out]:
            lines += [(line, colour) for line in textwrap.wrap(printable(note), letters)]
    return lines


def geometry_png(geometry: Geometry, title: str, maker: str) -> bytes:
    """A row of views for each section, under the title and the solver's findings."""
    rows = [with_next(views) for views in views_by_section(geometry)]
    if max(map(len, rows)) == 1:
        rows = [[row[0] for row in rows]]
    columns = max(map(len, rows))
    width, line_inches = PANEL_INCHES * columns, 0.19
    cells = " \N{MULTIPLICATION SIGN} ".join(str(geometry.cells(axis)) for axis in AXES)
    letters = int(14 * width)
    lines = [(line, INK) for line in textwrap.wrap(f"{printable(title)}: {cells} cells", letters)]
    lines += notes_on(geometry, letters)
    heights = [max(panel_height(view) for view, _ in row) for row in rows]
    heading = line_inches * (len(lines) + 1)
    height = heading + sum(heights)
    with styled_figure(width, height) as figure:
        figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - heading / height))
        for number, (line, colour) in enumerate(lines, 1):
            figure.text(0.15 / width, 1 - (number + 0.2) * line_inches / height, line, color=colour)
        grid = figure.add_gridspec(len(rows), columns, height_ratios=[each - 0.8 for each in heights])
        for row, views in enumerate(rows):
            for column, (view, closer) in enumerate(views):
                draw_view(figure, figure.add_subplot(grid[row, column]), view, closer)
        return png_of(figure, maker)
