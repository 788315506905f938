"""A thinc layer that feeds ECO vectors to spaCy's trainable components.

The layer stores no vectors. It reads those of each Doc's model, and remembers the fingerprint of
the ones that it was trained on, because its projection makes no sense of any others.
"""

import warnings
from collections.abc import Callable
from typing import cast

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Linear, Model
from thinc.types import Floats2d

from .pipeline.phrase_model import FACTORY, MODELS, PhraseModel, installed_model

EmbedT = Model[list[Doc], list[Floats2d]]


class BorrowedVectorsWarning(UserWarning):
    """A trained layer reads an earlier model's vectors, which its pipeline does not hold."""


@registry.architectures("spacy_eco.EcoEmbed.v1")
def eco_embed(width: int) -> EmbedT:
    """Each token's ECO vector, frozen, through a learned projection.

    It fits wherever spaCy takes an `embed` or a `tok2vec` layer. The vectors are those of the
    `eco_phrase_vectors` component, which must come earlier in the pipeline.

    Args:
        width: the number of columns that it gives for each token.

    Returns:
        A thinc model from a list of Docs to a matrix for each.

    >>> eco_embed(64).get_dim("nO")
    64
    """
    if width < 1:
        raise ValueError(f"width must be 1 or more, not {width}.")
    return Model(
        "eco_embed",
        forward,
        init=init,
        dims={"nO": width},
        layers=[Linear(nO=width)],
        attrs={"fingerprint": ""},  # of the vectors that it was trained on
    )


def init(model: EmbedT, X: list[Doc] | None = None, Y: list[Floats2d] | None = None) -> None:
    """Do nothing yet: spaCy initializes on Docs that no component has seen.

    The projection gets its size and weights from the first batch of training.
    """


def forward(
    model: EmbedT, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    """A matrix for each Doc, and the callback that trains the projection."""
    ops = model.ops
    [projection] = model.layers
    lengths = [len(doc) for doc in docs]
    has_weights = bool(model.attrs["fingerprint"])

    # Before any training, spaCy calls the layer only to learn the shape of its output.
    if not any(lengths) or not (has_weights or is_train):
        zeros = [ops.alloc2f(length, model.get_dim("nO")) for length in lengths]
        return zeros, lambda d_outputs: []

    features = ops.asarray2f(cast(Floats2d, _token_vectors(model, docs)))
    if not has_weights:
        projection.initialize(X=features)
    output, backprop_projection = projection(features, is_train)

    def backprop(d_outputs: list[Floats2d]) -> list[Doc]:
        backprop_projection(ops.xp.concatenate(d_outputs))
        return []  # the vectors are frozen

    doc_starts = np.cumsum(lengths)[:-1].tolist()
    return ops.xp.split(output, doc_starts), backprop


def _token_vectors(model: EmbedT, docs: list[Doc]) -> np.ndarray:
    """One row a token, scaled to a mean square of 1, which the projection's start assumes."""
    try:
        doc_models = {MODELS.model_of(doc) for doc in docs}
    except ValueError as error:
        raise ValueError(
            f"spacy_eco.EcoEmbed needs {FACTORY} earlier in the pipeline and, in training, in "
            f"`[training] annotating_components` or `nlp.update(annotates=...)`. {error}"
        ) from None

    trained_on = model.attrs["fingerprint"] or next(iter(doc_models)).wv_fingerprint
    # Each Doc's model is checked. They all lead to the same vectors, so any one will do.
    sources = [_model_with(trained_on, doc_model) for doc_model in doc_models]
    model.attrs["fingerprint"] = trained_on

    vectors = sources[0].wv.encode([[token.text] for doc in docs for token in doc])
    scale = np.sqrt(np.mean(vectors**2, axis=1, keepdims=True))
    return vectors / np.where(scale > 0, scale, 1)


def _model_with(fingerprint: str, doc_model: PhraseModel) -> PhraseModel:
    """The Doc's model if it has these vectors, or the earlier "en" that it has replaced."""
    if doc_model.wv_fingerprint == fingerprint:
        return doc_model

    from gensim_eco.named_models import ModelNotInstalledError, replaced_by

    earlier = replaced_by(doc_model.wv_fingerprint, fingerprint)
    if earlier is None:
        raise ValueError(
            "spacy_eco.EcoEmbed was trained on other ECO vectors than this Doc's. Load those into "
            f"{FACTORY} again, or train the pipeline anew."
        )

    advice = (
        f"spacy_eco.EcoEmbed was trained on the earlier en, which is now called {earlier.name}. "
        f"Give {FACTORY} that name in place of en, or train the pipeline anew."
    )
    try:
        folder = earlier.folder()
    except ModelNotInstalledError as error:
        raise ValueError(f"{advice} {error}") from None
    warnings.warn(
        f"{advice} Until then the pipeline works only where {earlier.name} is installed.",
        BorrowedVectorsWarning,
        stacklevel=1,
    )
    return installed_model(folder).model
