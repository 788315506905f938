"""An output of ours that a person has reviewed: its columns, its labels, and its messages."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from ..files.cells import as_text
from ..files.columns import places_named
from ..files.rows import row_error
from ..files.tables import Table
from . import fingerprints
from .kinds import exact_form
from .output import Computed, Copied, OutputColumn, written_names
from .records import Quality
from .sides import Side

logger = logging.getLogger(__name__)

_YES = "yes y true t 1 correct right ok ✓ ✔ ja oui si"
_NO = "no n false f 0 incorrect wrong ✗ ✘ nein non"
_VERDICT_OF = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_KEEP = "Keep the columns that the output had"

Fingerprint = TypeVar("Fingerprint")


class Review:
    """A reviewed table, made from `side` with some of these `columns` added.

    `verdicts` has True, False or None for each line.
    """

    def __init__(self, table: Table, side: Side, columns: list[OutputColumn]) -> None:
        self.table = table
        self._names = [as_text(name) for name in table.names]
        self._numbers = [number for number, _ in table.numbered_cells(0)]
        self._lost_lines: dict[str, list[int]] = defaultdict(list)
        columns = [*columns, Computed("correct", str)]
        self._written = list(zip(columns, written_names(columns, side.names), strict=True))
        self._verdict_name = self._written_name("correct")

        cells = self.added_if_there("correct")
        if cells is None:
            self._check_it_needs_no_labels(side)
            cells = [""] * len(self)
        self.verdicts = [self._verdict(line, cell) for line, cell in enumerate(cells)]

    def __len__(self) -> int:
        return len(self._numbers)

    def has(self, name: str) -> bool:
        """Whether there is one column of this name."""
        return len(places_named(self._names, name)) == 1

    def column(self, name: str, cure: str = _KEEP) -> list[str]:
        """The cells of a column that must be there."""
        places = places_named(self._names, name)
        if not places:
            raise ValueError(f"{self.table.source} has no column {name!r}. {cure}.")
        return list(self.table.texts(places[0]))

    def added(self, name: str, cure: str = _KEEP) -> list[str]:
        """The cells of a column that the job added, whose name may have got a number."""
        return self.column(self._written_name(name), cure)

    def added_if_there(self, name: str, copied_from: int | None = None) -> list[str] | None:
        """The same, or None if it was removed. `copied_from` tells apart two of one name."""
        written = self._written_name(name, copied_from)
        return self.column(written) if places_named(self._names, written) else None

    def fingerprints(self, read: Callable[[str], Fingerprint | None]) -> list[Fingerprint | None]:
        """What each line's fingerprint says, or None if it has none."""
        cells = self.added_if_there(fingerprints.COLUMN.name) or [""] * len(self)
        found = [read(cell.strip().lower()) for cell in cells]
        for line, cell in enumerate(cells):
            if cell.strip() and found[line] is None:
                problem = f"{cell!r:.40} is no fingerprint of this job. Leave that column as it was"
                raise self.error(line, problem)
        return found

    def lose(self, line: int, reason: str) -> None:
        """Note that what a line may say can't be obeyed."""
        self._lost_lines[reason].append(line)

    def warn(self, says_something: bool) -> None:
        """Warn of the lines that were lost, and of a review that has no labels and no changes."""
        for reason, lines in self._lost_lines.items():
            more = f", and {len(lines) - 1:,} more" if len(lines) > 1 else ""
            logger.warning("%s%s: not applied, since %s.", self.where(lines[0]), more, reason)
        if not says_something and not self.has(self._verdict_name):
            message = "%s has no column %r and no changes, so it corrects nothing."
            logger.warning(message, self.table.source, self._verdict_name)

    def place_of(self, name: str) -> int:
        """The place of a column that must be there."""
        self.column(name)
        return places_named(self._names, name)[0]

    def where(self, line: int) -> str:
        """A line as messages call it."""
        return f"{self.table.source}, {self.table.unit} {self._numbers[line]}"

    def error(self, line: int, problem: str) -> ValueError:
        """The error to raise for a line."""
        return row_error(self.table.source, self.table.unit, self._numbers[line], problem)

    def as_side(self, side: Side) -> Side:
        """This table, with the columns that are compared in the one that it was made from."""
        on = [self.place_of(side.names[place]) for place in side.on]
        within = [self.place_of(side.names[place]) for place in side.within]
        return Side(self.table, on, within)

    def _written_name(self, name: str, copied_from: int | None = None) -> str:
        return next(
            written
            for column, written in self._written
            if column.name == name and (copied_from is None or column == Copied(name, copied_from))
        )

    def _check_it_needs_no_labels(self, side: Side) -> None:
        """Refuse a review that can show no change, or has its labels under another name."""
        missing = f"{self.table.source} has no column {self._verdict_name!r}"
        shows_changes = self.added_if_there(fingerprints.COLUMN.name) is not None
        is_of_a_plain_job = len(side.on) == 1 and self.has("match") and self.has("score")
        if not (shows_changes or is_of_a_plain_job):
            raise ValueError(f"{missing}. Add it, with yes or no in the rows that are reviewed.")
        ours = [*side.names, *(written for _, written in self._written)]
        for place, name in enumerate(self._names):
            if places_named(ours, name) or name.startswith(("score_", "match_")):
                continue
            words = {_word(cell) for cell in self.table.texts(place)} - {""}
            if words and words <= _VERDICT_OF.keys():
                raise ValueError(f"{missing}, but {name!r} holds labels. Rename it or remove it.")

    def _verdict(self, line: int, cell: str) -> bool | None:
        word = _word(cell)
        if not cell.strip():
            return None
        if word not in _VERDICT_OF:
            problem = f"{cell!r:.40} is no label. Write yes or no, or leave the cell empty"
            raise self.error(line, problem)
        return _VERDICT_OF[word]


def report(yes: int, no: int, quality: Quality) -> None:
    """Log what the labels were, and how well they are learnt."""
    if quality.precision is None or quality.recall is None:
        figures = "They are too few to measure precision and recall."
    else:
        figures = f"Cross-validated precision {quality.precision:.1%}, recall {quality.recall:.1%}."
    logger.info("Labelled pairs: %d right, %d wrong. %s", yes, no, figures)


def _word(cell: str) -> str:
    return exact_form(cell).strip(".!\ufe0f ")
