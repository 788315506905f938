"""Corpora and trained models that the benchmarks share, each made once and kept in a folder."""

from __future__ import annotations

import argparse
import itertools
import json
import lzma
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim.models import FastText, KeyedVectors, Word2Vec

CORPUS_LINES = {"1m": 38_000, "10m": 380_000, "full": None}
WORKERS = 2

# Smaller corpora get more passes, so that the baselines are not left undertrained.
BASELINE_EPOCHS = {"1m": 20, "10m": 5, "full": 2}
# Each baseline starts from the rate that its authors' own program uses.
BASELINES: dict[str, dict[str, Any]] = {
    "skip-gram": {"sg": 1, "alpha": 0.025},
    "cbow": {"sg": 0, "alpha": 0.05},
    "fasttext": {"sg": 1, "alpha": 0.05},
}


@dataclass(frozen=True)
class Trained:
    """Word vectors, and what it took to train them."""

    wv: Any
    seconds: float
    cpu_seconds: float


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that every benchmark takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with corpus/, benchmarks/ and so on")
    parser.add_argument(
        "--cache", type=Path, default=Path(".cache"), help="where to keep corpora and models"
    )
    return parser


class Cache:
    """A folder of corpora and models. Delete an entry to have it made again."""

    def __init__(self, data: Path, folder: Path) -> None:
        self.data = data
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def corpus(self, size: str) -> Path:
        """The corpus of this size as plain text, which gensim's `corpus_file` needs."""
        path = self.folder / f"wiki-{size}.txt"
        if not path.exists():
            parts = sorted((self.data / "corpus").glob("*.xz"))
            if not parts:
                raise SystemExit(f"{self.data / 'corpus'} holds no .xz files")
            lines = itertools.chain.from_iterable(map(lzma.open, parts))
            partial = path.with_suffix(".partial")
            with partial.open("wb") as out:
                out.writelines(itertools.islice(lines, CORPUS_LINES[size]))
            partial.rename(path)
        return path

    def baseline(self, name: str, size: str) -> Trained:
        """One of gensim's models at the settings of the quality comparison."""
        return self.trained(
            FastText if name == "fasttext" else Word2Vec,
            size,
            vector_size=300,
            window=5,
            sample=1e-4,
            epochs=BASELINE_EPOCHS[size],
            **BASELINES[name],
        )

    def trained(self, model_class: type, size: str, **settings: Any) -> Trained:
        """The vectors of `model_class(**settings)` on a corpus, trained now if they are absent."""
        described = (f"{key}={value}" for key, value in sorted(settings.items()))
        entry = self.folder / ",".join([model_class.__name__, size, *described])
        timing = entry / "timing.json"
        if not timing.exists():
            corpus = str(self.corpus(size))
            wall, cpu = time.perf_counter(), time.process_time()
            model = model_class(corpus_file=corpus, workers=WORKERS, **settings)
            took = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
            entry.mkdir(exist_ok=True)
            model.wv.save(str(entry / "vectors"))
            timing.write_text(json.dumps(took))
        wv = KeyedVectors.load(str(entry / "vectors"), mmap="r")
        return Trained(wv, **json.loads(timing.read_text()))
