"""Files that are cut, flipped, foreign, newer or impossible, through each reader of keys."""

import gzip
import random
from dataclasses import replace
from pathlib import Path

import pytest
from testkit.container import Container, armor
from testkit.model import deal, some_pairs, text_halves
from testkit.process import fails, files, ok

READERS = {
    "dpf": ["dpf-eval bad --at 1", "dpf-eval bad --dot five --record-size 1", "inspect bad"],
    "text": ["dpf-eval bad --at 1", "inspect bad"],
    "prf": ["pprf-eval bad --at 1", "pprf-puncture bad --input five", "inspect bad"],
    "punctured": ["pprf-eval bad --at 1", "inspect bad"],
}


@pytest.fixture(params=READERS)
def sort(request):
    return request.param


def good(sort):
    """The container of a small key of that sort."""
    Path("five").write_text("5")
    if sort in ("dpf", "text"):
        return ok("dpf-gen --bits 3 --group bit --out0 - --out1 /dev/null --input five")
    key = ok("pprf-gen --bits 3 --out -")
    return key if sort == "prf" else ok("pprf-puncture - --input five --out -", key)


def refused(sort, data, cause, readers=slice(None)):
    Path("bad").write_bytes(armor(data) + b"\n" if sort == "text" else data)
    for reader in READERS[sort][readers]:
        message = fails(2, cause, f"{reader} --out new").stderr
        assert message.startswith((b"halftree: bad: ", b"halftree: bad, line "))
        assert not Path("new").exists()


def sweep(sort, size):
    """Places in a file, each with one reader in turn. One sort stands for all at every byte."""
    for turn, at in enumerate(range(0, size, 1 if sort == "dpf" else 7)):
        first = turn % len(READERS[sort])
        yield at, slice(first, first + 1)


def test_the_readers_take_a_good_file(sort):
    Path("bad").write_bytes(armor(good(sort)) if sort == "text" else good(sort))
    for reader in READERS[sort]:
        assert ok(f"{reader} --out -")


def test_cuts(sort):
    data = good(sort)
    refused(sort, b"", "it is empty")
    for at, reader in sweep(sort, len(data) - 1):
        refused(sort, data[: at + 1], "cut short", reader)


def test_flips(sort):
    data = good(sort)
    for at, reader in sweep(sort, len(data)):
        flipped = bytearray(data)
        flipped[at] ^= 1 << at % 5
        # The cause depends on the field, but the remedy is always another copy.
        refused(sort, flipped, "not a halftree" if at < 8 else " copy", reader)


def test_a_flipped_key_fails_its_checksum(sort):
    data = bytearray(good(sort))
    data[-40] ^= 1
    refused(sort, data, "frame 0 is damaged (the checksum fails)")


def test_bytes_after_the_end(sort):
    data = good(sort)
    refused(sort, data + b"\0", "bytes follow its end")
    refused(sort, data + data, "cannot be joined")


def test_foreign_files(sort):
    data = good(sort)
    for foreign in (
        b"\x89PNG\r\n\x1a\n" + bytes(40),
        b"12345 7\n",
        b"\0" * 100,
        b"x" + random.Random(1).randbytes(300),
        data.replace(b"\r\n", b"\n"),
    ):
        refused(sort, foreign, "not a halftree")


def test_a_compressed_key():
    """A reader that also takes text keys can say what the file is."""
    refused("dpf", gzip.compress(good("dpf"), mtime=0), "compressed with gzip")
    for sort in ("prf", "punctured"):
        refused(sort, gzip.compress(good(sort), mtime=0), "not a halftree", slice(-1))


def test_a_newer_version(sort):
    newer = replace(Container.parse(good(sort)), version=3).encode()
    refused(sort, newer, "format version is 3, newer")
    refused(sort, newer[:10] + b"laid out anew", "upgrade halftree")


def test_a_key_of_the_other_kind():
    refused("dpf", good("prf"), "a pprf-key file, where a DPF, DCF, DMPF or DMIF key", slice(2))
    refused("prf", good("dpf"), "a dpf-key file, where a PPRF key is needed", slice(2))


def patched(key, at, data):
    parameters = bytearray(key.parameters)
    parameters[at : at + len(data)] = data
    return replace(key, parameters=bytes(parameters))


def test_impossible_contents_under_right_checksums(sort):
    key = Container.parse(good(sort))
    [frame] = key.frames
    no_such_domain = "1 to 128 bits" if sort in ("dpf", "text") else "parameters that no"
    for forged, cause in [
        (replace(key, version=0), "header is damaged"),
        (replace(key, kind=0), "does not know"),
        (replace(key, kind=0xFFFF), "does not know"),
        (replace(key, party=2), "parameters that no"),
        (patched(key, 0, b"\0\1"), "parameters that no"),
        (patched(key, 2, b"\0"), no_such_domain),
        (patched(key, 2, b"\x81"), no_such_domain),
        (replace(key, parameters=b""), "cut short"),
        (replace(key, parameters=key.parameters[:-1]), "cut short"),
        (replace(key, parameters=key.parameters + b"\0"), "bytes follow"),
        (replace(key, frames=[frame + b"\0"]), "whole records"),
        (replace(key, frames=[frame[:1], frame[1:]]), "whole records"),
        (replace(key, frames=[]), "another count"),
        (replace(key, count=2**64 - 1), "another count"),
    ]:
        refused(sort, forged.encode(), cause)


@pytest.mark.parametrize("sort", ["dpf", "text"])
def test_impossible_shapes_under_right_checksums(sort):
    key = Container.parse(good(sort))
    refused(sort, patched(key, 3, b"\2").encode(), "parameters that no key has")
    for family, size in [(0, 8), (1, 24), (1, 256), (2, 0), (2, 4104), (2, 2**63), (3, 1), (4, 8)]:
        group = bytes([family]) + size.to_bytes(8, "little")
        refused(sort, patched(key, 4, group).encode(), "no such group")


def test_a_number_past_the_modulus():
    deal([(1, 1)], 3, "mod:7")
    key = Container.parse(files()["k.0"])
    key.frames = [key.frames[0][:-24] + (7).to_bytes(8, "little") + bytes(16)]
    refused("text", key.encode(), "not below its modulus")


def test_a_punctured_point_outside_the_domain():
    key = Container.parse(good("punctured"))
    key.frames = [b"\x08" + key.frames[0][1:]]
    refused("punctured", key.encode(), "outside its domain")


@pytest.mark.parametrize("sort", ["text", "prf", "punctured"])
def test_a_line_or_a_pprf_file_holds_one_key(sort):
    key = Container.parse(good(sort))
    refused(sort, replace(key, frames=key.frames * 2, count=2).encode(), "one key")
    refused(
        sort,
        replace(key, frames=[], count=0).encode(),
        "one key" if sort == "text" else "cut short",
    )


def test_a_frame_that_claims_too_much():
    header = Container.parse(good("dpf")).pieces()[0]
    refused("dpf", header + bytes(4) + b"\xff" * 4, "its length is impossible")


def test_damage_leaves_a_checked_prefix_on_a_stream():
    deal(some_pairs(400, 128), 128)
    key = Container.parse(files()["k.0"])
    header, first, second, *rest = key.pieces()
    other_party = Container.parse(files()["k.1"]).pieces()
    shares = ok("dpf-eval k.0 --at 1 --bare").splitlines(keepends=True)
    prefix = b"".join(shares[: 400 * len(key.frames[0]) // sum(map(len, key.frames))])
    for tail, cause in [
        ([], "cut short"),
        (rest, "out of order"),
        ([first, second, *rest], "out of order"),
        ([other_party[2], *rest], "checksum fails"),
    ]:
        data = b"".join([header, first, *tail])
        assert fails(2, cause, "dpf-eval - --at 1 --bare", data).stdout == prefix


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda key: key[:-1], "cut short"),
        (lambda key: key[:70] + b"\n" + key[70:], "cut short"),
        (lambda key: key[:70] + b"+" + key[71:], "a character does not belong"),
        (lambda key: key[:70] + key[71:], " copy"),
        (lambda key: key + b"==", "a character does not belong"),
        (lambda key: key.removeprefix(b"halftree:"), "starts with 'halftree:'"),
        (lambda key: key + b"\t" + key, "cut -f1 or cut -f2"),
        (lambda key: key + b",alice", "other columns"),
        (lambda key: b"alice " + key, "other columns"),
    ],
)
def test_a_spoilt_line_is_named(spoil, cause):
    keys = text_halves(ok("dpf-gen --bits 8", "1\n2\n3\n"))[0].split()
    Path("bad").write_bytes(b"\n".join([keys[0], b"", spoil(keys[1]), keys[2]]))
    for reader in READERS["text"]:
        assert cause.encode() in fails(2, "bad, line 3: ", f"{reader} --out new").stderr
        assert not Path("new").exists()


def test_blank_lines_alone_hold_no_key():
    fails(2, "holds no key", "dpf-eval - --all", "\n \r\n")
