"""Pairs as spaCy Examples: one Doc a pair, with a span for each side."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

SPANS_KEY = "eco_pair"
SIMILAR, DISSIMILAR = "SIMILAR", "DISSIMILAR"


def pair_example(nlp: Language, a: str, b: str, similar: bool = True) -> Example:
    """An Example for `nlp.update` or `nlp.evaluate`. The two spans carry the label."""
    first, second = ([token.text for token in nlp.make_doc(side)] for side in (a, b))
    reference = Doc(nlp.vocab, words=first + second)
    sides = [reference[: len(first)], reference[len(first) :]]
    for side in sides:
        side.label_ = SIMILAR if similar else DISSIMILAR
    reference.spans[SPANS_KEY] = sides
    return Example(Doc(nlp.vocab, words=first + second), reference)


def example_pair(example: Example) -> tuple[list[str], list[str], bool] | None:
    """The pair in an Example, or None if it is another component's."""
    sides = example.reference.spans.get(SPANS_KEY)
    if sides is None:
        return None
    if len(sides) != 2 or {side.label_ for side in sides} not in ({SIMILAR}, {DISSIMILAR}):
        raise ValueError(
            f"doc.spans[{SPANS_KEY!r}] must be two spans, both labelled {SIMILAR} or both "
            f"{DISSIMILAR}. It is not, in {example.reference.text[:60]!r}."
        )
    a, b = ([token.text for token in side] for side in sides)
    return a, b, sides[0].label_ == SIMILAR


def pair_corpus(
    path: Path | None,
    limit: int = 0,
    min_score: float | None = None,
    max_cost: float | None = None,
    entailment: list[str] | None = None,
    word_phrase: bool = False,
    format: str | None = None,
    header: bool | None = None,
    columns: list[int | str] | None = None,
    zero_is_similar: bool = False,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Callable[[Language], Iterator[Example]]:
    """The registered reader. It takes the options of `read_pairs`, and `limit` (0 for all)."""
    options = {name: value for name, value in locals().items() if name not in ("path", "limit")}

    def read(nlp: Language) -> Iterator[Example]:
        from .pairs import read_pairs

        if path is None:
            raise ValueError("A file of pairs is missing. Set paths.train and paths.dev.")
        for pair in islice(read_pairs(path, **options), limit or None):
            yield pair_example(nlp, *pair)

    return read
