"""Draws charts and slices with matplotlib."""

import io
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from a2tools.report.chart import Chart, Level
from a2tools.report.slices import Slice
from a2tools.report.text import printable
from a2tools.run import Column

COLOURS = ("#1f66c1", "#dd6b20", "#1f9d6b", "#8b5cc7", "#c2416b", "#8a7a1f", "#2aa5bf")
INK, MUTED, RULE = "#1c2430", "#5b6675", "#e3e7ed"
SOLID_GREY = "#aab2bd"
MARKERS = "os^Dv"
MOST_MARKERS = 32
LONGEST_LABEL = 44
IMAGE_ROWS = 512
IMAGE_COLUMNS = 1024
STYLE: dict[str, Any] = {
    # Names are the user's: a $ is no formula, and the browser, which has more fonts, sets the letters.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "a2solve",
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.labelcolor": MUTED,
    "axes.edgecolor": "#b4bcc8",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.fontsize": 8,
    "legend.edgecolor": "none",
}


@contextmanager
def styled_figure(width: float, height: float) -> Iterator[Figure]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        yield Figure(figsize=(width, height), layout="constrained")


def drawable(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The last values of a blow-up would overflow an axis."""
    return np.where(abs(values) < 1e100, values, np.nan)


def draw_references(axes: Axes, chart: Chart, colours: dict[str, str]) -> list[tuple[Artist, str]]:
    markers: dict[str, str] = {}
    for reference in chart.references:
        marker = markers.setdefault(reference.label, MARKERS[len(markers) % len(MARKERS)])
        x = drawable(reference.table[chart.x])
        for name in chart.shared_curves(reference):
            colour = colours[name] if len(colours) > 1 else INK
            every = max(len(x) // MOST_MARKERS, 1)
            y = chart.y_factor * drawable(reference.table[name])
            axes.plot(x, y, marker, color=colour, mfc="none", ms=4, mew=0.8, markevery=every)
    return [
        (Line2D([], [], marker=marker, color=INK, ls="", mfc="none", ms=4, mew=0.8), label)
        for label, marker in markers.items()
    ]


def draw_legend(axes: Axes, entries: list[tuple[Artist, str]]) -> None:
    # Labels go in afterwards, since matplotlib hides one that begins with an underscore.
    legend = axes.legend([handle for handle, _ in entries], ["-"] * len(entries), loc="best")
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        shown = label if len(label) <= LONGEST_LABEL else "…" + label[1 - LONGEST_LABEL :]
        text.set_text(" ".join(printable(shown).split()))
    legend.set_in_layout(False)


def draw_level(axes: Axes, level: Level) -> tuple[Artist, str]:
    if math.isfinite(level.error):
        axes.axhspan(level.value - level.error, level.value + level.error, color=INK, alpha=0.07, lw=0)
    return axes.axhline(level.value, color=INK, lw=0.9, ls="--"), level.label


def draw_curves(axes: Axes, chart: Chart, colours: dict[str, str]) -> list[tuple[Artist, str]]:
    x = drawable(chart.table[chart.x])
    entries: list[tuple[Artist, str]] = []
    for name, label in chart.curves.items():
        look: dict[str, Any] = {
            "color": colours[name],
            "lw": 1.6 if len(x) < 300 else 1,
            "marker": "." if len(x) < 3 or chart.marks_points else "",
        }
        if name == "steady":
            look |= {"color": INK, "lw": 0.9, "ls": "--"}
        y = chart.y_factor * drawable(chart.table[name])
        entries.append((axes.plot(x, y, **look)[0], label))
        if chart.has_error_bands:
            error = chart.y_factor * drawable(chart.table[f"{name}_error"])
            axes.fill_between(x, y - error, y + error, color=colours[name], alpha=0.2, lw=0)
    return entries


def draw_chart(axes: Axes, chart: Chart) -> None:
    x = drawable(chart.table[chart.x])
    colours = dict(zip(chart.curves, itertools.cycle(COLOURS)))
    entries = draw_curves(axes, chart, colours)
    if chart.level:
        entries.append(draw_level(axes, chart.level))
    entries += draw_references(axes, chart, colours)

    if chart.has_log_x:
        axes.set_xscale("log")
        axes.set_xlim(left=x[0] * 0.7)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    elif max(map(abs, axes.get_xlim())) < 0.02:  # Labels with many decimals would overlap.
        axes.locator_params(axis="x", nbins=5)
    if chart.has_log_y and any((chart.table[name] > 0).any() for name in chart.curves):
        axes.set_yscale("log", nonpositive="mask")
        # Its own labels are formulas, which the style leaves as text.
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    low, high = axes.get_ylim()
    scale = max(abs(high), chart.scale)
    if high - low < 1e-9 * scale < math.inf:
        axes.set_ylim(low - 0.05 * scale, high + 0.05 * scale)
    if chart.shaded_from is not None and chart.shaded_from < x[-1]:
        axes.axvspan(chart.shaded_from, x[-1], color=COLOURS[0], alpha=0.07, lw=0)
    for divider in chart.dividers:
        axes.axvline(divider, color=MUTED, lw=0.8, ls=":")
    axes.set(title=printable(chart.title), xlabel=chart.x_label, axisbelow=True)
    axes.grid()
    if len(entries) > 1 or chart.names_its_curves:
        draw_legend(axes, entries)


def box_aspect(plane: Slice) -> float:
    """True to scale, unless that would leave a sliver."""
    width, height = (high - low for low, high in plane.spans)
    return min(max(height / width, 0.15), 1)


def evenly_spaced(lines: Column, centres: Column, span: tuple[float, float], count: int) -> Column:
    places = span[0] + (np.arange(count) + 0.5) * (span[1] - span[0]) / count
    return np.array([np.interp(places, centres, line) for line in lines])


def as_image(plane: Slice, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Values in a slice's cells, on the even rows and columns that an image needs. The grid's may be stretched."""
    across, up = plane.spans
    columns = min(4 * len(plane.column_centres), IMAGE_COLUMNS) if plane.solid is None else IMAGE_COLUMNS
    rows = evenly_spaced(values, plane.column_centres, across, columns)
    return evenly_spaced(rows.T, plane.row_centres, up, IMAGE_ROWS).T


def fluid_image(plane: Slice) -> NDArray[np.float64]:
    """The image of a slice, with NaN in solids. What their cells hold means nothing, so it gets no weight."""
    if plane.solid is None:
        return as_image(plane, drawable(plane.values))
    weights = as_image(plane, plane.is_fluid.astype(float))
    weights[(weights == 0) | (as_image(plane, plane.solid) >= 0.5)] = np.nan
    return as_image(plane, np.where(plane.is_fluid, drawable(plane.values), 0)) / weights


def draw_slice(figure: Figure, axes: Axes, plane: Slice) -> None:
    image = axes.imshow(
        fluid_image(plane),
        cmap=matplotlib.colormaps["magma"].with_extremes(bad=SOLID_GREY if plane.solid is not None else "none"),
        origin="lower",
        extent=(*plane.spans[0], *plane.spans[1]),
        aspect="auto",
        interpolation="bilinear",
    )
    axes.set_box_aspect(box_aspect(plane))
    axes.set(title=plane.title, xlabel=plane.across, ylabel=plane.up, frame_on=False)
    figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.025, 1))).ax.set_frame_on(False)


def svg_of(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", dpi=160, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return stream.getvalue()


def png_of(figure: Figure, maker: str) -> bytes:
    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=140)
    notes = PngInfo()
    notes.add_text("Software", maker)
    # A palette makes the file a third of the size.
    Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
        packed, "png", pnginfo=notes, optimize=True
    )
    return packed.getvalue()


def chart_svg(chart: Chart, is_small: bool) -> bytes:
    with styled_figure(*((3.6, 2.3) if is_small else (5.2, 3.3))) as figure:
        draw_chart(figure.add_subplot(), chart)
        return svg_of(figure)


def slice_svg(plane: Slice) -> bytes:
    with styled_figure(5.6, 4.4 * box_aspect(plane) + 0.8) as figure:
        draw_slice(figure, figure.add_subplot(), plane)
        return svg_of(figure)


def overview_png(planes: Sequence[Slice], charts: Sequence[Chart], caption: str, maker: str) -> bytes:
    """The slices, one above the other, beside the charts."""
    widths = [1.35] * bool(planes) + [1.0] * len(charts)
    with styled_figure(3.3 * sum(widths), 3.9) as figure:
        rows = [box_aspect(plane) for plane in planes] or [1]
        grid = figure.add_gridspec(len(rows), len(widths), width_ratios=widths, height_ratios=rows)
        for row, plane in enumerate(planes):
            draw_slice(figure, figure.add_subplot(grid[row, 0]), plane)
        for column, chart in enumerate(charts, bool(planes)):
            draw_chart(figure.add_subplot(grid[:, column]), chart)
        figure.supxlabel(printable(caption), fontsize=7.5, color=MUTED)
        return png_of(figure, maker)
