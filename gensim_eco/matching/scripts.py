"""Warning when a model has no words in the script that the names are written in."""

import itertools
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

from ..encoder import Adapter

_SAMPLE = 500  # texts
_LEAST_SHARE = 0.1  # of the texts, for a script to be worth a warning
# A model reads a script if it has so many words in it, or so large a share of its words.
_ENOUGH_WORDS = 200
_ENOUGH_SHARE = 0.05
_NAMES = {"CJK": "Chinese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese", "HANGUL": "Korean"}


class ScriptCheck:
    """Warns once for each script. An encoder that does not show its words is trusted."""

    def __init__(self, encoder: Adapter) -> None:
        self._encoder = encoder
        self._checked: set[str | None] = {None}

    def check(self, texts: Sequence[str]) -> None:
        """Warn of any script that many of the texts are in, and that the model can't read."""
        sample = texts[:: len(texts) // _SAMPLE + 1]
        for script, count in Counter(map(script_of, sample)).items():
            if script in self._checked or count < _LEAST_SHARE * len(sample):
                continue
            self._checked.add(script)
            if not self._reads(script):
                example = next(text for text in sample if script_of(text) == script)
                warnings.warn(
                    f"The model does not know the {script} script of {example[:40]!r}, so such "
                    "names are matched by their spelling and sound alone. To match by meaning, "
                    "use a model of their language, or a multilingual one.",
                    stacklevel=2,
                )

    def _reads(self, script: str | None) -> bool:
        words = self._vocabulary()
        enough = min(_ENOUGH_WORDS, int(_ENOUGH_SHARE * len(words)))
        # Single letters only spell a word out, which tells nothing of its meaning.
        in_script = (word for word in words if len(word) > 1 and script_of(word) == script)
        return len(list(itertools.islice(in_script, enough))) == enough

    def _vocabulary(self) -> list[str]:
        """The model's words, or the word pieces of a transformer's tokenizer."""
        words: Iterable[object] | None = self._encoder.offers.index_to_key
        if words is None:
            tokenizer = getattr(self._encoder.encoder, "tokenizer", None)
            pieces = tokenizer.get_vocab() if hasattr(tokenizer, "get_vocab") else ()  # type: ignore[union-attr]
            words = (piece.lstrip("#▁") for piece in pieces)
        return [word for word in words if isinstance(word, str)]


def script_of(text: str) -> str | None:
    """That of most of the text's first letters, such as "Cyrillic", or None if it has none."""
    if text.isascii():
        return "Latin" if text.lower() != text.upper() else None
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text[:40]))
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
    if not scripts:
        return None
    [(script, _)] = scripts.most_common(1)
    return _NAMES.get(script, script.title())
