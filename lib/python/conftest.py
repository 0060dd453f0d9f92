"""Fixtures of the package's tests, which use the library beside the command."""

import os
import socket
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BINARY = Path(os.environ.get("HALFTREE") or HERE.parents[1] / "build/halftree").resolve()
os.environ["HALFTREE_LIBRARY"] = str(BINARY.with_name("libhalftree.so"))

# Only so that a deadlock fails. No test measures time.
PATIENCE_SECONDS = 120


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", f"{tmp_path}.state")


@pytest.fixture
def command():
    """The output of a run of the command, which must succeed."""

    def run(line, feed=b""):
        result = subprocess.run(
            [BINARY, *line.split()], input=feed, capture_output=True, timeout=PATIENCE_SECONDS
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def start():
    """Starts a program with pipes for its output, and ends it with the test."""
    processes = []

    def start_one(*words):
        environment = {**os.environ, "PYTHONPATH": str(HERE)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(words, env=environment, text=True, **pipes))
        return processes[-1]

    yield start_one
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def python(start):
    return lambda script: start(sys.executable, "-u", "-c", script)


@pytest.fixture
def listener(start):
    """Starts the command on a free port, and gives it and its address."""

    def listen(line):
        process = start(BINARY, *line.split(), "--listen", "127.0.0.1:0")
        return process, process.stderr.readline().removeprefix("listening on ").strip()

    return listen


@pytest.fixture
def sockets():
    first, second = socket.socketpair()
    with first, second:
        first.settimeout(PATIENCE_SECONDS)
        second.settimeout(PATIENCE_SECONDS)
        yield first, second


@pytest.fixture(params=["tcp", "transport"])
def both(request, sockets):
    """Runs two parties side by side. Each is given the options that lead to the other."""

    def run(first, second):
        address = Future()
        with ThreadPoolExecutor(1) as pool:
            if request.param == "tcp":
                one = pool.submit(first, listen="127.0.0.1:0", listening=address.set_result)
                one.add_done_callback(lambda _: address.done() or address.set_result(None))
                link = {"connect": address.result() or one.result()}
            else:
                one = pool.submit(first, transport=sockets[0], party=0)
                link = {"transport": sockets[1], "party": 1}
            other = second(**link)
            return one.result(), other

    return run
