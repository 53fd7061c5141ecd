"""Finds the a2solve binary, and asks it for predictions."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
IS_INSTALLED = PACKAGE.parent.parts[-2:] == ("share", "a2solve")


class ToolError(Exception):
    """A problem that the user can mend. Its text is the whole message."""


def find_solver() -> Path:
    """$A2SOLVE, or else the binary that belongs to this copy of the package, or else the one on PATH."""
    if named := os.environ.get("A2SOLVE"):
        found = shutil.which(named)
        if found is None:
            raise ToolError(f"cannot run {named}. Set A2SOLVE to the binary")
    else:
        own = PACKAGE.parents[2] / "bin" if IS_INSTALLED else PACKAGE.parents[1] / "build"
        found = shutil.which(own / "a2solve") or shutil.which("a2solve")
        if found is None:
            raise ToolError(f"a2solve is neither in {own} nor on PATH. Build it, or set A2SOLVE to the binary")
    return Path(found).absolute()


def find_batch_script() -> Path:
    script = (PACKAGE.parent if IS_INSTALLED else PACKAGE.parents[1]) / "cluster" / "a2solve.sbatch"
    if not script.is_file():
        raise ToolError(f"the batch script {script} is missing")
    return script


def plan(case: Path, machine: str, nodes: int = 1, arguments: Sequence[str] = ()) -> dict[str, Any]:
    """What `a2solve plan` predicts for `nodes` machines of one type. `arguments` are its other flags."""
    solver = find_solver()
    command = [str(solver), "plan", str(case.absolute()), "--machine", machine, "--nodes", str(nodes), "--json"]
    try:
        result = subprocess.run([*command, *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise ToolError(f"cannot run {solver}: {error.strerror}") from error
    if result.returncode != 0:
        complaint = result.stderr.decode(errors="replace").strip().removeprefix("a2solve: error: ")
        raise ToolError(complaint or f"a2solve plan ended with status {result.returncode}")
    try:
        prediction: dict[str, Any] = json.loads(result.stdout)
    except ValueError as error:
        raise ToolError(f"{solver} plan did not answer in JSON") from error
    return prediction
