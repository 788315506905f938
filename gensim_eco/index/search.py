"""`PhraseIndex`: building, searching and storing."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ..encoder import Adapter, Encoder
from ..inputs import checked_phrase, many
from ..named_models import ModelNotInstalledError, how_to_install
from ..notices import write_notice
from ..paths import PathLike
from ..store import storage
from ..text_rules import TextOrTokens
from . import encoding
from .echoes import Echoes, function_words
from .entries import Entries
from .graph import usearch_index
from .ranking import Parts, Query, nearest
from .results import Match, Phrase, SearchResult

logger = logging.getLogger(__name__)

KIND = "phrase-index"
_QUERIES_AT_ONCE = 256


class PhraseIndex:
    """The words of an encoder's vocabulary and a list of phrases, searchable by cosine.

    Make one with `build`, or open one with `load`.

    >>> from gensim_eco import load_vectors
    >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "chocolate cake"])
    >>> index.most_similar("rebel air strike", topn=1, include="phrases")[0][0]
    'air raid'
    """

    # The stored index that this one stands in for, if `load` had to encode it again.
    encoded_again_from: encoding.Origin | None = None

    def __init__(self, encoder: Adapter, phrases: Entries, probes: list[TextOrTokens]) -> None:
        self._adapter = encoder
        self._phrases = phrases
        self._probes = probes
        self._stored: storage.Store | None = None
        # Only a snapshot's fingerprint is sure to be quick.
        self._made_with = encoder.offers.fingerprint if encoder.offers.snapshot else None

    @property
    def encoder(self) -> Any:
        """The encoder, as it was when the index was made."""
        return self._adapter.encoder

    @encoder.setter
    def encoder(self, encoder: Encoder) -> None:
        self._adapter = Adapter(encoder)

    @classmethod
    def build(
        cls,
        encoder: Encoder,
        phrases: Iterable[TextOrTokens | Phrase] = (),
        *,
        words: bool = True,
        approximate: bool = False,
        progress: Callable[[float], None] | None = None,
    ) -> PhraseIndex:
        """Index the encoder's words, if it lists them, and these phrases.

        Args:
            encoder: any `Encoder`. Vectors that can still be trained are copied.
            phrases: each a string, a list of tokens, a spaCy Span or a `Phrase`. Repeats are
                merged, and phrases without a vector are left out.
            words: False leaves out the encoder's words, which are most of a small index's size.
            approximate: add a usearch graph, for an index too large to scan.
            progress: is passed the share that is done, from 0 to 1.
        """
        phrases = many(phrases, "phrases")
        if approximate:
            usearch_index()
        adapter = Adapter(encoder).fixed()
        entries = _distinct(adapter, phrases)
        keys = (adapter.offers.index_to_key or ()) if words else ()
        if not entries and not keys:
            cause = "the encoder has no vocabulary" if words else "`words` is off"
            raise ValueError(f"Nothing to index: {cause}, so give phrases.")
        total, done = len(entries) + approximate * (len(entries) + len(keys)), 0

        def advance(rows: int) -> None:
            nonlocal done
            done += rows
            if progress:
                progress(done / total)

        part, probes = encoding.encode_entries(adapter, entries, advance)
        if len(part) < len(entries):
            logger.warning("Left out %d phrases that have no vector.", len(entries) - len(part))
        index = cls(adapter, part, probes)
        if not words:
            if not len(part):
                raise ValueError("Nothing to index: no phrase has a vector, and `words` is off.")
            index._words = Entries.build(part.vectors[:0], [])
        if approximate:
            index._words.add_graph(advance)
            part.add_graph(advance)
        return index

    def __len__(self) -> int:
        """The number of phrases. The vocabulary's words come on top."""
        return len(self._phrases)

    def __bool__(self) -> bool:
        return True

    def phrases(self) -> list[Phrase]:
        """Its phrases with their counts and examples, as `build` takes them for another encoder."""
        return list(self._phrases.phrases())

    @property
    def has_words(self) -> bool:
        """Whether it holds the encoder's words."""
        return bool(len(self._words))

    @property
    def approximate(self) -> bool:
        """Whether it has a graph for approximate search."""
        return "graph" in (self._phrases if len(self) else self._words).arrays

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, which storing does not change. Free on a loaded index."""
        stored = self._stored
        return stored.fingerprint if stored else storage.fingerprint(KIND, *self._contents())

    def most_similar(
        self,
        query: TextOrTokens,
        topn: int = 10,
        *,
        include: str = "both",
        exact: bool = False,
        allow_query: bool = False,
        skip_echoes: bool = False,
    ) -> list[tuple[str, float]]:
        """The `topn` nearest entries, as (text, cosine).

        Unknown words are named in a logged warning, and a query with no vector finds nothing.

        Args:
            query: a string, a list of tokens or a spaCy Span.
            topn: the most answers to give.
            include: "words", "phrases" or "both".
            exact: ignore an approximate index's graph.
            allow_query: let the query itself be an answer.
            skip_echoes: leave out entries that share a word or a stem with the query.
        """
        options = {"exact": exact, "allow_query": allow_query, "skip_echoes": skip_echoes}
        [result] = self.search([query], topn, include=include, **options)
        if result.warning:
            logger.warning("%s", result.warning)
        return [(match.text, match.similarity) for match in result.matches]

    def search(
        self,
        queries: Iterable[TextOrTokens],
        topn: int = 10,
        *,
        include: str = "both",
        exact: bool = False,
        allow_query: bool = False,
        skip_echoes: bool = False,
    ) -> list[SearchResult]:
        """`most_similar` for many `queries` at once, with counts, examples and warnings."""
        queries = many(queries, "queries", "most_similar")
        parts, phrases = self._included(include, topn), self._checked(queries, "queries")
        results = []
        for start in range(0, len(phrases), _QUERIES_AT_ONCE):
            batch = phrases[start : start + _QUERIES_AT_ONCE]
            vectors = self._adapter.unit_vectors(batch)
            asked = {
                row: self._query([batch[row]], vectors[[row]], allow_query, skip_echoes)
                for row in np.flatnonzero(vectors.any(axis=1)).tolist()
            }
            found = dict(zip(asked, nearest(parts, [*asked.values()], topn, exact), strict=True))
            results += [self._result(query, found.get(row)) for row, query in enumerate(batch)]
        return results

    def grow(
        self,
        seeds: Iterable[TextOrTokens],
        topn: int = 10,
        *,
        include: str = "both",
        exact: bool = False,
        allow_query: bool = False,
        skip_echoes: bool = True,
    ) -> SearchResult:
        """More terms like the `seeds`: the entries nearest to the mean of their unit vectors.

        The options are those of `most_similar`, but echoes are skipped by default. The result's
        `warning` names any seed that has no vector.
        """
        parts, phrases = self._included(include, topn), self._checked(seeds, "seeds")
        if not phrases:
            raise ValueError("`seeds` is empty. Give a few terms of the kind that you want.")
        vectors = self._adapter.unit_vectors(phrases)
        each = [
            self._result(phrase, [] if vector.any() else None)
            for phrase, vector in zip(phrases, vectors, strict=True)
        ]
        matches: list[Match] = []
        if vectors.sum(axis=0).any():
            query = self._query(phrases, vectors, allow_query, skip_echoes)
            [matches] = nearest(parts, [query], topn, exact)
        unknown = list(dict.fromkeys(word for seed in each for word in seed.unknown_words))
        warning = " ".join(seed.warning for seed in each if seed.warning)
        return SearchResult(matches, unknown, warning or None)

    def export(self, folder: PathLike) -> None:
        """Write the index, without its encoder, to a `folder` that `load` maps into memory."""
        storage.write_store(folder, KIND, *self._contents())
        # With the words, it holds nearly all of the encoder's vectors.
        write_notice(folder, self.encoder if self.has_words else None)

    def to_bytes(self) -> bytes:
        """What `export` writes, as one blob."""
        return storage.store_to_bytes(KIND, *self._contents())

    @classmethod
    def load(cls, folder: PathLike, encoder: Encoder, verify: bool = False) -> PhraseIndex:
        """Open `folder` with the `encoder` that built it. `verify` also hashes the tables.

        An index of an earlier "en" opens with today's too. If the earlier model is installed, the
        index answers as it always did. If not, it is encoded again in memory, with a warning.
        """
        return cls._from_store(storage.read_store(folder, KIND, verify), encoder)

    @classmethod
    def from_bytes(cls, data: bytes, encoder: Encoder) -> PhraseIndex:
        """Read `to_bytes`' output with the encoder that built it."""
        return cls._from_store(storage.store_from_bytes(data, KIND), encoder)

    def __copy__(self) -> PhraseIndex:
        clone = type(self).__new__(type(self))
        vars(clone).update(vars(self))  # the tables are read-only, and may be mapped
        return clone

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_unchanged()
        if self._stored or len(self) or "_words" in vars(self):
            return self.from_bytes, (self.to_bytes(), self.encoder)
        return self.build, (self.encoder,)

    @cached_property
    def _words(self) -> Entries:
        words = encoding.vocabulary(self._adapter)
        return encoding.encode_entries(self._adapter, words, lambda rows: None)[0]

    def _checked(self, phrases: Iterable[TextOrTokens], argument: str) -> list[TextOrTokens]:
        keys = self._adapter.offers.key_to_index
        return [checked_phrase(phrase, keys) for phrase in many(phrases, argument)]

    def _query(
        self, seeds: list[TextOrTokens], vectors: np.ndarray, allow_query: bool, skip_echoes: bool
    ) -> Query:
        texts = [self._adapter.spelled(seed) for seed in seeds]
        echoes = Echoes(texts, self._function_words) if skip_echoes else None
        return Query(texts, vectors, allow_query, echoes)

    @cached_property
    def _function_words(self) -> set[str]:
        return function_words(self._adapter)

    def _included(self, include: str, topn: int) -> Parts:
        if not isinstance(topn, int | np.integer) or topn < 1:
            raise ValueError(f"topn must be a whole number of 1 or more, not {topn!r}.")
        if include not in ("both", "words", "phrases"):
            raise ValueError(f"include must be 'words', 'phrases' or 'both', not {include!r}.")
        parts: Parts = {}
        if include != "words" and len(self._phrases):
            parts["phrase"] = self._phrases
        if include != "phrases" and len(self._words):
            parts["word"] = self._words
        if not parts and include == "words":
            raise ValueError(
                "The index has no words: it was built without them, or its encoder has no "
                "vocabulary. Set `include` to phrases."
            )
        if not parts:
            raise ValueError(
                "The index has no phrases. Collect some with `spacy-eco index`, "
                "or give them to `PhraseIndex.build`."
            )
        return parts

    def _result(self, query: TextOrTokens, matches: list[Match] | None) -> SearchResult:
        unknown = self._adapter.unknown_words(query)
        named, text = ", ".join(map(repr, unknown)), self._adapter.spelled(query)
        if matches is not None:
            warning = f"In {text!r}, the model has never seen {named}." if unknown else None
        elif unknown:
            warning = f"{text!r} has no vector: the model has never seen {named}."
        elif not text.strip():
            warning = f"{text!r} has no vector: it is empty."
        else:
            warning = f"{text!r} has no vector: the encoder gives zeros for it."
        return SearchResult(matches or [], unknown, warning)

    def _check_unchanged(self) -> None:
        if self._made_with and self._made_with != self._adapter.offers.fingerprint:
            raise ValueError(
                "The index's encoder was edited after the index was made, so nothing was stored. "
                "Build the index again with `PhraseIndex.build(encoder, index.phrases())`."
            )

    def _contents(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        if self._stored:  # probing again could differ in the last bit, and change the fingerprint
            return self._stored.meta, self._stored.tables
        self._check_unchanged()
        meta, tables = encoding.describe_encoder(self._adapter, self._probes)
        for name, part in (("words", self._words), ("phrases", self._phrases)):
            meta[name] = len(part)
            if len(part):
                tables |= {f"{name}.{key}": array for key, array in part.arrays.items()}
        meta["approximate"] = any(name.endswith(".graph") for name in tables)
        return meta, tables

    @classmethod
    def _from_store(cls, store: storage.Store, encoder: Encoder) -> PhraseIndex:
        try:
            adapter = encoding.or_predecessor(Adapter(encoder).fixed(), store)
        except ModelNotInstalledError as missing:
            logger.warning(
                "%s is an index of the earlier en, which is now called %s and is not installed. "
                "It is encoded again with today's en, so its answers differ. Export it or build it "
                "again to keep that. For the old answers you need the old model. %s",
                store.source,
                missing.name,
                how_to_install(missing.name),
            )
            return cls._encoded_again(store, encoder)
        probes, width = encoding.check_same_encoder(adapter, store)
        index = cls(adapter, Entries.read(store, "phrases", width), probes)
        index._words, index._stored = Entries.read(store, "words", width), store
        return index

    @classmethod
    def _encoded_again(cls, store: storage.Store, encoder: Encoder) -> PhraseIndex:
        """The stored phrases, with their counts and examples, under another encoder."""
        index = cls.build(
            encoder,
            encoding.stored_phrases(store),
            words=bool(store.meta.get("words")),
            approximate=bool(store.meta.get("approximate")) and _can_build_graph(),
        )
        index.encoded_again_from = encoding.Origin(store.meta["encoder"], store.fingerprint)
        return index


def _can_build_graph() -> bool:
    """Without usearch a stored graph is not used either, so the index must still open."""
    try:
        usearch_index()
    except ImportError as error:
        logger.warning("%s Until then search is exact, and slower.", error)
        return False
    return True


def _distinct(encoder: Adapter, phrases: Iterable[TextOrTokens | Phrase]) -> list[Phrase]:
    entries: dict[str, Phrase] = {}
    for given in phrases:
        if isinstance(given, Phrase):
            phrase = given
        else:
            try:
                form = checked_phrase(given, encoder.offers.key_to_index)
            except TypeError as error:
                cure = "To index a phrase with its count, give `Phrase(text, count)`."
                raise TypeError(f"{error} {cure}") from None
            phrase = Phrase(encoder.spelled(form), tokens=None if isinstance(form, str) else form)
        if first := entries.get(phrase.text):
            count = ((first.count or 0) + (phrase.count or 0)) or None
            phrase = Phrase(first.text, count, first.example or phrase.example, first.tokens)
        entries[phrase.text] = phrase
    return list(entries.values())
