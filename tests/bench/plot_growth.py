"""Draws the output of `hitd-bench growth` as an SVG: ./dev bench growth | python3 plot_growth.py > growth.svg"""

import math
import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

LINE = re.compile(r"growth, (\d+) (\w+) +([\d.]+) (\w+) .* ([\d.]+) times the usual")
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#a8508a"]
INK, GREY, FAINT = "#222", "#666", "#e2e2e2"
WIDTH, HEIGHT = 760, 430
LEFT, RIGHT, TOP, BOTTOM = 70, 480, 50, 375
LABEL_HEIGHT = 38
MARKS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500]


class Point(NamedTuple):
    number: int
    time: str
    cost: float  # as a multiple of the usual


def read_curves(lines: Iterable[str]) -> dict[str, list[Point]]:
    curves: dict[str, list[Point]] = {}
    for match in filter(None, map(LINE.match, lines)):
        number, things, time, unit, cost = match.groups()
        curves.setdefault(things, []).append(Point(int(number), f"{time} {unit.replace('u', 'µ')}", float(cost)))
    return curves


class Axis(NamedTuple):
    """A logarithmic one, on which the values from `least` to `most` lie from `start` to `end`."""

    least: float
    most: float
    start: float
    end: float

    def place(self, value: float) -> float:
        share = math.log(value / self.least) / math.log(self.most / self.least)
        return round(self.start + share * (self.end - self.start), 1)

    def marks(self) -> list[float]:
        return [mark for mark in MARKS if self.least <= mark <= self.most]


def text(x: float, y: float, words: str, colour: str = GREY, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:g}" y="{y:g}" fill="{colour}" {style}>{words}</text>'


def line(places: Iterable[tuple[float, float]], colour: str, style: str = "") -> str:
    points = " ".join(f"{x:g},{y:g}" for x, y in places)
    return f'<polyline points="{points}" fill="none" stroke="{colour}" {style}/>'


def draw_frame(across: Axis, up: Axis) -> list[str]:
    parts = [text(LEFT, 28, "How cost grows, from the usual to ten times as many", INK, 'font-size="16"')]
    for mark in across.marks():
        x = across.place(mark)
        parts += [line([(x, TOP), (x, BOTTOM)], FAINT), text(x, BOTTOM + 18, f"{mark:g}×")]
    for mark in up.marks():
        y = up.place(mark)
        parts += [line([(LEFT, y), (RIGHT, y)], FAINT), text(LEFT - 8, y + 4, f"{mark:g}×", style='text-anchor="end"')]
    return parts + [
        text((LEFT + RIGHT) / 2, BOTTOM + 40, "number, beside the usual"),
        text(-(TOP + BOTTOM) / 2, 22, "time, beside the usual", style='text-anchor="middle" transform="rotate(-90)"'),
        line([(LEFT, up.place(1)), (RIGHT, up.place(across.most))], GREY, 'stroke-dasharray="5 4"'),
        line([(LEFT + 12, TOP + 16), (LEFT + 44, TOP + 16)], GREY, 'stroke-dasharray="5 4"'),
        text(LEFT + 50, TOP + 20, "in proportion", style=""),
    ]


def draw_curve(things: str, points: list[Point], colour: str, across: Axis, up: Axis, label_y: float) -> list[str]:
    usual, most = points[0], points[-1]
    places = [(across.place(point.number / usual.number), up.place(point.cost)) for point in points]
    return [
        line(places, colour, 'stroke-width="2"'),
        *(f'<circle cx="{x:g}" cy="{y:g}" r="3" fill="{colour}"/>' for x, y in places),
        line([places[-1], (RIGHT + 20, label_y - 4)], colour, 'stroke-width="0.7"'),
        text(RIGHT + 24, label_y, f"{things}: {most.cost:.1f}×", colour, 'font-weight="bold"'),
        text(RIGHT + 24, label_y + 15, f"{usual.number:,} to {most.number:,}: {usual.time} to {most.time}",
             style='font-size="11"'),
    ]


def draw(curves: dict[str, list[Point]]) -> str:
    costs = [point.cost for points in curves.values() for point in points]
    across, up = Axis(1, 10, LEFT, RIGHT), Axis(min(costs), 1.15 * max(10, *costs), BOTTOM, TOP)
    parts = draw_frame(across, up)
    colours = dict(zip(curves, COLOURS, strict=True))
    label_y = -math.inf
    for things in sorted(curves, key=lambda things: -curves[things][-1].cost):
        label_y = max(up.place(curves[things][-1].cost) + 4, label_y + LABEL_HEIGHT)
        parts += draw_curve(things, curves[things], colours[things], across, up, label_y)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif"'
        ' font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        *parts,
        "</svg>",
    ])


def main() -> None:
    curves = read_curves(sys.stdin)
    if len(curves) != len(COLOURS):
        sys.exit("plot_growth.py: the input must be the whole output of `hitd-bench growth`")
    print(draw(curves))


if __name__ == "__main__":
    main()
