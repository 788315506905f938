"""The manual's Python runs as printed, and its links lead somewhere."""

import importlib.metadata
import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
from spacy.tokens.underscore import Underscore

import gensim_eco
import spacy_eco
from gensim_eco import evaluation
from spacy_eco.pipeline.extensions import set_extensions

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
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
WITH_OUTPUT = [
    "README.md",
    "docs/keyphrases.md",
    "docs/languages.md",
    "docs/linking.md",
    "docs/matching.md",
    "docs/tables.md",
]


@pytest.mark.parametrize("page", SELF_CONTAINED)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    for snippet in snippets:
        exec(snippet, {})


def examples_in(page):
    """Each Python snippet of the page, with the output that is shown below it."""
    text = (ROOT / page).read_text("utf-8")
    examples = re.findall(r"```python\n([^`]*)```\s*```text\n([^`]*)```", text)
    assert len(examples) == text.count("```python")
    return examples


def assert_same_output(real, shown):
    real, shown = (re.split(r"(-?\d\.\d+)", output) for output in (real, shown))
    assert real[::2] == shown[::2]
    # Another CPU may round another way.
    assert [*map(float, real[1::2])] == pytest.approx([*map(float, shown[1::2])], abs=0.015)


@pytest.mark.parametrize("page", WITH_OUTPUT)
def test_snippets_print_what_the_page_shows(page, capsys, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if "xx" in (ROOT / page).read_text("utf-8"):
        request.getfixturevalue("xx_by_name")
    for snippet, shown in examples_in(page):
        if "en_core_web_sm" in snippet:
            pytest.importorskip("en_core_web_sm")
        exec(snippet, {})
        assert_same_output(capsys.readouterr().out, shown)


def test_the_tutorial_can_be_followed(run, capsys, caplog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for snippet, shown in examples_in("docs/tutorial.md"):
        exec(snippet, names)
        assert_same_output(capsys.readouterr().out, shown)
    assert "not applied" not in caplog.text

    # Its commands obey the same review, and reach the same matches.
    text = (ROOT / "docs/tutorial.md").read_text("utf-8").replace("\\\n", "")
    commands = re.findall(r"^spacy-eco (.*)", text, re.MULTILINE)
    assert len(commands) == 2
    for command in commands:
        assert run(*shlex.split(command)).status == 0
    by_command = pd.read_csv("matched.csv")["match_id"]
    assert by_command.fillna("").tolist() == names["final"]["match_id"].fillna("").tolist()


@pytest.mark.parametrize("module", [gensim_eco, evaluation, spacy_eco], ids=lambda m: m.__name__)
def test_the_reference_has_every_public_name(module):
    pages = (ROOT / "docs" / "reference").glob("*.md")
    lines = {line for page in pages for line in page.read_text("utf-8").splitlines()}
    assert {f"::: {module.__name__}.{name}" for name in module.__all__} <= lines


def test_the_reference_has_every_extension_method_and_every_function_for_configs():
    set_extensions()
    methods = [name for name, (_, method, *_) in Underscore.doc_extensions.items() if method]
    names = [name for name in methods if name.startswith("eco_")]
    entry_points = importlib.metadata.distribution("spacy-eco").entry_points
    names += [name for name in entry_points.names if name.endswith(".v1")]

    page = (ROOT / "docs" / "reference" / "spacy.md").read_text("utf-8")
    assert len(names) >= 10
    assert [name for name in names if name not in page] == []


def long_description(folder, pyproject):
    (folder / "README.md").write_bytes((ROOT / "README.md").read_bytes())
    (folder / "pyproject.toml").write_text(pyproject)
    script = runpy.run_path(str(ROOT / "docs" / "scripts" / "long_description.py"))
    return script["long_description"](folder)


def test_without_a_repository_the_long_description_has_no_links(tmp_path):
    description = long_description(tmp_path, "[project]\n")
    assert not re.search(r"\]\((docs|gensim_eco|LICENSE|#)", description)
    assert "under the MIT licence." in description
    assert "see `docs/images/quality-and-speed.svg`" in description
    for snippet, shown in examples_in("README.md"):
        assert snippet in description and shown in description


def test_with_a_repository_the_long_description_links_to_it(tmp_path):
    url = "https://example.org/eco"
    description = long_description(tmp_path, f'[project.urls]\nRepository = "{url}.git"\n')
    assert not re.search(r"\]\((docs|gensim_eco|LICENSE|#)", description)
    assert f"[MIT licence]({url}/blob/HEAD/LICENSE)" in description
    assert f"]({url}/raw/HEAD/docs/images/quality-and-speed.svg)" in description


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"(?<![)\w])\[[^]]+\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
