"""text, raw and npy, out of dpf-eval and in and out of combine."""

import io
import random
from pathlib import Path

import numpy as np
import pytest
from testkit.model import GROUPS, Group, deal, numbers, plain, some_pairs
from testkit.process import fails, files, ok, shell


def array_of(model, values):
    if model.bits > 64:
        return np.frombuffer(model.raw(values), np.uint8).reshape(-1, model.bits // 8)
    return np.array(values, np.min_scalar_type(2**model.bits - 1))


def npy(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, **options)
    return stream.getvalue()


def check_file(name, form, model, values):
    if form == "npy":
        found, wanted = np.load(name), array_of(model, values)
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
        assert Path(name).read_bytes()[128:] == found.tobytes() == wanted.tobytes()
    else:
        assert Path(name).read_bytes() == getattr(model, form)(values)


@pytest.mark.parametrize("group", GROUPS)
def test_evaluation_in_each_format(group):
    """Thirteen points a key, so raw bits run on from key to key, and end inside a byte."""
    model, pairs = Group(group), some_pairs(301, 4, group)
    deal(pairs, 4, group, "dcf")
    shares = [numbers(ok(f"dpf-eval k.{party} --range 2:15")) for party in "01"]
    assert model.add_each(*shares) == plain(pairs, range(2, 15), "dcf")
    for form in ("text", "raw", "npy"):
        ok(f"dpf-eval k.0 --range 2:15 --format {form} --bare --out s --threads 256")
        check_file("s", form, model, shares[0])
        ok(f"dpf-eval k.0 --range 2:2 --format {form} --bare --out s")
        check_file("s", form, model, [])


@pytest.mark.parametrize("flags", ["--range 3:300004", "--range 3:300004 --sum", "--at 1 --at 2"])
def test_raw_bits_run_on_across_jobs_and_files(flags):
    deal(some_pairs(3, 19, "bit"), 19, "bit")
    command = f"dpf-eval k.0 k.1 k.0 {flags} --bare --threads 256"
    bits = np.frombuffer(ok(command), np.uint8)[::2] - ord("0")
    assert ok(f"{command} --format raw") == np.packbits(bits, bitorder="little").tobytes()


@pytest.mark.parametrize("form", ["text", "raw", "npy"])
@pytest.mark.parametrize("group", GROUPS)
def test_combining_from_each_format_to_each(group, form):
    model, rng = Group(group), random.Random(group)
    ends = [0, model.order - 1, model.order - 1]
    a, b = (ends + [rng.randrange(model.order) for _ in range(298)] for _ in range(2))
    for name, values in (("a", a), ("b", b)):
        data = npy(array_of(model, values)) if form == "npy" else getattr(model, form)(values)
        Path(name).write_bytes(data)
    for out in ("text", "raw", "npy"):
        flags = f"--group {group} --format {form} --out-format {out} --count 301"
        ok(f"combine {flags} a - --out sums", files()["b"])
        check_file("sums", out, model, model.add_each(a, b))


@pytest.mark.usefixtures("keys")
def test_npy_goes_to_a_file_and_not_a_pipe():
    command = "dpf-eval k.0 --all --format npy"
    shell(f"halftree {command} > s.npy")
    assert np.load("s.npy").tolist() == numbers(ok("dpf-eval k.0 --all"))
    assert fails(2, "npy goes to a file", command).stdout == b""
    with Path("s.npy").open("ab") as appended:
        fails(2, "npy goes to a file", command, stdout=appended)


@pytest.mark.usefixtures("keys")
def test_npy_that_was_not_finished_does_not_load():
    with Path("s.npy").open("wb") as out:
        fails(2, "cut short", "dpf-eval - --all --format npy", files()["k.0"][:-1], stdout=out)
    with pytest.raises(ValueError, match="pickle"):
        np.load("s.npy")


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_arrays_as_numpy_saves_them(version):
    Path("a").write_bytes(npy(np.arange(6, dtype="<u2").reshape(2, 3), version=version))
    assert numbers(ok("combine --group u16 --format npy a -", files()["a"])) == [0, 2, 4, 6, 8, 10]
    Path("a").write_bytes(npy(np.array([True, False, True]), version=version))
    ones = npy(np.ones(3, np.uint8))
    assert numbers(ok("combine --group bit --format npy a -", ones)) == [0, 1, 0]


GOOD = npy(np.arange(4, dtype="<u8"))


@pytest.mark.parametrize(
    ("group", "data", "cause"),
    [
        ("u32", GOOD, "takes the type '<u4'"),
        ("u64", npy(np.zeros(4)), "takes the type '<u8'"),
        ("u64", npy(np.zeros(4, ">u8")), "takes the type '<u8'"),
        ("u128", npy(np.zeros((2, 8), np.uint8)), "in rows of 16"),
        ("u64", npy(np.zeros((2, 3), "<u8", order="F")), "Fortran order"),
        ("mod:3", GOOD, "too large"),
        ("bit", npy(np.array([2], np.uint8)), "too large"),
        ("xor24", npy(np.array([2**24], "<u4")), "too large"),
        ("u64", GOOD[:50], "header is damaged"),
        ("u64", GOOD[:-8], "cut short"),
        ("u64", GOOD[:-3], "ends inside a value"),
        ("u64", GOOD + b"\0", "bytes follow"),
        ("u64", GOOD.replace(b"(4,)", b"(x,)"), "header is damaged"),
        ("u64", GOOD.replace(b"(4,), }" + b" " * 19, b"(4294967296,4294967296), }"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_arrays(group, data, cause):
    Path("a").write_bytes(data)
    fails(2, cause, f"combine --group {group} --format npy a -", data)
