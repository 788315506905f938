"""Train on the 300 news stories that ship with gensim, then use the model in spaCy."""

import sys
import tempfile

import numpy as np
import spacy
from gensim.test.utils import datapath

from spacy_eco.cli import main as spacy_eco

TEXT = "Israeli troops raided the town, while strong winds delayed the prime minister."
PHRASES = ["Israeli troops", "strong winds", "the prime minister"]


def show(model_folder: str) -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors").load(model_folder)
    doc = nlp(TEXT)
    print(f"\n{doc}")
    for phrase in PHRASES:
        start = TEXT.index(phrase)
        span = doc.char_span(start, start + len(phrase))
        vector = span._.eco_vector
        print(f"\n{span}: {np.array2string(vector[:4], precision=2)} ... ({len(vector)} wide)")
        for text, similarity in span._.eco_most_similar(5):
            print(f"  {similarity:.2f}  {text}")

    forward, backward = nlp("police attacked protesters"), nlp("protesters attacked police")
    similarity = forward[:]._.eco_similarity(backward[:])
    print(f"\nOrder counts: '{forward}' and '{backward}' have cosine {similarity:.2f}, not 1.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # The corpus has only 60,000 words, so it gets narrow vectors and many passes.
        options = ["--vector-size", "100", "--epochs", "40", "--min-count", "3", "--no-checkpoint"]
        if status := spacy_eco(["train", datapath("lee_background.cor"), folder, *options]):
            sys.exit(status)
        show(folder)
