"""The names of molecular dynamics' units."""

KINDS = ("length", "time", "energy", "temperature", "pressure", "volume", "number_density", "diffusion")
NAMES = {
    "lj": ("σ", "τ", "ε", "ε/k", "ε/σ³", "σ³", "1/σ³", "σ²/τ"),  # noqa: RUF001
    "metal": ("Å", "ps", "eV", "K", "bar", "Å³", "1/Å³", "Å²/ps"),
    "real": ("Å", "fs", "kcal/mol", "K", "atm", "Å³", "1/Å³", "Å²/fs"),
}
UNITS = {system: dict(zip(KINDS, names, strict=True)) for system, names in NAMES.items()}
