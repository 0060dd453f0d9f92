"""dpf-eval. One file of keys at plain points goes straight to the array; all else is the job."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

import numpy as np

from ._errors import BadInput
from ._file import BYTES, PATHS, Array, Bytes, Input, Otherwise, contents
from ._job import all_cores, make
from ._numbers import Numbers, Span, span, where, whole
from ._options import Reads, Size, Writes
from ._ring import Points, Ring, evaluate, points_of
from ._shares import Shares
from ._table import Set, with_set
from ._tools import inspect
from ._values import make_in


class Evaluation(Writes, Reads, total=False):
    all: bool
    range: Span
    at: Numbers
    points: Numbers | Input
    pairwise: Numbers | Input
    keywords: Set
    sum: bool
    aggregate: bool
    memory: Size
    dot: Input | Array
    record_size: Size
    pad: bool
    mask_key: Input
    public_set: bool
    format: Literal["text", "binary", "npy", "raw"]
    bare: bool


def _is_plain(keys: list[Bytes], options: dict[str, Any]) -> bool:
    return (
        len(keys) == 1
        and not bytes(keys[0][:1]).isascii()  # Keys as text are for the job.
        and sorted(options.keys() - {"threads"}) in ([], ["all"], ["range"], ["at"], ["points"])
        and not isinstance(options.get("points"), (*BYTES, *PATHS))
    )


def _points(bits: int, options: dict[str, Any]) -> Points:
    for name in options.keys() & {"at", "points"}:
        return points_of(name, options[name])
    points = span(options.get("range", (0, 1 << bits)))
    if points.stop > 1 << bits:
        raise BadInput(f"`range` passes the end of the domain, which has 2^{bits} points")
    if points.stop - points.start > 1 << 48:
        raise BadInput("that is more than 2^48 points; give `at`, or a shorter `range`")
    return points


def _in_place(file: Bytes, options: dict[str, Any], into: Array | None) -> Shares:
    ring = Ring.read(file)
    points, dtype = _points(ring.bits, options), ring.group.dtype
    rows = (ring.count, len(points), *ring.group.row)
    shape = rows[1:] if ring.count == 1 else rows
    if into is None:
        into = np.empty(shape, dtype)
    elif not (
        isinstance(into, np.ndarray)
        and into.flags.carray
        and (into.shape, into.dtype) == (shape, dtype)
    ):
        raise BadInput(
            f"`into` must be a writable array of {dtype} in C order, of the shape {shape}"
        )
    shares = into if isinstance(into, Shares) else into.view(Shares)
    shares.stamps = None
    threads = whole("threads", options.get("threads", all_cores()))
    evaluate(file, ring, points, np.asarray(into).reshape(rows), threads)
    shares.stamps = ring.stamps(points)
    return shares


def _by_job(keys: list[Bytes], options: dict[str, Any]) -> Shares:
    is_bare = options.pop("bare", False)
    file = make("dpf-eval", {**options, "keys": keys, "format": "binary"})
    shares = Shares.read(file)
    if not options.keys() & {"sum", "aggregate", "pairwise"}:
        count = sum(inspect(each)["count"] for each in keys)
        if count > 1:
            shape = (count, len(shares) // count, *shares.shape[1:])
            shares = Shares.of(shares.reshape(shape), shares.stamps)
    if is_bare:
        shares.stamps = None
    return shares


def dpf_eval(
    keys: Input | Sequence[Input], *, into: Array | None = None, **options: Unpack[Evaluation]
) -> Shares | Otherwise:
    """Evaluates one party's keys, by default on their whole domain.

    Several keys give a row each, and a value of over 64 bits is a row of bytes. `into` is an array
    to fill in place of a new one, which spares the system's work on fresh memory.
    """
    given = {
        name: value for name, value in options.items() if value is not None and value is not False
    }
    sources: list[Any] = list(keys) if isinstance(keys, list | tuple) else [keys]
    wants_file = "out" in given or "format" in given
    files = [] if wants_file else [contents(source) for source in sources]
    if _is_plain(files, given):
        return _in_place(files[0], given, into)
    if into is not None:
        raise BadInput("`into` takes one binary file of keys, at `range`, `at`, `points` or all")

    given = where(with_set(given, "keywords")[0])
    given = {name: value for name, value in given.items() if value is not None}
    return make_in("dpf-eval", {**given, "keys": sources}) if wants_file else _by_job(files, given)
