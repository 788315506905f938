"""Finding the names of a list that mean the same as a query. `EcoMatcher` is its public face."""
