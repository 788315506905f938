"""Tokenizing raw text, against giving every passage to spaCy's tokenizer and sentencizer.

Each run is a new process with 2 workers, and includes reading and unpacking the files.
"""

from __future__ import annotations

import hashlib
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from cache import WORKERS, argument_parser
from reporting import print_table
from timing import in_new_process

from spacy_eco.corpus import stretches, tokenizing
from spacy_eco.corpus.readers import Passage, TextOptions, corpus_files, read_corpus
from spacy_eco.workers import batched, map_in_order

TEXTS = {
    "Wikipedia, bz2": ("raw-text", "en"),
    "medical, xz": ("medical-text", "en"),
    "German novels, xz": ("de/novels.txt.xz", "de"),
}


def by_spacy(lang: str, passages: list[Passage]) -> tuple[bytes, bytes]:
    texts = [stretches._without_long_runs(str(passage)) for passage in passages]
    tokens, originals = tokenizing._split_by_docs(texts, tokenizing.blank_pipeline(lang), False)
    return tokenizing.lowered(tokens.decode(), lang).encode(), originals


def run(source: Path, lang: str, ours: bool) -> tuple[float, int, str]:
    """The seconds, the number of tokens, and a digest of both files."""
    options = TextOptions(lang)
    tokenizing.blank_pipeline(lang)
    with tempfile.TemporaryDirectory() as folder:
        tokens, originals = Path(folder, "tokens.txt"), Path(folder, "originals.txt")
        start = time.perf_counter()
        if ours:
            tokenizing.tokenize_corpus(source, options, Path(folder), WORKERS)
        else:
            batches = batched(read_corpus(corpus_files(source, options), options), len, 100_000)
            with tokens.open("wb") as first, originals.open("wb") as second:
                for lines, written in map_in_order(partial(by_spacy, lang), batches, WORKERS):
                    first.write(lines)
                    second.write(written)
        seconds, text = time.perf_counter() - start, tokens.read_bytes()
        return seconds, len(text.split()), hashlib.sha256(text + originals.read_bytes()).hexdigest()


def row(data: Path, name: str, repeats: int) -> list[object]:
    path, lang = TEXTS[name]
    runs = [in_new_process(run, data / path, lang, ours) for ours in (True, False) * repeats]
    seconds, counts, digests = zip(*runs, strict=True)
    ours, theirs = (counts[0] / statistics.median(seconds[side::2]) / 1e6 for side in (0, 1))
    same = "yes" if len(set(digests)) == 1 else "no"
    return [name, counts[0] / 1e6, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}×", same]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=TEXTS, nargs="+", default=TEXTS)
    arguments = parser.parse_args()
    print_table(
        "Million tokens a second",
        ["text", "million tokens", "ours", "spaCy", "ratio", "same files"],
        (row(arguments.data, name, arguments.repeats) for name in arguments.only),
    )


if __name__ == "__main__":
    main()
