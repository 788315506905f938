"""Train the classifier of config.cfg: python examples/textcat/train.py OUT

The data is the 200 sentences of Pang and Lee's film reviews that come with gensim: enough to show
the wiring, too few for a good classifier.
"""

import sys
from pathlib import Path

import spacy
from gensim.test.utils import datapath
from spacy.cli.train import train
from spacy.tokens import DocBin

LABELS = ("pos", "neg")


def main(out: Path) -> None:
    nlp = spacy.blank("en")
    splits = {"train": DocBin(), "dev": DocBin()}
    lines = Path(datapath("pang_lee_polarity.cor")).read_text("cp1252").splitlines()
    for number, line in enumerate(lines):
        label, text = line.removeprefix("__label__").split(" ", 1)
        doc = nlp(text.strip())
        doc.cats = {name: float(name == label) for name in LABELS}
        splits["dev" if number % 5 == 0 else "train"].add(doc)

    out.mkdir(parents=True)
    overrides = {f"paths.{name}": str(out / f"{name}.spacy") for name in splits}
    for name, docs in splits.items():
        docs.to_disk(overrides[f"paths.{name}"])
    train(Path(__file__).with_name("config.cfg"), out, overrides=overrides)

    print(spacy.load(out / "model-best")("a warm, funny and moving film").cats)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
