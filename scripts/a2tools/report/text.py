"""Spells names and quantities for people."""

import math
import re

# XML forbids these, and a file name that is not UTF-8 arrives with surrogates.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# A folder's name may have a few spaces. A relative path is known by its file's suffix; those within a run stay whole.
ABSOLUTE_FOLDERS = re.compile(r"""(?<![^\s"'(])(?:\.\.?|~)?/(?:(?:[^\s/".]+ ){0,2}[^\s/"]+/)+(?=[^\s/"])""")
RELATIVE_FOLDERS = re.compile(r"""(?<![^\s"'(])(?!previous/|slices/)(?:[\w.-]+/)+(?=[\w-]+\.[a-z])""")
FOLDERS_IN_TOML = re.compile(r'(?<== ")/(?:[^"\\]|\\.)*/(?=[^"])')


def without_folders(message: str) -> str:
    """A message with only the last part of each path, since people pass a page on."""
    return RELATIVE_FOLDERS.sub("", ABSOLUTE_FOLDERS.sub("", message))


def case_without_folders(case_as_run: str) -> str:
    """The case as run, with only the last part of each path. The solver writes them all absolute."""
    return FOLDERS_IN_TOML.sub("", case_as_run)


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text)


def duration(seconds: float) -> str:
    for unit, size, least in (("h", 3600, 7200), ("min", 60, 120), ("s", 1, 1), ("ms", 1e-3, 1e-3)):
        if seconds >= least:
            return f"{amount(seconds / size)} {unit}"
    return f"{amount(seconds * 1e6)} µs"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def dollars(value: float) -> str:
    return "under $0.01" if value < 0.005 else f"${value:,.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_error(value: float, error: float, least_error: float) -> str:
    """A value and its error bar, to two digits of the error. One below this share of the value is round-off."""
    if not least_error * abs(value) < error < math.inf:
        return f"{value:.4g}"
    decimals = max(1 - math.floor(math.log10(error)), 0)
    if decimals > 10:
        return f"{value:.3g} ± {error:.2g}"
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"


def labelled(results: dict[str, float], labels: dict[str, str], least_error: float = 1e-9) -> list[tuple[str, str]]:
    def shown(name: str) -> str:
        lacks_bar = results.get("samples", 0) > 0 and f"{name}_error" not in results
        text = with_error(results[name], results.get(f"{name}_error", 0), least_error)
        return text + (" (no error bar)" if lacks_bar else "")

    return [(label, shown(name)) for name, label in labels.items() if name in results]
