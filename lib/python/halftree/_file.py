"""Files in memory: what functions return, and what they take in place of a path."""

import mmap
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import BadInput, SystemFailure

Array: TypeAlias = NDArray[Any]
AnyPath: TypeAlias = str | os.PathLike[str]
Bytes: TypeAlias = bytes | bytearray | memoryview | mmap.mmap
Input: TypeAlias = Bytes | AnyPath

# What a function returns in place of its usual result, where an option says so: None, once it has
# written to `out`. As Any, it spares callers who give no such option a check.
Otherwise: TypeAlias = Any

BYTES = (bytes, bytearray, memoryview, mmap.mmap)
PATHS = (str, os.PathLike)


class File(bytes):
    """The bytes of one of the command's files. As they may be secret, its repr leaves them out."""

    def __repr__(self) -> str:
        return f"<halftree.{type(self).__name__} of {len(self)} bytes>"

    __str__ = __repr__

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Writes a file that only its owner can read. It replaces one only with `force`."""
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".halftree-{secrets.token_hex(8)}") if force else target
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                try:
                    file.write(self)
                    file.flush()
                    os.fsync(file.fileno())
                    draft.replace(target)
                except BaseException:
                    draft.unlink(missing_ok=True)
                    raise
        except FileExistsError:
            message = f"{path} exists; choose another name, or replace it with `force`"
            raise BadInput(message) from None
        except OSError as error:
            raise SystemFailure(f"cannot write {path}: {error.strerror}") from error


def contents(source: Input) -> Bytes:
    if isinstance(source, BYTES):
        return source
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise SystemFailure(f"cannot open {source}: {error.strerror}") from error


def octets(data: Bytes | Array) -> Array:
    """Its bytes in a row, which are copied only if they are scattered."""
    if not isinstance(data, np.ndarray):
        data = np.asarray(memoryview(data))
    if data.dtype.hasobject:
        raise BadInput("an array of objects has no bytes; give one of numbers")
    return np.ascontiguousarray(data).reshape(-1).view(np.uint8)


@contextmanager
def in_memory(data: Bytes = b"") -> Iterator[Path]:
    """A file on no disk, for a job that must seek in one or change it."""
    with open(os.memfd_create("halftree"), "wb") as file:
        file.write(data)
        file.flush()
        yield Path(f"/proc/self/fd/{file.fileno()}")
