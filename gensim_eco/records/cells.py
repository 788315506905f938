"""One column of some rows as arrays: its different values, their words, and hashes of both."""

from collections.abc import Callable, Sequence

import numpy as np

from .._kernels.cells import span_hashes
from .kinds import is_missing

MISSING = -1
_SPACE = ord(" ")


class Cells:
    """A column in which cells of the same form are one *value*.

    Attributes:
        values: each row's value, or `MISSING`.
        texts: the first cell of each value, as it was written.
        letters: of all values, without spaces.
        letter_starts: where each word starts among those.
        starts: where each value starts among the words.
        sizes, hashes: of each value's letters.
    """

    def __init__(self, texts: Sequence[str], read_form: Callable[[str], str]) -> None:
        self.texts: list[str] = []
        value_of_form: dict[str, int] = {}
        value_of_text = dict.fromkeys(texts, MISSING)
        for text in value_of_text:
            form = "" if is_missing(text) else read_form(text)
            if not form:
                continue
            if form not in value_of_form:
                value_of_form[form] = len(self.texts)
                self.texts.append(text)
            value_of_text[text] = value_of_form[form]
        self.values = np.fromiter(map(value_of_text.__getitem__, texts), np.int64, len(texts))

        self._read_words(list(value_of_form))
        value_starts = self.letter_starts[self.starts]
        self.sizes = np.diff(value_starts)
        self.hashes = span_hashes(self.letters, value_starts[:-1], value_starts[1:])

    def word_hashes(self) -> np.ndarray:
        """A hash of each word of each value."""
        return span_hashes(self.letters, self.letter_starts[:-1], self.letter_starts[1:])

    def of_rows(self, of_values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """From a number for each value to one for each row, which is 0 for a missing cell."""
        values = self.values[rows]
        if not len(of_values):
            return np.zeros(len(values), of_values.dtype)
        return of_values[values] * (values != MISSING)

    def _read_words(self, forms: list[str]) -> None:
        # One more letter at the end keeps the array from being empty.
        spaced = "".join(f"{form} " for form in forms) + "."
        letters = np.frombuffer(spaced.encode("utf-32-le", "surrogatepass"), np.uint32)
        spaces = np.flatnonzero(letters == _SPACE)
        self.letters = np.delete(letters, spaces)
        self.letter_starts = np.append(0, spaces - np.arange(len(spaces)))
        self.starts = np.cumsum([0, *(form.count(" ") + 1 for form in forms)], dtype=np.int64)


class Counts:
    """How often each of some hashes occurs."""

    def __init__(self, hashes: np.ndarray) -> None:
        self._hashes, self._counts = np.unique(hashes, return_counts=True)

    def of(self, hashes: np.ndarray) -> np.ndarray:
        """The count of each, which is 0 for one that never occurred."""
        if not len(self._hashes):
            return np.zeros(len(hashes), np.float32)
        places = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        return (self._counts[places] * (self._hashes[places] == hashes)).astype(np.float32)
