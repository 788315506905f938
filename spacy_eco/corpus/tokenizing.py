"""Splitting a corpus into sentences and tokens, once, into a file that training reads."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from gensim_eco.encoder import Abilities, Encoder
from gensim_eco.files.text import among, list_files, name_of, open_text
from gensim_eco.text_rules import lower_case

from ..progress import count_bar
from ..workers import batched, map_in_order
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
# spaCy keeps every word that it meets, so a tokenizer is replaced when it has met this many.
_MAX_WORDS_REMEMBERED = 300_000
_MAX_SPLITTER_BYTES = 1 << 27
_UNSTORABLE = re.compile("[\x00\ufeff\ud800-\udfff]")


@dataclass(frozen=True)
class TokenizedCorpus:
    """A sentence a line, with spaces between the tokens.

    `originals` holds the same sentences as they were written, if `path` is a copy.
    `presplit` says that the tokens are the user's own.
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
            yield from _own_lines(self.path)
            return
        for path in (files := list_files(self.path)):
            with among(len(files)), open_text(path, self.encoding) as stream:
                for line in read_pieces(stream):
                    yield unicodedata.normalize("NFC", line)

    def written_sentences(self) -> Iterator[str]:
        """The same lines with their own case and spacing, if those are known."""
        return _own_lines(self.originals) if self.originals else self.sentences()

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
    blank_pipeline(options.lang)
    with among(len(files)):
        plain = all(is_plain_text(path, options) for path in files)
    if plain:
        check_has_no_field(source, options)
    if options.tokenized and not options.lower and plain and files == list_files(source):
        return TokenizedCorpus(source, options.lang, encoding=options.encoding)
    tokens, originals = folder / "tokens.txt", folder / "originals.txt"
    size = _BATCH_CHARACTERS
    if options.lang in SHAPED_LANGUAGES and not options.tokenized:
        # One process splits such text about as fast as it could hand it to others. In long turns,
        # reading and splitting don't push each other's tables out of the CPU's cache.
        workers, size = 1, 10 * size
    batches = batched(read_corpus(files, options), _length, size)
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


def as_phrase(encoder: Encoder, text: str) -> str | list[str]:
    """The text itself, or its tokens if the model's language is written without spaces."""
    rules, meta = Abilities(encoder).text_rules, Abilities(encoder).meta or {}
    if rules is None or rules.spaces:
        return text
    if "lang" not in meta or meta.get("training", {}).get("tokenized"):
        return text.split()
    return [token.text for token in blank_pipeline(meta["lang"]).make_doc(text)]


def held_out_passages(encoder: Encoder, source: Path, **reading: Any) -> Iterator[str | list[str]]:
    """Text of any format, as the encoder takes it. `reading` is for `TextOptions`."""
    tokenized = (Abilities(encoder).meta or {}).get("training", {}).get("tokenized", False)
    options = TextOptions(tokenized=tokenized, **reading)
    for passage in read_corpus(corpus_files(source, options), options):
        yield as_phrase(encoder, passage) if isinstance(passage, str) else passage.words


def lowered(text: str, lang: str) -> str:
    """The text in lower case, by the rules of its language."""
    return lower_case(text, turkic=lang in ("tr", "az"))


def blank_pipeline(lang: str) -> Language:
    """spaCy's tokenizer and word lists for a language, shared within the process."""
    if len(_cached_pipeline(lang).vocab) > _MAX_WORDS_REMEMBERED:
        _cached_pipeline.cache_clear()
    return _cached_pipeline(lang)


def language_code(lang: str) -> str:
    """The code that spaCy's pipelines have for a language, which it also accepts as "eng"."""
    return blank_pipeline(lang).lang or lang


@functools.cache
def _cached_pipeline(lang: str) -> Language:
    try:
        spacy.util.get_lang_class(lang)
    except (ImportError, AttributeError):  # the second: a module of spacy.lang that is no language
        raise ValueError(
            f"spaCy has no language {lang!r}. Give `lang` a code such as en or de, "
            "or xx for any language that is written with spaces."
        ) from None
    nlp = spacy.blank(lang)
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = _MAX_WORDS_REMEMBERED
    return nlp


def _own_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        yield from lines


def _length(passage: Passage) -> int:
    return len(passage) if isinstance(passage, str) else sum(map(len, passage.words))


def _tokenize_batch(options: TextOptions, passages: list[Passage]) -> tuple[bytes, bytes]:
    nlp, parts = blank_pipeline(options.lang), []
    by_stretches = isinstance(nlp.tokenizer, Tokenizer) and not options.tokenized
    for kind, group in itertools.groupby(passages, type):
        if by_stretches and kind is not SplitText:
            texts = [_cleaned(passage).strip() for passage in group if isinstance(passage, str)]
            parts.append(_splitter(options.lang).split(texts))
        else:
            parts.append(_lines(group, nlp, options.tokenized))
    tokens, originals = map(b"".join, zip(*parts, strict=True))
    if options.lower:
        text = tokens.decode()
        tokens = (text.lower() if options.plain_lower else lowered(text, options.lang)).encode()
    return tokens, originals


def _splitter(lang: str) -> StretchSplitter:
    if _cached_splitter(lang).size > _MAX_SPLITTER_BYTES:
        _cached_splitter.cache_clear()
    return _cached_splitter(lang)


@functools.lru_cache(1)
def _cached_splitter(lang: str) -> StretchSplitter:
    return StretchSplitter(blank_pipeline(lang))


def _lines(passages: Iterable[Passage], nlp: Language, tokenized: bool) -> tuple[bytes, bytes]:
    spaced, originals, sentencizer = [], [], Sentencizer()
    for passage in passages:
        for tokens, original in _sentences(passage, nlp, sentencizer, tokenized):
            if line := " ".join(tokens.split()):
                spaced.append(line + "\n")
                originals.append(" ".join(original.split()) + "\n")
    return "".join(spaced).encode(), "".join(originals).encode()


def _sentences(
    passage: Passage, nlp: Language, sentencizer: Sentencizer, tokenized: bool
) -> Iterator[tuple[str, str]]:
    """Each sentence with spaces between its tokens, and as it was written."""
    if isinstance(passage, SplitText):
        words = [_cleaned(word) for word in passage.words]
        doc = Doc(nlp.vocab, words=words, spaces=passage.spaces)
    elif not (text := _cleaned(passage).strip()) or tokenized:
        yield text, text
        return
    else:
        doc = nlp.tokenizer(text)
    text, words = doc.text, [token.text for token in doc]  # a segmenter may change the spacing
    is_whole = isinstance(passage, SplitText) and passage.is_sentence
    starts = [0] if is_whole else itertools.compress(range(len(doc)), sentencizer.predict([doc])[0])
    for start, end in itertools.pairwise([*starts, len(doc)]):
        last = doc[end - 1]
        yield " ".join(words[start:end]), text[doc[start].idx : last.idx + len(last)]


def _cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSTORABLE.sub(" ", text))
