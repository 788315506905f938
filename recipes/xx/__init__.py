"""The recipe of the multilingual model, "xx"."""
