"""`spacy-eco plot`: draw a map of phrases, or the training loss."""

from pathlib import Path

from . import options as shared
from .options import argument, option
from .printing import show

MAX_LABELS = 150


def plot(
    model: str = shared.MODEL,
    phrases: list[str] | None = argument("The phrases to map, each in quotes.", None),
    output: Path = option("plot.png", "A .png or .svg file.", "--output", "-o"),
    topn: int = option(8, "Neighbours a phrase.", "--topn", "-n", min=0),
    include: shared.Include = shared.INCLUDE,
    index: Path | None = shared.INDEX_FOLDER,
    loss: bool = option(False, "Draw the training loss instead.", "--loss"),
    force: bool = shared.FORCE,
) -> None:
    """Draw a map of phrases and their neighbours, or the loss curve.

    Example: spacy-eco plot en "civil war" "solar system" -o map.png
    """
    from gensim_eco.files.formats import PLOT_SUFFIXES

    from ..loading import load_index, load_model
    from ..outputs import check_output_file

    if bool(phrases) == loss:
        raise ValueError("Give either phrases to map, each in quotes, or --loss.")
    phrases = list(dict.fromkeys(phrases or ()))
    labels = len(phrases) * (topn + 1)
    if labels > MAX_LABELS:
        raise ValueError(
            f"That is {labels} labels, and a map can show {MAX_LABELS}. "
            "Give fewer phrases or a lower --topn."
        )
    check_output_file(output, force, *PLOT_SUFFIXES)
    try:
        from ..plots import figures
    except ImportError:
        raise ImportError("Plots need matplotlib: pip install 'spacy-eco[plot]'.") from None

    with figures.drawing(output) as figure:
        if loss:
            figures.loss_curve(figure, load_model(model).meta.get("loss_history"))
        else:
            figures.phrase_map(figure, load_index(model, index), phrases, topn, include)
    show(output)
