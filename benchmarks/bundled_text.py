"""The text that the bundled model learns from, and the benchmarks' phrases that it must not."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lexicons import organisations, synsets, xz_lines

from gensim_eco.evaluation import JobBenchmarks, benchmark_pairs

# As the Wikipedia corpus is split.
TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?=n't\b)|n't\b|'s\b|\w+|\S")
SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z-])")
PROSE = ("medical-text/medquad", "other-text/dialogue", "other-text/movie-reviews")


def tokenized(text: str) -> str:
    return " ".join(TOKEN.findall(text.lower().replace("’", "'")))


def bare(text: str) -> str:
    """A phrase's words alone, by which two ways of writing it are known to be the same."""
    return " ".join(re.findall(r"\w+", tokenized(text)))


def recent_words() -> dict[str, str]:
    """Words that Wikipedia hardly had in 2015, each with a model-written gloss."""
    lines = Path(__file__).with_name("recent_words.tsv").read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines[1:])


def benchmark_pairs_and_phrases(data: Path) -> tuple[set[tuple[str, str]], set[str]]:
    """What the benchmarks and the jobs pair, in both orders, and their texts of several words."""
    pairs, texts = benchmark_pairs(data / "benchmarks"), set()
    for split in ("dev", "test"):
        jobs = JobBenchmarks(data / "jobs", split)
        pairs.update((row["a"], row["b"]) for rows in jobs.similarities.values() for row in rows)
        for task in itertools.chain.from_iterable(jobs.look_ups.values()):
            texts.update(text for text, _ in [*task.names, *task.queries])
            names = defaultdict(list)
            for name, ids in task.names:
                for key in ids:
                    names[key].append(name)
            words = (query for query in task.queries if " " not in query[0])
            pairs.update((word, name) for word, ids in words for key in ids for name in names[key])
    pairs = {(bare(first), bare(second)) for first, second in pairs}
    pairs |= {(second, first) for first, second in pairs}
    texts = {*map(bare, texts), *(first for first, _ in pairs)}
    return pairs, {text for text in texts if " " in text}


def beyond_wikipedia(data: Path, forbidden: set[str]) -> list[str]:
    """Different tokenized lines. Names and definitions each stand alone, so none is a pair."""
    wordnet = (text for members, definition in synsets(data) for text in [*members, definition])
    texts = itertools.chain(_prose(data), wordnet, *organisations(data), _glosses())
    return [line for line in dict.fromkeys(map(tokenized, texts)) if bare(line) not in forbidden]


def _prose(data: Path) -> Iterator[str]:
    for name in PROSE:
        for line in xz_lines(data / f"{name}.txt.xz"):
            yield from SENTENCE_END.split(line)


def _glosses() -> Iterator[str]:
    for word, gloss in recent_words().items():
        yield from (f"{word} , {gloss}", f"the {gloss} called {word} .", f"{word} is a {gloss} .")
