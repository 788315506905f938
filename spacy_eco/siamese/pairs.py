"""Reading paraphrase pairs from the files that people have."""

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
        self.files, self.counts = readable_files(self.path, is_binary_table), Counter[str]()

    def __iter__(self) -> Iterator[Pair]:
        self.counts = Counter()
        options = RowOptions(sheet=self.sheet, delimiter=self.delimiter, encoding=self.encoding)
        format = "bars" if self.format == "ppdb" else self.format
        for path in self.files:
            with among(len(self.files)), open_rows(path, options, format) as reader:
                for pair in self._pairs(reader):
                    kept = _word_first(pair) if pair and self.word_phrase else pair
                    self.counts["pairs" if kept else "filtered"] += 1
                    if kept:
                        yield kept
        if self.counts["nonterminal"]:
            logger.info("Skipped %d rules with nonterminals.", self.counts["nonterminal"])
        if self.counts["weighted"]:
            logger.warning(
                "%d pairs have a weight between 0 and 1, and were read as similar. "
                "Set `min_score` to leave the weak ones out.",
                self.counts["weighted"],
            )

    def _pairs(self, reader: Rows) -> Iterator[Pair | None]:
        """Each row's pair, or None where a filter drops it."""
        is_ppdb = self.format == "ppdb" or (not self.format and ppdb.RULE.match(reader.first_line))
        if is_ppdb and (self.columns or self.header or self.zero_is_similar):
            raise reader.error(1, "PPDB has no header, columns or labels. Leave those options out")
        for row in reader if is_ppdb else self._cells(reader):
            try:
                if not is_ppdb:
                    yield self._row(row, reader.separator == "|||")
                elif ppdb.has_nonterminals(row.cells):
                    self.counts["nonterminal"] += 1
                else:
                    a, b = (_text(ppdb.unescape(phrase)) for phrase in row.cells[1:3])
                    yield Pair(a, b) if self._wanted(row.cells) else None
            except ValueError as error:
                raise reader.error(row.line, error) from None

    def _cells(self, reader: Rows) -> Iterable[Row]:
        """Each row's phrases, label and score. None stands for a column that the file lacks."""
        file = PairFile(reader, self.columns, first_column=0, header=self.header)
        file.take_header()
        if not file.sample:
            return ()
        choice = file.choose()
        # Labels under an unknown name may be either way round, as the paper's "Output" is.
        if choice.label is not None and self.min_score is None and not file.is_named(choice.label):
            raise file.unclear()
        # A row with neither phrase is blank but for a number or a label.
        return (row for row in file.select(choice) if any(row.cells[:2]))

    def _wanted(self, fields: list[str]) -> bool:
        return (
            (self.relations is None or ppdb.relation(fields) in self.relations)
            and (self.min_score is None or ppdb.score(fields[3]) >= self.min_score)
            and (self.max_cost is None or ppdb.cost(fields[3]) <= self.max_cost)
        )

    def _row(self, row: Row, bars: bool) -> Pair | None:
        if self.relations is not None or self.max_cost is not None:
            raise ValueError("only PPDB can be filtered by entailment or cost. Leave that out")
        (a, b), (label, score) = map(_text, row.cells[:2]), row.cells[2:]
        if self.min_score is not None:
            if score is None:
                label, score = None, label
            if score is None:
                raise ValueError("the row has no score. Leave `min_score` out")
            if label is None and self.zero_is_similar:
                raise ValueError(
                    "`min_score` reads the last column as a score, and `zero_is_similar` as a "
                    "label. Leave one of them out"
                )
            if not math.isfinite(value_of(score)):
                raise ValueError(f"the score {score!r} is not a number. Correct or delete the row")
            if value_of(score) < self.min_score:
                return None
        elif label is None:
            label = score
        if label is None:
            return Pair(a, b)
        if bars and 0 < value_of(label) < 1 and not self.zero_is_similar:
            self.counts["weighted"] += 1  # as in a phrase table, which lists paraphrases only
            return Pair(a, b)
        return Pair(a, b, _label(label, self.zero_is_similar))


read_pairs = PairReader


def _are_columns(columns: Columns) -> bool:
    if isinstance(columns, str) or len(columns) not in (2, 3) or len(set(columns)) < len(columns):
        return False
    return all(isinstance(at, str) or (isinstance(at, int) and at >= 0) for at in columns)


def _text(cell: str) -> str:
    if not (text := " ".join(cell.split())):
        raise ValueError("a phrase is empty. Fill it in or delete the row")
    return unicodedata.normalize("NFC", text)


def _label(cell: str, zero_is_similar: bool) -> bool:
    word, number = cell.lower(), value_of(cell)
    if number in (1, 0, -1):
        return (number == 1) != (zero_is_similar and not word.endswith("similar"))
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
    if (" " in pair.a) == (" " in pair.b):
        return None
    return Pair(pair.b, pair.a, pair.similar) if " " in pair.a else pair
