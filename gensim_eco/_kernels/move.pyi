from collections.abc import Sequence

import numpy as np

def move_columns(
    groups: Sequence[Sequence[tuple[np.ndarray, int, int, np.ndarray, int]]],
) -> None: ...
