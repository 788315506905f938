"""Scoring any encoder: on benchmarks, on your own pairs, or on plain held-out text."""

from .averaging import AveragedVectors
from .scoring import Score
from .suite import PhraseBenchmarks, benchmark_pairs

__all__ = ["AveragedVectors", "PhraseBenchmarks", "Score", "benchmark_pairs"]
