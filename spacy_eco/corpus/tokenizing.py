"""Splitting raw text into sentences and tokens with spaCy's rules for its language.

`tokenize_corpus` does that once, into a file that training and indexing both read.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from gensim_eco.files.folders import list_files
from gensim_eco.files.streams import name_of
from gensim_eco.files.text import among, open_text
from gensim_eco.training.corpus import Corpus, open_corpus

from ..progress import count_bar
from ..workers import batched, map_in_order
from .languages import blank_pipeline, lowered
from .lines import read_pieces
from .readers import (
    Passage,
    SplitText,
    TextOptions,
    check_has_no_field,
    corpus_files,
    is_plain_text,
    read_corpus,
)
from .stretches import SHAPED_LANGUAGES, StretchSplitter

_BATCH_CHARACTERS = 100_000
_MAX_SPLITTER_BYTES = 1 << 27
_UNSTORABLE = re.compile("[\x00\ufeff\ud800-\udfff]")


@dataclass(frozen=True)
class TokenizedCorpus:
    """A sentence a line, with spaces between the tokens.

    Attributes:
        path: the user's file or folder, or a tokenized copy that we wrote.
        lang: the text's language.
        presplit: whether the user split the tokens, and not spaCy.
        lower: whether the copy was lower-cased.
        encoding: of the user's file.
        originals: beside a copy, the same sentences as they were written.
    """

    path: Path
    lang: str
    presplit: bool = True
    lower: bool = False
    encoding: str | None = None
    originals: Path | None = None

    def sentences(self) -> Iterator[str]:
        """The tokenized lines."""
        if self.originals:
            yield from _lines_of_copy(self.path)
            return
        files = list_files(self.path)
        for path in files:
            with among(len(files)), open_text(path, self.encoding) as stream:
                for line in read_pieces(stream):
                    yield unicodedata.normalize("NFC", line)

    def reader(self) -> Corpus:
        """The text as training reads it, for a pass that counts its words or gives their ids."""
        return open_corpus(None, self.path, passes=1, encoding=self.encoding, spool=False)

    def written_sentences(self) -> Iterator[str]:
        """The same lines with their own case and spacing, if those are known."""
        if self.originals:
            return _lines_of_copy(self.originals)
        return self.sentences()

    def sentence_pairs(self) -> Iterator[tuple[str, str]]:
        """Each line tokenized and as written."""
        if self.originals:
            return zip(self.sentences(), self.written_sentences(), strict=True)
        return ((line, line) for line in self.sentences())


def tokenize_corpus(
    source: Path, options: TextOptions, folder: Path, workers: int, progress: bool = False
) -> TokenizedCorpus:
    """Tokenize into files in `folder`, unless the source will do as it is."""
    files = corpus_files(source, options)
    blank_pipeline(options.lang)  # refuses an unknown language
    with among(len(files)):
        plain = all(is_plain_text(path, options) for path in files)
    if plain:
        check_has_no_field(source, options)
    needs_no_change = plain and options.tokenized and not options.lower
    if needs_no_change and files == list_files(source):
        return TokenizedCorpus(source, options.lang, encoding=options.encoding)

    tokens = folder / "tokens.txt"
    originals = folder / "originals.txt"
    batch_size = _BATCH_CHARACTERS
    if options.lang in SHAPED_LANGUAGES and not options.tokenized:
        # One process splits such text about as fast as it could hand it to others. In long turns,
        # reading and splitting don't push each other's tables out of the CPU's cache.
        workers = 1
        batch_size = 10 * _BATCH_CHARACTERS
    batches = batched(read_corpus(files, options), _characters, batch_size)
    bar = count_bar("Tokenizing", "tokens", progress)
    with bar, tokens.open("wb") as token_file, originals.open("wb") as original_file:
        work = functools.partial(_tokenize_batch, options)
        for token_lines, original_lines in map_in_order(work, batches, workers):
            token_file.write(token_lines)
            original_file.write(original_lines)
            bar.update(token_lines.count(b" ") + token_lines.count(b"\n"))
    if not tokens.stat().st_size:
        raise ValueError(f"{name_of(source)} holds no text. Give a text file or a folder of them.")
    return TokenizedCorpus(
        tokens, options.lang, options.tokenized, options.lower, originals=originals
    )


def _lines_of_copy(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        yield from lines


def _characters(passage: Passage) -> int:
    if isinstance(passage, str):
        return len(passage)
    return sum(map(len, passage.words))


def _tokenize_batch(options: TextOptions, passages: list[Passage]) -> tuple[bytes, bytes]:
    """The passages' sentences as lines of UTF-8: tokenized, and as they were written."""
    nlp = blank_pipeline(options.lang)
    has_fast_path = isinstance(nlp.tokenizer, Tokenizer) and not options.tokenized
    token_parts = []
    original_parts = []
    for passage_type, group in itertools.groupby(passages, type):
        if has_fast_path and passage_type is not SplitText:
            texts = [_cleaned(passage).strip() for passage in group if isinstance(passage, str)]
            tokens, originals = _splitter(options.lang).split(texts)
        else:
            tokens, originals = _split_by_docs(group, nlp, options.tokenized)
        token_parts.append(tokens)
        original_parts.append(originals)

    tokens = b"".join(token_parts)
    if options.lower and options.plain_lower:
        tokens = tokens.decode().lower().encode()
    elif options.lower:
        tokens = lowered(tokens.decode(), options.lang).encode()
    return tokens, b"".join(original_parts)


def _splitter(lang: str) -> StretchSplitter:
    if _cached_splitter(lang).size > _MAX_SPLITTER_BYTES:
        _cached_splitter.cache_clear()
    return _cached_splitter(lang)


@functools.lru_cache(1)
def _cached_splitter(lang: str) -> StretchSplitter:
    return StretchSplitter(blank_pipeline(lang))


def _split_by_docs(
    passages: Iterable[Passage], nlp: Language, tokenized: bool
) -> tuple[bytes, bytes]:
    """What `StretchSplitter.split` gives, for the passages and languages that it can't take."""
    sentencizer = Sentencizer()
    token_lines = []
    original_lines = []
    for passage in passages:
        for tokens, original in _sentences(passage, nlp, sentencizer, tokenized):
            words = tokens.split()
            if words:
                token_lines.append(" ".join(words) + "\n")
                original_lines.append(" ".join(original.split()) + "\n")
    return "".join(token_lines).encode(), "".join(original_lines).encode()


def _sentences(
    passage: Passage, nlp: Language, sentencizer: Sentencizer, tokenized: bool
) -> Iterable[tuple[str, str]]:
    """Each sentence with spaces between its tokens, and as it was written."""
    if isinstance(passage, SplitText):
        words = [_cleaned(word) for word in passage.words]
        doc = Doc(nlp.vocab, words=words, spaces=passage.spaces)
        if passage.is_sentence:
            return _cut_at(doc, [0])
    else:
        text = _cleaned(passage).strip()
        if tokenized or not text:
            return [(text, text)]
        doc = nlp.tokenizer(text)
    [starts_a_sentence] = sentencizer.predict([doc])
    return _cut_at(doc, itertools.compress(range(len(doc)), starts_a_sentence))


def _cut_at(doc: Doc, starts: Iterable[int]) -> Iterator[tuple[str, str]]:
    """The sentences that start at these tokens."""
    text = doc.text  # and not the passage, since a segmenter may change the spacing
    words = [token.text for token in doc]
    for start, end in itertools.pairwise([*starts, len(doc)]):
        last = doc[end - 1]
        yield " ".join(words[start:end]), text[doc[start].idx : last.idx + len(last)]


def _cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSTORABLE.sub(" ", text))
