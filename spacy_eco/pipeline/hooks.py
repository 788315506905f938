"""The option `override_vectors`: making spaCy's `.vector` and `.similarity` answer with ECO."""

import multiprocessing

from spacy.lexeme import Lexeme
from spacy.tokens import Doc

from .extensions import Container, similarity, vector, words


def set_hooks(doc: Doc) -> None:
    """Put ECO's functions into the user hooks of a Doc, and of its Spans and Tokens.

    All three need them, or `doc.similarity(span)` would mix two spaces.
    """
    if _in_pipe_worker():
        raise ValueError(
            "`override_vectors` does not work with `n_process`: spaCy drops a Doc's hooks on the "
            "way back from a worker, so `.vector` would not be ECO's. Turn the option off and "
            "read `span._.eco_vector`, or use n_process=1."
        )
    # No "vector_norm" hook: spaCy's is broken for Spans, and its default follows `.vector`.
    eco_hooks = {"vector": vector, "has_vector": has_vector, "similarity": spacy_similarity}
    for name in ("user_hooks", "user_span_hooks", "user_token_hooks"):
        # A new dict, since `Span.as_doc` shares its parent's.
        setattr(doc, name, getattr(doc, name) | eco_hooks)
    # A Doc caches its norm, which may be that of the vector it had before.
    doc.vector_norm = None  # type: ignore[assignment]


def spacy_similarity(phrase: Container, other: Container | Lexeme | str) -> float:
    """The cosine, but 1 for the same words even if they have no vector, as in spaCy."""
    cosine = similarity(phrase, other)
    if isinstance(other, str):
        return 1.0 if phrase.text == other else cosine
    return 1.0 if words(phrase) == words(other) else cosine


def has_vector(phrase: Container) -> bool:
    """Whether the phrase's vector is other than zeros."""
    return bool(vector(phrase).any())


def _in_pipe_worker() -> bool:
    """Whether `nlp.pipe(n_process=...)` started this process. A server's own workers are fine."""
    # spaCy tells a component nothing of `n_process`, so look at the function that the process runs.
    target = getattr(multiprocessing.current_process(), "_target", None)
    return getattr(target, "__module__", None) == "spacy.language"
