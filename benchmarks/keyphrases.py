"""`doc._.eco_keyphrases` against YAKE and against the longest candidates: F1 of the top five."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable, Iterator

import spacy
import yake
from cache import argument_parser
from nltk.stem import PorterStemmer
from reporting import print_table
from spacy.tokens import Doc

from spacy_eco.pipeline.noun_runs import noun_runs

TOP = 5
FILES = {"dev": ["inspec.dev"], "test": ["inspec.test", "duc2001"]}
_stem = functools.cache(PorterStemmer().stem)


def stemmed(phrase: str) -> str:
    return " ".join(map(_stem, phrase.lower().split()))


def f1(found: Iterable[list[str]], gold: list[list[str]]) -> float:
    """Of each document's first five different phrases, with counts summed over the documents."""
    right = total = 0
    for own, keyphrases in zip(found, gold, strict=True):
        top, wanted = list(dict.fromkeys(map(stemmed, own)))[:TOP], set(map(stemmed, keyphrases))
        right, total = right + len(wanted.intersection(top)), total + len(top) + len(wanted)
    return 200 * right / total


def ours(doc: Doc, diversity: float = 0) -> list[str]:
    return [span.text for span, _ in doc._.eco_keyphrases(TOP, diversity)]


def longest(doc: Doc) -> list[str]:
    """Our own candidates, by their number of words and then by their place."""
    return [span.text for span, _ in sorted(noun_runs(doc), key=lambda run: -run[1])]


def methods(texts: list[str], model: str) -> Iterator[tuple[str, list[list[str]]]]:
    pipelines = {
        "`en_core_web_sm`": spacy.load("en_core_web_sm", exclude=["ner"]),
        "no tagger": spacy.blank("en"),
    }
    for name, nlp in pipelines.items():
        nlp.add_pipe("eco_phrase_vectors").load(model)
        docs = list(nlp.pipe(texts, batch_size=32))
        yield f"`eco_keyphrases`, {name}", [ours(doc) for doc in docs]
        yield f"`diversity=0.5`, {name}", [ours(doc, 0.5) for doc in docs]
        yield f"the longest candidates, {name}", [longest(doc) for doc in docs]
    extractor = yake.KeywordExtractor(lan="en", n=3, top=4 * TOP)
    yield "YAKE", [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--split", choices=list(FILES), default="test")
    parser.add_argument("--model", default="en")
    args = parser.parse_args()
    table: dict[str, list[float]] = {}
    for file in FILES[args.split]:
        lines = (args.data / f"jobs/keyphrases/{file}.jsonl").read_text("utf-8").splitlines()
        rows = [json.loads(line) for line in lines]
        for name, found in methods([row["text"] for row in rows], args.model):
            table.setdefault(name, []).append(f1(found, [row["keyphrases"] for row in rows]))
    print_table("F1@5", ["", *FILES[args.split]], ([name, *own] for name, own in table.items()))


if __name__ == "__main__":
    main()
