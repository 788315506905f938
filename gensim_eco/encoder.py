"""What an encoder is, and the one adapter through which the rest of the code uses any encoder."""

from __future__ import annotations

import copy
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .inputs import checked_token, token_list
from .lengths import unit_rows
from .text_rules import TextOrTokens, TextRules

logger = logging.getLogger(__name__)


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
        """Turn phrases into vectors.

        Args:
            phrases: strings, or lists of tokens if the encoder has `takes_tokens = True`.

        Returns:
            A matrix with one row of finite numbers for each phrase.

        >>> from gensim_eco import load_vectors
        >>> len(load_vectors("en").encode(["red wine", "tax law"]))
        2
        """


@runtime_checkable
class TermList(Protocol):
    """An encoder's expressions of several words. Its `encode` gives their vectors."""

    def texts(self) -> Sequence[str]:
        """Each expression as a string."""


class Abilities:
    """The attributes that an encoder may have besides `encode`. Each is None if it has not.

    Attributes:
        takes_tokens: whether `encode` takes a list of tokens in place of a string. An encoder
            that does not say gets strings, unless it fails on them or reads them letter by letter.
        text_rules: how its training text was written. With it, `tokenize` is used too.
        tokenize: a phrase as the encoder's own tokens.
        coverage: the share of a phrase's words that it saw in training.
        unknown_words: the words of a phrase that it did not.
        composition: the default of the `composition` argument that its `encode` then takes.
        index_to_key: its words, for an index to search among.
        key_to_index: the place of each, as in gensim. Only these tokens may be integers.
        terms: an object whose `texts()` lists its expressions of several words, such as
            "hot dog". An index searches among those too.
        find_terms: those of its terms that occur in a phrase.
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
    terms: TermList | None
    find_terms: Callable[[TextOrTokens], list[str]] | None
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
    """Any encoder, made to take both strings and token lists, with its answers checked.

    Attributes:
        encoder: the encoder itself.
        offers: its abilities.
        composition: what its `encode` is asked for, or None for its default.
    """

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
        if snapshot is None:
            return self
        kept = snapshot()
        if kept is self.encoder:
            kept = copy.copy(kept)  # it may be read-only, but its composition can still be set
        return Adapter(kept, self.composition)

    def encode(self, phrases: Sequence[TextOrTokens], dtype: type = np.float32) -> np.ndarray:
        """The encoder's matrix, refused unless it has a finite row for each phrase."""
        encoded = self._ask([self._in_its_form(phrase) for phrase in phrases])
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
        is_finite = np.isfinite(matrix).all(axis=1)
        if not is_finite.all():
            raise ValueError(
                f"The encoder gave NaN or infinity for {phrases[int(is_finite.argmin())]!r}. "
                "It must give zeros for a phrase that it can't encode."
            )
        return matrix

    def unit_vectors(self, phrases: Sequence[TextOrTokens], dtype: type = np.float32) -> np.ndarray:
        """The vectors at length 1. Zeros stay zeros."""
        return unit_rows(self.encode(phrases, dtype))

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """The encoder's own tokens, or else the words."""
        # A transformer has a `tokenize` too, of another kind. Only ours come with text rules.
        if self.offers.text_rules and self.offers.tokenize:
            return self.offers.tokenize(phrase)
        if isinstance(phrase, str):
            return phrase.split()
        keys = self.offers.key_to_index or ()
        return [checked_token(token, keys) for token in token_list(phrase)]

    def coverage(self, phrases: Iterable[TextOrTokens]) -> float | None:
        """The mean share of a phrase's words that the encoder knows, if it can tell."""
        share_of = self.offers.coverage
        if not callable(share_of):
            return None
        shares = [share_of(self._in_its_form(phrase)) for phrase in phrases]
        if None in shares:
            return None
        return float(np.mean(np.array(shares)))

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """The different words of the phrase that the encoder says it never saw."""
        if self.offers.unknown_words is None:
            return []
        words = self.offers.unknown_words(self._in_its_form(phrase))
        return list(dict.fromkeys(words or ()))

    def word_counts(self) -> np.ndarray | None:
        """How often each of the encoder's words was seen in training, if it can tell."""
        return (self.offers.expandos or {}).get("count")

    @property
    def terms(self) -> TermList | None:
        """The encoder's expressions of several words, if it lists them."""
        terms = self.offers.terms
        # Another library's encoder may well have `terms` that are something else.
        return terms if isinstance(terms, TermList) else None

    def find_terms(self, phrase: TextOrTokens) -> list[str]:
        """The terms that the encoder finds in a phrase, if it can tell."""
        if self.offers.find_terms is None:
            return []
        return self.offers.find_terms(self._in_its_form(phrase))

    def spelled(self, phrase: TextOrTokens) -> str:
        """A string or a list of tokens as text."""
        if isinstance(phrase, str):
            return phrase
        rules = self.offers.text_rules or TextRules()
        separator = " " if rules.spaces else ""
        return separator.join(map(str, phrase))

    def _ask(self, phrases: list[TextOrTokens]) -> ArrayLike:
        """The encoder's own answer, in the wanted composition."""
        if self.composition is None:
            return self.encoder.encode(phrases)
        try:
            return self.encoder.encode(phrases, composition=self.composition)  # type: ignore[call-arg]
        except TypeError as error:
            if "keyword argument" not in str(error):
                raise
            name = type(self.encoder).__name__
            raise ValueError(f"A {name} has no compositions. Omit `composition`.") from error

    def _in_its_form(self, phrase: TextOrTokens) -> TextOrTokens:
        """The phrase as the encoder takes it. The first list of tokens settles that form."""
        if isinstance(phrase, str):
            return phrase
        if self.takes_tokens is None:
            self.takes_tokens = bool(self.offers.text_rules) or self._needs_tokens(list(phrase))
        return phrase if self.takes_tokens else self.spelled(phrase)

    def _needs_tokens(self, tokens: list[Any]) -> bool:
        """Whether an encoder that does not say fails on a string, or reads its letters as tokens.

        The rest get strings: a transformer would silently take two tokens for two sentences.
        """
        text = self.spelled(tokens)
        from_text = self._answer_or_refusal(text)
        if isinstance(from_text, Exception):
            if isinstance(self._answer_or_refusal(tokens), Exception):
                raise from_text  # the form of the phrase is not what is wrong
            logger.warning(
                "The %s failed on the string %.40r (%r), so it gets lists of tokens. "
                "Give it takes_tokens = True to say so.",
                type(self.encoder).__name__,
                text,
                from_text,
            )
            return True

        from_letters = self._answer_or_refusal(list(text))
        if isinstance(from_letters, Exception) or not np.array_equal(from_text, from_letters):
            return False
        return not isinstance(self._answer_or_refusal(tokens), Exception)

    def _answer_or_refusal(self, phrase: TextOrTokens) -> np.ndarray | Exception:
        """The encoder's vector for a phrase, or the error with which it refused that form."""
        try:
            return np.asarray(self.encoder.encode([phrase]))
        except (MemoryError, ConnectionError, TimeoutError):
            raise  # these would say nothing about the form
        except Exception as refusal:  # type checkers and frameworks each have a class of their own
            return refusal
