"""What one line chart shows."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from a2tools.report.references import Reference
from a2tools.run import Table


@dataclass(frozen=True)
class Level:
    """A value that is drawn across a chart. Its error may be NaN."""

    label: str
    value: float
    error: float


@dataclass(frozen=True)
class Chart:
    """`curves` gives the legend of each column of `table` that is drawn against column `x`.

    Values that vary by far less than `scale` are drawn as a constant, since the rest is round-off. Error bands come
    from the columns NAME_error. `y_factor` takes the curves and references to the units in the title.
    """

    title: str
    table: Table
    x: str
    x_label: str
    curves: dict[str, str]
    references: list[Reference] = field(default_factory=list)
    has_log_x: bool = False
    has_log_y: bool = False
    scale: float = 0
    shaded_from: float | None = None
    dividers: tuple[float, ...] = ()
    has_error_bands: bool = False
    marks_points: bool = False
    level: Level | None = None
    y_factor: float = 1
    names_its_curves: bool = False  # Whether even a single curve needs a legend.

    def shared_curves(self, reference: Reference) -> list[str]:
        return [name for name in self.curves if name in reference.table] if self.x in reference.table else []

    def against(self, references: list[Reference]) -> "Chart":
        return replace(self, references=[reference for reference in references if self.shared_curves(reference)])

    def narrowed(self, telling: Collection[str], references: list[Reference]) -> "Chart":
        """The chart with only its `telling` curves, and those of any reference that has none of these."""
        kept = set(telling)
        for reference in references:
            if set(telling).isdisjoint(reference.table):
                kept.update(self.shared_curves(reference))
        curves = {name: label for name, label in self.curves.items() if name in kept}
        return replace(self, curves=curves).against(references)
