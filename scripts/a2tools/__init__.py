"""Reads a2solve runs, writes their initial fields, and makes previews, reports, scaling studies and sweeps."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from a2tools.initial import write_initial_field
    from a2tools.run import Run

__all__ = ["Run", "write_initial_field"]

MODULES = {"Run": "a2tools.run", "write_initial_field": "a2tools.initial"}


def __getattr__(name: str) -> object:
    # On demand, so that submitting a study needs neither NumPy nor h5py.
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(MODULES[name]), name)
