"""Reading paraphrase pairs from the files that people have."""

from __future__ import annotations

import logging
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gensim_eco.io.text import PathLike, list_files, open_text

from . import ppdb
from .columns import ABSENT, Column, Row, select_columns
from .records import FORMATS, Record, RowError, split_records

logger = logging.getLogger(__name__)

_LABELS = {
    **dict.fromkeys(["true", "yes", "similar"], True),
    **dict.fromkeys(["false", "no", "dissimilar"], False),
}


class Pair(NamedTuple):
    """Two phrases, and whether they mean the same."""

    a: str
    b: str
    similar: bool = True


def read_pairs(
    path: PathLike,
    *,
    min_score: float | None = None,
    max_cost: float | None = None,
    entailment: str | Iterable[str] | None = None,
    word_phrase: bool = False,
    format: str | None = None,
    header: bool | None = None,
    columns: Sequence[Column] | None = None,
    zero_is_similar: bool = False,
    encoding: str | None = None,
) -> PairReader:
    """Stream `(a, b, similar)` from a file or folder of PPDB, `a|||b`, TSV, CSV or JSON Lines.

    A label of 1 or true means similar, and so does no label. The paper has it the other way
    round: for such files set `zero_is_similar`.

    Args:
        min_score: keep pairs with at least this PPDB 2.0 score, or this in their score column.
        max_cost: keep PPDB rules whose -log p(a|b) - log p(b|a) is at most this.
        entailment: keep PPDB 2.0 rules with one of these relations, such as "Equivalence".
        word_phrase: keep pairs of one word and several, and put the word first.
        format: "ppdb", "bars", "tsv", "csv" or "jsonl". By default the first line tells.
        header: whether the first row holds names. By default it does if they are usual ones.
        columns: the two phrases' columns and perhaps the label's, by name or counted from 0.
    """
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if columns is not None and not _are_columns(columns):
        raise ValueError(
            f"columns takes two or three different names or numbers from 0, not {columns!r}."
        )
    if any(limit is not None and math.isnan(limit) for limit in (min_score, max_cost)):
        raise ValueError("min_score and max_cost must be numbers, not NaN.")
    relations = None if entailment is None else ppdb.relations(entailment)
    filters = min_score, max_cost, relations, word_phrase
    return PairReader(
        list_files(path), *filters, format, header, columns, zero_is_similar, encoding
    )


def _are_columns(columns: Sequence[Column]) -> bool:
    if isinstance(columns, str) or len(columns) not in (2, 3) or len(set(columns)) < len(columns):
        return False
    return all(isinstance(at, str) or (isinstance(at, int) and at >= 0) for at in columns)


@dataclass
class PairReader:
    """What `read_pairs` returns. Each pass reads the files again.

    `counts` has the latest pass's "pairs", "filtered", "nonterminal" and "weighted" rows.
    """

    files: list[Path]
    min_score: float | None
    max_cost: float | None
    relations: frozenset[str] | None
    word_phrase: bool
    format: str | None
    header: bool | None
    columns: Sequence[Column] | None
    zero_is_similar: bool
    encoding: str | None
    counts: Counter[str] = field(default_factory=Counter)

    def __iter__(self) -> Iterator[Pair]:
        self.counts = Counter()
        for path in self.files:
            try:
                with open_text(path, self.encoding) as stream:
                    for pair in self._pairs(stream):
                        if pair is not None and self.word_phrase:
                            pair = _word_first(pair)
                        self.counts["filtered" if pair is None else "pairs"] += 1
                        if pair is not None:
                            yield pair
            except RowError as error:
                raise ValueError(f"{path}, {error}") from None
        if self.counts["nonterminal"]:
            logger.info("Skipped %d rules with nonterminals.", self.counts["nonterminal"])
        if self.counts["weighted"]:
            logger.warning(
                "%d pairs have a weight between 0 and 1, and were read as similar. "
                "Set `min_score` to leave the weak ones out.",
                self.counts["weighted"],
            )

    def _pairs(self, stream: Iterable[str]) -> Iterator[Pair | None]:
        """Each row's pair, or None where a filter drops it."""
        format, records = split_records(stream, self.format)
        if format == "ppdb":
            yield from self._rules(records)
            return
        for row in select_columns(records, self.header, self.columns, format == "bars"):
            if not f"{row.a}{row.b}".strip():
                continue  # a blank row, but for its number or its default label
            try:
                yield self._row(row, format == "bars")
            except ValueError as error:
                raise RowError(row.line, error) from None

    def _rules(self, records: Iterator[Record]) -> Iterator[Pair | None]:
        for line, fields in records:
            try:
                if self.columns or self.header or self.zero_is_similar:
                    raise ValueError(
                        "PPDB has no header, columns or labels. Leave those options out"
                    )
                if len(fields) < 4:
                    raise ValueError("a PPDB rule has four fields or more. Complete or delete it")
                if ppdb.NONTERMINAL.search(fields[1]) or ppdb.NONTERMINAL.search(fields[2]):
                    self.counts["nonterminal"] += 1
                elif self._wanted(fields):
                    yield Pair(_text(ppdb.unescape(fields[1])), _text(ppdb.unescape(fields[2])))
                else:
                    yield None
            except ValueError as error:
                raise RowError(line, error) from None

    def _wanted(self, fields: list[str]) -> bool:
        return (
            (self.relations is None or ppdb.relation(fields) in self.relations)
            and (self.min_score is None or ppdb.score(fields[3]) >= self.min_score)
            and (self.max_cost is None or ppdb.cost(fields[3]) <= self.max_cost)
        )

    def _row(self, row: Row, bars: bool) -> Pair | None:
        if self.relations is not None or self.max_cost is not None:
            raise ValueError("only PPDB can be filtered by entailment or cost. Leave that out")
        a, b, label, score = _text(row.a), _text(row.b), row.label, row.score
        if self.min_score is not None:
            if score is ABSENT:
                label, score = ABSENT, label
            if score is ABSENT:
                raise ValueError("the row has no score. Leave `min_score` out")
            if label is ABSENT and self.zero_is_similar:
                raise ValueError(
                    "`min_score` reads the last column as a score, and `zero_is_similar` as a "
                    "label. Leave one of them out"
                )
            if math.isnan(_number(score)):
                raise ValueError(f"the score {score!r} is not a number. Correct or delete the row")
            if _number(score) < self.min_score:
                return None
        elif label is ABSENT:
            label = score
        if label is ABSENT:
            return Pair(a, b)
        if bars and 0 < _number(label) < 1 and not self.zero_is_similar:
            self.counts["weighted"] += 1  # as in a phrase table, which lists paraphrases only
            return Pair(a, b)
        return Pair(a, b, _label(label, self.zero_is_similar))


def _text(cell: Any) -> str:
    if not isinstance(cell, str):
        raise ValueError(f"a phrase must be a string, not {cell!r}. Correct or delete the row")
    if not (text := " ".join(cell.split())):
        raise ValueError("a phrase is empty. Fill it in or delete the row")
    return unicodedata.normalize("NFC", text)


def _number(cell: Any) -> float:
    """The cell's value, or NaN. A spreadsheet may have written a decimal comma."""
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _label(cell: Any, zero_is_similar: bool) -> bool:
    word, number = str(cell).strip().lower(), _number(cell)
    if word in _LABELS:
        return _LABELS[word] != (zero_is_similar and not word.endswith("similar"))
    if number in (1, 0, -1):
        return (number == 1) != zero_is_similar
    if math.isfinite(number):
        raise ValueError(
            f"the label {word} is neither 1 nor 0. If it is a score, set `min_score` to the "
            "lowest that counts as similar"
        )
    raise ValueError(
        f"{str(cell).strip()!r} is not a label. Write 1 or true for similar and 0 or false for "
        "not. If the row is a header or the column no label, set `header` or `columns`"
    )


def _word_first(pair: Pair) -> Pair | None:
    if (" " in pair.a) == (" " in pair.b):
        return None
    return Pair(pair.b, pair.a, pair.similar) if " " in pair.a else pair
