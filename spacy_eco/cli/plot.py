"""`spacy-eco plot`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .encoders import IndexFolder, Model, as_phrase, load_encoder, load_index, model_meta
from .outputs import Force, check_output_file
from .similar import Include, IncludeOption
from .terminal import note

if TYPE_CHECKING:
    from gensim_eco.index import PhraseIndex

    from ..plots.figures import Neighbourhood

MAX_LABELS = 150


def plot(
    model: Model,
    phrases: Annotated[
        list[str] | None, typer.Argument(help="The phrases to map, each in quotes.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png or .svg file.")] = Path(
        "plot.png"
    ),
    topn: Annotated[int, typer.Option("--topn", "-n", min=0, help="Neighbours a phrase.")] = 8,
    include: IncludeOption = Include.both,
    index: IndexFolder = None,
    loss: Annotated[bool, typer.Option("--loss", help="Draw the training loss instead.")] = False,
    force: Force = False,
) -> None:
    """Draw a map of phrases and their neighbours, or the loss curve."""
    from gensim_eco.io.atomic import replacing

    if bool(phrases) == loss:
        raise ValueError("Give either phrases to map, each in quotes, or --loss.")
    phrases = list(dict.fromkeys(phrases or ()))
    if (labels := len(phrases) * (topn + 1)) > MAX_LABELS:
        raise ValueError(
            f"That is {labels} labels, and a map can show {MAX_LABELS}. "
            "Give fewer phrases or a lower --topn."
        )
    if output.suffix.lower() not in (".png", ".svg"):
        raise ValueError(f"Can't tell the format of {output}. End it in .png or .svg.")
    check_output_file(output, force)
    try:
        from ..plots import figures
    except ImportError:
        raise ImportError("Plots need matplotlib: pip install 'spacy-eco[plot]'.") from None

    encoder = load_encoder(model)
    with replacing(output) as partial, figures.style(output.suffix.lower()):
        if loss:
            figure = figures.loss_curve(_losses(encoder, model))
        else:
            searched = load_index(model, encoder, index)
            figure = figures.phrase_map(_neighbourhoods(searched, phrases, topn, include))
        figure.savefig(partial)
    print(output)


def _losses(encoder: Any, model: str) -> list[float]:
    if hasattr(encoder, "history"):
        losses = [epoch["loss"] for epoch in encoder.history if "loss" in epoch]
    else:
        losses = model_meta(encoder).get("loss_history", [])
    if not losses:
        raise ValueError(
            f"{model} has no record of its loss. Train it with `spacy-eco train`, "
            "or with compute_loss=True."
        )
    return losses


def _neighbourhoods(
    index: PhraseIndex, texts: list[str], topn: int, include: Include
) -> list[Neighbourhood]:
    from ..plots.figures import Neighbourhood

    phrases = [as_phrase(index.encoder, text) for text in texts]
    results = index.search(phrases, max(topn, 1), include=include.value)
    groups = []
    for text, vector, result in zip(texts, index.encoder.encode(phrases), results, strict=True):
        if vector.any():
            groups.append(Neighbourhood(text, vector, result.matches[:topn]))
    if not groups:
        raise ValueError(f"There is nothing to draw. {results[0].warning}")
    for result in results:
        if result.warning:
            note(result.warning)
    return groups
