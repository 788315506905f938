"""The `eco_linker` pipeline component.

It holds the terms in an `EcoMatcher`. `linking.finder` finds them in Docs, and this module writes
the links onto the Docs, and loads and saves the terms.
"""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from .pipeline.languages import languages_differ

# gensim takes a second to import, and spaCy imports this module whenever any pipeline is made.
if TYPE_CHECKING:
    from gensim_eco import EcoMatcher, Encoder

    from .linking.finder import Finder, Link
    from .siamese import SiameseEncoder

FACTORY = "eco_linker"
SPANS_KEY = "eco_terms"
LABEL = "TERM"
THRESHOLD = 0.5
_MODEL_FOLDER = "model"  # of a Siamese encoder, which a matcher's export can't hold

PathLike = str | os.PathLike[str]


@Language.factory(
    FACTORY,
    default_config={
        "threshold": THRESHOLD,
        "spans_key": SPANS_KEY,
        "label": LABEL,
        "annotate_ents": False,
    },
    assigns=["doc.spans", "span._.eco_score"],
)
def make_linker(
    nlp: Language, name: str, threshold: float, spans_key: str, label: str, annotate_ents: bool
) -> "EcoLinker":
    """The factory that `nlp.add_pipe` calls."""
    return EcoLinker(
        nlp,
        name,
        threshold=threshold,
        spans_key=spans_key,
        label=label,
        annotate_ents=annotate_ents,
    )


class EcoLinker:
    """Finds the terms of a list in running text, in spite of other spellings and wordings.

    It writes spans that don't overlap, each with its term's id as `kb_id_` and a `._.eco_score`.

    Args:
        nlp: the pipeline, for its language and its stop words.
        name: the component's name in the pipeline.
        threshold: the lowest score to link, 0.5 by default. 0.99 leaves the names themselves, in
            any case, and their abbreviations.
        spans_key: where in `doc.spans` to write, by default "eco_terms".
        label: the spans' label, by default "TERM".
        annotate_ents: also put them in `doc.ents`, in place of any entities that they overlap.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> linker = nlp.add_pipe("eco_linker").load({"D1": "kidney failure", "D2": "aspirin"})
    >>> doc = nlp("No asprin in renal failure.")
    >>> [(span.text, span.kb_id_) for span in doc.spans["eco_terms"]]
    [('asprin', 'D2'), ('renal failure', 'D1')]
    """

    def __init__(
        self,
        nlp: Language,
        name: str = FACTORY,
        *,
        threshold: float = THRESHOLD,
        spans_key: str = SPANS_KEY,
        label: str = LABEL,
        annotate_ents: bool = False,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"`threshold` is {threshold!r}. Give a number from 0 to 1.")
        if not label:
            raise ValueError(f"`label` is empty. Give one such as {LABEL!r}.")
        self.name = name
        self.lang = nlp.lang
        self.threshold = threshold
        self.spans_key = spans_key
        self.label = label
        self.annotate_ents = annotate_ents
        self._stop_words = sorted(nlp.Defaults.stop_words)
        self._finder: Finder | None = None
        _set_extension()

    def __call__(self, doc: Doc) -> Doc:
        """Link the terms in one Doc.

        Args:
            doc: the Doc.

        Returns:
            The same Doc.

        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> linker = EcoLinker(nlp).load(["aspirin"])
        >>> doc = linker(nlp("Aspirin"))
        >>> [span.text for span in doc.spans["eco_terms"]]
        ['Aspirin']
        """
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Link the terms in many Docs, which is faster than one by one.

        Args:
            docs: the Docs.
            batch_size: how many to work on at a time.

        Returns:
            The same Docs, in order, as they are done.

        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> linker = EcoLinker(nlp).load(["aspirin"])
        >>> [len(doc.spans["eco_terms"]) for doc in linker.pipe([nlp("Aspirin"), nlp("Tea")])]
        [1, 0]
        """
        finder = self._require_finder()
        for batch in minibatch(docs, batch_size):
            for doc, links in zip(batch, finder.find(batch, self.threshold), strict=True):
                self._annotate(doc, links)
                yield doc

    @property
    def matcher(self) -> "EcoMatcher":
        """The matcher that holds the terms."""
        return self._require_finder().matcher

    def load(
        self,
        terms: "Iterable[Any] | Mapping[Any, Any] | EcoMatcher | PathLike",
        model: "Encoder | PathLike | None" = None,
    ) -> "EcoLinker":
        """Use these terms, in place of any others.

        Args:
            terms: a list or a column, where an id is a place; a mapping from each id to one name
                or several; an `EcoMatcher`; or the folder of an exported one.
            model: vectors, a `SiameseEncoder`, the folder or name of either, or any `Encoder`. By
                default the matcher's own, or else "en".

        Returns:
            The component.

        >>> import spacy
        >>> linker = EcoLinker(spacy.blank("en")).load({"D1": ["heart attack", "MI"]})
        >>> linker.matcher.ids
        ['D1', 'D1']
        """
        from gensim_eco.encoder import Abilities

        matcher = _as_matcher(terms, model)
        model_meta = Abilities(matcher.model).meta or {}
        model_lang = model_meta.get("lang")
        if languages_differ(model_lang, self.lang):
            warnings.warn(
                f"The model of {self.name} is for the language {model_lang!r}, but the pipeline is "
                f"for {self.lang!r}, so it can go by little but spelling. Train one with "
                f"`lang={self.lang!r}`, and give it as `model`.",
                stacklevel=2,
            )
        return self._adopt(matcher)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        path: str | Path | None = None,
        terms: Any = None,
        model: str | Path | None = None,
    ) -> None:
        """Load what `[initialize.components.<name>]` names. With nothing, keep the terms.

        Args:
            get_examples, nlp: spaCy passes them, and they are not used.
            path: the folder of an exported matcher.
            terms: in place of `path`, the terms as `load` takes them.
            model: the folder or name of a model for them.

        >>> import spacy
        >>> linker = EcoLinker(spacy.blank("en"))
        >>> linker.initialize(terms=["aspirin"])
        >>> linker.matcher.names
        ['aspirin']
        """
        if path is not None and terms is not None:
            raise ValueError(f"Give {self.name} `path` or `terms`, but not both.")
        if path is not None:
            self.load(path, model)
        elif terms is not None:
            self.load(terms, model)
        elif model is not None:
            raise ValueError(f"{self.name} has a `model` but no terms. Give `terms` or `path` too.")

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save the terms and the whole model.

        Args:
            path: the folder to write.
            exclude: has no effect.

        >>> import spacy
        >>> EcoLinker(spacy.blank("en")).load(["aspirin"], "en-v1").to_disk("linker")
        >>> Path("linker/manifest.json").exists()
        True
        """
        siamese = self._siamese()
        if siamese is not None:
            siamese.export(Path(path, _MODEL_FOLDER))
        self.matcher.export(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EcoLinker":
        """Open a saved component.

        Args:
            path: the folder that `to_disk` wrote.
            exclude: has no effect.

        Returns:
            The component.

        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> EcoLinker(nlp).load(["aspirin"], "en-v1").to_disk("linker")
        >>> EcoLinker(nlp).from_disk("linker").matcher.names
        ['aspirin']
        """
        from gensim_eco import EcoMatcher
        from gensim_eco.store.storage import read_manifest

        from .loading import load_model

        holds_its_model = read_manifest(path, "matcher")["meta"]["model"] is not None
        model = None if holds_its_model else load_model(Path(path, _MODEL_FOLDER))
        return self._adopt(EcoMatcher.load(path, model))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the terms and the whole model.

        Args:
            exclude: has no effect.

        Returns:
            One blob, for `from_bytes`.

        >>> import spacy
        >>> type(EcoLinker(spacy.blank("en")).load(["aspirin"], "en-v1").to_bytes())
        <class 'bytes'>
        """
        siamese = self._siamese()
        siamese_bytes = None if siamese is None else siamese.to_bytes()
        return srsly.msgpack_dumps({"matcher": self.matcher.to_bytes(), "siamese": siamese_bytes})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EcoLinker":
        """Read a serialized component.

        Args:
            data: what `to_bytes` returned.
            exclude: has no effect.

        Returns:
            The component.

        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> data = EcoLinker(nlp).load(["aspirin"], "en-v1").to_bytes()
        >>> EcoLinker(nlp).from_bytes(data).matcher.names
        ['aspirin']
        """
        from gensim_eco import EcoMatcher

        from .loading import SiameseEncoder

        try:
            parts = srsly.msgpack_loads(data)
            matcher_bytes = parts["matcher"]
            siamese_bytes = parts["siamese"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(
                f"These bytes are not a whole {FACTORY} component. Give what its `to_bytes` "
                "returned."
            ) from None
        model = None if siamese_bytes is None else SiameseEncoder.from_bytes(siamese_bytes)
        return self._adopt(EcoMatcher.from_bytes(matcher_bytes, model))

    def __getstate__(self) -> dict[str, Any]:
        # The finder's tables and caches all follow from the matcher.
        matcher = None if self._finder is None else self.matcher
        return {**vars(self), "_finder": None, "matcher": matcher}

    def __setstate__(self, state: dict[str, Any]) -> None:
        matcher = state.pop("matcher")
        vars(self).update(state)
        _set_extension()
        if matcher is not None:
            self._adopt(matcher)

    def _adopt(self, matcher: "EcoMatcher") -> "EcoLinker":
        from .linking.finder import Finder

        self._finder = Finder(matcher, self._stop_words)
        return self

    def _require_finder(self) -> "Finder":
        if self._finder is None:
            raise ValueError(
                f"{self.name} has no terms. Call `nlp.get_pipe({self.name!r}).load(terms)`, or "
                f"give `terms` or `path` under [initialize.components.{self.name}]."
            )
        return self._finder

    def _siamese(self) -> "SiameseEncoder | None":
        """The model, if it must be saved beside the matcher, which holds only ECO vectors."""
        from .loading import Model, SiameseEncoder

        model = self.matcher.model
        if not isinstance(model, Model):
            raise TypeError(
                f"{self.name} can't save a {type(model).__name__}. Pickle the pipeline, or load "
                "the terms with ECO vectors or a SiameseEncoder as `model`."
            )
        return model if isinstance(model, SiameseEncoder) else None

    def _annotate(self, doc: Doc, links: "list[Link]") -> None:
        """Write the links onto the Doc as spans, with their scores in its user data."""
        user_data: dict[Any, Any] = doc.user_data
        spans = []
        for link in links:
            span = Span(doc, link.start, link.end, self.label, kb_id=str(link.ids[0]))
            # Another linker may have scored the same tokens, and a copied Doc may share its dict.
            earlier_scores = user_data.get(_scores_key(span), {})
            user_data[_scores_key(span)] = {**earlier_scores, span.kb_id_: link.score}
            spans.append(span)
        doc.spans[self.spans_key] = spans

        if self.annotate_ents:
            linked = {place for link in links for place in range(link.start, link.end)}
            kept = [ent for ent in doc.ents if linked.isdisjoint(range(ent.start, ent.end))]
            doc.ents = [*kept, *spans]


def _as_matcher(terms: Any, model: "Encoder | PathLike | None") -> "EcoMatcher":
    """The matcher for the arguments of `EcoLinker.load`."""
    from gensim_eco import EcoMatcher
    from gensim_eco.paths import as_path

    from .loading import load_model

    if isinstance(terms, EcoMatcher):
        if model is not None:
            raise ValueError("A matcher has its model already. Leave `model` out.")
        return terms

    encoder = load_model(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(terms, str | os.PathLike):
        return EcoMatcher(terms, "en" if encoder is None else encoder)
    if not as_path(terms).is_dir():
        raise FileNotFoundError(
            f"`terms` is {str(terms)!r}, which is no folder. Give one written by "
            "`EcoMatcher.export`, or the names themselves in a list or a mapping."
        )
    return EcoMatcher.load(terms, encoder)


def score(span: Span) -> float | None:
    """`span._.eco_score`: the score of the span's link to its `kb_id_`, or None if it has none."""
    user_data: dict[Any, Any] = span.doc.user_data
    score_by_id = user_data.get(_scores_key(span), {})
    return score_by_id.get(span.kb_id_)


def _scores_key(span: Span) -> tuple[str, str, int, int]:
    """Where in the user data these tokens' scores are.

    It is shaped like a Span extension's key, which `Doc.from_docs` and `Span.as_doc` move along.
    """
    return "._.", "eco_scores", span.start_char, span.end_char


def _set_extension() -> None:
    Span.set_extension("eco_score", getter=score, force=True)
