"""A case file as a study changes it: grown for weak scaling, and cut short for timing."""

import copy
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from a2tools.solver import ToolError, resolve

AXES = "xyz"


def growth_by_axis(copies: int, axes: str) -> list[int]:
    """Factors for x, y and z whose product is `copies`, spread evenly over `axes`."""
    primes, divisor = [], 2
    while copies > 1:
        if copies % divisor == 0:
            primes.append(divisor)
            copies //= divisor
        else:
            divisor += 1
    growth = dict.fromkeys(AXES, 1)
    for prime in reversed(primes):
        growth[min(axes, key=growth.__getitem__)] *= prime
    return list(growth.values())


def hash_of_file(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def paths_in(given: Any, resolved: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(given, dict) and isinstance(resolved, dict):
        for name, value in given.items():
            yield from paths_in(value, resolved.get(name), f"{key}.{name}" if key else name)
    elif isinstance(given, list) and isinstance(resolved, list):
        for place, entries in enumerate(zip(given, resolved, strict=False)):
            yield from paths_in(*entries, f"{key}[{place}]")
    elif isinstance(resolved, str) and Path(resolved).is_absolute():
        yield key, resolved


def parts_of(key: str) -> list[str | int]:
    """The names and the places in lists that lead to a key such as solid[0].file."""
    return [int(place) if place else name for place, name in re.findall(r"\[(\d+)]|([^.[]+)", key)]


def is_within(key: str, other: str) -> bool:
    """Whether a key is the other, or lies in its table or list."""
    return parts_of(key)[: len(parts_of(other))] == parts_of(other)


def with_values(keys: dict[str, Any], values: dict[str, str]) -> dict[str, Any]:
    """A copy of a case's keys, with other values for some dotted ones."""
    keys = copy.deepcopy(keys)
    for key, value in values.items():
        *sections, name = parts_of(key)
        table: Any = keys
        for section in sections:
            table = table[section]
        table[name] = value
    return keys


def drop_unused_parameters(keys: dict[str, Any]) -> None:
    """Removes the parameters that only removed keys used, since the solver would refuse them."""

    def words_in(value: object) -> set[str]:
        if isinstance(value, dict | list):
            return set().union(*map(words_in, value.values() if isinstance(value, dict) else value))
        return set(re.findall(r"\.?\w+", value)) if isinstance(value, str) else set()

    while unused := keys.get("parameters", {}).keys() - words_in(keys):
        del keys["parameters"][unused.pop()]


@dataclass(frozen=True)
class Case:
    """A case file with some keys changed by --set, as the solver has read it."""

    path: Path
    settings: Sequence[str]
    method: str
    given: dict[str, Any]  # The keys as they were written.
    resolved: dict[str, Any]  # With defaults filled in, expressions evaluated and paths absolute.
    input_files: list[str]
    parameters: dict[str, float]

    @staticmethod
    def read(path: Path, settings: Sequence[str] = ()) -> "Case":
        answer = resolve(path, settings)
        return Case(
            path,
            settings,
            answer["method"],
            answer["given"],
            answer["case"],
            answer["input_files"],
            answer["parameters"],
        )

    @property
    def is_md(self) -> bool:
        return self.method == "md"

    def is_periodic(self, axis: str) -> bool:
        boundary = self.resolved["boundary"]
        return bool((boundary.get(axis) or boundary[f"{axis}_low"]["type"]) == "periodic")

    def is_stretched(self, axis: str) -> bool:
        domain = self.resolved.get("domain", {})
        stretch = domain.get("stretch", 0)
        return axis in domain.get("faces", {}) or (
            axis in stretch if isinstance(stretch, dict) else axis == "z" and stretch > 0
        )

    def shape_that_varies(self, axis: str) -> str | None:
        """The first solid or group that may vary along an axis: a mesh, or an expression that uses that coordinate."""
        for place, solid in enumerate(self.resolved.get("solid", [])):
            if "file" in solid or re.search(rf"\b{axis}\b", str(solid["inside"])):
                return f"solid[{place}] ({solid['name']})"
        for name, group in self.resolved.get("group", {}).items():
            if re.search(rf"\b{axis}\b", str(group.get("where", ""))):
                return f"group.{name}"
        return None

    def axes_along_shapes(self, axes: str, wanted: str | None) -> str:
        """Those of these axes along which no solid or group varies. A longer box would not repeat one that does."""
        obstacles = {axis: shape for axis in axes if (shape := self.shape_that_varies(axis))}
        free = "".join(axis for axis in axes if axis not in obstacles)
        if blocked := [axis for axis in obstacles if not free or axis in (wanted or "")]:
            axis, remedy = blocked[0], f"Give --grow some of {free}" if free else "Make a strong study instead"
            raise ToolError(
                f"a weak study cannot grow along {axis}: {obstacles[axis]} may vary along it, and would not grow "
                f"with the box. {remedy}"
            )
        return free

    def axes_to_grow(self, wanted: str | None) -> str:
        """The axes that a weak study grows along. Growing one with walls or stretching would change the physics."""
        free = "".join(axis for axis in AXES if self.is_periodic(axis) and not self.is_stretched(axis))
        if not free:
            raise ToolError(
                "a weak study needs an even, periodic axis to grow along, and this case has only stretching or walls"
            )
        free = self.axes_along_shapes(free, wanted)
        if wanted is None and self.is_md:
            return free
        if wanted is None:
            # A two-dimensional flow stays so if it can. Ranks divide z, so growing it there gives each the same slab.
            cells = dict(zip(AXES, self.resolved["domain"]["cells"], strict=True))
            in_use = "".join(axis for axis in free if cells[axis] != 1) or free
            return "z" if "z" in in_use else in_use
        if not wanted or not set(wanted) <= set(free):
            raise ToolError(f"--grow must name some of the axes {free}, which are periodic and evenly spaced")
        return "".join(axis for axis in AXES if axis in wanted)

    def grown(self, copies: int, axes: str, more_in_x: int = 1) -> "Case":
        """The case made `copies` times as large along these axes, and `more_in_x` along x, at the same spacing."""
        if self.is_md:
            extents = {"system.replicate": self.resolved["system"].get("replicate", [1, 1, 1])}
        else:
            extents = {f"domain.{key}": self.resolved["domain"][key] for key in ("size", "cells")}
        growth = growth_by_axis(copies, axes)
        growth[0] *= more_in_x
        settings = [
            f"{key}={[extent * factor for extent, factor in zip(along_axes, growth, strict=True)]}"
            for key, along_axes in extents.items()
        ]
        return Case.read(self.path, [*self.settings, *settings])

    def given_paths(self) -> dict[str, str]:
        """The absolute form of each path that was written, by its dotted key."""
        return dict(paths_in(self.given, self.resolved, ""))

    def text(self) -> str:
        """The case as it was written, but such that it can be run from any folder."""
        return tomli_w.dumps(with_values(self.given, self.given_paths()))

    def text_for_timing(self, steps: int) -> str:
        """A case of exactly `steps` that writes as little as it can, and that can be run from any folder."""
        keys = with_values(self.given, self.given_paths())
        time, output, checkpoint = (keys.setdefault(section, {}) for section in ("time", "output", "checkpoint"))
        for key in ("end", "wall_limit"):
            time.pop(key, None)
        time["steps"] = steps
        for key in ("until", "precision"):
            keys.get("statistics", {}).pop(key, None)
        for key in [key for key in output if key.startswith(("snapshot_", "trajectory_", "slice", "per_atom"))]:
            del output[key]
        output["final_data" if self.is_md else "final_snapshot"] = False
        checkpoint.pop("every_steps", None)
        checkpoint["every"] = "10000h"
        drop_unused_parameters(keys)
        return tomli_w.dumps(keys)

    def fingerprint(self) -> str:
        """A hash of the keys as written, and of the input files by their contents, wherever they lie."""
        hashes = {key: hash_of_file(path) for key, path in self.given_paths().items() if path in self.input_files}
        keys = with_values(self.given, hashes)
        return hashlib.sha256(json.dumps(keys, sort_keys=True).encode()).hexdigest()
