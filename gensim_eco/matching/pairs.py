"""Scoring given pairs of names, with no search and no rivals. The fields of records need that."""

from collections.abc import Sequence

import numpy as np

from ..encoder import Adapter, Encoder
from .entries import EXACT, SAME_FORM, form_of_text
from .explanation import paired_words, reason_of, remarks_on, word_pairs
from .reader import Reader
from .scorer import Scorer, bundled_scorer
from .search import NameSearch

_PAIRS_AT_ONCE = 1 << 15


class PairScorer:
    """Scores pairs among some texts. A word that many of them have counts for less."""

    def __init__(
        self, texts: Sequence[str], encoder: Encoder, scorer: Scorer | None = None
    ) -> None:
        self._scorer = scorer or bundled_scorer()
        self._search = NameSearch(texts, Reader(Adapter(encoder)), self._scorer.lexicon)
        self._texts = _numbered([text.strip() for text in texts])
        self._forms = _numbered([form_of_text(text) for text in texts])

    def chances(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """The score of each first text, as a query, for a list of the second alone."""
        chances = np.empty(len(firsts))
        for start in range(0, len(firsts), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            evidence = self._search.evidence_of_pairs(firsts[some], seconds[some])
            odds = self._scorer.match_odds(evidence, self._search.is_multilingual)
            chances[some] = self._scorer.chances(odds)

        has_no_words = np.diff(self._search.names.starts) == 0
        chances[has_no_words[firsts] | has_no_words[seconds]] = 0
        chances[self._forms[firsts] == self._forms[seconds]] = SAME_FORM
        chances[self._texts[firsts] == self._texts[seconds]] = EXACT
        return chances

    def reason(self, first: int, second: int) -> str:
        """How two texts differ, on one line."""
        search = self._search
        first_partners, second_partners = search.pairer.partners(search.view, first, second)
        pairs = word_pairs(
            paired_words(search.names, first, first_partners),
            paired_words(search.names, second, second_partners),
        )
        evidence = search.evidence_of_pairs(np.array([first]), np.array([second]))
        return reason_of(pairs, remarks_on(evidence, 0))


def _numbered(texts: list[str]) -> np.ndarray:
    """A number for each text, which equal ones share."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
