"""What a reviewed output of grouping says: its labels, and the groups that were changed.

A line's fingerprint tells the group that we gave it, and `group` the one that it has now.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from ..files.tables import Table
from .deduping import Deduper, group_columns
from .fingerprints import ALONE, REPRESENTS
from .linkage import Constraints, connected
from .members import Member, members_by, read_members
from .records import Examples, Records
from .reviews import Review, report
from .row_finder import RowFinder
from .settings import Settings
from .sides import Side

_MOST_EXAMPLES = 5  # pairs of one line that are learnt from, so that a large group counts no more


class _Statement(NamedTuple):
    """That two members are the same or are not, by the line of the first."""

    first: Member
    second: Member
    is_same: bool


class GroupLabels:
    """Some reviews. Reading them finds their mistakes, before there is a search."""

    def __init__(self, tables: Sequence[Table], side: Side, records: Records) -> None:
        self._records = records
        self._strangers = side.no_records()
        self._statements: list[_Statement] = []
        self._loners: list[Member] = []
        for table in tables:
            self._read(Review(table, side, group_columns(side, Settings(explain=True))), side)
        self._refuse_contradictions()

    def teach(self, deduper: Deduper) -> Constraints:
        """Refit the deduper's search, and give what it must obey."""
        counts: dict[Member, int] = defaultdict(int)
        labels = []
        for first, second, is_same in self._statements:
            counts[first] += 1
            if counts[first] <= _MOST_EXAMPLES:
                labels.append((first.record, second.record, is_same))
        firsts, seconds, are_same = np.array(labels, np.int64).reshape(-1, 3).T
        known = self._records.take(np.arange(len(self._records)))
        known.extend(self._strangers)
        examples = Examples(known.take(firsts), known.take(seconds), are_same == 1)
        quality = deduper.search.fit(examples, deduper.settings.threshold)
        report(are_same.sum(), len(labels) - are_same.sum(), quality)
        return self._constraints()

    def _read(self, review: Review, side: Side) -> None:
        rows = RowFinder(side, review).rows
        strangers = [line for line, row in enumerate(rows) if row is None]
        first_free = len(self._records) + len(self._strangers)
        record_of_stranger = {line: first_free + place for place, line in enumerate(strangers)}
        records = [
            record_of_stranger[line] if row is None else row for line, row in enumerate(rows)
        ]
        self._strangers.extend(review.as_side(side).records().take(strangers))

        members = read_members(review, records, self._records)
        statements = [*_statements_of_changes(members), *_statements_of_labels(members)]
        loners = _loners(members)
        self._statements += statements
        self._loners += loners

        concerned = {member for first, second, _ in statements for member in (first, second)}
        for member in sorted(concerned.union(loners), key=lambda member: member.line):
            if member.record >= len(self._records):
                review.lose(member.line, f"the row is not in {side.table.source}")
        review.warn(says_something=bool(statements or loners))

    def _refuse_contradictions(self) -> None:
        together = [statement for statement in self._statements if statement.is_same]
        pairs = [(first.record, second.record) for first, second, _ in together]
        units = connected(pairs, len(self._records) + len(self._strangers))

        def refuse(member: Member, problem: str) -> ValueError:
            unit = units[member.record]
            lines = [first.where for first, _, _ in together if units[first.record] == unit]
            others = "; ".join(list(dict.fromkeys(lines))[:3]) or "being the same row"
            return ValueError(f"{member.where}: {problem} by {others}. Correct one of them.")

        for first, second, is_same in self._statements:
            if not is_same and units[first.record] == units[second.record]:
                raise refuse(first, f"it is kept apart from {second.where}, but the two are joined")
        sizes = np.bincount(units)
        for member in self._loners:
            if sizes[units[member.record]] > 1:
                raise refuse(member, "it has no duplicate, but is given one")

    def _constraints(self) -> Constraints:
        size = len(self._records)
        pairs = [(first.record, second.record, same) for first, second, same in self._statements]
        together = [(first, second) for first, second, is_same in pairs if is_same]
        # Rows are also joined by way of a line that the table lacks. Each stands for its unit.
        units = connected(together, size + len(self._strangers))
        _, first_records = np.unique(units, return_index=True)
        own = first_records[units].tolist()
        joined = sorted({record for pair in together for record in pair if record < size})
        apart = [(own[first], own[second]) for first, second, is_same in pairs if not is_same]
        return Constraints(
            together=[(row, own[row]) for row in joined],
            apart=[pair for pair in apart if max(pair) < size],
            alone=[member.record for member in self._loners if member.record < size],
        )


def _hosts_last(pieces: list[list[Member]]) -> list[list[Member]]:
    """The piece that kept its group is last, or else the largest."""
    return sorted(pieces, key=lambda piece: (not piece[0].has_moved, len(piece)))


def _statements_of_changes(members: list[Member]) -> Iterator[_Statement]:
    """Lines that were given different groups are apart, and those given one are together."""
    for old_group in members_by("old_group", members):
        pieces = _hosts_last(members_by("group", old_group))
        for leavers, stayers in combinations(pieces, 2):
            for first, second in product(leavers, stayers):
                yield _Statement(first, second, is_same=False)

    for group in members_by("group", members):
        *newcomers, hosts = _hosts_last(members_by("old_group", group))
        if not newcomers:
            continue
        # A "no" beside a changed group is about the group that we gave.
        kept = [member for member in hosts if member.verdict is not False] or hosts[:1]
        for member, host in product(chain(*newcomers), kept):
            yield _Statement(member, host, is_same=True)


def _statements_of_labels(members: list[Member]) -> Iterator[_Statement]:
    """A "yes" joins a line to its group, and a "no" takes it out."""
    for group in members_by("group", members):
        stayers = _hosts_last(members_by("old_group", group))[-1]
        kept = [member for member in stayers if member.verdict is not False]
        confirmed = [member for member in kept if member.verdict]
        rejected = [member for member in stayers if member.verdict is False]
        for member in confirmed:
            # A representative's "yes" says nothing of its unreviewed followers.
            anchor = kept[0] if kept[0].role == REPRESENTS else confirmed[0]
            if member is not anchor:
                yield _Statement(member, anchor, is_same=True)
        if len(stayers) == 1 and len(group) > 1:
            continue  # it was alone, and has been given a duplicate
        pairs = product(rejected, kept) if kept else combinations(rejected, 2)
        for first, second in pairs:
            yield _Statement(first, second, is_same=False)


def _loners(members: list[Member]) -> list[Member]:
    """The lines that we left alone, and that are still so and have a "yes"."""
    alone = [group[0] for group in members_by("group", members) if len(group) == 1]
    return [member for member in alone if member.role == ALONE and member.verdict]
