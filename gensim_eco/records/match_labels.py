"""What a reviewed output of matching says: its labels, and the matches that were changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..files.cells import value_of
from ..files.tables import Table
from .joining import Joiner, MatchLayout
from .ledger import Claim, Ledger, Verdicts
from .output import Copied, OutputColumn, written_names
from .records import Examples, Records
from .reviews import Review, RowFinder, report, warn_of_strangers
from .right_rows import RightRows
from .settings import Settings
from .sides import Side

_PROPOSALS = 8  # of ours for a row, at least, among which a line's old match is looked for


@dataclass
class _Line:
    """One line of a review.

    Attributes:
        where: the line as messages call it.
        row, namesakes: as `RowFinder` has them.
        verdict: its label.
        score: the cell of that column: NaN if it is empty, and None if there is no such column.
        named: the right rows that its `match` names. Several are equal rows.
        other: those that its other cells name, if they are not the same.
    """

    where: str
    row: int | None
    namesakes: list[int]
    verdict: bool | None
    score: float | None
    named: list[int]
    other: list[int]


class MatchLabels:
    """Some reviews. Reading them finds their mistakes, before there is a search."""

    def __init__(
        self, tables: Sequence[Table], left: Side, right: Side, settings: Settings
    ) -> None:
        self._settings = settings
        self._lines: list[_Line] = []
        self._records = left.no_records()
        columns = MatchLayout.of(left, right).columns(replace(settings, topn=2, one_to_one=False))
        for table in tables:
            self._read(table, left, right, columns)
        # Whether the other lines were changed shows only beside our own answers.
        self._verdicts([Claim() if line.other else _plain_claim(line) for line in self._lines])

    def teach(self, joiner: Joiner, right: Records) -> Verdicts:
        """Refit the joiner's search, and give what it must obey."""
        wanted = max(self._settings.topn, _PROPOSALS)
        found = joiner.find(self._records, wanted, threshold=0)
        proposals: list[dict[int, float]] = [{} for _ in self._lines]
        for place, row, score in zip(*(part.tolist() for part in found), strict=True):
            proposals[place][row] = score
        claims = list(map(self._claim, self._lines, proposals))
        verdicts = self._verdicts(claims)

        labels = []
        for place, claim in enumerate(claims):
            if claim.is_sure:
                labels += [(place, row, True) for row in claim.match[:1]]
                labels += [(place, row, False) for row in claim.wrong[:1]]
        places, rows, are_matches = np.array(labels, np.int64).reshape(-1, 3).T
        examples = Examples(self._records.take(places), right.take(rows), are_matches == 1)
        quality = joiner.search.fit(examples, self._settings.threshold)
        report(are_matches.sum(), len(labels) - are_matches.sum(), quality)
        return verdicts

    def _read(self, table: Table, left: Side, right: Side, columns: list[OutputColumn]) -> None:
        *names, verdict_name = written_names([*columns, Copied("correct", 0)], left.names)
        match_name, score_name, rank_name = names[:3]
        review = Review(table, verdict_name)
        copies = {right.on[0]: review.column(match_name)}
        for column, name in zip(columns, names, strict=True):
            if isinstance(column, Copied) and name.startswith("match") and review.has(name):
                copies[column.place] = review.column(name)
        scores = _numbers_in(review, score_name)
        continues = [(rank or 0) > 1 for rank in _numbers_in(review, rank_name)]
        finder = RowFinder(left, review, continues)
        right_rows = RightRows(right, list(copies))

        lines = []
        for line, cells in enumerate(zip(*copies.values(), strict=True)):
            verdict = review.verdicts[line]
            named, other = right_rows.named_by(cells)
            if cells[0].strip() and not named and verdict is not False:
                problem = f"the match {cells[0]!r:.60} is not in {right.table.source}"
                raise review.error(line, f"{problem}. Copy it from there, or empty the cell")
            if cells[0].strip() and not named:
                verdict, other = None, []  # what was rejected is gone
            row = finder.rows[line]
            namesakes = finder.namesakes[line]
            lines.append(
                _Line(review.where(line), row, namesakes, verdict, scores[line], named, other)
            )
        self._lines += lines
        records = review.as_side(left).records()
        self._records.extend(records)
        _keep_to_parts(lines, records, right)
        strangers = [
            place
            for place, line in enumerate(lines)
            if line.row is None and line.verdict is not None
        ]
        warn_of_strangers(review, strangers, left)

    def _claim(self, line: _Line, proposals: dict[int, float]) -> Claim:
        """What a line says, given the scores that we find for its row without labels."""
        scored_so = [row for row, score in proposals.items() if score == line.score]
        if line.named and line.other:
            # One of the two was typed, and the other is what we had said.
            ours = next(
                (row for row in [*scored_so, *proposals] if row in line.named + line.other), -1
            )
            if ours in line.named:
                return Claim(match=line.other, wrong=line.named)
            return Claim(match=line.named, wrong=line.other)
        is_unscored = line.score is not None and np.isnan(line.score)
        if len(line.other) == 1 and is_unscored and not self._is_proposed(line.other, proposals):
            return Claim(match=line.other)  # only its id was typed
        if not line.named or set(line.named) & set(scored_so):
            return _plain_claim(line, scored_so)

        # A score that is another row's, or none, was left behind when the match was typed.
        if scored_so:
            return Claim(match=line.named, wrong=scored_so[:1])
        is_proposed = self._is_proposed(line.named, proposals)
        if is_unscored and not (line.verdict is False and is_proposed):
            return Claim(match=line.named)
        if line.verdict is None and not is_proposed:
            return Claim(match=line.named, is_sure=False)
        return _plain_claim(line)

    def _is_proposed(self, rows: list[int], proposals: dict[int, float]) -> bool:
        best = list(proposals.items())[: self._settings.topn]
        return any(row in rows and score >= self._settings.threshold for row, score in best)

    def _verdicts(self, claims: list[Claim]) -> Verdicts:
        ledger = Ledger(self._settings)
        claimed = [(line, claim) for line, claim in zip(self._lines, claims, strict=True) if claim]
        for line, claim in claimed:
            if claim.is_sure and line.row is not None:
                ledger.enter(line.row, claim, line.where)

        # A row without a label of its own follows its namesakes, if those agree.
        claims_of_namesakes = defaultdict(list)
        for line, claim in claimed:
            if line.row is not None and claim.is_sure and len(line.namesakes) > 1:
                claims_of_namesakes[line.namesakes[0]].append((line, claim))
        for namesakes_claims in claims_of_namesakes.values():
            ledger.share(namesakes_claims[0][0].namesakes, [claim for _, claim in namesakes_claims])

        for line, claim in claimed:
            if not claim.is_sure and line.row is not None:
                ledger.enter_if_free(line.row, claim)
        return ledger.verdicts()


def _plain_claim(line: _Line, scored_so: Sequence[int] = ()) -> Claim:
    """What a line says if no match was typed into it."""
    if line.named:
        if line.verdict is None:
            return Claim()
        return Claim(match=line.named) if line.verdict else Claim(wrong=line.named)
    was_emptied = bool(line.other) or (line.score is not None and not np.isnan(line.score))
    if was_emptied:
        return Claim(wrong=line.other or list(scored_so[:1]), has_none=True)
    return Claim(has_none=bool(line.verdict))


def _keep_to_parts(lines: list[_Line], records: Records, right: Side) -> None:
    """Of namesakes in several parts, a line means the one in its own."""
    if records.parts is None:
        return
    parts = right.records().parts or []
    for line, part in zip(lines, records.parts, strict=True):
        line.named = [row for row in line.named if parts[row] == part] or line.named


def _numbers_in(review: Review, name: str) -> list[float | None]:
    """A column's numbers, with NaN for other cells, or all None if there is no such column."""
    if not review.has(name):
        return [None] * len(review)
    return [round(value_of(cell.strip()), 4) for cell in review.column(name)]
