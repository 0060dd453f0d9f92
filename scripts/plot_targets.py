#!/usr/bin/env python3
"""Draws the performance page's table of targets, as SVG.

scripts/plot_targets.py < man/halftree-performance.7.md > man/targets.svg
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from plot_dmpf import between, label

NUMBER = r"\**([\d.e]+)\**"
ROW = re.compile(rf"^\| ([^|]+) \| [^|]+ \| {NUMBER} \| {NUMBER} \| ([\d.]*)[^|]*\|$", re.MULTILINE)
TICKS = [0.0625, 0.25, 1, 4, 16]
WIDTH, LEFT, RIGHT, TOP, PITCH = 820, 330, 800, 50, 18
OURS, THEIRS = "#0072b2", "#d55e00"


@dataclass
class Target:
    """Times are multiples of the goal."""

    work: str
    time: float
    peer: float | None


def targets_in(page: str) -> list[Target]:
    section = page.partition("# TARGETS\n")[2].partition("\n# ")[0]
    return [
        Target(work.replace("`", ""), time, time * float(lead) if lead else None)
        for work, floors, goal, lead in ROW.findall(section)
        for time in [float(floors) / float(goal)]
    ]


def x_of(time: float) -> float:
    return between(time, TICKS[0] / 1.5, TICKS[-1] * 1.5, LEFT, RIGHT)


def dot(x: float, y: float, is_ours: bool) -> str:
    paint = f'fill="{OURS}"' if is_ours else f'fill="white" stroke="{THEIRS}" stroke-width="2"'
    return f'<circle cx="{x}" cy="{y}" r="4" {paint}/>'


def drawing(targets: list[Target]) -> Iterator[str]:
    bottom = TOP + PITCH * len(targets)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 44}"'
        ' font-family="sans-serif" font-size="12">'
    )
    yield "<title>Each time, and that of its peer, as a multiple of the goal</title>"
    yield '<rect width="100%" height="100%" fill="white"/>'
    for x, name in ((LEFT, "halftree"), (LEFT + 100, "its peer")):
        yield dot(x, 16, x == LEFT) + label(x + 10, 20, name, "start")
    for tick in TICKS:
        colour = "black" if tick == 1 else "#ccc"
        yield f'<path d="M{x_of(tick)} {TOP - PITCH}V{bottom}" stroke="{colour}"/>'
        yield label(x_of(tick), bottom + 16, tick if tick >= 1 else f"1/{1 / tick:g}")
    yield label((LEFT + RIGHT) / 2, bottom + 36, "time over the goal; left is faster")
    for place, target in enumerate(targets):
        y = TOP + PITCH * place
        yield label(LEFT - 8, y + 4, escape(target.work), "end")
        if target.peer is not None:
            yield f'<path d="M{x_of(target.time)} {y}H{x_of(target.peer)}" stroke="#999"/>'
            yield dot(x_of(target.peer), y, is_ours=False)
        yield dot(x_of(target.time), y, is_ours=True)
    yield "</svg>"


def main() -> None:
    targets = targets_in(sys.stdin.read())
    if not targets:
        sys.exit("plot_targets.py: the input has no table of targets")
    print("\n".join(drawing(targets)))


if __name__ == "__main__":
    main()
