"""A molecular dynamics run's main results, with their labels and units."""

import math
import re

from a2tools.report.md.stages import AXES, COMPONENTS, Stage, measured_stages, measuring_stages
from a2tools.report.md.units import stress_factor, units_of
from a2tools.report.text import labelled
from a2tools.run import Measured, Run

# The label and the kind of quantity of each result.
Kinds = dict[str, tuple[str, str]]

MD_RESULTS = {
    "surface_tension": ("Surface tension", "surface_tension"),
    "viscosity": ("Viscosity", "viscosity"),
    "shear_viscosity": ("Shear stress over its rate", "viscosity"),
    "conductivity": ("Thermal conductivity", "conductivity"),
    **{f"conductivity_{axis}": (f"Conductivity along {axis}", "conductivity") for axis in AXES},
    "temperature": ("Temperature", "temperature"),
    "pressure": ("Pressure", "pressure"),
    "potential_energy_per_atom": ("Potential energy per atom", "energy"),
    "number_density": ("Number density", "number_density"),
    "mass_density": ("Density", "mass_density"),
    "diffusion": ("Diffusion", "diffusion"),
    "radius_of_gyration_squared": ("Squared radius of gyration", "area"),
    "end_to_end_squared": ("Squared end-to-end distance", "area"),
}
# The round-off of a sum of forces in mixed precision, as a share of the largest such sum.
FORCE_ROUND_OFF = 1e-4


def diffusion_by_type(results: dict[str, float]) -> Kinds:
    names = (re.fullmatch(r"diffusion_(\d+)", name) for name in results)
    return {name[0]: (f"Diffusion of type {name[1]}", "diffusion") for name in names if name}


def group_temperatures(run: Run, results: dict[str, float]) -> Kinds:
    groups = [name for name in run.case.get("group", {}) if results.get(f"{name}_temperature")]
    return {f"{name}_temperature": (f"Temperature of {name}", "temperature") for name in groups}


def resisting_forces(stage: Stage) -> set[str]:
    """The components along which a group or the indenter is moved."""
    velocities = {name: action["velocity"] for name, action in stage.actions.items() if "velocity" in action}
    velocities["indenter"] = stage.indenter_velocity
    return {f"{name}_force_{AXES[n]}" for name, velocity in velocities.items() for n in range(3) if velocity[n]}


def noise_in(results: dict[str, float], name: str) -> float:
    """Three standard errors of an average, or its standard deviation if it has no error bar."""
    error = results.get(f"{name}_error", math.nan)
    return results.get(f"{name}_std", 0) if math.isnan(error) else 3 * error


def forces(run: Run, results: dict[str, float], stage: Stage | None) -> Kinds:
    """The forces on walls, and the components of others that resist a motion or are more than noise."""
    owners = {name: name for name in run.case.get("group", {})} | {"indenter": "the indenter"}
    labels = {
        f"{name}_force_{axis}": f"Force on {owner} along {axis}" for name, owner in owners.items() for axis in AXES
    }
    sizes = {name: abs(results[name]) for name in labels if name in results}
    least = FORCE_ROUND_OFF * max(sizes.values(), default=0)
    resisting = resisting_forces(stage) if stage else set()
    floors = {name: max(least, noise_in(results, name)) for name in sizes}
    acting = [name for name, size in sizes.items() if name in resisting or size > floors[name]]
    walls = {f"wall_{axis}_{end}_force": f"Force on wall {axis}_{end}" for axis in AXES for end in ("low", "high")}
    return {name: (label, "force") for name, label in ({name: labels[name] for name in acting} | walls).items()}


def peak_rows(run: Run, measured: Measured, where: str) -> list[tuple[str, str]]:
    """The peak of a stress-strain curve, with the error bar that its point has there."""
    if "peak_stress" not in measured.results:
        return []
    peak, curve, factor = measured.results["peak_stress"], measured.stress_strain, stress_factor(run)
    stresses = [f"stress_{component}" for component in COMPONENTS] if curve else []
    errors = (error for name in stresses for error in curve[f"{name}_error"][curve[name] == peak])
    results = measured.results | {"peak_stress": factor * peak, "peak_stress_error": factor * next(errors, math.nan)}
    return [
        *labelled(results, {"peak_stress": f"Peak stress{where} ({units_of(run)['stress']})"}),
        (f"Strain at the peak{where}", f"{results['strain_at_peak_stress']:.4g}"),
    ]


def md_results(run: Run) -> list[tuple[str, str]]:
    units, stages, rows = units_of(run), measuring_stages(run), []
    for where, measured in measured_stages(run).items():
        results = measured.results
        kinds = MD_RESULTS | diffusion_by_type(results) | group_temperatures(run, results)
        kinds |= forces(run, results, stages.get(where))
        labels = {name: f"{label}{where} ({units[kind]})" for name, (label, kind) in kinds.items()}
        rows += peak_rows(run, measured, where) + labelled(results, labels)
    return rows
