"""psi-encode: its bytes against a plain model, and what it refuses."""

import os
import resource
import signal
import time
from pathlib import Path

import pytest
from testkit.process import described, fails, files, ok, run, said
from testkit.psi import KEEPS_MISSING, LEAF_TAGS, TEXT, Key, digest_of, encode, users


@pytest.fixture(autouse=True)
def _key(_own_folder):
    ok("keygen psi --out key")


@pytest.mark.parametrize("count", [0, 1, 2, 9, LEAF_TAGS, LEAF_TAGS + 1])
def test_the_bytes_are_those_of_the_model(count):
    data = users(range(count))
    assert encode(data, "--serial 7 --kind email") == Key.read("key").encoding(data.split(), 7)


@pytest.mark.parametrize("capacity", [3, 4, 5, 2**14 + 1, 2**40])
def test_the_capacity_sets_the_length_of_tags(capacity):
    data = users(range(3))
    wanted = Key.read("key").encoding(data.split(), 2**64 - 1, capacity)
    assert encode(data, f"--serial {2**64 - 1} --capacity {capacity}") == wanted


@pytest.mark.parametrize(
    ("flags", "items", "bits", "columns"),
    [
        ("--column a", ["É1", "x"], 3, 1),
        ("--column a --normalize none", [" E\u03011", "É1", "x"], 0, 1),
        ("--column a --normalize casefold,nfc,trim", ["é1", "x"], 7, 1),
        ("--column a --normalize digits", ["1"], 8, 1),
        ("--column b --column a", ["p\udcffÉ1"], 3, 2),
        ("--column b --column a --keep-missing", ["p\udcffÉ1", "\udcffx"], KEEPS_MISSING | 3, 2),
    ],
)
def test_the_rule_for_items_is_applied_and_recorded(flags, items, bits, columns):
    items = [item.encode(errors="surrogateescape") for item in items]
    wanted = Key.read("key").encoding(items, 1, forms=[TEXT | bits] * columns)
    assert encode("a,b\n E\u03011,p\nÉ1,p\nx,\n,\n", f"--serial 1 {flags}") == wanted


def test_only_the_set_decides_the_bytes():
    """1K holds 64 tags, so the repeats lie in different runs."""
    wanted = encode(users(range(2500)), "--serial 1 --threads 1")
    shuffled = users(number * 7 % 2500 for number in range(4000))
    Path("scratch").mkdir()
    for flags in ("--threads 3", "--memory 1K", "--memory 32K --temp-dir scratch --threads 2"):
        assert encode(shuffled, f"--serial 1 {flags}") == wanted
    assert not any(Path("scratch").iterdir())


def test_it_sorts_on_disk_only_beyond_its_memory():
    def no_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    command = "psi-encode --key key --temp-dir . --quiet --memory 1K"
    ok(command, users(range(64)), preexec_fn=no_disk)
    assert fails(3, "File too large", command, users(range(65)), preexec_fn=no_disk).stdout == b""


def test_an_encoding_is_small_and_shows_no_item():
    result = run("psi-encode --key key --verbose", users(range(5000)))
    assert len(result.stdout) < 7 * 5000
    assert b"x.test" not in result.stdout
    assert "x.test" not in said(result)


def test_the_summary_counts_rows_and_gives_the_digest():
    result = run("psi-encode --key key --column a", "a,b\nx,1\n,2\nx ,3\ny,4\n")
    digest = digest_of(result.stdout)
    kind, summary = said(result).splitlines()
    assert kind.startswith("halftree: the items are of the kind text (trim,nfc); ")
    assert summary == f"halftree: 4 rows read, 1 empty, 1 repeated; 2 encoded, digest {digest}"


def test_the_serial_is_the_time_unless_given():
    before = int(time.time())
    encode("a\n")
    assert before - 1 <= described("enc")["serial"] <= time.time()


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        ("", ""),
        (" \n\n", ""),
        ("email\n", "--column email"),
        ("ann\nbob\n", "--normalize digits"),
        ("", "--shard 0/2"),
    ],
    ids=["no bytes", "blank", "a header alone", "nothing left by the rule", "a slice"],
)
def test_an_empty_set_must_be_asked_for(data, flags):
    before = encode("a\n", flags if "--shard" in flags else "")
    command = f"psi-encode --key key --quiet {flags}"
    for out in ("--out enc", "--out enc --force", ""):
        assert fails(2, "--allow-empty", f"{command} {out}", data).stdout == b""
    assert files()["enc"] == before
    ok(f"{command} --out enc --allow-empty", data)
    assert described("enc")["count"] == 0


def test_default_serials_rise_though_the_clock_does_not():
    """A record that is ahead of the clock stands for a second that has not yet ended."""
    encode("a\n")
    (record,) = Path(os.environ["XDG_STATE_HOME"], "halftree/serials").iterdir()
    assert record.name == f"{described('key')['id']}@made"
    serial, digest = record.read_text().split()
    assert int(serial) == described("enc")["serial"]
    record.write_text(f"{2**40} {digest}\n")

    encode("a\n", "--shard 0/1", out="part")
    encode("a\n", f"--serial {2**50}", out="chosen")
    commands = ["psi-encode", "psi-merge part", "psi-update enc --add -"]
    for step, command in enumerate(commands, 1):
        ok(f"{command} --key key --out next{step} --quiet", "b\n")
        assert described(f"next{step}")["serial"] == 2**40 + step
    encode("a\n", key="rotated", out="other")
    assert described("other")["serial"] <= time.time()


def test_a_default_serial_needs_no_state_folder():
    before = int(time.time())
    ok("psi-encode --key key --out enc --quiet", "a\n", env={"XDG_STATE_HOME": "/dev/null/none"})
    assert before - 1 <= described("enc")["serial"] <= time.time()


def test_the_serial_passes_that_of_the_file_which_is_replaced():
    encode("a\n", f"--serial {2**62}")
    for step in (1, 2):
        ok("psi-encode --key key --out enc --quiet", "b\n")
        assert described("enc")["serial"] == 2**62 + step
    encode("a\n", key="rotated")
    assert described("enc")["serial"] <= time.time()


def test_only_a_newer_version_or_the_same_replaces_one():
    before = encode("a\n", "--serial 5")
    command = "psi-encode --key key --out enc --quiet --serial"
    fails(2, "enc is newer (serial 5) than what would replace it (serial 4)", f"{command} 4", "b\n")
    fails(2, "enc is another encoding with the same serial (5)", f"{command} 5", "b\n")
    assert files()["enc"] == before
    ok(f"{command} 5", "a\n")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_last_encoding(start, how):
    before = encode("a\n")
    process = start("psi-encode --key key --out enc --memory 1K")
    for number in range(2048):  # More than a pipe holds, so that work has begun.
        process.stdin.write(b"%01000d\n" % number)
    process.send_signal(how)
    assert process.wait() == -how
    assert files()["enc"] == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "--key is required"),
        ("--key key.pub", "where a PSI secret key"),
        ("--key key --capacity 2", "3 items, more than the capacity of 2"),
        ("--key key --capacity 0", "--capacity takes"),
        (f"--key key --capacity {2**40 + 1}", "--capacity takes"),
        (f"--key key --serial {2**64}", "--serial takes"),
        ("--key key --memory 1023", "--memory takes"),
        ("--key key --normalize lower", "is not a normalisation"),
        ("--key key --normalize none,trim", "is not a normalisation"),
        ("--key -", "cannot both be standard input"),
    ],
)
def test_misuse(flags, cause):
    assert fails(2, cause, f"psi-encode {flags}", "a\nb\nc\na\n").stdout == b""
