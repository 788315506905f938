"""A sentence-transformers model as a teacher. Only this file needs the extra "teacher"."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_BATCH = 128
_LOADERS = ("transformers.modeling_utils", "sentence_transformers.base.model")  # their loggers


class Transformer:
    """An `Encoder` over a model from the Hugging Face hub or a folder. None of its code is run.

    Whatever precision it was stored in, it runs in float32 on a CPU, where half precision is
    several times slower, and in float16 on an accelerator.

    Args:
        name: the model's name on the hub, or its folder.
        role: what the user gave it as, for messages.
        model_options: for the `from_pretrained` of transformers. A `dtype` among them is obeyed.
    """

    def __init__(self, name: str, role: str = "teacher", **model_options: Any) -> None:
        self.model = _load(name, role, model_options)
        self._is_halved = False
        if model_options.keys() & {"dtype", "torch_dtype"}:
            return
        if self.model.device.type == "cpu":
            self.model.float()
        else:
            self.model.half()
            self._is_halved = True

    @property
    def tokenizer(self) -> Any:
        """Its word pieces tell which scripts the model can read."""
        return self.model.tokenizer

    def encode(self, phrases: list[str]) -> np.ndarray:
        """A row for each phrase."""
        rows = self._encode_by_length(phrases)
        if self._is_halved and not np.isfinite(rows).all():
            # Some models' activations are too large for float16.
            self.model.float()
            self._is_halved = False
            rows = self._encode_by_length(phrases)
        return rows

    def _encode_by_length(self, phrases: list[str]) -> np.ndarray:
        """The library batches phrases by their letters. By their tokens, far less is padding."""
        tokenizer = self.model.tokenizer
        # A static model's tokenizer has no `tokenize`.
        split = getattr(tokenizer, "tokenize", None) or tokenizer.encode
        order = np.argsort([len(split(phrase)) for phrase in phrases], kind="stable")
        batches = []
        for start in range(0, len(order), _BATCH):
            batch = [phrases[place] for place in order[start : start + _BATCH]]
            batches.append(self.model.encode(batch, batch_size=_BATCH, show_progress_bar=False))
        return np.concatenate(batches)[order.argsort()]


def _load(name: str, role: str, model_options: dict[str, Any]) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise ImportError(
            f"`{role}` is {name!r}, which is neither en nor a folder of spacy-eco's. A "
            "sentence-transformers model needs an extra: pip install 'spacy-eco[teacher]'."
        ) from None
    # The plain way of attending is the faster one on a few tokens.
    options = {"attn_implementation": "eager", **model_options}
    try:
        with _without_needless_logs():
            return SentenceTransformer(name, trust_remote_code=False, model_kwargs=options)
    except Exception as error:  # the hub's client and each architecture have errors of their own
        first_line = str(error).strip().partition("\n")[0]
        raise OSError(
            f"Can't load the {role} {name!r} ({first_line.rstrip('.')}). Check its name and the "
            "network, or give the folder of a downloaded model."
        ) from error


@contextmanager
def _without_needless_logs() -> Iterator[None]:
    """Hide the hub's retries, a report of unused weights, and advice that `Transformer` follows."""

    def matters(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if re.match(r"This model was loaded in \S+ on CPU", message):
            return False
        findings = re.findall("UNEXPECTED|MISSING|MISMATCH|CONVERSION", message)
        return set(findings) != {"UNEXPECTED"}

    hub_logger = logging.getLogger("huggingface_hub")
    hub_level = hub_logger.level
    hub_logger.setLevel(logging.ERROR)
    for name in _LOADERS:
        logging.getLogger(name).addFilter(matters)
    try:
        yield
    finally:
        hub_logger.setLevel(hub_level)
        for name in _LOADERS:
            logging.getLogger(name).removeFilter(matters)
