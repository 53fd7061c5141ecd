"""Writes files so that a failure leaves the earlier one whole, and only over a tool's own."""

import os
from pathlib import Path

from a2tools.solver import ToolError

PNG_SIGNATURE = b"\x89PNG"


def check_replaceable(path: Path, signature: bytes, maker: str, kind: str) -> None:
    """Refuses an existing path, unless it is a file that begins with `signature` and names `maker` near its start."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(200)
        if start.startswith(signature) and maker.encode() in start:
            return
    raise ToolError(f"{path} exists and is not a {kind}. Choose another name, or remove it")


def replace_file(path: Path, content: bytes) -> None:
    """Writes a file through a temporary one beside it. A link is followed."""
    target = path.resolve()
    draft = target.with_name(f".a2solve-{os.getpid()}.partial")
    try:
        draft.write_bytes(content)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
