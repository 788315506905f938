"""Hashes of words and phrases, and looking them up in sorted arrays.

A stored lexicon holds these hashes, so they must never change.
"""

import numpy as np

from .._kernels.names import word_grams

LONGEST_PHRASE = 6  # words
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def letters_of(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The words' code points in one array, and where each word starts."""
    letters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    return letters, np.cumsum([0, *map(len, words)], dtype=np.int64)


def hashes_of(words: list[str]) -> np.ndarray:
    """64 bits for each word."""
    return word_grams(*letters_of(words), 1)[0]


def short_keys(hashes: np.ndarray) -> np.ndarray:
    """32 bits of each hash, which is all that a lexicon keeps."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


def phrase_keys(hashes: np.ndarray) -> np.ndarray:
    """Row i has the key of the i + 1 words from each place on. Near the end, some mean nothing."""
    padded = np.append(hashes, np.zeros(LONGEST_PHRASE, np.uint64))
    keys = np.empty((LONGEST_PHRASE, len(hashes)), np.uint32)
    so_far = np.zeros(len(hashes), np.uint64)
    for row in range(LONGEST_PHRASE):
        so_far = (so_far + padded[row : row + len(hashes)]) * _MIXER
        keys[row] = short_keys(so_far)
    return keys


def find_sorted(
    keys: np.ndarray, wanted: np.ndarray, most: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each hit, its place in `wanted` and its place in `keys`. One key has up to `most`."""
    starts = np.searchsorted(keys, wanted, "left")
    # Most are not there, and need no second search.
    hits = np.flatnonzero(starts < len(keys))
    hits = hits[keys[starts[hits]] == wanted[hits]]
    counts = np.searchsorted(keys, wanted[hits], "right") - starts[hits]
    if most is not None:
        counts = np.minimum(counts, most)
    asked = np.repeat(hits, counts)
    return asked, starts[asked] + places_within(counts)


def places_within(sizes: np.ndarray) -> np.ndarray:
    """For runs of these sizes laid end to end, each item's place in its run."""
    return np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
