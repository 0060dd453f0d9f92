"""The puncturable pseudorandom function."""

from typing import SupportsIndex, Unpack

from ._file import Array, File, Input, Otherwise
from ._job import make
from ._numbers import Numbers, Span, lines, where
from ._options import Values, Writes
from ._values import values


class Evaluation(Values, total=False):
    all: bool
    range: Span
    at: Numbers
    points: Numbers | Input


def pprf_gen(*, bits: int, **options: Unpack[Writes]) -> File | Otherwise:
    """Makes a key."""
    return make("pprf-gen", {**options, "bits": bits})


def pprf_puncture(
    key: Input, input: SupportsIndex | Input, **options: Unpack[Writes]
) -> File | Otherwise:
    """Makes the key that gives every value but that at the point `input`."""
    return make("pprf-puncture", {**options, "key": key, "input": lines("input", input)})


def pprf_eval(key: Input, **options: Unpack[Evaluation]) -> Array | Otherwise:
    """Gives a row of 16 bytes for each point, by default of the whole domain. A hole is zeros."""
    return values("pprf-eval", where({**options, "key": key}))
