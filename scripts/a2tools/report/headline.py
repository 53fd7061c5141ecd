"""The top of the page: a run's set-up and main results, as labelled text."""

import math

from a2tools.report.channel import Channel
from a2tools.report.domain import is_forced, is_pipe, kind_of_flow, rms_speed, scalar_labels
from a2tools.report.md.results import md_results
from a2tools.report.precision import describe_precision, round_off
from a2tools.report.solids.table import headline_labels
from a2tools.report.text import counted, duration, labelled
from a2tools.run import Run
from a2tools.solver import ToolError

CHANNEL_RESULTS = {
    "re_tau": "Friction Reynolds number",
    "centreline_u_plus": "Centreline U⁺",
    "peak_u_rms_plus": "Peak u rms⁺",
    "peak_production_plus": "Peak production⁺",
    "peak_dissipation_plus": "Peak dissipation⁺",
    "friction_velocity": "Friction velocity",
}
FLOW_RESULTS = {
    "skin_friction": "Skin friction",
    "friction_factor_re": "Darcy's f Re",
    "bulk_velocity": "Bulk velocity",
    "kinetic_energy": "Kinetic energy",
}
ISOTROPIC_RESULTS = {
    "dissipation": "Dissipation",
    "injected_power": "Injected power",
    "taylor_reynolds": "Taylor Reynolds number",
    "kmax_eta": "k_max η",
}
PAIR_STYLES = {
    "lj": "Lennard-Jones",
    "eam": "embedded-atom",
    "sw": "Stillinger-Weber",
    "formula": "pairs from a formula",
    "table": "pairs from a table",
}


def flow_labels(run: Run) -> dict[str, str]:
    in_wall_units = CHANNEL_RESULTS if Channel.of(run) or is_pipe(run) else {}
    labels = in_wall_units | headline_labels(run) | scalar_labels(run) | FLOW_RESULTS
    if not is_forced(run):  # It is a ratio to the flow rate, of which there is none.
        del labels["skin_friction"], labels["friction_factor_re"]
    return labels | (ISOTROPIC_RESULTS if "forcing" in run.case or "spectrum" in run.case.get("initial", {}) else {})


def main_results(run: Run) -> list[tuple[str, str]]:
    if run.method == "md":
        return md_results(run)
    results = dict(run.results)
    if abs(results.get("bulk_velocity", math.inf)) < round_off(run, double=1e-12, single=1e-6) * rms_speed(run):
        results["bulk_velocity"] = 0
    return labelled(results, flow_labels(run), round_off(run, double=1e-9, single=1e-6))


def atom_count(run: Run) -> int | None:
    try:
        return int(run.summary.get("size") or len(run.state["id"]))
    except ToolError:
        return None


def interactions(run: Run) -> str:
    style = run.case["pair"]["style"]
    parts = [PAIR_STYLES.get(style, style.capitalize())]
    if "bond" in run.case:
        parts.append("bonds")
    if "coulomb_energy" in run.history:
        parts.append("Ewald electrostatics")
    return ", ".join(parts)


def setup_phrases(run: Run) -> list[str]:
    if run.method == "md":
        atoms = atom_count(run)
        phrases = [f"Molecular dynamics, {interactions(run)}", *([counted(atoms, "atom")] if atoms else [])]
    else:
        phrases = [
            kind_of_flow(run),
            " \N{MULTIPLICATION SIGN} ".join(map(str, run.case["domain"]["cells"])) + " cells",
            describe_precision(run),
        ]
    if run.history:
        phrases.append(f"{counted(int(run.history['step'][-1]), 'step')} to time {run.history['time'][-1]:.6g}")
    if summary := run.summary:
        device = f"GPU ({summary['gpu']})" if "gpu" in summary else summary["device"].upper()
        phrases.append(f"{counted(summary['ranks'], 'rank')} on {device}")
        if summary["seconds_per_step"]:
            phrases.append(f"{duration(summary['seconds_per_step'])} a step")
    return phrases
