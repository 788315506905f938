"""How the columns of a word vector are shared out among the tables."""

from __future__ import annotations

from dataclasses import dataclass

MAX_WINDOW = 1000
MIN_SPELLED_SIZE = 24  # narrower vectors score worse on dev data with a spelling part than without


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
        numbers = (self.size, self.window, self.width, self.topic_size, self.spelling_size)
        if not (
            all(type(number) is int for number in numbers)
            and min(self.window, self.width, self.topic_size + 1, self.spelling_size + 1) >= 1
            and self.positional_size + self.topic_size <= self.trained_size
            and len(self.shares) == 3
            and min(self.shares) > 0
        ):
            raise ValueError(f"The parts of {self} do not fit its size.")
        object.__setattr__(self, "shares", tuple(self.shares))  # JSON gives a list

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
            raise ValueError(
                f"vector_size={size} leaves {room} columns for the two sides of a word, which "
                "need at least 2. Raise vector_size" + (" or lower topic_size." * bool(topic_size))
            )
        window = min(window, room // 2)
        if topic_size is None and spelling and size >= max(6 * window, MIN_SPELLED_SIZE):
            width, topic_size = _rounded(size // (6 * window)), _rounded(round(0.28 * size))
            return cls(size, window, width, topic_size, size - 2 * window * width - topic_size)
        if topic_size is None:
            width = _rounded(max(size // (3 * window), 1))
        else:
            width = room // (2 * window)
        return cls(size, window, width, 0 if topic_size == 0 else size - 2 * window * width)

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
        return [*map(self.columns, self.offsets), *[self.topic] * bool(self.topic_size)]

    def columns(self, offset: int) -> slice:
        """The columns of one offset."""
        if not 1 <= abs(offset) <= self.window:
            raise ValueError(
                f"There is no offset {offset}: this model has -{self.window} to -1 and "
                f"1 to {self.window}."
            )
        start = (self.window + offset - (offset > 0)) * self.width
        return slice(start, start + self.width)


def _rounded(width: int) -> int:
    """Training pads rows to eight floats, so a multiple of eight costs nothing extra."""
    return width if width < 16 else round(width / 8) * 8
