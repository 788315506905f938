"""The job of grouping: each row's group, its representative, and its score against that."""

from typing import Any

import numpy as np

from ..encoder import Encoder
from . import explaining, fingerprints, linkage
from .by_fields import ByFields
from .by_name import ByName
from .cells import MISSING, Cells
from .comparing import distinct_pairs
from .linkage import Constraints
from .output import Computed, Copied, Output, OutputColumn
from .records import Pairs, Progress, Records
from .search import Search
from .settings import Settings
from .sides import Side

_NEAREST = 20  # rows, among which a runner-up is looked for


def group_columns(side: Side, settings: Settings) -> list[OutputColumn]:
    """The columns that are added to the table."""
    columns: list[OutputColumn] = [
        Computed("group", int),
        Computed("group_size", int),
        Computed("score", float),
        Copied("representative", side.on[0]),
        Computed("representative_row", int),
    ]
    if settings.explain:
        columns += explaining.columns(side.titles, side.on[0])
    return [*columns, fingerprints.COLUMN]


class Deduper:
    """A table, ready to be grouped. `blank_rows` are in no group."""

    def __init__(
        self,
        side: Side,
        records: Records,
        blank_rows: list[int],
        encoder: Encoder,
        settings: Settings,
    ) -> None:
        self.settings = settings
        self._records = records
        self._blank_rows = blank_rows
        self._columns = group_columns(side, settings)
        self.search: Search
        if len(side.on) == 1:
            self.search = ByName(records, encoder, settings.cores)
        else:
            self.search = ByFields(records, None, side.titles, encoder, settings.cores)

    def dedupe(self, constraints: Constraints, progress: Progress) -> Output:
        """Every row with its group, or with `keep_one` the representatives."""
        rows = np.arange(len(self._records))
        groups = linkage.obeying(self.search.groups(self.settings.threshold, progress), constraints)
        representatives = _representatives(self._records, groups)

        followers = np.flatnonzero(representatives != rows)
        scores = np.ones(len(rows))
        scores[followers] = self.search.scores(followers, representatives[followers])
        units = linkage.connected(constraints.together, len(rows))
        is_labelled = (units == units[representatives]) & (representatives != rows)
        scores[is_labelled] = 1

        sizes = np.bincount(groups)[groups]
        numbers = _numbered(groups, np.setdiff1d(rows, self._blank_rows))
        is_kept = representatives == rows
        scores[self._blank_rows] = np.nan
        sizes[self._blank_rows] = -1
        representatives[self._blank_rows] = -1
        cells = [numbers, sizes, scores, representatives, representatives]
        if self.settings.explain:
            cells += self._explanations(groups, representatives, is_labelled)
        cells.append(self._fingerprints(numbers, sizes, representatives))
        output = Output.of(rows, self._columns, cells)
        return output.take(is_kept) if self.settings.keep_one else output

    def _fingerprints(
        self, numbers: np.ndarray, sizes: np.ndarray, representatives: np.ndarray
    ) -> list[str | None]:
        """The fingerprint of each row. One that is in no group gets none."""
        group_count = int(numbers.max(initial=-1)) + 1
        cells: list[str | None] = [None] * len(numbers)
        for row in np.flatnonzero(numbers >= 0).tolist():
            representative = int(representatives[row])
            row_hash = ""
            if representative != row:
                role = fingerprints.FOLLOWS
                row_hash = fingerprints.hash_of_row(self._records.cells(representative))
            elif sizes[row] > 1:
                role = fingerprints.REPRESENTS
            else:
                role = fingerprints.ALONE
            cells[row] = str(fingerprints.Membership(role, numbers[row], group_count, row_hash))
        return cells

    def _explanations(
        self, groups: np.ndarray, representatives: np.ndarray, is_labelled: np.ndarray
    ) -> list[Any]:
        """The cells of `explaining.columns`. A runner-up is the best row of another group."""
        rows = np.arange(len(groups))
        near: Pairs = self.search.find(self._records, _NEAREST, 0, with_rivals=False)
        near = near.take(groups[near.lefts] != groups[near.rights])
        runners_up = explaining.best_of_each(near, len(rows))

        is_alone = np.bincount(groups)[groups] == 1
        notes = np.full(len(rows), "", object)
        notes[representatives == rows] = "represents its group"
        notes[is_alone] = "no row is near"
        notes[is_alone & (runners_up.rights >= 0)] = "is kept apart from the runner-up"
        notes[is_labelled] = "labelled as a duplicate"
        notes[self._blank_rows] = None
        compared = np.where(representatives == rows, -1, representatives)
        compared[is_alone] = runners_up.rights[is_alone]
        return explaining.cells(
            self.search, self._records, rows, compared, notes.tolist(), runners_up
        )


def _representatives(records: Records, groups: np.ndarray) -> np.ndarray:
    """For each row, that of its group whose cells most rows of the group share. A tie goes to the
    earliest.
    """
    in_company = np.flatnonzero(np.bincount(groups)[groups] > 1)
    votes = np.zeros(len(groups))
    for column in records.take(in_company).columns:
        values = Cells(column, str.strip).values
        _, _, places = distinct_pairs(groups[in_company], values - MISSING)
        votes[in_company] += np.bincount(places)[places] * (values != MISSING)
    by_votes = np.argsort(-votes, kind="stable")
    _, best_places, group_places = np.unique(
        groups[by_votes], return_index=True, return_inverse=True
    )
    representatives = np.empty(len(groups), np.int64)
    representatives[by_votes] = by_votes[best_places][group_places]
    return representatives


def _numbered(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The groups of these rows, numbered from 0 in order of appearance. Other rows get -1."""
    _, first_places, places = np.unique(groups[rows], return_index=True, return_inverse=True)
    numbers = np.full(len(groups), -1)
    numbers[rows] = np.argsort(np.argsort(first_places))[places]
    return numbers
