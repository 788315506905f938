"""Accuracy of LogisticRegression on Banking77, over EcoVectorizer and over TF-IDF.

python benchmarks/classifying.py DATA
"""

import argparse
from collections import Counter
from pathlib import Path

from reporting import print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from gensim_eco import EcoVectorizer

FEW = 5
PENALTIES = (1, 10, 100)  # values of C, of which dev chooses one


def read(path: Path, most: int | None = None) -> tuple[list[str], list[str]]:
    """The texts and labels, with only the first `most` of each label."""
    rows, seen = [], Counter()
    for line in path.read_text("utf-8").splitlines()[1:]:
        label, text = line.split("\t")
        seen[label] += 1
        if most is None or seen[label] <= most:
            rows.append((text, label))
    return [text for text, _ in rows], [label for _, label in rows]


def accuracies(features, train, dev, test) -> list[float]:
    """On test, with the default C and with the best on dev."""
    rows = features.fit_transform(train[0])
    dev, test = ((features.transform(texts), labels) for texts, labels in (dev, test))
    fitted = [LogisticRegression(C=C, max_iter=1000).fit(rows, train[1]) for C in PENALTIES]
    best = max(fitted, key=lambda classifier: classifier.score(*dev))
    return [100 * float(classifier.score(*test)) for classifier in (fitted[0], best)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="en")
    arguments = parser.parse_args()
    folder = arguments.data / "jobs" / "banking77"
    few, whole = read(folder / "list.tsv", FEW), read(folder / "list.tsv")
    held_out = read(folder / "dev.tsv"), read(folder / "test.tsv")
    grams = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), strip_accents="unicode", sublinear_tf=True
    )
    contenders = {
        "word TF-IDF": TfidfVectorizer(sublinear_tf=True),
        "character TF-IDF": grams,
        "EcoVectorizer": EcoVectorizer(arguments.model),
        "both, by make_union": make_union(EcoVectorizer(arguments.model, length=1), grams),
    }
    header = ["features", f"{FEW} a class", "C tuned", f"all {len(whole[0]):,}", "C tuned"]
    rows = (
        [name, *accuracies(features, few, *held_out), *accuracies(features, whole, *held_out)]
        for name, features in contenders.items()
    )
    print_table("Banking77, test accuracy", header, rows)


if __name__ == "__main__":
    main()
