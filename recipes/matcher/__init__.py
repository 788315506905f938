"""The recipe of the matcher's scorer, with a file for each step. `__main__` runs them in order."""
