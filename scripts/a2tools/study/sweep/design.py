"""What a sweep consists of: the values of its keys, and a case for each combination of them."""

import hashlib
import itertools
import json
import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from a2tools.solver import ToolError
from a2tools.study.case import Case, hash_of_file, is_within, parts_of
from a2tools.study.design import Layout, Point, predict_point

MOST_RUNS = 1000


def toml_value(text: str) -> Any:
    """The one value that a text spells. Raises `ValueError`."""
    (value,) = tomllib.loads(f"value = {text}").values()
    return value


def number_or_text(word: str) -> Any:
    try:
        return toml_value(word)
    except ValueError:
        return word


def as_toml(value: object) -> str:
    """A value on one line. A number has its shortest spelling, so that 1e6 and 1000000 are one value."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(item)}" for key, item in sorted(value.items())) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) > 2**53 and isinstance(value, int):
            return str(value)
        text = f"{value:g}" if float(f"{value:g}") == value else repr(value).removesuffix(".0")
        return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)
    return json.dumps(value if isinstance(value, bool) else str(value), ensure_ascii=False)


def label_of(value: object) -> str:
    """A value as people read it, without what a terminal or a picture could not show."""
    return printable(value if isinstance(value, str) else as_toml(value))


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def split_outside_parentheses(text: str) -> list[str]:
    words: list[str] = []
    for piece in text.split(","):
        if words and words[-1].count("(") > words[-1].count(")"):
            words[-1] += f",{piece}"
        else:
            words.append(piece)
    return words


def parse_sweep(argument: str) -> tuple[str, list[Any]]:
    """KEY=V1,V2 with TOML values. An expression, or other text without quotes or brackets, needs no quotes."""
    key, _, text = (part.strip() for part in argument.partition("="))
    usage = f"--sweep {printable(argument)}: expected KEY=VALUE,VALUE... such as parameters.Ra=1e6,1e7"
    if not re.fullmatch(r"[A-Za-z]\w*((\[\d{1,5}])?\.\w+)*", key, re.ASCII):
        raise ToolError(f"{usage}. To sweep an entry of a list, give it a parameter")
    try:
        values = toml_value(f"[{text}]")
    except ValueError as error:
        words = [word.strip() for word in split_outside_parentheses(text)]
        if re.search(r"""[]["'{}]""", text) or not all(words):
            raise ToolError(f"{usage}, with TOML values") from error
        values = [number_or_text(word) for word in words]
    if not values:
        raise ToolError(usage)
    spellings = [as_toml(value) for value in values]
    if len(set(spellings)) < len(values):
        raise ToolError(f"--sweep {key} has the value {printable(max(spellings, key=spellings.count))} twice")
    return key, values


def folder_name(values: dict[str, Any]) -> str:
    """Such as Pr=7_Ra=1e6. Where that cannot spell the values, a hash tells them apart."""
    parts = {
        ".".join(map(str, parts_of(key))).removeprefix("parameters."): label_of(value)
        for key, value in sorted(values.items())
    }
    name = "_".join(f"{key}={label}" for key, label in parts.items())
    if len(name) <= 100 and all(re.fullmatch("[A-Za-z0-9.-]+", label) for label in parts.values()):
        return name
    digest = hashlib.sha256(as_toml(values).encode(errors="replace")).hexdigest()
    return f"{re.sub('[^A-Za-z0-9._=-]+', '-', name)[:90].rstrip('-')}-{digest[:8]}"


@dataclass(frozen=True)
class SweepPoint(Point):
    values: dict[str, Any]  # By key, in the order of the --sweep flags.

    @property
    def name(self) -> str:
        return folder_name(self.values)

    def number(self, key: str) -> float | None:
        """A key's value as the solver has evaluated it, if that is one number."""
        value: Any = {"parameters": self.case.parameters, **self.case.resolved}
        for part in parts_of(key):
            entries: Any = dict(enumerate(value)) if isinstance(value, list) else value
            value = entries.get(part) if isinstance(entries, dict) else None
        numbers = (each for each in (value, self.values[key]) if type(each) in (int, float))
        return next(numbers, None)


@dataclass(frozen=True)
class Sweep:
    points: Sequence[SweepPoint]
    device: str
    is_local: bool
    spot: bool

    @property
    def is_timed(self) -> bool:
        return False

    @property
    def is_priced(self) -> bool:
        return self.device == "gpu" and not self.is_local

    @property
    def keys(self) -> list[str]:
        return list(self.points[0].values)

    @property
    def title(self) -> str:
        return f"Sweep of {printable(self.points[0].case.path.stem)} over {', '.join(self.keys)}"

    def identity(self) -> dict[str, object]:
        """What the runs in a folder must share. The solver judges any change of a run's keys, as it resumes that."""
        case = self.points[0].case
        inputs = {
            key: hash_of_file(path)
            for key, path in case.given_paths().items()
            if path in case.input_files and not any(is_within(key, swept) for swept in self.keys)
        }
        return {"kind": "sweep", "keys": sorted(self.keys), "input files": inputs}


def make_points(
    case: Path, settings: Sequence[str], sweeps: Sequence[str], layout: Layout, plan_flags: Sequence[str]
) -> list[SweepPoint]:
    """A point for each combination of values. If the solver refuses any, the sweep is refused."""
    keys, lists = zip(*map(parse_sweep, sweeps), strict=True)
    for place, key in enumerate(keys):
        if any(is_within(key, other) for other in (*keys[:place], *keys[place + 1 :])):
            raise ToolError(f"{key} is swept twice. Give all its values in one --sweep")
        if any(setting.partition("=")[0].strip() == key for setting in settings):
            raise ToolError(f"{key} is both set and swept. Give one or the other")
    if (count := math.prod(map(len, lists))) > MOST_RUNS:
        raise ToolError(f"that is {count} runs, and a sweep may have {MOST_RUNS}")
    points = []
    for combination in itertools.product(*lists):
        values = dict(zip(keys, combination, strict=True))
        swept = [f"{key}={as_toml(value)}" for key, value in values.items()]
        try:
            point = predict_point(layout, Case.read(case, [*settings, *swept]), plan_flags)
        except ToolError as error:
            raise ToolError(f"with {printable(', '.join(swept))}: {error}") from error
        points.append(SweepPoint(layout, point.case, point.prediction, values))
    return points
