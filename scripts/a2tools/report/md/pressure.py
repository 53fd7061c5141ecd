"""Whether a barostat holds its pressure."""

import math

import numpy as np

from a2tools.report.checks import Check, Limit
from a2tools.report.md.stages import COMPONENTS, Stage
from a2tools.report.md.units import PRESSURE_OF_ENERGY_DENSITY
from a2tools.run import Run, Table

BAROSTAT = Limit(
    "Barostat",
    "off the target pressure, beyond three standard errors, over the largest of it, the kinetic pressure and a load",
    "Equilibrate for longer, or lower barostat.damping.",
    passes=0.02,
    fails=0.1,
    is_fraction=True,
)

BLOCKS_FOR_AN_ERROR = 10
LINKED_COMPONENTS = {"isotropic": ("xx", "yy", "zz"), "semi-isotropic": ("xx", "yy")}


def pressure_targets(stage: Stage) -> dict[str, float]:
    """The barostat's target for each component of the pressure whose strain is free."""
    barostat = stage.barostat
    assert barostat
    given = barostat["pressure"] if isinstance(barostat["pressure"], list) else [barostat["pressure"]] * 3
    deformed = stage.deformation("strain") | stage.deformation("rate")
    components = COMPONENTS if barostat["coupling"] == "flexible" else COMPONENTS[:3]
    return {
        component: target
        for component, target in zip(components, [*given, 0, 0, 0], strict=False)
        if set(component) <= set(barostat["axes"]) and component not in deformed
    }


def pressure_check(run: Run, stage: Stage, sampled: Table, where: str) -> Check:
    """Checks the mean pressure against the barostat's target. The kinetic pressure is the scale of one near zero."""
    assert stage.barostat
    targets = pressure_targets(stage)
    excesses = {component: sampled[f"p{component}"] - target for component, target in targets.items()}
    if linked := [name for name in LINKED_COMPONENTS.get(stage.barostat["coupling"], ()) if name in targets]:
        excesses["linked"] = np.mean([excesses.pop(name) for name in linked], axis=0)
    gaps = []
    for excess in excesses.values():
        blocks = [block.mean() for block in np.array_split(excess, BLOCKS_FOR_AN_ERROR)]
        gaps.append(abs(excess.mean()) - 3 * np.std(blocks, ddof=1) / math.sqrt(len(blocks)))
    energy_density = (sampled["kinetic_energy"] / sampled["volume"]).mean()
    kinetic = 2 / 3 * energy_density * PRESSURE_OF_ENERGY_DENSITY[run.case["md"]["units"]]
    loads = [abs(sampled[f"p{component}"]).mean() for component in stage.loaded_by("rate")]
    return BAROSTAT.judge(max(*gaps, 0) / max(kinetic, *map(abs, targets.values()), *loads), where)
