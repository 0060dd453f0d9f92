"""dpf-eval: every way to choose keys and points, and the sums over each."""

import random
from pathlib import Path

import numpy as np
import pytest
from testkit.model import (
    FUNCTIONS,
    LAYOUTS,
    Group,
    deal,
    lines,
    numbers,
    opened,
    plain,
    some_pairs,
    text_halves,
)
from testkit.process import fails, files, ok, run, shell

KINDS_OF_GROUP = ["bit", "u8", "u128", "xor24", "mod:1000003"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("group", ["bit", "u64"])
def test_each_choice_of_points_gives_the_same_shares(group, function, layout):
    deal([(1029, 1)], 11, group, function, layout)
    whole = numbers(ok("dpf-eval k.1 --all"))
    assert Group(group).add_each(numbers(ok("dpf-eval k.0 --all")), whole) == plain(
        [(1029, 1)], range(2048), function
    )
    for first, end in [(0, 2048), (7, 7), (1025, 1033), (1025, 1034), (3, 2047), (2048, 2048)]:
        assert numbers(ok(f"dpf-eval k.1 --range {first}:{end}")) == whole[first:end]
    points = [2047, 1029, 0, 1029]
    wanted = [whole[x] for x in points]
    assert numbers(ok("dpf-eval k.1" + "".join(f" --at {x}" for x in points))) == wanted
    assert numbers(ok("dpf-eval k.1 --points -", lines(points))) == wanted
    assert numbers(ok("dpf-eval k.1 k.1 k.1 k.1 --pairwise -", lines(points))) == wanted


@pytest.mark.parametrize("edge", [2**64, 2**127, 2**128 - 20])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_ranges_in_a_large_domain(function, edge):
    pairs = [(edge - 1, 3), (edge, 4), (edge + 19, 5)]
    deal(pairs, 128, function=function)
    points = range(edge - 20, edge + 20)
    assert opened(f"--range {points.start}:{points.stop:#x}") == plain(pairs, points, function)


@pytest.mark.parametrize("count", [4095, 4096, 4097, 8193])
def test_points_on_either_side_of_a_job(count):
    """With 256 threads, a job has 4096 raw values of u64, or a power of two that divides that."""
    pairs = [(count - 1, 9), (4096, 8)]
    deal(pairs, 14, function="dcf")
    Path("points").write_text(lines(range(count)))
    for flags in (f"--range 0:{count}", "--points points"):
        assert raw_sums(f"{flags} --threads 256") == plain(pairs, range(count), "dcf")
        assert opened(f"{flags} --threads 256 --sum --public-set") == [
            9 * (count - 1),
            8 * min(count, 4096),
        ]


def raw_sums(flags, feed=None):
    a, b = (ok(f"dpf-eval k.{party} --format raw {flags}", feed) for party in "01")
    return (np.frombuffer(a, "<u8") + np.frombuffer(b, "<u8")).tolist()


@pytest.mark.parametrize("count", [1023, 1024, 1025, 2049])
def test_keys_on_either_side_of_a_job(count):
    """With 64 threads, a job has 4096 lines of u64, and so 1024 keys over 2 bits."""
    pairs = some_pairs(count, 2)
    deal(pairs, 2)
    assert opened("--all --threads 64") == plain(pairs, range(4))


def test_more_points_than_memory_holds(tmp_path):
    pairs = [(600, 3), (10, 4)]
    deal(pairs, 10, function="dcf")
    points = random.Random(1).choices(range(1024), k=2**19 + 5000)
    text = lines(points)
    Path("points").write_text(text)
    wanted = plain(pairs, points, "dcf")
    assert raw_sums("--points points") == wanted
    assert raw_sums("--points -", text) == wanted

    before = files()
    ok("dpf-eval k.0 --points points --sum --public-set", env={"TMPDIR": str(tmp_path)})
    assert files() == before
    fails(3, "TMPDIR", "dpf-eval k.0 --points points", env={"TMPDIR": "missing"})


@pytest.mark.usefixtures("keys")
def test_an_empty_list_of_points_gives_no_sum_and_replaces_no_file():
    result = run("dpf-eval k.0 --points - --bare", "")
    assert (result.returncode, result.stdout) == (0, b"")
    assert b"has no points" in result.stderr
    Path("s").write_text("good")
    fails(2, "--allow-empty", "dpf-eval k.0 --points - --out s", "")
    assert Path("s").read_text() == "good"
    fails(2, "--allow-empty", "dpf-eval k.0 --points - --sum --public-set", "")
    assert opened("--points - --sum --public-set --allow-empty --quiet", feed="") == [0]


@pytest.mark.parametrize("threads", [1, 256])
@pytest.mark.parametrize(("count", "bits", "first", "end"), [(700, 4, 1, 14), (3, 19, 5, 2**19)])
@pytest.mark.parametrize("group", KINDS_OF_GROUP)
def test_sum(group, count, bits, first, end, threads):
    pairs, model = some_pairs(count, bits, group), Group(group)
    deal(pairs, bits, group)
    flags = f"--range {first}:{end} --sum --threads {threads}"
    wanted = [beta if first <= alpha < end else 0 for alpha, beta in pairs]
    assert opened(flags, group) == wanted
    assert opened(f"{flags} --aggregate", group) == [model.total(wanted)]


@pytest.mark.parametrize("threads", [1, 256])
@pytest.mark.parametrize(("count", "bits", "first", "end"), [(700, 4, 1, 14), (5, 14, 5, 2**14)])
@pytest.mark.parametrize("group", KINDS_OF_GROUP)
def test_aggregate(group, count, bits, first, end, threads):
    pairs, model = some_pairs(count, bits, group), Group(group)
    deal(pairs, bits, group)
    histogram = [0] * 2**bits
    for alpha, beta in pairs:
        histogram[alpha] = model.add(histogram[alpha], beta)
    flags = f"--aggregate --threads {threads}"
    assert opened(f"{flags} --range {first}:{end}", group) == histogram[first:end]
    assert (
        opened(f"{flags} --points -", group, feed=lines(range(end)[::-1]))
        == (histogram[:end][::-1])
    )


@pytest.mark.usefixtures("keys")
def test_aggregate_keeps_to_memory():
    assert opened("--all --aggregate --memory 2K") == plain([(5, 7)], range(256))
    fails(2, "2048 bytes of sums; raise --memory", "dpf-eval k.0 --all --aggregate --memory 2047")
    assert opened("--all --aggregate --sum --memory 8") == [7]
    deal([(5, 7)], 40)
    fails(2, "raise --memory from 1G", "dpf-eval k.0 --all --aggregate")


@pytest.mark.parametrize("group", KINDS_OF_GROUP)
def test_pairwise(group):
    pairs = some_pairs(3000, 40, group)
    deal(pairs, 40, group, "dcf")
    points = [alpha for alpha, _ in some_pairs(3001, 40)[1:]]
    wanted = [beta if x < alpha else 0 for x, (alpha, beta) in zip(points, pairs, strict=True)]
    assert opened("--pairwise -", group, feed=lines(points)) == wanted
    total = opened("--pairwise - --sum --aggregate", group, feed=lines(points))
    assert total == [Group(group).total(wanted)]


@pytest.mark.parametrize(("count", "cause"), [(0, "fewer"), (2, "fewer"), (4, "more")])
def test_pairwise_needs_a_point_for_each_key(count, cause):
    deal(some_pairs(3, 8), 8)
    fails(2, f"{cause} points than", "dpf-eval k.0 --pairwise - --out s", lines(range(count)))
    assert not Path("s").exists()


def test_several_files_of_every_sort():
    deal([(1, 2), (3, 4)], 3, out="a")
    deal([], 3, out="none")
    deal([(5, 6)], 3, function="dcf", layout="narrow", out="[b,c]")
    for party, half in enumerate(text_halves(ok("dpf-gen --bits 3", "7 8"))):
        Path(f"-t.{party}").write_bytes(half)
    assert opened("", keys="none.{} a.{} --all none.{} [b,c].{} -- -t.{}") == (
        plain([(1, 2), (3, 4)], range(8))
        + plain([(5, 6)], range(8), "dcf")
        + plain([(7, 8)], range(8))
    )


def test_text_keys_of_different_runs_in_one_stream():
    text, wanted = b"", []
    for count, (function, layout) in enumerate([(f, lay) for f in FUNCTIONS for lay in LAYOUTS]):
        for pairs in (some_pairs(count + 1, 6), some_pairs(1, 6)):
            text += ok(f"{function}-gen --bits 6 --layout {layout}", lines(pairs))
            wanted += plain(pairs, range(64), function)
    for party, half in enumerate(text_halves(text)):
        Path(f"k.{party}").write_bytes(half)
    assert opened("--all") == wanted
    assert opened("--all --aggregate") == [sum(wanted[x::64]) % 2**64 for x in range(64)]


def test_keys_go_through_cut():
    shares = shell("""
        seq 0 9 | halftree dpf-gen --bits 20 > both
        for column in 1 2; do cut -f$column both | halftree dpf-eval - --at 3; done""")
    values = numbers(shares)
    assert Group("u64").add_each(values[:10], values[10:]) == [x == 3 for x in range(10)]


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize("flags", ["--bits 9", "--bits 8 --group u32"])
def test_keys_must_have_one_domain_and_group(flags):
    ok(f"dpf-gen {flags} --out other", "1")
    fails(2, "other.0: this key has", "dpf-eval k.0 other.0 --at 1")
    mixed = text_halves(ok("dpf-gen --bits 8", "1\n2") + ok(f"dpf-gen {flags}", "1"))[0]
    fails(2, "line 3: this key has", "dpf-eval - --at 1", mixed)


@pytest.mark.usefixtures("keys")
def test_a_missing_file_is_found_before_any_work():
    assert fails(3, "cannot open 4", "dpf-eval k.0 --at 3 4").stdout == b""


@pytest.mark.parametrize(
    ("bits", "flags", "cause"),
    [
        (8, "", "say where to evaluate"),
        (8, "--all --at 1", "do not go together"),
        (8, "--range 0:1 --pairwise k.1", "do not go together"),
        (8, "--pairwise k.1 --aggregate", "add --sum"),
        (8, "--all --format json", "text, binary, raw, npy"),
        (8, "--all --bogus", "not expected"),
        (8, "--at 256", "the last point is 255"),
        (8, "--at -1", "negative"),
        (8, "--at x", "in hex after 0x\n"),
        (8, "--points k.1", "not text, but a key"),
        (8, "--at 1,2", "repeat it"),
        (8, "--range 0:257", "passes the end"),
        (8, "--range 5:4", "ends before it starts"),
        *((8, f"--range={text}", "FROM:TO") for text in ("5", "5:", ":5", "1:2:3", "-1:5", "1-5")),
        (49, "--all", "the limit is 2^48"),
        (128, "--all", "the limit is 2^48"),
        (64, f"--range 1:{2**48 + 2}", "more than 2^48"),
        (64, f"--range 0:{2**64}", "more than 2^48"),
        (64, f"--range {2**64}:{2**64 + 1}", "passes the end"),
        (64, f"--at {2**64}", "outside the domain"),
        (128, f"--range 0:{2**128}", "more than 2^48"),
        (128, f"--range {2**128}:{2**128 + 1}", "passes the end"),
        (128, f"--range 0:{2**256 + 1}", "passes the end"),
        (128, f"--range {2**128}:0", "ends before it starts"),
        (128, f"--at {2**128}", "outside the domain"),
    ],
)
def test_bad_flags(bits, flags, cause):
    deal([(1, 1)], bits)
    assert fails(2, cause, f"dpf-eval k.0 {flags}").stdout == b""


def test_a_text_key_in_place_of_points(keys):
    fails(2, "the start of a key", "dpf-eval k.0 --points -", ok("dpf-gen --bits 8", "1\n"))
