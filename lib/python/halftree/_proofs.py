"""Vector commitments, and zero-knowledge proofs."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any, SupportsIndex, TypeAlias, Unpack

from ._file import BYTES, PATHS, Array, File, Input, Otherwise, in_memory
from ._job import make, run
from ._numbers import Numbers, Rows, lines, listed, whole
from ._options import Common, Equal, Level, Values, Writes
from ._values import values

# Each has a circuit's inputs, with None for a secret one, and then its outputs.
Statements: TypeAlias = Input | Iterable[Iterable[SupportsIndex | None]]


class Commit(Writes, total=False):
    trees: int
    level: Level


class Proof(Common, Equal, total=False):
    level: Level


def avc_commit(*, leaves: int, **options: Unpack[Commit]) -> tuple[File, File] | Otherwise:
    """Commits to a vector of random messages. Returns the commitment, and the secret state."""
    return run("avc-commit", {**options, "leaves": leaves}, "out.com", "out.state") or None


def avc_open(state: Input, *, hide: Numbers, **options: Unpack[Writes]) -> File | Otherwise:
    """Opens all of each tree's messages but one. The ledger then refuses any other `hide`."""
    with in_memory(state) if isinstance(state, BYTES) else nullcontext(state) as path:
        return make("avc-open", {**options, "state": path, "hide": listed("hide", hide)})


def avc_verify(
    commitment: Input, opening: Input, *, hide: Numbers, **options: Unpack[Values]
) -> Array | Otherwise:
    """Verifies an opening, and gives a row of bytes for each message. A hidden one is zeros."""
    given = {"commitment": commitment, "opening": opening, "hide": listed("hide", hide)}
    return values("avc-verify", {**options, **given})


def _statements(given: Any) -> Input:
    if isinstance(given, (*BYTES, *PATHS)):
        return given
    rows = (
        ("?" if field is None else hex(whole("statement", field)) for field in row) for row in given
    )
    return "".join(" ".join(row) + "\n" for row in rows).encode()


def zk_prove(
    *, circuit: Input, statement: Statements, witness: Rows | None = None, **options: Unpack[Proof]
) -> None:
    """Proves knowledge of the statements' secret inputs. It returns once the verifier accepts."""
    given = {"statement": _statements(statement), "witness": lines("witness", witness)}
    run("zk-prove", {**options, **given, "circuit": circuit}, party=1)


def zk_verify(*, circuit: Input, statement: Statements, **options: Unpack[Proof]) -> None:
    """Verifies such a proof, and raises an exception unless it holds."""
    run("zk-verify", {**options, "circuit": circuit, "statement": _statements(statement)}, party=0)
