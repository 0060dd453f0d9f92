"""A group's values as the library's bytes and as an array, which are the formats raw and npy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._file import Array, octets


@dataclass(frozen=True)
class Group:
    name: str  # As the library spells it.

    @property
    def width(self) -> int:
        """A value's bytes. In raw, a bit shares its one with seven others."""
        if self.name == "bit":
            return 1
        if self.name.startswith("mod:"):
            return 8
        return int(self.name.removeprefix("u").removeprefix("xor")) // 8

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("u1" if self.width > 8 else f"<u{1 << (self.width - 1).bit_length()}")

    @property
    def row(self) -> tuple[int, ...]:
        """The shape of one value."""
        return (self.width,) if self.width > 8 else ()

    @property
    def is_plain(self) -> bool:
        """Whether the two layouts are one."""
        return self.name != "bit" and self.width >= self.dtype.itemsize

    def raw_bytes(self, count: int) -> int:
        return -(-count // 8) if self.name == "bit" else count * self.width

    def unpack(self, raw: Array, count: int) -> Array:
        if self.name == "bit":
            return np.unpackbits(raw, count=count, bitorder="little")
        if not self.is_plain:
            raw = np.pad(
                raw.reshape(-1, self.width), ((0, 0), (0, self.dtype.itemsize - self.width))
            )
        return raw.view(self.dtype).reshape(count, *self.row)

    def pack(self, values: Array) -> Array:
        if self.name == "bit":
            return np.packbits(values, axis=None, bitorder="little")
        if self.is_plain:
            return octets(values)
        return octets(octets(values).reshape(-1, self.dtype.itemsize)[:, : self.width])
