"""Time and recall of phrase search, exact and through usearch, on a corpus's own n-grams.

The target: at 1M phrases, the top 10 in under 5 ms a query, at a recall of 0.95 or more.
A query's time runs from its string to its answers. The queries are BiRD's bigrams, and the
index also holds the model's words.
"""

from __future__ import annotations

import csv
import resource
import time
from pathlib import Path

import numpy as np
from cache import CORPUS_LINES, Cache, argument_parser

from gensim_eco import load_vectors
from gensim_eco.index import PhraseIndex
from spacy_eco.corpus.phrases import collect_phrases
from spacy_eco.corpus.tokenizing import TokenizedCorpus

TOPN = 10
EXACT_QUERIES_TIMED = 50


def build(wv, corpus: Path, size: int, folder: Path) -> None:
    started = time.perf_counter()
    phrases = collect_phrases(TokenizedCorpus(corpus, "en"), folder.parent, limit=size, min_count=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"Collected {len(phrases):,} phrases in {time.perf_counter() - started:.0f} s; "
        f"the process peaked at {peak:,.0f} MB",
        flush=True,
    )
    started, cpu = time.perf_counter(), time.process_time()
    PhraseIndex.build(wv, phrases, approximate=True).export(folder)
    print(
        f"Built and saved the index in {time.perf_counter() - started:.0f} s "
        f"({time.process_time() - cpu:.0f} s of CPU)",
        flush=True,
    )


def read_queries(path: Path, count: int) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        bigrams = sorted({row["term1"] for row in csv.DictReader(file, delimiter="\t")})
    return np.random.default_rng(0).permutation(bigrams)[:count].tolist()


def milliseconds(index: PhraseIndex, queries: list[str], exact: bool) -> np.ndarray:
    times = []
    for query in queries:
        started = time.perf_counter()
        index.search([query], TOPN, exact=exact)
        times.append(time.perf_counter() - started)
    return np.array(times) * 1000


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", required=True, help="an exported model's folder, or en")
    parser.add_argument("--phrases", type=int, default=1_000_000)
    parser.add_argument("--corpus", choices=CORPUS_LINES, default="full")
    parser.add_argument("--queries", type=int, default=400)
    args = parser.parse_args()

    wv, cache = load_vectors(args.model), Cache(args.data, args.cache)
    folder = args.cache / f"index,{args.corpus},{args.phrases},{wv.fingerprint[:12]}"
    if not (folder / "manifest.json").exists():
        build(wv, cache.corpus(args.corpus), args.phrases, folder)
    index = PhraseIndex.load(folder, wv, verify=True)  # which also brings it into memory
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    print(
        f"{len(index):,} phrases and {len(wv):,} words, {wv.vector_size} wide: {megabytes:,.0f} MB"
    )

    queries = read_queries(args.data / "benchmarks" / "bird.tsv", args.queries)
    # Timed first, before any query has left its part of the graph in the processor's cache.
    index.search(["warm up"])
    approximate = milliseconds(index, queries, exact=False)
    exact = milliseconds(index, queries[:EXACT_QUERIES_TIMED], exact=True)
    pairs = zip(index.search(queries, TOPN), index.search(queries, TOPN, exact=True), strict=True)
    recalls = [
        len({match.text for match in found.matches} & {match.text for match in truth.matches})
        / len(truth.matches)
        for found, truth in pairs
        if truth.matches
    ]
    print(f"\n{len(recalls)} queries, one at a time\n")
    print("| search | median ms | 95th percentile ms | recall at 10 |\n|---|---|---|---|")
    for name, times, recall in ("exact", exact, 1), ("usearch", approximate, np.mean(recalls)):
        print(
            f"| {name} | {np.median(times):.2f} | {np.percentile(times, 95):.2f} | {recall:.3f} |"
        )


if __name__ == "__main__":
    main()
