"""Whether thermostats hold their temperatures."""

import math
from collections.abc import Iterator
from dataclasses import replace

from a2tools.report.checks import Check, Limit
from a2tools.report.md.stages import AXES, Keys, Stage

THERMOSTAT = Limit(
    "Thermostat",
    "off the target temperature, beyond three standard errors",
    "Equilibrate for longer, or lower time.dt.",
    passes=0.01,
    fails=0.05,
    is_fraction=True,
)
# Langevin friction moves heat steadily only while it is off its target, and Nose-Hoover lags behind a growing load.
LOADED_THERMOSTAT = replace(
    THERMOSTAT,
    advice="It has heat to carry. Lower its damping, or drive the atoms more gently.",
    passes=0.05,
    fails=None,
)


def temperature_name(stage: Stage, thermostat: Keys) -> str | None:
    """The result that a thermostat controls, if there is one. A group's is on the axes of its first thermostat."""
    if group := thermostat.get("group"):
        first = next(each for each in stage.thermostats if each.get("group", group) == group)
        return f"{group}_temperature" if first == thermostat else None
    is_partial = thermostat.get("axes", AXES) != AXES
    return None if is_partial and (stage.drives_a_flow or len(stage.thermostats) > 1) else "temperature"


def carries_heat(stage: Stage) -> bool:
    targets = {(each["temperature"], each["end_temperature"]) for each in stage.thermostats}
    return stage.does_work or len(targets) > 1


def thermostat_checks(
    stage: Stage, results: dict[str, float], steps: tuple[float, float], where: str
) -> Iterator[Check]:
    """Checks each thermostat against the averages over these first and last steps."""
    limit = LOADED_THERMOSTAT if carries_heat(stage) else THERMOSTAT
    for thermostat in stage.thermostats:
        if not (target := stage.mean_target(thermostat, *steps)) > 0:
            continue
        which = (f" of {thermostat['group']}" if "group" in thermostat else "") + where
        if not (name := temperature_name(stage, thermostat)):
            yield THERMOSTAT.skip("no result is the temperature on its axes. Give it a group of its own", which)
            continue
        error = results.get(f"{name}_error", math.nan)
        error = results[f"{name}_std"] if math.isnan(error) else error
        yield limit.judge(max(abs(results[name] - target) - 3 * error, 0) / target, which)
