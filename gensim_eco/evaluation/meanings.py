"""Two figures that tell whether a phrase is more than the sum of its words: flips and idioms."""

from dataclasses import replace
from pathlib import Path

from ..encoder import Adapter, Encoder
from ..paths import PathLike
from .readers import read_dataset
from .scoring import Score, score_tasks
from .suite import rows_of_split
from .tasks import FLIPS, IDIOMS, Flips, Idioms

_ENGLISH = "en"


class MeaningBenchmarks:
    """The flips and the English idioms in a folder, read once, to score any number of encoders.

    A flip is right if a compound is nearer its own meaning than that of its reverse, and the
    reverse is the other way round. So an order-blind encoder has 0, and a coin 25. An idiom is
    right if it is nearer its synonym than a word-by-word paraphrase.

    Args:
        folder: holds the tables `flips` and `compounds`, such as `flips.tsv.xz`.
            docs/evaluation.md lists their columns.
        split: "dev" is each file's even rows, counting from 0, and is for choosing settings.
            "held-out" is the odd rows, and "all" is every row.

    >>> benchmarks = MeaningBenchmarks(meaning_folder, "dev")
    >>> list(benchmarks.score(load_vectors("en")))
    ['flips', 'idioms']
    """

    def __init__(self, folder: PathLike, split: str = "all") -> None:
        chosen = rows_of_split(split)
        flips_file = _file_named("flips", Path(folder))
        idioms_file = _file_named("compounds", Path(folder))

        flips = read_dataset(flips_file)
        if not isinstance(flips, Flips):
            raise ValueError(f"{flips_file} needs a header with {', '.join(Flips.COLUMNS)}.")
        idioms = read_dataset(idioms_file)
        if not isinstance(idioms, Idioms):
            raise ValueError(f"{idioms_file} needs a header with {', '.join(Idioms.COLUMNS)}.")

        english = [row for row in idioms.rows[chosen] if row.language in (_ENGLISH, "")]
        scored = [row._replace(language=_ENGLISH) for row in english if row.is_scored]
        if not scored:
            raise ValueError(f"{idioms_file} has no English idioms in the split {split!r}.")
        self.tasks = [
            *replace(flips, rows=flips.rows[chosen]).tasks(FLIPS),
            *Idioms(scored).tasks(IDIOMS),
        ]

    def score(self, encoder: Encoder, resamples: int = 0) -> dict[str, Score]:
        """Score an encoder on both figures.

        Args:
            encoder: the encoder to score.
            resamples: how many bootstrap resamples give the intervals; 0 skips them.

        Returns:
            The scores "flips" and "idioms", by name.

        >>> from gensim_eco.evaluation import AveragedVectors
        >>> order_blind = AveragedVectors(load_vectors("en"))
        >>> MeaningBenchmarks(meaning_folder).score(order_blind)["flips"].value
        0.0
        """
        scores = score_tasks(Adapter(encoder), self.tasks, resamples)
        return {task.name: score for task, score in zip(self.tasks, scores, strict=True)}


def _file_named(name: str, folder: Path) -> Path:
    """The one file of this name, whatever its format and compression."""
    files = sorted(folder.glob(f"{name}.*"))
    if not files:
        raise FileNotFoundError(
            f"{folder} has no {name}.tsv. Give the folder that holds flips.tsv and compounds.tsv."
        )
    if len(files) > 1:
        names = " and ".join(file.name for file in files)
        raise ValueError(f"{folder} has {names}. Keep one of them.")
    return files[0]
