"""A run's set-up and results, as labelled text."""

import math

from a2tools.report.channel import rms_speed, wall_velocities
from a2tools.report.text import counted, duration
from a2tools.report.units import UNITS
from a2tools.run import Run
from a2tools.solver import ToolError

FLOW_RESULTS = {
    "re_tau": "Friction Reynolds number",
    "centreline_u_plus": "Centreline U⁺",
    "peak_u_rms_plus": "Peak u rms⁺",
    "friction_velocity": "Friction velocity",
    "bulk_velocity": "Bulk velocity",
    "kinetic_energy": "Kinetic energy",
}
MD_RESULTS = {
    "temperature": ("Temperature", "temperature"),
    "pressure": ("Pressure", "pressure"),
    "potential_energy_per_atom": ("Potential energy per atom", "energy"),
    "number_density": ("Number density", "number_density"),
    "diffusion": ("Diffusion", "diffusion"),
}


def with_error(value: float, error: float) -> str:
    """To two digits of the error, unless there is none or it is round-off."""
    if not 1e-9 * abs(value) < error < math.inf:
        return f"{value:.4g}"
    decimals = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"


def result_facts(run: Run) -> list[tuple[str, str]]:
    labels, results = FLOW_RESULTS, dict(run.results)
    if run.method == "md":
        units = UNITS[run.case["md"]["units"]]
        labels = {name: f"{label} ({units[kind]})" for name, (label, kind) in MD_RESULTS.items()}
    elif abs(results.get("bulk_velocity", math.inf)) < 1e-12 * rms_speed(run):
        results["bulk_velocity"] = 0
    return [
        (label, with_error(results[name], results.get(f"{name}_error", 0)))
        for name, label in labels.items()
        if name in results
    ]


def atom_count(run: Run) -> int | None:
    try:
        return int(run.summary.get("size") or len(run.state["id"]))
    except ToolError:
        return None


def setup_phrases(run: Run) -> list[str]:
    if run.method == "md":
        atoms = atom_count(run)
        potential = "embedded-atom" if run.case["pair"]["style"] == "eam" else "Lennard-Jones"
        phrases = [f"Molecular dynamics, {potential}", *([counted(atoms, "atom")] if atoms else [])]
    else:
        kind = "Flow between walls" if wall_velocities(run) else "Periodic flow"
        phrases = [kind, " \N{MULTIPLICATION SIGN} ".join(map(str, run.case["domain"]["cells"])) + " cells"]
    if run.history:
        phrases.append(f"{counted(int(run.history['step'][-1]), 'step')} to time {run.history['time'][-1]:.6g}")
    if summary := run.summary:
        device = f"GPU ({summary['gpu']})" if "gpu" in summary else summary["device"].upper()
        phrases.append(f"{counted(summary['ranks'], 'rank')} on {device}")
        if summary["seconds_per_step"]:
            phrases.append(f"{duration(summary['seconds_per_step'])} a step")
    return phrases
