"""Python's values as the text of cells, with all of their digits and bytes."""

import datetime
import decimal
import re
import sys
import uuid

import numpy as np

from ._errors import BadInput

# What a line would not carry as it is, for the option `escaped`: controls, a byte order mark, and
# the surrogates that stand for bytes outside UTF-8.
_FRAGILE = re.compile("[\x00-\x1f%\ufeff\ud800-\udfff]")


def _escape(found: re.Match[str]) -> str:
    errors = "surrogateescape" if "\udc80" <= found[0] <= "\udcff" else "surrogatepass"
    return "%" + found[0].encode(errors=errors).hex("%")


def _moment(value: datetime.date | np.datetime64) -> str:
    if isinstance(value, np.datetime64):
        coarse = value.astype("datetime64[us]")
        text = str(coarse.item() if coarse == value else value).replace("T", " ")
    else:
        text = str(value)
    return text.removesuffix(" 00:00:00")


class Speller:
    """It notes whether it has written a fraction, since 1.234 alone has two readings."""

    def __init__(self, decimal_mark: str | None) -> None:
        self.has_fractions = False
        self._mark = "," if decimal_mark == "comma" else "."
        self._pandas_na = getattr(sys.modules.get("pandas"), "NA", None)

    def __call__(self, value: object) -> str | None:
        """None for a missing value."""
        if isinstance(value, bytes | bytearray | memoryview):
            value = bytes(value).decode(errors="surrogateescape")
        if isinstance(value, str):
            return _FRAGILE.sub(_escape, value)
        if isinstance(value, bool | np.bool_ | uuid.UUID):
            return str(value)
        if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
            return str(int(value))
        if value is None or value is self._pandas_na or value is np.ma.masked:
            return None
        if isinstance(value, datetime.date | np.datetime64):
            return _moment(value) if value == value else None
        if isinstance(value, float | np.floating | decimal.Decimal):
            return self._number(value) if value == value else None
        raise BadInput(f"an item cannot be of the type {type(value).__name__}; give it as text")

    def _number(self, value: "float | np.floating | decimal.Decimal") -> str:
        if isinstance(value, decimal.Decimal):
            text = f"{value:f}"
        elif np.abs(np.spacing(value)) > 1:
            raise BadInput(
                "a float is so large that its last digits are lost; give integers or text, as with"
                ' pandas\' dtype="Int64"'
            )
        else:
            text = np.format_float_positional(value, trim="-") if value else "0"
        self.has_fractions |= "." in text
        return text.replace(".", self._mark)
