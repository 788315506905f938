"""What reviewed outputs of matching say: their labels, and the matches that were changed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..files.cells import value_of
from ..files.tables import Table
from .claims import ClaimReader, Line
from .fingerprints import Proposal
from .joining import Joiner, MatchLayout
from .ledger import Claim, Ledger, Verdicts
from .records import Examples, Records
from .reviews import Review, report
from .right_rows import RightRows
from .row_finder import RowFinder
from .settings import Settings
from .sides import Side

_ALL_COLUMNS = Settings(topn=2, explain=True)  # a review may have been made with any options


class _Entry(NamedTuple):
    """A claim, its line as messages call it, and its `row` and `namesakes` from `RowFinder`."""

    claim: Claim
    where: str
    row: int | None
    namesakes: list[int]


class MatchLabels:
    """Some reviews. Reading them finds their mistakes, before there is a search."""

    def __init__(
        self, tables: Sequence[Table], left: Side, right: Side, settings: Settings
    ) -> None:
        self._settings = settings
        self._entries: list[_Entry] = []
        self._records = left.no_records()  # of the entries
        layout = MatchLayout.of(left, right)
        right_rows = RightRows(right)
        for table in tables:
            review = Review(table, left, layout.columns(_ALL_COLUMNS))
            self._read(review, left, layout, right_rows)
        self._verdicts = self._collected()

    def teach(self, joiner: Joiner, right: Records) -> Verdicts:
        """Refit the joiner's search, and give what it must obey."""
        labels = []
        for place, entry in enumerate(self._entries):
            labels += [(place, row, True) for row in entry.claim.match[:1]]
            labels += [(place, row, False) for row in entry.claim.wrong[:1]]
        places, rows, are_matches = np.array(labels, np.int64).reshape(-1, 3).T
        examples = Examples(self._records.take(places), right.take(rows), are_matches == 1)
        quality = joiner.search.fit(examples, self._settings.threshold)
        report(are_matches.sum(), len(labels) - are_matches.sum(), quality)
        return self._verdicts

    def _read(self, review: Review, left: Side, layout: MatchLayout, right: RightRows) -> None:
        records = review.as_side(left).records()
        reader = ClaimReader(review, right)
        claims = [reader.claim(line) for line in _lines(review, layout, records)]
        ranks = review.added_if_there("rank") or []
        finder = RowFinder(left, review, [value_of(rank.strip()) > 1 for rank in ranks])

        speaking = [line for line, claim in enumerate(claims) if claim]
        for line in speaking:
            row = finder.rows[line]
            if row is None:
                review.lose(line, f"the row is not in {left.table.source}")
            entry = _Entry(claims[line], review.where(line), row, finder.namesakes[line])
            self._entries.append(entry)
        self._records.extend(records.take(speaking))
        review.warn(says_something=bool(speaking))

    def _collected(self) -> Verdicts:
        ledger = Ledger(self._settings)
        entries_of_namesakes = defaultdict(list)
        for entry in self._entries:
            if entry.row is not None:
                ledger.enter(entry.row, entry.claim, entry.where)
            if len(entry.namesakes) > 1:
                entries_of_namesakes[entry.namesakes[0]].append(entry)

        # A row without a label of its own follows its namesakes, if those agree.
        for entries in entries_of_namesakes.values():
            ledger.share(entries[0].namesakes, [entry.claim for entry in entries])
        return ledger.verdicts()


def _lines(review: Review, layout: MatchLayout, records: Records) -> list[Line]:
    copied = {layout.name_place: review.added("match")}
    for place, title in layout.other_titles.items():
        cells = review.added_if_there(f"match_{title}", place)
        if cells is not None:
            copied[place] = cells
    scores = review.added_if_there("score")
    return [
        Line(
            place=line,
            verdict=review.verdicts[line],
            proposal=proposal,
            copies={place: cells[line] for place, cells in copied.items()},
            has_score=None if scores is None else bool(scores[line].strip()),
            compared=records.cells(line),
            part=None if records.parts is None else records.parts[line],
        )
        for line, proposal in enumerate(review.fingerprints(Proposal.read))
    ]
