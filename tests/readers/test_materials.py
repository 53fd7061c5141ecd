"""Every potential for materials against LAMMPS, in a tilted cell."""

import pytest

from tests.harness.launch import SOLVER
from tests.validation.materials.bench import Bench
from tests.validation.materials.styles import STYLES, compare


@pytest.mark.parametrize("name", STYLES)
def test_forces_energy_and_stress_are_those_of_lammps(name, tmp_path):
    for figure in compare(Bench(SOLVER, [3], tmp_path), name):
        assert figure.passes, figure
