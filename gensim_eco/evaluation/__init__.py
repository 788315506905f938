"""Scoring any encoder: on benchmarks, on your own pairs, or on plain held-out text."""

from .averaging import AveragedVectors
from .held_out import check_held_out
from .jobs import JobBenchmarks
from .meanings import MeaningBenchmarks
from .paraphrase import ParaphraseScorer
from .report import Result, evaluate
from .scoring import Score
from .suite import PhraseBenchmarks, benchmark_pairs

__all__ = [
    "AveragedVectors",
    "JobBenchmarks",
    "MeaningBenchmarks",
    "ParaphraseScorer",
    "PhraseBenchmarks",
    "Result",
    "Score",
    "benchmark_pairs",
    "check_held_out",
    "evaluate",
]
