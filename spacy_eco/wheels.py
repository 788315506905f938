"""Making an installable wheel of a spaCy pipeline that holds a model.

The model goes into a blank pipeline or the user's. spaCy's `package` turns the saved pipeline into
a project, and setuptools builds that. The licences of the pipeline and of the model go along.
"""

import logging
import re
import shutil
import subprocess
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import spacy
from packaging.version import InvalidVersion, Version
from spacy.cli.package import package as write_project
from spacy.language import Language
from spacy.util import get_minor_version_range

from gensim_eco import PhraseIndex, __version__, notices
from gensim_eco.named_models import folder_of
from gensim_eco.store.atomic import replacing, scratch_folder
from gensim_eco.store.locks import writing

from .corpus.languages import language_code
from .corpus.parsing import check_same_language, open_pipeline
from .features import BorrowedVectorsWarning
from .loading import Model, load_model, load_with_index
from .outputs import check_output_file, job, make_folder
from .pipeline.phrase_model import FACTORY
from .siamese.encoder import SiameseEncoder

logger = logging.getLogger(__name__)

_PACKAGE_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_WORK_SUFFIX = ".eco-work"
# The file in which spaCy's pipelines credit their sources. It also goes into the wheel's metadata.
_SOURCES_FILE = "LICENSES_SOURCES"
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
    """Package a model as a pipeline that `spacy.load` opens by name.

    Args:
        model: the model's folder or name.
        out: the folder to write the wheel to.
        name: the package is named after the language and this, as in en_NAME.
        version: the package's version.
        pipeline: the pipeline to add the model to; by default, a blank one.
        lang: the language; by default, the model's.
        index: whether to include the index in the model's folder.
        force: replace a wheel of that name and version.

    Returns:
        The wheel's path.
    """
    if not _PACKAGE_NAME.fullmatch(name):
        raise ValueError(f"{name!r} can't name a package. Use a to z, digits and single _.")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise ValueError(f"{version!r} is not a version. Give one such as 1.2.0.") from None
    if out.exists() and not out.is_dir():
        raise FileExistsError(f"{out} is a file. Give a folder to write the wheel to.")

    model_folder = folder_of(model)
    if index:
        encoder, phrase_index = load_with_index(model_folder, strict=True)
    else:
        encoder = load_model(model_folder)
        phrase_index = None

    nlp = _base_pipeline(pipeline, lang or encoder.meta.get("lang"))
    name = name.removeprefix(f"{nlp.lang}_")
    if pipeline and name == nlp.meta["name"]:
        raise ValueError(f"Installing it would replace {pipeline}. Give another `name`.")
    wheel = out / f"{nlp.lang}_{name}-{version}-py3-none-any.whl"
    make_folder(out)
    check_output_file(wheel, force, ".whl")

    _add_model(nlp, encoder, phrase_index)
    _check_that_it_runs(nlp)
    _describe(nlp, name, version, pipeline, encoder.meta.get("license"))

    logger.info("Packaging %s_%s %s: %s", nlp.lang, name, version, ", ".join(nlp.pipe_names))
    _clear_killed_builds(out)
    with scratch_folder(out / f".{wheel.name}{_WORK_SUFFIX}") as work:
        built = _build(nlp, work.absolute(), model_folder)
        with replacing(wheel) as partial:
            built.replace(partial)
    return wheel


def _base_pipeline(pipeline: str | None, lang: str | None) -> Language:
    if lang:
        lang = language_code(lang)
    if pipeline:
        nlp = open_pipeline(pipeline)
        check_same_language(pipeline, nlp.lang, lang)
        return nlp
    if not lang:
        raise ValueError("The model does not say what language it is for. Give `lang`.")
    return spacy.blank(lang)


def _add_model(nlp: Language, encoder: Model, index: PhraseIndex | None) -> None:
    """Load the model into the pipeline's components, adding those that it lacks."""
    vectors_name = None
    if isinstance(encoder, SiameseEncoder):
        _component(nlp, "eco_siamese").load(encoder)
        if "spacy_eco.EcoEmbed" in nlp.config.to_str():
            # Those layers need the vectors that they were trained on, so this one comes after them.
            vectors_name = "eco_siamese_vectors"
    _component(nlp, FACTORY, vectors_name).load(encoder, index)


def _component(nlp: Language, factory: str, name: str | None = None) -> Any:
    """The factory's last component, which is the one that answers for a Doc, or else a new one.

    With a `name`, only a component of that name is used again.
    """
    existing = [pipe for pipe, made_by in nlp.pipe_factories.items() if made_by == factory]
    if existing and name in (None, existing[-1]):
        nlp.enable_pipe(existing[-1])
        return nlp.get_pipe(existing[-1])
    return nlp.add_pipe(factory, name)


def _check_that_it_runs(nlp: Language) -> None:
    """Refuse a pipeline with a component that was trained on other vectors than it now holds."""
    with warnings.catch_warnings():
        # It would run here, but not where the wheel is installed.
        warnings.simplefilter("error", BorrowedVectorsWarning)
        try:
            nlp("A short test.")
        except BorrowedVectorsWarning as warning:
            raise ValueError(str(warning)) from None


def _describe(
    nlp: Language, name: str, version: str, pipeline: str | None, model_licence: str | None
) -> None:
    """Turn the base pipeline's `meta` into the new package's."""
    meta = nlp.meta
    description = "ECO phrase vectors"
    if pipeline:
        description += f", on top of {nlp.lang}_{meta['name']} {meta['version']}"

    base_requirements = meta.get("requirements", [])
    requirements = [line for line in base_requirements if not line.startswith("spacy-eco")]
    requirements.append("spacy-eco" + get_minor_version_range(__version__))

    # The base's authors did not make this package, but its licence and sources still apply.
    licences = [licence for licence in (meta.get("license"), model_licence) if licence]
    meta.update(
        name=name,
        version=version,
        description=f"{description}.",
        author="",
        email="",
        url="",
        license="; ".join(licences),
        requirements=requirements,
    )


def _clear_killed_builds(out: Path) -> None:
    for work in out.glob(f".*.whl{_WORK_SUFFIX}"):
        wheel = out / work.name.removeprefix(".").removesuffix(_WORK_SUFFIX)
        # A build that still runs holds its wheel's lock, and so keeps its folder.
        with suppress(OSError), writing(wheel):
            shutil.rmtree(work)


def _build(nlp: Language, work: Path, model_folder: Path) -> Path:
    """Build the wheel somewhere under `work`, and return its path."""
    saved = work / "pipeline"
    nlp.to_disk(saved)
    _add_licences(saved, nlp.path, model_folder)

    projects = work / "projects"
    projects.mkdir()
    write_project(saved, projects, create_sdist=False, require_parent=True)
    [project] = projects.iterdir()

    build = subprocess.run(
        [sys.executable, "-c", _BUILD_WHEEL], cwd=project, capture_output=True, errors="replace"
    )
    if build.returncode:
        lines = build.stderr.strip().splitlines() or ["no message"]
        raise ChildProcessError(f"setuptools could not build the wheel: {lines[-1]}")
    [wheel] = (project / "dist").glob("*.whl")
    return wheel


def _add_licences(saved: Path, base_folder: Path | None, model_folder: Path) -> None:
    """Copy the base pipeline's licence files, and add the models' to its list of sources."""
    if base_folder is not None:
        for file in notices.licence_files(base_folder):
            shutil.copyfile(file, saved / file.name)

    # Each component that holds a named model has written that model's notice into its own folder.
    model_files = notices.licence_files(model_folder) + sorted(saved.rglob(notices.NOTICE_FILE))
    if not model_files:
        return
    sources_file = saved / _SOURCES_FILE
    if sources_file.exists():
        model_files.insert(0, sources_file)
    sources_file.write_text(notices.joined_texts(model_files), encoding="utf-8")
