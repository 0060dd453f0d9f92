"""Circuits, statements and witnesses: as people save them, and malformed."""

from pathlib import Path

import pytest
from testkit.circuits import NOBODY, PROVE, VERIFY, accepted, adder, install
from testkit.model import TEXT_FORMS
from testkit.process import fails

# Line 4 is blank. With a = 1 and b = 1, it gives 1.
SMALL = """4 6
2 1 1
1 1

2 1 0 1 2 AND
1 1 2 3 INV
1 1 1 4 EQ
2 1 3 4 5 XOR
"""
STATEMENTS, WITNESSES = "? 100 123\n5 6 11\n? ? 0xff\n", "23\n250 5\n"
THREE = "3 statements, 21 AND gates"


def accepted_by_a_plain_verifier(circuit, statements, witnesses):
    """The verifier compares what the prover has read with its own files."""
    install(circuit, statements, witnesses)
    Path("plain").write_text(adder(8))
    Path("claims").write_text(STATEMENTS)
    return accepted(verify="zk-verify --circuit plain --statement claims")


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_forms_of_statements_and_witnesses_change_nothing(form):
    save = TEXT_FORMS[form]
    assert accepted_by_a_plain_verifier(adder(8), save(STATEMENTS), save(WITNESSES)) == THREE


@pytest.mark.parametrize("gap", ["\t", ",", ";", ", ", "  "])
def test_separators(gap):
    texts = (text.replace(" ", gap) for text in (STATEMENTS, WITNESSES))
    assert accepted_by_a_plain_verifier(adder(8), *texts) == THREE


def test_ways_to_write_a_number():
    statements = f"? 0100 0X7B\n0x{'0' * 99}5 06 011\n? ? 255\n"
    assert accepted_by_a_plain_verifier(adder(8), statements, "023\n0xFa 0x05\n") == THREE


CIRCUIT_FORMS = {
    name: TEXT_FORMS[name]
    for name in ("bom", "crlf", "cr", "no last newline", "padded", "utf-16le")
} | {
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n \t\n"),
    "no blank line": lambda text: text.replace("\n\n", "\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
}


@pytest.mark.parametrize("form", CIRCUIT_FORMS)
def test_forms_of_a_circuit_change_nothing(form):
    circuit = CIRCUIT_FORMS[form](adder(8))
    assert accepted_by_a_plain_verifier(circuit, STATEMENTS, WITNESSES) == THREE


def refused(place, cause, commands=(VERIFY, PROVE)):
    for command in commands:
        result = fails(2, cause, f"{command} {NOBODY}")
        assert result.stderr.startswith(f"halftree: {place}".encode()), result.stderr
    return result


def test_the_small_circuit_is_good():
    install(SMALL, "? 1 1", "1")
    assert accepted() == "1 statement, 1 AND gates"


@pytest.mark.parametrize(
    ("line", "text", "named", "cause"),
    [
        (1, "4", 1, "the numbers of gates and of wires"),
        (1, "gates wires", 1, "is not a number"),
        (1, "5 6", 1, "it gives 5 gates, but there are 4"),
        (1, "3 6", 8, "more gates than the 3 that line 1 gives"),
        (1, "4 7", 3, "no gate sets wire 6"),
        (1, "4 5", 8, "wire 5 is out of range"),
        (1, f"4 {2**26}", 3, "no gate sets wire"),
        (1, f"4 {2**32 + 6}", 1, "out of range"),
        (1, f"{2**64 + 4} 6", 1, "out of range"),
        (2, "1 1 1", 2, "the older Bristol format is not read"),
        (2, "3 1 1", 2, "the number of inputs"),
        (2, "2 1 0", 2, "an input has no bits"),
        (2, "2 1 6", 2, "more bits than the 6 wires"),
        (3, "2 1", 3, "the number of outputs"),
        (3, "1 7", 3, "more bits than the 6 wires"),
        (3, "", 5, "the number of outputs"),
        (5, "2 1 0 6 2 AND", 5, "wire 6 is out of range"),
        (5, "2 1 0 1 6 AND", 5, "wire 6 is out of range"),
        (5, f"2 1 0 {2**32 + 1} 2 AND", 5, "out of range"),
        (5, "2 1 0 -1 2 AND", 5, "a wire is not a number"),
        (5, "2 1 0 3 2 AND", 5, "wire 3 is used before it is set"),
        (5, "2 1 0 2 2 AND", 5, "wire 2 is used before it is set"),
        (5, "2 1 0 1 1 AND", 5, "wire 1 is set a second time"),
        (5, "2 1 0 1 2 OR", 5, "the gate 'OR' is unknown"),
        (5, "2 1 0 1 2 \x1b[2J", 5, "is unknown"),
        (5, "2 1 0 1 2", 5, "is unknown"),
        (5, "AND", 5, "false count"),
        (5, "2 1 0 1 AND", 5, "false count"),
        (5, "3 1 0 1 2 AND", 5, "false count"),
        (5, "2 2 0 1 2 AND", 5, "false count"),
        (5, "MAND", 5, "false count"),
        (5, "4 2 0 1 0 1 2 MAND", 5, "false count"),
        (5, "4 2 0 1 0 1 2 2 MAND", 5, "wire 2 is set a second time"),
        (6, "2 1 2 2 3 INV", 6, "false count"),
        (6, "1 1 2 2 INV", 6, "wire 2 is set a second time"),
        (7, "1 1 2 4 EQ", 7, "the constant of an EQ gate is out of range"),
        (7, "1 1 5 4 EQW", 7, "wire 5 is used before it is set"),
        (8, "", 1, "is the file cut short?"),
    ],
)
def test_a_malformed_circuit_is_refused_by_line(line, text, named, cause):
    rows = SMALL.split("\n")
    rows[line - 1] = text
    install("\r\n".join(rows), "? 1 1", "1")
    refused(f"circuit, line {named}: ", cause)


@pytest.mark.parametrize(
    ("data", "start"),
    [
        *((data, ", line 1: ") for data in (b"", b"\n", b"4 6\n", b"? 1 1\n")),
        (b"\xfd7zXZ\0\0\x04\xe6\xd6", ": it is not text, but compressed with xz"),
        (b"\x89HTREE\r\n", ": it is not text, but a key"),
    ],
)
def test_a_file_that_is_no_circuit(data, start):
    install(data, "? 1 1", "1")
    refused(f"circuit{start}", "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("? 100", "it has 2 fields, but the circuit has 2 inputs and 1 outputs"),
        ("? 100 123 0", "it has 4 fields"),
        ("a,b,sum", "field 1 is not a number"),
        ("?? 100 123", "field 1 is not a number"),
        ("? -1 123", "field 2 is not a number"),
        ("? 100.0 123", "field 2 is not a number"),
        ("? 1e2 123", "field 2 is not a number"),
        ("? 100 7b", "field 3 is not a number"),
        ("? 100 ?", "field 3 is an output"),
        ("? 256 123", "field 2 does not fit its 8 bits"),
        (f"? 100 {2**64 + 123}", "field 3 does not fit its 8 bits"),
        ("?,1,000", "thousands separator"),
        ("?,,100,123", "an empty cell"),
    ],
)
def test_a_malformed_statement_is_refused_by_line(line, cause):
    install(adder(8), f"? 100 123\r\n\r\n{line}\r\n", "23\n23\n")
    refused("statement, line 3: ", cause)


@pytest.mark.parametrize("bits", [1, 7, 8, 9, 64, 65])
def test_a_value_is_never_wrapped(bits):
    largest = 2**bits - 1
    install(adder(bits), [("?", largest, largest - 1)], [largest])
    accepted()
    install(adder(bits), [("?", 0, 0)], [largest + 1])
    refused("witness, line 1: ", f"does not fit its {bits} bits", [PROVE])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("918273 918273", "it has 2 fields, but statement, line 2 has 1 '?'"),
        ("918273", "does not fit its 8 bits"),
        ("918273x", "is not a number"),
        ("-918273", "is not a number"),
        ("?", "is not a number"),
    ],
)
def test_a_malformed_witness_is_refused_by_line_and_not_shown(line, cause):
    install(adder(8), "? 100 123\n" * 2, f"23\n\n{line}\n")
    assert b"918273" not in refused("witness, line 3: ", cause, [PROVE]).stderr


def test_too_few_or_too_many_lines():
    install(adder(8), "? 100 123\n" * 2, "23\n")
    refused("witness", "has no line for statement, line 2", [PROVE])
    install(adder(8), "? 100 123\n", "23\n23\n")
    refused("witness, line 2: ", "no statement left for it", [PROVE])
    for nothing in ("", "\ufeff\r\n \n"):
        install(adder(8), nothing, "")
        refused("statement", "has no statement")
