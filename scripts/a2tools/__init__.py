"""Reads a2solve runs, and makes reports and scaling studies."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from a2tools.run import Run

__all__ = ["Run"]


def __getattr__(name: str) -> object:
    # On demand, so that submitting a study needs neither NumPy nor h5py.
    if name != "Run":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from a2tools.run import Run

    return Run
