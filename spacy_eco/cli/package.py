"""`spacy-eco package`."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .encoders import Model, load_encoder, model_meta, own_index_folder, word_vectors
from .outputs import Force, check_output_file
from .terminal import note

if TYPE_CHECKING:
    from spacy.language import Language

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
# setuptools alone, which spaCy depends on: `python -m build` would need the network.
_BUILD_WHEEL = "import setuptools.build_meta as backend; backend.build_wheel('dist')"


def package(
    model: Model,
    out: Annotated[Path, typer.Argument(help="The folder to write the wheel to.")] = Path("dist"),
    name: Annotated[
        str, typer.Option(help="The package is named LANG_NAME, as in en_eco_phrases.")
    ] = "eco_phrases",
    version: Annotated[str, typer.Option(help="The package's version.")] = "0.1.0",
    pipeline: Annotated[
        str | None,
        typer.Option(help="Build on this pipeline, such as en_core_web_sm.  [default: blank]"),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="The language, for a model that has not recorded one.")
    ] = None,
    index: Annotated[
        bool, typer.Option(help="Include the index, whose examples are sentences of the corpus.")
    ] = True,
    force: Force = False,
) -> None:
    """Make an installable wheel of a spaCy pipeline that holds the model.

    After `pip install`, `spacy.load` opens it by name. The wheel's path goes to stdout.
    """
    from packaging.version import InvalidVersion, Version

    from gensim_eco.io.atomic import replacing

    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} can't name a package. Use a to z, digits and single _.")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise ValueError(f"{version!r} is not a version. Give one such as 1.2.0.") from None
    if out.exists() and not out.is_dir():
        raise FileExistsError(f"{out} is a file. Give a folder to write the wheel to.")
    encoder = load_encoder(model)
    nlp = _base_pipeline(pipeline, lang or model_meta(encoder).get("lang"))
    name = name.removeprefix(f"{nlp.lang}_")
    if pipeline and name == nlp.meta["name"]:
        raise ValueError(f"Installing it would replace {pipeline}. Give another --name.")
    wheel = out / f"{nlp.lang}_{name}-{version}-py3-none-any.whl"
    if out.exists():
        check_output_file(wheel, force)

    _add_model(nlp, encoder, own_index_folder(model) if index else None)
    nlp("A short test.")  # a component that was trained on other vectors refuses these
    _describe(nlp, name, version, pipeline, model_meta(encoder).get("license"))
    note(f"Packaging {nlp.lang}_{name} {version}: {', '.join(nlp.pipe_names)}")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".spacy-eco-", dir=out) as work:
        built = _build_wheel(nlp, Path(work).absolute())
        with replacing(wheel) as partial:
            built.replace(partial)
    size = wheel.stat().st_size / 1e6
    note(f'Wrote {size:.1f} MB. After pip install, open it with spacy.load("{nlp.lang}_{name}").')
    print(wheel)


def _base_pipeline(pipeline: str | None, lang: str | None) -> Language:
    import spacy

    from ..corpus.parsing import open_pipeline
    from ..corpus.tokenizing import language_code
    from .stages import check_same_language

    lang = lang and language_code(lang)
    if pipeline:
        nlp = open_pipeline(pipeline)
        check_same_language(pipeline, nlp.lang, lang)
        return nlp
    if not lang:
        raise ValueError("The model does not say what language it is for. Give --lang.")
    return spacy.blank(lang)


def _add_model(nlp: Language, encoder: Any, index: Path | None) -> None:
    is_siamese = word_vectors(encoder) is not encoder
    factory = "eco_siamese" if is_siamese else "eco_phrase_vectors"
    existing = [name for name, made_by in nlp.pipe_factories.items() if made_by == factory]
    if existing:
        nlp.enable_pipe(existing[-1])  # the last one to run answers for a Doc
    component: Any = nlp.get_pipe(existing[-1]) if existing else nlp.add_pipe(factory)
    if not is_siamese:
        component.load(encoder, index=index)
        return
    component.load(encoder)
    if index:
        note("The index is left out: the eco_siamese component does not search.")


def _describe(nlp: Language, name: str, version: str, base: str | None, terms: str | None) -> None:
    from spacy.util import get_minor_version_range, get_package_version

    ours = "spacy-eco" + get_minor_version_range(get_package_version("spacy-eco") or "0.1.0")
    others = [line for line in nlp.meta.get("requirements", []) if not line.startswith("spacy-eco")]
    on_top = f", on top of {nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}" if base else ""
    # The base's authors did not make this package, but its licence and sources still apply.
    nlp.meta.update(
        name=name,
        version=version,
        description=f"ECO phrase vectors{on_top}.",
        author="",
        email="",
        url="",
        license="; ".join(filter(None, [nlp.meta.get("license"), terms])),
        requirements=[*others, ours],
    )


def _build_wheel(nlp: Language, work: Path) -> Path:
    from spacy.cli.package import FILENAMES_DOCS
    from spacy.cli.package import package as write_project

    saved, projects = work / "pipeline", work / "projects"
    nlp.to_disk(saved)
    for name in FILENAMES_DOCS if nlp.path else ():
        if name.startswith("LICENSE") and (nlp.path / name).is_file():
            shutil.copy(nlp.path / name, saved)
    projects.mkdir()
    write_project(saved, projects, create_sdist=False, require_parent=True)
    [project] = projects.iterdir()
    build = subprocess.run(
        [sys.executable, "-c", _BUILD_WHEEL], cwd=project, capture_output=True, errors="replace"
    )
    if build.returncode:
        last_words = (build.stderr.strip().splitlines() or ["no message"])[-1]
        raise ChildProcessError(f"setuptools could not build the wheel: {last_words}")
    [wheel] = (project / "dist").glob("*.whl")
    return wheel
