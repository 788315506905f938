"""The training step of `spacy-eco train`: its progress bar, its checkpoint and its cluster."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from gensim_eco import EcoWord2Vec
from gensim_eco.io.atomic import replacing
from gensim_eco.training.threads import Progress

from ..corpus.readers import TextOptions
from ..corpus.tokenizing import TokenizedCorpus
from .options import VECTOR_SIZE
from .terminal import fraction_bar, note

_SECONDS_TO_CONNECT = 10
_RECORDED = ("vector_size", "window", "epochs", "min_count", "alpha", "sample", "negative", "seed")


class TrainingRun:
    """One run into an output folder, new or resumed. Making it checks that it can start."""

    def __init__(
        self, out: Path, settings: dict[str, Any], text: TextOptions, *, resume: bool, force: bool
    ) -> None:
        self._out, self._settings, self._text, self._resume = out, settings, text, resume
        self._checkpoint = out / "checkpoint" / "model"
        self._options_file = out / "checkpoint" / "spacy-eco-options.json"
        self._options = {**settings, **{k: vars(text)[k] for k in ("lang", "tokenized", "lower")}}
        self.may_replace = force or resume
        self._bar: Any = None
        self._closing = ExitStack()
        if resume:
            self._check_resumable()
        elif self._checkpoint.parent.is_file():
            raise FileExistsError(f"{self._checkpoint.parent} is in the way. Give another folder.")
        elif self._checkpoint.exists() and not self._options_file.exists():
            raise FileExistsError(f"{self._checkpoint} is in the way. Give another folder.")
        elif self._checkpoint.exists() and not force:
            raise FileExistsError(
                f"{out} holds an unfinished run. Add --resume to finish it, or --force to start "
                "again."
            )

    @contextmanager
    def resumable(self) -> Iterator[None]:
        """Keep the checkpoint until the whole block is done: indexing may outlast training."""
        try:
            yield
        except BaseException as error:
            if not self._checkpoint.exists():
                self._remove_checkpoint()
            elif isinstance(error, KeyboardInterrupt):
                note("Stopped. The same command with --resume goes on from the last epoch.")
            raise
        self._remove_checkpoint()

    def train(
        self, corpus: TokenizedCorpus, workers: int | None, client: Any, checkpoint: bool
    ) -> EcoWord2Vec:
        """The trained model, with what the other commands need to know in `wv.meta`."""
        arguments: dict[str, Any] = {
            "corpus_file": str(corpus.path.absolute()),
            "encoding": corpus.encoding,
            "workers": workers,
            "progress": self._show,
            "client": client,
        }
        try:
            with self._closing:
                if self._resume:
                    model = EcoWord2Vec.resume(self._checkpoint, **arguments)
                else:
                    model = self._start(arguments, checkpoint)
        except RuntimeError as error:
            # Like gensim, the model refuses an empty corpus or vocabulary with this type.
            if type(error) is RuntimeError:
                raise ValueError(str(error)) from error
            raise
        training = {name: getattr(model, name) for name in _RECORDED}
        training |= {"tokens": model.corpus_total_words, "tokenized": self._text.tokenized}
        model.wv.meta.update(
            lang=self._text.lang,
            loss_history=list(model.loss_history),
            training={**model.wv.meta.get("training", {}), **training},
        )
        return model

    def _remove_checkpoint(self) -> None:
        if self._options_file.exists():
            if self._checkpoint.exists():
                EcoWord2Vec.remove_checkpoint(self._checkpoint)
            self._options_file.unlink()
            with suppress(OSError):
                self._checkpoint.parent.rmdir()

    def _start(self, arguments: dict[str, Any], checkpoint: bool) -> EcoWord2Vec:
        self._remove_checkpoint()
        defaults: dict[str, Any] = {"vector_size": VECTOR_SIZE}
        if checkpoint:
            self._checkpoint.parent.mkdir(exist_ok=True)
            with replacing(self._options_file) as partial:
                partial.write_text(json.dumps(defaults | self._options), encoding="utf-8")
            arguments["checkpoint"] = self._checkpoint
        return EcoWord2Vec(compute_loss=True, **arguments, **defaults | self._settings)

    def _show(self, progress: Progress) -> None:
        status = f"epoch {progress.epoch}/{progress.epochs}"
        status += f", {progress.words_per_second:,.0f} words/s"
        if progress.loss is not None:
            status += f", loss {progress.loss:.3f}"
        # The bar waits for the first report, so that a refused corpus is one line and no bar.
        if self._bar is None:
            bar = fraction_bar(
                "Training", leave=True, initial=progress.fraction, postfix=status, delay=0
            )
            self._bar = self._closing.enter_context(bar)
        self._bar.set_postfix_str(status, refresh=False)
        self._bar.update(progress.fraction - self._bar.n)

    def _check_resumable(self) -> None:
        if not (self._checkpoint.exists() and self._options_file.exists()):
            raise FileNotFoundError(
                f"{self._out} holds no unfinished run: it ended, or stopped in its first epoch. "
                "Leave out --resume."
            )
        stored = json.loads(self._options_file.read_text(encoding="utf-8"))
        for name, value in self._options.items():
            if stored.get(name) != value:
                raise ValueError(
                    f"The unfinished run has {name} = {stored.get(name, 'its default')}, not "
                    f"{value}. Give the same options, or --force in place of --resume to start "
                    "again."
                )


@contextmanager
def dask_client(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at this address, or None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("--scheduler needs Dask: pip install 'spacy-eco[dask]'.") from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` printed."
        ) from None
    with client:
        yield client
