"""A wrong encoding, key or message is an error that says so, and never a wrong answer."""

import contextlib
import struct
from pathlib import Path

import pytest
from testkit.container import Container, flipped, forged, hashed, patched, reframed
from testkit.process import answered, failed, fails, files, run, said
from testkit.psi import ASK, SERVE, Key, encode, users
from testkit.relay import HELLO, PSI_ENCODING, PSI_MANIFEST, VUF_POINTS, Relay
from testkit.servers import Server

# Its look-up reads one of the three leaves, and a flaw in any of them must show.
MINE = users([1])
INDEX, MANIFEST = 3, 4
SERIAL, COUNT, CAPACITY, SIZE, LABELS, STEPS, COLUMNS, DEPTH = (
    128,
    136,
    144,
    152,
    160,
    164,
    165,
    167,
)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """A server that outlives the tests, and its files with a saved query."""
    with contextlib.chdir(tmp_path_factory.mktemp("honest")):
        encode(users(range(3000)), "--serial 5")
        server = Server(SERVE)
        said(server.ask(f"{ASK} --save saved", MINE))
        made = files()
    with server:
        yield server, made


@pytest.fixture
def server(honest):
    for name, data in honest[1].items():
        Path(name).write_bytes(data)
    return honest[0]


def refused(server, data, status, cause, inspect=True):
    """By each command that reads an encoding."""
    Path("bad").write_bytes(data)
    for command in (
        server.client(f"{ASK} --encoding bad"),
        "psi-match saved --encoding bad",
        "psi-serve --key key --encoding bad --listen 127.0.0.1:0",
        *(["inspect bad"] if inspect else []),
    ):
        result = fails(status, cause, f"{command} --quiet", MINE)
        assert result.stderr.startswith(b"halftree: bad")
        assert result.stdout == b""


def test_cut_anywhere(server):
    data, end = files()["enc"], 0
    refused(server, b"", 2, "empty")
    for piece in Container.parse(data).pieces():
        end += len(piece)
        refused(server, data[: end - 1], 2, "cut short")
        if end < len(data):
            refused(server, data[:end], 2, "cut short")


def test_a_flipped_bit_in_each_piece(server):
    data, end = files()["enc"], 0
    for piece in Container.parse(data).pieces():
        end += len(piece)
        refused(server, flipped(data, end - 9), 2, "damaged")


def test_more_bytes(server):
    data = files()["enc"]
    refused(server, data + b"\0", 2, "its end is damaged")
    refused(server, data + data, 1, "it has been altered")


@pytest.mark.parametrize("page", range(INDEX + 1))
def test_a_page_altered_under_right_checksums(server, page):
    data = reframed(files()["enc"], page, lambda payload: flipped(payload, 70))
    refused(server, data, 1, "a page is not the signed one")


@pytest.mark.parametrize("at", [0, 96, SERIAL, COUNT, STEPS, DEPTH, 227, 291])
def test_a_manifest_altered_under_right_checksums(server, at):
    data = reframed(files()["enc"], MANIFEST, lambda payload: flipped(payload, at))
    refused(server, data, 1, "its signature fails")


def test_a_page_altered_with_every_hash_up_to_the_signature(server):
    frames = Container.parse(files()["enc"]).frames
    frames[0] = flipped(frames[0], 70)
    frames[INDEX] = patched(frames[INDEX], 29, hashed("halftree PSI page", frames[0]))
    refused(server, forged(files()["enc"], frames=frames), 1, "a page is not the signed one")
    frames[MANIFEST] = patched(frames[MANIFEST], 196, hashed("halftree PSI page", frames[INDEX]))
    refused(server, forged(files()["enc"], frames=frames), 1, "its signature fails")


def test_frames_dropped_or_repeated_and_other_headers(server):
    data = files()["enc"]
    frames = Container.parse(data).frames
    for fields in (
        {"frames": frames[1:]},
        {"frames": [frames[0], *frames]},
        {"count": 2999},
        {"id": bytes(16)},
    ):
        refused(server, forged(data, **fields), 1, "it has been altered")
    refused(server, forged(data, version=3), 2, "upgrade halftree")


def test_an_encoding_under_another_key(server):
    other = encode(MINE, key="other", out="other.enc")
    refused(server, other, 1, "was made under another key", inspect=False)


def test_the_right_vuf_key_with_a_forgers_signature(server):
    forger = Key(12345, Key.read("key").public[:96])
    refused(server, forger.encoding([], 5), 1, "was made under another key", inspect=False)


@pytest.mark.parametrize(
    ("at", "new", "cause"),
    [
        (CAPACITY, struct.pack("<Q", 2999), "impossible numbers"),
        (CAPACITY, struct.pack("<Q", 2**20), "impossible numbers"),
        (SIZE, struct.pack("<Q", 2**40), "impossible numbers"),
        (LABELS, b"\1\x40", "impossible numbers"),
        (STEPS, b"\x40", "use a newer halftree"),
        (COLUMNS, b"\0", "no columns"),
        (DEPTH, b"\0", "malformed"),
        (DEPTH, b"\2", "malformed"),
        (DEPTH, b"\xff", "impossible numbers"),
        (184, b"\xff" * 12, "a link leads out of it"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_nonsense_that_the_owner_has_signed(server, at, new, cause):
    key = Key.read("key")
    data = reframed(files()["enc"], MANIFEST, lambda old: key.signed(patched(old[:-64], at, new)))
    refused(server, data, 2, cause)


@pytest.mark.parametrize("flags", ["", "--encoding enc", "--cache kept", "--save new"])
def test_a_server_with_another_key(server, serve, flags):
    said(server.ask(f"{ASK} --cache kept", ""))
    encode(MINE, key="other", out="other.enc")
    rotated = serve("psi-serve --key other --encoding other.enc")
    for mine in (MINE, b""):
        assert (
            failed(1, "server has another key", rotated.ask(f"{ASK} {flags}", mine)).stdout == b""
        )
        assert "items=" not in rotated.visit()
    assert "new" not in files()


@pytest.mark.usefixtures("server")
@pytest.mark.parametrize(("at", "mask"), [(0, 0x20), (20, 2)], ids=["negated", "spoiled"])
def test_saved_values_are_verified_again(at, mask):
    at += 128 + 2 + 16 + 32  # The key, the rule, two counts and the inputs come first.
    data = reframed(files()["saved"], 0, lambda payload: flipped(payload, at, mask))
    for command in ("inspect -", "psi-match - --encoding enc"):
        assert fails(1, "a saved value does not verify", command, data).stdout == b""


@pytest.mark.parametrize("protocol", ["vole", "ot"])
def test_a_flipped_bit_in_each_kind_of_message(server, protocol):
    ask, mine, clean = f"{ASK} --protocol {protocol}", users([1, 5000]), Relay()
    assert answered(server.ask(ask, mine, through=clean)) == users([1])
    statuses = {}
    for message in {(m.side, m.kind): m for m in clean.messages()}.values():
        relay = Relay(flip=(message.side, message.start + 8 + message.size // 2))
        result = run(server.client(ask, relay), mine)
        statuses[message.kind] = result.returncode
        if result.returncode == 0:  # OT has parts that the receiver does not choose.
            assert result.stdout == users([1]), message
        else:
            assert failed(result.returncode, "", result).stdout == b""
    assert set(statuses.values()) <= {0, 1, 4}
    kinds = (HELLO, PSI_MANIFEST, PSI_ENCODING, VUF_POINTS)
    assert [statuses[kind] for kind in kinds] == [4, 1, 1, 1]
    assert answered(server.ask(ASK, mine)) == users([1])
