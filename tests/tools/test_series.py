"""The history's energy budget, profiles against time, and what snapshots hold on request."""

import math
import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
import xarray

from a2tools import Run
from a2tools.report.charts import history_charts
from tests.tools.conftest import LONE_RANK

DERIVED = "output.snapshot_fields=['q', 'vorticity']"


def resume(solver, folder, *settings):
    command = [
        solver,
        folder / "case.toml",
        "--device=cpu",
        f"--output={folder}",
        *(f"--set={one}" for one in settings),
    ]
    subprocess.run(command, env=os.environ | LONE_RANK, check=True, capture_output=True, timeout=60)


@pytest.mark.parametrize("implicit", ["false", "true"])
def test_the_driving_gradient_balances_the_walls_and_its_work_is_dissipated(solved, implicit):
    held = ("flow={viscosity=0.1, bulk_velocity=0.5, body_force=['0.03 * z', 0, 0]}", f"time.implicit_z={implicit}")
    results = Run(solved("poiseuille", *held)).results
    drag = (results["wall_stress_z_low"] + results["wall_stress_z_high"]) / 2
    assert results["driving_pressure_gradient"] + 0.03 == pytest.approx(drag, rel=1e-6)

    history = Run(solved("poiseuille", "flow={viscosity=0.1, bulk_velocity=0.5}", held[1])).history
    assert history["driving_pressure_gradient"][-1] == pytest.approx(3 * 0.1 * 0.5, rel=0.003)
    assert history["dissipation"][-1] == pytest.approx(0.5 * history["driving_pressure_gradient"][-1], rel=1e-6)


def test_the_historys_dissipation_is_the_loss_of_energy(solved):
    history = Run(
        solved("vortex", "les.constant=0.5", "domain.cells=[8, 8, 8]", "initial.noise=0.2", "time={dt=0.002, end=0.1}")
    ).history
    loss = -np.gradient(history["kinetic_energy"], history["time"])
    # The central difference in time errs by 0.03% at first, where the decay is fastest.
    np.testing.assert_allclose(history["dissipation"][1:-1], loss[1:-1], rtol=1e-3)


def test_profiles_against_time_follow_a_decaying_shear_wave(solved):
    run = Run(solved("vortex", "initial={u='sin(z)'}", "output.profiles_every=5"))
    series, rate = run.profile_history, 0.05 * (2 * math.sin(math.pi / 32) / (math.pi / 16)) ** 2
    assert list(series["step"]) == [0, 5, 10, 15, 20]
    np.testing.assert_allclose(series["u"], np.outer(np.exp(-rate * series["time"]), np.sin(series["z"])), atol=1e-9)
    assert [chart.title for chart in history_charts(run, []) if chart.x == "z"] == ["Plane means of u in time"]


def test_snapshots_hold_vorticity_and_q_and_lose_nothing_to_compression(solved):
    plain, packed = (solved("vortex", DERIVED, f"output.snapshot_compression={level}", ranks=2) for level in (0, 4))
    fields, unpacked = (xarray.load_dataset(Run(run).snapshot_files[-1], engine="h5netcdf") for run in (plain, packed))
    assert fields.identical(unpacked)
    with h5py.File(next(packed.glob("snapshots/*/*.h5"))) as shard:
        assert shard["velocity"].id.get_storage_size() < shard["velocity"].nbytes / 2

    decay, error = math.exp(-0.1), (math.pi / 16) ** 2
    vorticity = -2 * decay * np.sin(fields.x) * np.sin(fields.z)
    q = decay**2 * (np.sin(fields.x) ** 2 - np.cos(fields.z) ** 2)
    assert abs(fields.vorticity.sel(vector_component="y") - vorticity).max() < error
    assert abs(fields.q - q).max() < error
    assert np.array_equal(Run(packed).snapshot()["q"][...], fields.q)


def test_the_index_names_only_what_each_snapshot_holds(solver, solved, tmp_path):
    folder = shutil.copytree(solved("vortex"), tmp_path / "run")
    resume(solver, folder, "time.end=1.1", DERIVED)
    resume(solver, folder, "time.end=1.2", "output.snapshot_fields=[]")
    assert re.findall(r"step_0*(\d+)\.h5:/q", (folder / "snapshots" / "flow.xdmf").read_text()) == ["22"]


def test_a_history_that_lacks_the_newer_columns_goes_on_without_them(solver, solved, tmp_path):
    folder = shutil.copytree(solved("vortex"), tmp_path / "run")
    rows = (folder / "history.csv").read_text().splitlines()
    (folder / "history.csv").write_text("".join(",".join(row.split(",")[:7]) + "\n" for row in rows))
    resume(solver, folder, "time.end=1.1")
    assert list(Run(folder).history["step"]) == list(range(23))
    assert "dissipation" not in Run(folder).history
