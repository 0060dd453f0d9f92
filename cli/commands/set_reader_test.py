"""Sets as people save them, through the commands that read them."""

import csv
import gzip
import io
import random
import unicodedata
from pathlib import Path

import pytest
from testkit.process import ROOT, failed, said
from testkit.sets import encode, printed, query

SETS = ROOT / "testdata" / "sets"
EMAIL = "--column email"


def assert_items(data, flags, items, name="theirs"):
    """`data` holds exactly `items`, which are distinct. Returns what reading it said."""
    messages = said(encode(data, flags, name))
    lines = "".join(f"{item}\n" for item in items)
    kind = messages.partition("of the kind ")[2].split()[0].rstrip(";")
    assert printed(query(lines, f"--kind {kind} --no-header")) == lines
    summary = next(line for line in messages.splitlines() if " read, " in line)
    counts = summary[: summary.index(" repeated")].replace(",", " ").split()
    rows, empty, repeated = [int(word) for word in counts if word.isdigit()][-3:]
    assert rows - empty - repeated == len(items)
    return messages


REFUSED_SAMPLES = {
    "windows-1252.csv": "line 2: it is not text in UTF-8; name its character set with --charset",
    "unclosed-quote.csv": "line 2: the quote that opens cell 1 is never closed",
    "no-such-column.csv": "the columns are 'mail', 'note'",
}


@pytest.mark.parametrize("name", sorted({path.name for path in SETS.iterdir()} - {"server.csv"}))
def test_samples(name):
    server, data = (SETS / "server.csv").read_bytes(), (SETS / name).read_bytes()
    assert "8 rows read, 1 empty, 1 repeated" in said(encode(server, EMAIL))
    if name in REFUSED_SAMPLES:
        failed(2, REFUSED_SAMPLES[name], query(data, EMAIL))
        failed(2, REFUSED_SAMPLES[name], encode(data, EMAIL))
        return
    lines = data.decode("utf-8-sig").splitlines()
    header = next(line for line in lines if "email" in line.lower())
    hits = [line for line in lines if "hit" in line]
    assert printed(query(data, EMAIL)).splitlines() == [header, *hits]
    said(encode(data, EMAIL))
    assert len(printed(query(server, EMAIL)).splitlines()) == 1 + len(hits)


ITEMS = ["ana@x.test", "josé€@x.test"]
TABLE = "id,email,note\n1,ana@x.test,a\n2,josé€@x.test,b\n"
FORMS = {
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "pipes": TABLE.replace(",", "|"),
    "declared separator": "sep=^\r\n" + TABLE.replace(",", "^"),
    "cr": TABLE.replace("\n", "\r"),
    "crlf": TABLE.replace("\n", "\r\n"),
    "no last newline": TABLE.rstrip(),
    "blank lines": "\n,,\n" + TABLE.replace("\n", "\n\n \n,,\n"),
    "many blank lines": "\n" * 2000 + TABLE,
    "trailing separators": TABLE.replace("\n", ",,\n"),
    "trailing separators in rows": TABLE.replace("a\n", "a,\n"),
    "short rows": TABLE.replace(",a\n", "\n") + "Total\n",
    "padded header": TABLE.replace("email", "\u00a0EMail "),
    "padded quotes": TABLE.replace("ana@x.test", ' "ana@x.test" '),
    "quote in a bare cell": TABLE.replace(",a\n", ',5" disk\n'),
    "line breaks in cells": TABLE.replace("id,", '"i\nd",').replace(",a\n", ',"a\n\n3,b@x,c"\n'),
    "titles": '"Q3" export, final\nMade on,2024-01-31\n\n' + TABLE,
    "title that is the name": "Email\n" + TABLE.replace(",", ";"),
    "padded title that is the name": "Email,,\n,,\n" + TABLE,
    "name among the data": TABLE.replace(",a\n", ",email\n"),
    "decimal commas": TABLE.replace(",", ";").replace(";a\n", ";1,5\n").replace(";b", ";2,5"),
    "one column": "email\nana@x.test\njosé€@x.test\n",
    "one column, then semicolons": "email\nana@x.test;\njosé€@x.test;\n",
    "bom": TABLE.encode("utf-8-sig"),
    "utf-16le": ("\ufeff" + TABLE).encode("utf-16-le"),
    "utf-16be": ("\ufeff" + TABLE).encode("utf-16-be"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_change_nothing(form):
    assert_items(FORMS[form], EMAIL, ITEMS)


# A file, the flags under which it is refused, the cause, flags that settle it, and its items then.
DOUBTS = [
    ("email,email\nhid@1,hid@2\n", EMAIL, "1 and 2 are both named", "--column 2", ["hid@2"]),
    ("a;email;b,email\nhid@1,hid@2\n", EMAIL, "could be a", f"{EMAIL} --separator ,", ["hid@2"]),
    ("hid,1;2\nhid,3;4\n", "--column 2", "a comma or a semicolon",
     "--column 2 --separator ';'", ["2", "4"]),
    ("Sort by,Email\n\nemail,note\nhid@1,a\n", EMAIL, "line 3: it is a second header",
     f"{EMAIL} --header-line 3", ["hid@1"]),
    ("user,pass\nhid,hid1\nhid,password\n", "--column password", "it may be data",
     "--column pass", ["hid1", "password"]),
    ("hid@1,hid\nhid@2,hid\n", EMAIL, "looks like data", "--column 1 --no-header",
     ["hid@1", "hid@2"]),
    ("hida\nhidb\n", "--column 1", "a header or data", "--column 1 --no-header", ["hida", "hidb"]),
    ("fruit\nhidb\n", "--column 1", "a header or data", "--column 1 --header-line 1", ["hidb"]),
    ("2,a\nhid1,hid2\n", "--column 2", "name:2 or number:2", "--column name:2", ["hid1"]),
    ("2,a\nhid1,hid2\n", "--column 2", "name:2 or number:2", "--column number:2", ["hid2"]),
    ("a,2024\nhid1,hid2\n", "--column 2024", "name:2024", "--column name:2024", ["hid2"]),
    ("a,b\nhid1,hid2\n", "--column 3", "the columns are 'a', 'b'", "--column 1", ["hid1"]),
    ("email,a\nhid@1,hid,c\n", EMAIL, "line 2: it has 3 cells", f"{EMAIL} --ragged", ["hid@1"]),
    ("email\nhid,@1\n", EMAIL, "line 2: it has 2 cells", f"{EMAIL} --separator tab", ["hid,@1"]),
    ("email,a\nhid@1,b\nhid@2;c\n", EMAIL, "line 3: it has 1 cell", f"{EMAIL} --ragged",
     ["hid@1", "hid@2;c"]),
    ('email\n"hid1\n"hid2"\n', EMAIL, "line 2: the quote that opens cell 1 is closed in mid-cell",
     f"{EMAIL} --no-quotes", ['"hid1', '"hid2"']),
    (b"hid\x80\xe9\n", "", "line 1: it is not text", "--charset windows-1252", ["hid€é"]),
    ("hid\n".encode("utf-16-be"), "", "it has a NUL byte", "--charset utf-16be", ["hid"]),
    ("hid,1\nhid,2\n", "", "it looks like a table", "--kind text", ["hid,1", "hid,2"]),
    ('"hid"\n"hid2"\n', "", "it looks like a table", "--column 1 --header-line 1", ["hid2"]),
    ("東京\n大阪\n".encode("utf-16-le"), "", "--charset", "--charset utf-16le", ["東京", "大阪"]),
]  # fmt: skip


@pytest.mark.parametrize("doubt", DOUBTS, ids=lambda doubt: f"{doubt[2]}: {doubt[3]}")
def test_a_doubt_is_named_and_a_flag_settles_it(doubt):
    data, flags, cause, settling, items = doubt
    message = failed(2, cause, encode(data, flags)).stderr
    assert b"theirs" in message
    assert b"hid" not in message
    assert not Path("e").exists()
    assert_items(data, settling, items)


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (b"PK\x03\x04\x14\0", EMAIL, "save it as CSV"),
        (gzip.compress(b"a\n", mtime=0), "", "zcat"),
        ("a\n".encode("utf-32"), "", "UTF-32"),
        ("a\nb".encode("utf-16")[:-1], "", "line 2: it is not text in UTF-16LE"),
        ("line\n" * 500 + "a\0\n", "", "line 501: it has a NUL byte"),
        ("a" * (2**20 + 1), "", "longer than 1 MiB"),
        ('email\n"' + "a\n" * 2**20, EMAIL, "line 2: the quote that opens cell 1 is not closed"),
        ("email\n" + "a," * 16384, EMAIL, "more than 16384 cells"),
        (TABLE, f"{EMAIL} --header-line 9", "line 9: it is no header"),
        (TABLE, f"{EMAIL} --header-line 1 --no-header", "do not go together"),
        (TABLE, f"{EMAIL} --no-header", "give a number"),
        (TABLE, f"{EMAIL} --separator ab", "--separator cannot be"),
        (TABLE, "--separator tab", "needs --column"),
        (TABLE, "--charset mixed", "--charset cannot be"),
        (TABLE, "--kind colour", "--kind cannot be"),
        (TABLE, "--kind email --normalize none", "is for the kind text"),
        (TABLE, "--region UK", "--region cannot be"),
        (TABLE, "--column 0", "numbered from 1"),
        (TABLE, "--column 1 " * 256, "at most 255"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_refusals(data, flags, cause):
    failed(2, cause, encode(data, flags))


@pytest.mark.parametrize(
    ("data", "flags", "note", "items"),
    [
        (TABLE, "--column 2", "line 1: it is taken as the header", ITEMS),
        (TABLE.partition("\n")[2], "--column 2", "line 1: it is taken as data", ITEMS),
        ("Title\n" + TABLE, EMAIL, "line 2: it is taken as the header", ITEMS),
        (TABLE + "3\n", EMAIL, "line 4: it has 1 cell", ITEMS),
        ('email,a\nx,"b\ny,c"\n', EMAIL, "on to line 3; if quotes", ["x"]),
        ("", f"{EMAIL} --allow-empty", "it is blank", []),
    ],
)
def test_a_guess_is_announced(data, flags, note, items):
    assert note in assert_items(data, flags, items)


def test_a_list_of_passwords_is_not_a_table():
    passwords = ["password", "a,b", '"open', "x;y|z", 'say "hi"', "sep=;"]
    assert_items("\n".join(passwords), "", passwords)


def test_a_byte_order_mark_overrides_the_character_set():
    assert_items(TABLE.encode("utf-8-sig"), f"{EMAIL} --charset latin-1", ITEMS)


def test_several_columns_make_one_item():
    said(encode('a,b\nx,yz\n"p,q",r\n,s\n,\n', "--column a --column b"))
    mine = "B;A\nyz;x\nz;xy\nx;yz\nr;p,q\nq,r;p\ns;\n;s\n;\n"
    assert printed(query(mine, "--column a --column b")) == "B;A\nyz;x\nr;p,q\n"


def test_a_row_is_printed_as_it_stood():
    said(encode('a\n"x\ny"\n', "--column a"))
    row = ' "x\r\ny" ,"é ""\r"'
    assert printed(query(f"a,b\r\n{row}\r\n".encode("utf-16"), "--column a")) == f"a,b\n{row}\n"


def test_a_row_cannot_drive_the_terminal(terminal):
    row = "a\x1b[2J\x9b\u202e\té\n"
    said(encode(row))
    assert printed(query(row)) == row
    screen = terminal()
    said(query(row, stdout=screen.device))
    assert screen.shown().decode() == "a\\x1b[2J\\xc2\\x9b\\xe2\\x80\\xae\té\r\n"


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_read_as_in_python(seed):
    rng = random.Random(seed)
    separator, end = ",;\t|"[seed % 4], ["\n", "\r\n", "\r"][seed % 3]
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])

    def line(cells):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting).writerow(cells)
        return text.getvalue().removesuffix("\r\n")

    def cell():
        return "".join(rng.choices('ab é🔑,;\t|""\n', k=rng.randrange(5)))

    names = rng.sample(["key", "x", "y", "z"], 4)
    rows = [[cell() for _ in names] for _ in range(150)]
    keys = [row[names.index("key")] for row in rows]
    theirs = set(keys[::2]) - {""}
    quoted = "".join('"{}"\n'.format(key.replace('"', '""')) for key in sorted(theirs))
    said(encode("key\n" + quoted, "--column key --separator , --normalize none --keep-missing"))

    data = "".join(line(row) + end for row in [names, *rows])
    expected = [names, *(row for row, key in zip(rows, keys, strict=True) if key in theirs)]
    result = query(data.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), "--column key")
    assert printed(result) == "".join(line(row) + "\n" for row in expected)


def python_normal(steps, text):
    if "trim" in steps:
        text = text.strip(" \t\u00a0\u2000\u3000")
    if "casefold" in steps:
        text = (unicodedata.normalize("NFD", text) if "nfc" in steps else text).casefold()
    if "nfc" in steps:
        text = unicodedata.normalize("NFC", text)
    if "digits" in steps:
        text = "".join(str(unicodedata.decimal(c, "")) for c in text)
    return text


@pytest.mark.parametrize(
    "steps", ["none", "trim", "nfc", "casefold", "digits", "trim,nfc", "trim,nfc,casefold"]
)
def test_random_texts_match_as_in_python(steps):
    rng = random.Random(steps)
    alphabet = " \t\u00a0\u2000\u3000eEéÉ\u0301\u0323\u0345sSßσςᾳ\u1100\u1161\u11a7가1\uff11\u0662"
    texts = ["".join(rng.choices(alphabet, k=rng.randint(1, 3))) for _ in range(600)]
    theirs, mine = texts[:300], texts[300:]
    said(encode("\n".join(theirs), f"--normalize {steps} --keep-missing"))
    items = {python_normal(steps, text) for text in theirs} - {""}
    expected = [text for text in mine if python_normal(steps, text) in items]
    assert printed(query("\n".join(mine))) == "".join(f"{text}\n" for text in expected)
