"""Making an installable wheel of a spaCy pipeline that holds a model."""

import logging
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import spacy
from packaging.version import InvalidVersion, Version
from spacy.cli.package import FILENAMES_DOCS
from spacy.cli.package import package as write_project
from spacy.language import Language
from spacy.util import get_minor_version_range, get_package_version

from gensim_eco import PhraseIndex
from gensim_eco.store.atomic import replacing, scratch_folder
from gensim_eco.store.locks import writing

from .corpus.parsing import check_same_language, open_pipeline
from .corpus.tokenizing import language_code
from .loading import Model, load_model, load_with_index
from .outputs import check_output_file, job, make_folder
from .pipeline.phrase_model import FACTORY
from .siamese.encoder import SiameseEncoder

logger = logging.getLogger(__name__)

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_WORK = ".eco-work"
# setuptools alone, which spaCy depends on: `python -m build` would need the network.
_BUILD_WHEEL = "import setuptools.build_meta as backend; backend.build_wheel('dist')"


@job()
def build_wheel(
    model: str,
    out: Path,
    name: str,
    version: str,
    pipeline: str | None,
    lang: str | None,
    index: bool,
    force: bool,
) -> Path:
    """Write the wheel into `out`, on top of `pipeline` or of a blank one, and return its path."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} can't name a package. Use a to z, digits and single _.")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise ValueError(f"{version!r} is not a version. Give one such as 1.2.0.") from None
    if out.exists() and not out.is_dir():
        raise FileExistsError(f"{out} is a file. Give a folder to write the wheel to.")
    encoder, own = load_with_index(model, strict=True) if index else (load_model(model), None)
    nlp = _base_pipeline(pipeline, lang or encoder.meta.get("lang"))
    name = name.removeprefix(f"{nlp.lang}_")
    if pipeline and name == nlp.meta["name"]:
        raise ValueError(f"Installing it would replace {pipeline}. Give another `name`.")
    wheel = out / f"{nlp.lang}_{name}-{version}-py3-none-any.whl"
    make_folder(out)
    check_output_file(wheel, force, ".whl")

    _add_model(nlp, encoder, own)
    nlp("A short test.")  # a component that was trained on other vectors refuses these
    _describe(nlp, name, version, pipeline, encoder.meta.get("license"))
    logger.info("Packaging %s_%s %s: %s", nlp.lang, name, version, ", ".join(nlp.pipe_names))
    _clear_killed_builds(out)
    with scratch_folder(out / f".{wheel.name}{_WORK}") as work:
        built = _build(nlp, work.absolute())
        with replacing(wheel) as partial:
            built.replace(partial)
    return wheel


def _clear_killed_builds(out: Path) -> None:
    for work in out.glob(f".*.whl{_WORK}"):
        with suppress(OSError), writing(out / work.name[1:].removesuffix(_WORK)):
            shutil.rmtree(work)


def _base_pipeline(pipeline: str | None, lang: str | None) -> Language:
    lang = lang and language_code(lang)
    if pipeline:
        nlp = open_pipeline(pipeline)
        check_same_language(pipeline, nlp.lang, lang)
        return nlp
    if not lang:
        raise ValueError("The model does not say what language it is for. Give `lang`.")
    return spacy.blank(lang)


def _add_model(nlp: Language, encoder: Model, index: PhraseIndex | None) -> None:
    is_siamese = isinstance(encoder, SiameseEncoder)
    if is_siamese:
        _component(nlp, "eco_siamese").load(encoder)
    if is_siamese and "spacy_eco.EcoEmbed" in nlp.config.to_str():
        # Those components need the vectors that they were trained on, so this one comes after.
        component = _component(nlp, FACTORY, "eco_siamese_vectors")
    else:
        component = _component(nlp, FACTORY)
    component.load(encoder, index)


def _component(nlp: Language, factory: str, name: str | None = None) -> Any:
    """The factory's last component, which answers for a Doc, or a new one."""
    made = [pipe for pipe, made_by in nlp.pipe_factories.items() if made_by == factory]
    if not made or name not in (None, made[-1]):
        return nlp.add_pipe(factory, name)
    nlp.enable_pipe(made[-1])
    return nlp.get_pipe(made[-1])


def _describe(nlp: Language, name: str, version: str, base: str | None, terms: str | None) -> None:
    ours = "spacy-eco" + get_minor_version_range(get_package_version("spacy-eco") or "0.2.0")
    others = [line for line in nlp.meta.get("requirements", []) if not line.startswith("spacy-eco")]
    on_top = f", on top of {nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}" if base else ""
    nlp.meta.update(name=name, version=version, description=f"ECO phrase vectors{on_top}.")
    # The base's authors did not make this package, but its licence and sources still apply.
    licences = "; ".join(filter(None, [nlp.meta.get("license"), terms]))
    nlp.meta.update(author="", email="", url="", license=licences, requirements=[*others, ours])


def _build(nlp: Language, work: Path) -> Path:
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
