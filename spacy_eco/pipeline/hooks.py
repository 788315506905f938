"""Making spaCy's own `.vector` and `.similarity` answer with ECO."""

import multiprocessing

from spacy.lexeme import Lexeme
from spacy.tokens import Doc

from .extensions import Container, similarity, vector, words


def set_hooks(doc: Doc) -> None:
    """Hook Docs and Tokens along with Spans, or `doc.similarity(span)` would mix two spaces."""
    if _in_pipe_worker():
        raise ValueError(
            "`override_vectors` does not work with `n_process`: spaCy drops a Doc's hooks on the "
            "way back from a worker, so `.vector` would not be ECO's. Turn the option off and "
            "read `span._.eco_vector`, or use n_process=1."
        )
    # No "vector_norm" hook: spaCy's is broken for Spans, and its default follows `.vector`.
    ours = {"vector": vector, "has_vector": has_vector, "similarity": spacy_similarity}
    for name in ("user_hooks", "user_span_hooks", "user_token_hooks"):
        # A new dict, since `Span.as_doc` shares its parent's.
        setattr(doc, name, getattr(doc, name) | ours)
    # A Doc caches its norm, which may be that of the vector it had before.
    doc.vector_norm = None  # type: ignore[assignment]


def spacy_similarity(phrase: Container, other: Container | Lexeme | str) -> float:
    """The cosine, but 1 for the same words even if they have no vector, as in spaCy."""
    cosine = similarity(phrase, other)
    same = phrase.text == other if isinstance(other, str) else words(phrase) == words(other)
    return 1.0 if same else cosine


def has_vector(phrase: Container) -> bool:
    return bool(vector(phrase).any())


def _in_pipe_worker() -> bool:
    """spaCy tells a component nothing of `n_process`, and a server's own workers are fine."""
    target = getattr(multiprocessing.current_process(), "_target", None)
    return getattr(target, "__module__", None) == "spacy.language"
