"""The search by one column, which is `EcoMatcher`'s. Each part of the table has its own."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from scipy.special import logit

from ..encoder import Encoder
from ..matching.matcher import MOST_MATCHES, EcoMatcher
from ..matching.pairs import PairScorer
from .comparing import distinct_pairs
from .kinds import text_form
from .records import Examples, Pair, Pairs, Progress, Quality, Reasons, Records

_KEPT_MATCHERS = 64  # each takes a megabyte or more
_LEAST_DOUBT = 5e-5  # half of what the matcher rounds its scores to


class ByName:
    """A `Search`."""

    def __init__(self, right: Records, encoder: Encoder, workers: int) -> None:
        self._names = right.columns[0]
        self._encoder = encoder
        self._workers = workers
        # A matcher gets only the names that are there, so its ids count those.
        named = (row for row, name in enumerate(self._names) if name.strip())
        self._rows_of_part = _by_part(right, named)
        self._matchers: dict[str, EcoMatcher] = {}
        self._fitted: dict[str, EcoMatcher] = {}

    def find(
        self,
        left: Records,
        wanted: int,
        threshold: float,
        rejected: Collection[Pair] = (),
        with_rivals: bool = True,
    ) -> Pairs:
        most_rejected = max(Counter(row for row, _ in rejected).values(), default=0)
        topn = min(wanted + most_rejected, MOST_MATCHES)
        triples = []
        for part, rows in _by_part(left, range(len(left))).items():
            if part not in self._rows_of_part:
                continue
            row_of_id = self._rows_of_part[part]
            queries = (left.columns[0][row] for row in rows)
            found = self._matcher(part).iter_match(queries, topn, threshold)
            for row, matches in zip(rows, found, strict=True):
                triples += [(row, row_of_id[match.id], match.score) for match in matches]
        pairs = Pairs.of(triples).by_left()
        pairs = pairs.take(~pairs.are_among(rejected))
        return pairs.take(pairs.ranks() < wanted)

    def log_odds(self, left: Records, pairs: Pairs) -> np.ndarray:
        return logit(np.clip(pairs.scores, _LEAST_DOUBT, 1 - _LEAST_DOUBT))

    def reasons(self, left: Records, lefts: np.ndarray, rights: np.ndarray) -> Reasons:
        words = [""] * len(lefts)
        queries = left.take(lefts)
        for part, places in _by_part(queries, range(len(queries))).items():
            listed = self._names_in(part)
            reason_of: dict[tuple[str, str], str] = {}
            for place in places:
                pair = (queries.columns[0][place], self._names[rights[place]])
                # A label may have joined a row to one of another part, or to one without a name.
                if pair not in reason_of and pair[1] in listed:
                    reason_of[pair] = self._matcher(part).explain(*pair).reason
                words[place] = reason_of.get(pair, "")
        return Reasons(words, np.empty((0, len(lefts))))

    def fit(self, examples: Examples, threshold: float) -> Quality:
        figures = []
        label_counts = []
        for part, places in _by_part(examples.firsts, range(len(examples.firsts))).items():
            labels = _labels_of_names(examples, places, self._names_in(part))
            if not labels:
                continue
            matcher = self._matcher(part)
            fit = matcher.fit(labels)
            self._fitted[part] = matcher
            if fit.precision is not None and fit.recall is not None:
                figures.append((fit.precision, fit.recall))
                label_counts.append(len(labels))
        if not figures:
            return Quality()
        return Quality(*np.average(figures, axis=0, weights=label_counts).tolist())

    def groups(self, threshold: float, progress: Progress) -> np.ndarray:
        # A group is known by its first row.
        groups = np.arange(len(self._names))
        done = 0
        for part, rows in self._rows_of_part.items():

            def move(share: float, done: int = done, size: int = len(rows)) -> None:
                progress((done + share * size) / len(self._names))

            if len(rows) > 1:
                numbers = self._matcher(part).groups(threshold, move)
                _, first_places = np.unique(numbers, return_index=True)
                groups[rows] = np.array(rows)[first_places[numbers]]
            done += len(rows)
        return groups

    def scores(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        rows = np.concatenate([firsts, seconds]).tolist()
        numbers: dict[str, int] = {}
        places = np.array([numbers.setdefault(self._names[row], len(numbers)) for row in rows])
        if not numbers:
            return np.empty(0)
        names, other_names, pair_places = distinct_pairs(*np.split(places, 2))
        chances = PairScorer(list(numbers), self._encoder).chances(names, other_names)
        return chances[pair_places].round(4)

    def _names_in(self, part: str) -> set[str]:
        return {self._names[row] for row in self._rows_of_part.get(part, [])}

    def _matcher(self, part: str) -> EcoMatcher:
        matcher = self._fitted.get(part) or self._matchers.get(part)
        if matcher is None:
            names = [self._names[row] for row in self._rows_of_part[part]]
            matcher = EcoMatcher(names, self._encoder, workers=self._workers)
            if len(self._matchers) >= _KEPT_MATCHERS:
                self._matchers.clear()
            self._matchers[part] = matcher
        return matcher


def _by_part(records: Records, rows: Iterable[int]) -> dict[str, list[int]]:
    if records.parts is None:
        return {"": list(rows)}
    rows_of_part = defaultdict(list)
    for row in rows:
        rows_of_part[records.parts[row]].append(row)
    return dict(rows_of_part)


def _labels_of_names(
    examples: Examples, places: list[int], listed: set[str]
) -> list[tuple[str, str, bool]]:
    """The labels that are about listed names. Those that tell namesakes apart are about rows."""
    verdicts = defaultdict(set)
    labels = {}
    for place in places:
        query = examples.firsts.columns[0][place]
        name = examples.seconds.columns[0][place]
        if query.strip() and name in listed:
            forms = frozenset([text_form(query), text_form(name)])
            is_match = bool(examples.are_matches[place])
            verdicts[forms].add(is_match)
            labels[forms] = (query, name, is_match)

    def is_of_several_things(form: str) -> bool:
        return False in verdicts.get(frozenset([form]), ())

    return [
        label
        for forms, label in labels.items()
        if len(forms) == 2
        and len(verdicts[forms]) == 1
        and not any(map(is_of_several_things, forms))
    ]
