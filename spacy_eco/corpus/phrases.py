"""A corpus's most frequent phrases, each with its count and an example, in bounded memory."""

import functools
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from gensim_eco.index import Phrase

from .counting import DiskCounter
from .ngrams import ngram_occurrences
from .parsing import parsed_occurrences, single_spaced
from .places import unpack_place
from .tokenizing import TokenizedCorpus, blank_pipeline, lowered

_EXAMPLE_LENGTH = 200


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
    found = parsed_occurrences(corpus, pipeline, workers) if pipeline else ngram_occurrences(corpus)
    with tempfile.TemporaryFile(dir=folder) as file:
        counter = DiskCounter(file)
        for keys, places, tokens in found:
            counter.add(keys, places)
            progress(tokens)
        records = counter.most_common(limit, min_count)

    # Only hashes were counted: a second reading finds the words.
    wanted = defaultdict(list)
    for rank, (_, count, place) in enumerate(records.tolist()):
        line, start, end = unpack_place(place)
        wanted[line].append((rank, start, end, count))
    phrases = {}
    for line, (tokenized, written) in enumerate(corpus.sentence_pairs()):
        if not wanted:
            break
        if line in wanted:
            sentence = _Sentence(corpus, tokenized, written)
            for rank, start, end, count in wanted.pop(line):
                find = sentence.at_characters if pipeline else sentence.at_tokens
                phrases[rank] = find(start, end, count)
    if wanted:
        raise ValueError(f"{corpus.path} changed while it was read. Try again.")
    return [phrases[rank] for rank in range(len(phrases))]


class _Sentence:
    def __init__(self, corpus: TokenizedCorpus, tokenized: str, written: str) -> None:
        self._corpus = corpus
        self._tokens = tokenized.split()
        self._written = single_spaced(written)
        self._cased = lowered(self._written, corpus.lang) if corpus.lower else self._written

    def at_tokens(self, start: int, end: int, count: int) -> Phrase:
        tokens = tuple(self._tokens[start:end])
        first, last = self._offsets[start], self._offsets[end - 1] + len(tokens[-1])
        # The writer's own spacing reads best, as in "well-known".
        text = self._cased[first:last]
        if text.replace(" ", "") != "".join(tokens):
            text = " ".join(tokens)
        return Phrase(text, count, self._example(first, last), tokens)

    def at_characters(self, start: int, end: int, count: int) -> Phrase:
        text = self._written[start:end]
        tokens = text.split()
        if not self._corpus.presplit:
            tokens = [token.text for token in blank_pipeline(self._corpus.lang).make_doc(text)]
        if self._corpus.lower:
            text, *tokens = (lowered(part, self._corpus.lang) for part in (text, *tokens))
        return Phrase(text, count, self._example(start, end), tuple(tokens))

    @functools.cached_property
    def _offsets(self) -> list[int]:
        offsets, end = [], 0
        for token in self._tokens:
            start = end + self._cased.startswith(" ", end)
            offsets.append(start)
            end = start + len(token)
        return offsets

    def _example(self, start: int, end: int) -> str:
        """The sentence, or the part of a long one around the phrase."""
        text = self._written
        if len(text) <= _EXAMPLE_LENGTH:
            return text
        margin = max(_EXAMPLE_LENGTH - (end - start), 0) // 2
        left, right = max(start - margin, 0), end + margin
        before, after = text[left:start], text[end:right]
        if left:
            before = "… " + before.split(" ", 1)[-1]
        if right < len(text):
            after = after.rsplit(" ", 1)[0] + " …"
        return before + text[start:end] + after
