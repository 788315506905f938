"""Progress bars on stderr, and text that a terminal shows only as text."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

# Control codes, line separators, changes of direction and lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_TERMINAL_UPDATES = 0.1
_SECONDS_BETWEEN_LOG_UPDATES = 10.0
_FRACTION_LAYOUT = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


def printable(text: object) -> str:
    """The text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    # `ascii` gives the escape in quotes.
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def count_bar(title: str, unit: str, show: bool = True, **options: Any) -> tqdm:
    """A bar that counts. In a log file it appears only for long steps, and is redrawn rarely.

    `options` go to tqdm.
    """
    if sys.stderr.isatty():
        pause = _SECONDS_BETWEEN_TERMINAL_UPDATES
    else:
        pause = _SECONDS_BETWEEN_LOG_UPDATES
    defaults = {"delay": pause, "leave": False, "mininterval": pause, "disable": not show}
    options = defaults | options
    return tqdm(desc=title, unit=f" {unit}", unit_scale=True, dynamic_ncols=True, **options)


@contextmanager
def fraction_bar(title: str, show: bool = True, **options: Any) -> Iterator[Callable[..., None]]:
    """A bar for work that reports a share. Yields `move(done, status="")`, with `done` up to 1.

    The bar waits for the first call, so that refused input is one line and no bar.
    """
    bar: tqdm | None = None

    def move(done: float, status: str = "") -> None:
        nonlocal bar
        if bar is None:
            bar = count_bar(
                title,
                unit="",
                show=show,
                total=1,
                initial=done,
                postfix=status,
                bar_format=_FRACTION_LAYOUT,
                **options,
            )
        bar.set_postfix_str(status, refresh=False)
        bar.update(done - bar.n)

    try:
        yield move
    finally:
        if bar is not None:
            bar.close()
