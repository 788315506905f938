"""From files of raw text to tokenized sentences, and to the phrases that occur in them."""
