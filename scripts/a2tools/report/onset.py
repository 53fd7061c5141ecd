"""Whether a buoyant layer that is at rest ought to be convecting."""

import math
from collections.abc import Iterator
from dataclasses import replace

from a2tools.report.checks import Check, Limit
from a2tools.report.domain import boundaries, condition_on, has_altered_regime, has_come_to_rest, is_buoyant, scalars
from a2tools.run import Run

ONSET = Limit(
    "Onset of convection",
    "is the Rayleigh number, and the fluid is still at rest",
    "Unless the box is too narrow to convect, nothing has disturbed this unstable state. Give the scalar some noise.",
    passes=math.inf,  # Until the solver's critical number for the plates replaces it.
)


def conducted_difference(conditions: list[tuple[str, str]], height: float, diffusivity: float) -> float:
    """A scalar on the low plate less that on the high one, by conduction. Raises `ValueError` for an expression."""
    low, high = (float(expression) for _, expression in conditions)
    upward_fluxes = [flux for flux, (kind, _) in zip((low, -high), conditions, strict=True) if kind == "flux"]
    return sum(upward_fluxes) / len(upward_fluxes) * height / diffusivity if upward_fluxes else low - high


def onset_checks(run: Run) -> Iterator[Check]:
    if not is_buoyant(run) or not has_come_to_rest(run) or not (viscosity := run.case["flow"]["viscosity"]):
        return
    plates = boundaries(run, "wall", "free-slip")
    rayleigh, heated_from_below = 0.0, []
    for name, scalar in scalars(run).items():
        for axis, buoyancy, height in zip("xyz", scalar["buoyancy"], run.case["domain"]["size"], strict=True):
            faces = (f"{axis}_low", f"{axis}_high")
            if not buoyancy or not scalar["diffusivity"] or not plates.keys() >= set(faces):
                continue
            conditions = [condition_on(run, name, face) for face in faces]
            try:
                difference = conducted_difference(conditions, height, scalar["diffusivity"])
                has_source = float(scalar["source"]) != 0
            except ValueError:
                yield ONSET.skip(f"the source of {name}, or what its faces give it, is not a plain number")
                return
            if has_source and any(kind == "value" for kind, _ in conditions):
                yield ONSET.skip(f"{name} has a source, which moves the onset")
                return
            rayleigh += buoyancy * difference * height**3 / (viscosity * scalar["diffusivity"])
            if buoyancy * difference > 0:
                heated_from_below.append((name, axis))
    if rayleigh <= 0:
        return
    if has_altered_regime(run):
        yield ONSET.skip("solids move the onset" if "solid" in run.case else "a term such as rotation moves the onset")
        return
    if not run.derived:
        yield ONSET.skip("the run has not recorded its critical Rayleigh number, and no a2solve could work it out")
        return
    critical = min(run.derived[f"{name}_critical_rayleigh"]["xyz".index(axis)] for name, axis in heated_from_below)
    yield replace(ONSET, passes=critical).judge(rayleigh)
