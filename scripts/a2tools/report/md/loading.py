"""The charts of a load against what causes it: stress against strain, and an indenter's force against its depth."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.chart import Chart
from a2tools.report.md.stages import AXES, COMPONENTS, all_stages, measured_stages, measuring_stages, stages_of
from a2tools.report.md.units import stress_factor, units_of
from a2tools.report.references import Reference
from a2tools.run import Run, Table

STRESSES = {f"stress_{component}": f"Stress {component}" for component in COMPONENTS}


def loaded_components(run: Run) -> list[str]:
    loaded = {name for stage in all_stages(run) for kind in ("rate", "strain") for name in stage.loaded_by(kind)}
    return [component for component in COMPONENTS if component in loaded]


def loading_columns(run: Run) -> dict[str, list[str]]:
    """The columns that a reference may have for these charts, by their abscissa."""
    columns = {f"strain_{component}": list(STRESSES) for component in loaded_components(run)}
    return columns | ({"depth": ["load"]} if any(any(stage.indenter_velocity) for stage in all_stages(run)) else {})


def dynamic_curve(run: Run, component: str) -> Table:
    """stress_strain.csv, joined over the stages that strain this component at a rate."""
    stages = measuring_stages(run)
    tables = [
        measured.stress_strain
        for where, measured in measured_stages(run).items()
        if measured.stress_strain and where in stages and component in stages[where].loaded_by("rate")
    ]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]} if tables else {}


def quasi_static_curve(run: Run, component: str) -> Table:
    """The minima that follow a strain of this component, and those from which such a strain starts."""
    if not run.minima:
        return {}
    stages, numbers = all_stages(run), run.minima["stage"]
    strained = [stage.number for stage in stages if component in stage.loaded_by("strain")]
    stepless = [stage.number for stage in stages if stage.end == stage.begin]
    rows = np.isin(numbers, strained) | (np.isin(numbers + 1, strained) & np.isin(numbers, stepless))
    # Strains count from the cell that the first deforming stage finds. Earlier ones are of another origin.
    first = next(stage.number for stage in stages if "deform" in stage.keys)
    strain = f"strain_{component}"
    minima = run.minima | {strain: np.where(numbers < first, 0, run.minima[strain])}
    return {name: column[rows] for name, column in minima.items()} if rows.sum() > 1 else {}


def stress_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    unit = units_of(run)["stress"]
    for component in loaded_components(run):
        blank = Chart("", {}, f"strain_{component}", f"Strain {component}", STRESSES, y_factor=stress_factor(run))
        title = f"{component} against strain ({unit})"
        charts = [
            replace(blank, title=f"Stress {title}", table=dynamic_curve(run, component), has_error_bands=True),
            replace(
                blank, title=f"Quasi-static stress {title}", table=quasi_static_curve(run, component), marks_points=True
            ),
        ]
        yield from (chart.narrowed([f"stress_{component}"], references) for chart in charts if chart.table)


def indentation_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    """Depth and load are along the indenter's first motion. Stages that move it sideways are left out."""
    stages = stages_of(run)
    if not (first := next((stage for stage in stages if any(stage.indenter_velocity)), None)):
        return
    direction = np.array(first.indenter_velocity) / np.linalg.norm(first.indenter_velocity)
    in_line = [
        stage.rows
        for stage in stages[stages.index(first) :]
        if np.linalg.norm(np.cross(stage.indenter_velocity, direction))
        <= 1e-6 * np.linalg.norm(stage.indenter_velocity)
    ]
    rows = np.any(in_line, axis=0)
    centre, force = (
        np.column_stack([run.history[f"indenter_{name}_{axis}"][rows] for axis in AXES]) for name in ("centre", "force")
    )
    table = {"depth": (centre - run.case["indenter"]["centre"]) @ direction, "load": -force @ direction}
    units = units_of(run)
    title, depth = f"Load on the indenter ({units['force']})", f"Depth from its starting point ({units['length']})"
    yield Chart(title, table, "depth", depth, {"load": "This run"}).against(references)


def loading_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    yield from stress_charts(run, references)
    yield from indentation_charts(run, references)
