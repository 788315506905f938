"""The job of matching: each left row with its best right rows, and the columns that this adds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..encoder import Encoder
from ..matching.matcher import MOST_MATCHES
from . import explaining, fingerprints
from .assignment import best_assignment
from .by_fields import ByFields
from .by_name import ByName
from .ledger import Verdicts
from .output import Computed, Copied, Output, OutputColumn
from .records import Pair, Pairs, Progress, Records
from .search import Search
from .settings import Settings
from .sides import Side

_ROWS_AT_ONCE = 16_384
_FIRST_CHOICES = 8  # of each row in an assignment; one that loses them all gets more
_SEARCHED_FOR_A_NAMESAKE = 20  # right rows


class MatchLayout(NamedTuple):
    """What the output depends on, besides the settings."""

    titles: list[str]  # of the left table's compared columns
    name_place: int  # of the first compared column of the right table
    other_titles: dict[int, str]  # of its other columns, by their places
    has_fingerprints: bool = True

    @classmethod
    def of(cls, left: Side, right: Side) -> "MatchLayout":
        """That of two tables."""
        places = [place for place in range(len(right.names)) if place != right.on[0]]
        return cls(left.titles, right.on[0], {place: right.title(place) for place in places})

    def columns(self, settings: Settings) -> list[OutputColumn]:
        """The columns that are added to the left table."""
        columns: list[OutputColumn] = [Copied("match", self.name_place), Computed("score", float)]
        if settings.topn > 1:
            columns.append(Computed("rank", int))
        columns += [Copied(f"match_{title}", place) for place, title in self.other_titles.items()]
        if settings.explain:
            columns += explaining.columns(self.titles, self.name_place)
        if self.has_fingerprints:
            columns.append(fingerprints.COLUMN)
        return columns


def proposals_of(right: Side) -> list[str]:
    """For each right row, the fingerprint of a line that has it as its match."""
    proposals = []
    for cells in right.cells_of_rows(range(len(right.names))):
        name_hash = fingerprints.hash_of_name(cells[right.on[0]])
        proposals.append(str(fingerprints.Proposal(name_hash, fingerprints.hash_of_row(cells))))
    return proposals


class Joiner:
    """The right table, ready for left rows. `sample` has some of those, to learn from.

    `proposals` has the fingerprint of each right row.
    """

    def __init__(
        self,
        right: Records,
        proposals: list[str],
        sample: Records,
        layout: MatchLayout,
        encoder: Encoder,
        settings: Settings,
    ) -> None:
        self.settings = settings
        self._layout = layout
        self._right_size = len(right)
        self._proposals = proposals
        self.search: Search
        if len(right.columns) == 1:
            self.search = ByName(right, encoder, settings.cores)
        else:
            self.search = ByFields(right, sample, layout.titles, encoder, settings.cores)

    def join(
        self,
        left: Records,
        verdicts: Verdicts | None = None,
        progress: Progress = lambda share: None,
    ) -> Output:
        """Each left row once for each of its matches, or once with empty cells if it has none."""
        verdicts = verdicts or Verdicts()
        confirmed = Pairs.of([(*pair, 1.0) for pair in sorted(verdicts.confirmed)])
        if self.settings.one_to_one:
            found = self._assigned(left, verdicts, confirmed, progress)
        else:
            rows = np.setdiff1d(np.arange(len(left)), list(verdicts.unmatched))
            topn = self.settings.topn
            found = self._find(
                left, rows, topn, self.settings.threshold, verdicts.rejected, progress
            )
            found = found.take(~found.are_among(verdicts.confirmed))
        matches = Pairs.joined([confirmed, found]).by_left()
        matches = matches.take(matches.ranks() < self.settings.topn)

        unmatched = np.setdiff1d(np.arange(len(left)), matches.lefts)
        gaps = Pairs(unmatched, np.full(len(unmatched), -1), np.full(len(unmatched), np.nan))
        lines = Pairs.joined([matches, gaps]).by_left()
        is_gap = lines.rights < 0

        cells: list[Sequence[Any] | np.ndarray] = [lines.rights, lines.scores]
        if self.settings.topn > 1:
            cells.append(np.where(is_gap, -1, lines.ranks() + 1))
        cells += [lines.rights] * len(self._layout.other_titles)
        if self.settings.explain:
            cells += self._explanations(left, lines, verdicts)
        if self._layout.has_fingerprints:
            cells.append(self._fingerprints(left, lines))
        return Output.of(lines.lefts, self._layout.columns(self.settings), cells)

    def scored_proposals(self, left: Records) -> list[list[tuple[float, str]]]:
        """For each row, the score and the fingerprint of its best few right rows."""
        wanted = min(self.settings.topn + 2, MOST_MATCHES)
        found = self._find(left, np.arange(len(left)), wanted, 0, set())
        proposals: list[list[tuple[float, str]]] = [[] for _ in range(len(left))]
        for row, right, score in zip(*(array.tolist() for array in found), strict=True):
            proposals[row].append((score, self._proposals[right]))
        return proposals

    def _fingerprints(self, left: Records, lines: Pairs) -> list[str | None]:
        """The fingerprint of each line. A row with nothing to compare gets none."""
        no_match = str(fingerprints.Proposal())
        cells: list[str | None] = []
        for row, right in zip(lines.lefts.tolist(), lines.rights.tolist(), strict=True):
            if right >= 0:
                cells.append(self._proposals[right])
            elif any(column[row].strip() for column in left.columns):
                cells.append(no_match)
            else:
                cells.append(None)
        return cells

    def _find(
        self,
        left: Records,
        rows: np.ndarray,
        wanted: int,
        threshold: float,
        rejected: set[Pair],
        progress: Progress = lambda share: None,
    ) -> Pairs:
        """The search's answers for these rows, which are in order."""
        if left.parts is not None:
            # A part's rows come together, so that it is prepared once.
            parts = left.parts
            rows = np.array(sorted(rows.tolist(), key=parts.__getitem__), np.int64)
        with_rivals = not self.settings.one_to_one
        pieces = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            place_of_row = {row: place for place, row in enumerate(some.tolist())}
            refused = [(place_of_row[row], right) for row, right in rejected if row in place_of_row]
            found = self.search.find(left.take(some), wanted, threshold, refused, with_rivals)
            pieces.append(found._replace(lefts=some[found.lefts]))
            progress((start + len(some)) / len(rows))
        return Pairs.joined(pieces).by_left()

    def _assigned(
        self, left: Records, verdicts: Verdicts, confirmed: Pairs, progress: Progress
    ) -> Pairs:
        """The best assignment of the rows that no label has settled."""
        threshold = self.settings.threshold
        rows = np.setdiff1d(np.arange(len(left)), [*verdicts.unmatched, *confirmed.lefts])
        wanted = _FIRST_CHOICES
        choices = self._find(left, rows, wanted, threshold, verdicts.rejected, progress)
        while True:
            free = choices.take(~np.isin(choices.rights, confirmed.rights))
            # Rounded scores can't tell an exact copy from a row that is much like it.
            weighed = free._replace(scores=self.search.log_odds(left, free))
            best = best_assignment(weighed, threshold)
            assigned = free.take(free.are_among(zip(best.lefts, best.rights, strict=True)))
            may_have_more = choices.lefts[choices.ranks() == wanted - 1]
            losers = np.setdiff1d(may_have_more, assigned.lefts)
            is_all_taken = len(assigned.lefts) + len(confirmed.lefts) == self._right_size
            if not len(losers) or is_all_taken or wanted == MOST_MATCHES:
                return assigned
            wanted = min(wanted * _FIRST_CHOICES, MOST_MATCHES)
            more = self._find(left, losers, wanted, threshold, verdicts.rejected)
            others = choices.take(~np.isin(choices.lefts, losers))
            choices = Pairs.joined([others, more]).by_left()

    def _explanations(self, left: Records, lines: Pairs, verdicts: Verdicts) -> list[Any]:
        """The cells of `explaining.columns`. A row without a match is set beside its runner-up."""
        runners_up = self._runners_up(left, lines, verdicts.rejected).take(lines.lefts)
        is_gap = lines.rights < 0
        is_tie = (runners_up.scores == lines.scores) & (lines.scores > 0)
        notes = np.full(len(is_gap), "", object)
        notes[is_gap] = "no row is near"
        notes[is_gap & (runners_up.rights >= 0)] = "the runner-up scores too low"
        notes[is_gap & (runners_up.scores >= self.settings.threshold)] = "the runner-up is taken"
        notes[is_tie] = "the runner-up fits as well"
        notes[np.isin(lines.lefts, list(verdicts.unmatched))] = "labelled as having no match"
        notes[lines.are_among(verdicts.confirmed)] = "labelled as a match"
        compared = np.where(is_gap, runners_up.rights, lines.rights)
        return explaining.cells(
            self.search, left, lines.lefts, compared, notes.tolist(), runners_up
        )

    def _runners_up(self, left: Records, lines: Pairs, rejected: set[Pair]) -> Pairs:
        """For each left row, the likeliest right row that is not its match."""
        wanted = min(self.settings.topn + 1, MOST_MATCHES)
        near = self._find(left, np.arange(len(left)), wanted, 0, rejected)
        near = near.take(~near.are_among(zip(lines.lefts, lines.rights, strict=True)))
        if not isinstance(self.search, ByFields):
            return explaining.best_of_each(near, len(left))

        # Where no row fits, a reviewer would rather see the same name in another town than
        # another name in the same town.
        fitting = near.lefts[near.scores >= self.settings.threshold]
        unfitted = np.setdiff1d(lines.lefts[lines.rights < 0], fitting)
        further = self._find(left, unfitted, _SEARCHED_FOR_A_NAMESAKE, 0, rejected)
        namesakes = further.take(self.search.are_namesakes(left, further))
        return explaining.best_of_each(Pairs.joined([namesakes, near]).by_left(), len(left))
