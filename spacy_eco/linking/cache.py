"""A bounded cache for answers that are cheaper in batches."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

ValueT = TypeVar("ValueT")

REMEMBERED = 100_000
_LONGEST_REMEMBERED = 100  # characters


class Cache(Generic[ValueT]):
    """Keyed by text, not by a Vocab's hashes, so that it outlives a memory zone."""

    def __init__(self) -> None:
        self._kept: dict[str, ValueT] = {}

    def get(
        self, texts: Iterable[str], compute: Callable[[list[str]], Iterable[ValueT]]
    ) -> dict[str, ValueT]:
        """The answer for each text. `compute` is passed the new ones together."""
        kept, wanted = self._kept, dict.fromkeys(texts)
        answers = {text: kept[text] for text in wanted if text in kept}
        if new := [text for text in wanted if text not in answers]:
            answers.update(zip(new, compute(new), strict=True))
            short = [text for text in new if len(text) <= _LONGEST_REMEMBERED][:REMEMBERED]
            if len(kept) + len(short) > REMEMBERED:
                kept = self._kept = {}  # not cleared, as another thread may be reading it
            kept.update({text: answers[text] for text in short})
        return answers
