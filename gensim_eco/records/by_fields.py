"""The search by several columns, each of which gives its own evidence."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import expit

from ..encoder import Encoder
from . import linkage
from .candidates import RowIndex
from .cells import MISSING, Cells
from .comparing import Comparison, compare, distinct_pairs
from .fields import Field, FieldCells, Level
from .kinds import Kind, form_reader, kind_of
from .learning import Sample, first_weights, learn_weights
from .meanings import Meanings
from .records import Examples, Pair, Pairs, Progress, Quality, Reasons, Records, evenly_spaced
from .refitting import Correction, refit
from .weights import PRIOR_ROWS

SAMPLE = 10_000  # rows from whose candidates the weights are learnt
_CANDIDATES = 20
_RANDOM_PAIRS = 50_000
_ROWS_AT_ONCE = 4096
_PAIRS_AT_ONCE = 1 << 17
_IN_DOUBT = (-6, 10)  # log odds by spelling, between which the meanings of names are asked for
_SURE = 10  # log odds of two full rows with equal values, at least
_RIVALRY = 0.5  # what a rival's odds count for, so that two equally good rows both pass 0.5
_KEPT_ANSWERS = 1000  # of each sort, which refitting holds against the labels
_LEAST_CHANCE = 0.02  # of a pair of duplicates that is worth keeping in memory
_ASKERS = 10  # rows of a large group that look beyond it
_MOST_CANDIDATES = 1000

_WORDS_OF_LEVEL = {
    Level.MISSING: "is missing",
    Level.DIFFERENT: "differs",
    Level.MOVED: "stands in another column",
    Level.SOME: "differs in part",
    Level.MOST: "is much alike",
    Level.CONTAINED: "is shorter in one",
    Level.CLOSE: "is nearly the same",
    Level.EQUAL: "is the same",
}

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class _Rows(NamedTuple):
    """Some rows, ready to be compared. `parts` has a hash of each one's part."""

    fields: list[FieldCells]
    parts: np.ndarray

    @property
    def columns(self) -> list[Cells]:
        return [field.cells for field in self.fields]


class ByFields:
    """A `Search`. `sample` has rows of the left table, or is None if `right` is to be grouped."""

    def __init__(
        self,
        right: Records,
        sample: Records | None,
        titles: Sequence[str],
        encoder: Encoder,
        workers: int,
    ) -> None:
        self._titles = titles
        self._workers = workers
        self._has_parts = right.parts is not None
        left = right if sample is None else sample
        kinds = [kind_of(*both) for both in zip(left.columns, right.columns, strict=True)]
        # Rows of one part agree on it, which is evidence like any other.
        kinds += [Kind.PART] * self._has_parts
        self._left_readers = list(map(form_reader, kinds, _all_columns(left)))
        self._right_readers = list(map(form_reader, kinds, _all_columns(right)))

        columns = list(map(Cells, _all_columns(right), self._right_readers))
        self._first_copies = _first_copies(columns)
        self._originals = np.unique(self._first_copies)
        self._fields = [
            Field(kind, cells, self._originals) for kind, cells in zip(kinds, columns, strict=True)
        ]
        self._right = self._rows(columns)
        self._meanings = Meanings(self._right.fields, encoder)
        indexed = self._originals if sample is None else np.arange(len(right))
        self._index = RowIndex(columns, self._right.parts, indexed)

        self._correction = Correction.none(len(kinds))
        self._learn(sample)

    def find(
        self,
        left: Records,
        wanted: int,
        threshold: float,
        rejected: Collection[Pair] = (),
        with_rivals: bool = True,
    ) -> Pairs:
        def find_some(some: np.ndarray) -> Pairs:
            rows = self._read(left.take(some), self._left_readers)
            lefts, rights = self._candidates(rows, np.arange(len(some)), max(wanted, _CANDIDATES))
            pairs = Pairs(some[lefts], rights, self._log_odds(rows, lefts, rights))
            pairs = pairs.take(~pairs.are_among(rejected))
            pairs = pairs.take(np.lexsort((pairs.rights, -pairs.scores, pairs.lefts)))
            log_odds = self._against_rivals(pairs) if with_rivals else pairs.scores
            pairs = pairs._replace(scores=expit(log_odds).round(4))
            return pairs.take((pairs.scores >= threshold) & (pairs.ranks() < wanted))

        return Pairs.joined(self._map(find_some, _pieces(np.arange(len(left)), _ROWS_AT_ONCE)))

    def log_odds(self, left: Records, pairs: Pairs) -> np.ndarray:
        return np.concatenate([np.empty(0), *self._map_pairs(self._log_odds, left, pairs)])

    def reasons(self, left: Records, lefts: np.ndarray, rights: np.ndarray) -> Reasons:
        words: list[str] = []
        field_scores = [np.empty((len(self._titles), 0))]
        for some in _pieces(np.arange(len(lefts)), _ROWS_AT_ONCE):
            rows = self._read(left.take(lefts[some]), self._left_readers)
            comparison = self._compare(rows, self._right, np.arange(len(some)), rights[some])
            evidence = self._weights.evidence(comparison)
            evidence += self._correction.of_fields(evidence, comparison.levels)
            scores = np.where(comparison.levels == Level.MISSING, np.nan, expit(evidence).round(4))
            field_scores.append(scores[: len(self._titles)])
            words += map(self._in_words, comparison.levels.T.tolist())
        return Reasons(words, np.hstack(field_scores))

    def are_namesakes(self, left: Records, pairs: Pairs) -> np.ndarray:
        """Whether each pair has nearly the same name, however its other columns compare."""

        def have_one_name(rows: _Rows, lefts: np.ndarray, rights: np.ndarray) -> np.ndarray:
            levels = self._compare(rows, self._right, lefts, rights).levels
            return self._weights.roles.have_one_name(levels)

        return np.concatenate([np.empty(0, bool), *self._map_pairs(have_one_name, left, pairs)])

    def fit(self, examples: Examples, threshold: float) -> Quality:
        firsts = self._read(examples.firsts, self._left_readers)
        seconds = self._read(examples.seconds, self._right_readers)
        rows = np.arange(len(examples.are_matches))
        labelled = self._compare(firsts, seconds, rows, rows)
        # A label that tells equal rows apart is obeyed, but no weight could explain it.
        telling = np.flatnonzero(~_are_equal(labelled) | examples.are_matches)
        self._correction, quality = refit(
            self._weights,
            labelled.take(telling),
            examples.are_matches[telling],
            self._earlier_answers,
            threshold,
        )
        return quality

    def groups(self, threshold: float, progress: Progress) -> np.ndarray:
        size = len(self._first_copies)
        links = self._links(self._originals, _CANDIDATES + 1, progress)
        groups = linkage.cores(links, size, threshold)

        # All the candidates of a row in a large group may be in that group.
        further = [links]
        for members in linkage.members_of_large_groups(groups, _CANDIDATES):
            askers = members[evenly_spaced(len(members), _ASKERS)]
            wanted = min(2 * len(members) + _CANDIDATES, _MOST_CANDIDATES)
            further.append(self._links(askers, wanted, lambda share: None))
        groups = linkage.with_strays(groups, Pairs.joined(further), threshold)

        rows = np.arange(size)
        copies = np.flatnonzero(self._first_copies != rows)
        joining = copies[self.scores(copies, self._first_copies[copies]) >= threshold]
        groups[joining] = groups[self._first_copies[joining]]
        return groups

    def scores(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        def score_some(some: np.ndarray) -> np.ndarray:
            return self._log_odds(self._right, firsts[some], seconds[some])

        pieces = _pieces(np.arange(len(firsts)), _PAIRS_AT_ONCE)
        log_odds = np.concatenate([np.empty(0), *self._map(score_some, pieces)])
        # The weights were learnt without copies, so their prior may expect no duplicates at all.
        prior_of_a_copy = -np.log(len(self._originals) + PRIOR_ROWS)
        is_copy = self._first_copies[firsts] == self._first_copies[seconds]
        log_odds[is_copy] += max(prior_of_a_copy - self._weights.prior, 0)
        return expit(log_odds).round(4)

    def _learn(self, sample: Records | None) -> None:
        if sample is None:
            left = self._right
            searches = self._originals[evenly_spaced(len(self._originals), SAMPLE)]
        else:
            left = self._read(sample, self._left_readers)
            searches = np.arange(len(sample))
        lefts, rights = self._candidates(left, searches, _CANDIDATES)
        random_lefts, random_rights = _random_pairs(searches, self._originals)
        if sample is None:
            lefts, rights = _without_selves(lefts, rights)
            random_lefts, random_rights = _without_selves(random_lefts, random_rights)

        to_learn_from = Sample(
            lefts=lefts,
            candidates=compare(left.fields, self._right.fields, lefts, rights),
            random_pairs=compare(left.fields, self._right.fields, random_lefts, random_rights),
            searches=len(searches),
            searched=len(self._originals),
            is_one_table=sample is None,
        )
        weights = first_weights(self._fields, to_learn_from)
        self._weights_of_spelling = learn_weights(weights, to_learn_from)
        self._add_meanings(to_learn_from.candidates, left, self._right, lefts, rights)
        self._weights = learn_weights(self._weights_of_spelling, to_learn_from)

        is_match = self._weights.log_odds(to_learn_from.candidates) > 0
        sorts = [np.flatnonzero(is_match), np.flatnonzero(~is_match)]
        kept = [pairs[evenly_spaced(len(pairs), _KEPT_ANSWERS)] for pairs in sorts]
        self._earlier_answers = to_learn_from.candidates.take(np.concatenate(kept))

    def _links(self, rows: np.ndarray, wanted: int, progress: Progress) -> Pairs:
        """The likely duplicates of these rows. A pair is there once, with its earlier row first."""

        def pack_candidates(some: np.ndarray) -> np.ndarray:
            lefts, rights = _without_selves(*self._candidates(self._right, some, wanted))
            return np.minimum(lefts, rights) << 32 | np.maximum(lefts, rights)

        def score_some(some: np.ndarray) -> Pairs:
            firsts = some >> 32
            seconds = some & 0xFFFFFFFF
            chances = expit(self._log_odds(self._right, firsts, seconds))
            return Pairs(firsts, seconds, chances).take(chances >= _LEAST_CHANCE)

        # Finding the candidates is about a third of the work.
        pieces = _pieces(rows, _ROWS_AT_ONCE)
        found = self._map(pack_candidates, pieces, lambda share: progress(share / 3))
        packed = np.concatenate([np.empty(0, np.int64), *found])
        packed.sort()
        packed = packed[np.diff(packed, prepend=-1) > 0]
        pieces = _pieces(packed, _PAIRS_AT_ONCE)
        return Pairs.joined(
            self._map(score_some, pieces, lambda share: progress((1 + 2 * share) / 3))
        )

    def _read(self, records: Records, readers: list[Callable[[str], str]]) -> _Rows:
        return self._rows(list(map(Cells, _all_columns(records), readers)))

    def _rows(self, columns: list[Cells]) -> _Rows:
        fields = [field.read(cells) for field, cells in zip(self._fields, columns, strict=True)]
        if self._has_parts:
            return _Rows(fields, columns[-1].of_rows(columns[-1].hashes))
        return _Rows(fields, np.zeros(len(columns[0].values), np.uint64))

    def _candidates(
        self, left: _Rows, rows: np.ndarray, wanted: int
    ) -> tuple[np.ndarray, np.ndarray]:
        lefts, rights = self._index.pairs(left.columns, left.parts, rows, wanted)
        if not self._has_parts:
            return lefts, rights
        # A blank row still shares its part with others.
        is_filled = self._is_filled(left, lefts) & self._is_filled(self._right, rights)
        return lefts[is_filled], rights[is_filled]

    def _is_filled(self, table: _Rows, rows: np.ndarray) -> np.ndarray:
        """Whether each of these rows has any compared cell."""
        compared = table.columns[: len(self._titles)]
        return np.any([cells.values[rows] != MISSING for cells in compared], axis=0)

    def _compare(
        self, left: _Rows, right: _Rows, lefts: np.ndarray, rights: np.ndarray
    ) -> Comparison:
        comparison = compare(left.fields, right.fields, lefts, rights)
        self._add_meanings(comparison, left, right, lefts, rights)
        return comparison

    def _add_meanings(
        self,
        comparison: Comparison,
        left: _Rows,
        right: _Rows,
        lefts: np.ndarray,
        rights: np.ndarray,
    ) -> None:
        """Revise the levels of the pairs that spelling leaves in doubt. That is slow for all."""
        weights = self._weights_of_spelling
        evidence = weights.evidence(comparison)
        at_best = weights.prior + evidence.sum(axis=0)
        at_worst = at_best - weights.overrating(evidence, comparison.levels)
        lowest, highest = _IN_DOUBT
        pairs = np.flatnonzero((at_best > lowest) & (at_worst < highest))
        comparison.levels[:, pairs] = self._meanings.revised(
            comparison.levels[:, pairs], left.fields, right.fields, lefts[pairs], rights[pairs]
        )

    def _log_odds(self, left: _Rows, lefts: np.ndarray, rights: np.ndarray) -> np.ndarray:
        comparison = self._compare(left, self._right, lefts, rights)
        log_odds = self._correction.applied(self._weights, comparison)
        return np.where(_are_equal(comparison), np.maximum(log_odds, 0) + _SURE, log_odds)

    def _against_rivals(self, pairs: Pairs) -> np.ndarray:
        """The pairs' log odds, less those of their best rival. A row's copy is not its rival."""
        best_places = np.arange(len(pairs.lefts)) - pairs.ranks()
        originals = self._first_copies[pairs.rights]
        is_best = originals == originals[best_places]
        second_best = np.full(len(is_best), -np.inf)
        np.maximum.at(second_best, best_places[~is_best], pairs.scores[~is_best])
        rivals = np.where(is_best, second_best[best_places], pairs.scores[best_places])
        return pairs.scores - np.logaddexp(0, rivals + np.log(_RIVALRY))

    def _in_words(self, levels: list[int]) -> str:
        # The part has a level but no title.
        pieces = zip(self._titles, levels, strict=False)
        return "; ".join(f"{title} {_WORDS_OF_LEVEL[Level(level)]}" for title, level in pieces)

    def _map_pairs(
        self,
        work: Callable[[_Rows, np.ndarray, np.ndarray], Result],
        left: Records,
        pairs: Pairs,
    ) -> Iterator[Result]:
        """The results for the pairs, a piece at a time. Each piece reads only its own left rows."""

        def work_on_some(some: np.ndarray) -> Result:
            lefts, places = np.unique(pairs.lefts[some], return_inverse=True)
            rows = self._read(left.take(lefts), self._left_readers)
            return work(rows, places, pairs.rights[some])

        return self._map(work_on_some, _pieces(np.arange(len(pairs.lefts)), _ROWS_AT_ONCE))

    def _map(
        self,
        work: Callable[[Piece], Result],
        pieces: Sequence[Piece],
        progress: Progress = lambda share: None,
    ) -> Iterator[Result]:
        """The results in order. The pieces are the same for any number of workers."""
        pool = ThreadPoolExecutor(self._workers)
        try:
            for done, result in enumerate(pool.map(work, pieces), start=1):
                progress(done / len(pieces))
                yield result
        finally:
            pool.shutdown(cancel_futures=True)


def _all_columns(records: Records) -> list[list[str]]:
    if records.parts is None:
        return records.columns
    return [*records.columns, records.parts]


def _first_copies(columns: list[Cells]) -> np.ndarray:
    """For each row, the first that has the same values."""
    sorts = np.zeros(len(columns[0].values), np.int64)
    for cells in columns:
        _, _, sorts = distinct_pairs(sorts, cells.values - MISSING)
    _, first_rows = np.unique(sorts, return_index=True)
    return first_rows[sorts]


def _are_equal(comparison: Comparison) -> np.ndarray:
    return (comparison.levels == Level.EQUAL).all(axis=0)


def _random_pairs(lefts: np.ndarray, rights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not len(lefts) or not len(rights):
        return lefts[:0], rights[:0]
    chance = np.random.default_rng(0)
    drawn = (chance.choice(lefts, _RANDOM_PAIRS), chance.choice(rights, _RANDOM_PAIRS))
    return distinct_pairs(*drawn)[:2]


def _without_selves(lefts: np.ndarray, rights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return lefts[lefts != rights], rights[lefts != rights]


def _pieces(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]
