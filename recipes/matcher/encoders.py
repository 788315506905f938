"""The encoders that the tasks are read with."""

from __future__ import annotations

import zlib
from functools import cached_property
from pathlib import Path

import numpy as np

from gensim_eco import Encoder, load_vectors
from gensim_eco.encoder import Adapter
from gensim_eco.lengths import unit_rows
from gensim_eco.matching.reader import Reader

from .. import sources
from ..teachers import Teacher

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Readers:
    """A reader for each task, by the name of its encoder."""

    def __init__(self, answers: Path) -> None:
        self._answers = answers

    def of(self, name: str, taught: list[tuple[str, str]]) -> Reader:
        if name == "glossary":
            return Reader(Adapter(Glossary(self.en.encoder.encoder, taught)))
        return getattr(self, name)

    @cached_property
    def en(self) -> Reader:
        return Reader(Adapter(load_vectors("en")))

    @cached_property
    def untaught(self) -> Reader:
        """Like the model of a user's own text."""
        return Reader(Adapter(load_vectors("en-v1")))

    @cached_property
    def transformer(self) -> Reader:
        [source] = [entry for entry in sources.listed("encoders") if entry.name == MULTILINGUAL]
        return Reader(Adapter(Remembering(Teacher(source.name, source.version, self._answers))))


class Remembering:
    """A transformer that is asked about each text only once, also in later runs."""

    takes_tokens = False

    def __init__(self, teacher: Teacher) -> None:
        self._teacher = teacher
        self._known = teacher.kept_answers()

    def encode(self, phrases: list[str]) -> np.ndarray:
        missing = [text for text in dict.fromkeys(phrases) if text not in self._known]
        if missing:
            self._known.update(zip(missing, self._teacher.ask(missing), strict=True))
        return np.stack([self._known[text] for text in phrases])


class Glossary:
    """An encoder that has been taught to put the first of each pair at or near the second."""

    takes_tokens = False

    def __init__(self, base: Encoder, pairs: list[tuple[str, str]]) -> None:
        self._base = base
        self._meaning_of = dict(pairs)

    def encode(self, phrases: list[str]) -> np.ndarray:
        plain = unit_rows(np.asarray(self._base.encode(phrases)))
        meanings = [self._meaning_of.get(text, text) for text in phrases]
        kept = np.array([zlib.crc32(text.encode()) % 4 / 10 for text in phrases])
        return unit_rows(np.asarray(self._base.encode(meanings))) + kept[:, np.newaxis] * plain
