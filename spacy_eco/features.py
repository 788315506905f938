"""A thinc layer that feeds ECO vectors to spaCy's trainable components."""

from collections.abc import Callable
from typing import cast

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Linear, Model
from thinc.types import Floats2d

from .pipeline.phrase_model import FACTORY, MODELS

EmbedT = Model[list[Doc], list[Floats2d]]


@registry.architectures("spacy_eco.EcoEmbed.v1")
def eco_embed(width: int) -> EmbedT:
    """Each token's ECO vector, frozen, through a learned projection to `width` columns.

    It fits wherever spaCy takes an `embed` or a `tok2vec` layer. The vectors are those of the
    `eco_phrase_vectors` component, which must come earlier in the pipeline.
    """
    if width < 1:
        raise ValueError(f"width must be 1 or more, not {width}.")
    return Model(
        "eco_embed",
        forward,
        init=init,
        dims={"nO": width},
        layers=[Linear(nO=width)],
        attrs={"fingerprint": ""},
    )


def init(model: EmbedT, X: list[Doc] | None = None, Y: list[Floats2d] | None = None) -> None:
    """Do nothing yet: spaCy initializes on Docs that no component has seen.

    The projection gets its size and weights from the first batch of training.
    """


def forward(
    model: EmbedT, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    ops, (projection,) = model.ops, model.layers
    lengths = [len(doc) for doc in docs]
    started = bool(model.attrs["fingerprint"])
    if not any(lengths) or not (started or is_train):
        return [ops.alloc2f(length, model.get_dim("nO")) for length in lengths], lambda _: []

    features = ops.asarray2f(cast(Floats2d, _token_vectors(model, docs)))
    if not started:
        projection.initialize(X=features)
    output, backprop_projection = projection(features, is_train)

    def backprop(d_outputs: list[Floats2d]) -> list[Doc]:
        backprop_projection(ops.xp.concatenate(d_outputs))
        return []

    return ops.xp.split(output, np.cumsum(lengths)[:-1].tolist()), backprop


def _token_vectors(model: EmbedT, docs: list[Doc]) -> np.ndarray:
    """One row a token, scaled to a mean square of 1, which the projection's start assumes."""
    try:
        models = {MODELS.model_of(doc) for doc in docs}
    except ValueError as error:
        raise ValueError(
            f"spacy_eco.EcoEmbed needs {FACTORY} earlier in the pipeline and, in training, in "
            f"`[training] annotating_components` or `nlp.update(annotates=...)`. {error}"
        ) from None
    first = next(iter(models))
    trained_on = model.attrs["fingerprint"] or first.wv_fingerprint
    if any(other.wv_fingerprint != trained_on for other in models):
        raise ValueError(
            "spacy_eco.EcoEmbed was trained on other ECO vectors than this Doc's. Load those into "
            f"{FACTORY} again, or train the pipeline anew."
        )
    model.attrs["fingerprint"] = trained_on
    vectors = first.wv.encode([[token.text] for doc in docs for token in doc])
    scale = np.sqrt(np.mean(vectors**2, axis=1, keepdims=True))
    return vectors / np.where(scale > 0, scale, 1)
