"""Finding a model's folder by its name.

"en" and "en-v1" are bundled with this package. Any other model is a package of its own, which
gives it a name with an entry point. The export lies in that package's folder:

    [project.entry-points.spacy_eco_models]
    en-v2 = "spacy_eco_en_v2"

This module also knows which models had the name "en" in earlier releases, because what users
stored then still carries their fingerprints.
"""

from __future__ import annotations

import json
import os
import shlex
import warnings
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from .paths import PathLike, as_path
from .store.storage import MANIFEST, read_manifest

ENTRY_POINT_GROUP = "spacy_eco_models"
BUNDLED = Path(__file__).parent / "models"
BUNDLED_NAMES = ("en", "en-v1")

# The project's models that are packages of their own, each in models/NAME of its repository.
SEPARATE_NAMES = ("en-v2", "xx")


class ModelNotInstalledError(FileNotFoundError):
    """One of the project's models is wanted, and its package is missing."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return f"The model {self.name} is not installed. {how_to_install(self.name)}"


@dataclass(frozen=True)
class EarlierModel:
    """A model that had the name "en" in an earlier release, under the name that it has for good."""

    name: str
    fingerprint: str

    def folder(self) -> Path:
        """Where it is installed. Neither a user's folder nor another model can stand in for it."""
        folder = installed_folder(self.name)
        if folder is None or read_manifest(folder)["fingerprint"] != self.fingerprint:
            raise ModelNotInstalledError(self.name)
        return folder


EN_V2 = EarlierModel("en-v2", "d1092661b6c07b29e1688f577854784416f92e425a8226670893000ac99d8196")
EN_V1 = EarlierModel("en-v1", "edba685c40bc55df5a6735baa723f277cc899f74949fc8a073dc054c385a622a")
EARLIER_MODELS = (EN_V2, EN_V1)  # newest first


def folder_of(model: PathLike) -> Path:
    """The folder that a name or a path stands for. It warns if the text could be either."""
    if not is_name(model):
        if _could_be_name(model) and _entry_points(str(model)):
            warnings.warn(
                f"{model} is both a folder here and the name of an installed model. The folder is "
                f"used. Write ./{model} to say so, or rename it to get the installed model.",
                stacklevel=1,
            )
        return as_path(model)

    name = str(model)
    folder = installed_folder(name)
    if folder is None:
        raise ModelNotInstalledError(name)
    if name not in BUNDLED_NAMES and os.path.lexists(name):
        warnings.warn(
            f"{name} is both a path here and the name of an installed model. The installed model "
            f"is used, as the path holds no export. Write ./{name} for the path.",
            stacklevel=1,
        )
    return folder


def is_name(model: object) -> bool:
    """Whether this is a model's name, and not a path. The model may still have to be installed.

    A bundled name is always a name. Any other gives way to an export in a folder of that name, so
    that installing a package never changes which model a program opens.
    """
    if not _could_be_name(model):
        return False
    name = str(model)
    if name in BUNDLED_NAMES:
        return True
    if (Path(name) / MANIFEST).exists():
        return False
    if _entry_points(name):
        return True
    return name in SEPARATE_NAMES and not os.path.lexists(name)


def installed_folder(name: str) -> Path | None:
    """The folder of the model that is installed under this name, or None if there is none."""
    if name in BUNDLED_NAMES:
        return BUNDLED / name

    packages = sorted({entry_point.module for entry_point in _entry_points(name)})
    if not packages:
        return None
    if len(packages) > 1:
        raise ValueError(
            f"The packages {' and '.join(packages)} each ship a model named {name}. "
            "Uninstall all but one, or give the model's folder."
        )

    # Finding the package, unlike importing it, runs none of its code.
    spec = find_spec(packages[0])
    if spec is None or not spec.submodule_search_locations:
        raise FileNotFoundError(
            f"The model {name} should be in the package {packages[0]}, and there is no such "
            "package. Install the model again."
        )
    return Path(next(iter(spec.submodule_search_locations)))


def installed_names() -> list[str]:
    """The name of every model that is installed, the bundled ones first."""
    shipped = metadata.entry_points(group=ENTRY_POINT_GROUP).names
    return [*BUNDLED_NAMES, *sorted(shipped - set(BUNDLED_NAMES))]


def english_fingerprint() -> str:
    """The fingerprint of the model that "en" means now."""
    return read_manifest(BUNDLED / "en")["fingerprint"]


def replaced_by(newer: str, older: str) -> EarlierModel | None:
    """The model with the fingerprint `older`, if it was "en" before the model `newer` was."""
    if newer == older:
        return None
    is_after_newer = newer == english_fingerprint()
    for model in EARLIER_MODELS:
        if model.fingerprint == older and is_after_newer:
            return model
        if model.fingerprint == newer:
            is_after_newer = True
    return None


def how_to_install(name: str) -> str:
    """A sentence with the command that installs one of the project's separate models."""
    subfolder = f"models/{name}"
    in_this_clone = Path(__file__).parents[1] / subfolder
    if (in_this_clone / "pyproject.toml").is_file():
        return f"Install it with `pip install {shlex.quote(str(in_this_clone))}`."

    repository = _repository_url()
    if repository is not None:
        return f'Install it with `pip install "git+{repository}#subdirectory={subfolder}"`.'
    return f"Install it with `pip install ./{subfolder}` in a clone of spacy-eco."


def _repository_url() -> str | None:
    """The git repository that spacy-eco was installed from, if pip has recorded one."""
    for distribution in metadata.distributions(name="spacy-eco"):
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        if origin.get("vcs_info", {}).get("vcs") == "git":
            return origin["url"]
    return None


def _could_be_name(model: object) -> bool:
    """A `Path` never is a name, and neither is a string that is written as a path."""
    if not isinstance(model, str) or model.startswith((".", "~")):
        return False
    return Path(model).name == model


def _entry_points(name: str) -> list[metadata.EntryPoint]:
    return list(metadata.entry_points(group=ENTRY_POINT_GROUP, name=name))
