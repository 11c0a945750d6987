"""Plots as inline SVG. Places are percentages, so that a plot takes any width and its text keeps its size."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from sparring.report.figures import Figure
from sparring.report.page.markup import Html, colour_of, tag

Point = tuple[float, float]

_WIDTH, _HEIGHT, _BADGE = 340, 230, 21  # in pixels, of a plot that is on the small side


class Line(NamedTuple):
    """One line of a plot."""

    letter: str
    points: list[Point]
    hint: str
    band: Sequence[Point] = ()  # the outline of an interval
    hollow: bool = False


def bar(figure: Figure, reach: float = 1) -> Html | None:
    """A share and its interval on a track from 0 to 1, or a difference on one from -`reach` to `reach`."""
    if figure.unit not in ("share", "mark", "difference"):
        return None
    start, end = (-reach, reach) if figure.unit == "difference" else (0, 1)

    def place(value: float) -> str:
        return _percent((value - start) / (end - start))

    def stretch(kind: str, low: float, high: float) -> Html:
        return tag(f"line.{kind}", x1=place(low), x2=place(high), y1="50%", y2="50%")

    marks = [stretch("track", start, end)]
    if figure.unit == "difference":
        marks.append(tag("line.zero", x1="50%", x2="50%", y1="-10%", y2="110%"))
    if figure.low is None or figure.high is None:
        marks += [stretch("fill", 0, figure.value)] if figure.value else []
    else:
        marks += [stretch("range", figure.low, figure.high), tag("circle", cx=place(figure.value), cy="50%", r=4)]
    return tag("svg.bar", marks, aria_hidden="true")


def chart(lines: Sequence[Line], x_title: str, x_word: Callable[[float], str], *, frontier: bool = False) -> Html:
    """Shares verified against spend or turns. With `frontier`, a dashed line joins the ends that are not hollow."""
    everything = [point for line in lines for point in (*line.points, *line.band)]
    xs = _ticks(max(x for x, _ in everything), 4, least=0 if frontier else 1)
    ys = _ticks(max(y for _, y in everything) or 1, 5, least=0.01)

    def across(x: float) -> str:
        return _percent(x / xs[-1])

    def down(y: float) -> str:
        return _percent(1 - y / ys[-1])

    def path(points: Sequence[Point]) -> str:
        return " ".join(f"{across(x)},{down(y)}".replace("%", "") for x, y in points)

    grid = [tag("line.grid", x1=0, x2="100%", y1=down(y), y2=down(y)) for y in ys]
    grid += [tag("text.y", f"{y:.0%}", x=-8, y=down(y), dy=4) for y in ys]
    grid += [tag("text.x", x_word(x), x=across(x), y="100%", dy=20) for x in xs]
    grid.append(tag("text.x.title", x_title, x="50%", y="100%", dy=42))
    strokes = [tag(f"polygon.{colour_of(line.letter)}", points=path(line.band)) for line in lines if line.band]
    strokes += [tag(f"polyline.{colour_of(line.letter)}", points=path(line.points)) for line in lines]
    if frontier:
        strokes.append(tag("polyline.front", points=path(sorted(each.points[-1] for each in lines if not each.hollow))))
    places = [(line.points[-1][0] / xs[-1], 1 - line.points[-1][1] / ys[-1]) for line in lines]
    ends = list(map(_end, lines, places, _apart(places))) if len(lines) > 1 else []
    stretched = tag("svg", strokes, viewBox="0 0 100 100", preserveAspectRatio="none")
    return tag("div.chart", tag("svg", grid, stretched, ends, role="img", aria_label=f"Share verified, by {x_title}"))


def _end(line: Line, place: Point, offset: Point) -> Html:
    """A dot where the line ends, tied to its run's letter."""
    x, y = (round(pixels) for pixels in offset)
    marks = tag("line", x2=x, y2=y), tag("circle", r=3.5), tag("circle", cx=x, cy=y, r=9.5)
    at = {"x": _percent(place[0]), "y": _percent(place[1])}
    kind = f"svg.end.{colour_of(line.letter)}" + ".hollow" * line.hollow
    return tag(kind, tag("title", line.hint), marks, tag("text", line.letter, x=x, y=y + 4), **at)


def _apart(places: list[Point]) -> list[Point]:
    """For each place, the nearest offset in pixels at which its letter hides no dot and no other letter."""
    dots = [(x * _WIDTH, y * _HEIGHT) for x, y in places]
    steps = range(-8 * _BADGE, 8 * _BADGE, _BADGE // 3)
    offsets = sorted(product(steps, steps), key=lambda offset: (math.hypot(*offset), -offset[0]))
    letters: list[Point] = []

    def is_free(spot: Point) -> bool:
        return (
            0 < spot[0] < _WIDTH + 2 * _BADGE
            and 0 < spot[1] < _HEIGHT - _BADGE / 2
            and all(math.dist(spot, letter) >= _BADGE for letter in letters)
            and all(math.dist(spot, dot) >= 0.7 * _BADGE for dot in dots)
        )

    for x, y in dots:
        letters.append(next(filter(is_free, ((x + right, y + down) for right, down in offsets)), (x, y)))
    return [(letter[0] - dot[0], letter[1] - dot[1]) for letter, dot in zip(letters, dots, strict=True)]


def _ticks(highest: float, most: int, least: float) -> list[float]:
    """Round values from 0 that reach `highest` in at most `most` steps."""
    rough = max(highest / most, least) or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 3, 5, 10) if size * power >= rough * (1 - 1e-9))
    return [step * n for n in range(max(1, math.ceil(highest / step - 1e-9)) + 1)]


def _percent(share: float) -> str:
    return f"{100 * min(1, max(0, share)):.2f}%"
