"""check tells a valid pair from two good files that are not one."""

import os
from pathlib import Path

import pytest
from testkit.container import Container, flipped, forged
from testkit.correlations import (
    KINDS,
    SAMPLE_COUNT,
    WIDE,
    WIDTH,
    extend,
    output_of,
    sample,
    sample_pair,
)
from testkit.model import FUNCTIONS, LAYOUTS, deal, some_pairs
from testkit.peers import agree
from testkit.process import fails, files, ok, shell


def refused(cause, first, second):
    for order in ((first, second), (second, first)):
        result = fails(1, cause, ["check", *order])
        assert b"are not a valid pair" in result.stderr
        assert result.stdout == b""


def alter(name, frame, at):
    """Writes `altered`, with one bit flipped and right checksums."""
    frames = Container.parse(files()[name]).frames
    frames[frame] = flipped(frames[frame], at)
    Path("altered").write_bytes(forged(files()[name], frames=frames))


@pytest.mark.parametrize("kind", KINDS)
def test_correlations_in_either_order(kind):
    sample_pair(kind)
    verdict = f"ok: {SAMPLE_COUNT} correlations\n".encode()
    assert ok("check s r") == ok("check r s") == ok("check - s", files()["r"]) == verdict


@pytest.mark.parametrize("group", ["bit", "u64", "xor72", "mod:1000003"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_keys(function, layout, group):
    deal(some_pairs(3, 20, group), 20, group, function, layout)
    assert ok("check k.0 k.1") == ok("check k.1 k.0") == b"ok: 3 keys\n"
    frames = Container.parse(files()["k.1"]).frames
    alter("k.1", 0, sum(map(len, frames)) // 3 + 5)
    refused("key 1 is wrong", "k.0", "altered")


def test_one_of_each():
    deal([(1, 1)], 8)
    agree(extend("cot", 1))
    assert (ok("check k.0 k.1"), ok("check s r")) == (b"ok: 1 key\n", b"ok: 1 correlation\n")


@pytest.mark.usefixtures("keys")
def test_halves_that_do_not_belong_together():
    for run in "12":
        agree(extend("cot", 9), (f"s{run}", f"r{run}"))
    deal([(5, 7)], 8, out="again")
    for first, second in [("s1", "r2"), ("k.0", "again.1"), ("k.0", "r1")]:
        refused("different runs", first, second)
    for name in ("s1", "r1", "k.0"):
        refused("the same party's", name, name)
    for name in ("r2", "k.1"):
        Path("renamed").write_bytes(forged(files()[name], id=Container.parse(files()["s1"]).id))
        refused("is wrong" if name == "r2" else "kinds or parameters differ", "s1", "renamed")


@pytest.mark.parametrize("record", [0, SAMPLE_COUNT - 1])
@pytest.mark.parametrize("kind", KINDS)
def test_one_altered_record(kind, record):
    sample_pair(kind)
    size = len(Container.parse(files()["r"]).frames[0]) // SAMPLE_COUNT
    alter("r", 0, record * size)
    refused(f"correlation {record} is wrong", "s", "altered")
    if output_of(kind) != "rot":  # Nothing binds the pad that was not chosen.
        alter("s", 1, record * len(Container.parse(files()["s"]).frames[0]))
        refused(f"correlation {record} is wrong", "altered", "r")
        alter("s", 0, 0)
        refused("is wrong", "altered", "r")


@pytest.mark.parametrize("kind", WIDE)
def test_the_last_byte_of_a_wide_block_counts(kind):
    sample_pair(kind)
    alter("r", 0, WIDTH[kind] - 1)
    refused("correlation 0 is wrong", "s", "altered")


def test_an_altered_record_in_a_late_frame():
    """The halves' frames end at different records."""
    agree(extend("p61", 100_001))
    alter("r", -1, -8)
    refused("correlation 100000 is wrong", "s", "altered")


def test_a_key_that_only_one_half_has():
    deal(some_pairs(2, 8), 8)
    (keys,) = Container.parse(files()["k.1"]).frames
    Path("short").write_bytes(forged(files()["k.1"], frames=[keys[: len(keys) // 2]], count=1))
    refused("one has more keys", "k.0", "short")


def test_keys_straight_from_their_dealer():
    for name in ("k0", "k1"):
        os.mkfifo(name)
    verdict = shell("""
        seq 5000 | halftree dpf-gen --bits 20 --out0 k0 --out1 k1 & dealer=$!
        halftree check k0 k1; wait $dealer""")
    assert verdict == b"ok: 5000 keys\n"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cot-seed.1", "expand it with pcg-expand"),
        ("channel.key", "not half of a pair: it is of the kind channel-key"),
        ("pprf.key", "not half of a pair: it is of the kind pprf-key"),
    ],
)
def test_files_that_are_no_half(name, cause):
    sample_pair("cot")
    fails(2, cause, "check s -", sample(name))


@pytest.mark.usefixtures("keys")
def test_text_keys_are_named_as_such():
    first, _ = ok("dpf-gen --bits 8", b"5\n").split(b"\t")
    for command in ("check - k.1", "check k.0 -"):
        fails(2, "standard input: it holds keys as text", command, first)


@pytest.mark.usefixtures("keys")
def test_a_key_with_an_impossible_header_is_a_bad_file():
    fails(2, "standard input: ", "check k.0 -", forged(files()["k.1"], party=2))
