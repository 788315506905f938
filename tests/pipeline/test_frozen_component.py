import json
from pathlib import Path

import pytest
from spacy.tokens import Doc

FROZEN = Path(__file__).parents[1] / "frozen" / "component"


@pytest.mark.parametrize("form", ["folder", "bytes"])
def test_a_saved_component_still_answers_for_its_saved_doc(pipeline, form):
    nlp = pipeline()
    component = nlp.get_pipe("eco_phrase_vectors")
    if form == "folder":
        component.from_disk(FROZEN / "folder")
    else:
        component.from_bytes((FROZEN / "component.bin").read_bytes())
    doc = Doc(nlp.vocab).from_disk(FROZEN / "doc.bin")
    expected = json.loads((FROZEN / "expected.json").read_text())["killer shark"]
    assert doc._.eco_vector.tolist() == pytest.approx(expected, abs=1e-6)
    assert [text for text, _ in doc._.eco_most_similar(include="phrases")] == ["shark killer"]
