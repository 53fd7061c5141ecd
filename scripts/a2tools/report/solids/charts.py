"""The line charts of a run with solids: the loads in time, and a pipe's radial profiles."""

from collections.abc import Iterator
from dataclasses import replace

from a2tools.report.chart import Chart
from a2tools.report.domain import is_pipe, rms_speed, scalars, solids
from a2tools.report.references import Reference
from a2tools.report.solids.loads import acting_loads, all_loads, by_falling_force, rows_after_the_start
from a2tools.report.solids.regime import is_turbulent_pipe
from a2tools.run import Run

MOST_CURVES = 6
MEAN_IN_WALL_UNITS = {"Mean velocity in wall units": {"u_plus": "U⁺"}}
FLUCTUATIONS_IN_WALL_UNITS = {
    "Fluctuations in wall units": {
        "u_rms_plus": "u rms (axial)",
        "u_theta_rms_plus": "u_theta rms (azimuthal)",
        "u_r_rms_plus": "u_r rms (radial)",
    },
    "Reynolds shear stress": {"u_u_r_plus": "u u_r⁺"},
}
LEAKS = {"leaked_flow": "Share of the flow through solids", "solid_leak": "Greatest speed in solids, over the rms"}
RADIAL_VELOCITY = {"u": "Axial", "u_theta": "Azimuthal"}


def comparable_columns(run: Run) -> dict[str, list[str]]:
    """The columns that a reference may have for these charts, by their abscissa."""
    columns = {"time": [load.of(name) for name in by_falling_force(run)[:MOST_CURVES] for load in all_loads(run)]}
    if is_pipe(run):
        charts = MEAN_IN_WALL_UNITS | FLUCTUATIONS_IN_WALL_UNITS
        columns |= {"y_plus": [name for curves in charts.values() for name in curves]}
        columns |= {"r": [*RADIAL_VELOCITY, *scalars(run)]}
    return columns


def radial_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    if not run.radial:
        return
    from_the_wall = {name: column[::-1] for name, column in run.radial.items()}
    for title, curves in (MEAN_IN_WALL_UNITS | FLUCTUATIONS_IN_WALL_UNITS).items() if "y_plus" in run.radial else ():
        is_mean = title in MEAN_IN_WALL_UNITS
        chart = Chart(title, from_the_wall, "y_plus", "y⁺", curves, has_log_x=is_mean).against(references)
        if is_mean or chart.references or is_turbulent_pipe(run):
            yield chart
    yield Chart("Mean velocity", run.radial, "r", "r", RADIAL_VELOCITY, scale=rms_speed(run)).against(references)
    for name in scalars(run):
        yield Chart(f"Mean of {name}", run.radial, "r", "r", {name: name}).against(references)


def load_charts(run: Run) -> Iterator[Chart]:
    """A chart for each load, with a curve for each of the most heavily loaded solids; then the leak."""
    if not solids(run) or not (rows := rows_after_the_start(run)).any():
        return
    names = by_falling_force(run)[:MOST_CURVES]
    whose = names[0] if len(names) == 1 else "the solids"
    if len(solids(run)) > MOST_CURVES:
        whose = f"{MOST_CURVES} of {len(solids(run)):,} solids"
    history = {name: column[rows] for name, column in run.history.items()}
    blank = Chart("", history, "time", "Time", {}, shaded_from=run.averaging_began)
    for load in acting_loads(run, names):
        title = f"{load.label} {'from' if load.kind.endswith('flux') else 'on'} {whose}"
        yield replace(blank, title=title, curves={load.of(name): name for name in names})
    for name, title in LEAKS.items():
        if name in history and history[name].any():
            has_log_y = bool(history[name].max() > 100 * history[name][-1])
            yield replace(blank, title=title, curves={name: "This run"}, has_log_y=has_log_y)
