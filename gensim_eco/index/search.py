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
from .echoes import Echoes, function_words, misleading_kinds
from .entries import Entries
from .graph import usearch_index
from .ranking import Parts, Query, nearest
from .results import Kind, Match, Phrase, SearchResult

logger = logging.getLogger(__name__)

KIND = "phrase-index"
_QUERIES_AT_ONCE = 256
# The error for each value of `include`, if that leaves nothing to search.
_WHY_NONE = {
    "words": (
        "The index has no words: it was built without them, or its encoder has no vocabulary. "
        "Set `include` to phrases."
    ),
    "terms": (
        "The index has no terms: it was built without words, or its encoder has no terms. "
        "Set `include` to both."
    ),
    "phrases": (
        "The index has no phrases. Collect some with `spacy-eco index`, "
        "or give them to `PhraseIndex.build`."
    ),
}


class PhraseIndex:
    """A list of phrases and an encoder's own words and terms, searchable by cosine.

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
        """Index these phrases, and the encoder's words and terms if it lists them.

        Args:
            encoder: any `Encoder`. Vectors that can still be trained are copied.
            phrases: each a string, a list of tokens, a spaCy Span or a `Phrase`. Repeats are
                merged, and phrases without a vector are left out.
            words: False leaves out the encoder's terms and its words, which are most of a small
                index's size.
            approximate: add a usearch graph, for an index too large to scan.
            progress: is passed the share that is done, from 0 to 1.

        Returns:
            The index.

        >>> from gensim_eco import load_vectors
        >>> len(PhraseIndex.build(load_vectors("en"), ["air raid", ["tax", "law"], "air raid"]))
        2
        """
        phrases = many(phrases, "phrases")
        if approximate:
            usearch_index()  # if it is missing, say so before the work
        adapter = Adapter(encoder).fixed()
        wanted = encoding.distinct(adapter, phrases)
        word_count = len(adapter.offers.index_to_key or ()) if words else 0
        if not wanted and not word_count:
            cause = "the encoder has no vocabulary" if words else "`words` is off"
            raise ValueError(f"Nothing to index: {cause}, so give phrases.")

        # Each phrase is encoded, and then each phrase, word and term may be added to a graph.
        steps = len(wanted)
        if approximate:
            term_count = len(encoding.terms(adapter)) if words else 0
            steps += len(wanted) + word_count + term_count
        advance = _share_reporter(progress, steps)

        entries, probes = encoding.encode_entries(adapter, wanted, advance)
        if len(entries) < len(wanted):
            logger.warning("Left out %d phrases that have no vector.", len(wanted) - len(entries))
        index = cls(adapter, entries, probes)
        if not words:
            if not len(entries):
                raise ValueError("Nothing to index: no phrase has a vector, and `words` is off.")
            index._words = Entries.empty()
        if approximate:
            for part in (index._words, index._terms, entries):
                part.add_graph(advance)
        return index

    def __len__(self) -> int:
        """The number of phrases. The encoder's words and terms come on top."""
        return len(self._phrases)

    def __bool__(self) -> bool:
        """An index without phrases is not empty, as it has words."""
        return True

    def phrases(self) -> list[Phrase]:
        """List the phrases that were indexed.

        Returns:
            Each with its count and example, as `build` takes them for another encoder.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> [phrase.text for phrase in index.phrases()]
        ['air raid', 'tax law']
        """
        return list(self._phrases.phrases())

    @property
    def has_words(self) -> bool:
        """Whether it holds the encoder's words."""
        return bool(len(self._words))

    @property
    def approximate(self) -> bool:
        """Whether it has a graph for approximate search."""
        part = self._phrases if len(self._phrases) else self._words
        return "graph" in part.arrays

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, which storing does not change. Free on a loaded index."""
        if self._stored:
            return self._stored.fingerprint
        return storage.fingerprint(KIND, *self._contents())

    def most_similar(
        self,
        query: TextOrTokens,
        topn: int = 10,
        *,
        include: str = "both",
        exact: bool = False,
        allow_query: bool = False,
        skip_echoes: bool | None = None,
    ) -> list[tuple[str, float]]:
        """Find the entries that are nearest to a query.

        Unknown words are named in a logged warning, and a query with no vector finds nothing.

        Args:
            query: a string, a list of tokens or a spaCy Span.
            topn: the most answers to give.
            include: "words" or "terms" for the encoder's own, "phrases" for those that were
                indexed, or "both" for everything. Without indexed ones, the terms are the phrases.
            exact: ignore an approximate index's graph.
            allow_query: let the query itself be an answer.
            skip_echoes: whether to leave out entries that share a word or a stem with the query.
                By default, a query that is one of the encoder's terms skips such words and terms,
                and a single word skips such terms. Indexed phrases are kept.

        Returns:
            A list of (text, cosine), nearest first.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> [text for text, cosine in index.most_similar("bombing")]
        ['air raid', 'tax law']
        """
        [result] = self.search(
            [query],
            topn,
            include=include,
            exact=exact,
            allow_query=allow_query,
            skip_echoes=skip_echoes,
        )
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
        skip_echoes: bool | None = None,
    ) -> list[SearchResult]:
        """Search for many queries at once, with counts, examples and warnings.

        Args:
            queries: each a string, a list of tokens or a spaCy Span.
            topn, include, exact, allow_query, skip_echoes: as for `most_similar`.

        Returns:
            A `SearchResult` for each query.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> [result.matches[0].text for result in index.search(["bombing", "taxation"])]
        ['air raid', 'tax law']
        """
        queries = many(queries, "queries", "most_similar")
        _check_topn(topn)
        parts = self._included(include)
        phrases = self._checked(queries, "queries")
        results = []
        for start in range(0, len(phrases), _QUERIES_AT_ONCE):
            batch = phrases[start : start + _QUERIES_AT_ONCE]
            vectors = self._adapter.unit_vectors(batch)
            rows_with_vectors = np.flatnonzero(vectors.any(axis=1)).tolist()
            asked = [
                self._query([batch[row]], vectors[[row]], allow_query, skip_echoes)
                for row in rows_with_vectors
            ]
            answers = nearest(parts, asked, topn, exact)
            answers_of_row = dict(zip(rows_with_vectors, answers, strict=True))
            for row, phrase in enumerate(batch):
                results.append(self._result(phrase, answers_of_row.get(row)))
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
        """Find more entries like some seeds: those nearest to the mean of their unit vectors.

        Args:
            seeds: a few phrases of the kind that is wanted.
            topn, include, exact, allow_query: as for `most_similar`.
            skip_echoes: leave out entries that share a word or a stem with a seed.

        Returns:
            One `SearchResult`. Its `warning` names any seed that has no vector.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> [match.text for match in index.grow(["bombing", "missile strike"], topn=1).matches]
        ['air raid']
        """
        _check_topn(topn)
        parts = self._included(include)
        phrases = self._checked(seeds, "seeds")
        if not phrases:
            raise ValueError("`seeds` is empty. Give a few terms of the kind that you want.")
        vectors = self._adapter.unit_vectors(phrases)
        matches: list[Match] = []
        if vectors.sum(axis=0).any():
            query = self._query(phrases, vectors, allow_query, skip_echoes)
            [matches] = nearest(parts, [query], topn, exact)

        unknown_words = []
        warnings = []
        for phrase, vector in zip(phrases, vectors, strict=True):
            of_seed = self._result(phrase, [] if vector.any() else None)
            unknown_words += of_seed.unknown_words
            if of_seed.warning:
                warnings.append(of_seed.warning)
        return SearchResult(matches, list(dict.fromkeys(unknown_words)), " ".join(warnings) or None)

    def export(self, folder: PathLike) -> None:
        """Write the index for `load`, without its encoder.

        Args:
            folder: where to write. An earlier index there is replaced.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> index.export("my-index")
        """
        storage.write_store(folder, KIND, *self._contents())
        # With the words, it holds nearly all of the encoder's vectors.
        write_notice(folder, self.encoder if self.has_words else None)

    def to_bytes(self) -> bytes:
        """Store the index in memory.

        Returns:
            What `export` writes, as one blob for `from_bytes`.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> data = index.to_bytes()
        """
        return storage.store_to_bytes(KIND, *self._contents())

    @classmethod
    def load(cls, folder: PathLike, encoder: Encoder, verify: bool = False) -> PhraseIndex:
        """Open what `export` wrote, and map it into memory.

        An index of an earlier "en" opens with today's too. If the earlier model is installed, the
        index answers as it always did. If not, it is encoded again in memory, with a warning.

        Args:
            folder: the export.
            encoder: the one that built the index. Any other is refused.
            verify: also hash the matrices, to find damage.

        Returns:
            The index.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> index.export("my-index")
        >>> len(PhraseIndex.load("my-index", load_vectors("en")))
        2
        """
        return cls._from_store(storage.read_store(folder, KIND, verify), encoder)

    @classmethod
    def from_bytes(cls, data: bytes, encoder: Encoder) -> PhraseIndex:
        """Read what `to_bytes` gave.

        Args:
            data: the blob.
            encoder: the one that built the index. Any other is refused.

        Returns:
            The index.

        >>> from gensim_eco import load_vectors
        >>> index = PhraseIndex.build(load_vectors("en"), ["air raid", "tax law"], words=False)
        >>> len(PhraseIndex.from_bytes(index.to_bytes(), load_vectors("en")))
        2
        """
        return cls._from_store(storage.store_from_bytes(data, KIND), encoder)

    def __copy__(self) -> PhraseIndex:
        clone = type(self).__new__(type(self))
        vars(clone).update(vars(self))  # the tables are read-only, and may be mapped
        return clone

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_unchanged()
        if self._stored or len(self) or "_words" in vars(self):
            return self.from_bytes, (self.to_bytes(), self.encoder)
        # It holds nothing yet that its encoder can't give again.
        return self.build, (self.encoder,)

    @cached_property
    def _words(self) -> Entries:
        """The encoder's words, encoded when they are first needed, unless they were stored."""
        entries, _ = encoding.encode_entries(self._adapter, encoding.vocabulary(self._adapter))
        return entries

    @cached_property
    def _terms(self) -> Entries:
        """The encoder's terms, which come and go with its words."""
        if not self.has_words:
            return Entries.empty()
        entries, _ = encoding.encode_entries(self._adapter, encoding.terms(self._adapter))
        return entries

    @cached_property
    def _function_words(self) -> set[str]:
        return function_words(self._adapter)

    def _checked(self, phrases: Iterable[TextOrTokens], argument: str) -> list[TextOrTokens]:
        keys = self._adapter.offers.key_to_index
        return [checked_phrase(phrase, keys) for phrase in many(phrases, argument)]

    def _query(
        self,
        seeds: list[TextOrTokens],
        vectors: np.ndarray,
        allow_query: bool,
        skip_echoes: bool | None,
    ) -> Query:
        texts = [self._adapter.spelled(seed) for seed in seeds]
        kinds: tuple[Kind, ...] = ()
        if skip_echoes:
            kinds = ("phrase", "word", "term")
        elif skip_echoes is None and len(seeds) == 1 and self._adapter.terms is not None:
            kinds = misleading_kinds(self._adapter, seeds[0], self._function_words)
        echoes = {kind: Echoes(texts, self._function_words) for kind in kinds}
        return Query(texts, vectors, allow_query, echoes)

    def _included(self, include: str) -> Parts:
        """The parts to search in. Those that are not asked for are not encoded."""
        if include not in ("both", "words", "terms", "phrases"):
            raise ValueError(
                f"include must be 'words', 'terms', 'phrases' or 'both', not {include!r}."
            )
        parts: Parts = {}
        if include in ("both", "phrases"):
            parts["phrase"] = self._phrases
        if include in ("both", "words"):
            parts["word"] = self._words
        if include in ("both", "terms") or (include == "phrases" and not len(self._phrases)):
            parts["term"] = self._terms
        parts = {kind: part for kind, part in parts.items() if len(part)}
        if not parts:
            raise ValueError(_WHY_NONE.get(include, _WHY_NONE["phrases"]))
        return parts

    def _result(self, query: TextOrTokens, matches: list[Match] | None) -> SearchResult:
        """A query's result with its warning. `matches` is None if it has no vector."""
        text = self._adapter.spelled(query)
        unknown = self._adapter.unknown_words(query)
        named = ", ".join(map(repr, unknown))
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
        """The manifest's fields and the tables of a store."""
        if self._stored:  # probing again could differ in the last bit, and change the fingerprint
            return self._stored.meta, self._stored.tables
        self._check_unchanged()
        meta, tables = encoding.describe_encoder(self._adapter, self._probes)
        parts = {"words": self._words, "phrases": self._phrases}
        # Terms are quickly encoded again, but their graph is not quickly built.
        if self.approximate and len(self._terms):
            parts["terms"] = self._terms
        for name, part in parts.items():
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
        index._words = Entries.read(store, "words", width)
        if store.meta.get("terms"):
            index._terms = Entries.read(store, "terms", width)
        index._stored = store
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


def _check_topn(topn: int) -> None:
    if not isinstance(topn, int | np.integer) or topn < 1:
        raise ValueError(f"topn must be a whole number of 1 or more, not {topn!r}.")


def _share_reporter(progress: Callable[[float], None] | None, steps: int) -> Callable[[int], None]:
    """A function that is told of steps as they are done, and passes on their share of all."""
    done = 0

    def advance(new_steps: int) -> None:
        nonlocal done
        done += new_steps
        if progress:
            progress(done / steps)

    return advance
