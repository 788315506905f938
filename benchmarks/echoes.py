"""How many neighbours only echo their query, judged by Porter's stemmer, which search never uses.

spacy-eco index en DATA/raw-text -o INDEX
python benchmarks/echoes.py en INDEX
"""

import argparse
import random
import re

from gensim.parsing import PorterStemmer
from reporting import print_table
from spacy.lang.en import STOP_WORDS

from gensim_eco import PhraseIndex
from spacy_eco import load_model

SEEDS = 300


def stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]{2,}", text.lower())) - STOP_WORDS
    return set(map(PorterStemmer().stem, words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("index")
    arguments = parser.parse_args()
    index = PhraseIndex.load(arguments.index, load_model(arguments.model))
    seeds = random.Random(1).sample([phrase.text for phrase in index.phrases()], SEEDS)
    shares = []
    for skip in (False, True):
        results = zip(seeds, index.search(seeds, skip_echoes=skip), strict=True)
        pairs = [(seed, match.text) for seed, result in results for match in result.matches]
        shares.append(100 * sum(bool(stems(a) & stems(b)) for a, b in pairs) / len(pairs))
    print_table(f"% echoes in the top 10 of {SEEDS} phrases", ["default", "skip_echoes"], [shares])


if __name__ == "__main__":
    main()
