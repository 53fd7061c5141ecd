"""Lays a run out as one HTML page. All text passes through `escape`."""

import base64
import html
import re
from collections.abc import Iterable, Sequence

from a2tools.report.charts import Chart, differences, history_charts, result_charts
from a2tools.report.checks import Check, completion, verdict
from a2tools.report.cost import Pricing, cost_facts
from a2tools.report.domain import is_layered, section_axis
from a2tools.report.facts import result_facts, setup_phrases
from a2tools.report.figures import chart_svg, slice_svg
from a2tools.report.flow_checks import flow_checks
from a2tools.report.md_checks import md_checks
from a2tools.report.references import Reference
from a2tools.report.slices import Slice, field_slices, section_slices
from a2tools.report.style import STYLE_SHEET
from a2tools.report.text import case_without_folders, counted, duration, printable, without_folders
from a2tools.run import Run, read_text
from a2tools.solver import ToolError

MAKER = "Made by a2solve-report"


def escape(text: str) -> str:
    return html.escape(printable(text))


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def section(name: str, heading: str, *parts: str) -> str:
    return f'<section id="{name}"><h2>{escape(heading)}</h2>\n{"".join(parts)}</section>\n'


def table(headings: Sequence[str], rows_of_html: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows_of_html)
    return f"<table>{f'<thead><tr>{head}</tr></thead>' if head else ''}<tbody>\n{body}</tbody></table>"


def annotated(text: str, note: str) -> str:
    return escape(text) + (f"<small>{escape(note)}</small>" if note else "")


def image(svg: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">\n'


def chart_grid(charts: list[Chart], is_small: bool = False) -> str:
    images = "".join(image(chart_svg(chart, is_small), chart.title) for chart in charts)
    return f'<div class="grid{" small" if is_small else ""}">{images}</div>'


def all_checks(run: Run) -> list[Check]:
    return [completion(run), *(md_checks if run.method == "md" else flow_checks)(run)]


def header(run: Run, title: str, checks: list[Check]) -> str:
    grade, sentence = verdict(checks)
    if run.warnings:
        sentence += f". The run gave {counted(len(run.warnings), 'warning')}"
    tiles = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>" for label, value in result_facts(run)
    )
    return (
        f"<header><h1>{escape(title)}</h1>{paragraph(' · '.join(setup_phrases(run)))}\n"
        f'<p id="verdict" class="{grade.name.lower()}">{escape(sentence)}</p>\n'
        f'<dl class="tiles">{tiles}</dl></header>\n'
    )


def checks_section(checks: list[Check]) -> str:
    rows = (
        (
            f'<span class="badge {check.grade.name.lower()}">{check.grade.name.title()}</span>',
            escape(check.name),
            annotated(without_folders(check.found), check.advice),
            escape(check.limits),
        )
        for check in checks
    )
    return section("checks", "Can it be trusted?", table(("Grade", "Check", "Found", "Passes"), rows))


def warnings_section(run: Run) -> str:
    rows = [[escape(without_folders(text))] for text in run.warnings]
    return section("warnings", "Warnings", table((), rows)) if rows else ""


def changes_section(run: Run) -> str:
    rows = [
        [f"{change['step']:,}", f"{change['time']:g}", escape(change["key"])]
        + [escape(without_folders(change[value]) or "unset") for value in ("before", "after")]
        for change in run.changes
    ]
    parts = [table(("From step", "Time", "Key", "Was", "Became"), rows)] if rows else []
    if first_step := run.record.get("first_step"):
        parts.append(paragraph(f"Changes and warnings before step {first_step:,} were not recorded."))
    return section("changes", "Changes to the case on resuming", *parts) if parts else ""


def slice_grid(planes: list[Slice]) -> str:
    return f'<div class="grid">{"".join(image(slice_svg(plane), plane.title) for plane in planes)}</div>'


def field_section(run: Run) -> str:
    if run.method == "md":
        return ""
    try:
        return section("field", "Field", slice_grid(field_slices(run)))
    except ToolError as error:
        return section("field", "Field", paragraph(without_folders(f"No slice: {error}.")))


def origin_of_means(run: Run, axes: list[str]) -> str:
    if not run.summary or run.status == "failed":
        return "Left by an earlier invocation."
    if samples := run.results.get("samples"):
        return f"Averaged over {', '.join(axes)} and time. Samples: {samples:,.0f}."
    return f"Averaged over {' and '.join(axes)}, at the last step."


def origin_of_sections(run: Run) -> str:
    return origin_of_means(run, ["y" if section_axis(run) == "x" else "x"])


def sections_section(run: Run) -> str:
    planes = section_slices(run) if run.method == "flow" else []
    return section("sections", "Sections", slice_grid(planes), paragraph(origin_of_sections(run))) if planes else ""


def results_section(run: Run, charts: list[Chart]) -> str:
    if run.method == "md":
        absent = "None: they need an [rdf] or [msd] section, and are written when the run finishes or stops."
        return section("structure", "Structure and diffusion", chart_grid(charts) if charts else paragraph(absent))
    if not charts and (run.summary or not is_layered(run)):
        return ""
    if not charts:
        return section("profiles", "Profiles", paragraph("None: they are written when the run finishes or stops."))
    if run.sections and not is_layered(run):
        origin = f"Along z, at the middle of {section_axis(run)}. {origin_of_sections(run)}"
    else:
        origin = origin_of_means(run, ["x", "y"])
    return section("profiles", "Profiles", chart_grid(charts), paragraph(origin))


def history_section(charts: list[Chart]) -> str:
    if not charts:
        return section("history", "History", paragraph("No rows yet."))
    key = "Dotted lines divide the stages." if charts[0].dividers else ""
    if charts[0].shaded_from is not None and charts[0].shaded_from < charts[0].table["time"][-1]:
        key = "The shaded time is averaged."
    return section("history", "History", chart_grid(charts, is_small=True), paragraph(key) if key else "")


def references_section(references: list[Reference], charts: list[Chart]) -> str:
    if not references:
        return ""
    found = [difference for chart in charts for difference in differences(chart)]
    rows = []
    for reference in references:
        gaps = [f"{gap.column} {gap.of_peak:.1%}" for gap in found if gap.reference.path == reference.path]
        rows.append((annotated(reference.name, reference.credit), escape(", ".join(gaps) or "Nothing overlaps")))
    return section("references", "References", table(("File", "Largest difference, over the reference's peak"), rows))


def phases_section(run: Run) -> str:
    phases: dict[str, float] = dict(run.summary.get("phase_seconds", {}))
    if not (timed := sum(phases.values())):
        return section("phases", "Time by phase", paragraph("Not recorded yet."))
    total = max(timed, run.summary["wall_seconds"])
    phases["start-up and other"] = total - timed
    rows = (
        (
            escape(name.capitalize()),
            duration(seconds),
            f"{seconds / total:.1%}",
            f'<span class="bar" style="width: {seconds / max(phases.values()):.1%}"></span>',
        )
        for name, seconds in sorted(phases.items(), key=lambda phase: -phase[1])
    )
    return section("phases", "Time by phase", table((), rows), paragraph("Of the last invocation, on rank 0."))


def cost_section(run: Run, pricing: Pricing) -> str:
    rows = ([escape(label), escape(without_folders(text))] for label, text in cost_facts(run, pricing))
    caveat = (
        "Prices are for the machines alone, without disks, idle time or work lost to preemption. "
        "A prediction comes from the model of a2solve plan, and is not a measurement."
    )
    return section("cost", "Cost", table((), rows), paragraph(caveat))


def make_page(run: Run, title: str, references: list[Reference], pricing: Pricing) -> str:
    cost = cost_section(run, pricing)  # First, so that a mistyped machine is reported at once.
    checks, results, histories = all_checks(run), result_charts(run, references), history_charts(run, references)
    case = escape(case_without_folders(re.sub(r"(?m)^#.*\n", "", read_text(run.case_file)).lstrip()))
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="{MAKER}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><style>{STYLE_SHEET}</style></head>
<body><main>
{header(run, title, checks)}{warnings_section(run)}{field_section(run)}{sections_section(run)}
{results_section(run, results)}{checks_section(checks)}{changes_section(run)}
{references_section(references, results + histories)}{history_section(histories)}
<div class="grid">{phases_section(run)}{cost}</div>
<section><details><summary>The case as run</summary><pre>{case}</pre></details></section>
{paragraph(MAKER)}
</main></body></html>
"""
