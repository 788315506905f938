"""How the columns of a word vector are shared out among the tables.

A vector has up to three parts, side by side:

    order     a table for each offset, -window to -1 and +1 to +window: what stands just there
    topic     one table for what stands anywhere near the word
    spelling  computed from the word's letters, and not trained
"""

from __future__ import annotations

from dataclasses import dataclass

MAX_WINDOW = 1000
MIN_SPELLED_SIZE = 24  # narrower vectors score worse on dev data with a spelling part than without
_TOPIC_SHARE_BESIDE_SPELLING = 0.28  # of all columns


@dataclass(frozen=True)
class Layout:
    """Offsets -window..-1 and +1..+window, each `width` wide, then topic, then spelling.

    With a spelling part, `shares` are the three parts' shares of a vector's squared length.
    """

    size: int
    window: int
    width: int
    topic_size: int
    spelling_size: int = 0
    shares: tuple[float, ...] = (0.35, 0.43, 0.22)

    def __post_init__(self) -> None:
        if not self._is_consistent():
            raise ValueError(f"The parts of {self} do not fit its size.")
        object.__setattr__(self, "shares", tuple(self.shares))  # JSON gives a list

    def _is_consistent(self) -> bool:
        """Whether the numbers, which may come from a file, describe a vector."""
        numbers = (self.size, self.window, self.width, self.topic_size, self.spelling_size)
        if any(type(number) is not int for number in numbers):
            return False
        if self.window < 1 or self.width < 1:
            return False
        if self.topic_size < 0 or self.spelling_size < 0:
            return False
        if self.positional_size + self.topic_size > self.trained_size:
            return False
        return len(self.shares) == 3 and min(self.shares) > 0

    @classmethod
    def plan(cls, size: int, window: int, topic_size: int | None, spelling: bool = False) -> Layout:
        """Fit 2 * window tables and a topic part into `size`, shrinking the window if it must.

        The topic part gets about a third unless its size is given, and any columns left over.
        With `spelling` and no size given, it shares them with a spelling part, which gets 40%.
        """
        if not 1 <= window <= MAX_WINDOW:
            raise ValueError(f"window is {window}. It must be from 1 to {MAX_WINDOW}; 2 is usual.")
        if topic_size is not None and topic_size < 0:
            raise ValueError(f"topic_size is {topic_size}. Use 0 for no topic part.")
        room = size - (topic_size or 0)
        if room < 2:
            cure = "Raise vector_size or lower topic_size" if topic_size else "Raise vector_size"
            raise ValueError(
                f"vector_size={size} leaves {room} columns for the two sides of a word, which "
                f"need at least 2. {cure}."
            )
        window = min(window, room // 2)
        offset_count = 2 * window

        if topic_size is None and spelling and size >= max(3 * offset_count, MIN_SPELLED_SIZE):
            # The offsets get a third of the columns, and spelling what the topic part leaves.
            width = _rounded(size // (3 * offset_count))
            topic_size = _rounded(round(_TOPIC_SHARE_BESIDE_SPELLING * size))
            spelling_size = size - offset_count * width - topic_size
            return cls(size, window, width, topic_size, spelling_size)

        if topic_size is None:
            two_thirds = 2 * size // 3
            width = _rounded(max(two_thirds // offset_count, 1))
        else:
            width = room // offset_count
        if topic_size == 0:
            return cls(size, window, width, topic_size=0)
        return cls(size, window, width, topic_size=size - offset_count * width)

    @property
    def offsets(self) -> list[int]:
        """The offsets in the order of their columns."""
        return [*range(-self.window, 0), *range(1, self.window + 1)]

    @property
    def positional_size(self) -> int:
        """The columns of all offsets together."""
        return 2 * self.window * self.width

    @property
    def topic(self) -> slice:
        """The columns of the position-free part."""
        return slice(self.positional_size, self.positional_size + self.topic_size)

    @property
    def trained_size(self) -> int:
        """The columns before the spelling part, which is computed and not trained."""
        return self.size - self.spelling_size

    @property
    def part_lengths(self) -> list[float]:
        """How long a word's order, topic and spelling parts are, if it has all three."""
        return [share**0.5 for share in self.shares]

    @property
    def longest_gram(self) -> int:
        """The letters in a subword. Beside a spelling part, a sixth only costs time."""
        return 5 if self.spelling_size else 6

    @property
    def tables(self) -> list[slice]:
        """The columns of each table that trains on its own: the offsets, then the topic part."""
        tables = [self.columns(offset) for offset in self.offsets]
        if self.topic_size:
            tables.append(self.topic)
        return tables

    def columns(self, offset: int) -> slice:
        """The columns of one offset."""
        if not 1 <= abs(offset) <= self.window:
            raise ValueError(
                f"There is no offset {offset}: this model has -{self.window} to -1 and "
                f"1 to {self.window}."
            )
        tables_before = self.window + offset
        if offset > 0:
            tables_before -= 1  # there is no table for the offset 0
        start = tables_before * self.width
        return slice(start, start + self.width)


def _rounded(width: int) -> int:
    """Training pads rows to eight floats, so a multiple of eight costs nothing extra."""
    if width < 16:
        return width  # rounding would change it by too large a share
    return round(width / 8) * 8
