"""`train_model`: from raw text to a model's folder.

Every option is checked before any work. Then the steps follow, each from a module of its own:
`tokenizing` the text, training on it (`trainer`), teaching (`teachers`) or else adding terms,
saving, and `indexing`.
"""

import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from gensim_eco import EcoKeyedVectors, Encoder, export_format, load_vectors
from gensim_eco.composition import composition_named
from gensim_eco.expressions.rows import untaught_terms
from gensim_eco.files.folders import list_files
from gensim_eco.index import KIND as INDEX_KIND
from gensim_eco.paths import PathLike, as_path
from gensim_eco.tables import check_dtype
from gensim_eco.teaching.distilling import PHRASES

from ..loading import INDEX_FOLDER, save_model
from ..outputs import check_output_folder, claim_folder, job
from .checkpoint import Checkpoint
from .indexing import Indexer, work_folder
from .languages import language_code
from .phrase_limits import MAX_PHRASES, MIN_PHRASE_COUNT
from .readers import TextOptions
from .teachers import TeacherPlan, teacher_for
from .tokenizing import TokenizedCorpus, tokenize_corpus
from .trainer import Trainer, checked_settings, cluster_client

logger = logging.getLogger(__name__)

LITTLE_TEXT = 500_000  # tokens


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

    The text's fixed expressions, such as "hot dog", get rows of their own, in `wv.terms`.

    A large corpus is tokenized in new processes, so a script must make this call under
    `if __name__ == "__main__":`.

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
        teacher: what to learn meanings from, by `gensim_eco.distill`: "en", "xx", a folder, a
            sentence-transformers model by name or path, or any `Encoder`.
        teacher_phrases: how many texts a teacher that is not adapted is to answer, at most.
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

    Returns:
        The vectors, as `load_model(out)` opens them.

    >>> from gensim.test.utils import datapath
    >>> wv = train_model(datapath("lee_background.cor"), "my-model", vector_size=48, epochs=2)
    >>> wv.tokenize("Sydney's fires")
    ['sydney', "'s", 'fires']
    """
    corpus = as_path(corpus)
    out = as_path(out)
    lang = language_code(lang)
    if lower is None:
        lower = not tokenized
    text = TextOptions(
        lang=lang,
        tokenized=tokenized,
        lower=lower,
        format=format,
        text_field=text_field,
        encoding=encoding,
        delimiter=delimiter,
        sheet=sheet,
        header=header,
    )
    settings = checked_settings(settings)
    list_files(corpus)  # refuses a corpus that is missing
    check_dtype(dtype)

    saved = Checkpoint(
        out,
        options={**settings, "lang": lang, "tokenized": tokenized, "lower": lower},
        teacher_phrases=None if teacher is None else int(teacher_phrases),
    )
    _claim_output(out, saved, resume, force)
    if resume:
        text = replace(text, plain_lower=saved.has_plain_lower())
    trainer = Trainer(settings, workers, saved, checkpoint, resume, progress)
    indexer = Indexer(lang, pipeline, max_phrases, min_phrase_count, approximate, workers, progress)
    plan = None
    if teacher is not None:
        answers = saved.folder if checkpoint else None
        plan = TeacherPlan(teacher, teacher_phrases, lang, settings, answers, progress)
    elif teacher_phrases != PHRASES:
        logger.warning("`teacher_phrases` has no use without `teacher`.")

    with (
        cluster_client(scheduler, client) as cluster,
        work_folder(out, corpus) as work,
        saved.kept_until_done(),
    ):
        started = time.perf_counter()
        sentences = tokenize_corpus(corpus, text, work, indexer.cores, progress)
        tokenizing_seconds = time.perf_counter() - started
        if plan is not None:
            plan.check_against(sentences)

        started = time.perf_counter()
        wv = trainer.train(sentences, cluster)
        _log_times(sentences, tokenizing_seconds, time.perf_counter() - started)
        wv.meta["lang"] = lang
        wv.meta["training"]["tokenized"] = tokenized
        tokens = wv.meta["training"]["tokens"]

        if plan is not None:
            wv = _teach_or_save_untaught(plan, wv, sentences, out, dtype)
        else:
            _add_terms(wv, sentences)
        _save(wv, out, dtype)
        if tokens < LITTLE_TEXT:
            _warn_of_little_text(plan, lang, tokens, len(wv))

        # The index belongs to the vectors as they are stored, which may be quantised.
        wv = load_vectors(out)
        if index:
            indexer.index_corpus(wv, sentences, work, tokens).export(out / INDEX_FOLDER)
    return wv


def _claim_output(out: Path, saved: Checkpoint, resume: bool, force: bool) -> None:
    """Take the folder for this run, unless it holds what the run was not told to replace."""
    claim_folder(out)
    if resume:
        saved.check_resumable()
    else:
        saved.check_new(force)
    may_replace = force or resume
    check_output_folder(out, export_format.KIND, may_replace)
    check_output_folder(out / INDEX_FOLDER, INDEX_KIND, may_replace)


def _teach_or_save_untaught(
    plan: TeacherPlan, wv: EcoKeyedVectors, sentences: TokenizedCorpus, out: Path, dtype: str | None
) -> EcoKeyedVectors:
    """The taught vectors. If the teacher fails halfway, the training is not lost."""
    try:
        return plan.teach(wv, sentences)
    except ValueError as error:
        _add_terms(wv, sentences)
        _save(wv, out, dtype)
        message = f"{error} The untaught model is in {out}"
        if plan.answers_folder is not None:
            message += "; with `resume`, only the teaching is done again"
        raise ValueError(f"{message}.") from error


def _add_terms(wv: EcoKeyedVectors, sentences: TokenizedCorpus) -> None:
    """Give the corpus's fixed expressions rows, if the model's composition can use them."""
    if composition_named(wv.composition).headed:
        wv.terms = untaught_terms(wv, sentences.reader().ids(wv.key_to_index))


def _save(wv: EcoKeyedVectors, out: Path, dtype: str | None) -> None:
    save_model(out, lambda folder: wv.export(folder, dtype))


def _log_times(sentences: TokenizedCorpus, tokenizing: float, training: float) -> None:
    if sentences.originals is None:  # the user's own file was read as it is
        logger.info("Training took %.1f s.", training)
        return
    logger.info(
        "Training took %.1f s, and tokenizing %.1f s: %.2f times as long.",
        training,
        tokenizing,
        tokenizing / training,
    )


def _warn_of_little_text(plan: TeacherPlan | None, lang: str, tokens: int, words: int) -> None:
    if plan is None:
        logger.warning(
            "%s tokens are too few to learn good meanings from. Set `teacher` to %s to start "
            "from a model that knows the language.",
            f"{tokens:,}",
            teacher_for(lang),
        )
    elif not plan.adapts:
        logger.warning(
            "The model has only the %s words of your text. More text would add more.", f"{words:,}"
        )
