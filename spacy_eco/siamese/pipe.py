"""The `eco_siamese` pipeline component, which `spacy train` can train.

It holds the network twice. `model` is the one that thinc updates. After each update a copy of it is
published as a `Projection`, whose id goes onto Docs, so a Doc's answers never change.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span, Token
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Ops, Optimizer

from ..pipeline.blobs import warn_if_large
from ..pipeline.extensions import words
from ..pipeline.registry import ID_LENGTH, ModelId, ModelRegistry
from .corpus import pairs_in
from .dataset import Paraphrases, TokenPair, encodable, tokenized, usable, with_negatives
from .layers.architectures import NetworkInput
from .optimizer import adamax
from .training import RECIPES, accumulate_gradients, choose_recipe

# gensim takes a second to import, and spaCy imports this module whenever any pipeline is made.
if TYPE_CHECKING:
    from .encoder import SiameseEncoder
    from .projection import Projection

FACTORY = "eco_siamese"
MODELS: "ModelRegistry[Projection]" = ModelRegistry(FACTORY)

PathLike = str | os.PathLike[str]


@Language.factory(
    FACTORY,
    default_config={
        "model": {"@architectures": "spacy_eco.residual.v1"},
        "loss": None,
        "order_weight": None,
        "drift_weight": None,
    },
    assigns=["doc._.eco_projection", "span._.eco_projection", "token._.eco_projection"],
    default_score_weights={"siamese_auc": 1.0, "siamese_accuracy": 0.0},
)
def make_siamese(
    nlp: Language,
    name: str,
    model: Model,
    loss: str | None,
    order_weight: float | None,
    drift_weight: float | None,
) -> "EcoSiamese":
    """The factory that `nlp.add_pipe` calls."""
    return EcoSiamese(
        nlp.vocab, model, name, loss=loss, order_weight=order_weight, drift_weight=drift_weight
    )


def projection_of(phrase: Doc | Span | Token) -> np.ndarray:
    """The getter of `._.eco_projection`."""
    projection = MODELS.model_of(phrase.doc)
    tokens = projection.base.tokenize(words(phrase))
    return projection.encode([tokens])[0]


def set_extensions() -> None:
    """Register `._.eco_projection`."""
    for container in (Doc, Span, Token):
        container.set_extension("eco_projection", getter=projection_of, force=True)


MODELS.set_extensions = set_extensions


class EcoSiamese(TrainablePipe):
    """Gives every Doc, Span and Token `._.eco_projection`, computed when it is read.

    The methods without an example are those of spaCy's `TrainablePipe`, which the pipeline calls.

    Args:
        vocab: the pipeline's vocabulary.
        model: the network to train. Docs get a copy, so they keep their answers.
        name: the component's name in the pipeline.
        cfg: `loss`, `order_weight` and `drift_weight`, as for `SiameseEncoder.fit`.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> pipe = nlp.add_pipe("eco_siamese")
    >>> pipe.initialize(base="en")
    >>> nlp("deep regret")._.eco_projection.shape == (pipe.encoder.vector_size,)
    True
    """

    def __init__(self, vocab: Vocab, model: Model, name: str = FACTORY, **cfg: Any) -> None:
        if model.name not in RECIPES:
            choices = ", ".join(f"spacy_eco.{architecture}.v1" for architecture in RECIPES)
            raise ValueError(
                f"{name} can't use the model {model.name!r}. Give it one of {choices}."
            )
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = None
        self.cfg: dict[str, Any] = {key: value for key, value in cfg.items() if value is not None}
        self._recipe = choose_recipe(model.name, **self.cfg)
        self._model_id: ModelId[Projection] | None = None
        self._has_gradients = False
        self._known = Paraphrases()  # all that it has seen, which must not be drawn as negatives
        set_extensions()

    @property
    def encoder(self) -> "SiameseEncoder":
        """The network as it is now, to encode many phrases at once or to export."""
        from .encoder import SiameseEncoder

        return SiameseEncoder._of(self._published())

    def load(self, encoder: "SiameseEncoder | PathLike") -> "EcoSiamese":
        """Use this encoder as it is now, whatever architecture the config names.

        Args:
            encoder: a `SiameseEncoder`, or its exported folder.

        Returns:
            The component.

        >>> import spacy
        >>> from spacy_eco import SiameseEncoder
        >>> pipe = spacy.blank("en").add_pipe("eco_siamese")
        >>> pipe.load(SiameseEncoder("en", "paper_mlp", hidden=8)).encoder.architecture
        'paper_mlp'
        """
        from .encoder import SiameseEncoder

        if isinstance(encoder, str | os.PathLike):
            encoder = SiameseEncoder.load(encoder)
        if not isinstance(encoder, SiameseEncoder):
            raise TypeError(
                f"Can't load a {type(encoder).__name__}. Give a SiameseEncoder, or a folder "
                "written by its `export` or by `spacy-eco siamese`."
            )
        return self._adopt(encoder._projection)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        base: Any = None,
        path: str | Path | None = None,
    ) -> None:
        """Start a new network, or load one. With neither `base` nor `path`, keep the model.

        Args:
            get_examples: gives the training pairs, whose paraphrases are then never negatives.
            nlp: spaCy passes it, and it is not used.
            base: the word vectors to start over, as `SiameseEncoder` takes them.
            path: the folder of an exported encoder.

        >>> import spacy
        >>> pipe = spacy.blank("en").add_pipe("eco_siamese")
        >>> pipe.initialize(base="en")
        >>> pipe.encoder.threshold is None
        True
        """
        if base is not None and path is not None:
            raise ValueError(f"Give {self.name} `base` to start afresh, or `path`, but not both.")
        if path is not None:
            self.load(path)
        elif base is not None:
            self._start_over(base)

        current_base = self._published().base
        examples = () if get_examples is None else get_examples()
        self._known = Paraphrases(usable(current_base, pairs_in(examples)))

    def predict(self, docs: Iterable[Doc]) -> "ModelId[Projection]":
        """The id of the network as it is now. Vectors are computed only when they are read."""
        return self._require_model_id()

    def set_annotations(self, docs: Iterable[Doc], scores: "ModelId[Projection]") -> None:
        """Leave the id that `predict` gave on each Doc."""
        for doc in docs:
            MODELS.attach(doc, scores)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch of pairs, whose negatives come from the same batch.

        Args:
            examples: one for each pair, as `pair_example` makes them. Others are skipped.
            drop: the share of the word vectors' entries to leave out.
            sgd: the optimizer. With None, the gradients wait for `finish_update`.
            losses: the losses so far, by component.

        Returns:
            `losses`, with this batch's added under the component's name.
        """
        if losses is None:
            losses = {}
        losses.setdefault(self.name, 0.0)

        base = self._published().base
        pairs = self._pairs(examples, "update")
        self._known.add(pairs)
        pairs = encodable(base, pairs)
        if not pairs:
            return losses

        recipe = replace(self._recipe, dropout=drop)
        rng = np.random.default_rng(_draw_seed())
        losses[self.name] += accumulate_gradients(self.model, base, pairs, self._known, recipe, rng)
        self._has_gradients = True
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Apply the gradients that `update` has gathered, if there are any."""
        if self._has_gradients:
            self.model.finish_update(sgd)
            self._has_gradients = False
            self._publish(threshold=None)  # it was chosen for other weights

    def create_optimizer(self) -> Optimizer:
        """Adamax, at the architecture's learning rate."""
        return adamax(self._recipe.learn_rate)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """Answer with other weights, such as averaged ones, until the generator is resumed.

        It is a bare generator and no context manager, as that is how `nlp.use_params` drives it.
        """
        with self.model.use_params(params):
            self._publish()
            yield
        self._publish()

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """Score a batch of pairs. The first scoring after an update also chooses the threshold.

        Args:
            examples: as for `update`. Random negatives are added until the labels are balanced.
            kwargs: have no effect.

        Returns:
            "siamese_accuracy" and "siamese_auc", which are None if there are no pairs.
        """
        pairs = self._pairs(examples, "score")
        if not pairs:
            return {"siamese_accuracy": None, "siamese_auc": None}
        self._known.add(pairs)
        balanced = with_negatives(pairs, self._known, np.random.default_rng(0))
        projection, scores = self._published().judged(balanced)
        self._register(projection)
        return {f"siamese_{name}": value for name, value in scores.items()}

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Export the encoder, with its base, to the folder `path`. `exclude` has no effect."""
        self.encoder.export(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EcoSiamese":
        """Open what `to_disk` wrote, and return the component."""
        # As a Path, the folder is never taken for a model's name.
        return self.load(Path(path))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The encoder, with its base, as one blob. `exclude` has no effect."""
        return warn_if_large(self._published().to_bytes())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EcoSiamese":
        """Read what `to_bytes` returned, and return the component."""
        from .projection import Projection

        return self._adopt(Projection.from_bytes(data))

    def __reduce__(self) -> tuple[Any, ...]:
        projection = None if self._model_id is None else self._published()
        network = (self.model.name, self.model.attrs["settings"])
        return _unpickle, (self.vocab, self.name, self.cfg, network, projection)

    def _start_over(self, vectors: Any) -> None:
        """Draw new weights for a network over these word vectors."""
        from .base import Base
        from .projection import Projection, build_network, initialize

        base = Base.of(vectors)

        # spaCy's tools hold on to the config's own model, so that one is used if it is still new.
        network = self.model
        if network.has_dim("nI"):
            network = build_network(network.name, network.attrs["settings"])
        initialize(network, base.width, _draw_seed())
        self._adopt(Projection(base, network.copy(), self._recipe.loss))
        self.model = network

        # Those tools also pass it Docs.
        def read_docs(docs: list[Doc], ops: Ops) -> NetworkInput:
            return base.inputs([base.tokenize(words(doc)) for doc in docs], ops)

        network.attrs["read_docs"] = read_docs

    def _pairs(self, examples: Iterable[Example], method: str) -> list[TokenPair]:
        """The Examples' pairs, in the base's tokens. An error names the `method`."""
        examples = list(examples)
        validate_examples(examples, f"EcoSiamese.{method}")
        return list(tokenized(self._published().base, pairs_in(examples)))

    def _adopt(self, projection: "Projection") -> "EcoSiamese":
        """Answer with this projection, and go on training from its weights."""
        self.model = projection.network.copy()
        settings = {"loss": projection.loss} | self.cfg
        self._recipe = choose_recipe(self.model.name, **settings)
        self._has_gradients = False
        self._known = Paraphrases()
        self._register(projection)
        return self

    def _register(self, projection: "Projection") -> None:
        self._model_id = MODELS.register(projection.fingerprint[:ID_LENGTH], projection)

    def _require_model_id(self) -> "ModelId[Projection]":
        if self._model_id is None:
            raise ValueError(
                f"{self.name} has no model. Call `nlp.get_pipe({self.name!r}).load(FOLDER)` with "
                "the output of `spacy-eco siamese`, or to train it, name its word vectors as "
                f"`base` under [initialize.components.{self.name}]."
            )
        return self._model_id

    def _published(self) -> "Projection":
        """The projection that Docs get now."""
        return self._require_model_id().model

    def _publish(self, **changes: Any) -> None:
        """Register the weights as they are now, with these changes to the projection's fields.

        This can't wait until a Doc needs them, as it might then happen only in a worker process.
        """
        if self._model_id is None:
            return
        network = self.model.copy()
        self._register(
            replace(self._published(), network=network, loss=self._recipe.loss, **changes)
        )


def _draw_seed() -> int:
    """A seed from NumPy's global generator, which is the one that a spaCy config seeds."""
    return np.random.randint(2**31)


def _unpickle(
    vocab: Vocab,
    name: str,
    cfg: dict[str, Any],
    network: tuple[str, dict[str, Any]],
    projection: "Projection | None",
) -> EcoSiamese:
    """Make the component again. Pickles name this function."""
    from .projection import build_network

    architecture, settings = network
    pipe = EcoSiamese(vocab, build_network(architecture, settings), name, **cfg)
    if projection is not None:
        pipe._adopt(projection)
    return pipe
