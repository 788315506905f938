"""The `eco_linker` pipeline component."""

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

# gensim takes a second to import, and spaCy imports this module whenever any pipeline is made.
if TYPE_CHECKING:
    from gensim_eco import EcoMatcher, Encoder

    from .linking.finder import Finder, Link
    from .siamese import SiameseEncoder

FACTORY = "eco_linker"
SPANS_KEY, LABEL, THRESHOLD = "eco_terms", "TERM", 0.5
_MODEL_FOLDER = "model"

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
        self.name, self.lang, self.threshold = name, nlp.lang, threshold
        self.spans_key, self.label, self.annotate_ents = spans_key, label, annotate_ents
        self._stop_words = sorted(nlp.Defaults.stop_words)
        self._finder: Finder | None = None
        _set_extension()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Link `docs`, `batch_size` at a time, which is faster than one by one."""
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
            model: vectors, a `SiameseEncoder`, the folder of either, or any `Encoder`. By default
                the matcher's own, or else "en".
        """
        from gensim_eco import EcoMatcher
        from gensim_eco.encoder import Abilities
        from gensim_eco.paths import as_path

        from .loading import load_model

        encoder = load_model(model) if isinstance(model, str | os.PathLike) else model
        if isinstance(terms, EcoMatcher):
            if model is not None:
                raise ValueError("A matcher has its model already. Leave `model` out.")
            matcher = terms
        elif isinstance(terms, str | os.PathLike):
            if not as_path(terms).is_dir():
                raise FileNotFoundError(
                    f"`terms` is {str(terms)!r}, which is no folder. Give one written by "
                    "`EcoMatcher.export`, or the names themselves in a list or a mapping."
                )
            matcher = EcoMatcher.load(terms, encoder)
        else:
            matcher = EcoMatcher(terms, "en" if encoder is None else encoder)
        lang = (Abilities(matcher.model).meta or {}).get("lang")
        if lang != self.lang and not {lang, self.lang} & {None, "xx"}:
            warnings.warn(
                f"The model of {self.name} is for the language {lang!r}, but the pipeline is for "
                f"{self.lang!r}, so it can go by little but spelling. Train one with "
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
        """Load the matcher at `path`, or `terms`, as `load` does. With neither, keep the terms."""
        if path is not None and terms is not None:
            raise ValueError(f"Give {self.name} `path` or `terms`, but not both.")
        if path is not None or terms is not None:
            self.load(terms if path is None else path, model)
        elif model is not None:
            raise ValueError(f"{self.name} has a `model` but no terms. Give `terms` or `path` too.")

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Save the terms and the whole model. `exclude` has no effect."""
        if (siamese := self._siamese()) is not None:
            siamese.export(Path(path, _MODEL_FOLDER))
        self.matcher.export(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EcoLinker":
        """Open what `to_disk` wrote."""
        from gensim_eco import EcoMatcher
        from gensim_eco.store.storage import read_manifest

        from .loading import load_model

        is_whole = read_manifest(path, "matcher")["meta"]["model"] is not None
        model = None if is_whole else load_model(Path(path, _MODEL_FOLDER))
        return self._adopt(EcoMatcher.load(path, model))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The terms and the model as one blob. `exclude` has no effect."""
        model = None if (siamese := self._siamese()) is None else siamese.to_bytes()
        return srsly.msgpack_dumps({"matcher": self.matcher.to_bytes(), "siamese": model})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EcoLinker":
        """Read what `to_bytes` wrote."""
        from gensim_eco import EcoMatcher

        from .loading import SiameseEncoder

        try:
            parts = srsly.msgpack_loads(data)
            matcher, siamese = parts["matcher"], parts["siamese"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(
                f"These bytes are not a whole {FACTORY} component. Give what its `to_bytes` "
                "returned."
            ) from None
        model = None if siamese is None else SiameseEncoder.from_bytes(siamese)
        return self._adopt(EcoMatcher.from_bytes(matcher, model))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_finder": None, "matcher": self._finder and self.matcher}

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

        if not isinstance(model := self.matcher.model, Model):
            raise TypeError(
                f"{self.name} can't save a {type(model).__name__}. Pickle the pipeline, or load "
                "the terms with ECO vectors or a SiameseEncoder as `model`."
            )
        return model if isinstance(model, SiameseEncoder) else None

    def _annotate(self, doc: Doc, links: "list[Link]") -> None:
        spans = [
            Span(doc, link.start, link.end, self.label, kb_id=str(link.ids[0])) for link in links
        ]
        user_data: dict[Any, Any] = doc.user_data
        for span, link in zip(spans, links, strict=True):
            user_data[_key(span)] = {**user_data.get(_key(span), {}), span.kb_id_: link.score}
        doc.spans[self.spans_key] = spans
        if self.annotate_ents:
            taken = {at for link in links for at in range(link.start, link.end)}
            kept = [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
            doc.ents = [*kept, *spans]


def score(span: Span) -> float | None:
    """The getter of `._.eco_score`. Two linkers may give the same tokens different ids."""
    user_data: dict[Any, Any] = span.doc.user_data
    return user_data.get(_key(span), {}).get(span.kb_id_)


def _key(span: Span) -> tuple[str, str, int, int]:
    """Shaped like a Span extension's value, which `Doc.from_docs` and `Span.as_doc` move."""
    return "._.", "eco_scores", span.start_char, span.end_char


def _set_extension() -> None:
    Span.set_extension("eco_score", getter=score, force=True)
