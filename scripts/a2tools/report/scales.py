"""The lengths over which a flow varies, from the mean square gradients in its profiles."""

import math
from dataclasses import dataclass

import numpy as np

from a2tools.report.domain import boundaries, is_at_rest, is_forced, models_walls, widths
from a2tools.report.precision import round_off
from a2tools.run import Column, Run

KOLMOGOROV_CONSTANT = 1.5
# In wall turbulence on a sound grid, the gradients along the flow have several times this share of the dissipation.
LEAST_SHARE_OF_AN_AXIS = 0.005


@dataclass(frozen=True)
class Scales:
    run: Run

    @staticmethod
    def of(run: Run) -> "Scales | None":
        """A run's scales; None if it has no gradients: while under way, beside solids, or from an early release."""
        return Scales(run) if "dissipation" in run.results and "gradient_x_squared" in run.profiles else None

    def mean(self, over_planes: Column) -> float:
        return float(np.average(over_planes, weights=widths(self.run)["z"]))

    def gradients(self, prefix: str = "") -> dict[str, Column]:
        return {axis: self.run.profiles[f"{prefix}gradient_{axis}_squared"] for axis in "xyz"}

    def spacing(self, axis: str) -> Column:
        """The cells' width along an axis, in each z plane. Along x and y it is the mean, as the gradients are."""
        cells = widths(self.run)[axis]
        return cells if axis == "z" else cells.mean(keepdims=True)

    def roughness(self, prefix: str, means: list[Column], variances: list[Column]) -> float:
        """The spacing over the Taylor microscale, on the worst axis. For a wave, the wavenumber times the spacing."""
        mean_square = self.mean(sum(variances, np.zeros(1)) + np.square(means).sum(axis=0))
        least = round_off(self.run, double=1e-12, single=1e-8) * mean_square
        variance = max(mean_square - sum(self.mean(mean) ** 2 for mean in means), least)
        steps = max(self.mean(square * self.spacing(axis) ** 2) for axis, square in self.gradients(prefix).items())
        return math.sqrt(steps / variance) if variance > 0 else 0

    @property
    def velocity_roughness(self) -> float:
        profiles = self.run.profiles
        return self.roughness("", [profiles[name] for name in "uvw"], [profiles[2 * name] for name in "uvw"])

    def roughness_of(self, scalar: str) -> float:
        return self.roughness(f"{scalar}_", [self.run.profiles[scalar]], [self.run.profiles[f"{scalar}_variance"]])

    @property
    def spacing_over_kolmogorov(self) -> float:
        """The spacing in Kolmogorov lengths, in the worst plane and on the worst axis.

        An axis counts for no more dissipation than isotropic turbulence would have with its gradients, so that cells
        may be long where the flow varies slowly.
        """
        gradients, viscosity = self.gradients(), self.run.case["flow"]["viscosity"]
        total = np.sum(list(gradients.values()), axis=0)
        return max(
            float((self.spacing(axis) * (np.minimum(3 * square, total) / viscosity**2) ** 0.25).max())
            for axis, square in gradients.items()
        )

    @property
    def subgrid_energy_share(self) -> float:
        """Kolmogorov's spectrum beyond the grid's cutoff, at the subgrid dissipation, against the resolved energy."""
        profiles = self.run.profiles
        axes = [axis for axis, cells in widths(self.run).items() if len(cells) > 1]
        filter_width = math.prod(self.spacing(axis) for axis in axes) ** (1 / max(len(axes), 1))
        subgrid = 1.5 * KOLMOGOROV_CONSTANT * (abs(profiles["subgrid_dissipation"]) * filter_width / math.pi) ** (2 / 3)
        resolved = (profiles["uu"] + profiles["vv"] + profiles["ww"]) / 2
        negligible = 1e-6 * self.run.results["kinetic_energy"]
        return self.mean(subgrid) / (self.mean(subgrid + resolved) + negligible or 1) if not self.is_at_rest else 0

    @property
    def is_at_rest(self) -> bool:
        return is_at_rest(self.run)

    @property
    def stream(self) -> str | None:
        """The axis along which a flow is pushed past walls: of those that are periodic or open, the fastest."""
        walls, closed = boundaries(self.run, "wall"), boundaries(self.run, "wall", "free-slip")
        if not walls or not is_forced(self.run):
            return None
        speeds = {}
        for component, axis in enumerate("xyz"):
            if not any(face[0] == axis for face in closed):
                along = [wall["velocity"][component] for wall in walls.values()]
                bulk = self.mean(self.run.profiles["uvw"[component]])
                speeds[axis] = max(abs(bulk - (0 if isinstance(speed, str) else speed)) for speed in along)
        return max(speeds, key=speeds.__getitem__, default=None)

    @property
    def turbulent_stream(self) -> str | None:
        """The streamwise axis, if the flow varies along all three axes as turbulence does."""
        if models_walls(self.run):
            return self.stream
        squares = [self.mean(square) for square in self.gradients().values()]
        return self.stream if min(squares) > LEAST_SHARE_OF_AN_AXIS * sum(squares) else None

    @property
    def is_rectilinear(self) -> bool:
        """Whether advection does nothing: in a laminar channel or duct, or at rest."""
        profiles = self.run.profiles
        across = sum(
            self.mean(profiles[2 * name]) for name, axis in zip("uvw", "xyz", strict=True) if axis != self.stream
        )
        return self.is_at_rest or across <= 1e-8 * self.run.results["kinetic_energy"]
