"""The parts of `EcoKeyedVectors`, a base class for each job. `gensim_eco.vectors` joins them.

- `state` holds the tables, and the compiled kernel that reads them.
- `phrases` gives phrases their vectors.
- `overrides` teaches gensim's own methods about phrases and quantised rows.
- `exporting` stores, copies and fingerprints the vectors.
"""
