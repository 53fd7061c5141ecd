"""The charts of Green-Kubo measurements: each correlation, and its running integral with the reported value."""

import math
from collections.abc import Iterator

from a2tools.report.chart import Chart, Level
from a2tools.report.md.stages import AXES, measured_stages
from a2tools.report.md.units import units_of
from a2tools.report.references import Reference
from a2tools.run import Run

# What each coefficient is called, and the current whose correlation gives it.
COEFFICIENTS = {"viscosity": ("Viscosity", "Shear stress"), "conductivity": ("Thermal conductivity", "Heat current")}


def transport_columns(run: Run) -> list[str]:
    """The columns that a reference may have for these charts, against `time`."""
    names = [name for name in COEFFICIENTS if name in run.case]
    return [*names, "correlation"] if names else []


def transport_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    units = units_of(run)
    lag = f"Lag ({units['time']})"
    for where, measured in measured_stages(run).items():
        for name, table in (("viscosity", measured.viscosity), ("conductivity", measured.conductivity)):
            if not table:
                continue
            coefficient, current = COEFFICIENTS[name]
            # Both files have a `correlation`, so each reference goes with the coefficient that it holds.
            own = [each for each in references if name in each.table or not COEFFICIENTS.keys() & each.table.keys()]
            title = f"{current} autocorrelation{where}"
            yield Chart(title, table, "time", lag, {"correlation": "This run"}).against(own)

            by_axis = {f"{name}_{axis}": f"Along {axis}" for axis in AXES if f"{name}_{axis}" in table}
            curves = {name: "Running integral"} | (by_axis if len(by_axis) > 1 else {})
            value, error = (measured.results.get(each, math.nan) for each in (name, f"{name}_error"))
            level = Level("Reported", value, error) if math.isfinite(value) else None
            title = f"{coefficient}{where} ({units[name]})"
            yield Chart(title, table, "time", lag, curves, has_error_bands=True, level=level).against(own)
