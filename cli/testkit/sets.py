"""A set on each side of PSI, through the commands."""

from pathlib import Path

from testkit.process import answered, run
from testkit.servers import Server


def encode(data, flags="", name="theirs"):
    """Runs psi-encode on a file that holds `data`."""
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    if not Path("k").exists():
        assert run("keygen psi --out k").returncode == 0
    return run(f"psi-encode --key k --input {name} --out e --force {flags}")


def query(data, flags="", **options):
    """Pipes `data` to psi-query, against the set that was encoded last."""
    with Server("psi-serve --key k --encoding e") as server:
        return server.ask(f"psi-query --public-key k.pub {flags}", data, **options)


def printed(result):
    return answered(result).decode()
