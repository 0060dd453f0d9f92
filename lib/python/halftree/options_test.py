"""The functions' types, against the command's help."""

import inspect
import re
import typing

import pytest

import halftree

OF_THE_CONSOLE = {"quiet", "verbose", "help"}
OF_PYTHON = {"progress", "listening", "transport", "party", "peer", "buffer_bytes", "into"}
OF_PYTHON |= {"alpha", "beta"}


def annotations_of(function):
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            found |= typing.get_type_hints(*typing.get_args(parameter.annotation))
        else:
            found[name] = parameter.annotation
    return found


def test_each_command_has_a_function_with_its_flags(command):
    listing = command("--help").decode().split("Commands:\n")[1].split("\n\n")[0]
    for name in {line.split()[0] for line in listing.splitlines()} - {"bench"}:
        text = command(f"{name} --help").decode().split("Example:")[0]
        rows = re.findall(r"^  (?:--([a-z0-9-]+)( [A-Z]\S*)?|([A-Z0-9]+))  ", text, re.MULTILINE)
        flags = {(flag or place.lower()).replace("-", "_"): bool(flag and not value)
                 for flag, value, place in rows}  # fmt: skip
        types = annotations_of(getattr(halftree, name.replace("-", "_")))
        types = {option.removesuffix("_"): kind for option, kind in types.items()}
        assert types.keys() - OF_PYTHON == flags.keys() - OF_THE_CONSOLE, name
        for option in types.keys() - OF_PYTHON:
            assert (types[option] is bool) == flags[option], (name, option)


def test_all_that_is_public_is_listed():
    public = {name for name in vars(halftree) if not name.startswith("_")}
    assert {name for name in public if not name.endswith("_test")} == set(halftree.__all__)


def test_the_version_is_the_commands(command):
    assert command("--version").decode().split()[1].rstrip(",") == halftree.__version__


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colour": 1}, "no option `colour`"),
        ({"threads": 0}, "`threads` takes a whole number"),
        ({"threads": {}}, "`threads` cannot be of the type dict"),
        ({"out": "a\0b"}, "NUL"),
        ({"out0": "a"}, "`out0` needs `out1`"),
        ({"no_tls": True}, "`no_tls` needs"),
    ],
)
def test_bad_options_are_named_as_in_python(options, cause):
    with pytest.raises(halftree.BadInput, match=cause):
        halftree.dpf_gen(1, bits=4, **options)
