"""What one line chart shows."""

from dataclasses import dataclass, field, replace

from a2tools.report.references import Reference
from a2tools.run import Table


@dataclass(frozen=True)
class Chart:
    """`curves` gives the legend of each column of `table` that is drawn against column `x`.

    Values that vary by far less than `scale` are drawn as a constant, since the rest is round-off.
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

    def shared_curves(self, reference: Reference) -> list[str]:
        return [name for name in self.curves if name in reference.table] if self.x in reference.table else []

    def against(self, references: list[Reference]) -> "Chart":
        return replace(self, references=[reference for reference in references if self.shared_curves(reference)])
