"""What a reviewed output of grouping says: its labels, and the groups that were changed.

A line's `representative_row` tells the group that we gave it, and `group` the one that it has now.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from ..files.cells import value_of
from ..files.tables import Table
from .deduping import Deduper, group_columns
from .linkage import Constraints, connected
from .output import Computed, written_names
from .records import Examples, Records
from .reviews import Review, RowFinder, loose, report, warn_of_strangers
from .settings import Settings
from .sides import Side

_MOST_EXAMPLES = 5  # pairs of one line that are learnt from, so that a large group counts no more


@dataclass(eq=False)
class _Member:
    """A line of a review, or a representative whose line was deleted.

    `record` is its row, or a number past the table's rows if the table lacks it.
    """

    where: str
    record: int
    verdict: bool | None
    group: str
    old_group: str
    is_representative: bool = False


class _Statement(NamedTuple):
    """That two members are the same or are not, by the line of the first."""

    first: _Member
    second: _Member
    is_same: bool


class GroupLabels:
    """Some reviews. Reading them finds their mistakes, before there is a search."""

    def __init__(self, tables: Sequence[Table], side: Side, records: Records) -> None:
        self._records = records
        self._strangers = side.no_records()
        self._statements: list[_Statement] = []
        self._loners: list[_Member] = []
        for table in tables:
            members = self._read(table, side)
            self._statements += _statements_of_changes(members)
            self._statements += _statements_of_labels(members)
        self._refuse_contradictions()

    def teach(self, deduper: Deduper) -> Constraints:
        """Refit the deduper's search, and give what it must obey."""
        counts: dict[_Member, int] = defaultdict(int)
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

    def _read(self, table: Table, side: Side) -> list[_Member]:
        columns = [*group_columns(side, Settings()), Computed("correct", str)]
        written = written_names(columns, side.names)
        names = {column.name: name for column, name in zip(columns, written, strict=True)}
        review = Review(table, names["correct"])
        groups = review.column(names["group"])
        cure = "It tells which groups were changed, so review an output that has it"
        old_groups = review.column(names["representative_row"], cure)
        rows = RowFinder(side, review).rows

        strangers = [line for line, row in enumerate(rows) if row is None]
        first_free = len(self._records) + len(self._strangers)
        records = dict(zip(strangers, range(first_free, first_free + len(strangers)), strict=True))
        records |= {line: row for line, row in enumerate(rows) if row is not None}
        self._strangers.extend(review.as_side(side).records().take(strangers))
        labelled = [line for line in strangers if review.verdicts[line] is not None]
        warn_of_strangers(review, labelled, side)

        members = []
        for line, verdict in enumerate(review.verdicts):
            where = review.where(line)
            # A line whose group was emptied is in none. A blank row never had one.
            group = loose(groups[line]) or f"of {where}"
            old_group = loose(old_groups[line]) or f"of {where}"
            members.append(_Member(where, records[line], verdict, group, old_group))

        has_names = review.has(names["representative"])
        representatives = review.column(names["representative"]) if has_names else []
        members += self._with_representatives(members, representatives)
        sizes = review.column(names["group_size"]) if review.has(names["group_size"]) else []
        self._loners += _loners(members, sizes)
        return members

    def _with_representatives(self, members: list[_Member], names: list[str]) -> list[_Member]:
        """Mark the representatives, and give those whose lines are gone."""
        member_of_row = {member.record: member for member in members}
        unchanged_groups = _unchanged_groups(members)
        absent = []
        for member, name in zip(members, names, strict=False):
            number = value_of(member.old_group)
            if math.isnan(number) or not 0 <= number < len(self._records):
                continue
            row = int(number)
            # The table may have been sorted since.
            if loose(self._records.columns[0][row]) != loose(name):
                continue
            if row not in member_of_row:
                group = unchanged_groups.get(member.old_group, f"of row {row}")
                member_of_row[row] = _Member(member.where, row, None, group, member.old_group)
                absent.append(member_of_row[row])
            if member_of_row[row].old_group == member.old_group:
                member_of_row[row].is_representative = True
        return absent

    def _refuse_contradictions(self) -> None:
        together = [statement for statement in self._statements if statement.is_same]
        pairs = [(first.record, second.record) for first, second, _ in together]
        units = connected(pairs, len(self._records) + len(self._strangers))

        def refuse(member: _Member, problem: str) -> ValueError:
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


def _by(attribute: str, members: list[_Member]) -> list[list[_Member]]:
    """The members that share each value of an attribute, a representative first."""
    found = defaultdict(list)
    for member in sorted(members, key=lambda member: not member.is_representative):
        found[getattr(member, attribute)].append(member)
    return list(found.values())


def _unchanged_groups(members: list[_Member]) -> dict[str, str]:
    """The number that each old group had: that of its lines which share it with most of theirs."""
    pairs = Counter((member.old_group, member.group) for member in members)
    group_of_old: dict[str, str] = {}
    taken = set()
    for (old_group, group), _ in pairs.most_common():
        if old_group not in group_of_old and group not in taken:
            group_of_old[old_group] = group
            taken.add(group)
    return group_of_old


def _statements_of_changes(members: list[_Member]) -> Iterator[_Statement]:
    """Lines that were given different groups are apart, and those given one are together."""
    for old_group in _by("old_group", members):
        pieces = sorted(_by("group", old_group), key=len)
        for smaller, larger in combinations(pieces, 2):
            for first, second in product(smaller, larger):
                yield _Statement(first, second, is_same=False)

    for group in _by("group", members):
        *newcomers, hosts = sorted(_by("old_group", group), key=len)
        if not newcomers:
            continue
        # A "no" beside a changed group is about the group that we gave.
        kept = [member for member in hosts if member.verdict is not False] or hosts[:1]
        for member, host in product(chain(*newcomers), kept):
            yield _Statement(member, host, is_same=True)


def _statements_of_labels(members: list[_Member]) -> Iterator[_Statement]:
    """A "yes" joins a line to its group, and a "no" takes it out."""
    for group in _by("group", members):
        stayers = max(reversed(_by("old_group", group)), key=len)
        kept = [member for member in stayers if member.verdict is not False]
        confirmed = [member for member in kept if member.verdict]
        rejected = [member for member in stayers if member.verdict is False]
        for member in confirmed:
            # A representative's "yes" says nothing of its unreviewed followers.
            anchor = kept[0] if kept[0].is_representative else confirmed[0]
            if member is not anchor:
                yield _Statement(member, anchor, is_same=True)
        if len(stayers) == 1 and len(group) > 1:
            continue  # it was alone, and has been given a duplicate
        pairs = product(rejected, kept) if kept else combinations(rejected, 2)
        for first, second in pairs:
            yield _Statement(first, second, is_same=False)


def _loners(members: list[_Member], sizes: list[str]) -> list[_Member]:
    """The lines that we left alone, and that are still so and have a "yes"."""
    alone = {group[0] for group in _by("group", members) if len(group) == 1}
    sized = zip(members, sizes, strict=False)
    return [
        member
        for member, size in sized
        if loose(size) == "1" and member.verdict and member in alone
    ]
