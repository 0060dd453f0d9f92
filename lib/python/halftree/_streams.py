"""Correlations and triples that are pulled: one session, and then the next n, again and again."""

import ctypes
import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, TypeAlias, Unpack

import numpy as np

from . import _native
from ._correlations import PARTIES, Cot, Field, Role, Vole
from ._errors import BadInput
from ._file import Array, octets
from ._job import Job
from ._numbers import whole
from ._options import Common, Equal

Messages: TypeAlias = Array | Iterable[bytes]
Parts: TypeAlias = Mapping[str, Callable[["Batch"], Array]]


class Batch:
    """One pull. Its parts have the names and shapes that `export` gives them.

    A sender has `keys`, or of random OTs `m0` and `m1`. A receiver has `values` and `macs`, or
    `values` and `chosen`. Triples have `a`, `b` and `c`. All are made of `records`, the bytes that
    halftree-correlations(5) describes, and bits are unpacked each time that they are asked for.
    """

    def __init__(self, count: int, records: Array, parts: Parts) -> None:
        self.count = count
        self.records = records
        self._parts = parts

    def __getattr__(self, name: str) -> Array:
        if name not in vars(self).get("_parts", ()):
            raise AttributeError(f"this side's batches have no {name!r}")
        return self._parts[name](self)

    def __repr__(self) -> str:
        return f"<halftree.Batch of {self.count}: {', '.join(self._parts)}>"


def _elements(rows: Array) -> Array:
    """Those of eight bytes are numbers."""
    return rows.view("<u8")[..., 0] if rows.shape[-1] == 8 else rows


def _columns(*names: str) -> Parts:
    def column(index: int, batch: Batch) -> Array:
        return _elements(np.hsplit(batch.records, len(names))[index])

    return {name: functools.partial(column, index) for index, name in enumerate(names)}


def _bits(index: int, batch: Batch) -> Array:
    return np.unpackbits(batch.records[index], count=batch.count, bitorder="little")


_TRIPLES: Parts = {name: functools.partial(_bits, index) for index, name in enumerate("abc")}
_PARTS: dict[tuple[str, str], Parts] = {
    ("cot", "sender"): _columns("keys"),
    ("cot", "receiver"): {"values": lambda batch: batch.records[:, 0] & 1, **_columns("macs")},
    ("rot", "sender"): _columns("m0", "m1"),
    ("rot", "receiver"): {
        "values": lambda batch: batch.records[:, -1],
        "chosen": lambda batch: batch.records[:, :-1],
    },
    ("vole", "sender"): _columns("keys"),
    ("vole", "receiver"): _columns("values", "macs"),
}


def _rows(messages: Messages) -> Array:
    if isinstance(messages, np.ndarray):
        return octets(messages).reshape(len(messages), messages[:1].nbytes)
    each = [octets(message) for message in messages]
    if len({len(message) for message in each}) > 1:
        raise BadInput("the messages differ in length; pad them")
    return np.stack(each) if each else np.empty((0, 0), np.uint8)


class Stream:
    """A session. The two sides may cut their pulls differently.

    Only leaving its `with` block without an exception shows that the peer's checks have passed too.
    After any failure but BadInput, all that it has given is void.
    """

    def __init__(self, job: Job, parts: Parts) -> None:
        self._job, self._parts, self._handle = job, parts, ctypes.c_void_p()
        job.cleanup.callback(_native.stream_free, self._handle)
        try:
            job.call(_native.stream_open, job.handle, self._handle)
        except BaseException:
            job.close()
            raise
        self._is_open = True
        self._record_bytes: int = _native.stream_bytes(self._handle, 1)
        delta = octets(_native.fetch(functools.partial(_native.stream_delta, self._handle)))
        self.delta: Array | None = _elements(delta) if delta.size else None
        """A sender's Delta, in the form of one of its keys."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self.close()
        self._job.close()

    def __del__(self) -> None:
        self._job.close()

    def _call(self, function: Callable[..., None], *arguments: int | Array) -> None:
        """The working thread holds the arrays, as it may outlast a call that is interrupted."""

        def work() -> None:
            plain = (each if isinstance(each, int) else each.ctypes.data for each in arguments)
            function(self._handle, *plain)

        self._job.call(work)

    def next(self, count: int, *, into: Batch | None = None) -> Batch:
        """The next `count`. `into` is an earlier batch of as many, whose memory is used again."""
        count = whole("count", count)
        shape = (3, -(-count // 8)) if self._parts is _TRIPLES else (count, self._record_bytes)
        records = np.empty(shape, np.uint8) if into is None else into.records
        if records.shape != shape or not records.flags.carray:
            raise BadInput("`into` must be a batch of as many, from this stream")
        self._call(_native.stream_next, count, records, records.nbytes)
        return Batch(count, records, self._parts)

    def send(self, messages0: Messages, messages1: Messages) -> None:
        """Lets the receiver have one message of each pair, on a COT each. All have one length."""
        first, second = _rows(messages0), _rows(messages1)
        if first.shape != second.shape:
            raise BadInput("`messages0` and `messages1` differ in number or in length")
        self._call(_native.stream_send, *first.shape, first, second)

    def receive(self, choices: Array | Iterable[int], length: int) -> Array:
        """A row of `length` bytes for each choice, 0 or 1: that message of the sender's pair."""
        bits = np.asarray(choices if isinstance(choices, np.ndarray) else list(choices))
        if bits.ndim != 1 or ((bits != 0) & (bits != 1)).any():
            raise BadInput("`choices` takes a 0 or a 1 for each pair")
        messages = np.empty((len(bits), whole("length", length)), np.uint8)
        packed = np.packbits(bits.astype(bool), bitorder="little")
        self._call(_native.stream_receive, *messages.shape, packed, messages)
        return messages

    def close(self) -> None:
        """Ends the session once the peer does."""
        if self._is_open:
            self._is_open = False
            with self._job:
                self._call(_native.stream_close)


class Triples(Common, Equal, total=False):
    pass


def _open(name: str, kind: Any, options: dict[str, Any]) -> Stream:
    role = options["role"]  # The job refuses what is not in the tables.
    return Stream(Job(name, options, PARTIES.get(role, 0)), _PARTS.get((kind, role), {}))


def cot_stream(*, role: Role, count: int | None = None, **options: Unpack[Cot]) -> Stream:
    """Meets a peer, to pull what cot_extend makes. With a `count`, that peer may be the command."""
    given = {**options, "role": role, "count": count}
    return _open("cot-extend", options.get("output") or "cot", given)


def vole_stream(
    *, role: Role, field: Field, count: int | None = None, **options: Unpack[Vole]
) -> Stream:
    """Meets a peer, to pull what vole_extend makes."""
    return _open("vole-extend", "vole", {**options, "role": role, "field": field, "count": count})


def triple_stream(*, count: int | None = None, **options: Unpack[Triples]) -> Stream:
    """Meets a peer, to pull what triple_gen makes."""
    return Stream(Job("triple-gen", {**options, "count": count}), _TRIPLES)
