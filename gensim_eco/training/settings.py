"""The constructor's defaults, and the checks of its arguments."""

import logging
import math
import operator
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from ..cores import available_cores
from ..layout import Layout
from ..paths import PathLike, as_path
from .threads import Progress

logger = logging.getLogger(__name__)

VECTOR_SIZE = 100
WINDOW = 2
EPOCHS = 5
MOST_EPOCHS = 20
WORDS_TO_READ = 50_000_000  # a small corpus gets more epochs, to come near this
MAX_WORKERS = 1024
MAX_NEGATIVE = 10_000
_EVENTS = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")


@dataclass(frozen=True)
class Preset:
    """What the arguments default to."""

    alpha: float
    align: bool
    topic_size: int | None
    subwords: bool
    composition: str


_PRESETS = {
    None: Preset(alpha=0.05, align=True, topic_size=None, subwords=True, composition="headed"),
    "paper": Preset(alpha=0.025, align=False, topic_size=0, subwords=False, composition="edges"),
}


def preset(name: str | None) -> Preset:
    """The defaults of this name."""
    if name not in _PRESETS:
        raise ValueError(f"There is no preset {name!r}. Use 'paper', or leave it out.")
    return _PRESETS[name]


def epochs_for(words: int) -> int:
    """The default number of passes over a corpus."""
    return min(max(round(WORDS_TO_READ / words), EPOCHS), MOST_EPOCHS)


def default_workers(layout: Layout) -> int:
    """A thread for each core, but no more than can own a table."""
    return min(available_cores(), len(layout.tables))


def fixed_seed(seed: int | None) -> int:
    """The seed to train with. For None it is drawn now, so that the model can tell it."""
    if seed is None:
        return secrets.randbits(32)
    if operator.index(seed) < 0:
        raise ValueError(f"seed is {seed}. Use a whole number from 0 up.")
    return int(seed)


def plan_layout(
    vector_size: int | None, window: int | None, topic_size: int | None, spelling: bool
) -> Layout:
    """Share out the columns, and say so if they don't divide as asked."""
    size = VECTOR_SIZE if vector_size is None else int(vector_size)
    window = WINDOW if window is None else int(window)
    if topic_size is not None:
        topic_size = int(topic_size)
    layout = Layout.plan(size, window, topic_size, spelling)

    # A spelling part takes up whatever columns are left over.
    left_over = (size - (topic_size or 0)) % (2 * window)
    if left_over and not layout.spelling_size:
        unused = layout.trained_size - layout.positional_size - layout.topic_size
        logger.warning(
            "vector_size=%i does not divide among %i offsets. Using window=%i with %i columns an "
            "offset, %i for the topic part and %i left at zero.",
            size,
            2 * window,
            layout.window,
            layout.width,
            layout.topic_size,
            unused,
        )
    if layout.window == 1:
        logger.warning("With window=1, 'slots' and 'edges' ignore word order. Use window=2.")
    return layout


def check(model: Word2Vec) -> None:
    """Refuse settings that can't train."""
    if not 1 <= model.workers <= MAX_WORKERS:
        raise ValueError(
            f"workers is {model.workers}. It must be from 1 to {MAX_WORKERS}; leave it out to use "
            "every core."
        )
    if not 0 <= model.negative <= MAX_NEGATIVE:
        raise ValueError(f"negative is {model.negative}. It must be from 0 to {MAX_NEGATIVE}.")
    if not model.negative and not model.hs:
        raise ValueError("With hs=0 and negative=0 nothing would train. Set negative=5 or hs=1.")
    if operator.index(model.epochs) < 1:
        raise ValueError(f"epochs is {model.epochs}. It must be at least 1.")
    if not 0 <= (model.sample or 0) < math.inf:
        raise ValueError(f"sample is {model.sample}. Use 0 for none, or a share such as 1e-3.")
    if not -10 <= model.ns_exponent <= 10:
        raise ValueError(f"ns_exponent is {model.ns_exponent}. Use -10 to 10; 0.75 is usual.")
    if model.window != model.wv.layout.window:
        raise ValueError(
            f"The tables are laid out for window={model.wv.layout.window}. "
            "To change the window, make a new model."
        )
    check_rates(model.alpha, model.min_alpha)


def check_rates(start: float, end: float) -> None:
    """Refuse a learning rate that is negative or not a number."""
    if not (0 < start < math.inf and 0 <= end < math.inf):
        raise ValueError(
            f"The learning rate runs from {start} to {end}. alpha must be above 0 and min_alpha "
            "at least 0."
        )


@dataclass(frozen=True)
class RunOptions:
    """What a run talks to. None of it is saved with the model."""

    progress: Callable[[Progress], None] | None = None
    checkpoint: PathLike | None = None
    client: Any = None  # Dask's, which is an extra
    callbacks: Sequence[CallbackAny2Vec] = ()
    report_delay: float = 1.0

    def __post_init__(self) -> None:
        """Refuse now what would otherwise fail after the first epoch."""
        if not isinstance(self.callbacks, Iterable):
            raise TypeError("callbacks must be a list, even of one callback.")
        for callback in self.callbacks:
            if isinstance(callback, type) or not all(hasattr(callback, event) for event in _EVENTS):
                raise TypeError(
                    f"{callback!r} is not a callback. Pass an instance of a subclass of gensim's "
                    "CallbackAny2Vec."
                )
        if self.progress is not None and not callable(self.progress):
            raise TypeError("progress must be a function of one argument, such as print.")
        if self.client is not None and not hasattr(self.client, "submit"):
            raise TypeError("client must be a Dask client: pass distributed.Client(address).")
        if self.checkpoint is not None:
            path = as_path(self.checkpoint)
            if path.is_dir() or not path.parent.is_dir():
                raise FileNotFoundError(
                    f"Can't checkpoint to {path}. Give the name of a file in a folder that exists."
                )
