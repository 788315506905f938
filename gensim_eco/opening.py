"""Opening whatever a `model` argument names, of whichever kind its manifest says.

Word vectors are the one kind of encoder that this package stores. Other packages add theirs
through an entry point that is named after the kind, and gives a class with `load(folder)`. That is
how a Siamese encoder opens here, although `gensim_eco` never imports `spacy_eco`.
"""

import os
from importlib.metadata import entry_points

from . import export_format, named_models
from .encoder import Encoder
from .paths import PathLike
from .store.storage import read_manifest
from .vectors import load_vectors

ENTRY_POINT_GROUP = "spacy_eco_encoders"


def as_encoder(model: Encoder | PathLike) -> Encoder:
    """The encoder itself, or the one that a name or a folder stands for."""
    if not isinstance(model, str | os.PathLike):
        return model

    folder = named_models.folder_of(model)
    kind = read_manifest(folder)["kind"]
    if kind != export_format.KIND:
        for entry_point in entry_points(group=ENTRY_POINT_GROUP, name=kind):
            return entry_point.load().load(folder)

    # This also refuses a kind that is no encoder, such as an index.
    return load_vectors(folder)
