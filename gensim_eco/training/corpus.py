"""Corpora as streams of word ids. One reader serves the vocabulary pass and training.

Both kinds of corpus have `count`, which gives the words' counts, and `ids`, which gives one pass as
arrays of the words' rows. Among those, `UNKNOWN` keeps the place of a word that is not in the
vocabulary, and `SENTENCE_END` follows each sentence.
"""

from __future__ import annotations

import os
import tempfile
import unicodedata
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import IO, Any

import numpy as np

from .._kernels.scan import Scanner, look_up
from ..files.folders import readable_files
from ..files.text import among, open_text
from ..inputs import many

UNKNOWN = -1
SENTENCE_END = -2
CHUNK = 1 << 18  # characters, or ids, that are read at a time
MAX_WORD_LENGTH = 1 << 20
_WORDS_COUNTED_AT_ONCE = 1 << 12
_WORDS_LOOKED_UP_AT_ONCE = 1 << 14

Pruner = Callable[[dict[Any, int]], None]  # may drop rare words from the counts so far


@dataclass
class Counts:
    """The result of a vocabulary pass. Words stand in order of first appearance."""

    words: dict[Any, int]
    total_words: int = 0
    total_sentences: int = 0

    def add(self, later: Counts) -> None:
        """Take in the counts of the text that follows."""
        _add_words(self.words, later.words, later.words.values())
        self.total_words += later.total_words
        self.total_sentences += later.total_sentences


class IterableCorpus:
    """Sentences as lists of tokens, which stay exactly as given. Read anew in every epoch."""

    def __init__(self, sentences: Iterable[Any]) -> None:
        self.sentences = sentences

    def count(self, prune: Pruner | None = None) -> Counts:
        """Count the words, offering them to `prune` after every sentence."""
        words: Counter[Any] = Counter()
        counts = Counts(words)
        pending: list[Any] = []  # one update for many sentences is far quicker
        for sentence in self.sentences:
            if type(sentence) is not list:
                sentence = _token_list(sentence)
            if sentence and not counts.total_words:
                _check_token(sentence[0])
            pending += sentence
            counts.total_words += len(sentence)
            counts.total_sentences += 1
            if prune or len(pending) > _WORDS_COUNTED_AT_ONCE:
                words.update(pending)
                pending.clear()
                if prune:
                    prune(words)
        words.update(pending)
        return counts

    def ids(self, key_to_index: dict[Any, int]) -> Iterator[np.ndarray]:
        """One pass over the corpus, in pieces of any size."""
        sentences = iter(self.sentences)
        while True:
            ids, taken = look_up(sentences, key_to_index, _token_list, _WORDS_LOOKED_UP_AT_ONCE)
            if not taken:
                return
            yield ids


class FileCorpus:
    """Tokenized text in a file or folder: a sentence a line, words between white space.

    With `spool`, the first pass keeps the ids in a temporary file, so the text is read and hashed
    only once. Two corpora with the same `signature` hold the same text.
    """

    def __init__(self, files: list[Path], encoding: str | None = None, spool: bool = True) -> None:
        self.files = files
        self.encoding = encoding
        self.signature = (encoding, [_stamp(file) for file in self.files])
        self._wants_spool = spool
        self._spool: IO[bytes] | None = None
        self._spooled_words: list[str] = []

    def count(self, prune: Pruner | None = None) -> Counts:
        """Count the words. With `prune`, memory is bounded and no ids are kept for later."""
        if self._wants_spool and not prune:
            return self._count_into_spool()
        counts = Counts({})
        for scanner, ids in self._scan_apart():
            _add_totals(counts, ids)
            _add_words(counts.words, _words(scanner), scanner.counts().tolist())
            if prune:
                prune(counts.words)
        return counts

    def _count_into_spool(self) -> Counts:
        """Count with one scanner, and keep the text as its numbers."""
        counts = Counts({})
        scanner = Scanner()
        spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the corpus)
        weakref.finalize(self, spool.close)
        for text in self._texts():
            ids = scanner.scan(text)
            _add_totals(counts, ids)
            try:
                spool.write(ids.data)
            except OSError as error:
                raise OSError(
                    f"Can't keep the corpus's word ids in {tempfile.gettempdir()} ({error}). They "
                    "take 4 bytes a word: free some space, or set TMPDIR to a larger disk."
                ) from error
        self._spool = spool
        self._spooled_words = _words(scanner)
        _add_words(counts.words, self._spooled_words, scanner.counts().tolist())
        return counts

    def ids(self, key_to_index: dict[Any, int]) -> Iterator[np.ndarray]:
        """One pass over the corpus, in pieces of any size."""
        if self._spool is None and self._wants_spool:
            self.count()
        if self._spool is None:
            for scanner, ids in self._scan_apart():
                yield _renumbering(_words(scanner), key_to_index)[ids]
            return
        renumbering = _renumbering(self._spooled_words, key_to_index)
        self._spool.seek(0)
        while data := self._spool.read(4 * CHUNK):
            yield renumbering.take(np.frombuffer(data, np.int32))

    def release(self) -> None:
        """Give up the kept ids and words. Another pass would read the text again."""
        if self._spool is not None:
            self._spool.close()
        self._spool = None
        self._spooled_words = []

    def checksum(self, key_to_index: dict[Any, int]) -> int:
        """A number that tells this text from another, as far as training can."""
        checksum = 0
        for ids in self.ids(key_to_index):
            checksum = zlib.crc32(ids.data, checksum)
        return checksum

    def _scan_apart(self) -> Iterator[tuple[Scanner, np.ndarray]]:
        """Scan each piece of text with a fresh scanner, so that rare words never pile up."""
        in_sentence = False
        for text in self._texts():
            scanner = Scanner(in_sentence)
            ids = scanner.scan(text)
            if len(ids):
                in_sentence = bool(ids[-1] != SENTENCE_END)
                yield scanner, ids

    def _texts(self) -> Iterator[bytes]:
        """The corpus as UTF-8, in pieces that end between words."""
        for file in self.files:
            with among(len(self.files)), open_text(file, self.encoding) as stream:
                rest = ""  # a word that may go on in the next chunk
                while chunk := stream.read(CHUNK):
                    text = rest + chunk
                    rest = "" if text[-1].isspace() else text.rsplit(None, 1)[-1]
                    if len(rest) > MAX_WORD_LENGTH:
                        raise ValueError(
                            f"{file} runs for over {MAX_WORD_LENGTH:,} characters without a space. "
                            "A corpus file holds tokenized text: put spaces between its words."
                        )
                    yield text[: len(text) - len(rest)].encode("utf-8", "surrogatepass")
                yield rest.encode("utf-8", "surrogatepass") + b"\n"


Corpus = IterableCorpus | FileCorpus


def open_corpus(
    sentences: Any, corpus_file: Any, *, passes: int, encoding: str | None, spool: bool
) -> Corpus:
    """Check gensim's two corpus arguments, and wrap the one that was given.

    `passes` is how often it will be read. `encoding` and `spool` are for a `FileCorpus`.
    """
    if (sentences is None) == (corpus_file is None):
        raise TypeError("Give either an iterable of sentences or corpus_file=, and not both.")
    if corpus_file is not None:
        return _open_files(corpus_file, encoding, spool)
    return _open_sentences(sentences, passes)


def _open_files(corpus_file: Any, encoding: str | None, spool: bool) -> FileCorpus:
    if not isinstance(corpus_file, str | os.PathLike):
        raise TypeError(
            f"corpus_file is a {type(corpus_file).__name__}, not a path. "
            "Give several files as their folder, and sentences in memory as the first argument."
        )
    files = readable_files(corpus_file)
    if not spool and not all(file.is_file() for file in files):
        raise ValueError(
            f"{corpus_file} is a pipe, and with max_vocab_size or a cluster the corpus is read "
            "more than once. Write it to a file first."
        )
    return FileCorpus(files, encoding, spool)


def _open_sentences(sentences: Any, passes: int) -> IterableCorpus:
    if isinstance(sentences, str | bytes | os.PathLike):
        raise TypeError(
            "The sentences are a single string or path. Pass a file as corpus_file=, or "
            "pass a list of token lists."
        )
    if not isinstance(sentences, Iterable):
        raise TypeError(f"Can't iterate over a {type(sentences).__name__}. Pass token lists.")
    many(sentences, "sentences")  # refuses a whole table
    if isinstance(sentences, Iterator) and passes > 1 and not _rewinds(sentences):
        raise TypeError(
            f"The sentences are a one-shot iterator ({type(sentences).__name__}), and {passes} "
            "passes are needed. Wrap it in list(), use a class with __iter__, or use corpus_file=."
        )
    return IterableCorpus(sentences)


def _rewinds(iterator: Iterator[Any]) -> bool:
    """Whether it may start over: a class written in Python can do so in its __iter__."""
    method = type(iterator).__iter__
    return hasattr(method, "__code__") and method is not Iterator.__iter__


def _token_list(sentence: Any) -> list[Any]:
    """A sentence that is no list as one, unless it can't be a sentence."""
    if isinstance(sentence, str | bytes):
        raise TypeError(
            f"A sentence is a string ({sentence[:40]!r}), which would train on its characters. "
            "Make each sentence a list of tokens, for example with sentence.split()."
        )
    if isinstance(sentence, np.ndarray) and sentence.ndim == 1:
        return list(sentence.tolist())
    if isinstance(sentence, Mapping | set | frozenset) or not isinstance(sentence, Iterable):
        raise TypeError(
            f"A sentence is a {type(sentence).__name__}, which has no order of words. "
            "Make each sentence a list of tokens."
        )
    return list(sentence)


def _check_token(token: Any) -> None:
    if hasattr(token, "orth_"):
        raise TypeError("A sentence holds spaCy tokens. Pass their text: [t.text for t in doc].")
    if not isinstance(token, Hashable):
        raise TypeError(
            f"A token is a {type(token).__name__}. If the corpus is a list of documents, join "
            "their sentences into one list."
        )


def _stamp(file: Path) -> tuple[Path, int, int]:
    """What tells that a file has changed. A pipe can be read only once, so it never has."""
    status = file.stat()
    if not file.is_file():
        return file, 0, 0
    return file.resolve(), status.st_size, status.st_mtime_ns


def _words(scanner: Scanner) -> list[str]:
    """The scanner's words, with each accent joined to its letter."""
    return [unicodedata.normalize("NFC", word) for word in scanner.words()]


def _add_totals(counts: Counts, ids: np.ndarray) -> None:
    ends = int(np.count_nonzero(ids == SENTENCE_END))
    counts.total_sentences += ends
    counts.total_words += len(ids) - ends


def _add_words(totals: dict[Any, int], words: Iterable[str], counts: Iterable[int]) -> None:
    for word, count in zip(words, counts, strict=True):
        totals[word] = totals.get(word, 0) + count


def _renumbering(words: list[str], key_to_index: dict[Any, int]) -> np.ndarray:
    """From a scanner's numbers to the model's. The two markers, as indices, map to themselves."""
    indices = np.fromiter(map(key_to_index.get, words, repeat(UNKNOWN)), np.int32, len(words))
    return np.concatenate([indices, np.array([SENTENCE_END, UNKNOWN], np.int32)])
