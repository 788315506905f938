"""What we write: manifests, atomic saves, locks and pickles. Nothing here knows of a model."""
