"""A sentence-transformers model as a teacher. Only this file needs the extra "teacher"."""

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
            self.model = SentenceTransformer(name, trust_remote_code=False, model_kwargs=options)
        except Exception as error:  # the hub's client and each architecture have their own
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise OSError(
                f"Can't load the teacher {name!r} ({cause}). Check its name and the network, or "
                "give the folder of a downloaded model."
            ) from error

    def encode(self, phrases: list[str]) -> np.ndarray:
        """The library batches phrases by their letters, and by their tokens far less is padding."""
        order = np.argsort([len(self.model.tokenizer.tokenize(p)) for p in phrases], kind="stable")
        batches = (
            [phrases[i] for i in order[s : s + _BATCH]] for s in range(0, len(order), _BATCH)
        )
        rows = [self.model.encode(b, batch_size=_BATCH, show_progress_bar=False) for b in batches]
        return np.concatenate(rows)[order.argsort()]
