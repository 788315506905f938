"""`EcoMatcher`: matching queries to a list of names, and finding the list's duplicates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from .encoder import Adapter, Encoder
from .inputs import many
from .matching import scoring
from .matching.entries import Entries, NameMatch, checked_text
from .matching.grouping import average_linkage
from .matching.names import Reader
from .matching.search import CANDIDATES, NameSearch
from .notices import write_notice
from .opening import as_encoder
from .paths import PathLike
from .store import storage
from .vectors import EcoKeyedVectors

KIND = "matcher"
MOST_MATCHES = 1000
_QUERIES_AT_ONCE = 4096
_BOLDNESS = 2  # on dev lists, doubling the odds gains far more duplicates than it costs
_LONG_LIST = 200  # names; a shorter one can't tell its kind, so its pairs count more as matches
_LEAST_CHANCE = 0.02  # of a pair of duplicates that is worth keeping in memory


class EcoMatcher:
    """Finds the entry of a list that a query means, by spelling, meaning and order.

    A score is 1 for the very name, and 0.99 for one that differs in case, accents or punctuation
    alone. Any other estimates the chance that the match is right, and is at most 0.98.

    Args:
        names: a list or a pandas or polars column, where a name's id is its place from 0; or a
            mapping from each id to one name or several.
        model: "en", a folder of vectors, or any `Encoder`.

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
        self._entries, self._encoder = entries, Adapter(as_encoder(model)).fixed()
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
        """For each query a list of its matches, best first, each with `id`, `name` and `score`.

        An id is given once, with its best name. Of equal scores, the earlier entry comes first.

        Args:
            queries: strings, in a list, a column or any iterable. A missing one has no match.
            topn: the most matches for a query, up to 1,000.
            threshold: the lowest score to give, from 0 to 1.
        """
        return list(self.iter_match(queries, topn, threshold))

    def iter_match(
        self, queries: Iterable[Any], topn: int = 1, threshold: float = 0.5
    ) -> Iterator[list[NameMatch]]:
        """What `match` gives, query by query. It reads only a few thousand `queries` ahead."""
        if not isinstance(topn, Integral) or not 1 <= int(topn) <= MOST_MATCHES:
            raise ValueError(f"`topn` is {topn!r}. Give a whole number from 1 to {MOST_MATCHES:,}.")
        _check_threshold(threshold)
        texts = (checked_text(query, "queries") for query in many(queries, "queries"))
        size = _QUERIES_AT_ONCE * CANDIDATES // max(topn, CANDIDATES)
        batches = iter(lambda: list(islice(texts, size)), [])
        return (found for batch in batches for found in self._match(batch, topn, threshold))

    def groups(
        self, threshold: float = 0.5, progress: Callable[[float], None] | None = None
    ) -> list[int]:
        """A number for each name, which its duplicates share. Groups count from 0, in order.

        Ids play no part, and each missing name is a group of its own.

        Args:
            threshold: two groups join if the mean score of their pairs of names is at least this.
            progress: is passed the share that is done, from 0 to 1.
        """
        _check_threshold(threshold)
        entries, size = self._entries, len(self._entries.texts)
        blocks = [sparse.csr_array((0, size))]
        for start in range(0, size, _QUERIES_AT_ONCE):
            forms = np.arange(start, min(start + _QUERIES_AT_ONCE, size))
            found, evidence = self._search.kinship(entries.texts, forms)
            odds = _BOLDNESS * scoring.odds("group", found, evidence)
            if size < _LONG_LIST:
                plain = scoring.odds("match", found, evidence[:, :, : evidence.shape[2] // 2])
                odds = odds ** (size / _LONG_LIST) * plain ** (1 - size / _LONG_LIST)
            at = np.nonzero(odds >= _LEAST_CHANCE)
            parts = (odds / (1 + odds))[at], (at[0], found[at])
            blocks.append(sparse.csr_array(parts, (len(forms), size)))
            if progress:
                progress((start + len(forms)) / size)
        chances = sparse.vstack(blocks, "csr")
        labels = average_linkage(chances.maximum(chances.T), threshold)
        numbers: dict[int, int] = {}
        return [
            numbers.setdefault(labels[form] if name.strip() else ~at, len(numbers))
            for at, (form, name) in enumerate(
                zip(entries.forms.tolist(), entries.names, strict=True)
            )
        ]

    def export(self, folder: PathLike) -> None:
        """Write the names, the ids and any ECO vectors to `folder`, for `load`, without pickle."""
        storage.write_store(folder, KIND, *self._contents())
        holds_vectors = isinstance(self.model, EcoKeyedVectors)
        write_notice(folder, self.model if holds_vectors else None)

    def to_bytes(self) -> bytes:
        """What `export` writes, as one blob."""
        return storage.store_to_bytes(KIND, *self._contents())

    @classmethod
    def load(cls, folder: PathLike, model: Encoder | PathLike | None = None) -> EcoMatcher:
        """Open `folder`. Give its `model` if that was another encoder than ECO vectors."""
        return cls._from_store(storage.read_store(folder, KIND), model)

    @classmethod
    def from_bytes(cls, data: bytes, model: Encoder | PathLike | None = None) -> EcoMatcher:
        """Read `to_bytes`' output, as `load` does a folder."""
        return cls._from_store(storage.store_from_bytes(data, KIND), model)

    def __getstate__(self) -> dict[str, Any]:
        return {"ids": self._entries.ids, "names": self._entries.names, "model": self.model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._build(Entries(state["ids"], state["names"]), state["model"])

    def _match(self, queries: list[str], topn: int, threshold: float) -> Iterator[list[NameMatch]]:
        matches = {query: self._entries.alike(query, topn) for query in queries}
        unsure = [query for query, own in matches.items() if len(own) < topn and query.strip()]
        if unsure:
            found, evidence = self._search.evidence(unsure, max(topn, CANDIDATES))
            odds = scoring.odds("match", found, evidence)
            order = np.argsort(-odds, kind="stable")
            found, odds = (np.take_along_axis(part, order, 1).tolist() for part in (found, odds))
            for query, forms, own in zip(unsure, found, odds, strict=True):
                for match in self._entries.guesses(forms, own, sum(own), topn):
                    matches[query].setdefault(match.id, match)
        for query in queries:
            yield [match for match in matches[query].values() if match.score >= threshold][:topn]

    def _contents(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        for key in self._entries.ids:
            if type(key) not in (str, int):
                raise TypeError(
                    f"The id {key!r} is a {type(key).__name__}, and an export holds only strings "
                    "and integers. Use those as ids, or pickle the matcher."
                )
        meta: dict[str, Any] = {"names": len(self._entries.names), "model": None}
        tables = {"entries": storage.pack_json([self._entries.ids, self._entries.names])}
        if isinstance(self.model, EcoKeyedVectors):
            meta["model"], own = self.model.contents().stored()
            meta["model_fingerprint"] = self.model.fingerprint
            tables |= {f"model.{name}": table for name, table in own.items()}
        return meta, tables

    @classmethod
    def _from_store(cls, store: storage.Store, model: Encoder | PathLike | None) -> EcoMatcher:
        if model is None and store.meta["model"] is None:
            raise ValueError(
                f"{store.source} was made with an encoder that it can't hold. Give it as `model`."
            )
        if model is None:
            tables = {name.removeprefix("model."): table for name, table in store.tables.items()}
            own = store.meta["model"], tables, store.meta["model_fingerprint"], store.source
            model = EcoKeyedVectors.from_store(storage.Store(*own))
        matcher = cls.__new__(cls)
        matcher._build(Entries(*storage.unpack_json(store, "entries")), model)
        return matcher


def _check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise ValueError(f"`threshold` is {threshold!r}. Give a number from 0 to 1, such as 0.5.")
