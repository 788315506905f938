"""Where each key starts: its meaning, and the weight and the grammar of its English translation."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import torch

from gensim_eco import EcoKeyedVectors
from gensim_eco import grammar as columns

from ..en.assembly import HALF_STEP
from ..en.student import Student, WordFacts
from .groups import ENGLISH, LANGUAGES, Group, Text
from .meanings import SAY_OF_SOURCE
from .senses import Sense, Senses, say_of

LEAST_FOR_A_MARKER = 1e-4  # the frequency of a foreign word that gives a role
_FREQUENCY_BINS = 60
_TINY = 1e-3


@dataclass
class Start:
    """A row for each key.

    Attributes:
        meanings: its `unit_parts`.
        numbers: the columns of a grammar's table, and then its topic weight.
        clues: to how it stands in a phrase. Those are its languages, above all.
        markers: the English marker whose role each marker has, by its key's place.
    """

    meanings: np.ndarray
    numbers: np.ndarray
    clues: np.ndarray
    markers: dict[int, str]


def best_translations(groups: dict[str, list[Group]], english: EcoKeyedVectors) -> dict[Text, str]:
    """The English word that most groups give for each text; of several, the commonest."""
    votes: dict[Text, Counter[str]] = defaultdict(Counter)
    for group in (group for source in SAY_OF_SOURCE for group in groups[source]):
        words = [text for lang, text in group if lang == ENGLISH and text in english.key_to_index]
        for text in group:
            if words and text.lang != ENGLISH:
                votes[text].update(words)

    def best_of(counts: Counter[str]) -> str:
        return min(counts, key=lambda word: (-counts[word], english.key_to_index[word]))

    return {text: best_of(counts) for text, counts in votes.items()}


def start_of(
    keys: list[str],
    meanings: np.ndarray,
    senses: Senses,
    translations: dict[Text, str],
    english: EcoKeyedVectors,
) -> Start:
    """Each key's numbers are the mean of its senses', by their say."""
    guess = _NumberGuesser(translations, english)
    numbers = np.zeros((len(keys), columns.COLUMNS + 1), np.float32)
    languages = np.zeros((len(keys), len(LANGUAGES)), np.float32)
    markers = {}
    for place, key in enumerate(keys):
        first = senses[key][0]
        counted = [sense for sense in senses[key] if sense.is_explained] or [first]
        total_say = sum(map(say_of, counted))
        for sense in counted:
            share = say_of(sense) / total_say
            numbers[place] += share * guess.numbers(key, sense)
            languages[place, LANGUAGES.index(sense.lang)] = share

        is_english_marker = key in english.grammar.markers
        translation = key if is_english_marker else guess.translation(key, first)
        is_common = is_english_marker or first.frequency >= LEAST_FOR_A_MARKER
        if is_common and translation in english.grammar.markers:
            markers[place] = translation

    is_form = [senses[key][0].lemma is not None for key in keys]
    closing = numbers[:, [columns.CLOSES, columns.CLOSES_PREVIOUS]] / 4
    clues = np.column_stack([2 * languages, closing, numbers[:, columns.STEP :], is_form])
    return Start(meanings, numbers, clues.astype(np.float32), markers)


def new_student(start: Start, english: EcoKeyedVectors) -> Student:
    """The English recipe's student, set so that it gives `start` before it is trained."""
    order_size = english.layout.positional_size
    orders, topics = np.split(start.meanings, [order_size], axis=1)
    weights = start.numbers[:, -1]

    def with_unseen(rows: np.ndarray, value: float) -> np.ndarray:
        return np.concatenate([rows, np.full_like(rows[:1], value)]).astype(np.float32)

    facts = WordFacts(
        topics=with_unseen(topics, 0.01),
        positional=with_unseen(orders, 0.01),
        clues=with_unseen(start.clues, 0),
        rarities=with_unseen(weights, _TINY),
        steps=with_unseen(start.numbers[:, columns.STEP], 1),
    )
    torch.manual_seed(0)
    student = Student(facts, order_size, list(start.markers))

    # This undoes what `Student.words` does to each number.
    offsets = [
        start.numbers[:, columns.CLOSES] / 4,
        start.numbers[:, columns.CLOSES_PREVIOUS] / 4,
        np.log(np.maximum(start.numbers[:, columns.HEAD], _TINY) / weights),
        np.log(np.maximum(start.numbers[:, columns.SLOTS], _TINY) / (0.3 * weights)),
        np.zeros(len(weights)),
    ]
    roles = [english.grammar.markers.index(marker) for marker in start.markers.values()]
    with torch.no_grad():
        student.number_offsets.values[:-1] = torch.tensor(np.column_stack(offsets))
        student.role_gains[:] = torch.tensor(english.grammar.role_gains[roles])
        student.to_order.weight.zero_()[:, -order_size:] = torch.eye(order_size)
    student.to_order.requires_grad_(False)
    return student


class _NumberGuesser:
    """A foreign word's numbers, from its translation and from English words that are as common."""

    def __init__(self, translations: dict[Text, str], english: EcoKeyedVectors) -> None:
        self._translations = translations
        self._row_of = english.key_to_index
        weights = english.contents().weights
        self._grammar = english.grammar.table.astype(np.float32)
        self._weights = weights

        # The keys are sorted by their counts, so each bin holds words of about one frequency.
        shares = english.counts() / english.counts().sum()
        bounds = np.unique(np.geomspace(5, len(weights) - 1, _FREQUENCY_BINS).astype(int))
        self._log_frequencies = [np.log(np.median(some)) for some in np.split(shares, bounds)][::-1]
        self._usual_weights = [np.median(some) for some in np.split(weights, bounds)][::-1]

    def translation(self, key: str, sense: Sense) -> str | None:
        if sense.lang == ENGLISH:
            return key
        return self._translations.get((sense.lang, key)) or self._translations.get(
            (sense.lang, sense.lemma)
        )

    def numbers(self, key: str, sense: Sense) -> np.ndarray:
        row = self._row_of.get(self.translation(key, sense))
        if sense.lang == ENGLISH:
            return np.append(self._grammar[row], self._weights[row])

        weight = np.interp(np.log(sense.frequency), self._log_frequencies, self._usual_weights)
        if row is not None:
            weight = np.sqrt(weight * self._weights[row])
        numbers = np.append(self._grammar[columns.UNSEEN_WORD if row is None else row], weight)
        numbers[columns.STEP] = HALF_STEP / (HALF_STEP + sense.frequency)
        return numbers
