"""Each shell, in a terminal, with a user who presses Tab."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from testkit.process import BINARY
from testkit.servers import eventually

HERE = Path(__file__).resolve().parent
SHELLS = {
    "bash": ("bash --norc -i", f"source {HERE}/halftree.bash"),
    "zsh": ("zsh -f -i", "bindkey -e; fpath=($PWD $fpath); autoload compinit; compinit -u"),
    "fish": ("fish --no-config -i", f"source {HERE}/halftree.fish"),
}
COMPLETED = {
    "dpf-e": "dpf-eval",
    "--vers": "--version",
    "dpf-eval --agg": "dpf-eval --aggregate",
    "triple-gen --count 5 --meth": "triple-gen --count 5 --method",
    "psi-query --public-key ser": "psi-query --public-key server.key.pub",
    "inspect ser": "inspect server.key.pub",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_files(shell, terminal):
    Path("server.key.pub").touch()
    Path("halftree").symlink_to(BINARY)
    shutil.copy(HERE / "halftree.zsh", "_halftree")
    command, loading = SHELLS[shell]
    keyboard, log = terminal(), Path("log")
    log.touch()
    environment = {"PATH": f"{Path.cwd()}:{os.defpath}", "HOME": Path.cwd(), "TERM": "dumb"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), keyboard.device)
    with subprocess.Popen(["setsid", "-c", *command.split()], env=environment, **streams) as user:
        try:
            # Ctrl-A goes to the start of the line, and Ctrl-E to its end.
            lines = [f"halftree {typed}\t\x01echo \x05 >>log" for typed in COMPLETED]
            for count, line in enumerate([f"{loading}; echo ready >>log", *lines], 1):
                keyboard.type(f"{line}\n")
                eventually(lambda count=count: log.read_text().count("\n") == count)
        finally:
            user.kill()
    assert log.read_text().splitlines()[1:] == [f"halftree {line}" for line in COMPLETED.values()]
