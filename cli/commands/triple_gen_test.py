"""triple-gen, and what pcg-expand, check, export and inspect do with its files."""

import hashlib
import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from testkit import aes
from testkit.container import Container, flipped, forged, patched, reframed
from testkit.peers import LOOPBACK, meet, succeeded
from testkit.process import SAMPLES, failed, fails, files, ok, run, said

FROZEN = json.loads((SAMPLES / "index.json").read_text())["triples"]
SMALL = "--method foleage --foleage-c 2 --foleage-t 3 --insecure-parameters"


def together(flags, outs=("t.0", "t.1")):
    return meet(*(f"triple-gen {flags} --out {out}" for out in outs))


def shares_in(name, count):
    """Rows a, b and c."""
    raw = [ok(f"export {name} --part {part} --format raw") for part in "abc"]
    assert {len(part) for part in raw} == {(count + 7) // 8}
    return np.array(
        [
            np.unpackbits(np.frombuffer(part, np.uint8), count=count, bitorder="little")
            for part in raw
        ]
    )


def require_triples(count):
    a, b, c = shares_in("t.0", count) ^ shares_in("t.1", count)
    assert np.array_equal(a & b, c)
    assert count < 10_000 or abs(c.mean() - 1 / 4) < 0.03
    assert ok("check t.1 t.0").decode() == f"ok: {count} triple{'s' * (count > 1)}\n"


def expand(seed="seed"):
    for party in "01":
        ok(f"pcg-expand {seed}.{party} --out t.{party}")


@pytest.mark.parametrize("count", [1, 1001, 2**20 + 1])
def test_triples_from_cot(count):
    succeeded(together(f"--count {count}"))
    require_triples(count)
    wanted = {"kind": "triples", "method": "cot", "security": "semi-honest", "count": count}
    assert wanted.items() <= json.loads(ok("inspect t.0 --json")).items()


def test_either_side_may_keep_a_seed():
    succeeded(together("--count 200000", ("t.0", "seed --compress")))
    assert json.loads(ok("inspect seed --json"))["expands_to"] == "triples"
    for command in ("check t.0 seed", "export seed --part a"):
        fails(2, "expand it with pcg-expand", command)
    ok("pcg-expand seed --out t.1")
    require_triples(200_000)


def test_text_and_npy_have_a_value_for_each_triple():
    succeeded(together("--count 13"))
    ok("export t.0 --part b --format npy --out b.npy")
    printed = list(map(int, ok("export t.0 --part b").split()))
    assert printed == list(np.load("b.npy")) == list(shares_in("t.0", 13)[1])
    fails(2, "it has: a, b, c", "export t.0 --part keys")


@pytest.mark.parametrize("scheme", ["big-state", "sum"])
def test_foleage_from_a_dealer_at_its_default(scheme):
    command = f"triple-gen --method foleage --scheme {scheme} --count 600000 --out seed"
    assert "experimental" in said(run(command))
    wanted = {"kind": "triple-seed", "foleage_c": 9, "foleage_t": 9, "variables": 13}
    report = json.loads(ok("inspect seed.1 --json"))
    assert (wanted | {"scheme": scheme, "parameters": "experimental"}).items() <= report.items()
    assert "level" not in report
    expand()
    require_triples(600_000)


@pytest.mark.parametrize("flags", ["--method foleage --scheme sum", SMALL])
def test_foleage_without_a_dealer(flags):
    for result in together(f"{flags} --count 50000", ("seed.0", "seed.1")):
        assert ("insecure" if flags == SMALL else "experimental") in said(result)
    expand()
    require_triples(50_000)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--count 5", "give one side --listen"),
        ("--count 0", "--count takes"),
        (f"--count {2**39 + 1}", "--count takes"),
        ("--count 5 --foleage-c 9", "needs --method foleage"),
        ("--count 5 --method foleage --foleage-c 3 --foleage-t 27", "--insecure-parameters"),
        ("--count 5 --method foleage --foleage-t 3", "--insecure-parameters"),
        ("--count 5 --method foleage --foleage-t 10", "--foleage-t cannot be"),
        ("--count 5 --method foleage --scheme okvs", "--scheme cannot be"),
        ("--count 5 --method foleage --timeout 3", "needs --listen or --connect"),
        (f"--count 5 --base-ot none --listen {LOOPBACK}:0", "--base-ot cannot be"),
    ],
)
def test_bad_flags(flags, cause):
    fails(2, cause, f"triple-gen {flags} --out t")
    assert not files()


@pytest.mark.parametrize(
    ("other", "cause"), [("--count 6", "--count"), ("--count 5 --method foleage", "--method")]
)
def test_sides_that_differ_both_stop(other, cause):
    for result in meet("triple-gen --count 5 --out a", f"triple-gen {other} --quiet --out b"):
        failed(4, cause, result)
    assert not files()


def frozen(name):
    for party in "01":
        shutil.copy(SAMPLES / f"{name}.{party}", f"in.{party}")
    return Path("in.1").read_bytes()


@pytest.mark.parametrize("sample", FROZEN, ids=lambda sample: sample["name"])
def test_frozen_samples(sample):
    frozen(sample["name"])
    for party in (0, 1):
        about = {"kind": sample["kind"], "format_version": 1, "party": party}
        assert about.items() <= json.loads(ok(f"inspect in.{party} --json")).items()
        if sample["kind"] == "triples":
            shutil.copy(f"in.{party}", f"t.{party}")
        else:
            ok(f"pcg-expand in.{party} --out t.{party}")
        assert (
            hashlib.sha256(Path(f"t.{party}").read_bytes()).hexdigest() == sample["sha256"][party]
        )
    require_triples(sample["count"])


def test_check_names_a_wrong_triple():
    Path("bad").write_bytes(reframed(frozen("triples"), 0, lambda frame: flipped(frame, -2, 4)))
    fails(1, "triple 994 is wrong", "check in.0 bad")


def parameters(data, at, new):
    return forged(data, parameters=patched(Container.parse(data).parameters, at, new))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("triples", lambda data: parameters(data, 0, bytes(8)), "no triples have"),
        ("triples", lambda data: parameters(data, 9, b"\x09"), "no triples have"),
        ("triples", lambda data: parameters(data, 4, b"\x01"), "does not hold the"),
        ("triples", lambda data: forged(data, count=1000), "does not hold the"),
        ("triples", lambda data: forged(data, frames=[]), "does not hold the"),
        ("triples", lambda data: reframed(data, 0, lambda f: flipped(f, -1)), "past its last"),
        ("foleage", lambda data: parameters(data, 10, b"\x00"), "FOLEAGE takes"),
        ("foleage", lambda data: parameters(data, 11, b"\x11"), "FOLEAGE takes"),
        ("foleage", lambda data: parameters(data, 9, b"\x10\x51"), "out of range"),
        ("foleage", lambda data: parameters(data, 4, b"\x01"), "ends before"),
        ("foleage", lambda data: reframed(data, 0, lambda f: flipped(f, 19, 128)), "out of range"),
        ("foleage", lambda data: reframed(data, 0, lambda f: f + b"\0"), "more than it describes"),
    ],
)
def test_forged_files_are_refused(name, damage, cause):
    Path("bad").write_bytes(damage(frozen(name)))
    fails(2, cause, "inspect bad")
    fails(2, cause, "export bad --part c" if name == "triples" else "pcg-expand bad --out t")


def times(*factors):
    """In F4, where 1, 2 and 3 are the powers of w."""
    return 0 if 0 in factors else sum(factor - 1 for factor in factors) % 3 + 1


def digit_products(p, q):
    return p and p % 3 * (q % 3) + digit_products(p // 3, q // 3)


def lane(row, x):
    return (row >> x & 1) + 2 * (row >> 768 + x & 1)


@pytest.mark.parametrize("party", [0, 1])
def test_a_foleage_seed_expands_as_its_page_says(party):
    seed = Container.parse((SAMPLES / f"foleage.{party}").read_bytes())
    count, _, c, t, n, scheme = struct.unpack("<Q5B", seed.parameters)
    data, size = b"".join(seed.frames), 3 ** (n - 6) // t
    terms, keys = struct.unpack_from(f"<{c * t}I", data, 16), data[16 + 4 * c * t :]
    shares = []
    for key in np.frombuffer(keys, np.uint8).reshape(c * c * t, -1):
        fields = (128, (size - 1).bit_length(), bytes(key[:16]), scheme, 2, 1536, t, 0)
        header = struct.pack("<HB16sBBQIH", *fields)
        dmpf = Container(1, 20, party, bytes(16), header, [bytes(key[16:])], 1).encode()
        shares.append([int(row, 0) for row in ok(f"dpf-eval - --range 0:{size}", dmpf).split()])

    ok(["pcg-expand", SAMPLES / f"foleage.{party}", "--out", "t"])
    found = shares_in("t", count)
    for r, x in [(0, 0), (1, 728), (5, 100), (100, 331), (323, 7), (728, 728)]:
        public = [1]
        for i in range(1, c):
            blocks = (aes.encrypt(data[:16], struct.pack("<QQ", 12 * r + k, i)) for k in range(12))
            public.append(lane(int.from_bytes(b"".join(blocks), "little"), x))
        own = product = 0
        for at, e in enumerate(terms):
            row = at % t * size + e // 2187
            power = e + digit_products(e // 3 % 729, x) + digit_products(row, r)
            own ^= times(public[at // t], power % 3 + 1)
        for at, rows in enumerate(shares):
            factor = times(public[at // t // c], public[at // t % c])
            for row, share in enumerate(rows, at % t * size):
                product ^= times(factor, lane(share, x), digit_products(row, r) % 3 + 1)
        a, b = (own & 1, own >> 1)[:: 1 - 2 * party]
        assert list(found[:, 729 * r + x]) == [a, b, a & b ^ product & 1]
