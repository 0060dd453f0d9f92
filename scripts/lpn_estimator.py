#!/usr/bin/env python3
"""Estimates the security of LPN sets: by default, those in lib/halftree/blocks/lpn/parameters.hpp.

Exits 0 if every set reaches its level, 1 if one does not, and 2 on bad input. The package
lpn_attacks describes the attacks and gives their sources.
"""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import inf, log2
from pathlib import Path

from lpn_attacks import algebraic, decoding, dual
from lpn_attacks.problem import Field, Problem

HEADER = Path(__file__).resolve().parent.parent / "lib/halftree/blocks/lpn/parameters.hpp"
RUN_BITS = 40  # A run has at most 2^RUN_BITS outputs.
STATISTICAL_BITS = 40
DEFAULT_LEVEL = 128  # Of a set that names none.

ATTACKS: dict[str, Callable[[Problem], float]] = {
    "Gauss": decoding.gauss,
    "regular ISD, permutation": decoding.regular_permutation,
    "regular ISD, enumeration": decoding.regular_enumeration,
    "restricted ISD": decoding.restricted,
    "restricted ISD with errors": decoding.restricted_with_errors,
    "algebraic, in the noise": algebraic.in_the_noise,
    "algebraic, dense": algebraic.dense,
    "algebraic, sparse": algebraic.sparse,
}

FIELDS = {
    "any": list(Field),
    "large": [Field.PRIME, Field.GF128],
    **{field.value: [field] for field in Field},
}


@dataclass(frozen=True)
class LpnSet:
    """One problem for each field that the set serves, and the level that they must reach."""

    problems: list[Problem]
    level: int


@dataclass(frozen=True)
class Table:
    """What the header declares."""

    sets: list[LpnSet]
    column_weight: int
    max_instances: int

    def instances(self, level: int) -> int:
        """Above the default level, each instance has a matrix to itself."""
        return 1 if level > DEFAULT_LEVEL else self.max_instances


def in_fields(secret: int, trees: int, depth: int, fields: str, weight: int) -> list[Problem]:
    return [Problem(secret, trees, 1 << depth, field, weight) for field in FIELDS[fields]]


def parse_header(text: str) -> Table:
    """Refuses a table that it cannot read in full, so that no set goes unchecked."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.DOTALL)

    def constant(name: str) -> int:
        found = re.search(rf"\b{name}\s*=\s*([1-9]\d*)\s*;", code)
        if not found:
            raise ValueError(f"the header does not give {name} as a positive number")
        return int(found[1])

    weight = constant("kColumnWeight")
    sizes = re.findall(r"std::array<\s*Set\s*,\s*(\d+)\s*>\s*k\w+\s*=", code)
    lines = re.findall(
        r"\{\s*(\d+),\s*(\d+),\s*(\d+),\s*Fields::(any|large)(?:,\s*([1-9]\d*))?\s*\}", code
    )
    declared = sum(map(int, sizes))
    if not lines or len(lines) != declared:
        raise ValueError(f"the header declares {declared} sets, and {len(lines)} could be read")
    sets = [
        LpnSet(in_fields(1 << int(k), int(t), int(h), fields, weight), int(level or DEFAULT_LEVEL))
        for k, t, h, fields, level in lines
    ]
    return Table(sets, weight, constant("kMaxInstances"))


@cache
def costs(problem: Problem) -> dict[str, float]:
    return {name: attack(problem) for name, attack in ATTACKS.items()}


def security(problem: Problem, instances: int) -> float:
    """The cheapest attack, less what instances under one matrix can share.

    Rounds are not charged: each has a fresh matrix, so no attack here carries work from one to
    the next, and more rounds raise its work and its chance of success alike.
    """
    return min(costs(problem).values()) - log2(instances)


def report(problems: Sequence[Problem], instances: int, level: int) -> bool:
    """Prints one set, with a column for each field, and says whether it reaches the level."""

    def line(label: str, cells: Sequence[str]) -> None:
        print((f"  {label:<44}" + "".join(f"{cell:>10}" for cell in cells)).rstrip())

    def bits(label: str, values: Sequence[float]) -> None:
        line(label, ["-" if abs(value) == inf else f"{value:.1f}" for value in values])

    first = problems[0]
    print(f"secret {first.secret}, {first.blocks} trees of {first.block_size}")
    line("log2 of the cost", [p.field.value for p in problems])
    for name in ATTACKS:
        bits(f"  {name}", [costs(p)[name] for p in problems])
    levels = [security(p, instances) for p in problems]
    bits(f"  least, with {instances} under one matrix", levels)

    line("log2 of the chance of a dual word", [])
    rounds = [log2(dual.matrices(p, 1 << RUN_BITS)) for p in problems]
    once = [min(0.0, dual.expected_words(p, 2)) for p in problems]
    in_a_run = [min(0.0, chance + n) for chance, n in zip(once, rounds, strict=True)]
    bits("  two dependent columns, in a matrix", once)
    bits(f"  two dependent columns, in 2^{RUN_BITS} outputs", in_a_run)
    line("lightest dual word of a typical matrix", [str(dual.lightest_word(p)) for p in problems])
    bits("  log2 of its bias", [dual.bias(p, dual.lightest_word(p)) for p in problems])

    likeliest = max(in_a_run)
    if likeliest > -STATISTICAL_BITS:
        print(
            f"  note: two dependent columns are likelier than 2^-{STATISTICAL_BITS} once this set"
            f" gives 2^{RUN_BITS - STATISTICAL_BITS - likeliest:.1f} outputs"
        )
    reached = min(levels) >= level
    print(f"  {'ok' if reached else 'TOO WEAK'}: {min(levels):.2f} bits, for level {level}\n")
    return reached


def _up_to(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from 1 to {most}")
        return int(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--level", type=_up_to(1024), help="bits to reach (default: the set's own, or 128)")
    add("--header", type=Path, default=HEADER, help="the table of sets to read")
    add("--instances", type=_up_to(1 << 64), help="under one matrix (default: as the level has)")
    one = parser.add_argument_group("one set, in place of the header's")
    size = one.add_mutually_exclusive_group()
    size.add_argument("--secret-bits", type=_up_to(30), help="log2 of the secret's length")
    size.add_argument("--secret-size", type=_up_to(1 << 30), help="the secret's length")
    one.add_argument("--trees", type=_up_to(1 << 24), help="the weight of the noise")
    one.add_argument("--depth", type=_up_to(24), help="log2 of the size of a block")
    one.add_argument("--fields", choices=FIELDS, help="(default: any)")
    one.add_argument("--column-weight", type=_up_to(64), help="(default: the header's)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    secret = 1 << args.secret_bits if args.secret_bits else args.secret_size
    shape = (secret, args.trees, args.depth)
    if not all(shape) and (any(shape) or args.fields or args.column_weight):
        parser.error("one set needs --secret-bits or --secret-size, --trees and --depth")
    try:
        table = parse_header(args.header.read_text(encoding="utf-8"))
        weight = args.column_weight or table.column_weight
        sets = table.sets
        if all(shape):
            problems = in_fields(*shape, args.fields or "any", weight)
            sets = [LpnSet(problems, args.level or DEFAULT_LEVEL)]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    reached = [
        report(s.problems, args.instances or table.instances(s.level), args.level or s.level)
        for s in sets
    ]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
