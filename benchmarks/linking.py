"""`eco_linker` against spaCy's `PhraseMatcher` on the NCBI disease abstracts, and its speed."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import spacy
from cache import argument_parser
from reporting import print_table
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.util import filter_spans
from timing import REPEATS, median_rows

from gensim_eco import EcoMatcher


def read(folder: Path, split: str) -> tuple[dict[str, list[str]], list[str], list[set[str]]]:
    """The names of each entry, the texts, and the entries that each text mentions."""
    terms, entries = defaultdict(list), {}
    for line in (folder / "list.tsv").read_text("utf-8").splitlines()[1:]:
        key, name = line.split("\t")
        terms[key].append(name)
        entries.update(dict.fromkeys(key.split("|"), key))
    lines = (folder / f"abstracts.{split}.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    gold = [
        {entries.get(key, key) for mention in row["mentions"] for key in mention["id"].split("|")}
        for row in rows
    ]
    return terms, [row["text"] for row in rows], gold


def scores(found: Iterable[set[str]], gold: list[set[str]]) -> list[float]:
    """Precision, recall and F1 of the documents' sets of ids, with counts summed over them."""
    pairs = list(zip(found, gold, strict=True))
    right = 100 * sum(len(own & wanted) for own, wanted in pairs)
    given, wanted = (sum(map(len, sets)) for sets in zip(*pairs, strict=True))
    return [right / given, right / wanted, 2 * right / (given + wanted)]


def phrase_matcher(terms: dict[str, list[str]], texts: list[str]) -> dict[str, list[set[str]]]:
    """The longest matches in any case, and then without mere stop words and numbers."""
    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for key, names in terms.items():
        matcher.add(key, list(nlp.tokenizer.pipe(names)))
    found = [filter_spans(matcher(doc, as_spans=True)) for doc in nlp.pipe(texts)]
    return {
        "`PhraseMatcher`, lower-cased": [{span.label_ for span in own} for own in found],
        "that, without stop words and numbers": [
            {
                span.label_
                for span in own
                if not all(token.is_stop or token.like_num for token in span)
            }
            for own in found
        ],
    }


def linker(matcher: EcoMatcher, **config: float) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_linker", config=config).load(matcher)
    return nlp


def linked(nlp: Language, texts: list[str]) -> list[set[str]]:
    return [{span.kb_id_ for span in doc.spans["eco_terms"]} for doc in nlp.pipe(texts)]


def words_a_second(nlp: Language, texts: list[str]) -> float:
    """By CPU time, the tokenizer's included."""
    start = time.process_time()
    words = sum(map(len, nlp.pipe(texts)))
    return words / (time.process_time() - start)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="en")
    args = parser.parse_args()
    terms, texts, gold = read(args.data / "jobs/diseases", args.split)
    matcher = EcoMatcher(terms, args.model)
    nlp = linker(matcher)

    found = phrase_matcher(terms, texts)
    found["`eco_linker`, `threshold` 0.99"] = linked(linker(matcher, threshold=0.99), texts)
    found["`eco_linker`"] = linked(nlp, texts)
    rows = ([name, *scores(ids, gold)] for name, ids in found.items())
    print_table(f"{len(texts)} abstracts, {args.split}", ["", "precision", "recall", "F1"], rows)

    def speeds() -> list[float]:
        start = time.process_time()
        ours = linker(EcoMatcher(terms, args.model))
        loading = time.process_time() - start
        theirs = spacy.load("en_core_web_sm")
        return [loading, words_a_second(ours, texts), words_a_second(theirs, texts)]

    header = ["loading the names, s", "`eco_linker`, words a second", "`en_core_web_sm`"]
    print_table("CPU time, cold caches", header, median_rows({"": speeds}, REPEATS).values())


if __name__ == "__main__":
    main()
