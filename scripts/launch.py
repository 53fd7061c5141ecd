"""Runs a2solve for the other scripts."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SOLVER = ROOT / "build" / "a2solve"
CHANNEL = ROOT / "cases" / "channel.toml"


def mpirun(ranks: int) -> list[str]:
    command = ["mpirun", "-n", str(ranks)]
    if ranks > len(os.sched_getaffinity(0)):
        command.append("--oversubscribe")
    if os.geteuid() == 0:
        command.append("--allow-run-as-root")
    return command


def output_of(command: Sequence[str | Path], folder: Path | None = None) -> str:
    """Ends the script with the command's own words if it fails."""
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def run_channel(command: Sequence[str | Path], output: Path, settings: Mapping[str, object]) -> dict[str, Any]:
    """Runs the channel with some keys changed, and returns its summary. `command` ends with the solver and flags."""
    changes = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    output_of([*command, CHANNEL, "--output", output, *changes])
    summary: dict[str, Any] = json.loads((output / "summary.json").read_text())
    return summary
