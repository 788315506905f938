"""What an encoder is, and the one adapter through which the rest of the code uses any encoder."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .inputs import checked_token, token_list
from .lengths import unit_rows
from .text_rules import TextOrTokens, TextRules


@runtime_checkable
class Encoder(Protocol):
    """Anything that turns a list of strings into a matrix, with one row for each.

    ECO vectors, a `SiameseEncoder` and a `SentenceTransformer` all are encoders. A phrase that
    can't be encoded gets zeros. `gensim_eco.encoder.Abilities` lists what else one may offer.

    >>> class Vowels:
    ...     def encode(self, phrases):
    ...         return [[phrase.count(vowel) for vowel in "aeiou"] for phrase in phrases]
    >>> from gensim_eco import PhraseIndex
    >>> PhraseIndex.build(Vowels(), ["banana", "kiwi"]).most_similar("papaya", topn=1)
    [('banana', 1.0)]
    """

    def encode(self, phrases: list[Any], /) -> ArrayLike:
        """One row of numbers for each phrase."""


class Abilities:
    """The attributes that an encoder may have besides `encode`. Each is None if it has not.

    Attributes:
        takes_tokens: whether `encode` takes a list of tokens in place of a string.
        text_rules: how its training text was written. With it, `tokenize` is used too.
        tokenize: a phrase as the encoder's own tokens.
        coverage: the share of a phrase's words that it saw in training.
        unknown_words: the words of a phrase that it did not.
        composition: the default of the `composition` argument that its `encode` then takes.
        index_to_key: its words, for an index to search among.
        key_to_index: the place of each, as in gensim. Only these tokens may be integers.
        expandos: as in gensim; "count" holds how often each word was seen.
        meta: what was recorded about it, such as its "lang".
        fingerprint: a hash of its content, which ties a stored index to it.
        predecessor: given a fingerprint, the encoder that once had this one's name, or None.
        snapshot: a copy of it that further training leaves alone.
    """

    takes_tokens: bool | None
    text_rules: TextRules | None
    tokenize: Callable[[TextOrTokens], list[Any]] | None
    coverage: Callable[[TextOrTokens], float | None] | None
    unknown_words: Callable[[TextOrTokens], list[Any]] | None
    composition: str | None
    index_to_key: Sequence[Any] | None
    key_to_index: Mapping[Any, int] | None
    expandos: Mapping[str, np.ndarray] | None
    meta: Mapping[str, Any] | None
    fingerprint: str | None
    predecessor: Callable[[str], Encoder | None] | None
    snapshot: Callable[[], Any] | None

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def __getattr__(self, name: str) -> Any:
        # Read on demand, since a fingerprint can take seconds.
        if name not in Abilities.__annotations__:
            raise AttributeError(name)
        return getattr(self._encoder, name, None)


class Adapter:
    """Any encoder, checked, taking both strings and token lists. `offers` has its abilities."""

    def __init__(self, encoder: Encoder, composition: str | None = None) -> None:
        if isinstance(encoder, str | type) or not isinstance(encoder, Encoder):
            raise TypeError(
                f"A {type(encoder).__name__} is not an encoder: it needs encode(phrases), giving a "
                "matrix. Pass a model's `wv` or the result of load_vectors; wrap gensim's own "
                "vectors in AveragedVectors."
            )
        self.encoder = encoder
        self.offers = Abilities(encoder)
        self.composition = composition
        self.takes_tokens = self.offers.takes_tokens
        if composition is not None and self.offers.composition is None:
            self.encode(["a"])  # refuses an encoder without that argument before any work

    def fixed(self) -> Adapter:
        """The encoder as it is now, whatever its training or its settings become."""
        snapshot = self.offers.snapshot
        return Adapter(copy.copy(snapshot()), self.composition) if snapshot else self

    def encode(self, phrases: Sequence[TextOrTokens], dtype: type = np.float32) -> np.ndarray:
        """The encoder's matrix, refused unless it has a finite row for each phrase."""
        options = {} if self.composition is None else {"composition": self.composition}
        try:
            encoded = self.encoder.encode([self._accepted(p) for p in phrases], **options)
        except TypeError as error:
            if not (options and "keyword argument" in str(error)):
                raise
            name = type(self.encoder).__name__
            raise ValueError(f"A {name} has no compositions. Omit `composition`.") from error
        try:
            matrix: np.ndarray = np.asarray(encoded, dtype)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"The encoder's {type(encoded).__name__} is not a matrix of numbers ({error}). "
                "It must give a dense NumPy array with one row for each phrase."
            ) from error
        if matrix.ndim != 2 or len(matrix) != len(phrases):
            raise ValueError(
                f"The encoder gave shape {matrix.shape} for {len(phrases)} phrases. "
                "It must give a matrix with one row for each phrase."
            )
        if not (finite := np.isfinite(matrix).all(axis=1)).all():
            raise ValueError(
                f"The encoder gave NaN or infinity for {phrases[int(finite.argmin())]!r}. "
                "It must give zeros for a phrase that it can't encode."
            )
        return matrix

    def unit_vectors(self, phrases: Sequence[TextOrTokens], dtype: type = np.float32) -> np.ndarray:
        """The vectors at length 1. Zeros stay zeros."""
        return unit_rows(self.encode(phrases, dtype))

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """The encoder's own tokens, or else the words. A transformer's `tokenize` is not ours."""
        if self.offers.text_rules and (tokenize := self.offers.tokenize):
            return tokenize(phrase)
        return phrase.split() if isinstance(phrase, str) else self._checked(phrase)

    def coverage(self, phrases: Iterable[TextOrTokens]) -> float | None:
        """The mean share of a phrase's words that the encoder knows, if it can tell."""
        share_of = self.offers.coverage
        shares = [share_of(self._accepted(p)) for p in phrases] if callable(share_of) else [None]
        return None if None in shares else float(np.mean(np.array(shares)))

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """The different words of the phrase that the encoder says it never saw."""
        find = self.offers.unknown_words
        return list(dict.fromkeys(find(self._accepted(phrase)) or ())) if find else []

    def spelled(self, phrase: TextOrTokens) -> str:
        """A string or a list of tokens as text."""
        if isinstance(phrase, str):
            return phrase
        return (" " if (self.offers.text_rules or TextRules()).spaces else "").join(
            map(str, phrase)
        )

    def _checked(self, tokens: Iterable[Any]) -> list[Any]:
        return [checked_token(t, self.offers.key_to_index or ()) for t in token_list(tokens)]

    def _accepted(self, phrase: TextOrTokens) -> TextOrTokens:
        if self.takes_tokens is None and not isinstance(phrase, str):
            self.takes_tokens = bool(self.offers.text_rules) or self._needs_tokens(list(phrase))
        return phrase if self.takes_tokens else self.spelled(phrase)

    def _needs_tokens(self, tokens: list[Any]) -> bool:
        """Whether an encoder that does not say fails on a string, or reads its letters as tokens.

        The rest get strings: a transformer would silently take two tokens for two sentences.
        """

        def attempt(phrase: TextOrTokens) -> np.ndarray | None:
            with suppress(Exception):
                return np.asarray(self.encoder.encode([phrase]))
            return None

        as_text = attempt(text := self.spelled(tokens))
        if as_text is not None and not np.array_equal(as_text, attempt(list(text))):  # type: ignore[arg-type]
            return False
        return attempt(tokens) is not None
