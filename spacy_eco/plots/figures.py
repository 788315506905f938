"""The pictures of `spacy-eco plot`."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gensim_eco.index import Match

from ..cli.terminal import note, printable
from .map_layout import flatten, place_labels

# Dark enough to read as text on white.
_COLOURS = ["#1f5fa8", "#c2500a", "#1b7a3d", "#b0233f", "#6b46a8", "#7a5230", "#0b7c88", "#555555"]
_LONGEST_LABEL = 40
_DPI = 130
_LEADER_FROM = 13  # pixels between a dot and its label


class Neighbourhood(NamedTuple):
    phrase: str
    vector: np.ndarray
    matches: Sequence[Match]


class _Point(NamedTuple):
    label: str
    vector: np.ndarray
    colour: str
    is_query: bool


@contextmanager
def style(suffix: str) -> Iterator[None]:
    """Labels are never read as formulas, and stay searchable text in an SVG."""
    settings = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
    with matplotlib.rc_context(settings), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
        warnings.simplefilter("always")
        yield
    if suffix == ".png" and any("missing from" in str(warning.message) for warning in caught):
        note("The font lacks some characters. Write an .svg, which uses the viewer's fonts.")


def loss_curve(losses: Sequence[float]) -> Figure:
    figure = Figure(figsize=(7, 4), dpi=_DPI, layout="constrained")
    axes = figure.subplots()
    axes.plot(range(1, len(losses) + 1), losses, "o-", color=_COLOURS[0], markersize=4)
    axes.set(title="Training loss", xlabel="epoch", ylabel="mean loss a pair")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def phrase_map(groups: Sequence[Neighbourhood]) -> Figure:
    """Each phrase in bold, with its neighbours in its colour."""
    points = _points(groups)
    scale = max(1.0, (len(points) / 45) ** 0.5)
    figure = Figure(figsize=(10 * scale, 7 * scale), dpi=_DPI)
    axes = figure.add_axes((0.02, 0.05, 0.96, 0.93))
    axes.set_axis_off()
    caption = "Bold: the given phrases. Nearer means more similar, as far as a plane allows."
    figure.text(0.5, 0.02, caption, ha="center", color="#666666", fontsize=9)

    places = flatten(np.array([point.vector for point in points]))
    colours = [point.colour for point in points]
    areas = [70 if point.is_query else 16 for point in points]
    axes.scatter(places[:, 0], places[:, 1], areas, colours, zorder=3)
    _frame(axes, places)
    _label(figure, axes, points, places)
    return figure


def _points(groups: Sequence[Neighbourhood]) -> list[_Point]:
    """A neighbour of several phrases is drawn once, in the colour of the nearest."""
    colours = [_COLOURS[number % len(_COLOURS)] for number in range(len(groups))]
    queries = [
        _Point(group.phrase, group.vector / np.linalg.norm(group.vector), colour, True)
        for group, colour in zip(groups, colours, strict=True)
    ]
    matches = [(m, c) for group, c in zip(groups, colours, strict=True) for m in group.matches]
    asked = {group.phrase.casefold() for group in groups}
    neighbours = {
        match.text: _Point(match.text, match.vector, colour, False)
        for match, colour in sorted(matches, key=lambda pair: pair[0].similarity)
        if match.text.casefold() not in asked
    }
    return [*queries, *reversed(neighbours.values())]


def _frame(axes: Axes, places: np.ndarray) -> None:
    """One scale for both directions, with a margin for the labels."""
    low, high = places.min(axis=0), places.max(axis=0)
    size = np.array(axes.bbox.size)
    half = size * max(((high - low) / (size * [0.78, 0.9])).max(), 1e-6) / 2
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    axes.set(xlim=(left, right), ylim=(bottom, top))


def _label(figure: Figure, axes: Axes, points: Sequence[_Point], places: np.ndarray) -> None:
    renderer = FigureCanvasAgg(figure).get_renderer()
    labels = [
        axes.text(
            x,
            y,
            _shortened(printable(point.label)),
            color=point.colour,
            fontsize=12 if point.is_query else 9,
            fontweight="bold" if point.is_query else "normal",
            ha="center",
            va="center",
        )
        for point, (x, y) in zip(points, places, strict=True)
    ]
    sizes = np.array([label.get_window_extent(renderer).size for label in labels])
    dots = axes.transData.transform(places)
    centres = place_labels(dots, sizes, axes.bbox.get_points())
    to_data = axes.transData.inverted().transform
    for label, dot, centre, size in zip(labels, dots, centres, sizes, strict=True):
        label.set_position(tuple(to_data(centre)))
        edge = np.clip(dot, centre - size / 2, centre + size / 2)
        if np.linalg.norm(edge - dot) > _LEADER_FROM:
            axes.plot(*to_data([dot, edge]).T, color=label.get_color(), linewidth=0.5, alpha=0.6)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
