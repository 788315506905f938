"""The manual's Python runs as printed, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The other pages' snippets need set-up or have values to check, and run beside their features.
SELF_CONTAINED = [
    "README.md",
    "docs/classifying.md",
    "docs/commands.md",
    "docs/evaluation.md",
    "docs/phrases.md",
    "docs/storage.md",
    "docs/training.md",
]


@pytest.mark.parametrize("page", SELF_CONTAINED)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    for snippet in snippets:
        exec(snippet, {})


@pytest.mark.parametrize("page", ["docs/keyphrases.md", "docs/linking.md"])
def test_snippets_print_what_the_page_shows(page, capsys):
    text = (ROOT / page).read_text("utf-8")
    snippet, shown = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", text, re.DOTALL).groups()
    if "en_core_web_sm" in snippet:
        pytest.importorskip("en_core_web_sm")
    exec(snippet, {})
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"(?<![)\w])\[[^]]+\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
