import numpy as np

LANES: int

def simd_paths() -> list[str]: ...
def alias_table(weights: np.ndarray) -> np.ndarray: ...

class Trainer:
    def __init__(
        self, block: object, sampling: object, simd: str, wants_loss: bool, cancelled: np.ndarray
    ) -> None: ...
    def train(
        self,
        ids: np.ndarray,
        start: int,
        stop: int,
        position: int,
        seed: int,
        start_alpha: float,
        end_alpha: float,
    ) -> tuple[int, int, float]: ...
