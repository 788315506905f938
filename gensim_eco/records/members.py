"""The lines of a reviewed output of grouping, each with the group that it had and has now."""

from collections import defaultdict
from dataclasses import dataclass

from ..files.cells import value_of
from . import fingerprints
from .fingerprints import ALONE, FOLLOWS, REPRESENTS, Membership, hash_of_row
from .records import Records
from .reviews import Review
from .spreadsheets import loose


@dataclass(eq=False)
class Member:
    """A line of a review, or a representative whose line was deleted.

    Attributes:
        line: its place in the review, or that of a follower's line.
        where: that line as messages call it.
        record: its row, or a number past the table's rows if the table lacks it.
        verdict: its label.
        group, old_group: the group that it has now, and the one that we gave it.
        role: the one that it had there.
    """

    line: int
    where: str
    record: int
    verdict: bool | None
    group: str
    old_group: str
    role: str

    @property
    def has_moved(self) -> bool:
        """Whether its group was changed."""
        return self.group != self.old_group


def members_by(attribute: str, members: list[Member]) -> list[list[Member]]:
    """The members that share each value of an attribute, a representative first."""
    found = defaultdict(list)
    for member in sorted(members, key=lambda member: member.role == FOLLOWS):
        found[getattr(member, attribute)].append(member)
    return list(found.values())


def read_members(review: Review, records_of_lines: list[int], table: Records) -> list[Member]:
    """A review's members. A correction that needs a line which was deleted is refused."""
    groups = review.added("group")
    cure = "It tells which groups were changed, so review an output that has it"
    review.added(fingerprints.COLUMN.name, cure)
    memberships = review.fingerprints(Membership.read)

    members = []
    for line, membership in enumerate(memberships):
        where = review.where(line)
        # A line whose group was emptied is in none. A blank row never had one.
        group = loose(groups[line]) or f"of {where}"
        old_group = f"of {where}" if membership is None else str(membership.group)
        role = ALONE if membership is None else membership.role
        verdict = review.verdicts[line]
        members.append(Member(line, where, records_of_lines[line], verdict, group, old_group, role))

    _refuse_changed_representatives(review, members)
    members += _absent_representatives(review, members, memberships, table)
    group_count = max((own.group_count for own in memberships if own is not None), default=0)
    _check_moves(review, members, group_count)
    _check_labels(review, members)
    return members


def _refuse_changed_representatives(review: Review, members: list[Member]) -> None:
    first_of_row: dict[str, Member] = {}
    for member, row in zip(
        members, review.added_if_there("representative_row") or [], strict=False
    ):
        first = first_of_row.setdefault(loose(row), member)
        is_explained = first.old_group == member.old_group or first.has_moved or member.has_moved
        if row.strip() and not is_explained:
            problem = f"it has the representative of {first.where}, but another group"
            raise review.error(member.line, f"{problem}. To move a row, change its `group`")


def _absent_representatives(
    review: Review, members: list[Member], memberships: list[Membership | None], table: Records
) -> list[Member]:
    """The representatives that the table has, and the review has not."""
    present = {member.old_group for member in members if member.role != FOLLOWS}
    orphans = {
        member.old_group: (member, membership.representative)
        for member, membership in zip(members, memberships, strict=True)
        if membership is not None and member.old_group not in present
    }
    if not orphans:
        return []

    listed = {member.record for member in members}
    rows_of_hash = defaultdict(list)
    for row in range(len(table)):
        if row not in listed:
            rows_of_hash[hash_of_row(table.cells(row))].append(row)
    places = review.added_if_there("representative_row") or [""] * len(review)

    absent = []
    for group, (follower, row_hash) in orphans.items():
        if rows := rows_of_hash.get(row_hash):
            # Its old place tells it from its copies, unless the table has changed.
            place = value_of(places[follower.line].strip())
            row = int(place) if place in rows else rows[0]
            absent.append(
                Member(follower.line, follower.where, row, None, group, group, REPRESENTS)
            )
    return absent


def _check_moves(review: Review, members: list[Member], group_count: int) -> None:
    """Refuse a move to a group of which the review has no row."""
    known = {member.old_group for member in members}
    for member in members:
        is_ours = member.group.isdecimal() and int(member.group) < group_count
        if is_ours and member.group not in known:
            problem = f"it is moved to group {member.group}, of which no line is left"
            cure = "Keep one of that group's lines, or empty the cell to leave the row alone"
            raise review.error(member.line, f"{problem}. {cure}")


def _check_labels(review: Review, members: list[Member]) -> None:
    """Find the corrections that are about rows which the review doesn't show."""
    in_company = {
        member for group in members_by("group", members) if len(group) > 1 for member in group
    }
    for first, *others in members_by("old_group", members):
        leaves = first.verdict is False or first.has_moved
        if others or not (leaves or first.verdict):
            continue
        if first.role == REPRESENTS and leaves:
            problem = "it leaves a group of which no other line is left"
            raise review.error(first.line, f"{problem}. Keep the lines of that group too")
        if first.role == FOLLOWS:
            review.lose(first.line, "its representative is no longer in the table")
        if first.role == ALONE and first.verdict is False and first not in in_company:
            review.lose(first.line, "a no beside a row that is alone doesn't name its duplicate")
