"""The recipe trains through a copy of the composition in PyTorch, which must equal the kernel.

`make test-teacher` runs this file.
"""

import numpy as np
import torch
from numpy.testing import assert_allclose

from gensim_eco import EcoKeyedVectors
from gensim_eco.layout import Layout
from gensim_eco.lengths import unit_rows
from recipes.en import assembly
from recipes.en.student import MARKERS, Student, WordFacts
from recipes.en.texts import Numbering


def test_the_student_encodes_as_the_kernel_does(monkeypatch):
    monkeypatch.setattr(assembly, "SHARPENING", 1)  # it changes the weights after training
    rng = np.random.default_rng(0)
    words = [*MARKERS, "shark", "killer", "boat", "red", "."]
    layout = Layout(48, window=2, width=4, topic_size=24, spelling_size=8)

    def drawn(*columns):
        return rng.uniform(0.1, 1, (len(words) + 1, *columns)).astype(np.float32)

    torch.manual_seed(0)
    facts = WordFacts(drawn(24) - 0.5, drawn(8), drawn(3), rarities=drawn(), steps=drawn())
    student = Student(facts, layout.positional_size, list(range(len(MARKERS))))
    student.number_offsets.values.normal_(std=0.3)
    student.order_offsets.values.normal_()

    trained = assembly.results_of(student)
    counts = dict(zip(words, range(1, len(words) + 1), strict=True))
    rows = assembly.word_rows(trained, words, layout)
    model = assembly.without_terms(trained, rows, None, counts, layout, len(words), reach=2)

    some_words = ["from", "to", "of", *words[-5:]]
    phrases = [rng.choice(some_words, rng.integers(2, 8)).tolist() for _ in range(200)]
    vectors = EcoKeyedVectors.from_contents(model).encode(phrases)
    with torch.no_grad():
        encoded = student(torch.tensor(Numbering(words).of_tokens(phrases)).long())
    # The model's rows are rounded to int8.
    assert_allclose(unit_rows(vectors[:, : layout.positional_size]), encoded.order, atol=0.02)
    assert_allclose(unit_rows(vectors[:, layout.topic]), encoded.topic, atol=0.02)
