import array
import pickle
from pathlib import Path

import pytest

import halftree


def test_a_file_shows_no_secret():
    key = halftree.keygen("channel")
    assert repr(key) == str(key) == f"{key}" == f"<halftree.File of {len(key)} bytes>"
    assert pickle.loads(pickle.dumps(key)) == key


def test_saving_is_private_and_replaces_only_by_force():
    first, second, path = halftree.keygen("mask"), halftree.keygen("mask"), Path("key")
    first.save(path)
    with pytest.raises(halftree.BadInput, match="key exists"):
        second.save("key")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (first, 0o600)
    path.chmod(0o644)
    second.save(path, force=True)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (second, 0o600)
    assert list(Path().iterdir()) == [path]
    with pytest.raises(halftree.SystemFailure, match="cannot write"):
        first.save("no/key")


def test_out_writes_as_the_command_does():
    assert halftree.keygen("psi", out="key") is None
    assert halftree.inspect("key.pub")["kind"] == "psi-public-key"
    with pytest.raises(halftree.BadInput, match="`force`"):
        halftree.keygen("psi", out=Path("key"))


def test_an_input_is_any_bytes_and_is_released():
    key = halftree.pprf_gen(bits=9)
    growing = bytearray(key)
    for source in (bytes(key), growing, memoryview(array.array("B", key))):
        assert halftree.inspect(source)["bits"] == 9
    growing.append(0)
    with pytest.raises(halftree.BadInput):
        halftree.inspect(growing)
