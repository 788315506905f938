"""Progress bars on stderr, and text that a terminal shows only as text."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

# Control codes, line separators, changes of direction and lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_UPDATES = 10.0


def printable(text: object) -> str:
    """The text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def count_bar(title: str, unit: str, show: bool = True, **options: Any) -> tqdm:
    """A bar that counts. In a log file it appears only for long steps, and is redrawn rarely."""
    pause = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_UPDATES
    options = {"delay": pause, "leave": False, "mininterval": pause, "disable": not show, **options}
    return tqdm(desc=title, unit=f" {unit}", unit_scale=True, dynamic_ncols=True, **options)


@contextmanager
def fraction_bar(title: str, show: bool = True, **options: Any) -> Iterator[Callable[..., None]]:
    """A function to pass the share that is done, and perhaps a status.

    The bar waits for the first call, so that refused input is one line and no bar.
    """
    bars: list[tqdm] = []

    def move(done: float, status: str = "") -> None:
        if not bars:
            layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
            start = {"total": 1, "initial": done, "postfix": status, "bar_format": layout}
            bars.append(count_bar(title, "", show, **start, **options))
        bars[0].set_postfix_str(status, refresh=False)
        bars[0].update(done - bars[0].n)

    try:
        yield move
    finally:
        for bar in bars:
            bar.close()
