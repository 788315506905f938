"""Rebuilds the bundled English model from the full corpus, and scores the shipped file.

The default 300-wide model is narrowed to its principal axes, cut to its commonest words, and
given a smaller subword table that is fitted to all of its words, so that it stands in for the rest.
"""

from __future__ import annotations

import numpy as np
from cache import Cache, argument_parser

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, load_vectors
from gensim_eco.evaluation import PhraseBenchmarks
from gensim_eco.layout import Layout
from gensim_eco.subwords import fit_subwords
from gensim_eco.vectors import BUNDLED

WORDS = 50_000
SUBWORDS = 34_000
LAYOUT = Layout(size=160, window=2, width=24, topic_size=64)
LICENSE = """\
These vectors were trained by spacy-eco on 30,729 articles of the English Wikipedia (2015), written
by its contributors: https://en.wikipedia.org/

Like that text, they are shared under the Creative Commons Attribution-ShareAlike 3.0 licence:
https://creativecommons.org/licenses/by-sa/3.0/

The text was lower-cased and tokenized, and the model holds its words, their counts and their
vectors. benchmarks/build_bundled.py in spacy-eco's repository rebuilds it.
"""


def principal_axes(parts: list[np.ndarray], count: int) -> np.ndarray:
    """The directions that keep most of the common words' dot products."""
    rows = np.vstack([part[:WORDS] for part in parts]).astype(np.float64)
    return np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :count]


def narrowed(full: EcoKeyedVectors, layout: Layout) -> np.ndarray:
    """Every word's vector in the narrower layout. A side's offsets share axes, to stay aligned."""
    vectors = np.zeros((len(full), layout.size), np.float32)
    for side in (-1, 1):
        offsets = [offset for offset in layout.offsets if offset * side > 0]
        parts = [full.vectors[:, full.layout.columns(offset)] for offset in offsets]
        axes = principal_axes(parts, layout.width)
        for offset, part in zip(offsets, parts, strict=True):
            vectors[:, layout.columns(offset)] = part @ axes
    topic = full.vectors[:, full.layout.topic]
    vectors[:, layout.topic] = topic @ principal_axes([topic], layout.topic_size)
    return vectors


def shrunk(full: EcoKeyedVectors, layout: Layout, subwords: int) -> EcoKeyedVectors:
    """The small model."""
    vectors = narrowed(full, layout)
    small = EcoKeyedVectors(layout.size, layout=layout, composition=full.composition)
    small.add_vectors(full.index_to_key[:WORDS], vectors[:WORDS])
    small.expandos["count"] = full.counts()[:WORDS]
    as_they_are = np.zeros(layout.size, np.float32), np.ones(layout.size, np.float32)
    small.subwords = fit_subwords(
        full.index_to_key, vectors, full.counts(), *as_they_are, rows=subwords
    )
    small.meta = {"lang": "en", "license": "CC BY-SA 3.0, from English Wikipedia's contributors"}
    return small


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    full = Cache(arguments.data, arguments.cache).trained(EcoWord2Vec, "full", vector_size=300).wv
    folder = BUNDLED / "en"
    shrunk(full, LAYOUT, SUBWORDS).export(folder, "int8")
    (folder / "LICENSE.txt").write_text(LICENSE, "utf-8")
    print(f"{sum(file.stat().st_size for file in folder.iterdir()):,} bytes in {folder}")
    for split in ("all", "held-out"):
        benchmarks = PhraseBenchmarks(arguments.data / "benchmarks", split)
        for name, wv in (("full", full), ("bundled", load_vectors("en"))):
            print(f"{name}, {split} rows: {benchmarks.score(wv)['phrase score'].value:.1f}")


if __name__ == "__main__":
    main()
