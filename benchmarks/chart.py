"""The README's chart: the job scores of docs/quality.md against the speed of a first call."""

from __future__ import annotations

import os
import random
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cache import Cache, argument_parser
from encode_speed import LISTS, keep_to_one_core, open_model2vec
from gensim.models import FastText
from matplotlib import pyplot as plt
from pretrained import MiniLM, WordLlama, character_tfidf
from reporting import print_table
from timing import in_new_process

from gensim_eco import load_vectors

DOCS = Path(__file__).parent.parent / "docs"
# Each point's label, and how its row of the job scores starts.
ROWS = {
    "spacy-eco": "the bundled model",
    "model2vec": "model2vec",
    "WordLlama": "WordLlama",
    "character TF-IDF": "character TF-IDF",
    "gensim FastText": "FastText, 10M",
    "MiniLM": "all-MiniLM",
}
NAMES_A_LIST, NAMES_FOR_A_TRANSFORMER = 10_000, 2_000


def encoder(label: str, corpus: Path) -> Callable[[list[str]], Any]:
    if label == "gensim FastText":
        model = FastText(vector_size=300)  # untrained, as only the time counts
        model.build_vocab(corpus_file=str(corpus))
        return lambda names: [model.wv.get_mean_vector(name.lower().split()) for name in names]
    return {
        "spacy-eco": lambda: load_vectors("en").encode,
        "model2vec": lambda: open_model2vec(load_vectors("en").vector_size).encode,
        "WordLlama": lambda: WordLlama().model.embed,
        "character TF-IDF": lambda: lambda names: character_tfidf(names, ["a"]),
        "MiniLM": lambda: MiniLM().encode,
    }[label]()


def names_a_second(label: str, corpus: Path, names: list[str]) -> float:
    keep_to_one_core()
    encode = encoder(label, corpus)
    names = names[:NAMES_FOR_A_TRANSFORMER] if label == "MiniLM" else names
    encode(["a first name"])  # imports, and what else belongs to loading
    start = time.process_time()
    encode(names)
    return len(names) / (time.process_time() - start)


def job_score(row: str) -> float:
    page = (DOCS / "quality.md").read_text("utf-8")
    line = next(line for line in page.splitlines() if line.startswith(f"| {row}"))
    return float(re.findall(r"\d+\.\d", line)[-1])


def draw(speeds: dict[str, float], path: Path) -> None:
    plt.rcParams.update({"svg.hashsalt": "chart", "svg.fonttype": "none", "font.size": 11})
    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    for number, (label, speed) in enumerate(speeds.items()):
        point, colour = (speed, job_score(ROWS[label])), "#555555" if number else "#c0392b"
        axes.scatter(*point, s=60, color=colour)
        offset = 0, 9 if number % 2 == 0 else -18
        axes.annotate(label, point, offset, textcoords="offset points", ha="center", color=colour)
    axes.set(xscale="log", xlabel="names encoded a second, on one core", ylabel="job score")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12, 0.16)
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--output", type=Path, default=DOCS / "images" / "quality-and-speed.svg")
    arguments = parser.parse_args()
    os.environ.update(dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS"], "1"))
    corpus, chance, names = (
        Cache(arguments.data, arguments.cache).corpus("10m"),
        random.Random(0),
        [],
    )
    for job in LISTS.values():
        lines = (arguments.data / "jobs" / job / "list.tsv").read_text("utf-8").splitlines()[1:]
        names += [
            line.rsplit("\t", 1)[1] for line in chance.sample(lines, min(NAMES_A_LIST, len(lines)))
        ]
    chance.shuffle(names)
    runs = [
        {label: in_new_process(names_a_second, label, corpus, names) for label in ROWS}
        for _ in range(arguments.repeats)
    ]
    speeds = {label: statistics.median(run[label] for run in runs) for label in ROWS}
    rows = ([label, job_score(ROWS[label]), f"{speeds[label]:,.0f}"] for label in ROWS)
    print_table(f"{len(names):,} names", ["encoder", "job score", "names a second"], rows)
    draw(speeds, arguments.output)


if __name__ == "__main__":
    main()
