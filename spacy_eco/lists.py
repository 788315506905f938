"""The files of `match` and `dedupe`: from tables to the jobs of `gensim_eco.records`, and back.

Only the compared columns become text. The others pass through in blocks, as `files.tables` says.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gensim_eco.files.formats import TABLE_SUFFIXES, check_installed, named_format
from gensim_eco.files.opening import open_table
from gensim_eco.files.rows import NoColumn, RowOptions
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
from gensim_eco.records.jobs import DedupeJob, MatchJob
from gensim_eco.records.joining import Joiner
from gensim_eco.records.output import Copied, OutputColumn, with_gaps
from gensim_eco.records.output import Output as Result
from gensim_eco.records.settings import Settings
from gensim_eco.records.sides import Side, check_as_many, places_of
from gensim_eco.store.atomic import replacing

from .loading import load_any_model
from .outputs import check_output_file
from .progress import count_bar, fraction_bar

logger = logging.getLogger(__name__)

Output = Path | Callable[[str], object]  # a file, or what takes each line


class Source(NamedTuple):
    """A user's table. An error advises `encoding_argument` if the file can't be decoded.

    `options` has the first column to compare, by which the header is found, and `more_on` the rest.
    """

    path: Path
    options: RowOptions
    more_on: Sequence[str] = ()
    within: Sequence[str] = ()
    encoding_argument: str = "encoding"


def match_files(
    left: Source,
    right: Source,
    labels: Sequence[Path],
    output: Output,
    model: str,
    settings: Settings,
    force: bool,
    shared_encoding: str | None = None,
) -> Counter[str]:
    """Write the left rows with their matches. Counts the "matched", "unmatched" and "blank".

    `shared_encoding` is an encoding that the user gave without saying for which file.
    """
    _check_stdin(left.path, right.path, *labels)
    check_as_many([None, *left.more_on], [None, *right.more_on], "on")
    check_as_many(left.within, right.within, "within")
    counts = Counter[str]()
    with (
        _writer(output, force, left.path, right.path, *labels) as write,
        _opened(left, output) as queries,
        _opened(right, output) as names,
    ):
        left_side = _side(queries, left)
        right_side = _side(names, right)
        check_column_is_used((queries, left.options), (names, right.options))
        if shared_encoding:
            _warn_of_shared_encoding(queries, names, shared_encoding)
        with _reviews(labels, left_side, left) as reviews:
            job = MatchJob(left_side, right_side, reviews, settings, keeps_plain_columns=True)
        encoder = load_any_model(model)
        logger.info("Looking for %s among %s.", _described(left_side), _described(right_side))

        if job.can_stream:
            pieces = _streamed(left_side, job.joiner(encoder))
        else:
            with fraction_bar("Matching") as move:
                pieces = _in_blocks(queries, job.run(encoder, move))
        searched = names.whole().columns

        def matched_blocks() -> Iterator[Block]:
            for block, result in pieces:
                counts.update(_outcomes(block, result))
                yield _extended(block, result, searched)

        write(ExtendedTable(queries, _added(job.layout.columns(settings), names), matched_blocks()))
    return counts


def dedupe_file(
    source: Source,
    labels: Sequence[Path],
    output: Output,
    model: str,
    settings: Settings,
    force: bool,
) -> list[int]:
    """Write the rows with their groups, and give each group's size. Blank rows are in none."""
    _check_stdin(source.path, *labels)
    with _writer(output, force, source.path, *labels) as write, _opened(source, output) as table:
        side = _side(table, source)
        check_column_is_used((table, source.options))
        with _reviews(labels, side, source) as reviews:
            job = DedupeJob(side, reviews, settings)
        encoder = load_any_model(model)
        logger.info("Grouping %s.", _described(side))

        blank_rows: list[int] = []
        empty_lines = 0
        start = 0
        for block in table.blocks():
            blank_rows += [start + row for row in block.blank_rows()]
            empty_lines += len(block.empty_lines)
            start += len(block)
        with fraction_bar("Grouping") as move:
            result = job.run(encoder, move, blank_rows)

        # Only the first compared column is copied.
        names = {table.place: table.column(table.place)}
        blocks = (_extended(block, piece, names) for block, piece in _in_blocks(table, result))
        write(ExtendedTable(table, _added(result.columns, table), blocks))
    if len(blank_rows) > empty_lines:
        logger.info("%d blank rows are in no group.", len(blank_rows) - empty_lines)
    is_representative = result.cells_of("representative_row") == result.rows
    return result.cells_of("group_size")[is_representative].tolist()


def _streamed(side: Side, joiner: Joiner) -> Iterator[tuple[Block, Result]]:
    """Each block with its matches, which are found when they are asked for."""
    with count_bar("Matching", "rows", total=len(side.table)) as bar:
        # Each row of a block may come out `topn` times.
        for block in side.table.blocks(max(ROWS_IN_BLOCK // joiner.settings.topn, 1)):
            yield block, joiner.join(side.records_in(block))
            bar.update(len(block))


def _in_blocks(table: Table, result: Result) -> Iterator[tuple[Block, Result]]:
    """Each block with its piece of a result for the whole table."""
    start = 0
    for block in table.blocks():
        piece = result.take(slice(*np.searchsorted(result.rows, [start, start + len(block)])))
        yield block, piece._replace(rows=piece.rows - start)
        start += len(block)


def _extended(
    block: Block, result: Result, searched: Sequence[Column] | dict[int, Column]
) -> Block:
    """The block's rows that come out, with the added columns."""
    added: list[Column] = []
    for column, cells in zip(result.columns, result.cells, strict=True):
        if isinstance(column, Copied):
            added.append(searched[column.place].take(with_gaps(cells)))
        else:
            added.append(CellColumn(with_gaps(cells)))
    return block.take(result.rows.tolist()).with_columns(added)


def _added(columns: list[OutputColumn], searched: Table) -> list[Added]:
    added = []
    for column in columns:
        kind = searched.types[column.place] if isinstance(column, Copied) else column.type
        added.append(Added(column.name, kind))
    return added


def _outcomes(block: Block, result: Result) -> dict[str, int]:
    matched = set(result.rows[result.cells_of("match") >= 0].tolist())
    blank = block.blank_rows() - matched
    unmatched = len(block) - len(matched) - len(blank)
    return {"matched": len(matched), "unmatched": unmatched, "blank": len(blank)}


def _side(table: Table, source: Source) -> Side:
    on_argument = source.options.argument
    on = [table.place, *places_of(table, source.more_on, on_argument)]
    within = places_of(table, source.within, on_argument.replace("on", "within"))
    return Side.checked(table, on, within)


@contextmanager
def _reviews(paths: Sequence[Path], side: Side, source: Source) -> Iterator[list[Table]]:
    """The files of labels. They are our own output, so their header names the compared column."""
    options = RowOptions(side.names[side.on[0]], argument="on")
    with ExitStack() as stack:
        tables = []
        for path in paths:
            try:
                tables.append(stack.enter_context(_review(path, options, source.options.encoding)))
            except NoColumn:
                raise ValueError(
                    f"{path} has no column {options.column!r}. Give `labels` an output of this "
                    "command, and keep its compared columns."
                ) from None
        yield tables


@contextmanager
def _review(path: Path, options: RowOptions, input_encoding: str | None) -> Iterator[Table]:
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(path, options))
        except Undecodable:
            # The program that saved the input has probably saved this too.
            options = replace(options, encoding=input_encoding or "cp1252")
            table = stack.enter_context(open_table(path, options))
            logger.warning("%s is not UTF-8, so it is read as %s.", path, options.encoding)
        yield table


def _check_stdin(*paths: Path) -> None:
    if paths.count(STDIN) > 1:
        raise ValueError("Only one of the two files can be stdin. Save the other first.")


@contextmanager
def _opened(source: Source, output: Output) -> Iterator[Table]:
    """The table, once it is sure that the output takes its types."""
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(source.path, source.options))
        except Undecodable as error:
            raise Undecodable(error.cause, source.encoding_argument) from None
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


def _described(side: Side) -> str:
    if side.table.is_list:
        return f"the lines of {side.table.source}"
    names = ", ".join(repr(side.names[place]) for place in side.on)
    return f"{names} of {side.table.source}"
