"""A flow's grid and scales, and what follows from its walls: wall units, the regime and the balance of stresses."""

import math
from dataclasses import dataclass

import numpy as np

from a2tools.run import Column, Run, Table

# Far below the three quarters that turbulence carries at Re_tau 180.
LEAST_TURBULENT_SHARE = 0.05


def z_faces(run: Run) -> Column:
    domain = run.case["domain"]
    across = np.linspace(-1, 1, domain["cells"][2] + 1)
    if stretch := domain["stretch"]:
        across = np.tanh(stretch * across) / math.tanh(stretch)
    return np.asarray(domain["size"][2] / 2 * (1 + across), float)


def spacings(run: Run) -> tuple[float, float, Column]:
    size, cells = run.case["domain"]["size"], run.case["domain"]["cells"]
    return size[0] / cells[0], size[1] / cells[1], np.diff(z_faces(run))


def wall_velocities(run: Run) -> list[list[float]]:
    """Of the lower and upper walls. Empty if z is periodic."""
    faces = (run.case["boundary"].get(face) for face in ("z_low", "z_high"))
    return [face["velocity"] for face in faces if isinstance(face, dict) and face["type"] == "wall"]


def is_driven(run: Run) -> bool:
    flow, walls = run.case["flow"], wall_velocities(run)
    return any(flow["body_force"]) or any(map(any, walls)) or (bool(walls) and "bulk_velocity" in flow)


def rms_speed(run: Run) -> float:
    """The largest in the history."""
    return float(np.sqrt(2 * run.history["kinetic_energy"].max())) if run.history else 0.0


def dissipation(run: Run) -> Column:
    """For each row of the history, if nothing drives the flow."""
    return -np.gradient(run.history["kinetic_energy"], run.history["time"])


@dataclass(frozen=True)
class Channel:
    """A flow between viscous walls."""

    run: Run
    viscosity: float
    half_height: float
    low_wall_u: float
    high_wall_u: float

    @staticmethod
    def of(run: Run) -> "Channel | None":
        walls, viscosity = wall_velocities(run), run.case["flow"]["viscosity"]
        if not walls or viscosity == 0:
            return None
        return Channel(run, viscosity, run.case["domain"]["size"][2] / 2, walls[0][0], walls[1][0])

    @property
    def is_symmetric(self) -> bool:
        return self.low_wall_u == self.high_wall_u

    @property
    def re_tau(self) -> float:
        """Of the profiles. Without any, the median of the later half of the history."""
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
        heights = spacings(self.run)[2]
        reynolds, viscous = abs(profiles["uw"]) @ heights, abs(profiles["viscous_stress"]) @ heights
        # Without a mean shear, both are round-off.
        round_off = 1e-12 * (profiles["uu"] + profiles["vv"] + profiles["ww"] + profiles["v"] ** 2) @ heights
        return float(reynolds / (reynolds + viscous)) if reynolds > abs(round_off) else 0.0

    @property
    def began_turbulent(self) -> bool:
        return bool(self.run.case.get("initial", {}).get("preset") == "turbulent-channel")

    @property
    def is_turbulent(self) -> bool:
        share = self.turbulent_share
        return self.began_turbulent if share is None else share >= LEAST_TURBULENT_SHARE

    def friction_over_laminar(self) -> Column:
        """For each row of the history: the wall stress over that of Couette-Poiseuille flow at the same flow rate."""
        history, h = self.run.history, self.half_height
        couette = abs(self.high_wall_u - self.low_wall_u) / (2 * h)
        poiseuille = 3 * abs(history["bulk_velocity"] - (self.high_wall_u + self.low_wall_u) / 2) / h
        return np.asarray(self.viscosity * (history["re_tau"] / h) ** 2 / np.maximum(couette, poiseuille), float)

    def steady_stress(self, z: Column) -> Column:
        """The straight line that the total stress follows in a steady flow."""
        first_centre, u, flow = self.run.profiles["z"][0], self.run.profiles["u"], self.run.case["flow"]
        low = self.viscosity * (u[0] - self.low_wall_u) / first_centre
        high = self.viscosity * (self.high_wall_u - u[-1]) / first_centre
        force = (low - high) / (2 * self.half_height) if "bulk_velocity" in flow else flow["body_force"][0]
        at_centre = 0 if self.is_symmetric else (low + high) / 2
        return np.asarray(at_centre - force * (z - self.half_height), float)

    def from_the_wall(self, profiles: Table) -> Table:
        """The columns in wall units, by distance from the wall. Mirror-image halves are averaged."""
        z_plus = profiles["z_plus"]
        columns = {name: column for name, column in profiles.items() if name.endswith("_plus")}
        if not np.allclose(z_plus, z_plus[::-1], rtol=1e-2):
            return columns

        def folded(name: str, column: Column) -> Column:
            if not self.is_symmetric:
                return column
            if name.endswith("_rms_plus"):
                return np.asarray(np.sqrt((column**2 + column[::-1] ** 2) / 2), float)
            return (column - column[::-1] if name in ("uw_plus", "total_stress_plus") else column + column[::-1]) / 2

        return {name: folded(name, column)[: (len(z_plus) + 1) // 2] for name, column in columns.items()}
