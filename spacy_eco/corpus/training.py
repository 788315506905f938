"""`train_model`: from raw text to a model's folder."""

import inspect
import logging
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, Encoder, export_format, load_vectors
from gensim_eco.files.text import list_files
from gensim_eco.index import KIND as INDEX_KIND
from gensim_eco.paths import PathLike, as_path
from gensim_eco.tables import check_dtype
from gensim_eco.teaching.adapting import can_be_adapted
from gensim_eco.teaching.distilling import PHRASES
from gensim_eco.training import Progress

from ..loading import INDEX_FOLDER, save_model
from ..outputs import check_output_folder, claim_folder, job
from ..progress import fraction_bar
from .checkpoint import Checkpoint
from .indexing import MAX_PHRASES, MIN_PHRASE_COUNT, Indexer, work_folder
from .readers import TextOptions
from .teachers import Lesson
from .tokenizing import language_code, tokenize_corpus

logger = logging.getLogger(__name__)

VECTOR_SIZE = 300
LITTLE_TEXT = 500_000  # tokens
_SECONDS_TO_CONNECT = 10
_RECORDED = ("vector_size", "window", "epochs", "min_count", "alpha", "sample", "negative", "seed")


@job()
def train_model(
    corpus: PathLike,
    out: PathLike,
    *,
    lang: str = "en",
    tokenized: bool = False,
    lower: bool | None = None,
    format: str | None = None,
    text_field: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    header: bool = True,
    teacher: Encoder | PathLike | None = None,
    teacher_phrases: int = PHRASES,
    dtype: str | None = None,
    index: bool = True,
    pipeline: str | None = None,
    max_phrases: int = MAX_PHRASES,
    min_phrase_count: int = MIN_PHRASE_COUNT,
    approximate: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    checkpoint: bool = True,
    resume: bool = False,
    force: bool = False,
    progress: bool = False,
    **settings: Any,
) -> EcoKeyedVectors:
    """Train on raw text, and write the vectors and an index of its phrases, as `spacy-eco train`.

    A large corpus is tokenized in new processes, so a script must make this call under
    `if __name__ == "__main__":`. Returns the vectors, as `load_model(out)` opens them.

    Args:
        corpus: a file or folder of text, HTML, tables, DocBins or WikiExtractor's output, or "-".
        out: the folder to write.
        lang: the text's language, as a spaCy code.
        tokenized: a line is a sentence, with spaces between its tokens.
        lower: whether to lower-case the text. By default, unless it is `tokenized`.
        format: "text", "html", "wiki", "jsonl", "csv" or "docbin". By default each file tells.
        text_field: the column that holds the text, or its place, as in "2nd". "text" by default.
        encoding: of the text, if it is not UTF-8 and has no byte order mark.
        delimiter: what separates a table's fields. By default each file tells.
        header: whether a table has one, if its column is given by place.
        sheet: of a workbook. By default the first that has the column.
        teacher: what to learn meanings from, by `gensim_eco.distill`: "en", a model's folder, a
            sentence-transformers model by name or path, or any `Encoder`.
        teacher_phrases: how many texts to put to the teacher at most.
        dtype: store the vectors as "float32", which is the default, "float16" or "int8".
        index: whether to index the corpus's phrases, in `out`/index.
        pipeline: index the noun chunks and entities that this spaCy pipeline finds, not n-grams.
        max_phrases, min_phrase_count: index at most so many phrases, each at least so frequent.
        approximate: add a usearch graph to the index.
        workers: how many cores to use. By default all that help.
        scheduler: the address of a Dask cluster whose workers see `corpus` and `out`.
        client: a Dask client of such a cluster, in place of `scheduler`. It is left open.
        checkpoint: whether to save after each epoch, for `resume`.
        resume: finish a run that was stopped, to the same bytes.
        force: replace an earlier model, or an unfinished run.
        progress: show progress bars on stderr.
        settings: for `EcoWord2Vec`, such as `epochs`. Here `vector_size` defaults to 300.

    >>> from gensim.test.utils import datapath
    >>> wv = train_model(datapath("lee_background.cor"), "my-model", vector_size=48, epochs=2)
    >>> wv.tokenize("Sydney's fires")
    ['sydney', "'s", 'fires']
    """
    corpus, out, lang = as_path(corpus), as_path(out), language_code(lang)
    lower = not tokenized if lower is None else lower
    text = TextOptions(
        lang, tokenized, lower, format, text_field, encoding, False, delimiter, sheet, header
    )
    if taken := settings.keys() & {"sentences", "corpus_file"}:
        raise TypeError(f"`train_model` reads its text from `corpus`. Leave out `{min(taken)}`.")
    # The settings are recorded as JSON, which has no NumPy numbers.
    settings = {name: v.item() if isinstance(v, np.generic) else v for name, v in settings.items()}
    saved = Checkpoint(out, {**settings, "lang": lang, "tokenized": tokenized, "lower": lower})
    asked = None if teacher is None else int(teacher_phrases)
    list_files(corpus)
    check_dtype(dtype)
    # Refuses a misspelt setting before any work.
    inspect.signature(EcoWord2Vec).bind_partial(**settings)
    claim_folder(out)
    if resume:
        saved.check_resumable(asked)
        text = replace(text, plain_lower=saved.has_plain_lower())
    else:
        saved.check_new(force)
    check_output_folder(out, export_format.KIND, force or resume)
    check_output_folder(out / INDEX_FOLDER, INDEX_KIND, force or resume)
    indexer = Indexer(lang, pipeline, max_phrases, min_phrase_count, approximate, workers, progress)
    lesson = None if teacher is None else Lesson(teacher, teacher_phrases, lang, settings)

    cluster = _cluster(scheduler) if scheduler and not client else nullcontext(client)
    with cluster as client, work_folder(out, corpus) as work, saved.kept_until_done():
        started = time.perf_counter()
        sentences = tokenize_corpus(corpus, text, work, indexer.cores, progress)
        tokenizing = time.perf_counter() - started
        with fraction_bar("Training", progress, leave=True, delay=0) as move:
            shared: dict[str, Any] = {
                "corpus_file": sentences.path.absolute(),
                "encoding": sentences.encoding,
                "workers": workers,
                "progress": lambda state: move(state.fraction, _status(state)),
                "client": client,
            }
            if resume:
                model = EcoWord2Vec.resume(saved.path, **shared)
            else:
                saved.remove()
                defaults: dict[str, Any] = {"vector_size": VECTOR_SIZE, "compute_loss": True}
                shared["checkpoint"] = saved.start(defaults, asked) if checkpoint else None
                model = EcoWord2Vec(**shared, **defaults | settings)
        seconds = time.perf_counter() - started - tokenizing
        more = f", and tokenizing {tokenizing:.1f} s: {tokenizing / seconds:.2f} times as long"
        logger.info("Training took %.1f s%s.", seconds, more if sentences.originals else "")
        tokens, training = model.corpus_total_words, {n: getattr(model, n) for n in _RECORDED}
        training.update(tokens=tokens, tokenized=tokenized)
        model.wv.meta.update(lang=lang, training=training)
        wv, seed = model.wv, model.seed
        del model
        try:
            if lesson:
                wv = lesson.give(
                    wv, sentences, seed, saved.answers if checkpoint else None, progress
                )
        except ValueError as error:
            _save(wv, out, dtype)
            again = "; with `resume`, only the teaching is done again" if checkpoint else ""
            raise ValueError(f"{error} The untaught model is in {out}{again}.") from error
        _save(wv, out, dtype)
        if not lesson and tokens < LITTLE_TEXT:
            advice = "en" if lang == "en" else "a multilingual sentence-transformers model"
            logger.warning(
                "%s tokens are too few to learn good meanings from. Set `teacher` to %s to start "
                "from a model that knows the language.",
                f"{tokens:,}",
                advice,
            )
        elif lesson and tokens < LITTLE_TEXT and not can_be_adapted(lesson.teacher):
            message = "The model has only the %s words of your text. More text would add more."
            logger.warning(message, f"{len(wv):,}")
        # The index belongs to the vectors as they are stored, which may be quantised.
        wv = load_vectors(out)
        if index:
            indexer.index_corpus(wv, sentences, work, tokens).export(out / INDEX_FOLDER)
    return wv


def _save(wv: EcoKeyedVectors, out: Path, dtype: str | None) -> None:
    save_model(out, lambda folder: wv.export(folder, dtype))


def _status(state: Progress) -> str:
    loss = "" if state.loss is None else f", loss {state.loss:.3f}"
    return f"epoch {state.epoch}/{state.epochs}, {state.words_per_second:,.0f} words/s{loss}"


def _cluster(address: str) -> AbstractContextManager[Any]:
    """A client of the Dask scheduler at this address."""
    try:
        from distributed import Client

        return Client(address, timeout=_SECONDS_TO_CONNECT)
    except ImportError:
        raise ImportError("`scheduler` needs Dask: pip install 'spacy-eco[dask]'.") from None
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` printed."
        ) from None
