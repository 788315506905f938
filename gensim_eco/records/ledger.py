"""What labels say of left rows, collected so that a contradiction names both of its lines."""

from collections import defaultdict
from dataclasses import dataclass, field

from .records import Pair
from .settings import Settings


@dataclass
class Verdicts:
    """Left rows with their matches, with rows that are not, and those that have none."""

    confirmed: set[Pair] = field(default_factory=set)
    rejected: set[Pair] = field(default_factory=set)
    unmatched: set[int] = field(default_factory=set)


@dataclass
class Claim:
    """What a line says of its row. Several rows in `match` are equal, and any of them will do."""

    match: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)
    has_none: bool = False

    def __bool__(self) -> bool:
        return bool(self.match or self.wrong or self.has_none)


class Ledger:
    """Collects claims, and refuses those that contradict earlier ones. Each maps to its line."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._matches: dict[int, dict[int, str]] = defaultdict(dict)
        self._wrong: dict[int, dict[int, str]] = defaultdict(dict)
        self._has_none: dict[int, str] = {}
        self._taken: dict[int, str] = {}

    def enter(self, row: int, claim: Claim, where: str) -> None:
        """Add what a line says of a row."""
        for right in claim.wrong:
            _refuse(where, self._matches[row].get(right), "it rejects a match that is accepted")
            self._wrong[row][right] = where
        # Among several matches of a row, an emptied one speaks for itself alone.
        if claim.has_none and not (claim.wrong and self._settings.topn > 1):
            earlier = next(iter(self._matches[row].values()), None)
            _refuse(where, earlier, "it gives no match to a row that has one")
            self._has_none[row] = where
        if not claim.match or self._matches[row].keys() & set(claim.match):
            return

        free = [right for right in claim.match if right not in self._taken]
        right = (free or claim.match)[0]
        _refuse(where, self._wrong[row].get(right), "it accepts a match that is rejected")
        _refuse(where, self._has_none.get(row), "it gives a match to a row that has none")
        _refuse(where, self._taken.get(right), "with `one_to_one`, its match is another row's")
        if len(self._matches[row]) >= self._settings.topn:
            problem = "its row would have more matches than `topn`, with the one"
            _refuse(where, next(iter(self._matches[row].values())), problem)
        self._matches[row][right] = where
        if self._settings.one_to_one:
            self._taken[right] = where

    def share(self, rows: list[int], claims: list[Claim]) -> None:
        """Give the rows that have no claim those on which the claims of the others agree."""
        matches = {tuple(claim.match) for claim in claims if claim.match}
        wrong = {right for claim in claims for right in claim.wrong}
        accepted = {right for match in matches for right in match}
        has_none = any(claim.has_none for claim in claims)
        shared = Claim(wrong=sorted(wrong - accepted))
        # With `one_to_one`, a row's match, or its having none, says nothing of its namesakes.
        if not self._settings.one_to_one:
            shared.has_none = has_none and not matches
            if len(matches) == 1 and not has_none and not wrong & accepted:
                shared.match = list(*matches)
        for row in rows:
            if not (self._matches[row] or self._wrong[row] or row in self._has_none):
                self.enter(row, shared, "")

    def verdicts(self) -> Verdicts:
        """All that was entered."""
        return Verdicts(
            confirmed={(row, right) for row, rights in self._matches.items() for right in rights},
            rejected={(row, right) for row, rights in self._wrong.items() for right in rights},
            unmatched=set(self._has_none),
        )


def _refuse(where: str, earlier: str | None, problem: str) -> None:
    if earlier is not None:
        raise ValueError(f"{where}: {problem} in {earlier}. Correct one of the two.")
