"""Memory does not grow with the keys or the domain."""

import json
from pathlib import Path

import pytest
from testkit.model import deal, numbers
from testkit.process import ok, shell

pytestmark = pytest.mark.uninstrumented
MIB = 1 << 20


def peak(name):
    return json.loads(Path(name).read_text())["peak_rss_bytes"]


def peaks_of_a_pipeline(count):
    last = shell(f"""
        rm -f k0 k1 s0 s1; mkfifo k0 k1 s0 s1
        halftree dpf-eval k0 --at {count} --out s0 --threads 2 --stats eval & a=$!
        halftree dpf-eval k1 --at {count} --out s1 --threads 2 & b=$!
        halftree combine --group u64 --nonzero s0 s1 --stats combine & c=$!
        seq {count} | halftree dpf-gen --bits 20 --out0 k0 --out1 k1 --threads 2 --stats gen
        wait $a; wait $b; wait $c""")
    assert last.decode() == f"{count - 1} 1\n"
    return [peak(name) for name in ("gen", "eval", "combine")]


def peaks_of_text_keys(count):
    shares = shell(f"""
        seq {count} | halftree dpf-gen --bits 20 --threads 2 --stats gen | cut -f1 |
          halftree dpf-eval - --at 0 --at {count} --aggregate --threads 2 --stats eval""")
    assert len(numbers(shares)) == 2
    return [peak(name) for name in ("gen", "eval")]


@pytest.mark.parametrize(
    ("peaks", "many"), [(peaks_of_a_pipeline, 1_000_000), (peaks_of_text_keys, 100_000)]
)
def test_many_keys_need_the_memory_of_a_thousand(peaks, many):
    for small, large in zip(peaks(1000), peaks(many), strict=True):
        assert large < small + 6 * MIB


@pytest.mark.parametrize("threads", [2, 256])
@pytest.mark.parametrize(
    ("bits", "group", "function", "layout", "flags"),
    [
        (25, "u64", "dpf", "wide", "--format raw"),
        (23, "u64", "dpf", "wide", "--format text"),
        (23, "u128", "dcf", "narrow", "--sum"),
        (18, "xor4096", "dcf", "wide", "--format raw"),
        (30, "bit", "dpf", "wide", "--format raw"),
        (24, "bit", "dcf", "narrow", "--format raw"),
    ],
)
def test_a_whole_domain_stays_under_64_mib(bits, group, function, layout, flags, threads):
    deal([(1, 1)], bits, group, function, layout)
    ok(f"dpf-eval k.0 --all {flags} --threads {threads} --out /dev/null --stats stats")
    assert peak("stats") < 64 * MIB


@pytest.mark.parametrize("threads", [2, 256])
def test_the_pprf_and_a_large_database_stay_under_64_mib(threads):
    flags = f"--threads {threads} --out /dev/null --stats stats"
    ok("pprf-gen --bits 23 --out prf")
    ok(f"pprf-eval prf --all --format raw {flags}")
    assert peak("stats") < 64 * MIB

    with Path("db").open("wb") as database:
        database.truncate(128 * MIB)
    deal([(1, 1)], 22, "bit")
    for size in ("32", "1M"):
        ok(f"dpf-eval k.0 --dot db --record-size {size} {flags}")
        assert peak("stats") < 64 * MIB
