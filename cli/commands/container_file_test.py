"""Bad files of correlations, seeds, keys, queries and commitments, in each of their readers."""

import shlex
import struct
from pathlib import Path

import pytest
from testkit.avc import SHAPE
from testkit.container import Container, flipped, forged, hashed, patched, reframed
from testkit.correlations import SAMPLE_COUNT, sample
from testkit.process import SAMPLES, fails, files

KEYED = "cot-extend --role sender --count 1 --listen 127.0.0.1:0 --channel-key bad"
ENCODING = shlex.quote(str(SAMPLES / "psi.enc"))
COMMITMENT, OPENING = (shlex.quote(str(SAMPLES / f"avc-128.{end}")) for end in ("com", "open"))
READERS = {
    "psi.key": ["export bad --part secret", "psi-encode --key bad"],
    "psi.key.pub": ["export bad --part public"],
    "psi.query": ["export bad --part vuf", f"psi-match bad --encoding {ENCODING}"],
    "oprf.key": ["export bad --part secret", "oprf-eval --key bad"],
    "oprf.key.pub": ["export bad --part public"],
    "oprf-malicious.state": [],
    "avc-128.com": [f"avc-verify bad {OPENING} --hide 3"],
    "avc-128.state": ["export bad --part messages", "avc-open bad --hide 3"],
    "avc-128.open": [f"avc-verify {COMMITMENT} bad --hide 3"],
}


def readers_of(name):
    if name in READERS:
        return ["inspect bad", *READERS[name]]
    if name == "channel.key":
        return ["inspect bad", "export bad --part secret", KEYED]
    if "seed" in name:
        return ["inspect bad", "pcg-expand bad"]
    stem, party = name.split(".")
    Path("other").write_bytes(sample(f"{stem}.{1 - int(party)}"))
    part = "values" if party == "1" else "m0" if stem.startswith("rot") else "delta"
    return ["inspect bad", f"export bad --part {part}", "check bad other", "check other bad"]


def refused(name, data, cause):
    """`data` stands in for the sample `name`."""
    Path("bad").write_bytes(data)
    for command in readers_of(name):
        assert b"halftree: bad" in fails(2, cause, f"{command} --out new").stderr
    assert "new" not in files()


NAMES = ["cot.0", "rot.1", "vole-gold384.1", "cot-seed.1", "vole-p61-seed-lpn.0", "channel.key"]
NAMES += ["cot-192.0", "rot-256.1", "cot-192-seed.1", *READERS]


@pytest.mark.parametrize("name", NAMES)
def test_cut_or_flipped_in_each_piece(name):
    data, start = sample(name), 0
    for piece in Container.parse(data).pieces():
        end = start + len(piece)
        for at in (start + 1, end - 9, end - 1):
            refused(name, data[:at], "cut short")
            refused(name, flipped(data, at), "")
        if start:
            refused(name, data[:start], "cut short")
        start = end


@pytest.mark.parametrize("name", NAMES)
def test_empty_foreign_newer_or_joined(name):
    data = sample(name)
    refused(name, b"", "empty")
    refused(name, b"\x89PNG\r\n\x1a\n" + bytes(99), "not a halftree file")
    refused(name, forged(data, version=3), "upgrade halftree")
    refused(name, forged(data, kind=999), "upgrade halftree")
    refused(name, data + data, "bytes follow its end")


@pytest.mark.parametrize(
    ("at", "new"),
    [
        (0, struct.pack("<H", 129)),
        (2, b"\x05"),
        (3, b"\x02"),
        (4, b"\x02"),
        (5, struct.pack("<Q", 0)),
        (5, struct.pack("<Q", 2**40 + 1)),
    ],
    ids=["level", "type", "security", "output", "none", "too many"],
)
@pytest.mark.parametrize("name", ["cot.0", "vole-p61.1", "cot-seed.1"])
def test_impossible_parameters(name, at, new):
    parameters = patched(Container.parse(sample(name)).parameters, at, new)
    refused(name, forged(sample(name), parameters=parameters), "no correlations have")


@pytest.mark.parametrize(
    "shape",
    [
        (129, 5, 1),
        (128, 1, 1),
        (128, 2**26 + 1, 1),
        (128, 5, 0),
        (128, 5, 2**16 + 1),
        (128, 2**26, 65),
    ],
)
@pytest.mark.parametrize("name", ["avc-128.com", "avc-128.state", "avc-128.open"])
def test_impossible_shapes(name, shape):
    refused(name, forged(sample(name), parameters=SHAPE.pack(*shape)), "a commitment has level")


def test_only_cots_have_the_higher_levels():
    parameters = patched(Container.parse(sample("vole-gf128.0")).parameters, 0, b"\0\1")
    data = forged(sample("vole-gf128.0"), parameters=parameters)
    refused("vole-gf128.0", data, "no correlations have")


@pytest.mark.parametrize("name", NAMES)
def test_impossible_headers(name):
    data = sample(name)
    parameters = Container.parse(data).parameters
    refused(name, forged(data, party=2), "its header ")
    refused(name, forged(data, parameters=parameters + b"\0"), "")
    if parameters:
        refused(name, forged(data, parameters=parameters[:-1]), "")


@pytest.mark.parametrize(("name", "kind"), [("cot.0", 7), ("rot.1", 8), ("vole-gf128.0", 6)])
def test_a_kind_that_belies_its_parameters(name, kind):
    refused(name, forged(sample(name), kind=kind), "no correlations have")


@pytest.mark.parametrize("name", ["cot.1", "rot.0", "cot-256.0", "rot-192.1", "vole-p61.0"])
def test_other_than_the_promised_count(name):
    *delta, records = Container.parse(sample(name)).frames
    size = len(records) // SAMPLE_COUNT
    for changed in (records[:-size], records + records[:size]):
        data = forged(sample(name), frames=[*delta, changed], count=len(changed) // size)
        refused(name, data, f"does not hold the {SAMPLE_COUNT} correlations")


ONES = b"\xff" * 48


@pytest.mark.parametrize(
    ("name", "frame", "at", "new", "cause"),
    [
        ("cot.0", 0, 0, b"\0", "Delta is out of range"),
        ("cot.0", 1, 16, b"\1", "out of range"),
        ("rot.1", 0, 16, b"\2", "not a bit"),
        ("cot-192.0", 0, 0, b"\0", "Delta is out of range"),
        ("cot-256.0", 1, 32, b"\1", "out of range"),
        ("rot-192.1", 0, 24, b"\2", "not a bit"),
        ("vole-p61.0", 0, 0, struct.pack("<Q", 2**61 - 1), "Delta is out of range"),
        ("vole-p61.1", 0, 8, struct.pack("<Q", 2**61 - 1), "out of range"),
        ("vole-gold384.1", 0, 48, ONES, "out of range"),
        ("vole-bls-fr.0", 1, 0, ONES[:32], "out of range"),
        ("cot-seed.0", 0, 0, b"\0", "Delta is out of range"),
        ("cot-seed.1", 0, 0, b"\2", "no seed is"),
        ("vole-p61-seed-lpn.1", 0, 1, ONES[:4], "LPN set"),
        ("vole-p61-seed-lpn.1", 0, 13, ONES[:4], "impossible round"),
        ("vole-p61-seed-lpn.1", 0, 17, ONES[:4], "impossible round"),
        ("vole-p61-seed-lpn.1", 0, 25, bytes(4), "impossible round"),
        ("vole-p61-seed-lpn.1", 0, 25, struct.pack("<I", 6000), "do not fit together"),
        ("vole-p61-seed-lpn.1", 0, 61, ONES[:8], "out of range"),
        ("vole-p61-seed-lpn.1", 0, 61 + 2048 * 16, b"\x10", "one of its trees"),
        ("psi.key", 0, 0, bytes(32), "out of range"),
        ("psi.key", 0, 0, ONES[:32], "out of range"),
        ("psi.key", 0, 0, bytes(8), "not the one that its id names"),
        ("psi.key.pub", 0, 96, bytes(8), "not the one that its id names"),
        ("psi.query", 0, 0, bytes(8), "not the one that its id names"),
        ("psi.query", 0, 129, b"\0", "no columns"),
        ("psi.query", 0, 130, ONES[:7], ""),
        ("psi.query", 0, 138, ONES[:7], ""),
        ("psi.query", 0, 146, ONES[:32], "out of order"),
        ("psi.query", 0, 146, bytes(32), "a row has no value"),
        ("oprf.key", 0, 47, b"\x40", "out of range"),
        ("oprf.key", 0, 0, bytes(8), "not the one that its id names"),
        ("oprf.key.pub", 0, 0, bytes(8), "not the one that its id names"),
        ("oprf-malicious.state", 0, 0, b"\4", "mark is out of range"),
        ("oprf-malicious.state", 1, 352, bytes(8), "out of range"),
        ("oprf-malicious.state", 3, 0, ONES, "out of range"),
        ("avc-128.open", 0, 0, b"\5", "the index 5 is out of range"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_impossible_contents(name, frame, at, new, cause):
    refused(name, reframed(sample(name), frame, lambda old: patched(old, at, new)), cause)


@pytest.mark.parametrize(
    ("name", "domain", "new", "cause"),
    [
        ("psi.key.pub", "halftree PSI key", b"\xc0" + bytes(95), "no point of the right group"),
        ("psi.key.pub", "halftree PSI key", ONES, "no point of the right group"),
        ("oprf.key.pub", "halftree OPRF key", bytes(48), "values that no key gives"),
        ("oprf.key.pub", "halftree OPRF key", b"\2" + bytes(47), "values that no key gives"),
    ],
    ids=["identity", "no point", "zero", "no power"],
)
def test_an_impossible_public_key_under_its_own_id(name, domain, new, cause):
    key = patched(Container.parse(sample(name)).frames[0], 0, new)
    refused(name, forged(sample(name), frames=[key], id=hashed(domain, key)[:16]), cause)


@pytest.mark.parametrize("name", ["cot-seed.1", "vole-gf128-seed-lpn.0"])
def test_a_seed_that_promises_more_than_it_holds(name):
    parameters = patched(Container.parse(sample(name)).parameters, 5, struct.pack("<Q", 2**22))
    refused(name, forged(sample(name), parameters=parameters), "")


def test_a_file_of_another_kind():
    Path("bad").write_bytes(sample("cot.0"))
    cause = "it is a cot file, where a seed from --compress or FOLEAGE is needed"
    fails(2, cause, "pcg-expand bad")
    fails(2, "it is a cot file, where a channel key", KEYED)
