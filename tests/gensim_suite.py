"""Runs gensim's installed test_word2vec.py with EcoWord2Vec in the place of Word2Vec.

A test that can't apply must fail, and must have its reason in the table in docs/gensim.md.
"""

import re
import sys
from functools import partial
from pathlib import Path

import pytest
from gensim.models import word2vec

from gensim_eco import EcoWord2Vec

DOCS = Path(__file__).parent.parent / "docs" / "gensim.md"
# These assert that normalising changes a vector, and one with a spelling part has length 1.
NEED_OTHER_LENGTHS = {
    "test_persistence_word2vec_format",
    "test_persistence_word2vec_format_non_binary",
}


class Swap:
    @pytest.fixture(autouse=True)
    def our_class(self, monkeypatch, request, tmp_path):
        monkeypatch.chdir(tmp_path)  # one of the tests writes into its working folder
        swapped = type(word2vec)("word2vec")
        vars(swapped).update(vars(word2vec), Word2Vec=EcoWord2Vec)
        if request.node.name in NEED_OTHER_LENGTHS:
            swapped.Word2Vec = partial(EcoWord2Vec, subwords=False)
        monkeypatch.setattr(request.module, "word2vec", swapped)

    def pytest_collection_modifyitems(self, items):
        excused = set(re.findall(r"`(test_\w+)`", DOCS.read_text("utf-8")))
        for item in items:
            if item.name in excused:
                item.add_marker(pytest.mark.xfail(strict=True, reason="see docs/gensim.md"))


if __name__ == "__main__":
    options = ["--pyargs", "gensim.test.test_word2vec", "-q", "-p", "no:cacheprovider"]
    sys.exit(pytest.main([*options, *sys.argv[1:]], [Swap()]))
