"""Giving each right row to one left row at most, so that all the matches together are likeliest."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.special import logit

from .records import Pairs

_LEAST_DOUBT = 5e-5  # keeps the log odds of a threshold of 0 or 1 finite


def best_assignment(pairs: Pairs, threshold: float) -> Pairs:
    """The pairs to keep, of those whose `scores` are log odds.

    They have the highest sum of log odds above those of the threshold. So a row gives way to
    another that needs its match more, but one sure match is never given up for two doubtful ones.
    """
    if not len(pairs.lefts):
        return pairs
    _, rows = np.unique(pairs.lefts, return_inverse=True)
    _, columns = np.unique(pairs.rights, return_inverse=True)
    row_count = rows.max() + 1
    at_threshold = logit(np.clip(threshold, _LEAST_DOUBT, 1 - _LEAST_DOUBT))
    # The solver can cycle for ever on rounding errors, so it gets whole numbers.
    gains = 1 + np.rint(1000 * np.maximum(pairs.scores - at_threshold, 0))

    # Each row gets a column of its own, which stands for no match. No cost may be 0.
    cost_of_none = gains.max() + 1
    costs = sparse.csr_array((cost_of_none - gains, (rows, columns)))
    costs = sparse.hstack([costs, cost_of_none * sparse.identity(row_count)], "csr")
    costs.indices = costs.indices.astype(np.int32)  # older versions of scipy take no other
    costs.indptr = costs.indptr.astype(np.int32)
    _, column_of_row = min_weight_full_bipartite_matching(costs)
    return pairs.take(column_of_row[rows] == columns)
