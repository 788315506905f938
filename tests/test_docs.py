"""The manual's Python runs as printed, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The other pages' snippets need set-up or have values to check, and run beside their features.
SELF_CONTAINED = [
    "docs/classifying.md",
    "docs/commands.md",
    "docs/evaluation.md",
    "docs/phrases.md",
    "docs/storage.md",
    "docs/teaching.md",
    "docs/training.md",
]


@pytest.mark.parametrize("page", SELF_CONTAINED)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    for snippet in snippets:
        exec(snippet, {})


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/keyphrases.md", "docs/linking.md", "docs/matching.md", "docs/tables.md"],
)
def test_snippets_print_what_the_page_shows(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text("utf-8")
    examples = re.findall(r"```python\n([^`]*)```\s*```text\n([^`]*)```", text)
    assert len(examples) == text.count("```python")
    for snippet, shown in examples:
        if "en_core_web_sm" in snippet:
            pytest.importorskip("en_core_web_sm")
        exec(snippet, {})
        real, shown = (re.split(r"(-?\d\.\d+)", own) for own in (capsys.readouterr().out, shown))
        assert real[::2] == shown[::2]
        # Another CPU may round another way.
        assert [*map(float, real[1::2])] == pytest.approx([*map(float, shown[1::2])], abs=0.015)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"(?<![)\w])\[[^]]+\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
