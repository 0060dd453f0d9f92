"""Messages: one inert line each, with no secret, and as many as were asked for."""

import pytest
from testkit.model import COMMANDS, text_halves
from testkit.process import fails, ok, run

SECRET = "918273645"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (b"a\nb\r", r"a\x0ab\x0d"),
        (b"\x1b[2J\x7f", r"\x1b[2J\x7f"),
        (b"\xc2\x9b2J", r"\xc2\x9b2J"),
        (b"\x9b2J", r"\x9b2J"),
        (b"caf\xe9", r"caf\xe9"),
        (b"\xe0\x80\x9b\xed\xa0\x80\xf0\x9f", r"\xe0\x80\x9b\xed\xa0\x80\xf0\x9f"),
        ("{}%s é鍵🔑".encode(), "{}%s é鍵🔑"),
    ],
)
def test_words_cannot_drive_the_terminal(name, shown):
    fails(3, f"cannot open {shown}: ", ["inspect", name])
    fails(2, shown, [name])
    fails(2, shown, ["dpf-gen", "--bits", "8", "--group", name])


@pytest.mark.usefixtures("workspace")
@pytest.mark.parametrize("line", ["{}", "-{}", "{}x", "{}.0", "1 1 {}", "1,0{}", ",{}"])
@pytest.mark.parametrize(
    "command",
    ["dpf-gen --bits 8", "pprf-puncture prf --out new", "combine --group u8 - five", "inspect -"],
)
def test_an_error_does_not_show_the_line(command, line):
    assert SECRET.encode() not in fails(2, "line 1", command, line.format(SECRET)).stderr


def test_an_error_does_not_show_a_key():
    pair = ok("dpf-gen --bits 8", "1")
    key = text_halves(pair)[0].strip()
    for result in (
        fails(2, "not taken as an argument", ["dpf-eval", key, "--all"]),
        fails(2, "not taken as an argument", ["inspect", "-", key]),
        fails(2, "more than one key", "dpf-eval - --all", pair),
        fails(2, "damaged", "dpf-eval - --all", key + b"!"),
        fails(2, "ALPHA", "dpf-gen --bits 8", key),
    ):
        assert key[100:120] not in result.stderr


@pytest.mark.usefixtures("workspace")
@pytest.mark.parametrize(
    "name",
    [
        "dpf-eval",
        "combine",
        "pprf-eval",
        "pcg-expand",
        "oprf-eval",
        "avc-open",
        "avc-verify",
        "inspect",
        "export",
        "check",
    ],
)
def test_verbose_leaves_the_data_alone(name):
    result = run(f"{COMMANDS[name]} --verbose --threads 3")
    assert result.stdout == ok(COMMANDS[name])
    assert b"threads: 3" in result.stderr
    assert all(line.startswith(b"halftree: ") for line in result.stderr.splitlines())


def test_verbose_shows_no_secret():
    result = run("dpf-gen --bits 40 --out k --verbose", f"{SECRET} {SECRET}")
    assert result.returncode == 0
    assert result.stderr
    assert SECRET.encode() not in result.stderr


def test_quiet_hides_notes_and_keeps_errors():
    assert b"no keys" in run("dpf-gen --bits 8", "").stderr
    assert ok("dpf-gen --bits 8 --quiet", "") == b""
    fails(2, "ALPHA", "dpf-gen --bits 8 --quiet", "256")
