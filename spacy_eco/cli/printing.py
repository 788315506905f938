"""A command's results on stdout. A terminal is sent no control codes from a user's text."""

import codecs
import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rich.cells import cell_len
from tqdm import tqdm

from ..progress import UNPRINTABLE, printable


def show(result: object) -> None:
    """Write one line to stdout."""
    print(printable(result))


def file_or_stdout(path: Path | None) -> Path | Callable[[str], object]:
    """The file, or for None or "-" a function that prints a line of a table."""
    if path and str(path) != "-":
        return path
    if sys.stdout.isatty():
        return _show_table_line
    # Redirected, it is a data file: UTF-8, with its cells' line endings as they are.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    return print


def print_columns(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Print aligned columns, those in `right` flush right. A row is always one line."""
    texts = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        padded = []
        for place, cell in enumerate(row):
            gap = " " * (widths[place] - cell_len(cell))
            padded.append(gap + cell if place in right else cell + gap)
        print("  ".join(padded).rstrip())


def json_line(value: object) -> str:
    """One line of JSON, with control codes escaped, and accents too unless stdout is UTF-8."""
    is_utf_8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    text = json.dumps(value, ensure_ascii=not is_utf_8)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _show_table_line(line: str) -> None:
    """Print above any progress bar. Tabs stay, as they separate the cells."""
    cells = [printable(cell) for cell in line.split("\t")]
    tqdm.write("\t".join(cells))
