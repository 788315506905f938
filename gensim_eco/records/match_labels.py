"""What reviewed outputs of matching say: their labels, and the matches that were changed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..files.cells import value_of
from ..files.tables import Table
from ..matching.entries import SAME_FORM
from .claims import ClaimReader, Line
from .fingerprints import Proposal, hash_of_name
from .joining import Joiner, MatchLayout
from .ledger import Claim, Ledger, Verdicts
from .records import Examples, Records
from .reviews import Review, report
from .right_rows import RightRows
from .row_finder import RowFinder
from .settings import Settings
from .sides import Side

_ALL_COLUMNS = Settings(topn=2, explain=True)  # a review may have been made with any options
_ROUNDING = 0.0051  # a spreadsheet may have kept two digits of a score
_STILL_GOOD = 0.4


class _Entry(NamedTuple):
    """A claim, its line as messages call it, and its `row` and `namesakes` from `RowFinder`."""

    claim: Claim
    where: str
    row: int | None
    namesakes: list[int]


class _Reviewed(NamedTuple):
    """A review, with all that is needed of it once its file is closed."""

    review: Review
    lines: list[Line]
    records: Records
    finder: RowFinder


class MatchLabels:
    """Some reviews. Reading them finds their mistakes, before there is a search.

    The output of a plain job has no fingerprints. Its changes show only in its scores, so it is
    read once the search is there.
    """

    def __init__(
        self, tables: Sequence[Table], left: Side, right: Side, settings: Settings
    ) -> None:
        self._settings = settings
        self._entries: list[_Entry] = []
        self._records = left.no_records()  # of the entries
        layout = MatchLayout.of(left, right)
        self._right = RightRows(right)
        self._left_source = left.table.source
        self._of_plain_jobs: list[_Reviewed] = []
        for table in tables:
            review = Review(table, left, layout.columns(_ALL_COLUMNS))
            records = review.as_side(left).records()
            ranks = review.added_if_there("rank") or []
            finder = RowFinder(left, review, [value_of(rank.strip()) > 1 for rank in ranks])
            reviewed = _Reviewed(review, _lines(review, layout, records), records, finder)
            if len(left.on) == 1 and not any(line.proposal for line in reviewed.lines):
                self._of_plain_jobs.append(reviewed)
            else:
                self._read(reviewed)
        self._collected()  # refuses contradictions

    def teach(self, joiner: Joiner, right: Records) -> Verdicts:
        """Refit the joiner's search, and give what it must obey."""
        for reviewed in self._of_plain_jobs:
            proposals = joiner.scored_proposals(reviewed.records)
            lines = [
                _with_proposal(line, scored, self._right.name_place)
                for line, scored in zip(reviewed.lines, proposals, strict=True)
            ]
            self._read(reviewed._replace(lines=lines))
        verdicts = self._collected()

        labels = []
        for place, entry in enumerate(self._entries):
            labels += [(place, row, True) for row in entry.claim.match[:1]]
            labels += [(place, row, False) for row in entry.claim.wrong[:1]]
        places, rows, are_matches = np.array(labels, np.int64).reshape(-1, 3).T
        examples = Examples(self._records.take(places), right.take(rows), are_matches == 1)
        quality = joiner.search.fit(examples, self._settings.threshold)
        report(are_matches.sum(), len(labels) - are_matches.sum(), quality)
        return verdicts

    def _read(self, reviewed: _Reviewed) -> None:
        review, lines, records, finder = reviewed
        reader = ClaimReader(review, self._right)
        claims = [reader.claim(line) for line in lines]

        speaking = [line for line, claim in enumerate(claims) if claim]
        for line in speaking:
            row = finder.rows[line]
            if row is None:
                review.lose(line, f"the row is not in {self._left_source}")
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


def _with_proposal(line: Line, scored: list[tuple[float, str]], name_place: int) -> Line:
    """The line with the match that we gave, if its score tells which of today's best that was."""
    written_score = value_of(line.score or "")
    name = hash_of_name(line.copies[name_place])
    with_that_score = []
    is_still_good = False
    for score, fingerprint in scored:
        proposal = Proposal.read(fingerprint)
        assert proposal is not None
        has_that_score = abs(score - written_score) <= _ROUNDING
        if proposal.name == name and has_that_score:
            return line._replace(proposal=proposal)
        if has_that_score:
            with_that_score.append(proposal)
        is_still_good |= proposal.name == name and score >= _STILL_GOOD

    # A good match may have been ours, and have lost its score to a row that was added since.
    # No rival takes away the score of the very name, though.
    may_have_been_ours = is_still_good and written_score < SAME_FORM
    if with_that_score and not may_have_been_ours:
        return line._replace(proposal=with_that_score[0])
    return line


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
            score=None if scores is None else scores[line].strip(),
            compared=records.cells(line),
            part=None if records.parts is None else records.parts[line],
        )
        for line, proposal in enumerate(review.fingerprints(Proposal.read))
    ]
