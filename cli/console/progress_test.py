"""The progress bar. Work is made long by holding up its pipe, so no test depends on speed."""

import re
import time

from testkit.model import deal
from testkit.process import finish, ok, read_line

# A bar waits for a second of work.
HOLD_SECONDS = 1.1


def test_a_bar_shows_only_where_it_is_wanted(start, terminal):
    deal([(1, 1)], 19)
    command = "dpf-eval k.0 --all --format raw"
    screen, quiet_screen, typist = terminal(), terminal(), terminal()
    evaluations = [
        start(command, stderr=screen.device),
        start(f"{command} --quiet", stderr=quiet_screen.device),
        start(command),
    ]
    firsts = [process.stdout.read(1) for process in evaluations]
    dealer = start("dpf-gen --bits 8", stdin=typist.device, stderr=typist.device)
    typist.type("1\n")
    read_line(dealer.stdout)
    time.sleep(HOLD_SECONDS)
    typist.type("2\n\x04")

    results = [finish(process) for process in evaluations]
    wanted = ok(command)
    for first, result in zip(firsts, results, strict=True):
        assert result.returncode == 0
        assert first + result.stdout == wanted
    shown = screen.shown()
    assert re.match(rb"\r\[[#.]{20}\] \d+%  \S+ points, \S+/s, \d+ \w+ left\x1b\[K", shown)
    assert shown.endswith(b"\r\x1b[K")
    assert quiet_screen.shown() == b""
    assert results[2].stderr == b""
    assert finish(dealer).returncode == 0
    assert b"\x1b" not in typist.shown()


def test_an_error_starts_on_a_clean_line(start, terminal):
    screen = terminal()
    dealer = start("dpf-gen --bits 8", stderr=screen.device)
    for pause in (HOLD_SECONDS, 0):
        dealer.stdin.write(b"1\n")
        read_line(dealer.stdout)
        time.sleep(pause)
    assert finish(dealer, "x\n").returncode == 2
    assert re.search(rb" pairs, \S+/s\x1b\[K\r\x1b\[Khalftree: [^\r]*line 3", screen.shown())


def test_an_encoding_shows_its_items_and_then_its_summary(start, terminal):
    ok("keygen psi --out key")
    screen = terminal()
    encoder = start("psi-encode --key key --kind text --out enc", stderr=screen.device)
    for number in range(2048):  # More than a pipe holds, so that work has begun.
        encoder.stdin.write(b"%01000d\n" % number)
    time.sleep(HOLD_SECONDS)
    assert finish(encoder, "a\n" * 5000).returncode == 0
    erased = rb" items, \S+/s\x1b\[K\r\x1b\[K"
    assert re.search(erased + rb"halftree: the items .*\nhalftree: 7048 rows read", screen.shown())
