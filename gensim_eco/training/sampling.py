"""What the training kernel needs to know of the vocabulary: whom to skip, draw and lock."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec

from .._kernels.train import alias_table
from .weights import row_locks

TOPIC_WINDOW = 5
# Function words tell an offset's table a lot and the topic table little, so it sees fewer.
TOPIC_SAMPLE_SHARE = 0.03
TOPIC_LEAST_THRESHOLD = 20  # in occurrences: a tiny corpus has no words to spare
TOPIC_REACH = 64  # in places, however many words between were dropped


class Paths(NamedTuple):
    """Each word's way down the Huffman tree. Word i has the turns from start i to start i + 1."""

    starts: np.ndarray
    nodes: np.ndarray
    signs: np.ndarray  # 1 or -1, for the side that is taken at the node


@dataclass(frozen=True)
class Sampling:
    """Which words are kept, what they are told apart from, and which rows may change."""

    keep: np.ndarray  # uint32: each word's chance in 2^32 to survive down-sampling
    keep_topic: np.ndarray
    negative: int
    alias: np.ndarray | None  # of the negatives' distribution
    paths: Paths | None  # for hierarchical softmax
    lockf: np.ndarray | None
    window: int
    shrink_windows: bool

    @classmethod
    def of(cls, model: Word2Vec) -> Sampling:
        """For the model's vocabulary and settings as they are now."""
        wv = model.wv
        counts = wv.counts()
        return cls(
            keep=as_uint32(keep_chances(counts, model.sample)),
            keep_topic=as_uint32(keep_chances(counts, model.sample, topic=True)),
            negative=model.negative,
            alias=alias_table(noise_weights(counts, model.ns_exponent)),
            paths=huffman_paths(wv.expandos, len(wv)) if model.hs else None,
            lockf=row_locks(wv),
            window=wv.layout.window,
            shrink_windows=model.shrink_windows,
        )

    @property
    def topic_window(self) -> int:
        """How many kept words on either side feed the topic table."""
        return max(self.window, TOPIC_WINDOW)

    @property
    def reach(self) -> int:
        """No pair is farther apart than this."""
        return max(self.window, TOPIC_REACH)


def keep_chances(counts: np.ndarray, sample: float | None, topic: bool = False) -> np.ndarray:
    """Each word's chance to survive word2vec's down-sampling, for an offset or for the topic."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum()
    if sample >= 1:  # as in gensim, it is then a count of words and not a share
        threshold = int(sample * (3 + 5**0.5) / 2)
    if topic:
        threshold = max(TOPIC_SAMPLE_SHARE * threshold, min(threshold, TOPIC_LEAST_THRESHOLD))
    rarity = threshold / np.maximum(counts, 1)
    return np.minimum(np.sqrt(rarity) + rarity, 1.0)


def as_uint32(chances: np.ndarray) -> np.ndarray:
    """Chances in 2^32."""
    return (chances * (2**32 - 1)).astype(np.uint32)


def noise_weights(counts: np.ndarray, exponent: float) -> np.ndarray:
    """How likely each word is to be drawn as a negative, up to a factor."""
    return np.maximum(counts, 1).astype(np.float64) ** float(exponent)


def huffman_paths(expandos: Mapping[str, np.ndarray], words: int) -> Paths:
    """The paths in gensim's attributes "point" and "code", flattened and checked."""
    if len(expandos.get("code", ())) != words:
        raise ValueError("The Huffman tree is out of date. Call create_binary_tree().")
    codes = expandos["code"]
    starts = np.concatenate([[0], np.cumsum([len(code) for code in codes])]).astype(np.int64)
    nodes = np.concatenate([np.asarray(point, np.uint32) for point in expandos["point"]])
    signs = 1 - 2 * np.concatenate([np.asarray(code, np.int8) for code in codes])
    if len(nodes) != len(signs) or (len(nodes) and nodes.max() >= len(codes)):
        raise ValueError("The Huffman tree does not fit the vocabulary. Call create_binary_tree().")
    return Paths(starts, nodes, signs.astype(np.int8))
