"""A bounded cache for answers that are cheaper in batches."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

ValueT = TypeVar("ValueT")

REMEMBERED = 100_000  # answers
_LONGEST_REMEMBERED = 100  # characters


class Cache(Generic[ValueT]):
    """Remembers an answer for each text, and forgets them all when it is full.

    The keys are texts and not a Vocab's hashes, so that it outlives a memory zone.
    """

    def __init__(self) -> None:
        self._kept: dict[str, ValueT] = {}

    def get(
        self, texts: Iterable[str], compute: Callable[[list[str]], Iterable[ValueT]]
    ) -> dict[str, ValueT]:
        """The answer for each text. `compute` is passed the new ones together."""
        kept = self._kept
        wanted = dict.fromkeys(texts)
        answers = {text: kept[text] for text in wanted if text in kept}
        new = [text for text in wanted if text not in answers]
        if not new:
            return answers
        answers.update(zip(new, compute(new), strict=True))

        worth_keeping = [text for text in new if len(text) <= _LONGEST_REMEMBERED][:REMEMBERED]
        if len(kept) + len(worth_keeping) > REMEMBERED:
            kept = {}  # not cleared, as another thread may be reading it
            self._kept = kept
        kept.update({text: answers[text] for text in worth_keeping})
        return answers
