"""The step of `train_model` that runs `EcoWord2Vec`: anew or resumed, here or on a cluster."""

import inspect
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from gensim_eco import EcoKeyedVectors, EcoWord2Vec
from gensim_eco.training import Progress

from ..progress import fraction_bar
from .checkpoint import Checkpoint
from .tokenizing import TokenizedCorpus

VECTOR_SIZE = 300
_DEFAULTS: dict[str, Any] = {"vector_size": VECTOR_SIZE, "compute_loss": True}
_RECORDED = ("vector_size", "window", "epochs", "min_count", "alpha", "sample", "negative", "seed")
_SECONDS_TO_CONNECT = 10


@dataclass(frozen=True)
class Trainer:
    """How to train on a corpus, once it is tokenized.

    Attributes:
        settings: for `EcoWord2Vec`, from `checked_settings`.
        workers: the threads, or None for all that help.
        checkpoint: the place of the run's checkpoint.
        saves_epochs: whether a new run writes that checkpoint.
        resumes: whether to finish the run that wrote it.
        shows_progress: whether to draw a bar.
    """

    settings: dict[str, Any]
    workers: int | None
    checkpoint: Checkpoint
    saves_epochs: bool
    resumes: bool
    shows_progress: bool

    def train(self, corpus: TokenizedCorpus, client: Any) -> EcoKeyedVectors:
        """The trained vectors, with a record of the run in `meta["training"]`."""
        with fraction_bar("Training", self.shows_progress, leave=True, delay=0) as move:
            run_options: dict[str, Any] = {
                "corpus_file": corpus.path.absolute(),
                "encoding": corpus.encoding,
                "workers": self.workers,
                "progress": lambda state: move(state.fraction, _status(state)),
                "client": client,
            }
            if self.resumes:
                model = EcoWord2Vec.resume(self.checkpoint.model_file, **run_options)
            else:
                model = self._start(run_options)
        record = {name: getattr(model, name) for name in _RECORDED}
        model.wv.meta["training"] = record | {"tokens": model.corpus_total_words}
        return model.wv

    def _start(self, run_options: dict[str, Any]) -> EcoWord2Vec:
        self.checkpoint.remove()
        model_file = None
        if self.saves_epochs:
            model_file = self.checkpoint.start(_DEFAULTS)
        return EcoWord2Vec(checkpoint=model_file, **run_options, **(_DEFAULTS | self.settings))


def checked_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings in the form that is recorded. One that `EcoWord2Vec` lacks is refused."""
    for name in ("corpus_file", "sentences"):
        if name in settings:
            raise TypeError(f"`train_model` reads its text from `corpus`. Leave out `{name}`.")
    inspect.signature(EcoWord2Vec).bind_partial(**settings)
    plain = dict(settings)
    for name, value in settings.items():
        if isinstance(value, np.generic):  # the record is JSON, which has no NumPy numbers
            plain[name] = value.item()
    return plain


def cluster_client(scheduler: str | None, client: Any) -> AbstractContextManager[Any]:
    """The caller's Dask client, which stays open, or a new one for `scheduler`, or None."""
    if client or not scheduler:
        return nullcontext(client)
    try:
        from distributed import Client

        return Client(scheduler, timeout=_SECONDS_TO_CONNECT)
    except ImportError:
        raise ImportError("`scheduler` needs Dask: pip install 'spacy-eco[dask]'.") from None
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {scheduler} ({error}). "
            "Give the address that `dask scheduler` printed."
        ) from None


def _status(state: Progress) -> str:
    status = f"epoch {state.epoch}/{state.epochs}, {state.words_per_second:,.0f} words/s"
    if state.loss is not None:
        status += f", loss {state.loss:.3f}"
    return status
