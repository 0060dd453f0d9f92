"""export, and the channel keys that it prints."""

import re
from pathlib import Path

import pytest
from testkit.container import Container, forged
from testkit.correlations import (
    KINDS,
    SAMPLE_COUNT,
    check_relation,
    exported,
    extend,
    sample,
    sample_pair,
)
from testkit.peers import agree
from testkit.process import fails, files, ok


@pytest.mark.parametrize("kind", KINDS)
def test_the_relation_holds_in_each_format(kind):
    sample_pair(kind)
    text, raw, npy = (check_relation(kind, SAMPLE_COUNT, form=f) for f in ("text", "raw", "npy"))
    assert text == raw == npy


@pytest.mark.parametrize(
    ("kind", "part", "line"),
    [
        ("cot", "values", "[01]"),
        ("rot", "values", "[01]"),
        ("cot", "macs", "0x[0-9a-f]{32}"),
        ("rot", "chosen", "0x[0-9a-f]{32}"),
        ("cot-192", "values", "[01]"),
        ("cot-192", "macs", "0x[0-9a-f]{48}"),
        ("rot-256", "chosen", "0x[0-9a-f]{64}"),
        ("gf128", "values", "0x[0-9a-f]{32}"),
        *((field, "macs", "[1-9][0-9]*") for field in ("p61", "gold384", "bls-fr")),
    ],
)
def test_text_is_hex_for_strings_and_decimal_for_numbers(kind, part, line):
    sample_pair(kind)
    text = ok(f"export - --part {part}", files()["r"]).decode()
    assert re.fullmatch(f"({line}\n){{{SAMPLE_COUNT}}}", text)


@pytest.mark.parametrize("kind", ["cot", "rot", "rot-192"])
def test_bits_run_on_across_frames_of_any_size(kind):
    agree(extend(kind, 100_003))
    bits = exported("r", "values", kind, "text")
    assert exported("r", "values", kind) == [*bits, 0, 0, 0, 0, 0]
    assert exported("r", "values", kind, "npy") == bits
    records = b"".join(Container.parse(files()["r"]).frames)
    step = 1001 * len(records) // len(bits)
    frames = [records[at : at + step] for at in range(0, len(records), step)]
    Path("odd").write_bytes(forged(files()["r"], frames=frames))
    assert exported("odd", "values", kind)[: len(bits)] == bits


@pytest.mark.parametrize(
    ("name", "flags", "cause"),
    [
        ("cot.0", "--part macs", "it has: delta, keys"),
        ("cot.1", "--part delta", "it has: values, macs"),
        ("rot.0", "--part delta", "it has: m0, m1"),
        ("rot.1", "--part macs", "it has: values, chosen"),
        ("channel.key", "--part public", "it has: secret"),
        ("psi.key", "--part vuf", "it has: public, signer, secret"),
        ("psi.key.pub", "--part secret", "it has: public, signer"),
        ("psi.query", "--part secret", "it has: vuf, inputs, public, signer"),
        ("psi.enc", "--part public", "no part to export"),
        ("oprf.key", "--part delta", "it has: public, secret"),
        ("oprf.key.pub", "--part secret", "it has: public"),
        ("oprf-malicious.state", "--part values", "no part to export"),
        ("cot-seed.0", "--part delta", "expand it with pcg-expand"),
        ("dpf-wide-u64.0", "--part keys", "no part to export: it holds keys"),
        ("cot.0", "", "--part is required"),
        ("cot.0", "--part keys --format csv", "--format cannot be"),
        ("cot.0", "--part keys --format npy", "npy goes to a file"),
    ],
)
def test_misuse(name, flags, cause):
    assert fails(2, cause, f"export - {flags}", sample(name)).stdout == b""


def test_delta_of_a_cut_file_is_not_printed():
    assert fails(2, "cut short", "export - --part delta", sample("cot.0")[:-1]).stdout == b""


def test_each_channel_key_is_new():
    keys = [ok("keygen channel --out -") for _ in range(2)]
    first, second = map(Container.parse, keys)
    assert first.id != second.id
    assert first.frames != second.frames
    assert [ok("export - --part secret --format raw", keys[0])] == first.frames
    assert len(first.frames[0]) == 32


@pytest.mark.parametrize(
    ("words", "cause"),
    [("channel", "--out is required"), ("--out k", "KIND is required"), ("rsa --out k", "channel")],
)
def test_misuse_of_keygen(words, cause):
    fails(2, cause, f"keygen {words}")
    assert not files()
