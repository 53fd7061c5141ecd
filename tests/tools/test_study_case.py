"""How a study grows and changes a case."""

import math
import tomllib

import pytest

from a2tools.solver import ToolError
from a2tools.study.case import Case
from a2tools.study.design import Layout, grown_for

BOX = """
    domain = {size = [1, 'pi', 3], cells = [4, 4, 6]}
    flow.viscosity = 1
    time.steps = 1
    """
ATOMS = """
    pair = {cutoff = 1, types = [{type = 1, epsilon = 1, sigma = 1}]}
    time = {dt = 0.005, steps = 1}
    """
CRYSTAL = ATOMS + "system = {lattice = 'fcc', density = 1, cells = [2, 2, 2], replicate = [1, 1, 5]}\n"
ONE_ATOM = "\n\n1 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\nAtoms # atomic\n\n1 1 0.5 0.5 {}\n"


@pytest.fixture
def case_of(solver, tmp_path):
    def read(text, *settings):
        (tmp_path / "case.toml").write_text(text)
        return Case.read(tmp_path / "case.toml", settings)

    return read


@pytest.mark.parametrize(
    ("text", "wanted", "copies", "grown"),
    [
        (BOX, None, 8, {"size": [1, math.pi, 24], "cells": [4, 4, 48]}),
        (BOX, "zyx", 4, {"size": [2, 2 * math.pi, 3], "cells": [8, 8, 6]}),
        (BOX + "boundary.z = 'wall'", None, 8, {"size": [4, 2 * math.pi, 3], "cells": [16, 8, 6]}),
        (BOX + "boundary = {z_low.type = 'wall', z_high = 'free-slip'}", None, 24, {"cells": [24, 16, 6]}),
        (BOX.replace("6]}", "6], stretch = 1}"), None, 2, {"size": [2, math.pi, 3], "cells": [8, 4, 6]}),
        (BOX.replace("6]}", "6], stretch.x = 1, faces.z = '3 * s^2'}"), None, 2, {"cells": [4, 8, 6]}),
        (BOX + "boundary = {y = 'wall', z = 'free-slip'}", None, 4, {"cells": [16, 4, 6]}),
        (BOX.replace("4, 4", "4, '2 - 1'") + "boundary.z = 'wall'", None, 4, {"cells": [16, 1, 6]}),
        (CRYSTAL, None, 16, {"replicate": [4, 2, 10]}),
        (CRYSTAL + "boundary = {x = 'wall', y = 'periodic'}", None, 6, {"replicate": [1, 3, 10]}),
        (CRYSTAL + "group.base = {where = 'z < 1', frozen = true}", None, 4, {"replicate": [2, 2, 5]}),
    ],
)
def test_growth(case_of, text, wanted, copies, grown):
    case = case_of(text)
    keys = tomllib.loads(case.grown(copies, case.axes_to_grow(wanted)).text_for_timing(2))
    section = keys["system" if case.is_md else "domain"]
    assert {key: section[key] for key in grown} == grown


@pytest.mark.parametrize(("were_named", "cells"), [(False, [32, 8, 6]), (True, [16, 16, 6])])
def test_nodes_lengthen_a_channel_unless_the_axes_were_named(case_of, were_named, cells):
    case = grown_for(Layout.parse("4x4", "highgpu"), case_of(BOX + "boundary.z = 'wall'"), "xy", were_named)
    assert case.resolved["domain"]["cells"] == cells


def test_a_closed_box_cannot_grow(case_of):
    with pytest.raises(ToolError, match="only stretching or walls"):
        case_of(CRYSTAL + "boundary = {x = 'wall', y = 'wall', z = 'wall'}").axes_to_grow(None)


def test_the_fingerprint_follows_an_input_file_and_not_its_place(case_of, tmp_path):
    def fingerprint(name, height):
        (tmp_path / name).write_text(ONE_ATOM.format(height))
        return case_of(ATOMS + f"md.units = 'lj'\nsystem.data_file = '{name}'").fingerprint()

    assert fingerprint("here", 1) == fingerprint("there", 1) != fingerprint("here", 2)


def test_a_timed_case_drops_the_measures_of_its_frames(case_of):
    framed = case_of(CRYSTAL + "output = {trajectory_every = 1, per_atom = ['stress']}")
    assert case_of(framed.text_for_timing(2)).given["output"] == {"final_data": False}


def test_a_timed_case_takes_all_its_steps_and_writes_no_slices(case_of, tmp_path):
    text = """
        boundary.z = "wall"
        initial.from = "coarse"
        statistics = { start = 1, until = "re_tau", precision = 0.1 }
        output.slice = [{ name = "middle", z = 1, every = 1 }]
        scalar.dye = { diffusivity = 1, z_low = { flux = "sin(x)" } }
        """
    timed = tomllib.loads(case_of(BOX + text).text_for_timing(7))
    assert timed["time"] == {"steps": 7}
    assert timed["initial"]["from"] == str(tmp_path / "coarse")
    assert timed["statistics"] == {"start": 1}
    assert timed["output"] == {"final_snapshot": False}
    assert timed["scalar"] == tomllib.loads(text)["scalar"]
