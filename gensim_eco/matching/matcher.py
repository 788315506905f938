"""`EcoMatcher`: matching queries to a list of names, and finding the list's duplicates."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..cores import available_cores
from ..encoder import Adapter, Encoder
from ..inputs import many
from ..notices import write_notice
from ..opening import as_encoder
from ..paths import PathLike
from ..store import storage
from ..vectors import EcoKeyedVectors
from . import learning
from .batches import in_threads
from .duplicates import duplicate_chances, group_numbers
from .entries import EXACT, Entries, NameMatch, checked_text
from .explanation import Explanation, paired_words, remarks_on, word_pairs
from .features import Evidence
from .ranking import Ranked, guesses, rank
from .reader import Reader
from .refitting import Fit
from .scorer import Scorer, bundled_scorer
from .scripts import ScriptCheck
from .search import CANDIDATES, NameSearch, Queries
from .verdicts import Label, Verdicts, checked_labels

KIND = "matcher"
MOST_MATCHES = 1000
_QUERIES_AT_ONCE = 2048
_SMALLEST_BATCH = 512
_BATCHES_FOR_A_WORKER = 3  # that are read ahead
_MOST_FROM_A_GLANCE = 3  # in a long list, a glance may settle a query that wants so few matches
_LEAST_RIVAL = 0.05  # the score from which another entry is worth a mention


class EcoMatcher:
    """Finds the entry of a list that a query means, by spelling, meaning and order.

    A score is 1 for the very name, and 0.99 for one that differs in case, accents or punctuation
    alone. Any other estimates the chance that the match is right, and is at most 0.98.

    Args:
        names: a list or a pandas or polars column, where a name's id is its place from 0; or a
            mapping from each id to one name or several.
        model: a name such as "en" or "xx", a model's folder, or any `Encoder`.
        workers: the threads for long lists, by default one for each core. They change no answer.

    >>> matcher = EcoMatcher({"D1": ["heart attack", "myocardial infarction"], "D2": "aspirin"})
    >>> [[match.id for match in found] for found in matcher.match(["asprin", "tax law", None])]
    [['D2'], [], []]
    >>> EcoMatcher(["John Smith", "Acme Ltd", "Smith, John"]).groups()
    [0, 1, 0]
    """

    def __init__(
        self,
        names: Iterable[Any] | Mapping[Any, Any],
        model: Encoder | PathLike = "en",
        workers: int | None = None,
    ) -> None:
        if workers is not None and not (isinstance(workers, Integral) and workers >= 1):
            raise ValueError(f"`workers` is {workers!r}. Give 1 or more, or None for every core.")
        self._build(Entries.of(names), model, bundled_scorer(), [])
        self.workers = workers

    def _build(
        self, entries: Entries, model: Encoder | PathLike, scorer: Scorer, labels: Iterable[Any]
    ) -> None:
        self.workers = None
        self._entries = entries
        self._encoder = Adapter(as_encoder(model))
        if self._encoder.encoder is model:  # the user holds it too, and may change it
            self._encoder = self._encoder.fixed()
        self._scorer = scorer
        self._verdicts = Verdicts(entries, (Label(*label) for label in labels))
        self._scripts = ScriptCheck(self._encoder)
        self._scripts.check(entries.texts)
        self._reader = Reader(self._encoder)
        self._search = NameSearch(entries.texts, self._reader, scorer.lexicon)

    @property
    def scorer(self) -> Scorer:
        """What turns evidence into scores. It is stored with the matcher."""
        return self._scorer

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
        """Match a stream of queries, reading only a few thousand ahead for each worker.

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
        chances = duplicate_chances(self._search, self._scorer, self._threads(), progress)
        return group_numbers(self._entries, chances, threshold, self._verdicts.among_names())

    def explain(self, query: str, name: str) -> Explanation:
        """Tell how a query got its score for one name.

        Args:
            query: any text.
            name: a name of the list.

        Returns:
            The words as they were paired, how each pair agrees, and any rival. It prints as a
            table.

        >>> matcher = EcoMatcher(["Microsoft", "Micron"])
        >>> matcher.explain("Microsoft Corp", "Microsoft").reason
        'corp: legal form only in the query'
        """
        query = checked_text(query, "query")
        name = checked_text(name, "name")
        places = self._entries.places_of(name)
        if not places:
            raise ValueError(
                f"{name!r} is not in the matcher's list. Give the query first, and then one of "
                "`names`, such as the name of a match."
            )
        entry_id = self._entries.ids[places[0]]
        form = int(self._entries.forms[places[0]])

        queries = self._search.read([query])
        sure = self._sure_matches(query, MOST_MATCHES)

        def search(is_glance: bool) -> tuple[Evidence, list[NameMatch]]:
            evidence, odds = self._weigh(queries, is_glance, added=np.array([form]))
            [ranked] = rank(evidence, odds, 1)
            return evidence, self._with_guesses(query, sure, ranked, MOST_MATCHES)

        # The score must be that of `match`, which may have ended with a glance.
        evidence, matches = search(is_glance=self._search.is_long)
        if self._search.is_long and not self._is_settled(matches, topn=1):
            evidence, matches = search(is_glance=False)

        unmatched = NameMatch(entry_id, name, 0.0)
        found = next((match for match in matches if match.id == entry_id), unmatched)
        rivals = (match for match in matches if match.id != entry_id)
        rival = next((match for match in rivals if match.score >= _LEAST_RIVAL), None)

        query_partners, name_partners = self._search.pairer.partners(queries.view, 0, form)
        pairs = word_pairs(
            paired_words(queries.names, 0, query_partners),
            paired_words(self._search.names, form, name_partners),
        )
        remarks = []
        for pair in np.flatnonzero(evidence.names == form).tolist():  # none if one has no words
            remarks += remarks_on(evidence, pair)
        if self._entries.form_named(found.name) != form:
            remarks.append(f"the score is that of the entry's name {found.name!r}")
        accepted, rejected = self._verdicts.on(query)
        if entry_id in accepted or entry_id in rejected:
            remarks.append("a label decides")
        return Explanation(query, name, found.score, pairs, remarks, rival)

    def fit(
        self,
        pairs: Iterable[tuple[str, str, bool]] = (),
        equal_words: Iterable[Iterable[str]] = (),
        ignored_words: Iterable[str] = (),
    ) -> Fit:
        """Learn from corrections, which add to those of earlier calls.

        From then on `match` and `groups` obey every label. With 20 labels or more, the scorer is
        refitted too, and its scores are shifted so that 0.5 is the best threshold.

        Args:
            pairs: each a query, a name of the list, and whether the query means that name.
            equal_words: groups of words or short phrases that stand for each other.
            ignored_words: words or short phrases that count for nothing.

        Returns:
            The precision and recall of the refitted scorer, by cross-validation.

        >>> matcher = EcoMatcher(["IBM", "Acme Fabrication"])
        >>> _ = matcher.fit([("Big Blue", "IBM", True)], equal_words=[("mfg", "fabrication")])
        >>> [found[0].name for found in matcher.match(["big blue", "Acme Mfg"])]
        ['IBM', 'Acme Fabrication']
        """
        labels = checked_labels(pairs, self._entries)
        verdicts = Verdicts(self._entries, [*self._verdicts.labels, *labels])
        lexicon = learning.with_words(self._scorer.lexicon, equal_words, ignored_words)
        search = self._search
        if lexicon is not self._scorer.lexicon:
            search = NameSearch(self._entries.texts, self._reader, lexicon)

        scorer = replace(self._scorer, lexicon=lexicon)
        self._scorer, fit = learning.refitted(scorer, verdicts.labels, self._entries, search)
        self._search = search
        self._verdicts = verdicts
        return fit

    def export(self, folder: PathLike) -> None:
        """Write the entries, the scorer, the labels and any ECO vectors, without pickle.

        Args:
            folder: where to write. An earlier export there is replaced.

        >>> EcoMatcher(["Acme Ltd", "Globex"]).export("companies")
        """
        storage.write_store(folder, KIND, *self._contents())
        holds_vectors = isinstance(self.model, EcoKeyedVectors)
        write_notice(folder, self.model if holds_vectors else None, holds_scorer=True)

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
        return {
            "ids": self._entries.ids,
            "names": self._entries.names,
            "model": self.model,
            "scorer": self._scorer,
            "labels": [tuple(label) for label in self._verdicts.labels],
            "workers": self.workers,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.2 stored only the first three.
        scorer = state.get("scorer") or bundled_scorer()
        entries = Entries(state["ids"], state["names"])
        self._build(entries, state["model"], scorer, state.get("labels", ()))
        self.workers = state.get("workers")

    def _threads(self) -> int:
        return self.workers or available_cores()

    def _match_stream(
        self, queries: Iterator[str], topn: int, threshold: float
    ) -> Iterator[list[NameMatch]]:
        # More matches for each query mean fewer queries at a time, in the same memory.
        batch_size = _QUERIES_AT_ONCE * CANDIDATES // max(topn, CANDIDATES)
        ahead = batch_size * _BATCHES_FOR_A_WORKER * self._threads()
        while some := list(islice(queries, ahead)):
            matches_of = self._match_some(list(dict.fromkeys(some)), topn, batch_size)
            for query in some:
                yield [match for match in matches_of[query] if match.score >= threshold]

    def _match_some(
        self, queries: list[str], topn: int, batch_size: int
    ) -> dict[str, list[NameMatch]]:
        """The matches of each of these different queries."""
        self._scripts.check(queries)
        matches_of = {query: self._sure_matches(query, topn) for query in queries}
        unsure = [query for query in queries if query.strip() and len(matches_of[query]) < topn]

        if unsure and self._search.is_long and topn <= _MOST_FROM_A_GLANCE:
            unsettled = []
            for query, ranked in self._rank(unsure, topn, batch_size, is_glance=True):
                matches = self._with_guesses(query, matches_of[query], ranked, topn)
                if self._is_settled(matches, topn):
                    matches_of[query] = matches
                else:
                    unsettled.append(query)
            unsure = unsettled

        for query, ranked in self._rank(unsure, topn, batch_size, is_glance=False):
            matches_of[query] = self._with_guesses(query, matches_of[query], ranked, topn)
        return matches_of

    def _is_settled(self, matches: list[NameMatch], topn: int) -> bool:
        """Whether what a glance found makes a full search needless."""
        settling_score = self._scorer.calibration.settling_score
        return len(matches) >= topn and matches[0].score >= settling_score

    def _rank(
        self, queries: list[str], topn: int, batch_size: int, is_glance: bool
    ) -> Iterator[tuple[str, Ranked]]:
        """Each query with the candidates that a glance or a full search finds for it."""
        # Even a few batches are shared among all threads.
        batch_size = min(batch_size, max(len(queries) // self._threads() + 1, _SMALLEST_BATCH))
        starts = range(0, len(queries), batch_size)
        batches = (self._search.read(queries[start : start + batch_size]) for start in starts)

        def ranked_of(batch: Queries) -> list[Ranked]:
            evidence, odds = self._weigh(batch, is_glance, topn)
            return rank(evidence, odds, len(batch.names))

        results = in_threads(ranked_of, batches, len(starts), self._threads())
        return zip(queries, chain.from_iterable(results), strict=True)

    def _weigh(
        self, queries: Queries, is_glance: bool, topn: int = 1, added: np.ndarray | None = None
    ) -> tuple[Evidence, np.ndarray]:
        """The evidence for the queries' candidates, and their odds."""
        is_multilingual = self._search.is_multilingual
        if is_glance:
            evidence = self._search.glance(queries, added)
            odds = self._scorer.match_odds(evidence, is_multilingual)
            return evidence, odds / self._scorer.calibration.glance_excess
        evidence = self._search.evidence(queries, max(topn, CANDIDATES), added)
        return evidence, self._scorer.match_odds(evidence, is_multilingual)

    def _sure_matches(self, query: str, topn: int) -> list[NameMatch]:
        """Those that need no scorer: by a label, and then by the query's form."""
        accepted, rejected = self._verdicts.on(query)
        by_id: dict[Hashable, NameMatch] = {}
        for entry_id, name in accepted.items():
            by_id[entry_id] = NameMatch(entry_id, name, EXACT)
        for entry_id, match in self._entries.alike(query, topn + len(rejected)).items():
            if entry_id not in rejected:
                by_id.setdefault(entry_id, match)
        return list(by_id.values())[:topn]

    def _with_guesses(
        self, query: str, sure: list[NameMatch], ranked: Ranked, topn: int
    ) -> list[NameMatch]:
        """The sure matches, and then the likeliest others."""
        _, rejected = self._verdicts.on(query)
        sure_ids = {match.id for match in sure}
        guessed = guesses(ranked, self._entries, self._scorer, topn, rejected)
        return (sure + [match for match in guessed if match.id not in sure_ids])[:topn]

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
        tables["labels"] = storage.pack_json(self._verdicts.labels)
        meta["scorer"], scorer_tables = self._scorer.stored()
        tables |= {f"scorer.{name}": table for name, table in scorer_tables.items()}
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
        scorer = bundled_scorer()
        labels = []
        if "scorer" in store.meta:  # version 0.2 stored none
            scorer = Scorer.from_store(_inner_store(store, "scorer", fingerprint=""))
            labels = storage.unpack_json(store, "labels")
        matcher = cls.__new__(cls)
        matcher._build(Entries(ids, names), model, scorer, labels)
        return matcher


def _stored_model(store: storage.Store) -> EcoKeyedVectors:
    """The vectors inside a matcher's store."""
    if store.meta["model"] is None:
        raise ValueError(
            f"{store.source} was made with an encoder that it can't hold. Give it as `model`."
        )
    return EcoKeyedVectors.from_store(_inner_store(store, "model", store.meta["model_fingerprint"]))


def _inner_store(store: storage.Store, part: str, fingerprint: str) -> storage.Store:
    """The store that a matcher's holds under this name."""
    tables = {
        name.removeprefix(f"{part}."): table
        for name, table in store.tables.items()
        if name.startswith(f"{part}.")
    }
    return storage.Store(store.meta[part], tables, fingerprint, store.source)


def _check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise ValueError(f"`threshold` is {threshold!r}. Give a number from 0 to 1, such as 0.5.")
