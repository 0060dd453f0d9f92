"""The oblivious pseudorandom function, but for its server."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack, overload

from ._cells import Speller
from ._errors import BadInput
from ._file import AnyPath, File, Input, Otherwise
from ._job import make, run
from ._options import Client, Reads, Values
from ._table import Set, Table, as_file, refuse_layout
from ._values import make_in


class Evaluation(Values, Reads, total=False):
    function: Literal["o-gold", "uc-gold", "raw"]


class Query(Evaluation, Client, total=False):
    security: Literal["malicious", "half-malicious"]
    public_key: Input
    pin: AnyPath
    state: AnyPath


def _evaluate(name: str, input: Set, options: dict[str, Any]) -> Any:
    if options.get("transport") is not None:
        options["party"] = 1
    if (file := as_file(input)) is not None:
        return make_in(name, {**options, "input": file})

    # A list of lines, since only that takes any bytes as they are.
    refuse_layout(options)
    table = Table(input, options.pop("column", None))
    if table.width > 1:
        raise BadInput("an input is one column; give `column` once")
    spell = Speller(options.get("decimal"))
    cells = [spell(value) for value in table.columns[0]]
    if spell.has_fractions and options.get("kind"):
        options["decimal"] = options.get("decimal") or "point"
    lines = "".join(f"{cell or ''}\n" for cell in cells).encode()
    options |= {"input": lines, "no_header": True, "escaped": True}
    if options.get("out") is not None or options.get("format") is not None:
        return make_in(name, options)

    parse = int if options.get("function") == "raw" else lambda line: bytes.fromhex(line[2:])
    outputs = make(name, options).decode().splitlines()
    return [
        parse(line) if line and cell is not None else None
        for cell, line in zip(cells, outputs, strict=True)
    ]


@overload
def oprf_eval(input: Input, *, key: Input, **options: Unpack[Evaluation]) -> File | Otherwise: ...
@overload
def oprf_eval(
    input: Iterable[Any], *, key: Input, **options: Unpack[Evaluation]
) -> list[bytes | None] | Otherwise: ...
def oprf_eval(input: Set, *, key: Input, **options: Unpack[Evaluation]) -> Any:
    """Evaluates the function with its key: 32 bytes for each input, or None if that is missing.

    The function raw gives numbers, and a file gives what the command prints.
    """
    return _evaluate("oprf-eval", input, {**options, "key": key})


@overload
def oprf_query(input: Input, **options: Unpack[Query]) -> File | Otherwise: ...
@overload
def oprf_query(
    input: Iterable[Any], **options: Unpack[Query]
) -> list[bytes | None] | Otherwise: ...
@overload
def oprf_query(*, prepare: int, **options: Unpack[Query]) -> None: ...
def oprf_query(
    input: Set | None = None, *, prepare: int | None = None, **options: Unpack[Query]
) -> Any:
    """Has a server evaluate its function on the inputs, unseen, and gives what oprf_eval would."""
    if (input is None) == (prepare is None):
        raise BadInput("give the inputs, or else `prepare`")
    if input is None:
        return run("oprf-query", {**options, "prepare": prepare}, party=1) or None
    return _evaluate("oprf-query", input, {**options})
