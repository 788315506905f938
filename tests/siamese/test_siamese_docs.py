import re
from pathlib import Path

from numpy.testing import assert_array_equal


def test_the_manuals_snippets_run_in_order(pairs_file, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "siamese.md").read_text("utf-8")
    monkeypatch.chdir(pairs_file.parent)
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(snippet, names)
    span, siamese = names["doc"][4:6], names["siamese"]
    assert_array_equal(span._.eco_projection, siamese.phrase_vector("deep regret"))
