"""psi-query and psi-match against an honest server: answers, pins, copies and saved queries."""

import json
import random
import stat
from pathlib import Path

import pytest
from testkit.container import flipped, reframed
from testkit.process import answered, described, failed, fails, files, ok, said
from testkit.psi import ASK, SERVE, Key, digest_of, encode, users, vuf
from testkit.relay import Relay

MINE = users([3, 12, 0, 3])
SHARED = users([3, 0, 3])


@pytest.fixture
def server(serve):
    """It has users 0 to 9, under serial 5."""
    encode(users(range(10)), "--serial 5")
    return serve(SERVE)


def test_a_blank_input_replaces_no_matches(server):
    assert answered(server.ask(f"{ASK} --out found", MINE)) == b""
    failed(2, "found is kept", server.ask(f"{ASK} --out found", "\n"))
    failed(2, "found is kept", server.ask(f"{ASK} --out found", " \n\t\n"))
    said(server.ask(f"{ASK} --save saved", ""))
    fails(2, "found is kept", "psi-match saved --encoding enc --out found")
    assert files()["found"] == SHARED
    ok("psi-match saved --encoding enc --out found --allow-empty --quiet")
    assert files()["found"] == b""


@pytest.mark.parametrize("theirs", [[], [1], [0, 1, 2]])
def test_sets_of_none_one_and_more(serve, theirs):
    encode(users(theirs))
    server = serve(SERVE)
    for mine in ([], [1], [7], [2, 7, 1]):
        assert answered(server.ask(ASK, users(mine))) == users(n for n in mine if n in theirs)


@pytest.mark.parametrize(
    ("protocol", "count", "asked"), [("ot", 510, 510), ("ot", 1025, 1100), ("vole", 4097, 4100)]
)
def test_a_query_runs_in_batches(serve, protocol, count, asked):
    rng = random.Random(count)
    theirs, mine = set(rng.sample(range(5000), 2200)), rng.sample(range(5000), count)
    encode(users(theirs))
    server = serve(SERVE)
    result = server.ask(f"{ASK} --protocol {protocol} --threads {count % 3 + 1}", users(mine))
    assert answered(result) == users(number for number in mine if number in theirs)
    assert f"items={asked} answered={asked} " in server.visit()


def test_the_server_sees_the_same_whatever_its_rule_makes_of_the_rows(serve):
    """The rules leave 12, 6 and 1 items of the first list, and 19, 19 and 0 of the second."""
    lists = [f"{x}1\n{x.upper()}1\n" for x in "abcdef"], ["x" * n + "\n\n" for n in range(1, 20)]
    seen = []
    for steps in ("none", "casefold", "digits"):
        encode("1\n", f"--normalize {steps}")
        server = serve(SERVE)
        for rows in lists:
            relay = Relay()
            said(server.ask(ASK, "".join(rows), through=relay))
            assert "items=20 answered=20 " in server.visit()
            seen.append(relay.messages())
    assert all(messages == seen[0] for messages in seen)


def test_a_round_number_of_rows_fits_a_limit_of_that_number(serve):
    encode(users([1]))
    server = serve(f"{SERVE} --max-items 100")
    assert answered(server.ask(ASK, users(range(100)) + b"\n")) == users([1])
    failed(4, "101 rows are rounded up to 110 items", server.ask(ASK, users(range(101))))


def test_an_encoding_of_several_messages_is_fetched_whole(serve):
    encoding = encode(users(range(40_000)))
    assert len(encoding) > 256 << 10
    assert answered(serve(SERVE).ask(f"{ASK} --cache kept", MINE)) == MINE
    assert [path.read_bytes() for path in Path("kept").glob("*.enc")] == [encoding]


@pytest.mark.parametrize("base_ot", ["pq", "classical"])
def test_rows_come_in_order_under_their_header(server, base_ot):
    rows = [
        "n,email",
        "1,user9@x.test",
        "2,",
        "3,other@x.test",
        "4, user2@x.test",
        "5,user9@x.test",
    ]
    result = server.ask(f"{ASK} --column email --base-ot {base_ot}", "\n".join(rows))
    assert said(result).splitlines() == [
        "halftree: the items are of the kind email",
        "halftree: 5 rows read, 1 empty, 1 repeated; 3 matched, 2 distinct",
    ]
    assert result.stdout.decode().splitlines() == [rows[i] for i in (0, 1, 4, 5)]
    assert "items=4 answered=4 serial=5 fetched=yes " in server.visit()


def test_no_match_is_a_success(server):
    result = server.ask(f"{ASK} --column email", "email\nother@x.test\n")
    assert "0 matched" in said(result)
    assert result.stdout == b"email\n"


def test_another_number_of_columns_is_no_empty_answer(server):
    result = server.ask(f"{ASK} --column a --column b", "a,b\nuser1@x.test,\n")
    assert failed(2, "items have 1 column and these have 2", result).stdout == b""


def test_nothing_of_an_item_is_on_the_line_or_in_a_log(serve):
    encode(users(range(10)))
    server, relay, key = serve(f"{SERVE} --verbose"), Relay(), Key.read("key")
    messages = said(server.ask(f"{ASK} --verbose", MINE, through=relay))
    server.visit()
    assert "x.test" not in messages + "".join(server.log)
    line = b"".join(relay.bodies())
    for item in MINE.split():
        x = key.input_of(item)
        for secret in (item, x.to_bytes(32, "little"), vuf(key.secret, x)):
            assert secret not in line


def test_the_traffic_does_not_tell_whether_items_match(server):
    """Nor what the server's kind makes of them: no item, one item twice, or a refusal."""
    traffic = []
    for mine, status, matches in (
        (users([1, 2]), 0, users([1, 2])),
        (b"a@x.test\n" + b"b" * 999, 0, b""),
        (b"email\nNULL\n", 0, b""),
        (b"a@x.test\nA@X.test\n", 0, b""),
        (b"a\n" + b"b" * 999, 2, b""),
    ):
        relay = Relay()
        result = server.ask(ASK, mine, through=relay)
        assert (result.returncode, result.stdout) == (status, matches)
        traffic.append(relay.messages())
    assert traffic == traffic[:1] * 5


def test_a_copy_from_a_mirror_is_not_fetched(server):
    Path("mine").write_bytes(MINE)
    for source, feed in (("enc", None), ("-", files()["enc"])):
        assert answered(server.ask(f"{ASK} --input mine --encoding {source}", feed)) == SHARED
        assert "fetched=no" in server.visit()


@pytest.mark.parametrize(
    ("serial", "cause"),
    [
        (4, "copy (serial 4) is not the server's current encoding (serial 5)"),
        (5, "copy (serial 5) is not the server's current encoding (serial 5)"),
        (6, "gone back from serial 6, which copy has, to 5"),
    ],
)
def test_a_copy_of_another_version_answers_only_when_it_is_named(server, serial, cause):
    copy = encode(users([12]), f"--serial {serial} --normalize casefold", out="copy")
    assert failed(1, cause, server.ask(f"{ASK} --encoding copy", MINE)).stdout == b""
    result = server.ask(f"{ASK} --encoding copy --expect-digest {digest_of(copy)}", MINE.upper())
    assert answered(result) == users([12]).upper()


@pytest.mark.parametrize("steps", ["none", "digits", "trim,nfc,casefold", "trim,nfc"])
def test_the_client_is_told_the_normalisation(serve, steps):
    encode(MINE, f"--normalize {steps}")
    assert f"the items are of the kind text ({steps})" in said(serve(SERVE).ask(ASK, MINE))


def cached_query(server, fetched):
    result = server.ask(f"{ASK} --cache a/b", MINE)
    said(result)
    assert f"fetched={fetched} " in server.visit()
    return result


def test_a_cache_is_filled_once_for_each_version(server):
    for fetched in ("yes", "no", "no"):
        assert cached_query(server, fetched).stdout == SHARED
    newer = encode(users([12]), "--serial 6")
    server.reload()
    for fetched in ("yes", "no"):
        assert cached_query(server, fetched).stdout == users([12])
    assert [path.read_bytes() for path in Path("a/b").glob("*.enc")] == [newer]


@pytest.mark.parametrize("flags", ["", "--cache a/b"])
@pytest.mark.parametrize(
    ("serial", "cause"),
    [(4, "gone back from serial 5 to 4"), (5, "changed its encoding, but kept serial 5")],
)
def test_a_server_that_has_not_gone_forward_is_refused(server, serve, flags, serial, cause):
    said(server.ask(f"{ASK} {flags}", MINE))
    server.kill()
    digest = digest_of(encode(users([12]), f"--serial {serial}"))
    restored = serve(SERVE, port=server.port)
    named = restored.ask(f"{ASK} {flags} --expect-digest {digest}", MINE)
    assert answered(named) == users([12])
    restored.visit()
    for more in ("--save saved", ""):
        result = restored.ask(f"{ASK} {flags} {more}", MINE)
        assert failed(1, cause, result).stdout == b""
        assert "items=" not in restored.visit()
    if flags:
        elsewhere = {"XDG_STATE_HOME": Path("new").resolve()}
        failed(1, cause, restored.ask(f"{ASK} {flags}", MINE, env=elsewhere))
    for record in result.stderr.decode().split("removing ")[1].strip().split(" and "):
        Path(record).unlink()
    assert answered(restored.ask(f"{ASK} {flags}", MINE)) == users([12])


def test_serial_0_is_remembered_too(serve):
    encode("a\n", "--serial 0")
    first = serve(SERVE)
    said(first.ask(ASK, MINE))
    first.kill()
    encode("b\n", "--serial 0")
    failed(1, "kept serial 0", serve(SERVE, port=first.port).ask(ASK, MINE))


def test_one_key_may_serve_two_sets_at_two_addresses(server, serve):
    encode(users([12]), "--serial 4", out="second")
    second = serve("psi-serve --key key --encoding second")
    assert cached_query(server, "yes").stdout == SHARED
    for fetched in ("yes", "no"):
        assert cached_query(second, fetched).stdout == users([12])
    assert cached_query(server, "yes").stdout == SHARED


def test_a_query_needs_no_state_folder(server):
    result = server.ask(ASK, MINE, env={"XDG_STATE_HOME": Path("key").resolve()})
    assert "serial is not remembered" in said(result)
    assert result.stdout == SHARED


def test_encoding_again_and_sighup_need_no_flag(serve):
    encode("a\n", f"--serial {2**62}")
    server = serve(SERVE)
    for number in (3, 12, 0):
        ok("psi-encode --key key --out enc --quiet", users([number]))
        assert server.reload().endswith("Z reloaded")
        assert set(cached_query(server, "yes").stdout.split()) == set(users([number]).split())


def test_sighup_takes_up_no_older_or_empty_encoding(server, serve):
    lenient = serve(f"{SERVE} --allow-empty")
    assert server.reload().endswith("Z reloaded")
    for data, serial, cause in (
        (users([12]), 4, "is older (serial 4)"),
        (users([12]), 5, "is no newer (serial 5)"),
        ("", 6, "is empty"),
    ):
        encode(data, f"--serial {serial}")
        assert f"serving as before: the encoding {cause}" in server.reload()
        assert answered(server.ask(ASK, MINE)) == SHARED
    assert lenient.reload().endswith("Z reloaded")
    assert answered(lenient.ask(ASK, MINE)) == b""


def test_a_server_outlasts_its_file(server):
    Path("enc").write_bytes(b"")
    assert "serving as before" in server.reload()
    assert answered(server.ask(ASK, MINE)) == SHARED


def test_a_cache_keeps_servers_apart(server, serve):
    encode(users([12]), key="other", out="other.enc")
    other = serve("psi-serve --key other --encoding other.enc")
    for fetched in ("yes", "no"):
        assert cached_query(server, fetched).stdout == SHARED
        assert answered(other.ask("psi-query --public-key other.pub --cache a/b", MINE)) == users(
            [12]
        )
        assert f"fetched={fetched} " in other.visit()


DAMAGE = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[:-30],
    "in the manifest": lambda data: flipped(data, -100),
    "in a page": lambda data: flipped(data, 60),
    "forged": lambda data: reframed(data, 0, lambda page: flipped(page, 9)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_fetched_again(server, damage):
    cached_query(server, "yes")
    (kept,) = Path("a/b").glob("*.enc")
    kept.write_bytes(DAMAGE[damage](kept.read_bytes()))
    result = cached_query(server, "yes")
    assert result.stdout == SHARED
    assert b"fetching the encoding again" in result.stderr
    assert kept.read_bytes() == files()["enc"]


@pytest.mark.parametrize("source", ["", "--encoding enc", "--cache kept", "saved"])
def test_pins(server, source):
    said(server.ask(f"{ASK} --save saved --cache kept", MINE))
    command = "psi-match saved --encoding enc"
    command = command if source == "saved" else server.client(f"{ASK} {source}")
    digest = digest_of(files()["enc"])
    for pins in (f"--expect-digest {digest}", f"--expect-digest 0X{digest.upper()} --min-serial 5"):
        assert ok(f"{command} {pins} --quiet", MINE) == SHARED
    for pin, cause in (
        (f"--expect-digest {digest[::-1]}", f"has the digest {digest}, and not"),
        ("--min-serial 6", "serial number 5, which is older than --min-serial 6"),
    ):
        assert fails(1, cause, f"{command} {pin}", MINE).stdout == b""


def test_a_saved_query_is_matched_against_later_versions(server):
    table = b"n,email\n" + b"".join(b"x," + line for line in MINE.splitlines(keepends=True))
    result = server.ask(f"{ASK} --column email --save saved", table)
    assert (result.stdout, "3 saved" in said(result)) == (b"", True)
    assert "fetched=no" in server.visit()
    assert stat.S_IMODE(Path("saved").stat().st_mode) == 0o600
    direct = answered(server.ask(f"{ASK} --column email", table))
    server.kill()
    assert ok("psi-match saved --encoding enc --quiet") == direct
    newer = encode(users([12, 13]), "--capacity 1000000")
    assert ok("psi-match saved --encoding - --quiet", newer) == b"n,email\nx," + users([12])


@pytest.mark.parametrize(("serial", "cause"), [(4, "older"), (5, "another encoding")])
def test_a_saved_query_takes_an_older_version_only_when_it_is_named(server, serial, cause):
    said(server.ask(f"{ASK} --save saved", MINE))
    digest = digest_of(encode(users([12]), f"--serial {serial}", out="old"))
    command = "psi-match saved --encoding old --quiet"
    assert fails(1, f"old (serial {serial}) is {cause} than", command).stdout == b""
    assert ok(f"{command} --expect-digest {digest}") == users([12])


def test_a_saved_query_holds_the_values_of_the_model(server):
    said(server.ask(f"{ASK} --save saved", MINE))
    key = Key.read("key")
    inputs = [key.input_of(item) for item in MINE.split()]
    values = [vuf(key.secret, x) for x in inputs]
    assert ok("export saved --part inputs").decode().split() == [str(x) for x in inputs]
    assert ok("export saved --part vuf").decode().split() == [f"0x{f.hex()}" for f in values]
    assert ok("export saved --part vuf --format raw") == b"".join(values)
    assert ok("export saved --part public --format raw") == key.public[:96]


def test_an_empty_query_can_be_saved(server):
    said(server.ask(f"{ASK} --save saved", ""))
    assert described("saved")["count"] == 0
    assert ok("psi-match saved --encoding enc --quiet") == ok("export saved --part vuf") == b""


@pytest.mark.parametrize(
    ("flags", "kind"),
    [
        ("--normalize none", "text (none)"),
        ("--column a --keep-missing", "email with missing values"),
        ("--column a --column b", "email, email"),
    ],
)
def test_a_saved_query_refuses_an_encoding_with_another_rule(server, flags, kind):
    said(server.ask(f"{ASK} --save saved", MINE))
    encode("a,b\na@x.test,b@x.test\n", flags, out="other")
    fails(2, f"of the kind {kind}, and saved of the kind email", "psi-match saved --encoding other")


def test_stats_count_the_fetched_encoding(server):
    received = []
    for flags in ("", "--encoding enc"):
        said(server.ask(f"{ASK} {flags} --stats stats", MINE))
        received.append(json.loads(files()["stats"])["bytes_received"])
    assert received[0] - received[1] == pytest.approx(len(files()["enc"]), abs=200)


def test_misuse(server):
    Path("saved").write_text("old")
    before = files()
    for flags, cause in [
        ("--encoding enc --cache kept", "do not go together"),
        ("--save new --out other", "do not go together"),
        ("--save saved", "--force"),
        ("--out key", "--force"),
        ("--encoding enc --out enc", "is also an input"),
        ("--encoding key.pub", "where an encoding from psi-encode"),
        ("--expect-digest abc", "64 hex digits"),
        (f"--expect-digest {'g' * 64}", "64 hex digits"),
        ("--min-serial -1", "--min-serial"),
        ("--base-ot rsa", "--base-ot cannot be"),
    ]:
        assert failed(2, cause, server.ask(f"{ASK} {flags}", MINE)).stdout == b""
    failed(2, "where a PSI public key", server.ask("psi-query --public-key key", MINE))
    failed(2, "--public-key is required", server.ask("psi-query", MINE))
    failed(3, "cannot make the folder", server.ask(f"{ASK} --cache enc/kept", MINE))
    fails(2, "--connect is required", ASK)
    assert files() == before
    assert len(server.log) == 1, "none of these needs the server"
