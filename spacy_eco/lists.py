"""The work of `match` and `dedupe`: names from a table to the matcher, and its answers back.

Only the column of names becomes text. The others pass through in blocks, as `files.tables` says.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from gensim_eco import EcoMatcher
from gensim_eco.files.cells import as_text
from gensim_eco.files.formats import TABLE_SUFFIXES, check_installed, named_format
from gensim_eco.files.opening import open_table
from gensim_eco.files.rows import RowOptions
from gensim_eco.files.streams import STDIN
from gensim_eco.files.tables import (
    ROWS_IN_BLOCK,
    Block,
    CellColumn,
    Column,
    Table,
    check_column_is_used,
)
from gensim_eco.files.text import Undecodable
from gensim_eco.files.writing import Added, ExtendedTable
from gensim_eco.matching.entries import LONGEST, NameMatch
from gensim_eco.store.atomic import replacing

from .loading import load_model
from .outputs import check_output_file
from .progress import count_bar, fraction_bar

logger = logging.getLogger(__name__)

Output = Path | Callable[[str], object]  # a file, or what takes each line


class Source(NamedTuple):
    """A user's table. An error advises `encoding_argument` if the file can't be decoded."""

    path: Path
    options: RowOptions
    encoding_argument: str = "encoding"


def match_files(
    left: Source,
    right: Source,
    output: Output,
    model: str,
    topn: int,
    threshold: float,
    force: bool,
    shared_encoding: str | None = None,
) -> Counter[str]:
    """Write the left rows with their matches. Counts the "matched", "unmatched" and "blank".

    `shared_encoding` is an encoding that the user gave without saying for which file.
    """
    if left.path == right.path == STDIN:
        raise ValueError("Only one of the two files can be stdin. Save the other first.")
    counts = Counter[str]()
    with (
        _writer(output, force, left.path, right.path) as write,
        _opened(left, output) as queries,
        _opened(right, output) as names,
    ):
        check_column_is_used((queries, left.options), (names, right.options))
        if shared_encoding:
            _warn_of_shared_encoding(queries, names, shared_encoding)
        lookup = _Lookup(names, is_ranked=topn > 1)
        encoder = load_model(model)
        logger.info("Looking for %s among %s.", _described(queries), _described(names))
        matcher = EcoMatcher(lookup.names, encoder)

        def matched_blocks() -> Iterator[Block]:
            with count_bar("Matching", "rows", total=len(queries)) as bar:
                # Each row of a block may come out `topn` times.
                for block in queries.blocks(max(ROWS_IN_BLOCK // topn, 1)):
                    found = []
                    for matches in matcher.iter_match(block.texts(queries.place), topn, threshold):
                        found.append(matches)
                        bar.update()
                    counts.update(_outcomes(block, found))
                    yield lookup.joined(block, found)

        write(ExtendedTable(queries, lookup.added(), matched_blocks()))
    return counts


def dedupe_file(
    source: Source, output: Output, model: str, threshold: float, force: bool
) -> list[int]:
    """Write the rows with their groups, and give each group's size. Blank rows are in none."""
    with _writer(output, force, source.path) as write, _opened(source, output) as table:
        check_column_is_used((table, source.options))
        encoder = load_model(model)
        logger.info("Grouping %s.", _described(table))

        names = []
        blank_rows = 0
        for block in table.blocks():
            blank = block.blank_rows()
            texts = block.texts(table.place)
            names += [text for row, text in enumerate(texts) if row not in blank]
            blank_rows += len(blank - block.empty_lines)
        matcher = EcoMatcher(names, encoder)
        with fraction_bar("Grouping") as move:
            groups = matcher.groups(threshold, move)

        sizes = Counter(groups)
        added = [Added("group", int), Added("group_size", int)]
        write(ExtendedTable(table, added, _grouped_blocks(table, iter(groups), sizes)))
    if blank_rows:
        logger.info("%d blank rows are in no group.", blank_rows)
    return list(sizes.values())


class _Lookup:
    """The right table of `match`, held in memory, and the columns that it adds to the left."""

    def __init__(self, table: Table, is_ranked: bool) -> None:
        self._table = table
        self._is_ranked = is_ranked
        self._whole = table.whole()
        self._other_places = [place for place in range(len(table.names)) if place != table.place]

        texts = self._whole.texts(table.place)
        # The matcher gets only the names that are there, so its ids count those.
        self._row_of_id = [row for row, text in enumerate(texts) if text.strip()]
        self.names = [texts[row] for row in self._row_of_id]
        if not self.names:
            raise ValueError(f"{table.source} has no names to match with. Choose another column.")

    def added(self) -> list[Added]:
        """The columns that `joined` adds."""
        table = self._table
        added = [Added("match", table.types[table.place]), Added("score", float)]
        if self._is_ranked:
            added.append(Added("rank", int))
        for place in self._other_places:
            name = as_text(table.names[place]).strip() or place + 1
            added.append(Added(f"match_{name}", table.types[place]))
        return added

    def joined(self, block: Block, found: list[list[NameMatch]]) -> Block:
        """Each left row once for each of its matches, or once with empty cells if it has none."""
        left_rows = []
        right_rows: list[int | None] = []
        scores: list[float | None] = []
        ranks: list[int | None] = []
        for row, matches in enumerate(found):
            if not matches:
                left_rows.append(row)
                right_rows.append(None)
                scores.append(None)
                ranks.append(None)
            for rank, match in enumerate(matches, 1):
                left_rows.append(row)
                right_rows.append(self._row_of_id[match.id])
                scores.append(match.score)
                ranks.append(rank)

        right = [column.take(right_rows) for column in self._whole.columns]
        added: list[Column] = [right[self._table.place], CellColumn(scores)]
        if self._is_ranked:
            added.append(CellColumn(ranks))
        added += [right[place] for place in self._other_places]
        return block.take(left_rows).with_columns(added)


def _outcomes(block: Block, found: list[list[NameMatch]]) -> Iterator[str]:
    blank = block.blank_rows()
    for row, matches in enumerate(found):
        if matches:
            yield "matched"
        elif row in blank:
            yield "blank"
        else:
            yield "unmatched"


def _grouped_blocks(table: Table, groups: Iterator[int], sizes: Counter[int]) -> Iterator[Block]:
    """The table's blocks with two more columns. `groups` has one for each row that is not blank."""
    for block in table.blocks():
        blank = block.blank_rows()
        group_cells = [None if row in blank else next(groups) for row in range(len(block))]
        size_cells = [None if group is None else sizes[group] for group in group_cells]
        yield block.with_columns([CellColumn(group_cells), CellColumn(size_cells)])


@contextmanager
def _opened(source: Source, output: Output) -> Iterator[Table]:
    """The table, once it is sure that the matcher takes its names, and the output its types."""
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(source.path, source.options))
        except Undecodable as error:
            raise Undecodable(error.cause, source.encoding_argument) from None
        table.check_texts(table.place, longest=LONGEST)
        if isinstance(output, Path) and named_format(output) == "parquet":
            table.unify_types()
        yield table


@contextmanager
def _writer(
    output: Output, force: bool, *inputs: Path
) -> Iterator[Callable[[ExtendedTable], None]]:
    """A function that writes the result. What is wrong with the output is found before any work."""
    if not isinstance(output, Path):
        yield lambda table: table.show(output)
        return
    for path in inputs:
        if output.exists() and path.exists() and output.samefile(path):
            raise ValueError(
                f"{output} is also an input, and is never replaced. Give another name."
            )
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise ValueError(f"{output} would become a part of {path}. Write it elsewhere.")
    check_output_file(output, force, *TABLE_SUFFIXES)
    check_installed(named_format(output))
    with replacing(output) as partial:
        yield lambda table: table.write(partial)


def _warn_of_shared_encoding(left: Table, right: Table, encoding: str) -> None:
    """UTF-8 is valid in most other encodings too, so reading it wrongly raises no error."""
    is_utf_8 = encoding.lower().replace("_", "-").startswith(("utf-8", "utf8"))
    if is_utf_8 or left.source == right.source:
        return
    if left.obeys_encoding and right.obeys_encoding:
        logger.warning(
            "both %s and %s are read as %s, which garbles a file that is UTF-8. For one file "
            "alone, give `left_encoding` or `right_encoding`.",
            left.source,
            right.source,
            encoding,
        )


def _described(table: Table) -> str:
    if table.is_list:
        return f"the lines of {table.source}"
    return f"{as_text(table.names[table.place])!r} of {table.source}"
