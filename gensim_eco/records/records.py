"""What the jobs pass around: the compared cells of some rows, and pairs of rows with scores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Progress = Callable[[float], None]  # is passed the share that is done
Pair = tuple[int, int]


@dataclass
class Records:
    """The text of some rows.

    Attributes:
        columns: the cells of each compared column.
        parts: what each row has in the `within` columns, or None if there are none.
    """

    columns: list[list[str]]
    parts: list[str] | None = None

    def __len__(self) -> int:
        return len(self.columns[0])

    def cells(self, row: int) -> list[str]:
        """The compared cells of one row."""
        return [column[row] for column in self.columns]

    def take(self, rows: Sequence[int] | np.ndarray) -> "Records":
        """These rows, in this order."""
        rows = np.asarray(rows, np.int64).tolist()
        columns = [[column[row] for row in rows] for column in self.columns]
        if self.parts is None:
            return Records(columns)
        return Records(columns, [self.parts[row] for row in rows])

    def extend(self, others: "Records") -> None:
        """Add rows at the end."""
        for column, more in zip(self.columns, others.columns, strict=True):
            column += more
        if self.parts is not None:
            self.parts += others.parts or []


class Pairs(NamedTuple):
    """Rows of the left table, each with a row of the right one and a score."""

    lefts: np.ndarray
    rights: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, triples: Sequence[tuple[int, int, float]]) -> "Pairs":
        """From each pair's left row, right row and score."""
        table = np.array(triples, np.float64).reshape(-1, 3)
        return cls(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2])

    @classmethod
    def joined(cls, pieces: Iterable["Pairs"]) -> "Pairs":
        """The pieces one after another."""
        return cls(*map(np.concatenate, zip(cls.of([]), *pieces, strict=True)))

    def take(self, places: np.ndarray) -> "Pairs":
        """The pairs in these places, or where this is true."""
        return Pairs(self.lefts[places], self.rights[places], self.scores[places])

    def by_left(self) -> "Pairs":
        """In the order of the left rows. Each one's pairs keep their order."""
        return self.take(np.argsort(self.lefts, kind="stable"))

    def ranks(self) -> np.ndarray:
        """Each pair's place among those of its left row, from 0. They must be `by_left`."""
        return np.arange(len(self.lefts)) - np.searchsorted(self.lefts, self.lefts)

    def are_among(self, pairs: Iterable[Pair]) -> np.ndarray:
        """Whether each pair is one of these."""
        keys = np.array([left << 32 | right for left, right in pairs], np.int64)
        return np.isin(self.lefts << 32 | self.rights, keys)


class Examples(NamedTuple):
    """Pairs of records, and whether each is a match."""

    firsts: Records
    seconds: Records
    are_matches: np.ndarray


class Reasons(NamedTuple):
    """For some pairs: why each has its score, and the scores of each field. NaN is for none."""

    words: list[str]
    field_scores: np.ndarray


class Quality(NamedTuple):
    """Cross-validated figures from 0 to 1, which are None if the labels are too few."""

    precision: float | None = None
    recall: float | None = None


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """At most so many of the numbers up to `count`, from all over."""
    return np.arange(0, count, count // (most + 1) + 1)
