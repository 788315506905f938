"""`read_pairs`: paraphrase pairs from the files that people have.

A file is either PPDB, whose lines `ppdb` understands, or a table, whose columns
`gensim_eco.files.pairs` finds. This module turns the rows of both into labelled pairs, and filters
them. An error about a row is half a sentence, which gets the file's name and the line's number.
"""

import logging
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from gensim_eco.files.cells import value_of
from gensim_eco.files.folders import readable_files
from gensim_eco.files.formats import is_binary_table
from gensim_eco.files.opening import open_rows
from gensim_eco.files.pairs import Columns, PairFile
from gensim_eco.files.rows import Row, RowOptions, Rows
from gensim_eco.files.text import among
from gensim_eco.paths import PathLike

from . import ppdb

logger = logging.getLogger(__name__)

FORMATS = ("ppdb", "bars", "tsv", "csv", "jsonl")


class Pair(NamedTuple):
    """Two phrases, and whether they mean the same."""

    a: str
    b: str
    similar: bool = True


@dataclass
class PairReader:
    """Stream `(a, b, similar)` from a file or folder of PPDB, `a|||b`, or a table in any format.

    A label of 1 or true means similar, and so does no label. The paper has it the other way
    round: for such files set `zero_is_similar`.

    Each pass reads the files again, and `counts` then has its "pairs", "filtered", "nonterminal"
    and "weighted" rows.

    Args:
        path: the file or folder.
        min_score: keep pairs with at least this PPDB 2.0 score, or this in their score column.
        max_cost: keep PPDB rules whose -log p(a|b) - log p(b|a) is at most this.
        entailment: keep PPDB 2.0 rules with one of these relations, such as "Equivalence".
        word_phrase: keep pairs of one word and several, and put the word first.
        format: "ppdb", "bars", "tsv", "csv" or "jsonl". By default the first lines tell.
        header: whether the first row holds names. By default it does if they are usual ones.
        columns: the two phrases' columns and perhaps the label's, by name, by a place such as
            "2nd", or counted from 0.
        zero_is_similar: read the labels the other way round.
        encoding: of the files, if they are not UTF-8 and have no byte order mark.
        delimiter: what separates the fields. By default each file tells.
        sheet: of a workbook. By default its first.

    >>> from pathlib import Path
    >>> _ = Path("pairs.csv").write_text("remorse,deep regret,1\\nremorse,earth orbit,0\\n")
    >>> [pair.similar for pair in read_pairs("pairs.csv")]
    [True, False]
    """

    path: PathLike
    _: KW_ONLY
    min_score: float | None = None
    max_cost: float | None = None
    entailment: str | Iterable[str] | None = None
    word_phrase: bool = False
    format: str | None = None
    header: bool | None = None
    columns: Columns | None = None
    zero_is_similar: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {self.format!r}.")
        if self.columns is not None and not _are_columns(self.columns):
            raise ValueError(
                "`columns` takes two or three different names, places or numbers from 0."
            )
        if math.isnan(self.min_score or 0) or math.isnan(self.max_cost or 0):
            raise ValueError("`min_score` and `max_cost` must be numbers, not NaN.")

        self.relations = None if self.entailment is None else ppdb.relations(self.entailment)
        self.files = readable_files(self.path, is_binary_table)
        self.counts: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Pair]:
        self.counts = Counter()
        for pair in self._pairs_of_all_files():
            if pair is not None and self.word_phrase:
                pair = _word_first(pair)
            if pair is None:
                self.counts["filtered"] += 1
            else:
                self.counts["pairs"] += 1
                yield pair

        if self.counts["nonterminal"]:
            logger.info("Skipped %d rules with nonterminals.", self.counts["nonterminal"])
        if self.counts["weighted"]:
            logger.warning(
                "%d pairs have a weight between 0 and 1, and were read as similar. "
                "Set `min_score` to leave the weak ones out.",
                self.counts["weighted"],
            )

    def _pairs_of_all_files(self) -> Iterator[Pair | None]:
        """Each row's pair, or None where a filter drops it."""
        options = RowOptions(sheet=self.sheet, delimiter=self.delimiter, encoding=self.encoding)
        row_format = "bars" if self.format == "ppdb" else self.format
        for path in self.files:
            with among(len(self.files)), open_rows(path, options, row_format) as reader:
                if self._is_ppdb(reader):
                    yield from self._ppdb_pairs(reader)
                else:
                    yield from self._table_pairs(reader)

    def _is_ppdb(self, reader: Rows) -> bool:
        if self.format is not None:
            return self.format == "ppdb"
        return ppdb.RULE.match(reader.first_line) is not None

    def _ppdb_pairs(self, reader: Rows) -> Iterator[Pair | None]:
        if self.columns or self.header or self.zero_is_similar:
            raise reader.error(1, "PPDB has no header, columns or labels. Leave those options out")
        for row in reader:
            try:
                if ppdb.has_nonterminals(row.cells):
                    self.counts["nonterminal"] += 1
                else:
                    yield self._pair_of_rule(row.cells)
            except ValueError as error:
                raise reader.error(row.line, error) from None

    def _pair_of_rule(self, fields: list[str]) -> Pair | None:
        a, b = fields[ppdb.PHRASES]
        pair = Pair(_phrase(ppdb.unescape(a)), _phrase(ppdb.unescape(b)))
        features = fields[ppdb.FEATURES]
        if self.relations is not None and ppdb.relation(fields) not in self.relations:
            return None
        if self.min_score is not None and ppdb.score(features) < self.min_score:
            return None
        if self.max_cost is not None and ppdb.cost(features) > self.max_cost:
            return None
        return pair

    def _table_pairs(self, reader: Rows) -> Iterator[Pair | None]:
        for row in self._chosen_cells(reader):
            try:
                yield self._pair_of_row(row, has_bars=reader.separator == "|||")
            except ValueError as error:
                raise reader.error(row.line, error) from None

    def _chosen_cells(self, reader: Rows) -> Iterable[Row]:
        """Each row's phrases, label and score. None stands for a column that the file lacks."""
        file = PairFile(reader, self.columns, first_column=0, header=self.header)
        file.take_header()
        if not file.sample:
            return ()
        choice = file.choose()
        # Labels under an unknown name may be either way round, as the paper's "Output" is.
        label = choice.label
        if label is not None and self.min_score is None and file.has_doubtful_name(label):
            raise file.unclear()
        # A row with neither phrase is blank but for a number or a label.
        return (row for row in file.select(choice) if any(row.cells[:2]))

    def _pair_of_row(self, row: Row, has_bars: bool) -> Pair | None:
        if self.relations is not None or self.max_cost is not None:
            raise ValueError("only PPDB can be filtered by entailment or cost. Leave that out")
        first_cell, second_cell, label, score = row.cells
        a = _phrase(first_cell)
        b = _phrase(second_cell)

        # A file with only one of the two columns has it read as whichever is needed.
        if self.min_score is None:
            if label is None:
                label = score
        else:
            if score is None:
                score = label
                label = None
            if self._score(score, has_label=label is not None) < self.min_score:
                return None

        if label is None:
            return Pair(a, b)
        if has_bars and 0 < value_of(label) < 1 and not self.zero_is_similar:
            self.counts["weighted"] += 1  # as in a phrase table, which lists paraphrases only
            return Pair(a, b)
        return Pair(a, b, _is_similar(label, self.zero_is_similar))

    def _score(self, cell: str | None, has_label: bool) -> float:
        """The number that `min_score` is compared with."""
        if cell is None:
            raise ValueError("the row has no score. Leave `min_score` out")
        if self.zero_is_similar and not has_label:
            raise ValueError(
                "`min_score` reads the last column as a score, and `zero_is_similar` as a "
                "label. Leave one of them out"
            )
        score = value_of(cell)
        if not math.isfinite(score):
            raise ValueError(f"the score {cell!r} is not a number. Correct or delete the row")
        return score


read_pairs = PairReader


def _are_columns(columns: Columns) -> bool:
    """Whether these are two or three different names, places or numbers."""
    if isinstance(columns, str) or len(columns) not in (2, 3):
        return False
    if len(set(columns)) < len(columns):
        return False
    numbers = [column for column in columns if not isinstance(column, str)]
    return all(isinstance(number, int) and number >= 0 for number in numbers)


def _phrase(cell: str) -> str:
    """A cell's text with single spaces, and with its accents in one form."""
    text = " ".join(cell.split())
    if not text:
        raise ValueError("a phrase is empty. Fill it in or delete the row")
    return unicodedata.normalize("NFC", text)


def _is_similar(cell: str, zero_is_similar: bool) -> bool:
    """What a label says."""
    word = cell.lower()
    number = value_of(cell)
    if number in (1, 0, -1):
        # "similar" and "dissimilar" mean what they say, whichever way round the numbers are.
        if zero_is_similar and not word.endswith("similar"):
            return number != 1
        return number == 1
    if math.isfinite(number):
        raise ValueError(
            f"the label {word} is neither 1 nor 0. If it is a score, set `min_score` to the "
            "lowest that counts as similar"
        )
    raise ValueError(
        f"{cell!r} is not a label. Write 1 or true for similar and 0 or false for "
        "not. If the row is a header or the column no label, set `header` or `columns`"
    )


def _word_first(pair: Pair) -> Pair | None:
    """A pair of one word and several, with the word first. None for any other pair."""
    a_is_word = " " not in pair.a
    b_is_word = " " not in pair.b
    if a_is_word and not b_is_word:
        return pair
    if b_is_word and not a_is_word:
        return Pair(pair.b, pair.a, pair.similar)
    return None
