"""Tiny cases of every kind, and for every key of both methods a value that none of them has."""

import copy
import tomllib

from tests.tools.keys.of_flows import FLOWS, OF_FLOWS, OF_SOLIDS
from tests.tools.keys.of_materials import MATERIALS
from tests.tools.keys.of_systems import OF_SYSTEMS, SYSTEMS

# A number in a key is a place in a list of tables.
OF_BOTH = """
    time.end = 0.003
    time.steps = 15
    time.dt = 0.001
    time.wall_limit = 1e-3
    time.hang_limit = 900
    statistics.every = 3
    statistics.until = "volume"
    statistics.precision = 0.5
    output.history_every = 1
    checkpoint.every = 1e-9
    checkpoint.every_steps = 5
    checkpoint.keep = 1
    checkpoint.local_dir = "ssd"
    checkpoint.mean_time_between_preemptions = "1h"
"""


def settings_in(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


CASES = {name: tomllib.loads(text) for name, text in (FLOWS | SYSTEMS).items()}
SETTINGS = {name: settings_in(OF_BOTH + (OF_FLOWS if name in FLOWS else OF_SYSTEMS)) for name in CASES}
SETTINGS["bath"] = settings_in(OF_BOTH)  # It is there to be long enough for statistics.until.
SETTINGS["solids"] = settings_in(OF_SOLIDS) + [
    one for one in settings_in(OF_FLOWS) if one.startswith(("flow.", "les.", "time.", "statistics."))
]
# It is there to have a Strouhal number, and a first solid that is an expression.
SETTINGS["rocked"] = settings_in("""
    solid.0.length = 3
    solid.0.inside = "(x - 2)^2 + (z - 1)^2 < 0.4"
    solid.0.velocity = ["1 - z", 0, "x - 2"]
    """)
SETTINGS["precursor"] = []  # It is there to feed the next.
SETTINGS["fed"] = settings_in("""
    boundary.x_low.from = "../les/run"
    boundary.x_low.slice = "b"
    boundary.x_low.start = 0.2
    boundary.z_high = "far-field"
    """)


for name, (text, settings) in MATERIALS.items():
    CASES[name], SETTINGS[name] = tomllib.loads(text), settings_in(settings)


def key_of(setting):
    return setting.partition(" = ")[0]


def changed(case, setting):
    """A copy of the case with the setting made; None if the list that it belongs in is not there."""
    case = table = copy.deepcopy(case)
    *sections, last = (int(part) if part.isdigit() else part for part in key_of(setting).split("."))
    for section in sections:
        if isinstance(section, int) and not table:
            return None
        table = table[section] if isinstance(section, int) else table.setdefault(section, {})
    value = tomllib.loads("value = " + setting.partition(" = ")[2])["value"]
    if isinstance(last, int) and not table:
        return None
    if isinstance(last, int):
        table[last : last + 1] = [value]
    else:
        table[last] = value
    return case


def keys_in(table, prefix=""):
    """Dotted, with 0 for every place in a list of tables."""
    for name, value in table.items():
        is_list_of_tables = isinstance(value, list) and value and isinstance(value[0], dict)
        if isinstance(value, dict):
            yield from keys_in(value, f"{prefix}{name}.")
        elif is_list_of_tables:
            for entry in value:
                yield from keys_in(entry, f"{prefix}{name}.0.")
        else:
            yield prefix + name
