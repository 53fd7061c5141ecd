"""What follows from a channel's two walls: wall units, the regime and the balance of stresses."""

import math
from dataclasses import dataclass

import numpy as np

from a2tools.report.domain import (
    boundaries,
    has_altered_regime,
    is_buoyant,
    is_driven,
    is_forced,
    is_layered,
    is_unsteady,
    models_walls,
    scalars,
    widths,
)
from a2tools.report.precision import round_off
from a2tools.run import Column, Run, Table

# Far below the three quarters that turbulence carries at Re_tau 180.
LEAST_TURBULENT_SHARE = 0.05


@dataclass(frozen=True)
class Channel:
    """A flow along x between two viscous walls, and periodic along both.

    Convection with no mean flow is none, nor is a flow with solids or rotation, whose stress may be curved.
    """

    run: Run
    viscosity: float
    half_height: float
    low_wall_u: float
    high_wall_u: float

    @staticmethod
    def of(run: Run) -> "Channel | None":
        walls = [face["velocity"] for _, face in sorted(boundaries(run, "wall").items(), reverse=True)]  # Low, high.
        viscosity = run.case["flow"]["viscosity"]
        if not is_layered(run) or len(walls) < 2 or viscosity == 0 or (is_driven(run) and not is_forced(run, "x")):
            return None
        # Walls may oscillate across a channel, but only a steady drive along it gives the classical profiles.
        given = [part for velocity in walls for part in (velocity[:1] if is_unsteady(run) else velocity)]
        if has_altered_regime(run) or any(isinstance(part, str) for part in given):
            return None
        if is_unsteady(run) and isinstance(run.case["flow"]["body_force"][0], str):
            return None
        return Channel(run, viscosity, run.case["domain"]["size"][2] / 2, walls[0][0], walls[1][0])

    @property
    def is_symmetric(self) -> bool:
        return self.low_wall_u == self.high_wall_u

    @property
    def is_evenly_forced(self) -> bool:
        return not isinstance(self.run.case["flow"]["body_force"][0], str) and not is_buoyant(self.run, "x")

    @property
    def re_tau(self) -> float:
        """The friction Reynolds number of the profiles; without any, the median of the later half of the history."""
        if "re_tau" in self.run.results:
            return self.run.results["re_tau"]
        series = self.run.history.get("re_tau", np.zeros(1))
        return float(np.median(series[len(series) // 2 :]))

    @property
    def viscous_length(self) -> float:
        return self.half_height / self.re_tau if self.re_tau > 0 else math.inf

    @property
    def turbulent_share(self) -> float | None:
        """The part of the shear stress, summed over the height, that fluctuations carry."""
        if not (profiles := self.run.profiles):
            return None
        heights = widths(self.run)["z"]
        reynolds, viscous = abs(profiles["uw"]) @ heights, abs(profiles["viscous_stress"]) @ heights
        # Without a mean shear, both are round-off.
        energy = (profiles["uu"] + profiles["vv"] + profiles["ww"] + profiles["v"] ** 2) @ heights
        least = round_off(self.run, double=1e-12, single=1e-6) * abs(energy)
        return float(reynolds / (reynolds + viscous)) if reynolds > least else 0.0

    @property
    def began_turbulent(self) -> bool:
        return bool(self.run.case.get("initial", {}).get("preset") == "turbulent-channel")

    @property
    def is_turbulent(self) -> bool:
        share = self.turbulent_share
        return self.began_turbulent if share is None else share >= LEAST_TURBULENT_SHARE

    def friction_over_laminar(self) -> Column:
        """The wall stress over that of Couette-Poiseuille flow at the same flow rate, for each row of the history."""
        history, h = self.run.history, self.half_height
        couette = abs(self.high_wall_u - self.low_wall_u) / (2 * h)
        poiseuille = 3 * abs(history["bulk_velocity"] - (self.high_wall_u + self.low_wall_u) / 2) / h
        return np.asarray(self.viscosity * (history["re_tau"] / h) ** 2 / np.maximum(couette, poiseuille), float)

    def steady_stress(self, z: Column) -> Column:
        """The straight line that the total stress follows in a steady, evenly forced flow."""
        centres, u, flow = self.run.profiles["z"], self.run.profiles["u"], self.run.case["flow"]
        low = self.viscosity * (u[0] - self.low_wall_u) / centres[0]
        high = self.viscosity * (self.high_wall_u - u[-1]) / (2 * self.half_height - centres[-1])
        if models_walls(self.run):  # The profile is too coarse to show the stress, so only its sign is used.
            low, high = (math.copysign((self.viscosity / self.viscous_length) ** 2, side) for side in (low, high))
        force = (low - high) / (2 * self.half_height) if "bulk_velocity" in flow else flow["body_force"][0]
        at_centre = 0 if self.is_symmetric else (low + high) / 2
        return np.asarray(at_centre - force * (z - self.half_height), float)

    def production_and_dissipation(self) -> Table:
        """The two terms of the energy budget that the profiles hold too, in wall units. Empty if they do not."""
        profiles = self.run.profiles
        if "z_plus" not in profiles or "viscous_dissipation" not in profiles or models_walls(self.run):
            return {}
        low, high = (boundaries(self.run, "wall")[face]["velocity"] for face in ("z_low", "z_high"))
        if any(isinstance(part, str) for part in low + high):
            return {}
        gaps = np.diff(np.r_[0, profiles["z"], 2 * self.half_height])
        production, dissipation = np.zeros_like(profiles["z"]), profiles["viscous_dissipation"].copy()
        for axis, name in enumerate("uv"):
            shear = np.diff(np.r_[low[axis], profiles[name], high[axis]]) / gaps
            production -= profiles[f"{name}w"] * (shear[:-1] + shear[1:]) / 2
            dissipation -= self.viscosity * (shear[:-1] ** 2 + shear[1:] ** 2) / 2  # That of the mean flow.
        unit = self.viscosity**3 / self.viscous_length**4
        return {
            "z_plus": profiles["z_plus"],
            "production_plus": production / unit,
            "dissipation_plus": dissipation / unit,
        }

    def from_the_wall(self, profiles: Table) -> Table:
        """The columns in wall units, by distance from the wall. Mirror-image halves are averaged."""
        z_plus = profiles["z_plus"]
        columns = {name: column for name, column in profiles.items() if name.endswith("_plus")}
        if not np.allclose(z_plus, z_plus[::-1], rtol=1e-2):
            return columns

        def folded(name: str, column: Column) -> Column:
            if not self.is_symmetric or name.partition("_")[0] in scalars(self.run):  # The walls may heat unequally.
                return column
            if name.endswith("_rms_plus"):
                return np.asarray(np.sqrt((column**2 + column[::-1] ** 2) / 2), float)
            return (column - column[::-1] if name in ("uw_plus", "total_stress_plus") else column + column[::-1]) / 2

        return {name: folded(name, column)[: (len(z_plus) + 1) // 2] for name, column in columns.items()}
