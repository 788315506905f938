"""Pairs as spaCy Examples, for `spacy train`: one Doc a pair, with a span for each side."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

SPANS_KEY = "eco_pair"
SIMILAR = "SIMILAR"
DISSIMILAR = "DISSIMILAR"


def pair_example(nlp: Language, a: str, b: str, similar: bool = True) -> Example:
    """Make a pair into an Example for `nlp.update` or `nlp.evaluate`.

    Args:
        nlp: the pipeline, whose tokenizer splits the phrases.
        a, b: the two phrases.
        similar: whether they mean the same.

    Returns:
        An Example whose reference has the two sides in `spans["eco_pair"]`, each with the label.

    >>> import spacy
    >>> example = pair_example(spacy.blank("en"), "remorse", "deep regret")
    >>> [(side.text, side.label_) for side in example.reference.spans["eco_pair"]]
    [('remorse', 'SIMILAR'), ('deep regret', 'SIMILAR')]
    """
    first = [token.text for token in nlp.make_doc(a)]
    second = [token.text for token in nlp.make_doc(b)]
    reference = Doc(nlp.vocab, words=first + second)
    sides = [reference[: len(first)], reference[len(first) :]]
    for side in sides:
        side.label_ = SIMILAR if similar else DISSIMILAR
    reference.spans[SPANS_KEY] = sides
    return Example(Doc(nlp.vocab, words=first + second), reference)


def pairs_in(examples: Iterable[Example]) -> Iterator[tuple[list[str], list[str], bool]]:
    """The words and the label of each Example's pair. Other components' Examples are skipped."""
    for example in examples:
        sides = example.reference.spans.get(SPANS_KEY)
        if sides is None:
            continue
        labels = [side.label_ for side in sides]
        if labels not in ([SIMILAR, SIMILAR], [DISSIMILAR, DISSIMILAR]):
            raise ValueError(
                f"doc.spans[{SPANS_KEY!r}] must be two spans, both labelled {SIMILAR} or both "
                f"{DISSIMILAR}. It is not, in {example.reference.text[:60]!r}."
            )
        first = [token.text for token in sides[0]]
        second = [token.text for token in sides[1]]
        yield first, second, labels[0] == SIMILAR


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
    """The corpus reader that configs name "spacy_eco.PairCorpus.v1".

    Args:
        path: a file or folder of pairs.
        limit: the most pairs to read, or 0 for all.
        min_score, max_cost, entailment, word_phrase, format, header: as for `read_pairs`.
        columns, zero_is_similar, encoding, delimiter, sheet: likewise.

    Returns:
        A function from a pipeline to its Examples.

    >>> import spacy
    >>> _ = Path("pairs.csv").write_text("remorse,deep regret\\n")
    >>> [example.text for example in pair_corpus(Path("pairs.csv"))(spacy.blank("en"))]
    ['remorse deep regret ']
    """

    def read(nlp: Language) -> Iterator[Example]:
        from .pairs import read_pairs

        if path is None:
            raise ValueError("A file of pairs is missing. Set paths.train and paths.dev.")
        pairs = read_pairs(
            path,
            min_score=min_score,
            max_cost=max_cost,
            entailment=entailment,
            word_phrase=word_phrase,
            format=format,
            header=header,
            columns=columns,
            zero_is_similar=zero_is_similar,
            encoding=encoding,
            delimiter=delimiter,
            sheet=sheet,
        )
        for pair in islice(pairs, limit or None):
            yield pair_example(nlp, pair.a, pair.b, pair.similar)

    return read
