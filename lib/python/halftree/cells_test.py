import datetime
import decimal
import uuid

import numpy as np
import pandas as pd
import pytest

from halftree import BadInput
from halftree._cells import Speller


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2**200, str(2**200)),
        (np.uint64(2**64 - 1), "18446744073709551615"),
        (1001.0, "1001"),
        (2.0**53 - 1, "9007199254740991"),
        (-0.0, "0"),
        (1e-7, "0.0000001"),
        (np.float32(0.1), "0.1"),
        (decimal.Decimal("1.2E+30"), "12" + "0" * 29),
        (True, "True"),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (datetime.date(2024, 3, 4), "2024-03-04"),
        (datetime.datetime(2024, 3, 4), "2024-03-04"),
        (np.datetime64("2024-03-04", "ns"), "2024-03-04"),
        (np.datetime64("2024-03-04T10:30"), "2024-03-04 10:30:00"),
        (np.datetime64("2024-03-04T10:30:00.000000001"), "2024-03-04 10:30:00.000000001"),
        (pd.Timestamp("2024-03-04T10:30:00.000000001"), "2024-03-04 10:30:00.000000001"),
        ("5%\r\n\ufeffé", "5%25%0d%0a%ef%bb%bfé"),
        (b"\0\xff\xc3\xa9", "%00%ffé"),
        *[(value, None) for value in (None, np.nan, np.datetime64("NaT"), pd.NaT, pd.NA)],
        (np.ma.masked, None),
        (decimal.Decimal("NaN"), None),
    ],
)
def test_a_value_keeps_all_of_itself(value, text):
    assert Speller(None)(value) == text


@pytest.mark.parametrize("value", [2.0**53, -1e22, np.float32(2**24), object(), {1}, 1j])
def test_what_would_not_is_refused(value):
    with pytest.raises(BadInput):
        Speller(None)(value)
