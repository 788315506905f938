"""Nearest words, terms and phrases for any query, over any encoder.

`search.PhraseIndex` is the public face. It holds up to three `entries.Entries`: the phrases that it
was given, the encoder's words, and the encoder's terms. `encoding` makes those, `graph` speeds up
large ones, and `ranking` chooses a query's answers from them, leaving out its `echoes`.
"""

from .results import Match, Phrase, SearchResult
from .search import KIND, PhraseIndex

__all__ = ["KIND", "Match", "Phrase", "PhraseIndex", "SearchResult"]
