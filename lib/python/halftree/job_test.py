"""Ctrl-C, the GIL, and the caller's functions."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import halftree

# None would end by itself in good time. Each prints a line once the library is at work.
ENDLESS = {
    "work": "h.dpf_eval(h.dpf_gen(1, bits=48)[0], sum=True, out='out', progress=ready)",
    "listening": "h.cot_extend(role='sender', count=9, listen='127.0.0.1:0', timeout=9999,"
    "out='out', listening=ready)",
    "a socket": "a, b = socket.socketpair();"
    "threading.Thread(target=lambda: ready(b.recv(1))).start();"
    "h.cot_stream(role='sender', transport=a)",
    "a stuck transport": "h.cot_stream(role='sender', transport=types.SimpleNamespace("
    "sendall=ready, recv=lambda size: threading.Event().wait()))",
    "a server": "s = h.oprf_serve(key=h.keygen('oprf')[0], listen='127.0.0.1:0');ready(); s.wait()",
    "pieces": "e = h._native.keys_evaluate; h._native.keys_evaluate = lambda *a: (ready(), e(*a));"
    "h.dpf_eval(h.dmpf_gen(range(4096), bits=40, scheme='sum')[0], range=(0, 2**27))",
}


@pytest.mark.parametrize("case", ENDLESS)
def test_ctrl_c_ends_a_call(python, case):
    process = python(f"""
import halftree as h, signal, socket, threading, types
signal.signal(signal.SIGINT, signal.default_int_handler)
ready = lambda *_: print("ready")
try:
    {ENDLESS[case]}
except KeyboardInterrupt:
    print("interrupted", h.combine(*map(h.dpf_eval, h.dpf_gen(1, bits=2))))
""")
    assert process.stdout.readline().startswith("ready")
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (0, "")
    assert out.endswith("interrupted [0 1 0 0]\n")
    assert os.listdir() == []


def test_a_server_that_is_left_running_lets_python_end(python):
    process = python(
        "import halftree as h; h.oprf_serve(key=h.keygen('oprf')[0], listen='127.0.0.1:0')"
    )
    assert (*process.communicate(timeout=120), process.returncode) == ("", "", 0)


def test_an_evaluation_releases_the_gil():
    """With so long an interval, this thread runs again only if the other lets go."""
    key, inside, is_over = (
        halftree.dmpf_gen(range(64), bits=16, scheme="sum")[0],
        [],
        threading.Event(),
    )

    def evaluate():
        while not is_over.is_set():
            inside.append(True)
            halftree._ring.Ring.evaluate(ring, range(2**16), shares)
            inside.pop()

    ring, shares = halftree._ring.Ring.read(key), halftree.dpf_eval(key)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)
    try:
        thread = threading.Thread(target=evaluate)
        thread.start()
        seen = list(inside)
        is_over.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert seen == [True]


def test_a_job_releases_the_gil():
    """It waits in the library for bytes that only another thread of Python can write."""
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        described = pool.submit(halftree.inspect, "pipe")
        with open("pipe", "wb") as pipe:
            pipe.write(halftree.pprf_gen(bits=5))
        assert described.result()["bits"] == 5


class Mine(Exception):
    pass


def fail(*_):
    raise Mine


def test_an_exception_in_a_callback_comes_out():
    with pytest.raises(Mine):
        halftree.dpf_eval(halftree.dpf_gen(1, bits=48)[0], sum=True, out="out", progress=fail)
    with pytest.raises(Mine):
        halftree.triple_gen(count=9, listen="127.0.0.1:0", timeout=9999, out="out", listening=fail)
    for transport in (SimpleNamespace(sendall=fail), SimpleNamespace(sendall=len, recv=fail)):
        with pytest.raises(Mine):
            halftree.cot_extend(role="sender", count=9, transport=transport)
    assert os.listdir() == []


def test_a_peer_that_hangs_up_is_a_peer_error(sockets):
    sockets[1].close()
    with pytest.raises(halftree.PeerError) as caught:
        halftree.cot_extend(role="sender", count=9, transport=sockets[0])
    assert isinstance(caught.value.__cause__, BrokenPipeError)


def test_a_transport_is_held_to_its_contract(sockets):
    with pytest.raises(halftree.BadInput, match="`party`"):
        halftree.triple_gen(count=9, transport=sockets[0])
    greedy = SimpleNamespace(sendall=len, recv=lambda size: bytes(size + 1))
    with pytest.raises(halftree.BadInput, match="more bytes"):
        halftree.triple_gen(count=9, transport=greedy, party=0)


def test_each_status_has_its_exception():
    errors = (halftree.CheckFailed, halftree.BadInput, halftree.SystemFailure, halftree.PeerError)
    assert [error.status for error in errors if issubclass(error, halftree.Error)] == [1, 2, 3, 4]
