"""What a run's line charts show, with any references, and how far the run lies from those."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from a2tools.report.channel import Channel
from a2tools.report.chart import Chart
from a2tools.report.domain import (
    dissipation,
    is_driven,
    is_pipe,
    lines_along_z,
    models_walls,
    rms_speed,
    scalar_labels,
    scalars,
    solids,
)
from a2tools.report.md.histories import history_columns, md_histories
from a2tools.report.md.loading import loading_charts, loading_columns
from a2tools.report.md.profiles import layer_charts, profile_columns
from a2tools.report.md.structure import structure_charts
from a2tools.report.md.transport import transport_charts, transport_columns
from a2tools.report.precision import round_off
from a2tools.report.references import Reference
from a2tools.report.solids.charts import comparable_columns, load_charts, radial_charts
from a2tools.run import Run
from a2tools.solver import ToolError

MOST_INSTANTS = 7
WALL_CURVES = {
    "Mean velocity in wall units": {"u_plus": "U⁺"},
    "Fluctuations in wall units": {
        "u_rms_plus": "u rms",
        "v_rms_plus": "v rms (spanwise)",
        "w_rms_plus": "w rms (wall-normal)",
    },
    "Reynolds shear stress": {"uw_plus": "uw⁺"},
}
OUTER_CURVES = {
    "Mean velocity": {"u": "U", "v": "V", "w": "W"},
    "Variances": {"uu": "uu", "vv": "vv", "ww": "ww"},
}
BUDGET_CURVES = {
    "production": "Production",
    "dissipation": "Dissipation",
    "turbulent_transport": "Turbulent transport",
    "pressure_transport": "Pressure transport",
    "viscous_diffusion": "Viscous diffusion",
    "subgrid": "Subgrid",
    "forcing": "Forcing",
    "residual": "Residual",
}
BUDGET_WALL_CURVES = {f"{name}_plus": label for name, label in BUDGET_CURVES.items()}
STRESS_CURVES = {
    "total_stress": "Total",
    "viscous_stress": "Viscous",
    "turbulent": "Turbulent",
    "subgrid_stress": "Subgrid",
    "steady": "If steady",
}
FRICTION_ALONG_X = {"Skin friction along x": {"skin_friction": "This run"}}
CHANNEL_ALONG_X = FRICTION_ALONG_X | {"Friction Reynolds number along x": {"re_tau": "This run"}}
LAYER_ALONG_X = FRICTION_ALONG_X | {
    "Thicknesses": {"thickness_99": "99%", "displacement_thickness": "Displacement", "momentum_thickness": "Momentum"},
    "Shape factor": {"shape_factor": "This run"},
}
FLOW_HISTORY = {
    "re_tau": "Friction Reynolds number",
    "kinetic_energy": "Kinetic energy",
    "dissipation": "Dissipation",
    "injected_power": "Injected power",
    "taylor_reynolds": "Taylor Reynolds number",
    "kmax_eta": "k_max η",
    "driving_pressure_gradient": "Driving pressure gradient, -dP/dx",
    "bulk_velocity": "Bulk velocity",
    "net_inflow": "Net inflow, over the inflow",
    "dt": "Time step",
    "cfl": "CFL number",
    "max_divergence": "Largest divergence",
}


@dataclass(frozen=True)
class Difference:
    reference: Reference
    column: str
    of_peak: float


def outer_curves(run: Run) -> dict[str, dict[str, str]]:
    return OUTER_CURVES | {f"Mean of {name}": {name: name} for name in scalars(run)}


def wall_curves(run: Run) -> dict[str, dict[str, str]]:
    charts = dict(WALL_CURVES)
    for name in scalars(run):
        if f"{name}_plus" in run.profiles:
            charts[f"Mean of {name} in wall units"] = {f"{name}_plus": f"{name}⁺"}
            charts[f"Rms of {name} in wall units"] = {f"{name}_rms_plus": f"{name} rms"}
    return charts


def check_comparable(run: Run, reference: Reference) -> None:
    """Refuses a reference that no chart could show. It goes by the case, since a run under way has no profiles."""
    if run.method == "md":
        offered = {"r": ["g"], "time": ["msd", *history_columns(run), *transport_columns(run)]}
        offered |= profile_columns(run) | loading_columns(run)
    else:
        offered = {
            "z": [name for curves in outer_curves(run).values() for name in curves],
            "time": [*scalar_labels(run), *FLOW_HISTORY],
        }
        if Channel.of(run):
            offered["z_plus"] = [name for curves in wall_curves(run).values() for name in curves]
        if run.case.get("statistics", {}).get("shell_spectrum"):
            offered["wavenumber"] = ["energy"]
        if run.case.get("statistics", {}).get("budget"):
            offered["z"] += BUDGET_CURVES
            offered.get("z_plus", []).extend(BUDGET_WALL_CURVES)
        elif not models_walls(run):
            offered.get("z_plus", []).extend(["production_plus", "dissipation_plus"])
    for x, names in comparable_columns(run).items() if solids(run) else ():
        offered.setdefault(x, []).extend(names)
    if run.streamwise:
        offered["x"] = [name for chart in streamwise_charts(run) for name in chart.curves]
    if "r" in run.rdf:
        offered["r"] = list(run.rdf)[1:]
    if not any(x in reference.table and set(names) & set(reference.table) for x, names in offered.items()):
        choices = "; or ".join(f"{x} with one of {', '.join(names)}" for x, names in offered.items())
        raise ToolError(f"{reference.path} has nothing to compare with this run, which takes {choices}")


def profile_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    profiles, channel = lines_along_z(run), Channel.of(run)
    if not profiles:
        return
    in_wall_units: list[Reference] = []
    shows_wall_units = False
    if channel and "z_plus" in profiles:
        # Another run's profiles come in both units, and are shown in those that suit this run.
        in_wall_units = [
            replace(reference, table=channel.from_the_wall(reference.table))
            for reference in references
            if "z_plus" in reference.table and (channel.is_turbulent or "z" not in reference.table)
        ]
        shows_wall_units = "z_plus" in profiles and (channel.is_turbulent or bool(in_wall_units))
        for title, curves in wall_curves(run).items() if shows_wall_units else ():
            has_log_x = title.startswith("Mean")
            chart = Chart(title, channel.from_the_wall(profiles), "z_plus", "z⁺", curves, has_log_x=has_log_x)
            yield chart.against(in_wall_units)

    shown = {reference.path for reference in in_wall_units}
    in_outer_units = [reference for reference in references if reference.path not in shown]
    scales = {"u": rms_speed(run), "uu": rms_speed(run) ** 2}
    for title, curves in outer_curves(run).items():
        scale = scales.get(next(iter(curves)))
        chart = Chart(title, profiles, "z", "z", curves, scale=scale or 0).against(in_outer_units)
        # A pipe's means over planes say little beside its radial profiles.
        if chart.references or (not run.radial and (scale is None or not shows_wall_units)):
            yield chart

    if channel:
        stresses = profiles | {"turbulent": -profiles["uw"]}
        if channel.is_evenly_forced:
            stresses["steady"] = channel.steady_stress(profiles["z"])
        curves = {name: label for name, label in STRESS_CURVES.items() if name in stresses}
        yield Chart("Balance of shear stress", stresses, "z", "z", curves)


def budget_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    title, channel = "Budget of turbulent kinetic energy", Channel.of(run)
    budget = run.budget
    if channel and not budget and any("dissipation_plus" in reference.table for reference in references):
        budget = channel.production_and_dissipation()
    if channel and "z_plus" in budget:
        folded = [
            replace(reference, table=channel.from_the_wall(reference.table))
            for reference in references
            if "z_plus" in reference.table
        ]
        table = channel.from_the_wall(budget)
        curves = {name: label for name, label in BUDGET_WALL_CURVES.items() if name in table}
        yield Chart(f"{title}, in wall units", table, "z_plus", "z⁺", curves, has_log_x=True).against(folded)
    elif run.budget:
        curves = {name: label for name, label in BUDGET_CURVES.items() if name in run.budget}
        yield Chart(title, run.budget, "z", "z", curves).against(references)


def spectrum_charts(run: Run) -> Iterator[Chart]:
    for axis, spectra in run.spectra.items():
        for z in np.unique(spectra["z"]):
            rows = (spectra["z"] == z) & (spectra["wavenumber"] > 0)
            if rows.any():
                title, table = f"Spectra along {axis} at z = {z:.3g}", {name: spectra[name][rows] for name in spectra}
                curves = OUTER_CURVES["Variances"]
                yield Chart(title, table, "wavenumber", "Wavenumber", curves, has_log_x=True, has_log_y=True)


def shell_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    if table := {name: column[1:] for name, column in run.shell_spectrum.items()}:  # Shell 0 is the mean flow.
        curves = {"energy": "Average", "last_energy": "Last step"} if run.results.get("samples") else {"energy": "E(k)"}
        chart = Chart("Energy spectrum", table, "wavenumber", "Wavenumber", curves, has_log_x=True, has_log_y=True)
        yield chart.against(references)


def profile_history_charts(run: Run) -> Iterator[Chart]:
    """A chart for each mean that is more than round-off, with a curve for each of a few instants."""
    if not (series := run.profile_history):
        return
    rows = np.unique(np.linspace(0, len(series["time"]) - 1, MOST_INSTANTS).round().astype(int))
    curves = {str(row): f"t = {series['time'][row]:.4g}" for row in rows}
    least = dict.fromkeys("uv", round_off(run, double=1e-10, single=1e-6) * rms_speed(run))
    for name in ["u", "v", *scalars(run)]:
        if abs(series[name]).max() > least.get(name, 0):
            means = np.where(series.get("solid", 0) == 1, np.nan, series[name])  # A plane with no fluid holds zeros.
            table = {"z": series["z"]} | {str(row): means[row] for row in rows}
            yield Chart(f"Plane means of {name} in time", table, "z", "z", curves)


def streamwise_charts(run: Run) -> Iterator[Chart]:
    table, is_channel = run.streamwise, {"wall_stress_z_low", "wall_stress_z_high"} <= run.streamwise.keys()
    nusselt = {name: name.replace("_nusselt_", " on ") for name in table if "_nusselt_" in name}
    for title, curves in (CHANNEL_ALONG_X if is_channel else LAYER_ALONG_X).items() if table else ():
        yield Chart(title, table, "x", "x", curves)
    if nusselt:
        yield Chart("Nusselt number along x", table, "x", "x", nusselt)


def probe_charts(run: Run) -> Iterator[Chart]:
    """A chart for each quantity, with a curve for each probe. Columns are named PROBE_QUANTITY."""
    curves: dict[str, dict[str, str]] = {}
    for column in run.probes:
        probe, _, quantity = column.rpartition("_")
        if probe:
            curves.setdefault(quantity, {})[column] = probe
    for quantity, probes in curves.items():
        if any(run.probes[column].any() for column in probes):
            where = "the probes" if len(probes) > 1 else f"the probe {next(iter(probes.values()))}"
            yield Chart(f"{quantity} at {where}", run.probes, "time", "Time", probes)


def md_result_charts(run: Run, references: list[Reference]) -> dict[str, list[Chart]]:
    """The charts of each section of the page."""
    return {
        "loading": list(loading_charts(run, references)),
        "profiles": list(layer_charts(run, references)),
        "transport": list(transport_charts(run, references)),
        "structure": list(structure_charts(run, references)),
    }


def result_charts(run: Run, references: list[Reference]) -> list[Chart]:
    if run.method == "md":
        return [chart for charts in md_result_charts(run, references).values() for chart in charts]
    return [
        *radial_charts(run, references),
        *profile_charts(run, references),
        *(chart.against(references) for chart in streamwise_charts(run)),
        *budget_charts(run, references),
        *spectrum_charts(run),
        *shell_charts(run, references),
    ]


def flow_histories(run: Run) -> Iterator[Chart]:
    history = run.history
    if not is_driven(run) and len(history["time"]) > 1:  # An earlier release's history has only -dE/dt to offer.
        history = {"dissipation": dissipation(run)} | history
    if "driving_pressure_gradient" in history:  # No step has measured it at the start.
        history = history | {
            "driving_pressure_gradient": np.where(history["step"] > 0, history["driving_pressure_gradient"], np.nan)
        }
    start = run.averaging_began
    if "re_tau" in history and is_pipe(run):  # It comes from the force, which means nothing at step 0.
        history = history | {"re_tau": np.where(history["step"] > 0, history["re_tau"], np.nan)}
    yield from load_charts(run)
    for name, title in (scalar_labels(run) | FLOW_HISTORY).items():
        if name in history and (name != "re_tau" or Channel.of(run) or is_pipe(run)):
            scale = rms_speed(run) if name == "bulk_velocity" else 0
            yield Chart(title, history, "time", "Time", {name: "This run"}, scale=scale, shaded_from=start)
    yield from (replace(chart, shaded_from=start) for chart in probe_charts(run))
    yield from profile_history_charts(run)


def history_charts(run: Run, references: list[Reference]) -> list[Chart]:
    if not run.history:
        return []
    if run.method == "md":
        return list(md_histories(run, references))
    return [chart.against(references) for chart in flow_histories(run)]


def differences(chart: Chart) -> Iterator[Difference]:
    """The largest gap at the run's points, where the reference spans them, over the reference's largest magnitude."""
    steps = np.diff(chart.table[chart.x])
    if (steps > 0).any() and (steps < 0).any():  # A curve that loads and unloads has no one value at a point.
        return
    for reference in chart.references:
        for name in chart.shared_curves(reference):
            known = np.isfinite(reference.table[chart.x]) & np.isfinite(reference.table[name])
            x, y = reference.table[chart.x][known], reference.table[name][known]
            if not y.any():
                continue
            order = np.argsort(x)
            gaps = abs(chart.table[name] - np.interp(chart.table[chart.x], x[order], y[order], np.nan, np.nan))
            if np.isfinite(gaps).any():
                yield Difference(reference, name, float(np.nanmax(gaps) / abs(y).max()))
