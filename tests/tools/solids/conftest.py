"""Runs cases that are given as text."""

import pytest

from a2tools import Run


@pytest.fixture(scope="session")
def run_of(solved, tmp_path_factory):
    """Returns the run of a case's text, changed by `--set`. It is shared, so change only a copy."""
    files = {}

    def run(text, *settings, **options):
        if text not in files:
            files[text] = tmp_path_factory.mktemp("solids") / "solids.toml"
            files[text].write_text(text)
        return Run(solved(files[text], *settings, **options))

    return run
