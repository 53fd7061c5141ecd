"""Gathers what a run's page shows. templates/page.html lays it out, and escapes all text."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import jinja2

from a2tools.report.chart import Chart
from a2tools.report.charts import differences, history_charts, md_result_charts, result_charts
from a2tools.report.checks import Check, completion, verdict
from a2tools.report.cost import Pricing, cost_rows
from a2tools.report.domain import is_layered, section_axis
from a2tools.report.figures import chart_svg, slice_svg
from a2tools.report.flow_checks import flow_checks
from a2tools.report.headline import main_results, setup_phrases
from a2tools.report.md.checks import md_checks
from a2tools.report.references import Reference
from a2tools.report.slices import Slice, field_slices, section_slices
from a2tools.report.solids.drawing import view_svg, with_next
from a2tools.report.solids.table import abridged_warnings, solid_table
from a2tools.report.solids.views import views_by_section
from a2tools.report.text import case_without_folders, counted, duration, printable, without_folders
from a2tools.run import Run, read_text
from a2tools.solver import ToolError

MAKER = "Made by a2solve-report"
MD_HEADINGS = {
    "loading": "Loading",
    "profiles": "Profiles",
    "transport": "Green-Kubo integrals",
    "structure": "Structure and diffusion",
}

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("a2tools.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters |= {"duration": duration, "without_folders": without_folders}


@dataclass(frozen=True)
class Image:
    description: str
    svg: bytes

    @property
    def data_url(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


@dataclass(frozen=True)
class Gallery:
    """A section of the page that holds plots. Without any, its caption says why."""

    name: str
    heading: str
    images: Sequence[Image] = ()
    caption: str = ""
    size: str = ""


@dataclass(frozen=True)
class Comparison:
    """A reference, with the run's largest difference from each of its curves."""

    reference: Reference
    differences: list[str]


@dataclass(frozen=True)
class Phase:
    name: str
    seconds: float
    share: float


def all_checks(run: Run) -> list[Check]:
    return [completion(run), *(md_checks if run.method == "md" else flow_checks)(run)]


def chart_images(charts: list[Chart], is_small: bool = False) -> list[Image]:
    return [Image(chart.title, chart_svg(chart, is_small)) for chart in charts]


def slice_images(planes: list[Slice]) -> list[Image]:
    return [Image(plane.title, slice_svg(plane)) for plane in planes]


def origin_of_means(run: Run, axes: list[str]) -> str:
    if not run.summary or run.status == "failed":
        return "Left by an earlier invocation."
    averaged = "The fluid's means" if "solid" in run.case else "Averaged"
    if samples := run.results.get("samples"):
        return f"{averaged} over {', '.join(axes)} and time. Samples: {samples:,.0f}."
    return f"{averaged} over {' and '.join(axes)}, at the last step."


def origin_of_sections(run: Run) -> str:
    return origin_of_means(run, ["y" if section_axis(run) == "x" else "x"])


def origin_of_profiles(run: Run) -> str:
    if run.radial:
        return origin_of_means(run, ["x", "rings"])
    if run.sections and not is_layered(run):
        return f"Along z, at the middle of {section_axis(run)}. {origin_of_sections(run)}"
    return origin_of_means(run, ["x", "y"])


def geometry_gallery(run: Run) -> Gallery:
    views = [pair for section in views_by_section(run.geometry) for pair in with_next(section)]
    images = [Image(f"Grid at {view.title}", view_svg(view, closer)) for view, closer in views]
    return Gallery("geometry", "Grid and solids", images, "Layers of cells through the first solid.", "small")


def flow_galleries(run: Run, profiles: list[Chart]) -> Iterator[Gallery]:
    try:
        caption = "Solids are grey." if "solid" in run.case and run.geometry.cuts else ""
        yield Gallery("field", "Field", slice_images(field_slices(run)), caption)
    except ToolError as error:
        yield Gallery("field", "Field", caption=without_folders(f"No slice: {error}."))
    if planes := section_slices(run):
        yield Gallery("sections", "Sections", slice_images(planes), origin_of_sections(run))
    if profiles:
        yield Gallery("profiles", "Profiles", chart_images(profiles), origin_of_profiles(run))
    elif is_layered(run) and not run.summary:
        yield Gallery("profiles", "Profiles", caption="None: they are written when the run finishes or stops.")
    if "solid" in run.case and run.geometry.cuts:
        yield geometry_gallery(run)


def md_galleries(run: Run, references: list[Reference]) -> Iterator[Gallery]:
    sections = {name: charts for name, charts in md_result_charts(run, references).items() if charts}
    for name, charts in sections.items():
        caption = "Bands are one standard error." if any(chart.has_error_bands for chart in charts) else ""
        yield Gallery(name, MD_HEADINGS[name], chart_images(charts), caption)
    if not sections:
        absent = "None: they need a section such as [rdf] or [msd], and are written when the run finishes or stops."
        yield Gallery("structure", MD_HEADINGS["structure"], caption=absent)


def history_gallery(charts: list[Chart]) -> Gallery:
    if not charts:
        return Gallery("history", "History", caption="No rows yet.")
    caption = "Dotted lines divide the stages." if charts[0].dividers else ""
    if charts[0].shaded_from is not None and charts[0].shaded_from < charts[0].table["time"][-1]:
        caption = "The shaded time is averaged."
    return Gallery("history", "History", chart_images(charts, is_small=True), caption)


def change_rows(run: Run) -> list[list[str]]:
    return [
        [f"{change['step']:,}", f"{change['time']:g}", change["key"]]
        + [without_folders(change[value]) or "unset" for value in ("before", "after")]
        for change in run.changes
    ]


def comparisons(references: list[Reference], charts: list[Chart]) -> list[Comparison]:
    found = [difference for chart in charts for difference in differences(chart)]
    return [
        Comparison(each, [f"{gap.column} {gap.of_peak:.1%}" for gap in found if gap.reference.path == each.path])
        for each in references
    ]


def phases(run: Run) -> list[Phase]:
    """The wall time of the last invocation by phase, the longest first."""
    seconds: dict[str, float] = dict(run.summary.get("phase_seconds", {}))
    if not (timed := sum(seconds.values())):
        return []
    total = max(timed, run.summary["wall_seconds"])
    seconds["start-up and other"] = total - timed
    return sorted((Phase(name, each, each / total) for name, each in seconds.items()), key=lambda phase: -phase.seconds)


def make_page(run: Run, title: str, references: list[Reference], pricing: Pricing) -> str:
    cost = cost_rows(run, pricing)  # First, so that a mistyped machine is reported at once.
    checks, results, histories = all_checks(run), result_charts(run, references), history_charts(run, references)
    grade, sentence = verdict(checks)
    if run.warnings:
        sentence += f". The run gave {counted(len(run.warnings), 'warning')}"
    page = TEMPLATES.get_template("page.html").render(
        maker=MAKER,
        title=title,
        setup=setup_phrases(run),
        grade=grade,
        verdict=sentence,
        results=main_results(run),
        warnings=abridged_warnings(run),
        solids=solid_table(run),
        galleries=list(md_galleries(run, references) if run.method == "md" else flow_galleries(run, results)),
        checks=checks,
        changes=change_rows(run),
        first_recorded_step=run.record.get("first_step"),
        references=comparisons(references, results + histories),
        history=history_gallery(histories),
        phases=phases(run),
        cost=cost,
        case=case_without_folders(re.sub(r"(?m)^#(?! Written out below).*\n", "", read_text(run.case_file)).lstrip()),
    )
    return printable(page)
