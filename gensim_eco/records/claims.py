"""What one line of a reviewed output of matching says about its row."""

from typing import NamedTuple

from .fingerprints import Proposal, hash_of_name, hash_of_row
from .ledger import Claim
from .reviews import Review
from .right_rows import Copies, RightRows


class Line(NamedTuple):
    """One line of a review.

    Attributes:
        place: among the review's lines.
        verdict: its label.
        proposal: what its fingerprint says, or None if it has none.
        copies: its `match` and its other cells from the right table.
        score: its `score`, or None if there is no such column.
        compared, part: its cells in the `on` columns, and what it has in those of `within`.
    """

    place: int
    verdict: bool | None
    proposal: Proposal | None
    copies: Copies
    score: str | None
    compared: list[str]
    part: str | None


class ClaimReader:
    """Reads the lines of one review. What it can't obey it refuses, or notes in the review."""

    def __init__(self, review: Review, right: RightRows) -> None:
        self._review = review
        self._right = right

    def claim(self, line: Line) -> Claim:
        """A change comes first, and a label beside one is about the match that we gave."""
        if line.proposal is None:
            return self._without_fingerprint(line)
        proposed = self._right.with_hash(line.proposal.row)
        changes = self._changes(line, line.proposal, proposed)

        if typed := self._typed_match(line, _filled(changes)):
            return Claim(match=typed, wrong=[row for row in proposed if row not in typed])
        if self._right.name_place in changes or (changes and not _filled(line.copies)):
            return Claim(wrong=proposed, has_none=True)
        if changes:
            self._review.lose(line.place, f"the changed cells name no row of {self._right.source}")

        if line.verdict is None:
            return Claim()
        if not line.proposal.row:
            return self._of_no_match(line)
        return self._of_label(line, proposed or self._right.described_by(line.copies))

    def _changes(self, line: Line, proposal: Proposal, proposed: list[int]) -> Copies:
        """The cells that were typed or emptied."""
        if not proposal.row:
            return _filled(line.copies)
        name_place = self._right.name_place
        has_same_name = hash_of_name(line.copies[name_place]) == proposal.name
        if not proposed:
            return self._changes_beside_a_changed_table(line, proposal, has_same_name)
        changes = self._right.changes(line.copies, proposed[0])
        if has_same_name:
            changes.pop(name_place, None)
        return changes

    def _changes_beside_a_changed_table(
        self, line: Line, proposal: Proposal, has_same_name: bool
    ) -> Copies:
        """The row that we gave is gone or has changed, so only the hashes can tell."""
        right = self._right
        if hash_of_row(cell for _, cell in sorted(line.copies.items())) == proposal.row:
            return {}
        name = {right.name_place: line.copies[right.name_place]}
        own_id = {place: cell for place, cell in line.copies.items() if place == right.id_place}
        rows_of_id = [row for pair in own_id.items() for row in right.with_cell(*pair)]
        has_id_of_the_name = bool(right.agreeing(rows_of_id, name))
        if not has_same_name:
            return name | own_id if has_id_of_the_name else name
        if rows_of_id and not has_id_of_the_name:
            self._review.lose(line.place, f"the id has another name in {right.source}")
        return {}

    def _typed_match(self, line: Line, typed: Copies) -> list[int]:
        """The rows that typed cells name. Several are equal, and none means that nothing does."""
        right = self._right
        naming = [at for at in typed if at == right.name_place or right.tells_rows_apart(at)]
        if right.name_place in naming:
            rows = right.with_cell(right.name_place, typed[right.name_place])
        elif naming:
            rows = right.with_cell(naming[0], typed[naming[0]])
        elif typed:
            # Another cell may pick one of the match's namesakes.
            rows = right.with_cell(right.name_place, line.copies[right.name_place])
        else:
            return []

        essential = {at: typed[at] for at in (right.name_place, right.id_place) if at in typed}
        if essential:
            rows = right.agreeing(rows, typed) or right.agreeing(rows, essential)
        else:
            rows = right.agreeing(rows, typed)
        if essential and not rows:
            raise self._not_in_the_table(line, essential)
        return self._only_one(line, rows)

    def _only_one(self, line: Line, namesakes: list[int]) -> list[int]:
        """Those that the line means. It is refused if that can't be told."""
        rows = self._right.nearest(namesakes, line.compared, line.part)
        if self._right.differ_in(rows, list(line.copies)):
            problem = f"its match may be any of {len(rows)} rows of {self._right.source}"
            cure = "Copy a cell that tells them apart, such as an id, into its `match_` column"
            raise self._review.error(line.place, f"{problem}. {cure}")
        return rows

    def _without_fingerprint(self, line: Line) -> Claim:
        """A line whose old match is unknown. Its label is about the match that it shows."""
        filled = _filled(line.copies)
        # We write a score with every match, and with nothing else.
        was_emptied = line.score and not filled
        if was_emptied:
            return Claim(has_none=True)
        if not filled:
            return Claim() if line.verdict is None else self._of_no_match(line)
        if line.verdict is False:
            return self._of_label(line, self._right.described_by(filled))
        if line.verdict is None and line.score != "":
            self._review.lose(line.place, "without a fingerprint a changed match needs a yes")
            return Claim()
        rows = self._right.described_by(filled)
        if not rows:
            raise self._not_in_the_table(line, filled)
        return Claim(match=self._only_one(line, rows))

    def _of_label(self, line: Line, rows: list[int]) -> Claim:
        if not rows:
            self._review.lose(line.place, f"the labelled match is not in {self._right.source}")
            return Claim()
        return Claim(match=rows) if line.verdict else Claim(wrong=rows)

    def _of_no_match(self, line: Line) -> Claim:
        if not line.verdict:
            self._review.lose(line.place, "a no beside no match doesn't say which row is right")
        return Claim(has_none=bool(line.verdict))

    def _not_in_the_table(self, line: Line, cells: Copies) -> ValueError:
        shown = " with ".join(f"{cell!r:.60}" for cell in cells.values())
        problem = f"the match {shown} is not in {self._right.source}"
        return self._review.error(line.place, f"{problem}. Copy it from there, or empty the cell")


def _filled(copies: Copies) -> Copies:
    return {place: cell for place, cell in copies.items() if cell.strip()}
