import numpy as np

from .words import TableView

class TermFinder:
    def __init__(
        self,
        words: np.ndarray,
        ends: np.ndarray,
        term_rows: np.ndarray,
        bases: np.ndarray,
        hyphen: int,
        rows: TableView,
        lasting: float,
    ) -> None: ...
