"""Finds the a2solve binary and its batch script, and asks the binary about a case."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
IS_IN_CHECKOUT = PACKAGE.parent.name == "scripts"


class ToolError(Exception):
    """A problem that the user can mend. Its text is the whole message."""


def own_solver_folder() -> Path:
    """Where the binary that belongs to this copy of the package would be."""
    if IS_IN_CHECKOUT:
        return PACKAGE.parents[1] / "build"
    # CMake installs the package in PREFIX/share/a2solve, and pip in PREFIX/lib/pythonX.Y/site-packages.
    share_or_lib = PACKAGE.parent.parent if PACKAGE.parent.name == "a2solve" else PACKAGE.parent.parent.parent
    return share_or_lib.parent / "bin"


def find_solver() -> Path:
    """$A2SOLVE, or else the binary that belongs to this copy of the package, or else the one on PATH."""
    if named := os.environ.get("A2SOLVE"):
        found = shutil.which(named)
        if found is None:
            raise ToolError(f"cannot run {named}. Set A2SOLVE to the binary")
    else:
        own = own_solver_folder()
        found = shutil.which(own / "a2solve") or shutil.which("a2solve")
        if found is None:
            raise ToolError(f"a2solve is neither in {own} nor on PATH. Build it, or set A2SOLVE to the binary")
    return Path(found).absolute()


def find_batch_script() -> Path:
    """The Slurm batch script, which installing copies into the package."""
    script = (PACKAGE.parents[1] / "cluster" if IS_IN_CHECKOUT else PACKAGE) / "a2solve.sbatch"
    if not script.is_file():
        raise ToolError(f"the batch script {script} is missing")
    return script


def ask(subcommand: str, case: Path, arguments: Sequence[str], solver: Path | None = None) -> dict[str, Any]:
    """The JSON that a subcommand prints for a case. The solver's complaint becomes a `ToolError`, unless the JSON
    lists it among its `errors`."""
    solver = solver or find_solver()
    command = [str(solver), subcommand, str(case.absolute()), *arguments]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise ToolError(f"cannot run {solver}: {error.strerror}") from error
    answer: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        answer = dict(json.loads(result.stdout))
    if result.returncode != 0 and not answer.get("errors"):
        complaint = result.stderr.decode(errors="replace").strip().removeprefix("a2solve: error: ")
        raise ToolError(complaint or f"a2solve {subcommand} ended with status {result.returncode}")
    if not answer:
        raise ToolError(f"{solver} {subcommand} did not answer in JSON")
    return answer


def plan(case: Path, machine: str, nodes: int = 1, arguments: Sequence[str] = ()) -> dict[str, Any]:
    """What `a2solve plan` predicts for `nodes` machines of one type. `arguments` are its other flags."""
    return ask("plan", case, ["--machine", machine, "--nodes", str(nodes), "--json", *arguments])


def resolve(case: Path, settings: Sequence[str] = ()) -> dict[str, Any]:
    """The case as `a2solve resolve` reads it. `settings` are KEY=VALUE, as for --set."""
    return ask("resolve", case, set_flags(settings))


def geometry(case: Path, settings: Sequence[str] = (), solver: Path | None = None) -> dict[str, Any]:
    """What `a2solve geometry` finds, even of solids that a run would refuse."""
    return ask("geometry", case, ["--json", *set_flags(settings)], solver)


def set_flags(settings: Sequence[str]) -> list[str]:
    return [f"--set={setting}" for setting in settings]
