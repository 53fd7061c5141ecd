"""The charts of history.csv: thermodynamics, the cell, and the forces on groups, walls and the indenter."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from a2tools.report.chart import Chart
from a2tools.report.md.stages import AXES, all_stages, stages_of
from a2tools.report.md.units import units_of
from a2tools.report.references import Reference
from a2tools.run import Column, Run

THERMODYNAMICS = {
    "temperature": ("Temperature", "temperature"),
    "pressure": ("Pressure", "pressure"),
    "potential_energy": ("Potential energy", "energy"),
    "kinetic_energy": ("Kinetic energy", "energy"),
    "total_energy": ("Total energy", "energy"),
    "volume": ("Volume", "volume"),
    "vdw_energy": ("Van der Waals energy", "energy"),
    "coulomb_energy": ("Coulomb energy", "energy"),
    "bond_energy": ("Bond energy", "energy"),
    "angle_energy": ("Angle energy", "energy"),
    "dihedral_energy": ("Dihedral energy", "energy"),
    "improper_energy": ("Improper energy", "energy"),
}
LENGTHS, TILTS = ("lx", "ly", "lz"), ("xy", "xz", "yz")
ROUND_OFF = 1e-9

# The title, the kind of quantity and the curves of a chart.
Subject = tuple[str, str, dict[str, str]]


def force_curves(owner: str) -> dict[str, str]:
    return {f"{owner}_force_{axis}": f"Along {axis}" for axis in AXES}


def wall_curves(run: Run) -> dict[str, str]:
    faces = (re.fullmatch(r"wall_([xyz]_(?:low|high))_force", name) for name in run.history)
    return {face[0]: face[1] for face in faces if face}


def subjects(run: Run) -> Iterator[Subject]:
    yield from ((title, kind, {name: "This run"}) for name, (title, kind) in THERMODYNAMICS.items())
    yield "Energy of walls, indenter and tethers", "energy", {"external_energy": "This run"}
    yield "Lengths of the cell", "length", {name: name for name in LENGTHS}
    yield "Tilts of the cell", "length", {name: name for name in TILTS}
    groups = run.case.get("group", {})
    yield "Temperatures of groups", "temperature", {f"{name}_temperature": name for name in groups}
    yield from ((f"Force on {name}", "force", force_curves(name)) for name in groups)
    yield "Force on walls", "force", wall_curves(run)
    yield "Force on the indenter", "force", force_curves("indenter")


def history_columns(run: Run) -> list[str]:
    """The columns that a reference may have for these charts, against `time`."""
    names = (name for _, _, curves in subjects(run) for name in curves)
    return [name for name in names if name in THERMODYNAMICS or name in run.history]


def acted_on_groups(run: Run) -> set[str]:
    """The groups that some stage freezes, moves, pushes or tethers."""
    actions = (entry for stage in all_stages(run) for entry in stage.actions.items())
    return {name for name, action in actions if any(map(action.get, ("frozen", "velocity", "force", "tether")))}


def finite(column: Column) -> Column:
    return column[np.isfinite(column)]


def keeps_its_sign(column: Column) -> bool:
    return bool(column.size and abs(column.mean()) > column.std())


def telling_columns(run: Run) -> list[str]:
    """The force on a free group tells something only if it has a mean."""
    history = {name: finite(column) for name, column in run.history.items()}
    cell = [name for name in (*LENGTHS, *TILTS) if name in history and history[name].size]
    changing = [name for name in cell if np.ptp(history[name]) > ROUND_OFF * history["lx"].max()]
    others = [name for name in history_columns(run) if name in history and name not in cell and history[name].any()]
    free_groups = run.case.get("group", {}).keys() - acted_on_groups(run)
    noise = [name for group in free_groups for name in force_curves(group) if not keeps_its_sign(history[name])]
    return [*THERMODYNAMICS, *changing, *(name for name in others if name not in noise)]


def md_histories(run: Run, references: list[Reference]) -> Iterator[Chart]:
    units, telling = units_of(run), telling_columns(run)
    dividers = tuple(run.history["time"][stage.rows][0] for stage in stages_of(run)[1:])
    start = None if "stage" in run.case else run.averaging_began
    blank = Chart("", run.history, "time", f"Time ({units['time']})", {}, shaded_from=start, dividers=dividers)
    for title, kind, curves in subjects(run):
        present = {name: label for name, label in curves.items() if name in run.history}
        names_its_curves = "This run" not in curves.values()
        chart = replace(blank, title=f"{title} ({units[kind]})", curves=present, names_its_curves=names_its_curves)
        if (chart := chart.narrowed(telling, references)).curves:
            yield chart
