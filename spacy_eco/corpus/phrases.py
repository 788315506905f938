"""A corpus's most frequent phrases, each with its count and an example, in bounded memory.

A first reading counts the phrases' hashes, and keeps one place for each. A second reading visits
the places of the most frequent, to see what they say.
"""

import functools
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gensim_eco.counting import DiskCounter
from gensim_eco.index import Phrase

from .languages import blank_pipeline, lowered
from .ngrams import ngram_occurrences
from .parsing import parsed_occurrences, single_spaced
from .places import unpack_place
from .tokenizing import TokenizedCorpus

_EXAMPLE_LENGTH = 200


class _Mention(NamedTuple):
    """Where in its line one of the chosen phrases stands."""

    rank: int
    start: int
    end: int
    times: int  # that the phrase occurs in the corpus


def collect_phrases(
    corpus: TokenizedCorpus,
    folder: Path,
    limit: int,
    min_count: int,
    pipeline: str | None = None,
    workers: int = 1,
    progress: Callable[[int], object] = lambda tokens: None,
) -> list[Phrase]:
    """N-grams, or a pipeline's noun chunks and entities, the most frequent first.

    The counts are exact, and spill into a temporary file in `folder`.
    """
    if pipeline:
        batches = parsed_occurrences(corpus, pipeline, workers)
    else:
        batches = ngram_occurrences(corpus)
    with tempfile.TemporaryFile(dir=folder) as file:
        counter = DiskCounter(file)
        for batch in batches:
            counter.add(batch.hashes, batch.places)
            progress(batch.tokens)
        records = counter.most_common(limit, min_count)
    return _read_phrases(corpus, records, in_characters=bool(pipeline))


def _read_phrases(
    corpus: TokenizedCorpus, records: np.ndarray, in_characters: bool
) -> list[Phrase]:
    """The phrases at the places of a `DiskCounter`'s records, which count tokens or characters."""
    mentions_by_line = defaultdict(list)
    for rank, (_, count, place) in enumerate(records.tolist()):
        line, start, end = unpack_place(place)
        mentions_by_line[line].append(_Mention(rank, start, end, count))

    phrase_by_rank = {}
    for line, (tokenized, written) in enumerate(corpus.sentence_pairs()):
        if not mentions_by_line:
            break
        if line not in mentions_by_line:
            continue
        sentence = _Sentence(corpus, tokenized, written)
        phrase_at = sentence.at_characters if in_characters else sentence.at_tokens
        for mention in mentions_by_line.pop(line):
            phrase_by_rank[mention.rank] = phrase_at(mention.start, mention.end, mention.times)
    if mentions_by_line:
        raise ValueError(f"{corpus.path} changed while it was read. Try again.")
    return [phrase_by_rank[rank] for rank in range(len(records))]


class _Sentence:
    """A line of the corpus, tokenized and as written, from which phrases are cut."""

    def __init__(self, corpus: TokenizedCorpus, tokenized: str, written: str) -> None:
        self._corpus = corpus
        self._tokens = tokenized.split()
        self._written = single_spaced(written)
        self._cased = self._cased_as_tokens(self._written)

    def at_tokens(self, start: int, end: int, count: int) -> Phrase:
        """The phrase between these tokens."""
        tokens = tuple(self._tokens[start:end])
        start_char = self._token_starts[start]
        end_char = self._token_starts[end - 1] + len(tokens[-1])
        # The writer's spacing reads best, as in "well-known".
        text = self._cased[start_char:end_char]
        if text.replace(" ", "") != "".join(tokens):
            text = " ".join(tokens)
        return Phrase(text, count, self._example(start_char, end_char), tokens)

    def at_characters(self, start: int, end: int, count: int) -> Phrase:
        """The phrase between these characters."""
        text = self._written[start:end]
        if self._corpus.presplit:
            words = text.split()
        else:
            words = [token.text for token in blank_pipeline(self._corpus.lang).make_doc(text)]
        tokens = tuple(map(self._cased_as_tokens, words))
        return Phrase(self._cased_as_tokens(text), count, self._example(start, end), tokens)

    def _cased_as_tokens(self, text: str) -> str:
        return lowered(text, self._corpus.lang) if self._corpus.lower else text

    @functools.cached_property
    def _token_starts(self) -> list[int]:
        """The character at which each token starts. At most one space stands between two."""
        starts = []
        place = 0
        for token in self._tokens:
            if self._cased.startswith(" ", place):
                place += 1
            starts.append(place)
            place += len(token)
        return starts

    def _example(self, start: int, end: int) -> str:
        """The sentence, or the part of a long one around the phrase."""
        text = self._written
        if len(text) <= _EXAMPLE_LENGTH:
            return text
        margin = max(_EXAMPLE_LENGTH - (end - start), 0) // 2
        left = max(start - margin, 0)
        right = end + margin
        before = text[left:start]
        after = text[end:right]
        # The word at a cut may be half a word, so it goes too.
        if left > 0:
            before = "… " + before.split(" ", 1)[-1]
        if right < len(text):
            after = after.rsplit(" ", 1)[0] + " …"
        return before + text[start:end] + after
