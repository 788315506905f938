"""From files of raw text to tokenized sentences, a trained model, and an index of its phrases."""
