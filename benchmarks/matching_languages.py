"""`EcoMatcher` with a multilingual encoder, on the names of countries in other languages."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np
from cache import argument_parser
from lexicons import xz_lines
from matching import ours
from reporting import print_table

from gensim_eco.encoder import Adapter
from gensim_eco.evaluation.jobs import LookUp
from spacy_eco.loading import load_any_model

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = ("ru", "de", "fr", "pl", "zh")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default=MULTILINGUAL)
    arguments = parser.parse_args()
    model = load_any_model(arguments.model)

    countries: dict[str, dict[str, str]] = defaultdict(dict)
    for line in xz_lines(arguments.data / "knowledge/cldr-names.tsv.xz"):
        key, lang, _, name = line.split("\t")
        if re.fullmatch("territory/[A-Z]{2}", key):
            # Of several names, the longest is no abbreviation.
            countries[lang][key] = max(countries[lang].get(key, ""), name, key=len)

    names = [(name, {key}) for key, name in countries["en"].items()]
    name_vectors = Adapter(model).unit_vectors([name for name, _ in names])
    rows = []
    for lang in LANGUAGES:
        queries = [(name, {key}) for key, name in countries[lang].items()]
        cosines = Adapter(model).unit_vectors([query for query, _ in queries]) @ name_vectors.T
        pairs = zip(queries, cosines.argmax(axis=1), strict=True)
        by_cosine = np.mean([ids == names[nearest][1] for (_, ids), nearest in pairs])
        scores, right = ours(LookUp(names, queries), model).T
        passing = right[scores >= 0.5]
        shares = [by_cosine, right.mean(), passing.sum() / len(right), passing.mean()]
        rows.append([lang, *(100 * float(share) for share in shares)])
    header = ["language", "cosine", "EcoMatcher", "recall at 0.5", "precision at 0.5"]
    print_table("Countries that find their English names", header, rows)


if __name__ == "__main__":
    main()
