"""The cost of ECO in spaCy, as ratios. Needs en_core_web_sm and en_core_web_md.

The text is the news corpus that comes with gensim, and the model is trained on it at the width of
en_core_web_md's vectors. Each ratio is of CPU time, the median over alternating repeats, so it
counts the caches of words as warm.
"""

from __future__ import annotations

import argparse
import gc
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from gensim.test.utils import datapath
from spacy.tokens import Doc, Span

from gensim_eco import EcoWord2Vec

NAME = "eco_phrase_vectors"
WIDTH = 300
PARSED_TEXTS = 40
# One span for so many tokens, and whether spans hold only words of the vocabulary. Other tokens
# cost more: unknown words are built from subwords, and hyphens and clitics are glued back on.
SPAN_KINDS = {
    "Known words, as dense as noun chunks": (4, True),
    "Known words, as sparse as entities": (16, True),
    "Any tokens, as dense as noun chunks": (4, False),
}
STARTUP = """
import time, spacy
from importlib.metadata import distribution
entries = distribution("spacy-eco").entry_points.select(group="spacy_factories")
start = time.process_time()
for entry in entries:
    entry.load()
middle = time.process_time()
spacy.blank("en")
print((middle - start) / (time.process_time() - middle))
"""

SpansOfDocs = list[tuple[Doc, list[Span]]]


def seconds(work: Callable[[Any], object], argument: Any) -> float:
    """As in timeit, without collections, which fall on whichever side happens to trigger them."""
    gc.disable()
    start = time.process_time()
    work(argument)
    taken = time.process_time() - start
    gc.enable()
    return taken


def choose_bounds(doc: Doc, tokens_a_span: int, known_words: bool) -> list[tuple[int, int]]:
    rng = random.Random(doc.text)
    bounds = [(start, start + rng.randint(2, 5)) for start in range(len(doc) - 5)]
    if known_words:
        usable = [token.is_alpha and token._.eco_coverage == 1 for token in doc]
        bounds = [(start, end) for start, end in bounds if all(usable[start:end])]
    return sorted(rng.sample(bounds, min(len(bounds), len(doc) // tokens_a_span)))


def compare_spans(docs: list[Doc], kind: str, repeats: int) -> None:
    bounds = [(doc, choose_bounds(doc, *SPAN_KINDS[kind])) for doc in docs]
    ways: dict[str, Callable[[SpansOfDocs], object]] = {
        "Span.vector": lambda found: [[s.vector for s in spans] for _, spans in found],
        "span._.eco_vector": lambda found: [[s._.eco_vector for s in spans] for _, spans in found],
        "doc._.eco_span_vectors": lambda found: [d._.eco_span_vectors(spans) for d, spans in found],
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(repeats):
        for name, way in ways.items():
            # New Spans each time, as `Span.vector` caches its answer.
            spans = [(doc, [doc[start:end] for start, end in pairs]) for doc, pairs in bounds]
            times[name].append(seconds(way, spans))
    count = sum(len(pairs) for _, pairs in bounds)
    print(f"{kind}: {count:,} spans of 2 to 5 tokens, {count / len(docs):.0f} a Doc")
    for name, taken in times.items():
        ratio = statistics.median(a / b for a, b in zip(times["Span.vector"], taken, strict=True))
        each = statistics.median(taken) / count * 1e6
        print(f"  {name:24}{each:7.2f} µs a span {ratio:6.1f}x the speed of Span.vector")


def idle_share(wv: Any, texts: list[str], repeats: int) -> float:
    """Timed alone, as the difference between two runs of the whole pipeline would be all noise."""
    nlp = spacy.load("en_core_web_sm")
    idle = spacy.blank("en", vocab=nlp.vocab)
    idle.add_pipe(NAME).load(wv)
    docs: list[Doc] = []
    shares = []
    for _ in range(repeats):
        docs.clear()
        whole = seconds(docs.extend, nlp.pipe(texts))
        shares.append(seconds(list, idle.pipe(docs)) / whole)
    return statistics.median(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    for pipeline in ("en_core_web_sm", "en_core_web_md"):
        if not spacy.util.is_package(pipeline):
            sys.exit(f"Install {pipeline}: python -m spacy download {pipeline}")

    texts = Path(datapath("lee_background.cor")).read_text("utf-8").splitlines()
    nlp = spacy.load("en_core_web_md")
    docs = [nlp.make_doc(text) for text in texts]
    sentences = [[token.lower_ for token in doc if not token.is_space] for doc in docs]
    wv = EcoWord2Vec(sentences, vector_size=WIDTH, min_count=2, epochs=1).wv
    component = nlp.add_pipe(NAME).load(wv)
    docs = [component(doc) for doc in docs]
    coverage = statistics.mean(doc._.eco_coverage for doc in docs)
    print(f"{wv.vector_size} wide, {coverage:.0%} of tokens in the vocabulary")

    for kind in SPAN_KINDS:
        compare_spans(docs, kind, repeats)
    share = idle_share(wv, texts[:PARSED_TEXTS], repeats)
    print(f"The idle component takes {share:.3%} of en_core_web_sm's time")
    runs = (subprocess.check_output([sys.executable, "-c", STARTUP]) for _ in range(repeats))
    print(
        f"Our factories add {statistics.median(map(float, runs)):.1%} to a first spacy.blank('en')"
    )


if __name__ == "__main__":
    main()
