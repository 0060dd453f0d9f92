"""A job's values, as a NumPy array."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._file import Array, File, Otherwise, in_memory
from ._job import make, run


def make_in(name: str, options: Mapping[str, Any], flag: str = "format") -> File | Otherwise:
    """Runs a job in the format that `flag` names. npy needs a file, to go back to its header."""
    if options.get(flag) != "npy" or options.get("out") is not None:
        return make(name, options)
    with in_memory() as path:
        run(name, {**options, "out": path})
        return File(path.read_bytes())


def values(name: str, options: Mapping[str, Any], flag: str = "format") -> Array | Otherwise:
    """The array of the format npy, unless the caller has asked for a file or its bytes."""
    if options.get(flag) is not None or options.get("out") is not None:
        return make_in(name, options, flag)
    return np.load(io.BytesIO(make_in(name, {**options, flag: "npy"}, flag)))
