"""What the two finders of phrases, `ngrams` and `parsing`, hand to the counter."""

from typing import NamedTuple

import numpy as np


class Occurrences(NamedTuple):
    """The phrases in a batch of a corpus's lines."""

    hashes: np.ndarray  # one for each occurrence, and the same for the same phrase
    places: np.ndarray  # of each, from `places.pack_places`
    tokens: int  # in the whole batch, for a progress bar
