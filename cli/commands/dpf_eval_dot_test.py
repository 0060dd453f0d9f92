"""dpf-eval --dot: two servers' answers XOR to the record that was asked for."""

import random
from pathlib import Path

import pytest
from testkit.model import LAYOUTS, deal
from testkit.process import fails, ok, shell


def database(size):
    data = random.Random(size).randbytes(size)
    Path("db").write_bytes(data)
    return data


def records(data, size, indices):
    return b"".join(data[i * size : (i + 1) * size].ljust(size, b"\0") for i in indices)


def retrieved(flags, feed=None):
    a, b = (ok(f"dpf-eval k.{party} {flags} --bare", feed) for party in "01")
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def ask(indices, bits, **options):
    deal([(index, 1) for index in indices], bits, "bit", **options)


@pytest.mark.parametrize("size", [1, 7, 32, 100, 1024])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_record_with_a_short_last_one(layout, size):
    """There are more keys than a job takes, and some ask past the end."""
    data = database(100 * size + size // 2)
    ask(range(128), 7, layout=layout)
    assert retrieved(f"--dot db --record-size {size} --pad") == records(data, size, range(128))


@pytest.mark.parametrize("threads", [1, 2, 256])
@pytest.mark.parametrize(("flag", "size"), [("24", 24), ("600K", 600 << 10)])
def test_a_database_of_many_jobs(flag, size, threads):
    data = database(2_000_001)
    last = len(data) // size
    indices = [last, 0, last // 2, last - 1]
    ask(indices, 64)
    answers = retrieved(f"--dot db --record-size {flag} --pad --threads {threads}")
    assert answers == records(data, size, indices)


@pytest.mark.parametrize("size", [5000, (8 << 20) + 5000])
def test_a_database_from_a_pipe(size):
    data = database(size)
    indices = [size // 64, 3]
    ask(indices, 20)
    assert retrieved("--dot - --record-size 64 --pad", data) == records(data, 64, indices)


def test_redirected_input_starts_where_the_shell_left_it():
    Path("db").write_bytes(b"heading\naabbcc")
    ask([1], 2)
    answer = shell("""
        for p in 0 1; do
          { read -r; halftree dpf-eval k.$p --dot - --record-size 2 --out a$p; } < db
        done
        halftree combine --group bytes a0 a1""")
    assert answer == b"bb"


def test_a_comparison_key_gives_the_xor_of_a_prefix():
    Path("db").write_bytes(bytes([1, 2, 4, 8, 16]))
    ask([3, 0, 7], 3, function="dcf")
    assert retrieved("--dot db --record-size 1") == bytes([7, 0, 31])


def test_records_may_fill_the_domain_and_no_more():
    ask([15], 4)
    data = database(16 * 8)
    assert retrieved("--dot db --record-size 8") == data[-8:]
    cause = "standard input: its 17 records are more than the 2^4 points"
    assert fails(2, cause, "dpf-eval k.0 --dot - --record-size 8", data + bytes(8)).stdout == b""


@pytest.mark.parametrize("source", ["db", "-"])
def test_a_record_size_must_divide_the_file(source):
    ask([3], 4)
    data = database(10 * 256)
    cause = "its 2560 bytes are not a whole number of records of 255"
    result = fails(2, cause, f"dpf-eval k.0 --dot {source} --record-size 255", data)
    assert result.stdout == b""
    assert b"--pad" in result.stderr
    assert retrieved(f"--dot {source} --record-size 256", data) == data[768:1024]


def test_an_empty_database_is_refused():
    ask([1, 2], 4)
    assert fails(2, "has no records", "dpf-eval k.0 --dot - --record-size 3", b"").stdout == b""
    assert retrieved("--dot - --record-size 3 --allow-empty", b"") == bytes(6)


@pytest.mark.parametrize(
    ("group", "flags", "cause"),
    [
        ("u8", "--dot db --record-size 8", "make it with --group bit"),
        ("bit", "--dot db", "needs --record-size"),
        ("bit", "--all --record-size 8", "needs --dot"),
        ("bit", "--all --pad", "needs --dot"),
        ("bit", "--dot db --record-size 0", "--record-size takes"),
        ("bit", "--dot db --record-size 65M", "--record-size takes"),
        ("bit", "--dot db --record-size 8 --format text", "leave out --format"),
        ("bit", "--dot db --record-size 8 --at 1", "do not go together"),
        ("bit", "--dot db --record-size 8 --sum", "do not go together"),
    ],
)
def test_bad_flags(group, flags, cause):
    database(64)
    deal([(1, 1)], 4, group)
    fails(2, cause, f"dpf-eval k.0 {flags}")
