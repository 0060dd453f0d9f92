"""Results do not depend on threads, the back end or the processor."""

import platform
import shutil
from pathlib import Path

import pytest
from testkit.avc import LEVELS, Forest
from testkit.circuits import accepted, adder, install
from testkit.correlations import LPN_COUNT, extend
from testkit.model import deal, lines, opened, plain, some_pairs
from testkit.peers import agree
from testkit.process import fails, ok, run

AUTOMATIC = {"HALFTREE_BACKEND": ""}
SHAPES = [("dpf", "wide", "u64"), ("dcf", "narrow", "mod:1000003"), ("dcf", "wide", "bit")]


def readings(group):
    """Commands that between them reach every kernel, with the files that they need."""
    Path("points").write_text(lines(range(0, 2**13, 7)))
    ok("pprf-gen --bits 13 --out prf")
    ok("pprf-puncture prf --out punctured", "77")
    return [
        "dpf-eval k.0 --range 3:8190 --format raw",
        "dpf-eval k.1 --points points",
        "dpf-eval k.0 --dot points --record-size 37 --pad"
        if group == "bit"
        else "dpf-eval k.0 --all --aggregate",
        "pprf-eval punctured --all",
    ]


@pytest.mark.parametrize(("function", "layout", "group"), SHAPES)
def test_threads(function, layout, group):
    deal(some_pairs(20, 13, group), 13, group, function, layout)
    for command in readings(group):
        assert len({ok(f"{command} --threads {count}") for count in (1, 2, 3, 17, 256)}) == 1


@pytest.mark.parametrize("threads", [1, 3, 256])
def test_keys_keep_the_order_of_their_lines(threads):
    pairs = some_pairs(5000, 32)
    ok(f"dpf-gen --bits 32 --out k --threads {threads}", lines(pairs))
    assert opened("--pairwise -", feed=lines(a for a, _ in pairs)) == [b for _, b in pairs]


def check_against_native(function, layout, group, **options):
    pairs = some_pairs(3, 13, group)
    deal(pairs, 13, group, function, layout, **options)
    assert opened("--all", group, env=AUTOMATIC) == plain(pairs, range(2**13), function)
    for command in readings(group):
        assert ok(command, **options) == ok(command, env=AUTOMATIC)


@pytest.fixture(params=["portable", "aesni", "vaes", "neon"])
def forced(request):
    """The environment for each back end that runs here."""
    backend = request.param
    env = {"HALFTREE_BACKEND": backend}
    version = run("--version", env=env)
    if version.returncode == 2 and backend != "portable":
        pytest.skip(f"{backend} does not run on this processor")
    assert f"(back end: {backend})".encode() in version.stdout
    return env


@pytest.mark.parametrize(("function", "layout", "group"), SHAPES)
def test_a_forced_back_end(forced, function, layout, group):
    check_against_native(function, layout, group, env=forced)


@pytest.mark.parametrize("level", LEVELS)
def test_a_forced_back_end_commits_as_the_model_does(forced, level):
    ok(f"avc-commit --leaves 37 --level {level} --out c", env=forced)
    model = Forest.read("c.state")
    assert Path("c.com").read_bytes() == model.commitment()
    opening = ok("avc-open c.state --hide 20", env=forced)
    assert ok("avc-verify c.com - --hide 20", opening, env=forced) == model.text([20])


@pytest.mark.parametrize("level", LEVELS)
def test_a_forced_back_end_proves_and_verifies_with_a_native_peer(forced, level):
    install(adder(8), "? 100 123\n" * 3, "23\n" * 3)
    for order in (1, -1):
        accepted(f"--level {level}", options=[{"env": forced}, {"env": AUTOMATIC}][::order])


@pytest.mark.parametrize("command", ["--version", "dpf-gen --bits 8"])
def test_an_unknown_back_end(command):
    fails(2, "HALFTREE_BACKEND: no back end 'fast'", command, env={"HALFTREE_BACKEND": "fast"})


def emulated(cpu):
    if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("it needs an x86-64 build and qemu-user")
    return ["qemu-x86_64", "-cpu", cpu]


@pytest.mark.uninstrumented
@pytest.mark.parametrize(
    ("cpu", "backend", "beyond"), [("Nehalem", "portable", "aesni"), ("Westmere", "aesni", "vaes")]
)
def test_an_older_processor_gets_a_back_end_that_fits(cpu, backend, beyond):
    under = emulated(cpu)
    assert f"(back end: {backend})".encode() in ok("--version", under=under, env=AUTOMATIC)
    env = {"HALFTREE_BACKEND": beyond}
    fails(2, f"use one of: {backend}", "pprf-gen --bits 8 --out k", under=under, env=env)


@pytest.mark.uninstrumented
@pytest.mark.parametrize(("function", "layout", "group"), SHAPES)
@pytest.mark.parametrize("cpu", ["Nehalem", "Westmere"])
def test_an_older_processor_agrees(cpu, function, layout, group):
    check_against_native(function, layout, group, under=emulated(cpu), env=AUTOMATIC)


def check_against_a_native_peer(kind, count, side, **options):
    both = [options if index == side else {"env": AUTOMATIC} for index in (0, 1)]
    agree(extend(kind, count), options=both)
    assert ok("check s r", **options) == f"ok: {count} correlations\n".encode()


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("kind", ["rot", "rot-192", "gf128", "bls-fr"])
def test_the_portable_back_end_meets_a_native_peer(kind, side):
    check_against_a_native_peer(kind, LPN_COUNT[kind], side, env={"HALFTREE_BACKEND": "portable"})


@pytest.mark.uninstrumented
@pytest.mark.parametrize(
    ("kind", "side"), [("rot", 0), ("cot", 1), ("rot-256", 1), ("gf128", 0), ("gold384", 1)]
)
def test_an_older_processor_meets_a_native_peer(kind, side):
    check_against_a_native_peer(kind, 127, side, under=emulated("Nehalem"), env=AUTOMATIC)
