"""The first call of `encode` on real names, against model2vec, and the time to open a model."""

from __future__ import annotations

import csv
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cache import Cache, argument_parser
from pretrained import MINILM
from reporting import print_table
from timing import in_new_process

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors

LISTS = {"AutoFJ's titles": "autofj", "disease names": "diseases", "job titles": "job-titles"}


def lists_of_names(data: Path) -> dict[str, list[str]]:
    """The names of each look-up job, and the different names of products."""
    lists = {}
    for title, job in LISTS.items():
        lines = (data / "jobs" / job / "list.tsv").read_text("utf-8").split("\n")[1:]
        lists[title] = [line.rsplit("\t", 1)[1] for line in lines if line]

    products = []
    for path in sorted((data / "jobs" / "products").glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                products += [row["left"], row["right"]]
    return lists | {"product names": list(dict.fromkeys(products))}


def keep_to_one_core() -> None:
    """Both libraries would otherwise encode a long list on every core."""
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


def open_model2vec(width: int) -> Any:
    """Only the time counts, so any float32 matrix of our width will do."""
    from huggingface_hub import hf_hub_download
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    shape = tokenizer.get_vocab_size(), width
    model = StaticModel(np.random.default_rng(0).random(shape, np.float32), tokenizer)
    model.encode(["a"])  # it builds its Rust side now, which is part of loading
    return model


def two_calls(opener: Callable[[Any], Any], model: Any, names: list[str]) -> list[float]:
    """The CPU microseconds a name of the first call, and of a second."""
    keep_to_one_core()
    encoder = opener(model)
    times = []
    for _ in range(2):
        start = time.process_time()
        encoder.encode(names)
        times.append(1e6 * (time.process_time() - start) / len(names))
    return times


def on_every_core(model: str, names: list[str]) -> float:
    """The microseconds a name of a first call that may use all cores."""
    wv = load_vectors(model)
    start = time.perf_counter()
    wv.encode(names)
    return 1e6 * (time.perf_counter() - start) / len(names)


def opening(folder: str) -> tuple[float, float]:
    """The seconds to open a model and encode a phrase, and the resident megabytes that it adds."""

    def resident() -> int:
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    before, start = resident(), time.perf_counter()
    wv = load_vectors(folder)
    wv.phrase_vector("word7 word800000")
    return time.perf_counter() - start, (resident() - before) / 1e6


def compare(model: str, names: list[str], repeats: int) -> list[str]:
    """The contenders take turns, each time in a new process."""
    width = load_vectors(model).vector_size
    ours = []
    theirs = []
    parallel = []
    for _ in range(repeats):
        ours.append(in_new_process(two_calls, load_vectors, model, names))
        theirs.append(in_new_process(two_calls, open_model2vec, width, names)[0])
        parallel.append(in_new_process(on_every_core, model, names))

    first, second = np.median(ours, axis=0)
    ratio = statistics.median(np.array(theirs) / np.array(ours)[:, 0])
    rest = [f"{time:.2f}" for time in (second, statistics.median(parallel))]
    return [f"{first:.2f}", f"{statistics.median(theirs):.2f}", f"{ratio:.1f}×", *rest]


def export_large(like: EcoKeyedVectors, folder: str) -> None:
    """A float32 export of 1 GB."""
    words = 10**9 // (4 * like.vector_size) + 1
    large = EcoKeyedVectors(like.vector_size, layout=like.layout)
    large.index_to_key = [f"word{n}" for n in range(words)]
    large.key_to_index = dict(zip(large.index_to_key, range(words), strict=True))
    large.vectors = np.ones((words, like.vector_size), np.float32)
    large.export(folder)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", help="by default, the default model of the full corpus")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.update(RAYON_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    cache = Cache(arguments.data, arguments.cache)
    with tempfile.TemporaryDirectory(dir=cache.folder) as folder:
        if not (model := arguments.model):
            model = f"{folder}/default"
            cache.trained(EcoWord2Vec, "full", vector_size=300).wv.export(model)
        print_table(
            "CPU microseconds a name on one thread, and wall time on all cores",
            ["list", "first call", "model2vec's", "times as fast", "second call", "all cores"],
            (
                [title, *compare(model, names, arguments.repeats)]
                for title, names in lists_of_names(cache.data).items()
            ),
        )
        export_large(load_vectors(model), f"{folder}/large")
        for name, path in (("the model", model), ("1 GB", f"{folder}/large")):
            seconds, memory = np.median([in_new_process(opening, path) for _ in range(5)], axis=0)
            print(f"Opening {name}: {seconds:.2f} s, {memory:.0f} MB resident")


if __name__ == "__main__":
    main()
