"""How many of a corpus's phrases are indexed by default."""

MAX_PHRASES = 100_000
MIN_PHRASE_COUNT = 3
