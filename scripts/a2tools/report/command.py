"""The command line of a2solve-report."""

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from a2tools.files import PNG_SIGNATURE, check_replaceable, replace_file
from a2tools.report.charts import check_comparable, history_charts, result_charts
from a2tools.report.checks import verdict
from a2tools.report.cost import Pricing
from a2tools.report.figures import overview_png
from a2tools.report.page import MAKER, all_checks, make_page
from a2tools.report.references import Reference, read_references, spelt_like
from a2tools.report.slices import field_slices
from a2tools.report.text import printable
from a2tools.run import Run
from a2tools.solver import ToolError


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="a2solve-report", description="Makes one self-contained HTML page of a run.")
    add = parser.add_argument
    add("run", metavar="RUN_DIR", type=Path, help="the run's output folder")
    add(
        "--reference",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a published channel's or pipe's file, or a CSV with a2solve's column names; may be repeated",
    )
    add("--machine", metavar="TYPE", help="the A2 machine type to price (default: guessed)")
    add("--spot", action="store_true", help="use Spot prices")
    add(
        "--machines",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="machines and prices, as for a2solve plan",
    )
    add("--title", metavar="TEXT", help="the page's heading (default: the folder's name)")
    add("--output", metavar="PAGE.html", type=Path, help="the page (default: RUN_DIR/report.html)")
    add("--picture", metavar="FILE.png", type=Path, help="also write the main plots as one picture")
    return parser.parse_args(arguments)


def make_picture(run: Run, title: str, references: list[Reference]) -> bytes:
    planes = []
    if run.method == "flow":
        with contextlib.suppress(ToolError):  # The page says why.
            planes = field_slices(run)[:2]
    charts = [*result_charts(run, references), *history_charts(run, references)][:2]
    if not planes and not charts:
        raise ToolError(f"{run.folder} has nothing to picture yet")
    credits = dict.fromkeys(reference.credit or reference.label for chart in charts for reference in chart.references)
    return overview_png(planes, charts, "\n".join([title, *(f"Symbols: {credit}" for credit in credits)]), MAKER)


def report(options: argparse.Namespace) -> None:
    run = Run(options.run)
    page = options.output or run.folder / "report.html"
    check_replaceable(page, b"<!DOCTYPE html>", MAKER, "report page")
    if options.picture:
        if options.picture.suffix.lower() != ".png" or options.picture.resolve() == page.resolve():
            raise ToolError(f"--picture needs a name of its own that ends in .png, not {options.picture}")
        check_replaceable(options.picture, PNG_SIGNATURE, MAKER, "report picture")
    references = [spelt_like(run.history, each) for each in read_references(list(dict.fromkeys(options.reference)))]
    title = options.title or run.folder.resolve().name
    for reference in references:
        check_comparable(run, reference)

    pricing = Pricing(options.machine, options.spot, tuple(options.machines))
    files = {page: make_page(run, title, references, pricing).encode()}
    if options.picture:
        files[options.picture] = make_picture(run, title, references)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
    print(verdict(all_checks(run))[1], *(f"Wrote {printable(str(path))}" for path in files), sep="\n")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    try:
        with np.errstate(all="ignore"):  # A run that blew up holds infinities, which its checks then fail.
            report(options)
        return 0
    except ToolError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename or 'cannot write the report'}: {error.strerror}"
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        problem = f"the files in {options.run} are not as a2solve writes them: {error!r}"
    print(f"a2solve-report: error: {printable(problem)}", file=sys.stderr)
    return 2
