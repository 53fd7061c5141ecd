"""Reference files as people download and save them. The numbers are made up."""

import numpy as np
import pytest

from a2tools import Run
from a2tools.report.charts import differences, result_charts
from a2tools.report.references import read_reference
from a2tools.solver import ToolError

STRESSES = """# Authors: Ada & Bo
# Reference: A channel, 2001,
#            Some Journal.
# Re_tau = 100
#   y    y+   R_uu   R_vv   R_ww   R_uv   R_uw   R_vw
#
   0.1   10   9.0e+00   1   4   -0.5   0.01   0.02
   0.2   20   2.5e+01   0.25   16   -0.7   0.03   0.04
"""
CSV = "z_plus,u_rms_plus,v_rms_plus,w_rms_plus,uw_plus\n10,3,2,1,-0.5\n20,5,4,0.5,-0.7\n"
EXPECTED = {
    "z_plus": [10, 20],
    "u_rms_plus": [3, 5],
    "v_rms_plus": [2, 4],
    "w_rms_plus": [1, 0.5],
    "uw_plus": [-0.5, -0.7],
}
SAVINGS = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("   ", "\t").replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", "; "),
    "comments and blank lines": lambda text: text.replace("\n", "\n\n# note\n \n"),
    "no last newline": str.rstrip,
}


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_reference(tmp_path / name)


def as_lists(reference):
    return {name: column.tolist() for name, column in reference.table.items()}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [STRESSES, CSV], ids=["published", "CSV"])
def test_every_saving_reads_the_same(tmp_path, text, saving):
    assert as_lists(read(tmp_path, "download.txt", SAVINGS[saving](text))) == EXPECTED


def percent_file(heading, *rows):
    return f"% Made up\n%\n%   {heading}  \n%------\n" + "".join(f"  {row}\n" for row in rows)


AUSTIN_BUDGET = percent_file(
    "y/delta  y^+  Production  Turbulent_Transport  Viscous_Transport  Pressure_Strain  Pressure_Transport  "
    "Viscous_Dissipation  Balance",
    *["0.1 10 7 -1 -2 0 0.5 4.5 0"] * 2,
)
MADRID_BUDGET = percent_file(
    "y/h  y+  dissip  produc  p-strain  p-diff  t-diff  v-diff  bal  tp-kbal", *["0.1 10 -4.5 7 0 0.5 -1 -2 0 9"] * 2
)


@pytest.mark.parametrize("saving", SAVINGS)
def test_austin_and_madrid_profiles(tmp_path, saving):
    def table(heading, *rows):
        return as_lists(read(tmp_path, "a.dat", SAVINGS[saving](percent_file(heading, *rows))))

    means = {"z_plus": [10, 20], "u_plus": [8, 12]}
    assert table("y/delta  y^+  U  dU/dy  W  P", "0.1 10 8 1 0 0", "0.2 20 12 1 0 0") == means
    variances = ("0.1 10 9 1 4 -0.5 0 0 7", "0.2 20 25 0.25 16 -0.7 0 0 20")
    assert table("y/delta  y^+  u'u'  v'v'  w'w'  u'v'  u'w'  v'w'  k", *variances) == EXPECTED
    heading = "y/h  y+  U+  u'+  v'+  w'+  -Om_z+  om_x'+  om_y'+  om_z'+  uv'+  uw'+  vw'+  pr'+  ps'+  psto'+  p'"
    deviations = ("0.1 10 8 3 1 2 6 6 6 6 -0.5 0 0 6 6 6 6", "0.2 20 12 5 0.5 4 6 6 6 6 -0.7 0 0 6 6 6 6")
    assert table(heading, *deviations) == EXPECTED | means


@pytest.mark.parametrize(("name", "text"), [("RSTE_k_prof.dat", AUSTIN_BUDGET), ("a.bal.kbal", MADRID_BUDGET)])
def test_austin_and_madrid_budgets(tmp_path, name, text):
    assert {name: column[0] for name, column in read(tmp_path, name, text).table.items()} == {
        "z_plus": 10,
        "production_plus": 7,
        "dissipation_plus": 4.5,
        "turbulent_transport_plus": -1,
        "pressure_transport_plus": 0.5,
        "viscous_diffusion_plus": -2,
    }


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.std.kbal", MADRID_BUDGET, "standard deviations"),
        ("a.bal.uubal", MADRID_BUDGET, "one Reynolds stress"),
        ("renamed.dat", "% Filename : A_RSTE_uv_prof.dat\n" + AUSTIN_BUDGET, "one Reynolds stress"),
    ],
)
def test_other_files_with_the_same_heading_are_refused(tmp_path, name, text, complaint):
    with pytest.raises(ToolError, match=complaint):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    "header",
    [
        "% Is cited as the source:\n%\n%   Ada,\n%   Up to Re_tau = 900, \n%   2001\n%\n%  Re_tau   Re_tau = 99.5 \n",
        "% References:\n%  - Statistics, Ada,\n%   Up to Re_tau = 900, 2001.\n%\n% ny = 2,  Re_{\\tau} = 99.5\n",
    ],
)
def test_cited_paper_becomes_the_credit(tmp_path, header):
    assert read(tmp_path, "a", header + MADRID_BUDGET).credit == "Ada, Up to Re_tau = 900, 2001; Re_tau = 99.5"


def test_suffix_stands_in_for_a_lost_heading(tmp_path):
    assert as_lists(read(tmp_path, "a.reystress", STRESSES.split("#")[-1])) == EXPECTED


def test_spreadsheet_may_have_headings_in_words_and_remarks(tmp_path):
    table = as_lists(read(tmp_path, "a.csv", 'Z plus,Source,U plus\n1,"probe, old",2\n3,,4\n,,\n'))
    assert table == {"z_plus": [1, 3], "u_plus": [2, 4]}


def test_credit_is_kept(tmp_path):
    assert read(tmp_path, "a", STRESSES).credit == "Ada & Bo; A channel, 2001, Some Journal; Re_tau = 100"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no rows"),
        ("1 2\n3 4\n", "no known column names"),
        (STRESSES.replace("R_uu", "dissip"), "no known column names"),
        (STRESSES + "0.3 30 1\n", "line 9: expected 8 numbers, but found 3"),
        ("z;u\n0,5;1\n1;2\n", "line 2: '0,5' is not a number"),
        ("z,u\n#N/A,1\n1,2\n2,3\n", "line 2: '#N/A' is not a number"),
        ("height,U\n0,1\n1,2\n", "line 1: no column is named z"),
        ("z,u,u\n0,1,1\n1,2,2\n", "two columns are named 'u'"),
        ("z\0,\0u\0", "not UTF-8"),
    ],
)
def test_bad_file_is_refused_with_its_cause(tmp_path, text, complaint):
    with pytest.raises(ToolError, match=complaint):
        read(tmp_path, "bad.txt", text)


def gaps(folder, reference):
    return {gap.column: gap.of_peak for chart in result_charts(Run(folder), [reference]) for gap in differences(chart)}


def test_difference_from_a_published_profile_is_the_one_put_in(solved, tmp_path):
    y, re_tau = np.linspace(0, 1, 200), np.sqrt(20)
    rows = np.column_stack([y, y * re_tau, 1.25 * re_tau * y * (1 - y / 2), *np.zeros((4, 200))])
    np.savetxt(tmp_path / "laminar.means", rows)
    assert gaps(solved("poiseuille"), read_reference(tmp_path / "laminar.means")) == {
        "u_plus": pytest.approx(0.2, abs=0.003)
    }


def test_profiles_stand_in_for_a_budget_that_was_not_asked_for(solved):
    # In one sample on even planes, the dissipation is the same sum. The production is interpolated otherwise.
    last_step = ("domain.cells=[12,10,96]", "domain.stretch=0", "time={dt=0.1,end=10}", "statistics={start=10,every=1}")
    budget = solved("channel", *last_step, "statistics.budget=true") / "budget.csv"
    found = gaps(solved("channel", *last_step), read_reference(budget))
    assert found == {"production_plus": pytest.approx(0, abs=0.05), "dissipation_plus": pytest.approx(0, abs=1e-9)}


@pytest.mark.parametrize(
    ("case", "file", "column"), [("channel", "profiles.csv", "uw_plus"), ("liquid", "rdf.csv", "g")]
)
def test_run_does_not_differ_from_itself(solved, case, file, column):
    folder = solved(case, ranks=2)
    found = gaps(folder, read_reference(folder / file))
    assert column in found
    assert max(found.values()) < 1e-12
