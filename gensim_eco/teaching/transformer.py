"""A sentence-transformers model as a teacher. Only this file needs the extra "teacher"."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_BATCH = 128


class Transformer:
    """A model from the Hugging Face hub or from a folder. None of its own code is run."""

    def __init__(self, name: str, **model_options: Any) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise ImportError(
                f"`teacher` is {name!r}, which is neither en nor a folder of spacy-eco's. A "
                "sentence-transformers model needs an extra: pip install 'spacy-eco[teacher]'."
            ) from None
        try:
            # The plain way of attending is the faster one on a few tokens.
            options = {"attn_implementation": "eager", **model_options}
            with _quietly():
                self.model = SentenceTransformer(
                    name, trust_remote_code=False, model_kwargs=options
                )
        except Exception as error:  # the hub's client and each architecture have their own
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise OSError(
                f"Can't load the teacher {name!r} ({cause}). Check its name and the network, or "
                "give the folder of a downloaded model."
            ) from error

    def encode(self, phrases: list[str]) -> np.ndarray:
        """The library batches phrases by their letters, and by their tokens far less is padding."""
        tokenizer = self.model.tokenizer  # a static model's has no `tokenize`
        split = getattr(tokenizer, "tokenize", None) or tokenizer.encode
        order = np.argsort([len(split(phrase)) for phrase in phrases], kind="stable")
        batches = (
            [phrases[i] for i in order[s : s + _BATCH]] for s in range(0, len(order), _BATCH)
        )
        rows = [self.model.encode(b, batch_size=_BATCH, show_progress_bar=False) for b in batches]
        return np.concatenate(rows)[order.argsort()]


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the hub's lines for each retry, or a report of weights that are merely unused."""

    def matters(record: logging.LogRecord) -> bool:
        found = re.findall("UNEXPECTED|MISSING|MISMATCH|CONVERSION", record.getMessage())
        return set(found) != {"UNEXPECTED"}

    hub, reports = map(logging.getLogger, ("huggingface_hub", "transformers.modeling_utils"))
    level = hub.level
    hub.setLevel(logging.ERROR)
    reports.addFilter(matters)
    try:
        yield
    finally:
        hub.setLevel(level)
        reports.removeFilter(matters)
