"""What a manifest calls a Siamese store. It is kept apart from the code that imports thinc."""

KIND = "siamese"
