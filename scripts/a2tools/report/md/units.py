"""The names of the units in each of molecular dynamics' systems."""

# ruff: noqa: RUF001

from a2tools.run import Run

SYSTEMS = ("lj", "metal", "real")
NAMES = {
    "length": ("σ", "Å", "Å"),
    "area": ("σ²", "Å²", "Å²"),
    "volume": ("σ³", "Å³", "Å³"),
    "time": ("τ", "ps", "fs"),
    "velocity": ("σ/τ", "Å/ps", "Å/fs"),
    "energy": ("ε", "eV", "kcal/mol"),
    "force": ("ε/σ", "eV/Å", "kcal/(mol Å)"),
    "temperature": ("ε/k", "K", "K"),
    "pressure": ("ε/σ³", "bar", "atm"),
    "stress": ("ε/σ³", "GPa", "GPa"),
    "number_density": ("1/σ³", "1/Å³", "1/Å³"),
    "mass_density": ("m/σ³", "g/cm³", "g/cm³"),
    "diffusion": ("σ²/τ", "Å²/ps", "Å²/fs"),
    "surface_tension": ("ε/σ²", "mN/m", "mN/m"),
    "viscosity": ("ετ/σ³", "mPa s", "mPa s"),
    "conductivity": ("k/(στ)", "W/(m K)", "W/(m K)"),
}
# An energy per volume, in units of pressure.
PRESSURE_OF_ENERGY_DENSITY = {"lj": 1.0, "metal": 1.6021765e6, "real": 68568.415}
# A unit of pressure, in which the solver writes stresses, in the units that the page shows them in.
STRESS_OF_PRESSURE = {"lj": 1.0, "metal": 1e-4, "real": 1.01325e-4}


def units_of(run: Run) -> dict[str, str]:
    """The unit of each kind of quantity."""
    return {kind: names[SYSTEMS.index(run.case["md"]["units"])] for kind, names in NAMES.items()}


def stress_factor(run: Run) -> float:
    return STRESS_OF_PRESSURE[run.case["md"]["units"]]
