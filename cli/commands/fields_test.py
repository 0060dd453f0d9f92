"""A line of numbers has one reading, or is refused."""

import pytest
from testkit.model import deal
from testkit.process import fails, ok


def dealt(command, text):
    """The points at which the function is not 0, with its values."""
    ok(f"{command} --bits 16 --out k --force", text)
    for party in "01":
        ok(f"dpf-eval k.{party} --all --aggregate --format binary --out s{party} --force")
    rows = ok("combine --nonzero s0 s1").splitlines()
    return dict(map(int, row.split()) for row in rows)


@pytest.mark.parametrize("command", ["dpf-gen", "dmpf-gen"])
@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("12 345", {12: 345}),
        ("12;345", {12: 345}),
        ("12\t345", {12: 345}),
        ("12, 345", {12: 345}),
        ('"12","345"', {12: 345}),
        ("12,34", {12: 34}),
        ("0,345", {0: 345}),
        ("1234,567", {1234: 567}),
        ("12,3456,,", {12: 3456}),
        ("5 ", {5: 1}),
        ("3,7\n12,345\n9,0", {3: 7, 12: 345}),
    ],
)
def test_a_line_with_one_reading_is_taken(command, text, function):
    assert dealt(command, text) == function


@pytest.mark.parametrize("first", ["3", "3 7", "3;7", "3, 7"])
def test_only_a_bare_comma_shows_that_commas_separate(first):
    fails(2, "line 2: it has two readings", "dpf-gen --bits 16 --out k", f"{first}\n12,345\n")


def test_an_interval_needs_two_numbers_and_so_has_one_reading():
    assert dealt("dmif-gen", "100,101\n200,201,300") == {100: 1, 101: 1, 200: 300, 201: 300}


@pytest.mark.parametrize("line", ["1;1,500", "1,500;7", "1 1,500", "1, 1,500", "1\t1 500", "1;2,5"])
@pytest.mark.parametrize("reader", ["dmif-gen --bits 16 --out new", "dpf-eval k.0 --points -"])
def test_mixed_separators_are_refused(reader, line):
    deal([(1, 1)], 16)
    fails(2, "line 1: it has two kinds of separator", reader, line)


@pytest.mark.parametrize("tail", [",", ";", "\t", ", ", ",,", ',""'])
@pytest.mark.parametrize("command", ["dpf-gen", "dcf-gen", "dmpf-gen", "dmif-gen"])
def test_an_empty_cell_is_not_a_beta_of_1(command, tail):
    start = f"4{tail[0]}5" if command == "dmif-gen" else "5"
    fails(2, "line 1: BETA is missing", f"{command} --bits 8 --out k", start + tail)


@pytest.mark.parametrize(("line", "cause"), [("12,345", "two readings"), ("5,", "BETA is missing")])
@pytest.mark.parametrize("command", ["dpf-gen", "dmpf-gen"])
def test_a_party_reads_as_a_dealer_does(command, line, cause):
    fails(2, cause, f"{command} --bits 16 --listen 127.0.0.1:0 --out k", line)
