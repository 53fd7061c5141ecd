"""What the page says of each solid, kept short however many there are: its results and its warnings."""

from dataclasses import dataclass

from a2tools.report.domain import solids
from a2tools.report.precision import round_off
from a2tools.report.solids.loads import acting_loads, all_loads, by_falling_force, load_scales
from a2tools.report.text import counted, with_error
from a2tools.run import Run

MOST_ROWS = 20
MOST_WARNINGS = 5
MOST_IN_THE_HEADLINE = 2
LEAST_HEADLINE_SHARE = 0.02
UNITS_OF_LOADS = "Loads are per unit density, and on the whole solid."


@dataclass(frozen=True)
class SolidTable:
    headings: list[str]
    rows: list[list[str]]
    caption: str


def headline_labels(run: Run) -> dict[str, str]:
    """Labels for the main results of one or two solids. Torques count only where a surface moves."""
    tables, labels = solids(run), {}
    if len(tables) > MOST_IN_THE_HEADLINE:
        return {}
    has_motion = any(any(table["velocity"]) for table in tables.values())
    for name, scales in load_scales(run).items():
        for load in all_loads(run):
            value, error = (run.results.get(load.of(name) + suffix, 0) for suffix in ("", "_error"))
            is_large = abs(value) > max(3 * error, LEAST_HEADLINE_SHARE * scales[load.kind])
            if is_large and (load.kind != "torque" or has_motion):
                labels[load.of(name)] = f"{load.label}, {name}"
        labels[f"{name}_strouhal"] = f"Strouhal number, {name}"
    return labels


def solid_table(run: Run) -> SolidTable | None:
    if not (tables := solids(run)):
        return None
    names = list(tables) if len(tables) <= MOST_ROWS else by_falling_force(run)[:MOST_ROWS]
    loads = acting_loads(run, names)
    labels = {load.suffix: load.label for load in loads}
    labels |= {f"{load.suffix}_rms": f"Rms along {load.suffix[-1]}" for load in loads if load.kind == "force"}
    labels |= {"strouhal": "Strouhal number"}
    labels = {suffix: label for suffix, label in labels.items() if any(f"{n}_{suffix}" in run.results for n in names)}
    least_error = round_off(run, double=1e-9, single=1e-6)

    def result(key: str) -> str:
        if key not in run.results:
            return ""
        return with_error(run.results[key], run.results.get(f"{key}_error", 0), least_error)

    def cells(name: str) -> str:
        solid = run.geometry.solids.get(name)
        return " \N{MULTIPLICATION SIGN} ".join(f"{round(count, 1):g}" for count in solid.cells) if solid else ""

    if not run.results:
        notes = ["The loads are written when the run finishes or stops."]
    elif run.results.get("samples"):
        notes = [UNITS_OF_LOADS, "They are averages, with one standard error where the run is long enough to give it."]
    else:
        notes = [UNITS_OF_LOADS, "They are of the last step."]
    if len(names) < len(tables):
        notes.append(f"These are the {len(names)} most heavily loaded of {len(tables):,} solids. summary.json has all.")
    rows = [[name, cells(name), *(result(f"{name}_{suffix}") for suffix in labels)] for name in names]
    return SolidTable(["Solid", "Cells", *labels.values()], rows, " ".join(notes))


def abridged_warnings(run: Run) -> list[str]:
    """The run's warnings, with only the first few of those about single solids."""
    of_solids = [warning for warning in run.warnings if warning.startswith("solid[")]
    if not (left_out := set(of_solids[MOST_WARNINGS:])):
        return run.warnings
    kept = [warning for warning in run.warnings if warning not in left_out]
    return [*kept, f"record.json has {counted(len(left_out), 'more warning')} about single solids."]
