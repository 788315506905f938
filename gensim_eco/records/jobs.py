"""The steps of matching and of grouping, in order, for files and frames alike."""

from collections.abc import Sequence

from ..encoder import Encoder
from ..files.tables import Table
from .by_fields import SAMPLE
from .deduping import Deduper
from .group_labels import GroupLabels
from .joining import Joiner, MatchLayout, proposals_of
from .linkage import Constraints
from .match_labels import MatchLabels
from .output import Output
from .records import Progress, Records
from .settings import Settings
from .sides import Side


class MatchJob:
    """Two tables to be matched. Making it finds the mistakes in them and in their labels.

    Programs read the command's output by the places of its columns. So with `keeps_plain_columns`,
    a plain job, which has one column and none of the options for reviewing, gets no fingerprints.
    """

    def __init__(
        self,
        left: Side,
        right: Side,
        reviews: Sequence[Table],
        settings: Settings,
        keeps_plain_columns: bool = False,
    ) -> None:
        self._left = left
        self._settings = settings
        uses_more = left.within or reviews or settings.explain or settings.one_to_one
        is_plain = keeps_plain_columns and len(left.on) == 1 and not uses_more
        self.layout = MatchLayout.of(left, right)._replace(has_fingerprints=not is_plain)
        self._right = right.records()
        if not any(cell.strip() for column in self._right.columns for cell in column):
            raise ValueError(
                f"{right.table.source} has no names to match with. Choose another column."
            )
        self._proposals = [] if is_plain else proposals_of(right)
        self._labels = MatchLabels(reviews, left, right, settings) if reviews else None

    @property
    def can_stream(self) -> bool:
        """Whether the left rows may go to the `joiner` a block at a time."""
        has_parts_to_prepare = len(self._left.on) == 1 and self._left.within
        return not (self._labels or self._settings.one_to_one or has_parts_to_prepare)

    def joiner(self, encoder: Encoder, sample: Records | None = None) -> Joiner:
        """The right table, ready for left rows. A `sample` stands in for the left table's own."""
        if sample is None:
            needs_sample = len(self._left.on) > 1
            sample = self._left.sample(SAMPLE) if needs_sample else self._left.no_records()
        return Joiner(self._right, self._proposals, sample, self.layout, encoder, self._settings)

    def run(self, encoder: Encoder, progress: Progress) -> Output:
        """The matches of the whole left table."""
        joiner = self.joiner(encoder)
        verdicts = self._labels.teach(joiner, self._right) if self._labels else None
        return joiner.join(self._left.records(), verdicts, progress)


class DedupeJob:
    """A table to be grouped. Making it finds the mistakes in its labels."""

    def __init__(self, side: Side, reviews: Sequence[Table], settings: Settings) -> None:
        self._side = side
        self._settings = settings
        self._records = side.records()
        self._labels = GroupLabels(reviews, side, self._records) if reviews else None

    def run(self, encoder: Encoder, progress: Progress, blank_rows: Sequence[int] = ()) -> Output:
        """The groups. `blank_rows` are in none."""
        progress(0)
        deduper = Deduper(self._side, self._records, list(blank_rows), encoder, self._settings)
        constraints = self._labels.teach(deduper) if self._labels else Constraints([], [], [])
        return deduper.dedupe(constraints, progress)
