import re
import runpy
from pathlib import Path

import spacy
from spacy.tokens import DocBin

ROOT = Path(__file__).parents[2]


def test_the_span_example(capsys):
    runpy.run_path(str(ROOT / "examples" / "spacy_spans.py"), run_name="__main__")
    similarity = re.search(r"killer shark ~ shark killer: (\S+)", capsys.readouterr().out)
    assert 0 < float(similarity[1]) < 1


def test_the_textcat_example_learns_and_reloads(tmp_path):
    out = tmp_path / "out"
    runpy.run_path(str(ROOT / "examples" / "textcat" / "train.py"))["main"](out)
    nlp = spacy.load(out / "model-last")
    gold = list(DocBin().from_disk(out / "train.spacy").get_docs(nlp.vocab))
    predicted = nlp.pipe(doc.text for doc in gold)
    right = [
        (doc.cats["pos"] > 0.5) == bool(answer.cats["pos"])
        for doc, answer in zip(predicted, gold, strict=True)
    ]
    assert sum(right) > 0.8 * len(right)


def test_the_snippets_in_the_docs():
    page = (ROOT / "docs" / "spacy.md").read_text("utf-8")
    first, second = {}, {}
    snippets = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    for snippet, names in zip(snippets, (first, second), strict=True):
        exec(snippet, names)
    assert second["doc"][1:3].vector.tolist() == first["doc"][1:3]._.eco_vector.tolist()
