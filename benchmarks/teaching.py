"""What a teacher adds: MiniLM on 10M tokens, "en" on a domain and on little text, and German."""

from __future__ import annotations

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cache import Cache, argument_parser
from lexicons import xz_lines
from pretrained import MINILM
from quality import with_terms
from reporting import print_table

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, distill, load_vectors
from gensim_eco.evaluation import JobBenchmarks, MeaningBenchmarks, PhraseBenchmarks, evaluate
from gensim_eco.teaching.transformer import Transformer
from spacy_eco import train_model

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GERMAN_PHRASES = 60_000
COLUMNS = ("diseases", "job score", "phrase score", "flips", "idioms")
LITTLE = 50_000  # words


def trained(corpus: Path, **options: Any) -> EcoKeyedVectors:
    with tempfile.TemporaryDirectory() as out:
        return train_model(corpus, out, index=False, checkpoint=False, **options).snapshot()


def transformer(cache: Cache) -> Iterator[tuple[str, EcoKeyedVectors]]:
    corpus = cache.corpus("10m")
    wv = cache.trained(EcoWord2Vec, "10m", vector_size=300).wv
    yield "10M tokens", with_terms(wv, corpus)
    start = time.process_time()
    taught = distill(
        wv, Transformer(MINILM), corpus_file=corpus, checkpoint=cache.folder / "answers"
    )
    yield f"the same, taught by MiniLM in {time.process_time() - start:.0f} CPU s", taught


def adapting(cache: Cache) -> Iterator[tuple[str, EcoKeyedVectors]]:
    yield "en", load_vectors("en")
    lines = xz_lines(cache.data / "medical-text/pubmed.txt.xz")
    sizes = itertools.accumulate(len(line.split()) for line in lines)
    little = cache.folder / "little.txt"
    little.write_text("\n".join(lines[: sum(size <= LITTLE for size in sizes)]), "utf-8")
    for name, corpus in (("medical text", cache.data / "medical-text"), ("50,000 words", little)):
        yield name, trained(corpus)
        yield f"{name}, from en", trained(corpus, teacher="en")


def german(cache: Cache) -> Iterator[list[Any]]:
    folder = cache.data / "de"
    teacher = {"teacher": MULTILINGUAL, "teacher_phrases": GERMAN_PHRASES}
    for name, options in (("untaught", {}), ("taught", teacher)):
        wv = trained(folder / "novels.txt.xz", lang="de", **options)
        files = [folder / "simlex999.tsv", folder / "stsb.test.tsv"]
        yield [name, *(result.score.value for result in evaluate(wv, files, resamples=0))]


def figures(wv: EcoKeyedVectors, suites: list[Any]) -> list[float]:
    scores = {}
    for suite in suites:
        scores.update(suite.score(wv))
    return [scores[column].value for column in COLUMNS]


def main() -> None:
    parser, parts = argument_parser(__doc__), ["transformer", "adapting", "german"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="default: all")
    arguments = parser.parse_args()
    cache = Cache(arguments.data, arguments.cache)
    suites = [
        JobBenchmarks(cache.data / "jobs"),
        PhraseBenchmarks(cache.data / "benchmarks"),
        MeaningBenchmarks(cache.data / "meanings"),
    ]
    for models in (transformer, adapting):
        if models.__name__ in arguments.only:
            rows = ([name, *figures(wv, suites)] for name, wv in models(cache))
            print_table(models.__name__, ["model", *COLUMNS], rows)
    if "german" in arguments.only:
        print_table("German", ["model", "SimLex-999", "STS-B"], german(cache))


if __name__ == "__main__":
    main()
