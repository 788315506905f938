"""Drawing WordNet's words toward their definitions, which no sentence encoder was taught."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from bundled_text import bare
from lexicons import synsets

from gensim_eco import EcoKeyedVectors
from gensim_eco.teaching.fitting import BATCH, Meanings, bags
from gensim_eco.teaching.questions import LONGEST

EPOCHS = 2
RATE, WEIGHT_RATE = 0.4, 0.3
TEMPERATURE = 0.09


def definitions(
    data: Path, forbidden: set[str], pairs: set[tuple[str, str]]
) -> Iterator[tuple[str, str, float]]:
    """Words with a definition, and a weight that is low for one sense of many.

    An entry is dropped if it has a benchmark's phrase, or anywhere both sides of one of its pairs.
    """
    partners, entries = defaultdict(set), synsets(data)
    for first, second in pairs:
        partners[first].add(second)
    senses = Counter(member.lower() for members, _ in entries for member in members)
    for members, definition in entries:
        texts = [bare(text) for text in [*members, definition]]
        whole = f" {' | '.join(texts)} "
        others = (other for text in texts for other in partners.get(text, ()) if other != text)
        if forbidden.isdisjoint(texts) and not any(f" {other} " in whole for other in others):
            yield from ((member, definition, senses[member.lower()] ** -0.5) for member in members)


def learn_definitions(
    meanings: Meanings, wv: EcoKeyedVectors, entries: list[tuple[str, str, float]]
) -> None:
    """Make each word nearer to its own definition than to the others of its batch."""
    entries = [e for e in entries if wv.coverage(e[0]) == 1 and wv.coverage(e[1]) > 0.8]
    ids = np.full((2, len(entries), LONGEST), -1, np.int32)
    for side, at in np.ndindex(ids.shape[:2]):
        known = [wv.key_to_index[word] for word in wv.tokenize(entries[at][side]) if word in wv]
        ids[side, at, : len(known)] = known[:LONGEST]
    weights, random = np.float32([entry[2] for entry in entries]), np.random.default_rng(1)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(entries)), 2 * len(entries) // BATCH):
            phrases = bags(np.concatenate(ids[:, batch]), len(wv))
            meanings.step(phrases, partial(_contrast, weights[batch]), RATE, WEIGHT_RATE)


def _contrast(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The gradient of a softmax over the batch, taken both ways."""
    words, texts = np.split(vectors, 2)
    odds = np.exp((words @ texts.T - 1) / TEMPERATURE)
    chances = (odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0)) / 2
    pull = (np.eye(len(words), dtype=np.float32) - chances) * weights[:, np.newaxis]
    return np.vstack([pull @ texts, pull.T @ words])
