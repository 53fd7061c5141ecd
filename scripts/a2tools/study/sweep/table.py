"""A sweep's results: what it prints, and study.csv."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from a2tools.solver import ToolError
from a2tools.study.folder import Outcome
from a2tools.study.sweep.design import Sweep, SweepPoint, label_of, printable
from a2tools.study.text import aligned, shown

MOST_PLOTTED_SOLIDS = 2


@dataclass(frozen=True)
class SweepRow:
    point: SweepPoint
    outcome: Outcome

    @property
    def results(self) -> dict[str, float]:
        """The finite results of a run that is done, with their errors."""
        results = self.outcome.summary.get("results", {})
        return {name: value for name, value in results.items() if value is not None and math.isfinite(value)}

    @property
    def state(self) -> str:
        count = len(self.outcome.summary.get("warnings", []))
        warnings = f"{count} warning{'s' * (count > 1)} in its summary" if count else ""
        return printable(": ".join(filter(None, (self.outcome.status, self.outcome.note, warnings))))

    def columns(self) -> dict[str, Any]:
        point, summary = self.point, self.outcome.summary
        numbers = {key: point.number(key) for key in point.values}
        return {
            **{key: label_of(point.values[key]) if number is None else number for key, number in numbers.items()},
            "folder": point.name,
            "status": self.outcome.status,
            "note": self.outcome.note,
            "warnings": " ".join(summary.get("warnings", [])),
            "steps": summary.get("steps"),
            "final_time": summary.get("time"),
            **self.results,
        }


def owner_of(result: str, solids: set[str]) -> str | None:
    """The solid whose name begins a result's. Names may have underscores, so the longest counts."""
    prefixes = (result[:end] for end in range(len(result) - 1, 0, -1) if result[end] == "_")
    return next((prefix for prefix in prefixes if prefix in solids), None)


def results_to_plot(rows: Sequence[SweepRow], wanted: Sequence[str]) -> list[str]:
    """The results that are `wanted`, or else all that describe the physics, but only the first few solids'."""
    names = list(dict.fromkeys(name for row in rows for name in row.results))
    plain = [name for name in names if not name.endswith(("_error", "_std", "samples", "list_builds"))]
    solids = [solid["name"] for row in rows[:1] for solid in row.point.case.resolved.get("solid", [])]
    every, left_out = set(solids), set(solids[MOST_PLOTTED_SOLIDS:])
    plain = [name for name in plain if owner_of(name, every) not in left_out]
    if names and (unknown := [name for name in wanted if name not in names]):
        raise ToolError(f"--plot: no run has the result {printable(unknown[0])}. They have {', '.join(plain)}")
    return list(dict.fromkeys(wanted)) if wanted and names else plain


def run_list(sweep: Sweep, rows: Sequence[SweepRow], due: Sequence[SweepPoint]) -> str:
    def seconds(point: SweepPoint) -> float:
        return float(point.prediction["steps"] * point.prediction["seconds_per_step"])

    lines = [["run", "steps", *["hours", "price"] * sweep.is_priced, ""]]
    for row in rows:
        cost = [f"{seconds(row.point) / 3600:.3g}", f"${row.point.dollars_for(seconds(row.point)):,.2f}"]
        state = "to run" if row.outcome == Outcome("missing") else row.state
        lines.append([row.point.name, f"{row.point.prediction['steps']:,.0f}", *cost * sweep.is_priced, state])
    text = f"{sweep.title}, with predicted lengths:\n{aligned(lines)}"
    if not sweep.is_priced:
        return text
    layout, total = sweep.points[0].layout, sum(point.dollars_for(seconds(point)) for point in due)
    return (
        f"{text}\nPredicted price of the runs to start, from step 0 and without output: ${total:,.2f}, "
        f"each on {layout.nodes} x {layout.machine}, {'on Spot' if sweep.spot else 'on demand'}."
    )


def result_list(rows: Sequence[SweepRow], names: Sequence[str]) -> str:
    def with_error(results: dict[str, float], name: str) -> str:
        error = f" +- {results[f'{name}_error']:.2g}" if f"{name}_error" in results else ""
        return shown(results.get(name), "{:.6g}") + error

    lines = [[row.point.name, *(with_error(row.results, name) for name in names), row.state] for row in rows]
    return aligned([["run", *map(printable, names), ""], *lines])
