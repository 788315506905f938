"""`EcoMatcher`: matching queries to a list of names, and finding the list's duplicates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from ..encoder import Adapter, Encoder
from ..inputs import many
from ..notices import write_notice
from ..opening import as_encoder
from ..paths import PathLike
from ..store import storage
from ..vectors import EcoKeyedVectors
from . import scoring
from .entries import Entries, NameMatch, checked_text
from .grouping import average_linkage
from .names import Reader
from .search import CANDIDATES, NameSearch

KIND = "matcher"
MOST_MATCHES = 1000
_QUERIES_AT_ONCE = 4096
_LEAST_ODDS = 0.02  # of a pair of duplicates that is worth keeping in memory


class EcoMatcher:
    """Finds the entry of a list that a query means, by spelling, meaning and order.

    A score is 1 for the very name, and 0.99 for one that differs in case, accents or punctuation
    alone. Any other estimates the chance that the match is right, and is at most 0.98.

    Args:
        names: a list or a pandas or polars column, where a name's id is its place from 0; or a
            mapping from each id to one name or several.
        model: "en", a model's folder, or any `Encoder`.

    >>> matcher = EcoMatcher({"D1": ["heart attack", "myocardial infarction"], "D2": "aspirin"})
    >>> [[match.id for match in found] for found in matcher.match(["asprin", "tax law", None])]
    [['D2'], [], []]
    >>> EcoMatcher(["John Smith", "Acme Ltd", "Smith, John"]).groups()
    [0, 1, 0]
    """

    def __init__(
        self, names: Iterable[Any] | Mapping[Any, Any], model: Encoder | PathLike = "en"
    ) -> None:
        self._build(Entries.of(names), model)

    def _build(self, entries: Entries, model: Encoder | PathLike) -> None:
        self._entries = entries
        self._encoder = Adapter(as_encoder(model)).fixed()
        self._search = NameSearch(entries.texts, Reader(self._encoder), scoring.swaps())

    @property
    def model(self) -> Any:
        """The encoder, as it was when the matcher was made."""
        return self._encoder.encoder

    @property
    def names(self) -> list[str]:
        """Every name in order. A missing one is empty."""
        return list(self._entries.names)

    @property
    def ids(self) -> list[Any]:
        """The id of each of `names`."""
        return list(self._entries.ids)

    def match(
        self, queries: Iterable[Any], topn: int = 1, threshold: float = 0.5
    ) -> list[list[NameMatch]]:
        """Find the entries that each query may mean.

        An id is given once, with its best name. Of equal scores, the earlier entry comes first.

        Args:
            queries: strings, in a list, a column or any iterable. A missing one has no match.
            topn: the most matches for a query, up to 1,000.
            threshold: the lowest score to give, from 0 to 1.

        Returns:
            For each query a list of its matches, best first, each with `id`, `name` and `score`.

        >>> EcoMatcher(["Acme Ltd", "Globex"]).match(["ACME Ltd.", "tax law"])
        [[NameMatch(id=0, name='Acme Ltd', score=0.99)], []]
        """
        return list(self.iter_match(queries, topn, threshold))

    def iter_match(
        self, queries: Iterable[Any], topn: int = 1, threshold: float = 0.5
    ) -> Iterator[list[NameMatch]]:
        """Match a stream of queries, reading only a few thousand ahead.

        Args:
            queries: strings, in any iterable. A missing one has no match.
            topn: the most matches for a query, up to 1,000.
            threshold: the lowest score to give, from 0 to 1.

        Returns:
            An iterator over the lists that `match` gives.

        >>> next(EcoMatcher(["Acme Ltd", "Globex"]).iter_match(["Globex", "Acme"]))
        [NameMatch(id=1, name='Globex', score=1.0)]
        """
        # This is no generator itself, so that a wrong argument fails at the call.
        if not isinstance(topn, Integral) or not 1 <= int(topn) <= MOST_MATCHES:
            raise ValueError(f"`topn` is {topn!r}. Give a whole number from 1 to {MOST_MATCHES:,}.")
        _check_threshold(threshold)
        texts = (checked_text(query, "queries") for query in many(queries, "queries"))
        return self._match_stream(texts, topn, threshold)

    def groups(
        self, threshold: float = 0.5, progress: Callable[[float], None] | None = None
    ) -> list[int]:
        """Find the duplicates among the names. Ids play no part.

        Args:
            threshold: two groups join if the mean score of their pairs of names is at least this.
            progress: is passed the share that is done, from 0 to 1.

        Returns:
            A number for each name, which its duplicates share. Groups count from 0, in order, and
            each missing name is a group of its own.

        >>> EcoMatcher(["Acme Ltd", None, "ACME Ltd.", None]).groups()
        [0, 1, 0, 2]
        """
        _check_threshold(threshold)
        label_of_form = average_linkage(self._duplicate_chances(progress), threshold)

        number_of_group: dict[tuple[str, int], int] = {}
        numbers = []
        forms = self._entries.forms.tolist()
        for place, name in enumerate(self._entries.names):
            group = ("label", label_of_form[forms[place]]) if name.strip() else ("missing", place)
            numbers.append(number_of_group.setdefault(group, len(number_of_group)))
        return numbers

    def export(self, folder: PathLike) -> None:
        """Write the names, the ids and any ECO vectors for `load`, without pickle.

        Args:
            folder: where to write. An earlier export there is replaced.

        >>> EcoMatcher(["Acme Ltd", "Globex"]).export("companies")
        """
        storage.write_store(folder, KIND, *self._contents())
        holds_vectors = isinstance(self.model, EcoKeyedVectors)
        write_notice(folder, self.model if holds_vectors else None)

    def to_bytes(self) -> bytes:
        """Store the matcher in memory.

        Returns:
            What `export` writes, as one blob for `from_bytes`.

        >>> data = EcoMatcher(["Acme Ltd", "Globex"]).to_bytes()
        """
        return storage.store_to_bytes(KIND, *self._contents())

    @classmethod
    def load(cls, folder: PathLike, model: Encoder | PathLike | None = None) -> EcoMatcher:
        """Open what `export` wrote.

        Args:
            folder: the export.
            model: the encoder to use. It is needed only if the matcher's was not ECO vectors.

        Returns:
            The matcher.

        >>> EcoMatcher({"a": "Acme Ltd", "g": "Globex"}).export("companies")
        >>> EcoMatcher.load("companies").ids
        ['a', 'g']
        """
        return cls._from_store(storage.read_store(folder, KIND), model)

    @classmethod
    def from_bytes(cls, data: bytes, model: Encoder | PathLike | None = None) -> EcoMatcher:
        """Read what `to_bytes` gave.

        Args:
            data: the blob.
            model: the encoder to use. It is needed only if the matcher's was not ECO vectors.

        Returns:
            The matcher.

        >>> EcoMatcher.from_bytes(EcoMatcher(["Acme Ltd", "Globex"]).to_bytes()).names
        ['Acme Ltd', 'Globex']
        """
        return cls._from_store(storage.store_from_bytes(data, KIND), model)

    def __getstate__(self) -> dict[str, Any]:
        return {"ids": self._entries.ids, "names": self._entries.names, "model": self.model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._build(Entries(state["ids"], state["names"]), state["model"])

    def _match_stream(
        self, queries: Iterator[str], topn: int, threshold: float
    ) -> Iterator[list[NameMatch]]:
        # More matches for each query mean fewer queries at a time, in the same memory.
        batch_size = _QUERIES_AT_ONCE * CANDIDATES // max(topn, CANDIDATES)
        while batch := list(islice(queries, batch_size)):
            matches_of = self._match_batch(batch, topn)
            for query in batch:
                yield [match for match in matches_of[query] if match.score >= threshold][:topn]

    def _match_batch(self, queries: list[str], topn: int) -> dict[str, list[NameMatch]]:
        """Each different query's matches: those of its own form, and then guesses if it needs."""
        by_id = {query: self._entries.alike(query, topn) for query in queries}
        unsure = [query for query in by_id if query.strip() and len(by_id[query]) < topn]
        if unsure:
            candidates, evidence = self._search.evidence(unsure, max(topn, CANDIDATES))
            odds = scoring.match_odds(candidates, evidence)
            likeliest_first = np.argsort(-odds, kind="stable")
            ranked_forms = np.take_along_axis(candidates, likeliest_first, axis=1).tolist()
            ranked_odds = np.take_along_axis(odds, likeliest_first, axis=1).tolist()
            for query, forms, form_odds in zip(unsure, ranked_forms, ranked_odds, strict=True):
                for match in self._entries.guesses(forms, form_odds, topn):
                    by_id[query].setdefault(match.id, match)
        return {query: list(matches.values()) for query, matches in by_id.items()}

    def _duplicate_chances(self, progress: Callable[[float], None] | None) -> sparse.csr_array:
        """A symmetric matrix with the chance of two forms being duplicates, where it matters."""
        size = len(self._entries.texts)
        blocks = [sparse.csr_array((0, size))]
        for start in range(0, size, _QUERIES_AT_ONCE):
            forms = np.arange(start, min(start + _QUERIES_AT_ONCE, size))
            evidence = self._search.evidence_within_list(forms)
            odds = scoring.duplicate_odds(evidence, size)
            rows, columns = np.nonzero(odds >= _LEAST_ODDS)
            kept_odds = odds[rows, columns]
            places = (rows, evidence.candidates[rows, columns])
            block = sparse.csr_array((kept_odds / (1 + kept_odds), places), (len(forms), size))
            blocks.append(block)
            if progress:
                progress((start + len(forms)) / size)
        chances = sparse.vstack(blocks, "csr")
        # Only one name of a pair may have had the other among its candidates.
        return chances.maximum(chances.T)

    def _contents(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The manifest's fields and the tables of a store."""
        for entry_id in self._entries.ids:
            if type(entry_id) not in (str, int):
                raise TypeError(
                    f"The id {entry_id!r} is a {type(entry_id).__name__}, and an export holds only "
                    "strings and integers. Use those as ids, or pickle the matcher."
                )
        meta: dict[str, Any] = {"names": len(self._entries.names), "model": None}
        tables = {"entries": storage.pack_json([self._entries.ids, self._entries.names])}
        if isinstance(self.model, EcoKeyedVectors):
            meta["model"], model_tables = self.model.contents().stored()
            meta["model_fingerprint"] = self.model.fingerprint
            tables |= {f"model.{name}": table for name, table in model_tables.items()}
        return meta, tables

    @classmethod
    def _from_store(cls, store: storage.Store, model: Encoder | PathLike | None) -> EcoMatcher:
        if model is None:
            model = _stored_model(store)
        ids, names = storage.unpack_json(store, "entries")
        matcher = cls.__new__(cls)
        matcher._build(Entries(ids, names), model)
        return matcher


def _stored_model(store: storage.Store) -> EcoKeyedVectors:
    """The vectors inside a matcher's store."""
    if store.meta["model"] is None:
        raise ValueError(
            f"{store.source} was made with an encoder that it can't hold. Give it as `model`."
        )
    tables = {name.removeprefix("model."): table for name, table in store.tables.items()}
    inner = storage.Store(
        store.meta["model"], tables, store.meta["model_fingerprint"], store.source
    )
    return EcoKeyedVectors.from_store(inner)


def _check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise ValueError(f"`threshold` is {threshold!r}. Give a number from 0 to 1, such as 0.5.")
