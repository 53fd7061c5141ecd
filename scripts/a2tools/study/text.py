"""What a study prints: its price before, and its results after."""

from collections.abc import Sequence

from a2tools.study.design import Point, Study
from a2tools.study.table import Row, caveat


def aligned(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def shown(value: float | None, form: str, scale: float = 1) -> str:
    return "-" if value is None else form.format(value * scale)


def price_list(study: Study, rows: Sequence[Row], due: Sequence[Point]) -> str:
    def price_of_timing(point: Point) -> float:
        stepping = study.steps * point.prediction["seconds_per_step"]
        return point.dollars_for(stepping + point.prediction["checkpoint_seconds"])  # Every run ends with one.

    lines = [["point", "machine", "atoms" if study.case.is_md else "cells", "ms/step", "this point", "whole case", ""]]
    for row in rows:
        point, status = row.point, row.outcome.status
        cut = f", cut in {point.prediction['cut']}" if point.layout.nodes > 1 and not study.case.is_md else ""
        lines.append(
            [
                point.layout.name,
                f"{point.layout.nodes} x {point.layout.machine}{cut}",
                f"{point.prediction['size']:,.0f}",
                shown(row.predicted.seconds_per_step, "{:.4g}", 1000),
                "-" if status == "skipped" else f"${price_of_timing(point):,.2f}",
                shown(row.predicted.dollars, "${:,.2f}"),
                "" if status == "missing" else ": ".join(filter(None, (status, row.outcome.note))),
            ]
        )
    text = (
        f"{study.kind.capitalize()} scaling of {study.name}, {study.steps} steps a point. "
        f"Predictions for A2 machines, {'on Spot' if study.spot else 'on demand'}:\n{aligned(lines)}\n"
    )
    if study.is_local or study.device == "cpu":
        return f"{text}This study runs on {'this machine' if study.is_local else 'CPUs'}, which has no price here."
    per_minute = sum(point.dollars_for(60) for point in due)
    return (
        f"{text}Predicted price of the points to run: ${sum(map(price_of_timing, due)):,.2f}, "
        f"and ${per_minute:,.2f} for each minute that their nodes take to start and stop."
    )


def result_list(rows: Sequence[Row]) -> str:
    lines = [["point", "ms/step", "speed-up", "efficiency", "(predicted)", "whole case", "(predicted)", ""]]
    for row in rows:
        measured, predicted = row.measured, row.predicted
        lines.append(
            [
                row.point.layout.name,
                shown(measured.seconds_per_step, "{:.4g}", 1000),
                shown(measured.speed_up, "{:.2f}"),
                shown(measured.efficiency, "{:.0%}"),
                shown(predicted.efficiency, "({:.0%})"),
                shown(measured.dollars, "${:,.2f}"),
                shown(predicted.dollars, "(${:,.2f})"),
                ": ".join(filter(None, (row.outcome.status, row.outcome.note))),
            ]
        )
    return f"{aligned(lines)}\n{caveat(rows)}"
