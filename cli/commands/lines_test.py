"""Text as people and their programs save it, through every reader of text."""

from pathlib import Path

import pytest
from testkit.model import TEXT_FORMS, deal, numbers, opened, plain, text_halves
from testkit.process import fails, files, ok


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_forms_change_nothing(form):
    save, pairs = TEXT_FORMS[form], [(200, 17), (3, 1), (10, 2)]
    beta = " 1" if form == "empty last cells" else ""
    Path("in").write_bytes(save(f"200 17\n3{beta}\n0xa 2\n"))
    text = ok("dpf-gen --bits 8 --input in")
    for party, half in enumerate(text_halves(text)):
        Path(f"k.{party}").write_bytes(save(half.decode()))
    assert opened("--all") == plain(pairs, range(256))

    points = save("200\n4\n10\n")
    assert opened("--points -", feed=points) == plain(pairs, [200, 4, 10])
    assert opened("--pairwise -", feed=points) == [17, 0, 2]
    Path("a").write_bytes(points)
    assert numbers(ok("combine --group u8 a -", points)) == [144, 8, 20]

    ok("pprf-gen --bits 8 --out prf")
    punctured = ok("pprf-puncture prf --out -", save("200\n"))
    assert ok("pprf-eval - --at 200", punctured) == b"-\n"


@pytest.mark.parametrize("gap", [" ", "\t", ",", ";", ", ", " ; ", " \t "])
def test_separators(gap):
    ok("dpf-gen --bits 8 --out k", f"12{gap}34\n7{gap}0\n")
    assert opened("--points -", feed=f"7{gap}12\n12{gap}0{gap}0xc") == [0, 34, 34, 0, 34] + [0] * 5


def test_zero_padding_is_decimal_where_no_comma_touches_it():
    ok("dpf-gen --bits 8 --out k", "010 010\n010;011\n010, 012\n10,0x0d\n12,345\n")
    assert opened("--at 10 --at 12") == [10, 0, 11, 0, 12, 0, 13, 0, 0, 345]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_line_ends_that_straddle_reads(encoding):
    """Lines of an odd length put a CRLF across the end of some read."""
    Path("a").write_bytes(("1\r\n" * 200_000 + "x").encode(encoding))
    fails(2, "a, line 200001: ", "combine --group u8 a -", "1\n" * 200_001)


READERS = [
    "dpf-gen --bits 20 --input in",
    "dcf-gen --bits 20 --input in",
    "dmpf-gen --bits 20 --input in",
    "dpf-eval k.0 --points in",
    "dpf-eval k.0 k.0 k.0 --pairwise in",
    "combine --group u16 in ones",
    "pprf-puncture prf --input in",
    "pprf-eval prf --points in",
]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("alpha,beta", "remove any heading or comment"),
        ("# a comment", "remove any heading or comment"),
        ("-1", "is negative"),
        ("+1", "has a sign"),
        ("7.0", "a decimal point or a thousands separator"),
        ('"12,345"', "a decimal point or a thousands separator"),
        ("12'345", "a decimal point or a thousands separator"),
        ("1,000", "thousands separator"),
        ("12,345", "two readings, as its commas could be thousands separators"),
        ("12,34,567", "two readings"),
        ("12,345;", "two readings"),
        ("12 345;", "two readings, as its spaces could be thousands separators"),
        ("7,0", "two readings, as its comma could be a decimal comma"),
        ("1234,00", "two readings"),
        ("12\u00a0345", "outside ASCII"),
        ("\uff11", "outside ASCII"),
        ("1.2345E+04", "has an exponent"),
        ("12ab", "not a whole number in decimal, or in hex after 0x"),
        ("0x", "not a whole number"),
        ("0x1g", "not a whole number"),
        (",5", "an empty cell"),
        ("1\0", "not text"),
        ("1" * (2**20 + 1), "longer than 1 MiB"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_line_is_named_and_leaves_no_file(line, cause):
    deal([(1, 1)], 20)
    ok("pprf-gen --bits 20 --out prf")
    Path("ones").write_text("1\n" * 3)
    Path("in").write_bytes(f"1\r\n\r\n{line}\r\n1\r\n".encode())
    before = files()
    for reader in READERS:
        assert cause.encode() in fails(2, "in, line 3: ", f"{reader} --out new").stderr
    assert files() == before


@pytest.mark.parametrize("number", [2**20, 2**64 + 1, 2**128 + 1, f"{2**128 + 1:#x}"])
def test_a_point_is_never_wrapped(number):
    deal([(1, 1)], 20)
    for flag in ("--points", "--pairwise"):
        fails(2, "line 1: a point is outside the domain", f"dpf-eval k.0 {flag} -", str(number))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("1 2 3", "more than two numbers"), ("1,23,4", "more than two"), ("1,,2", "empty cell")],
)
def test_a_line_of_a_dealer_has_one_or_two_numbers(line, cause):
    fails(2, cause, "dpf-gen --bits 20", line)


@pytest.mark.parametrize("line", ["12,345", "1,234,567", "12,345 ", " 123,456", "12,345,,"])
def test_points_that_could_be_one_number_are_refused(line):
    deal([(1, 1)], 32)
    fails(2, "could be thousands separators", "dpf-eval k.0 --points -", line)


def test_broken_utf_16():
    fails(2, "line 2: it is not text in UTF-16LE", "dpf-gen --bits 8", "1\n2".encode("utf-16")[:-1])
    fails(2, "save text as UTF-8", "dpf-gen --bits 8", "1\n".encode("utf-16-le"))
