"""What every pytest suite needs."""

import os

import pytest

from tests.harness.launch import MPI_SESSIONS


@pytest.fixture(scope="session", autouse=True)
def own_mpi_sessions(tmp_path_factory: pytest.TempPathFactory) -> None:
    os.environ[MPI_SESSIONS] = str(tmp_path_factory.mktemp("mpi"))
