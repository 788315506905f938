"""Nearest words and phrases for any query, over any encoder."""

from .results import Match, Phrase, SearchResult
from .search import KIND, PhraseIndex

__all__ = ["KIND", "Match", "Phrase", "PhraseIndex", "SearchResult"]
