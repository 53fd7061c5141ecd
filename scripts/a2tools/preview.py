"""The command a2solve-preview, which draws a case's grid and solids without taking a step. See docs/reports.md."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from a2tools import solver
from a2tools.files import PNG_SIGNATURE, check_replaceable, replace_file
from a2tools.geometry import Geometry
from a2tools.report.solids.drawing import geometry_png
from a2tools.report.text import printable
from a2tools.solver import ToolError

MAKER = "Made by a2solve-preview"
REFUSED = 2


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="a2solve-preview",
        description="Draws a flow's grid and solids as the solver sees them, and says how many cells span each solid.",
        epilog="Exit status: 0, or 2 for bad input or solids that a run would refuse. Those are still drawn.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("case", type=Path, metavar="CASE.toml")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change a key of the case")
    add("--output", type=Path, metavar="FILE.png", help="the picture (default: out/<case name>-preview.png)")
    add("--solver", metavar="PATH", help="the a2solve binary (default: $A2SOLVE, or the one installed with this)")
    return parser.parse_args(arguments)


def named_solver(name: str | None) -> Path | None:
    if name is None:
        return None
    if (found := shutil.which(name)) is None:
        raise ToolError(f"cannot run {name}. Give --solver the a2solve binary")
    return Path(found).absolute()


def complain(kind: str, text: str) -> None:
    print(f"a2solve-preview: {kind}: {printable(text)}", file=sys.stderr)


def preview(options: argparse.Namespace) -> int:
    picture = options.output or Path("out", f"{options.case.stem}-preview.png")
    if picture.suffix.lower() != ".png":
        raise ToolError(f"--output needs a name that ends in .png, not {picture}")
    check_replaceable(picture, PNG_SIGNATURE, MAKER, "preview")
    geometry = Geometry.read(solver.geometry(options.case, options.set, named_solver(options.solver)))
    for line in geometry.lines if geometry.cuts else ["The case has no solids."]:
        print(printable(line), flush=True)
    for warning in geometry.warnings:
        complain("warning", warning)
    for error in geometry.errors:
        complain("error", error)
    content = geometry_png(geometry, options.case.name, MAKER)
    picture.parent.mkdir(parents=True, exist_ok=True)
    replace_file(picture, content)
    print(f"Wrote {printable(str(picture))}")
    return REFUSED if geometry.errors else 0


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    try:
        return preview(options)
    except ToolError as error:
        complain("error", str(error))
    except OSError as error:
        complain("error", f"{error.filename or 'cannot write the picture'}: {error.strerror}")
    return REFUSED
