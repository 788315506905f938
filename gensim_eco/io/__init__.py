"""Files: text, rows, pairs, stores and pickles. Nothing here knows what a model is."""
