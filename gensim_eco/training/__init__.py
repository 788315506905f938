"""From a corpus to trained tables: the work behind `EcoWord2Vec`.

`corpus` counts words and streams their ids, and `vocabulary` and `weights` make the tables. A `run`
moves those into `blocks`, which its `threads` or a `distributed` cluster train by the rules in
`sampling`. `alignment` and `finishing` then turn the trained rows into word vectors. `lifecycle`
keeps track of which of these states the tables are in.
"""

# Checkpoints of format 1 name these two here.
from .threads import Progress, Schedule, Tally

__all__ = ["Progress", "Schedule", "Tally"]
