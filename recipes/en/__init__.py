"""The recipe of the English model, with a file for each step. `__main__` runs them in order."""
