"""The charts of profile.csv: density, velocity, temperature and stress along an axis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.chart import Chart
from a2tools.report.md.stages import AXES, COMPONENTS, measured_stages
from a2tools.report.md.units import stress_factor, units_of
from a2tools.report.references import Reference
from a2tools.run import Run, Table

# The title and the curves of each chart, by its kind of quantity.
PROFILES = {
    "number_density": ("Number density", {"number_density": "All atoms"}),
    "mass_density": ("Density", {"mass_density": "This run"}),
    "velocity": ("Velocity", {f"velocity_{axis}": f"Along {axis}" for axis in AXES}),
    "temperature": ("Temperature", {"temperature": "This run"}),
    "energy": ("Potential energy per atom", {"potential_energy_per_atom": "This run"}),
    "stress": ("Stress", {f"stress_{component}": component for component in COMPONENTS}),
}
# By chance, 2% of the layers are three standard errors from zero, if the errors come from eight blocks.
LEAST_SHARE_OFF_ZERO = 0.2


def type_curves(profile: Table) -> dict[str, str]:
    numbers = (name.removeprefix("number_density_") for name in profile)
    return {f"number_density_{number}": f"Type {number}" for number in numbers if number.isdigit()}


def profile_columns(run: Run) -> dict[str, list[str]]:
    """The columns that a reference may have for these charts, by their abscissa."""
    names = [*(name for _, curves in PROFILES.values() for name in curves), *type_curves(run.profile)]
    return {run.case["profile"]["axis"]: names} if "profile" in run.case else {}


def is_more_than_noise(profile: Table, name: str) -> bool:
    """Whether enough layers are off zero. One without an error bar is unless it is exactly zero."""
    is_filled = profile["number_density"] > 0
    is_off_zero = abs(profile[name]) > 3 * np.nan_to_num(profile[f"{name}_error"])
    return bool(is_off_zero[is_filled].sum() > LEAST_SHARE_OFF_ZERO * is_filled.sum())


def telling_columns(run: Run, profile: Table) -> list[str]:
    is_reduced, by_type = run.case["md"]["units"] == "lj", type_curves(profile)
    may_vanish = ["temperature", *PROFILES["velocity"][1], *(f"stress_{component}" for component in COMPONENTS[3:])]
    return [
        *(["number_density", *by_type] if is_reduced or by_type else []),
        *([] if is_reduced else ["mass_density"]),
        *(f"stress_{component}" for component in COMPONENTS[:3]),
        *(name for name in may_vanish if is_more_than_noise(profile, name)),
    ]


def layer_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    units = units_of(run)
    for where, measured in measured_stages(run).items():
        if not (profile := measured.profile):
            continue
        axis, telling = next(iter(profile)), telling_columns(run, profile)
        blank = Chart("", profile, axis, f"{axis} ({units['length']})", {}, has_error_bands=True)
        for kind, (title, curves) in PROFILES.items():
            chart = replace(
                blank,
                title=f"{title} along {axis}{where} ({units[kind]})",
                curves=curves | (type_curves(profile) if kind == "number_density" else {}),
                y_factor=stress_factor(run) if kind == "stress" else 1,
                names_its_curves=kind in ("velocity", "stress"),
            ).narrowed(telling, references)
            if chart.curves:
                yield chart
