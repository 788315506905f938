"""The `eco_siamese` pipeline component."""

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
from thinc.api import Model, Optimizer

from ..pipeline.blobs import warn_if_large
from ..pipeline.extensions import words
from ..pipeline.registry import ModelId, ModelRegistry
from .corpus import example_pair
from .dataset import Paraphrases, TokenPair, encodable, tokenized, usable, with_negatives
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
    cfg = {"loss": loss, "order_weight": order_weight, "drift_weight": drift_weight}
    return EcoSiamese(nlp.vocab, model, name, **cfg)


def projection_of(phrase: Doc | Span | Token) -> np.ndarray:
    """The getter of `._.eco_projection`."""
    projection = MODELS.model_of(phrase.doc)
    return projection.encode([projection.base.tokenize(words(phrase))])[0]


def set_extensions() -> None:
    """Register `._.eco_projection`."""
    for container in (Doc, Span, Token):
        container.set_extension("eco_projection", getter=projection_of, force=True)


MODELS.set_extensions = set_extensions


class EcoSiamese(TrainablePipe):
    """Gives every Doc, Span and Token `._.eco_projection`, computed when it is read.

    `model` is the network in training. Docs get a copy, so they keep their answers.
    """

    def __init__(self, vocab: Vocab, model: Model, name: str = FACTORY, **cfg: Any) -> None:
        if model.name not in RECIPES:
            raise ValueError(
                f"{name} can't use the model {model.name!r}. Give it one of "
                f"{', '.join(f'spacy_eco.{known}.v1' for known in RECIPES)}."
            )
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, None
        self.cfg: dict[str, Any] = {key: value for key, value in cfg.items() if value is not None}
        self._recipe = choose_recipe(model.name, **self.cfg)
        self._model_id: ModelId[Projection] | None = None
        self._has_gradients = False
        self._known = Paraphrases()
        set_extensions()

    @property
    def encoder(self) -> "SiameseEncoder":
        """The network as it is now, to encode many phrases at once or to export."""
        from .encoder import SiameseEncoder

        return SiameseEncoder._of(self._registered().model)

    def load(self, encoder: "SiameseEncoder | PathLike") -> "EcoSiamese":
        """Use this encoder as it is now, or an exported one, whatever its architecture."""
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
        """Start a network over the `base` vectors, or load `path`. With neither, keep the model."""
        from .base import Base
        from .projection import Projection, build_network, initialize

        if base is not None and path is not None:
            raise ValueError(f"Give {self.name} `base` to start afresh, or `path`, but not both.")
        if path is not None:
            self.load(path)
        elif base is not None:
            vectors = Base.of(base)
            # spaCy's tools hold on to the config's own model, and pass it Docs.
            network = self.model
            if network.has_dim("nI"):
                network = build_network(network.name, network.attrs["settings"])
            initialize(network, vectors.width, np.random.randint(2**31))
            self._adopt(Projection(vectors, network.copy(), self._recipe.loss))
            self.model = network
            network.attrs["read_docs"] = lambda docs, ops: vectors.inputs(
                [vectors.tokenize(words(doc)) for doc in docs], ops
            )
        vectors = self._registered().model.base
        examples = get_examples() if get_examples else ()
        self._known = Paraphrases(usable(vectors, filter(None, map(example_pair, examples))))

    def predict(self, docs: Iterable[Doc]) -> "ModelId[Projection]":
        return self._registered()

    def set_annotations(self, docs: Iterable[Doc], scores: "ModelId[Projection]") -> None:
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
        """Learn from a batch of pairs, whose negatives come from the same batch."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        base = self._registered().model.base
        pairs = self._pairs(list(examples), "update")
        self._known.add(pairs)
        if pairs := encodable(base, pairs):
            recipe = replace(self._recipe, dropout=drop)
            rng = np.random.default_rng(np.random.randint(2**31))
            losses[self.name] += accumulate_gradients(
                self.model, base, pairs, self._known, recipe, rng
            )
            self._has_gradients = True
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._has_gradients:
            self.model.finish_update(sgd)
            self._has_gradients = False
            self._publish(threshold=None)  # it was chosen for other weights

    def create_optimizer(self) -> Optimizer:
        return adamax(self._recipe.learn_rate)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """A bare generator, which is how `nlp.use_params` drives it."""
        with self.model.use_params(params):
            self._publish()
            yield
        self._publish()

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """Accuracy and AUC. The first scoring after an update chooses the threshold."""
        pairs = self._pairs(list(examples), "score")
        if not pairs:
            return {"siamese_accuracy": None, "siamese_auc": None}
        self._known.add(pairs)
        balanced = with_negatives(pairs, self._known, np.random.default_rng(0))
        projection, scores = self._registered().model.judged(balanced)
        self._register(projection)
        return {f"siamese_{name}": value for name, value in scores.items()}

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        self.encoder.export(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EcoSiamese":
        return self.load(path)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return warn_if_large(self._registered().model.to_bytes())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EcoSiamese":
        from .projection import Projection

        return self._adopt(Projection.from_bytes(data))

    def __reduce__(self) -> tuple[Any, ...]:
        projection = None if self._model_id is None else self._registered().model
        network = self.model.name, self.model.attrs["settings"]
        return _unpickle, (self.vocab, self.name, self.cfg, network, projection)

    def _pairs(self, examples: list[Example], method: str) -> list[TokenPair]:
        validate_examples(examples, f"EcoSiamese.{method}")
        pairs = filter(None, map(example_pair, examples))
        return list(tokenized(self._registered().model.base, pairs))

    def _adopt(self, projection: "Projection") -> "EcoSiamese":
        self.model = projection.network.copy()
        self._recipe = choose_recipe(self.model.name, **{"loss": projection.loss, **self.cfg})
        self._has_gradients = False
        self._known = Paraphrases()
        self._register(projection)
        return self

    def _register(self, projection: "Projection") -> None:
        self._model_id = MODELS.register(projection.fingerprint[:32], projection)

    def _registered(self) -> "ModelId[Projection]":
        if self._model_id is None:
            raise ValueError(
                f"{self.name} has no model. Call `nlp.get_pipe({self.name!r}).load(FOLDER)` with "
                "the output of `spacy-eco siamese`, or to train it, name its word vectors as "
                f"`base` under [initialize.components.{self.name}]."
            )
        return self._model_id

    def _publish(self, **changes: Any) -> None:
        """Register the weights as they are now. Later, it might happen only in a worker process."""
        if self._model_id is not None:
            last = replace(self._model_id.model, **changes)
            self._register(replace(last, network=self.model.copy(), loss=self._recipe.loss))


def _unpickle(
    vocab: Vocab,
    name: str,
    cfg: dict[str, Any],
    network: tuple[str, dict[str, Any]],
    projection: "Projection | None",
) -> EcoSiamese:
    from .projection import build_network

    pipe = EcoSiamese(vocab, build_network(*network), name, **cfg)
    return pipe if projection is None else pipe._adopt(projection)
