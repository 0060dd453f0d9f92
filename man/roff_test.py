"""links.sed on Markdown, and roff.sed on what each version of lowdown writes."""

import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (r"\fCRATE\fR", r"\fBRATE\fR"),
        (r"\f(CR--out\fR \f(CB--hide\fB", r"\fB\-\-out\fR \fB\-\-hide\fB"),
        (".UR a-b.1.md#c\npsi-merge\n.UE \\c\n, and", "\\fBpsi\\-merge\\fR\\c\n, and"),
        (".UR a.md\n\\f(CRx\\fR\n.UE", r"\fB\fBx\fR\fR"),
        ("see\n.UR a.md\nthis\n.UE\nor that", "see\n\\fBthis\\fR\nor that"),
    ],
)
def test_literals_and_links_become_bold(written: str, wanted: str) -> None:
    script = Path(__file__).with_name("roff.sed")
    roff = subprocess.check_output(["sed", "-f", script], input=f"{written}\n", text=True)
    assert roff == f"'\\\" t\n{wanted}\n"


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("[halftree(1)](halftree.1.md)", "[halftree(1)](-)"),
        ("[psi-merge](halftree-psi-merge.1.md)", "[psi-merge](-)"),
        ("[halftree(1)](halftree.1.md#two-parties)", "TWO PARTIES in [halftree(1)](-)"),
        ("[kind](halftree-kinds.7.md)", "[kind](-) (see halftree-kinds(7))"),
        ("[count](halftree-a.1.md#description)", "[count](-) (see halftree-a(1))"),
        ("words](halftree-a-b.5.md#c-d-e),", "words](-) (see C D E in halftree-a-b(5)),"),
        ("[a](#b-c) or [d](#e)", "[a](-) (see B C) or [d](-) (see E)"),
        ("[LPN](#lpn)", "[LPN](-)"),
        ("![a plot](plot.svg)", "![a plot](plot.svg)"),
    ],
)
def test_a_link_says_where_it_leads(written: str, wanted: str) -> None:
    script = Path(__file__).with_name("links.sed")
    assert subprocess.check_output(["sed", "-Ef", script], input=written, text=True) == wanted
