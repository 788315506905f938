"""Building the index of a corpus's phrases, for `train` and `index`."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gensim_eco import Encoder
from gensim_eco.cores import available_cores
from gensim_eco.index import Phrase, PhraseIndex
from gensim_eco.index.graph import usearch_index
from gensim_eco.store.atomic import scratch_folder
from gensim_eco.store.locks import making

from ..pipeline.chunks import why_no_noun_chunks
from ..progress import count_bar, fraction_bar
from .parsing import check_same_language, load_pipeline
from .phrases import collect_phrases
from .readers import TextOptions
from .tokenizing import TokenizedCorpus, tokenize_corpus

logger = logging.getLogger(__name__)

_WORK_FOLDER = ".spacy-eco-work"


@dataclass(frozen=True)
class Indexer:
    """Which phrases to index, and how. That is checked at once, so a mistake shows before training.

    Attributes:
        lang: of the text.
        pipeline: a spaCy pipeline that finds noun chunks and entities, or None for n-grams.
        max_phrases, min_phrase_count: at most so many phrases, each at least so frequent.
        approximate: whether to add a usearch graph.
        workers: the processes, or None for one a core.
        progress: whether to draw bars.
        words: whether a search also finds the model's words.
    """

    lang: str
    pipeline: str | None
    max_phrases: int
    min_phrase_count: int
    approximate: bool
    workers: int | None
    progress: bool
    words: bool = True

    def __post_init__(self) -> None:
        if min(self.max_phrases, self.min_phrase_count, self.cores) < 1:
            raise ValueError("`max_phrases`, `min_phrase_count` and `workers` must be 1 or more.")
        if self.approximate:
            usearch_index()  # raises ImportError without the extra
        if self.pipeline:
            check_same_language(self.pipeline, load_pipeline(self.pipeline).lang, self.lang)

    @property
    def cores(self) -> int:
        """The processes to use."""
        return available_cores() if self.workers is None else self.workers

    def index_text(
        self, encoder: Encoder, corpus: Path, text: TextOptions, out: Path
    ) -> PhraseIndex:
        """Tokenize raw text, with temporary files in `out`, and index its phrases."""
        with work_folder(out, corpus) as work:
            sentences = tokenize_corpus(corpus, text, work, self.cores, self.progress)
            return self.index_corpus(encoder, sentences, work)

    def index_corpus(
        self, encoder: Encoder, corpus: TokenizedCorpus, folder: Path, tokens: int | None = None
    ) -> PhraseIndex:
        """Collect the phrases, with temporary files in `folder`, and index them."""
        pipeline = self._pipeline_with_chunks()
        with count_bar("Collecting phrases", "tokens", self.progress, total=tokens) as bar:
            phrases = collect_phrases(
                corpus,
                folder,
                limit=self.max_phrases,
                min_count=self.min_phrase_count,
                pipeline=pipeline,
                workers=self.cores,
                progress=bar.update,
            )
        if not phrases:
            logger.warning(
                "No phrase occurs %d times. Lower `min_phrase_count` to get some.",
                self.min_phrase_count,
            )
        elif len(phrases) == self.max_phrases:
            logger.info(
                "Kept the %d most frequent phrases. `max_phrases` allows more.", self.max_phrases
            )
        return self._index(encoder, phrases)

    def _pipeline_with_chunks(self) -> str | None:
        """The pipeline, unless there is none or it can't find noun chunks."""
        if not self.pipeline:
            return None
        reason = why_no_noun_chunks(load_pipeline(self.pipeline)("A short test."))
        if reason:
            logger.info(
                "Collecting n-grams, as %s finds no noun chunks: %s.", self.pipeline, reason
            )
            return None
        return self.pipeline

    def _index(self, encoder: Encoder, phrases: Iterable[Phrase]) -> PhraseIndex:
        with fraction_bar("Indexing", self.progress) as move:
            return PhraseIndex.build(
                encoder, phrases, words=self.words, approximate=self.approximate, progress=move
            )


@contextmanager
def work_folder(output: Path, corpus: Path) -> Iterator[Path]:
    """A folder for temporary files inside the output, since /tmp is often small or in memory.

    Its name is fixed so that the next run clears what a killed one left.
    """
    if output.resolve().is_relative_to(corpus.resolve()):
        raise ValueError(
            f"{output} is inside the corpus {corpus}, and would be read as text. "
            "Write to a folder outside it."
        )
    with making(output), scratch_folder(output.absolute() / _WORK_FOLDER) as folder:
        yield folder
