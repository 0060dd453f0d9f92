"""dpf-gen, dcf-gen and dmpf-gen between two parties that hold only shares."""

import json
import random
from pathlib import Path

import pytest
from testkit.model import FUNCTIONS, LAYOUTS, TEXT_FORMS, Group, lines, opened, plain, some_pairs
from testkit.peers import LOOPBACK, meet, succeeded
from testkit.process import failed, fails, files, ok
from testkit.relay import HELLO, Relay

LISTEN = f"--listen {LOOPBACK}:0"


def share(pairs, bits, group="u64"):
    """Writes in.0 and in.1."""
    rng, ring = random.Random(1), Group(group)
    masks = [(rng.getrandbits(bits), rng.randrange(ring.order)) for _ in pairs]
    others = [
        (alpha ^ a, beta ^ b if ring.is_string else (beta - b) % ring.order)
        for (alpha, beta), (a, b) in zip(pairs, masks, strict=True)
    ]
    Path("in.0").write_text(lines(masks))
    Path("in.1").write_text(lines(others))


def sides(command, out="--out k.{}"):
    return [f"{command} --input in.{party} {out.replace('{}', party)}" for party in "01"]


def online(party):
    stats = json.loads(Path(f"stats.{party}").read_text())
    return {name: stats[name] - stats["setup"][name] for name in ("rounds", "bytes_sent")}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("group", ["bit", "u64", "xor72", "mod:1000003"])
def test_keys_are_ordinary(function, layout, group):
    pairs = [*some_pairs(3, 11, group), (0, 1), (2047, 1)]
    share(pairs, 11, group)
    succeeded(meet(*sides(f"{function}-gen --bits 11 --group {group} --layout {layout}")))
    assert opened("--all", group) == plain(pairs, range(2048), function)
    assert ok("check k.0 k.1") == b"ok: 5 keys\n"


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(("group", "width"), [("xor128", 128), ("bit", 1), ("u64", 64)])
@pytest.mark.parametrize("count", [8, 64])
def test_stats_match_the_papers_formulas(function, group, width, count):
    """Sections 5.2 and 5.3. Besides those come each message's head, and the two confirmations."""
    n, is_ring = 12, group == "u64"
    elements = {"dpf": (1, 3), "dcf": (2 * n + 1, 4 * n + 3)}[function][is_ring]
    paper = (n + 1) + (n + 1) * 128 + elements * width
    # In a ring, one of the two elements of each of the paper's products is a bit here.
    saved = is_ring * (1 if function == "dpf" else n + 1) * (width - 1)
    offsets = 128 * (n - 1)  # For a key's own, which the paper does not have.
    rounds = (n + 4 if is_ring else n + 3) + 2
    share(some_pairs(count, n, group), n, group)
    command = f"{function}-gen --bits {n} --group {group} --layout narrow"
    succeeded(meet(*sides(command, "--out k.{} --stats stats.{}")))
    for party in (0, 1):
        assert online(party) == {
            "rounds": rounds,
            "bytes_sent": count * (paper - saved + offsets) // 8 + 8 * rounds,
        }


@pytest.mark.parametrize(
    ("flags", "scheme", "most"),
    [("", "big-state", 6), ("--scheme sum", "sum", 6), ("--max-points 17", "big-state", 17)],
)
def test_many_points_come_in_any_order_and_may_repeat(flags, scheme, most):
    share([(4000, 1), (7, 2), (4000, 2**64 - 1), (6, 4), (7, 8), (0, 16)], 12)
    succeeded(meet(*sides(f"dmpf-gen --bits 12 {flags}")))
    assert {x: v for x, v in enumerate(opened("--all")) if v} == {0: 16, 6: 4, 7: 10}
    report = json.loads(ok("inspect k.1 --json"))
    assert (report["scheme"], report["max_points"], report["party"]) == (scheme, most, 1)
    assert ok("check k.0 k.1") == b"ok: 1 key\n"


@pytest.mark.parametrize(("command", "keys"), [("dpf-gen", 2), ("dmpf-gen", 1)])
def test_without_out_each_side_prints_its_own_keys_and_beta_is_one(command, keys):
    Path("in.0").write_text("1\n2\n")
    Path("in.1").write_text("4\n4\n")
    printed = succeeded(meet(*sides(f"{command} --bits 3 --base-ot classical", "")))
    for party, text in enumerate(printed):
        assert len(text.split()) == len(text.splitlines()) == keys
        Path(f"k.{party}").write_bytes(text)
    assert opened("--all --aggregate") == [0, 0, 0, 0, 0, 1, 1, 0]


def test_no_lines_give_no_keys_or_the_zero_function():
    share([], 8)
    succeeded(meet(*sides("dcf-gen --bits 8 --quiet")))
    assert ok("check k.0 k.1") == b"ok: 0 keys\n"
    fails(2, "--allow-empty", f"dmpf-gen --bits 8 {LISTEN}", "")
    succeeded(meet(*sides("dmpf-gen --bits 8 --force --allow-empty")))
    assert opened("--all") == [0] * 256


@pytest.mark.parametrize("form", ["bom", "crlf", "blank lines", "quoted", "utf-16le"])
def test_shares_are_read_as_people_save_them(form):
    share([(5, 7), (9, 1)], 4)
    Path("in.1").write_bytes(TEXT_FORMS[form](Path("in.1").read_text()))
    succeeded(meet(*sides("dpf-gen --bits 4")))
    assert opened("--all") == plain([(5, 7), (9, 1)], range(16))


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("dpf-gen --bits 8", "dpf-gen --bits 9", "--bits"),
        ("dpf-gen --bits 8", "dpf-gen --bits 8 --group u32", "--group"),
        ("dpf-gen --bits 8", "dpf-gen --bits 8 --layout narrow", "--layout"),
        ("dpf-gen --bits 8", "dcf-gen --bits 8", "the peer runs"),
        ("dmpf-gen --bits 8", "dmpf-gen --bits 8 --scheme big-state", "--scheme"),
        ("dmpf-gen --bits 8", "dmpf-gen --bits 8 --max-points 2", "--max-points"),
        ("dcf-gen --bits 8", "dcf-gen --bits 8", "a line count of"),
    ],
)
def test_sides_that_differ_stop_at_the_hello(first, second, cause):
    Path("in.0").write_text("1\n")
    Path("in.1").write_text("1\n2\n" if first == second else "1\n")
    before, relay = files(), Relay()
    for result in meet(sides(first)[0], sides(second)[1], through=relay):
        failed(4, cause, result)
    assert {message.kind for message in relay.messages()} == {HELLO}
    assert files() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("dpf-gen --bits 37", "expands every key's whole domain, so the limit is 36 bits"),
        ("dcf-gen --bits 128", "the limit is 36 bits"),
        ("dmpf-gen --bits 64", "the limit is 36 bits"),
        ("dmpf-gen --bits 8 --scheme okvs", "need a dealer"),
        ("dmpf-gen --bits 8 --scheme big-state --max-points 257", "at most 256"),
        ("dmpf-gen --keywords", "--keywords needs a dealer"),
        ("dpf-gen --bits 8 --out0 a --out1 b", "only its own keys"),
        ("dpf-gen --bits 8 --base-ot none", "--base-ot cannot be"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_input_or_peer(start, command, cause):
    process = start(f"{command} {LISTEN}")
    assert process.wait(10) == 2
    assert cause in process.stderr.read().decode()


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        ("dpf-gen --bits 8", "1\n256\n", "line 2: ALPHA is outside the domain"),
        ("dpf-gen --bits 8 --group mod:7", "1 7\n", "line 1: BETA"),
        ("dpf-gen --bits 36", "1\n" * 257, "line 257: without a dealer"),
        ("dmpf-gen --bits 8 --max-points 1", "1\n2\n", "2 lines, more than --max-points 1"),
        ("dmpf-gen --bits 8 --scheme big-state", "1\n" * 257, "at most 256"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_shares_are_refused_before_listening(command, text, cause):
    fails(2, cause, f"{command} {LISTEN} --out k", text)
    assert not files()


@pytest.mark.parametrize("flag", ["--timeout 5", "--no-tls", "--base-ot pq"])
def test_a_dealer_takes_no_option_for_a_peer(flag):
    fails(2, "needs --listen or --connect", f"dpf-gen --bits 8 {flag}", "1\n")


@pytest.mark.parametrize("command", ["dpf-gen", "dcf-gen", "dmpf-gen", "triple-gen"])
def test_help_says_semi_honest(command):
    assert b"semi-honest" in ok(f"{command} --help")
