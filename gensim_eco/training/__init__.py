"""From a corpus to trained tables: the vocabulary, the threads, a run, and the steps after it."""

# Checkpoints of format 1 name these two here.
from .threads import Progress, Schedule, Tally

__all__ = ["Progress", "Schedule", "Tally"]
