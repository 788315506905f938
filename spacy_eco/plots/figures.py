"""Drawing a training's loss curve, and a map of some phrases with their neighbours."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gensim_eco import PhraseIndex
from gensim_eco.encoder import Adapter
from gensim_eco.store.atomic import replacing

from ..corpus.queries import as_phrase
from ..progress import printable
from .map_layout import flatten, place_labels

logger = logging.getLogger(__name__)

# Dark enough to read as text on white.
_COLOURS = ["#1f5fa8", "#c2500a", "#1b7a3d", "#b0233f", "#6b46a8", "#7a5230", "#0b7c88", "#555555"]
_LONGEST_LABEL = 40  # characters
_DPI = 130
_LEADER_FROM = 13  # pixels between a dot and its label, from which on a line joins them
_POINTS_ON_A_PAGE = 45  # a map with more gets a larger page
_FILLED_SHARE = np.array([0.78, 0.9])  # of the map's width and height; the rest is for labels
_QUERY_FONT = {"size": 12, "weight": "bold"}
_NEIGHBOUR_FONT = {"size": 9, "weight": "normal"}


class _Point(NamedTuple):
    """A dot on the map: one of the user's phrases, or a neighbour."""

    label: str
    vector: np.ndarray
    colour: str
    is_query: bool


@contextmanager
def drawing(path: Path) -> Iterator[Figure]:
    """A figure that is then saved. Labels are never read as formulas, and stay text in an SVG."""
    settings: Any = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
    with matplotlib.rc_context(settings), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with replacing(path) as partial:
            figure = Figure(dpi=_DPI)
            yield figure
            figure.savefig(partial)

    # matplotlib warns once for each character that its font lacks.
    lacks_characters = any("missing from" in str(warning.message) for warning in caught)
    if lacks_characters and path.suffix.lower() == ".png":
        logger.info("The font lacks some characters. Write an .svg, which uses the viewer's fonts.")


def loss_curve(figure: Figure, losses: Sequence[float] | None) -> None:
    """Draw the mean loss of each epoch."""
    if not losses:
        raise ValueError(
            "The model has no record of its loss. Train it with `spacy-eco train`, "
            "or with compute_loss=True."
        )
    figure.set(size_inches=(7, 4), layout_engine="constrained")
    axes = figure.subplots()
    axes.plot(range(1, len(losses) + 1), losses, "o-", color=_COLOURS[0], markersize=4)
    axes.set(title="Training loss", xlabel="epoch", ylabel="mean loss a pair")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def phrase_map(
    figure: Figure, index: PhraseIndex, texts: list[str], topn: int, include: str
) -> None:
    """Draw each phrase in bold, with its `topn` neighbours in its colour."""
    points = _points(index, texts, topn, include)
    scale = max(1.0, (len(points) / _POINTS_ON_A_PAGE) ** 0.5)
    figure.set_size_inches(10 * scale, 7 * scale)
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


def _points(index: PhraseIndex, texts: list[str], topn: int, include: str) -> list[_Point]:
    """The phrases that have a vector, and then their neighbours."""
    phrases = [as_phrase(index.encoder, text) for text in texts]
    results = index.search(phrases, max(topn, 1), include=include)
    vectors = Adapter(index.encoder).unit_vectors(phrases)
    if not vectors.any():
        raise ValueError(f"There is nothing to draw. {results[0].warning}")
    for result in results:
        if result.warning:
            logger.info("%s", result.warning)

    queries = []
    coloured_matches = []
    for row, colour in zip(np.flatnonzero(vectors.any(axis=1)), cycle(_COLOURS)):
        queries.append(_Point(texts[row], vectors[row], colour, is_query=True))
        coloured_matches += [(match, colour) for match in results[row].matches[:topn]]

    # A neighbour of several phrases is drawn once. The nearest comes last, and gives its colour.
    asked = {query.label.casefold() for query in queries}
    neighbours = {}
    for match, colour in sorted(coloured_matches, key=lambda pair: pair[0].similarity):
        if match.text.casefold() not in asked:
            neighbours[match.text] = _Point(match.text, match.vector, colour, is_query=False)

    # Earlier points get the better places for their labels.
    return [*queries, *reversed(neighbours.values())]


def _frame(axes: Axes, places: np.ndarray) -> None:
    """Set the axes' limits: one scale for both directions, with a margin for the labels."""
    low = places.min(axis=0)
    high = places.max(axis=0)
    pixels = np.array(axes.bbox.size)
    units_a_pixel = ((high - low) / (pixels * _FILLED_SHARE)).max()
    half_size = pixels * max(units_a_pixel, 1e-6) / 2  # a single point has no extent

    centre = (low + high) / 2
    left, bottom = centre - half_size
    right, top = centre + half_size
    axes.set(xlim=(left, right), ylim=(bottom, top))


def _label(figure: Figure, axes: Axes, points: Sequence[_Point], places: np.ndarray) -> None:
    """Write each point's label beside it."""
    # A label's size is known only once it exists, so each starts on top of its dot.
    labels = []
    for point, (x, y) in zip(points, places, strict=True):
        text = printable(point.label)
        if len(text) > _LONGEST_LABEL:
            text = text[: _LONGEST_LABEL - 1] + "…"
        font = _QUERY_FONT if point.is_query else _NEIGHBOUR_FONT
        labels.append(axes.text(x, y, text, font, color=point.colour, ha="center", va="center"))

    # The labels are placed in pixels.
    renderer = FigureCanvasAgg(figure).get_renderer()
    sizes = np.array([label.get_window_extent(renderer).size for label in labels])
    dots = axes.transData.transform(places)
    centres = place_labels(dots, sizes, axes.bbox.get_points())

    to_data = axes.transData.inverted().transform
    for label, dot, centre, size in zip(labels, dots, centres, sizes, strict=True):
        label.set_position(tuple(to_data(centre)))
        nearest_edge = np.clip(dot, centre - size / 2, centre + size / 2)
        if np.linalg.norm(nearest_edge - dot) > _LEADER_FROM:
            xs, ys = to_data([dot, nearest_edge]).T
            axes.plot(xs, ys, color=label.get_color(), linewidth=0.5, alpha=0.6)
