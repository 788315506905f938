"""Matching the rows of two files, and grouping the duplicates in one."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import tee
from pathlib import Path
from typing import Any

from gensim_eco import EcoMatcher
from gensim_eco.files.cells import as_text, is_blank
from gensim_eco.files.formats import BINARY_FORMATS, extra
from gensim_eco.files.rows import RowOptions
from gensim_eco.files.sheet import Sheet, check_column_is_used
from gensim_eco.files.text import STDIN
from gensim_eco.files.writing import SUFFIXES, Extended
from gensim_eco.store.atomic import replacing

from .loading import load_model
from .outputs import check_output_file
from .progress import count_bar, fraction_bar

logger = logging.getLogger(__name__)

Source = tuple[Path, RowOptions]
Output = Path | Callable[[str], object]  # a file, or what takes each line


def match_files(
    left: Source,
    right: Source,
    output: Output,
    model: str,
    topn: int,
    threshold: float,
    force: bool,
) -> Counter[str]:
    """Write the left rows with their matches. Counts the "matched", "unmatched" and "blank"."""
    if left[0] == right[0] == STDIN:
        raise ValueError("Only one of the two files can be stdin. Save the other first.")
    counts = Counter[str]()
    with _writer(output, force, left[0], right[0]) as write:
        queries, names = Sheet(*left), Sheet(*right)
        check_column_is_used((queries, left[1]), (names, right[1]))
        entries = [cells for cells in names if names.text(cells).strip()]
        if not entries:
            raise ValueError(f"{names.source} has no names to match with. Choose another column.")
        encoder = load_model(model)
        logger.info("Looking for %s among %s.", _described(queries), _described(names))
        matcher = EcoMatcher(map(names.text, entries), encoder)
        rows, ahead = tee(queries)
        found = matcher.iter_match(map(queries.text, ahead), topn, threshold)
        others, types = [at for at in range(len(names.names)) if at != names.at], names.types
        added = [("match", types[names.at]), ("score", float), *[("rank", int)] * (topn > 1)]
        added += [
            (f"match_{as_text(names.names[at]).strip() or at + 1}", types[at]) for at in others
        ]

        def extended() -> Iterator[list[Any]]:
            bar = count_bar("Matching", "rows", iterable=rows, total=len(queries))
            for cells, matches in zip(bar, found, strict=True):
                counts["matched" if matches else "blank" if is_blank(cells) else "unmatched"] += 1
                if not matches:
                    yield cells and cells + [None] * len(added)
                for rank, match in enumerate(matches, 1):
                    entry, ranked = entries[match.id], [rank] * (topn > 1)
                    yield [
                        *cells,
                        entry[names.at],
                        match.score,
                        *ranked,
                        *(entry[i] for i in others),
                    ]

        write(Extended(queries, added, extended()))
    return counts


def dedupe_file(
    source: Source, output: Output, model: str, threshold: float, force: bool
) -> list[int]:
    """Write the rows with their groups, and give each group's size. Blank rows are in none."""
    with _writer(output, force, source[0]) as write:
        sheet = Sheet(*source)
        check_column_is_used((sheet, source[1]))
        encoder = load_model(model)
        logger.info("Grouping %s.", _described(sheet))
        matcher = EcoMatcher((sheet.text(cells) for cells in sheet if not is_blank(cells)), encoder)
        with fraction_bar("Grouping") as move:
            groups = matcher.groups(threshold, move)
        sizes = Counter(groups)
        labels = ([group, sizes[group]] for group in groups)
        rows = (c and c + ([None, None] if is_blank(c) else next(labels)) for c in sheet)
        write(Extended(sheet, [("group", int), ("group_size", int)], rows))
    if blank := sum(bool(cells) and is_blank(cells) for cells in sheet):
        logger.info("%d blank rows are in no group.", blank)
    return list(sizes.values())


@contextmanager
def _writer(output: Output, force: bool, *inputs: Path) -> Iterator[Callable[[Extended], None]]:
    """Whatever can be wrong with the output is found before any work."""
    if not isinstance(output, Path):
        yield lambda rows: rows.show(output)
        return
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise ValueError(f"{output} is also an input, and is never replaced. Give another name.")
    check_output_file(output, force, *SUFFIXES)
    if (format := output.suffix.lower()[1:]) in BINARY_FORMATS.values():
        extra(format)
    with replacing(output) as partial:
        yield lambda rows: rows.write(partial)


def _described(sheet: Sheet) -> str:
    column = "the lines" if sheet.is_list else repr(as_text(sheet.names[sheet.at]))
    return f"{column} of {sheet.source}"
