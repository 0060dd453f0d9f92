"""The fuzzers' seeds, and each input that once showed a fault, under any compiler."""

import os
import subprocess

import pytest
from testkit.process import BINARY, PATIENCE_SECONDS, ROOT

FUZZER = BINARY.with_name("halftree_fuzz")


@pytest.mark.skipif(not FUZZER.exists(), reason="the fuzzers' targets are not built")
@pytest.mark.parametrize("target", sorted(os.listdir(ROOT / "testdata/fuzz")))
def test_no_input_shows_a_fault(target):
    inputs = sorted((ROOT / "testdata/fuzz" / target).iterdir())
    result = subprocess.run(
        [FUZZER, *inputs],
        env={**os.environ, "HALFTREE_FUZZ": target},
        capture_output=True,
        timeout=PATIENCE_SECONDS,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert bytes(inputs[-1]) in result.stdout + result.stderr
