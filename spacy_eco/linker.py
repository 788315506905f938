"""The `eco_linker` pipeline component.

It holds the terms in an `EcoMatcher`. `linking.finder` finds them in Docs, and this module writes
the links onto the Docs, and loads and saves the terms.
"""

import os
import re
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import srsly
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, minibatch

from .linking.scoring import score_links
from .linking.splitting import split_at_signs
from .pipeline.languages import advice_for, lacks_language, model_name_for, named_languages

# gensim takes a second to import, and spaCy imports this module whenever any pipeline is made.
if TYPE_CHECKING:
    from gensim_eco import EcoMatcher, Encoder

    from .linking.finder import Finder, Mention
    from .siamese import SiameseEncoder

FACTORY = "eco_linker"
SPANS_KEY = "eco_terms"
LABEL = "TERM"
THRESHOLD = 0.5
_MODEL_FOLDER = "model"  # of a Siamese encoder, which a matcher's export can't hold
_LATER_SETTINGS = {"overlapping": False, "match_case": None, "split_tokens": True}  # than 0.2
_RETOKENIZERS = ("merge_entities", "merge_noun_chunks", "merge_subtokens", "token_splitter")
# What is left of `"MESH:D1": "aspirin"` as the name of the id "MESH", once a config has read it.
_REST_OF_AN_ID = re.compile(r'(\S+) = ["\[].*["\]]', re.DOTALL)

PathLike = str | os.PathLike[str]


@Language.factory(
    FACTORY,
    default_config={
        "threshold": THRESHOLD,
        "spans_key": SPANS_KEY,
        "label": LABEL,
        "annotate_ents": False,
        **_LATER_SETTINGS,
    },
    # A factory has one list for all its settings. The entities need `annotate_ents`.
    assigns=["doc.spans", "span._.eco_score", "doc.ents", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
    # Nothing in it is trained, so its scores must not choose a training run's best model.
    default_score_weights={f"spans_{SPANS_KEY}_{name}": None for name in "prf"},
)
def make_linker(
    nlp: Language,
    name: str,
    threshold: float,
    spans_key: str,
    label: str,
    annotate_ents: bool,
    overlapping: bool,
    match_case: bool | None,
    split_tokens: bool,
) -> "EcoLinker":
    """The factory that `nlp.add_pipe` calls."""
    return EcoLinker(
        nlp,
        name,
        threshold=threshold,
        spans_key=spans_key,
        label=label,
        annotate_ents=annotate_ents,
        overlapping=overlapping,
        match_case=match_case,
        split_tokens=split_tokens,
    )


class EcoLinker:
    """Finds the terms of a list in running text, in spite of other spellings and wordings.

    It writes spans, each with its term's id as `kb_id_` and a `._.eco_score`.

    Args:
        nlp: the pipeline, for its language and its stop words.
        name: the component's name in the pipeline.
        threshold: the lowest score to link, 0.5 by default. 0.99 leaves the names themselves, in
            any case, and their abbreviations.
        spans_key: where in `doc.spans` to write, by default "eco_terms".
        label: the spans' label, by default "TERM".
        annotate_ents: also put them in `doc.ents`, in place of any entities that they overlap.
        overlapping: also link the terms that lie within longer ones or overlap them.
        match_case: True never links lower-case text to a name with capitals, and False does even
            for a verb. By default, that depends on the name and on the words around it.
        split_tokens: split a token such as "Python;SQL" if it holds a term. If False, the Doc keeps
            its tokens, and each of those terms gets a span over the whole token.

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
        overlapping: bool = False,
        match_case: bool | None = None,
        split_tokens: bool = True,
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
        self.overlapping = overlapping
        self.match_case = match_case
        self.split_tokens = split_tokens
        self._unchecked_pipeline: weakref.ref[Language] | None = weakref.ref(nlp)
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
        from .linking.finder import Settings

        finder = self._require_finder()
        self._warn_of_later_merging()
        settings = Settings(self.threshold, self.overlapping, self.match_case)
        for batch in minibatch(docs, batch_size):
            for doc, mentions in zip(batch, finder.find(batch, settings), strict=True):
                self._annotate(doc, mentions)
                yield doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Compare the links with a reference's, as `nlp.evaluate` and `spacy evaluate` ask.

        A link is right if the reference has a span with the same characters, and with the same id
        if it has one. Its spans are those under `spans_key`, or else its entities that have an id
        or the linker's label. A reference with neither is passed over.

        Args:
            examples: linked Docs, each with its reference.
            kwargs: spaCy passes them, and they are not used.

        Returns:
            Precision, recall and F1 as `spans_eco_terms_p`, `_r` and `_f`, or under another
            `spans_key`. With `annotate_ents`, also spaCy's own scores of the entities.

        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> linker = nlp.add_pipe("eco_linker").load({"D1": "aspirin"})
        >>> doc = nlp("aspirin or insulin")
        >>> spans = {"eco_terms": [(0, 7, "TERM", "D1"), (11, 18, "TERM", "D2")]}
        >>> linker.score([Example.from_dict(doc, {"spans": spans})])["spans_eco_terms_r"]
        0.5
        """
        examples = list(examples)
        scores = score_links(examples, self.spans_key, self.label)
        if self.annotate_ents:
            scores |= get_ner_prf(examples)
        return scores

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that the spans can have, which is one."""
        return (self.label,)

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
                default the matcher's own, or else "xx" if that is installed and is for the
                pipeline's language, or else "en".

        Returns:
            The component.

        >>> import spacy
        >>> linker = EcoLinker(spacy.blank("en")).load({"D1": ["heart attack", "MI"]})
        >>> linker.matcher.ids
        ['D1', 'D1']
        """
        from gensim_eco.encoder import Abilities

        matcher = _as_matcher(terms, model, self.lang)
        model_meta = Abilities(matcher.model).meta or {}
        if lacks_language(model_meta, self.lang):
            warnings.warn(
                f"The `model` of {self.name} is for {named_languages(model_meta)}, but the "
                f"pipeline is for {self.lang!r}, so it can go by little but spelling. "
                + advice_for(self.lang),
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
            _check_ids_are_whole(terms, self.name)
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

        from .siamese import SiameseEncoder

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
        return {**vars(self), "_finder": None, "_unchecked_pipeline": None, "matcher": matcher}

    def __setstate__(self, state: dict[str, Any]) -> None:
        matcher = state.pop("matcher")
        vars(self).update(_LATER_SETTINGS, _unchecked_pipeline=None)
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
        from gensim_eco import EcoKeyedVectors

        from .siamese import SiameseEncoder

        model = self.matcher.model
        if not isinstance(model, EcoKeyedVectors | SiameseEncoder):
            raise TypeError(
                f"{self.name} can't save a {type(model).__name__}. Pickle the pipeline, or load "
                "the terms with ECO vectors or a SiameseEncoder as `model`."
            )
        return model if isinstance(model, SiameseEncoder) else None

    def _warn_of_later_merging(self) -> None:
        """Warn once if a later component changes the tokens, as spaCy then moves no `doc.spans`."""
        nlp = None if self._unchecked_pipeline is None else self._unchecked_pipeline()
        if nlp is None:
            return
        self._unchecked_pipeline = None
        comes_later = False
        for name, component in nlp.pipeline:
            if comes_later and nlp.get_pipe_meta(name).factory in _RETOKENIZERS:
                warnings.warn(
                    f"{name} changes the tokens after {self.name} has run, so the spans in "
                    f"doc.spans[{self.spans_key!r}] will cover the wrong ones. Put {self.name} "
                    "after it, or set `annotate_ents` and read the links from `doc.ents`.",
                    stacklevel=2,
                )
            comes_later = comes_later or component is self

    def _annotate(self, doc: Doc, mentions: "list[Mention]") -> None:
        """Write the mentions onto the Doc as spans, with their scores in its user data."""
        if self.split_tokens:
            split_at_signs(doc, _tokens_to_split(doc, mentions))

        user_data: dict[Any, Any] = doc.user_data
        spans = []
        chosen = []
        for mention in mentions:
            span = doc.char_span(
                mention.start_char,
                mention.end_char,
                self.label,
                kb_id=str(mention.id),
                alignment_mode="expand",
            )
            assert span is not None  # as it may expand
            # Another linker may have scored the same tokens, and a copied Doc may share its dict.
            earlier_scores = user_data.get(_scores_key(span), {})
            user_data[_scores_key(span)] = {**earlier_scores, span.kb_id_: mention.score}
            spans.append(span)
            if mention.is_chosen:
                chosen.append(span)
        doc.spans[self.spans_key] = spans

        if self.annotate_ents:
            linked = {place for span in chosen for place in range(span.start, span.end)}
            kept = [ent for ent in doc.ents if linked.isdisjoint(range(ent.start, ent.end))]
            doc.ents = [*kept, *filter_spans(chosen)]  # unsplit tokens may have several


def _tokens_to_split(doc: Doc, mentions: "list[Mention]") -> set[int]:
    """The places of the tokens that a mention starts or ends within."""
    places = set()
    for mention in mentions:
        first = doc[mention.tokens[0]]
        last = doc[mention.tokens[-1]]
        if first.idx < mention.start_char:
            places.add(first.i)
        if last.idx + len(last) > mention.end_char:
            places.add(last.i)
    return places


def _check_ids_are_whole(terms: Any, name: str) -> None:
    """Refuse terms that a config has garbled. It ends a key at the first colon or equals sign."""
    if not isinstance(terms, Mapping):
        return
    for key, names in terms.items():
        rest = _REST_OF_AN_ID.fullmatch(names) if isinstance(names, str) else None
        if rest:
            raise ValueError(
                f"The config has cut an id in the `terms` of {name} into {key!r} and {rest[1]!r}, "
                'as its keys can hold neither ":" nor "=". Put the terms in a JSON file, and write '
                '`terms = {"@readers": "srsly.read_json.v1", "path": "terms.json"}`.'
            )


def _as_matcher(terms: Any, model: "Encoder | PathLike | None", lang: str | None) -> "EcoMatcher":
    """The matcher for the arguments of `EcoLinker.load`, in a pipeline of this language."""
    from gensim_eco import EcoMatcher
    from gensim_eco.named_models import installed_folder
    from gensim_eco.paths import as_path

    from .loading import load_model

    if isinstance(terms, EcoMatcher):
        if model is not None:
            raise ValueError("A matcher has its model already. Leave `model` out.")
        return terms

    encoder = load_model(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(terms, str | os.PathLike):
        default = installed_folder(model_name_for(lang) or "en") or "en"
        return EcoMatcher(terms, default if encoder is None else encoder)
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
