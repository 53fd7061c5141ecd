"""Reads the files that a run is compared with, into a2solve's own column names."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from a2tools.run import Table, read_text
from a2tools.solver import ToolError

STRAINS = ("strain_xx", "strain_yy", "strain_zz", "strain_xy", "strain_xz", "strain_yz")
ABSCISSAS = ("z", "z_plus", "y_plus", "x", "y", "r", "time", "wavenumber", "depth", *STRAINS)
# A spreadsheet's #N/A or #DIV/0! is a bad value, and no comment. Nor is the percent sign of a remark.
COMMENT_MARK = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|^[\s\"]*%")
LARGEST_BYTES = 2**28

# The headings of published channels: Moser, Kim and Mansour's, then Lee and Moser's, then Hoyas and Jiménez's.
MEANS = "y y+ Umean dUmean/dy Wmean dWmean/dy Pmean"
STRESSES = "y y+ R_uu R_vv R_ww R_uv R_uw R_vw"
BUDGET = "y y+ dissip produc p-strain p-diff t-diff v-diff bal"
# The heading of El Khoury and others' pipes.
PIPE = "(1-r) ((1-r)^+) (Uz^+) (Uz/U_b) (ur_{rms}^+) (ut_{rms}^+) (uz_{rms}^+) (uzur^+) (dUzdr^+)"
LAYOUTS = (
    PIPE,
    MEANS,
    STRESSES,
    BUDGET,
    "y/delta y^+ U dU/dy W P",
    "y/delta y^+ u'u' v'v' w'w' u'v' u'w' v'w' k",
    "y/delta y^+ Production Turbulent_Transport Viscous_Transport Pressure_Strain Pressure_Transport "
    "Viscous_Dissipation Balance",
    "y/h y+ U+ u'+ v'+ w'+ -Om_z+ om_x'+ om_y'+ om_z'+ uv'+ uw'+ vw'+ pr'+ ps'+ psto'+ p'",
    "y/h y+ dissip produc p-strain p-diff t-diff v-diff bal tp-kbal",
)
LAYOUT_OF_SUFFIX = {".means": MEANS, ".reystress": STRESSES, ".kbal": BUDGET}

# The channels have y normal to the wall, where a2solve has z: their v is our w.
PUBLISHED_NAMES = {
    "z_plus": ("y+", "y^+"),
    "y_plus": ("((1-r)^+)",),
    "u_plus": ("Umean", "U", "U+", "(Uz^+)"),
    "u_rms_plus": ("R_uu", "u'u'", "u'+", "(uz_{rms}^+)"),
    "u_r_rms_plus": ("(ur_{rms}^+)",),
    "u_theta_rms_plus": ("(ut_{rms}^+)",),
    "u_u_r_plus": ("(uzur^+)",),
    "v_rms_plus": ("R_ww", "w'w'", "w'+"),
    "w_rms_plus": ("R_vv", "v'v'", "v'+"),
    "uw_plus": ("R_uv", "u'v'", "uv'+"),
    "production_plus": ("produc", "Production"),
    "dissipation_plus": ("dissip", "Viscous_Dissipation"),
    "turbulent_transport_plus": ("t-diff", "Turbulent_Transport"),
    "pressure_transport_plus": ("p-diff", "Pressure_Transport"),
    "viscous_diffusion_plus": ("v-diff", "Viscous_Transport"),
}
VARIANCES = ("R_uu", "R_vv", "R_ww", "u'u'", "v'v'", "w'w'")

# These come with the same headings, so only their names tell them apart.
LOOKALIKES = {
    r"\.std(\.|$)|_stdev": "standard deviations, and not the profiles themselves",
    r"\.[uvw]{2}bal|RSTE_[uvw]{2}_": "the budget of one Reynolds stress, and not that of the kinetic energy",
}

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Reference:
    path: Path
    name: str  # Without its folder, since people pass the page on.
    label: str
    credit: str
    table: Table


def split_fields(line: str, delimiter: str | None) -> list[str]:
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if delimiter else line.split()
    fields = [field.strip().strip('"') for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def parse_rows(path: Path, lines: list[Line], names: list[str], may_have_gaps: bool) -> Table:
    """The lines as named columns. A column without a single number holds remarks, and is left out."""
    if len(lines) < 2:
        raise ToolError(f"{path} needs at least two rows of numbers")
    for number, fields in lines:
        if len(fields) > len(names) or (len(fields) < len(names) and not may_have_gaps):
            raise ToolError(f"{path}, line {number}: expected {len(names)} numbers, but found {len(fields)}")
    table = {}
    for place, name in enumerate(names):
        column = {number: fields[place] if place < len(fields) else "" for number, fields in lines}
        if may_have_gaps and not any(field.lstrip("+-.")[:1].isdigit() for field in column.values()):
            continue
        for number, field in column.items():
            if field and not is_number(field):
                raise ToolError(f"{path}, line {number}: {field[:40]!r} is not a number such as 1234.5 or 1.2e-3")
        table[name] = np.array([float(field or "nan") for field in column.values()])
    return table


def published_table(path: Path, comments: list[str], lines: list[Line]) -> Table:
    headings = {" ".join(re.split(r"[\s,;]+", comment.strip(' \t,;"%'))) for comment in comments}
    layout = next((names for names in LAYOUTS if names in headings), LAYOUT_OF_SUFFIX.get(path.suffix.lower()))
    if layout is None:
        raise ToolError(
            f"{path} has no known column names. A reference is a published channel's means, stresses or energy budget, "
            "a published pipe's profiles, or a CSV whose first row has a2solve's column names, such as z_plus,u_plus"
        )
    for pattern, content in LOOKALIKES.items():
        if any(re.search(pattern, name) for name in (path.name, stated(comments, "Filename"))):
            raise ToolError(f"{path} holds {content}")
    columns = parse_rows(path, lines, layout.split(), may_have_gaps=False)
    table = {
        ours: np.sqrt(np.maximum(columns[theirs], 0)) if theirs in VARIANCES else columns[theirs]
        for ours, names in PUBLISHED_NAMES.items()
        for theirs in names
        if theirs in columns
    }
    if "dissipation_plus" in table:
        table["dissipation_plus"] = np.abs(table["dissipation_plus"])  # Some list it as a loss, with a minus sign.
    return table


def named_columns(path: Path, lines: list[Line], may_have_gaps: bool) -> Table:
    (number, heading), *rows = lines
    names = ["_".join(name.lower().split()) for name in heading]
    if not set(names) & set(ABSCISSAS):
        raise ToolError(
            f"{path}, line {number}: no column is named {', '.join(ABSCISSAS[:-1])} or {ABSCISSAS[-1]}. "
            "The first row must have a2solve's column names; begin any other text with #"
        )
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ToolError(f"{path}, line {number}: two columns are named {repeated[0]!r}")
    return parse_rows(path, rows, names, may_have_gaps)


def stated(comments: list[str], key: str) -> str:
    """The value of a comment such as `Authors: ...`, which goes on to the next line after a comma."""
    text = "\n".join(" ".join(comment.split()) for comment in comments)
    match = re.search(rf"^{key} ?[:=] ?((?:.*,\n)?.+)", text, re.IGNORECASE | re.MULTILINE)
    return match[1].replace("\n", " ").rstrip(".,") if match else ""


def cited_paper(comments: list[str]) -> str:
    """The paragraph of a header that names the paper to cite, as each group of authors introduces it."""
    text = "\n".join(comment.strip(" \t\r%") for comment in comments)
    match = re.search(r"(?:cited as the source:|^- Statistics,|^(?=El Khoury,))\s*((?:.+\n)+)", text, re.MULTILINE)
    return " ".join(match[1].replace("\\'e", "é").split()).rstrip(".,") if match else ""


def friction_reynolds_number(comments: list[str]) -> str:
    """The Re_tau that a header states at the end of a line. One within a line may be part of a paper's title."""
    matches = (re.search(r"Re_(?:tau|\{\\tau\}) *[:=] *([\d.]+|\d\.\d+E\+\d\d)\s*$", each) for each in comments)
    number = next((match[1] for match in matches if match), "")
    return f"{float(number):.5g}" if "E" in number else number


def read_reference(path: Path) -> Reference:
    if path.is_file() and path.stat().st_size > LARGEST_BYTES:
        raise ToolError(f"{path} is too large for a table of reference values")
    text = read_text(path)
    if "\0" in text:
        raise ToolError(f"{path} is not UTF-8 text. Unpack it, or save it as CSV in UTF-8")
    comments, content = [], []
    for number, line in enumerate(text.split("\n"), 1):
        data, *comment = COMMENT_MARK.split(line, maxsplit=1)
        if data.strip(' \t,;"'):
            content.append((number, data))
        else:
            comments += comment
    if not content:
        raise ToolError(f"{path} has no rows of numbers")

    first = content[0][1]
    has_heading = not is_number(re.split(r"[\s,;]+", first.strip())[0])
    delimiter = next((mark for mark in (";,\t" if has_heading else ";,") if mark in first.strip()), None)
    try:
        lines = [(number, split_fields(data, delimiter)) for number, data in content]
    except csv.Error as error:
        raise ToolError(f"{path} is not a table: {error}") from error
    if has_heading:
        table = named_columns(path, lines, may_have_gaps=delimiter is not None)
    else:
        table = published_table(path, comments, lines)

    authors, re_tau = stated(comments, "Authors?"), friction_reynolds_number(comments)
    credit = [authors, stated(comments, "Reference") or cited_paper(comments), f"Re_tau = {re_tau}" if re_tau else ""]
    return Reference(path, path.name, authors or path.name, "; ".join(filter(None, credit)), table)


def spelt_like(names: Iterable[str], reference: Reference) -> Reference:
    """A reference whose columns, which are read in lower case, have the capitals of these names."""
    spellings = {name.lower(): name for name in names}
    return replace(reference, table={spellings.get(name, name): column for name, column in reference.table.items()})


def read_references(paths: Sequence[Path]) -> list[Reference]:
    """Reads the files, numbering those that share a name in the order given, as files of different runs do."""
    references = []
    for place, path in enumerate(paths):
        reference, namesakes = read_reference(path), [other.name == path.name for other in paths]
        if sum(namesakes) > 1:
            number = f" ({sum(namesakes[: place + 1])})"
            reference = replace(reference, name=reference.name + number, label=reference.label + number)
        references.append(reference)
    return references
